"""Convergence diagnostics of one quantity's (chain, draw) array, from arviz-stats."""

import numpy as np
from arviz_stats.base import array_stats

from bayesfig.arrays import Array


def ess_bulk(values: Array) -> float:
    return float(array_stats.ess(values, method="bulk")) if np.ptp(values) else 0.0


def r_hat(values: Array) -> float:
    return float(array_stats.rhat(values)) if np.ptp(values) else np.inf


def convergence(values: Array) -> dict[str, float]:
    return {"ess_bulk": ess_bulk(values), "r_hat": r_hat(values)}


def precision(values: Array) -> dict[str, float]:
    scale = values.std()  # arviz-stats takes a spread below 1e-15 for none at all
    return {
        "ess_tail": float(array_stats.ess(values, method="tail", prob=(0.05, 0.95))),
        "mcse_mean": float(array_stats.mcse(values / scale, method="mean") * scale),
    }
