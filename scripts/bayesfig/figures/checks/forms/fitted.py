"""The calibration plot: a model's outcomes against its predictions."""

import numpy as np

from bayesfig.core.arrays import Array, subsample
from bayesfig.figures.checks.forms.base import Form, Plot
from bayesfig.figures.estimates import Band
from bayesfig.figures.strata import equal_bins
from bayesfig.models.predicting import PredictingProblem
from bayesfig.plotting import marks, scales, theme
from bayesfig.text.language import N_, _

MOST_SINGLE_ROWS = 40  # Past this many, their intervals would run together.
MOST_BINS = 10
FEWEST_IN_BIN = 8
MOST_SORTED = 50_000  # So many predictions place the edges of the bins well enough.
INTERVAL_STYLE = marks.IntervalStyle(strength=0.45, width=2, marker_size=1.1, marker_width=0.8)


class Calibration(Form):
    """Observed against predicted means: of single rows if they are few, and otherwise of bins of like predictions.

    A group's fitted effect has followed its own rows' noise, so bins of fitted means would make a right model look
    wrong. With groups, each draw therefore sorts the rows into the bins by its own predictions.
    """

    title = N_("Calibration")
    shares_y_axis = True

    def draw(self, plot: Plot) -> None:
        """Draw the observed means, the intervals of their replicates, and the line on which they should lie."""
        replicates = plot.replicates
        problem = self.model.predicting
        expected = problem.expected(replicates.values, replicates.rows)
        observed = replicates.observed
        simulated = replicates.simulated
        if problem.trials is not None:
            trials = np.maximum(problem.trials[replicates.rows], 1)
            observed = observed / trials
            simulated = simulated / trials

        is_binned = problem.binary or len(self.whole.rows) > MOST_SINGLE_ROWS
        if is_binned:
            each_draw_sorts = bool(problem.groupings) or replicates.source == "prior"
            x, observed, simulated = _in_bins(expected, observed, simulated, each_draw_sorts)
        else:
            x = expected.mean(axis=0)

        ax = plot.ax
        band = Band.of(simulated, self.canvas.interval, bounded=True)
        self.key(plot, self.data_label(), *marks.points(ax, x, observed))
        self.key(plot, self.interval_label, *marks.intervals(ax, x, x, band.lower, band.upper, INTERVAL_STYLE))
        ends = [x.min(), x.max()]
        ax.plot(ends, ends, color=theme.GREY, linewidth=theme.line(0.5), linestyle=marks.dashes(1), zorder=1)
        self.canvas.record("observed against fitted", x=x, y=observed, **plot.tag)
        self.record_band(plot, "replicated against fitted", band, x=x)

        x_label, y_label = self._labels(problem, is_binned)
        ax.set(xlabel=x_label, ylabel=y_label)
        if not plot.is_panel and scales.spans_magnitudes(x) and min(observed.min(), band.lower.min()) > 0:
            marks.log_axis(ax.xaxis)
            marks.log_axis(ax.yaxis)

    def _labels(self, problem: PredictingProblem, is_binned: bool) -> tuple[str, str]:
        label = self.model.outcome_label
        if problem.binary:
            return _("Predicted {outcome}", outcome=self.model.mean_label), _("Observed share, by bin")
        if problem.trials is not None:
            label = _("{outcome} per trial", outcome=label)
        if is_binned:
            return _("Predicted mean"), _("Mean {outcome}, by bin", outcome=label)
        return _("Predicted mean"), label


def _in_bins(expected: Array, observed: Array, simulated: Array, each_draw_sorts: bool) -> tuple[Array, Array, Array]:
    """Return each bin's predicted and observed mean as (bin,), and its simulated means as (replicate, bin)."""
    replicates, rows = expected.shape
    predictions = expected
    if not each_draw_sorts:
        predictions = expected.mean(axis=0)
    edges = _edges(predictions, int(np.clip(rows // FEWEST_IN_BIN, 2, MOST_BINS)))
    count = len(edges) + 1
    cells = np.searchsorted(edges, predictions) + count * np.arange(replicates)[:, None]

    def sums(values: Array) -> Array:
        weights = np.broadcast_to(values, expected.shape).ravel()
        return np.bincount(cells.ravel(), weights, replicates * count).reshape(replicates, count)

    sizes = sums(np.ones(1))
    x = sums(expected).sum(axis=0) / sizes.sum(axis=0)
    y = sums(observed).sum(axis=0) / sizes.sum(axis=0)
    # A draw that puts no row in a bin says nothing against the prediction there.
    means = np.where(sizes > 0, sums(simulated) / np.maximum(sizes, 1), x)
    return x, y, means


def _edges(predictions: Array, count: int) -> Array:
    """Return the greatest prediction in each but the last of up to `count` bins of about equal size."""
    sample = np.sort(predictions.ravel()[subsample(predictions.size, MOST_SORTED)])
    ends_a_bin = np.diff(equal_bins(sample, count)) > 0
    return sample[:-1][ends_a_bin]
