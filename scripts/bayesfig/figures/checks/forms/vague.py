"""What vague priors imply: outcomes that spread over many powers of ten, beside the data's few."""

from functools import cached_property

import numpy as np

from bayesfig.core.arrays import Array, subsample
from bayesfig.figures.checks.forms.base import Form, Plot
from bayesfig.figures.checks.replicates import Replicates
from bayesfig.plotting import marks, theme
from bayesfig.text.language import N_, _
from bayesfig.text.numbers import number, with_percent_sign

# If a tenth of the simulated values lie this many times the data's range from them, the data would be one line.
FARTHEST_LINEAR = 100
OUTER_SHARE = 0.1
MOST_DECADES = 8  # beyond the data, on either side
HIDDEN_SHARE = 0.005  # The axis may leave out this share at each end.
BINS = 45
MOST_TICKS = 3  # on each side of zero
MOST_MARKED = 300


def is_vague(replicates: Replicates) -> bool:
    """Return whether a prior's outcomes reach so far that the data could not be seen beside them on an even axis."""
    observed = replicates.observed
    width = np.ptp(observed) or max(abs(observed[0]), 1)
    distances = np.abs(replicates.simulated - np.median(observed))
    return replicates.source == "prior" and np.mean(distances > FARTHEST_LINEAR * width) > OUTER_SHARE


class Vague(Form):
    """All the simulated outcomes together, on an axis that is even near zero and goes by powers of ten beyond."""

    title = N_("The distribution, by powers of ten,")

    def draw(self, plot: Plot) -> None:
        """Draw a histogram of the simulated outcomes, with the data beneath it."""
        ax = plot.ax
        places = self._to_axis(plot.replicates.simulated.ravel())
        low, high = self._view
        counts, edges = np.histogram(places, BINS, (low, high))
        shares = counts / len(places)
        label = _("prior predictive")
        if shares.sum() < 1 - 2 * HIDDEN_SHARE:
            share = with_percent_sign(number(100 * (1 - shares.sum()), 0))
            label = _("prior predictive ({share} beyond the axis)", share=share)
        self.key(plot, label, *marks.histogram(ax, edges, shares, theme.tint(theme.MAIN, 0.3)))
        ends = self._unit * np.sinh(edges)
        self.canvas.record(_("prior predictive"), lower=ends[:-1], upper=ends[1:], y=shares, **plot.tag)

        observed = plot.replicates.observed[subsample(len(plot.replicates.rows), MOST_MARKED)]
        [ticks] = ax.plot(self._to_axis(observed), np.zeros(len(observed)), "|", color=theme.INK, clip_on=False)
        ticks.set(markersize=theme.dot(3), zorder=5)
        self.key(plot, self.data_label(), ticks)
        self.canvas.record("observed", x=observed, **plot.tag)

        values = self._ticks
        ax.set_xticks(self._to_axis(values), list(map(_power_of_ten, values)))
        ax.set(xlim=(low, high), ylim=(0, 1.08 * shares.max() or 1), ylabel=_("Share of simulated rows"))
        ax.set_xlabel(_("{label} (by powers of ten)", label=self.model.own_scale_label))

    @cached_property
    def _unit(self) -> float:
        """The power of ten up to which the axis is about even."""
        sizes = np.abs(self.whole.observed)
        if not sizes.any():
            return 1.0
        return float(10 ** np.floor(np.log10(np.quantile(sizes[sizes > 0], OUTER_SHARE))))

    def _to_axis(self, values: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.arcsinh(values / self._unit)

    @cached_property
    def _view(self) -> tuple[float, float]:
        observed = self._to_axis(self.whole.observed)
        reach = np.abs(observed).max() + MOST_DECADES * np.log(10)
        places = np.clip(self._to_axis(self.whole.simulated), -reach, reach)
        low, high = np.nanquantile(places, [HIDDEN_SHARE, 1 - HIDDEN_SHARE])
        return min(low, observed.min()), max(high, observed.max())

    @property
    def _ticks(self) -> Array:
        """Zero, and evenly spaced powers of ten on either side of it."""
        low, high = self._unit * np.sinh(self._view)
        decades = int(np.log10(max(-low, high) / self._unit))
        most = MOST_TICKS if low < 0 < high else 2 * MOST_TICKS
        stride = max(1, -(-decades // most))
        powers = self._unit * 10.0 ** np.arange(stride, decades + 1, stride)
        ticks = np.concatenate([-powers[::-1], [0], powers])
        return ticks[(low <= ticks) & (ticks <= high)]


def _power_of_ten(value: float) -> str:
    if value == 0:
        return "0"
    sign = "-" if value < 0 else ""
    return f"${sign}10^{{{round(np.log10(abs(value)))}}}$"
