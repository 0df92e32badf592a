"""The normal distribution of the dense coordinates and of one block, given everything else, under the stand-in.

    dense = mean(outer) + S⁻ᵀ · dense scores
    a level's effects = L⁻ᵀ · (L⁻¹ · pull(dense) + its scores)

L is the Cholesky factor of one level's precision, and S that of the dense coordinates' with the block integrated out.
Where the stand-in is exact, the scores are standard normal whatever the outer coordinates are. A move of those, or of
the dense scores, that leaves the levels' scores alone is then a move with the block integrated out. That is the
collapsed Gibbs sampler of Papaspiliopoulos, Roberts and Zanella (2020), "Scalable inference for crossed random effects
models".
"""

from functools import cached_property

import numpy as np

from bayesfig.core.arrays import CELLS_IN_CACHE, Array
from bayesfig.models.regression.levelwise import likelihood
from bayesfig.models.regression.levelwise.layout import Block
from bayesfig.models.regression.levelwise.point import Point
from bayesfig.models.regression.levelwise.quadratic import Quadratic
from bayesfig.models.regression.triangles import Cholesky

# Where a precision is not positive definite, its eigenvalues are made positive, and at least this share of the largest.
LEAST_EIGENVALUE = 1e-12
# The residual sum of squares is a difference. Below this share of its parts it is rounding error, and might be
# negative.
LEAST_RESIDUAL_SHARE = 1e-13


class Conditional:
    """The stand-in as a function of the columns and of one block, with the other blocks held where `coordinates` are.

    `slopes` is (walker, effect), `dense_slopes` is (walker, column) and `height` is (walker,).
    """

    def __init__(self, quadratic: Quadratic, block: Block, coordinates: Array) -> None:
        self.quadratic = quadratic
        self.block = block
        self.slopes = quadratic.slopes[block][None]
        self.dense_slopes = quadratic.dense_slopes[None]
        self.height = np.full(len(coordinates), quadratic.height)
        others = [other for other in quadratic.layout.blocks if other is not block]
        for index, other in enumerate(others):
            effects = coordinates[:, other.span]
            self.slopes = self.slopes - (quadratic.between[block, other] @ effects.T).T
            self.dense_slopes = self.dense_slopes - effects @ quadratic.with_dense[other].T
            if not quadratic.layout.is_normal:
                continue
            self.height += effects @ quadratic.slopes[other] - self._squares(other, coordinates) / 2
            for earlier in others[:index]:
                coupling = (quadratic.between[earlier, other] @ effects.T).T
                self.height -= np.vecdot(coordinates[:, earlier.span], coupling)

    def _squares(self, block: Block, coordinates: Array) -> Array:
        effects = block.effects(coordinates)
        weighted = self.quadratic.within[block][:, :, None] * effects
        return np.vecdot(weighted, effects[:, None]).sum(axis=(0, 1))

    def log_likelihoods(self, point: Point) -> Array:
        """Return the true log likelihood as (walker, row), or for normal noise only its total, as (walker, 1)."""
        quadratic = self.quadratic
        layout = quadratic.layout
        if not layout.is_normal:
            return likelihood.log_likelihoods(point)
        columns = point.columns - quadratic.origin
        effects = point.coordinates[:, self.block.span]
        mean_slopes = self.dense_slopes - columns @ quadratic.dense / 2 - effects @ quadratic.with_dense[self.block].T
        total = self.height + np.vecdot(mean_slopes, columns) + np.vecdot(self.slopes, effects)
        squares = self._squares(self.block, point.coordinates)
        total -= squares / 2
        total[-total < LEAST_RESIDUAL_SHARE * squares] = -np.inf
        normaliser = layout.observation_count * np.log(point.noise_precision) / 2
        return (point.noise_precision * total + normaliser)[:, None]


class Transport:
    """The map from scores to coordinates, at a point's outer ones. The levels' scores are (column, walker, level)."""

    def __init__(self, conditional: Conditional, point: Point) -> None:
        self.conditional = conditional
        self.point = point
        self.layout = point.layout
        self.block = conditional.block
        self.quadratic = conditional.quadratic
        self._weight = point.noise_precision[:, None]
        precision = self.quadratic.within[self.block][:, :, None] * self._weight
        precision += point.precision(self.block)
        self.levels = Cholesky.of(precision)

    def _whitened(self, slopes: Array) -> Array:
        """Return L⁻¹ times slopes of the stand-in, which are (walker, effect)."""
        by_column = slopes.reshape(len(slopes), -1, self.block.levels).swapaxes(0, 1)
        return self.levels.solve(by_column * self._weight)

    def level_centres(self) -> Array:
        """Return L⁻¹ · pull at the point's columns. Adding the levels' scores to it gives Lᵀ · effects."""
        columns = self.point.columns - self.quadratic.origin
        return self._whitened(self.conditional.slopes - np.dot(columns, self.quadratic.with_dense[self.block]))

    def level_scores(self) -> Array:
        """Return the scores of the point's effects."""
        return self.levels.multiply_transposed(self.block.effects(self.point.coordinates)) - self.level_centres()

    @cached_property
    def _dense_normal(self) -> tuple[Array, Array]:
        """The factor S, as (walker, dense, dense), and Sᵀ · (mean - origin), as (walker, dense)."""
        precision, slopes = self._integrate_out_levels()
        self._add_priors(precision, slopes)
        count = self.layout.bounded.stop - self.layout.bounded.start
        bounded = self.point.columns[:, :count] - self.quadratic.origin[:count]
        slopes = slopes[:, count:] - np.matvec(precision[:, count:, :count], bounded)
        factor = _factor(precision[:, count:, count:])
        return factor, np.linalg.solve(factor, slopes[..., None])[..., 0]

    def _integrate_out_levels(self) -> tuple[Array, Array]:
        """Return the Schur complement, (walker, column, column), and the slopes that go with it, (walker, column)."""
        weight = self._weight
        means = self.levels.solve_transposed(self._whitened(self.conditional.slopes))
        slopes = means.swapaxes(0, 1).reshape(len(weight), -1) @ self.quadratic.with_dense[self.block].T
        precision = weight[..., None] * (self.quadratic.dense - weight[..., None] * self._explained())
        return precision, weight * (self.conditional.dense_slopes - slopes)

    def _explained(self) -> Array:
        """Return the part of the columns' curvature that the levels account for, as (walker, column, column)."""
        alike = self.quadratic.alike[self.block]
        if alike:
            return alike.explained(self.levels)
        couplings = self.quadratic.couplings(self.block)
        columns = couplings.shape[1]
        explained = np.empty((len(self._weight), columns, columns))
        at_once = max(1, 2 * CELLS_IN_CACHE // max(couplings.size, 1))
        for start in range(0, len(explained), at_once):
            walkers = slice(start, start + at_once)
            whitened = self.levels[walkers, None].solve(couplings[:, None])  # (block column, walker, column, level)
            explained[walkers] = (whitened @ whitened.mT).sum(axis=0)
        return explained

    def _add_priors(self, precision: Array, slopes: Array) -> None:
        precision += np.diag(self.quadratic.prior_precisions)
        slopes += self.quadratic.prior_slopes
        for each in self.layout.small:
            positions = self.layout.among_columns(each.span).reshape(-1, len(each.term.levels))
            own = self.point.spreads[each].precision
            precision[:, positions[:, None], positions] += own[..., None]
            slopes[:, positions] -= own @ self.quadratic.origin[positions]

    @property
    def _dense_origin(self) -> Array:
        return self.quadratic.origin[self.layout.bounded.stop - self.layout.bounded.start :]

    def dense_scores(self) -> Array:
        """Return the scores of the point's dense coordinates, as (walker, dense)."""
        factor, centre = self._dense_normal
        return np.vecmat(self.point.coordinates[:, self.layout.dense] - self._dense_origin, factor) - centre

    def place_dense(self, dense_scores: Array) -> None:
        """Give the point the dense coordinates that have these scores."""
        factor, centre = self._dense_normal
        change = np.linalg.solve(factor.mT, (centre + dense_scores)[..., None])[..., 0]
        self.point.coordinates[:, self.layout.dense] = self._dense_origin + change

    def place_levels(self, level_scores: Array) -> None:
        """Give the point the effects that have these scores, at its dense coordinates."""
        effects = self.block.effects(self.point.coordinates)
        effects[:] = self.levels.solve_transposed(self.level_centres() + level_scores)

    def log_jacobian(self) -> Array:
        """Return log |d coordinates / d scores|, as (walker,)."""
        factor, _ = self._dense_normal
        of_levels = np.log(self.levels.reciprocals.prod(axis=0)).sum(axis=1)
        return of_levels - np.log(np.diagonal(factor, axis1=1, axis2=2)).sum(axis=1)


def _factor(precisions: Array) -> Array:
    """Return the Cholesky factor of each matrix, or of a positive definite one like it. No matrix affects another."""
    try:
        return np.linalg.cholesky(precisions)
    except np.linalg.LinAlgError:
        if len(precisions) > 1:
            return np.concatenate([_factor(each[None]) for each in precisions])
    [precision] = precisions
    sizes = np.sqrt(np.abs(np.diag(precision)))
    scaled = precision / np.outer(sizes, sizes)
    if not np.isfinite(scaled).all():
        return np.full(precisions.shape, np.nan)
    values, vectors = np.linalg.eigh(scaled)
    values = np.maximum(np.abs(values), LEAST_EIGENVALUE * np.abs(values).max())
    return (sizes[:, None] * np.linalg.cholesky((vectors * values) @ vectors.T))[None]
