"""Distributions over separate values: counts, hypotheses and coarse grids."""

from math import inf
from typing import Any

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.stats.summaries.density_curve import runs_of
from bayesfig.stats.summaries.marginal import SPREAD_DIGITS, Marginal, Region, Statistic
from bayesfig.text.numbers import decimals_for

# Probabilities that differ by less than this are equal but for rounding.
ROUNDING = 1e-12


class Discrete(Marginal):
    """Values in any order, with weights that are proportional to their probabilities. Both are (value,).

    If the weights are counts of draws, `ess` is the number of independent draws that those are worth.
    """

    def __init__(self, values: Array, weights: Array, ess: float = inf) -> None:
        self.ess = ess
        order = np.argsort(values)
        self.values = np.asarray(values, float)[order]
        self.masses = weights[order] / weights.sum()
        self.bounds = (self.values[0], self.values[-1])
        self._cumulative = np.cumulative_sum(self.masses, include_initial=True)

    @property
    def moments(self) -> tuple[float, float]:
        """The mean and the standard deviation."""
        mean = self.masses @ self.values
        variance = self.masses @ (self.values - mean) ** 2
        return mean, np.sqrt(variance)

    @property
    def modes(self) -> list[float]:
        """The most probable values. There are none if more than two values are all as probable."""
        count = len(self.values)
        distance = np.abs(self._cumulative - np.linspace(0, 1, count + 1)).max()
        if count > 2 and self.looks_flat(max(distance - ROUNDING, 0)):
            return []
        return self.values[self.masses >= self.masses.max() - ROUNDING].tolist()

    @property
    def spacing(self) -> float:
        """The least distance between two values, or 1 if there is only one value."""
        if len(self.values) == 1:
            return 1.0
        return float(np.diff(self.values).min())

    def decimals(self, statistic: Statistic, digits: int = SPREAD_DIGITS) -> int | None:
        """Return the places of a statistic. One that is among the values must not be rounded to another number."""
        if statistic in ("mean", "sd") or len(self.values) == 1:
            return super().decimals(statistic, digits)
        most = max(decimals_for(self.spacing, digits), 0)
        for decimals in range(most):
            if np.allclose(self.values.round(decimals), self.values, rtol=ROUNDING, atol=0):
                return decimals
        return most

    def cdf(self, x: Any) -> Array:
        """Return P(X ≤ x)."""
        return self._cumulative[np.searchsorted(self.values, x, side="right")]

    def below(self, x: float) -> float:
        """Return P(X < x)."""
        return float(self._cumulative[np.searchsorted(self.values, x)])

    def quantile(self, q: Any) -> Array:
        """Return the lowest values at which the CDF reaches these probabilities."""
        positions = np.searchsorted(self._cumulative[1:-1], np.asarray(q) - ROUNDING)
        return self.values[positions]

    def density(self, x: Array) -> Array:
        """Return the mass per unit length, to set beside a continuous density."""
        return np.interp(x, self.values, self.masses / self.spacing, left=0, right=0)

    def hdi(self, mass: float) -> Region:
        """Return the most probable values that together reach the mass. Values that tie are all in or all out."""
        descending = np.sort(self.masses)[::-1]
        last_needed = np.searchsorted(np.cumsum(descending)[:-1], mass - ROUNDING)
        inside = self.masses >= descending[last_needed] * (1 - ROUNDING)
        pieces = []
        for start, stop in runs_of(inside):
            pieces.append((float(self.values[start]), float(self.values[stop - 1])))
        return Region(pieces, float(self.masses[inside].sum()))
