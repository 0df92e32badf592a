"""A proportion's prior, likelihood and posterior, side by side."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.sizes import FULL_WIDTH
from bayesfig.figures.teaching.proportion import ProportionFigure, tally
from bayesfig.inference import grid
from bayesfig.models.proportion import ProportionProblem
from bayesfig.plotting import marks, outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.quantities.fit import BoundModel
from bayesfig.stats import summaries
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.summaries import Discrete, Marginal
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import number

# The points and the heights of each stage: prior, likelihood and posterior.
Stages = dict[str, tuple[Array, Array]]

COLOURS = {"prior": theme.MAIN, "likelihood": theme.ACCENT, "posterior": theme.MAIN}
FILL_STRENGTHS = {"prior": 0.15, "likelihood": 0.2, "posterior": 0.45}
BAR_STRENGTHS = {"prior": 0.4, "likelihood": 0.6, "posterior": 0.9}
HEADROOM = 1.06
WIDEST_VIEW = 20  # A parameter's whole range is shown, unless it is this many times as wide as the posterior.
CONTEXT = 0.5  # Otherwise the axis reaches this share of the posterior's width beyond it.


class Triptych(ProportionFigure):
    """For a `proportion`, or statements with one parameter: prior, likelihood and posterior, side by side.

    A coarse grid shows its points.
    """

    kind: Literal["triptych"]

    def check(self, inputs: Inputs) -> None:
        """Refuse a model that has several parameters, or whose prior and likelihood cannot be told apart."""
        model = inputs.model(self.model)
        if model.model.kind != "statements":
            super().check(inputs)
        elif len(model.problem.free_parameters) > 1 or not model.problem.rows:
            raise UserError(f"this needs data and just one parameter. For '{self.model}', use `kind: pairs`", "model")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of three plots in a row."""
        return FULL_WIDTH, 2.3

    def layers(self, inputs: Inputs) -> list[str]:
        """Return the three stages."""
        return list(COLOURS)

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw three curves, or three sets of bars. The prior and the posterior share a scale."""
        model = inputs.model(self.model)
        if not isinstance(model.problem, ProportionProblem):
            _draw_any(canvas, model)
            return
        problem = model.problem
        posterior = problem.posterior()
        label = self.chance_label(inputs)
        if outlines.is_bars(posterior):
            stages = _on_grid(problem, posterior)
            draw_stage = _draw_bars
            unit = _("Probability")
        else:
            stages = _continuous(problem, posterior)
            draw_stage = _draw_curve
            unit = _("Density")

        axes = _three_axes(canvas)
        tops = {}
        for ax, (stage, (p, heights)) in zip(axes, stages.items(), strict=True):
            with canvas.layer(stage):
                draw_stage(ax, stage, p, heights)
            ax.set_xlabel(label)
            canvas.record(stage, x=p, y=heights)
            tops[stage] = HEADROOM * heights.max()
        shared_top = max(tops["prior"], tops["posterior"])
        axes[0].set(title=_("Prior"), ylabel=unit, ylim=(0, shared_top))
        axes[1].set(
            title=_("Likelihood of {tally}", tally=tally(problem, self.display_names(inputs))),
            ylabel=_("Probability"),
            ylim=(0, tops["likelihood"] or 1),
        )
        axes[2].set(title=_("Posterior"), ylabel=unit, ylim=(0, shared_top))

        canvas.state(posterior.summary(canvas.interval))
        mean = number(posterior.mean)
        canvas.describe(
            _(
                "Prior, likelihood and posterior of {parameter}; the posterior mean is {mean}.",
                parameter=plain(label),
                mean=mean,
            )
        )


def _three_axes(canvas: Canvas) -> list[Axes]:
    """Return axes for the prior, the likelihood and the posterior. The likelihood's y axis is its own."""
    prior, likelihood, posterior = canvas.flow(3, 3)
    canvas.aim(y=[prior, posterior])
    return [prior, likelihood, posterior]


def _draw_any(canvas: Canvas, model: BoundModel) -> None:
    """Draw the three curves of a model's only parameter. The likelihood is given as a share of its greatest value."""
    problem = model.problem
    [parameter] = problem.free_parameters
    joint = problem.bounded_density()
    [posterior], _unused = grid.fine_grid(joint, 1, canvas.rng)
    low, high = outlines.view(posterior)
    if np.isfinite(parameter.bounds).all() and np.ptp(parameter.bounds) < WIDEST_VIEW * (high - low):
        low, high = parameter.bounds
    else:
        margin = CONTEXT * (high - low)
        low, high = np.clip([low - margin, high + margin], *parameter.bounds)
    x, density = outlines.outline(posterior, low, high)
    inside = (x > parameter.bounds[0]) & (x < parameter.bounds[1])
    x, density = x[inside], density[inside]
    log_prior = problem.log_prior(x[:, None])
    assert log_prior is not None
    logs = joint.log_density(x[:, None]) - log_prior
    stages = {"prior": np.exp(log_prior), "likelihood": np.exp(logs - np.nanmax(logs)), "posterior": density}

    label = model.parameter_label(parameter.name)
    axes = _three_axes(canvas)
    for ax, (stage, heights) in zip(axes, stages.items(), strict=True):
        with canvas.layer(stage):
            marks.filled(ax, x, heights, COLOURS[stage], FILL_STRENGTHS[stage])
        ax.set(title=_(stage.capitalize()), xlabel=label, xlim=(low, high), ylabel=_("Density"))
        ax.set_ylim(0, HEADROOM * np.nanmax(heights))
        canvas.record(stage, x=x, y=heights)
    axes[1].set_ylabel(_("Relative to the greatest"))
    canvas.state(posterior.summary(canvas.interval))
    canvas.describe(
        _(
            "Prior, likelihood and posterior of {parameter}; the median is {median}.",
            parameter=plain(label),
            median=number(posterior.median),
        )
    )


def _on_grid(problem: ProportionProblem, posterior: Discrete) -> Stages:
    p = posterior.values
    prior_density = problem.prior.density(p)
    return {
        "prior": (p, prior_density / prior_density.sum()),
        "likelihood": (p, problem.likelihood(p)),
        "posterior": (p, posterior.masses),
    }


def _continuous(problem: ProportionProblem, posterior: Marginal) -> Stages:
    # The likelihood has the shape of this beta, whose outline has enough points however narrow it is.
    failures = problem.trials - problem.successes
    beta = Distribution("beta", (problem.successes + 1, failures + 1))
    p, _ = outlines.outline(summaries.of_distribution(beta), 0, 1)
    return {
        "prior": outlines.outline(summaries.of_distribution(problem.prior), 0, 1),
        "likelihood": (p, problem.likelihood(p)),
        "posterior": outlines.outline(posterior, 0, 1),
    }


def _draw_bars(ax: Axes, stage: str, p: Array, heights: Array) -> None:
    """Draw a bar at each grid point, with a dot on top that shows even where the bar has no height."""
    spacing = p[1] - p[0]
    width = min(0.6 * spacing, 0.06)
    marks.bars(ax, p, heights, width, theme.tint(COLOURS[stage], BAR_STRENGTHS[stage]))
    if len(p) <= outlines.MOST_BARS_IN_FULL:
        ax.plot(p, heights, "o", color=COLOURS[stage], markersize=theme.dot(0.8), clip_on=False, zorder=3)
    ax.set_xlim(-0.05, 1.05)


def _draw_curve(ax: Axes, stage: str, p: Array, heights: Array) -> None:
    """Draw a curve from 0 to 1. Where the prior cuts it off, it drops to zero and runs along the axis."""
    if p[0] > 0:
        p = np.concatenate([[0, p[0]], p])
        heights = np.concatenate([[0, 0], heights])
    if p[-1] < 1:
        p = np.concatenate([p, [p[-1], 1]])
        heights = np.concatenate([heights, [0, 0]])
    marks.filled(ax, p, heights, COLOURS[stage], FILL_STRENGTHS[stage])
    ax.set_xlim(0, 1)
