"""The proposal for each level's scores, which leans as that level's posterior does.

Its tails are heavy. On one side a level's posterior may be as wide as its prior, and with normal tails some of 100,000
levels would stick there.
"""

from typing import Self

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.sampling.crank_nicolson import TAIL
from bayesfig.inference.sampling.johnson import LARGEST_SKEWNESS, Johnson
from bayesfig.models.regression.levelwise.probe import Probe

# No skewness at all counts for about two draws in a level's fit.
RIDGE = 4.0


class Leaning:
    """Scores are (column, walker, level)."""

    def __init__(self, widths: Array | float = 1.0, skewness: Array | float = 0.0) -> None:
        """Take each score's width and skewness, as (column, 1, level). Its mean is to be about zero."""
        widths = np.asarray(widths)
        medians = -widths * skewness / 6
        self.distribution = Johnson.with_skewness(medians, widths, np.asarray(skewness), TAIL)

    @classmethod
    def fit(cls, probe: Probe) -> Self:
        """Return the one that suits the levels' draws and slopes. It is never narrower than the stand-in.

        A skewness of s adds s · (z² - 1) / 2 to the slope at z.
        """
        bends = probe.scores**2 - 1
        products = ((probe.slopes + probe.scores) * bends).sum(axis=1)
        skewness = np.nan_to_num(2 * products / ((bends**2).sum(axis=1) + RIDGE))
        widths = np.sqrt(np.fmax(np.mean(probe.scores**2, axis=1), 1))
        return cls(widths[:, None], skewness.clip(-LARGEST_SKEWNESS, LARGEST_SKEWNESS)[:, None])

    def propose(self, scores: Array, rng: Generator) -> tuple[Array, Array]:
        """Return new scores, and the log of each level's Hastings factor, as (walker, level)."""
        new_normal = rng.standard_normal(scores.shape)
        new_scores = self.distribution.from_normal(new_normal)
        normal = self.distribution.to_normal(scores)
        log_factors = (new_normal**2 - normal**2) / 2
        log_factors += self.distribution.log_slopes(new_scores) - self.distribution.log_slopes(scores)
        return new_scores, log_factors.sum(axis=0)
