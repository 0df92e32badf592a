"""A regression as numbers: its family, observations, linear predictors and priors, and the layout of its parameters.

    y ~ family(eta, auxiliary parameters),    eta = offset + the sum of the first linear predictor's terms

An auxiliary parameter, such as sigma, is one number, or else has a linear predictor of its own. This is all that a
density or a sampler needs to know.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.data.table import Table
from bayesfig.models.regression.baseline import Baseline
from bayesfig.models.regression.families import Family
from bayesfig.models.regression.families.categorical import Categorical
from bayesfig.models.regression.least_squares import triangle
from bayesfig.models.regression.linear_predictor import LinearPredictor
from bayesfig.models.regression.observations import Observations
from bayesfig.models.regression.terms import scalars
from bayesfig.models.regression.terms.base import Prior, Term, Values
from bayesfig.models.regression.terms.fixed import FixedEffects
from bayesfig.models.regression.terms.pooled import PooledTerm
from bayesfig.models.regression.thresholds import Thresholds
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.draws import Parameter


@dataclass(frozen=True, eq=False)
class Structure:
    """A regression at some rows.

    The first of `predictors` gives the family's eta. `auxiliary_priors` are those of the family's other parameters
    that are neither predicted nor `thresholds`. With a `baseline`, the default priors of a categorical outcome's
    coefficients are those of each level's own effects.
    """

    family: Family
    observations: Observations
    auxiliary_priors: dict[str, Prior]
    predictors: tuple[LinearPredictor, ...]
    thresholds: Thresholds | None = None
    baseline: Baseline | None = None

    @property
    def fixed(self) -> FixedEffects:
        """The fixed effects of the first linear predictor."""
        return self.predictors[0].fixed

    @property
    def pooled(self) -> tuple[PooledTerm, ...]:
        """The smooths and groups of the first linear predictor."""
        return self.predictors[0].pooled

    @property
    def terms(self) -> tuple[Term, ...]:
        """The terms of the first linear predictor."""
        return self.predictors[0].terms

    @property
    def has_normal_noise(self) -> bool:
        """Whether the outcome is its linear predictor plus normal noise of one sd, so that sums of squares suffice."""
        has_one_sd = self.family.residual_scale in self.auxiliary_priors
        return self.family.least_squares and has_one_sd and self.observations.censored is None

    @cached_property
    def priors(self) -> dict[str, Prior]:
        """The prior of each scalar parameter: the coefficients, the family's own parameters, and the pooled terms'."""
        priors: dict[str, Prior] = {}
        for predictor in self.predictors:
            priors |= predictor.named(predictor.fixed.priors)
        if self.thresholds:
            priors |= dict.fromkeys(self.thresholds.names, self.thresholds.prior)
        priors |= self.auxiliary_priors
        for predictor in self.predictors:
            for term in predictor.pooled:
                priors |= predictor.named(term.priors)
        return priors

    @cached_property
    def distributions(self) -> dict[str, Distribution]:
        """The priors that are not constants."""
        return scalars.distributions(self.priors)

    @cached_property
    def parameters(self) -> list[Parameter]:
        """The layout of a parameter vector: the scalars that are not constants, and then each term's vectors."""
        by_name = {name: Parameter(name, prior.bounds) for name, prior in self.distributions.items()}
        if self.thresholds:
            by_name.update(zip(self.thresholds.names, self.thresholds.parameters, strict=True))
        parameters = list(by_name.values())
        for predictor in self.predictors:
            parameters += predictor.vector_parameters
        return parameters

    @cached_property
    def _vector_sizes(self) -> dict[str, int]:
        sizes: dict[str, int] = {}
        for predictor in self.predictors:
            for term in predictor.terms:
                sizes |= {variable: len(levels) for variable, levels in predictor.named(term.vectors).items()}
        return sizes

    def unpack(self, vectors: Array) -> Values:
        """Return parameter vectors, which are (draw, parameter), by name and with the constants.

        Further columns, such as derived quantities, are ignored.
        """
        values = dict(zip(self.distributions, vectors.T, strict=False))
        for name, prior in self.priors.items():
            if name not in self.distributions:
                values[name] = np.full(len(vectors), prior)
        start = len(self.distributions)
        for variable, size in self._vector_sizes.items():
            values[variable] = vectors[:, start : start + size]
            start += size
        return values

    def pack(self, values: Values) -> Array:
        """Return named values as parameter vectors, which are (draw, parameter)."""
        return np.column_stack([values[name] for name in (*self.distributions, *self._vector_sizes)])

    def predictor(self, values: Values) -> Array:
        """Return the first linear predictor with its offset, as (row, draw)."""
        eta = self.predictors[0].effect(values)
        eta += self.observations.offset
        return eta

    def etas(self, values: Values) -> list[Array]:
        """Return each linear predictor as (row, draw). The first has the offset."""
        return [self.predictor(values), *(other.effect(values) for other in self.predictors[1:])]

    def arguments(self, etas: Sequence[Array], values: Values) -> tuple[Array, list[Array]]:
        """Return the family's eta, and its auxiliary parameters in its order, each as (draw,) or as (row, draw).

        Of `values`, only the auxiliary parameters that have no linear predictor are read.
        """
        predicted = {predictor.parameter: eta for predictor, eta in zip(self.predictors, etas, strict=True)}
        auxiliary = []
        for parameter in self.family.auxiliary:
            if parameter.name in predicted:
                auxiliary.append(parameter.link.inverse(predicted[parameter.name]))
            else:
                auxiliary.append(values[parameter.name])
        return etas[0], auxiliary

    def log_likelihood(self, etas: Sequence[Array], values: Values) -> Array:
        """Return each row's log likelihood, with its weight and its censoring, as (row, draw)."""
        return self.observations.log_likelihood(self.family, *self.arguments(etas, values))

    def log_prior(self, values: Values) -> Array:
        """Return the log prior density of all the parameters, as (draw,)."""
        total = scalars.log_prior(self.auxiliary_priors, values)
        for predictor in self.predictors:
            total += predictor.log_prior(values)
        if self.thresholds:
            total += self.thresholds.log_prior(values)
        if self.baseline:
            total += self.baseline.log_dependence(values, self.predictors)
        return total

    def draw_prior(self, count: int, rng: Generator) -> Array | None:
        """Draw from the prior, as (draw, parameter), or return None if it is improper."""
        if not all(prior.proper for prior in self.distributions.values()):
            return None
        values = scalars.draw_prior(self.auxiliary_priors, count, rng)
        for predictor in self.with_free_baseline.predictors:
            values |= predictor.draw_prior(count, rng)
        if self.baseline:
            values = self.baseline.subtract(values, self.predictors)
        if self.thresholds:
            values |= self.thresholds.draw_prior(values, count, rng)
        return self.pack(values)

    def take(self, rows: Array) -> Self:
        """Return the regression at some of its rows, with the same parameters and priors."""
        predictors = tuple(predictor.take(rows) for predictor in self.predictors)
        return replace(self, observations=self.observations[rows], predictors=predictors)

    def observing(self, **changes: Array | None) -> Self:
        """Return the regression with some fields of its observations changed."""
        return replace(self, observations=replace(self.observations, **changes))  # type: ignore[arg-type]

    def at(self, table: Table, observations: Observations) -> Self:
        """Return the regression at new rows, whose sizes and offsets are in `observations`."""
        predictors = tuple(predictor.at(table) for predictor in self.predictors)
        return replace(self, observations=observations, predictors=predictors)

    @cached_property
    def at_centre(self) -> list[str]:
        """The parameters whose priors are stated at the predictors' centre."""
        names = []
        for predictor in self.predictors:
            names += predictor.at_centre
        if self.thresholds and self.thresholds.centre:
            names += self.thresholds.names
        return names

    @property
    def with_free_baseline(self) -> Self:
        """The same model, with a last linear predictor for any `baseline`, and own effects for the other levels."""
        if self.baseline is None:
            return self
        assert isinstance(self.family, Categorical)
        family = self.family.with_free_baseline()
        first_level = self.baseline.predictor(self.fixed, family.auxiliary_names[-1])
        return replace(self, family=family, predictors=(*self.predictors, first_level), baseline=None)

    def centred(self) -> Self:
        """Return the same model with its columns centred, so that each prior is that of its own parameter."""
        if self.baseline:
            return self.with_free_baseline.centred()
        first, *others = self.predictors
        thresholds = self.thresholds
        if thresholds and thresholds.centre:
            means = np.array([thresholds.centre[name] for name in first.fixed.names])
            first = replace(first, fixed=replace(first.fixed, matrix=first.fixed.matrix - means))
            thresholds = replace(thresholds, centre={})
        predictors = tuple(predictor.centred() for predictor in (first, *others))
        return replace(self, predictors=predictors, thresholds=thresholds)

    def uncentre(self, vectors: Array) -> Array:
        """Turn parameter vectors of `centred()`, which are (draw, parameter), into this regression's own."""
        if not (self.baseline or self.at_centre or any(predictor.fixed.symmetric for predictor in self.predictors)):
            return vectors
        return self.pack(self.uncentre_values(self.with_free_baseline.unpack(vectors)))

    def uncentre_values(self, values: Values) -> Values:
        """Turn the named parameters of `centred()` into this regression's own."""
        for predictor in self.with_free_baseline.predictors:
            values = predictor.uncentre(values)
        if self.baseline:
            values = self.baseline.subtract(values, self.predictors)
        if self.thresholds:
            values = self.thresholds.uncentre(values)
        return values

    @property
    def linked(self) -> Array:
        """The outcome on the scale of the first linear predictor, roughly and less the offset, as (row, 1)."""
        rows = self.observations
        return self.family.linked(rows.y, rows.size) - rows.offset

    @cached_property
    def root(self) -> Array:
        """R of the QR factorisation of its fixed columns, with `linked` beside them. It takes no note of weights."""
        return triangle(self.fixed.matrix, self.linked)
