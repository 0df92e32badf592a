"""The config's `manuscript` key."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from bayesfig.core.spec import Name, Spec, Text


class Manuscript(Spec):
    """Numbers, floats and methods for a paper. `manuscript: true` takes every default."""

    models: list[Name] | None = Field(None, description="The models to report. By default, all of them.")
    figures: list[Name] | None = Field(None, description="The floats, in order. By default, those of a default build.")
    tables: list[Name] | None = Field(None, description="The same, for tables.")
    numbers: dict[Name, Text] = Field(
        {}, description='Names of your own, each written as a caption is: `chance: "{fit.p.median:.0%}"`.'
    )
    word: bool = Field(False, description="Make the Word files in a default build, and not only for `snakemake word`.")
    reminders: bool = Field(True, description="End each supplement with the items that only the author can supply.")


def _switched(given: Any) -> Any:
    if given is True:
        return {}
    if given is False:
        return None
    return given


ManuscriptKey = Annotated[
    Manuscript | None, BeforeValidator(_switched, json_schema_input_type=Manuscript | bool | None)
]
