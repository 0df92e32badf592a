"""A density that is known at a row of points: its peaks, the valleys between its modes, and where it is high."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.stats.summaries.marginal import Pieces

# A density that varies by less than this share of its peak is flat, and has no highest region.
FLATNESS = 1e-6
# An end of the curve is the peak if it is this close to the highest point, which rounding may have put just inside.
ROUNDING = 1e-9
# Added before a log or a division, so that a density of zero stays finite.
TINY = 1e-300


def runs_of(mask: Array) -> Array:
    """Return the start and the stop of each run of true values, as (run, 2)."""
    padded = np.concatenate([[False], mask, [False]])
    return np.flatnonzero(np.diff(padded)).reshape(-1, 2)


def find_valleys(profile: Array, depth: float) -> list[int]:
    """Return the index of the lowest point between each pair of peaks that stand more than `depth` above it."""
    highest_to_left = np.maximum.accumulate(profile)
    highest_to_right = np.maximum.accumulate(profile[::-1])[::-1]
    with np.errstate(invalid="ignore"):
        is_deep = np.minimum(highest_to_left, highest_to_right) - profile > depth
    return [int(start + profile[start:stop].argmin()) for start, stop in runs_of(is_deep)]


@dataclass(frozen=True)
class DensityCurve:
    """Densities `y` at ascending points `x`, and the indices of the valleys between the modes."""

    x: Array
    y: Array
    valleys: list[int]

    @classmethod
    def of(cls, x: Array, y: Array, depth: float) -> Self:
        """Return a curve with a valley wherever the log density dips by more than `depth`."""
        return cls(x, y, find_valleys(np.log(y + TINY), depth))

    @cached_property
    def is_flat(self) -> bool:
        """Whether the density is the same everywhere."""
        return bool(np.ptp(self.y) <= FLATNESS * self.y.max())

    def peaks(self, tie: float) -> list[float]:
        """Return the highest peak, and any that is short of it by less than the share `tie`. A U has both its ends."""
        tops = []
        for start, stop in pairwise([0, *self.valleys, len(self.x) - 1]):
            tops.append(start + int(self.y[start : stop + 1].argmax()))
        places = [self._peak_near(top) for top in tops]
        if places == [self.x[0], self.x[-1]]:
            return places
        least = (1 - tie) * self.y.max()
        return [place for place, top in zip(places, tops, strict=True) if self.y[top] >= least]

    def _peak_near(self, top: int) -> float:
        """Return the vertex of the parabola through a highest point and its neighbours, or an end that is as high."""
        first_valley, last_valley = min(self.valleys, default=len(self.x)), max(self.valleys, default=-1)
        for end, is_in_its_mode in ((0, top <= first_valley), (-1, top > last_valley)):
            if is_in_its_mode and self.y[end] >= self.y[top] * (1 - ROUNDING):
                return float(self.x[end])
        x = self.x[top - 1 : top + 2]
        y = self.y[top - 1 : top + 2]
        # A parabola's slope is linear, and at the middle of a chord it is the slope of the chord.
        left_slope, right_slope = np.diff(y) / np.diff(x)
        left_middle, right_middle = (x[:-1] + x[1:]) / 2
        share = left_slope / (left_slope - right_slope)
        return float(left_middle + share * (right_middle - left_middle))

    def above(self, threshold: float) -> Pieces:
        """Return where the density is at or above a threshold, in at most one piece for each mode."""
        pieces: Pieces = []
        for start, stop in pairwise([0, *self.valleys, len(self.x) - 1]):
            inside = start + np.flatnonzero(self.y[start : stop + 1] >= threshold)
            if not inside.size:
                continue
            lower = self._crossing(threshold, inside[0], inside[0] - 1)
            upper = self._crossing(threshold, inside[-1], inside[-1] + 1)
            if pieces and pieces[-1][1] >= lower:  # The valley is above the threshold, so two modes join.
                lower, _ = pieces.pop()
            pieces.append((lower, upper))
        return pieces

    def _crossing(self, threshold: float, inner: int, outer: int) -> float:
        """Return where the density falls to the threshold between two neighbouring points, or else the inner one."""
        if not 0 <= outer < len(self.x) or self.y[outer] >= threshold:
            return float(self.x[inner])
        share = (threshold - self.y[outer]) / (self.y[inner] - self.y[outer])
        return float(self.x[outer] + share * (self.x[inner] - self.x[outer]))
