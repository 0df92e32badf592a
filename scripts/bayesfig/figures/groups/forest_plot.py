"""Drawing a meta-analysis. Rows have places, which run down the page."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.figures import rows
from bayesfig.figures.estimates import Band
from bayesfig.figures.groups import in_view
from bayesfig.figures.groups.studies import Studies
from bayesfig.plotting import marks, theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.text.labels import plain, series
from bayesfig.text.language import N_, _
from bayesfig.text.numbers import bracketed, decimals_for, grouped, localised, number

MOST_NAMED = 60  # More rows would not fit on a page.
MOST_SHOWN = 240  # without names. More lines would run together.
UNNAMED_ROWS = 20  # Studies without names share the height of this many rows.
NEW_STUDY = N_("New study")
NEW_STUDIES = 10  # for each draw, which steadies the ends of their interval
GAP = 0.5  # rows, before the overall effect and between sections
DODGE = 0.17  # rows, by which the observed effect lies above the middle of its row, and the pooled one below
DIAMOND_HEIGHT = 0.36
ROW_HEIGHT = 0.2  # inches
NARROWEST = 5.0  # book inches. On a narrower page, the names and numbers stand over their rows.
FLATTENED = 0.45  # The marks then keep to this share of their usual part of a row.
SQUARE_SIZES = (0.55, 1.6)  # of the least and the most precise study, as multiples of the theme's marker
MARGIN = 0.05  # of the axis, at each end
DIGITS = 2  # of a typical interval's half width


@dataclass(frozen=True)
class Section:
    """Studies that share an overall effect, which is at the mean of their `moderators`."""

    heading: str
    key: str  # before its numbers' names
    studies: Array
    moderators: list[str]


def are_named(sections: list[Section]) -> bool:
    """Return whether the studies are few enough to have a named row each."""
    return sum(len(section.studies) for section in sections) <= MOST_NAMED


def height_in_rows(sections: list[Section]) -> float:
    """Return the height of the plot."""
    studies = UNNAMED_ROWS
    if are_named(sections):
        studies = sum(len(section.studies) for section in sections)
    return studies + sum(2 + 2 * GAP + bool(section.heading) for section in sections)


@dataclass(frozen=True)
class Effects:
    """Centres with their intervals, at their places. Each array is (row,)."""

    places: Array
    centres: Array
    lower: Array
    upper: Array

    def exponentiated(self) -> Self:
        """Return them as ratios. The interval is still that of the logs."""
        return replace(self, centres=np.exp(self.centres), lower=np.exp(self.lower), upper=np.exp(self.upper))

    def texts(self, decimals: int) -> dict[float, str]:
        """Return the numbers by place, with a dash where there are none."""
        texts = {}
        for place, *values in zip(self.places, self.centres, self.lower, self.upper, strict=True):
            centre, lower, upper = (number(value, decimals) for value in values)
            texts[place] = centre or "–"
            if lower:
                texts[place] += f" {bracketed(lower, upper)}"
        return texts


class ForestPlot:
    """Draws the studies, which have these `names`, section by section."""

    def __init__(self, canvas: Canvas, studies: Studies, names: list[str], is_ratio: bool) -> None:
        self.canvas = canvas
        [[self.ax]] = canvas.grid(1, 1)  # Its legend goes beneath, clear of the columns' headings.
        self.studies = studies
        self.names = names
        self.is_ratio = is_ratio
        self.observed = studies.observed(canvas.interval.mass)
        self.observed_label = _("{mass}% CI", mass=localised(f"{100 * canvas.interval.mass:.10g}"))
        self.drawn: dict[str, list[Effects]] = {}  # by their layer of the CSV
        self.place = 0.0  # of the next row
        self.labels: dict[float, str] = {}
        self.bold: list[float] = []
        self.is_narrow = canvas.width < NARROWEST
        self.flattening = FLATTENED if self.is_narrow else 1
        self.columns: dict[str, list[Effects]] = {N_("Observed"): [], N_("Pooled"): []}

    def draw(self, sections: list[Section], sort: bool) -> None:
        """Draw each section, and then the names, the numbers and the axis."""
        is_named = are_named(sections)
        shown = 0
        for section in sections:
            if section.heading:
                self._add_label(section.heading, bold=True)
            studies = section.studies
            if sort or not is_named:
                studies = studies[np.argsort(self.observed[0, studies], kind="stable")]
            if is_named:
                self._draw_named(studies)
            else:
                share = len(studies) / len(self.names)
                studies = in_view.evenly(studies, max(1, round(MOST_SHOWN * share)))
                self._draw_unnamed(studies, UNNAMED_ROWS * share, len(section.studies))
            shown += len(studies)
            self._draw_summary(section)
        if shown < len(self.names):
            self.canvas.key(
                None,
                _(
                    "{shown} of {total} studies, evenly spaced in their order",
                    shown=grouped(shown),
                    total=grouped(len(self.names)),
                ),
            )
        self._finish(sections[0].moderators)

    def mark(self, value: float | None) -> None:
        """Draw a line at a value, or else at no effect if that lies inside the axis."""
        if value is None:
            value = float(self.is_ratio)
            lowest, highest = np.clip(self.ax.dataLim.intervalx, *self.ax.get_xlim())
            if not lowest < value < highest:
                return
        self.ax.axvline(value, color=theme.GREY, linewidth=theme.line(0.5), zorder=0)

    def _add_label(self, label: str, bold: bool = False) -> Array:
        """Name the next row, and return its place as (1,)."""
        if bold:
            self.bold.append(self.place)
        self.labels[self.place] = label
        self.place += 1
        return np.array([self.place - 1])

    def _scaled(self, effects: Effects, layer: str, names: list[str]) -> Effects:
        """Return effects as they are shown, and record them."""
        if self.is_ratio:
            effects = effects.exponentiated()
        self.drawn.setdefault(layer, []).append(effects)
        self.canvas.record(
            layer, study=list(map(plain, names)), x=effects.centres, lower=effects.lower, upper=effects.upper
        )
        return effects

    def _summarised(self, places: Array, draws: Array, layer: str, names: list[str]) -> Effects:
        band = Band.of(self.studies.shown(draws), self.canvas.interval)
        return self._scaled(Effects(places, band.medians, band.lower, band.upper), layer, names)

    def _effects(self, studies: Array, places: Array) -> tuple[Effects, Effects]:
        names = [self.names[study] for study in studies]
        observed = self._scaled(Effects(places, *self.observed[:, studies]), "observed", names)
        return observed, self._summarised(places, self.studies.pooled(studies), "pooled", names)

    def _draw_named(self, studies: Array) -> None:
        places = np.concatenate([self._add_label(self.names[study]) for study in studies])
        observed, pooled = self._effects(studies, places)
        self.columns["Observed"].append(observed)
        if self.studies.vary:
            self.columns["Pooled"].append(pooled)
            self._draw_squares(studies, observed, places - DODGE * self.flattening)
            style = marks.IntervalStyle(strength=0.7, width=1.2, marker="o", marker_size=0.9)
            self._draw_pooled(replace(pooled, places=places + DODGE * self.flattening), style)
        else:
            self._draw_squares(studies, observed, places)

    def _draw_squares(self, studies: Array, observed: Effects, places: Array) -> None:
        """Draw observed effects with areas in proportion to their precision, down to the least that can be seen."""
        smallest, largest = SQUARE_SIZES
        sides = np.fmax(largest * np.fmin.reduce(self.studies.errors) / self.studies.errors[studies], smallest)
        areas = np.square(sides * theme.dot())
        self.ax.scatter(observed.centres, places, areas, theme.INK, marker="s", linewidths=0, zorder=3)
        self.ax.hlines(places, observed.lower, observed.upper, theme.INK, linewidth=theme.line(0.5))
        sample = self.ax.plot([], [], "s-", color=theme.INK, linewidth=theme.line(0.5), markersize=theme.dot(0.9))
        self.canvas.key(None, _("observed, with {interval}", interval=self.observed_label), *sample)

    def _draw_unnamed(self, studies: Array, height: float, total: int) -> None:
        places = self.place - 0.5 + height * (np.arange(len(studies)) + 0.5) / len(studies)
        self.labels[float(places.mean())] = _("{count} studies", count=grouped(total))
        self.place += height
        observed, pooled = self._effects(studies, places)
        width = min(0.6, 6 * height / len(studies))
        style = marks.IntervalStyle(theme.INK, 0.25, width, marker="o", marker_size=0.4, marker_width=0, zorder=1)
        handles = marks.intervals(
            self.ax, places, observed.centres, observed.lower, observed.upper, style, horizontal=True
        )
        self.canvas.key(None, _("observed, with {interval}", interval=self.observed_label), *handles)
        if self.studies.vary:
            self._draw_pooled(pooled, replace(style, colour=theme.MAIN, strength=0.45, zorder=1.5))

    def _draw_pooled(self, pooled: Effects, style: marks.IntervalStyle) -> None:
        ends = (pooled.centres, pooled.lower, pooled.upper)
        handles = marks.intervals(self.ax, pooled.places, *ends, style, horizontal=True)
        self.canvas.key(
            None, _("pooled {centre} and {interval}", centre=_("median"), interval=self.canvas.interval_label), *handles
        )

    def _draw_summary(self, section: Section) -> None:
        """Draw the overall effect as a diamond, and under it the interval of a new study's true effect."""
        top = self.place - 0.5 - self._height_of(section)
        self.place += GAP
        draws = self.studies.overall(section.studies)[:, None]
        overall = self._summarised(
            self._add_label(_("Overall"), bold=not section.heading), draws, "overall", [section.key]
        )
        [place], [centre], [lower], [upper] = overall.places, overall.centres, overall.lower, overall.upper
        corners = place + DIAMOND_HEIGHT * self.flattening * np.array([0, 1, 0, -1])
        self.ax.fill([lower, centre, upper, centre], corners, color=theme.MAIN, linewidth=0, zorder=3)
        self.ax.vlines(centre, top, place, theme.MAIN, linestyle=theme.DASHES[2], linewidth=theme.line(0.6), zorder=0.5)
        self._state(overall, section, "overall")

        if self.studies.vary:
            deviations = [self.studies.draw_new(self.canvas.rng) for _unused in range(NEW_STUDIES)]
            draws = (draws.T + deviations).reshape(-1, 1)
            new = self._summarised(self._add_label(_(NEW_STUDY)), draws, "prediction", [section.key])
            style = marks.IntervalStyle(theme.ACCENT, strength=0.7, width=2.4, marker="|", marker_width=0.9)
            handles = marks.intervals(self.ax, new.places, new.centres, new.lower, new.upper, style, horizontal=True)
            self.canvas.key(None, _("prediction interval"), handles[0])
            self._state(new, section, "prediction")
        self.place += GAP

    def _height_of(self, section: Section) -> float:
        if len(self.names) <= MOST_NAMED:
            return len(section.studies)
        return UNNAMED_ROWS * len(section.studies) / len(self.names)

    def _state(self, effects: Effects, section: Section, name: str) -> None:
        self.columns["Pooled"].append(effects)
        [centre], [lower], [upper] = effects.centres, effects.lower, effects.upper
        self.canvas.state({"median": centre, "lower": lower, "upper": upper}, f"{section.key}.{name}".lstrip("."))
        printed = {"overall": _("Overall"), "prediction": _("Prediction")}
        subject = f"{plain(section.heading)} {printed[name]}".strip()
        self.canvas.describe(
            _(
                "{subject}: {centre}, from {lower} to {upper}.",
                subject=subject,
                centre=number(centre),
                lower=number(lower),
                upper=number(upper),
            )
        )

    def _limit_axis(self) -> None:
        """Cut off any observed interval that would squash all the others, and end it in an arrowhead."""
        axis = self.ax.xaxis.get_transform()
        ends = {}
        for layer, parts in self.drawn.items():
            ends[layer] = axis.transform(np.concatenate([np.r_[each.lower, each.upper] for each in parts]))
        observed = ends.pop("observed")
        extent = np.array(in_view.extent(observed, np.concatenate(list(ends.values()))))
        lowest, highest = axis.inverted().transform(extent + MARGIN * (extent - extent[::-1]))
        self.ax.set_xlim(lowest, highest)
        style: dict[str, Any] = {"color": theme.INK, "markersize": theme.dot(0.7), "clip_on": False}
        for each in self.columns["Observed"]:
            for end, marker, is_cut in ((lowest, "<", each.lower < lowest), (highest, ">", each.upper > highest)):
                places = each.places[is_cut] - DODGE * self.flattening * self.studies.vary
                self.ax.plot(np.full(len(places), end), places, marker, in_layout=False, **style)

    def _finish(self, moderators: list[str]) -> None:
        ax = self.ax
        widths = np.concatenate([each.upper - each.lower for each in self.columns["Pooled"]])
        decimals = max(0, decimals_for(float(np.median(widths)) / 2, DIGITS))
        columns: dict[str, dict[float, str]] = {}
        for heading, parts in self.columns.items():
            for effects in parts:
                columns.setdefault(_(heading), {}).update(effects.texts(decimals))
        words = rows.Rows(self.labels, columns, self.bold)
        words.write(self.canvas, ax, above=self.is_narrow, row_height=ROW_HEIGHT)
        ax.set_ylim(top=min(ax.get_ylim()[1], -0.7))  # Studies without names begin above their label.

        label = self.studies.label
        if self.is_ratio:
            marks.log_axis(ax.xaxis)
            label = self.studies.ratio_label
        self._limit_axis()
        if moderators:
            label = _(
                "{label}\n(overall at the studies' mean {moderators})", label=label, moderators=series(moderators)
            )
        ax.set_xlabel(label)
