"""The bins in which the rows of a discrete outcome are counted.

They depend on the data alone, so a prior's check has the same bins as the posterior's.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.figures.strata import short
from bayesfig.plotting.outlines import midpoints
from bayesfig.text.language import _

MOST_SINGLE_COUNTS = 45  # Counts that span more are put in ranges.
MOST_EVEN_RANGES = 22
MOST_RUNGS = 11  # of a ladder, on which every range needs its name
MOST_ALL_NAMED = 12  # Of more single values, only some are named.
MOST_TICKS = 7
OUTER_SHARE = 0.005  # The data's highest values, up to this share, go in the last bin.
MARGIN = 0.1  # The bins go past the data by this share of their range, to show where the replicates do.
# For a long tail, ranges start at these multiples of each power of ten. The finest that is few enough is used.
LADDERS = ([1, 1.5, 2, 3, 5, 7], [1, 2, 3, 5], [1, 2, 5], [1, 3], [1])

# An outcome takes "a few values" if each occurs twice on average, and they are no more than this.
MOST_EVEN_VALUES = 25  # evenly spaced, as ratings and scores are
MOST_UNEVEN_VALUES = 12
MOST_STEPS = 40  # from the lowest to the highest of evenly spaced values, some of which may never occur
OUTER_BINS = 2  # on each side, for replicates that fall off the end of a scale


@dataclass(frozen=True)
class Bins:
    """Ascending bins that hold every value between them, since the first and the last are open."""

    values: Array  # (bin,), the value that each stands for, or the first of its range
    edges: Array  # (bin - 1,)
    names: list[str]
    ticks: dict[float, str]  # by place, where each bin has its index
    are_uneven: bool = False

    def counts(self, data_sets: Array) -> Array:
        """Return the rows in each bin as (data set, bin), of outcomes that are (data set, row)."""
        found = np.searchsorted(self.edges, data_sets)
        return np.array([np.bincount(each, minlength=len(self.values)) for each in found])


def of_categories(scores: Array, names: list[str]) -> Bins:
    """Return a bin for each category, given the ascending numbers that stand for them, and their labels."""
    return Bins(scores, midpoints(scores), names, dict(enumerate(names)))


def of_values(scale: Array, bounds: tuple[float, float]) -> Bins:
    """Return a bin round each value of a scale, and more beyond its ends, where a model may put data that cannot be."""
    steps = np.arange(1, OUTER_BINS + 1)
    below = scale[0] - (scale[1] - scale[0]) * steps[::-1]
    above = scale[-1] + (scale[-1] - scale[-2]) * steps
    values = np.concatenate([below[below >= bounds[0]], scale, above[above <= bounds[1]]])
    names = [short(value) for value in values]
    if values[0] < scale[0]:
        names[0] = f"≤{names[0]}"
    if values[-1] > scale[-1]:
        names[-1] = f"≥{names[-1]}"
    return Bins(values, midpoints(values), names, _some_ticks(np.arange(len(values)) - OUTER_BINS, names))


def of_counts(observed: Array, bounds: tuple[float, float]) -> Bins:
    """Return a bin for each count, or for ranges of them. Zero has its own, and a long tail has ever wider ones."""
    highest = np.quantile(observed, 1 - OUTER_SHARE, method="higher")
    margin = np.ceil(MARGIN * (highest - observed.min())) or 1
    low = max(observed.min() - margin, bounds[0])
    high = min(highest + margin, bounds[1])
    if high - low <= MOST_SINGLE_COUNTS:
        starts = np.arange(low, high + 1)
        names = _range_names(starts, bounds)
        return Bins(starts, starts[1:] - 0.5, names, _some_ticks(starts, names))

    least_width = (high - low) / MOST_EVEN_RANGES
    widths = 10 ** np.floor(np.log10(least_width)) * np.array([1, 2, 5, 10])
    width = widths[widths >= least_width][0]
    is_crushed = np.median(observed[observed != 0]) < low + 2 * width
    if low >= 0 and is_crushed:
        starts = _ladder(low, high)
        names = _range_names(starts, bounds)
        return Bins(starts, starts[1:] - 0.5, names, dict(enumerate(names)), are_uneven=True)

    starts = np.arange(low // width * width, high + 1, width)
    if starts[0] == 0:
        starts = np.union1d(starts, [1])
    names = _range_names(starts, bounds)
    return Bins(starts, starts[1:] - 0.5, names, _edge_ticks(starts, width, names))


def scale_of(observed: Array) -> Array | None:
    """Return the few values that an outcome can take, with any that it skips, or None if it takes many."""
    values = np.unique(observed)
    if not 2 <= len(values) <= min(MOST_EVEN_VALUES, len(observed) / 2):
        return None
    step = np.diff(values).min()
    steps = (values - values[0]) / step
    if steps[-1] <= MOST_STEPS and np.allclose(steps, steps.round(), atol=0.01):
        return np.linspace(values[0], values[-1], round(steps[-1]) + 1)
    if len(values) <= MOST_UNEVEN_VALUES:
        return values
    return None


def _ladder(low: float, high: float) -> Array:
    powers = 10 ** np.arange(np.log10(max(high, 1)) + 1)
    for multiples in LADDERS:
        rungs = np.ceil(np.outer(powers, multiples))
        starts = np.union1d(rungs[(rungs > low) & (rungs <= high)], [low])
        if len(starts) <= MOST_RUNGS:
            break
    return starts


def _range_names(starts: Array, bounds: tuple[float, float]) -> list[str]:
    """Return the names of bins that start at these counts. The outer ones are open, unless they meet a bound."""
    names = [_range_name(start, stop - 1) for start, stop in pairwise(starts)]
    if starts[0] > bounds[0]:
        names[0] = f"≤{short(starts[1] - 1)}"
    if starts[-1] < bounds[1]:
        return [*names, f"≥{short(starts[-1])}"]
    return [*names, short(starts[-1])]


def _range_name(first: float, last: float) -> str:
    if first == last:
        return short(first)
    if first < 0:
        return _("{lower} to {upper}", lower=short(first), upper=short(last))
    return f"{short(first)}–{short(last)}"


def _some_ticks(numbers: Array, names: list[str]) -> dict[float, str]:
    """Return ticks for bins that have these consecutive numbers: at round ones, and at both ends."""
    last = len(numbers) - 1
    if last < MOST_ALL_NAMED:
        return dict(enumerate(names))
    stride = next(stride for stride in (2, 5, 10) if last < stride * MOST_TICKS)
    inner = np.flatnonzero(numbers % stride == 0)
    clear_of_ends = (inner > stride / 2) & (inner < last - stride / 2)
    return {index: names[index] for index in (0, *inner[clear_of_ends], last)}


def _edge_ticks(starts: Array, width: float, names: list[str]) -> dict[float, str]:
    """Return ticks for ranges of one width: under the zeros and the last bin, and between bars at round counts."""
    last = len(starts) - 1
    stride = 2
    if last > 2 * MOST_TICKS:
        stride = 5 if f"{width:g}".startswith("2") else 4  # which makes a round number of the width
    ticks: dict[float, str] = {}
    if starts[0] == 0:
        ticks[0] = names[0]
    for index in np.flatnonzero(starts % (stride * width) == 0):
        if 0 < index < last - stride / 2:
            ticks[index - 0.5] = short(starts[index])
    return ticks | {last: names[last]}
