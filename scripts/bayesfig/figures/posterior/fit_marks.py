"""What a regression figure can add to its fit: R², a plausible range, and where the curves cross a level."""

import math

import numpy as np
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array, some_draws
from bayesfig.figures.posterior.fit_series import Choices, Series
from bayesfig.figures.strata import short
from bayesfig.models.predicting import PredictingProblem
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.stats import summaries
from bayesfig.text.labels import literal
from bayesfig.text.language import _
from bayesfig.text.numbers import Rounded, as_written, bracketed, decimals_for, number, percent

MOST_CELLS = 4_000_000  # draws times rows, at once
MOST_DRAWS = 4_000
NEARLY_ALL = 0.995  # If fewer curves cross a level, an interval of those that do would be too narrow.
LABEL_HEIGHT = 0.22  # of the way from the axis to the level, which clears the rows of an outcome of 0 and 1
CROSSING_STYLE = marks.IntervalStyle(theme.INK, strength=1, width=1.3, marker="o", marker_size=1, zorder=9)


def draw(
    canvas: Canvas, ax: Axes, problem: PredictingProblem, choices: Choices, series: list[Series], values: Array
) -> None:
    """Add those that were asked for to a finished plot. `values` are the draws, as (draw, parameter)."""
    if choices.plausible:
        draw_plausible(canvas, ax, choices.plausible, series)
    if choices.r_squared:
        share = Rounded.to(2, r_squared(problem, values))
        label = f"$R^2$ = {number(share)}"
        if choices.back_transform:
            label = _("{label} for {outcome}", label=label, outcome=literal(problem.outcome))
        canvas.key(ax, label)
        canvas.state({"r_squared": share})
    if choices.crossing is None:
        return
    ax.axhline(choices.crossing, color=theme.GREY, linewidth=theme.line(0.5), linestyle=marks.dashes(2), zorder=1)
    ax.set_ylim(ax.get_ylim())  # The lines that drop from the crossings end on the axis.
    for each in series:
        prefix = "crossing"
        if len(series) > 1 or choices.panels:
            prefix += f"[{', '.join(map(literal, each.tag.values()))}]"
        draw_crossing(canvas, ax, choices.crossing, each, prefix)


def r_squared(problem: PredictingProblem, values: Array) -> float:
    """Return the share of the outcome's variance that the posterior mean of the fit accounts for."""
    values = some_draws(values, MOST_DRAWS).astype(float)
    blocks = np.array_split(np.arange(problem.rows), math.ceil(problem.rows * len(values) / MOST_CELLS))
    fitted = np.concatenate([problem.expected(values, rows).mean(axis=0) for rows in blocks])
    observed = problem.comparable
    weights = problem.frequencies
    unexplained = np.average((observed - fitted) ** 2, weights=weights)
    total = np.average((observed - np.average(observed, weights=weights)) ** 2, weights=weights)
    return float(1 - unexplained / total)


def draw_plausible(canvas: Canvas, ax: Axes, ends: list[float], series: list[Series]) -> None:
    """Shade a range of outcomes, and say what share of all the draws' curves leave it."""
    low, high = ends
    curves = np.hstack([each.centres for each in series])
    outside = np.mean((curves.min(axis=1) < low) | (curves.max(axis=1) > high))
    band = ax.axhspan(low, high, color=theme.tint(theme.THIRD, 0.14), linewidth=0, zorder=0)
    share = Rounded.to(2, outside)
    words = {"lower": as_written(low), "upper": as_written(high), "share": percent(share)}
    canvas.key(ax, _("{lower} to {upper}; {share} of all lines leave it", **words), band)
    canvas.record("plausible", lower=low, upper=high)
    canvas.state({"outside": share})


def crossings(x: Array, curves: Array, level: float) -> Array:
    """Return where each of the (draw, point) curves crosses a level, for those that cross it exactly once."""
    is_above = curves > level
    changes = is_above[:, 1:] != is_above[:, :-1]
    once = np.flatnonzero(changes.sum(axis=1) == 1)
    step = changes[once].argmax(axis=1)
    before, after = curves[once, step], curves[once, step + 1]
    return x[step] + (level - before) / (after - before) * (x[step + 1] - x[step])


def draw_crossing(canvas: Canvas, ax: Axes, level: float, each: Series, prefix: str) -> None:
    """Mark the posterior of the predictor's value at which a series reaches a level."""
    places = crossings(each.points, each.centres, level)
    share = len(places) / len(each.centres)
    canvas.state({"share": share}, prefix)
    words = {"level": short(level), "series": f"{each.label}, " if each.label else ""}
    if share < NEARLY_ALL:
        label = _("only {share} of curves cross {level} once in view", share=percent(share), level=words["level"])
        canvas.key(ax, words["series"] + label)
        return
    summary = summaries.of_draws("the crossing", places).summary(canvas.interval)
    decimals = decimals_for(summary["upper"] - summary["lower"] or 1, 2)
    facts = {key: Rounded.to(decimals, summary[key]) for key in ("median", "lower", "upper")}
    median, lower, upper = facts["median"], facts["lower"], facts["upper"]
    handles = marks.intervals(ax, [level], [median], [lower], [upper], CROSSING_STYLE, horizontal=True)
    bottom = ax.get_ylim()[0]
    ax.plot([median, median], [bottom, level], color=each.colour, linewidth=theme.line(0.6))
    label = _("crossing of {level}: median and {interval}", level=words["level"], interval=canvas.interval_label)
    canvas.key(ax, label, *handles)
    height = bottom + LABEL_HEIGHT * (level - bottom)
    if each.centres[:, -1].mean() > level:  # The label goes on the side where the curves are high above it.
        canvas.note(ax, f" {number(median)}", median, height, lift=0, ha="left", color=each.colour)
    else:
        canvas.note(ax, f"{number(median)} ", median, height, lift=0, ha="right", color=each.colour)
    canvas.record("crossing", x=median, y=level, lower=lower, upper=upper, **each.tag)
    canvas.state(facts, prefix)
    place = f"{number(median)} {bracketed(number(lower), number(upper))}"
    canvas.describe(words["series"] + _("It crosses {level} at {place}.", level=words["level"], place=place))
