"""One stage of the transport, for a group term whose columns are correlated.

Any rotation of the levels leaves their prior as it is. In a basis in which the data hardly join one vector to another,
each has a small precision matrix of its own, over the term's columns:

    precision = data weight · data + the inverse of the covariance = L·L',    effects = L'⁻¹ · (L⁻¹ · linear + z)

So the map follows every sd and correlation, however near 0 or ±1. The basis is the levels themselves, but for the few
patterns that the fixed effects can mimic, such as all the levels moving together, of which the data say little.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import qr

from bayesfig.core.arrays import Array, row_sums
from bayesfig.models.regression import triangles
from bayesfig.models.regression.accelerated.stage import Inputs, along_basis, out_of_basis
from bayesfig.stats.distributions.functions import finite_log

# A pattern of levels is mimicked if it has less than this share of the precision that its levels have one by one.
MIMICKED = 0.3
# The columns' patterns are unit vectors. One is new if it lies at least about this far from the others.
NEW_PATTERN = 0.3
# A variance of the scores outside this range is rounding error, from a precision that is all but singular.
SCORE_VARIANCES = (1e-4, 1e4)


class BlockRecord(NamedTuple):
    """What the stage worked out on the way forward. Each array ends in (point, basis vector)."""

    lower: triangles.Cholesky
    white_mean: Array  # L⁻¹ · linear, as (column, ...)
    scores: Array  # (column, ...)


class BlockStage:
    """The map from scores to a term's effects, both as (point, coefficient), with each column's levels in turn."""

    def __init__(self, basis: Array | None, blocks: Array, linear: Array) -> None:
        """Take the basis, or None for the levels themselves, and the data's precision and linear term in it.

        `blocks` is (basis vector, column, column), and `linear` is (input, coefficient).
        """
        self.basis = basis
        self.columns = blocks.shape[1]
        sizes, axes = np.linalg.eigh(blocks)
        self.data = np.ascontiguousarray(np.einsum("jac,jc,jbc->abj", axes, np.maximum(sizes, 0), axes))
        self._data_and_ones = np.stack([self.data, np.ones_like(self.data)], axis=2)
        self.linear = np.ascontiguousarray(self._by_column(linear))
        self.score_root: Array | None = None  # of the scores' covariance at the anchor, if they are correlated

    @classmethod
    def nearly_diagonalising(cls, data: Array, linear: Array, root: Array, prior_weight: Array) -> Self:
        """Take the data's precision and linear term, and the anchor's prior weight and a root of its covariance."""
        columns = len(prior_weight)
        levels = len(data) // columns
        basis = _level_basis(data.reshape(columns, levels, columns, levels))
        rotation = np.kron(np.eye(columns), basis)
        rotated = rotation.T @ data @ rotation
        own = np.kron(np.ones((columns, columns)), np.eye(levels))
        # What joins the basis vectors is kept in the linear term, at its value for the anchor's mean.
        anchor_mean = linear @ root @ root.T @ rotation
        stage = cls(basis, own_blocks(rotated, columns), linear @ rotation - anchor_mean @ (rotated * (1 - own)))

        scores = stage.inverse(root.T, Inputs(np.ones(len(root)), np.zeros((len(root), len(linear))), prior_weight))
        variances, axes = np.linalg.eigh(scores.T @ scores)
        stage.score_root = (axes * np.sqrt(variances.clip(*SCORE_VARIANCES))) @ axes.T
        return stage

    def _by_column(self, values: Array) -> Array:
        """Return a view of (point, coefficient) as (column, point, level)."""
        return values.reshape(len(values), self.columns, -1).swapaxes(0, 1)

    def _conditional(self, inputs: Inputs) -> tuple[triangles.Cholesky, Array]:
        """Return L, and the linear term."""
        # A matrix product is much quicker than broadcasting over so short a last axis.
        weights = np.stack(np.broadcast_arrays(inputs.data_weight, inputs.prior_weight), axis=-1)
        precision = weights @ self._data_and_ones
        return triangles.Cholesky.of(precision), (inputs.data_weight[:, None] * inputs.earlier) @ self.linear

    def forward(self, scores: Array, inputs: Inputs) -> BlockRecord:
        """Overwrite the scores with the effects."""
        lower, linear = self._conditional(inputs)
        white_mean = lower.solve(linear)
        by_column = self._by_column(scores).copy()
        self._by_column(scores)[:] = out_of_basis(lower.solve_transposed(white_mean + by_column), self.basis)
        return BlockRecord(lower, white_mean, by_column)

    def inverse(self, coefficients: Array, inputs: Inputs) -> Array:
        """Return the scores of these effects."""
        lower, linear = self._conditional(inputs)
        white = lower.multiply_transposed(along_basis(self._by_column(coefficients), self.basis))
        return np.hstack(list(white - lower.solve(linear)))

    def log_jacobian(self, record: BlockRecord) -> Array:
        """Return log |d effects / dz| up to a constant, as (point,)."""
        return row_sums(np.log(record.lower.reciprocals.prod(axis=0)))

    def backward(self, gradient: Array, inputs: Inputs, record: BlockRecord) -> Inputs:
        """Overwrite a gradient in the effects with that in the scores, and return that in the inputs.

        The derivative of a Cholesky factor is that of Murray (2016), "Differentiation of the Cholesky decomposition".
        """
        lower, white_mean, scores = record
        whitening = lower.inverse()
        in_scores = triangles.times(whitening, along_basis(self._by_column(gradient), self.basis))
        self._by_column(gradient)[:] = in_scores
        in_linear = triangles.transposed_times(whitening, in_scores)
        in_weighted = (in_linear @ self.linear.mT).sum(axis=0)

        identity = np.eye(self.columns)[:, :, None, None]
        lower_half = np.tri(self.columns)[:, :, None, None] - identity / 2
        white = (white_mean[:, None] + lower_half * scores[:, None]) * in_scores + identity / 2
        half_way = np.einsum("ij...,jk...->ik...", white, whitening)
        in_precision = -np.einsum("ji...,jk...->ik...", whitening, half_way)
        in_data_weight = np.einsum("abij,abj->i", in_precision, self.data) + np.vecdot(in_weighted, inputs.earlier)
        in_prior_weight = in_precision @ np.ones(self.data.shape[-1])
        return Inputs(in_data_weight, inputs.data_weight[:, None] * in_weighted, in_prior_weight)


def own_blocks(data: Array, columns: int) -> Array:
    """Return each level's own part of a (coefficient, coefficient) precision, as (level, column, column)."""
    levels = len(data) // columns
    return np.einsum("ajbj->jab", data.reshape(columns, levels, columns, levels))


def _level_basis(data: Array) -> Array:
    """Return an orthonormal basis (level, vector), given the data's precision (column, level, column, level)."""
    levels = data.shape[1]
    patterns = []
    for own in np.einsum("ajak->ajk", data):
        is_informed = np.diag(own) > np.finfo(float).eps * np.abs(own).max()
        scale = np.where(is_informed, np.abs(np.diag(own)), np.inf) ** -0.5
        shares, axes = np.linalg.eigh(own * scale * scale[:, None] + np.diag(~is_informed))
        patterns.append(np.linalg.qr(scale[:, None] * axes[:, shares < MIMICKED]).Q)
    axes, lengths, _ = np.linalg.svd(np.hstack(patterns), full_matrices=False)
    mimicked = axes[:, lengths > NEW_PATTERN]
    # Each pattern takes the place of one level, and the others are turned as little as will make them orthogonal to it.
    # That level is then spread over them all and is treated as they are, so it should be like them.
    remainder = np.eye(levels) - mimicked @ mimicked.T
    _, order = qr(mimicked.T * _typicality(np.einsum("ajaj->aj", data)), mode="r", pivoting=True)
    left, _, right = np.linalg.svd(remainder[:, np.sort(order[mimicked.shape[1] :])], full_matrices=False)
    return np.hstack([mimicked, left @ right])


def _typicality(precisions: Array) -> Array:
    """Return a weight for each level, which is 1 if its precisions (column, level) are the median ones, or less."""
    logs = finite_log(np.abs(precisions))
    distances = np.abs(logs - np.median(logs, axis=1, keepdims=True)).sum(axis=0)
    return 1 / (1 + distances)
