"""Convergence diagnostics of one quantity's (chain, draw) array, from arviz-stats.

The normal scores are worked out here and shared, since arviz-stats would rank the draws anew for each diagnostic, and
that took longer than the sampling.
"""

from functools import lru_cache

import numpy as np
from arviz_stats.base import array_stats
from scipy.special import ndtri

from bayesfig.arrays import Array


@lru_cache(maxsize=2)
def _scores_of_half_ranks(count: int) -> Array:
    return ndtri((np.arange(2 * count) / 2 + 5 / 8) / (count + 1 / 4))


def _normal_scores(values: Array) -> Array:
    """Of ranks, with ties averaged."""
    order = values.argsort(axis=None)
    edges = np.flatnonzero(np.diff(values.ravel()[order], prepend=-np.inf, append=np.inf))
    scores = np.empty(values.size)
    scores[order] = np.repeat(_scores_of_half_ranks(values.size)[edges[:-1] + edges[1:] - 1], np.diff(edges))
    return scores.reshape(values.shape)


def convergence(values: Array) -> dict[str, float]:
    if not 0 < np.ptp(values) < np.inf:
        return {"ess_bulk": 0.0, "r_hat": np.inf}
    bulk, folded = _normal_scores(values), _normal_scores(np.abs(values - np.median(values)))
    r_hat = max(float(array_stats.rhat(scores, method="split")) for scores in (bulk, folded) if np.ptp(scores))
    return {"ess_bulk": float(array_stats.ess(bulk, method="mean")), "r_hat": r_hat}


def precision(values: Array) -> dict[str, float]:
    scale = values.std()  # arviz-stats takes a spread below 1e-15 for none at all
    return {
        "ess_tail": float(array_stats.ess(values, method="tail", prob=(0.05, 0.95))),
        "mcse_mean": float(array_stats.mcse(values / scale, method="mean") * scale),
    }
