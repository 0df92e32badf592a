"""The prior predictive check."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core.arrays import generator
from bayesfig.core.spec import Text
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.checks.predictive import suits_a_ribbon
from bayesfig.figures.checks.simulation import SimulationFigure
from bayesfig.figures.coding import baseline_phrase, outcome_phrase, sentences
from bayesfig.figures.posterior.regression import RegressionFigure
from bayesfig.figures.sizes import columns_for, tiled
from bayesfig.models.notation import Node
from bayesfig.models.predicting import PredictingProblem
from bayesfig.plotting import marks, outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.plotting.shape import shape_of
from bayesfig.quantities.fit import BoundModel
from bayesfig.text.labels import literal, plain
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped

MOST_PRIORS = 12


class PriorFigure(SimulationFigure):
    """Data simulated from the priors alone, in the same form as in the `predictive` figure.

    A model that cannot simulate shows the priors themselves.
    """

    kind: Literal["prior"]
    x: Text | None = Field(None, description="Draw a ribbon against this predictor.")

    @property
    def needs_caveats(self) -> bool:
        """False, as the prior is the same by any method."""
        return False

    def check(self, inputs: Inputs) -> None:
        """Refuse a form that does not suit the model, and an unknown predictor."""
        model = self.bound(inputs)
        if _simulates(model):
            self.check_comparison(model)
        lines = self._lines(model)
        if lines:
            lines.check(inputs)

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of one plot, of two for a regression, or of a small one for each prior."""
        model = self.bound(inputs)
        if not _simulates(model):
            return tiled(min(len(_priors(model)), MOST_PRIORS), 1.8)
        return self.comparison_size(model, self._lines(model) is not None)

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Compare the outcome's distribution, and for a regression, also draw what the prior predicts."""
        fit = self.fitted(inputs)
        if fit.draws.prior is None or not _simulates(fit):
            _draw_priors(canvas, fit)
            return
        values = fit.draws.prior[:, 0].T
        lines = self._lines(fit)
        if lines:
            left, right = canvas.flow(2, 2)
            canvas.aim(x=[left], y=[left])
            self.compare(canvas, fit, "prior", values, left)
            lines.draw_on(right, canvas, inputs)
        else:
            self.compare(canvas, fit, "prior", values, None)

    def _lines(self, model: BoundModel) -> RegressionFigure | None:
        problem = model.problem
        if self.stands_alone or not isinstance(problem, PredictingProblem):
            return None
        if not problem.predictors or not _simulates(model):
            return None
        lines = RegressionFigure(kind="regression", model=self.model, outcome=self.outcome, x=self.x, draws="prior")
        if self.x or suits_a_ribbon(problem):  # It is then what the `predictive` figure draws.
            return lines.model_copy(update={"show": "ribbon"})
        return lines


def _simulates(model: BoundModel) -> bool:
    """Return whether a model can make data from its priors, which must all be proper."""
    return model.model.predicts and model.problem.draw_prior(1, generator(0)) is not None


def _priors(model: BoundModel) -> list[Node]:
    """Return the distributions at the top of the model, which depend on no other."""
    statements = model.notation().statements()
    return [node for node in statements if node.distribution and not node.parents]


def _draw_priors(canvas: Canvas, model: BoundModel) -> None:
    priors = _priors(model)
    nodes = priors[:MOST_PRIORS]
    axes = canvas.flow(len(nodes), columns_for(len(nodes)))
    for ax, node in zip(axes, nodes, strict=True):
        _draw_prior(canvas, ax, node)
    left_out = ""
    if len(nodes) < len(priors):
        left_out = _("The first {shown} of {total} priors", shown=len(nodes), total=grouped(len(priors)))
    coding = sentences(left_out, outcome_phrase(model), baseline_phrase(model))
    if coding:
        canvas.key(None, coding)
    canvas.describe(_("The priors of {model}, each on its own axis.", model=literal(model.name)))


def _draw_prior(canvas: Canvas, ax: Axes, node: Node) -> None:
    name = node.name or node.meaning
    ax.set(title=f"${node.right}$", xlabel=name)
    marks.without_y_axis(ax)
    if node.glyph:
        shape = shape_of(node.glyph, outlines.view(node.glyph, tail=0.003))
        shape.draw(ax)
        canvas.record(shape.layer, parameter=plain(name), x=shape.x, y=shape.y)
    else:
        marks.filled(ax, np.arange(2), np.ones(2))
        ax.set(xlim=(0, 1), ylim=(0, 3), xticks=[])
        canvas.note(ax, _("improper: no draws"), 0.5, 1, color=theme.GREY)
        canvas.record("flat", parameter=plain(name))
