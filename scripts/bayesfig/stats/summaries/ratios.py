"""A ratio, summarised on the log scale."""

from dataclasses import dataclass
from math import inf, nan
from typing import Any

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.stats.summaries.marginal import Marginal, Region

# Numbers are rounded to suit the lower end of an interval, where a ratio's steps are finest.
LOWER_END = 0.025


@dataclass(eq=False)
class Ratio(Marginal):
    """The exponential of the quantity `log`, whose median and intervals it has, transformed.

    A ratio's own mean and mode would depend on which way up it is written, so it gives neither.
    """

    log: Marginal
    bounds = (0.0, inf)

    def __post_init__(self) -> None:
        self.ess = self.log.ess

    @property
    def moments(self) -> tuple[float, float]:
        """Neither is given."""
        return nan, nan

    @property
    def modes(self) -> list[float]:
        """None is given."""
        return []

    @property
    def spread(self) -> float:
        """What one sd of the log comes to, near the lower end of an interval."""
        return float(self.quantile(LOWER_END)) * self.log.spread

    def cdf(self, x: Any) -> Array:
        """Return P(X ≤ x), in the shape of `x`."""
        return self.log.cdf(_log(x))

    def quantile(self, q: Any) -> Array:
        """Return the values that have these probabilities at or below them, in the shape of `q`."""
        return _exp(self.log.quantile(q))

    def density(self, x: Array) -> Array:
        """Return the probability per unit length at each positive `x`."""
        return self.log.density(_log(x)) / x

    def hdi(self, mass: float) -> Region:
        """Return the log's highest-density region, transformed."""
        return _transformed(self.log.hdi(mass))

    def eti(self, mass: float) -> Region:
        """Return the equal-tailed interval that holds this probability."""
        return _transformed(self.log.eti(mass))


def _transformed(region: Region) -> Region:
    return Region([(float(_exp(lower)), float(_exp(upper))) for lower, upper in region.pieces], region.mass)


def _log(x: Any) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(x, 0))


def _exp(x: Any) -> Array:
    with np.errstate(over="ignore"):
        return np.exp(x)
