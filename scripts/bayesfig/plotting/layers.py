"""The layers of a figure, which slides and animations reveal one after another on fixed axes."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.offsetbox import DrawingArea
from matplotlib.text import Text


@dataclass
class Layers:
    """Which layers each artist and legend entry belongs to. It is seen once all of those are."""

    artists: dict[Artist, set[str]] = field(default_factory=dict)
    # By the legend's owner and the entry's label: the layers that were open each time that the entry was made.
    entries: dict[tuple[Artist, str], list[set[str]]] = field(default_factory=dict)
    open: list[str] = field(default_factory=list)

    @contextmanager
    def collecting(self, figure: Figure, name: str) -> Iterator[None]:
        """Put whatever is added to the figure within this block in the layer of this name."""
        before = set(_contents(figure))
        self.open.append(name)
        yield
        self.open.pop()
        for artist in _contents(figure):
            if artist not in before and artist.get_visible():
                self.artists.setdefault(artist, set()).add(name)

    def note_entry(self, owner: Artist, label: str) -> None:
        """Put a legend entry in the layers that are open."""
        self.entries.setdefault((owner, label), []).append(set(self.open))

    def note_legend(self, legend: Legend, owner: Artist, labels: list[str]) -> None:
        """Tie the words and symbols of a finished legend to the layers of its entries, which have these labels."""
        for label, text, symbol in zip(labels, legend.texts, legend.findobj(DrawingArea), strict=True):
            uses = self.entries.get((owner, label), [set()])
            first_use = min(uses, key=len)
            for artist in (text, *symbol.get_children()):
                self.artists[artist] = first_use

    def show(self, figure: Figure, hidden: Collection[str]) -> None:
        """Show all but these layers. A plot has no title until it has something to show."""
        for artist, own in self.artists.items():
            artist.set_visible(own.isdisjoint(hidden))
        for ax in figure.axes:
            marks = marks_of(ax)
            if any(mark in self.artists for mark in marks):
                is_shown = any(mark.get_visible() for mark in marks)
                for title in titles(ax):
                    title.set_visible(is_shown)


def titles(ax: Axes) -> list[Text]:
    """Return the titles of an axes that are not empty. They are the only texts of it that were not added to it."""
    texts = [child for child in ax.get_children() if isinstance(child, Text)]
    added = set(ax.texts)
    return [text for text in texts if text not in added and text.get_text()]


def _contents(figure: Figure) -> list[Artist]:
    contents: list[Artist] = [*figure.subfigs, *figure.axes]
    for ax in figure.axes:
        contents += marks_of(ax)
    return contents


def marks_of(ax: Axes) -> list[Artist]:
    """Return all that has been drawn in an axes, with its texts and insets."""
    return [*ax.lines, *ax.collections, *ax.patches, *ax.texts, *ax.images, *ax.artists, *ax.child_axes]
