"""What can be asked of one quantity's distribution, whatever its source."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from math import ceil, inf, isfinite, isnan, log10, nan, sqrt
from typing import Any, Literal

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.spec import Interval
from bayesfig.text.labels import series
from bayesfig.text.language import _
from bayesfig.text.numbers import WHOLE_PERCENT_DECIMALS, Rounded, decimals_for, number

Pieces = list[tuple[float, float]]
Statistic = Literal["mean", "sd", "median", "mode"] | Interval

# The distance between the quartiles of a normal distribution, in standard deviations.
NORMAL_QUARTILE_RANGE = 1.349
# A quantity is rounded to this many digits of its spread, unless its Monte Carlo error allows only fewer.
SPREAD_DIGITS = 2
NOTABLE_EXCESS = 0.005
# A last digit is kept while the standard error is at most this many units of it. To drop it any sooner would add more
# error by rounding than the draws have.
MOST_UNITS_OF_ERROR = 2
SHARE_DECIMALS = 3  # a tenth of a percent
# The ends of a normal's 95% interval are this many sds apart, and have this many times the error of its mean.
INTERVAL_SDS = 4
END_ERROR_RATIO = 2.7
# Draws are flat if their CDF is this near to a straight line, over the root of their number. Those of a flat density
# stray further once in 1,500 times (Kolmogorov's test). Fewer draws could pass it with any shape.
FLAT_DISTANCE = 2.0
FEWEST_FLAT_DRAWS = 400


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

    def exceeds(self, interval: Interval) -> bool:
        """Return whether it holds notably more than was asked for, as a few whole values may."""
        return self.mass - interval.mass > NOTABLE_EXCESS

    @property
    def written(self) -> str:
        """The pieces as a CSV file lists them, such as "[0, 0.46] [0.54, 1]"."""
        return " ".join(f"[{lower:.8g}, {upper:.8g}]" for lower, upper in self.pieces)


class Marginal(ABC):
    """The distribution of one scalar quantity."""

    bounds: tuple[float, float] = (-inf, inf)
    ess: float = inf  # the number of independent draws that it is worth, which is infinite if it is known exactly

    @property
    @abstractmethod
    def moments(self) -> tuple[float, float]:
        """The mean and the standard deviation. Each is NaN if the tails do not support it."""

    @property
    @abstractmethod
    def modes(self) -> list[float]:
        """The most probable values, ascending: none if it is flat, and several if they tie or are the ends of a U."""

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
    def mode(self) -> float:
        """The most probable value, or NaN unless there is just one."""
        if len(self.modes) == 1:
            return self.modes[0]
        return nan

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

    @property
    def mode_note(self) -> str:
        """The reason why the mode is not given, or nothing if it is."""
        if not self.modes:
            return _("It is flat, so it has no mode.")
        if len(self.modes) > 1:
            return _(
                "It has modes at {values}.", values=series(number(mode, self.decimals("mode")) for mode in self.modes)
            )
        return ""

    def error(self, statistic: Statistic) -> float:
        """Return the Monte Carlo standard error of a centre, of the sd, or of the less certain end of an interval."""
        if self.ess == inf:
            return 0.0
        if isinstance(statistic, Interval):
            ends = np.ravel(self.interval(statistic).pieces)
            return max(self.quantile_error(float(self.cdf(end))) for end in ends)
        if statistic == "median":
            return self.quantile_error(0.5)
        return self.spread / sqrt(self.ess)

    def share_error(self, share: float) -> float:
        """Return the Monte Carlo standard error of a probability that has come out as this share."""
        return sqrt(max(share * (1 - share), 0) / self.ess)

    def quantile_error(self, share: float) -> float:
        """Return the Monte Carlo standard error of a quantile, from how far the error of its share would move it."""
        reach = 2 * self.share_error(share)
        lower, upper = self.quantile(np.clip([share - reach, share + reach], 0, 1))
        return float(upper - lower) / 4

    def decimals(self, statistic: Statistic, digits: int = SPREAD_DIGITS) -> int | None:
        """Return the places that show `digits` digits of the spread, or fewer if the last would be Monte Carlo error.

        The first digit of the spread is always shown. A constant has None, which stands for its own digits.
        """
        if not self.spread > 0:
            return None
        supported = supported_decimals(self.error(statistic), decimals_for(self.spread, digits))
        return max(supported, decimals_for(self.spread, 1))

    def share(self, probability: float, decimals: int = SHARE_DECIMALS) -> Rounded:
        """Return one of its probabilities, to be printed to these places or fewer, but at least to a whole percent."""
        supported = supported_decimals(self.share_error(probability), decimals)
        return Rounded.to(max(supported, WHOLE_PERCENT_DECIMALS), probability)

    def looks_flat(self, distance: float) -> bool:
        """Return whether noise explains draws whose CDF is at most this far from that of a flat distribution."""
        return self.ess >= FEWEST_FLAT_DRAWS and distance <= FLAT_DISTANCE / sqrt(self.ess)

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

    def summary(self, interval: Interval, digits: int = SPREAD_DIGITS) -> dict[str, float]:
        """Return the centres, the sd, and the outer ends of an interval. Each knows its printed places."""
        region = self.interval(interval)
        ends = self.decimals(interval, digits)
        return {
            "mean": Rounded.to(self.decimals("mean", digits), self.mean),
            "sd": Rounded.to(self.decimals("sd", digits), self.sd),
            "median": Rounded.to(self.decimals("median", digits), self.median),
            "mode": Rounded.to(self.decimals("mode", digits), self.mode),
            "lower": Rounded.to(ends, region.lower),
            "upper": Rounded.to(ends, region.upper),
        }


def supported_decimals(error: float, wanted: int) -> int:
    """Return the places that are wanted, or fewer so that the standard error is at most two units in the last."""
    if not isfinite(error) or error <= 0:
        return wanted
    return min(wanted, -ceil(log10(error / MOST_UNITS_OF_ERROR)))


def interval_decimals(width: float, ess: float, digits: int = SPREAD_DIGITS) -> int | None:
    """Return what `Marginal.decimals` would for a 95% interval, where only its width and its ESS are at hand."""
    spread = width / INTERVAL_SDS
    if not spread > 0:
        return None
    supported = supported_decimals(END_ERROR_RATIO * spread / sqrt(ess), decimals_for(spread, digits))
    return max(supported, decimals_for(spread, 1))


def moments_note(mean: float, sd: float) -> str:
    """Return the reason why a mean or an sd is NaN, or nothing if neither is."""
    if isnan(mean):
        return _("The tails are too heavy for a mean or an sd.")
    if isnan(sd):
        return _("The tails are too heavy for an sd.")
    return ""
