"""Centres and intervals, as figures show them."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.spec import Interval
from bayesfig.plotting.outlines import are_whole
from bayesfig.stats import summaries
from bayesfig.stats.summaries import Marginal

Centre = Literal["mode", "median", "mean"]

STEADYING = 0.05  # the sd of the kernel that steadies a ribbon, as a share of its length


def available_centre(wanted: Centre, marginals: list[Marginal]) -> Centre:
    """Return the centre that is wanted, or the median in place of one that any of these does not have."""
    if any(math.isnan(getattr(marginal, wanted)) for marginal in marginals):
        return "median"
    return wanted


@dataclass(frozen=True)
class Band:
    """A centre and an interval at each of several points. Each array is (point,)."""

    centre: Centre  # the kind that is shown: the mean, unless the tails are too heavy for one
    means: Array
    medians: Array
    lower: Array
    upper: Array

    @classmethod
    def of(cls, draws: Array, interval: Interval, expected: Array | None = None, *, bounded: bool = False) -> "Band":
        """Summarise draws that are given as (draw, point).

        Simulated data may come with their `expected` values, which have the same mean and less noise.
        A `bounded` quantity, such as a probability, has a mean however skewed its draws look.
        """
        marginals = _marginals(draws)
        regions = [marginal.interval(interval) for marginal in marginals]
        means = draws.mean(axis=0)
        averaged = marginals
        if expected is not None:
            means = expected.mean(axis=0)
            averaged = _marginals(expected)
        centre: Centre = "mean"
        if not bounded:
            centre = available_centre("mean", averaged)
        return cls(
            centre=centre,
            means=means,
            medians=np.array([marginal.median for marginal in marginals]),
            # An HDI of several pieces is read off a smoothed density, which reaches past the draws and their bounds.
            lower=np.maximum([region.lower for region in regions], draws.min(axis=0)),
            upper=np.minimum([region.upper for region in regions], draws.max(axis=0)),
        )

    def steadied(self, draws: Array) -> "Band":
        """Return the band of a smooth curve, whose draws are (draw, point), without the jitter of its ends.

        How an HDI divides what it leaves out between the two tails is the noisiest thing about it, and changes only
        slowly along a curve. So that division is averaged over neighbouring points. Each end is then the mean of the
        draws around its quantile, which does not jump as single draws pass one another.
        """
        if are_whole(draws[:, [0, -1]]):
            return self
        below = (draws < self.lower).mean(axis=0)
        above = (draws > self.upper).mean(axis=0)
        places = np.linspace(0, 1, len(below))
        weights = np.exp(-(((places[:, None] - places) / STEADYING) ** 2) / 2)
        weights /= weights.sum(axis=1, keepdims=True)
        ordered = np.sort(draws.T)
        lower = np.array(list(map(_around_quantile, ordered, weights @ below)))
        upper = np.array(list(map(_around_quantile, ordered[:, ::-1], weights @ above)))
        return replace(self, lower=lower, upper=upper)

    def divided(self, unit: float) -> "Band":
        """Return the band in multiples of a positive unit, as when counts become shares."""
        means, medians, lower, upper = np.array([self.means, self.medians, self.lower, self.upper]) / unit
        return replace(self, means=means, medians=medians, lower=lower, upper=upper)

    @property
    def centres(self) -> Array:
        """The centres of the kind that is shown."""
        if self.centre == "mean":
            return self.means
        return self.medians


def _around_quantile(ordered: Array, share: float) -> float:
    """Return the mean of the draws that are within two standard errors of the one this far through them."""
    position = share * (len(ordered) - 1)
    reach = min(2 * np.sqrt(position), position)
    return float(ordered[round(position - reach) : round(position + reach) + 1].mean())


def _marginals(draws: Array) -> list[Marginal]:
    return [summaries.of_draws("the prediction", column) for column in draws.T]
