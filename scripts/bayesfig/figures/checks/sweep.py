"""How a posterior moves across a sweep."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from pydantic import Field

from bayesfig.core.arrays import Array
from bayesfig.core.errors import require
from bayesfig.core.spec import Name, Texts
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import Figure
from bayesfig.figures.coding import key_coding
from bayesfig.figures.sizes import FULL_WIDTH, columns_for, rows_for
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.quantities.fit import BoundModel
from bayesfig.stats.summaries.marginal import interval_decimals
from bayesfig.studies.sweep import Sweep, setting_label
from bayesfig.text.labels import plain, series
from bayesfig.text.language import _
from bayesfig.text.numbers import Rounded, separated
from bayesfig.text.terms import interval_label

MOST_BY_DEFAULT = 12
MOST_ROWS = 30  # Past this many named values, a plot grows no taller.
MOST_SERIES = len(theme.MARKERS)  # More are drawn alike, as a cloud.
MOST_LARGE_DOTS = 40
MOST_SLOTS = 12  # With more values, the series lie over one another, each at its own value.
LOGARITHMIC_RATIO = 30  # Values that span this factor get a log axis.


class SweepFigure(Figure):
    """The posterior mean and interval of each parameter at each point of a sweep.

    If any posterior's tails are too heavy for a mean, medians are shown.
    """

    kind: Literal["sweep"]
    study: Name = Field(description="The sweep.")
    parameters: Texts | None = Field(None, description="By default, those that the sweep reports.")
    x: str | None = Field(None, description="The varied key along the axis; by default the one with most values.")

    def check(self, inputs: Inputs) -> None:
        """Refuse any other kind of study, and parameters or a key that the sweep does not have."""
        self._names(inputs)
        self._key(inputs.study(self.study, Sweep))

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of a plot for each parameter. Named values each need a row."""
        sweep = inputs.study(self.study, Sweep)
        count = len(self._names(inputs))
        key = self._key(sweep)
        values = len(sweep.vary[key])
        height = 2.5
        if not sweep.is_numeric(key) and values <= marks.MOST_NAMED:
            series = min(sweep.tasks // values, MOST_SERIES)
            row_height = max(0.26, 0.09 * series)
            height = 1.0 + min(values, MOST_ROWS) * row_height
        width = FULL_WIDTH if count > 1 else 4.8
        return width, height * rows_for(count) + 0.4

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw a plot for each parameter. Numbers run along its x axis, and names down its y axis."""
        sweep = inputs.study(self.study, Sweep)
        model = inputs.model(sweep.model)
        names = self._names(inputs)
        key = self._key(sweep)
        rows = inputs.study_rows(self.study)
        rows = rows[rows["parameter"].isin(names)]
        centre = "median" if rows["mean"].isna().any() else "mean"
        plot = _SweepPlot(canvas, sweep, model, key, centre, rows["interval"].iloc[0])

        columns = columns_for(len(names))
        axes = canvas.flow(len(names), columns, sharex=plot.is_numeric, sharey=not plot.is_numeric)
        for ax, name in zip(axes, names, strict=True):
            own = rows[rows["parameter"] == name]
            plot.draw(ax, own, model.parameter_label(name))
            canvas.record(plot.interval, **own[[*sorted(sweep.vary), "parameter", centre, "lower", "upper"]])
            decimals = interval_decimals((own["upper"] - own["lower"]).max(), own["ess_bulk"].min())
            extremes = {f"lowest_{centre}": own[centre].min(), f"highest_{centre}": own[centre].max()}
            canvas.state({fact: Rounded.to(decimals, value) for fact, value in extremes.items()}, name)
        if not plot.is_numeric:
            for ax in axes[:: canvas.columns]:
                ax.set_ylabel(plot.name(key))
        if not any(map(_can_change_coding, sweep.vary)):
            key_coding(canvas, model, names)
        canvas.describe(
            _(
                "The posterior {centre} and interval of {parameters}, as {key} varies.",
                centre=_(centre),
                parameters=plain(", ".join(map(model.parameter_label, names))),
                key=plain(plot.name(key)),
            )
        )

    def _names(self, inputs: Inputs) -> list[str]:
        reported = inputs.study(self.study, Sweep).names(inputs)
        for name in self.parameters or []:
            require("parameter of the sweep", name, reported, "parameters")
        return self.parameters or reported[:MOST_BY_DEFAULT]

    def _key(self, sweep: Sweep) -> str:
        if self.x:
            require("varied key", self.x, sweep.vary, "x")
            return self.x
        keys = [key for key in sorted(sweep.vary) if key != "seed"]
        return max(keys, key=lambda key: len(sweep.vary[key]), default="seed")


def _can_change_coding(key: str) -> bool:
    return key in ("success", "formula", "data.filter") or key.startswith("data.levels")


@dataclass
class _SweepPlot:
    """Draws one parameter against `key`, with a series for each combination of the other varied keys."""

    canvas: Canvas
    sweep: Sweep
    model: BoundModel
    key: str
    centre: str
    interval: str

    @property
    def values(self) -> list:
        """The values of the key along the axis."""
        if self.is_numeric:
            return sorted(self.sweep.vary[self.key])
        return self.sweep.vary[self.key]

    @property
    def others(self) -> list[str]:
        """The other keys that vary."""
        return [key for key in sorted(self.sweep.vary) if key != self.key]

    @property
    def series_count(self) -> int:
        """The number of combinations of the other keys."""
        return self.sweep.tasks // len(self.values)

    @property
    def is_numeric(self) -> bool:
        """Whether the values are numbers, which need no names."""
        return self.sweep.is_numeric(self.key)

    @property
    def has_slots(self) -> bool:
        """Whether each number has a named slot for its series. On a scale, they would seem to be at other values."""
        return self.is_numeric and self.series_count > 1 and len(self.values) <= MOST_SLOTS

    @property
    def is_logarithmic(self) -> bool:
        """Whether the values are positive, and span enough for a log axis."""
        return self.is_numeric and not self.has_slots and 0 < LOGARITHMIC_RATIO * min(self.values) <= max(self.values)

    def name(self, key: str) -> str:
        """Return the label of a varied key."""
        return self.sweep.key_label(key, self.model)

    def draw(self, ax: Axes, rows: pd.DataFrame, label: str) -> None:
        """Draw the study's rows for one parameter, which has this label."""
        is_cloud = self.series_count > MOST_SERIES
        handles: marks.Handles = []
        all_series = [((), rows)]
        if self.others:
            all_series = list(rows.groupby(self.others, sort=False))
        for index, (setting, own) in enumerate(all_series):
            positions = self._positions(own[self.key], index)
            ends = own["lower"], own["upper"]
            style = self._style(index, is_cloud)
            handles = marks.intervals(ax, positions, own[self.centre], *ends, style, horizontal=not self.is_numeric)
            if setting and not is_cloud:
                pairs = zip(self.others, setting, strict=True)
                settings = [f"{self.name(key)}: {setting_label(value)}" for key, value in pairs]
                self.canvas.key(None, separated(*settings), *handles)
        meaning = _("{centre} and {interval}", centre=_(self.centre), interval=interval_label(self.interval))
        if is_cloud:
            meaning = _("{label}, for each {keys}", label=meaning, keys=series(map(self.name, self.others)))
        elif self.others:
            handles = []  # Each series has its own entry.
        self.canvas.key(None, meaning, *handles)
        self._label(ax, label)

    def _positions(self, values: pd.Series, index: int) -> Array:
        """Return where a series's values lie along their axis. At each value, the series stand side by side."""
        if self.is_numeric and not self.has_slots:
            return values.to_numpy(float)
        off_centre = (index + 0.5) / self.series_count - 0.5
        return np.array([self.values.index(value) for value in values]) + 0.7 * off_centre

    def _style(self, index: int, is_cloud: bool) -> marks.IntervalStyle:
        if is_cloud:
            return marks.IntervalStyle(strength=0.2, width=0.4, marker="o", marker_size=0.4, marker_alpha=0.6, zorder=1)
        style = marks.IntervalStyle(f"C{index}", width=1.3, marker=theme.MARKERS[index], marker_size=1, zorder=1)
        if len(self.values) > MOST_LARGE_DOTS:
            return replace(style, marker_size=0.4, marker_alpha=0.6)
        return style

    def _label(self, ax: Axes, label: str) -> None:
        if self.is_numeric:
            ax.set(xlabel=self.name(self.key), ylabel=label)
        else:
            ax.set_xlabel(label)
            marks.name_ticks(ax.yaxis, np.arange(len(self.values)), [setting_label(value) for value in self.values])
            ax.set_ylim(len(self.values) - 0.5, -0.5)
        if self.has_slots:
            marks.name_ticks(ax.xaxis, np.arange(len(self.values)), [setting_label(value) for value in self.values])
            ax.set_xlim(-0.5, len(self.values) - 0.5)
        if self.is_logarithmic:
            marks.log_axis(ax.xaxis)
