"""The likelihood of a proportion."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.coding import tally
from bayesfig.figures.teaching.proportion import ProportionFigure
from bayesfig.models.notation import prior_node
from bayesfig.models.proportion import ProportionProblem
from bayesfig.plotting import marks, outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.stats import distributions
from bayesfig.stats.distributions import DistributionText
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import number


class LikelihoodFigure(ProportionFigure):
    """For a `proportion` model: the likelihood at evenly spaced values of p, alone or against a distribution."""

    kind: Literal["likelihood"]
    points: int = Field(50, ge=3, le=2000, description="From 0 to 1, both included.")
    against: DistributionText | None = Field(None, description="With this, both are scaled to sum to one.")

    def check(self, inputs: Inputs) -> None:
        """Refuse a likelihood or a distribution that cannot be scaled to sum to one on these points."""
        p = np.linspace(0, 1, self.points)
        if not self.problem(inputs).likelihood(p).any():
            raise UserError("the likelihood is zero at every point; use more", "points")
        if self.against:
            total = distributions.parse(self.against).density(p).sum()
            if not 0 < total < np.inf:
                raise UserError("this density must be finite from 0 to 1, and not zero throughout", "against")

    def layers(self, inputs: Inputs) -> list[str]:
        """Return the likelihood, and then anything that it is set against."""
        if self.against:
            return ["likelihood", "against"]
        return []

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw a dot at each value of p."""
        problem = self.problem(inputs)
        name = _("Likelihood of {tally}", tally=tally(problem, self.display_names(inputs)))
        p = np.linspace(0, 1, self.points)
        likelihood = problem.likelihood(p)

        ax = canvas.axes()
        if self.against:
            likelihood = likelihood / likelihood.sum()
            dots = ax.plot(p, likelihood, "o", color=theme.MAIN, markersize=theme.dot(0.65), zorder=3)
            canvas.key(ax, name, *dots)
            with canvas.layer("against"):
                _draw_rival(canvas, ax, self.against, p, likelihood)
            ax.set_ylabel(_("Share of the grid's total"))
        else:
            _draw_curve(canvas, ax, problem)
            # The dots have the colours of the lines in `binomial_family`, of which this is a slice.
            ax.scatter(p, likelihood, theme.dot(1.5) ** 2, theme.ramp()(p), zorder=3, linewidths=0)
            ax.set_ylabel(name)
        ax.set_xlabel(self.chance_label(inputs))

        peak = p[likelihood.argmax()]
        canvas.record("likelihood", x=p, y=likelihood)
        canvas.state(
            {"peak": peak, "highest": likelihood.max(), "data": plain(tally(problem, self.display_names(inputs)))}
        )
        matching = distributions.Distribution("beta", (problem.successes + 1, problem.trials - problem.successes + 1))
        canvas.state({"matching": plain(_name(matching))})
        canvas.describe(
            _(
                "{likelihood} at {count} values of p, highest at {peak}.",
                likelihood=name,
                count=self.points,
                peak=number(peak),
            )
        )


def _draw_curve(canvas: Canvas, ax: Axes, problem: ProportionProblem) -> None:
    p = np.linspace(0, 1, outlines.CURVE_POINTS)
    likelihood = problem.likelihood(p)
    ax.plot(p, likelihood, color=theme.GREY, linewidth=theme.line(0.7))
    canvas.record("curve", x=p, y=likelihood)


def _draw_rival(canvas: Canvas, ax: Axes, text: str, p: Array, likelihood: Array) -> None:
    """Draw the distribution that the likelihood is set against, scaled to sum to one."""
    rival = distributions.parse(text)
    density = rival.density(p)
    shares = density / density.sum()
    canvas.key(ax, _name(rival), *marks.rings(ax, p, shares))
    canvas.record(text, x=p, y=shares)
    canvas.state({"largest_gap": np.abs(likelihood - shares).max(), "against": plain(_name(rival))})


def _name(distribution: distributions.Distribution) -> str:
    return f"${prior_node('', '', distribution).right}$"
