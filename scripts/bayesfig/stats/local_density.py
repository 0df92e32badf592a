"""The density of draws at one point, with its error, by local likelihood.

    density(x) = base(x) · exp(a + b·t + c·t²),    t = (x - point) / reach,    within `reach` of the point

With a posterior's draws and their prior as the base, the exponential stands for the likelihood. That is smooth even
where the prior has a cusp or an end, at which a kernel estimate would be biased. Loader (1996), "Local likelihood
density estimation". The reach is narrowed until it agrees with all narrower ones: Lepski, Mammen and Spokoiny (1997),
"Optimal spatial adaptation to inhomogeneous smoothness".

Where the likelihood may itself have a cusp at the point, the exponent gets a term in |t|, which doubles the error. The
draws are not asked whether they need it: a cusp that is too slight for them to show still biases a parabola.
"""

from math import hypot, isfinite

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.stats.bridge import NO_ESTIMATE, Estimate
from bayesfig.stats.normalising import error_of_mean
from bayesfig.stats.summaries import Marginal

# The reaches that are tried, as shares of the widest.
NARROWINGS = (1, 1 / 2, 1 / 4, 1 / 8, 1 / 16)
# Two reaches disagree if their estimates are more than this many of the narrower one's errors apart.
DISAGREEMENT = 3
# An estimate needs this many draws in the middle third of its window. With fewer it is an extrapolation.
FEWEST_NEAR = 10
# Past this error in the log density, the estimate is too skewed for a standard error to describe.
WORST_ERROR = 0.35
# The base is integrated over a window at this many of its own quantiles.
NODES = 400
# A bound rests on this many effective draws. The mean of a Poisson count of 10 is below 17 with 95% confidence.
DRAWS_FOR_BOUND = 10
UPPER_LIMIT = 17


def log_relative_density(draws: Array, point: float, base: Marginal, reach: float, *, cusp: bool = False) -> Estimate:
    """Estimate log(density / base) at a point, from the draws, as (chain, draw), that lie within `reach` of it.

    The error allows for autocorrelation, and for as much bias as halving the reach would show. `cusp` allows for one at
    the point, unless the draws are too few for that. Their noise is then far more than the bias.
    """
    if cusp:
        estimate = _agreed(draws, point, base, reach, cusp=True)
        if isfinite(estimate.error):
            return estimate
    return _agreed(draws, point, base, reach, cusp=False)


def _agreed(draws: Array, point: float, base: Marginal, reach: float, *, cusp: bool) -> Estimate:
    """Return the estimate from the widest window that agrees with all the narrower ones."""
    estimates = []
    for narrowing in NARROWINGS:
        estimate = _within(draws, point, base, reach * narrowing, cusp=cusp)
        if not estimate.error <= WORST_ERROR:
            break
        estimates.append(estimate)
    for position, (value, error) in enumerate(estimates):
        narrower = estimates[position + 1 :]
        if not narrower:
            return Estimate(value, error)
        if all(abs(value - other.value) <= DISAGREEMENT * other.error for other in narrower):
            return Estimate(value, hypot(error, value - narrower[0].value))
    return NO_ESTIMATE


def _terms(t: Array, *, cusp: bool) -> Array:
    """Return the exponent's terms, as (point, term)."""
    powers = np.vander(t, 3, increasing=True)
    if cusp:
        return np.column_stack([powers, abs(t)])
    return powers


def _within(draws: Array, point: float, base: Marginal, reach: float, *, cusp: bool) -> Estimate:
    """Fit the coefficients in one window, and return the first with its standard error."""
    from scipy.optimize import minimize  # It is slow to import.

    t = (draws - point) / reach
    low, high = base.cdf([point - reach, point + reach])
    if np.count_nonzero(abs(t) < 1 / 3) < FEWEST_NEAR or not high > low:
        return NO_ESTIMATE
    inside = abs(t) <= 1
    cusp = cusp and t.min() < 0 < t.max()  # At a bound, |t| is t itself.
    terms = _terms(t[inside], cusp=cusp)
    nodes = base.quantile(low + (high - low) * (np.arange(NODES) + 0.5) / NODES)
    at_nodes = _terms((nodes - point) / reach, cusp=cusp)

    def expected(coefficients: Array) -> Array:
        return np.exp(at_nodes @ coefficients) / NODES

    def loss(coefficients: Array) -> tuple[float, Array]:
        observed = terms.mean(axis=0)
        return expected(coefficients).sum() - observed @ coefficients, expected(coefficients) @ at_nodes - observed

    def curvature(coefficients: Array) -> Array:
        return at_nodes.T * expected(coefficients) @ at_nodes

    found = minimize(loss, np.zeros(terms.shape[1]), jac=True, hess=curvature, method="trust-exact")
    if not found.success:
        return NO_ESTIMATE
    # To first order, the estimate is the mean of each draw's influence on it.
    influences = np.zeros(draws.shape)
    influences[inside] = terms @ np.linalg.pinv(curvature(found.x))[0] / inside.mean()
    return Estimate(float(found.x[0] + np.log(inside.mean() / (high - low))), error_of_mean(influences))


def highest_density(draws: Array, point: float) -> float:
    """Return a 95% upper limit of the density at a point in the tail of draws that are (chain, draw).

    A density that rises from the point towards the median is no higher there than on average over the first stretch.
    """
    effective = min(draws.var() / error_of_mean(draws) ** 2, draws.size)
    distances = (draws - point) * np.copysign(1, np.median(draws) - point)
    ahead = np.sort(distances[distances > 0])
    count = min(round(DRAWS_FOR_BOUND * draws.size / effective), len(ahead) - 1)
    return float(UPPER_LIMIT / effective / ahead[count])
