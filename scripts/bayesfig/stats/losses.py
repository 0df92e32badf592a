"""The expected loss of a guess, and the guess that makes it least (Berger 1985, Statistical Decision Theory, 4.4.2)."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.stats.summaries import Discrete, Marginal

# A continuous distribution is stood in for by this many quantiles. A mean of them is right to about 1e-5 of its sd.
QUANTILES = 20_000


def weighted_values(marginal: Marginal, count: int = QUANTILES) -> tuple[Array, Array]:
    """Return ascending values and their probabilities, over which a sum gives any expectation."""
    if isinstance(marginal, Discrete):
        return marginal.values, marginal.masses
    levels = (np.arange(count) + 0.5) / count
    return marginal.quantile(levels), np.full(count, 1 / count)


@dataclass(frozen=True)
class SquaredLoss:
    """The loss (guess - truth)², under which the mean is best."""

    marginal: Marginal

    @property
    def is_finite(self) -> bool:
        """Whether the tails leave it an expectation."""
        return not self.marginal.heavy_tails

    @property
    def best(self) -> float:
        """The guess with the least expected loss."""
        return self.marginal.mean

    def expected(self, guesses: Array) -> Array:
        """Return the expected loss of each guess: the variance, plus its squared distance from the mean."""
        return self.marginal.sd**2 + (guesses - self.marginal.mean) ** 2


@dataclass(frozen=True)
class AbsoluteLoss:
    """The loss |guess - truth|, times `too_low` where the guess falls short. A quantile is best: at 1, the median."""

    marginal: Marginal
    too_low: float = 1.0

    @property
    def is_finite(self) -> bool:
        """Whether the tails leave it an expectation."""
        return not isnan(self.marginal.mean)

    @property
    def best(self) -> float:
        """The guess with the least expected loss."""
        return float(self.marginal.quantile(self.too_low / (1 + self.too_low)))

    def expected(self, guesses: Array) -> Array:
        """Return the expected loss of each guess."""
        values, masses = weighted_values(self.marginal)
        excess = np.array([masses @ np.maximum(guess - values, 0) for guess in guesses])
        shortfall = np.array([masses @ np.maximum(values - guess, 0) for guess in guesses])
        return excess + self.too_low * shortfall
