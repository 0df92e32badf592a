"""The evidence that a `hypotheses` model takes, and the bag that marbles are drawn from."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from bayesfig.core import limits
from bayesfig.core.errors import UserError
from bayesfig.core.spec import Number, Spec, Text, Texts, listed
from bayesfig.text.labels import Label, alternatives, as_label, series
from bayesfig.text.language import _
from bayesfig.text.numbers import number, separated

Weight = Annotated[Number, Field(ge=0)]
Measurements = Annotated[list[Number], BeforeValidator(listed)]

# A longer list would not fit in a heading.
MOST_OUTCOMES_LISTED = 8


class Bag(Spec):
    """Every bag of `size` marbles in two colours, from none of the first colour to all."""

    size: int = Field(ge=1, le=limits.PANELS, description="The marbles in each bag.")
    colours: list[Text] = Field(["blue", "white"], min_length=2, max_length=2, description="The two colours.")

    @model_validator(mode="after")
    def _colours_differ(self) -> Self:
        if self.colours[0] == self.colours[1]:
            raise UserError("give two different colours", "colours")
        return self


class Evidence(Spec):
    """One step. Give exactly one of `rule_out`, `confirm`, `likelihood`, `measure` and `draw`."""

    rule_out: Texts | None = Field(None, description="These possibilities become impossible.")
    confirm: Texts | None = Field(None, description="All other possibilities become impossible.")
    likelihood: list[Weight] | None = Field(None, description="The chance of the evidence under each possibility.")
    measure: Measurements | None = Field(None, description="Values with `noise`.")
    draw: Texts | None = Field(None, description="Colours drawn from the `bag`, with replacement.")
    label: Label | None = Field(None, description="What happened, in a few words.")

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        keys = ("rule_out", "confirm", "likelihood", "measure", "draw")
        self.exactly_one(*keys)
        for key in keys:
            if getattr(self, key) == []:
                raise UserError("an empty list is no evidence", key)
        return self

    @property
    def description(self) -> str:
        """A label that says what happened."""
        return self.label or self._in_words()

    def _in_words(self) -> str:
        if self.rule_out and len(self.rule_out) == 1:
            return _("{name} is impossible", name=as_label(self.rule_out[0]))
        if self.rule_out:
            return _("{names} are impossible", names=series(map(as_label, self.rule_out)))
        if self.confirm:
            return _("{name} is responsible", name=alternatives(map(as_label, self.confirm)))
        if self.likelihood:
            return _("New observations")
        outcomes = [as_label(name) for name in self.draw or ()] or [number(value) for value in self.measure or ()]
        if len(outcomes) > MOST_OUTCOMES_LISTED:
            return _("{count} observations", count=len(outcomes))
        return separated(*outcomes)
