"""The room that one node of a model's diagram takes. Lengths are in ems, and y runs upwards from the data.

From the top down, a node is its formula, a picture of its distribution, an arrow, its symbol and the symbol's meaning.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from bayesfig.figures.sizes import FULL_WIDTH
from bayesfig.models.notation import ON, USE, Node, localised_maths, open_groups, unmarked
from bayesfig.plotting import fonts, theme
from bayesfig.text.labels import WORDS_IN_MATHS

PAGE_WIDTH = FULL_WIDTH * 7.2 - 2  # A book's type has 7.2 ems to the inch, and the drawing has margins.
GLYPH_WIDTH = 4.6
GLYPH_HEIGHT = 2.0
GLYPH_GAP = 0.25  # above it and beneath it
LINE_HEIGHT = 1.25
ARROW_LENGTH = 1.7
TALL_EXTRA = 0.45  # for maths that `is_tall`
ARROW_WIDTH = 3.2  # with its sign on one side and its dots on the other
MEANING_WIDTH = 7.5  # A longer meaning is wrapped.
ONE_LINE_WIDTH = 6.5  # A longer prior has its arguments beneath its name.

# Sizes of type, as multiples of the theme's.
CAPTION_SIZE = 0.9
MEANING_SIZE = 0.8

SCRIPT_SIZE = 0.7  # of a superscript, beside the type that it follows

TALL = re.compile(r"\^|\\sqrt|\\(?:tilde|hat|bar)\{\\(?!mathbf)")
FACTOR_CALL = re.compile(r"\b(?:C|as\.factor|factor)\(([^()]+)\)")
TREATMENT_LEVEL = re.compile(r"\[T\.([^\]]*)\]")


@dataclass(frozen=True)
class Box:
    """A rectangle."""

    left: float = 0
    right: float = 0
    bottom: float = 0
    top: float = 0

    @property
    def width(self) -> float:
        """The distance from its left to its right."""
        return self.right - self.left

    @property
    def height(self) -> float:
        """The distance from its bottom to its top."""
        return self.top - self.bottom

    def union(self, other: "Box") -> "Box":
        """Return the smallest box that holds both."""
        return Box(
            left=min(self.left, other.left),
            right=max(self.right, other.right),
            bottom=min(self.bottom, other.bottom),
            top=max(self.top, other.top),
        )


@dataclass(eq=False)
class Placed:
    """A node whose symbol sits at (x, y)."""

    node: Node
    x: float = 0
    y: float = 0

    @property
    def symbol(self) -> str:
        """The label that stands for it in the diagram."""
        return f"${self.node.left or self.node.term}$"

    @cached_property
    def meaning(self) -> str:
        """The words beneath its symbol. They may be as wide as anything else in the node."""
        words = FACTOR_CALL.sub(r"\1", self.node.meaning)
        words = TREATMENT_LEVEL.sub(r": \1", words).replace("|", " | ")
        room = max(MEANING_WIDTH, self._inner_width)
        if self.node.parents and not self.node.term:
            room = max(room, 1.5 * MEANING_WIDTH)  # The parents need the room anyway.
        return fonts.wrap(words, theme.em(room), theme.em(MEANING_SIZE))

    @cached_property
    def _lines(self) -> list[str]:
        """The lines of its formula, with their marks. Every use of a parent is in the first, where arrows reach it."""
        node = self.node
        if not (node.distribution or node.value or node.parents):
            return []
        first, cut, bounds = node.formula.rpartition(localised_maths(ON))
        lines = [first, cut.removeprefix(r"\ ") + bounds]
        if not cut or USE.search(bounds) or node.distribution == "Mixture":
            lines = [node.formula]
        if node.parents or node.value or width_of(f"${lines[0]}$", CAPTION_SIZE) <= ONE_LINE_WIDTH:
            return lines
        title, brace, arguments = lines[0].partition("}")
        return [*filter(None, [title + brace, arguments]), *lines[1:]]

    @property
    def caption(self) -> list[str]:
        """The labels of its formula's lines, from the top down."""
        return [f"${unmarked(line)}$" for line in self._lines]

    @cached_property
    def places(self) -> list[list[float]]:
        """For each parent, how far to the right of the node's middle its formula uses it."""
        if not self.node.parents:
            return []
        line = self._lines[0]
        spans: list[set[tuple[int, int]]] = [set() for _ in self.node.parents]
        for use in USE.finditer(line):
            start = len(unmarked(line[: use.start()]))
            spans[int(use["parent"])].add((start, start + len(use["tex"])))
        tex = unmarked(line)
        half = width_of(f"${tex}$", CAPTION_SIZE) / 2
        places = []
        for parent, own in zip(self.node.parents, spans, strict=True):
            found = [_place(tex, *span) - half for span in sorted(own or _stand_in(tex, parent))]
            places.append(found or [0.0])
        return places

    @property
    def has_glyph(self) -> bool:
        """Whether a small picture of its distribution is drawn."""
        return self.node.glyph is not None or self.node.distribution == "Flat"

    @property
    def head(self) -> float:
        """The height from its symbol to the tip of its arrow."""
        return LINE_HEIGHT / 2 + TALL_EXTRA * is_tall(self.symbol)

    @property
    def shoulder(self) -> float:
        """The height from its symbol to the bottom of its formula."""
        return self.head + ARROW_LENGTH + self.has_glyph * (GLYPH_HEIGHT + 2 * GLYPH_GAP)

    @property
    def rise(self) -> float:
        """The height from its symbol to its top. A known term, such as an offset, is only a symbol."""
        if not self.caption:
            return self.head
        return self.shoulder + sum(map(height_of, self.caption))

    @property
    def foot(self) -> float:
        """The depth from its symbol to the top of its meaning."""
        return (LINE_HEIGHT + TALL_EXTRA * (is_tall(self.symbol) or "_" in self.symbol)) / 2

    @property
    def drop(self) -> float:
        """The depth from its symbol to the bottom of its meaning."""
        return self.foot + len(self.meaning.splitlines())

    @cached_property
    def _inner_width(self) -> float:
        captions = [width_of(line, CAPTION_SIZE) for line in self.caption]
        return max([width_of(self.symbol), ARROW_WIDTH, GLYPH_WIDTH * self.has_glyph, *captions])

    @cached_property
    def width(self) -> float:
        """The width of its widest part."""
        return max(self._inner_width, width_of(self.meaning, MEANING_SIZE))

    @property
    def box(self) -> Box:
        """The room that it takes."""
        return Box(self.x - self.width / 2, self.x + self.width / 2, self.y - self.drop, self.y + self.rise)


def _stand_in(tex: str, parent: Node) -> list[tuple[int, int]]:
    """Return the span of what stands for a parent that a formula does not spell out: its vector, or else dots."""
    vector = parent.symbol.partition("_")[0]
    found = re.search(r"\\[lc]dots", tex)
    if vector.startswith("\\") and not vector.startswith((r"\text", r"\mathrm")):
        found = re.search(re.escape(vector) + "(?![A-Za-z])", tex) or found
    return [found.span()] if found else []


def _place(tex: str, start: int, end: int) -> float:
    """Return the distance from a formula's left to a part of it: to its letter, or to the middle of a long part."""
    before = tex[:end]
    groups = open_groups(before)
    size = CAPTION_SIZE * SCRIPT_SIZE ** groups.count("^")
    right = width_of(f"${before}{'}' * len(groups)}$", CAPTION_SIZE)
    part = tex[start:end]
    letter = part
    if " " not in part and not WORDS_IN_MATHS.match(part):
        letter = part.partition("_")[0]
    if open_groups(letter):
        letter = part
    return right - width_of(f"${part}$", size) + width_of(f"${letter}$", size) / 2


def is_tall(label: str) -> bool:
    """Return whether a label's maths has a superscript, a root, or an accent on a Greek letter."""
    return bool(TALL.search(label))


def height_of(label: str) -> float:
    """Return the height of a line of maths."""
    return LINE_HEIGHT + TALL_EXTRA * is_tall(label)


def width_of(label: str, size: float = 1) -> float:
    """Return the width of a label at this multiple of the theme's size."""
    return fonts.width(label, theme.em(size)) / theme.em()
