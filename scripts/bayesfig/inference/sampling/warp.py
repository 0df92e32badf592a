"""Straightening skewed and heavy-tailed coordinates, such as the log of an sd that may be near zero.

    x = centre ± width · ((1 + |u|)^power - 1) / power,    u = (y - centre) / width

This is the transformation of Yeo and Johnson (2000), with a power of its own for each side. A power of 1 changes
nothing. The powers are chosen so that the quantiles of y are nearly normal, which is what the proposal can fit.
"""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import ndtr

from bayesfig.core.arrays import Array, row_sums
from bayesfig.inference.target import Target, evaluate_stack

# The quantiles of some of the coordinates, by index, at the standard scores `SCORES`.
Quantiles = dict[int, Array]
# These go as far out as the draws of a warm-up can show.
SCORES = np.linspace(-2.5, 2.5, 11)
MEDIAN = len(SCORES) // 2
# The centre is a weighted mean of the three middle quantiles, which is steadier than the median alone.
CENTRE_WEIGHTS = (0.1, 0.8, 0.1)
# The width, in standard deviations. Within it a warp is mild, so it bends the tails and spares the middle.
WIDTH = 2.0
# The pairs of powers (below, above) to choose from, from tails that end in a wall to those of a Cauchy.
POWERS = np.array(list(product([0.15, 0.3, 0.5, 0.75, 1, 1.25, 1.5, 1.8, 2.1, 2.5, 3, 3.6, 4.4, 5.5, 7], repeat=2)))

# Where a profile is evaluated, in standard deviations: closely near the mode, and out to 20. It is integrated finely.
PROFILE = 2 * np.sinh(np.linspace(-3, 3, 25))
FINE_PROFILE = np.linspace(PROFILE[0], PROFILE[-1], 801)
# A product with this matrix interpolates a profile by a cubic spline.
SPLINE = CubicSpline(PROFILE, np.eye(len(PROFILE)))(FINE_PROFILE).T
# A fall in log density past this holds no mass, and would make the spline ring.
DEEPEST_FALL = 50
# A profile is skewed if its outermost quantiles are lopsided by this many standard deviations.
LEAST_LOPSIDED = 0.25
# A profile counts for this many independent draws: it has no noise, but it is not quite the marginal.
PROFILE_WORTH = 1000
# Draws are not normal if their skewness or kurtosis gives a chi-square past this, which chance does once in 600 times.
LEAST_CHI_SQUARE = 10
# The variance of the skewness of n normal draws is 6 / n. That of the kurtosis, 24 / n, is raised for its long tail.
SKEWNESS_VARIANCE = 6
KURTOSIS_VARIANCE = 60
# This stands in for a spread of zero, and can still be squared.
TINY = 1e-150


def profile_quantiles(target: Target) -> Quantiles:
    """Return the quantiles of those coordinates that look skewed on a line through the mode.

    Along each coordinate's line, the others follow as they would under the normal approximation.
    """
    mode = target.modes[0]
    rows = mode.root[: target.skewed + target.lopsided]
    directions = (rows / np.linalg.norm(rows, axis=1, keepdims=True)) @ mode.root.T
    values = evaluate_stack(target.log_density, mode.centre + PROFILE[:, None] * directions[:, None])
    # A line may rise a little above the mode, and the log of the fall is smoother than the fall.
    falls = np.clip(mode.log_density + 1 - values, 0, DEEPEST_FALL)
    densities = np.exp(-np.expm1(np.log1p(falls) @ SPLINE))
    found = {}
    for index, cumulative in enumerate(densities.cumsum(axis=1)):
        quantiles = np.interp(ndtr(SCORES), cumulative / cumulative[-1], FINE_PROFILE)
        if abs(quantiles[0] + quantiles[-1] - 2 * quantiles[MEDIAN]) > LEAST_LOPSIDED:
            found[index] = mode.centre[index] + directions[index, index] * quantiles
    return found


def sample_quantiles(points: Array, effective: float, profiles: Quantiles) -> Quantiles:
    """Return the quantiles of the profiled coordinates, and of any others that are clearly not normal.

    `points` is (point, coordinate), and is worth `effective` independent draws.
    """
    count, size = points.shape
    standardised = points.T.copy()
    standardised -= standardised.mean(axis=1, keepdims=True)
    standardised /= np.maximum(standardised.std(axis=1, keepdims=True), TINY)
    squares = standardised * standardised
    skewness = np.vecdot(squares, standardised) / count
    kurtosis = np.vecdot(squares, squares) / count - 3
    chi_square = effective * np.maximum(skewness**2 / SKEWNESS_VARIANCE, kurtosis**2 / KURTOSIS_VARIANCE)
    not_normal = np.flatnonzero(chi_square > LEAST_CHI_SQUARE + 2 * np.log(size))
    ranks = (ndtr(SCORES) * count).astype(int)
    trust = effective / (effective + PROFILE_WORTH)
    found = {}
    for index in sorted({*not_normal.tolist(), *profiles}):
        sampled = np.sort(points[:, index])[ranks]
        found[index] = trust * sampled + (1 - trust) * profiles.get(index, sampled)
    return found


def _bend(u: Array, powers: Array) -> Array:
    raised = np.exp(powers * np.log(1 + np.abs(u)))  # This is quicker than a power.
    return np.copysign((raised - 1) / powers, u)


# The quantiles that each pair of powers gives a normal y, as (pair, score).
SHAPES = _bend(SCORES / WIDTH, np.where(SCORES > 0, POWERS[:, 1:], POWERS[:, :1]))


@dataclass(frozen=True)
class Warp:
    """A warp of some of the coordinates. The points x and y are (point, coordinate)."""

    indices: Array  # of the coordinates that it changes
    centre: Array
    width: Array
    powers: Array  # (side, changed coordinate)

    @classmethod
    def through(cls, known: Quantiles) -> Self:
        """Return the warp that comes closest to these quantiles, by weighted least squares."""
        indices = np.array(list(known), int)
        quantiles = np.reshape(list(known.values()), (-1, len(SCORES))).T
        centre = CENTRE_WEIGHTS @ quantiles[MEDIAN - 1 : MEDIAN + 2]
        # A quantile is less certain the further out it is, and the thinner the draws are there.
        spacing = np.maximum(np.gradient(quantiles, axis=0), TINY)
        weights = np.exp(-(SCORES[:, None] ** 2) / 3) / spacing**2
        products = SHAPES @ (weights * (quantiles - centre))
        widths = products / (SHAPES**2 @ weights)
        best = (widths * products).argmax(axis=0)
        width = widths[best, np.arange(len(indices))]
        usable = width > 0
        return cls(indices[usable], centre[usable], width[usable], POWERS[best[usable]].T)

    def _standardise(self, points: Array) -> tuple[Array, Array]:
        """Return u for the changed coordinates, and the power on the side where each lies."""
        u = (points[:, self.indices] - self.centre) / self.width
        below, above = self.powers
        return u, below + (u > 0) * (above - below)  # With signs at random, this is much faster than `np.where`.

    def _replace(self, points: Array, u: Array) -> Array:
        changed = points.copy()
        changed[:, self.indices] = self.centre + self.width * u
        return changed

    def forward(self, y: Array) -> Array:
        """Return x at these y."""
        if not self.indices.size:
            return y
        u, powers = self._standardise(y)
        return self._replace(y, _bend(u, powers))

    def inverse(self, x: Array) -> Array:
        """Return y at these x."""
        if not self.indices.size:
            return x
        bent, powers = self._standardise(x)
        distance = np.expm1(np.log1p(powers * np.abs(bent)) / powers)
        return self._replace(x, np.copysign(distance, bent))

    def log_jacobian(self, y: Array) -> Array | float:
        """Return log |dx / dy| at each point."""
        if not self.indices.size:
            return 0.0
        u, powers = self._standardise(y)
        return row_sums((powers - 1) * np.log(1 + np.abs(u)))

    def pull_back(self, y: Array, gradient: Array) -> Array:
        """Overwrite a log density's gradient in x with that of the same distribution in y, and return it."""
        u, powers = self._standardise(y)
        base = 1 + np.abs(u)
        gradient[:, self.indices] *= base ** (powers - 1)
        gradient[:, self.indices] += (powers - 1) * np.sign(u) / (base * self.width)
        return gradient
