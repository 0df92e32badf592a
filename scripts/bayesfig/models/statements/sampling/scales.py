"""The map from the real line to a parameter's range, whose ends may depend on other parameters.

    between two ends:  value = low + (high - low) · logistic(free)
    from one end:      value = end ± exp(free)

These are the maps of inference/bounds.py, written so that autograd can follow them.
"""

import numpy as np

from bayesfig.models.statements.derivatives import by_differences, inverse_logit
from bayesfig.models.statements.formulas import Evaluate
from bayesfig.models.statements.laws import Law, Mixed, Single, is_an_end
from bayesfig.stats.distributions import Beta, Gamma, InverseGamma, Laplace, LogNormal, Normal, Standard, StudentT
from bayesfig.stats.distributions.standard import Numbers

# A truncated distribution that is far wider than its range still has about this sd on the real line.
WIDEST_TRUNCATED_SD = 1.3
# This stands for the sd of a flat prior, until a site takes over.
FLAT_SD = 1e6
# A gamma or a beta whose sd on the real line is below this is normal there, to that precision. Its own formula is then
# a difference of huge terms, whose rounding error would make false peaks.
LIMIT_SD = 1e-5
STANDARD_NORMAL = Normal(0.0, 1.0)


class Scale:
    """A range. Each end is a number, or an array that broadcasts to (level, point)."""

    def __init__(self, low: Numbers, high: Numbers) -> None:
        self.low = low
        self.high = high
        self._has_low = is_an_end(low)
        self._has_high = is_an_end(high)
        self.is_bounded = self._has_low or self._has_high

    def values(self, free: Numbers) -> Numbers:
        """Return the values at points on the real line."""
        if self._has_low and self._has_high:
            return self.low + (self.high - self.low) * inverse_logit(free)
        if self._has_low:
            return self.low + np.exp(free)
        if self._has_high:
            return self.high - np.exp(-free)
        return free

    def log_slope(self, free: Numbers, values: Numbers) -> Numbers:
        """Return the log of the map's slope at points on the real line, given the values there."""
        if self._has_low and self._has_high:
            return np.log((values - self.low) * (self.high - values) / (self.high - self.low))
        if self._has_low:
            return free
        if self._has_high:
            return -free
        return 0.0

    def unconstrain(self, values: Numbers) -> tuple[Numbers, Numbers]:
        """Return the points on the real line that give these values, and the map's slope there."""
        if self._has_low and self._has_high:
            above = values - self.low
            below = self.high - values
            return np.log(above / below), above * below / (self.high - self.low)
        if self._has_low:
            above = values - self.low
            return np.log(above), above
        if self._has_high:
            below = self.high - values
            return -np.log(below), below
        return values, 1.0

    def pulled_inside(self, centre: Numbers, sd: Numbers) -> Numbers:
        """Return the mode on this scale of a normal distribution that is cut to the range, or about that."""
        if self._has_low and self._has_high:
            above = _positive_mode(centre - self.low, sd)
            below = _positive_mode(self.high - centre, sd)
            return self.low + (self.high - self.low) * above / (above + below)
        if self._has_low:
            return self.low + _positive_mode(centre - self.low, sd)
        return self.high - _positive_mode(self.high - centre, sd)


def _positive_mode(centre: Numbers, sd: Numbers) -> Numbers:
    """Return the x > 0 at which x · normal(x | centre, sd) is greatest, by a formula that never cancels."""
    return sd * np.exp(np.arcsinh(centre / (2 * sd)))


def standard_shape(law: Law, evaluate: Evaluate) -> Standard | None:
    """Return the distribution of (free - centre) / sd, if a law's last two arguments only shift and stretch it."""
    if not isinstance(law, Single) or law.truncated:
        return None
    kind = type(law.example)
    if kind in (Normal, LogNormal):
        return STANDARD_NORMAL
    if kind is Laplace:
        return Laplace(0.0, 1.0)
    if kind is StudentT:
        degrees, _, _ = law.whole(evaluate).arguments
        return StudentT(degrees, 0.0, 1.0)
    return None


def has_normal_limit(law: Law) -> bool:
    """Return whether a law tends to a normal distribution on the real line as it narrows."""
    return isinstance(law, Single) and not law.truncated and type(law.example) in (Gamma, InverseGamma, Beta)


def prior_moments(law: Law, scale: Scale, evaluate: Evaluate) -> tuple[Numbers, Numbers]:
    """Return roughly the centre and the sd of a law on the real line. They are exact for a `standard_shape`.

    Others come from the delta method. An error here can slow the sampler, but never changes the posterior.
    """
    if isinstance(law, Single) and standard_shape(law, evaluate):
        *_, centre, sd = law.whole(evaluate).arguments
        return centre, sd
    is_cut = isinstance(law, Single) and law.truncated
    if not law.proper:
        return 0.0, FLAT_SD
    centre, sd = _centre_and_sd(law, evaluate)
    if not is_cut:
        free, slope = scale.unconstrain(centre)
        return free, sd / slope
    free, slope = scale.unconstrain(scale.pulled_inside(centre, sd))
    return free, ((slope / sd) ** 2 + WIDEST_TRUNCATED_SD**-2) ** -0.5


def _centre_and_sd(law: Law, evaluate: Evaluate) -> tuple[Numbers, Numbers]:
    """Return them on the parameter's own scale, and before any truncation."""
    if isinstance(law, Mixed):
        return _of_mixture(law, evaluate)
    assert isinstance(law, Single)
    if law.traceable:
        return law.whole(evaluate).centre_and_scale()
    values = [evaluate(formula) for formula in law.values]
    centre = by_differences(lambda *arguments: law.form.build(*arguments).centre_and_scale()[0], *values)
    sd = by_differences(lambda *arguments: law.form.build(*arguments).centre_and_scale()[1], *values)
    return centre, sd


def _of_mixture(law: Mixed, evaluate: Evaluate) -> tuple[Numbers, Numbers]:
    parts = []
    for weight, component in zip(law.weights, law.components, strict=True):
        centre, sd = _centre_and_sd(component, evaluate)
        if isinstance(component, Single) and component.truncated:
            centre = Scale(*component.ends(evaluate)).pulled_inside(centre, sd)
        parts.append((evaluate(weight), centre, sd))
    total = sum(weight for weight, _, _ in parts)
    mean = sum(weight * centre for weight, centre, _ in parts) / total
    variance = sum(weight * (sd**2 + (centre - mean) ** 2) for weight, centre, sd in parts) / total
    return mean, np.sqrt(variance)
