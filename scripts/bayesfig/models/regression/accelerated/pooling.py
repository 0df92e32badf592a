"""The priors of all the smooths and groups.

A vector of effects is a smooth's, or those of one column of a group term. A stage is one vector, or all those of a term
whose columns are correlated. Within a stage, each level's effects are independently

    effects ~ normal(0, the inverse of the stage's prior weight)

where the weight is 1 / sd², or a small matrix. It follows from the stage's scales, which are its sds and its partial
correlations. Under an LKJ prior those are independent (Lewandowski, Kurowicka and Joe 2009).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.models.regression.linear_predictor import LinearPredictor
from bayesfig.models.regression.terms.base import Prior, Values
from bayesfig.models.regression.terms.grouping import parents_of
from bayesfig.models.regression.terms.groups import GroupEffects
from bayesfig.models.regression.terms.pooled import PooledTerm
from bayesfig.models.regression.terms.smooth import Smooth
from bayesfig.models.regression.triangles import Cholesky
from bayesfig.stats.distributions import Distribution, lkj

# From this many levels on, the data pin a term's variance down well enough for it to come after the fixed effects.
FEWEST_WITHOUT_BASIS = 100
# A step along the imaginary axis gives a derivative with no cancellation, however small (Squire and Trapp 1998).
COMPLEX_STEP = 1e-100
# If the earlier columns leave less than this share of a column's variance, the inverse of the covariance is mostly
# rounding error, which could trap a walker. Such a matrix has next to no prior mass, and is ruled out.
LEAST_OWN_VARIANCE = 1e-13


@dataclass(frozen=True, eq=False)
class Vector:
    """An effect for each level."""

    variable: str  # with its predictor's prefix
    predictor: int
    span: slice  # of the coefficients
    matrix: Array  # a smooth's basis as (row, level), or what a group's effect multiplies as (row, 1)
    members: Array | None  # each row's group

    @property
    def levels(self) -> int:
        """The number of its effects."""
        return self.span.stop - self.span.start

    @property
    def reach(self) -> float:
        """The typical change in the linear predictor for effects of size 1. A smooth's basis is scaled already."""
        if self.members is None:
            return 1.0
        return float(np.sqrt(np.mean(self.matrix**2))) or 1.0

    def contains(self, other: "Vector") -> bool:
        """Return whether both are the same column's effects, and this one's groups are made of the other's smaller."""
        if self.members is None or other.members is None or self.predictor != other.predictor:
            return False
        if other.levels <= self.levels or not np.array_equal(self.matrix, other.matrix):
            return False
        return parents_of(other.members, other.levels, self.members) is not None


@dataclass(frozen=True)
class _Stage:
    """Where a stage's parameters are."""

    span: slice  # of the coefficients
    sds: slice  # of the vectors, and so of the sds
    partials: slice
    correlations: list[str]

    def effects(self, coefficients: Array) -> Array:
        """Return a view of its part of (point, coefficient), as (point, column, level)."""
        return coefficients[:, self.span].reshape(len(coefficients), self.sds.stop - self.sds.start, -1)


class Pooling:
    """The stages, from those of the smallest term. Coefficients are (point, coefficient).

    `scales` is (scale, point): each vector's sd, and then the partial correlations. Each of `weights` is (column,
    column, point).
    """

    def __init__(self, predictors: Sequence[LinearPredictor], start: int, unbounded_count: int) -> None:
        """Place the effects among the coefficients from `start` on, with the unbounded ones before the large terms."""
        self.vectors: list[Vector] = []
        self.stages: list[_Stage] = []
        self.stop = start
        self._sd_priors: dict[str, Prior] = {}
        self._partial_priors: list[Prior] = []
        # The number of levels that each sd, and each partial correlation, belongs to.
        self._sd_levels: list[int] = []
        self._partial_levels: list[int] = []
        terms = [(index, term) for index, predictor in enumerate(predictors) for term in predictor.pooled]
        terms.sort(key=lambda entry: len(entry[1].levels) * len(entry[1].sds))
        large = [(index, term) for index, term in terms if _has_many_levels(term)]
        for index, term in terms:
            if not _has_many_levels(term):
                self._add(term, index, predictors[index].prefix)
        self.unbounded = slice(self.stop, self.stop + unbounded_count)
        self.stop = self.unbounded.stop
        for index, term in large:
            self._add(term, index, predictors[index].prefix)
        self.priors = [*self._sd_priors.values(), *self._partial_priors]

    def _add(self, term: PooledTerm, predictor: int, prefix: str) -> None:
        assert isinstance(term, Smooth | GroupEffects)
        first = len(self.vectors)
        for column, (variable, sd) in enumerate(zip(term.vectors, term.sds, strict=True)):
            span = slice(self.stop, self.stop + len(term.levels))
            self.stop = span.stop
            self._sd_priors[prefix + sd] = term.priors[sd]
            self._sd_levels.append(len(term.levels))
            if isinstance(term, Smooth):
                self.vectors.append(Vector(prefix + variable, predictor, span, term.matrix, None))
            else:
                self.vectors.append(Vector(prefix + variable, predictor, span, term.matrix[:, [column]], term.members))
        if isinstance(term, Smooth) or not term.correlations:
            for index in range(first, len(self.vectors)):
                self.stages.append(_Stage(self.vectors[index].span, slice(index, index + 1), slice(0), []))
            return
        prior = term.priors[term.correlations[0]]
        assert isinstance(prior, Distribution)
        etas = np.ravel(lkj.LKJMatrix(prior.values[0], len(term.sds)).partials.eta)
        partials = slice(len(self._partial_priors), len(self._partial_priors) + len(etas))
        self._partial_priors += [Distribution(prior.name, (float(eta),)) for eta in etas]
        self._partial_levels += [len(term.levels)] * len(etas)
        span = slice(self.vectors[first].span.start, self.stop)
        names = [prefix + name for name in term.correlations]
        self.stages.append(_Stage(span, slice(first, len(self.vectors)), partials, names))

    def _split(self, scales: Array) -> tuple[Array, Array]:
        return scales[: len(self.vectors)], scales[len(self.vectors) :]

    def weights(self, scales: Array) -> list[Array]:
        """Return each stage's prior weight."""
        sds, partials = self._split(scales)
        return [_weight(sds[stage.sds], partials[stage.partials]) for stage in self.stages]

    def log_normaliser(self, scales: Array) -> Array | float:
        """Return the part of the effects' log prior that is free of them, as (point,)."""
        if not self.stages:
            return 0.0
        sds, partials = self._split(scales)
        total = -np.dot(self._sd_levels, np.log(sds))
        if len(partials):
            log_remainders = np.log1p(-partials * partials)
            total -= np.dot(self._partial_levels, log_remainders) / 2
            total[(self._columns_of_partials @ log_remainders).min(axis=0) < np.log(LEAST_OWN_VARIANCE)] = -np.inf
        return total

    @cached_property
    def _columns_of_partials(self) -> Array:
        """A 1 where a partial correlation explains some of a later column's variance, as (vector, partial)."""
        later: list[int] = []
        for stage in self.stages:
            later += [second for _, second in combinations(range(stage.sds.start, stage.sds.stop), 2)]
        return np.eye(len(self.vectors))[:, later]

    def pull_back(self, scales: Array, weights: list[Array], in_weights: list[Array]) -> Array:
        """Turn a gradient in the weights into that in the scales, with that of `log_normaliser` added."""
        in_scales = np.empty_like(scales)
        sds, partials = self._split(scales)
        in_sds, in_partials = self._split(in_scales)
        for stage, weight, in_weight in zip(self.stages, weights, in_weights, strict=False):
            levels = self._sd_levels[stage.sds.start]
            products = weight * in_weight
            in_sds[stage.sds] = -(products.sum(axis=0) + products.sum(axis=1) + levels) / sds[stage.sds]
            own = partials[stage.partials]
            if len(own):
                stepped = own[:, None] + 1j * COMPLEX_STEP * np.eye(len(own))[:, :, None]  # (partial, step, point)
                slopes = _weight(sds[stage.sds, None], stepped).imag / COMPLEX_STEP
                in_partials[stage.partials] = np.einsum("abij,abj->ij", slopes, in_weight)
                in_partials[stage.partials] += levels * own / (1 - own * own)
        return in_scales

    def log_density(self, coefficients: Array, weights: list[Array]) -> Array:
        """Return the log prior of the effects, less `log_normaliser` and a constant, as (point,)."""
        total = np.zeros(len(coefficients))
        for stage, weight in zip(self.stages, weights, strict=False):
            total -= (weight * _products(stage.effects(coefficients))).sum(axis=(0, 1))
        return total / 2

    def add_gradient(self, coefficients: Array, weights: list[Array], total: Array) -> list[Array]:
        """Add the gradient of `log_density` in the coefficients to `total`, and return that in the weights."""
        in_weights = []
        for stage, weight in zip(self.stages, weights, strict=False):
            effects = stage.effects(coefficients)
            total[:, stage.span] -= np.einsum("abi,ibj->iaj", weight, effects).reshape(len(total), -1)
            in_weights.append(-_products(effects) / 2)
        return in_weights

    def precision(self, size: int, weights: list[Array]) -> Array:
        """Return the precision of the prior at a single point, as (coefficient, coefficient)."""
        precision = np.zeros((size, size))
        for stage, weight in zip(self.stages, weights, strict=False):
            precision[stage.span, stage.span] = np.kron(weight[:, :, 0], np.eye(self._sd_levels[stage.sds.start]))
        return precision

    def named(self, coefficients: Array, scales: Array) -> Values:
        """Return the effects, the sds and the correlations by name."""
        sds, partials = self._split(scales)
        values = dict(zip(self._sd_priors, sds, strict=True))
        for vector in self.vectors:
            values[vector.variable] = coefficients[:, vector.span]
        for stage in self.stages:
            if stage.correlations:
                count = len(sds[stage.sds])
                factor = _factor(partials[stage.partials], count)
                for name, (first, second) in zip(stage.correlations, combinations(range(count), 2), strict=True):
                    values[name] = (factor[first] * factor[second]).sum(axis=0)
        return values


def _has_many_levels(term: PooledTerm) -> bool:
    return isinstance(term, GroupEffects) and len(term.levels) >= FEWEST_WITHOUT_BASIS


def _products(effects: Array) -> Array:
    """Return the sums of squares and products of effects (point, column, level), as (column, column, point)."""
    return np.vecdot(effects[:, None], effects[:, :, None]).T


def _weight(sds: Array, partials: Array) -> Array:
    """Return the inverse of the covariance, as (column, column, ...). The partial correlations may be complex."""
    if not len(partials):
        return 1 / (sds * sds)[None]
    whitening = Cholesky.of_triangle(_factor(partials, len(sds))).inverse() / sds
    return np.einsum("ia...,ib...->ab...", whitening, whitening)


def _factor(partials: Array, size: int) -> Array:
    """Return the correlations' lower Cholesky factor, with the points last, which is the quick way round."""
    factor = np.zeros((size, size, *partials.shape[1:]), partials.dtype)
    factor[range(size), range(size)] = 1
    for partial, (first, second) in zip(partials, combinations(range(size), 2), strict=True):
        factor[second, first] = partial * factor[second, second]
        factor[second, second] *= np.sqrt(1 - partial * partial)
    return factor
