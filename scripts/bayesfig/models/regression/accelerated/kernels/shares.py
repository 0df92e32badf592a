"""Kernels of shares between 0 and 1, and of counts whose chance is such a share."""

import numpy as np
from scipy.special import digamma, gammaln

from bayesfig.core.arrays import Array
from bayesfig.models.regression.accelerated.kernel import Etas, Kernel, row_total, weighted
from bayesfig.models.regression.observations import Observations
from bayesfig.stats.distributions.functions import LARGEST_FOR_LOG_GAMMA, logistic

# The coefficients of 1/x, 1/x³ and so on in Stirling's series. From this x on, they are right to 13 decimals.
STIRLING = (1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188)
LEAST_FOR_STIRLING = 8


class BetaKernel(Kernel):
    """A row adds (a - 1) · log(y) + (b - 1) · log(1 - y) - log B(a, b), where a + b = phi and a / b = exp(eta)."""

    @property
    def relative_cost(self) -> int:
        return 14

    def quick_total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        (phi,) = auxiliary
        odds = np.exp(etas[0], out=etas[0])
        b = phi / (1 + odds)
        a = b * odds
        [logs, complements] = weighted(np.array([np.log(rows.y), np.log1p(-rows.y)]), rows)[:, :, 0]
        total = logs @ a + complements @ b - logs.sum() - complements.sum()
        total += rows.count * gammaln(phi) - row_total(_log_gamma(a) + _log_gamma(b), rows)
        return np.where(phi < LARGEST_FOR_LOG_GAMMA, total, np.nan)

    def scores(self, etas: Etas, auxiliary: Array, rows: Observations) -> tuple[Etas, Array]:
        (phi,) = auxiliary
        mean = logistic(etas[0])
        complement = logistic(-etas[0])
        in_a = np.log(rows.y) - digamma(phi * mean)
        in_b = np.log1p(-rows.y) - digamma(phi * complement)
        in_phi = rows.count * digamma(phi) + row_total(mean * in_a + complement * in_b, rows)
        return [weighted(phi * mean * complement * (in_a - in_b), rows)], in_phi[None]


class BetaBinomialKernel(Kernel):
    """A row adds log(B(a + y, b + size - y) / B(a, b)) + log(size choose y), with a and b as in `BetaKernel`."""

    @property
    def relative_cost(self) -> int:
        return 26

    def quick_total(self, etas: Etas, auxiliary: Array, rows: Observations) -> Array:
        (phi,) = auxiliary
        odds = np.exp(etas[0], out=etas[0])
        b = phi / (1 + odds)
        a = b * odds
        failures = rows.size - rows.y
        logs = _log_gamma(a + rows.y) - _log_gamma(a)
        logs += _log_gamma(b + failures) - _log_gamma(b)
        sizes, codes = np.unique(rows.size[:, 0], return_inverse=True)
        repeats = np.bincount(codes, weighted(np.ones_like(rows.y), rows)[:, 0])
        total = row_total(logs, rows) - repeats @ (_log_gamma(phi + sizes[:, None]) - gammaln(phi))
        total += row_total(gammaln(rows.size + 1) - gammaln(rows.y + 1) - gammaln(failures + 1), rows)
        return np.where(phi < LARGEST_FOR_LOG_GAMMA, total, np.nan)

    def scores(self, etas: Etas, auxiliary: Array, rows: Observations) -> tuple[Etas, Array]:
        (phi,) = auxiliary
        a = phi * logistic(etas[0])
        b = phi * logistic(-etas[0])
        in_a = digamma(a + rows.y) - digamma(a)
        in_b = digamma(b + (rows.size - rows.y)) - digamma(b)
        in_phi = row_total((a * in_a + b * in_b) / phi - digamma(phi + rows.size) + digamma(phi), rows)
        return [weighted(a * b / phi * (in_a - in_b), rows)], in_phi[None]


def _log_gamma(x: Array) -> Array:
    """Return log Γ(x) for a positive x, in steps that NumPy vectorises, unlike SciPy's gammaln."""
    if x.min(initial=np.inf) >= LEAST_FOR_STIRLING:
        return _stirling(x)
    # Γ(x + 8) = Γ(x) · x(x + 7) · (x + 1)(x + 6) · (x + 2)(x + 5) · (x + 3)(x + 4), whose pairs differ by constants.
    pair = x * (x + 7)
    product = pair + 6
    product *= pair
    pair += 10
    product *= pair
    pair += 2
    product *= pair
    result = _stirling(x + LEAST_FOR_STIRLING)
    result -= np.log(product, out=product)
    return result


def _stirling(x: Array) -> Array:
    inverse = 1 / x
    squared = inverse * inverse
    result = STIRLING[-1] * squared
    for coefficient in STIRLING[-2:0:-1]:
        result += coefficient
        result *= squared
    result += STIRLING[0]
    result *= inverse
    result += (x - 0.5) * np.log(x)
    result -= x
    result += np.log(2 * np.pi) / 2
    return result
