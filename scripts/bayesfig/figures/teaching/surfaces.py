"""The prior, the likelihood or the posterior of two parameters, as contours."""

import numpy as np
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array
from bayesfig.inference.target import Batched
from bayesfig.plotting import outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.marks import Handles
from bayesfig.plotting.outlines import View
from bayesfig.quantities.priors import declared_prior
from bayesfig.quantities.stages import Stages
from bayesfig.stats import summaries

CELLS = 160  # along each axis, which is smooth in print
RECORDED_STRIDE = 4  # The CSV has every fourth of them each way.
# The heights of the contours, as shares of the greatest in view.
LEVELS = np.array([0.02, 0.1, 0.3, 0.5, 0.7, 0.9])
WIDEST_PLANE = 2.5  # A prior or a whole range is shown, unless it is this many times as wide as the posterior.
CONTEXT = 0.25  # An axis reaches this share of the posterior's width beyond it.


def widened(view: View, bounds: tuple[float, float], others: list[View], widest: float) -> View:
    """Return a posterior's range with some context, and with each other range that keeps it `widest` times as wide."""
    width = view[1] - view[0]
    low = view[0] - CONTEXT * width
    high = view[1] + CONTEXT * width
    for start, end in [*others, bounds]:
        if max(high, end) - min(low, start) < widest * width:
            low = min(low, start)
            high = max(high, end)
    return max(low, bounds[0]), min(high, bounds[1])


def plane_of(stages: Stages) -> list[View]:
    """Return the range to show of each of two parameters."""
    problem = stages.model.problem
    views = []
    for parameter, (low, high) in zip(problem.free_parameters, stages.reach, strict=True):
        others = []
        if prior := declared_prior(problem, parameter.name):
            others.append(outlines.view(summaries.of_distribution(prior), tail=0.01))
        views.append(widened((low, high), parameter.bounds, others, WIDEST_PLANE))
    return views


def draw_surface(
    canvas: Canvas, ax: Axes, layer: str, log_height: Batched, views: list[View], colour: str, strength: float
) -> Handles:
    """Draw filled contours of a height over a plane. The highest band has this strength of the colour."""
    x, y = [outlines.midpoints(np.linspace(*view, CELLS + 1)) for view in views]
    across, up = np.meshgrid(x, y)
    heights = relative(log_height(np.column_stack([across.ravel(), up.ravel()]))).reshape(across.shape)

    strengths = np.linspace(0, strength, len(LEVELS) + 1)[1:]
    colours = [theme.tint(colour, each) for each in strengths]
    ax.contourf(x, y, heights, [*LEVELS, 2], colors=colours)
    crossed = LEVELS[heights.min() < LEVELS]
    if crossed.size:
        ax.contour(x, y, heights, crossed, colors=[colour], linewidths=theme.line(0.25))
    ax.set(xlim=views[0], ylim=views[1])
    kept = np.s_[::RECORDED_STRIDE, ::RECORDED_STRIDE]
    canvas.record(layer, x=across[kept].ravel(), y=up[kept].ravel(), height=heights[kept].ravel())
    return [ax.fill_between([], [], color=colours[-2], linewidth=0)]


def relative(logs: Array) -> Array:
    """Return heights as shares of the greatest, given their logs."""
    if logs.max() == -np.inf:
        return np.zeros_like(logs)
    return np.exp(logs - logs.max())
