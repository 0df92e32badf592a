"""Kernels of positive amounts and times. Their quick totals keep all the constants of the plain one."""

import numpy as np
from scipy.special import digamma, gammaln

from bayesfig.core.arrays import Array
from bayesfig.models.regression.accelerated.kernel import Etas, Kernel, row_total, total_of_logs, weighted
from bayesfig.models.regression.observations import RIGHT, Observations
from bayesfig.stats.distributions.functions import LARGEST_FOR_LOG_GAMMA, logistic


class GammaKernel(Kernel):
    """A row adds shape · (log(shape) - eta - y · exp(-eta)) + (shape - 1) · log(y) - log Γ(shape)."""

    def quick_total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        return _gamma_total(etas[0], auxiliary[0], rows)

    def scores(self, etas: Etas, auxiliary: Array, rows: Observations) -> tuple[Etas, Array]:
        in_eta, in_shape = _gamma_scores(etas[0], auxiliary[0], rows)
        return [in_eta], in_shape[None]


class WeibullKernel(Kernel):
    """With z = shape · (log(y) - eta), a row adds -exp(z), and also z + log(shape / y) unless it is censored."""

    censored_sides = frozenset({RIGHT})

    def quick_total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        (shape,) = auxiliary
        log_y = np.log(rows.y)
        events = _events(rows)[:, 0]
        z = np.subtract(log_y, etas[0], out=etas[0])
        z *= shape
        of_events = events @ z + events.sum() * np.log(shape) - events @ log_y
        return of_events - row_total(np.exp(z, out=z), rows)

    def scores(self, etas: Etas, auxiliary: Array, rows: Observations) -> tuple[Etas, Array]:
        (shape,) = auxiliary
        events = _events(rows)
        z = shape * (np.log(rows.y) - etas[0])
        in_z = events - weighted(np.exp(z), rows)
        in_shape = (events.sum() + np.einsum("ij,ij->j", in_z, z)) / shape
        return [-shape * in_z], in_shape[None]


def _events(rows: Observations) -> Array:
    """Return each row's weight, or 0 if it is censored, as (row, 1)."""
    return weighted(rows.censored_on(0)[:, None].astype(float), rows)


class AmountHurdleKernel(Kernel):
    """With zeta as the log odds of a zero, a row adds -log(1 + exp(zeta)), and then zeta or what its amount does."""

    amount_total: staticmethod
    amount_scores: staticmethod

    def quick_total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        positive = np.flatnonzero(rows.y)
        zeros = weighted((rows.y == 0).astype(float), rows)[:, 0]
        total = self.amount_total(etas[0][positive], auxiliary[0], rows[positive])
        if len(etas) == 1:
            chance = auxiliary[-1]
            return total + zeros.sum() * np.log(chance) + (rows.count - zeros.sum()) * np.log1p(-chance)
        total += zeros @ etas[1]
        terms = np.exp(etas[1], out=etas[1])
        terms += 1
        return total - total_of_logs(terms, rows)

    def scores(self, etas: Etas, auxiliary: Array, rows: Observations) -> tuple[Etas, Array]:
        positive = np.flatnonzero(rows.y)
        in_eta = np.zeros(etas[0].shape)
        in_eta[positive], in_scale = self.amount_scores(etas[0][positive], auxiliary[0], rows[positive])
        is_zero = (rows.y == 0).astype(float)
        if len(etas) > 1:
            return [in_eta, weighted(is_zero - logistic(etas[1]), rows)], in_scale[None]
        chance = auxiliary[-1]
        in_chance = (row_total(is_zero, rows) - rows.count * chance) / (chance * (1 - chance))
        return [in_eta], np.array([in_scale, in_chance])


def _gamma_total(eta: Array, shape: Array, rows: Observations) -> Array:
    """Return the log likelihood of gamma amounts, or NaN where the shape is too large for it. `eta` is overwritten."""
    log_amounts = row_total(np.log(rows.y), rows)
    total = -row_total(eta, rows)
    rates = np.exp(np.negative(eta, out=eta), out=eta)
    total -= weighted(rows.y, rows)[:, 0] @ rates
    total += rows.count * np.log(shape) + log_amounts
    total = shape * total - log_amounts - rows.count * gammaln(shape)
    return np.where(shape < LARGEST_FOR_LOG_GAMMA, total, np.nan)


def _gamma_scores(eta: Array, shape: Array, rows: Observations) -> tuple[Array, Array]:
    """Return the derivatives of `_gamma_total` in eta and in the shape."""
    ratio = rows.y * np.exp(-eta)
    in_shape = rows.count * (np.log(shape) + 1 - digamma(shape)) + row_total(np.log(rows.y) - eta - ratio, rows)
    return weighted(shape * (ratio - 1), rows), in_shape


def _lognormal_total(eta: Array, sigma: Array, rows: Observations) -> Array:
    """Return the log likelihood of lognormal amounts. `eta` is overwritten."""
    log_y = np.log(rows.y)
    eta -= log_y
    eta *= eta
    normaliser = rows.count * np.log(np.sqrt(2 * np.pi) * sigma) + row_total(log_y, rows)
    return -row_total(eta, rows) / (2 * sigma**2) - normaliser


def _lognormal_scores(eta: Array, sigma: Array, rows: Observations) -> tuple[Array, Array]:
    """Return the derivatives of `_lognormal_total` in eta and in sigma."""
    z = (np.log(rows.y) - eta) / sigma
    return weighted(z / sigma, rows), (row_total(z * z, rows) - rows.count) / sigma


class GammaHurdleKernel(AmountHurdleKernel):
    """The amounts are gamma."""

    amount_total = staticmethod(_gamma_total)
    amount_scores = staticmethod(_gamma_scores)


class LognormalHurdleKernel(AmountHurdleKernel):
    """The amounts are lognormal."""

    amount_total = staticmethod(_lognormal_total)
    amount_scores = staticmethod(_lognormal_scores)
