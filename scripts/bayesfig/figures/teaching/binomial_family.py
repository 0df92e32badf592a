"""The binomial distributions that a proportion's likelihood cuts across."""

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.coding import tally
from bayesfig.figures.teaching.proportion import ProportionFigure
from bayesfig.models.proportion import ProportionProblem
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.stats.distributions import Binomial
from bayesfig.text.language import _
from bayesfig.text.names import Names
from bayesfig.text.numbers import number

MOST_TRIALS = 10_000
MOST_LABELLED = 12  # More lines than this are keyed by a colour bar.
SPIKE_CUT = 1.15  # as a multiple of the highest other peak
BOX_MARGIN = 0.025  # as a share of the plot's height


class BinomialFamilyFigure(ProportionFigure):
    """For a `proportion` model: the chance of every count, for several values of p, with the observed count boxed."""

    kind: Literal["binomial_family"]
    points: int = Field(10, ge=2, le=100, description="Values of p from 0 to 1, both included.")

    def check(self, inputs: Inputs) -> None:
        """Refuse more trials than a line can show."""
        limits.enforce(self.problem(inputs).trials, MOST_TRIALS, "trials", "model")

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw a line for each value of p."""
        problem = self.problem(inputs)
        counts = np.arange(problem.trials + 1)
        colours = ScalarMappable(Normalize(0, 1), theme.ramp())
        dot_size = theme.dot(_dot_size(len(counts)))

        values = np.linspace(0, 1, self.points)
        family = np.array([np.exp(Binomial(problem.trials, p).log_density(counts)) for p in values])
        # At 0 and 1 a single count is certain. Those spikes would squash the other lines, so they are cut off.
        top = 1.0
        if self.points > 2:
            top = min(SPIKE_CUT * family[1:-1].max(), 1)

        ax = canvas.axes()
        for p, chances in zip(values, family, strict=True):
            style: dict[str, Any] = {"color": colours.to_rgba(p), "linewidth": theme.line(0.7), "markersize": dot_size}
            if chances.max() > top:
                _draw_spike(canvas, ax, chances, top, style)
            else:
                ax.plot(counts, chances, "o-", **style)
            canvas.record("probability", p=p, x=counts, y=chances)
        _box_observed(canvas, ax, problem, family[:, problem.successes].clip(max=top).max(), top)
        if self.points <= min(MOST_LABELLED, len(counts)):
            for p, chances in zip(values, family, strict=True):
                label = number(p, _decimals(p))
                canvas.note(ax, label, chances.argmax(), min(chances.max(), top), lift=0.8, fontsize=theme.em(0.8))
            canvas.key(ax, _("Each peak is labelled with {parameter}", parameter=self.chance_label(inputs)))
        else:
            marks.colour_bar(ax, colours, self.chance_label(inputs))
        ax.set(xlabel=_count_label(problem, self.display_names(inputs)), ylabel=_("Probability"))
        marks.whole_ticks(ax.xaxis)
        canvas.state({"observed": problem.successes, "trials": problem.trials})
        canvas.describe(
            _(
                "{count} binomial distributions, with a box round the observed {tally}.",
                count=self.points,
                tally=tally(problem, self.display_names(inputs)),
            )
        )


def _dot_size(count: int) -> float:
    """Return the size of dots that do not touch when a line has this many."""
    if count <= 20:
        return 0.9
    if count <= 60:
        return 0.5
    return 0


def _count_label(problem: ProportionProblem, names: Names) -> str:
    if problem.success is None:
        return _("Successes in {trials} trials", trials=problem.trials)
    return _(
        "Count of “{outcome}” in {trials} trials",
        outcome=names.level(problem.outcome_column, problem.success),
        trials=problem.trials,
    )


def _decimals(p: float) -> int:
    if p in (0, 1):
        return 0
    return 2


def _draw_spike(canvas: Canvas, ax: Axes, chances: Array, top: float, style: dict[str, Any]) -> None:
    """Draw a distribution that has one certain count, as a line along zero and an arrow that stops at `top`."""
    certain = int(chances.argmax())
    others = np.delete(np.arange(len(chances)), certain)
    ax.plot(others, chances[others], "o-", **style)
    ax.plot([certain, certain], [0, top], **style)
    ax.plot([certain], [top], "^", color=style["color"])
    canvas.key(ax, _("rises to 1"), *ax.plot([], [], "^", color=theme.GREY))


def _box_observed(canvas: Canvas, ax: Axes, problem: ProportionProblem, highest: float, top: float) -> None:
    """Draw a box round every line's dot at the observed count. The highest is given, and the top of the plot."""
    margin = BOX_MARGIN * top
    box = Rectangle((problem.successes - 0.3, -margin), 0.6, highest + 2 * margin, fill=False, zorder=4)
    box.set(edgecolor=theme.ACCENT, linewidth=theme.line())
    ax.add_patch(box)
    canvas.key(ax, _("observed: {count}", count=problem.successes), box)
