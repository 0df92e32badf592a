"""Families that give another family's zeros a chance of their own."""

from collections.abc import Sequence

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.models.regression.families import links, supports
from bayesfig.models.regression.families.auxiliary import Auxiliary
from bayesfig.models.regression.families.base import Family
from bayesfig.stats import distributions
from bayesfig.stats.distributions import Distribution, Standard
from bayesfig.stats.summaries import Discrete, Marginal
from bayesfig.text.language import N_

UNIFORM = Distribution("beta", (1.0, 1.0))
ZI = Auxiliary("zi", r"\pi", N_("chance of an extra zero"), UNIFORM, typical=0.2, link=links.LOGIT)
HU = Auxiliary("hu", r"\pi", N_("chance of a zero"), UNIFORM, typical=0.2, link=links.LOGIT)

# A glyph shows amounts beside their zeros as this many bars, up to this quantile.
GLYPH_BINS = 10
GLYPH_MASS = 0.95


class WithZeros(Family):
    """The family `base`, with one more parameter, `chance`, which comes last. The linear predictor is the base's."""

    prefix: str  # of the name
    title_prefix: str
    chance: Auxiliary

    def __init__(self, base: Family, other_names: tuple[str, ...] = ()) -> None:
        self.base = base
        self.name = self.prefix + base.name
        self.other_names = other_names
        self.title = self.title_prefix + base.title
        self.symbol = base.symbol
        self.signature = f"({self.chance.symbol}, {base.signature[1:]}"
        self.support = base.support
        if not base.discrete:
            self.support = supports.ZERO_OR_POSITIVE
        self.link = base.link
        self.auxiliary = (*base.auxiliary, self.chance)
        self.zero_parameter = self.chance.name


class ZeroInflated(WithZeros):
    """Counts with extra zeros, beside those of the base."""

    prefix = "zero_inflated_"
    title_prefix = "ZI"
    chance = ZI

    def distribution(self, eta: Array, size: Array, *auxiliary: Array) -> Standard:
        """Return the base's distribution, mixed with zeros."""
        *others, chance = auxiliary
        return distributions.ZeroInflated(self.base.distribution(eta, size, *others), chance)


class Hurdle(WithZeros):
    """Outcomes whose zeros have one cause, and whose positive values follow the base."""

    prefix = "hurdle_"
    title_prefix = "Hurdle"
    chance = HU

    def distribution(self, eta: Array, size: Array, *auxiliary: Array) -> Standard:
        """Return the base's distribution without any zeros of its own, mixed with zeros."""
        *others, chance = auxiliary
        positive = self.base.distribution(eta, size, *others)
        if isinstance(positive, distributions.Unbounded):
            positive = distributions.ZeroTruncated(positive)
        return distributions.Hurdle(positive, chance)

    def informs_eta(self, y: Array) -> Array:
        """Return a mask of the positive outcomes."""
        return y > 0

    def linked(self, y: Array, size: Array) -> Array:
        """Return each positive row's rough estimate of its linear predictor, and their mean for the other rows."""
        positive = self.informs_eta(y)
        linked = self.base.linked(np.where(positive, y, 1.0), size)
        if not positive.any():
            return linked
        return np.where(positive, linked, linked[positive].mean())

    def at_limits(self, y: Array, size: Array) -> tuple[Array, Array]:
        """A zero loses nothing whichever way eta goes, and a count of 1 is the least that eta can explain."""
        is_zero = y == 0
        is_least_count = self.discrete & (y == 1)
        return is_zero | is_least_count, is_zero

    @property
    def offset_is_exposure(self) -> bool:
        """The mean of a count that cannot be zero is not in proportion to the exposure."""
        return not self.discrete

    def glyph(self, y: Array, size: Array, auxiliary: Sequence[float] | Array) -> Marginal:
        """Return the distribution of a typical row. Amounts are put in bins, to stand beside the zeros."""
        if self.discrete:
            return super().glyph(y, size, auxiliary)
        outcome = self._typical_distribution(y, size, auxiliary)
        chance = auxiliary[-1]
        edges = np.linspace(0, outcome.quantile(chance + GLYPH_MASS * (1 - chance)), GLYPH_BINS + 1)
        return Discrete(edges, np.diff(outcome.cdf(edges), prepend=0))
