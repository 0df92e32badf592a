"""What every form of a predictive check has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array, spread
from bayesfig.figures.checks.replicates import Replicates
from bayesfig.figures.estimates import Band
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.quantities.fit import BoundModel
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped

CURVES = 40  # enough to show their spread, and few enough to follow one


@dataclass(frozen=True)
class Plot:
    """Some replicates, and where to draw them."""

    ax: Axes
    replicates: Replicates
    tag: dict[str, Any] = field(default_factory=dict)  # their stratum, as a column of the CSV
    is_panel: bool = False  # If so, it shares the canvas's legend with the other strata.


class Form(ABC):
    """One way to draw simulated data sets beside the real one. Its axes suit all of the rows, which are `whole`."""

    title: str  # completes "... of the outcome", in the alt text
    shares_y_axis = False  # among the panels of strata

    def __init__(self, canvas: Canvas, model: BoundModel, whole: Replicates) -> None:
        self.canvas = canvas
        self.model = model
        self.whole = whole

    @abstractmethod
    def draw(self, plot: Plot) -> None:
        """Draw some or all of the rows."""

    def key(self, plot: Plot, label: str, *handles: Artist) -> None:
        """Add an entry to the plot's legend."""
        if plot.is_panel:
            self.canvas.key(None, label, *handles)
        else:
            self.canvas.key(plot.ax, label, *handles)

    @property
    def outcome_label(self) -> str:
        """The label of the outcome, on the scale that the replicates have."""
        if self.whole.is_back_transformed:
            return self.model.own_scale_label
        return self.model.outcome_label

    def data_label(self, *remarks: str) -> str:
        """Return the legend's words for the real data, which say so if they are a sample."""
        total = self.whole.problem.count
        if len(self.whole.rows) < total:
            remarks = (
                *remarks,
                _("{shown} of {total} rows", shown=grouped(len(self.whole.rows)), total=grouped(total)),
            )
        if not remarks:
            return _("observed")
        return _("observed ({remarks})", remarks=", ".join(remarks))

    @property
    def interval_label(self) -> str:
        """The legend's words for the intervals of the replicates."""
        if self.whole.source == "prior":
            return _("prior, {interval}", interval=self.canvas.interval_label)
        return _("posterior, {interval}", interval=self.canvas.interval_label)

    def band(self, draws: Array) -> Band:
        """Return the mean and the interval of a bounded statistic, whose draws are (replicate, point)."""
        return Band.of(draws, self.canvas.interval, bounded=True)

    def record_band(self, plot: Plot, layer: str, band: Band, **columns: Any) -> None:
        """Add a band to the figure's CSV."""
        self.canvas.record(layer, **columns, y=band.centres, lower=band.lower, upper=band.upper, **plot.tag)

    def draw_lines(self, plot: Plot, x: Array, lines: Array, unseen: int = 0) -> None:
        """Draw a thin line for each of a few replicates. They are (replicate, point), and `x` may be too."""
        pale = theme.tint(theme.MAIN, 0.7)
        thin = marks.lines(plot.ax, x, lines, alpha=0.45, color=pale, linewidth=theme.line(0.5))
        label = _("{count} from the posterior", count=len(lines))
        if self.whole.source == "prior":
            label = _("{count} from the prior", count=len(lines))
        if unseen and not plot.is_panel:
            label = _("{label} ({count} out of sight)", label=label, count=unseen)
        self.key(plot, label, *thin)
        self.canvas.record_lines("replicated", "draw", x, lines, **plot.tag)


def a_few(simulated: Array) -> Array:
    """Return as many of these (replicate, row) data sets as can have a line each."""
    return simulated[spread(len(simulated), CURVES)]
