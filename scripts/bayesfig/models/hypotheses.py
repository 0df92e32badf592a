"""A few named possibilities, and evidence taken step by step."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError, require, within
from bayesfig.core.spec import Positive, Text
from bayesfig.data.table import Table
from bayesfig.inference.settings import Metropolis
from bayesfig.models.base import Model, Problem
from bayesfig.models.evidence import Bag, Evidence, Weight
from bayesfig.models.notation import Node, tex_number
from bayesfig.stats.distributions import Binomial, Distribution, Normal
from bayesfig.stats.draws import Parameter
from bayesfig.stats.summaries import Discrete, Exact, Marginal
from bayesfig.text.labels import as_label, literal
from bayesfig.text.language import _
from bayesfig.text.names import UNLABELLED, Names

INDICATOR = "is"
DEFAULT_PARAMETER = "value"
# A longer list would not fit in a diagram.
MOST_SHARES_LISTED = 6


class Hypotheses(Model):
    """Suspects, doors, sizes or bags. `is[NAME]` is 1 when that one is true, so its mean is its probability."""

    kind: Literal["hypotheses"]
    possibilities: list[Text] | None = Field(None, min_length=2, max_length=200, description="Names or numbers.")
    bag: Bag | None = Field(None, description="In place of `possibilities`: bags of marbles, by `size` and `colours`.")
    prior: list[Weight] | None = Field(None, description="A weight for each; equal by default.")
    noise: Positive | None = Field(None, description="The sd of a measurement about a numeric possibility.")
    evidence: list[Evidence] = Field([], description="The steps, in order.")
    parameter: Text = Field(
        DEFAULT_PARAMETER, description="The name of the quantity, if the possibilities are numbers."
    )
    method: Literal["exact", "metropolis"] = Field("exact", description="A chain steps between neighbours in the list.")
    data: None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        self.exactly_one("possibilities", "bag")
        if self.parameter.partition("[")[0] == INDICATOR:
            raise UserError(f"'{INDICATOR}' names the possibilities themselves; choose another name", "parameter")
        return self

    @property
    def predicts(self) -> bool:
        """Whether there are marbles or measurements to replicate."""
        return any(step.measure or step.draw for step in self.evidence)

    def bind(self, data: Table | None) -> "HypothesesProblem":
        """Return the beliefs after each step, or raise a `UserError` that names the step at fault."""
        return HypothesesProblem(self)


class HypothesesProblem(Problem):
    """Bayes' rule over a list.

    `beliefs[k]` holds the probability of each possibility after k steps, and `log_likelihoods[k]` is that of the step
    that follows. `values` holds the possibilities as numbers, if all of them are.
    """

    def __init__(self, model: Hypotheses) -> None:
        self.model = model
        self.bag = model.bag
        self.evidence = model.evidence
        self.possibilities = _possibilities(model)
        self.values = _as_numbers(self.possibilities)
        self._check_possibilities()
        self.parameters = [Parameter(INDICATOR, (0, 1), name) for name in self.possibilities]
        if self.values is not None:
            self.parameters.insert(0, Parameter(model.parameter, (self.values.min(), self.values.max())))
        self.beliefs: list[Array] = []
        self.log_likelihoods: list[Array] = []
        self._reallocate()
        self.priors = {}
        for name, share in zip(self.possibilities, self.beliefs[0], strict=True):
            self.priors[f"{INDICATOR}[{name}]"] = f"{share:.6g}"
        if model.prior is None:
            self.default_priors = tuple(self.priors)
        self._observe()

    def _check_possibilities(self) -> None:
        meanings = pd.Index(self.possibilities)
        if self.values is not None:
            meanings = pd.Index(self.values)
        if meanings.has_duplicates:
            repeated = self.possibilities[meanings.duplicated().argmax()]
            raise UserError(f"the possibility '{repeated}' is listed twice", "possibilities")
        if self.values is None and self.model.noise is not None:
            raise UserError("`noise` needs numbers as `possibilities`", "noise")
        if self.values is None and self.model.parameter != DEFAULT_PARAMETER:
            raise UserError("`parameter` names a number, so it needs numbers as `possibilities`", "parameter")

    def _reallocate(self) -> None:
        weights = self.model.prior
        if weights is None:
            weights = [1.0] * len(self.possibilities)
        with within("prior"):
            log_belief = _log(self._one_each(weights))
            self.beliefs.append(_normalised(log_belief))
        for index, step in enumerate(self.evidence):
            with within("evidence", index):
                log_likelihood = self._log_likelihood_of(step)
                log_belief = log_belief + log_likelihood
                self.log_likelihoods.append(log_likelihood)
                self.beliefs.append(_normalised(log_belief))

    def _observe(self) -> None:
        """Set what can be replicated: the marbles if any were drawn, and otherwise the measurements."""
        colours: list[str] = []
        measurements: list[float] = []
        for step in self.evidence:
            colours += step.draw or []
            measurements += step.measure or []
        if self.bag and colours:
            self.binary = True
            self.discrete = True
            self.outcome_bounds = (0, 1)
            self.success = self.bag.colours[0]
            self.outcome = self.bag.colours[0]
            self.observed = (np.array(colours) == self.success).astype(int)
        elif measurements:
            self.outcome = "measurement"
            self.observed = np.array(measurements)

    def _one_each(self, numbers: list[float]) -> Array:
        if len(numbers) != len(self.possibilities):
            raise UserError(f"give {len(self.possibilities)} numbers, one for each possibility, not {len(numbers)}")
        return np.array(numbers)

    def _log_likelihood_of(self, step: Evidence) -> Array:
        """Return the log likelihood of one step under each possibility."""
        if step.likelihood:
            return _log(self._one_each(step.likelihood))
        if step.measure:
            if self.values is None or self.model.noise is None:
                raise UserError("measurements need numbers as `possibilities`, and their `noise`", "measure")
            measurements = np.array(step.measure)[:, None]
            return Normal(self.values, self.model.noise).log_density(measurements).sum(axis=0)
        if step.draw:
            if not self.bag:
                raise UserError("marbles are drawn from a `bag`", "draw")
            return _log(self.marbles_matching(step.draw) / self.bag.size).sum(axis=0)
        if step.confirm:
            return np.where(self._among(step.confirm, "confirm"), 0.0, -np.inf)
        return np.where(self._among(step.rule_out or [], "rule_out"), -np.inf, 0.0)

    def _among(self, names: list[str], key: str) -> Array:
        """Return which possibilities have one of these names."""
        for name in names:
            require("possibility", name, self.possibilities, key)
        return np.isin(self.possibilities, names)

    def marbles_matching(self, colours: list[str]) -> Array:
        """Return how many marbles have each of these colours, as (colour, bag)."""
        assert self.bag
        for colour in colours:
            require("colour", colour, self.bag.colours, "draw")
        of_first_colour = np.arange(self.bag.size + 1)
        is_first_colour = np.array(colours)[:, None] == self.bag.colours[0]
        return np.where(is_first_colour, of_first_colour, self.bag.size - of_first_colour)

    def _draw(self, belief: Array, count: int, rng: Generator) -> Array:
        return self.parameters_at(rng.choice(len(belief), count, p=belief))

    def parameters_at(self, chosen: Array) -> Array:
        """Return the parameters as (draw, parameter), given the position of each draw's possibility."""
        indicators = np.eye(len(self.possibilities))[chosen]
        if self.values is None:
            return indicators
        return np.column_stack([self.values[chosen], indicators])

    def draw_prior(self, count: int, rng: Generator) -> Array:
        """Return draws of the true possibility before any evidence, as (draw, parameter)."""
        return self._draw(self.beliefs[0], count, rng)

    def exact(self, count: int, rng: Generator) -> tuple[list[Marginal], Array]:
        """Return each parameter's posterior after the last step, and draws as (draw, parameter)."""
        belief = self.beliefs[-1]
        return self.marginals(belief), self._draw(belief, count, rng)

    def marginals(self, belief: Array) -> list[Marginal]:
        """Return each parameter's distribution, given the probability of each possibility."""
        marginals: list[Marginal] = [_zero_or_one(share) for share in belief]
        if self.values is not None:
            marginals.insert(0, Discrete(self.values, belief))
        return marginals

    @property
    def has_data(self) -> bool:
        """Whether there is any evidence."""
        return bool(self.evidence)

    def exact_log_evidence(self) -> float:
        """Return the log of the likelihood of all the steps, averaged over the possibilities by their prior."""
        return float(np.logaddexp.reduce(_log(self.beliefs[0]) + sum(self.log_likelihoods)))

    def log_prior_and_likelihood(self, values: Array) -> tuple[Array, Array]:
        """Return the log prior and the log likelihood of the possibility that each draw has chosen, as (draw,)."""
        chosen = values[:, -len(self.possibilities) :].argmax(axis=1)
        return _log(self.beliefs[0])[chosen], np.sum(self.log_likelihoods, axis=0)[chosen]

    def check_walk(self, settings: Metropolis) -> None:
        """Refuse a walk that starts on an impossible possibility, or that could not reach all the others."""
        if settings.proposal_sd is not None:
            raise UserError("a walk over hypotheses proposes a neighbour in the list, so it has no sd", "proposal_sd")
        if isinstance(settings.start, dict):
            raise UserError("give one of the possibilities", "start")
        if settings.start is not None:
            require("possibility", settings.start, self.possibilities, "start")
        belief = self.beliefs[-1]
        if belief[self.start_of_walk] == 0:
            raise UserError("that possibility is ruled out, so a walk cannot start from it", "start")
        first, last = np.flatnonzero(belief)[[0, -1]]
        for position in range(first, last):
            if belief[position] == 0:
                raise UserError(f"a walk could not cross '{self.possibilities[position]}', which is ruled out")

    @property
    def start_of_walk(self) -> int:
        """The position of the possibility from which a Metropolis chain sets out: by default the most probable."""
        start = self.model.metropolis.start
        if isinstance(start, str):
            return self.possibilities.index(start)
        return int(self.beliefs[-1].argmax())

    def replicate(self, values: Array, rows: Array, rng: Generator) -> Array:
        """Return new marbles or measurements, as (draw, row)."""
        truth = values[:, :1]
        shape = (len(values), len(rows))
        if self.bag and self.binary:
            return Binomial(1, truth / self.bag.size).draw(rng, shape)
        return Normal(truth, self.model.noise).draw(rng, shape)

    def given(self, observed: Array) -> "HypothesesProblem":
        """Return the same prior, with these outcomes as the only evidence."""
        if self.bag and self.binary:
            first, second = self.bag.colours
            step = Evidence(draw=np.where(observed == 1, first, second).tolist())
        else:
            step = Evidence(measure=observed.tolist())
        return HypothesesProblem(self.model.model_copy(update={"evidence": [step]}))

    def outcome_label(self, names: Names) -> str:
        """Return the colour that is counted, or else a word for a measurement."""
        if self.bag:
            return as_label(self.outcome)
        return _(self.outcome)

    def level_label(self, vector: str, level: str, names: Names) -> str:
        """Return the name of a possibility."""
        return as_label(level)

    def spelt_out(self, name: str, names: Names = UNLABELLED, as_ratio: bool = False) -> str:
        """Return the name of the possibility that a parameter indicates."""
        if name.startswith(f"{INDICATOR}["):
            return as_label(name[len(INDICATOR) + 1 : -1])
        return literal(name)

    def notation(self) -> Node:
        """Return the evidence's distribution given the hypothesis H, under the prior of H."""
        prior = self.beliefs[0]
        glyph = Discrete(np.arange(len(prior)), prior)
        parents = (Node("H", _("hypothesis"), "Categorical", _tex_shares(prior), glyph),)
        if self.bag and self.binary:
            chance = prior @ self.values / self.bag.size
            arguments = f"(H/{self.bag.size})"
            return Node(
                "y_i", as_label(self.outcome), "Bernoulli", arguments, _zero_or_one(chance), parents, repeated=True
            )
        if self.model.noise and (self.observed is not None or not self.evidence):
            bell = Exact(Distribution("normal", (0, self.model.noise)))
            return Node(
                "y_i",
                _("measurement"),
                Normal.title,
                f"(H, {tex_number(self.model.noise)})",
                bell,
                parents,
                repeated=True,
            )
        return Node("E", _("evidence"), "P", r"(E \mid H)", parents=parents)


def _possibilities(model: Hypotheses) -> list[str]:
    """Return their names. A bag is named for its marbles of the first colour."""
    if model.bag:
        return [str(count) for count in range(model.bag.size + 1)]
    assert model.possibilities
    return model.possibilities


def _as_numbers(names: list[str]) -> Array | None:
    """Return the names as floats if every one is a finite number. True and false are 1 and 0."""
    words = pd.Series(names).str.lower()
    if words.isin(["true", "false"]).all():
        return (words == "true").to_numpy(float)
    numbers = pd.to_numeric(words, errors="coerce").to_numpy(float)
    if np.isfinite(numbers).all():
        return numbers
    return None


def _log(weights: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(weights)


def _normalised(log_weights: Array) -> Array:
    if not np.isfinite(log_weights.max()):
        raise UserError("this leaves every possibility impossible")
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()


def _zero_or_one(chance: float) -> Discrete:
    return Discrete(np.arange(2), np.array([1 - chance, chance]))


def _tex_shares(shares: Array) -> str:
    if np.allclose(shares, shares[0], rtol=1e-9, atol=0):
        return rf"(1/{len(shares)}\ \mathrm{{each}})"
    shown = [tex_number(share, digits=2) for share in shares[:MOST_SHARES_LISTED]]
    if len(shares) > MOST_SHARES_LISTED:
        shown.append(r"\ldots")
    return f"({', '.join(shown)})"
