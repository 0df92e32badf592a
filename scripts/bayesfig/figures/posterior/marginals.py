"""The posterior of each of a model's parameters."""

from typing import Annotated, Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import BeforeValidator, Field

from bayesfig.core import limits
from bayesfig.core.arrays import generator
from bayesfig.core.errors import UserError, require, within
from bayesfig.core.spec import Interval, Number, Range, Texts, listed
from bayesfig.exhibits.inputs import Inputs
from bayesfig.exhibits.listing import Listing, ScaleKey, require_positive
from bayesfig.figures.base import ModelFigure
from bayesfig.figures.coding import key_coding
from bayesfig.figures.estimates import Centre
from bayesfig.figures.posterior.annotations import AnnotatedMarginal
from bayesfig.figures.posterior.regression import RegressionFigure
from bayesfig.figures.sizes import columns_for, tiled
from bayesfig.models.predicting import PredictingProblem
from bayesfig.models.proportion import ProportionProblem
from bayesfig.plotting import marks, outlines
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.outlines import View
from bayesfig.plotting.pages import Size
from bayesfig.plotting.shape import Bars, Shape, shape_of
from bayesfig.quantities.fit import FittedModel
from bayesfig.stats.questions import Question
from bayesfig.stats.summaries import Discrete, Marginal, Region, Sample
from bayesfig.stats.summaries.ratios import Ratio
from bayesfig.text.language import _, ngettext
from bayesfig.text.numbers import grouped, percent

MOST_BY_DEFAULT = 12
DEFAULT_CENTRES: list[Centre] = ["mode"]
MARK_MARGIN = 0.06  # of the axis, beyond a marked value that lies outside the distribution
FURTHEST_DRAW = 0.5  # of the axis, by which it grows to show the very last draw
NOTABLE_UNSEEN = 0.005  # More probability than this beyond the axis is mentioned.

Centres = Annotated[list[Centre], BeforeValidator(listed, json_schema_input_type=Centre | list[Centre])]


class PosteriorFigure(ModelFigure):
    """The distribution of one parameter or several, with its centre and its credible interval."""

    kind: Literal["posterior"]
    parameter: Texts | None = Field(None, description="One or a list; by default, up to twelve.")
    scale: ScaleKey = "linear"
    style: Literal["density", "histogram"] = Field("density", description="Discrete values are always bars.")
    bins: int | None = Field(None, ge=2, le=500, description="Roughly how many, for a histogram.")
    use: Literal["best", "draws"] = Field("best", description="With `draws`, ignore an exact or grid posterior.")
    exact: bool = Field(False, description="Set the exact density and numbers beside draws, or beside a coarse grid.")
    centre: Centres = Field(
        DEFAULT_CENTRES,
        description="mode, median or mean; a list of them; or [] for none. "
        "Where the tails are too heavy for a mean, the median is shown.",
    )
    show_interval: bool = Field(True, description="Draw the interval as a bar.")
    compare: Number | None = Field(None, description="A value to mark, with the shares on either side.")
    rope: Range | None = Field(None, description="A region of practical equivalence, with the share inside.")
    rope_for: Texts | None = Field(None, description="The parameters that the ROPE is for; by default all.")
    shade: list[Question] = Field([], description="Ranges to shade, each with `above`, `up_to` or both.")
    grid_lines: bool = Field(False, description="Mark the points of a coarse grid.")
    curve: bool | Literal["auto"] = Field(
        False, description="Begin with the fit through the data. With `auto`, only if the model has one predictor."
    )
    y_axis: bool = Field(False, description="Show the density's scale. Bars always have theirs.")

    def check(self, inputs: Inputs) -> None:
        """Refuse unknown parameters, too many of them, and an exact density where there is none."""
        listing = self._listing(inputs)
        limits.enforce(len(listing.names), limits.PANELS, "panels", "parameter")
        if self.rope_for and not self.rope:
            raise UserError("there is no `rope`", "rope_for")
        for name in self.rope_for or []:
            require("parameter", name, listing.names, "rope_for")
        if listing.as_ratios:
            require_positive(compare=self.compare, rope=self.rope, xlim=self.xlim)
            if self.centre not in ([], ["median"], DEFAULT_CENTRES):
                raise UserError("a ratio is shown by its median, which agrees with that of its log", "centre")
        method = inputs.models[self.model].solved_by
        if self.exact and method not in ("exact", "grid"):
            raise UserError(f"a model that is fitted by {method} has no exact density", "exact")
        curve = self._curve(inputs)
        if curve:
            with within("curve"):
                curve.check(inputs)

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of a plot for each parameter."""
        return tiled(len(self._listing(inputs).names) + bool(self._curve(inputs)))

    def layers(self, inputs: Inputs) -> list[str]:
        """Return the distribution, then its centre and interval, and then whatever it is compared with."""
        names = ["distribution"]
        if self.show_interval or self.centre:
            names.append("summary")
        if self.compare is not None or self.rope or self.shade:
            names.append("questions")
        return names

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw a plot for each parameter. With several, each one's numbers are named after it, as in `x.mode`."""
        fit = inputs.fit(self.model)
        listing = self._listing(inputs)
        names = listing.names
        curve = self._curve(inputs)
        count = len(names) + bool(curve)
        axes = canvas.flow(count, columns_for(count))
        if curve:
            curve.draw_on(axes.pop(0), canvas, inputs)
            canvas.aim(x=axes, y=axes)
        for ax, name in zip(axes, names, strict=True):
            figure = self
            if self.rope_for and name not in self.rope_for:
                figure = self.model_copy(update={"rope": None})
            facts = figure._draw_parameter(canvas, ax, fit, listing, name)
            if len(names) == 1:
                canvas.state(facts)
            else:
                canvas.state(facts, name)
        if len(names) > 1 and listing.heading:
            canvas.key(None, listing.heading)
        if self.parameter is None:
            available = len(fit.parameters)
            if available > len(names):
                canvas.key(None, _("{shown} of {total} parameters", shown=len(names), total=grouped(available)))
        if not listing.is_of_sets:
            key_coding(canvas, fit, names)
        canvas.state({"interval": canvas.interval.label})

    def _listing(self, inputs: Inputs) -> Listing:
        return Listing.of(inputs.model(self.model), "parameter", self.parameter, self.scale, MOST_BY_DEFAULT)

    def _curve(self, inputs: Inputs) -> RegressionFigure | None:
        """Return the figure of the fit through the data, if there is to be one."""
        problem = inputs.model(self.model).problem
        has_one_predictor = isinstance(problem, PredictingProblem) and len(problem.predictors) == 1
        if not self.curve or (self.curve == "auto" and not has_one_predictor):
            return None
        return RegressionFigure(kind="regression", model=self.model, show="lines")

    def _draw_parameter(
        self, canvas: Canvas, ax: Axes, fit: FittedModel, listing: Listing, name: str
    ) -> dict[str, float | str]:
        """Draw one parameter with the marks that were asked for, and return its numbers."""
        marginal = listing.marginal(fit, name)
        centres = self.centre
        compare = self.compare
        if isinstance(marginal, Ratio):
            centres = ["median" for _unused in self.centre]
            compare = self.compare or 1
            shape = self._ratio_shape(marginal, canvas.interval, compare)
            marks.log_axis(ax.xaxis)
        else:
            if self.use == "draws":
                marginal = fit.draws.sampled(name)
            shape = self._shape(marginal, fit.draws.sampled(name), canvas.interval)

        label = listing.label(name)
        if len(listing.names) == 1 or not listing.heading:
            label = listing.whole_label(name)
        plot = AnnotatedMarginal(canvas, ax, name, label, marginal, marginal.interval(canvas.interval), shape)
        if self.exact:
            plot.overlay_exact(*self._exact(fit, name))
        if isinstance(shape, Bars):
            plot.label_bars(grid_lines=self.grid_lines)
        elif self.y_axis:
            ax.set_ylabel(_(shape.unit))
        else:
            marks.without_y_axis(ax)
        with canvas.layer("summary"):
            if self.show_interval:
                plot.mark_interval()
            plot.mark_centres(centres)
        with canvas.layer("questions"):
            if compare is not None:
                plot.mark_comparison(compare)
            if self.rope:
                plot.mark_rope(*self.rope)
            for index, question in enumerate(self.shade):
                plot.answer(index, question)
        if unseen := _unseen(marginal, shape):
            canvas.key(ax, unseen)
        return plot.facts

    def _exact(self, fit: FittedModel, name: str) -> tuple[Marginal, str]:
        """Return the posterior that is set beside what is drawn, and the words for what is drawn."""
        known = fit.draws.marginal(name)
        if self.use == "draws":
            return known, ngettext("{count} draw", "{count} draws", fit.draws[name].size)
        if isinstance(known, Discrete) and isinstance(fit.problem, ProportionProblem):
            [exact], _unused = fit.problem.exact(1, generator(0))
            return exact, _("grid")
        return known, _("posterior")

    def _shape(self, marginal: Marginal, sampled: Marginal, interval: Interval) -> Shape:
        """Return the shape of a distribution. A histogram is that of its draws, which are `sampled`."""
        view = _view(marginal, marginal.interval(interval), self._marked(self.compare), self.xlim)
        if self.use == "draws" and not self.xlim:
            view = _with_every_draw(view, marginal)
        if self.style == "histogram" and not outlines.is_bars(marginal):
            return shape_of(sampled, view, binned=True, bins=self.bins)
        return shape_of(marginal, view)

    def _ratio_shape(self, ratio: Ratio, interval: Interval, compare: float) -> Shape:
        """Return the shape of a ratio's log, laid along a log axis, so that areas are still probabilities."""
        marked = np.log(self._marked(compare)).tolist()
        ends = np.log(self.xlim or []).tolist()
        view = _view(ratio.log, ratio.log.interval(interval), marked, ends)
        shape = shape_of(ratio.log, view, binned=self.style == "histogram", bins=self.bins)
        shape.exponentiate()
        return shape

    def _marked(self, compare: float | None) -> list[float]:
        marked = list(self.rope or [])
        if compare is not None:
            marked.append(compare)
        return marked


def _view(marginal: Marginal, region: Region, marked: list[float], ends: list[float] | None) -> View:
    """Return these ends, or else a range that holds the distribution's shape and every value that is marked."""
    if ends:
        return ends[0], ends[1]
    low, high = outlines.view(marginal)
    marked = [region.lower, region.upper, *marked]
    margin = MARK_MARGIN * (max(high, *marked) - min(low, *marked))
    if min(marked) < low:
        low = min(marked) - margin
    if max(marked) > high:
        high = max(marked) + margin
    return low, high


def _with_every_draw(view: View, marginal: Marginal) -> View:
    """Return a view that is widened to the outermost draws, unless they lie so far out as to squash the rest."""
    if not isinstance(marginal, Sample):
        return view
    low, high = view
    least, greatest = marginal.ordered[[0, -1]]
    reach = FURTHEST_DRAW * (high - low)
    margin = outlines.MARGIN * (high - low)
    if low - reach < least < low:
        low = max(least - margin, marginal.bounds[0])
    if high < greatest < high + reach:
        high = min(greatest + margin, marginal.bounds[1])
    return low, high


def _unseen(marginal: Marginal, shape: Shape) -> str:
    """Say how much lies beyond the ends of the axis, or nothing if that is negligible."""
    low, high = shape.view
    share = marginal.below(low) + marginal.probability(above=high)
    if share > NOTABLE_UNSEEN:
        return _("{share} lies beyond the axis", share=percent(marginal.share(share)))
    shown = np.count_nonzero((shape.x >= low) & (shape.x <= high))
    if isinstance(shape, Bars) and shown < len(shape.x) and not outlines.are_whole(shape.x):
        return _("{shown} of {total} points are in view", shown=shown, total=len(shape.x))
    return ""
