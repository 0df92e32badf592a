"""Leaving the answers off a figure of any kind.

Nothing is hidden: all that is not known to be safe is removed before the page is typeset, so no file can hold it.
"""

from typing import Literal

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, NullLocator

from bayesfig.plotting import legibility
from bayesfig.plotting.layers import marks_of, titles
from bayesfig.plotting.record import Page
from bayesfig.text.language import _

DATA = "data"
PRIOR = "prior"
GIVEN = (DATA, PRIOR, "graph")  # the layers that hold what a student starts from
# The axis over a prior is this many times its height, so that a narrower posterior can be sketched to the same scale.
ROOM_TO_SKETCH = 3


def withhold(page: Page, layers: list[str], kept: list[str]) -> None:
    """Remove all but the marks of the kept layers, and the words that are needed to read them.

    `layers` are all of the figure's, in order.
    """
    axes = page.figure.findobj(Axes)
    owners = _layers_of_marks(page, axes, layers[0])
    removed = {mark for mark, own in owners.items() if _is_label_in_plot(mark) or not own <= set(kept)}
    for mark in removed:
        mark.remove()
    for ax, notes in page.notes.items():
        page.notes[ax] = [note for note in notes if note[0] not in removed]
    for part in legibility.parts(page.figure):
        for text in part.texts:
            if text.get_text() not in (part.get_supxlabel(), part.get_supylabel()):
                text.set_text("")
    page.descriptions.clear()
    _thin_legends(page, removed, set(kept))

    names = [_(layer.capitalize()) for layer in layers]
    for ax in axes:
        shown = set().union(*(owners[mark] for mark in marks_of(ax)))
        # A title names a panel's data. Over anything else it may state a result, unless it is only
        # the name of a layer, as Posterior is.
        if shown == {DATA}:
            continue
        for title in titles(ax):
            if title.get_text() not in names:
                title.set_text("")
    if set(kept) <= set(GIVEN):
        _rescale(page, axes, has_data=DATA in kept)


def _is_label_in_plot(mark: Artist) -> bool:
    """In a plot, a label reads out a value. In a picture without axes, such as a graph, it names a part."""
    return isinstance(mark, Text) and mark.axes is not None and mark.axes.axison


def _layers_of_marks(page: Page, axes: list[Axes], first: str) -> dict[Artist, set[str]]:
    """Return each mark's layers. Those of none are the first layer if it has no others, and are otherwise not known."""
    declared = page.reveals.artists
    rest = {first}
    if any(first in own for own in declared.values()):
        rest = {""}
    return {mark: declared.get(mark, rest) for ax in axes for mark in marks_of(ax)}


def _thin_legends(page: Page, removed: set[Artist], kept: set[str]) -> None:
    """Keep the entries that name the prior, or a mark which is left. One of no layer stays only beside data."""
    for owner, entries in page.legends.items():
        for label, handles in list(entries.items()):
            uses = page.reveals.entries[owner, label]
            left = tuple(handle for handle in handles if handle not in removed)
            names_prior = not handles and all(layers == {PRIOR} for layers in uses)
            if (left or names_prior) and all((layers or {DATA}) <= kept for layers in uses):
                entries[label] = left
            else:
                del entries[label]


def _rescale(page: Page, axes: list[Axes], *, has_data: bool) -> None:
    """A range that suits the answer would show it, so fit each to the data, or leave it without numbers."""
    for ax in axes:
        ax.relim()
    for ax in [ax for ax in axes if ax.axison]:
        for axis in (ax.xaxis, ax.yaxis):
            _rescale_axis(page, ax, axis, has_data=has_data)


def _rescale_axis(page: Page, ax: Axes, axis: Axis, *, has_data: bool) -> None:
    side: Literal["x", "y"] = "x" if axis is ax.xaxis else "y"
    sharing = getattr(ax, f"get_shared_{side}_axes")().get_siblings(ax)
    if any(getattr(other, f"{side}axis") in page.limited for other in sharing):
        return
    is_empty = not any(map(marks_of, sharing))
    if is_empty or not has_data:
        _without_numbers(axis)
    if is_empty or isinstance(axis.get_major_locator(), FixedLocator):  # Categories keep their places.
        return
    lowest = min(other.dataLim.y0 for other in sharing)
    is_density = side == "y" and not has_data and ax.get_ylim()[0] <= 0 <= lowest
    if is_density:
        ax.set_ylim(0, ROOM_TO_SKETCH * max(other.dataLim.y1 for other in sharing) or 1)
    else:
        ax.autoscale(axis=side)


def _without_numbers(axis: Axis) -> None:
    axis.set_major_locator(NullLocator())
    axis.set_minor_locator(NullLocator())
