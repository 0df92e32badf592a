"""One predictive distribution, with the data beside it: for their total, or for any one of a few rows."""

from functools import cached_property

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.figures.checks.forms.base import Form, Plot
from bayesfig.plotting import marks, outlines, theme
from bayesfig.plotting.shape import shape_of
from bayesfig.stats import summaries
from bayesfig.text.language import N_, _

MOST_SUMMED = 200  # Of more rows, which may be a sample, the mean is easier to read than the sum.


class _Predictive(Form):
    def draw_predictive(self, plot: Plot, draws: Array, observed: Array, bounds: tuple[float, float]) -> None:
        """Draw the distribution of these draws, on an axis that also reaches the observed values."""
        marginal = summaries.of_draws("the replicates", draws, bounds)
        low, high = outlines.view(marginal, tail=0.002)
        margin = 0.03 * (high - low)
        view = (min(low, observed.min() - margin), max(high, observed.max() + margin))
        shape = shape_of(marginal, view, binned=True)
        name = f"{self.whole.source} predictive"
        printed = {"prior": _("prior predictive"), "posterior": _("posterior predictive")}
        self.key(plot, printed[self.whole.source], *shape.draw(plot.ax))
        self.canvas.record(name, x=shape.x, y=shape.y, **plot.tag)
        self.canvas.record("observed", x=observed, **plot.tag)
        if plot.is_panel:
            marks.without_y_axis(plot.ax)
        else:
            plot.ax.set_ylabel(_(shape.unit))


class Total(_Predictive):
    """One count, or the sum of the rows, or their mean if they are many."""

    title = N_("The total")

    def draw(self, plot: Plot) -> None:
        """Draw the observed total as a line through its predictive distribution."""
        replicates = plot.replicates
        totals = replicates.simulated.sum(axis=1)
        total = replicates.observed.sum()
        if not plot.is_panel:
            self.canvas.state({"observed": total, "at_least_observed": (totals >= total).mean()})

        unit = 1
        if self._is_averaged:
            unit = len(replicates.rows)
        low, high = np.array(replicates.bounds) * len(replicates.rows) / unit
        self.draw_predictive(plot, totals / unit, np.array([total / unit]), (low, high))
        self.key(plot, self.data_label(), plot.ax.axvline(total / unit, color=theme.INK))
        plot.ax.set_xlabel(self._label)

    @property
    def _is_averaged(self) -> bool:
        return len(self.whole.rows) > MOST_SUMMED

    @cached_property
    def _label(self) -> str:
        label = self.outcome_label
        if len(self.whole.rows) == 1:
            return label
        if self._is_averaged:
            return (
                _("Share with {outcome}", outcome=label)
                if self.whole.are_binary
                else _("Mean {outcome}", outcome=label)
            )
        return (
            _("Count of {outcome}", outcome=label) if self.whole.are_binary else _("Total of {outcome}", outcome=label)
        )


class Pooled(_Predictive):
    """Rows that are too few to have a distribution of their own."""

    title = N_("The predictive distribution")

    def draw(self, plot: Plot) -> None:
        """Set the rows, as circles, beneath the predictive distribution of any one of them."""
        replicates = plot.replicates
        observed = replicates.observed
        self.draw_predictive(plot, replicates.simulated, observed, replicates.bounds)
        [circles] = plot.ax.plot(observed, np.zeros(len(observed)), "o", color=theme.INK, clip_on=False, zorder=5)
        circles.set_markerfacecolor(theme.PAPER)
        self.key(plot, self.data_label(), circles)
        plot.ax.set_xlabel(self.outcome_label)
