"""The methods as Pandoc's Markdown, which Quarto can include."""

import re

from bayesfig.models import notation
from bayesfig.reports.manuscript import citations
from bayesfig.reports.manuscript.parts import Block, Bullets, Grid, Heading
from bayesfig.text import latex
from bayesfig.text.labels import WORDS_IN_MATHS, plain, runs, unescaped

ALIGNMENTS = {"left": ":{}", "right": "{}:"}
WIDEST_COLUMN = 24  # characters. Longer text wraps, and leaves the columns of numbers room for their headings.
# All that could begin emphasis, a link, a citation, maths, HTML, a shortcode, a dash or a quotation, or end a cell.
MARKUP = re.compile(r"""[\\`*_{}\[\]<>|$~^#@&"]|-(?=-)|(?<!\w)'|'(?!\w)""")
# Pandoc's reader of maths knows fewer commands for text than LaTeX does, and needs no others escaped.
IN_MATHS = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"}\backslash\text{",
    "^": r"}\hat{\ }\text{",
    "~": r"}\sim\text{",
}


def document(blocks: list[Block]) -> str:
    """Return blocks for a document to include."""
    return "\n\n".join(map(_block, blocks)) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{'#' * (block.level + 1)} {_prose(block.text)} {{.unnumbered}}"
    if isinstance(block, Bullets):
        return "\n".join(f"- {_prose(item)}" for item in block.items)
    if isinstance(block, Grid):
        return _table(block)
    if isinstance(block, notation.Node):
        return _equations(block)
    return _prose(block)


def _table(grid: Grid) -> str:
    # Where a table must wrap, Pandoc gives each column a width in proportion to its dashes.
    rules = []
    for side, length in zip(grid.alignments, grid.lengths, strict=True):
        rules.append(ALIGNMENTS[side].format("-" * (min(length, WIDEST_COLUMN) + 3)))
    rows = [list(map(_text, grid.headings)), rules, *(list(map(_text, row)) for row in grid.rows)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join([table, *map(_prose, grid.notes)])


def _equations(root: notation.Node) -> str:
    rows = notation.aligned(root, _maths, lambda meaning: rf"\quad{_words(plain(meaning))}")
    return "$$\n\\begin{aligned}\n" + rows + "\n\\end{aligned}\n$$"


def _prose(label: str) -> str:
    return citations.spelt_out(label, _text, lambda key: f"[@{key}]")


def _text(label: str) -> str:
    source = ""
    for part, is_maths in runs(label):
        if is_maths:
            source += f"${_maths(part).strip()}$"
        else:
            source += MARKUP.sub(r"\\\g<0>", re.sub(r"[\x00-\x1f\x7f]", " ", part))
    return source


def _maths(tex: str) -> str:
    source = ""
    for position, part in enumerate(WORDS_IN_MATHS.split(tex)):
        if position % 2:
            source += _words(unescaped(part))
        else:
            source += latex.maths(part).replace(r"\!", "")  # Pandoc gives Typst far too much negative space.
    return source


def _words(text: str) -> str:
    """Return maths that shows text just as it is."""
    escaped = "".join(IN_MATHS.get(character, character) for character in " ".join(text.splitlines()))
    return rf"\text{{{escaped}}}"
