"""The marginal that suits some draws or a named distribution: a discrete one or a continuous one."""

from math import inf

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.summaries.continuous import Exact
from bayesfig.stats.summaries.discrete import Discrete
from bayesfig.stats.summaries.marginal import Marginal
from bayesfig.stats.summaries.sample import Sample

# More values than this are too many to tell apart as bars.
MOST_BARS = 60
# Values that are not whole numbers are taken to be discrete only if they recur this often on average.
FEWEST_REPEATS = 10
# A discrete distribution is listed for this many standard deviations, and this many values more, around its mean.
REACH = 10


def require_finite(name: str, draws: Array) -> None:
    """Refuse draws of the quantity with this name if any is NaN or infinite."""
    bad = np.count_nonzero(~np.isfinite(draws))
    if bad:
        raise UserError(f"{bad:,} of the {draws.size:,} draws of '{name}' are NaN or infinite")


def of_draws(
    name: str, draws: Array, bounds: tuple[float, float] = (-inf, inf), light_prior: bool = False, ess: float = inf
) -> Marginal:
    """Return the marginal of draws of any shape. `light_prior` says that the quantity's prior has a variance.

    `ess` is their effective sample size, if they are not independent.
    Whole numbers in a short range are discrete, and so are draws that take a few values again and again.
    """
    require_finite(name, draws)
    sample = Sample(draws, bounds, light_prior, ess)
    ordered = sample.ordered
    lowest = ordered[0]
    if ordered[-1] - lowest <= MOST_BARS and np.array_equal(ordered, np.round(ordered)):
        counts = np.bincount((ordered - lowest).astype(int))
        return Discrete(lowest + np.arange(len(counts)), counts, sample.ess)
    changes = np.count_nonzero(np.diff(ordered))
    if changes <= min(MOST_BARS, len(ordered) / FEWEST_REPEATS):
        values, counts = np.unique(ordered, return_counts=True)
        return Discrete(values, counts, sample.ess)
    return sample


def of_distribution(distribution: Distribution) -> Marginal:
    """Return the marginal of a named distribution."""
    if not distribution.discrete:
        return Exact(distribution)
    mean, sd = distribution.moments
    reach = REACH * (sd + 1)
    low, high = np.clip([mean - reach, mean + reach], *distribution.bounds)
    values = np.arange(np.floor(low), np.floor(high) + 1)
    return Discrete(values, distribution.density(values))


def smoothed(values: Array, x: Array, bounds: tuple[float, float]) -> Array:
    """Return the density of a data set at each `x`, even if it is small or has ties. A constant has none."""
    if np.ptp(values) == 0:
        return np.zeros(len(x))
    return Sample(values, bounds).density(x)
