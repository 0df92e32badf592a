"""A Kruschke diagram and "~" notation, from the model's own declaration."""

from typing import ClassVar, Literal

from pydantic import Field

from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import AXIS_KEYS, ModelFigure
from bayesfig.figures.coding import baseline_phrase, outcome_phrase, sentences
from bayesfig.figures.sizes import FULL_WIDTH, TITLE_HEIGHT
from bayesfig.figures.teaching.diagram_layout import PAGE, Layout, lay_out
from bayesfig.figures.teaching.diagram_pen import Pen
from bayesfig.models.notation import as_latex
from bayesfig.plotting import theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.room import Room, Size
from bayesfig.quantities.fit import BoundModel
from bayesfig.text.labels import plain
from bayesfig.text.language import _

MARGIN = 0.5  # ems, on each side of the drawing
PADDING = 0.1  # inches, which the page's layout keeps round the axes
LEAST_SHRINKAGE = 0.8
MOST_ENLARGEMENT = 1.4  # of the type of a small diagram that fills a slide


class Diagram(ModelFigure):
    """Any model as a Kruschke diagram and in "~" notation. It also writes the notation as LaTeX.

    Where the diagram would be wider than a page, one node stands for a run of like priors. The notation has them all.
    """

    kind: Literal["diagram"]
    show: Literal["both", "diagram", "notation"] = Field("both", description="Which of the two to draw.")
    reads: ClassVar[str | None] = None
    refuses: ClassVar[tuple[str, ...]] = (*AXIS_KEYS, "legend")

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The files that it writes besides its pictures."""
        return ("csv", "tex")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size at which its type is that of the theme."""
        return self._size(self._layout(inputs.model(self.model), PAGE))

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the model. The CSV and the LaTeX have every statement, even where the picture shortens a sum."""
        model = inputs.model(self.model)
        layout = self._layout(model, _room_in_ems(canvas.room))
        box = layout.box
        ax = canvas.axes()
        ax.set_xlim(box.left - MARGIN, box.right + MARGIN)
        ax.set_ylim(box.bottom - MARGIN, box.top + MARGIN)
        ax.set_aspect("equal")
        ax.set_axis_off()
        Pen(ax, _shrinkage(canvas.room, self._size(layout))).draw(layout)

        notation = model.notation()
        nodes = list(notation.statements())
        statements = [plain(f"${node.left} {node.relation} {node.right}$") for node in nodes]
        canvas.page.attachments["tex"] = as_latex(notation)
        canvas.record("statement", text=statements, meaning=[plain(node.meaning) for node in nodes])
        canvas.describe(_("A diagram of the model: {statements}.", statements="; ".join(statements)))

    def _layout(self, model: BoundModel, room: Size) -> Layout:
        """Lay the model out. The diagram's own nodes say which outcome counts, and a footnote says the rest."""
        footnote = baseline_phrase(model)
        if self.show == "notation":
            footnote = sentences(outcome_phrase(model), footnote)
        notation = model.notation()
        return lay_out(notation, footnote, room, diagram=self.show != "notation", notation=self.show != "diagram")

    def _size(self, layout: Layout) -> Size:
        box = layout.box
        inches_per_em = theme.em() / 72 / theme.scale()
        width = (box.right - box.left + 2 * MARGIN) * inches_per_em + PADDING
        height = (box.top - box.bottom + 2 * MARGIN) * inches_per_em + PADDING
        if self.title:
            height += TITLE_HEIGHT
        return width, height


def _room_in_ems(room: Room) -> Size:
    """Return the room to lay a diagram out for. Its type may shrink a little before any node is abridged."""
    ems_per_inch = 72 * theme.scale() / theme.em()
    width = (room.width - PADDING) * ems_per_inch / LEAST_SHRINKAGE - 2 * MARGIN
    if not room.is_fixed:
        if room.width >= min(room.natural[0], FULL_WIDTH) - PADDING:  # It has its natural room.
            return PAGE
        return min(width, PAGE[0]), PAGE[1]
    return width, (room.height - PADDING) * ems_per_inch / LEAST_SHRINKAGE - 2 * MARGIN


def _shrinkage(room: Room, size: Size) -> float:
    """Return the factor by which type shrinks with a drawing of this size, and ask for the height that it needs."""
    factor = room.width / size[0]
    room.ask_for(size[1] * min(factor, 1), firmly=True)
    most = MOST_ENLARGEMENT if room.is_fixed else 1
    return min(most, factor, room.height / size[1])
