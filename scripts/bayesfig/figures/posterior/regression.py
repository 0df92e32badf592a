"""A model's fit, drawn through its data."""

from dataclasses import replace
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array, generator, some_draws
from bayesfig.core.errors import UserError, require
from bayesfig.core.spec import Number, Range, Text, Texts
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import OutcomeFigure
from bayesfig.figures.posterior import fit_defaults
from bayesfig.figures.posterior.fit_data import shown_outcome
from bayesfig.figures.posterior.fit_plot import FitPlot
from bayesfig.figures.posterior.fit_series import Choices, Of, is_skewed, multiplies
from bayesfig.figures.sizes import SINGLE, columns_for, tiled
from bayesfig.figures.strata import Strata, title_panels
from bayesfig.models.predicting import Group, PredictingProblem
from bayesfig.plotting import scales
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.stats.draws import Draws

MOST_DRAWS = 20_000  # enough that an interval's ends are steady to within a line's width
MOST_CATEGORY_DRAWS = 3_000  # Each is the cost of many, and a probability's interval is a small part of its axis.
MOST_VALUES = 4_000_000  # draws times parameters, which bounds the work where there are thousands of groups
FEWEST_DRAWS = 500
MOST_COLOURS = 12  # More could not be told apart.
LINES = 50
INTERVALS = 20
LEGEND_ROOM = 0.35  # inches, for the entries of an outcome's categories


class RegressionFigure(OutcomeFigure):
    """The data against one predictor, with credible lines, intervals or a ribbon.

    Other predictors are held at their median, or their commonest level. An outcome with categories has each one's
    probability, beside its observed share. Censored rows are open triangles, and a point's area shows its weight.
    Points are jittered where most would hide one another.
    """

    kind: Literal["regression"]
    x: Text | None = Field(None, description="The predictor to draw against; by default the first numeric one.")
    by: Text | None = Field(
        None,
        description="A predictor or a group to colour by, in thirds if it has many values. With several categories, "
        "each level gets a panel. By default one that interacts with `x`, or a factor of up to four levels.",
    )
    categories: Texts | None = Field(None, description="Which of the outcome's categories to draw; by default all.")
    show: Literal["lines", "intervals", "ribbon"] | None = Field(
        None,
        description="`lines`, `intervals` or `ribbon`. By default lines, but a ribbon for categories, or if the "
        "spread has a formula. A factor always gets intervals.",
    )
    of: Of | None = Field(
        None,
        description="`mean`, `median` or `prediction`, which is of new data. By default, intervals and a ribbon are "
        "for new data, and lines for the mean, or for the median of a transformed outcome or a censored time.",
    )
    group: Literal["average", "typical"] | None = Field(
        None,
        description="With `(1|g)`: the mean over all groups, or that of a typical group, whose own effect is zero. "
        "By default the average, and for the prior or a median a typical group.",
    )
    count: int | None = Field(None, ge=1, le=500, description="How many lines (50) or intervals (20).")
    at: Range | Literal["observed"] | None = Field(None, description="[from, to], or `observed` for the data's own x.")
    draws: Literal["posterior", "prior"] = Field("posterior", description="Before or after the data.")
    back_transform: bool = Field(True, description="Draw an outcome such as `log(y)` or `sqrt(y)` as y itself.")
    log_x: bool | None = Field(None, description="A log axis. By default, if x is logged and spans powers of ten.")
    log_y: bool | None = Field(None, description="The same for the outcome. An HDI is then the shortest on that axis.")
    show_data: bool = Field(True, description="Draw the rows too. Without them, a prior is judged by itself.")
    plausible: Range | None = Field(
        None, description="A range of outcomes to shade. `outside` is the share of all lines that leave it."
    )
    crossing: Number | None = Field(
        None,
        description="Mark the x at which the fit reaches this level, such as a chance of 0.5. Its numbers are named as "
        "`crossing.median` is, or with several colours as `crossing[male].median`.",
    )
    r_squared: bool = Field(
        False, description="Give `r_squared`, the share of the outcome's variance that the mean fit accounts for."
    )

    @property
    def needs_caveats(self) -> bool:
        """Whether it shows the posterior. The prior is the same by any method."""
        return self.draws != "prior"

    def check(self, inputs: Inputs) -> None:
        """Refuse unknown predictors, and options that this model cannot honour."""
        problem = self._problem(inputs)
        self._check_centre(problem, self._choices(problem))
        self._check_marks(problem, self._choices(problem))
        if self.group == "typical" and not problem.groupings:
            raise UserError(f"'{self.model}' has no groups, such as (1|g) gives, so it has no typical group", "group")
        if self.group == "typical" and self.of == "prediction":
            raise UserError("new data come from a new group, not a typical one; use `of: mean`", "group")
        if self.draws == "prior" and problem.draw_prior(1, generator(0)) is None:
            raise UserError("a flat prior cannot be drawn from", "draws")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of one plot, or of a panel for each level of `by`."""
        choices = self._choices(self._problem(inputs))
        width, height = SINGLE
        if choices.panels is not None:
            width, height = tiled(len(choices.panels), 2.4)
        if len(choices.categories) > 1:
            height += LEGEND_ROOM
        return width, height

    def layers(self, inputs: Inputs) -> list[str]:
        """Return the data, and then the fit."""
        if not self.show_data:
            return []
        return ["data", "fit"]

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the data and the fit."""
        fit = self.fitted(inputs)
        choices = self._choices(self._problem(inputs))
        values = self._values(fit.draws, choices)
        strata = choices.panels
        if strata is None:
            FitPlot(canvas, canvas.axes(), fit, choices, values).draw()
            return
        columns = columns_for(len(strata))
        axes = canvas.flow(len(strata), columns, sharex=True, sharey=True)
        for code, ax in enumerate(axes):
            FitPlot(canvas, ax, fit, choices, values, panel=code).draw()
        title_panels(axes, canvas.columns, fit.column_label(strata.column), strata.labels(fit))

    def draw_on(self, ax: Axes, canvas: Canvas, inputs: Inputs) -> None:
        """Draw on one of the axes of another figure's canvas, where there is no room for panels."""
        fit = self.fitted(inputs)
        choices = self._choices(self._problem(inputs))
        if choices.panels is not None:
            choices = replace(choices, by=None)
        FitPlot(canvas, ax, fit, choices, self._values(fit.draws, choices)).draw()

    def _problem(self, inputs: Inputs) -> PredictingProblem:
        return self.bound(inputs).predicting

    def _choices(self, problem: PredictingProblem) -> Choices:
        """Return the options, with each that was left open settled to suit the model."""
        x = self._x(problem)
        categories = self._categories(problem)
        back_transform = self.back_transform and problem.transform is not None
        show = self.show or "lines"
        needs_ribbon = len(categories) > 1 or (self.draws == "posterior" and problem.predicts_spread)
        if needs_ribbon and not self.show:
            show = "ribbon"
        of = self._of(problem, show, back_transform)
        if problem.predictors[x].is_factor:
            show = "intervals"
        return Choices(
            x=x,
            by=self._by(problem, x),
            categories=categories,
            show=show,
            of=of,
            group=self._group(of),
            intervals=self.count or INTERVALS,
            at=self.at,
            draws=self.draws,
            back_transform=back_transform,
            log_x=self._log_x(problem, x),
            log_y=self._log_y(problem, back_transform),
            lines=self.count or LINES,
            show_data=self.show_data,
            plausible=self.plausible,
            crossing=self.crossing,
            r_squared=self.r_squared,
        )

    def _x(self, problem: PredictingProblem) -> str:
        if not problem.predictors:
            raise UserError(f"'{self.model}' has no predictor to draw against", "model")
        if self.x:
            require("predictor", self.x, problem.predictors, "x")
            return self.x
        return fit_defaults.x(problem, avoid=self.by)

    def _by(self, problem: PredictingProblem, x: str) -> Strata | None:
        if not self.by and self.draws == "prior":
            return None
        if not self.by:
            return fit_defaults.by(problem, x)
        others = [name for name in (*problem.predictors, *problem.group_columns) if name != x]
        require("predictor", self.by, others, "by")
        strata = Strata.of(problem, self.by)
        limits.enforce(len(strata), MOST_COLOURS, "levels", "by")
        return strata

    def _categories(self, problem: PredictingProblem) -> list[int]:
        """Return the positions of the categories to draw. A prior's lines would tangle, so it has only the last."""
        words = problem.categories
        if self.categories and not words:
            raise UserError(f"the outcome of '{self.model}' has no categories", "categories")
        if self.categories:
            for word in self.categories:
                require("category", word, words, "categories")
            return [position for position, word in enumerate(words) if word in self.categories]
        if words and self.draws == "prior":
            return [len(words) - 1]
        return list(range(len(words)))

    def _of(self, problem: PredictingProblem, show: str, back_transform: bool) -> Of:
        if self.of:
            return self.of
        if problem.binary or problem.categories:
            return "mean"
        if show != "lines" and self.group != "typical":
            return "prediction"
        if is_skewed(problem, back_transform) and self.group != "average":
            return "median"
        return "mean"

    def _group(self, of: Of) -> Group:
        if self.group:
            return self.group
        # A prior's largest sds would make the average astronomical.
        if self.draws == "prior" or of == "median":
            return "typical"
        return "average"

    def _log_x(self, problem: PredictingProblem, x: str) -> bool:
        predictor = problem.predictors[x]
        can_be_logged = not predictor.is_factor and predictor.values.min() > 0
        if isinstance(self.at, list) and self.at[0] <= 0:
            can_be_logged = False
        wanted = _wants_log(self.log_x, self.xscale)
        if wanted is None:
            return can_be_logged and problem.is_logged(x) and scales.spans_magnitudes(predictor.values)
        if wanted and not can_be_logged:
            raise UserError(f"a log axis needs '{x}' to be a number above 0", "xscale" if self.xscale else "log_x")
        return wanted

    def _log_y(self, problem: PredictingProblem, back_transform: bool) -> bool:
        outcome = shown_outcome(problem, back_transform)
        can_be_logged = not problem.categories and outcome.min() > 0
        wanted = _wants_log(self.log_y, self.yscale)
        if wanted is None:
            is_wide = self.draws == "prior" or scales.spans_magnitudes(outcome)
            return bool(can_be_logged and multiplies(problem, back_transform) and is_wide)
        if wanted and not can_be_logged:
            key = "yscale" if self.yscale else "log_y"
            raise UserError(f"a log axis needs '{problem.outcome}' to be a number above 0 in every row", key)
        return wanted

    def _check_centre(self, problem: PredictingProblem, choices: Choices) -> None:
        """Refuse a mean, a median or new data where the outcome has no such thing to draw."""
        if problem.categories and choices.of != "mean":
            raise UserError("an outcome with categories is drawn as their probabilities, so leave `of` out", "of")
        if choices.of == "median" and problem.discrete:
            raise UserError("the median of a count moves in steps; use `of: mean`", "of")
        if choices.of == "median" and self.group == "average":
            raise UserError("a median is drawn for a typical group; for the average, use `of: mean`", "group")
        has_no_mean = problem.heavy_tailed or problem.errors is not None
        if choices.of == "mean" and choices.back_transform and has_no_mean:
            raise UserError(f"this model gives no mean on the scale before {problem.outcome}; use `of: median`", "of")

    def _check_marks(self, problem: PredictingProblem, choices: Choices) -> None:
        """Refuse an R² or a crossing that would mean nothing."""
        if self.r_squared and (problem.categories or problem.censored is not None or not np.ptp(problem.comparable)):
            raise UserError("R² needs an outcome that varies, and has no categories or censoring", "r_squared")
        if self.r_squared and self.draws == "prior":
            raise UserError("R² is that of the posterior's fit", "r_squared")
        if self.crossing is None:
            return
        if problem.predictors[choices.x].is_factor:
            raise UserError(f"'{choices.x}' is a factor, so no curve runs along it", "crossing")
        if choices.show == "intervals" or self.at == "observed":
            raise UserError("this needs whole curves, so use lines or a ribbon over a range", "crossing")
        if (problem.has_bounded_mean or problem.categories) and not 0 < self.crossing < 1:
            raise UserError("a chance lies between 0 and 1, so write 50% as 0.5", "crossing")

    def _values(self, draws: Draws, choices: Choices) -> Array:
        """Return the draws to predict from, as (draw, parameter)."""
        values = draws.flat
        if self.draws == "prior":
            assert draws.prior is not None
            values = draws.prior[:, 0].T
        has_summary = self.plausible or self.crossing is not None or self.r_squared
        if choices.show == "lines" and not has_summary:
            return some_draws(values, choices.lines).astype(float)
        most = MOST_DRAWS
        if choices.categories:
            most = MOST_CATEGORY_DRAWS
        most = min(most, max(MOST_VALUES // values.shape[1], FEWEST_DRAWS))
        return some_draws(values, most).astype(float, copy=False)


def _wants_log(log: bool | None, scale: str | None) -> bool | None:
    """Return whether an axis is to be logarithmic, by either of its keys, or None if both leave that open."""
    if scale in ("log", "linear"):
        return scale == "log"
    return log
