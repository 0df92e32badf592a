"""One stage of the transport, whose prior has a single scale.

Given the stages before it, its precision is diagonal in a basis that does not depend on the scales:

    precision = data weight · data + prior weight · prior,    coefficients = basis · (mean + z / √precision)

For a Gaussian outcome the data weight is (sigma₀ / sigma)², and for a group's intercepts the prior weight is 1 / sd².
"""

from typing import NamedTuple, Self

import numpy as np

from bayesfig.core.arrays import Array, row_sums

# Among matrices with a unit diagonal, an eigenvalue below this is rounding error.
LEAST_EIGENVALUE = 1e-15


class Inputs(NamedTuple):
    """What a stage depends on, or else a gradient in that."""

    data_weight: Array  # (point,)
    earlier: Array  # (point, input): the coefficients before the stage, and the response's features
    prior_weight: Array  # (column, column, point): the precision of one level's effects


class Record(NamedTuple):
    """What a stage worked out on the way forward, which its gradient needs. Each is (point, basis vector)."""

    sd: Array
    mean: Array
    rotated: Array  # the stage's coefficients in its basis


class Stage:
    """The map from scores to one span of the coefficients, both as (point, coefficient)."""

    def __init__(self, basis: Array | None, precisions: Array, linear: Array, prior_linear: Array) -> None:
        """Take the basis, or None for the coefficients themselves, and what the data and the prior are in it.

        `precisions` is (the data's and the prior's, basis vector), and `linear` is (input, basis vector).
        """
        self.basis = basis
        self.precisions = precisions
        self.linear = linear
        self.prior_linear = prior_linear

    @classmethod
    def diagonalising(cls, data: Array, linear: Array, root: Array, prior: Array, prior_linear: Array) -> Self:
        """Take the precision and the linear term of the data and of the prior, each at a weight of 1.

        `linear` is (input, coefficient), and `root` is a root of the covariance at the anchor.
        """
        basis = root @ np.linalg.eigh(root.T @ data @ root).eigenvectors
        precisions = np.array([_diagonal(data, basis), _diagonal(prior, basis)])
        return cls(basis, precisions, linear @ basis, prior_linear @ basis)

    @classmethod
    def by_level(cls, data: Array, linear: Array) -> Self:
        """Take the data's precision of each level, which no row joins to another, and their linear term."""
        precisions = np.array([np.maximum(data, 0), np.ones(len(data))])
        return cls(None, precisions, linear, np.zeros(len(data)))

    def _conditional(self, inputs: Inputs) -> tuple[Array, Array]:
        """Return the sd and the mean along each basis vector."""
        variance = np.column_stack([inputs.data_weight, inputs.prior_weight[0, 0]]) @ self.precisions
        np.reciprocal(variance, out=variance)
        mean = (inputs.data_weight[:, None] * inputs.earlier) @ self.linear
        mean += self.prior_linear
        mean *= variance
        return np.sqrt(variance, out=variance), mean

    def forward(self, scores: Array, inputs: Inputs) -> Record:
        """Overwrite the scores with the coefficients."""
        sd, mean = self._conditional(inputs)
        rotated = scores * sd
        rotated += mean
        scores[:] = out_of_basis(rotated, self.basis)
        return Record(sd, mean, rotated)

    def inverse(self, coefficients: Array, inputs: Inputs) -> Array:
        """Return the scores of these coefficients."""
        sd, mean = self._conditional(inputs)
        if self.basis is not None:
            coefficients = np.linalg.solve(self.basis, coefficients.T).T
        return (coefficients - mean) / sd

    def log_jacobian(self, record: Record) -> Array:
        """Return log |d coefficients / dz| up to a constant, as (point,)."""
        return row_sums(np.log(record.sd))

    def backward(self, gradient: Array, inputs: Inputs, record: Record) -> Inputs:
        """Overwrite a gradient in the coefficients with that in the scores, and return that in the inputs."""
        sd, mean, rotated = record
        in_scores = along_basis(gradient, self.basis) * sd
        gradient[:] = in_scores
        in_mean = np.multiply(in_scores, sd, out=in_scores)
        in_weighted = in_mean @ self.linear.T
        in_precision = mean + rotated
        in_precision *= in_mean
        in_precision += sd * sd
        in_data_weight, in_prior_weight = self.precisions @ in_precision.T / -2
        in_data_weight += np.vecdot(in_weighted, inputs.earlier)
        return Inputs(in_data_weight, inputs.data_weight[:, None] * in_weighted, in_prior_weight[None, None])


def out_of_basis(vectors: Array, basis: Array | None) -> Array:
    """Return the coefficients that these amounts of each basis vector add up to. The last axis is theirs."""
    if basis is None:
        return vectors
    return vectors @ basis.T


def along_basis(values: Array, basis: Array | None) -> Array:
    """Return the products of values, whose last axis is the coefficients', with each basis vector."""
    if basis is None:
        return values
    return values @ basis


def inverse_root(precision: Array) -> Array:
    """Return a matrix whose product with its transpose is the inverse of this one, even if that is nearly singular.

    There may be a stack of them.
    """
    scale = np.linalg.diagonal(precision)[..., None] ** -0.5
    sizes, axes = np.linalg.eigh(precision * scale * scale.mT)
    return scale * axes / np.sqrt(np.maximum(sizes[..., None, :], LEAST_EIGENVALUE))


def _diagonal(matrix: Array, basis: Array) -> Array:
    return np.maximum(np.einsum("ij,ij->j", basis, matrix @ basis), 0)
