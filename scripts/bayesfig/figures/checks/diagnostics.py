"""Evidence that the chains agree.

The rank histograms are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), "Rank-normalization, folding,
and localization: an improved R-hat for assessing convergence of MCMC".
"""

import math
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array, Generator, spread
from bayesfig.core.errors import within
from bayesfig.core.spec import Texts
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import ModelFigure
from bayesfig.figures.sizes import FULL_WIDTH, SINGLE
from bayesfig.plotting import marks, outlines, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.quantities.fit import BoundModel, FittedModel
from bayesfig.stats.summaries import Marginal
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped, number, upper_bound

MOST_BY_DEFAULT = 6  # rows that fit a page
TRACE_POINTS = 250  # More would print as a solid block.
NARROW_TRACE_POINTS = 50
TRACE_MARKERS = 3  # on each chain's trace, which tell it from the others where dashes would be lost
NOTE_ROOM = 1.4  # An axis is this much taller than its lines, to hold a diagnostic above them.
TRACE_WIDTH = 1.7  # as a multiple of the other plots'
LEAST_LABELLED_HEIGHT = 1.0  # inches, of a row whose plots have y labels of their own
RANK_BINS = 20
LAGS = 20  # Saved draws are thinned, so their correlation should have died well before this.


def autocorrelation(chains: Array) -> Array:
    """Return the autocorrelation of (chain, draw) values as (chain, lag), from lag 0. A constant has none."""
    centred = chains - chains.mean(axis=1, keepdims=True)
    length = centred.shape[1]
    sums = []
    for lag in range(min(LAGS + 1, length)):
        products = centred[:, lag:] * centred[:, : length - lag]
        sums.append(products.sum(axis=1))
    variances = np.maximum(sums[0], np.finfo(float).tiny)
    return np.transpose(sums / variances)


def pooled_ranks(chains: Array, rng: Generator) -> Array:
    """Return the rank of each (chain, draw) value among all of them, from 0. Ties fall at random."""
    shuffled = rng.permutation(chains.size)
    ascending = shuffled[np.argsort(chains.ravel()[shuffled], kind="stable")]
    ranks = np.empty(chains.size, int)
    ranks[ascending] = np.arange(chains.size)
    return ranks.reshape(chains.shape)


def rank_shares(ranks: Array) -> Array:
    """Return each chain's share of each bin of ranks as (chain, bin), where 1 is an even split."""
    bins = ranks * RANK_BINS // ranks.size
    counts = np.array([np.bincount(chain, minlength=RANK_BINS) for chain in bins])
    return counts * RANK_BINS / ranks.shape[1]


class Diagnostics(ModelFigure):
    """For each parameter: traces, rank histograms and autocorrelation, with R-hat and bulk ESS."""

    kind: Literal["diagnostics"]
    parameters: Texts | None = Field(
        None, description="By default up to six: some of each kind, and the slowest to mix of all the others."
    )

    def check(self, inputs: Inputs) -> None:
        """Refuse unknown parameters, and too many of them."""
        limits.enforce(3 * len(self._names(inputs)), limits.PANELS, "panels", "parameters")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of a row of three plots for each parameter."""
        return FULL_WIDTH, 1.1 + 1.05 * len(self._names(inputs))

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw a row for each parameter, with a line for each chain."""
        fit = inputs.fit(self.model)
        draws = fit.draws
        names = self._names(inputs)
        if self.parameters is None:
            names = _with_slowest(names, fit)
        longest = max(draws.every_draw(name).shape[1] for name in names)
        trace_width = TRACE_WIDTH
        points = TRACE_POINTS
        if canvas.width < SINGLE[0]:  # The rows keep their height, and the small plots most of their width.
            canvas.room.ask_for(canvas.room.natural[1])
            trace_width = 1
            points = NARROW_TRACE_POINTS
        grid = canvas.grid(len(names), 3, sharex="col", width_ratios=[trace_width, 1, 1])
        canvas.aim(x=grid[:, 0], y=grid[:, 0])
        for (trace_ax, rank_ax, lag_ax), name in zip(grid, names, strict=True):
            chains = draws.every_draw(name)
            row = _Row(canvas, name, chains, pooled_ranks(chains, canvas.rng), draws.sampled(name))
            row.draw_trace(trace_ax, fit.parameter_label(name), longest, points)
            row.draw_ranks(rank_ax)
            row.draw_autocorrelation(lag_ax)
            found = draws.diagnostics.get(name)
            if found:
                _note(canvas, rank_ax, rf"$\hat{{R}}$ = {number(found['r_hat'], 3)}")
                _note(canvas, lag_ax, _("ESS = {ess}", ess=grouped(found["ess_bulk"])))
                canvas.state(found, name)
            elif draws.known:
                _note(canvas, lag_ax, _("independent draws"))
        if canvas.room.height < LEAST_LABELLED_HEIGHT * len(names):  # The labels would run together down the page.
            for ax in np.delete(grid, len(names) // 2, axis=0).flat:
                ax.set_ylabel("")
        trace_ax.set_xlabel(_("Draw"))
        rank_ax.set_xlabel(_("Rank (flat is good)"))
        lag_ax.set_xlabel(_("Lag"))
        marks.whole_ticks(lag_ax.xaxis)
        if longest > points:
            shown = _("{shown} of {total} shown", shown=points, total=grouped(longest))
            trace_ax.set_xlabel(f"{trace_ax.get_xlabel()} ({shown})")
            canvas.keep(trace_ax.xaxis, shown)
        if self.parameters is None and len(names) < len(fit.parameters):
            canvas.key(None, _left_out(names, fit))
        canvas.describe(
            _(
                "Traces, rank histograms and autocorrelations of {count} chains, for {parameters}.",
                count=len(chains),
                parameters=plain(", ".join(map(fit.parameter_label, names))),
            )
        )

    def _names(self, inputs: Inputs) -> list[str]:
        model = inputs.model(self.model)
        if self.parameters is None:
            return _some_of_each_kind(model)
        with within("parameters"):
            return model.select(self.parameters)


def _note(canvas: Canvas, ax: Axes, label: str) -> None:
    """Write a diagnostic in the upper right corner of its plot, which chains that agree leave empty."""
    canvas.note(ax, label, ax.get_xlim()[1], ax.get_ylim()[1], lift=-0.1, ha="right", escape="down")


def _some_of_each_kind(model: BoundModel) -> list[str]:
    """Return up to six parameters, taken in turn from the coefficients, thresholds, scales, correlations and so on.

    If any are left out, the last is a place for the one that mixes most slowly, which only the draws can tell.
    """
    main = set(model.select(None))
    kinds: dict[object, list[str]] = {}
    for parameter in model.parameters:
        if parameter.name in main:
            kind = (parameter.bounds, parameter.level is None, "sd(" in parameter.variable)
            kinds.setdefault(kind, []).append(parameter.name)
    in_turn = [name for turn in zip_longest(*kinds.values()) for name in turn if name]
    everything = [parameter.name for parameter in model.parameters]
    if len(everything) <= MOST_BY_DEFAULT:
        return everything
    chosen = set(in_turn[: MOST_BY_DEFAULT - 1])
    spare = next(name for name in everything if name not in chosen)
    return [*(name for name in everything if name in chosen), spare]


def _with_slowest(names: list[str], fit: FittedModel) -> list[str]:
    """Return the names with the last replaced by the parameter of least ESS among those that are not shown."""
    if len(names) == len(fit.parameters):
        return names
    kept = names[:-1]
    sizes = {name: found["ess_bulk"] for name, found in fit.draws.diagnostics.items() if name not in kept}
    measured = [name for name, size in sizes.items() if not math.isnan(size)]
    return [*kept, min(measured, key=sizes.__getitem__, default=names[-1])]


def _left_out(names: list[str], fit: FittedModel) -> str:
    """Say how many parameters there are, and the worst diagnostics of any."""
    count = _("{shown} of {total} parameters", shown=len(names), total=grouped(len(fit.parameters)))
    found = pd.DataFrame(fit.draws.diagnostics.values())
    if found.empty:
        return count
    worst = _(
        r"$\hat{R}$ ≤ {r_hat} and ESS ≥ {ess}",
        r_hat=upper_bound(found["r_hat"].max(), 3),
        ess=grouped(np.floor(found["ess_bulk"].min())),
    )
    return _("{shown}; the last has the least ESS of the rest. All have {bounds}.", shown=count, bounds=worst)


@dataclass
class _Row:
    """The three plots of one parameter. `chains` and `ranks` are (chain, draw)."""

    canvas: Canvas
    name: str
    chains: Array
    ranks: Array
    marginal: Marginal

    def draw_trace(self, ax: Axes, label: str, longest: int, points: int) -> None:
        """Draw evenly spaced draws of each chain, under the parameter's label. Thinned ones span the `longest` run."""
        steps = spread(self.chains.shape[1], points)
        places = steps * longest // self.chains.shape[1]
        self._lines(ax, "trace", places, self.chains[:, steps], width=0.3)
        ax.margins(x=0)
        if self.marginal.heavy_tails:  # A few far draws would flatten all the others.
            ax.set_ylim(outlines.view(self.marginal))
            label = _("{label} (tails cut off)", label=label)
        ax.set(title=label, ylabel=_("Value"))

    def draw_ranks(self, ax: Axes) -> None:
        """Draw each chain's histogram of ranks, which is flat if the chains agree."""
        ranks = self.ranks
        if len(ranks) == 1:  # By itself it would be flat however bad it was.
            halves = self.chains[0, : ranks.size // 2 * 2].reshape(2, -1)
            ranks = pooled_ranks(halves, self.canvas.rng)
            self.canvas.key(None, _("The ranks are those of the chain's two halves"))
        shares = rank_shares(ranks)
        middles = (np.arange(RANK_BINS) + 0.5) / RANK_BINS
        self._lines(ax, "rank share", middles, shares, width=0.6, drawstyle="steps-mid")
        ax.set(xlim=(0, 1), ylim=(0, max(2.3, NOTE_ROOM * shares.max())), yticks=[0, 1, 2], ylabel=_("Frequency"))

    def draw_autocorrelation(self, ax: Axes) -> None:
        """Draw each chain's autocorrelation against the lag."""
        if self.marginal.heavy_tails:  # A correlation needs a variance, which the ranks always have.
            correlations = autocorrelation(self.ranks)
        else:
            correlations = autocorrelation(self.chains)
        lags = np.arange(correlations.shape[1])
        self._lines(ax, "autocorrelation", lags, correlations, width=0.6)
        first_beneath_note = len(lags) // 4
        if self.canvas.width < SINGLE[0]:  # The note is as wide as the plot.
            first_beneath_note = 0
        top = max(1.05, NOTE_ROOM * correlations[:, first_beneath_note:].max())
        ax.set(xlim=(0, lags[-1]), ylim=(min(-0.15, correlations.min()), top), yticks=[0, 1], ylabel=_("Correlation"))

    def _lines(self, ax: Axes, layer: str, x: Array, lines: Array, width: float, drawstyle: str = "default") -> None:
        for index, y in enumerate(lines):
            colour = f"C{index}"
            [line] = ax.plot(x, y, color=colour, linewidth=theme.line(width), drawstyle=drawstyle, alpha=0.85)
            if layer != "trace":
                line.set_linestyle(marks.dashes(index))
            if layer == "trace" and len(lines) > 1:
                self._mark_trace(ax, x, y, index)
        self.canvas.record_lines(layer, "chain", x, lines, parameter=self.name)

    def _mark_trace(self, ax: Axes, x: Array, y: Array, index: int) -> None:
        """Put a chain's marker on a few of its draws, where no other chain has one, and key it."""
        count = len(self.chains)
        turns = np.arange(index, TRACE_MARKERS * count, count) + 0.5
        marked = (turns * len(x) / (TRACE_MARKERS * count)).astype(int)
        look: dict[str, Any] = {"color": f"C{index}", "marker": marks.marker(index), "markersize": theme.dot(1.2)}
        look |= {"markeredgecolor": theme.PAPER, "markeredgewidth": theme.line(0.4)}
        ax.plot(x[marked], y[marked], linestyle="none", zorder=3, **look)
        symbol = Line2D([], [], linestyle=marks.dashes(index), linewidth=theme.line(0.6), **look)
        self.canvas.key(None, _("chain {number}", number=index + 1), symbol)
