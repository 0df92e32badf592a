"""The mode and the HDI's place, from a smooth fit to the whole body of some draws.

    log density = a polynomial in the stretched value

A kernel estimate's peak and the shortest window each depend on the few draws nearest to them, so their error falls only
as the cube root of the number of draws. A polynomial uses all the draws, and its error falls as the square root. It is
fitted to a histogram by Poisson regression, which is Lindsey's method: Efron and Tibshirani (1996), "Using specially
designed exponential families for density estimation". It is used only if it fits the counts to within their noise.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre
from scipy.special import chdtri

from bayesfig.core.arrays import Array
from bayesfig.stats.summaries.kde import Stretch

# This share of the draws at each end is left out, as the bins there would be nearly empty.
LEFT_OUT = 0.002
BINS = 48
# The lowest degree that fits is taken. A quartic has a skew and tails of its own.
DEGREES = (4, 6, 8)
BASES = {degree: legendre.legvander((2 * np.arange(BINS) + 1) / BINS - 1, degree) for degree in DEGREES}
# A fit is refused if counts that came from it would lie as far from it only this rarely.
SIGNIFICANCE = 0.002
# From a fit to the logs of the counts, Newton's method has settled after this many steps.
NEWTON_STEPS = 3
# With fewer effective draws than this, the counts could not show that a fit is wrong.
FEWEST_DRAWS = 400
# The density is searched at this many points, which are a thousandth of an sd apart.
SEARCHED = 6001
# The slope and the curvature at the peak are taken over this many of those points to each side.
CHORD = 20


@dataclass(frozen=True)
class LogPolynomial:
    """A fitted density. The polynomial's variable runs from -1 to 1 as the stretched value runs across `span`."""

    stretch: Stretch
    span: tuple[float, float]
    coefficients: Array  # of Legendre polynomials
    information: Array  # the inverse of the coefficients' covariance

    def log_density(self, x: Array) -> Array:
        """Return the log density at each `x`, but for a constant."""
        stretched = self.stretch.apply(x)
        return legendre.legval(self._scaled(stretched), self.coefficients) - np.log(np.cosh(stretched))

    def peak(self) -> tuple[float, float] | None:
        """Return the mode and its standard error, or None if the density is highest at an end of the span."""
        x = self.stretch.undo(np.linspace(*self.span, SEARCHED))
        heights = self.log_density(x)
        top = int(heights.argmax())
        if not CHORD <= top < SEARCHED - CHORD:
            return None
        # The peak moves by the error of the slope there, divided by the curvature.
        around = [top - CHORD, top, top + CHORD]
        basis = legendre.legvander(self._scaled(self.stretch.apply(x[around])), len(self.coefficients) - 1)
        rise = basis[2] - basis[0]
        rise_error = np.sqrt(rise @ np.linalg.pinv(self.information, hermitian=True) @ rise)
        bend = -np.diff(heights[around], 2)[0]
        step = (x[around[2]] - x[around[0]]) / 2
        return float(x[top]), float(step * rise_error / (2 * bend))

    def level_window(self, lowers: Array, uppers: Array) -> int | None:
        """Return which of some ascending windows has the same density at both ends, or None if it is not one alone."""
        low, high = self.stretch.undo(np.array(self.span))
        inside = np.flatnonzero((lowers >= low) & (uppers <= high))
        is_past = self.log_density(lowers[inside]) >= self.log_density(uppers[inside])
        changes = np.flatnonzero(np.diff(is_past))
        if len(changes) != 1 or is_past[0]:
            return None
        return int(inside[changes[0] + 1])

    def _scaled(self, stretched: Array) -> Array:
        low, high = self.span
        return (2 * stretched - low - high) / (high - low)


def fit(ordered: Array, stretch: Stretch, ess: float) -> LogPolynomial | None:
    """Return the simplest fit that explains sorted draws with this effective sample size, or None if none does."""
    left_out = int(LEFT_OUT * len(ordered))
    low, high = stretch.apply(ordered[[left_out, -1 - left_out]])
    if ess < FEWEST_DRAWS or low == high:
        return None
    edges = stretch.undo(np.linspace(low, high, BINS + 1))
    # Correlated draws are scaled down to the counts of independent ones that would be as noisy.
    counts = np.diff(np.searchsorted(ordered, edges)) * ess / len(ordered)

    for degree, basis in BASES.items():
        coefficients, expected = _poisson_regression(basis, counts)
        misfit = np.sum((counts - expected) ** 2 / expected)
        if misfit <= chdtri(BINS - degree - 1, SIGNIFICANCE):
            return LogPolynomial(stretch, (low, high), coefficients, basis.T * expected @ basis)
    return None


def _poisson_regression(basis: Array, counts: Array) -> tuple[Array, Array]:
    """Return the coefficients and the expected counts, by iteratively reweighted least squares."""
    expected = counts + 0.5
    for _ in range(1 + NEWTON_STEPS):
        working = np.log(expected) + (counts - expected) / expected
        weighted = basis.T * expected
        coefficients = np.linalg.solve(weighted @ basis, weighted @ working)
        # The limits keep a fit that is running away finite. It is then refused.
        expected = np.exp(np.clip(basis @ coefficients, -5, np.log(counts.sum() + 1)))
    return coefficients, expected
