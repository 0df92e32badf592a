"""Drawing a regression's predictions through its data, against one predictor."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bayesfig.core.arrays import Array, some_draws
from bayesfig.figures.estimates import Band
from bayesfig.figures.posterior import fit_marks, fit_series
from bayesfig.figures.posterior.fit_data import FitData
from bayesfig.figures.posterior.fit_series import Choices, Series
from bayesfig.figures.strata import MOST_VALUES, short
from bayesfig.plotting import marks, scales, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.marks import Handles
from bayesfig.plotting.outlines import are_whole
from bayesfig.quantities.fit import BoundModel
from bayesfig.stats.summaries.marginal import interval_decimals
from bayesfig.text.labels import plain, series
from bayesfig.text.language import _, ngettext
from bayesfig.text.numbers import Rounded, separated

MOST_THICK_INTERVALS = 40  # More would touch.
MOST_WIDE_DASHES = 12
MOST_ROWS_ON_TOP = 300  # More points would bury the lines.
MOST_HELD_NAMED = 3  # More would not fit under the axis.
PRIOR_REACH = 1e4  # A prior's lines span many powers of ten. Four beyond the data are enough to judge it by.


class FitPlot:
    """Draws on one axes. `values` are the draws to predict from, as (draw, parameter).

    A `panel` shows only that stratum of `by`, and shares the canvas's legend with the others.
    """

    def __init__(
        self, canvas: Canvas, ax: Axes, model: BoundModel, choices: Choices, values: Array, panel: int | None = None
    ) -> None:
        self.canvas = canvas
        self.ax = ax
        self.model = model
        self.choices = choices
        self.values = values
        self.panel = panel
        self.problem = model.predicting
        self.x = self.problem.predictors[choices.x]
        self.series = fit_series.all_series(model, choices, values, panel)
        self.data = FitData(canvas, ax, self.problem, choices, len(self.series))

    def draw(self) -> None:
        """Draw each series's data and fit, and then the legend and the axes."""
        choices = self.choices
        bands = []
        if choices.show != "lines":
            bands = fit_series.bands(self.series, choices, self.values, self.canvas.interval, self.canvas.rng)
        for each in self.series:
            dots = []
            if choices.show_data:
                with self.canvas.layer("data"):
                    dots = self.data.draw(each)
            with self.canvas.layer("fit"):
                handles = self._draw_fit(each, bands)
            if len(self.series) > 1:
                self._key(self._series_label(each), [*dots, *handles])
                handles = []  # Each colour has its entry, so the entry for all of them is only words.
        for label, dots in self.data.keys.items():
            self._key(label, dots)
        self._label_axes()
        self._scale_axes()
        label = self._fit_label(bands)
        with self.canvas.layer("fit"):
            self._key(self._with_unseen(label), handles)
        if not self.panel:
            self._describe(label)
        with self.canvas.layer("fit"):
            fit_marks.draw(self.canvas, self.ax, self.problem, choices, self.series, self.values)

    def _describe(self, fit_label: str) -> None:
        x_label = self.model.column_label(self.choices.x)
        words = {"y": plain(self._y_label()), "x": plain(x_label), "fit": plain(fit_label)}
        if self.choices.show_data:
            self.canvas.describe(_("{y} against {x}: the data, with {fit}.", **words))
        else:
            self.canvas.describe(_("{y} against {x}: {fit}.", **words))

    def _lines_of(self, each: Series) -> Array:
        """Return the curves that are drawn as lines, as (line, point). A summary of them may need many more."""
        return some_draws(each.centres, self.choices.lines)

    def _draw_fit(self, each: Series, bands: list[Band]) -> Handles:
        if bands:
            return self._draw_band(each, bands[each.index])
        return self._draw_lines(each)

    def _key(self, label: str, handles: Handles) -> None:
        """Add a legend entry. With several colours the entries are many, and read best below a whole canvas."""
        if self.panel is None:
            self.canvas.key(self.ax, label, *handles)
        else:
            self.canvas.key(None, label, *handles)

    def _series_label(self, each: Series) -> str:
        if len(self.choices.categories) > 1 and each.index == 0:
            return f"{self.model.outcome_label}: {each.label}"
        return each.label

    def _draw_lines(self, each: Series) -> Handles:
        lines = self._lines_of(each)
        self.canvas.record_lines("line", "draw", each.points, lines, **each.tag)
        self.canvas.state({"lines": len(lines)})
        # The more lines there are, the fainter each is, so that their bundle is always about as dark.
        alpha = float(np.clip(2.2 / np.sqrt(len(lines) * len(self.series)), 0.08, 0.9))
        dashes = marks.dashes(each.index)
        style = {"color": each.colour, "linewidth": theme.line(0.55), "linestyle": dashes}
        if self.problem.rows > MOST_ROWS_ON_TOP:
            style["zorder"] = 5
        return marks.lines(self.ax, each.points, lines, alpha, **style)

    def _draw_band(self, each: Series, band: Band) -> Handles:
        self._report_band(each, band)
        x = self.data.positions(each.points, each)
        dashes = marks.dashes(each.index)
        if self.choices.show == "ribbon":
            ribbon = marks.ribbon(self.ax, x, band.lower, band.upper, each.colour)
            return [*ribbon, *self.ax.plot(x, band.centres, color=each.colour, linestyle=dashes, zorder=5)]
        style = marks.IntervalStyle(each.colour, strength=0.45, width=2.2, marker_size=2, marker_width=1.2, zorder=1)
        if not self.x.is_factor and self._are_crowded(each.points):
            style = replace(style, strength=0.7, width=0.4, marker="o", marker_size=0.45, marker_width=0)
        if self.x.is_factor:  # The data crowd round each level, so the interval goes on top.
            style = replace(style, strength=0.9, width=1.5, zorder=6)
            if len(x) * len(self.series) <= MOST_WIDE_DASHES:
                style = replace(style, marker_size=3)
        if self.x.is_factor and (self.choices.categories or self.problem.binary):
            style = replace(style, strength=1, width=0.9, marker_size=0.65, marker_width=0)
            style = replace(style, marker=marks.marker(each.index))
        if self.x.is_factor and len(self.series) > 1 and len(self.choices.categories) <= 1:
            # These lines are parallel unless the two predictors interact.
            self.ax.plot(x, band.centres, color=each.colour, linestyle=dashes, linewidth=theme.line(0.7), zorder=5)
        return marks.intervals(self.ax, x, band.centres, band.lower, band.upper, style)

    def _are_crowded(self, points: Array) -> bool:
        """Return whether any two intervals are so close that thick bars would touch."""
        if self.choices.log_x:
            points = np.log(points)
        return len(points) > 1 and MOST_THICK_INTERVALS * np.diff(points).min() < np.ptp(points)

    def _report_band(self, each: Series, band: Band) -> None:
        label = self.canvas.interval.label
        x = {self.data.x_column: each.points}
        self.canvas.record(label, **x, y=band.centres, lower=band.lower, upper=band.upper, **each.tag)
        if len(self.series) == 1:
            for end, at in (("first", 0), ("last", -1)):
                facts = {band.centre: band.centres[at], "lower": band.lower[at], "upper": band.upper[at]}
                decimals = interval_decimals(band.upper[at] - band.lower[at], len(self.values))
                self.canvas.state({name: Rounded.to(decimals, value) for name, value in facts.items()}, end)
        self.canvas.state({"interval": label})

    def _fit_label(self, bands: list[Band]) -> str:
        """Return the legend's words for the lines or the intervals, which say what centre and group they are of."""
        choices = self.choices
        label = self._bands_label(bands[0]) if bands else self._lines_label()
        unnamed = [name for name in self.problem.groupings if choices.by is None or name != choices.by.column]
        if not unnamed:
            return label
        groups = series(map(self.model.column_label, unnamed))
        if choices.of == "prediction":
            return _("{label} from a new {groups}", label=label, groups=groups)
        if choices.group == "typical":
            return _("{label} for a typical {groups}", label=label, groups=groups)
        if unnamed == ["row"]:
            return _("{label}, averaged over the rows' own effects", label=label)
        return _("{label}, averaged over the levels of {groups}", label=label, groups=groups)

    def _bands_label(self, band: Band) -> str:
        choices = self.choices
        interval = self.canvas.interval_label
        if choices.of == "prediction":
            label = _("{centre} and {interval} for new data", centre=_(band.centre), interval=interval)
        elif band.centre == choices.of:
            label = _("{centre} and {interval}", centre=_(band.centre), interval=interval)
        else:
            label = _("mean (median and {interval})", interval=interval)
        if choices.draws == "prior":
            return _("prior {label}", label=label)
        return label

    def _lines_label(self) -> str:
        choices = self.choices
        count = min(choices.lines, len(self.values))
        label = ngettext("{count} credible line", "{count} credible lines", count)
        if choices.draws == "prior":
            label = ngettext("{count} prior line", "{count} prior lines", count)
        is_skewed = self.problem.multiplicative and not self.problem.discrete
        if choices.of == "median":
            return _("{lines} of the median", lines=label)
        if choices.back_transform or is_skewed:
            return _("{lines} of the mean", lines=label)
        if self.problem.censored is not None:
            return _("{lines} of the uncensored mean", lines=label)
        return label

    def _with_unseen(self, label: str) -> str:
        """Return the label, with how many of a prior's lines never enter the axes."""
        if self.choices.show != "lines" or self.choices.draws != "prior":
            return label
        low, high = self.ax.get_ylim()
        lines = np.hstack([self._lines_of(each) for each in self.series])
        unseen = np.count_nonzero((lines.max(axis=1) < low) | (lines.min(axis=1) > high))
        if not unseen:
            return label
        return _("{label} ({count} out of sight)", label=label, count=unseen)

    def _y_label(self) -> str:
        model = self.model
        categories = self.choices.categories
        if len(categories) > 1:
            return _("Probability")
        if categories:
            return f"P({model.display_names.setting(self.problem.outcome, self.problem.categories[categories[0]])})"
        if self.choices.back_transform:
            return model.own_scale_label
        return self.problem.per_unit(model.mean_label)

    def _label_axes(self) -> None:
        x_label = self.model.column_label(self.choices.x)
        if self.choices.log_x:
            x_label = _("{label} (log scale)", label=x_label)
        held = self.series[0].curve.held
        if held:
            x_label += f"\n({_held_label(self.model, held)})"
        y_label = self._y_label()
        if self.choices.log_y:
            y_label = _("{label} (log scale)", label=y_label)
        self.ax.set(xlabel=x_label, ylabel=y_label)

    def _scale_axes(self) -> None:
        ax = self.ax
        choices = self.choices
        if choices.log_x:
            marks.log_axis(ax.xaxis)
        if choices.log_y:
            marks.log_axis(ax.yaxis)
        ax.autoscale_view()
        if self.x.is_factor:
            levels = self.x.levels
            marks.name_ticks(
                ax.xaxis, np.arange(len(levels)), [self.model.level_label(choices.x, level) for level in levels]
            )
            ax.set_xlim(-0.6, len(levels) - 0.4)
        elif not choices.at and not choices.log_x and len(self.x.levels) <= MOST_VALUES and are_whole(self.x.values):
            marks.whole_ticks(ax.xaxis)
        if choices.categories or self.problem.binary:
            ax.update_datalim([(0, 0)], updatex=False)
            ax.autoscale_view(scalex=False)
        if choices.draws == "prior":
            self._limit_prior()

    def _limit_prior(self) -> None:
        """Keep the data in sight, where a prior's lines span many powers of ten."""
        ax = self.ax
        y = self.data.y
        drawn = np.concatenate([y, *(self._lines_of(each).ravel() for each in self.series)])
        if self.choices.log_y:
            low = max(drawn.min(), y.min() / PRIOR_REACH)
            high = min(drawn.max(), y.max() * PRIOR_REACH)
            ax.set_ylim(low / 2, high * 2)
        elif fit_series.multiplies(self.problem, self.choices.back_transform):
            unit = 1.0
            if y.max() > 0:
                unit = 10 ** np.floor(np.log10(y[y > 0].min()))
            scales.log_axis_from_zero(ax, unit, min(ax.get_ylim()[1], PRIOR_REACH * max(y.max(), unit)))


def _held_label(model: BoundModel, held: dict[str, Any]) -> str:
    """Say where the other predictors are held."""
    if len(held) > MOST_HELD_NAMED:
        return _("other predictors at typical values")
    settings = []
    for name, value in held.items():
        if isinstance(value, float):
            settings.append(f"{model.column_label(name)} = {short(value)}")
        else:
            settings.append(model.display_names.setting(name, value))
    return _("at {settings}", settings=separated(*settings))
