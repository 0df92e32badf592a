"""A `Model` is a declaration; bound to its data, it is a `Problem` that can be solved."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf
from types import MappingProxyType
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from bayesfig.core import limits
from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError, within
from bayesfig.core.spec import Listed, Name, Seed
from bayesfig.data.table import Table
from bayesfig.inference.bounded_density import BoundedDensity
from bayesfig.inference.settings import Metropolis, Sampler
from bayesfig.inference.target import Target, guarded
from bayesfig.models.derived_sets import Entries, Predictions
from bayesfig.models.joint import Joint
from bayesfig.models.notation import Node
from bayesfig.models.stand_ins import Levels, in_words, with_cells
from bayesfig.models.transformed import OutcomeTransform
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.draws import Draws, Parameter
from bayesfig.stats.summaries import Exact, Marginal
from bayesfig.text.labels import Label, literal
from bayesfig.text.names import UNLABELLED, Names

Method = Literal["exact", "grid", "emcee", "quadratic", "metropolis"]
# Whatever shows their results says how far they can be trusted.
TEACHING_METHODS = ("quadratic", "metropolis")

DEFAULT_DRAWS = 10_000


class Problem(ABC):
    """A model with its data.

    `values` is always (draw, parameter), in the order of `parameters`. `rows` holds positions in `observed`.
    """

    parameters: list[Parameter]
    priors: dict[str, str]  # as they were used, by parameter
    default_priors: tuple[str, ...] = ()  # the names in `priors` for which the config writes none
    flat_priors: Sequence[str] = ()  # those whose priors do not integrate to 1, or are not known to
    notes: tuple[str, ...] = ()  # what a reader of the results should know

    observed: Array | None = None  # (row,), if the model can replicate its data
    outcome = "y"  # the name of what is observed
    also_observed: frozenset[str] = frozenset()  # any other outcomes, which the likelihood includes
    transform: OutcomeTransform | None = None  # if the outcome is one that can be undone, such as log(y)
    from_measured: OutcomeTransform | None = None  # the same, but also if it only changes the units
    outcome_bounds: tuple[float, float] = (-inf, inf)
    discrete = False  # whether each outcome is a count, which has a probability in place of a density
    binary = False  # whether each outcome is 0 or 1
    success: str | None = None  # the outcome that counts as 1, as the data write it
    failure: str | None = None
    baselines: Mapping[str, str] = MappingProxyType({})  # for each factor, the level that others are compared with
    categories: tuple[str, ...] = ()  # the outcome's levels in order, if it is ordinal or categorical
    scores: Sequence[float] = (0, 1)  # the number that stands for each of them in `observed`
    has_likelihood_by_row = False  # If so, `log_likelihood` and `keeping` work.
    weights: Array | None = None  # (row,), how often each row occurs
    censored: Array | None = None  # (row,), -1 or 1 where the real outcome is below or above `observed`, and else 0

    row_numbers: Array | None = None  # (row,), as a spreadsheet shows them
    rows_dropped = 0

    @property
    def names(self) -> list[str]:
        """The names of the parameters."""
        return [parameter.name for parameter in self.parameters]

    @property
    def free_parameters(self) -> list[Parameter]:
        """The parameters that are fitted. They come first, and any others are computed from them by `completed`."""
        return self.parameters

    def completed(self, free: Array) -> Array:
        """Return all the parameters as (draw, parameter), given the free ones."""
        return free

    @property
    def rows(self) -> int:
        """The number of rows that are observed."""
        if self.observed is None:
            return 0
        return len(self.observed)

    @property
    def count(self) -> int:
        """The number of observations, in which a row counts as often as it occurs."""
        return int(self.frequencies.sum())

    @property
    def censored_sides(self) -> Array:
        """As (row,), -1 where the real outcome is below the recorded one, 1 where it is above, and otherwise 0."""
        if self.censored is None:
            return np.zeros(self.rows, int)
        return self.censored

    @property
    def frequencies(self) -> Array:
        """How often each row occurs, as (row,), whether or not the model has weights."""
        if self.weights is None:
            return np.ones(self.rows, int)
        return self.weights

    def rows_of(self, observations: Array) -> Array:
        """Return the position of the row that holds each of these observations, which are numbered from 0."""
        if self.weights is None:
            return observations
        return np.searchsorted(np.cumsum(self.weights), observations, side="right")

    @property
    def has_probability(self) -> Array:
        """A mask of the rows whose likelihood is a probability, and not a density, as (row,)."""
        return np.full(self.rows, self.discrete)

    def symbol_label(self, name: str) -> str | None:
        """Return a label that sets a parameter or a vector as the model's notation does, if that is not as written."""
        return None

    def on_one_scale(self, most: int) -> list[str]:
        """Return up to `most` parameters that can share an axis, or none if their scales are not known."""
        return []

    def display_names(self, given: Names) -> Names:
        """Return the config's labels, with whatever this problem adds to make defaults."""
        return replace(given, baselines=self.baselines)

    @property
    def own_levels(self) -> list[str]:
        """The outcomes that the model's own declaration names, which its `labels` may therefore rename."""
        return []

    def spelt_out(self, name: str, names: Names = UNLABELLED, as_ratio: bool = False) -> str:
        """Return the label of a parameter to which the config gives none."""
        vector, bracket, level = name.removesuffix("]").partition("[")
        if bracket:
            return f"{literal(vector)}[{self.level_label(vector, level, names)}]"
        return literal(name)

    def outcome_label(self, names: Names) -> str:
        """Return the label of what is observed. Of two outcomes, it names the one that counts."""
        if self.success in (None, self.outcome):
            return names.column(self.outcome)
        return names.setting(self.outcome, self.success)

    def level_label(self, vector: str, level: str, names: Names) -> str:
        """Return the label of one of a vector's levels."""
        return literal(level)

    def labelled_notation(self, names: Names) -> Node:
        """Return the notation, with these names in its meanings."""
        return self.notation()

    @abstractmethod
    def notation(self) -> Node:
        """Return the model as a tree, with what is observed at its root."""

    @abstractmethod
    def draw_prior(self, count: int, rng: Generator) -> Array | None:
        """Return draws from the prior as (draw, parameter), or None if it is improper."""

    def conjugate_posteriors(self) -> list[Distribution] | None:
        """Return the posterior of each free parameter, if all are independent and their priors are conjugate."""
        return None

    def exact(self, count: int, rng: Generator) -> tuple[list[Marginal], Array]:
        """Return each parameter's exact posterior, and independent draws as (draw, parameter)."""
        posteriors = self.conjugate_posteriors()
        if posteriors is None:
            raise UserError("these data and priors give no exact posterior; use grid or emcee", "method")
        draws = np.column_stack([posterior.draw(rng, count) for posterior in posteriors])
        return [Exact(posterior) for posterior in posteriors], draws

    def check_walk(self, settings: Metropolis) -> None:
        """Refuse a demonstration chain's settings unless they suit this model."""
        settings.check({parameter.name: parameter.bounds for parameter in self.free_parameters})

    def bounded_density(self) -> BoundedDensity:
        """Return the log posterior, up to a constant, with the parameters' bounds. Any method can work from this."""
        raise NotImplementedError

    def target(self, rng: Generator) -> Target:
        """Return the posterior in the form that the sampler takes."""
        return self.bounded_density().target(rng)

    def sample(self, settings: Sampler, rng: Generator) -> Draws:
        """Return emcee's draws of the parameters, with their diagnostics."""
        return self.sample_target(self.target(rng), settings, rng)

    def sample_target(self, target: Target, settings: Sampler, rng: Generator) -> Draws:
        """Return the ensembles' draws from its target, which move all the parameters at once."""
        from bayesfig.inference.sampling import ensemble  # emcee takes a second to import.

        names = [parameter.name for parameter in self.free_parameters]
        values, diagnostics, effort = ensemble.sample(target, names, settings, rng)
        return Draws(self.free_parameters, values, diagnostics=diagnostics, about=effort)

    def log_prior(self, values: Array) -> Array | None:
        """Return the log density of the prior as (draw,), or None if the model does not state it separately."""
        return None

    def log_likelihood(self, values: Array, rows: Array) -> Array | None:
        """Return the log likelihood of one observation in each row as (draw, row), or None if there is none."""
        return None

    def replicate(self, values: Array, rows: Array, rng: Generator) -> Array:
        """Return new outcomes for these rows, as (draw, row)."""
        raise NotImplementedError

    def given(self, observed: Array) -> "Problem":
        """Return the same priors and design, with other outcomes."""
        raise NotImplementedError

    def keeping(self, rows: Array) -> "Problem":
        """Return the same parameters, priors and design, with only these rows observed."""
        raise NotImplementedError

    def simulated(self, truth: Array, rng: Generator) -> "Problem":
        """Return the same priors and design, with new data from one parameter vector, which is (1, parameter)."""
        [outcomes] = self.replicate(truth, np.arange(self.rows), rng)
        return self.given(outcomes)

    def draw_truth(self, given: Mapping[str, float], rng: Generator) -> Array:
        """Return the `given` parameters, with the others drawn from their priors given those, as (1, parameter)."""
        drawn = np.full((1, len(self.parameters)), np.nan)
        if len(given) < len(self.parameters):
            prior = self.draw_prior(1, rng)
            if prior is None:
                raise UserError("a flat prior cannot be drawn from, so give every parameter's true value", "truth")
            drawn = prior
        return np.array([[given.get(name, value) for name, value in zip(self.names, drawn[0], strict=True)]])

    def with_new_outcomes(self, table: Table, truth: Array, rng: Generator) -> Table | None:
        """Return a table of its rows with outcomes from one parameter vector, or None if that gives impossible ones."""
        [outcomes] = self.replicate(truth, np.arange(self.rows), rng)
        return self._with_outcomes(table, outcomes)

    def _with_outcomes(self, table: Table, outcomes: Array) -> Table | None:
        """Write outcomes, which are (row,), into their column as data would have them."""
        name = self.outcome_column
        if self.transform:
            outcomes = self.transform.inverse(outcomes)
        if not np.isfinite(outcomes).all():
            return None
        words = self.categories
        if self.failure and self.success and (self.failure, self.success) != ("0", "1"):
            words = (self.failure, self.success)
        if words:
            return with_cells(table, name, in_words(self.codes(outcomes), words))
        return with_cells(table, name, outcomes)

    @property
    def outcome_column(self) -> str:
        """The column of the data that holds the outcome, before any transformation."""
        if self.transform:
            return self.transform.label
        return self.outcome

    def codes(self, outcomes: Array) -> Array:
        """Return the position of each outcome among the `categories`, or else 0 or 1, in the same shape."""
        return np.searchsorted(self.scores, outcomes)

    def without_one(self, row: int) -> "Problem":
        """Return the same parameters, priors and design, with one observation fewer in the row at this position."""
        return self.keeping(np.delete(np.arange(self.rows), row))

    @property
    def has_data(self) -> bool:
        """Whether it has a likelihood, even one that cannot replicate its data."""
        return self.observed is not None

    def exact_log_evidence(self) -> float | None:
        """Return the log probability of the data, averaged over the prior, if that has a closed form.

        Where the posterior is known, that is likelihood · prior / posterior, at any values of the parameters.
        """
        posteriors = self.conjugate_posteriors()
        if posteriors is None:
            return None
        means = [posterior.moments[0] for posterior in posteriors]
        [log_joint] = self.bounded_density().log_density(np.array([means]))
        log_posterior = sum(posterior.log_density(mean) for posterior, mean in zip(posteriors, means, strict=True))
        return float(log_joint - log_posterior)

    def joint(self, draws: Array, rng: Generator) -> Joint:
        """Return prior times likelihood, in coordinates that suit these draws of the free parameters."""
        density = self.bounded_density()
        return Joint(guarded(density.free_log_density), density.bounds.unconstrain)

    def possible_share(self, count: int, rng: Generator) -> tuple[float, int]:
        """Return the share of the written priors at which the model is possible, and how many draws that rests on."""
        return 1.0, count

    def log_prior_and_likelihood(self, values: Array) -> tuple[Array, Array]:
        """Return the log priors at the top of any hierarchy, and the log likelihood of all the data, as (draw,)."""
        log_prior = self.log_prior(values)
        assert log_prior is not None
        return log_prior, self.bounded_density().log_density(values) - log_prior


def prior_text(priors: Mapping[str, str], name: str) -> str:
    """Return a parameter's prior from a problem's `priors`, which may have it under the name of its vector."""
    return priors.get(name) or priors.get(name.partition("[")[0], "")


class Model(Listed):
    """The keys that every kind of model has."""

    kind: str
    data: Name | None = Field(None, description="The data set.")
    method: Method | None = None
    sampler: Sampler = Field(Sampler(), description="For emcee: `ess`, `r_hat` and `max_steps`.")
    metropolis: Metropolis = Field(Metropolis(), description="For that method: `proposal_sd` and `start`.")
    draws: int = Field(
        DEFAULT_DRAWS,
        ge=10,
        le=limits.DRAWS,
        description="Independent draws, or the length of a Metropolis chain. With emcee, it raises `sampler.ess`.",
    )
    seed: Seed | None = Field(None, description="Its own seed, in place of one made from the root seed.")
    derived: Entries = Field(
        {}, description="New quantities by name: an expression, such as `exp(dose)`, or a set, such as `{means: arm}`."
    )
    labels: dict[str, Label] = Field({}, description="Labels by parameter.")

    ordered_keys: ClassVar[tuple[str, ...]] = ("derived",)

    @model_validator(mode="after")
    def _method_uses_its_keys(self) -> Self:
        if self.solved_by == "metropolis":
            limits.enforce(self.draws, limits.METROPOLIS_STEPS, "steps of a Metropolis chain", "draws")
        elif self.metropolis != Metropolis():
            raise UserError(f"this needs `method: metropolis`, and the method is {self.solved_by}", "metropolis")
        if self.solved_by != "emcee":
            if self.sampler != Sampler():
                raise UserError(f"`sampler` is for emcee, and this model's method is {self.solved_by}", "sampler")
            return self
        if self.draws == DEFAULT_DRAWS:
            return self
        limits.enforce(self.draws, limits.DRAWS // 5, "effective draws from emcee", "draws")
        # Where a kind has a grid too, its models often share a `draws` by YAML's `<<`. It is then just a minimum.
        if self.draws < self.sampler.ess and self.kind == "regression":
            raise UserError(
                f"emcee runs until it has {self.sampler.ess:,} effective draws; for fewer, lower `ess` under `sampler`",
                "draws",
            )
        return self

    @property
    def stopping_rule(self) -> Sampler:
        """When emcee may stop: `sampler`, with at least as many effective draws as `draws` asks for."""
        if self.draws == DEFAULT_DRAWS or self.draws <= self.sampler.ess:
            return self.sampler
        return self.sampler.model_copy(update={"ess": self.draws})

    @property
    def solved_by(self) -> Method:
        """The method that is used: the one that is written, or else the kind's own choice."""
        assert self.method
        return self.method

    @property
    def declared_parameters(self) -> list[str]:
        """The parameters in the order in which the config lists them, if it does."""
        return []

    @property
    def predicted_data(self) -> dict[str, str]:
        """The data sets whose rows it predicts, by the entry of `derived` that asks for each."""
        return {name: entry.predictions for name, entry in self.derived.items() if isinstance(entry, Predictions)}

    @property
    def grid_points(self) -> int | None:
        """The points of an even grid, if the config asks for one."""
        return None

    @property
    def predicts(self) -> bool:
        """Whether it can replicate its data."""
        return True

    @property
    def cost_per_row(self) -> float:
        """The work that each row adds to one evaluation of the posterior, where a logistic regression's is 1."""
        return 1.0

    def check_method(self, problem: Problem) -> None:
        """Refuse a method for teaching that does not suit the model as it is bound."""
        if self.solved_by in TEACHING_METHODS and self.kind != "hypotheses":
            what = f"parameters for the {self.solved_by} method"
            limits.enforce(len(problem.free_parameters), limits.TAUGHT_PARAMETERS, what, "method")
        if self.solved_by == "metropolis":
            with within("metropolis"):
                problem.check_walk(self.metropolis)

    def bind_to_design(self, design: Table, outcomes: list[str] | None, levels: Levels) -> Problem:
        """Return the model at rows that may lack its outcomes, in order to simulate those.

        `outcomes` names them, if the model itself does not, and `levels` has the words of any that are categories.
        """
        raise UserError(f"a {self.kind} model cannot simulate a data set")

    @abstractmethod
    def bind(self, data: Table | None) -> Problem:
        """Return the model with its data, or raise a `UserError` if they do not suit each other."""
