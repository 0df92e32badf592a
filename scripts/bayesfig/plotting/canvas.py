"""The part of a page that one figure kind draws on."""

import math
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import SubFigure
from matplotlib.gridspec import SubplotSpec

from bayesfig.core.arrays import Array, Generator
from bayesfig.core.spec import Interval
from bayesfig.plotting import theme
from bayesfig.plotting.numerals import number_ticks
from bayesfig.plotting.record import LegendPlace, Page
from bayesfig.plotting.room import Room
from bayesfig.text.numbers import Rounded
from bayesfig.text.terms import interval_label

SLIVER = 0.001  # the size of axes that only hold a label, beside axes of size 1
DIRECTIONS = {"up": (0, 1), "down": (0, -1), "right": (1, 0)}


@dataclass
class Canvas:
    """One cell of a page. A kind asks it once for axes, through `axes`, `grid` or `flow`."""

    page: Page
    cell: SubplotSpec
    interval: Interval
    rng: Generator
    room: Room
    panel: str = ""  # its letter, if it is a panel of a larger figure
    single: Axes | None = None  # set by `axes`
    subfigure: SubFigure | None = None  # set by `grid`
    drawn: list[Axes] = field(default_factory=list)
    columns: int = 1  # set by `flow` and `trellis`
    legend: LegendPlace | None = None  # where the user wants it
    aims: dict[str, list[Axes]] = field(default_factory=dict)  # set by `aim`
    kept: dict[Axis, str] = field(default_factory=dict)  # set by `keep`
    outer: SubFigure | None = None  # It bears the title of a grid.

    @property
    def width(self) -> float:
        """Its width in book inches, which are inches where the type is a book's."""
        return self.room.width

    @property
    def interval_label(self) -> str:
        """The interval as it is printed. `interval.label` is for the CSV."""
        return interval_label(self.interval.label)

    def axes(self) -> Axes:
        """Return one axes that fills the cell."""
        self.single = self.page.figure.add_subplot(self.cell)
        self._adopt(self.single)
        return self.single

    def grid(self, rows: int, columns: int, **options: Any) -> Array:
        """Return axes as a (row, column) array. The options are those of matplotlib's `subplots`."""
        grid = self._add_subfigure().subplots(rows, columns, squeeze=False, **options)
        for ax in grid.flat:
            self._adopt(ax)
        return grid

    def trellis(self, count: int, columns: int, x_label: str, y_label: str) -> list[Axes]:
        """Return `count` axes in rows of about `columns`, which share their limits and one label for each axis."""
        if count == 1:
            ax = self.axes()
            ax.set(xlabel=x_label, ylabel=y_label)
            return [ax]
        # The labels belong to empty axes in a further row and column, as matplotlib's own would lie on the legend.
        columns = self.arrange(count, columns)
        rows = math.ceil(count / columns)
        self.subfigure = self._add_subfigure()
        ratios: dict[str, Any] = {"height_ratios": [1] * rows + [SLIVER], "width_ratios": [SLIVER] + [1] * columns}
        cells = self.subfigure.add_gridspec(rows + 1, columns + 1, hspace=0, wspace=0, **ratios)
        axes: list[Axes] = []
        for position in range(count):
            row, column = divmod(position, columns)
            first = next(iter(axes), None)
            ax = self.subfigure.add_subplot(cells[row, column + 1], sharex=first, sharey=first)
            ax.tick_params(labelleft=column == 0, labelbottom=position + columns >= count)
            self._adopt(ax)
            axes.append(ax)
        for cell, labels in ((cells[-1, 1:], {"xlabel": x_label}), (cells[:-1, 0], {"ylabel": y_label})):
            margin = self.subfigure.add_subplot(cell, frame_on=False, xticks=[], yticks=[], **labels)
            margin.xaxis.labelpad = margin.yaxis.labelpad = -theme.em(0.3)
            self.drawn.append(margin)
        return axes

    def flow(self, count: int, columns: int, **options: Any) -> list[Axes]:
        """Return `count` axes in rows of `columns`, or of as many as suit the room. The last row may be short."""
        if count == 1:
            return [self.axes()]
        columns = self.arrange(count, columns)
        rows = math.ceil(count / columns)
        cells = list(self.grid(rows, columns, **options).flat)
        for spare in range(count, len(cells)):
            self.discard(cells[spare])
            above = cells[spare - columns]
            above.tick_params(labelbottom=True)
        return cells[:count]

    def discard(self, ax: Axes) -> None:
        """Remove a cell of a grid that is not needed."""
        ax.remove()
        self.drawn.remove(ax)
        del self.page.widths[ax]

    def arrange(self, count: int, wish: int) -> int:
        """Return how many of `count` things go in a row, where the natural size has `wish`."""
        self.columns = self.room.arrange(count, wish)
        self.page.most_columns = max(self.page.most_columns, self.columns)
        return self.columns

    def inset(self, ax: Axes, box: tuple[float, float, float, float]) -> Axes:
        """Return small axes that move with `ax`. The box is their left, bottom, width and height, in units of it."""
        inset = ax.inset_axes(box)
        number_ticks(inset)
        return inset

    def _adopt(self, ax: Axes) -> None:
        number_ticks(ax)
        self.drawn.append(ax)
        self.page.widths[ax] = 72 * self.width * theme.scale()

    def _add_subfigure(self) -> SubFigure:
        self.outer = self.subfigure = self.page.figure.add_subfigure(self.cell)
        if self.legend == "above":  # A figure's title and its legend cannot share the top.
            self.subfigure = self.outer.add_subfigure(self.outer.add_gridspec()[0])
        return self.subfigure

    def aim(self, **axes: Iterable[Axes]) -> None:
        """Say which axes the keys for `x`, or for `y`, act on. By default they act on all."""
        self.aims |= {side: list(chosen) for side, chosen in axes.items()}

    def aimed(self, side: str) -> list[Axes]:
        """Return the axes that the keys for this side act on."""
        return self.aims.get(side, self.drawn)

    def keep(self, axis: Axis, remark: str) -> None:
        """Name the part of an axis's label that a user's own label must not remove, such as what a mark means.

        A further line of the label that is in brackets is kept without being named.
        """
        self.kept[axis] = remark

    def layer(self, name: str) -> AbstractContextManager[None]:
        """Return a block whose marks, notes and keys belong to this one of the figure's `layers`."""
        return self.page.reveals.collecting(self.page.figure, self.panel + name)

    def record(self, layer: str, **columns: Any) -> None:
        """Add rows to the figure's CSV. Each column is a vector, or one value that is repeated."""
        table: dict[str, Any] = {}
        if self.panel:
            table["panel"] = self.panel
        table["layer"] = layer
        rows = max(np.size(column) for column in columns.values())
        for name, column in columns.items():
            if np.ndim(column) > 0:
                column = np.asarray(column)  # A Series would be aligned by its index.
            table[name] = column
        self.page.layers.append(pd.DataFrame(table, index=range(rows)))

    def record_lines(self, layer: str, each: str, x: Array, lines: Array, **columns: Any) -> None:
        """Record lines, given as (line, point), over one x or each its own. The column `each` numbers them."""
        count, points = lines.shape
        columns[each] = np.repeat(np.arange(1, count + 1), points)
        self.record(layer, **columns, x=np.broadcast_to(x, lines.shape).ravel(), y=lines.ravel())

    def state(self, facts: Mapping[str, Any], prefix: str = "") -> None:
        """Name numbers, for captions and expectations to refer to.

        A NaN, such as the mean of a distribution that has none, is left out, so that nothing can quote it.
        """
        path = [part for part in (self.panel, prefix) if part]
        for name, value in facts.items():
            key = ".".join([*path, name])
            if isinstance(value, str) or (isinstance(value, Rounded) and not math.isnan(value)):
                self.page.facts[key] = value
            elif not math.isnan(value):
                self.page.facts[key] = float(value)

    def describe(self, sentence: str) -> None:
        """Add a sentence to the alt text, for those who cannot see the figure."""
        self.page.descriptions.append(sentence)

    def note(
        self,
        ax: Axes,
        label: str,
        x: float,
        y: float,
        lift: float = 0.3,
        escape: Literal["up", "down", "right"] = "up",
        **style: Any,
    ) -> None:
        """Put a label `lift` ems above a point, or below it if `lift` is negative.

        Typesetting moves the label in the direction `escape` until it is clear of earlier ones.
        """
        defaults: dict[str, Any] = {"ha": "center", "va": "bottom", "fontsize": theme.em(0.9)}
        if lift < 0:
            defaults["va"] = "top"
        offset = (0, theme.em(lift))
        note = ax.annotate(label, (x, y), offset, textcoords="offset points", annotation_clip=False, **defaults | style)
        note.set_in_layout(False)
        self.page.notes.setdefault(ax, []).append((note, DIRECTIONS[escape]))

    def key(self, ax: Axes | None, label: str, *handles: Artist) -> None:
        """Add a legend entry above these axes, or with None, to the legend of the whole canvas.

        The handles are drawn over one another as the entry's symbol. Without any, the entry is only words.
        """
        owner = ax or self.subfigure or self.single
        assert owner, "ask for axes first"
        if self.legend and " " in self.legend and isinstance(owner, SubFigure):
            owner = self.drawn[0]  # Only a plot has corners.
        if self.legend:
            self.page.legend_places[owner] = self.legend
        self.page.legends.setdefault(owner, {})[label] = handles
        self.page.reveals.note_entry(owner, label)
