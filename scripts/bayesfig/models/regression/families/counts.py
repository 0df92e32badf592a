"""Families of counts with no upper limit."""

import numpy as np
from scipy.special import gammaln

from bayesfig.core.arrays import Array
from bayesfig.models.regression.families import links, supports
from bayesfig.models.regression.families.auxiliary import Auxiliary
from bayesfig.models.regression.families.base import Family, Values
from bayesfig.stats import distributions
from bayesfig.stats.distributions import Distribution, Standard
from bayesfig.text.language import N_

# The prior's central 95% runs from 0.05, which is extreme overdispersion, to 140, which is nearly Poisson.
PHI = Auxiliary("phi", r"\phi", N_("shape"), Distribution("lognormal", (1.0, 2.0)), typical=5.0)


class Poisson(Family):
    """Counts whose variance equals their mean."""

    name = "poisson"
    other_names = ("count", "counts")
    title = "Poisson"
    symbol = r"\lambda_i"
    signature = r"(\lambda_i)"
    support = supports.COUNTS
    link = links.LOG_RATE
    other_links = (links.POSITIVE_IDENTITY,)

    def distribution(self, eta: Array, size: Array, *auxiliary: Array) -> Standard:
        """Return a Poisson distribution whose linked mean is eta."""
        return distributions.Poisson(self.link.inverse(eta))

    def log_density(self, eta: Array, auxiliary: Values, y: Array, size: Array) -> Array:
        """Return the log chance of each row's count. Under the log link, the rate's log is at hand."""
        if self.link is not links.LOG_RATE:
            return super().log_density(eta, auxiliary, y, size)
        log_rate = np.clip(eta, -links.LARGEST_LOG, links.LARGEST_LOG)
        return y * log_rate - np.exp(log_rate) - gammaln(y + 1)


class NegativeBinomial(Family):
    """Counts with the variance mean + mean² / phi."""

    name = "negative_binomial"
    other_names = ("negbinomial", "negbin", "nb", "nbinom", "nbinom2", "neg_binomial_2", "quasipoisson")
    title = "NegBinomial"
    symbol = r"\lambda_i"
    signature = r"(\lambda_i, \phi)"
    support = supports.COUNTS
    link = links.LOG_RATE
    other_links = (links.POSITIVE_IDENTITY,)
    auxiliary = (PHI,)

    def distribution(self, eta: Array, size: Array, *auxiliary: Array) -> Standard:
        """Return a negative binomial distribution whose linked mean is eta."""
        (phi,) = auxiliary
        return distributions.NegativeBinomial(self.link.inverse(eta), phi)
