"""One parameter, from several models or methods."""

from math import isnan
from typing import Literal, Self

from pydantic import Field, model_validator

from bayesfig.core.arrays import Generator
from bayesfig.core.errors import UserError, within
from bayesfig.core.spec import Interval, Name, Spec, Text
from bayesfig.exhibits.inputs import Inputs
from bayesfig.stats.questions import Question
from bayesfig.stats.summaries import Marginal
from bayesfig.tables.base import TableExhibit
from bayesfig.tables.cells import bracketed, excess_notes, outcome_notes
from bayesfig.tables.sheet import Cell, Number, Sheet
from bayesfig.text.labels import Label
from bayesfig.text.language import _
from bayesfig.text.terms import interval_label

# A digit more than in a summary, since the point may be to see how closely two methods agree.
SD_DIGITS = 3
PROBABILITY_DECIMALS = 4
CENTRES = ("mean", "median", "mode")


class ComparisonRow(Spec):
    """One row of a comparison."""

    label: Label
    model: Name
    use: Literal["best", "draws"] = Field("best", description="With `draws`, ignore an exact or grid posterior.")

    def marginal(self, parameter: str, inputs: Inputs) -> Marginal:
        """Return a parameter's posterior in this row's model."""
        draws = inputs.fit(self.model).draws
        if self.use == "draws":
            return draws.sampled(parameter)
        return draws.marginal(parameter)


class Comparison(TableExhibit):
    """One parameter, from several models or methods: its centres, both kinds of interval, and tail probabilities."""

    kind: Literal["comparison"]
    parameter: Text = Field(description="A parameter that all the models have.")
    rows: list[ComparisonRow] = Field(
        min_length=1, description="Each has a `label`, a `model` and optionally `use: draws`."
    )
    questions: list[Question] = Field([], description="Ranges, each with `above`, `up_to` or both.")

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({row.label for row in self.rows}) < len(self.rows):
            raise UserError("two rows have the same label", "rows")
        return self

    @property
    def models(self) -> list[str]:
        """The name of each row's model."""
        return [row.model for row in self.rows]

    def check(self, inputs: Inputs) -> None:
        """Refuse a parameter that is not a scalar of every model."""
        for model in self.models:
            with within("parameter"):
                if inputs.model(model).select([self.parameter]) != [self.parameter]:
                    raise UserError("name one parameter, not a vector")

    def build(self, inputs: Inputs, rng: Generator) -> Sheet:
        """Return a row for each model or method, each with the digits that its draws support."""
        mass = (self.interval or inputs.interval).mass
        intervals = [Interval(kind="eti", mass=mass), Interval(kind="hdi", mass=mass)]
        marginals = {row.label: row.marginal(self.parameter, inputs) for row in self.rows}

        quantity = inputs.model(self.models[0]).parameter_label(self.parameter)
        headings = [_("Source"), _("Mean"), _("Median"), _("Mode")]
        headings += [interval_label(interval.label).removesuffix(" interval") for interval in intervals]
        headings += [question.label(quantity) for question in self.questions]
        rows = [[label, *self._cells(marginal, intervals)] for label, marginal in marginals.items()]

        sheet = Sheet.of_rows(headings, rows)
        sheet.notes = self._outcome_notes(inputs)
        for label, marginal in marginals.items():
            sheet.state(label, self._facts(marginal, intervals))
            if isnan(marginal.mean):
                sheet.notes.append(f"{label}: {marginal.note}")
            if marginal.mode_note:
                sheet.notes.append(f"{label}: {marginal.mode_note}")
            sheet.notes += excess_notes(label, marginal, intervals)
        return sheet

    def _cells(self, marginal: Marginal, intervals: list[Interval]) -> list[Cell]:
        facts = self._facts(marginal, intervals)
        cells: list[Cell] = [Number(facts[centre]) for centre in CENTRES]
        for interval in intervals:
            cells.append(bracketed(marginal.interval(interval).pieces, marginal.decimals(interval, SD_DIGITS)))
        for position in range(1, len(self.questions) + 1):
            cells.append(Number(facts[f"question_{position}"]))
        return cells

    def _facts(self, marginal: Marginal, intervals: list[Interval]) -> dict[str, float]:
        facts: dict[str, float] = {}
        for interval in intervals:
            summary = marginal.summary(interval, SD_DIGITS)
            facts |= {centre: summary[centre] for centre in CENTRES}
            facts[f"{interval.kind}_lower"] = summary["lower"]
            facts[f"{interval.kind}_upper"] = summary["upper"]
        for position, question in enumerate(self.questions, 1):
            facts[f"question_{position}"] = marginal.share(marginal.probability(*question.ends), PROBABILITY_DECIMALS)
        return facts

    def _outcome_notes(self, inputs: Inputs) -> list[str]:
        """Say which outcome counts: once if the rows agree on it, and otherwise for each."""
        by_label = {row.label: outcome_notes(inputs.model(row.model)) for row in self.rows}
        first = by_label[self.rows[0].label]
        if all(notes == first for notes in by_label.values()):
            return first
        return [f"{label}: {notes[0]}" for label, notes in by_label.items() if notes]
