"""A Kruschke diagram and "~" notation, from the model's own declaration."""

from typing import ClassVar, Literal

from pydantic import Field

from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import ModelFigure
from bayesfig.figures.coding import baseline_phrase, outcome_phrase, sentences
from bayesfig.figures.sizes import TITLE_HEIGHT
from bayesfig.figures.teaching.diagram_layout import Layout, lay_out
from bayesfig.figures.teaching.diagram_pen import Pen
from bayesfig.models.notation import as_latex
from bayesfig.plotting import theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.quantities.fit import BoundModel
from bayesfig.text.labels import plain
from bayesfig.text.language import _

MARGIN = 0.5  # ems, on each side of the drawing
PADDING = 0.1  # inches, which the page's layout keeps round the axes


class Diagram(ModelFigure):
    """Any model as a Kruschke diagram and in "~" notation. It also writes the notation as LaTeX.

    Where the diagram would be wider than a page, one node stands for a run of like priors. The notation has them all.
    """

    kind: Literal["diagram"]
    show: Literal["both", "diagram", "notation"] = Field("both", description="Which of the two to draw.")
    reads: ClassVar[str | None] = None

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The files that it writes besides its pictures."""
        return ("csv", "tex")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size at which its type is that of the theme."""
        return self._size(self._layout(inputs.model(self.model)))

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the model. The CSV and the LaTeX have every statement, even where the picture shortens a sum."""
        model = inputs.model(self.model)
        layout = self._layout(model)
        box = layout.box
        ax = canvas.axes()
        ax.set_xlim(box.left - MARGIN, box.right + MARGIN)
        ax.set_ylim(box.bottom - MARGIN, box.top + MARGIN)
        ax.set_aspect("equal")
        ax.set_axis_off()
        Pen(ax, _shrinkage(canvas, self._size(layout))).draw(layout)

        notation = model.notation()
        nodes = list(notation.statements())
        statements = [plain(f"${node.left} {node.relation} {node.right}$") for node in nodes]
        canvas.page.attachments["tex"] = as_latex(notation)
        canvas.record("statement", text=statements, meaning=[plain(node.meaning) for node in nodes])
        canvas.describe(_("A diagram of the model: {statements}.", statements="; ".join(statements)))

    def _layout(self, model: BoundModel) -> Layout:
        """Lay the model out. The diagram's own nodes say which outcome counts, and a footnote says the rest."""
        footnote = baseline_phrase(model)
        if self.show == "notation":
            footnote = sentences(outcome_phrase(model), footnote)
        notation = model.notation()
        return lay_out(notation, footnote, diagram=self.show != "notation", notation=self.show != "diagram")

    def _size(self, layout: Layout) -> Size:
        box = layout.box
        inches_per_em = theme.em() / 72 / theme.scale()
        width = (box.right - box.left + 2 * MARGIN) * inches_per_em + PADDING
        height = (box.top - box.bottom + 2 * MARGIN) * inches_per_em + PADDING
        if self.title:
            height += TITLE_HEIGHT
        return width, height


def _shrinkage(canvas: Canvas, natural_size: Size) -> float:
    """Return the factor by which type must shrink with a drawing that has less than its natural room."""
    rows, columns = canvas.cell.get_gridspec().get_geometry()
    page_width, page_height = canvas.page.figure.get_size_inches() / theme.scale()
    width = page_width * len(canvas.cell.colspan) / columns
    height = page_height * len(canvas.cell.rowspan) / rows
    return min(1.0, width / natural_size[0], height / natural_size[1])
