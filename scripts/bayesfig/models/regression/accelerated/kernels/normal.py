"""Kernels of outcomes that are the linear predictor plus noise."""

import numpy as np
from scipy.special import betaln, digamma

from bayesfig.core.arrays import Array
from bayesfig.models.regression.accelerated.kernel import Etas, Kernel, row_total, weighted
from bayesfig.models.regression.observations import Observations

# Merging fewer rows than this costs more in calls than it saves in logs.
FEWEST_MERGED_ROWS = 4


class GaussianKernel(Kernel):
    """A row adds -((y - eta) / (size · sigma))² / 2 - log(sigma)."""

    is_quadratic = True

    def total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        (sigma,) = auxiliary
        return -0.5 * row_total((self._residuals(etas, rows) / (rows.size * sigma)) ** 2, rows)

    def scores(self, etas: Etas, auxiliary: Array, rows: Observations) -> tuple[Etas, Array]:
        (sigma,) = auxiliary
        residual = self._residuals(etas, rows)
        in_eta = weighted(residual / (rows.size * sigma) ** 2, rows)
        in_sigma = (in_eta * residual).sum(axis=0) / sigma
        return [in_eta], in_sigma[None]

    def own_information(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        (sigma,) = auxiliary
        return weighted(1 / (rows.size * sigma) ** 2, rows)[None]

    def normaliser(self, auxiliary: Array) -> Array:
        (sigma,) = auxiliary
        return -self.count * np.log(sigma)

    def normaliser_scores(self, auxiliary: Array) -> Array:
        return -self.count / auxiliary

    def _residuals(self, etas: Etas, rows: Observations) -> Array:
        return rows.y - etas[0]


class LognormalKernel(GaussianKernel):
    """A row adds what a Gaussian one would for log(y)."""

    def _residuals(self, etas: Etas, rows: Observations) -> Array:
        return np.log(rows.y) - etas[0]


class StudentTKernel(Kernel):
    """A row adds -(nu + 1) / 2 · log(1 + z² / nu) - log(sigma · √nu · B(nu / 2, 1 / 2)).

    Here z = (y - eta) / (size · sigma).
    """

    def total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        _, nu = auxiliary
        return -(nu + 1) / 2 * row_total(np.log1p(self._scaled_squares(etas, auxiliary, rows)), rows)

    def quick_total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        _, nu = auxiliary
        return -(nu + 1) / 2 * _total_of_log1p(self._scaled_squares(etas, auxiliary, rows), rows)

    def scores(self, etas: Etas, auxiliary: Array, rows: Observations) -> tuple[Etas, Array]:
        sigma, nu = auxiliary
        residual = rows.y - etas[0]
        squares = residual**2
        spread = nu * (rows.size * sigma) ** 2
        in_eta = weighted((nu + 1) * residual / (spread + squares), rows)
        in_log_sigma = np.einsum("ij,ij->j", in_eta, residual)
        in_nu = (in_log_sigma / nu - _total_of_log1p(squares / spread, rows)) / 2
        return [in_eta], np.array([in_log_sigma / sigma, in_nu])

    def own_information(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        """Return the expected information, but for an outlier only its weight in reweighted least squares.

        Both are in Lange, Little and Taylor (1989), "Robust statistical modeling using the t distribution".
        """
        sigma, nu = auxiliary
        variance = (rows.size * sigma) ** 2
        expected = (nu + 1) / ((nu + 3) * variance)
        reweighted = (nu + 1) / (nu * variance + (rows.y - etas[0]) ** 2)
        return weighted(np.minimum(expected, reweighted), rows)[None]

    def normaliser(self, auxiliary: Array) -> Array:
        sigma, nu = auxiliary
        return self.count * (_log_peak(nu) - np.log(sigma))

    def normaliser_scores(self, auxiliary: Array) -> Array:
        sigma, nu = auxiliary
        return self.count * np.array([-1 / sigma, _log_peak_score(nu)])

    def _scaled_squares(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        """Return z² / nu."""
        sigma, nu = auxiliary
        squares = rows.y - etas[0]
        squares *= squares
        if (rows.size != 1).any():
            squares /= rows.size**2
        squares *= 1 / (nu * sigma**2)
        return squares


class PredictedSigmaKernel(Kernel):
    """A Gaussian row adds -z² / 2 - log(sigma), where z = (y - eta) / (size · sigma) and log(sigma) is predicted."""

    def total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        z, _ = _standardised(etas, rows)
        return -row_total(np.square(z, out=z), rows) / 2 - row_total(etas[1], rows)

    def scores(self, etas: Etas, auxiliary: Array, rows: Observations) -> tuple[Etas, Array]:
        z, inverse_scale = _standardised(etas, rows)
        return [weighted(z * inverse_scale, rows), weighted(z * z - 1, rows)], np.zeros(auxiliary.shape)

    def own_information(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        z, inverse_scale = _standardised(etas, rows)
        return weighted(np.array([inverse_scale * inverse_scale, 2 * z * z]), rows)


class PredictedSigmaStudentKernel(Kernel):
    """A row adds what it does in `StudentTKernel`, but log(sigma) is predicted."""

    def total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        (nu,) = auxiliary
        z, _ = _standardised(etas, rows)
        return -(nu + 1) / 2 * row_total(np.log1p(z * z / nu), rows) - row_total(etas[1], rows)

    def quick_total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        (nu,) = auxiliary
        z, _ = _standardised(etas, rows)
        z *= z
        z *= 1 / nu
        return -(nu + 1) / 2 * _total_of_log1p(z, rows) - row_total(etas[1], rows)

    def scores(self, etas: Etas, auxiliary: Array, rows: Observations) -> tuple[Etas, Array]:
        (nu,) = auxiliary
        z, inverse_scale = _standardised(etas, rows)
        pull = (nu + 1) * z / (nu + z * z)
        in_nu = (row_total(pull * z, rows) / nu - _total_of_log1p(z * z / nu, rows)) / 2
        return [weighted(pull * inverse_scale, rows), weighted(pull * z - 1, rows)], in_nu[None]

    def own_information(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        (nu,) = auxiliary
        z, inverse_scale = _standardised(etas, rows)
        squares = z * z
        bend = (nu + 1) / (nu + squares) ** 2
        return weighted(np.array([bend * (nu - squares) * inverse_scale**2, bend * squares * (2 * nu)]), rows)

    def normaliser(self, auxiliary: Array) -> Array:
        return self.count * _log_peak(auxiliary[0])

    def normaliser_scores(self, auxiliary: Array) -> Array:
        return self.count * _log_peak_score(auxiliary)


def _standardised(etas: Etas, rows: Observations) -> tuple[Array, Array]:
    """Return z, and 1 / (size · sigma)."""
    eta, log_sigma = etas
    inverse_scale = -np.log(rows.size) - log_sigma
    np.exp(inverse_scale, out=inverse_scale)
    z = rows.y - eta
    z *= inverse_scale
    return z, inverse_scale


def _log_peak(nu: Array) -> Array:
    """Return the log density of a standard Student-t at zero."""
    return -betaln(nu / 2, 0.5) - np.log(nu) / 2


def _log_peak_score(nu: Array) -> Array:
    return (digamma((nu + 1) / 2) - digamma(nu / 2) - 1 / nu) / 2


def _total_of_log1p(x: Array, rows: Observations) -> Array:
    """Sum log(1 + x) down each column, merging pairs of rows by (1 + a)(1 + b) = 1 + (ab + a + b). It may overflow."""
    total = np.zeros(x.shape[1])
    while rows.weights is None and len(x) > FEWEST_MERGED_ROWS:
        half, is_odd = divmod(len(x), 2)
        if is_odd:
            total += np.log1p(x[-1])
        first = x[:half]
        second = x[half : 2 * half]
        x = first * second
        x += first
        x += second
    return total + row_total(np.log1p(x), rows)
