"""The web pages of an exercise: a student's sheet, and the teacher's key."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd
from jinja2 import Environment
from markupsafe import Markup

from bayesfig.reports.exercises.key import Variant
from bayesfig.reports.gallery.files import SHOWN_BY_BROWSERS
from bayesfig.reports.gallery.templates import templates_in
from bayesfig.tables import markup
from bayesfig.tables.sheet import Sheet
from bayesfig.text import language
from bayesfig.text.numbers import localised

MOST_ROWS_PRINTED = 200  # Longer data are in the file alone.
MOST_COLUMNS_PRINTED = 12
SIGNIFICANT_DIGITS = 6  # A simulated number has 17, which are in the file.


@dataclass(frozen=True)
class Picture:
    """A figure's file, from the page's folder, and its width in inches."""

    path: str
    width: float


def shown_format(formats: list[str]) -> str:
    """Return the one of these formats to show on a web page, or nothing if none can be."""
    return next((suffix for suffix in SHOWN_BY_BROWSERS if suffix in formats), "")


def sheet(title: str, student: str, question: str, pictures: list[Picture], data: pd.DataFrame, file: str) -> str:
    """Return a student's sheet. It is given nothing that is computed from the data."""
    rows = []
    if len(data) <= MOST_ROWS_PRINTED and len(data.columns) <= MOST_COLUMNS_PRINTED:
        rows = [[_printed(cell) for cell in row] for row in data.itertuples(index=False)]
    words = {"title": title, "student": student, "question": question}
    return _render("sheet.html", pictures=pictures, data=data, rows=rows, file=file, **words)


def answer_key(table: Sheet, variants: list[Variant]) -> str:
    """Return the key's table, and beneath it each student's figures and tables. The theme must be applied."""
    return _render("key.html", title=table.title, table=Markup(markup.html_fragment(table)), variants=variants)


def _printed(cell: object) -> str:
    if pd.isna(cell):
        return ""
    if isinstance(cell, float):
        whole_digits = len(f"{abs(cell):.0f}")
        return localised(f"{cell:.{max(SIGNIFICANT_DIGITS, whole_digits)}g}")
    return str(cell)


def _render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(language=language.current().tag, **values)


@cache
def _templates() -> Environment:
    return templates_in(Path(__file__).parent)
