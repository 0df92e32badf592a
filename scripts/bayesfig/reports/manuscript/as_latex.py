"""Numbers, floats and the methods as LaTeX."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import compress
from pathlib import Path

from bayesfig.models import notation
from bayesfig.reports.manuscript import citations
from bayesfig.reports.manuscript.parts import Block, Bullets, FigureFloat, Grid, Heading, TableFloat
from bayesfig.text import latex

MACROS = Path(__file__).with_name("macros.tex")
ALIGNMENTS = {"left": "l", "right": "r"}
SECTIONS = {1: "subsection", 2: "subsubsection"}
# A table wraps its columns of text once a row has more characters than fit on a line.
LINE_CHARACTERS = 74
UNBROKEN = 18  # characters in a cell that reads better on one line
GAP = 2  # characters' worth of space between columns


def results(numbers: Mapping[str, str], figures: list[FigureFloat], tables: list[TableFloat]) -> str:
    """Return the file that defines the macros, and every name that they take."""
    lines = [MACROS.read_text(encoding="utf-8")]
    # Names that TeX cannot tell apart are left undefined, since either could be taken for the other.
    uses = Counter(map(_key, numbers))
    for name, label in numbers.items():
        if uses[_key(name)] == 1:
            lines.append(rf"\bayesfigNumber{{{_key(name)}}}{{{latex.label(label)}}}")
    for figure in figures:
        lines.append(rf"\bayesfigFloat{{figure}}{{{figure.name}}}{{%" + f"\n{_figure(figure)}}}")
    for table in tables:
        lines.append(rf"\bayesfigFloat{{table}}{{{table.name}}}{{%" + f"\n{_table(table)}}}")
    return "\n".join(lines) + "\n"


def _key(name: str) -> str:
    """Return a name as an author types it. The macros ignore backslashes, and TeX joins spaces."""
    bare = re.sub(r"[\x00-\x20\x7f]+", " ", name.replace("\\", ""))
    return re.sub(r"[%#{}^]", r"\\\g<0>", bare)


def _figure(figure: FigureFloat) -> str:
    size = f"{{{figure.width:.3f}in}}{{{figure.height:.3f}in}}"
    lines = [
        f"% The picture's SHA-256 is {figure.checksum}",
        r"\begin{figure}[#1]",
        r"\centering",
        rf"\bayesfigPicture{{../{figure.for_print}}}{size}{{{latex.label(figure.alt)}}}",
        rf"\caption{{{latex.label(figure.caption)}}}\label{{fig:{figure.name}}}",
        r"\end{figure}",
    ]
    return "\n".join(lines)


def _table(table: TableFloat) -> str:
    grid = table.grid
    caption = rf"\caption{{{latex.label(table.caption)}}}\label{{tab:{table.name}}}"
    if grid.is_long:
        return _long_table(grid, caption + r"\\")
    lines = [r"\begin{table}[#1]", r"\centering", caption, r"\smallskip"]
    lines += [rf"\bayesfigFitted{{\begin{{tabular}}{{{_columns(grid)}}}", *_head(grid), *map(_row, grid.rows)]
    lines += [r"\bottomrule", r"\end{tabular}}", *_notes(grid), r"\end{table}"]
    return "\n".join(lines)


def _long_table(grid: Grid, caption: str = "") -> str:
    """Return a table that breaks across pages, and repeats its headings."""
    lines = [r"\begingroup\small\setlength{\tabcolsep}{4pt}", rf"\begin{{longtable}}{{{_columns(grid)}}}"]
    if caption:
        lines += [caption, *_head(grid), r"\endfirsthead"]
    lines += [*_head(grid), r"\endhead", *map(_row, grid.rows), r"\bottomrule", r"\end{longtable}"]
    return "\n".join([*lines, r"\endgroup", *_notes(grid)])


def _columns(grid: Grid) -> str:
    """Return the columns of a table. If it is too wide, those of long text share what the rest leave of a line."""
    wraps = [side == "left" and length > UNBROKEN for side, length in zip(grid.alignments, grid.lengths, strict=True)]
    widths = [length + GAP for length in grid.lengths]
    of_text = sum(compress(widths, wraps))
    room = max(LINE_CHARACTERS - (sum(widths) - of_text), UNBROKEN)
    columns = ""
    for width, side, is_wrapped in zip(widths, grid.alignments, wraps, strict=True):
        if is_wrapped and of_text > room:
            share = width / of_text * room / LINE_CHARACTERS
            columns += rf">{{\raggedright\arraybackslash}}p{{\dimexpr{share:.3f}\linewidth-2\tabcolsep}}"
        else:
            columns += ALIGNMENTS[side]
    return columns


def _head(grid: Grid) -> list[str]:
    return [r"\toprule", _row(grid.headings), r"\midrule"]


def _row(cells: list[str]) -> str:
    return " & ".join(map(latex.label, cells)) + r" \\"


def _notes(grid: Grid) -> list[str]:
    if not grid.notes:
        return []
    return [rf"\par\smallskip\noindent\parbox{{\linewidth}}{{\footnotesize {latex.label(grid.note)}}}\par"]


def document(blocks: list[Block]) -> str:
    """Return blocks for a document to input."""
    body = "\n\n".join(map(_block, blocks))
    packages = []
    if any(isinstance(block, Grid) for block in blocks):
        packages = ["array", "booktabs", "longtable"]
    return "\n".join([latex.needs(body, "amsmath", *packages), r"\providecommand{\citep}{\cite}%", body]) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return rf"\{SECTIONS[block.level]}*{{{_prose(block.text)}}}"
    if isinstance(block, Bullets):
        items = [rf"\item {_prose(item)}" for item in block.items]
        return "\n".join([r"\begin{itemize}", *items, r"\end{itemize}"])
    if isinstance(block, Grid):
        return _long_table(block)
    if isinstance(block, notation.Node):
        equations = notation.as_latex(block).partition("\n")[2].strip()
        return "\n".join([r"\begingroup\small", equations, r"\endgroup"])
    return _prose(block)


def _prose(label: str) -> str:
    return citations.spelt_out(label, latex.label, lambda key: rf"\citep{{{key}}}")
