"""Credibility moving between a few possibilities, as in chapter 2 of Kruschke's Doing Bayesian Data Analysis."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import ModelFigure
from bayesfig.figures.sizes import FULL_WIDTH, SINGLE
from bayesfig.figures.teaching.arrangement import Arrangement
from bayesfig.models.hypotheses import Evidence, HypothesesProblem
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.text.labels import as_label, plain
from bayesfig.text.language import _
from bayesfig.text.numbers import as_written, decimals_for, localised, number, separated
from bayesfig.text.terms import capitalised

# Each stage's colour, and the strength of its tint.
TINTS = {"prior": (theme.MAIN, 0.4), "likelihood": (theme.ACCENT, 0.6), "posterior": (theme.MAIN, 0.9)}
MOST_STEPS = 12
MOST_LABELLED = 20  # Past this many possibilities, bars have no number and no curve of their own.
# In inches: ample and least room for a bar's number, and room for a name that stands on end.
SMALL_SHARE = 0.025  # Nearer than this to 0 or 1, two decimals would be off by a fifth.
LEAST_GAP = 1e-5  # Nearer than this to 1, the nines would not fit over a bar.
BAR_ROOM = 0.42
LEAST_BAR_ROOM = 0.3
NAME_ROOM = 0.15
NARROWEST_PLOT = 1.3
UNLABELLED_WIDTH = 1.6
LONE_STEP_WIDTH = 3.0
AXIS_WIDTH = 0.55
STACKED_HEIGHT = 1.6  # of each row, where the plots are not as they would be on a whole page
QUARTERS = [0, 0.25, 0.5, 0.75, 1]
BELL_REACH = 2.8  # sds, by when a normal curve has met the axis


class Reallocation(ModelFigure):
    """For a `hypotheses` model: each step of evidence, with its prior above its posterior or beside it."""

    kind: Literal["reallocation"]
    likelihood: bool = Field(False, description="Show each step as a row: prior, likelihood, posterior.")
    reads: ClassVar[str | None] = None

    def check(self, inputs: Inputs) -> None:
        """Refuse a model with no evidence, or with more steps than fit on a page."""
        steps = len(self._problem(inputs).evidence)
        if steps == 0:
            raise UserError(f"'{self.model}' has no evidence to show", "model")
        limits.enforce(steps, MOST_STEPS, "steps of evidence", "model")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return a size that leaves room for each bar's name and number."""
        problem = self._problem(inputs)
        arrangement = self._arrangement(problem, FULL_WIDTH)
        width = FULL_WIDTH
        if arrangement.columns == 1:
            least_width = SINGLE[0] if problem.model.noise else LONE_STEP_WIDTH
            width = min(max(least_width, BAR_ROOM * len(problem.possibilities) + AXIS_WIDTH), FULL_WIDTH)
        return width, arrangement.height

    def layers(self, inputs: Inputs) -> list[str]:
        """Return a layer for each stage of each step."""
        steps = range(len(self._problem(inputs).evidence))
        return [_layer(stage, index) for index in steps for stage in self._stages]

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the stages of each step down a column, or along a row."""
        problem = self._problem(inputs)
        chart = _BarChart(canvas, problem)
        arrangement = self._arrangement(problem, canvas.width)
        if arrangement != self._arrangement(problem, FULL_WIDTH):
            canvas.room.ask_for(min(arrangement.height, STACKED_HEIGHT * arrangement.rows))
        elif canvas.room.height < arrangement.height:  # The numbers over the bars need the whole height.
            canvas.room.ask_for(arrangement.height)
        steps = arrangement.axes(canvas, sharey=not self.likelihood)
        for index, axes in enumerate(steps):
            for stage, ax in zip(self._stages, axes, strict=True):
                with canvas.layer(_layer(stage, index)):
                    self._draw_stage(chart, ax, stage, index)
        canvas.aim(y=[*steps[:, 0], *steps[:, -1]])
        for ax in steps.flat:
            cell = ax.get_subplotspec()
            if arrangement.is_lowest(cell):
                ax.set_xlabel(chart.x_label)
            if not (self.likelihood or cell.is_first_col()):
                ax.set_ylabel("")
        for step, posterior in zip(problem.evidence, problem.beliefs[1:], strict=True):
            pairs = zip(problem.possibilities, posterior, strict=True)
            shares = separated(*(f"{plain(as_label(name))} {_share_label(share)}" for name, share in pairs))
            canvas.describe(
                _(
                    "Bars of credibility before and after '{evidence}', which leaves {shares}.",
                    evidence=plain(step.description),
                    shares=shares,
                )
            )

    @property
    def _stages(self) -> list[str]:
        if self.likelihood:
            return ["prior", "likelihood", "posterior"]
        return ["prior", "posterior"]

    def _arrangement(self, problem: HypothesesProblem, width: float) -> Arrangement:
        count = len(problem.possibilities)
        plot_width = max(LEAST_BAR_ROOM * count, NARROWEST_PLOT)
        if count > MOST_LABELLED:
            plot_width = max(NAME_ROOM * count, UNLABELLED_WIDTH)
        if count > marks.MOST_NAMED:
            plot_width = UNLABELLED_WIDTH
        if self.likelihood:  # Each plot has a y axis of its own.
            plot_width += AXIS_WIDTH
        else:
            width -= AXIS_WIDTH
        return Arrangement.of(len(problem.evidence), len(self._stages), int(width / plot_width))

    def _draw_stage(self, chart: "_BarChart", ax: Axes, stage: str, index: int) -> None:
        problem = chart.problem
        step = problem.evidence[index]
        if stage == "likelihood":
            chart.draw(ax, stage, index, np.exp(problem.log_likelihoods[index]))
            ax.set_ylabel(f"P({step.description})")
            return
        ax.set_ylabel(_("Credibility"))
        if stage == "prior":
            chart.draw(ax, stage, index, problem.beliefs[index])
            return
        chart.draw(ax, stage, index, problem.beliefs[index + 1])
        if self.likelihood:
            return
        if step.measure:
            label = step.label or _("Data: {evidence}", evidence=step.description)
            _draw_measurements(chart.canvas, ax, step.measure, label)
        else:
            ax.set_title(_("Posterior: {evidence}", evidence=step.description))
            _draw_arrows(chart, ax, step, problem.beliefs[index + 1])

    def _problem(self, inputs: Inputs) -> HypothesesProblem:
        return inputs.model(self.model).problem_as(HypothesesProblem, "hypotheses")


@dataclass
class _BarChart:
    """Draws one stage of one step, with a bar for each possibility."""

    canvas: Canvas
    problem: HypothesesProblem

    @property
    def positions(self) -> Array:
        """Measured possibilities stand at their values, and others side by side."""
        if self.problem.model.noise and self.problem.values is not None:
            return self.problem.values
        return np.arange(len(self.problem.possibilities))

    @property
    def x_label(self) -> str:
        """What the possibilities are."""
        if self.problem.bag:
            return _("{colour} marbles in the bag", colour=capitalised(as_label(self.problem.bag.colours[0])))
        return _("Possibilities")

    def draw(self, ax: Axes, stage: str, index: int, heights: Array) -> None:
        """Draw these heights, one for each possibility, as a stage of the step with this index."""
        problem = self.problem
        noise = problem.model.noise
        x = self.positions
        gap = np.diff(np.sort(x)).min()
        is_labelled = len(x) <= MOST_LABELLED
        has_bells = bool(problem.evidence[index].measure) and stage != "likelihood"

        width = 0.7 * gap
        if noise and is_labelled:
            width = 0.28 * gap  # narrow enough to show the curves behind
        marks.bars(ax, x, heights, width, theme.tint(*TINTS[stage]))
        marks.name_ticks(ax.xaxis, x, list(map(as_label, problem.possibilities)))
        margin = 0.6 * gap
        ax.set_xlim(x.min() - margin, x.max() + margin)
        ax.set_title(_(stage.capitalize()))
        self._scale(ax, stage, heights)
        if noise and is_labelled and has_bells:
            self._draw_bells(ax, stage, heights, noise)
        if is_labelled:
            self._number_bars(ax, heights, in_a_row=has_bells)
        self._report(stage, index, heights)

    def _scale(self, ax: Axes, stage: str, heights: Array) -> None:
        """Probabilities run from 0 to 1, unless they are of measured values, which seldom come near 1."""
        top = heights.max()
        if not self.problem.model.noise:
            top = max(top, 1)
        elif stage != "likelihood":
            top = np.max(self.problem.beliefs)
        ax.set_ylim(0, 1.14 * (top or 1))
        if not self.problem.model.noise and top == 1:
            ax.set_yticks(QUARTERS, [as_written(tick) for tick in QUARTERS])
            ax.spines["left"].set_bounds(0, 1)

    def _draw_bells(self, ax: Axes, stage: str, heights: Array, noise: float) -> None:
        """Draw the measurements that each possibility would give, as a normal curve as tall as its bar."""
        centres = self.positions
        x = np.linspace(centres.min() - BELL_REACH * noise, centres.max() + BELL_REACH * noise, 201)
        for name, centre, height in zip(self.problem.possibilities, centres, heights, strict=True):
            z = (x - centre) / noise
            bell = height * np.exp(-(z**2) / 2)
            curve = ax.plot(x, bell, color=theme.tint(theme.MAIN, 0.8), linewidth=theme.line(0.6))
            if stage == "prior":
                self.canvas.key(ax, _("the measurements that each would give"), *curve)
            self.canvas.record(f"{stage} curve", possibility=name, x=x, y=bell)
        ax.set_xlim(x[0], x[-1])

    def _number_bars(self, ax: Axes, heights: Array, in_a_row: bool) -> None:
        """Write each bar's height above it, or in one row above the highest, which is clear of the curves."""
        for x, height in zip(self.positions, heights, strict=True):
            self.canvas.note(ax, _share_label(height), float(x), heights.max() if in_a_row else height, lift=0.25)

    def _report(self, stage: str, index: int, heights: Array) -> None:
        possibilities = self.problem.possibilities
        self.canvas.record(stage, step=index + 1, possibility=possibilities, y=heights)
        prefix = stage
        if len(self.problem.evidence) > 1:
            prefix = f"{stage}_{index + 1}"
        self.canvas.state(dict(zip(possibilities, heights, strict=True)), prefix)


def _layer(stage: str, index: int) -> str:
    return f"{stage} {index + 1}"


def _draw_measurements(canvas: Canvas, ax: Axes, values: list[float], label: str) -> None:
    [circles] = ax.plot(values, np.zeros(len(values)), "o", color=theme.ACCENT, clip_on=False, zorder=5)
    circles.set(markerfacecolor=theme.PAPER, markeredgewidth=theme.line(), markersize=theme.dot(1.4))
    low, high = ax.get_xlim()
    ax.set_xlim(min(low, *values), max(high, *values))
    canvas.key(ax, label, circles)
    canvas.record("data", x=values)


def _draw_arrows(chart: _BarChart, ax: Axes, step: Evidence, posterior: Array) -> None:
    """Point down at what was ruled out, and up inside the bar of what was confirmed."""
    possibilities = chart.problem.possibilities
    for name in step.rule_out or []:
        x = chart.positions[possibilities.index(name)]
        _arrow(ax, x, 0.65, 0, theme.ACCENT, clearance=theme.em(1.5))  # It stops above the bar's number.
    for name in step.confirm or []:
        index = possibilities.index(name)
        height = posterior[index]
        _arrow(ax, chart.positions[index], 0.25 * height, 0.9 * height, theme.PAPER)


def _arrow(ax: Axes, x: float, start: float, end: float, colour: str, clearance: float = 0) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "linewidth": theme.line(1.3), "mutation_scale": theme.em(1.3)}
    ax.annotate("", (x, end), (x, start), arrowprops=style | {"shrinkB": clearance})


def _share_label(share: float) -> str:
    """Return a probability to two decimals, or to as many as show that it is neither 0 nor 1."""
    gap = abs(1 - share)
    if share in (0, 1):
        return number(share)
    if share < SMALL_SHARE:
        return localised(f"{share:.2g}")
    if gap < LEAST_GAP:
        return "≈" + number(1)
    if gap < SMALL_SHARE:
        return localised(f"{share:.{decimals_for(gap, 2)}f}".rstrip("0"))
    return number(share, 2)
