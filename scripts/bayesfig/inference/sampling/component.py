"""A heavy-tailed approximation of one mode, which whitens the posterior there and proposes points for it.

    x = centre + root · z,    z ~ 0.96 · Student-t(degrees) + 0.04 · a much wider Student-t

An independence sampler sticks wherever the posterior is far above its proposal (Mengersen and Tweedie 1996), so the
wide part keeps every tail within reach (Hesterberg 1995, on defensive mixtures). In many coordinates its proposals are
nearly all refused, so some of the others are stretched along just the few coordinates that may be far from normal.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from math import lgamma, log, pi, sqrt
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array, Generator, row_products, row_sums
from bayesfig.inference.sampling.root import Root
from bayesfig.stats.distributions.functions import softplus

# The degrees of freedom to choose from, from very heavy tails to as good as normal.
DEGREES = (3, 5, 8, 15, 30, 100, 1000)
# The wide part. Its proposals are mostly refused, so its share is about what it costs.
WIDE_SHARE = 0.04
WIDE_DEGREES = 2
WIDE_SCALE = 1.5
# The share of the proposals that are stretched, and by what factor. They free a walker 3 to 6 standard deviations out.
STRETCHED_SHARE = 0.06
STRETCH = 2.0
# One refit narrows an axis by no more than this factor, in case the walkers have not yet spread along it.
MOST_NARROWING = 0.1
# One refit by gradients leaves a precision no lower than this, as a flat or convex stretch would have none.
LEAST_PRECISION = 0.1
# The variance of a whitened gradient about its line, past which the line is not trusted.
ROUGHEST_GRADIENT = 0.5


def _log_student_t(squares: Array, size: int, degrees: float, scale: float) -> Array:
    """Return the log density of a spherical Student-t in `size` dimensions, at these squared radii."""
    spread = degrees * scale**2
    power = (degrees + size) / 2
    constant = lgamma(power) - lgamma(degrees / 2) - size / 2 * log(pi * spread)
    return constant - power * np.log1p(squares / spread)


def _log_mixture(usual: Array, rare: Array, share: float) -> Array:
    """Return the log density of a mixture of two log densities, of which the second has this share."""
    return usual + log(1 - share) + softplus(rare - usual + log(share / (1 - share)))


def _unit_scale(degrees: float) -> float:
    """Return a scale between the one that gives a unit variance and the one that gives a unit curvature."""
    return sqrt(1 - 1.5 / degrees)


def _shrink(estimates: Array, noise: float) -> Array:
    """Shrink estimates towards zero, and all the way if their squares are within the variance of their noise."""
    return estimates * (1 - noise / np.maximum(estimates**2, noise))


def _root_of_correlation(standardised: Array, effective: float) -> Array:
    """Return a root of the points' correlation matrix, with only those eigenvalues that noise would not give.

    Noise alone spreads the eigenvalues over a band around 1 (Marchenko and Pastur 1967).
    """
    count, size = standardised.shape
    variances, axes = np.linalg.eigh(standardised.T @ standardised / count)
    sds = np.sqrt(np.abs(variances))
    is_real = np.abs(sds - 1) > sqrt(size / effective)
    if effective <= 2 * size:  # So few draws leave some directions narrow by chance.
        is_real &= sds > 1
    stretch = np.where(is_real, np.maximum(sds, MOST_NARROWING), 1)
    return (axes * stretch) @ axes.T


@dataclass(frozen=True)
class Component:
    """One part of the proposal. Arrays of points are (point, coordinate)."""

    centre: Array
    root: Root
    degrees: float
    stretched: int = 0  # how many of the first coordinates are stretched

    @cached_property
    def _stretched_axes(self) -> Array:
        """The directions in z that move those coordinates, as orthonormal columns."""
        axes = np.zeros((len(self.centre), self.stretched))
        axes[: len(self.root.joint)] = np.linalg.qr(self.root.joint[: self.stretched].T).Q
        return axes

    def whiten(self, points: Array) -> Array:
        """Return z at these points."""
        return self.root.solve(points - self.centre)

    def unwhiten(self, white: Array) -> Array:
        """Return the points at these z."""
        points = self.root.times(white)
        points += self.centre
        return points

    def whiten_gradient(self, gradients: Array) -> Array:
        """Turn gradients in the points into gradients in z."""
        return self.root.transposed_times(gradients)

    def log_density(self, points: Array) -> Array:
        """Return the normalised log density, as (point,)."""
        return self._log_density_of_white(self.whiten(points))

    def _log_density_of_white(self, white: Array) -> Array:
        squares = row_products(white, white)
        size = len(self.centre)
        scale = _unit_scale(self.degrees)
        main = _log_student_t(squares, size, self.degrees, scale)
        if self.stretched:
            along = white @ self._stretched_axes
            shrunk_squares = squares - (1 - STRETCH**-2) * row_sums(along * along)
            stretched = _log_student_t(shrunk_squares, size, self.degrees, scale) - self.stretched * log(STRETCH)
            main = _log_mixture(main, stretched, STRETCHED_SHARE)
        wide = _log_student_t(squares, size, WIDE_DEGREES, WIDE_SCALE)
        return _log_mixture(main, wide, WIDE_SHARE) - self.root.log_volume

    def draw(self, count: int, rng: Generator) -> tuple[Array, Array]:
        """Return random points, and the log density at each."""
        is_wide = rng.random(count) < WIDE_SHARE
        scales = _unit_scale(self.degrees) * np.sqrt(self.degrees / rng.chisquare(self.degrees, count))
        scales[is_wide] = WIDE_SCALE * np.sqrt(WIDE_DEGREES / rng.chisquare(WIDE_DEGREES, np.count_nonzero(is_wide)))
        white = rng.standard_normal((count, len(self.centre)))
        white *= scales[:, None]
        if self.stretched:
            chosen = np.flatnonzero((rng.random(count) < STRETCHED_SHARE) & ~is_wide)
            white[chosen] += (STRETCH - 1) * (white[chosen] @ self._stretched_axes) @ self._stretched_axes.T
        return self.unwhiten(white), self._log_density_of_white(white)

    def marginal(self, size: int) -> Self:
        """Return the distribution of the first so many coordinates."""
        root = Root.of(np.transpose(np.linalg.qr(self.root.joint[:size].T, mode="r")))
        return replace(self, centre=self.centre[:size], root=root, stretched=min(self.stretched, size))

    def _moved(self, white_centre: Array, change: Root) -> Self:
        """Return the component that has this centre and root in the present z."""
        [centre] = self.unwhiten(white_centre[None])
        return replace(self, centre=centre, root=self.root.after(change))

    def fit_moments(self, points: Array, effective: float) -> Self:
        """Move to the points' mean and covariance, but only as far as `effective` independent draws can vouch for."""
        white = self.whiten(points)
        mean = white.mean(axis=0)
        sds = np.maximum(white.std(axis=0), MOST_NARROWING)
        # The variance of a mean, raised to allow for the largest of many coordinates. A log sd has half as much.
        noise = (1 + log(len(self.centre))) / effective
        stretch = np.exp(_shrink(np.log(sds), noise / 2))
        joint = slice(len(self.root.joint))
        correlation = _root_of_correlation((white[:, joint] - mean[joint]) / sds[joint], effective)
        change = Root(stretch[joint, None] * correlation, np.zeros_like(self.root.slopes), stretch[joint.stop :])
        return self._moved(_shrink(mean, noise), change)

    def fit_gradients(self, points: Array, gradients: Array) -> Self | None:
        """Move to the mean and covariance that the log density's gradients give, or return None if they are not linear.

        For any posterior, the slope of the gradients on the points is minus the inverse covariance (Stein's identity).
        For a nearly normal one they lie close to that line, so a few points tell more than thousands of draws would.
        """
        size = len(self.centre)
        identity = np.eye(size)
        white = self.whiten(points)
        misfit = self.whiten_gradient(gradients) + white  # This is zero for a standard normal.
        mean = white.mean(axis=0)
        mean_misfit = misfit.mean(axis=0)
        white -= mean
        misfit -= mean_misfit
        # A ridge regression, in which the present fit counts for as many points as there are coordinates.
        slopes = np.linalg.solve(white.T @ white + size * identity, white.T @ misfit)
        roughness = (misfit - white @ slopes).var(axis=0).max()
        if not roughness < ROUGHEST_GRADIENT:
            return None
        precisions, axes = np.linalg.eigh(identity - (slopes + slopes.T) / 2)
        change = (axes / np.sqrt(np.maximum(precisions, LEAST_PRECISION))) @ axes.T
        return self._moved(mean + (mean_misfit - mean) @ change @ change, Root.of(change))

    def fit_separate(self, points: Array, gradients: Array) -> Self:
        """Fit each separate coordinate, given the joint ones, by the same identity as in `fit_gradients`."""
        count = len(self.root.joint)
        joint, own = np.hsplit(self.whiten(points), [count])
        in_own = self.whiten_gradient(gradients)[:, count:]
        deviations = own - own.mean(axis=0)
        precisions = -(in_own * deviations).sum(axis=0) / (deviations**2).sum(axis=0)
        precisions = np.fmax(precisions, LEAST_PRECISION)
        design = np.column_stack([np.ones(len(points)), joint])
        ridge = count * np.eye(count + 1)
        fitted = np.linalg.solve(design.T @ design + ridge, design.T @ np.nan_to_num(own + in_own / precisions))
        return self._moved(np.append(np.zeros(count), fitted[0]), Root(np.eye(count), fitted[1:], precisions**-0.5))

    def fit_tails(self, points: Array) -> Self:
        """Take the degrees of freedom under which the points are likeliest."""
        white = self.whiten(points)
        squares = row_products(white, white)

        def log_likelihood(degrees: float) -> float:
            return _log_student_t(squares, len(self.centre), degrees, _unit_scale(degrees)).sum()

        return replace(self, degrees=max(DEGREES, key=log_likelihood))
