"""Dividing a regression's rows by a column, into its levels or into ranges of its numbers."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array
from bayesfig.models.predicting import PredictingProblem
from bayesfig.plotting import theme
from bayesfig.quantities.fit import BoundModel
from bayesfig.text.labels import literal
from bayesfig.text.language import _
from bayesfig.text.numbers import as_written

MOST_VALUES = 6  # A column of numbers with more is cut into ranges.
RANGES = 3  # low, middle and high
DIGITS = 3  # significant digits of the numbers that name a range


@dataclass(frozen=True)
class Strata:
    """Groups of the fitted rows, in order."""

    column: str
    names: list[str]  # as labels
    values: list[str | float]  # one that stands for each: its level, or the median of its range
    codes: Array  # (row,), each row's stratum, or -1 if its cell is empty
    are_ranges: bool = False

    @classmethod
    def of(cls, problem: PredictingProblem, column: str) -> "Strata":
        """Divide the rows by any column of the data."""
        table = problem.table
        if _names_things(problem, column):
            levels = table.levels(column)
            names = [literal(level) for level in levels.categories]
            return cls(column, names, list(levels.categories), np.asarray(levels.codes, int))
        numbers = table.numbers(column)
        is_present = ~np.isnan(numbers)
        distinct = np.unique(numbers[is_present])
        if len(distinct) <= MOST_VALUES:
            codes = np.where(is_present, np.searchsorted(distinct, numbers), -1)
            return cls(column, [literal(value) for value in distinct], distinct.tolist(), codes)

        codes = np.full(len(numbers), -1)
        codes[is_present] = equal_bins(numbers[is_present], RANGES)
        names = []
        medians: list[str | float] = []
        for code in range(codes.max() + 1):
            inside = numbers[codes == code]
            names.append(_range_name(inside.min(), inside.max()))
            medians.append(float(np.quantile(inside, 0.5, method="lower")))
        return cls(column, names, medians, codes, are_ranges=True)

    def labels(self, model: BoundModel) -> list[str]:
        """Return what a reader calls each stratum."""
        if self.are_ranges:
            return self.names
        return [model.level_label(self.column, value) for value in self.values]

    def __len__(self) -> int:
        return len(self.names)

    def colours(self) -> list[str]:
        """Return the colour of each, in the active theme."""
        if self.are_ranges:
            return theme.series_colours(len(self), ordered=True)
        return theme.level_colours(self.values)


def equal_bins(values: Array, count: int) -> Array:
    """Return the bin of each value, in its shape, for up to `count` bins of about equal size.

    The bins ascend, and none is empty. Values that tie share a bin, and so few distinct values have one each.
    """
    distinct, positions, sizes = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) <= count:
        return positions
    middle_ranks = np.cumsum(sizes) - sizes / 2
    bins = (middle_ranks * count / values.size).astype(int)
    return np.unique(bins, return_inverse=True)[1][positions]


def short(value: float) -> str:
    """Write a value of a column: in full if it is whole, and else to a few digits."""
    if value != round(value):
        decimals = DIGITS - 1 - int(np.floor(np.log10(abs(value))))
        value = round(value, max(decimals, 1))
    return as_written(value)


def _names_things(problem: PredictingProblem, column: str) -> bool:
    """Return whether a column's cells are names, as those of a group's ID are even if they are numbers."""
    if column in (*problem.groupings, *problem.group_columns):
        return True
    if column in problem.predictors:
        return problem.predictors[column].is_factor
    return problem.table.kind(column) != "number"


def _range_name(low: float, high: float) -> str:
    if low == high:
        return short(low)
    return _("{lower} to {upper}", lower=short(low), upper=short(high))


def title_panels(axes: list[Axes], columns: int, column: str, names: list[str]) -> None:
    """Name each panel's stratum of this column, and keep the axes' labels only along the left and the bottom."""
    for index, (ax, name) in enumerate(zip(axes, names, strict=True)):
        ax.set_title(f"{column}: {name}", fontweight="normal")
        if index % columns:
            for each in (ax, *ax.child_axes):
                each.set_ylabel("")
        if index + columns < len(axes):
            ax.set_xlabel("")
