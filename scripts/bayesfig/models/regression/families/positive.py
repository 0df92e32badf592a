"""Families of positive amounts, such as times, costs and concentrations."""

from copy import copy
from dataclasses import replace
from typing import Self

from bayesfig.core.arrays import Array
from bayesfig.models.regression.families import links, supports
from bayesfig.models.regression.families.auxiliary import SIGMA, Auxiliary, Precision
from bayesfig.models.regression.families.base import Family
from bayesfig.stats import distributions
from bayesfig.stats.distributions import Distribution, Standard
from bayesfig.text.language import N_

# A precise measurement has a shape in the thousands, so no value is too large for these priors: their upper tails are
# powers, which pull no harder than a flat prior does on a normal sd. They fade below 0.05 and 0.25, where the outcome
# would span dozens of orders of magnitude.
GAMMA_SHAPE = Precision("shape", r"\kappa", "shape", Distribution("inverse_gamma", (0.25, 0.05)), typical=1.5)
WEIBULL_SHAPE = Precision(
    "shape", r"\kappa", "shape", Distribution("inverse_gamma", (0.5, 0.25)), typical=1.3, power=1.0
)


class LogNormal(Family):
    """Amounts whose log is the linear predictor plus normal noise."""

    name = "lognormal"
    other_names = ("lnorm", "lognorm", "log_normal")
    title = "LogNormal"
    signature = r"(\mu_i, \sigma)"
    support = supports.POSITIVE
    # The linear predictor is mu itself, so notation prints no link. The outcome's median is its exponential.
    link = replace(links.LOG, name="", modest_change=0.0, ratio=N_("ratio of medians"))
    auxiliary = (SIGMA,)

    def distribution(self, eta: Array, size: Array, *auxiliary: Array) -> Standard:
        """Return a lognormal distribution whose log has the mean eta."""
        (sigma,) = auxiliary
        return distributions.LogNormal(eta, sigma)


class Gamma(Family):
    """Amounts with the variance mean² / shape."""

    name = "gamma"
    other_names = ("exponential",)
    title = "Gamma"
    signature = r"(\kappa, \kappa / \mu_i)"
    support = supports.POSITIVE
    link = links.LOG
    other_links = (links.POSITIVE_IDENTITY,)
    auxiliary: tuple[Auxiliary, ...] = (GAMMA_SHAPE,)

    def scaled_to(self, y: Array) -> Self:
        """Under the identity link, return it with a shape that takes no note of the spread, which then has units."""
        if self.has_default_link:
            return self
        shape = GAMMA_SHAPE
        family = copy(self)
        family.auxiliary = (Auxiliary(shape.name, shape.symbol, shape.meaning, shape.prior, shape.typical),)
        return family

    def distribution(self, eta: Array, size: Array, *auxiliary: Array) -> Standard:
        """Return a gamma distribution whose linked mean is eta."""
        (shape,) = auxiliary
        return distributions.Gamma(shape, shape / self.link.inverse(eta))


class Weibull(Family):
    """Times to an event, whose hazard rises with time if the shape is above 1, and falls if it is below."""

    name = "weibull"
    other_names = ("survival", "aft")
    title = "Weibull"
    symbol = r"\lambda_i"
    signature = r"(\kappa, \lambda_i)"
    support = supports.POSITIVE
    link = replace(links.LOG, ratio=N_("time ratio"))
    auxiliary = (WEIBULL_SHAPE,)

    def distribution(self, eta: Array, size: Array, *auxiliary: Array) -> Standard:
        """Return a Weibull distribution whose log scale is eta."""
        (shape,) = auxiliary
        return distributions.Weibull(shape, self.link.inverse(eta))
