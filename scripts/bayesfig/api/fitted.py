"""What `fit` and `load` return."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from html import escape
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd
from pydantic import TypeAdapter

from bayesfig.api.arguments import Data, declared, named_tables, naming_the_key
from bayesfig.core.arrays import generator
from bayesfig.core.errors import UserError, require
from bayesfig.core.spec import Spec, listed
from bayesfig.data.table import Table
from bayesfig.exhibits.caveats import caveat
from bayesfig.models.base import prior_text
from bayesfig.models.derived_sets import Entries
from bayesfig.quantities import evidence, export, fitting, sensitivity
from bayesfig.quantities.derived.scenarios import require_original_scale
from bayesfig.quantities.evidence import MarginalLikelihood
from bayesfig.quantities.fit import FittedModel
from bayesfig.quantities.prediction_table import prediction_table
from bayesfig.text.numbers import number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS_SHOWN = 20


class _Derived(Spec):
    """The one key of a model that can be added to after it is fitted."""

    derived: Entries


@dataclass(frozen=True, eq=False, repr=False)
class Fit(FittedModel):
    """A fitted model. `draws[name]` is a parameter's draws, as (chain, draw), and `summary()` has a row for each."""

    table: Table | None
    seed: int
    index: pd.Index | None = field(default=None, kw_only=True)  # of the data, if they were given in memory

    def predict(
        self,
        new: pd.DataFrame | Mapping[str, Any] | None = None,
        *,
        of: Literal["mean", "data"] = "mean",
        outcome: str | None = None,
        score: bool = False,
        original_scale: bool = False,
    ) -> pd.DataFrame:
        """Return the mean, median, lower and upper end of the prediction for each new row.

        The prediction is of the expected outcome, or with `of="data"`, of a new observation. A row that names a
        fitted group gets that group's effect, and any other row the average over groups. The result has the index of
        `new`. Without new rows, it is for the fitted rows, with their data frame's index or their file's row numbers.

        An ordinal or categorical outcome gets the probability of each category, which is a further level of the index.
        With `score`, an ordinal one gets its score. With `original_scale`, an outcome such as log(y) is given as y.
        In a model of statements, `outcome` names another observed column, or a quantity such as `mu`.
        """
        with naming_the_key():
            require("value", of, ["mean", "data"], "of")
            problem = self.predicting.about(outcome)
            if score and not problem.ordered:
                raise UserError("only an ordinal outcome has scores", "score")
            if original_scale:
                require_original_scale(problem)
            table = problem.table
            index = pd.Index(table.row_numbers, name="row")
            if self.index is not None:
                index = self.index[table.row_numbers - 1]
            if new is not None:
                frame = pd.DataFrame(new)
                table = Table.of(frame, origin="the new rows")
                index = frame.index
            rng = generator(self.seed, "predict", self.name)
            return prediction_table(
                self.about(outcome), table, index, of, rng, score=score, original_scale=original_scale
            )

    def derive(self, derived: Mapping[str, Any], data_sets: Mapping[str, Data] | None = None) -> Self:
        """Return the fit with further derived quantities, given as under a model's `derived`. Nothing is refitted.

        `data_sets` holds, by name, any rows that they predict.
        """
        with naming_the_key():
            added = declared(TypeAdapter(_Derived), {"derived": derived}).derived
            for name in added.keys() & self.model.derived.keys():
                raise UserError(f"the fit has '{name}' already", "derived", name)
            model = self.model.model_copy(update={"derived": self.model.derived | added})
            tables = {**self.tables, **named_tables(data_sets or {}, self.seed)}
            extended = replace(self, model=model, tables=tables)
            extended.derivation.check()
            rng = generator(self.seed, "derive", self.name)
            return replace(extended, draws=fitting.derive_more(self.draws, extended.derivation, rng))

    def evidence(self) -> MarginalLikelihood:
        """Return the `log_evidence` of the outcome as the model writes it, its `mcse`, and the `method` that found it.

        The priors must be proper and written in the model.
        """
        with naming_the_key():
            evidence.check(self)
            return evidence.evidence_of(self, generator(self.seed, "evidence", self.name))

    def sensitivity(self, parameters: str | list[str] | None = None) -> pd.DataFrame:
        """Return each power-scaling sensitivity to the `prior` and the `likelihood`, and a `diagnosis`."""
        with naming_the_key():
            names = sensitivity.check(self, listed(parameters) if parameters else None, len(self.parameters))
            analysis = sensitivity.Sensitivity(self, sensitivity.log_densities(self))
            return analysis.diagnostics(names).rename_axis("parameter")

    def plot(self, kind: str, **keys: Any) -> "Figure":
        """Return a figure of any kind, given its config keys. It keeps its theme when it is shown or saved."""
        from bayesfig.api import plotting  # matplotlib takes longer to import than most models to fit.

        with naming_the_key():
            return plotting.draw(self, self.table, self.seed, {"kind": kind, **keys})

    def to_arviz(self) -> Any:
        """Return the groups of a draws file, as an InferenceData in ArviZ 0 and a DataTree in ArviZ 1."""
        return export.to_arviz(self.problem, self.draws, generator(self.seed, "export", self.name))

    def __repr__(self) -> str:
        return "\n".join([self._heading(), self._overview().to_string(), *self._footnotes()])

    def _repr_html_(self) -> str:
        heading = f"<p><strong>{escape(self._heading())}</strong></p>"
        footnotes = "".join(f"<p>{escape(note)}</p>" for note in self._footnotes())
        return heading + self._overview().to_html(border=0) + footnotes

    def _heading(self) -> str:
        _, chains, length = (self.draws.unthinned or self.draws).values.shape
        heading = f"Fit of a {self.model.kind} model"
        if hasattr(self.model, "formula"):
            heading += f", {'; '.join(listed(self.model.formula))}"
        if self.draws.about["rows_used"]:
            heading += f", to {self.draws.about['rows_used']:,} rows"
        return f"{heading} ({self.draws.about['method']}, {chains * length:,} draws)"

    def _shown(self) -> list[str]:
        """Return the scalars, and then as many members of the declared sets as there is room for."""
        names = dict.fromkeys([*self.select(None, MOST_ROWS_SHOWN), *self.derivation.set_of])
        return list(names)[:MOST_ROWS_SHOWN]

    def _overview(self) -> pd.DataFrame:
        """Return the summary's main columns as text, each row rounded to suit its spread."""
        rows = {}
        for name in self._shown():
            marginal = self.draws.marginal(name)
            summary = marginal.summary(self.interval)
            decimals = marginal.decimals(self.interval)
            pieces = marginal.interval(self.interval).pieces
            ends = [f"[{number(lower, decimals)}, {number(upper, decimals)}]" for lower, upper in pieces]
            rows[name] = {
                "mean": number(summary["mean"]),
                "sd": number(summary["sd"]),
                "median": number(summary["median"]),
                self.interval.label: " ".join(ends),
                "prior": prior_text(self.draws.about["priors"], name),
            }
        return pd.DataFrame.from_dict(rows, orient="index")

    def _footnotes(self) -> list[str]:
        notes = list(self.draws.about["notes"])
        if warning := caveat(self.draws.about["method"], self.draws):
            notes.insert(0, f"{warning}.")
        hidden = len(self.parameters) - len(self._shown())
        if hidden:
            notes.append(f"summary() has {hidden:,} more parameters.")
        return notes
