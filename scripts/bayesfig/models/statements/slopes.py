"""The slopes of the commonest log densities, so that each is one step for autograd and not a dozen.

They only save time. autograd follows the formula of any other distribution, or takes its differences.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import digamma

from bayesfig.models.statements.derivatives import declare
from bayesfig.stats.distributions import Beta, Binomial, Gamma, Normal, Poisson, Standard
from bayesfig.stats.distributions.standard import Numbers


def _with_slopes(kind: Callable[..., Standard], *slopes: Callable[..., Numbers]) -> Callable[..., Numbers]:
    """Return a log density of x and the arguments, given its slope in each argument. That in x is its score."""
    return declare(
        lambda x, *arguments: kind(*arguments).log_density(x),
        lambda _, x, *arguments: kind(*arguments).score(x),
        *slopes,
    )


def _binomial_slope(_: Numbers, x: Numbers, n: Numbers, p: Numbers) -> Numbers:
    """A chance may round to 0 or 1, which is possible only where that term's count is 0."""
    tiny = np.finfo(float).tiny
    return x / (p + tiny) - (n - x) / (1 - p + tiny)


_LOG_DENSITIES: dict[type, Callable[..., Numbers]] = {
    Normal: _with_slopes(
        Normal,
        lambda _, x, mean, sd: (x - mean) / np.square(sd),
        lambda _, x, mean, sd: (((x - mean) / sd) ** 2 - 1) / sd,
    ),
    Gamma: _with_slopes(
        Gamma,
        lambda _, x, shape, rate: np.log(x) + (np.log(rate) - digamma(shape)),
        lambda _, x, shape, rate: shape / rate - x,
    ),
    Beta: _with_slopes(
        Beta,
        lambda _, x, a, b: np.log(x) + (digamma(a + b) - digamma(a)),
        lambda _, x, a, b: np.log1p(-x) + (digamma(a + b) - digamma(b)),
    ),
    # Counts and numbers of trials are always data, so they need no slope.
    Binomial: _with_slopes(Binomial, lambda *_: 0.0, _binomial_slope),
    Poisson: _with_slopes(Poisson, lambda _, x, rate: x / (rate + np.finfo(float).tiny) - 1),
}


def log_density(distribution: Standard, x: Numbers) -> Numbers:
    """Return a distribution's log density at `x`, in the fewest steps for autograd."""
    if type(distribution) in _LOG_DENSITIES:
        return _LOG_DENSITIES[type(distribution)](x, *distribution.arguments)
    return distribution.log_density(x)
