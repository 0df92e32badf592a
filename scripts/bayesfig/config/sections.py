"""The sections of the gallery, which the config calls its sources."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from bayesfig.core.spec import Spec, Text, Texts
from bayesfig.text.labels import Label


class Section(Spec):
    """A part of the gallery. Text alone stands for its title."""

    title: Label = Field(description="Its heading.")
    intro: Text | None = Field(None, description="Prose below the heading, in Markdown.")
    order: Texts = Field([], description="The figures and tables that come first: `NAME`, or `tables/NAME`.")


def _titled(given: Any) -> Any:
    if isinstance(given, dict | Section):
        return given
    return {"title": given}


AnySection = Annotated[Section, BeforeValidator(_titled, json_schema_input_type=Section | str)]
