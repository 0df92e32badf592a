"""A proportion's posterior, one observation at a time."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from pydantic import Field

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.coding import tally
from bayesfig.figures.sizes import SINGLE, columns_for, tiled
from bayesfig.figures.teaching.proportion import ProportionFigure
from bayesfig.models.proportion import ProportionProblem
from bayesfig.plotting import fonts, marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.numerals import TICK_STEPS
from bayesfig.plotting.pages import Size
from bayesfig.plotting.shape import Bars, Shape, shape_of
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.names import Names
from bayesfig.text.numbers import grouped, localised, number

MOST_STEPS = 42  # seven rows of six panels, which fill a page
MOST_KEYED = 12  # More steps have a colour bar for a key, and panels with short titles.
LONGEST_TITLE = 28  # characters. A panel with a longer one has its counts on a second line.
MANY_STEPS = 15  # From here on, overlaid lines are thinner.


@dataclass(frozen=True)
class Step:
    """The posterior after the first `seen` observations."""

    seen: int
    counts: str  # such as "W: 2, L: 1"
    outcome: str  # of the last observation, or nothing before the first
    shape: Shape

    @property
    def name(self) -> str:
        """Its number and what was observed at it, such as "3: W"."""
        if not self.seen:
            return _("Prior")
        return f"{self.seen}: {self.outcome}"

    @property
    def title(self) -> str:
        """Its name with the counts so far."""
        if not self.seen:
            return _("Prior")
        return _("Step {step}: {outcome} ({counts})", step=self.seen, outcome=self.outcome, counts=self.counts)

    def trace(self, ax: Axes, **style: Any) -> Line2D:
        """Draw it as a line. On a coarse grid the line only links the points, which are dots."""
        [line] = ax.plot(self.shape.x, self.shape.y, **style)
        if isinstance(self.shape, Bars):
            dot_size = min(1, 20 / len(self.shape.x))
            line.set(marker="o", markersize=theme.dot(0.8 * dot_size), clip_on=False)
        return line

    def fill(self, ax: Axes, strength: float) -> marks.Handles:
        """Draw it as a filled curve, or on a coarse grid, as bars with a dot on each."""
        shape = self.shape
        if not isinstance(shape, Bars):
            return marks.filled(ax, shape.x, shape.y, strength=strength)
        width = min(shape.width, 0.06)
        bars = marks.bars(ax, shape.x, shape.y, width, theme.tint(theme.MAIN, strength))
        return [*bars, self.trace(ax, color=theme.MAIN, linestyle="none", zorder=3)]


class Updates(ProportionFigure):
    """For a `proportion` model with a sequence: the posterior after each step, or after 42 of them, evenly spaced."""

    kind: Literal["updates"]
    layout: Literal["overlay", "panels", "animation"] = Field("overlay", description="An animation adds a GIF.")

    @property
    def suffixes(self) -> tuple[str, ...]:
        """The files that it writes besides its pictures."""
        if self.layout == "animation":
            return ("csv", "gif", "frames.png")
        return ("csv",)

    def check(self, inputs: Inputs) -> None:
        """Refuse a model whose observations have no order."""
        if not self.problem(inputs).ordered:
            raise UserError(f"'{self.model}' has counts; updates need a `sequence` or a `column`", "model")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of one plot, or of a small one for each step."""
        if self.layout != "panels":
            return SINGLE
        count = len(_shown_steps(self.problem(inputs)))
        if count <= 12:
            return tiled(count, 1.45)
        return tiled(count, 1.05)

    def layers(self, inputs: Inputs) -> list[str]:
        """Return a name for each step that is shown."""
        return [str(seen) for seen in _shown_steps(self.problem(inputs))]

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the steps over one another, in panels or as frames."""
        problem = self.problem(inputs)
        steps = [_step(problem, seen, self.display_names(inputs)) for seen in _shown_steps(problem)]
        label = self.chance_label(inputs)
        unit = _(steps[0].shape.unit)
        for step in steps:
            canvas.record(step.shape.layer, step=step.seen, x=step.shape.x, y=step.shape.y)

        if self.layout == "panels":
            axes = canvas.flow(len(steps), columns_for(len(steps)), sharex=True, sharey=True)
            _draw_panels(canvas, axes, steps)
            _label_panels(axes, canvas.columns, label, unit)
            ax = axes[0]
        else:
            ax = canvas.axes()
            ax.set(xlabel=label, ylabel=unit)
        if self.layout == "overlay":
            _draw_overlay(canvas, ax, steps, _("after {tally}", tally=tally(problem, self.display_names(inputs))))
        if self.layout == "animation":
            _draw_frames(canvas, ax, steps, self.title)
        ax.set(xlim=(0, 1), ylim=(0, 1.05 * max(step.shape.top for step in steps)))
        if isinstance(steps[0].shape, Bars):
            ax.set_xlim(-0.05, 1.05)

        if len(steps) <= problem.trials:
            canvas.key(None, _("{shown} of {total} steps", shown=len(steps) - 1, total=grouped(problem.trials)))

        final = problem.posterior()
        canvas.state({"successes": problem.successes, "trials": problem.trials, "mean": final.mean, "mode": final.mode})
        canvas.describe(
            _(
                "The distribution of {parameter} over {count} steps, after which its mean is {mean}.",
                parameter=plain(label),
                count=problem.trials,
                mean=number(final.mean),
            )
        )


def _shown_steps(problem: ProportionProblem) -> Array:
    """Return how many observations each step has seen, from none to all."""
    evenly_spaced = np.linspace(0, problem.trials, MOST_STEPS)
    return np.unique(evenly_spaced.round().astype(int))


def _step(problem: ProportionProblem, seen: int, names: Names) -> Step:
    so_far = problem.given(problem.observed[:seen])
    failure, success = problem.outcome_labels(names)
    counts = f"{success}: {so_far.successes}, {failure}: {seen - so_far.successes}"
    outcome = ""
    if seen:
        outcome = success if problem.observed[seen - 1] else failure
    return Step(seen, counts, outcome, shape_of(so_far.posterior(), (0, 1)))


def _draw_overlay(canvas: Canvas, ax: Axes, steps: list[Step], last_label: str) -> None:
    last = int(steps[-1].seen)
    colours = ScalarMappable(Normalize(-0.5, last + 0.5), theme.ramp(min(last + 1, 256)))
    for step in steps:
        if step.seen == last:
            width = 1.6
        elif last < MANY_STEPS:
            width = 0.9
        else:
            width = 0.6
        with canvas.layer(str(step.seen)):
            line = step.trace(ax, color=colours.to_rgba(np.array(step.seen)), linewidth=theme.line(width))
            if len(steps) <= MOST_KEYED:
                line.set_linestyle(marks.dashes(last - step.seen))
                canvas.key(ax, step.name, line)
            elif step.seen == last:
                canvas.key(ax, last_label, line)
    if len(steps) <= MOST_KEYED:
        return
    marks.colour_bar(ax, colours, _("Observations so far"), MaxNLocator(9, integer=True, steps=TICK_STEPS))


def _draw_panels(canvas: Canvas, axes: list[Axes], steps: list[Step]) -> None:
    previous = None
    for ax, step in zip(axes, steps, strict=True):
        with canvas.layer(str(step.seen)):
            canvas.key(None, _("after this step"), *step.fill(ax, 0.35))
            if previous:
                line = previous.trace(ax, color=theme.GREY, linestyle=theme.DASHES[1], linewidth=theme.line(0.6))
                canvas.key(None, _("before it"), line)
        title = step.title
        if len(steps) > MOST_KEYED:
            title = step.name
        elif len(steps[-1].title) > LONGEST_TITLE:
            title = title.replace(f" ({step.counts})", f"\n({step.counts})")
        ax.set_title(title, fontweight="normal", fontsize=theme.em(0.9))
        ax.set_xticks([0, 0.5, 1], ["0", localised("0.5"), "1"])
        previous = step


def _label_panels(axes: list[Axes], columns: int, x_label: str, y_label: str) -> None:
    """Label each axis once: in the middle of the bottom row, if that is full, and in the middle of the left side."""
    bottom = axes[-1]
    if len(axes) % columns == 0:
        bottom = axes[-columns + columns // 2]
    bottom.set_xlabel(x_label)
    middle_row = (len(axes) - 1) // columns // 2
    axes[middle_row * columns].set_ylabel(y_label)


def _draw_frames(canvas: Canvas, ax: Axes, steps: list[Step], heading: str | None) -> None:
    """Draw every step twice, faint and filled. Each frame shows one filled, and those before it faint."""
    faint = [step.trace(ax, color=theme.FAINT, linewidth=theme.line(0.6), zorder=0) for step in steps]
    filled = [step.fill(ax, 0.3) for step in steps]
    canvas.key(ax, _("earlier steps"), Line2D([], [], color=theme.FAINT, linewidth=theme.line(0.6)))

    caption = ax.set_title("")

    def show(frame: int) -> None:
        """Make the axes show the step with this index."""
        title = steps[frame].title
        if heading:
            title = f"{heading}: {title}"
        caption.set_text(fonts.wrap(title, ax.bbox.width, float(caption.get_fontsize()), str(caption.get_fontweight())))
        for index, line in enumerate(faint):
            line.set_visible(index < frame)
            for artist in filled[index]:
                artist.set_visible(index == frame)

    canvas.page.frames = [partial(show, frame) for frame in range(len(steps))]
    canvas.state({"frames": len(steps)})
    show(len(steps) - 1)
