"""The declaration of an exercise."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from bayesfig.core.spec import Name, Seed, Spec, Text, Texts, listed
from bayesfig.data.students import Students
from bayesfig.text.labels import Label

MOST_ANSWERS = 40

TargetNames = Annotated[list[Name], BeforeValidator(listed, json_schema_input_type=Name | list[Name])]


def _headed_by_themselves(given: Any) -> Any:
    if isinstance(given, dict):
        return given
    return {str(quantity): quantity for quantity in listed(given)}


Answers = Annotated[
    dict[Text, Text], BeforeValidator(_headed_by_themselves, json_schema_input_type=list[Text] | dict[Text, Text])
]


class Exercise(Spec):
    """A variant of one data set and its figures for each student, with one answer key for the teacher."""

    students: Students = Field(description="A count, a list of names, or a class list's `file` and `column`.")
    data: Name = Field(description="The data set to hand out. It must be simulated, drawn, or have `sample`.")
    title: Label | None = Field(None, description="The heading of the sheet and of the key; by default its name.")
    question: Text = Field("", description="The text of the sheet, in Markdown, with maths between dollar signs.")
    figures: TargetNames = Field([], description="Handed out with their answers left off, and in the key with them.")
    keep: dict[Name, Texts] = Field(
        {}, description="By figure: the layers to hand out, or `all`. By default, `data`, `prior` and `graph`."
    )
    solutions: TargetNames = Field([], description="Further figures and tables, which are in the key alone.")
    models: TargetNames = Field(
        [], description="Models for the key, besides those of the figures. If neither has any, all that fit the data."
    )
    answers: Answers = Field(
        {},
        max_length=MOST_ANSWERS,
        description="The key's columns, as `TARGET.QUANTITY` by heading. By default, each mean and interval.",
    )
    seed: Seed = Field(0, description="Another gives every student a new variant, as for a resit.")
    default: bool = Field(True, description="If false, it is built only when asked for by name.")
