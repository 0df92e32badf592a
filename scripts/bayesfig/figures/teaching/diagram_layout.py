"""Where a model's diagram, its "~" notation and its footnote go. Lengths are in ems, and y runs upwards."""

from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby, product
from math import ceil
from operator import itemgetter

import numpy as np

from bayesfig.figures.coding import sentences
from bayesfig.figures.teaching.diagram_abridged import abridgements, shortened
from bayesfig.figures.teaching.diagram_node import (
    LINE_HEIGHT,
    MEANING_SIZE,
    PAGE_WIDTH,
    Box,
    Placed,
    height_of,
    width_of,
)
from bayesfig.figures.teaching.diagram_rows import Arrow, Drawing, drawings
from bayesfig.models.notation import Node, pieces
from bayesfig.plotting import fonts, theme
from bayesfig.plotting.room import Size
from bayesfig.text.language import _

LEADING = 0.35  # between the lines of the notation
FRACTION_HEIGHT = 2.7
RELATION_GAP = 0.9  # from the middle of a "~" to each side of its statement
PARTS_GAP = 2.0  # between the diagram and the notation beside it, and between the notation's columns
WIDEST_SUM = 18  # A longer one runs on to further lines.
WIDEST_DISTRIBUTION = 30  # It is easier to read whole, so it may be longer.
LONGEST_COLUMN = 4  # More lines than this, beneath a diagram, are set in two columns.
MOST_NODES = 60  # More could not be followed, however they were laid out.
TALLEST = 48  # A page has room for this beside a short notation. A taller diagram is abridged, if that helps.
PAGE: Size = (PAGE_WIDTH, TALLEST)


@dataclass(frozen=True)
class Line:
    """A line of the notation. One that continues a sum has only its `right` side. Its relation is at (x, y)."""

    left: str
    relation: str
    right: str
    x: float = 0
    y: float = 0

    @property
    def height(self) -> float:
        """The height that it takes."""
        if r"\dfrac" in self.right:
            return FRACTION_HEIGHT * (1 + self.right.count(r"\dfrac")) / 2 + LEADING
        return height_of(self.left + self.right) + LEADING


@dataclass
class Layout:
    """The nodes and arrows of the diagram, and the lines of the notation. Either part may be empty."""

    placed: list[Placed] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    footnote: str = ""  # It lies along the bottom of the box.
    box: Box = field(default_factory=Box)


def lay_out(model: Node, footnote: str, room: Size = PAGE, *, diagram: bool, notation: bool) -> Layout:
    """Return the layout of a model's diagram, its notation, or both, to suit the room. The footnote may be empty."""
    layout = Layout()
    drawing = _drawing(model, room) if diagram else None
    if drawing:
        layout = Layout(drawing.placed, drawing.arrows, box=drawing.box)
    elif diagram:
        notation = True
        footnote = sentences(_("The model is too large for a diagram"), footnote)
    if notation:
        _add_notation(layout, [_lines(node) for node in shortened(model).statements()], room)
    if footnote:
        _add_footnote(layout, footnote)
    return layout


def _drawing(model: Node, room: Size) -> Drawing | None:
    """Return the fullest diagram that fits the room, or else the one that comes nearest."""
    forms = [form for form in abridgements(model) if len(list(form.walk())) <= MOST_NODES]
    tried = []
    for staggered, form in product((False, True), forms):
        for drawing in drawings(form, staggered):
            if _overflow(drawing, room) <= 1:
                return drawing
            tried.append(drawing)
    narrow = [drawing for drawing in tried if drawing.box.width <= room[0]]
    return min(narrow or tried, key=partial(_overflow, room=room), default=None)


def _overflow(drawing: Drawing, room: Size) -> float:
    return max(drawing.box.width / room[0], drawing.box.height / room[1])


def _add_footnote(layout: Layout, footnote: str) -> None:
    box = layout.box
    layout.footnote = fonts.wrap(footnote, theme.em(box.width), theme.em(MEANING_SIZE))
    height = LINE_HEIGHT / 2 + len(layout.footnote.splitlines())
    layout.box = replace(box, bottom=box.bottom - height)


def _lines(node: Node) -> list[Line]:
    """Return the lines of a statement. A long sum runs on."""
    widest = WIDEST_DISTRIBUTION if node.distribution else WIDEST_SUM
    right = node.stacked or node.right
    if node.stacked and width_of(f"${right}$") > WIDEST_DISTRIBUTION:
        right = node.right
    first, *rest = pieces(right)
    rights = [first]
    for piece in rest:
        if width_of(f"${rights[-1]}{piece}$") > widest:
            rights.append(r"\quad" + piece)
        else:
            rights[-1] += piece
    first, *rest = (f"${right}$" for right in rights)
    return [Line(f"${node.left}$", f"${node.relation}$", first), *(Line("", "", right) for right in rest)]


@dataclass(frozen=True)
class _Column:
    """Statements whose relations line up."""

    statements: list[list[Line]]

    @property
    def lines(self) -> list[Line]:
        return [line for statement in self.statements for line in statement]

    @property
    def indent(self) -> float:
        return max(width_of(line.left) for line in self.lines) + RELATION_GAP

    @property
    def width(self) -> float:
        return self.indent + RELATION_GAP + max(width_of(line.right) for line in self.lines)

    @property
    def height(self) -> float:
        return sum(line.height for line in self.lines)

    def add_to(self, layout: Layout, left: float, top: float) -> None:
        x = left + self.indent
        y = top
        for line in self.lines:
            layout.lines.append(replace(line, x=x, y=y - line.height / 2))
            y -= line.height
        layout.box = layout.box.union(Box(left, left + self.width, y, top))


def _add_notation(layout: Layout, statements: list[list[Line]], room: Size) -> None:
    """Put the notation to the right of the diagram if the page is wide enough, and otherwise beneath it."""
    diagram = layout.box
    width, height = room
    whole = _Column(statements)
    beside = diagram.width + PARTS_GAP + whole.width <= width
    if layout.placed and beside and whole.height <= max(diagram.height, height):
        whole.add_to(layout, diagram.right + PARTS_GAP, (diagram.top + diagram.bottom + whole.height) / 2)
        return

    columns = [whole]
    if whole.height > height or (layout.placed and len(whole.lines) > LONGEST_COLUMN):
        columns = _columns(statements, max(width, diagram.width))
    top = diagram.bottom - bool(layout.placed)
    left = (diagram.left + diagram.right - _width(columns)) / 2
    for column in columns:
        column.add_to(layout, left, top)
        left += column.width + PARTS_GAP


def _columns(statements: list[list[Line]], room: float) -> list[_Column]:
    """Return two columns of even height, or as many more as a long notation needs, as far as there is room."""
    heights = np.array([_Column([statement]).height for statement in statements])
    middles = (np.cumsum(heights) - heights / 2) / heights.sum()
    for count in range(max(2, ceil(2 * heights.sum() / TALLEST)), 1, -1):
        numbered = zip((middles * count).astype(int), statements, strict=True)
        columns = [_Column([statement for _, statement in run]) for _, run in groupby(numbered, key=itemgetter(0))]
        if _width(columns) <= room:
            return columns
    return [_Column(statements)]


def _width(columns: list[_Column]) -> float:
    return sum(column.width + PARTS_GAP for column in columns) - PARTS_GAP
