"""Summaries of the effects of a very large term, all at once.

Each effect has a normal prior, so it is taken to have one mode, a mean and an sd. That spares the kernel estimate and
the test of the tails, which take a millisecond for each quantity. `ordered` is (effect, draw), with each row sorted.
"""

from functools import cached_property

import numpy as np

from bayesfig.core.arrays import CELLS_IN_CACHE, Array
from bayesfig.core.spec import Interval
from bayesfig.stats.summaries.marginal import Region
from bayesfig.stats.summaries.sample import Sample

COLUMNS = ["mean", "sd", "median", "mode", "lower", "upper"]
# In sds: the mode is sought this far either side of the mean, in bins of this width, under a normal kernel of this sd.
REACH = 4
BIN_WIDTH = 0.125
BANDWIDTH = 0.35


class Effect(Sample):
    """The draws of one such effect. Its numbers are those that `summarise` gives."""

    @cached_property
    def moments(self) -> tuple[float, float]:
        """The mean and the standard deviation of the draws."""
        return self.ordered.mean(), self.ordered.std(ddof=1)

    @property
    def modes(self) -> list[float]:
        """The peak of a coarse kernel estimate."""
        return _modes(self.ordered[None], np.array([self.mean]), np.array([self.sd])).tolist()

    @cached_property
    def _smooth(self) -> None:
        return None

    def hdi(self, mass: float) -> Region:
        """Return the shortest window of draws that holds this probability."""
        [[lower], [upper]] = _shortest_windows(self.ordered[None], mass)
        return Region([(float(lower), float(upper))], mass)


def summarise(values: Array, chosen: Array, interval: Interval) -> Array:
    """Return the `COLUMNS` of some effects, as (chosen, column). `values` is (quantity, chain, draw)."""
    found = np.empty((len(chosen), len(COLUMNS)))
    at_once = max(4 * CELLS_IN_CACHE // values[0].size, 1)
    for start in range(0, len(chosen), at_once):
        batch = values[chosen[start : start + at_once]]
        ordered = np.sort(batch.reshape(len(batch), -1)).astype(float)
        means = ordered.mean(axis=1)
        sds = ordered.std(axis=1, ddof=1)
        if interval.kind == "hdi":
            ends = _shortest_windows(ordered, interval.mass)
        else:
            ends = _quantiles(ordered, (1 - interval.mass) / 2), _quantiles(ordered, (1 + interval.mass) / 2)
        centres = _quantiles(ordered, 0.5), _modes(ordered, means, sds)
        found[start : start + at_once] = np.column_stack([means, sds, *centres, *ends])
    return found


def _quantiles(ordered: Array, probability: float) -> Array:
    index, fraction = divmod(probability * (ordered.shape[1] - 1), 1)
    below, above = ordered[:, int(index) : int(index) + 2].T
    return below + fraction * (above - below)


def _shortest_windows(ordered: Array, mass: float) -> tuple[Array, Array]:
    rows, count = ordered.shape
    inside = int(mass * count)
    starts = np.argmin(ordered[:, inside:] - ordered[:, : count - inside], axis=1)
    return ordered[np.arange(rows), starts], ordered[np.arange(rows), starts + inside]


def _modes(ordered: Array, means: Array, sds: Array) -> Array:
    """Return the peak of the parabola through each row's highest smoothed count and the two beside it."""
    rows = np.arange(len(ordered))
    middles = np.arange(-REACH + BIN_WIDTH / 2, REACH, BIN_WIDTH)
    widths = BIN_WIDTH * np.where(sds > 0, sds, 1)  # A defined quantity may never vary.
    positions = (ordered - (means - REACH * sds)[:, None]) / widths[:, None]
    bins = positions.astype(int).clip(0, len(middles) - 1) + len(middles) * rows[:, None]
    counts = np.bincount(bins.ravel(), minlength=len(rows) * len(middles)).reshape(len(rows), -1)
    heights = counts @ np.exp(-(((middles[:, None] - middles) / BANDWIDTH) ** 2) / 2)
    peaks = heights[:, 1:-1].argmax(axis=1) + 1
    before, highest, after = (heights[rows, peaks + step] for step in (-1, 0, 1))
    offsets = (after - before) / (2 * (2 * highest - before - after))
    return means + sds * (middles[peaks] + BIN_WIDTH * offsets)
