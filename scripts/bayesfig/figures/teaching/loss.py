"""What each guess at a parameter is expected to cost."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from bayesfig.core.errors import UserError
from bayesfig.core.spec import Positive, listed
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import ParameterFigure
from bayesfig.figures.coding import chance_label
from bayesfig.figures.sizes import FULL_WIDTH
from bayesfig.plotting import marks, outlines, overlays, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.overlays import Series
from bayesfig.plotting.pages import Size
from bayesfig.stats.losses import AbsoluteLoss, SquaredLoss
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import as_written, decimals_for, number, percent

LossName = Literal["absolute", "squared"]
Losses = Annotated[list[LossName], BeforeValidator(listed, json_schema_input_type=LossName | list[LossName])]

COLOURS = {"absolute": theme.ACCENT, "squared": theme.THIRD}
DASHES = {"absolute": marks.dashes(1), "squared": marks.dashes(2)}


class LossFigure(ParameterFigure):
    """A posterior, and the loss that each guess is expected to bring, with the best guess under each kind of loss.

    The numbers are named as `absolute.best` and `absolute.loss` are.
    """

    kind: Literal["loss"]
    loss: Losses = Field(["absolute", "squared"], min_length=1, max_length=2, description="One or both.")
    too_low: Positive = Field(1, description="In the absolute loss, how many times as costly too low a guess is.")

    def check(self, inputs: Inputs) -> None:
        """Refuse an unknown parameter, and a cost that no loss uses."""
        super().check(inputs)
        if self.too_low != 1 and "absolute" not in self.loss:
            raise UserError("this needs the absolute loss", "too_low")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of the posterior and a plot for each loss, in a row."""
        return FULL_WIDTH, 2.4

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the posterior with each best guess on it, and then each loss."""
        fit = inputs.fit(self.model)
        name = self.chosen(inputs)
        marginal = fit.draws.marginal(name)
        label = chance_label(fit, name)
        losses: dict[str, AbsoluteLoss | SquaredLoss] = {
            "absolute": AbsoluteLoss(marginal, self.too_low),
            "squared": SquaredLoss(marginal),
        }
        wanted = list(dict.fromkeys(self.loss))
        first, *others = canvas.flow(len(wanted) + 1, len(wanted) + 1)
        posterior = Series("posterior", "", marginal, theme.MAIN, filled=True)
        best_guesses = [losses[kind].best for kind in wanted if losses[kind].is_finite]
        view = overlays.overlay(canvas, first, [posterior], self.x_view, best_guesses)
        canvas.aim(y=others)
        first.set(title=_("Posterior"), xlabel=label)
        guesses = np.linspace(*view, outlines.CURVE_POINTS)
        decimals = decimals_for(marginal.spread, 3)

        for ax, kind in zip(others, wanted, strict=True):
            loss = losses[kind]
            title, estimate = self._words(kind)
            ax.set(title=title, xlabel=_("Guess"), ylabel=_("Expected loss"), xlim=view)
            if not loss.is_finite:
                ax.set(yticks=[], ylim=(0, 1))
                canvas.note(ax, _("The tails are too heavy\nfor a finite loss"), float(np.mean(view)), 0.45)
                continue
            expected = loss.expected(guesses)
            [least] = loss.expected(np.array([loss.best]))
            style = {"color": COLOURS[kind], "linestyle": DASHES[kind], "linewidth": theme.line(0.8)}
            first.axvline(loss.best, **style)
            ax.plot(guesses, expected, color=COLOURS[kind])
            ax.plot([loss.best, loss.best], [0, least], **style)
            ax.plot(loss.best, least, "o", color=COLOURS[kind], markersize=theme.dot(1.3), clip_on=False)
            ax.set_ylim(0, overlays.HEADROOM * expected.max() or 1)
            best = number(loss.best, decimals)
            canvas.key(None, f"{estimate} = {best}", *first.plot([], [], **style))
            canvas.note(ax, number(least), loss.best, least, lift=0.8, color=COLOURS[kind])
            canvas.record(f"{kind} loss", x=guesses, y=expected)
            canvas.state({"best": loss.best, "loss": least}, kind)
            words = {"loss": title, "name": plain(label), "best": best}
            canvas.describe(_("{loss}: the best guess at {name} is {best}.", **words))

    def _words(self, kind: str) -> tuple[str, str]:
        """Return a loss's title, and the name of the guess that is best under it."""
        if kind == "squared":
            return _("Squared loss"), _("mean")
        if self.too_low == 1:
            return _("Absolute loss"), _("median")
        title = _("Absolute loss, {times}× if too low", times=as_written(self.too_low))
        return title, _("{share} quantile", share=percent(self.too_low / (1 + self.too_low)))
