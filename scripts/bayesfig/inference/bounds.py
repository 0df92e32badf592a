"""The map from the real line to each parameter's range.

    between two bounds:  value = lower + (upper - lower) · logistic(free)
    from one bound:      value = bound ± exp(free)

A sampler then never meets a wall. The log of the map's slope is added to the log density, so that the values keep
their distribution.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

from bayesfig.core.arrays import Array
from bayesfig.stats.distributions.functions import softplus
from bayesfig.stats.distributions.standard import Numbers

# A point is moved no further inside its bounds than this share of the range between them.
WIDEST_MARGIN = 0.01


def is_an_end(end: Numbers) -> bool:
    """Return whether one end of a range limits it. Where there is none, it is a single infinite number."""
    return not isinstance(end, float) or abs(end) < np.inf


class Range:
    """The map to one kind of range. Each end is a number, or an array that broadcasts with the points."""

    logistic: Callable[[Numbers], Numbers] = staticmethod(expit)

    def __init__(self, low: Numbers, high: Numbers) -> None:
        self.low = low
        self.high = high
        self.has_low = is_an_end(low)
        self.has_high = is_an_end(high)

    def values(self, free: Numbers) -> Numbers:
        """Return the values at points on the real line."""
        if self.has_low and self.has_high:
            return self.low + (self.high - self.low) * self.logistic(free)
        if self.has_low:
            return self.low + np.exp(free)
        if self.has_high:
            return self.high - np.exp(free)
        return free

    def free(self, values: Numbers) -> Numbers:
        """Return the points on the real line that give these values."""
        if self.has_low and self.has_high:
            return np.log((values - self.low) / (self.high - values))
        if self.has_low:
            return np.log(values - self.low)
        if self.has_high:
            return np.log(self.high - values)
        return values


class Bounds:
    """The lower and upper bound of each parameter. Arrays of points are (point, parameter)."""

    def __init__(self, pairs: Sequence[tuple[float, float]]) -> None:
        self.lower, self.upper = np.array(pairs, float).reshape(-1, 2).T
        has_lower = np.isfinite(self.lower)
        has_upper = np.isfinite(self.upper)
        self.is_bounded = has_lower | has_upper
        self._two_sided = np.flatnonzero(has_lower & has_upper)
        self._one_sided = np.flatnonzero(has_lower != has_upper)
        self._width = (self.upper - self.lower)[self._two_sided]
        self._sign = np.where(has_lower, 1.0, -1.0)[self._one_sided]
        ranges = [
            (self._two_sided, self.lower[self._two_sided], self.upper[self._two_sided]),
            (np.flatnonzero(has_lower & ~has_upper), self.lower[has_lower & ~has_upper], np.inf),
            (np.flatnonzero(has_upper & ~has_lower), -np.inf, self.upper[has_upper & ~has_lower]),
        ]
        self._ranges = [(columns, Range(low, high)) for columns, low, high in ranges if columns.size]

    def contain(self, values: Array) -> Array:
        """Return whether each point is finite and strictly inside the bounds, as (point,)."""
        return ((values > self.lower) & (values < self.upper)).all(axis=1)

    def constrain(self, free: Array) -> Array:
        """Return the values at points on the real line."""
        values = free.copy()
        for columns, each in self._ranges:
            values[:, columns] = each.values(free[:, columns])
        return values

    def unconstrain(self, values: Array) -> Array:
        """Return the points on the real line that give these values."""
        free = values.copy()
        for columns, each in self._ranges:
            free[:, columns] = each.free(values[:, columns])
        return free

    def log_slopes(self, free: Array) -> Array:
        """Return log |d value / d free| for each point and parameter."""
        one = self._one_sided
        two = self._two_sided
        slopes = np.zeros_like(free)
        slopes[:, one] = free[:, one]
        if two.size:
            slopes[:, two] = np.log(self._width) + free[:, two] - 2 * softplus(free[:, two])
        return slopes

    def pull_back(self, free: Array, gradient: Array) -> Array:
        """Turn a log density's gradient in the values into that of the same distribution on the real line."""
        one = self._one_sided
        two = self._two_sided
        pulled = gradient.copy()
        pulled[:, one] = gradient[:, one] * self._sign * np.exp(free[:, one]) + 1
        if two.size:
            share = expit(free[:, two])
            slope = self._width * share * (1 - share)
            pulled[:, two] = gradient[:, two] * slope + 1 - 2 * share
        return pulled

    def nearest_inside(self, values: Array, margin: Array) -> Array:
        """Return the nearest values that are `margin` inside their bounds, or less where the range is narrow."""
        margin = np.minimum(margin, WIDEST_MARGIN * (self.upper - self.lower))
        return np.clip(values, self.lower + margin, self.upper - margin)
