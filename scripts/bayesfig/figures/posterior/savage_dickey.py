"""A Bayes factor as the ratio of two heights."""

from math import inf
from typing import Any, ClassVar, Literal

import numpy as np
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core.spec import Number, Text
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import ModelFigure
from bayesfig.figures.sizes import LEGEND_HEIGHT, SINGLE
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.outlines import View
from bayesfig.plotting.overlays import Series, common_view, overlay
from bayesfig.plotting.pages import Size
from bayesfig.quantities import savage_dickey
from bayesfig.quantities.savage_dickey import DensityRatio
from bayesfig.stats.summaries import Discrete
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import Rounded, as_written, decimals_for, exponential, number

# The axis takes in the prior between these quantiles, but to no more than this many of the posterior's sds from its
# median, as a vague prior would squash the posterior.
PRIOR_QUANTILES = (0.02, 0.98)
FARTHEST_PRIOR = 8
LABEL_ROOM = 0.12  # the share of the axis that a height's label needs
LARGEST_LOG = 700  # A float holds no greater exponential.


class SavageDickey(ModelFigure):
    """A quantity's prior and posterior, with their heights at one value. Their ratio is a Bayes factor.

    It compares the model with the one that fixes the quantity at that value. The quantity's prior must be proper and
    written in the config. If the value lies beyond the posterior's draws, the factor is given as a bound.
    """

    kind: Literal["savage_dickey"]
    parameter: Text | None = Field(None, description="A parameter or a derived quantity, if there are several.")
    value: Number = Field(0.0, description="Its value under the null hypothesis.")

    refuses: ClassVar[tuple[str, ...]] = ("interval",)

    def check(self, inputs: Inputs) -> None:
        """Refuse a flat or default prior, and a value at which the prior has no height."""
        bound = inputs.model(self.model)
        savage_dickey.check(bound, bound.select_one(self.parameter), self.value)

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of one plot, with the factor above it."""
        width, height = SINGLE
        return width, height + LEGEND_HEIGHT

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw both curves, and a point on each at the value."""
        fit = inputs.fit(self.model)
        name = fit.select_one(self.parameter)
        label = fit.parameter_label(name)
        ratio = savage_dickey.ratio(fit, name, self.value, canvas.rng)
        prior, posterior = _heights(ratio)

        ax = canvas.axes()
        series = [
            Series("prior", _("prior"), ratio.prior, theme.GREY, marks.dashes(1)),
            Series("posterior", _("posterior"), ratio.posterior, theme.MAIN, filled=True),
        ]
        overlay(canvas, ax, series, self._view(ratio))
        ax.set_xlabel(label)
        self._mark(canvas, ax, ratio)

        verdict = self._verdict(ratio, label)
        canvas.key(ax, verdict)
        canvas.state(_facts(ratio) | {"value": as_written(self.value), "verdict": plain(verdict)})
        heights = _(
            "The prior and the posterior of {parameter}. Their heights at {value} are {prior} and {posterior}.",
            parameter=label,
            value=as_written(self.value),
            prior=prior,
            posterior=posterior,
        )
        canvas.describe(f"{heights} {verdict}")

    def _view(self, ratio: DensityRatio) -> View:
        """Return a range that holds the posterior, the value, and as much of the prior as there is room for."""
        if isinstance(ratio.posterior, Discrete):
            return common_view([ratio.prior, ratio.posterior])
        centre = ratio.posterior.median
        reach = FARTHEST_PRIOR * ratio.posterior.spread
        of_prior = np.clip(ratio.prior.quantile(PRIOR_QUANTILES), centre - reach, centre + reach)
        low, high = np.clip(common_view([ratio.posterior], [self.value, *of_prior]), *ratio.prior.bounds)
        return low, high

    def _mark(self, canvas: Canvas, ax: Axes, ratio: DensityRatio) -> None:
        """Put a point on each curve, with its height on the side away from the posterior's peak if there is room."""
        heights = np.exp([ratio.log_prior, ratio.log_posterior])
        ax.vlines(self.value, 0, heights.max(), color=theme.INK, linewidth=theme.line(0.5))
        ax.set_ylim(top=max(ax.get_ylim()[1], 1.12 * heights.max()))
        low, high = ax.get_xlim()
        place = (self.value - low) / (high - low)
        style: dict[str, Any] = {"ha": "left", "position": (theme.em(0.4), theme.em(0.3)), "bbox": theme.BACKING}
        if place > 1 - LABEL_ROOM or (place > LABEL_ROOM and self.value < ratio.posterior.median):
            style |= {"ha": "right", "position": (-theme.em(0.4), theme.em(0.3))}
        points = zip(("prior", "posterior"), heights, _heights(ratio), (theme.GREY, theme.MAIN), strict=True)
        for layer, height, printed, colour in sorted(points, key=lambda point: point[1]):
            ax.plot(self.value, height, "o", color=colour, markeredgecolor=theme.PAPER, clip_on=False, zorder=4)
            canvas.note(ax, printed, self.value, height, color=colour, **style)
            canvas.record(f"{layer} height", x=self.value, y=height)

    def _verdict(self, ratio: DensityRatio, label: str) -> str:
        """Return the factor in a sentence, in the direction in which it is at least 1."""
        value = as_written(self.value)
        fields = {"fixed": f"{label} = {value}", "free": f"{label} ≠ {value}"}
        if ratio.log_factor == inf:
            return _("The data rule out {fixed}.", **fields)
        if ratio.is_bound:
            factor = exponential(ratio.log_factor, 2)
            return _(
                "Bayes factor above {factor} for {free}; too few draws reach it to say more.", factor=factor, **fields
            )
        factor = _with_error(abs(ratio.log_factor), ratio.error)
        if ratio.log_factor < 0:
            return _("Bayes factor {factor} for {fixed}.", factor=factor, **fields)
        return _("Bayes factor {factor} for {free}.", factor=factor, **fields)


def _with_error(log_factor: float, error: float) -> str:
    """Return a factor to the digits that its standard error allows, with that error if there is one."""
    if not error or log_factor > LARGEST_LOG:
        return exponential(log_factor)
    factor = np.exp(log_factor)
    decimals = decimals_for(factor * error, 1)
    return f"{number(factor, decimals)} ± {number(factor * error, decimals)}"


def _heights(ratio: DensityRatio) -> tuple[str, str]:
    """Return the prior's height and the posterior's, as they are printed."""
    digits = 3
    if ratio.error or ratio.is_bound:
        digits = 2
    posterior = number(0)
    if ratio.log_posterior > -inf:
        posterior = exponential(ratio.log_posterior, digits)
    if ratio.is_bound:
        posterior = f"< {posterior}"
    return exponential(ratio.log_prior, digits), posterior


def _facts(ratio: DensityRatio) -> dict[str, float]:
    """Return the numbers to quote. A bound has a name of its own, so that it cannot be quoted as an estimate."""
    facts = {"prior_height": np.exp(ratio.log_prior)}
    if ratio.is_bound:
        return facts | {"factor_at_least": np.exp(ratio.log_factor)}
    facts |= {"posterior_height": np.exp(ratio.log_posterior), "factor_for_null": np.exp(-ratio.log_factor)}
    if ratio.log_factor < LARGEST_LOG:
        facts["factor"] = np.exp(ratio.log_factor)
    if ratio.log_factor < inf:
        facts |= {"log_factor": ratio.log_factor, "mcse": ratio.error}
    for key in facts.keys() & {"factor", "factor_for_null"}:
        if error := facts[key] * ratio.error:
            facts[key] = Rounded.to(decimals_for(error, 1), facts[key])
    return facts
