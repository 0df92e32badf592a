"""The posterior predictive check."""

from typing import Literal

from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core.errors import UserError
from bayesfig.core.spec import Text
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.checks import forms
from bayesfig.figures.checks.forms.base import Plot
from bayesfig.figures.checks.forms.fitted import Calibration
from bayesfig.figures.checks.forms.frequencies import Shares
from bayesfig.figures.checks.forms.survival import Survival
from bayesfig.figures.checks.replicates import Replicates
from bayesfig.figures.checks.simulation import SimulationFigure
from bayesfig.figures.posterior.regression import RegressionFigure
from bayesfig.figures.strata import Strata
from bayesfig.models.base import Problem
from bayesfig.models.predicting import PredictingProblem
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.quantities.fit import BoundModel
from bayesfig.text.labels import plain
from bayesfig.text.language import _

MOST_OVERLAID = 4  # More strata on one axes could not be told apart.


class PredictiveFigure(SimulationFigure):
    """The observed data beside data replicated from the posterior, in a form that suits the outcome.

    Categories and ratings get shares, counts a rootogram, censored outcomes Kaplan–Meier curves, and others densities.
    A model with predictors also has a plot of how the outcome goes with them: for two outcomes, their calibration.
    """

    kind: Literal["predictive"]
    x: Text | None = Field(None, description="Draw a ribbon against this predictor.")

    def check(self, inputs: Inputs) -> None:
        """Refuse a model that cannot simulate data, a form that does not suit it, and an unknown predictor."""
        if not inputs.models[self.model].predicts:
            raise UserError(f"'{self.model}' has no way to replicate its data", "model")
        model = self.bound(inputs)
        self.check_comparison(model)
        ribbon = self._ribbon(model.problem)
        if ribbon:
            ribbon.check(inputs)

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of the comparison, or for a regression, of two plots."""
        model = self.bound(inputs)
        return self.comparison_size(model, self._has_second_plot(model.problem))

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Compare the outcome's distribution, and for a regression, also how it goes with the predictors."""
        fit = self.fitted(inputs)
        problem = fit.problem
        if not self._has_second_plot(problem):
            self.compare(canvas, fit, "posterior", fit.draws.flat, None)
            return
        left, right = canvas.flow(2, 2)
        canvas.aim(x=[left], y=[left])
        replicates = self.compare(canvas, fit, "posterior", fit.draws.flat, left)
        ribbon = self._ribbon(problem)
        if ribbon:
            ribbon.draw_on(right, canvas, inputs)
        elif _has_no_mean_to_compare(problem):
            _draw_overlaid(canvas, right, fit, replicates.on_own_scale())
        else:
            Calibration(canvas, fit, replicates).draw(Plot(right, replicates))

    def _has_second_plot(self, problem: Problem) -> bool:
        if self.stands_alone or not isinstance(problem, PredictingProblem):
            return False
        if self.x:
            return True
        if _has_no_mean_to_compare(problem):
            return _strata_to_overlay(problem) is not None
        return bool(problem.predictors or problem.rows_differ)

    def _ribbon(self, problem: Problem) -> RegressionFigure | None:
        """Return a ribbon if one is asked for, or is a fair check."""
        if not isinstance(problem, PredictingProblem) or self.stands_alone:
            return None
        if self.x or suits_a_ribbon(problem):
            return RegressionFigure(kind="regression", model=self.model, outcome=self.outcome, x=self.x, show="ribbon")
        return None


def suits_a_ribbon(problem: PredictingProblem) -> bool:
    """Return whether a ribbon of new data is a fair check: with one predictor, and rows that are alike."""
    has_spread = not problem.binary and not _has_no_mean_to_compare(problem)
    return len(problem.predictors) == 1 and not problem.rows_differ and has_spread


def _has_no_mean_to_compare(problem: Problem) -> bool:
    return bool(problem.categories) or forms.is_censored(problem)


def _strata_to_overlay(problem: PredictingProblem) -> Strata | None:
    """Return the strata of the first predictor that has few, if any has. A factor comes before a number."""
    candidates = [Strata.of(problem, name) for name in problem.predictors]
    few = [strata for strata in candidates if 2 <= len(strata) <= MOST_OVERLAID]
    return min(few, key=lambda strata: strata.are_ranges, default=None)


def _draw_overlaid(canvas: Canvas, ax: Axes, model: BoundModel, replicates: Replicates) -> None:
    """Compare shares or survival curves within each stratum of one predictor."""
    strata = _strata_to_overlay(model.predicting)
    assert strata is not None
    column = model.column_label(strata.column)
    plots = {}
    colours = []
    for code, name in enumerate(strata.labels(model)):
        part = replicates.within(strata, code)
        if len(part.rows):  # A sample may have missed a rare level.
            plots[f"{column}: {name}"] = Plot(ax, part, {"by": plain(strata.names[code])})
            colours.append(strata.colours()[code])
    if replicates.problem.categories:
        Shares(canvas, model, replicates).overlay(plots, colours)
    else:
        Survival(canvas, model, replicates).overlay(plots, colours)
    canvas.describe(_("Beside that, the same by {column}.", column=plain(column)))
