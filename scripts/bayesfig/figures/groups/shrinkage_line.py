"""The shrinkage of one coefficient: a row for each group, or for many groups a column."""

from typing import Any

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.figures import rows
from bayesfig.figures.estimates import Band
from bayesfig.figures.groups import in_view
from bayesfig.figures.groups.shrunk import Shrunk
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.text.labels import plain
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped, number

MOST_ROWS = 40  # More named rows would not fit on a page.
ROW_HEIGHT = 0.17
MOST_SHOWN = 300  # More intervals would run together.
UNEVEN_SIZES = 3  # Where the largest groups are this many times the smallest, size is what decides the shrinkage.
MANYFOLD = 10  # Rates that differ by more than this factor get a log axis.
SIZE_TICKS = 7
GRAND_MEAN_STYLE: dict[str, Any] = {"color": theme.GREY, "linestyle": theme.DASHES[1], "zorder": 0.5}


class LinePlot:
    """Draws one of the coefficients. Each of its arrays is (shown group,), in the order that they are drawn."""

    def __init__(self, canvas: Canvas, shrunk: Shrunk, sort: str | None) -> None:
        self.canvas = canvas
        self.ax = canvas.axes()
        self.shrunk = shrunk
        self.groups = shrunk.groups
        self.count = len(shrunk.means)
        self.is_named = self.count <= MOST_ROWS
        self.sort = sort or self._default_sort()

        self.levels = in_view.evenly(self._order(shrunk.means), MOST_SHOWN)
        self.places = np.arange(len(self.levels))
        self.raw = shrunk.raw[self.levels]
        self.expected = shrunk.expected[self.levels]
        self.grand_mean = shrunk.grand_mean
        self.is_log = shrunk.is_rate and shrunk.means.max() > MANYFOLD * shrunk.means.min()
        self.band = self._band(shrunk.draws(self.levels))

    def _band(self, draws: Array) -> Band:
        """On a log axis, the centre is the median and the interval is that of the logs."""
        if not self.is_log:
            return Band.of(draws, self.canvas.interval)
        logs = Band.of(np.log(draws), self.canvas.interval)
        return Band("median", draws.mean(axis=0), *np.exp([logs.medians, logs.lower, logs.upper]))

    def _default_sort(self) -> str:
        small, large = np.quantile(self.groups.sizes, [0.1, 0.9])
        if large >= UNEVEN_SIZES * small:
            return "size"
        return "estimate"

    def _order(self, means: Array) -> Array:
        if self.sort == "name":
            return np.arange(self.count)
        keys = {"estimate": means, "size": self.groups.sizes}
        order = np.argsort(keys[self.sort], kind="stable")
        if self.is_named:
            return order[::-1]
        return order

    def draw(self) -> None:
        """Draw the estimates, the axes and the legend, and record the numbers."""
        self._draw_estimates()
        with self.canvas.layer("pooled"):
            self._draw_grand_mean()
        label = self.shrunk.label + self.shrunk.remark
        if self.is_named:
            self.ax.set_xlabel(label)
            self.canvas.keep(self.ax.xaxis, self.shrunk.remark.strip(" \n()"))
            self._name_rows()
        else:
            self.ax.set_ylabel(label)
            self.canvas.keep(self.ax.yaxis, self.shrunk.remark.strip(" \n()"))
            self._label_ranks()
        self._report()

    def _xy(self, estimates: Array) -> tuple[Array, Array]:
        if self.is_named:
            return estimates, self.places
        return self.places, estimates

    def _draw_estimates(self) -> None:
        ax = self.ax
        band = self.band
        # Marks have their full size up to 60 groups, and then shrink to keep apart.
        size = float(np.clip((len(self.places) / 60) ** -0.5, 0.45, 1))
        ends = np.stack([np.column_stack(self._xy(each)) for each in (self.raw, band.centres)], axis=1)
        with self.canvas.layer("pooled"):
            marks.segments(ax, ends, color=theme.tint(theme.ACCENT, 0.6), linewidth=theme.line(0.5 * size), zorder=2.5)

        near = self._scale_axis()
        [rings] = marks.rings(ax, *self._xy(np.where(near, self.raw, np.nan)))
        rings.set(markersize=theme.dot(1.2 * size), markeredgewidth=theme.line(0.6 * size))
        rings.set(markerfacecolor=theme.PAPER, zorder=2.8)
        self.canvas.key(ax, in_view.raw_label(self.raw, near), rings)

        with self.canvas.layer("pooled"):
            self._draw_pooled(size)

    def _draw_pooled(self, size: float) -> None:
        ax = self.ax
        band = self.band
        style = marks.IntervalStyle(strength=0.3, width=2.2 * size**1.3, marker="o", marker_size=size)
        handles = marks.intervals(
            ax, self.places, band.centres, band.lower, band.upper, style, horizontal=self.is_named
        )
        self.canvas.key(
            ax,
            _("pooled {centre} and {interval}", centre=_(band.centre), interval=self.canvas.interval_label),
            *handles,
        )

    def _scale_axis(self) -> Array:
        """Give the axis its scale, and return a mask of the raw ones that it shows."""
        ends = np.r_[self.band.lower, self.band.upper]
        if not self.is_log:
            return in_view.is_near(self.raw, ends)
        marks.log_axis(self.ax.xaxis if self.is_named else self.ax.yaxis)
        with np.errstate(divide="ignore"):
            return in_view.is_near(np.log(self.raw), np.log(ends))

    def _draw_grand_mean(self) -> None:
        ax = self.ax
        rule = ax.axvline if self.is_named else ax.axhline
        label = _("grand mean")
        if self.shrunk.link:
            label = _("{label} ({link} scale)", label=label, link=self.shrunk.link)
        self.canvas.key(ax, label, rule(self.grand_mean, linewidth=theme.line(0.7), **GRAND_MEAN_STYLE))
        if np.ptp(self.expected) > 0:
            marker = "|" if self.is_named else "_"
            size = theme.dot(min(2, 120 / len(self.places) + 0.3))
            [ticks] = ax.plot(*self._xy(self.expected), marker, color=theme.INK, markersize=size, zorder=2.6)
            self.canvas.key(ax, self.shrunk.expected_label, ticks)

    def _name_rows(self) -> None:
        names = self.groups.names(self.shrunk.fit, self.levels)
        words = rows.Rows(dict(zip(self.places, names, strict=True)))
        sizes = self.groups.sizes[self.levels]
        if np.ptp(sizes) > 0:
            words.columns["$n$"] = dict(zip(self.places, map(number, sizes), strict=True))
        words.write(self.canvas, self.ax, above=words.are_squeezed(self.canvas), row_height=ROW_HEIGHT)

    def _label_ranks(self) -> None:
        ax = self.ax
        label = self.groups.label(self.shrunk.fit)
        ax.set_xticks([])
        ax.margins(x=0.015)
        if self.sort == "size":
            label = _("{label}, in order of size ($n$)", label=label)
            sizes, firsts = np.unique(self.groups.sizes[self.levels], return_index=True)
            wanted = np.linspace(0, len(self.places) - 1, SIZE_TICKS)
            ticked = np.unique(np.searchsorted(firsts, wanted, side="right") - 1)
            ax.set_xticks(firsts[ticked], [number(size) for size in sizes[ticked]])
        elif self.sort == "estimate":
            label = _("{label}, in order of the pooled estimate", label=label)
        if len(self.levels) < self.count:
            label = _(
                "{label}\n({shown} of {total}, evenly spaced in that order)",
                label=label,
                shown=grouped(len(self.levels)),
                total=grouped(self.count),
            )
        ax.set_xlabel(label)

    def _report(self) -> None:
        band = self.band
        names = [self.groups.grouping.levels[level] for level in self.levels]
        self.canvas.record("raw", group=names, n=self.groups.sizes[self.levels], x=self.raw)
        self.canvas.record("pooled", group=names, x=band.centres, lower=band.lower, upper=band.upper)
        self.canvas.record(_("grand mean"), x=self.grand_mean)
        self.canvas.state({"grand_mean": self.grand_mean, "groups": self.count})
        if self.count <= marks.MOST_NAMED:
            for name, raw, pooled in zip(names, self.raw, band.centres, strict=True):
                self.canvas.state({f"raw[{name}]": raw, f"pooled[{name}]": pooled})
        self.canvas.describe(
            _(
                "{label}: the raw and the pooled estimates of {count} groups. The pooled ones "
                "lie from {lowest} to {highest}, about a grand mean of {mean}.",
                label=plain(self.shrunk.label),
                count=grouped(len(names)),
                lowest=number(band.centres.min()),
                highest=number(band.centres.max()),
                mean=number(self.grand_mean),
            )
        )
