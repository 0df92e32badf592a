"""How a posterior moves when its prior, or its likelihood, is raised to a power.

    weight of a draw ∝ p(draw) ^ (power - 1)

Kallioinen, Paananen, Bürkner and Vehtari (2023), "Detecting and diagnosing prior and likelihood sensitivity with
power-scaling". The smoothing of the weights and the distance between two posteriors are those of arviz-stats.
"""

from math import inf
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from bayesfig.core.arrays import Array
from bayesfig.stats.loo import MOST_TIES, MOST_WEIGHT, RELIABLE_K

# The diagnostic is a derivative at a power of 1, taken between these powers, as in ArviZ.
NEAR_ONE = (0.99, 1.01)
# The paper's threshold. For a normal posterior, doubling the power then moves the mean by about 0.3 sd.
SENSITIVE = 0.05
# With fewer equally weighted draws' worth than this, a density curve is mostly noise.
FEWEST_EFFECTIVE = 200
# A power whose weights are unreliable is replaced by its square root, this many times at most.
MOST_RETREATS = 6


class Scaled(NamedTuple):
    """The weights, as (draw,) and summing to 1, that raise a prior or a likelihood to a power."""

    power: float
    weights: Array
    pareto_k: float  # the shape of their tail, or 0 where they needed no smoothing

    @property
    def is_reliable(self) -> bool:
        """Whether the weighted draws can stand for the posterior at this power."""
        effective = 1 / np.sum(self.weights**2)
        return bool(self.pareto_k <= RELIABLE_K and effective >= min(FEWEST_EFFECTIVE, len(self.weights) / 2))


def scaled(log_density: Array, power: float) -> Scaled:
    """Return the Pareto-smoothed weights for a power, given the log prior or log likelihood as (draw,)."""
    log_weights = (power - 1) * log_density
    weights = softmax(log_weights)
    is_even = weights.max() * len(weights) <= MOST_WEIGHT
    if is_even or np.mean(weights == weights.max()) > MOST_TIES:
        return Scaled(power, weights, 0.0)

    from arviz_stats.base import array_stats  # It takes a second to import.

    with np.errstate(all="ignore"):
        smoothed, pareto_k = array_stats.psislw(-log_weights)  # It takes the logs of the weights' reciprocals.
    if np.isnan(pareto_k):
        return Scaled(power, weights, inf)
    return Scaled(power, softmax(smoothed), float(pareto_k))


def nearest_reliable(log_density: Array, power: float) -> Scaled | None:
    """Return the weights for a power if they are reliable, and else for the first nearer to 1 whose weights are."""
    for _ in range(MOST_RETREATS + 1):
        found = scaled(log_density, power)
        if found.is_reliable:
            return found
        power = round(power**0.5, 3)
    return None


def sensitivities(values: Array, log_density: Array) -> Array:
    """Return the diagnostic of quantities whose draws are (quantity, draw), or NaN if its weights are unreliable.

    It is the cumulative Jensen-Shannon distance that the posterior moves for each doubling of the power.
    """
    from arviz_stats.base import array_stats

    lower, upper = (scaled(log_density, power) for power in NEAR_ONE)
    if not (lower.is_reliable and upper.is_reliable):
        return np.full(len(values), np.nan)
    found = np.zeros(len(values))
    for index in np.flatnonzero(np.ptp(values, axis=1)):
        found[index] = array_stats.power_scale_sense(
            values[None, index], lower.weights[None], upper.weights[None], *NEAR_ONE
        )
    return found


def resampled(values: Array, weights: Array) -> Array:
    """Return as many equally weighted draws: the weighted quantiles at even steps. Both arrays are (draw,)."""
    levels = (np.arange(len(values)) + 0.5) / len(values)
    return np.quantile(values, levels, weights=weights, method="inverted_cdf")
