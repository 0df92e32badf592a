"""Plots with a named row for each estimate, and columns of numbers."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from matplotlib.axes import Axes

from bayesfig.plotting import fonts, theme, ticks
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.numerals import NameTicks

NAME_SIZE = 0.9  # as a multiple of the theme's type
COLUMN_GAP = 1.0  # ems, before each column of numbers
WIDEST_NAME = 2.4  # inches; a longer name is wrapped
# In book inches: the narrowest plot that is worth having between the names and the numbers, and the narrowest name
# that is worth having beside the numbers, where both stand over their row.
NARROWEST_PLOT = 1.5
NARROWEST_NAME = 1.1
MARGINS = 0.25
LINE_HEIGHT = 0.15
MARK_HEIGHT = 0.19  # of the marks of a row that has its words over them
ROW_GAP = 0.04  # between the lines of one name and those of the next


def width_of_names(names: Collection[str]) -> float:
    """Return the width that these names want beside their rows, in book inches."""
    return min(_widest(names), WIDEST_NAME)


def _widest(labels: Collection[str]) -> float:
    return max(fonts.width(label, theme.em(NAME_SIZE)) for label in labels) / 72 / theme.scale()


def _wrapped(name: str, room: float) -> str:
    return fonts.wrap(name, 72 * room * theme.scale(), theme.em(NAME_SIZE))


@dataclass
class Rows:
    """The words of a plot's rows, each by its place. Places run down the page, about 1 apart."""

    names: dict[float, str]
    columns: dict[str, dict[float, str]] = field(default_factory=dict)  # by their headings, which may be empty
    bold: Collection[float] = ()

    def are_squeezed(self, canvas: Canvas) -> bool:
        """Return whether names to the left and numbers to the right would leave too little for the plot."""
        names = min(_widest(self.names.values()), ticks.ROW_NAMES_SHARE * canvas.width)
        return canvas.width - names - self._edges()[-1] - MARGINS < NARROWEST_PLOT

    def write(self, canvas: Canvas, ax: Axes, *, above: bool, row_height: float) -> None:
        """Write the words beside their rows, or above them, and ask for the height that they need.

        The figure's natural size allows `row_height` for each row.
        """
        first = min(self.names)
        last = max(self.names)
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
        if above:
            needed = self._write_above(canvas, ax)
            ax.set_ylim(last + MARK_HEIGHT / needed, first - 1 + MARK_HEIGHT / needed / 2)
        else:
            needed = self._write_beside(canvas, ax)
            ax.set_ylim(last + 0.7, first - 0.7)
        natural_height = canvas.room.natural[1]
        further = max(needed - row_height, 0) * (last - first + 1)
        canvas.room.ask_for(max(natural_height + further, canvas.room.height), firmly=above)

    def _edges(self) -> list[float]:
        """Return how far the right edge of each column lies from where the columns begin, after a 0."""
        edges = [0.0]
        gap = theme.em(COLUMN_GAP) / 72 / theme.scale()
        for heading, cells in self.columns.items():
            edges.append(edges[-1] + gap + _widest([heading, *cells.values()]))
        return edges

    def _write_beside(self, canvas: Canvas, ax: Axes) -> float:
        """Write the names to the left and the numbers to the right, and return the height that a row needs."""
        names = list(self.names.values())
        ax.set_yticks(list(self.names), names)
        ax.yaxis.set_major_formatter(NameTicks(names))
        for place, label in zip(self.names, ax.get_yticklabels(), strict=True):
            if place in self.bold:
                label.set_fontweight("bold")
        self._write_columns(ax, start=0, lift=0, va="center_baseline")
        lines = _most_lines([_wrapped(name, ticks.ROW_NAMES_SHARE * canvas.width) for name in names])
        return lines * LINE_HEIGHT + ROW_GAP

    def _write_above(self, canvas: Canvas, ax: Axes) -> float:
        """Write each name and its numbers over the row's marks, and return the height that a row needs."""
        numbers = self._edges()[-1]
        room = canvas.width - MARGINS - numbers
        own_lines = 0
        if room < min(NARROWEST_NAME, _widest(self.names.values())):  # The numbers have a line to themselves.
            room += numbers
            own_lines = 1
        ax.set_yticks([])
        names = {place: _wrapped(name, room) for place, name in self.names.items()}
        for place, name in names.items():
            weight = "bold" if place in self.bold else "normal"
            lift = MARK_HEIGHT / 2 + own_lines * LINE_HEIGHT
            _write(ax, name, (0, place), (0, lift), ha="left", va="bottom", fontweight=weight)
        self._write_columns(ax, start=-numbers, lift=MARK_HEIGHT / 2, va="bottom")
        height = (_most_lines(names.values()) + own_lines) * LINE_HEIGHT + MARK_HEIGHT + ROW_GAP
        for place in sorted(names)[:-1]:  # A rule shows which marks the words belong to.
            ax.axhline(place + MARK_HEIGHT / height / 2, color=theme.FAINT, linewidth=theme.line(0.3), zorder=0)
        return height

    def _write_columns(self, ax: Axes, start: float, lift: float, va: str) -> None:
        for edge, (heading, cells) in zip(self._edges()[1:], self.columns.items(), strict=True):
            x = start + edge
            _write(ax, heading, (1, 1), (x, 0), xycoords="axes fraction", ha="right", va="bottom", color=theme.GREY)
            for place, text in cells.items():
                _write(ax, text, (1, place), (x, lift), ha="right", va=va)


def _most_lines(labels: Collection[str]) -> int:
    return 1 + max(label.count("\n") for label in labels)


def _write(ax: Axes, text: str, anchor: tuple[float, float], offset: tuple[float, float], **style: Any) -> None:
    """Write a text at an offset in book inches from an anchor, which is a share of the width and a row's place."""
    points = 72 * theme.scale()
    defaults: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "bbox": theme.BACKING}
    defaults["fontsize"] = theme.em(NAME_SIZE)
    shift = (offset[0] * points, offset[1] * points)
    ax.annotate(text, anchor, shift, textcoords="offset points", annotation_clip=False, **defaults | style)
