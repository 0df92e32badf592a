"""Several figures as the panels of one."""

from collections.abc import Iterator
from string import ascii_lowercase
from typing import Annotated, ClassVar, Literal

from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.errors import Place, UserError, within
from bayesfig.core.kinds import Kinds
from bayesfig.exhibits.base import Exhibit
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import AXIS_KEYS, Figure
from bayesfig.figures.kinds import KINDS
from bayesfig.figures.sizes import FULL_WIDTH, SINGLE
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.record import Page
from bayesfig.plotting.room import Room, Size

AnyPanel = Annotated[Figure, Kinds(KINDS)]
# A plain plot narrows to share the page. A figure that is wider than this has many plots, and keeps its width.
WIDEST_PLAIN_PLOT = 5.0
NARROWED = 0.6
HEADING_HEIGHT = 0.3
WHOLE = "whole"  # the layer of a panel that appears all at once


class Panels(Figure):
    """Figures side by side. A panel's numbers are named by its letter, as in `b.mode`."""

    kind: Literal["panels"]
    panels: list[AnyPanel] = Field(min_length=1, max_length=limits.PANELS, description="Figures, in full or by name.")
    columns: int = Field(2, ge=1, le=8, description="The last panel fills what is left of its row.")
    letters: bool = Field(False, description="Put (a), (b) and so on before the titles.")
    share: Literal["x", "y", "both"] | None = Field(None, description="Give the panels the same scale.")
    reads: ClassVar[str | None] = None  # Its panels speak for themselves.
    refuses: ClassVar[tuple[str, ...]] = ("legend",)  # Each panel has its own.

    def references(self) -> Iterator[tuple[str, str, Place]]:
        """Yield what each panel reads, placed under that panel's key."""
        for index, panel in enumerate(self.panels):
            for section, name, place in panel.references():
                yield section, name, ("panels", index, *place)

    def files(self) -> list[str]:
        """Return the files that the panels read."""
        files = []
        for panel in self.panels:
            files += panel.files()
        return files

    def parts(self) -> list[Exhibit]:
        """Return this figure and its panels."""
        return [self, *self.panels]

    def check(self, inputs: Inputs) -> None:
        """Check each panel, and refuse a key for axes that none of them can take."""
        for key in AXIS_KEYS:
            if getattr(self, key) is not None and all(key in panel.refuses for panel in self.panels):
                raise UserError(f"`{key}` means nothing for any of the panels", key)
        for index, panel in enumerate(self.panels):
            with within("panels", index):
                if "gif" in panel.suffixes:
                    raise UserError("an animation cannot be a panel")
                self._as_panel(index).check(inputs)

    def natural_size(self, inputs: Inputs) -> Size:
        """Return a size that gives each row of panels the room that it needs."""
        sizes = [panel.natural_size(inputs) for panel in self.panels]
        widths, heights = zip(*_row_sizes(sizes, self.columns), strict=True)
        least_width = FULL_WIDTH
        if self._columns == 1:
            least_width = SINGLE[0]
        height = sum(heights)
        if self.title:
            height += HEADING_HEIGHT
        return max(least_width, *widths), height

    def layers(self, inputs: Inputs) -> list[str]:
        """Return a layer for each panel, or all its own for a panel that has `slides` too."""
        names = []
        for index, panel in enumerate(self.panels):
            names += [letter_of(index) + name for name in _own_layers(panel, inputs)]
        return names

    def compose(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the panels, which apply the keys of the axes for themselves, under the title."""
        self.draw(canvas, inputs)
        if self.title:
            canvas.page.figure.suptitle(self.title)

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw each panel on a canvas of its own."""
        count = len(self.panels)
        columns = canvas.arrange(count, self._columns)
        naturals = [panel.natural_size(inputs) for panel in self.panels]
        heights = [height for _, height in _row_sizes(naturals, columns)]
        grid = canvas.page.figure.add_gridspec(len(heights), columns, height_ratios=heights, wspace=0.05, hspace=0.05)
        room = canvas.room
        parts = []
        for index, natural in enumerate(naturals):
            row, column = divmod(index, columns)
            cell = grid[row, column]
            if index == count - 1:
                cell = grid[row, column:]
            height = None
            if room.is_fixed:
                height = room.height * heights[row] / sum(heights)
            own_room = Room.of(natural, room.width * len(cell.colspan) / columns, height, room.dropped)
            [rng] = canvas.rng.spawn(1)
            panel = self._as_panel(index)
            part = Canvas(canvas.page, cell, panel.interval or canvas.interval, rng, own_room, letter_of(index))
            with within("panels", index), part.layer(_own_layers(panel, inputs)[0]):
                panel.compose(part, inputs)
            parts.append(part)

        if not room.is_fixed and (columns != self._columns or room.width < room.natural[0]):
            heights = [_height_of_row(parts[start : start + columns]) for start in range(0, count, columns)]
            grid.set_height_ratios(heights)
            room.ask_for(sum(heights) + HEADING_HEIGHT * bool(self.title))
        room.is_firm = any(part.room.is_firm for part in parts)
        for side in ("x", "y"):
            if self.share in (side, "both"):
                _share([ax for part in parts for ax in part.aimed(side)], side, canvas.page)

    def _as_panel(self, index: int) -> Figure:
        """Return a panel with its letter, and with each of this figure's keys for axes that it can take."""
        panel = self.panels[index]
        changes = {}
        for key in AXIS_KEYS:
            if getattr(self, key) is not None and key not in panel.refuses:
                changes[key] = getattr(self, key)
        if self.letters:
            changes["title"] = f"({letter_of(index)}) {panel.title or ''}"
        return panel.model_copy(update=changes)

    @property
    def _columns(self) -> int:
        return min(self.columns, len(self.panels))


def _own_layers(panel: Figure, inputs: Inputs) -> list[str]:
    if panel.slide_count(inputs):
        return panel.layers(inputs)
    return [WHOLE]


def _height_of_row(parts: list[Canvas]) -> float:
    """Return the height that a row of panels asks for. None is taller for being wider than it needs."""
    heights = []
    for part in parts:
        surplus = max(part.room.width / part.room.natural[0], 1)
        heights.append(part.room.height / surplus)
    return max(heights)


def _row_sizes(sizes: list[Size], columns: int) -> list[Size]:
    return [_row_size(sizes[start : start + columns]) for start in range(0, len(sizes), columns)]


def _row_size(sizes: list[Size]) -> Size:
    """Return the size of a row of equal cells, each of which could hold any of these panels."""
    widest = 0.0
    tallest = 0.0
    for width, height in sizes:
        if width <= WIDEST_PLAIN_PLOT:
            width *= NARROWED
        widest = max(widest, width)
        tallest = max(tallest, height)
    return widest * len(sizes), tallest


def letter_of(index: int) -> str:
    """Return a panel's letter: a to z, then aa to zz, and so on."""
    rounds, position = divmod(index, len(ascii_lowercase))
    return ascii_lowercase[position] * (rounds + 1)


def _share(axes: list[Axes], side: str, page: Page) -> None:
    """Give the plots among these axes a range that covers each of theirs. An axis that runs downwards still does."""
    ranges = {ax: getattr(ax, f"get_{side}lim")() for ax in axes if ax.axison and ax in page.widths}
    for ax, (start, end) in ranges.items():
        low = min(min(ends) for ends in ranges.values())
        high = max(max(ends) for ends in ranges.values())
        if start > end:
            low, high = high, low
        ax.set(**{f"{side}lim": (low, high)})
