"""Posteriors and priors on one axis."""

from dataclasses import replace
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.errors import UserError, within
from bayesfig.core.spec import Texts
from bayesfig.exhibits.caveats import caveat
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.coding import chance_label, key_coding, tally
from bayesfig.figures.several import MOST_MODELS, ModelsFigure
from bayesfig.figures.sizes import columns_for, tiled
from bayesfig.models.hypotheses import HypothesesProblem
from bayesfig.models.proportion import ProportionProblem
from bayesfig.plotting import marks, outlines, overlays, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.overlays import Series
from bayesfig.plotting.pages import Size
from bayesfig.quantities.fit import FittedModel
from bayesfig.quantities.priors import prior_marginal
from bayesfig.stats.summaries import Discrete, Marginal
from bayesfig.text.labels import as_label, plain
from bayesfig.text.language import _
from bayesfig.text.numbers import number

MOST_BY_DEFAULT = 6
WIDEST_PRIOR = 8  # The axis holds all of a prior, unless that is this many times as wide as the posteriors.
INTERVAL_ROW = 0.055  # the height of each interval's row beneath the curves, as a share of theirs


class Overlay(ModelsFigure):
    """Distributions on one axis: a prior with its posterior, or the posteriors of several priors, models or methods.

    With several models, each one's numbers are named after it, and with several parameters after those too, as in
    `wide.x.mean`. A prior's are named as `prior.mean` is. A grid's points are drawn at their mass per unit length.
    """

    kind: Literal["overlay"]
    parameter: Texts | None = Field(None, description="A plot for each; by default up to six that the models share.")
    prior: bool | None = Field(None, description="Draw the priors too. By default, if there is only one posterior.")
    together: bool = Field(False, description="Put one model's parameters on the same axis.")
    show_interval: bool = Field(True, description="Draw each posterior's interval as a bar beneath it.")

    @property
    def needs_caveats(self) -> bool:
        """Whether it lacks a legend of several models, whose labels would say how far each can be trusted."""
        return self.legend == "none" or len(self.shown) == 1

    def check(self, inputs: Inputs) -> None:
        """Refuse parameters that any of the models lacks, and more than can be told apart."""
        parameters = self._parameters(inputs)
        limits.enforce(len(parameters), limits.PANELS, "panels", "parameter")
        if self.together:
            if len(self.shown) > 1:
                raise UserError("this is for the parameters of one model", "together")
            limits.enforce(len(parameters), MOST_MODELS, "parameters on one axis", "parameter")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of a plot for each parameter."""
        return tiled(len(self._plots(inputs)))

    def layers(self, inputs: Inputs) -> list[str]:
        """Return the priors, if they are drawn, and then each posterior."""
        layers = [f"posterior {index}" for index in range(self._curves(inputs))]
        if self._has_priors(inputs):
            return ["prior", *layers]
        return layers

    def _curves(self, inputs: Inputs) -> int:
        """Return the number of posteriors in each plot."""
        return len(self.shown) * len(self._plots(inputs)[0])

    def _has_priors(self, inputs: Inputs) -> bool:
        if self.prior is None:
            return self._curves(inputs) == 1
        return self.prior

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw each plot. Several share one legend."""
        plots = self._plots(inputs)
        axes = canvas.flow(len(plots), columns_for(len(plots)))
        first = inputs.fit(self.shown[0])
        for ax, parameters in zip(axes, plots, strict=True):
            posteriors, priors = self._series(canvas, inputs, parameters)
            names = ", ".join(parameters)
            overlays.overlay(canvas, ax, priors + posteriors, self.x_view, shared_legend=True, parameter=names)
            if priors and len(posteriors) > 1:
                canvas.key(None, _("Prior"), *ax.plot([], [], color=theme.GREY, linestyle=priors[0].dashes))
            if self.together:
                ax.set_xlabel(first.set_label(parameters[0]) or _("Value"))
            else:
                ax.set_xlabel(chance_label(first, parameters[0]))
            if possibilities := self._possibilities(inputs):
                ax.set_xlabel(first.model.labels.get("is", _("Possibilities")))
                marks.name_ticks(ax.xaxis, np.arange(len(possibilities)), [as_label(each) for each in possibilities])
            elif self.show_interval:
                _draw_intervals(canvas, ax, posteriors, names)
        if canvas.single:
            canvas.single.set_title(self._shared_counts(inputs))
        if len(self.shown) == 1 and not isinstance(first.problem, HypothesesProblem):
            key_coding(canvas, first, [name for name in self._parameters(inputs) if name in first.draws])

    def _shared_counts(self, inputs: Inputs) -> str:
        """Return the data, if all the models are proportions of the same counts, and else nothing."""
        tallies = set()
        for model in map(inputs.model, self.shown):
            if not isinstance(model.problem, ProportionProblem):
                return ""
            tallies.add(tally(model.problem, model.display_names))
        if len(tallies) > 1:
            return ""
        return tallies.pop()

    def _possibilities(self, inputs: Inputs) -> list[str]:
        """Return the named hypotheses that all the models weigh, which then lie along the axis, or else nothing."""
        lists = []
        for name in self.shown:
            problem = inputs.model(name).problem
            if self.parameter or not isinstance(problem, HypothesesProblem) or problem.values is not None:
                return []
            lists.append(problem.possibilities)
        if any(each != lists[0] for each in lists):
            raise UserError("the models must list the same possibilities, in the same order", "models")
        return lists[0]

    def _parameters(self, inputs: Inputs) -> list[str]:
        if self._possibilities(inputs):
            return ["is"]
        first, *others = [inputs.model(name) for name in self.shown]
        with within("parameter"):
            names = first.select(self.parameter)
        if self.parameter is None and isinstance(first.problem, HypothesesProblem):
            names = names[:1]  # The others only repeat this number's probabilities.
        for other in others:
            known = {parameter.name for parameter in other.parameters}
            lacking = [name for name in names if name not in known]
            if self.parameter and lacking:
                raise UserError(f"the model '{other.name}' has no parameter '{lacking[0]}'", "parameter")
            names = [name for name in names if name in known]
        if not names:
            raise UserError("these models have no parameter in common; `derived` can give them one", "models")
        if self.parameter is None:
            return names[:MOST_BY_DEFAULT]
        return names

    def _plots(self, inputs: Inputs) -> list[list[str]]:
        """Return the parameters of each plot."""
        parameters = self._parameters(inputs)
        if self.together:
            return [parameters]
        return [[name] for name in parameters]

    def _series(self, canvas: Canvas, inputs: Inputs, parameters: list[str]) -> tuple[list[Series], list[Series]]:
        """Return one plot's posteriors and its priors, and state their numbers."""
        pairs = [(inputs.fit(model), name) for model in self.shown for name in parameters]
        colours = theme.level_colours(parameters if self.together else self.shown)
        with_priors = self._has_priors(inputs)
        posteriors = []
        priors = []
        for index, (fit, name) in enumerate(pairs):
            path = [self.prefix(fit.name)]
            if len(self._parameters(inputs)) > 1:
                path.append(name)
            posterior = Series(
                _joined(*path, "posterior"),
                self._label(inputs, fit, name),
                _posterior(fit, name),
                colours[index],
                marks.dashes(index * (not with_priors)),
                filled=index == 0 or with_priors or outlines.is_bars(_posterior(pairs[0][0], pairs[0][1])),
                marker=marks.marker(index),
                slide=f"posterior {index}",
            )
            posteriors.append(posterior)
            _state(canvas, fit, name, posterior.marginal, _joined(*path), posterior.label)
            if not with_priors:
                continue
            prior = _prior(fit, name)
            if prior is None:
                canvas.key(None, _("An improper prior is not drawn"))
                continue
            _state(canvas, fit, name, prior, _joined(*path, "prior"), _("Prior"))
            priors.append(_prior_series(posterior, prior, _joined(*path, "prior"), is_alone=len(pairs) == 1))
        return posteriors, _framed(priors, posteriors)

    def _label(self, inputs: Inputs, fit: FittedModel, name: str) -> str:
        """Return what the legend calls a posterior, which says if its method is only for teaching."""
        label = _("Posterior")
        if self.together:
            label = fit.member_label(name)
        elif len(self.shown) > 1 or self.labels:
            label = self.model_labels(inputs)[fit.name]
        warning = caveat(fit.model.solved_by, fit.draws)
        if self.needs_caveats or warning in label:
            return label
        return f"{label} ({warning})"


def _joined(*parts: str) -> str:
    return ".".join(part for part in parts if part)


def _posterior(fit: FittedModel, name: str) -> Marginal:
    """Return a quantity's posterior. That of named hypotheses together is over their positions."""
    if name in fit.draws:
        return fit.draws.marginal(name)
    shares = np.array([fit.draws.marginal(each).mean for each in fit.problem.names])
    return Discrete(np.arange(len(shares)), shares)


def _prior(fit: FittedModel, name: str) -> Marginal | None:
    if name in fit.draws:
        return prior_marginal(fit, name)
    shares = fit.problem_as(HypothesesProblem, "hypotheses").beliefs[0]
    return Discrete(np.arange(len(shares)), shares)


def _prior_series(posterior: Series, prior: Marginal, layer: str, *, is_alone: bool) -> Series:
    """Return a prior as a dashed line: grey if it is the only one, and else in the colour of its posterior."""
    series = Series(layer, _("Prior"), prior, theme.GREY, marks.dashes(1), slide="prior")
    if is_alone:
        return series
    return replace(series, label="", colour=posterior.colour)


def _framed(priors: list[Series], posteriors: list[Series]) -> list[Series]:
    """Return the priors, of which those that are far wider than the posteriors have no say in the axis."""
    width = np.ptp(overlays.common_view([each.marginal for each in posteriors]))
    return [replace(each, framed=np.ptp(outlines.view(each.marginal)) < WIDEST_PRIOR * width) for each in priors]


def _state(canvas: Canvas, fit: FittedModel, name: str, marginal: Marginal, prefix: str, label: str) -> None:
    """State and describe a distribution's summary, or the probability of each named hypothesis."""
    if name not in fit.draws:
        assert isinstance(marginal, Discrete)
        canvas.state(dict(zip(fit.problem.names, marginal.masses, strict=True)), prefix)
        likeliest = fit.problem_as(HypothesesProblem, "hypotheses").possibilities[marginal.masses.argmax()]
        canvas.describe(_("{label}: the most probable is {name}.", label=plain(label), name=likeliest))
        return
    canvas.state(marginal.summary(canvas.interval), prefix)
    words = {"label": plain(label), "name": plain(fit.parameter_label(name)), "median": number(marginal.median)}
    canvas.describe(_("{label}: the median of {name} is {median}.", **words))


def _draw_intervals(canvas: Canvas, ax: Axes, posteriors: list[Series], parameter: str) -> None:
    """Draw each posterior's interval in a row of its own beneath the curves."""
    top = ax.get_ylim()[1]
    ticks = [tick for tick in ax.get_yticks() if 0 <= tick <= top]
    for row, series in enumerate(posteriors, start=1):
        lower, upper = np.transpose(series.marginal.interval(canvas.interval).pieces)
        heights = np.full(len(lower), -row * INTERVAL_ROW * top)
        with canvas.layer(series.slide):
            ax.hlines(heights, lower, upper, color=series.colour, linewidth=theme.line(2.2))
            # A discrete interval may hold a single value, and so have no length.
            ax.plot([*lower, *upper], [*heights, *heights], "|", color=series.colour, markersize=theme.line(2.2))
        canvas.record(f"{series.layer} {canvas.interval.label}", parameter=parameter, lower=lower, upper=upper)
    ax.set(yticks=ticks, ylim=(-(len(posteriors) + 1) * INTERVAL_ROW * top, top))
    [sample] = ax.plot([], [], color=theme.GREY, linewidth=theme.line(2.2))
    if len(posteriors) == 1:
        sample.set_color(posteriors[0].colour)
    canvas.key(None, canvas.interval_label, sample)
