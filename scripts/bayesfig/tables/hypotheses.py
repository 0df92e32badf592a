"""Bayes' rule, one row for each possibility."""

import sys
from collections.abc import Callable, Iterable
from math import prod
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bayesfig.core.arrays import Generator
from bayesfig.core.errors import UserError
from bayesfig.core.spec import Name
from bayesfig.exhibits.inputs import Inputs
from bayesfig.models.hypotheses import Bag, HypothesesProblem
from bayesfig.tables.base import TableExhibit
from bayesfig.tables.sheet import Bar, Cell, Column, Marbles, Number, Part, Sheet
from bayesfig.text.labels import as_label
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped
from bayesfig.text.terms import capitalised

Heading = Literal["name", "counts", "marbles", "ways", "prior", "likelihood", "posterior", "simulated"]
NEED_A_BAG = {"counts", "marbles", "ways", "simulated"}
# More marbles than this would make a heading wider than its column.
MOST_IN_HEADING = 12
LIKELIHOOD_DECIMALS = 3


class HypothesesTable(TableExhibit):
    """For a `hypotheses` model: what one step of evidence does to each possibility."""

    kind: Literal["hypotheses"]
    model: Name = Field(description="The model.")
    columns: list[Heading] = Field(
        ["name", "prior", "likelihood", "posterior"],
        min_length=1,
        description="A bag adds counts, marbles, ways and simulated.",
    )
    step: int | None = Field(None, ge=1, description="The step of evidence; by default the last.")
    simulations: int = Field(10_000, ge=1, le=1_000_000, description="Sequences drawn from each bag, for `simulated`.")

    reads: ClassVar[str | None] = None

    def _problem(self, inputs: Inputs) -> HypothesesProblem:
        return inputs.model(self.model).problem_as(HypothesesProblem, "hypotheses")

    def check(self, inputs: Inputs) -> None:
        """Refuse a step that the model does not have, or a column that needs a bag if it has none."""
        problem = self._problem(inputs)
        steps = len(problem.evidence)
        is_past_the_end = self.step is not None and self.step > steps
        lacks_likelihood = "likelihood" in self.columns and not steps
        if is_past_the_end or lacks_likelihood:
            raise UserError(f"'{self.model}' has {steps} steps of evidence", "step")

        needing_a_bag = NEED_A_BAG.intersection(self.columns)
        is_all_drawn = problem.bag and all(step.draw for step in problem.evidence)
        if needing_a_bag and not is_all_drawn:
            raise UserError(f"{min(needing_a_bag)} needs a model whose evidence is all drawn from a bag", "columns")

    def build(self, inputs: Inputs, rng: Generator) -> Sheet:
        """Return a row for each possibility."""
        problem = self._problem(inputs)
        builder = _Builder(problem, self.step or len(problem.evidence), self.simulations, rng)
        for heading in self.columns:
            getattr(builder, f"add_{heading}")()
        return builder.sheet


class _Builder:
    """A sheet in the making, with a method that adds the columns of each heading."""

    def __init__(self, problem: HypothesesProblem, step: int, simulations: int, rng: Generator) -> None:
        self.problem = problem
        self.step = step
        self.simulations = simulations
        self.rng = rng
        self.sheet = Sheet([])

    @property
    def _bag(self) -> Bag:
        assert self.problem.bag
        return self.problem.bag

    def add_name(self) -> None:
        """Add the possibilities. A bag is named by its count of the first colour."""
        heading = self.problem.model.labels.get("is", _("Possibility"))
        if self.problem.bag:
            heading = capitalised(as_label(self._bag.colours[0]))
        self.sheet.columns.append(Column.of(heading, map(as_label, self.problem.possibilities)))

    def add_counts(self) -> None:
        """Add each bag's count of each colour."""
        colours = self._bag.colours
        for colour, counts in zip(colours, self.problem.marbles_matching(colours), strict=True):
            self._add(colour, (capitalised(as_label(colour)),), counts, Number)

    def add_marbles(self) -> None:
        """Add a picture of each bag."""
        size = self._bag.size
        bags = []
        for count in range(size + 1):
            bags.append(Marbles((0,) * count + (1,) * (size - count), tuple(self._bag.colours)))
        self.sheet.columns.append(Column.of(_("Bag"), bags))

    def add_ways(self) -> None:
        """Add the number of ways in which each bag could give all the marbles drawn so far."""
        matching = self.problem.marbles_matching(self._drawn(self.step))
        ways = [prod(counts) for counts in matching.T.tolist()]  # Python's integers do not overflow.
        if max(ways) > sys.float_info.max:
            raise UserError("there are too many ways to print; leave out `ways`, or give an earlier `step`", "columns")
        self._add("ways", (_("Ways"),), ways, Number)

    def add_prior(self) -> None:
        """Add the probabilities from before the step."""
        before = max(self.step - 1, 0)
        self._add("prior", self._belief_heading(before, _("Prior")), self.problem.beliefs[before], Bar)

    def add_likelihood(self) -> None:
        """Add the likelihood of the step's own evidence."""
        likelihoods = np.exp(self.problem.log_likelihoods[self.step - 1])
        self._add("likelihood", (_("Likelihood"),), likelihoods, _likelihood_cell)

    def add_posterior(self) -> None:
        """Add the probabilities from after the step."""
        self._add("posterior", self._belief_heading(self.step, _("Posterior")), self.problem.beliefs[self.step], Bar)

    def add_simulated(self) -> None:
        """Add the posterior as it is found by drawing marbles one at a time, and keeping the sequences that match."""
        matches = np.full(self._bag.size + 1, self.simulations)
        for matching in self.problem.marbles_matching(self._drawn(self.step)):
            matches = self.rng.binomial(matches, matching / self._bag.size)
        prior = self.problem.beliefs[0]
        weights = matches * prior
        if not weights.any():
            raise UserError("no simulated sequence matched the data; raise it", "simulations")
        self._add("simulated", (_("Simulated"),), weights / weights.sum(), Bar)
        note = _(
            "Simulated: each bag's share of the matches, in {count} sequences from each",
            count=grouped(self.simulations),
        )
        if not np.allclose(prior, prior[0]):
            note = _("{label}, weighted by its prior", label=note)
        self.sheet.notes.append(f"{note}.")

    def _add(self, fact: str, heading: tuple[Part, ...], values: Iterable, cell: Callable[[float], Cell]) -> None:
        """Add a column of numbers, one for each possibility, and state each as a fact."""
        numbers = [float(value) for value in values]
        self.sheet.columns.append(Column(heading, [cell(number) for number in numbers]))
        self.sheet.state(fact, dict(zip(self.problem.possibilities, numbers, strict=True)))

    def _drawn(self, steps: int) -> list[str]:
        """Return the colours that were drawn in the first steps."""
        colours = []
        for step in self.problem.evidence[:steps]:
            colours += step.draw or []
        return colours

    def _belief_heading(self, steps: int, word: str) -> tuple[Part, ...]:
        """Return P(bag | the marbles drawn in the first steps), or the word if they are not the whole evidence."""
        drawn = self._drawn(steps)
        is_all_drawn = all(step.draw for step in self.problem.evidence[:steps])
        if not is_all_drawn or not 0 < len(drawn) <= MOST_IN_HEADING:
            return (word,)
        colours = tuple(self._bag.colours)
        return _("P(bag |") + " ", Marbles(tuple(map(colours.index, drawn)), colours), ")"


def _likelihood_cell(likelihood: float) -> Number:
    """Return a likelihood to fixed places, unless those would round it to nothing."""
    if 0 < likelihood <= 10**-LIKELIHOOD_DECIMALS:
        return Number(likelihood)
    return Number(likelihood, LIKELIHOOD_DECIMALS)
