"""A regression bound to its data."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from bayesfig.core import limits
from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError
from bayesfig.data.table import Table
from bayesfig.inference.bounded_density import BoundedDensity
from bayesfig.inference.settings import Sampler
from bayesfig.inference.target import Target
from bayesfig.models.base import Problem
from bayesfig.models.joint import Joint
from bayesfig.models.notation import Node
from bayesfig.models.predictors import Predictor
from bayesfig.models.regression import (
    censoring,
    density,
    exposures,
    frequencies,
    joint,
    naming,
    notation,
    outcome,
    priors,
    propriety,
    simulating,
)
from bayesfig.models.regression.accelerated.target import build_target
from bayesfig.models.regression.design import Design
from bayesfig.models.regression.families import FAMILIES, Family
from bayesfig.models.regression.frequencies import Counted
from bayesfig.models.regression.levelwise import sizes
from bayesfig.models.regression.levelwise.polarised import is_polarised
from bayesfig.models.regression.options import RegressionOptions
from bayesfig.models.regression.parsed import Parsed
from bayesfig.models.regression.predicting import PredictingRegression
from bayesfig.models.regression.structure import Structure
from bayesfig.models.regression.terms.fixed import ABOUT_MEAN, AT_CENTRE, INTERCEPT
from bayesfig.models.transformed import steps_of, transform_of
from bayesfig.stats import conjugates
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.draws import Draws
from bayesfig.text.language import _
from bayesfig.text.names import UNLABELLED, Names
from bayesfig.text.numbers import grouped


class RegressionProblem(PredictingRegression):
    """A regression with its data. `table` holds the rows that are fitted, and `structure` the model as numbers."""

    observed: Array
    row_numbers: Array
    has_likelihood_by_row = True
    unscaled: Sequence[str] = ()  # the parameters whose default priors follow an outcome that is only a stand-in

    def __init__(self, model: RegressionOptions, data: Table, *, is_observed: bool = True) -> None:
        self.model = model
        family = FAMILIES[model.family].with_link(model.link)
        parsed = Parsed.of(model, family, data.names)
        self._columns_read = parsed.columns
        self.outcome = parsed.outcome.label
        self.transform = transform_of(parsed.outcome.tree)
        self.from_measured = steps_of(parsed.outcome.tree)
        self.is_computed = self.transform is None and parsed.outcome.column is None
        self.groupings = parsed.groupings

        complete = data.complete(self._columns_read, drop=model.missing == "drop")
        self.rows_dropped = complete.rows_dropped
        counted = Counted.of(complete, parsed.weights)
        # Means, knots and default priors go by the repeated rows, just as if the data had been written out in full.
        structure = counted.once(self._bind(parsed, family, counted.repeated))
        self._set_rows(structure, counted.table)
        self.priors = _prior_texts(self.structure)
        self.flat_priors = [name for name, prior in self.structure.distributions.items() if not prior.proper]
        if is_observed:
            self._check_priors()

    def _bind(self, parsed: Parsed, family: Family, table: Table) -> Structure:
        """Return the regression at the table's rows, and note all that it learns from them."""
        coded = outcome.read(parsed.outcome, table, family, self.model.success)
        self.family = coded.family.scaled_to(coded.values)
        self.success = coded.success
        self.failure = coded.failure
        self._coding_notes = coded.notes
        self.categories = self.family.levels
        self.discrete = self.family.discrete
        self.binary = self.family.binary
        self.outcome_bounds = self.family.bounds

        self.known = parsed.known.freeze(table)
        rows = self.known.read(table, coded.values)
        self.family.check_outcome(coded.values, rows.size[:, 0], lambda row: table.where(row, self.outcome))
        if not self.family.informs_eta(coded.values).any():
            raise UserError(f"'{self.outcome}' is 0 in every row, which leaves the formula nothing to fit", "formula")
        if "offset" in self.known.expressions and self.family.multiplicative:
            exposures.refuse_unlogged(self.known.expressions["offset"], rows.offset)
        if parsed.censored:
            rows = censoring.read(parsed.censored, parsed.outcome, table, self.family, rows)

        design = Design(self.family, parsed.sides, table, self.model.full_rank)
        self._is_factor = design.is_factor
        self.baselines = design.baselines
        defaults = design.structure(rows, has_errors=self.model.se is not None)
        written = priors.by_parameter(defaults, self.model.priors)
        structure = priors.with_priors(defaults, written)
        self.default_priors = tuple(name for name in structure.priors if name not in written)
        return structure

    def _set_rows(self, structure: Structure, table: Table) -> None:
        """Take the regression at the rows of this table as the one to fit."""
        rows = structure.observations
        self.structure = structure
        sizes.enforce_limits(structure)
        self.parameters = structure.parameters
        self.table = table
        self.row_numbers = table.row_numbers
        self.observed = rows.y[:, 0]
        self.weights = _column(rows.weights)
        self.censored = _column(rows.censored)
        self.predictors = {
            name: Predictor(name, table, factor, self.weights) for name, factor in self._is_factor.items()
        }
        self.describe_rows()
        vars(self).pop("notes", None)

    def _check_priors(self) -> None:
        if not self.parameters:
            raise UserError("every parameter is fixed, so there is nothing to fit", "priors")
        propriety.refuse_improper(self.structure, self.outcome)

    @cached_property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        """What a reader should know of the coding and of what the data leave open. Only a fit needs them."""
        notes = [*self._coding_notes, *self.table.notes(self._columns_read)]
        if self.weights is not None:
            notes.append(
                _(
                    "By their weights, the {rows} rows stand for {count} observations.",
                    rows=grouped(self.rows),
                    count=grouped(self.count),
                )
            )
        notes += censoring.notes(self.structure.observations, self.family)
        return (*notes, *propriety.notes(self.structure))

    @property
    def has_probability(self) -> Array:
        """A mask of the rows whose likelihood is a probability, and not a density, as (row,)."""
        mask = ~self.structure.observations.censored_on(0) | self.discrete
        if self.family.zero_parameter:
            mask |= self.observed == 0
        return mask

    @property
    def slopes(self) -> list[str]:
        """The names of the fitted coefficients, other than the intercept."""
        fitted = self.structure.distributions
        return [name for name in self.structure.fixed.names if name in fitted and name != INTERCEPT]

    def display_names(self, given: Names) -> Names:
        """Return the config's labels, with the baselines and the design's columns."""
        return replace(given, baselines=self.baselines, design=self.structure.fixed.names)

    def spelt_out(self, name: str, names: Names = UNLABELLED, as_ratio: bool = False) -> str:
        """Return a parameter's label, with what it predicts and what it is compared to."""
        return naming.spelt_out(self.structure, name, self.outcome, self.display_names(names), as_ratio)

    def level_label(self, vector: str, level: str, names: Names) -> str:
        """Return the label of one of the groups for which a vector has effects."""
        return names.group(vector.rpartition("|")[2], level)

    def conjugate_posteriors(self) -> list[Distribution] | None:
        """Return the normal posterior of the one coefficient of a linear model whose sigma is known."""
        is_linear = self.family.name == "gaussian" and self.family.has_default_link and self.censored is None
        if not is_linear or len(self.names) > 1 or self.names[0] not in self.structure.fixed.names:
            return None
        [name] = self.names
        prior = self.structure.distributions[name]
        if self.priors[name] != str(prior):  # It is a prior on something else, such as the level at the centre.
            return None
        eta, [sigma] = self._arguments(np.array([[0.0], [1.0]]), np.arange(self.rows))
        at_zero, at_one = eta.T
        sds = (self.structure.observations.size * sigma)[:, 0]
        posterior = conjugates.of_mean(prior, self.observed - at_zero, at_one - at_zero, self.frequencies / sds**2)
        if posterior is None:
            return None
        return [posterior]

    def bounded_density(self) -> BoundedDensity:
        """Return the plain log posterior, with the parameters' bounds."""
        return density.bounded_density(self.structure)

    def notation(self) -> Node:
        """Return the model as a tree, with the outcome at its root."""
        return self.labelled_notation(self.display_names(UNLABELLED))

    def labelled_notation(self, names: Names) -> Node:
        """Return the same, with these names in its meanings."""
        meaning = names.column(self.outcome)
        if self.success not in (None, "1"):
            meaning = names.setting(self.outcome, self.success)
        return notation.describe(self.structure, self.known, self.outcome, meaning, names)

    def draw_prior(self, count: int, rng: Generator) -> Array | None:
        """Return draws from the prior as (draw, parameter), or None if it is improper."""
        return self.structure.draw_prior(count, rng)

    def target(self, rng: Generator) -> Target:
        """Return the posterior in the form that the sampler takes: accelerated if it can be, and else plain."""
        return build_target(self.structure, rng) or density.target(self.structure, rng)

    def sample(self, settings: Sampler, rng: Generator) -> Draws:
        """Return emcee's draws, which are made level by level where that suits the groups."""
        if not sizes.has_many_groups(self.structure):
            target = self.target(rng)
            # Only the ensembles can weigh a second mode, however slight.
            if len(target.modes) > 1 or not is_polarised(self.structure, target):
                return self.sample_target(target, settings, rng)
        from bayesfig.models.regression.levelwise import sampler  # emcee takes a second to import.

        return sampler.sample(self.structure, settings, rng)

    def log_prior(self, values: Array) -> Array:
        """Return the log density of the prior, as (draw,)."""
        return density.log_prior(self.structure, values)

    def joint(self, draws: Array, rng: Generator) -> Joint:
        """Return prior times likelihood, with standard scores for the pooled effects that suit these draws."""
        return joint.joint(self.structure, draws)

    def log_prior_and_likelihood(self, values: Array) -> tuple[Array, Array]:
        """Return the log prior without that of the pooled effects, and the log likelihood, each as (draw,)."""
        log_prior, log_likelihood = super().log_prior_and_likelihood(values)
        named = self.structure.unpack(values)
        for predictor in self.structure.predictors:
            for term in predictor.pooled:
                log_prior -= term.log_density_of_effects(predictor.own(named))
        return log_prior, log_likelihood

    def _arguments(self, values: Array, rows: Array) -> tuple[Array, list[Array]]:
        """Return the family's eta and its other parameters for these rows, in their own groups."""
        part = self.structure.take(rows)
        named = self.structure.unpack(values)
        return part.arguments(part.etas(named), named)

    def expected(self, values: Array, rows: Array) -> Array:
        """Return the mean outcome of these rows, in their own groups and per trial, as (draw, row)."""
        return self.family.mean(*self._arguments(values, rows)).T

    def densities(self, values: Array, rows: Array, outcomes: Array) -> Array:
        """Return the density of each of these outcomes in these rows, in their own groups, as (draw, row, outcome)."""
        eta, auxiliary = self._arguments(values, rows)
        size = self.structure.observations.size[rows]
        logs = [self.family.log_density(eta, auxiliary, np.full(size.shape, y), size) for y in outcomes]
        return np.exp(logs).T

    def probabilities(self, values: Array, rows: Array) -> Array:
        """Return the probability of each of `categories` in these rows' own groups, as (draw, row, category)."""
        return self.family.probabilities(*self._arguments(values, rows)).T

    def replicate(self, values: Array, rows: Array, rng: Generator) -> Array:
        """Return one new outcome for each of these rows, in its own groups and not censored, as (draw, row)."""
        size = self.structure.observations.size[rows]
        return self.family.draw(*self._arguments(values, rows), size, rng).T

    def log_likelihood(self, values: Array, rows: Array) -> Array:
        """Return the log likelihood of one observation in each of these rows, whatever its weight, as (draw, row)."""
        once = replace(self.structure.observations[rows], weights=None)
        return once.log_likelihood(self.family, *self._arguments(values, rows)).T

    def given(self, observed: Array) -> "RegressionProblem":
        """Return the same priors and design, with other outcomes. Rows keep their weights and their censoring."""
        return self._with(self.structure.observing(y=observed[:, None].astype(float)), self.table)

    def simulated(self, truth: Array, rng: Generator) -> "RegressionProblem":
        """Return the same priors and design, with new data from one parameter vector, which is (1, parameter).

        Each observation that a row stands for gets its own outcome. One that lies beyond the limit at which its row
        was censored is censored there again.
        """
        rows = self.rows_of(np.arange(self.count))
        [outcomes] = self.replicate(truth, rows, rng)
        recorded = censoring.as_recorded(self.structure.observations[rows], outcomes)
        if self.weights is None:
            return self._with(replace(self.structure, observations=recorded), self.table)
        firsts, merged = frequencies.merge(rows, recorded)
        structure = replace(self.structure.take(rows[firsts]), observations=merged)
        return self._with(structure, self.table.take(rows[firsts]))

    def draw_truth(self, given: Mapping[str, float], rng: Generator) -> Array:
        """Return the `given` parameters, with the others drawn from their priors given those, as (1, parameter)."""
        return simulating.draw_truth(self.structure, given, self.unscaled, rng)

    def keeping(self, rows: Array) -> "RegressionProblem":
        """Return the same parameters, priors and design, with only these rows observed."""
        return self._with(self.structure.take(rows), self.table.take(rows))

    def without_one(self, row: int) -> Problem:
        """Return the same parameters, priors and design, with one observation fewer in the row at this position."""
        if self.weights is None or self.weights[row] == 1:
            return super().without_one(row)
        weights = self.weights.copy()
        weights[row] -= 1
        return self._with(self.structure.observing(weights=weights[:, None]), self.table)

    def expanded(self) -> "RegressionProblem":
        """Return the same problem with each row repeated as often as it occurs, and no weights."""
        if self.weights is None:
            return self
        limits.enforce(self.count, limits.ROWS, "observations to take one by one", "weights")
        rows = self.rows_of(np.arange(self.count))
        return self._with(self.structure.take(rows).observing(weights=None), self.table.take(rows))

    def _with(self, structure: Structure, table: Table) -> "RegressionProblem":
        other = copy(self)
        other._set_rows(structure, table)
        return other


def _column(values: Array | None) -> Array | None:
    if values is None:
        return None
    return values[:, 0]


def _prior_texts(structure: Structure) -> dict[str, str]:
    texts = {name: str(prior) for name, prior in structure.priors.items()}
    for predictor in structure.predictors:
        about_mean = set(predictor.fixed.about_mean)
        if structure.baseline:
            about_mean.update(structure.baseline.widths)
        for name in about_mean:
            texts[predictor.prefix + name] += f" {_(ABOUT_MEAN)}"
    for name in structure.at_centre:
        texts[name] += f" {_(AT_CENTRE)}"
    return texts
