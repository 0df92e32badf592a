"""What a planned study sets out to show."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from bayesfig.core.errors import UserError
from bayesfig.core.spec import Interval, Number, Positive, Range, Spec, listed
from bayesfig.stats.summaries.marginal import Region
from bayesfig.text import terms
from bayesfig.text.language import _
from bayesfig.text.numbers import as_written, bracketed

ValueOrRange = Annotated[
    list[Number], Field(min_length=1, max_length=2), BeforeValidator(listed, json_schema_input_type=float | list[float])
]


class Goal(Spec):
    """A demand on the interval. Give exactly one of these keys."""

    above: Number | None = Field(None, description="It lies wholly above this.")
    below: Number | None = Field(None, description="It lies wholly below this.")
    outside: ValueOrRange | None = Field(None, description="It is clear of a value, or of a ROPE as [lower, upper].")
    inside: Range | None = Field(None, description="It lies within a ROPE, [lower, upper].")
    width: Positive | None = Field(None, description="It is narrower than this.")

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        self.exactly_one("above", "below", "outside", "inside", "width")
        if self.outside and self.outside[0] > self.outside[-1]:
            raise UserError("give the lower end first, then the upper", "outside")
        return self

    def is_reached(self, region: Region) -> bool:
        """Return whether an interval meets it. One in several pieces is as wide as those together."""
        if self.above is not None:
            return region.lower > self.above
        if self.below is not None:
            return region.upper < self.below
        if self.outside:
            return all(upper < self.outside[0] or lower > self.outside[-1] for lower, upper in region.pieces)
        if self.inside:
            return self.inside[0] <= region.lower and region.upper <= self.inside[1]
        assert self.width
        return sum(upper - lower for lower, upper in region.pieces) < self.width

    def label(self, interval: Interval, quantity: str) -> str:
        """Return it in words, such as "95% HDI of p above 0.52"."""
        fields: dict[str, Any] = {"interval": terms.interval_label(interval.label), "quantity": quantity}
        if self.above is not None:
            return _("{interval} of {quantity} above {value}", value=as_written(self.above), **fields)
        if self.below is not None:
            return _("{interval} of {quantity} below {value}", value=as_written(self.below), **fields)
        if self.outside:
            return _("{interval} of {quantity} clear of {values}", values=_printed(self.outside), **fields)
        if self.inside:
            return _("{interval} of {quantity} inside {values}", values=_printed(self.inside), **fields)
        assert self.width
        return _("{interval} of {quantity} narrower than {value}", value=as_written(self.width), **fields)


def _printed(ends: list[float]) -> str:
    if len(ends) == 1:
        return as_written(ends[0])
    return bracketed(*map(as_written, ends))
