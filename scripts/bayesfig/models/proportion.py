"""A chance `p`, from successes in trials."""

import re
from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from math import lgamma
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, model_validator

from bayesfig.core import limits
from bayesfig.core.arrays import Array, Generator, generator
from bayesfig.core.errors import UserError, require, within
from bayesfig.core.spec import Text
from bayesfig.data.categories import evident_success
from bayesfig.data.table import Table
from bayesfig.inference import grid
from bayesfig.inference.bounded_density import BoundedDensity
from bayesfig.inference.bounds import Bounds
from bayesfig.models.base import Method, Model, Problem
from bayesfig.models.notation import Node, prior_node, symbol_for
from bayesfig.models.stand_ins import Levels, with_stand_in
from bayesfig.stats import conjugates, distributions, summaries
from bayesfig.stats.distributions import Binomial, Distribution, PriorText
from bayesfig.stats.draws import Parameter
from bayesfig.stats.summaries import Marginal
from bayesfig.text.labels import series
from bayesfig.text.language import _
from bayesfig.text.names import UNLABELLED, Names, level_key

DEFAULT_PRIOR = "beta(1, 1)"
# Past this, rounding errors in the log likelihood would show in a posterior on a grid.
MOST_TRIALS = 10**12
# With more trials than this, a glyph of the binomial looks no different.
MOST_GLYPH_TRIALS = 1000


def _split(sequence: Any) -> Any:
    """Split text into words, or a single word into letters: `W L W` and `WLW` are the same."""
    if not isinstance(sequence, str):
        return sequence
    words = re.findall(r"[^\s,]+", sequence)
    if len(words) == 1:
        return list(words[0])
    return words


Outcomes = Annotated[list[Text] | None, BeforeValidator(_split, json_schema_input_type=str | list[Text])]


class Proportion(Model):
    """A chance `p`, from counts, a sequence of outcomes, or a column of them."""

    kind: Literal["proportion"]
    successes: int | None = Field(None, ge=0, description="With `trials`.")
    trials: int | None = Field(None, ge=0, le=MOST_TRIALS, description="With `successes`.")
    sequence: Outcomes = Field(None, min_length=1, description="Outcomes in order, such as `W L W`.")
    column: Text | None = Field(None, description="A column of `data` with two values.")
    success: Text | None = Field(None, description="The outcome that counts. Not needed for 0 and 1, or no and yes.")
    missing: Literal["error", "drop"] = Field("error", description="What to do with an empty cell of `column`.")
    prior: PriorText = Field(DEFAULT_PRIOR, description="Any prior; it is cut to [0, 1].")
    method: Method | None = Field(None, description="By default exact for a beta or uniform prior, else grid.")
    points: int | None = Field(
        None, ge=2, le=limits.GRID_POINTS, description="An even grid of this many points, over the prior's range."
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        self.exactly_one("successes", "sequence", "column")
        if (self.successes is None) != (self.trials is None):
            raise UserError("`successes` goes with `trials`")
        if (self.column is None) != (self.data is None):
            raise UserError("`column` goes with `data`")
        if (self.successes or 0) > (self.trials or 0):
            raise UserError(f"{self.successes} successes cannot come from {self.trials} trials", "successes")
        if self.missing == "drop" and self.column is None:
            raise UserError("`missing` needs a `column`: counts and sequences have no gaps to drop", "missing")
        return self

    @model_validator(mode="after")
    def _suits_method(self) -> Self:
        is_conjugate = conjugates.beta_shapes(self.prior_distribution) is not None
        if self.method == "exact" and not is_conjugate:
            raise UserError("only a beta or uniform prior has an exact posterior; use grid or emcee", "method")
        if self.points and self.solved_by != "grid":
            raise UserError("`points` needs `method: grid`", "points")
        return self

    def written(self, *, exclude: Iterable[str] = ()) -> dict[str, Any]:
        """Return plain values, with a prior that was written even if it equals the default: a Bayes factor asks."""
        written = super().written(exclude=exclude)
        if "prior" in self.model_fields_set:
            written["prior"] = self.prior
        return written

    def substance(self) -> dict[str, Any]:
        """Return the written values that decide the numbers, which are the same whoever chose the prior."""
        substance = super().substance()
        if self.prior == DEFAULT_PRIOR:
            substance.pop("prior", None)
        return substance

    @property
    def prior_distribution(self) -> Distribution:
        """The prior, cut to [0, 1]."""
        with within("prior"):
            return distributions.parse(self.prior).within(0, 1)

    @property
    def solved_by(self) -> Method:
        """The method that is written, or else the exact one if the prior is conjugate, or else a grid."""
        if self.method:
            return self.method
        if self.points or conjugates.beta_shapes(self.prior_distribution) is None:
            return "grid"
        return "exact"

    @property
    def grid_points(self) -> int | None:
        """The points of an even grid, if the config asks for one."""
        return self.points

    @property
    def cost_per_row(self) -> float:
        """Zero, as the posterior depends on the rows only through their totals."""
        return 0.0

    def bind(self, data: Table | None) -> "ProportionProblem":
        """Return the model with its counts, its sequence or its column."""
        return ProportionProblem(self, data)

    def bind_to_design(self, design: Table, outcomes: list[str] | None, levels: Levels) -> "ProportionProblem":
        """Return the model at rows that may lack its column."""
        if self.column is None:
            raise UserError("to simulate a data set, the model needs `data` and a `column`")
        if self.column not in design.names:
            design = with_stand_in(design, self.column, levels, self.success)
        return self.bind(design)


def _as_table(model: Proportion) -> Table:
    """Return the sequence as a column. Its words are declared as levels, so that `-` or `NA` is not taken for a gap."""
    words = pd.Categorical(model.sequence, ordered=True)
    outcomes = list(words.categories)
    if len(outcomes) > 2:
        quoted = [f"'{word}'" for word in outcomes]
        raise UserError(f"a sequence can have two outcomes, but this one has {series(quoted)}", "sequence")
    if model.success is None and evident_success(outcomes) is None:
        raise UserError(f"say which of {series(outcomes)} is the `success:`", "sequence")
    return Table.of(pd.DataFrame({"sequence": words}), origin="the model")


class ProportionProblem(Problem):
    """Each row is `size` trials. Outcomes in order make a row each, and counts make a single row."""

    observed: Array
    discrete = True
    has_likelihood_by_row = True

    def __init__(self, model: Proportion, data: Table | None) -> None:
        self.prior = model.prior_distribution
        self.points = model.points
        self._column = model.column
        self.symbol = symbol_for(model.labels.get("p", "p"), "p")
        self.parameters = [Parameter("p", self.prior.bounds)]
        self.priors = {"p": str(self.prior)}
        if "prior" not in model.written():
            self.default_priors = ("p",)
        self.ordered = model.trials is None
        if model.trials is not None:
            self._observe_counts(model, model.trials)
        elif data is not None and model.column is not None:
            require("column", model.column, data.names, "column")
            self._observe_outcomes(model, data, model.column)
        else:
            self._observe_outcomes(model, _as_table(model), "sequence")
        self.outcome_bounds = (0, self.size)
        if self.points:
            # A grid can fail only for its ends, so three points find out, before any job, whether this one would.
            self._on_even_grid(min(self.points, 3))

    @property
    def outcome_column(self) -> str:
        """The column of the data that holds the outcomes."""
        return self._column or self.outcome

    def _observe_counts(self, model: Proportion, trials: int) -> None:
        self.size = trials
        self.observed = np.array([model.successes])
        self.success = model.success
        self.outcome = "successes"
        self.outcome_names = ("failures", "successes")

    def _observe_outcomes(self, model: Proportion, table: Table, column: str) -> None:
        used = table.complete([column], drop=model.missing == "drop")
        outcomes = used.binary(column, model.success)
        self.size = 1
        self.binary = True
        self.observed = outcomes.values
        self.success = outcomes.success
        self.failure = outcomes.failure
        self.outcome = outcomes.success
        self.outcome_names = (outcomes.failure, outcomes.success)
        self.row_numbers = used.row_numbers
        self.rows_dropped = used.rows_dropped
        self.notes = tuple(used.notes([column]))
        if model.success is not None and not self.successes:
            self.notes += (_("No outcome is '{outcome}', which is the one that counts.", outcome=outcomes.success),)

    @property
    def successes(self) -> int:
        """The successes in all rows."""
        return int(self.observed.sum())

    @property
    def trials(self) -> int:
        """The trials in all rows."""
        return self.size * len(self.observed)

    def given(self, observed: Array) -> "ProportionProblem":
        """Return the same prior with these successes, which are (row,)."""
        other = copy(self)
        other.observed = observed
        return other

    def keeping(self, rows: Array) -> "ProportionProblem":
        """Return the same prior with only these rows observed."""
        other = self.given(self.observed[rows])
        if self.row_numbers is not None:
            other.row_numbers = self.row_numbers[rows]
        return other

    def likelihood(self, p: Array) -> Array:
        """Return the probability of this many successes, at each value of `p`."""
        return np.exp(Binomial(self.trials, p).log_density(self.successes))

    def posterior(self) -> Marginal:
        """Return the posterior without sampling: on the even grid if the model has one, and else exact if it can be."""
        if self.points:
            return self._on_even_grid(self.points)
        marginals, _ = self.exact(1, generator(0))
        return marginals[0]

    def _on_even_grid(self, points: int) -> Marginal:
        marginals, _ = grid.even_grid(self.bounded_density(), points, 1, generator(0))
        return marginals[0]

    def conjugate_posteriors(self) -> list[Distribution] | None:
        """Return the beta posterior, if the prior is a beta or a uniform one."""
        posterior = conjugates.of_chance(self.prior, self.successes, self.trials - self.successes)
        if posterior is None:
            return None
        return [posterior]

    def exact(self, count: int, rng: Generator) -> tuple[list[Marginal], Array]:
        """Return the beta posterior, or else one on a fine grid, with draws as (draw, 1)."""
        if self.conjugate_posteriors() is None:
            return grid.fine_grid(self.bounded_density(), count, rng)
        return super().exact(count, rng)

    def bounded_density(self) -> BoundedDensity:
        """Return the log prior plus the log likelihood, which it finds from the totals."""
        successes = self.successes
        trials = self.trials
        # Outcomes in order are just one of the ways to get their totals.
        log_ways = 0.0
        if self.ordered:
            log_ways = lgamma(trials + 1) - lgamma(successes + 1) - lgamma(trials - successes + 1)

        def log_posterior(values: Array) -> Array:
            return self.log_prior(values) + Binomial(trials, values[:, 0]).log_density(successes) - log_ways

        return BoundedDensity(log_posterior, Bounds([self.prior.bounds]), starts=2)

    def log_prior(self, values: Array) -> Array:
        """Return the log density of the prior, as (draw,)."""
        return self.prior.log_density(values[:, 0])

    def log_likelihood(self, values: Array, rows: Array) -> Array:
        """Return the log likelihood of each of these rows, as (draw, row)."""
        return Binomial(self.size, values[:, :1]).log_density(self.observed[rows])

    def draw_prior(self, count: int, rng: Generator) -> Array:
        """Return draws from the prior, as (draw, 1). With an even grid they are its points, if those have weights."""
        if self.points and np.all(self.prior.log_density(self.prior.bounds) < np.inf):
            prior = BoundedDensity(self.log_prior, Bounds([self.prior.bounds]))
            _, draws = grid.even_grid(prior, self.points, count, rng)
            return draws
        return self.prior.draw(rng, count)[:, None]

    def replicate(self, values: Array, rows: Array, rng: Generator) -> Array:
        """Return new successes for these rows, as (draw, row)."""
        return Binomial(self.size, values[:, :1]).draw(rng, (len(values), len(rows)))

    @property
    def own_levels(self) -> list[str]:
        """The outcomes that a sequence or a count names. Those of a column are labelled by its data set."""
        if self._column:
            return []
        return [name for name in (self.failure, self.success) if name]

    def display_names(self, given: Names) -> Names:
        """Return the config's labels, with those that the model gives to its own outcomes."""
        labelled = given.parameters.keys() & self.own_levels
        own = {level_key(self.outcome_column, name): given.parameters[name] for name in labelled}
        return replace(given, labels={**given.labels, **own})

    def outcome_labels(self, names: Names) -> list[str]:
        """Return the labels of a failure and of a success."""
        if not self.ordered:
            return [_("failures"), _("successes")]
        return [names.level(self.outcome_column, name) for name in self.outcome_names]

    def outcome_label(self, names: Names) -> str:
        """Return the label of the outcome that counts."""
        label = self.outcome_labels(names)[1]
        if self.success and not self.ordered:
            return f"{label} = {names.level(self.outcome_column, self.success)}"
        if self._column and label == "1":  # By itself, that would not say what happened.
            return names.setting(self._column, label)
        return label

    def notation(self) -> Node:
        """Return the binomial likelihood under the prior, which names the outcome that counts."""
        return self.labelled_notation(UNLABELLED)

    def labelled_notation(self, names: Names) -> Node:
        """Return the same, with the label of that outcome."""
        prior_mean, _unused = self.prior.moments
        glyph_trials = float(np.clip(self.size, 1, MOST_GLYPH_TRIALS))
        glyph = summaries.of_distribution(Distribution("binomial", (glyph_trials, prior_mean)))
        meaning = _("chance of success")
        if self.success:
            meaning = _("chance of {outcome}", outcome=names.level(self.outcome_column, self.success))
        chance = prior_node(self.symbol, meaning, self.prior)
        arguments = f"({self.size}, {self.symbol})"
        if self.ordered:
            return Node("y_i", _("outcomes"), Binomial.title, arguments, glyph, (chance,), repeated=True)
        return Node("y", _("successes"), Binomial.title, arguments, glyph, (chance,))
