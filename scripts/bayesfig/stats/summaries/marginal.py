"""What can be asked of one quantity's distribution, whatever its source."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from math import inf, isnan
from typing import Any

from bayesfig.core.arrays import Array
from bayesfig.core.spec import Interval
from bayesfig.text.language import _

Pieces = list[tuple[float, float]]

# The distance between the quartiles of a normal distribution, in standard deviations.
NORMAL_QUARTILE_RANGE = 1.349


@dataclass(frozen=True)
class Region:
    """An interval in one or more ascending pieces. A discrete one holds more mass than was asked for."""

    pieces: Pieces
    mass: float

    @property
    def lower(self) -> float:
        """The lower end of the first piece."""
        return self.pieces[0][0]

    @property
    def upper(self) -> float:
        """The upper end of the last piece."""
        return self.pieces[-1][1]

    @property
    def written(self) -> str:
        """The pieces as a CSV file lists them, such as "[0, 0.46] [0.54, 1]"."""
        return " ".join(f"[{lower:.8g}, {upper:.8g}]" for lower, upper in self.pieces)


class Marginal(ABC):
    """The distribution of one scalar quantity."""

    bounds: tuple[float, float] = (-inf, inf)

    @property
    @abstractmethod
    def moments(self) -> tuple[float, float]:
        """The mean and the standard deviation. Each is NaN if the tails do not support it."""

    @property
    @abstractmethod
    def mode(self) -> float:
        """The most probable value."""

    @abstractmethod
    def cdf(self, x: Any) -> Array:
        """Return P(X ≤ x), in the shape of `x`."""

    @abstractmethod
    def quantile(self, q: Any) -> Array:
        """Return the values that have these probabilities at or below them, in the shape of `q`."""

    @abstractmethod
    def density(self, x: Array) -> Array:
        """Return the probability per unit length at each `x`."""

    @abstractmethod
    def hdi(self, mass: float) -> Region:
        """Return the highest-density region that holds this probability."""

    @property
    def mean(self) -> float:
        """The mean, or NaN if the tails do not support one."""
        return float(self.moments[0])

    @property
    def sd(self) -> float:
        """The standard deviation, or NaN if the tails do not support one."""
        return float(self.moments[1])

    @property
    def median(self) -> float:
        """The value with half of the probability on each side."""
        return float(self.quantile(0.5))

    @property
    def heavy_tails(self) -> bool:
        """Whether the tails leave it without a standard deviation, and perhaps without a mean."""
        return isnan(self.sd)

    @property
    def spread(self) -> float:
        """A finite scale for rounding and axes: the sd, or else that of a normal with the same quartiles."""
        if not self.heavy_tails:
            return self.sd
        lower, upper = self.quantile([0.25, 0.75])
        return float(upper - lower) / NORMAL_QUARTILE_RANGE

    @property
    def note(self) -> str:
        """The reason why the mean or the sd is not given, or nothing if both are."""
        return moments_note(self.mean, self.sd)

    def probability(self, above: float = -inf, up_to: float = inf) -> float:
        """Return P(above < X ≤ up_to)."""
        return float(self.cdf(up_to) - self.cdf(above))

    def below(self, x: float) -> float:
        """Return P(X < x)."""
        return float(self.cdf(x))

    def eti(self, mass: float) -> Region:
        """Return the equal-tailed interval that holds this probability."""
        lower, upper = self.quantile([(1 - mass) / 2, (1 + mass) / 2]).tolist()
        inside = float(self.cdf(upper)) - self.below(lower)
        return Region([(lower, upper)], inside)

    @cached_property
    def _regions(self) -> dict[Interval, Region]:
        return {}

    def interval(self, interval: Interval) -> Region:
        """Return the interval of this kind and mass. Each is found once."""
        if interval not in self._regions:
            find = {"hdi": self.hdi, "eti": self.eti}[interval.kind]
            self._regions[interval] = find(interval.mass)
        return self._regions[interval]

    def summary(self, interval: Interval) -> dict[str, float]:
        """Return the centres, the sd, and the outer ends of an interval."""
        region = self.interval(interval)
        return {
            "mean": self.mean,
            "sd": self.sd,
            "median": self.median,
            "mode": self.mode,
            "lower": region.lower,
            "upper": region.upper,
        }


def moments_note(mean: float, sd: float) -> str:
    """Return the reason why a mean or an sd is NaN, or nothing if neither is."""
    if isnan(mean):
        return _("The tails are too heavy for a mean or an sd.")
    if isnan(sd):
        return _("The tails are too heavy for an sd.")
    return ""
