"""A parameter's range, whose ends may depend on other parameters, and where its prior lies on the real line."""

import numpy as np

from bayesfig.inference.bounds import Range
from bayesfig.models.statements.derivatives import by_differences, inverse_logit
from bayesfig.models.statements.formulas import Evaluate
from bayesfig.models.statements.laws import Law, Mixed, Single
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


class Scale(Range):
    """A range whose map autograd can follow. Each end is a number, or an array that broadcasts to (level, point)."""

    logistic = staticmethod(inverse_logit)

    def slope(self, values: Numbers) -> Numbers:
        """Return how steep the map is at these values."""
        if self.has_low and self.has_high:
            return (values - self.low) * (self.high - values) / (self.high - self.low)
        if self.has_low:
            return values - self.low
        if self.has_high:
            return self.high - values
        return 1.0

    def with_jacobian(self, logs: Numbers, free: Numbers, values: Numbers) -> Numbers:
        """Turn the log density of some values into that of the points on the real line that give them."""
        if self.has_low and self.has_high:
            return logs + np.log(self.slope(values))
        if self.has_low or self.has_high:
            return logs + free
        return logs

    def pulled_inside(self, centre: Numbers, sd: Numbers) -> Numbers:
        """Return the mode on this scale of a normal distribution that is cut to the range, or about that."""
        if self.has_low and self.has_high:
            above = _positive_mode(centre - self.low, sd)
            below = _positive_mode(self.high - centre, sd)
            return self.low + (self.high - self.low) * above / (above + below)
        if self.has_low:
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
        return scale.free(centre), sd / scale.slope(centre)
    inside = scale.pulled_inside(centre, sd)
    return scale.free(inside), ((scale.slope(inside) / sd) ** 2 + WIDEST_TRUNCATED_SD**-2) ** -0.5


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
