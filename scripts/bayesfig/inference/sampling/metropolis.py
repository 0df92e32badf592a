"""The rule by which a move accepts its proposals (Hastings 1970)."""

import numpy as np

from bayesfig.core.arrays import Array, Generator


def is_accepted(log_ratios: Array, rng: Generator) -> Array:
    """Return true with probability min(1, ratio), in the shape of `log_ratios`.

    A ratio that is not finite comes from overflow, and is rejected.
    """
    return (log_ratios > -rng.standard_exponential(log_ratios.shape)) & (log_ratios < np.inf)
