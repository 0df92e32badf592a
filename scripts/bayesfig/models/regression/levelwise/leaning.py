"""The proposal for each level's scores, which leans as that level's posterior does.

    score = centre + width · (sinh(tail · normal + skew) - sinh(skew)) / (tail · cosh(skew))

This is Johnson's (1949) SU distribution. On one side a level's posterior may be as wide as its prior, and with normal
tails some of 100,000 levels would stick there.
"""

from typing import Self

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.sampling.crank_nicolson import LARGEST_SKEWNESS, TAIL, TAIL_PER_SKEWNESS
from bayesfig.models.regression.levelwise.probe import Probe

# No skewness at all counts for about two draws in a level's fit.
RIDGE = 4.0


class Leaning:
    """Scores are (column, walker, level)."""

    def __init__(self, width: Array | float = 1.0, skewness: Array | float = 0.0) -> None:
        """Take each score's width and skewness, as (column, 1, level)."""
        self._tail = np.maximum(TAIL, TAIL_PER_SKEWNESS * np.abs(skewness))
        self._skew = np.arctanh(skewness / (3 * self._tail))
        self._width = width / (self._tail * np.cosh(self._skew))
        self._origin = -width * skewness / 6 - self._width * np.sinh(self._skew)

    @classmethod
    def fit(cls, probe: Probe) -> Self:
        """Return the one that suits the levels' draws and slopes. It is never narrower than the stand-in.

        A skewness of s adds s · (z² - 1) / 2 to the slope at z.
        """
        bends = probe.scores**2 - 1
        products = np.vecdot(probe.slopes + probe.scores, bends, axis=1)
        skewness = np.nan_to_num(2 * products / (np.vecdot(bends, bends, axis=1) + RIDGE))
        widths = np.sqrt(np.fmax(np.mean(probe.scores**2, axis=1), 1))
        return cls(widths[:, None], skewness.clip(-LARGEST_SKEWNESS, LARGEST_SKEWNESS)[:, None])

    def propose(self, scores: Array, rng: Generator) -> tuple[Array, Array]:
        """Return new scores, and the log of each level's Hastings factor, as (walker, level)."""
        normal = rng.standard_normal(scores.shape)
        new_sines = np.sinh(self._tail * normal + self._skew)
        sines = (scores - self._origin) / self._width
        old_normal = (np.arcsinh(sines) - self._skew) / self._tail
        twice_logs = normal**2 - old_normal**2 + np.log((1 + new_sines**2) / (1 + sines**2))
        return self._origin + self._width * new_sines, twice_logs.sum(axis=0) / 2
