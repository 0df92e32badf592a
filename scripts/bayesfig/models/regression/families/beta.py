"""Families whose share or chance follows a beta distribution, given by its mean and by phi = a + b.

Ferrari and Cribari-Neto (2004), "Beta regression for modelling rates and proportions".
"""

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.models.regression.families import links, supports
from bayesfig.models.regression.families.auxiliary import Auxiliary, Precision
from bayesfig.models.regression.families.base import Family
from bayesfig.stats import distributions
from bayesfig.stats.distributions import Distribution, Standard
from bayesfig.text.language import N_

# Shares that vary little have a phi in the thousands, so the upper tail is a power, as for the shape of a gamma.
PHI = Precision("phi", r"\phi", N_("precision"), Distribution("inverse_gamma", (0.25, 0.1)), typical=5.0)
# Counts that are nearly binomial set no upper limit on phi, so this prior must. Its central 95% is 0.15 to 2,700.
PHI_OF_COUNTS = Auxiliary("phi", r"\phi", N_("precision"), Distribution("lognormal", (3.0, 2.5)), typical=10.0)


def _beta_shapes(link: links.Link, eta: Array, phi: Array) -> tuple[Array, Array]:
    """Return a and b. Each comes from its own chance, as one minus the other could round to zero."""
    log_mean, log_rest = link.log_chances(eta)
    mean = np.exp(np.maximum(log_mean, -links.LARGEST_LOG))
    rest = np.exp(np.maximum(log_rest, -links.LARGEST_LOG))
    return mean * phi, rest * phi


class Beta(Family):
    """Shares strictly between 0 and 1, with the variance mean · (1 - mean) / (1 + phi)."""

    name = "beta"
    other_names = ("betareg", "proportion")
    title = "Beta"
    signature = r"(\mu_i \phi, (1 - \mu_i) \phi)"
    support = supports.PROPORTION
    link = links.LOGIT
    other_links = (links.PROBIT, links.CLOGLOG)
    auxiliary = (PHI,)

    def distribution(self, eta: Array, size: Array, *auxiliary: Array) -> Standard:
        """Return a beta distribution whose linked mean is eta."""
        (phi,) = auxiliary
        return distributions.Beta(*_beta_shapes(self.link, eta, phi))


class BetaBinomial(Family):
    """The successes in each row's trials, where each row has a chance of its own."""

    name = "beta_binomial"
    other_names = ("betabinomial", "betabinom", "quasibinomial")
    title = "BetaBinomial"
    symbol = "p_i"
    signature = r"(n_i, p_i \phi, (1 - p_i) \phi)"
    support = supports.SUCCESSES
    link = links.LOGIT
    other_links = (links.PROBIT, links.CLOGLOG)
    auxiliary = (PHI_OF_COUNTS,)
    takes = frozenset({"trials"})

    def distribution(self, eta: Array, size: Array, *auxiliary: Array) -> Standard:
        """Return a beta-binomial distribution whose linked mean chance is eta."""
        (phi,) = auxiliary
        return distributions.BetaBinomial(size, *_beta_shapes(self.link, eta, phi))
