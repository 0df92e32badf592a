"""Continuous distributions: what they share, and those that are known exactly or on a fine grid."""

from abc import abstractmethod
from functools import cached_property
from math import isfinite, nan, sqrt
from typing import Any

import numpy as np
from scipy.special import expit

from bayesfig.core.arrays import Array
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.summaries import tails
from bayesfig.stats.summaries.density_curve import DensityCurve
from bayesfig.stats.summaries.marginal import Marginal, Pieces, Region
from bayesfig.stats.summaries.tails import Moments

# An HDI's edge is sought between the peak density and e^-100 of it. Halving that range 45 times leaves 3e-12.
LOG_DENSITY_RANGE = 100
BISECTIONS = 45
# An exact density is traced at these probabilities: evenly through its body, and out to 2e-9 in each tail.
TRACED_PROBABILITIES = np.concatenate([np.linspace(0, 1, 1002)[1:-1], expit(np.linspace(-20, 20, 1601))])
# A dip in the log density must be this deep to part two modes. Anything less could be the error of the method.
EXACT_VALLEY_DEPTH = 1e-6
GRID_VALLEY_DEPTH = 0.01
# Peaks are equally high if they differ by less than this share, plus for draws this much over the root of their number.
TIED_PEAKS = 0.005
TIED_PEAKS_NOISE = 15


class Continuous(Marginal):
    """A distribution whose mode and HDI are read off a curve of its density."""

    @property
    @abstractmethod
    def curve(self) -> DensityCurve:
        """The density at enough points to draw it."""

    @property
    def is_flat(self) -> bool:
        """Whether the density is the same everywhere."""
        return self.curve.is_flat

    @cached_property
    def modes(self) -> list[float]:
        """The highest peaks of the density."""
        if self.is_flat:
            return []
        return self.curve.peaks(TIED_PEAKS + TIED_PEAKS_NOISE / sqrt(self.ess))

    def density(self, x: Array) -> Array:
        """Return the density at each `x`, interpolated along the curve."""
        return np.interp(x, self.curve.x, self.curve.y, left=0, right=0)

    def hdi(self, mass: float) -> Region:
        """Return where the density is above the highest threshold that leaves this probability.

        Hyndman (1996), "Computing and graphing highest density regions".
        """
        if self.is_flat:
            return self.eti(mass)
        log_peak = np.log(self.curve.y.max())
        low = log_peak - LOG_DENSITY_RANGE
        high = log_peak
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            if self._mass(self.curve.above(np.exp(middle))) >= mass:
                low = middle
            else:
                high = middle
        pieces = self.curve.above(np.exp(low))
        return Region(pieces, self._mass(pieces))

    def _mass(self, pieces: Pieces) -> float:
        cumulative = self.cdf(np.array(pieces))
        return float(np.diff(cumulative).sum())


class Exact(Continuous):
    """A named distribution."""

    def __init__(self, distribution: Distribution) -> None:
        self.distribution = distribution
        self.bounds = distribution.bounds

    @cached_property
    def curve(self) -> DensityCurve:
        """The density at its quantiles. Where it is infinite, it is given twice its greatest finite value."""
        x = np.union1d(self.quantile(TRACED_PROBABILITIES), self.bounds)
        x = x[np.isfinite(x)]
        y = self.density(x)
        y = np.minimum(y, 2 * y[np.isfinite(y)].max())
        return DensityCurve.of(x, y, EXACT_VALLEY_DEPTH)

    @cached_property
    def moments(self) -> tuple[float, float]:
        """The mean and the standard deviation, with NaN for one that is infinite or undefined."""
        mean, sd = self.distribution.moments
        if not isfinite(mean):
            return nan, nan
        if not isfinite(sd):
            return mean, nan
        return mean, sd

    def cdf(self, x: Any) -> Array:
        """Return P(X ≤ x)."""
        return self.distribution.cdf(x)

    def quantile(self, q: Any) -> Array:
        """Return the inverse of the CDF."""
        return self.distribution.quantile(np.asarray(q))

    def density(self, x: Array) -> Array:
        """Return the exact density at each `x`."""
        return self.distribution.density(x)


class Gridded(Continuous):
    """Densities at ascending values, with the probability that each value stands for. All three are (point,)."""

    def __init__(self, values: Array, densities: Array, masses: Array, bounds: tuple[float, float]) -> None:
        self.values = values
        self.densities = densities
        self.masses = masses
        self.bounds = bounds
        # By the trapezoid rule, half of each point's mass lies on either side of it.
        cumulative = np.cumulative_sum(masses[1:] + masses[:-1], include_initial=True)
        self._cumulative = cumulative / cumulative[-1]

    @cached_property
    def curve(self) -> DensityCurve:
        """The density at the grid's own points."""
        return DensityCurve.of(self.values, self.densities, GRID_VALLEY_DEPTH)

    @cached_property
    def moments(self) -> tuple[float, float]:
        """The mean and the standard deviation, unless they depend on where the grid happens to end."""
        mean = float(self.masses @ self.values)
        sd = float(np.sqrt(self.masses @ (self.values - mean) ** 2))
        return supported_moments(mean, sd, tails.of_grid(self.values, self.densities, self.median, self.bounds))

    def cdf(self, x: Any) -> Array:
        """Return P(X ≤ x), interpolated between the points."""
        return np.interp(x, self.values, self._cumulative)

    def quantile(self, q: Any) -> Array:
        """Return the inverse of the CDF."""
        return np.interp(q, self._cumulative, self.values)


def supported_moments(mean: float, sd: float, moments: Moments) -> tuple[float, float]:
    """Return a mean and an sd, with NaN in place of each that the tails do not support."""
    if moments is Moments.NEITHER:
        return nan, nan
    if moments is Moments.MEAN_ONLY:
        return float(mean), nan
    return float(mean), float(sd)
