"""What the prior and the posterior predictive checks share."""

import numpy as np
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError, within
from bayesfig.core.spec import Text
from bayesfig.figures.base import OutcomeFigure
from bayesfig.figures.checks import forms
from bayesfig.figures.checks.forms import FormName
from bayesfig.figures.checks.forms.base import Form, Plot
from bayesfig.figures.checks.replicates import Replicates, Source
from bayesfig.figures.sizes import SINGLE, TWO_PLOTS, columns_for, rows_for, tiled
from bayesfig.figures.strata import Strata, title_panels
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.marks import MOST_NAMED
from bayesfig.plotting.pages import Size
from bayesfig.quantities.fit import BoundModel
from bayesfig.text.labels import plain
from bayesfig.text.language import N_, _

PANEL_HEIGHTS = [2.3, 1.9, 1.6, 1.3]  # inches, for one row of panels, for two, for three and for more
CATEGORY_HEIGHT = 0.25  # inches for each name, where they go down the page
AXIS_HEIGHT = 0.8  # inches for the x axis and a title or legend
FORM_HELP = "How to compare the data, drawn alone: `density`, `curves`, `cumulative`, `shares`, `rootogram`, "
FORM_HELP += "`survival`, `calibration` or `total`. By default, as suits the outcome."
SOURCES = {
    "prior": N_("{form} of the observed {outcome} and of data simulated from the prior"),
    "posterior": N_("{form} of the observed {outcome} and of data simulated from the posterior"),
}
BY_HELP = "A column, for a panel for each of its levels, or for each third of its numbers."


class SimulationFigure(OutcomeFigure):
    """Data simulated from a model, beside the real data."""

    form: FormName | None = Field(None, description=FORM_HELP)
    by: Text | None = Field(None, description=BY_HELP)
    x: Text | None = None

    @property
    def stands_alone(self) -> bool:
        """Whether the comparison is asked for by itself, with no plot of a regression's predictors beside it."""
        return bool(self.by or self.form) and not self.x

    def check_comparison(self, model: BoundModel) -> None:
        """Refuse a form that does not suit the outcome, and a column that cannot divide the rows."""
        if self.form:
            forms.check_form(self.form, model.problem)
        if self.by and self.x:
            raise UserError("`by` fills the figure with its panels, which leaves no room for a plot against `x`", "by")
        strata = self._strata(model)
        if strata is not None:
            limits.enforce(len(strata), limits.PANELS, "panels", "by")

    def comparison_size(self, model: BoundModel, has_second_plot: bool) -> Size:
        """Return the size of the comparison, alone or with a second plot beside it."""
        least_height = CATEGORY_HEIGHT * min(len(model.problem.categories), MOST_NAMED) + AXIS_HEIGHT
        strata = self._strata(model)
        if strata is None:
            width, height = TWO_PLOTS if has_second_plot else SINGLE
            return width, max(height, least_height)
        rows = min(rows_for(len(strata)), len(PANEL_HEIGHTS))
        return tiled(len(strata), max(PANEL_HEIGHTS[rows - 1], least_height))

    def compare(self, canvas: Canvas, model: BoundModel, source: Source, values: Array, ax: Axes | None) -> Replicates:
        """Simulate from draws that are (draw, parameter), and draw on these axes, or with None, on the whole canvas.

        The replicates that are returned are on the scale that the model has them on.
        """
        strata = self._strata(model)
        replicates = Replicates.of(model.problem, source, values, canvas.rng, strata)
        shown = replicates
        if self.form not in ("calibration", "curves"):
            shown = replicates.on_own_scale()
        if self.form:
            form = forms.FORMS[self.form](canvas, model, shown)
        else:
            form = forms.default_form(shown, len(strata or [None]))(canvas, model, shown)

        outcome = plain(form.outcome_label)
        sentence = _(SOURCES[source], form=_(form.title), outcome=outcome)
        if strata is None:
            form.draw(Plot(ax or canvas.axes(), shown))
        else:
            _draw_panels(form, strata)
            sentence = _("{label}, by {column}", label=sentence, column=plain(model.column_label(strata.column)))
        canvas.describe(f"{sentence}.")
        canvas.state({"interval": canvas.interval.label})
        return replicates

    def _strata(self, model: BoundModel) -> Strata | None:
        if self.by is None:
            return None
        problem = model.predicting
        with within("by"):
            strata = Strata.of(problem, self.by)
        if not len(strata):
            raise UserError(f"'{self.by}' is empty in every row that was fitted", "by")
        return strata


def _draw_panels(form: Form, strata: Strata) -> None:
    axes = form.canvas.flow(len(strata), columns_for(len(strata)), sharey=form.shares_y_axis)
    columns = form.canvas.columns
    for code, ax in enumerate(axes):
        replicates = form.whole.within(strata, code)
        form.draw(Plot(ax, replicates, {"by": plain(strata.names[code])}, is_panel=True))
    limits_of_all = np.array([ax.get_xlim() for ax in axes])
    for index, ax in enumerate(axes):
        ax.set_xlim(limits_of_all.min(), limits_of_all.max())
        ax.tick_params(labelbottom=index + columns >= len(axes))
    title_panels(axes, columns, form.model.column_label(strata.column), strata.labels(form.model))
