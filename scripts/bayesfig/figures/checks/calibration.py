"""Whether simulated truths fall evenly among their posteriors' draws.

The plot is that of Säilynoja, Bürkner and Vehtari (2022), "Graphical test for discrete uniformity and its applications
in goodness-of-fit evaluation and multiple sample comparison".
"""

from typing import Literal

from pydantic import Field

from bayesfig.core.spec import Name
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import Figure
from bayesfig.figures.sizes import columns_for, tiled
from bayesfig.plotting import theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.studies.calibration import Calibration
from bayesfig.studies.verdict import LEVELS, Verdict, quantity_label
from bayesfig.text.language import _

VERDICT_HEIGHT = 0.5  # inches


class CalibrationFigure(Figure):
    """For each quantity, the ECDF of its ranks less the uniform one, inside a band that a right sampler keeps to."""

    kind: Literal["calibration"]
    study: Name = Field(description="The calibration.")

    def check(self, inputs: Inputs) -> None:
        """Refuse any other kind of study."""
        inputs.study(self.study, Calibration)

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of a small plot for each quantity, with the verdict beneath."""
        count = len(inputs.study(self.study, Calibration).names(inputs))
        width, height = tiled(count, 1.7)
        return width, height + VERDICT_HEIGHT

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw a plot for each quantity. A line that leaves its band has the accent's colour."""
        model = inputs.model(inputs.study(self.study, Calibration).model)
        verdict = Verdict(inputs.study_rows(self.study))
        lower, upper = verdict.band - LEVELS
        axes = canvas.flow(len(verdict.shares), columns_for(len(verdict.shares)), sharey=True)
        columns = canvas.columns
        for ax, (name, shares) in zip(axes, verdict.shares.items(), strict=True):
            difference = shares - LEVELS
            colour = theme.MAIN if verdict.holds(name) else theme.ACCENT
            band = ax.fill_between(LEVELS, lower, upper, color=theme.tint(theme.GREY, 0.2), linewidth=0)
            ax.plot(LEVELS, difference, color=colour)
            ax.set(title=quantity_label(model, name), xlim=(0, 1))
            canvas.record("ECDF difference", parameter=name, x=LEVELS, y=difference, lower=lower, upper=upper)
        for ax in axes[-columns:]:
            ax.set_xlabel(_("Fractional rank"))
        for ax in axes[::columns]:
            ax.set_ylabel(_("ECDF − uniform"))
        canvas.key(None, _("99% simultaneous band. {verdict}", verdict=verdict.sentence(model)), band)
        canvas.state(verdict.facts)
        canvas.describe(_("Rank ECDFs against their band. {verdict}", verdict=verdict.sentence(model)))
