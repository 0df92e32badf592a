"""What figures and tables share."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from bayesfig.errors import Place
from bayesfig.inputs import Inputs
from bayesfig.spec import Interval, Label, Listed, Spec, Text

Format = Literal["pdf", "svg", "png"]


class Style(Spec):
    """The look of every figure and table. Each of them can override any of these."""

    theme: Literal["book", "print", "slides"] | None = Field(None, description="`book` by default; `print` is grey.")
    size: list[Annotated[float, Field(ge=1, le=100)]] | None = Field(
        None, min_length=1, max_length=2, description="[width, height] in inches, or [width] to keep the shape."
    )
    formats: list[Format] | None = Field(None, min_length=1, description="By default pdf, svg and png.")
    dpi: int | None = Field(None, ge=30, le=2400, description="Of PNGs and of dense layers; 300 by default.")

    def over(self, other: "Style") -> "Style":
        return Style(**{key: getattr(self, key) or getattr(other, key) for key in Style.model_fields})


DEFAULT_STYLE = Style(theme="book", formats=["pdf", "svg", "png"], dpi=300)


class Exhibit(Listed, Style):
    kind: str
    title: Label | None = Field(None, description="Text between dollar signs is maths.")
    alt: Text | None = Field(None, description="Replaces the generated description for screen readers.")
    interval: Interval | None = Field(None, description="Overrides the config's `interval`.")
    default: bool = Field(True, description="If false, it is built only when asked for by name.")

    reads_draws: ClassVar[bool] = True

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The files that it writes besides its pictures."""
        return ("csv",)

    def references(self) -> Iterator[tuple[str, str, Place]]:
        """The section and name of each declaration that it reads, and the key that asks for it."""
        for key, section in (("data", "data"), ("model", "models"), ("models", "models"), ("study", "studies")):
            named = getattr(self, key, None) or []
            yield from ((section, name, (key,)) for name in ([named] if isinstance(named, str) else named))

    def files(self) -> list[str]:
        return []

    def parts(self) -> list["Exhibit"]:
        return [self]

    def check(self, inputs: Inputs) -> None:
        """Raise a UserError for whatever can be seen to be wrong before anything is fitted."""
