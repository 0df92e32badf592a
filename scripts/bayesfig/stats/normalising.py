"""The integral of one density, from its draws, by a bridge to a normal distribution.

    z = (x - centre) / root,    warped(z) = |root| · (q(centre + z · root) + q(centre - z · root)) / 2

The warped density has the same integral as q, and the mean, covariance and symmetry of a standard normal one. This is
Warp-III of Meng and Schilling (2002), "Warp bridge sampling". The error is that of Frühwirth-Schnatter (2004),
"Estimating marginal likelihoods for mixture and Markov switching models using bridge sampling techniques".
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from bayesfig.core.arrays import Array, Generator
from bayesfig.stats.bridge import DRAWS_PER_COORDINATE, NO_ESTIMATE, Estimate, LogDensity, bridge


@dataclass(frozen=True)
class MultivariateNormal:
    """The distribution of `centre + z @ root`, for a standard normal z."""

    centre: Array  # (coordinate,)
    root: Array  # (coordinate, coordinate)

    @classmethod
    def fitted(cls, draws: Array, is_shared: Array) -> Self:
        """Fit draws, which are (draw, coordinate). The mask marks the coordinates that all others may depend on.

        Given those, the others, such as the effects of groups, are nearly independent. There are so many pairs of them
        that the noise in their correlations would spoil the fit, so those are shrunk.
        """
        centre = draws.mean(axis=0)
        centred = (draws - centre) / np.sqrt(len(draws))
        # QR gives the covariance's Cholesky factor even where the coordinates are almost collinear.
        basis, _ = np.linalg.qr(centred[:, is_shared])
        explained = basis.T @ centred
        residuals = (centred - basis @ explained)[:, ~is_shared]
        remainder = np.zeros((residuals.shape[1], len(centre)))
        if residuals.size:
            remainder[:, ~is_shared] = _shrunk_root(residuals)
        return cls(centre, np.vstack([explained, remainder]))

    def scores(self, points: Array) -> Array:
        """Return z at points that are (draw, coordinate)."""
        return np.linalg.solve(self.root.T, (points - self.centre).T).T


def _shrunk_root(residuals: Array) -> Array:
    """Return a root of `residuals.T @ residuals`, with the correlations shrunk by the share of them that is noise.

    Schäfer and Strimmer (2005), "A shrinkage approach to large-scale covariance matrix estimation". The noise is
    measured between the two halves of the draws, which allows for their autocorrelation.
    """
    sds = np.linalg.norm(residuals, axis=0)
    first, second = (half.T @ half for half in np.array_split(residuals / sds, 2))
    pairs = np.triu_indices(len(sds), 1)
    noise = np.sum((first - second)[pairs] ** 2)
    total = np.sum((first + second)[pairs] ** 2)
    shrinkage = 1.0
    if total > noise:
        shrinkage = noise / total
    correlations = (1 - shrinkage) * (first + second) + shrinkage * np.eye(len(sds))
    return np.linalg.cholesky(correlations).T * sds


def log_integral(log_density: LogDensity, fitting: Array, chains: Array, is_shared: Array, rng: Generator) -> Estimate:
    """Estimate the log of a density's integral, with a standard error that allows for autocorrelation.

    The normal distribution is fitted to `fitting`, which is (draw, coordinate). To bridge from the same draws would
    bias the estimate, so `chains` holds others, as (chain, draw, coordinate). `is_shared` is as for `fitted`.
    """
    size = fitting.shape[1]
    if len(fitting) < DRAWS_PER_COORDINATE * size or not (np.isfinite(fitting).all() and np.isfinite(chains).all()):
        return NO_ESTIMATE
    normal = MultivariateNormal.fitted(fitting, is_shared)
    constant = np.linalg.slogdet(normal.root).logabsdet - np.log(2) + size * np.log(2 * np.pi) / 2

    def log_ratio(scores: Array) -> Array:
        steps = scores @ normal.root
        warped = np.logaddexp(log_density(normal.centre + steps), log_density(normal.centre - steps))
        return warped + constant + np.sum(scores**2, axis=1) / 2

    scores = normal.scores(chains.reshape(-1, size))
    at_draws = log_ratio(scores)
    at_normal = log_ratio(rng.standard_normal(scores.shape))
    value, independent_error = bridge(at_normal, at_draws)
    if not np.isfinite(independent_error):
        return NO_ESTIMATE

    # The estimate is a ratio of these two means, so its relative variance is the sum of theirs.
    of_normal = expit(at_normal - value)
    of_draws = expit(value - at_draws).reshape(chains.shape[:2])
    variance = of_normal.var() / of_normal.size / of_normal.mean() ** 2
    variance += (error_of_mean(of_draws) / of_draws.mean()) ** 2
    return Estimate(value, float(np.sqrt(variance)))


def error_of_mean(values: Array) -> float:
    """Return the Monte Carlo standard error of the mean of draws that are (chain, draw)."""
    from arviz_stats.base import array_stats  # It takes a second to import.

    return float(array_stats.mcse(values, method="mean"))
