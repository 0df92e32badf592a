"""Kernels of counts whose zeros have a chance of their own. Its log odds are called zeta here."""

from abc import ABC, abstractmethod

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.models.regression.accelerated.kernel import Etas, Kernel, row_total, weighted
from bayesfig.models.regression.accelerated.kernels.counts import NegativeBinomialKernel, PoissonKernel
from bayesfig.models.regression.accelerated.layout import Layout
from bayesfig.models.regression.observations import Observations
from bayesfig.stats.distributions.functions import logistic, softplus


class ZerosKernel(Kernel, ABC):
    """A row adds -log(1 + exp(zeta)), and a positive one what it does without the zeros, to which a subclass adds.

    That depends on p₀, the chance that the count itself is zero. Zeta is a scalar, or is the second linear predictor.
    """

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self._base: PoissonKernel | NegativeBinomialKernel = PoissonKernel(layout)
        self._count_scalars = slice(len(self.family.auxiliary) - 1)
        if self._count_scalars.stop:
            self._base = NegativeBinomialKernel(layout)

    @property
    def relative_cost(self) -> int:
        return 4 + self._base.relative_cost

    @abstractmethod
    def _extra(self, eta: Array, zeta: Array, scalars: Array, rows: Observations) -> Array:
        """Return what the subclass adds, as (point,)."""

    @abstractmethod
    def _add_extra_scores(self, eta: Array, zeta: Array, scalars: Array, rows: Observations, totals: Etas) -> None:
        """Add the derivatives of `_extra` to those in eta, in zeta and in the count's scalars."""

    def _zeta(self, etas: Etas, auxiliary: Array) -> Array:
        """Return zeta as (row, point), or as (1, point) if all rows share it."""
        if len(etas) > 1:
            return etas[1]
        return np.log(auxiliary[-1:]) - np.log1p(-auxiliary[-1:])

    def total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        eta = etas[0]
        zeta = self._zeta(etas, auxiliary)
        scalars = auxiliary[self._count_scalars]
        positive = np.flatnonzero(rows.y)
        total = self._base.total([eta[positive]], scalars, rows[positive])
        total -= row_total(np.broadcast_to(softplus(zeta), eta.shape), rows)
        return total + self._extra(eta, np.broadcast_to(zeta, eta.shape), scalars, rows)

    def scores(self, etas: Etas, auxiliary: Array, rows: Observations) -> tuple[Etas, Array]:
        eta = etas[0]
        zeta = self._zeta(etas, auxiliary)
        scalars = auxiliary[self._count_scalars]
        positive = np.flatnonzero(rows.y)
        in_eta = np.zeros(eta.shape)
        [in_eta[positive]], in_scalars = self._base.scores([eta[positive]], scalars, rows[positive])
        in_zeta = -weighted(np.broadcast_to(logistic(zeta), eta.shape), rows)
        self._add_extra_scores(eta, np.broadcast_to(zeta, eta.shape), scalars, rows, [in_eta, in_zeta, in_scalars])
        if len(etas) > 1:
            return [in_eta, in_zeta], in_scalars
        chance = auxiliary[-1]
        return [in_eta], np.vstack([in_scalars, in_zeta.sum(axis=0) / (chance * (1 - chance))])

    def normaliser(self, auxiliary: Array) -> Array:
        return self._base.normaliser(auxiliary[self._count_scalars])

    def normaliser_scores(self, auxiliary: Array) -> Array:
        scores = np.zeros(auxiliary.shape)
        scores[self._count_scalars] = self._base.normaliser_scores(auxiliary[self._count_scalars])
        return scores

    def _add_through_zero(self, eta: Array, scalars: Array, chosen: Array, in_log_zero: Array, totals: Etas) -> None:
        """Add what a gradient in the chosen rows' log p₀ comes to in eta and in the count's scalars."""
        in_eta, _, in_scalars = totals
        by_eta, by_scalars = self._base.log_zero_scores(eta[chosen], scalars)
        in_eta[chosen] += in_log_zero * by_eta
        in_scalars += (in_log_zero * by_scalars).sum(axis=1)


class ZeroInflatedKernel(ZerosKernel):
    """A zero also adds log(exp(zeta) + p₀)."""

    def _extra(self, eta: Array, zeta: Array, scalars: Array, rows: Observations) -> Array:
        zeros = np.flatnonzero(rows.y == 0)
        own = zeta[zeros]
        return row_total(own + softplus(self._base.log_zero(eta[zeros], scalars) - own), rows[zeros])

    def _add_extra_scores(self, eta: Array, zeta: Array, scalars: Array, rows: Observations, totals: Etas) -> None:
        zeros = np.flatnonzero(rows.y == 0)
        is_ordinary = logistic(self._base.log_zero(eta[zeros], scalars) - zeta[zeros])
        totals[1][zeros] += weighted(1 - is_ordinary, rows[zeros])
        self._add_through_zero(eta, scalars, zeros, weighted(is_ordinary, rows[zeros]), totals)


class HurdleKernel(ZerosKernel):
    """A zero also adds zeta, and a positive row -log(1 - p₀)."""

    def _extra(self, eta: Array, zeta: Array, scalars: Array, rows: Observations) -> Array:
        positive = np.flatnonzero(rows.y)
        log_masses = np.log(-np.expm1(self._base.log_zero(eta[positive], scalars)))
        return row_total(zeta * (rows.y == 0), rows) - row_total(log_masses, rows[positive])

    def _add_extra_scores(self, eta: Array, zeta: Array, scalars: Array, rows: Observations, totals: Etas) -> None:
        positive = np.flatnonzero(rows.y)
        totals[1][:] += weighted(rows.y == 0, rows)
        odds = 1 / np.expm1(-self._base.log_zero(eta[positive], scalars))
        self._add_through_zero(eta, scalars, positive, weighted(odds, rows[positive]), totals)
