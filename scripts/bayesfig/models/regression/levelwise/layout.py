"""Where each of a regression's parameters lies among the sampler's coordinates.

    coordinates = [outer: sigma if the noise is normal, each covariance, coefficients with bounds]
                  [dense: coefficients, the effects of smooths and of small groupings, the family's other parameters]
                  [a block of effects for each large grouping, one column after another]

All are on the real line. The dense coordinates and the blocks are nearly normal once the outer ones are given.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from bayesfig.core.arrays import Array
from bayesfig.inference.bounds import Bounds
from bayesfig.models.regression.linear_predictor import LinearPredictor
from bayesfig.models.regression.structure import Structure
from bayesfig.models.regression.terms import scalars
from bayesfig.models.regression.terms.covariance import Covariance
from bayesfig.models.regression.terms.grouping import parents_of
from bayesfig.models.regression.terms.groups import GroupEffects
from bayesfig.models.regression.terms.pooled import PooledTerm
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.distributions.independent import Independent

# Small groupings join the dense coordinates, where they move together with each large one. That costs time with the
# square of their number, and memory with the rows, so there are at most this many effects, and cells in their columns.
MOST_DENSE_EFFECTS = 40
MOST_DENSE_CELLS = 40_000_000


@dataclass(frozen=True, eq=False)
class Pooled:
    """A smooth or a group term, with the coordinates of its covariance and of its effects."""

    term: PooledTerm
    predictor: LinearPredictor
    covariance: Covariance
    outer: slice
    span: slice

    def effects(self, coordinates: Array) -> Array:
        """Return a view of its effects as (column, walker, level)."""
        return _by_column(coordinates[:, self.span], len(self.term.levels))


@dataclass(frozen=True, eq=False)
class Block:
    """The terms of one linear predictor that share a large grouping. `matrix` is their columns, as (column, row)."""

    terms: list[Pooled]
    predictor: int
    members: Array
    matrix: Array

    @property
    def levels(self) -> int:
        """The number of groups."""
        return len(self.terms[0].term.levels)

    @property
    def span(self) -> slice:
        """The coordinates of its effects."""
        return slice(self.terms[0].span.start, self.terms[-1].span.stop)

    @cached_property
    def outer(self) -> Array:
        """The coordinates of its covariances."""
        return np.concatenate([_indices(each.outer) for each in self.terms])

    @cached_property
    def is_intercept(self) -> Array:
        """Whether each column is all ones."""
        return (self.matrix == 1).all(axis=1)

    def effects(self, coordinates: Array) -> Array:
        """Return a view of its effects as (column, walker, level)."""
        return _by_column(coordinates[:, self.span], self.levels)

    def is_nested_in(self, term: PooledTerm) -> bool:
        """Return whether each of its levels lies within one group of this term."""
        return isinstance(term, GroupEffects) and parents_of(self.members, self.levels, term.members) is not None

    def level_sums(self, by_row: Array) -> Array:
        """Return the sums within each level of an array that is (any, row), as (any, level)."""
        return np.array([np.bincount(self.members, each, self.levels) for each in by_row])

    def design(self, weights: Array | float = 1.0) -> sparse.csr_array:
        """Return what each effect adds to each row, times that row's weight, as (effect, row)."""
        return _design(self.matrix * weights, self.members, self.levels)


@dataclass(frozen=True, eq=False)
class Channel:
    """An argument of the likelihood: a linear predictor, or one of the family's parameters as if it had an intercept.

    It is `constant + columns[positions] @ matrix`, plus any blocks. `matrix` is (position, row).
    """

    positions: Array
    matrix: Array
    constant: Array


class Layout:
    """The coordinates of a centred regression.

    The `columns` are the coefficients with bounds, as values, and then the dense coordinates. Each multiplies a column
    of one channel.
    """

    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        self.size = 0
        rows = structure.observations
        self.observation_count = rows.count
        self.is_normal = structure.has_normal_noise

        # The family's own parameters come first among the outer coordinates, or else among the dense ones.
        self.auxiliary = scalars.distributions(structure.auxiliary_priors)
        self.auxiliary_bounds = Bounds([prior.bounds for prior in self.auxiliary.values()])
        if self.is_normal:
            self.auxiliary_span = self._take(len(self.auxiliary))
        terms = list(_pooled_terms(structure))
        outer = {term: self._take(_covariance(term).size) for _, term in terms}

        self.coefficients = _coefficient_priors(structure)
        self.coefficient_prior = Independent(list(self.coefficients.values()))
        bounds = [prior.bounds for prior in self.coefficients.values() if _is_bounded(prior)]
        self.bounds = Bounds(bounds)
        self.bounded = self._take(len(bounds))
        self._take(len(self.coefficients) - len(bounds))

        def place(predictor: int, term: PooledTerm) -> Pooled:
            span = self._take(_effect_count(term))
            return Pooled(term, structure.predictors[predictor], _covariance(term), outer[term], span)

        large = large_groupings(terms, len(rows.y))
        in_blocks = [term for _, shared in large for term in shared]
        self.small = [place(predictor, term) for predictor, term in terms if term not in in_blocks]
        if not self.is_normal:
            self.auxiliary_span = self._take(len(self.auxiliary))
        self.threshold_span = self._take(len(structure.thresholds.names) if structure.thresholds else 0)
        self.dense = slice(self.bounded.stop, self.size)
        self.blocks = []
        for predictor, shared in large:
            matrix = np.vstack([term.matrix.T for term in shared])
            placed = [place(predictor, term) for term in shared]
            self.blocks.append(Block(placed, predictor, shared[0].members, np.ascontiguousarray(matrix)))
        self.pooled = [*self.small, *(each for block in self.blocks for each in block.terms)]

    def _take(self, count: int) -> slice:
        self.size += count
        return slice(self.size - count, self.size)

    @property
    def columns(self) -> slice:
        """The coordinates that the columns come from."""
        return slice(self.bounded.start, self.dense.stop)

    def among_columns(self, span: slice) -> Array:
        """Return the positions among the columns of some coordinates."""
        return _indices(span) - self.columns.start

    @cached_property
    def family_coordinates(self) -> Array:
        """The dense coordinates that are the family's own parameters and thresholds."""
        if self.is_normal:
            return np.empty(0, int)
        return np.arange(self.auxiliary_span.start, self.threshold_span.stop)

    @cached_property
    def moved_with(self) -> dict[Block, Array]:
        """For each block, the outer coordinates that move with it, with its own covariances first.

        Those of the other blocks do not. Nor does that of a small grouping in which only other blocks are nested, since
        their effects pin it down.
        """
        is_common = np.ones(self.dense.start, bool)
        for block in self.blocks:
            is_common[block.outer] = False
        moves = {block: is_common.copy() for block in self.blocks}
        for each in self.small:
            nested = [block for block in self.blocks if block.is_nested_in(each.term)]
            for block in self.blocks:
                moves[block][each.outer] = block in nested or not nested
        return {block: np.r_[block.outer, np.flatnonzero(moves[block])] for block in self.blocks}

    def stretched(self, block: Block) -> Array:
        """Return the coordinates of a block's covariances, and then the dense ones."""
        return np.r_[block.outer, self.dense]

    @cached_property
    def channels(self) -> list[Channel]:
        """The linear predictors, and then one channel for each of `family_coordinates`."""
        channels = [self._predictor_channel(predictor) for predictor in self.structure.predictors]
        ones = np.ones((1, len(self.structure.observations.y)))
        for coordinate in self.family_coordinates:
            channels.append(Channel(np.array([coordinate - self.columns.start]), ones, np.zeros(1)))
        return channels

    def _predictor_channel(self, predictor: LinearPredictor) -> Channel:
        constant = np.zeros(len(predictor.fixed.matrix))
        if predictor is self.structure.predictors[0]:
            constant += self.structure.observations.offset[:, 0]
        position_of = {name: position for position, name in enumerate(self.coefficients)}
        positions = []
        columns = [np.empty((0, len(constant)))]
        for (name, prior), column in zip(predictor.fixed.priors.items(), predictor.fixed.matrix.T, strict=True):
            if isinstance(prior, Distribution):
                positions.append(position_of[predictor.prefix + name])
                columns.append(column[None])
            else:
                constant += prior * column
        for each in self.small:
            if each.predictor is predictor:
                positions += self.among_columns(each.span).tolist()
                columns.append(_dense_columns(each.term))
        return Channel(np.array(positions, int), np.ascontiguousarray(np.vstack(columns)), constant)


def _indices(span: slice) -> Array:
    return np.arange(span.start, span.stop)


def _by_column(effects: Array, levels: int) -> Array:
    return effects.reshape(len(effects), -1, levels).swapaxes(0, 1)


def _design(matrix: Array, members: Array, levels: int) -> sparse.csr_array:
    columns, rows = matrix.shape
    effects = members[:, None] + levels * np.arange(columns)
    starts = columns * np.arange(rows + 1)
    return sparse.csc_array((matrix.T.ravel(), effects.ravel(), starts), (columns * levels, rows)).tocsr()


def _dense_columns(term: PooledTerm) -> Array:
    """Return what each of a term's effects adds to each row, as (effect, row)."""
    if isinstance(term, GroupEffects):
        return _design(term.matrix.T, term.members, len(term.levels)).toarray()
    return term.effect({term.variable: np.eye(len(term.levels))}).T


def _is_bounded(prior: Distribution) -> bool:
    return bool(np.isfinite(prior.bounds).any())


def _coefficient_priors(structure: Structure) -> dict[str, Distribution]:
    """Return the priors of the fitted coefficients, with those that have bounds first."""
    priors: dict[str, Distribution] = {}
    for predictor in structure.predictors:
        priors |= predictor.named(scalars.distributions(predictor.fixed.priors))
    return dict(sorted(priors.items(), key=lambda item: not _is_bounded(item[1])))


def _pooled_terms(structure: Structure) -> Iterator[tuple[int, PooledTerm]]:
    for index, predictor in enumerate(structure.predictors):
        for term in predictor.pooled:
            yield index, term


def _covariance(term: PooledTerm) -> Covariance:
    if isinstance(term, GroupEffects):
        return term.covariance
    return Covariance(term.priors, term.sds, [])


def _effect_count(term: PooledTerm) -> int:
    return len(term.vectors) * len(term.levels)


def large_groupings(terms: list[tuple[int, PooledTerm]], rows: int) -> list[tuple[int, list[GroupEffects]]]:
    """Return the linear predictor and the terms of each block. The largest grouping is always one."""
    groupings: dict[tuple[int, str], list[GroupEffects]] = {}
    for predictor, term in terms:
        if isinstance(term, GroupEffects):
            groupings.setdefault((predictor, term.grouping.name), []).append(term)
    sizes = {key: sum(map(_effect_count, shared)) for key, shared in groupings.items()}
    room = min(MOST_DENSE_EFFECTS, MOST_DENSE_CELLS // rows)
    for key in sorted(sizes, key=sizes.__getitem__)[:-1]:
        room -= sizes[key]
        if room >= 0:
            del groupings[key]
    return [(predictor, shared) for (predictor, _), shared in groupings.items()]
