"""Families in which the outcome is its mean plus noise."""

from copy import copy
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.models.regression.families import links, supports
from bayesfig.models.regression.families.auxiliary import SIGMA, Auxiliary
from bayesfig.models.regression.families.base import Family, Values
from bayesfig.stats import distributions
from bayesfig.stats.distributions import Distribution, Standard
from bayesfig.text.language import N_

# The prior is that of Juárez and Steel (2010), "Model-based clustering of non-Gaussian panel data based on skew-t
# distributions".
NU = Auxiliary("nu", r"\nu", N_("tail weight"), Distribution("gamma", (2.0, 0.1)), typical=10.0)
# Under a log link, an outcome below this share of the mean size is raised to it for a first guess at its log mean.
LEAST_SHARE_OF_SIZE = 0.01


class _OutcomeScale(Auxiliary):
    """The scale of noise that is added to the mean, where that is not the linear predictor itself."""

    noiseless = 0.0


class Noisy(Family):
    """An outcome that is its mean plus noise, whose scale, sigma, is the first of its other parameters."""

    support = supports.REAL
    link = links.IDENTITY
    other_links = (links.LOG,)
    takes = frozenset({"se"})
    _least_mean = -np.inf

    def scaled_to(self, y: Array) -> Self:
        """Under a log link, return the family with sigma in the outcome's units, which are not the predictor's."""
        if self.has_default_link:
            return self
        if y.max() <= 0:
            raise UserError("with a log link the mean is positive, and no outcome is", "link")
        size = float(np.abs(y).mean())
        spread = float(f"{np.std(y) or size:.2g}")
        sigma = _OutcomeScale(SIGMA.name, SIGMA.symbol, SIGMA.meaning, SIGMA.default_prior(spread), typical=spread)
        family = copy(self)
        family.auxiliary = (sigma, *self.auxiliary[1:])
        family._least_mean = LEAST_SHARE_OF_SIZE * size
        return family

    def linked(self, y: Array, size: Array) -> Array:
        """Return each row's linked outcome. Noise can take an outcome below zero, where it has no log."""
        return self.link.apply(np.maximum(y, self._least_mean))

    def mean(self, eta: Array, auxiliary: Values) -> Array:
        """Return the centre, which stands in for the mean in a draw whose tails are too heavy for there to be one."""
        return self.link.inverse(eta)


class Gaussian(Noisy):
    """Normal noise. Where `se` gives each row's standard error, that is its `size`, and sigma is 1."""

    name = "gaussian"
    other_names = ("normal", "norm", "linear", "ols", "lm")
    title = "Normal"
    signature = r"(\mu_i, \sigma)"
    auxiliary = (SIGMA,)

    @property
    def least_squares(self) -> bool:
        """Whether y is normal about eta itself."""
        return self.has_default_link

    def distribution(self, eta: Array, size: Array, *auxiliary: Array) -> Standard:
        """Return a normal distribution whose linked mean is eta."""
        (sigma,) = auxiliary
        return distributions.Normal(self.link.inverse(eta), size * sigma)


class StudentT(Noisy):
    """Noise with heavy tails, so that outliers have little pull."""

    name = "student_t"
    other_names = ("t", "student", "robust")
    title = "StudentT"
    signature = r"(\nu, \mu_i, \sigma)"
    auxiliary = (SIGMA, NU)
    heavy_tailed = True

    def distribution(self, eta: Array, size: Array, *auxiliary: Array) -> Standard:
        """Return a Student-t distribution whose linked centre is eta."""
        sigma, nu = auxiliary
        return distributions.StudentT(nu, self.link.inverse(eta), size * sigma)
