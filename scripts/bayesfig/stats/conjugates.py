"""Priors whose posterior is of their own family (Gelman et al. 2013, Bayesian Data Analysis, chapter 2).

Each function gives None for a prior of another family. A prior's truncation carries over to its posterior.
"""

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.stats.distributions import Distribution, Gamma, Normal

# A flat or a uniform prior is a member of every family here, at least in the limit.
CONSTANT = ("flat", "uniform")


def beta_shapes(prior: Distribution) -> tuple[float, ...] | None:
    """Return a and b if the prior is a beta distribution, perhaps truncated. A uniform one is beta(1, 1)."""
    if prior.name == "beta":
        return prior.values
    if prior.name in CONSTANT:
        return 1.0, 1.0
    return None


def of_chance(prior: Distribution, successes: float, failures: float) -> Distribution | None:
    """Return the posterior of a chance: beta(a + successes, b + failures)."""
    shapes = beta_shapes(prior)
    if shapes is None:
        return None
    a, b = shapes
    return _cut_like(prior, "beta", a + successes, b + failures)


def of_rate(prior: Distribution, events: float, exposure: float) -> Distribution | None:
    """Return the posterior of a rate: gamma(shape + events, rate + exposure)."""
    if isinstance(prior.standard, Gamma):
        shape, rate = prior.standard.arguments
    elif prior.name in CONSTANT:
        shape, rate = 1.0, 0.0
    else:
        return None
    return _cut_like(prior, "gamma", shape + events, rate + exposure)


def of_mean(prior: Distribution, outcomes: Array, slopes: Array, precisions: Array) -> Distribution | None:
    """Return the posterior of θ, where each outcome is normal about its slope times θ. The arrays are (row,).

    Precisions add, and the posterior's mean is the average of the prior's and the data's, weighted by them.
    """
    if isinstance(prior.standard, Normal):
        mean, sd = prior.standard.arguments
        precision = sd**-2.0
    elif prior.name in CONSTANT:
        mean, precision = 0.0, 0.0
    else:
        return None
    total = precision + precisions @ slopes**2
    if total == 0:
        return None
    weighted = precision * mean + precisions @ (slopes * outcomes)
    return _cut_like(prior, "normal", weighted / total, 1 / np.sqrt(total))


def _cut_like(prior: Distribution, name: str, first: float, second: float) -> Distribution | None:
    if second <= 0:  # A flat prior that met no data is still improper.
        return None
    try:
        return Distribution(name, (float(first), float(second))).within(*prior.bounds)
    except UserError:  # The data lie so far outside the prior's range that only logs can hold the numbers.
        return None
