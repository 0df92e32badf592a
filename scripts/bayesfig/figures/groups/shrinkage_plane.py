"""The shrinkage of two coefficients, such as intercepts and slopes, against each other."""

from itertools import product
from typing import Any

import numpy as np

from bayesfig.core.arrays import Array, subsample
from bayesfig.figures.groups import in_view
from bayesfig.figures.groups.point_names import name_points
from bayesfig.figures.groups.pooling import Pooling
from bayesfig.plotting import fonts, marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.text.labels import plain, series
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped, number, percent

MOST_SHOWN = 200  # More lines would hide one another.
MOST_NAMED = 24
WIDEST_NAME = 7  # ems; a longer name is wrapped
MOST_CENTRES = 4  # Groups that are pooled towards more places than this get no ellipses.
ELLIPSE_MASSES = (0.5, 0.9)


class PlanePlot:
    """Draws two of the coefficients, on the linear predictor's scale. Its estimates are (shown group, 2)."""

    def __init__(self, canvas: Canvas, pooling: Pooling, columns: list[int]) -> None:
        self.canvas = canvas
        self.ax = canvas.axes()
        self.pooling = pooling
        self.columns = columns
        self.groups = pooling.coefficients.varying
        self.levels = subsample(len(pooling.levels), MOST_SHOWN)

        coefficients = pooling.coefficients
        self.raw = pooling.raw.estimates[self.levels][:, columns]
        self.pooled = coefficients.pooled(pooling.means, self.levels)[0][:, columns]
        expected = coefficients.expected(pooling.means, pooling.levels)[0][:, columns]
        self.centres = np.unique(expected, axis=0)
        self.grand_mean = expected.mean(axis=0)

    def draw(self) -> None:
        """Draw the estimates, the population, the names and the legend, and record the numbers."""
        is_in_view = np.all(list(map(in_view.is_near, self.raw.T, self.pooled.T)), axis=0)
        self._draw_estimates(is_in_view)
        with self.canvas.layer("pooled"):
            self._draw_population()
        if len(self.levels) <= MOST_NAMED:
            self._name_groups(is_in_view)
        x_label, y_label = (self.pooling.scale(column, linear=True).label for column in self.columns)
        self._report(x_label, y_label)
        if len(self.levels) < len(self.pooling.levels):
            x_label = _(
                "{label}\n({shown} of {total} groups, at random)",
                label=x_label,
                shown=grouped(len(self.levels)),
                total=grouped(len(self.pooling.levels)),
            )
        self.ax.set(xlabel=x_label, ylabel=y_label)

    def _draw_estimates(self, is_in_view: Array) -> None:
        ax = self.ax
        # Marks have their full size up to 30 groups, and then shrink to keep apart.
        size = float(np.clip((len(self.levels) / 30) ** -0.3, 0.55, 1))
        ends = np.stack([self.raw, self.pooled], axis=1)
        with self.canvas.layer("pooled"):
            marks.segments(ax, ends, color=theme.tint(theme.ACCENT, 0.55 * size), linewidth=theme.line(0.55 * size))
        [rings] = marks.rings(ax, *self.raw[is_in_view].T)
        rings.set(markersize=theme.dot(1.2 * size), markeredgewidth=theme.line(0.6 * size), markerfacecolor=theme.PAPER)
        self.canvas.key(ax, in_view.raw_label(self.raw[:, 0], is_in_view), rings)
        with self.canvas.layer("pooled"):
            [dots] = ax.plot(*self.pooled.T, "o", color=theme.MAIN, markersize=theme.dot(1.1 * size), markeredgewidth=0)
            self.canvas.key(ax, _("pooled mean"), dots)
        ax.margins(0.05)

    def _draw_population(self) -> None:
        ax = self.ax
        has_few_centres = len(self.centres) <= MOST_CENTRES
        crosses = self.grand_mean[None]
        label = _("grand mean")
        if has_few_centres and len(self.centres) > 1:
            crosses = self.centres
            label = self.pooling.expected_label
        style: dict[str, Any] = {"markersize": theme.dot(2.6), "markeredgewidth": theme.line(1), "zorder": 5}
        self.canvas.key(ax, label, *ax.plot(*crosses.T, "+", color=theme.INK, **style))
        if not has_few_centres:
            return

        covariance = self.pooling.coefficients.covariance(self.pooling.means)
        root = np.linalg.cholesky(covariance[np.ix_(self.columns, self.columns)])
        angles = np.linspace(0, 2 * np.pi, 181)
        outline = np.column_stack([np.cos(angles), np.sin(angles)]) @ root.T
        radii = np.sqrt(-2 * np.log1p(-np.array(ELLIPSE_MASSES)))  # of a standard normal distribution in the plane
        for centre, radius in product(self.centres, radii):
            ellipse = centre + radius * outline
            handles = ax.plot(*ellipse.T, color=theme.FAINT, linewidth=theme.line(0.6), zorder=0.5)
        shares = series(map(percent, ELLIPSE_MASSES))
        self.canvas.key(ax, _("{shares} of groups", shares=shares), *handles)

    def _name_groups(self, is_in_view: Array) -> None:
        """Put each name by the raw estimate, or by the pooled one if there is no other."""
        grouping = self.groups.grouping
        whole = [self.pooling.fit.display_names.group(grouping.name, grouping.levels[level]) for level in self.levels]
        names = [fonts.wrap(name, theme.em(WIDEST_NAME), theme.em()) for name in whole]
        anchors = np.where(is_in_view[:, None], self.raw, self.pooled)
        along_lines = np.linspace(anchors, self.pooled, 3).reshape(-1, 2)
        name_points(self.canvas, self.ax, names, anchors, np.vstack([along_lines, self.grand_mean]))

    def _report(self, x_label: str, y_label: str) -> None:
        names = [self.groups.grouping.levels[level] for level in self.levels]
        x, y = self.grand_mean
        self.canvas.record("raw", group=names, n=self.groups.sizes[self.levels], x=self.raw[:, 0], y=self.raw[:, 1])
        self.canvas.record("pooled", group=names, x=self.pooled[:, 0], y=self.pooled[:, 1])
        self.canvas.record("grand mean", x=x, y=y)
        self.canvas.state({"x": x, "y": y}, "grand_mean")
        self.canvas.state({"groups": len(self.pooling.levels)})
        self.canvas.describe(
            _(
                "{y} against {x}: the raw and the pooled estimates of {count} groups, "
                "about a grand mean of {mean_y} and {mean_x}.",
                y=plain(y_label),
                x=plain(x_label),
                count=grouped(len(names)),
                mean_y=number(y),
                mean_x=number(x),
            )
        )
