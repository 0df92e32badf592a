"""The binomial distributions that a proportion's likelihood cuts across."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle
from pydantic import Field

from bayesfig.core import limits
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.teaching.proportion import ProportionFigure, tally
from bayesfig.models.proportion import ProportionProblem
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.stats.distributions import Binomial
from bayesfig.text.labels import literal
from bayesfig.text.language import _

MOST_TRIALS = 10_000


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

        ax = canvas.axes()
        for p in np.linspace(0, 1, self.points):
            chances = np.exp(Binomial(problem.trials, p).log_density(counts))
            ax.plot(counts, chances, "o-", color=colours.to_rgba(p), linewidth=theme.line(0.7), markersize=dot_size)
            canvas.record("probability", p=p, x=counts, y=chances)
        _box_observed(canvas, ax, problem)
        marks.colour_bar(ax, colours, self.chance_label(inputs))
        ax.set(xlabel=_count_label(problem), ylabel=_("Probability"))
        marks.whole_ticks(ax.xaxis)
        canvas.state({"observed": problem.successes, "trials": problem.trials})
        canvas.describe(
            _(
                "{count} binomial distributions, with a box round the observed {tally}.",
                count=self.points,
                tally=tally(problem),
            )
        )


def _dot_size(count: int) -> float:
    """Return the size of dots that do not touch when a line has this many."""
    if count <= 20:
        return 0.9
    if count <= 60:
        return 0.5
    return 0


def _count_label(problem: ProportionProblem) -> str:
    if problem.success is None:
        return _("Successes in {trials} trials", trials=problem.trials)
    return _("Count of “{outcome}” in {trials} trials", outcome=literal(problem.success), trials=problem.trials)


def _box_observed(canvas: Canvas, ax: Axes, problem: ProportionProblem) -> None:
    """Draw a box round the observed count, tall enough for the value of p that makes it likeliest."""
    likeliest = problem.successes / max(problem.trials, 1)
    bottom = -0.025
    top = float(problem.likelihood(np.array(likeliest))) + 0.05
    box = Rectangle((problem.successes - 0.4, bottom), 0.8, top - bottom, fill=False, zorder=4)
    box.set(edgecolor=theme.ACCENT, linewidth=theme.line())
    ax.add_patch(box)
    canvas.note(ax, _("observed: {count}", count=problem.successes), problem.successes, top, color=theme.ACCENT)
