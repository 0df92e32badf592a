"""Tables of a sweep and of a calibration."""

import re
from typing import Literal

import pandas as pd
from pydantic import Field

from bayesfig.core.arrays import Generator
from bayesfig.core.spec import Name
from bayesfig.exhibits.inputs import Inputs
from bayesfig.stats.summaries.marginal import Pieces, interval_decimals
from bayesfig.studies.calibration import Calibration
from bayesfig.studies.sweep import Sweep, setting_label
from bayesfig.studies.verdict import FALSE_ALARMS, Verdict, quantity_label
from bayesfig.tables.base import TableExhibit
from bayesfig.tables.cells import bracketed, decimals_to_show, number_cells, outcome_notes
from bayesfig.tables.sheet import Cell, Column, Number, Sheet
from bayesfig.text.labels import series
from bayesfig.text.language import _
from bayesfig.text.numbers import MOST_DIGITS, grouped, localised
from bayesfig.text.terms import interval_label

# Where there is no sd to round by, an interval is taken to be this many sds wide.
INTERVAL_SDS = 4
P_VALUE_DECIMALS = 4


class SweepTable(TableExhibit):
    """The mean, sd and interval of each parameter at each point of a sweep."""

    kind: Literal["sweep"]
    study: Name = Field(description="The sweep.")

    def check(self, inputs: Inputs) -> None:
        """Refuse a study that is not a sweep."""
        inputs.study(self.study, Sweep)

    def build(self, inputs: Inputs, rng: Generator) -> Sheet:
        """Return each parameter's rows together. If any mean is missing, the medians are given too."""
        sweep = inputs.study(self.study, Sweep)
        bound = inputs.model(sweep.model)
        order = {name: position for position, name in enumerate(sweep.names(inputs))}
        rows = inputs.study_rows(self.study)
        rows = rows.sort_values("parameter", key=lambda names: names.map(order), kind="stable")
        decimals_by_name = {name: _decimals(own) for name, own in rows.groupby("parameter")}
        decimals = [decimals_by_name[name] for name in rows["parameter"]]
        widths = rows["upper"] - rows["lower"]
        end_decimals = map(_end_decimals, decimals, widths, rows["ess_bulk"])

        columns = [Column.of(_("Parameter"), [bound.parameter_label(name) for name in rows["parameter"]])]
        for key in sorted(sweep.vary):
            columns.append(Column.of(sweep.key_label(key, bound), _setting_cells(rows[key])))
        headings = {"mean": _("Mean"), "sd": _("SD")}
        if rows["mean"].isna().any():
            headings["median"] = _("Median")
        for key, heading in headings.items():
            columns.append(Column.of(heading, map(Number, rows[key], decimals)))
        intervals = map(bracketed, rows["pieces"].map(_read_pieces), end_decimals)
        columns.append(Column.of(interval_label(rows["interval"].iloc[0]), intervals))

        notes = []
        if "success" not in sweep.vary:
            notes += outcome_notes(bound)
        if rows["rows_dropped"].any():
            notes.append(
                _(
                    "Rows with missing values were left out: up to {count} in a fit.",
                    count=grouped(rows["rows_dropped"].max()),
                )
            )
        heavy = [bound.parameter_label(name) for name in rows.loc[rows["sd"].isna(), "parameter"].unique()]
        if heavy:
            notes.append(
                _(
                    "Where a mean or an sd is blank, the tails of {parameters} are too heavy for one.",
                    parameters=series(heavy),
                )
            )
        return Sheet(columns, notes, {"fits": sweep.tasks})


def _decimals(rows: pd.DataFrame) -> int | None:
    """Return the places for one parameter's rows: two digits of its typical sd, and at least one of its least."""
    spreads = rows["sd"].fillna((rows["upper"] - rows["lower"]) / INTERVAL_SDS)
    wanted = [decimals_to_show(spreads.median(), 2), decimals_to_show(spreads.min(), 1)]
    return max((decimals for decimals in wanted if decimals is not None), default=None)


def _end_decimals(wanted: int | None, width: float, ess: float) -> int | None:
    """Return the places of a row, or fewer for the ends of its interval if their Monte Carlo error is too great."""
    supported = interval_decimals(width, ess, digits=MOST_DIGITS)
    if wanted is None or supported is None:
        return wanted
    return min(wanted, supported)


def _read_pieces(written: str) -> Pieces:
    return [(float(lower), float(upper)) for lower, upper in re.findall(r"\[(\S+), (\S+)\]", written)]


def _setting_cells(settings: pd.Series) -> list[Cell]:
    if pd.api.types.is_numeric_dtype(settings):
        return number_cells(settings.to_numpy())
    return [setting_label(setting) for setting in settings]


class CalibrationTable(TableExhibit):
    """For each quantity of a calibration, whether its ranks are uniform."""

    kind: Literal["calibration"]
    study: Name = Field(description="The calibration.")

    def check(self, inputs: Inputs) -> None:
        """Refuse a study that is not a calibration."""
        inputs.study(self.study, Calibration)

    def build(self, inputs: Inputs, rng: Generator) -> Sheet:
        """Return a row for each quantity, with the verdict under them."""
        bound = inputs.model(inputs.study(self.study, Calibration).model)
        verdict = Verdict(inputs.study_rows(self.study))
        rows: list[list[Cell]] = []
        for name, p_value in verdict.p_values.items():
            if not verdict.fits:
                finding = _("none")
            elif verdict.holds(name):
                finding = _("uniform")
            else:
                finding = _("not uniform")
            rows.append([quantity_label(bound, name), Number(p_value, P_VALUE_DECIMALS), finding])

        sheet = Sheet.of_rows([_("Quantity"), _("p-value"), _("Ranks")], rows)
        sheet.notes.append(verdict.sentence(bound))
        sheet.notes.append(
            _(
                "A quantity fails if its p-value is below {level} / {count}.",
                level=localised(f"{FALSE_ALARMS:g}"),
                count=len(rows),
            )
        )
        sheet.facts |= verdict.facts
        return sheet
