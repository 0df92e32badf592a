"""The students of a class: a count, a list of names, or a class list as a spreadsheet saves it."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationInfo, WrapValidator

from bayesfig.core import limits
from bayesfig.core.checksums import digest
from bayesfig.core.errors import UserError, within
from bayesfig.core.spec import File, Spec, Text, Texts
from bayesfig.data.reading import Reading
from bayesfig.text.language import _

LONGEST_NAME = 200
# Characters of a name in its folder's. Each may take four bytes, and a disk allows 255.
LONGEST_STEM = 40
TAG_LENGTH = 8  # hexadecimal digits
DIGITS = 3  # of a numbered folder, whatever the count, so that a larger class renames none


@dataclass(frozen=True)
class Student:
    """A student's name, and that of their folder, which depends on no one else and decides their variant."""

    name: str
    folder: str

    @classmethod
    def named(cls, name: str) -> "Student":
        """Return the student of this name. A tag keeps apart the folders of names that differ in case or in signs."""
        kept = [character if unicodedata.category(character)[0] in "LMN" else " " for character in name.lower()]
        stem = "-".join("".join(kept).split())[:LONGEST_STEM]
        return cls(name, f"{stem}-{digest(name)[:TAG_LENGTH]}".lstrip("-"))


class ClassList(Reading):
    """A file with a row for each student. It is read as a data set's file is."""

    file: File = Field(description="CSV, TSV or a workbook, with a row of column names.")
    column: Texts = Field(min_length=1, description="The column of names, or several to join, such as `[Name, ID]`.")

    def names(self) -> list[str]:
        """Return each row's name, unless it is empty. Words such as NA and Null are names here, not gaps."""
        table = self.read(Path(self.file))
        with within("column"):
            columns = [table.column(name).cells.fillna("") for name in self.column]
        names = [" ".join(cells) for cells in zip(*columns, strict=True)]
        return [name for name in names if name.strip()]


def _count_names_or_file(given: Any, _handler: object, info: ValidationInfo) -> Any:
    """A union would report each of its members' complaints, so the one that is meant is chosen first."""
    if isinstance(given, dict):
        return ClassList.model_validate(given, context=info.context)
    if isinstance(given, list):
        return TypeAdapter(list[Text], config=Spec.model_config).validate_python(given)
    if isinstance(given, bool) or not isinstance(given, int):
        raise UserError("give a count, a list of names, or a class list such as {file: class.csv, column: Name}")
    return given


Students = Annotated[int | list[Text] | ClassList, WrapValidator(_count_names_or_file)]


def enrol(students: int | list[str] | ClassList) -> list[Student]:
    """Return the students in the order given. Those of a count are named in the language in force."""
    if isinstance(students, int):
        _check_count(students)
        numbers = range(1, students + 1)
        return [Student(_("Student {number}", number=number), f"{number:0{DIGITS}}") for number in numbers]
    if isinstance(students, ClassList):
        students = students.names()
    _check_count(len(students))

    enrolled: dict[str, Student] = {}
    for written in students:
        name = re.sub(r"[\s\x00-\x1f\x7f]+", " ", unicodedata.normalize("NFC", written)).strip()
        if not name:
            raise UserError("a name is empty")
        limits.enforce(len(name), LONGEST_NAME, "characters in a name")
        # If namesakes were numbered, the second would get the first one's variant when the first left.
        if name in enrolled:
            raise UserError(
                f"'{name}' is listed twice, and a name decides its variant. "
                "Add an initial to one, or join a class list's columns, as in `column: [Name, ID]`"
            )
        enrolled[name] = Student.named(name)
    return list(enrolled.values())


def _check_count(count: int) -> None:
    if count < 1:
        raise UserError("there must be at least one student")
    limits.enforce(count, limits.STUDENTS, "students")
