"""A paper's table of estimates."""

from math import nan
from typing import Literal

from pydantic import Field

from bayesfig.core.arrays import Generator
from bayesfig.core.errors import UserError
from bayesfig.core.spec import Interval, Name, Texts
from bayesfig.exhibits.inputs import Inputs
from bayesfig.exhibits.listing import Listing, ScaleKey
from bayesfig.models.base import prior_text
from bayesfig.quantities.fitting import notes_in_language
from bayesfig.stats.summaries import Marginal
from bayesfig.tables.base import TableExhibit
from bayesfig.tables.cells import bracketed, excess_notes
from bayesfig.tables.sheet import Cell, Number, Sheet
from bayesfig.text.labels import literal
from bayesfig.text.language import ENGLISH, N_, _, current
from bayesfig.text.numbers import localised_text, number
from bayesfig.text.terms import interval_label

Statistic = Literal[
    "prior", "mean", "sd", "median", "mode", "interval", "above_zero", "ess_bulk", "ess_tail", "r_hat", "mcse_mean"
]
DEFAULT_COLUMNS: list[Statistic] = ["prior", "mean", "sd", "interval"]
RATIO_COLUMNS: list[Statistic] = ["median", "interval"]
# These would not agree with the log scale, on which a ratio is estimated.
NOT_OF_RATIOS = {"mean", "sd", "mode", "mcse_mean"}
HEADINGS = {
    "prior": N_("Prior"),
    "mean": N_("Mean"),
    "sd": N_("SD"),
    "median": N_("Median"),
    "mode": N_("Mode"),
    "above_zero": "P(> 0)",
    "ess_bulk": N_("Bulk ESS"),
    "ess_tail": N_("Tail ESS"),
    "r_hat": r"$\hat{R}$",
    "mcse_mean": N_("MCSE"),
}
# The places of the statistics that are not in the parameter's units. None leaves a number to its own.
DECIMALS = {"above_zero": None, "ess_bulk": 0, "ess_tail": 0, "r_hat": 3, "mcse_mean": None}
# The statistics that heavy tails can leave blank.
NEED_MOMENTS = {"mean", "sd", "mcse_mean"}


class Summary(TableExhibit):
    """A paper's table of estimates. Each row is rounded to suit its own uncertainty."""

    kind: Literal["summary"]
    model: Name = Field(description="The model.")
    parameters: Texts | None = Field(
        None, description="Names, a vector such as `1|site`, or a derived set. By default, all scalars."
    )
    scale: ScaleKey = "linear"
    columns: list[Statistic] = Field(
        DEFAULT_COLUMNS, min_length=1, description="In order. A ratio has its median and interval by default."
    )
    decimals: int | None = Field(None, ge=0, le=12, description="The same number of places in every row.")

    def check(self, inputs: Inputs) -> None:
        """Refuse a parameter that the model does not have, and a column that a ratio does not have."""
        listing = self._listing(inputs)
        for column in self._columns(listing):
            if listing.as_ratios and column in NOT_OF_RATIOS:
                raise UserError(f"a ratio has no `{column}` that agrees with its log's; use `median`", "columns")

    def build(self, inputs: Inputs, rng: Generator) -> Sheet:
        """Return a row for each parameter, with the model's own notes under them."""
        fit = inputs.fit(self.model)
        listing = self._listing(inputs)
        columns = self._columns(listing)
        interval = self.interval or inputs.interval
        about = fit.draws.about
        if current() is not ENGLISH:  # The draws file has these in English.
            about = {"notes": notes_in_language(fit.problem, about["notes"]), "priors": fit.problem.priors}
        rows = []
        notes = [fit.with_labels(note) for note in about["notes"]]
        statistics = {}
        for name in listing.names:
            marginal = listing.marginal(fit, name)
            statistics[name] = marginal.summary(interval) | fit.draws.diagnostics.get(name, {})
            statistics[name]["above_zero"] = marginal.share(marginal.probability(above=int(listing.as_ratios)))
            label = listing.label(name)
            prior = localised_text(prior_text(about["priors"], name))
            rows.append([label, *self._cells(columns, marginal, statistics[name], prior, interval)])
            if marginal.heavy_tails and NEED_MOMENTS.intersection(columns):
                median = number(statistics[name]["median"], self.decimals)
                notes.append(
                    _("{parameter}: {note} The median is {median}.", parameter=label, note=marginal.note, median=median)
                )
            if "mode" in columns and marginal.mode_note:
                notes.append(f"{label}: {marginal.mode_note}")
            notes += excess_notes(label, marginal, [interval])

        headings = {key: _(heading) for key, heading in HEADINGS.items()}
        headings |= {"name": listing.heading or _("Parameter"), "interval": interval_label(interval.label)}
        if listing.as_ratios:
            headings |= {
                "name": _("Parameter"),
                "median": listing.heading,
                "above_zero": "P(> 1)",
                "prior": _("Prior of the log"),
            }
            notes.append(_("Medians, with intervals found on the log scale."))
        sheet = Sheet.of_rows([headings[key] for key in ("name", *columns)], rows)
        sheet.notes = notes
        for name, values in statistics.items():
            if listing.as_ratios:
                values = {key: value for key, value in values.items() if key not in NOT_OF_RATIOS}
            sheet.state(name, values)
        sheet.facts["interval"] = interval.label
        return sheet

    def _listing(self, inputs: Inputs) -> Listing:
        return Listing.of(inputs.model(self.model), "parameters", self.parameters, self.scale)

    def _columns(self, listing: Listing) -> list[Statistic]:
        """Return the columns that were asked for, or those of the defaults that suit the rows."""
        if self.columns != DEFAULT_COLUMNS:
            return self.columns
        if listing.as_ratios:
            return RATIO_COLUMNS
        if listing.is_of_sets:
            return [column for column in self.columns if column != "prior"]
        return self.columns

    def _cells(
        self, columns: list[Statistic], marginal: Marginal, statistics: dict[str, float], prior: str, interval: Interval
    ) -> list[Cell]:
        """Return one parameter's cell in each of the columns."""
        decimals = self.decimals
        if decimals is None:
            decimals = marginal.decimals(interval)
        cells: list[Cell] = []
        for key in columns:
            if key == "prior":
                cells.append(literal(prior))
            elif key == "interval":
                cells.append(bracketed(marginal.interval(interval).pieces, decimals))
            else:
                cells.append(Number(statistics.get(key, nan), DECIMALS.get(key, self.decimals)))
        return cells
