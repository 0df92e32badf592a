"""A table as a drawing, ruled as a book's would be. Lengths are in ems, and y runs down the page from the top rule."""

import math
import sys
from dataclasses import dataclass, replace
from typing import Any, NoReturn

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from bayesfig.core.errors import UserError
from bayesfig.plotting import fonts, marbles, pages, theme
from bayesfig.plotting.legibility import LEAST_TYPE, SMALLEST_TEXT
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
BAR_GAP = 0.5
BAR_HEIGHT = 0.75


def draw(sheet: Sheet, style: Style) -> Figure:
    """Return a figure of a table at its natural size, or smaller if the style asks for a narrower one.

    Its type shrinks only so far. Then its columns continue beneath, and it shows only the rows that fit.
    """
    parts = _fitted(sheet, style.size or [])
    width = parts[0].width + 2 * MARGIN
    heights = [part.height for part in parts]
    inches_per_em = theme.em() / POINTS_PER_INCH
    for given, length in zip(style.size or [], (width, sum(heights)), strict=False):  # It is never enlarged.
        inches_per_em = min(inches_per_em, given / length)
    if inches_per_em * POINTS_PER_INCH < theme.em(SMALLEST_TEXT):
        _refuse(style.size or [], (width, sum(heights)))
    size = (width * inches_per_em, sum(heights) * inches_per_em)
    pages.check_pixels(size, style)

    figure = pages.blank(size)
    edges = {"left": 0, "right": 1, "bottom": 0, "top": 1, "hspace": 0}
    axes = figure.subplots(len(parts), squeeze=False, height_ratios=heights, gridspec_kw=edges)
    for [ax], part in zip(axes, parts, strict=True):
        _draw_part(_Pen(ax, sheet, inches_per_em * POINTS_PER_INCH), part)
    fonts.cover(figure)
    return figure


def _draw_part(pen: "_Pen", layout: "_Layout") -> None:
    pen.ax.set_xlim(-MARGIN, layout.width + MARGIN)
    pen.ax.set_ylim(layout.bottom + MARGIN, layout.top - MARGIN)
    pen.ax.set_axis_off()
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


def _refuse(given: list[float], ems: tuple[float, float]) -> NoReturn:
    needed = [math.ceil(10 * length * theme.em(LEAST_TYPE) / POINTS_PER_INCH) / 10 for length in ems]
    size = [max(pair) for pair in zip(given, needed, strict=False)]
    raise UserError(f"this table's type would be too small to read at that size. `size: {size}` would do", "size")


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

    @property
    def height(self) -> float:
        return self.bottom - self.top + 2 * MARGIN


def _fitted(sheet: Sheet, size: list[float]) -> list[_Layout]:
    """Return the parts of the table, one beneath another, with as many rows as the size has room for."""
    room = [length * POINTS_PER_INCH / theme.em(LEAST_TYPE) for length in size]
    width, height = [*room, math.inf, math.inf][:2]
    for rows in range(max(min(len(sheet.rows), MOST_ROWS), 1), 0, -1):
        parts = _lay_out(sheet, rows, width - 2 * MARGIN)
        if sum(part.height for part in parts) <= height:
            break
    return parts


def _lay_out(sheet: Sheet, rows: int, room: float) -> list[_Layout]:
    """Return parts that are no wider than `room`, as far as can be. Each repeats the columns that name the rows."""
    columns = [replace(column, cells=column.cells[:rows]) for column in sheet.columns]
    notes = list(sheet.notes)
    if len(sheet.rows) > rows:
        notes.insert(0, _("The first {shown} of {total} rows.", shown=rows, total=grouped(len(sheet.rows))))

    widths = [max([_heading_width(column), *map(_width, column.cells)]) for column in columns]
    repeated = _naming_columns(columns, widths, room)
    groups = [list(range(repeated))]
    for index in range(repeated, len(columns)):
        if len(groups[-1]) > repeated and _total([widths[each] for each in (*groups[-1], index)]) > room:
            groups.append(list(range(repeated)))
        groups[-1].append(index)
    width = max(_total([widths[index] for index in group]) for group in groups)
    if notes or sheet.title:
        width = max(width, min(LEAST_TEXT_WIDTH, room))

    parts = []
    for group in groups:
        parts.append(_Layout([columns[index] for index in group], [widths[index] for index in group], width, "", ""))
    title = fonts.wrap(sheet.title or "", theme.em(width), theme.em(), "bold")
    wrapped = [fonts.wrap(note, theme.em(width), theme.em(NOTE_SIZE)) for note in notes]
    parts[0] = replace(parts[0], title=title)
    parts[-1] = replace(parts[-1], notes="\n".join(wrapped))
    return parts


def _naming_columns(columns: list[Column], widths: list[float], room: float) -> int:
    """Return how many of the first columns tell the rows apart, as far as they leave room for any other."""
    count = 1
    while count < len(columns) - 1:
        names = list(zip(*(map(str, column.cells) for column in columns[:count]), strict=True))
        if len(set(names)) == len(names) or _total([*widths[: count + 1], max(widths[count + 1 :])]) > room:
            break
        count += 1
    return count


def _total(column_widths: list[float]) -> float:
    return sum(column_widths) + COLUMN_GAP * len(column_widths)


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
        return _bar_start() + BAR_EMS
    text = _one_line(cell)
    inked = text.strip(" ")  # A font's measure leaves out the spaces at each end.
    return fonts.width(inked, theme.em(), weight) / theme.em() + SPACE_WIDTH * (len(text) - len(inked))


def _bar_start() -> float:
    """Return the ems from a probability to its bar, which leave room for the longest that is written."""
    longest = str(Bar(sys.float_info.min))
    return fonts.width(longest, theme.em()) / theme.em() + BAR_GAP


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
            corner = (x + _bar_start(), baseline - 0.7)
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
