"""A small model's prior, likelihood and posterior, side by side."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import BeforeValidator, Field

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.core.spec import listed
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.several import ModelsFigure, distribution_label
from bayesfig.figures.sizes import FULL_WIDTH, SINGLE
from bayesfig.figures.teaching import surfaces
from bayesfig.figures.teaching.curves import StageCurve, curves_of, has_bars, label_x_axis, view_of
from bayesfig.models.custom import CustomProblem
from bayesfig.models.hypotheses import HypothesesProblem
from bayesfig.plotting import marks, outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.quantities.priors import declared_prior
from bayesfig.quantities.stages import Stages, dimensions
from bayesfig.stats.distributions import ARGUMENTS, Distribution
from bayesfig.text.labels import plain, series
from bayesfig.text.language import _
from bayesfig.text.numbers import bracketed, number

Stage = Literal["prior", "likelihood", "posterior"]
StageList = Annotated[list[Stage], BeforeValidator(listed, json_schema_input_type=Stage | list[Stage])]

ALL_STAGES: list[Stage] = ["prior", "likelihood", "posterior"]
COLOURS = {"prior": theme.THIRD, "likelihood": theme.ACCENT, "posterior": theme.MAIN}
BAR_STRENGTHS = {"prior": 0.55, "likelihood": 0.6, "posterior": 0.9}
FILL_STRENGTH = 0.2
INTERVAL_STRENGTH = 0.55
SURFACE_STRENGTH = 0.75
HEADROOM = 1.06
ROW_HEIGHT = 1.9  # inches, for each stage of several models


class Triptych(ModelsFigure):
    """Prior, likelihood and posterior of any model of one parameter, or as contours for two.

    It reads the declaration and not the draws. Conjugate posteriors are named with their parameters, and a coarse grid
    shows its points. Several models each have a column, and their numbers are named after them, as in `flat.mean`.
    Captions can also quote `prior`, `data` and `posterior` as words, and a conjugate's arguments, as in `posterior.a`.
    """

    kind: Literal["triptych"]
    stages: StageList = Field(ALL_STAGES, min_length=1, description="Those of the three to draw.")
    show_interval: bool = Field(False, description="Shade one parameter's posterior interval, and give its ends.")
    reads: ClassVar[str | None] = None

    def check(self, inputs: Inputs) -> None:
        """Refuse a model that has too many parameters, or whose prior and likelihood cannot be told apart."""
        for name in self.shown:
            model = inputs.model(name)
            problem = model.problem
            if dimensions(model) > 2:
                raise UserError(f"this needs one or two parameters. For '{name}', use `kind: pairs`", self.models_key)
            if dimensions(model) == 2 and len(self.shown) > 1:
                raise UserError(f"'{name}' has two parameters, so it needs a figure of its own", "models")
            if self.show_interval and (dimensions(model) == 2 or isinstance(problem, HypothesesProblem)):
                raise UserError(f"this is for one parameter on a scale, which '{name}' does not have", "show_interval")
            if not problem.has_data:
                raise UserError(f"this needs data, and '{name}' has none", self.models_key)
            if isinstance(problem, CustomProblem) and problem.flat_priors:
                raise UserError(f"'{name}' must give each parameter a prior, and not just bounds", self.models_key)

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of the plots in a row, or of a column of them for each model."""
        count = len(self.layers(inputs))
        if len(self.shown) > 1:
            return FULL_WIDTH, ROW_HEIGHT * count + 0.4
        if count == 1:
            return SINGLE
        return FULL_WIDTH, 2.55

    def layers(self, inputs: Inputs) -> list[str]:
        """Return the stages that are drawn, in the order of Bayes' rule."""
        return [stage for stage in ALL_STAGES if stage in self.stages]

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw each stage of each model."""
        wanted = self.layers(inputs)
        everyone = [Stages(inputs.model(name)) for name in self.shown]
        if len(everyone) == 1:
            grid = np.array([canvas.flow(len(wanted), len(wanted))]).T
        else:
            grid = canvas.grid(len(wanted), len(everyone), sharex="col")
        for column, stages in zip(grid.T, everyone, strict=True):
            axes = dict(zip(wanted, column, strict=True))
            for stage, ax in axes.items():
                ax.set_title(_(stage.capitalize()))
                ax.locator_params(axis="x", nbins=5)
            if dimensions(stages.model) == 2:
                self._draw_contours(canvas, axes, stages)
            else:
                self._draw_curves(canvas, axes, stages)
            if name := self.labels.get(stages.model.name):
                column[0].set_title(f"{name}\n{column[0].get_title('left')}")
        if dimensions(everyone[0].model) == 1 and wanted != ["likelihood"]:
            canvas.aim(y=grid[np.array(wanted) != "likelihood"].flat)
        if len(everyone) > 1:
            _drop_repeated_labels(grid)

    def _draw_curves(self, canvas: Canvas, axes: dict[str, Axes], stages: Stages) -> None:
        """Draw curves, or sets of bars. The prior and the posterior share a scale."""
        model = stages.model
        view = self.x_view or view_of(stages)
        curves = curves_of(stages, view)
        tops = {stage: HEADROOM * curves[stage].y.max() or 1 for stage in axes}
        if {"prior", "posterior"} <= axes.keys() and curves["prior"].unit == curves["posterior"].unit:
            tops["prior"] = tops["posterior"] = max(tops["prior"], tops["posterior"])
            axes["posterior"].sharey(axes["prior"])
        columns = {"model": model.name} if len(self.shown) > 1 else {}
        for stage, ax in axes.items():
            curve = curves[stage]
            with canvas.layer(stage):
                if has_bars(stages):
                    _draw_bars(ax, stage, curve)
                else:
                    marks.filled(ax, curve.x, curve.y, COLOURS[stage], FILL_STRENGTH)
                if curve.formula:
                    canvas.key(ax, curve.formula)
                if self.show_interval and stage == "posterior":
                    _mark_interval(canvas, ax, stages, curve)
            ax.set(ylabel=curve.unit, xlim=view, ylim=(0, tops[stage]))
            label_x_axis(ax, model)
            canvas.record(stage, **columns, x=curve.x, y=curve.y)

        prefix = self.prefix(model.name)
        if isinstance(model.problem, HypothesesProblem):
            _state_hypotheses(canvas, model.problem, prefix)
            return
        summary = stages.posterior.summary(canvas.interval)
        canvas.state(summary | _in_words(stages, curves), prefix)
        canvas.state({"interval": canvas.interval.label})
        words = {"name": plain(model.parameter_label(model.problem.names[0])), "median": number(summary["median"])}
        canvas.describe(_("Prior, likelihood and posterior of {name}; the median is {median}.", **words))

    def _draw_contours(self, canvas: Canvas, axes: dict[str, Axes], stages: Stages) -> None:
        """Draw the surfaces of two parameters. Independent ones are named, across and then up."""
        model = stages.model
        names = [parameter.name for parameter in model.problem.free_parameters]
        labels = [model.parameter_label(name) for name in names]
        views = surfaces.plane_of(stages)
        for index, limits in enumerate([self.xlim, self.ylim]):
            if limits:
                views[index] = (limits[0], limits[1])
        heights = {"prior": stages.log_prior, "likelihood": stages.log_likelihood, "posterior": stages.log_posterior}
        named = {"prior": [declared_prior(model.problem, name) for name in names], "posterior": stages.conjugate}
        for stage, ax in axes.items():
            factors = [distribution_label(each) for each in named.get(stage) or [] if each]
            with canvas.layer(stage):
                surfaces.draw_surface(canvas, ax, stage, heights[stage], views, COLOURS[stage], SURFACE_STRENGTH)
                if len(factors) == len(names):
                    canvas.key(ax, " × ".join(factors))
            ax.set(xlabel=labels[0], ylabel=labels[1])
        for name, posterior in zip(names, stages.conjugate or [], strict=False):
            canvas.state({"posterior": distribution_label(posterior)} | _arguments(posterior), name)
        drawn = series(_(stage.capitalize()) for stage in axes)
        canvas.describe(_("{stages}: contours over {x} and {y}.", stages=drawn, x=plain(labels[0]), y=plain(labels[1])))


def _drop_repeated_labels(grid: Array) -> None:
    """Label the x axes of only the last row, and the y axes of the first column and of any that differs from it."""
    for ax in grid[:-1].flat:
        ax.set_xlabel("")
    for first, *others in grid:
        for ax in others:
            if ax.get_ylabel() == first.get_ylabel():
                ax.set_ylabel("")


def _in_words(stages: Stages, curves: dict[str, StageCurve]) -> dict[str, float | str]:
    """Return the stages as a caption can quote them, whatever the prior is, with any conjugate's arguments."""
    facts: dict[str, float | str] = {
        "prior": curves["prior"].formula or _("a distribution with no name"),
        "data": curves["likelihood"].formula or _("the data"),
        "posterior": curves["posterior"].formula or _("a distribution with no name"),
    }
    if stages.conjugate:
        facts |= _arguments(stages.conjugate[0])
    return facts


def _arguments(posterior: Distribution) -> dict[str, float | str]:
    names = [f"posterior.{name}" for name in ARGUMENTS[posterior.name]]
    return dict(zip(names, posterior.values, strict=True))


def _state_hypotheses(canvas: Canvas, problem: HypothesesProblem, prefix: str) -> None:
    belief = problem.beliefs[-1]
    canvas.state(dict(zip(problem.names[-len(belief) :], belief, strict=True)), prefix)
    likeliest = problem.possibilities[belief.argmax()]
    canvas.describe(_("Prior, likelihood and posterior; the most probable is {name}.", name=likeliest))


def _draw_bars(ax: Axes, stage: str, curve: StageCurve) -> None:
    """Draw a bar at each point, with a dot on top that shows even where the bar has no height."""
    width = 0.6 * (curve.x[1] - curve.x[0])
    marks.bars(ax, curve.x, curve.y, width, theme.tint(COLOURS[stage], BAR_STRENGTHS[stage]))
    if len(curve.x) <= outlines.MOST_BARS_IN_FULL:
        ax.plot(curve.x, curve.y, "o", color=COLOURS[stage], markersize=theme.dot(0.8), clip_on=False, zorder=3)


def _mark_interval(canvas: Canvas, ax: Axes, stages: Stages, curve: StageCurve) -> None:
    """Shade the posterior's interval, and write its ends above the curve."""
    region = stages.posterior.interval(canvas.interval)
    decimals = stages.posterior.decimals(canvas.interval)
    colour = theme.tint(COLOURS["posterior"], INTERVAL_STRENGTH)
    ends = []
    for lower, upper in region.pieces:
        ends.append(bracketed(number(lower, decimals), number(upper, decimals)))
        if not has_bars(stages):
            x = np.union1d([lower, upper], curve.x[(curve.x > lower) & (curve.x < upper)])
            ax.fill_between(x, np.interp(x, curve.x, curve.y), color=colour, linewidth=0)
    label = "\n".join([canvas.interval_label, *ends])
    canvas.note(ax, label, (region.lower + region.upper) / 2, curve.y.max())
