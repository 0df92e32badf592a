"""Steps that leave every linear predictor as it is, and so need only the priors.

They are slow where the steps of `updates` are quick, and quick where those are slow, so the two are interwoven (Yu and
Meng 2011, "To center or not to center: that is not the question").
"""

from dataclasses import dataclass
from itertools import permutations, product

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.sampling.crank_nicolson import Proposal
from bayesfig.inference.sampling.metropolis import is_accepted
from bayesfig.models.regression.levelwise.layout import Block, Layout, Pooled
from bayesfig.models.regression.levelwise.point import Point, scatter
from bayesfig.models.regression.terms.base import Values
from bayesfig.models.regression.terms.covariance import Covariance
from bayesfig.models.regression.terms.grouping import parents_of

# Columns that differ by less than this share of their size differ only by rounding.
ROUNDING = 1e-12
# A coefficient is left out of an exchange if its column is this near to being a combination of the earlier ones.
DEPENDENT = 1e-6


def update_covariance(coordinates: Array, pooled: Pooled, rng: Generator) -> None:
    """Move a term's covariance, given its effects.

    The proposal is its posterior under Jeffreys's prior, an inverse Wishart distribution, so only the ratio of the true
    prior to that one can reject it. A term that has a constant sd is left as it is.
    """
    covariance = pooled.covariance
    columns = len(covariance.sds)
    levels = len(pooled.term.levels)
    if covariance.size < columns + len(covariance.correlations) or levels < 2 * columns:
        return
    squares = scatter(pooled.effects(coordinates))
    if covariance.correlations:
        # Bartlett's decomposition of a standard Wishart matrix.
        bartlett = np.tril(rng.standard_normal(squares.shape), -1)
        chi_squares = rng.chisquare(levels - np.arange(columns), squares.shape[:2])
        bartlett += np.eye(columns) * np.sqrt(chi_squares)[:, None]
        root = np.linalg.cholesky(squares) @ np.linalg.inv(bartlett).mT
    else:
        chi_squares = rng.chisquare(levels, squares.shape[:2])
        root = np.sqrt(np.eye(columns) * squares / chi_squares[:, None])
    proposed = covariance.named(root)
    current = covariance.constrain(coordinates[:, pooled.outer])
    accepted = is_accepted(_log_over_jeffreys(covariance, proposed) - _log_over_jeffreys(covariance, current), rng)
    coordinates[accepted, pooled.outer] = covariance.unconstrain(proposed)[accepted]


def _log_over_jeffreys(covariance: Covariance, values: Values) -> Array:
    """Return the log of the prior of the sds and the correlations R, over |R|^(-(columns + 1) / 2) / ∏ sd."""
    log_sds = sum(np.log(values[name]) for name in covariance.sds)
    log_diagonal = np.log(np.diagonal(covariance.factor(values), axis1=1, axis2=2)).sum(axis=1)
    return covariance.log_prior(values) + log_sds + (len(covariance.sds) + 1) * (log_diagonal - log_sds)


@dataclass(frozen=True, eq=False)
class Exchange:
    """Coefficients that can trade with one column of a block, as an intercept does with the groups' intercepts.

    The column of each is the block's, times something that is constant within a level. `constants` is (coefficient,
    level), and `positions` says which of the layout's coefficients they are.
    """

    block: Block
    column: int
    positions: Array
    constants: Array

    def update(self, point: Point, prior_precisions: Array, rng: Generator) -> None:
        """Add to the coefficients what is taken from the effects. `prior_precisions` are those of the stand-in.

        The proposal is the exact conditional under normal priors of those precisions, centred at the priors' centres.
        """
        layout = point.layout
        priors = list(layout.coefficients.values())
        centres = np.array([priors[position].centre_and_scale[0] for position in self.positions])
        weights = prior_precisions[self.positions]
        current = point.columns[:, : len(priors)]

        precision, pulls = _prior_forces(point, self.block, self.column)
        precisions = precision[..., None] * (self.constants @ self.constants.T) + np.diag(weights)
        slopes = -pulls @ self.constants.T - weights * (current[:, self.positions] - centres)
        slopes += np.matvec(np.linalg.cholesky(precisions), rng.standard_normal(slopes.shape))
        shifts = np.linalg.solve(precisions, slopes[..., None])[..., 0]
        proposed = current.copy()
        proposed[:, self.positions] += shifts

        def log_over_normal(values: Array) -> Array:
            squares = (values[:, self.positions] - centres) ** 2
            return layout.coefficient_prior.log_density(values) + squares @ weights / 2

        shifts[~is_accepted(log_over_normal(proposed) - log_over_normal(current), rng)] = 0
        point.coordinates[:, layout.columns.start + self.positions] += shifts
        self.block.effects(point.coordinates)[self.column] -= shifts @ self.constants


def exchanges(layout: Layout, block: Block) -> list[Exchange]:
    """Return an exchange for each of a block's columns that some coefficients without bounds can trade with."""
    channel = layout.channels[block.predictor]
    is_free = (channel.positions >= len(layout.bounds.lower)) & (channel.positions < len(layout.coefficients))
    candidates = np.flatnonzero(is_free)
    found = []
    for column, own in enumerate(block.matrix):
        squares = block.level_sums(own[None] ** 2)[0] + np.finfo(float).tiny
        constants: dict[int, Array] = {}
        for index in candidates:
            fitted = block.level_sums(own[None] * channel.matrix[index])[0] / squares
            missed = fitted[block.members] * own - channel.matrix[index]
            is_exact = np.abs(missed).max() < ROUNDING * np.abs(channel.matrix[index]).max()
            if is_exact and np.linalg.matrix_rank([*constants.values(), fitted], rtol=DEPENDENT) > len(constants):
                constants[channel.positions[index]] = fitted
        if constants:
            found.append(Exchange(block, column, np.array(list(constants)), np.array(list(constants.values()))))
    return found


@dataclass(frozen=True, eq=False)
class Nesting:
    """A column that two blocks share, where each level of the inner block lies within one of the outer.

    What is added to an outer level's effect can be taken from those of all its inner levels. `parents` is (inner
    level,).
    """

    outer: Block
    inner: Block
    outer_column: int
    inner_column: int
    parents: Array

    def update(self, point: Point, proposal: Proposal, rng: Generator) -> None:
        """Move the outer block's covariance with those amounts integrated out, and then draw them."""
        coordinates = point.coordinates
        moved = coordinates.copy()
        moved[:, self.outer.outer], log_ratios = proposal.propose(coordinates[:, self.outer.outer], rng)
        inner_precision, inner_pulls = _prior_forces(point, self.inner, self.inner_column)
        inner_precisions = inner_precision * np.bincount(self.parents, minlength=self.outer.levels)
        inner_pulls = np.array([np.bincount(self.parents, each, self.outer.levels) for each in inner_pulls])

        def amounts(at: Point) -> tuple[Array, Array, Array]:
            precision, pulls = _prior_forces(at, self.outer, self.outer_column)
            precisions = inner_precisions + precision
            means = (pulls - inner_pulls) / precisions
            log_marginal = (precisions * means**2 - np.log(precisions)).sum(axis=1) / 2
            for each in self.outer.terms:
                log_marginal += at.spreads[each].log_density(each.effects(coordinates))
            return means, precisions, log_marginal

        means, precisions, log_marginal = amounts(point)
        new_means, new_precisions, new_log_marginal = amounts(Point(point.layout, moved))
        log_ratios += new_log_marginal - log_marginal
        proposal.tune(log_ratios)
        accepted = is_accepted(log_ratios, rng)
        coordinates[accepted] = moved[accepted]
        means[accepted] = new_means[accepted]
        precisions[accepted] = new_precisions[accepted]

        shifts = means + rng.standard_normal(means.shape) / np.sqrt(precisions)
        self.outer.effects(coordinates)[self.outer_column] += shifts
        self.inner.effects(coordinates)[self.inner_column] -= shifts.take(self.parents, axis=1)


def _prior_forces(point: Point, block: Block, column: int) -> tuple[Array, Array]:
    """Return the curvature of the log prior in one column's effects, (walker, 1), and its slopes, (walker, level)."""
    precisions = point.precision(block)[column]
    return precisions[column], -(precisions * block.effects(point.coordinates)).sum(axis=0)


def nestings(layout: Layout) -> list[Nesting]:
    """Return each column that is shared by nested blocks. They are found from the rows, however they were written."""
    found = []
    for outer, inner in permutations(layout.blocks, 2):
        parents = parents_of(inner.members, inner.levels, outer.members)
        if outer.predictor != inner.predictor or parents is None:
            continue
        for first, second in product(range(len(outer.matrix)), range(len(inner.matrix))):
            if np.array_equal(outer.matrix[first], inner.matrix[second]):
                found.append(Nesting(outer, inner, first, second, parents))
    return found
