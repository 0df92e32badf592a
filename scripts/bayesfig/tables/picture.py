"""A table as a drawing, ruled as a book's would be. Lengths are in ems, and y runs down the page from the top rule."""

from dataclasses import dataclass, replace
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from bayesfig.core import limits
from bayesfig.plotting import fonts, marbles, pages, theme
from bayesfig.plotting.style import Style
from bayesfig.tables.sheet import BAR_EMS, BAR_STRENGTH, Bar, Cell, Column, Marbles, Sheet
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped

# About a page. The other formats hold every row.
MOST_ROWS = 60
POINTS_PER_INCH = 72

MARGIN = 0.4
COLUMN_GAP = 1.6
SPACE_WIDTH = 0.25
# A title or a note that was wrapped to a narrower table than this would be hard to read.
LEAST_TEXT_WIDTH = 16
# Heights: of a row, and of the baseline of the headings and the rule under them.
ROW_HEIGHT = 1.55
HEADING_BASELINE = 1.2
HEADING_RULE = 1.8
# The first row's baseline, and the room between the last row's and the bottom rule.
FIRST_BASELINE = 3.05
ROOM_BELOW = 0.7
# The room between a rule and the title or the notes, and the height of a line of each.
TEXT_GAP = 0.5
TITLE_LINE = 1.25
NOTE_LINE = 1.1
NOTE_SIZE = 0.85
# As in booktabs, the outer rules are heavier than the one under the headings.
OUTER_RULE_WEIGHT = 0.7
INNER_RULE_WEIGHT = 0.35
# Marbles and bars are as tall as a digit, and a bar starts after its number.
MARBLE_STEP = 1.1
MARBLE_RADIUS = 0.42
BAR_START = 2.8
BAR_HEIGHT = 0.75


def draw(sheet: Sheet, style: Style) -> Figure:
    """Return a figure of a table at its natural size, or smaller if the style asks for a narrower one."""
    layout = _lay_out(sheet)
    figure, ax, inches_per_em = _blank_page(layout, style)
    pen = _Pen(ax, sheet, inches_per_em * POINTS_PER_INCH)

    gap = (layout.width - sum(layout.column_widths)) / len(layout.columns)
    left = gap / 2
    for column, width in zip(layout.columns, layout.column_widths, strict=True):
        pen.column(column, left, width)
        left += width + gap
    pen.rule(0, layout.width, OUTER_RULE_WEIGHT)
    pen.rule(HEADING_RULE, layout.width, INNER_RULE_WEIGHT)
    pen.rule(layout.bottom_rule, layout.width, OUTER_RULE_WEIGHT)
    pen.text(0, -MARGIN, layout.title, fontweight="bold", va="bottom")
    pen.text(0, layout.bottom_rule + TEXT_GAP, layout.notes, NOTE_SIZE, va="top", color=theme.GREY)
    fonts.cover(figure)
    return figure


@dataclass(frozen=True)
class _Layout:
    """The columns as far as they are shown, their widths, and the title and the notes broken into lines."""

    columns: list[Column]
    column_widths: list[float]
    width: float
    title: str
    notes: str

    @property
    def top(self) -> float:
        return -_block_height(self.title, TITLE_LINE)

    @property
    def bottom_rule(self) -> float:
        return _baseline(len(self.columns[0].cells) - 1) + ROOM_BELOW

    @property
    def bottom(self) -> float:
        return self.bottom_rule + _block_height(self.notes, NOTE_LINE)


def _lay_out(sheet: Sheet) -> _Layout:
    columns = [replace(column, cells=column.cells[:MOST_ROWS]) for column in sheet.columns]
    notes = list(sheet.notes)
    if len(sheet.rows) > MOST_ROWS:
        notes.insert(0, _("The first {shown} of {total} rows.", shown=MOST_ROWS, total=grouped(len(sheet.rows))))

    column_widths = [max([_heading_width(column), *map(_width, column.cells)]) for column in columns]
    width = sum(column_widths) + COLUMN_GAP * len(columns)
    if sheet.notes or sheet.title:
        width = max(width, LEAST_TEXT_WIDTH)
    title = fonts.wrap(sheet.title or "", theme.em(width), theme.em(), "bold")
    wrapped = [fonts.wrap(note, theme.em(width), theme.em(NOTE_SIZE)) for note in notes]
    return _Layout(columns, column_widths, width, title, "\n".join(wrapped))


def _blank_page(layout: _Layout, style: Style) -> tuple[Figure, Axes, float]:
    """Return a page that just holds the table, axes that measure it in ems, and the inches in an em."""
    width = layout.width + 2 * MARGIN
    height = layout.bottom - layout.top + 2 * MARGIN
    inches_per_em = theme.em() / POINTS_PER_INCH
    if style.size:  # A table keeps its shape, and is never enlarged.
        inches_per_em = min(inches_per_em, style.size[0] / width)
    if style.size and len(style.size) == 2:
        inches_per_em = min(inches_per_em, style.size[1] / height)
    pixels_per_em = inches_per_em * (style.dpi or 1)
    limits.enforce(int(width * height * pixels_per_em**2), limits.PIXELS, "pixels", "dpi")

    figure = pages.blank((width * inches_per_em, height * inches_per_em))
    ax = figure.add_axes((0, 0, 1, 1))
    ax.set_xlim(-MARGIN, layout.width + MARGIN)
    ax.set_ylim(layout.bottom + MARGIN, layout.top - MARGIN)
    ax.set_axis_off()
    return figure, ax, inches_per_em


def _baseline(row: int) -> float:
    return FIRST_BASELINE + ROW_HEIGHT * row


def _block_height(text: str, line_height: float) -> float:
    if not text:
        return 0
    return TEXT_GAP + line_height * len(text.splitlines())


def _one_line(cell: Cell) -> str:
    """Return a cell's label without line breaks, which would run into the row above."""
    return " ".join(str(cell).splitlines())


def _heading_width(column: Column) -> float:
    return sum(_width(part, "bold") for part in column.heading)


def _width(cell: Cell, weight: str = "normal") -> float:
    if isinstance(cell, Marbles):
        return MARBLE_STEP * len(cell.marbles)
    if isinstance(cell, Bar):
        return BAR_START + BAR_EMS
    text = _one_line(cell)
    inked = text.strip(" ")  # A font's measure leaves out the spaces at each end.
    return fonts.width(inked, theme.em(), weight) / theme.em() + SPACE_WIDTH * (len(text) - len(inked))


@dataclass(frozen=True)
class _Pen:
    """Draws the parts of a sheet on axes where one em is `em` points."""

    ax: Axes
    sheet: Sheet
    em: float

    def text(self, x: float, y: float, label: str, size: float = 1, **style: Any) -> None:
        self.ax.text(x, y, label, fontsize=size * self.em, **style)

    def rule(self, y: float, width: float, weight: float) -> None:
        self.ax.plot([0, width], [y, y], color=theme.INK, linewidth=theme.line(weight))

    def column(self, column: Column, left: float, width: float) -> None:
        edge = left
        x = left
        if column.alignment == "right":
            edge = left + width
            x = edge - _heading_width(column)
        for part in column.heading:
            self._cell(part, x, HEADING_BASELINE, fontweight="bold")
            x += _width(part, "bold")
        for row, cell in enumerate(column.cells):
            self._cell(cell, edge, _baseline(row), ha=column.alignment)

    def _cell(self, cell: Cell, x: float, baseline: float, **style: Any) -> None:
        if isinstance(cell, Marbles):
            self._marbles(cell, x, baseline)
            return
        self.text(x, baseline, _one_line(cell), **style)
        if isinstance(cell, Bar) and cell.value > 0:  # A printer would draw an empty bar as a hairline.
            corner = (x + BAR_START, baseline - 0.7)
            length = BAR_EMS * self.sheet.length(cell)
            colour = theme.tint(theme.MAIN, BAR_STRENGTH)
            self.ax.add_artist(Rectangle(corner, length, BAR_HEIGHT, color=colour, linewidth=0))

    def _marbles(self, cell: Marbles, x: float, baseline: float) -> None:
        faces = marbles.faces(cell.colours)
        for index, marble in enumerate(cell.marbles):
            centre = (x + MARBLE_STEP * (index + 0.5), baseline - 0.3)
            disc = Circle(centre, MARBLE_RADIUS, facecolor=faces[marble], edgecolor=theme.INK)
            disc.set_linewidth(theme.line(0.4))
            self.ax.add_artist(disc)
