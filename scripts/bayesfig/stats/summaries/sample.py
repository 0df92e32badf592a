"""A continuous distribution that is known through draws."""

from functools import cached_property
from math import inf
from typing import Any

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.spec import Interval
from bayesfig.stats.summaries import kde, log_polynomial, tails
from bayesfig.stats.summaries.continuous import Continuous, supported_moments
from bayesfig.stats.summaries.density_curve import DensityCurve
from bayesfig.stats.summaries.marginal import Region, Statistic

# With fewer draws than this outside an HDI, a fit knows no more of the tails than the shortest window does.
FEWEST_OUTSIDE = 100
# An HDI is sought among this many windows, which are evenly spaced in probability.
WINDOWS = 1000
# The ends of a fitted HDI have about the error of quantiles, and those of the shortest window this many times it.
WINDOW_ERROR_RATIO = 1.5
# A fit's peak has this many times its own standard error, which leaves out a misfit that is too slight to be seen.
FITTED_PEAK_ERROR_RATIO = 1.4
# The peak of a kernel estimate has an error of this many sds, over the cube root of the number of draws.
KERNEL_PEAK_ERROR = 1.2


class Sample(Continuous):
    """Draws of any shape. `light_prior` says that they are of a parameter whose prior has a variance.

    `ess` is the number of independent draws that they are worth; by default they are independent.
    """

    def __init__(
        self, draws: Array, bounds: tuple[float, float] = (-inf, inf), light_prior: bool = False, ess: float = inf
    ) -> None:
        self.ordered = np.sort(np.asarray(draws, float), axis=None)
        self.bounds = bounds
        self.ess = min(ess, len(self.ordered))
        self._light_prior = light_prior

    @cached_property
    def _stretch(self) -> kde.Stretch:
        return kde.mildest_stretch(self.ordered)

    @cached_property
    def curve(self) -> DensityCurve:
        """A kernel estimate of the density."""
        return kde.estimate(self.ordered, self.bounds, self._stretch, self.ess)

    @cached_property
    def _has_valleys(self) -> bool:
        """Whether the kernel estimate has several modes. An interval seldom needs the estimate itself."""
        if kde.is_plainly_unimodal(self.ordered, self.bounds, self._stretch, self.ess):
            return False
        return bool(self.curve.valleys)

    @cached_property
    def _smooth(self) -> log_polynomial.LogPolynomial | None:
        """A fit to the whole body of the draws, if they have one mode and one fits."""
        if self._has_valleys or self.is_flat:
            return None
        return log_polynomial.fit(self.ordered, self._stretch, self.ess)

    @cached_property
    def _smooth_peak(self) -> tuple[float, float] | None:
        """The fit's mode and its error. A fit stops short of a bound, so only the kernel can find a mode there."""
        if self._smooth is None or self.curve.peaks(0)[0] in self.bounds:
            return None
        return self._smooth.peak()

    @cached_property
    def is_flat(self) -> bool:
        """Whether the draws are spread evenly from the least to the greatest, to within their noise."""
        if self._has_valleys:
            return False
        even = np.linspace(self.ordered[0], self.ordered[-1], len(self.ordered))
        return self.looks_flat(np.abs(self.ordered - even).max() / (even[-1] - even[0]))

    @cached_property
    def modes(self) -> list[float]:
        """The peak of the fit, or else the highest peaks of the kernel estimate."""
        if self._smooth_peak:
            return [self._smooth_peak[0]]
        return super().modes

    @cached_property
    def moments(self) -> tuple[float, float]:
        """The mean and the standard deviation of the draws, unless a few extreme draws decide them."""
        mean = self.ordered.mean()
        sd = self.ordered.std(ddof=1)
        if np.isfinite(self.bounds).all():  # A probability has no tails, however skewed it is.
            return mean, sd
        return supported_moments(mean, sd, tails.of_draws(self.ordered, self._light_prior))

    def cdf(self, x: Any) -> Array:
        """Return the share of the draws that are at or below each `x`."""
        return np.asarray(np.searchsorted(self.ordered, x, side="right") / len(self.ordered))

    def quantile(self, q: Any) -> Array:
        """Return quantiles, interpolated between the draws."""
        position = np.asarray(q) * (len(self.ordered) - 1)
        return np.interp(position, np.arange(len(self.ordered)), self.ordered)

    def hdi(self, mass: float) -> Region:
        """Return the pieces above one density. One piece is a window of draws that holds this probability.

        It is the window whose ends have the same fitted density, or else the shortest: Chen and Shao (1999), "Monte
        Carlo estimation of Bayesian credible and HPD intervals".
        """
        if self.is_flat:
            return self.eti(mass)
        if self._has_valleys:
            region = super().hdi(mass)
            if len(region.pieces) > 1:
                return region
        inside = int(mass * len(self.ordered))
        outside = len(self.ordered) - inside
        lowers = self.ordered[:outside]
        uppers = self.ordered[inside:]
        chosen = int(np.argmin(uppers - lowers))
        if self._smooth and self._fits_hdi(mass):
            stride = max(outside // WINDOWS, 1)
            level = self._smooth.level_window(lowers[::stride], uppers[::stride])
            if level is not None:
                chosen = level * stride
        return Region([(float(lowers[chosen]), float(uppers[chosen]))], mass)

    def _fits_hdi(self, mass: float) -> bool:
        return self._smooth is not None and (1 - mass) * len(self.ordered) >= FEWEST_OUTSIDE

    def error(self, statistic: Statistic) -> float:
        """Return the Monte Carlo standard error of a centre, of the sd, or of the less certain end of an interval."""
        if statistic == "mode" and self._smooth_peak:
            return FITTED_PEAK_ERROR_RATIO * self._smooth_peak[1]
        if statistic == "mode":
            return KERNEL_PEAK_ERROR * self.spread / self.ess ** (1 / 3)
        error = super().error(statistic)
        if isinstance(statistic, Interval) and statistic.kind == "hdi" and not self._fits_hdi(statistic.mass):
            return WINDOW_ERROR_RATIO * error
        return error
