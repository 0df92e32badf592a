"""The file from which Quarto and Typst take numbers and floats. Being data, none of it is read as markup."""

import json
from collections.abc import Mapping
from typing import Any

from bayesfig.reports.manuscript.parts import FigureFloat, TableFloat
from bayesfig.reports.notation import spans
from bayesfig.text import latex

NARROWEST_TEXT = 5.5  # inches. Quarto cannot shrink a picture to fit, so a wider one takes the text's width.


def results(numbers: Mapping[str, str], figures: list[FigureFloat], tables: list[TableFloat]) -> str:
    """Return the JSON, for a file in a folder directly under the results folder. Each entry has a line of its own."""
    sections = {
        "numbers": {name: _text(label) for name, label in numbers.items()},
        "figures": {figure.name: _figure(figure) for figure in figures},
        "tables": {table.name: _table(table) for table in tables},
    }
    written = []
    for section, entries in sections.items():
        lines = [f" {_json(name)}: {_json(entry)}" for name, entry in entries.items()]
        written.append(f'"{section}": {{\n' + ",\n".join(lines) + "\n}")
    return "{" + ",\n".join(written) + "}\n"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _text(label: str) -> dict[str, Any]:
    parts = spans(label)
    return {"plain": "".join(words for words, _script in parts), "tex": latex.label(label), "spans": parts}


def _figure(figure: FigureFloat) -> dict[str, Any]:
    return {
        "name": figure.name,
        "caption": _text(figure.caption),
        "alt": _text(figure.alt),
        "png": f"../{figure.png}",
        "for_print": f"../{figure.for_print}",
        "checksum": figure.checksum,
        "width": round(figure.width, 3),
        "is_wide": figure.width > NARROWEST_TEXT,
    }


def _table(table: TableFloat) -> dict[str, Any]:
    grid = table.grid
    return {
        "name": table.name,
        "caption": _text(table.caption),
        "alt": _text(table.alt),
        "headings": list(map(_text, grid.headings)),
        "rows": [list(map(_text, row)) for row in grid.rows],
        "alignments": grid.alignments,
        "note": _text(grid.note),
        "is_long": grid.is_long,
    }
