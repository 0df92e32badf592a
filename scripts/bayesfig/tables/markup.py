"""A table as HTML, LaTeX and Markdown. Colours come from the active theme."""

import re
from html import escape

from matplotlib.colors import to_rgb

from bayesfig.plotting import colours, marbles, theme
from bayesfig.tables.sheet import BAR_EMS, BAR_STRENGTH, Bar, Cell, Column, Marbles, Sheet, as_text
from bayesfig.text import latex
from bayesfig.text.labels import plain
from bayesfig.text.language import current

TABLE_STYLE = "border-collapse:collapse;border-block:2px solid;font-variant-numeric:lining-nums tabular-nums"
LATEX_ALIGNMENTS = {"left": "l", "right": "r"}
MARKDOWN_ALIGNMENTS = {"left": ":--", "right": "--:"}
# In Markdown the longest bar is this many characters, and each character is filled by eighths.
BAR_BLOCKS = 8
EIGHTHS = " ▏▎▍▌▋▊▉"


def html(sheet: Sheet, name: str) -> str:
    """Return a web page, with this name for its title, that holds only the table."""
    scheme = theme.scheme()
    lines = [
        "<!doctype html>",
        f'<html lang="{current().tag}">',
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>{escape(name)}</title>",
        f'<body style="font-family:serif;background:{scheme.background};color:{scheme.neutrals["ink"]}">',
        f"{html_fragment(sheet)}</body>",
        "</html>",
    ]
    return "\n".join(lines) + "\n"


def html_fragment(sheet: Sheet) -> str:
    """Return the table and its notes, styled inline so that they look the same wherever they are pasted."""
    lines = [f'<table style="{TABLE_STYLE}">']
    if sheet.title:
        lines.append(f'<caption style="text-align:left;font-weight:bold">{escape(plain(sheet.title))}</caption>')
    headings = "".join(_html_heading(column, sheet) for column in sheet.columns)
    lines += [f"<thead><tr>{headings}</tr></thead>", "<tbody>"]
    for row in sheet.rows:
        cells = ""
        for cell, column in zip(row, sheet.columns, strict=True):
            cells += f'<td style="{_cell_style(column)}">{_html_cell(cell, sheet)}</td>'
        lines.append(f"<tr>{cells}</tr>")
    lines += ["</tbody>", "</table>"]
    lines += [f"<p><small>{escape(plain(note))}</small></p>" for note in sheet.notes]
    return "\n".join(lines) + "\n"


def _cell_style(column: Column) -> str:
    return f"padding:.25em .7em;text-align:{column.alignment};white-space:nowrap"


def _html_heading(column: Column, sheet: Sheet) -> str:
    content = "".join(_html_cell(part, sheet) for part in column.heading)
    return f'<th scope="col" style="{_cell_style(column)};border-bottom:1px solid">{content}</th>'


def _html_cell(cell: Cell, sheet: Sheet) -> str:
    if isinstance(cell, Marbles):
        return _html_marbles(cell)
    if isinstance(cell, Bar):
        width = BAR_EMS * sheet.length(cell)
        style = f"display:inline-block;border-top:.7em solid {_bar_colour()};width:{width:.2f}em"
        return f'{escape(str(cell))} <span style="{style}"></span>'
    return escape(as_text(cell))


def _html_marbles(cell: Marbles) -> str:
    """Return marbles as an inline picture, with a square of 12 units for each."""
    circles = ""
    for index, face in enumerate(_faces(cell)):
        circles += f'<circle cx="{6 + 12 * index}" cy="6" r="4.6" fill="{face}"/>'
    count = len(cell.marbles)
    return (
        f'<svg role="img" aria-label="{escape(str(cell))}" viewBox="0 0 {12 * count} 12" stroke="currentColor" '
        f'stroke-width=".7" style="height:1.1em;width:{1.1 * count:.1f}em;vertical-align:-.2em">{circles}</svg>'
    )


def tex(sheet: Sheet) -> str:
    """Return a tabular for a document to input. The document supplies the float and the caption."""
    alignments = "".join(LATEX_ALIGNMENTS[column.alignment] for column in sheet.columns)
    headings = [_latex_heading(column, sheet) for column in sheet.columns]
    lines = [rf"\begin{{tabular}}{{{alignments}}}", r"\toprule", " & ".join(headings) + r" \\", r"\midrule"]
    for row in sheet.rows:
        lines.append(" & ".join(_latex_cell(cell, sheet) for cell in row) + r" \\")
    lines += [r"\bottomrule", r"\end{tabular}"]
    lines += [rf"\par\smallskip{{\footnotesize {latex.label(note)}\par}}" for note in sheet.notes]
    body = "\n".join(lines) + "\n"
    return latex.needs(body, "booktabs", "xcolor") + "\n" + body


def _latex_heading(column: Column, sheet: Sheet) -> str:
    return "".join(_latex_cell(part, sheet) for part in column.heading)


def _latex_cell(cell: Cell, sheet: Sheet) -> str:
    if isinstance(cell, Marbles):
        return _latex_marbles(cell)
    if isinstance(cell, Bar):
        rule = rf"\rule{{{BAR_EMS * sheet.length(cell):.2f}em}}{{1.5ex}}"
        return f"{latex.label(str(cell))}~{{{_latex_colour(_bar_colour())}{rule}}}"
    return latex.label(str(cell))


def _latex_marbles(cell: Marbles) -> str:
    """Return marbles, 10 points apart, in LaTeX's own picture environment, which needs no package."""
    discs = ""
    for index, face in enumerate(_faces(cell)):
        place = rf"\put({5 + 10 * index},3)"
        discs += rf"{place}{{{_latex_colour(face)}\circle*{{8}}}}{place}{{\circle{{8}}}}"
    picture = rf"\begin{{picture}}({10 * len(cell.marbles)},7){discs}\end{{picture}}"
    return rf"{{\setlength{{\unitlength}}{{1pt}}{picture}}}"


def _latex_colour(colour: str) -> str:
    channels = ",".join(f"{channel:.3f}" for channel in to_rgb(colour))
    return rf"\color[rgb]{{{channels}}}"


def markdown(sheet: Sheet) -> str:
    """Return a pipe table, with its title above it and its notes below."""
    rows = [
        [_markdown_heading(column, sheet) for column in sheet.columns],
        [MARKDOWN_ALIGNMENTS[column.alignment] for column in sheet.columns],
    ]
    for row in sheet.rows:
        rows.append([_markdown_cell(cell, sheet) for cell in row])

    paragraphs = []
    if sheet.title:
        paragraphs.append(f"**{_markdown_text(plain(sheet.title))}**")
    paragraphs.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    paragraphs += [_markdown_text(plain(note)) for note in sheet.notes]
    return "\n\n".join(paragraphs) + "\n"


def _markdown_heading(column: Column, sheet: Sheet) -> str:
    return "".join(_markdown_cell(part, sheet) for part in column.heading)


def _markdown_cell(cell: Cell, sheet: Sheet) -> str:
    if isinstance(cell, Marbles):
        return _marble_symbols(cell)
    if isinstance(cell, Bar):
        whole, eighths = divmod(round(BAR_BLOCKS * len(EIGHTHS) * sheet.length(cell)), len(EIGHTHS))
        return f"{_markdown_text(str(cell))} {'█' * whole}{EIGHTHS[eighths]}".strip()
    return _markdown_text(as_text(cell))


def _markdown_text(text: str) -> str:
    """Return text on one line, with nothing in it that Markdown would take for markup."""
    one_line = " ".join(text.splitlines())
    return re.sub(r"([\\`*_\[\]|$~^#])", r"\\\1", escape(one_line, quote=False))


def grid(sheet: Sheet) -> dict[str, list]:
    """Return the table as labels alone, from which a manuscript sets it in its own style."""
    return {
        "headings": ["".join(map(_as_label, column.heading)) for column in sheet.columns],
        "rows": [list(map(_as_label, row)) for row in sheet.rows],
        "alignments": [column.alignment for column in sheet.columns],
        "notes": sheet.notes,
    }


def _as_label(cell: Cell) -> str:
    if isinstance(cell, Marbles):
        return _marble_symbols(cell)
    return str(cell)


def _marble_symbols(cell: Marbles) -> str:
    symbols = "●○"
    first, second = marbles.faces(cell.colours)
    if colours.luminance(first) > colours.luminance(second):
        symbols = "○●"
    return "".join(symbols[marble] for marble in cell.marbles)


def _faces(cell: Marbles) -> list[str]:
    faces = marbles.faces(cell.colours)
    return [faces[marble] for marble in cell.marbles]


def _bar_colour() -> str:
    return theme.tint(theme.MAIN, BAR_STRENGTH)
