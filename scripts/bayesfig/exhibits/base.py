"""What figures and tables share."""

from collections.abc import Iterator
from typing import ClassVar

from pydantic import Field

from bayesfig.core.errors import Place
from bayesfig.core.spec import Interval, Listed, Text, listed
from bayesfig.exhibits.inputs import Inputs
from bayesfig.plotting.style import Style
from bayesfig.text.catalogues import LanguageName
from bayesfig.text.labels import Label

# The keys that name another declaration, each with the section in which it is found.
REFERRING_KEYS = {"data": "data", "model": "models", "models": "models", "study": "studies"}


class Exhibit(Listed, Style):
    """A figure or a table."""

    kind: str
    title: Label | None = Field(None, description="Text between dollar signs is maths.")
    alt: Text | None = Field(None, description="Replaces the generated description for screen readers.")
    interval: Interval | None = Field(None, description="Overrides the config's `interval`.")
    language: LanguageName | None = Field(None, description="Overrides the config's `language`.")
    default: bool = Field(True, description="If false, it is built only when asked for by name.")

    # The stage whose results it reads for each model, such as "fit" or "loo", or None for only the declaration.
    reads: ClassVar[str | None] = "fit"
    is_figure: ClassVar[bool] = False

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The files that it writes besides its pictures."""
        return ("csv",)

    def references(self) -> Iterator[tuple[str, str, Place]]:
        """Yield the section and name of each declaration that it reads, and the key that asks for it."""
        for key, section in REFERRING_KEYS.items():
            for name in listed(getattr(self, key, None) or []):
                yield section, name, (key,)

    def slide_count(self, inputs: Inputs) -> int:
        """Return how many numbered files it writes in each format."""
        return 0

    def files(self) -> list[str]:
        """Return the paths of the user's files that it reads."""
        return []

    def parts(self) -> list["Exhibit"]:
        """Return itself, and any figures that it is made of."""
        return [self]

    def check(self, inputs: Inputs) -> None:
        """Raise a UserError for whatever can be seen to be wrong before anything is fitted."""
