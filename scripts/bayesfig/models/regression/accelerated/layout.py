"""A regression's parameters, rearranged and rescaled for computing.

    coefficients = [those with bounds, each stage of pooled effects, the unbounded ones rotated, each large stage]
    scales       = [the family's auxiliary scalars, the gaps between thresholds, the sds, the partial correlations]
    outer        = [coefficients with bounds, scales that are not constants]

The coefficients are those of all the linear predictors together. The outer parameters are the few that are sampled as
they are, and the other, inner coefficients are standardised given them.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag

from bayesfig.core.arrays import Array
from bayesfig.inference.bounds import Bounds
from bayesfig.models.regression.accelerated.design import Design
from bayesfig.models.regression.accelerated.fixed_part import FixedPart
from bayesfig.models.regression.accelerated.ordering import GAP_PRIOR, Ordering
from bayesfig.models.regression.accelerated.pooling import Pooling, Vector
from bayesfig.models.regression.families.auxiliary import Auxiliary
from bayesfig.models.regression.structure import Structure
from bayesfig.stats.distributions import Distribution, Independent

# Up to this many levels, a product with a grouping's indicator columns is quicker than a sparse one, if they are short
# enough to stay in the processor's cache.
MOST_DENSE_LEVELS = 48
MOST_DENSE_CELLS = 500_000


class Given(NamedTuple):
    """The scales in the form in which the coefficients depend on them, or else a gradient in that form."""

    auxiliary: Array  # (parameter, point): the family's scalars, and then the gaps between thresholds
    weights: list[Array]  # each stage's prior weight, as (column, column, point); that of the last, unbounded one is 1


class Layout:
    """Where each parameter sits. Coefficients are (point, coefficient), and scales are (scale, point).

    The structure's priors must be independent. `spans` holds the place of each stage of pooled effects, and then that
    of the unbounded coefficients. `parts`, `fixed_positions` and `designs` have an entry for each linear predictor.
    `rough_coefficients` is a least-squares fit, and `noise` its residual sd.
    """

    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        self.ordering = Ordering(structure) if structure.thresholds else None
        self._fit_roughly()
        self._place_coefficients()
        self._place_scales()
        self.designs = [self._design(index) for index in range(len(self.parts))]

    def _fit_roughly(self) -> None:
        """Fit the first predictor to the linked outcome, and each other one to its parameter's typical value."""
        structure = self.structure
        rows = structure.observations
        first, *others = structure.predictors
        matrix = first.fixed.matrix
        priors = first.named(first.fixed.priors)
        if self.ordering:
            matrix = np.hstack([matrix, -np.ones_like(rows.y)])
            priors[self.ordering.middle_name] = self.ordering.prior
            response = -self.ordering.rough[self.ordering.middle] - rows.offset
        else:
            response = structure.linked
        noisy_rows = 0
        if structure.family.residual_scale is not None:
            noisy_rows = rows[structure.family.informs_eta(rows.y[:, 0])].count
        self.outcome_size = float(np.sqrt(np.mean(response**2)))
        self.parts = [FixedPart(matrix, priors, response, rows.weights, noisy_rows)]
        self.noise = self.parts[0].noise
        self._auxiliary = {parameter.name: parameter for parameter in structure.family.auxiliary}
        for other in others:
            parameter = self._auxiliary[other.parameter]
            response = np.full(rows.y.shape, parameter.link.apply(np.array(parameter.start(self.noise))))
            priors = other.named(other.fixed.priors)
            self.parts.append(FixedPart(other.fixed.matrix, priors, response, rows.weights, noisy_rows=0))

    def _place_coefficients(self) -> None:
        self._bounded = {name: prior for part in self.parts for name, prior in part.bounded.items()}
        self._unbounded = {name: prior for part in self.parts for name, prior in part.unbounded.items()}
        self.bounded_count = len(self._bounded)
        self.pooling = Pooling(self.structure.predictors, self.bounded_count, len(self._unbounded))
        self.size = self.pooling.stop
        self.spans = [*(stage.span for stage in self.pooling.stages), self.pooling.unbounded]
        self.rotation = block_diag(*(part.rotation for part in self.parts))

        self._positions = {name: position for position, name in enumerate(self._bounded)}
        self._positions |= {
            name: position for position, name in enumerate(self._unbounded, self.pooling.unbounded.start)
        }
        self.fixed_positions = []
        self.rough_coefficients = np.zeros((1, self.size))
        for part in self.parts:
            positions = np.array([self._positions[name] for name in (*part.bounded, *part.unbounded)], int)
            self.fixed_positions.append(positions)
            self.rough_coefficients[0, positions] = part.rough

        counts = np.array([len(part.unbounded) for part in self.parts], float)
        for vector in self.pooling.vectors:
            counts[vector.predictor] += vector.levels
        self.predictor_shares = counts / max(counts.sum(), 1)

        self.unbounded_priors = list(self._unbounded.values())
        self.unbounded_prior = Independent(self.unbounded_priors)
        centres_and_scales = [prior.centre_and_scale for prior in self.unbounded_priors]
        self.prior_centres, self.prior_widths = np.reshape(centres_and_scales, (-1, 2)).T

    def _place_scales(self) -> None:
        structure = self.structure
        self.scalar_names = list(structure.auxiliary_priors)
        priors = list(structure.auxiliary_priors.values())
        ranges = [self._auxiliary[name].bounds for name in self.scalar_names]
        if self.ordering:
            gap_count = len(self.ordering.names) - 1
            priors += [GAP_PRIOR] * gap_count
            ranges += [GAP_PRIOR.bounds] * gap_count
        self.auxiliary_count = len(priors)
        self.auxiliary_ranges = ranges
        self.gaps = slice(len(self.scalar_names), self.auxiliary_count)
        self.sds = slice(self.auxiliary_count, self.auxiliary_count + len(self.pooling.vectors))
        priors += self.pooling.priors

        self.residual_row: int | None = None
        if structure.family.residual_scale in self.scalar_names:
            self.residual_row = self.scalar_names.index(structure.family.residual_scale)
        predicted = {predictor.parameter: index for index, predictor in enumerate(structure.predictors) if index}
        self.residual_predictor = predicted.get(structure.family.residual_scale or "")
        self.fitted_rows: list[int] = []
        self._constant_scales = np.zeros(len(priors))
        self.outer_priors = list(self._bounded.values())
        for row, prior in enumerate(priors):
            if isinstance(prior, Distribution):
                self.fitted_rows.append(row)
                self.outer_priors.append(prior)
            else:
                self._constant_scales[row] = prior
        self.fitted_auxiliary = [row for row in self.fitted_rows if row < self.auxiliary_count]
        self.outer_count = len(self.outer_priors)
        self.outer_prior = Independent(self.outer_priors)
        self.outer_bounds = Bounds([prior.bounds for prior in self.outer_priors])

    def _design(self, index: int) -> Design:
        part = self.parts[index]
        blocks = [part.dense]
        positions = self.fixed_positions[index]
        groups = None
        for vector in self.pooling.vectors:
            if vector.predictor != index:
                continue
            if vector.members is None:
                blocks.append(vector.matrix)
                positions = np.r_[positions, vector.span]
            elif vector.levels <= min(MOST_DENSE_LEVELS, MOST_DENSE_CELLS / len(part.dense)):
                blocks.append(self._by_group(vector)[:, vector.span].toarray())
                positions = np.r_[positions, vector.span]
            elif groups is None:
                groups = self._by_group(vector)
            else:
                groups += self._by_group(vector)
        offset = part.offset
        if index == 0:
            offset = offset + self.structure.observations.offset
        dense = np.hstack(blocks) if len(blocks) > 1 else part.dense
        return Design(self.size, dense, positions, groups, offset if offset.any() else None)

    def _by_group(self, vector: Vector) -> sparse.csr_array:
        """Return what multiplies a grouping's effects, as (row, coefficient)."""
        rows = len(vector.matrix)
        positions = vector.span.start + vector.members
        return sparse.csr_array((vector.matrix[:, 0], positions, np.arange(rows + 1)), (rows, self.size))

    def multipliers(self, name: str) -> Array:
        """Return the (coefficient,) whose product with the coefficients is the fixed effect of this name."""
        position = self._positions[name]
        multipliers = np.zeros(self.size)
        if name in self._bounded:
            multipliers[position] = 1
        else:
            multipliers[self.pooling.unbounded] = self.rotation[position - self.pooling.unbounded.start]
        return multipliers

    def unbounded(self, coefficients: Array) -> Array:
        """Return the unbounded coefficients without their rotation, as (point, unbounded coefficient)."""
        return coefficients[:, self.pooling.unbounded] @ self.rotation.T

    def scales(self, outer: Array) -> Array:
        """Return every scale, constants too, from the outer parameters' values, which are (point, parameter)."""
        scales = np.repeat(self._constant_scales[:, None], len(outer), axis=1)
        scales[self.fitted_rows] = outer[:, self.bounded_count :].T
        return scales

    def given(self, scales: Array) -> Given:
        """Return the scales in the form in which the coefficients depend on them."""
        weights = self.pooling.weights(scales[self.auxiliary_count :])
        return Given(scales[: self.auxiliary_count], [*weights, np.ones((1, 1, scales.shape[1]))])

    def rough_scales(self, noise: float) -> Array:
        """Return a first guess at every scale, as (scale, 1), given a residual sd."""
        guesses = [self._auxiliary[name].start(noise) for name in self.scalar_names]
        if self.ordering:
            guesses += list(np.diff(self.ordering.rough))
        for vector in self.pooling.vectors:
            unit = noise if vector.predictor == 0 else 1.0
            guesses.append(unit / 2 / vector.reach)
        guesses += [0.0] * (len(self.pooling.priors) - len(self.pooling.vectors))
        return np.array(guesses, float)[:, None]

    def set_everywhere(self, parameter: Auxiliary, value: float, coefficients: Array, scales: Array) -> None:
        """Give a parameter of the family this value in all rows, in one point's (coefficient,) or (scale, 1)."""
        if parameter.name in self.scalar_names:
            scales[self.scalar_names.index(parameter.name)] = value
            return
        index = [predictor.parameter for predictor in self.structure.predictors].index(parameter.name)
        coefficients[self.fixed_positions[index]] = parameter.link.apply(np.array(value)) * self.parts[index].unit
        for vector in self.pooling.vectors:
            if vector.predictor == index:
                coefficients[vector.span] = 0

    def parameters(self, coefficients: Array, scales: Array) -> Array:
        """Return the structure's parameter vectors, as (point, parameter)."""
        values = self.pooling.named(coefficients, scales[self.auxiliary_count :])
        values.update(zip(self.scalar_names, scales, strict=False))
        values.update(zip(self._bounded, coefficients.T, strict=False))
        values.update(zip(self._unbounded, self.unbounded(coefficients).T, strict=True))
        if self.ordering:
            values |= self.ordering.named(values[self.ordering.middle_name], scales[self.gaps])
        return self.structure.pack(values)
