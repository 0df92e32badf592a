"""Drawing the groups' panels."""

import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import getp
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array, subsample
from bayesfig.figures import rows
from bayesfig.figures.estimates import Band
from bayesfig.figures.groups.lines import Lines
from bayesfig.figures.groups.pooling import thinned
from bayesfig.figures.observed import CENSORED_MARKS, jittered_outwards
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.marks import Handles
from bayesfig.quantities.fit import FittedModel
from bayesfig.text.labels import plain, series
from bayesfig.text.language import N_, _
from bayesfig.text.numbers import grouped

MOST_DRAWS = 4_000  # A panel is small, so its band is steady with these.
MOST_POINTS = 400  # in one panel
MOST_SHARES = 12  # Where x has no more values than this, zeros and ones are shown as shares.
MOST_COLUMNS = 6
MOST_HELD_NAMED = 3
POINT_SIZE = 0.8  # as a multiple of that in a whole plot
JITTER = 0.12  # of the distance between two levels of a factor
OWN_DASHES = [theme.DASHES[0], *theme.DASHES[2:]]  # The second kind of dash is the population's.
DODGE = 0.3
MARGIN = 0.08  # of the range of the data and the lines


def panel_columns(count: int) -> int:
    """Return how many of `count` panels go in a row: the fewest rows, as evenly filled as they can be."""
    if count <= 4:
        return count
    row_count = max(2, math.ceil(count / MOST_COLUMNS))
    if count > 10 or count == 9:
        row_count = max(3, row_count)
    return math.ceil(count / row_count)


class PanelPlot:
    """Draws the lines of one fit. `own` is (draw, group, series, point), and `population` has the medians."""

    def __init__(self, canvas: Canvas, fit: FittedModel, lines: Lines) -> None:
        self.canvas = canvas
        self.fit = fit
        self.lines = lines
        self.problem = lines.groups.problem
        self.points = lines.points
        self.outcome = lines.outcome
        self.weights = self.problem.frequencies
        self.is_binary = self.problem.binary or lines.category is not None
        self.shows_shares = self.is_binary and (lines.x.is_factor or len(lines.x.levels) <= MOST_SHARES)
        self.own, population = lines.predict(thinned(fit, MOST_DRAWS))
        self.population = np.median(population, axis=0)
        self.x_column = "level" if lines.x.is_factor else "x"
        self.remarks: dict[str, Handles] = {}
        self.y_values: list[Array] = []  # all that the y axis must show

    def draw(self, sort: bool, is_sample: bool) -> None:
        """Draw every panel, and then the axes and the legend."""
        lines = self.lines
        count = len(lines.levels)
        order = np.arange(count)
        if sort:
            rises = self.own[..., -1] - self.own[..., 0]
            order = np.argsort(rises.mean(axis=(0, 2)))
        columns = panel_columns(count)
        x_label, y_label = self._axis_labels()
        axes = self.canvas.trellis(count, columns, x_label, y_label)
        held = x_label.removeprefix(self.fit.column_label(lines.x.name)).strip(" ()")
        for ax in self.canvas.drawn:
            self.canvas.keep(ax.xaxis, held)
        names = lines.groups.names(self.fit, lines.levels)
        for ax, position in zip(axes, order.tolist(), strict=True):
            self._draw_panel(ax, position)
            ax.set_title(names[position], fontsize=theme.em(rows.NAME_SIZE), fontweight="normal", pad=theme.em(0.3))

        total = len(lines.groups.grouping.levels)
        if count < total:
            remark = _("{shown} of {total} groups", shown=grouped(count), total=grouped(total))
            if is_sample:
                remark = _("{shown} of {total} groups, at random", shown=grouped(count), total=grouped(total))
            self.remarks[remark] = []
        for label, handles in self.remarks.items():
            self.canvas.key(None, label, *handles)
        self._finish_axes(axes[0])
        self.canvas.state({"shown": count, "groups": total})
        self.canvas.describe(
            _(
                "{y} against {x} in each of {count} groups: its data, its own line and the population's.",
                y=plain(y_label),
                x=plain(x_label),
                count=count,
            )
        )

    def _draw_panel(self, ax: Axes, position: int) -> None:
        lines = self.lines
        level = lines.levels[position]
        own_rows = lines.rows(level)
        for index, by_level in enumerate(lines.series):
            tag: dict[str, Any] = {"group": lines.groups.grouping.levels[level]}
            shown = own_rows
            if lines.by:
                tag["by"] = by_level
                shown = own_rows[lines.by.values[own_rows] == by_level]
            with self.canvas.layer("fit"):
                own, population = self._draw_lines(ax, position, index, tag)
            dots = self._draw_data(ax, shown, index, tag)
            if lines.by:
                self.canvas.key(
                    None,
                    f"{self.fit.column_label(lines.by.name)}: {self.fit.level_label(lines.by.name, by_level)}",
                    *own,
                    *dots,
                )
        if lines.by:  # Each colour has its entry, so these two are in grey.
            own = [*ax.plot([], [], color=theme.GREY)]
            population = [*ax.plot([], [], color=theme.GREY, linestyle=theme.DASHES[1], linewidth=theme.line(0.7))]
        label = lines.groups.label(self.fit)
        with self.canvas.layer("fit"):
            self.canvas.key(
                None, _("this {group}: median and {interval}", group=label, interval=self.canvas.interval_label), *own
            )
            if lines.groups.have_population:
                self.canvas.key(None, _("population"), *population)

    def _positions(self, x: Array, index: int) -> Array:
        """Return where these values lie along the axis. At each level of a factor, the series stand side by side."""
        if not self.lines.x.is_factor:
            return x
        off_centre = index - (len(self.lines.series) - 1) / 2
        return pd.Index(self.points).get_indexer(x) + DODGE * off_centre / max(1, len(self.lines.series) - 1)

    def _draw_lines(self, ax: Axes, position: int, index: int, tag: dict[str, Any]) -> tuple[Handles, Handles]:
        band = Band.of(self.own[:, position, index], self.canvas.interval)
        population = self.population[position, index]
        along = {self.x_column: self.points}
        self.canvas.record("group", **tag, **along, y=band.medians, lower=band.lower, upper=band.upper)
        self.y_values += [band.medians, population]

        colour = theme.level_colours(self.lines.series)[index]
        x = self._positions(self.points, index)
        dashes = OWN_DASHES[index % len(OWN_DASHES)]
        own: Handles = [*ax.plot(x, band.medians, color=colour, linestyle=dashes, linewidth=theme.line(0.9), zorder=5)]
        if self.lines.x.is_factor:
            self.y_values += [band.lower, band.upper]
            style = marks.IntervalStyle(colour, strength=0.5, width=1.8, marker="o", marker_size=0.8, zorder=4.5)
            own += marks.intervals(ax, x, band.medians, band.lower, band.upper, style)
        else:
            own = marks.ribbon(ax, x, band.lower, band.upper, colour) + own
        if not self.lines.groups.have_population:
            return own, []
        self.canvas.record("population", **tag, **along, y=population)
        if not self.lines.by:
            colour = theme.ACCENT
        dashed = ax.plot(x, population, color=colour, linestyle=theme.DASHES[1], linewidth=theme.line(0.7))
        return own, [*dashed]

    def _draw_data(self, ax: Axes, own_rows: Array, index: int, tag: dict[str, Any]) -> Handles:
        if not len(own_rows):
            return []
        lines = self.lines
        colour = theme.INK
        if lines.by:
            colour = theme.level_colours(self.lines.series)[index]
        elif lines.x.is_factor:
            colour = theme.GREY
        if self.shows_shares:
            return self._draw_shares(ax, own_rows, index, colour, tag)
        if len(own_rows) > MOST_POINTS:
            own_rows = own_rows[subsample(len(own_rows), MOST_POINTS)]
            self.remarks[_("up to {count} rows of each", count=MOST_POINTS)] = []

        rng = self.canvas.rng
        y = self.outcome[own_rows]
        self.canvas.record("data", **tag, **{self.x_column: lines.x.values[own_rows]}, y=y)
        x = self._positions(lines.x.values[own_rows], index)
        if lines.x.is_factor:
            x = x + JITTER * rng.uniform(-1, 1, len(y)) / len(lines.series)
        if self.is_binary:
            y = jittered_outwards(y, rng)
        self.y_values.append(y)
        return self._draw_points(ax, own_rows, x, y, colour, theme.MARKERS[index])

    def _draw_shares(self, ax: Axes, own_rows: Array, index: int, colour: str, tag: dict[str, Any]) -> Handles:
        """Draw the share of ones at each value of x. Its area shows how many rows it is of."""
        x, positions = np.unique(self.lines.x.values[own_rows], return_inverse=True)
        counts = np.bincount(positions, self.weights[own_rows])
        shares = np.bincount(positions, self.weights[own_rows] * self.outcome[own_rows]) / counts
        self.canvas.record("data", **tag, **{self.x_column: x}, y=shares, n=counts)
        self.y_values.append(shares)
        areas = counts / self._largest_cell
        dots = marks.weighted_points(ax, self._positions(x, index), shares, areas, colour, theme.MARKERS[index])
        self.remarks["observed share"] = dots
        return dots

    @cached_property
    def _largest_cell(self) -> float:
        """The most observations that any group which is shown has at one value of x."""
        members = self.lines.groups.members
        shown = np.isin(members, self.lines.levels)
        return pd.Series(self.weights[shown]).groupby([members[shown], self.lines.x.values[shown]]).sum().max()

    def _draw_points(self, ax: Axes, own_rows: Array, x: Array, y: Array, colour: str, marker: str) -> Handles:
        sides = self.problem.censored_sides[own_rows]
        for side, (pointer, _unused) in CENSORED_MARKS.items():
            is_censored = sides == side
            if is_censored.any():
                self.remarks["censored"] = marks.open_points(ax, x[is_censored], y[is_censored], colour, pointer)
        exact = sides == 0
        if self.problem.weights is not None:
            areas = self.weights[own_rows[exact]] / self.weights.max()
            return marks.weighted_points(ax, x[exact], y[exact], areas, colour, marker)
        [dots] = marks.points(ax, x[exact], y[exact], colour, marker)
        dots.set(markersize=POINT_SIZE * getp(dots, "markersize"))
        return [dots]

    def _finish_axes(self, ax: Axes) -> None:
        """Set the shared limits and ticks. A wide band is cut off, so that it cannot squash the data."""
        lines = self.lines
        y_values = np.concatenate(self.y_values)
        margin = MARGIN * np.ptp(y_values)
        ax.set_ylim(y_values.min() - margin, y_values.max() + margin)
        ax.locator_params(nbins=6)
        if lines.x.is_factor:
            marks.name_ticks(
                ax.xaxis,
                np.arange(len(self.points)),
                [self.fit.level_label(self.lines.x.name, level) for level in self.points],
            )
            ax.set_xlim(-0.5, len(self.points) - 0.5)

    def _axis_labels(self) -> tuple[str, str]:
        lines = self.lines
        x_label = self.fit.column_label(lines.x.name)
        held = [name for name in lines.held if name not in lines.groups.grouping.columns]
        if len(held) > MOST_HELD_NAMED:
            x_label = _("{label} (at each group's typical values of the other predictors)", label=x_label)
        elif held:
            phrase = N_("{label} (at each group's typical {predictors})")
            if lines.groups.within.keys().isdisjoint(held):
                phrase = N_("{label} (at each group's own {predictors})")
            x_label = _(phrase, label=x_label, predictors=series(map(self.fit.column_label, held)))
        if lines.category:
            return x_label, f"P({self.fit.display_names.setting(self.problem.outcome, lines.category)})"
        return x_label, self.problem.per_unit(self.fit.mean_label)
