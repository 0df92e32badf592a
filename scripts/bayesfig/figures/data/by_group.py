"""A column's values in each group, as seaborn's strips or violins."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError
from bayesfig.core.spec import Text
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures import sizes
from bayesfig.figures.data.columns import DataFigure, Series, key_sample, sample
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped, number

MOST_CELLS = 500  # strips or violins in one figure
MOST_NARROW = 8  # More than this side by side need the width of the page.
GROUP_WIDTH = 0.8  # of the distance between groups, which their series divide among them
FEWEST_FOR_VIOLIN = 5  # A density of fewer values is only the kernel's shape, so they are drawn as points.


@dataclass(frozen=True)
class Cell:
    """The values of one series in one group, and where they go."""

    ax: Axes
    series: Series
    values: Array
    position: float
    width: float
    tag: dict[str, str]

    def plotted(self) -> dict[str, Any]:
        """Return the arguments with which seaborn draws the values at the cell's position."""
        return {"x": np.full(len(self.values), self.position), "y": self.values, "native_scale": True, "ax": self.ax}


class ByGroup(DataFigure):
    """A column's values in each group, with their median and quartiles."""

    column: Text = Field(description="The column of numbers. Rows with an empty cell are left out.")
    group: Text = Field(description="The column of categories along the x axis.")

    def number_columns(self) -> dict[str, str]:
        """Return the one column."""
        return {"column": self.column}

    def category_columns(self) -> dict[str, str | None]:
        """Return the column of groups, and the others."""
        return {"group": self.group} | super().category_columns()

    def check(self, inputs: Inputs) -> None:
        """Refuse too many groups, and values that a log scale cannot show, as well."""
        super().check(inputs)
        rows = self.rows(inputs)
        limits.enforce(rows["group"].nunique(), marks.MOST_NAMED, "groups", "group")
        limits.enforce(len(rows.drop(columns="column").drop_duplicates()), MOST_CELLS, "sets of values", "group")
        if self.yscale == "log" and rows["column"].min() <= 0:
            raise UserError(f"'{self.column}' is not always positive, so it has no log scale", "yscale")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the usual size, or a wider one for many groups."""
        width, height = super().natural_size(inputs)
        rows = self.rows(inputs)
        if rows["group"].nunique() * self._slots(rows) > MOST_NARROW:
            width = max(width, sizes.FULL_WIDTH)
        return width, height

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw each group's values, and over them their median and quartiles."""
        rows = self.rows(inputs)
        rows["shown"] = rows.index.isin(sample(rows).index)
        groups = list(rows["group"].cat.categories)
        names = [inputs.level_label(self.data, self.group, group) for group in groups]
        group_label = inputs.column_label(self.data, self.group)
        label = inputs.column_label(self.data, self.column)

        handles = {}
        for ax, all_series in self.plots(canvas, inputs, rows, group_label, label):
            if self.yscale == "log":  # seaborn then smooths the logarithms.
                marks.log_axis(ax.yaxis)
            for series in all_series:
                for cell, is_shown in self._cells(ax, series, rows):
                    handles[series.index] = self.draw_cell(canvas, cell, is_shown)
                    quartiles = _draw_quartiles(canvas, cell)
            marks.name_ticks(ax.xaxis, np.arange(len(groups)), names)
            ax.set_xlim(-0.5, len(groups) - 0.5)
        if self.by != self.group:
            self.key_series(canvas, inputs, handles)
        canvas.key(None, _("median and quartiles"), *quartiles)
        if self.draws_points:
            key_sample(canvas, rows["shown"].sum(), len(rows))
        self._report(canvas, rows, label, group_label, names)
        self.describe_division(canvas, inputs)

    @property
    @abstractmethod
    def draws_points(self) -> bool:
        """Whether it draws a point for each row."""

    @abstractmethod
    def draw_cell(self, canvas: Canvas, cell: Cell, is_shown: Array) -> marks.Handles:
        """Draw one set of values. `is_shown` says which of them are in the sample that is drawn as points."""

    def _slots(self, rows: pd.DataFrame) -> int:
        """Return how many series stand side by side in a group. It is one if no group has several."""
        if not self.by or rows.groupby("group", observed=True)["by"].nunique().max() == 1:
            return 1
        return len(rows["by"].cat.categories)

    def _cells(self, ax: Axes, series: Series, rows: pd.DataFrame) -> Iterator[tuple[Cell, Array]]:
        slots = self._slots(rows)
        width = GROUP_WIDTH / slots
        shift = 0.0
        if slots > 1:
            shift = width * (series.rows["by"].cat.codes.iloc[0] - (slots - 1) / 2)
        for group, own in series.rows.groupby("group", observed=True):
            position = own["group"].cat.codes.iloc[0] + shift
            tag = {"group": str(group)} | series.tag
            yield Cell(ax, series, own["column"].to_numpy(), position, width, tag), own["shown"].to_numpy()

    def _report(self, canvas: Canvas, rows: pd.DataFrame, label: str, group_label: str, names: list[str]) -> None:
        values = rows.groupby("group", observed=True)["column"]
        canvas.state({"rows": len(rows)})
        for group, own in values:
            canvas.state({"rows": len(own), "mean": own.mean(), "median": own.median()}, str(group))
        medians = values.median().to_numpy()
        canvas.describe(
            _(
                "{column} by {group}, for {count} rows. The median is lowest in {first}, at {low}, "
                "and highest in {last}, at {high}.",
                column=plain(label),
                group=plain(group_label),
                count=grouped(len(rows)),
                first=plain(names[medians.argmin()]),
                low=number(medians.min()),
                last=plain(names[medians.argmax()]),
                high=number(medians.max()),
            )
        )


class Strip(ByGroup):
    """Each group's values as points, spread sideways at random, with their median and quartiles."""

    kind: Literal["strip"]

    @property
    def draws_points(self) -> bool:
        """It always does."""
        return True

    def draw_cell(self, canvas: Canvas, cell: Cell, is_shown: Array) -> marks.Handles:
        """Draw the points."""
        return _draw_strip(canvas, cell, is_shown)


class Violin(ByGroup):
    """Each group's density, from its least value to its greatest, with its median and quartiles.

    Every violin is equally wide. A group of fewer than five values, or of one repeated value, is drawn as points.
    """

    kind: Literal["violin"]
    points: bool = Field(False, description="Draw the values too.")

    @property
    def draws_points(self) -> bool:
        """It does if it is asked to."""
        return self.points

    def draw_cell(self, canvas: Canvas, cell: Cell, is_shown: Array) -> marks.Handles:
        """Draw the violin, or else the points, or both."""
        import seaborn  # It is slow to import.

        colour = cell.series.colour
        look = {"linewidth": theme.line(0.6), "linestyle": marks.dashes(cell.series.index), "edgecolor": colour}
        fill = theme.tint(colour, 0.3)
        has_shape = len(cell.values) >= FEWEST_FOR_VIOLIN and np.ptp(cell.values) > 0
        if has_shape:
            shape: dict[str, Any] = {"width": 0.92 * cell.width, "cut": 0, "inner": None}
            seaborn.violinplot(**cell.plotted(), **shape, color=fill, saturation=1)
            violin = cell.ax.collections[-1]
            violin.set(**look)
            outline = np.asarray(violin.get_paths()[0].vertices)
            canvas.record("violin", **cell.tag, x=outline[:, 0], y=outline[:, 1])
        if self.points or not has_shape:
            _draw_strip(canvas, cell, is_shown)
        return [Patch(facecolor=fill, **look)]


def _draw_strip(canvas: Canvas, cell: Cell, is_shown: Array) -> marks.Handles:
    import seaborn  # It is slow to import.

    colour = cell.series.colour
    marker = marks.marker(cell.series.index)
    if is_shown.any():
        size = marks.crowding(4 * is_shown.sum())  # A strip is a small part of its plot, so it is crowded sooner.
        look = {"color": colour, "marker": marker, "linewidth": 0}
        look |= {"size": theme.dot(0.9 * size), "alpha": 0.9 * size**0.5}
        with _seeded(canvas.rng):
            seaborn.stripplot(**replace(cell, values=cell.values[is_shown]).plotted(), jitter=0.3 * cell.width, **look)
        x, y = np.asarray(cell.ax.collections[-1].get_offsets()).T
        canvas.record("data", **cell.tag, x=x, y=y)
    return [Line2D([], [], color=colour, marker=marker, linestyle="none", markeredgewidth=0)]


def _draw_quartiles(canvas: Canvas, cell: Cell) -> marks.Handles:
    lower, median, upper = np.quantile(cell.values, [0.25, 0.5, 0.75])
    canvas.record("quartiles", **cell.tag, x=cell.position, y=median, lower=lower, upper=upper, count=len(cell.values))
    style = marks.IntervalStyle(theme.INK, strength=1, width=0.9, marker_size=2.2, marker_width=1.2, zorder=5)
    return marks.intervals(cell.ax, [cell.position], [median], [lower], [upper], style)


@contextmanager
def _seeded(rng: Generator) -> Iterator[None]:
    """Inside this block, NumPy's global random numbers are seeded from this generator. seaborn's jitter uses them."""
    before = np.random.get_state()
    np.random.seed(rng.integers(2**32))
    try:
        yield
    finally:
        np.random.set_state(before)
