"""Models compared by how probable each made the data before it saw them."""

from math import hypot
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from scipy.special import softmax

from bayesfig.core.arrays import Generator
from bayesfig.core.errors import UserError, require, within
from bayesfig.core.spec import Name, Positive
from bayesfig.exhibits.inputs import Inputs
from bayesfig.quantities import evidence, same_data
from bayesfig.tables.base import TableExhibit
from bayesfig.tables.sheet import Bar, Cell, Column, Number, Sheet
from bayesfig.text.labels import Label, literal, plain, series
from bayesfig.text.language import _
from bayesfig.text.numbers import Rounded, decimals_for, exponential, number

MOST_DECIMALS = 3  # of a log evidence
# Below this, the evidence itself is a power of ten that says less than its log does.
LEAST_LOG_SHOWN = -20
# A factor has three digits if the error of its log is below this, and else two.
ERROR_FOR_THREE_DIGITS = 0.005


class EvidenceTable(TableExhibit):
    """Models of the same data, with the evidence (marginal likelihood), Bayes factor and probability of each.

    The evidence is exact where it can be, and is otherwise found by bridge sampling. Every prior must be proper and
    written in the config, since a Bayes factor depends on its width.
    """

    kind: Literal["evidence"]
    models: list[Name] = Field(min_length=1, description="Models of any kind that observe the same data.")
    prior: list[Positive] | None = Field(None, description="A weight for each model; equal by default.")
    labels: dict[Name, Label] = Field({}, description="What a reader calls each model; by default its name.")

    reads: ClassVar[str | None] = "evidence"

    @model_validator(mode="after")
    def _has_one_of_each(self) -> Self:
        if len(set(self.models)) < len(self.models):
            raise UserError("a model is listed twice", "models")
        if self.prior is not None and len(self.prior) != len(self.models):
            raise UserError(f"give {len(self.models)} weights, one for each model, not {len(self.prior)}", "prior")
        for name in self.labels:
            require("model", name, self.models, "labels", name)
        return self

    def check(self, inputs: Inputs) -> None:
        """Refuse flat and default priors, and models of different data."""
        for position, name in enumerate(self.models):
            with within("models", position):
                evidence.check(inputs.model(name))
        with within("models"):
            self._log_jacobians(inputs)

    def _log_jacobians(self, inputs: Inputs) -> dict[str, float]:
        return same_data.log_jacobians({name: inputs.model(name).problem for name in self.models})

    def _label(self, name: str) -> str:
        return self.labels.get(name, literal(name))

    def _compared(self, inputs: Inputs) -> pd.DataFrame:
        """Return each model's evidence on the common scale, its probabilities, and its factor against the best."""
        rows = pd.DataFrame([inputs.results.evidence(name) for name in self.models], index=self.models)
        for name, log_jacobian in self._log_jacobians(inputs).items():
            rows.loc[name, "log_evidence"] += log_jacobian
        weights = np.array(self.prior or [1.0] * len(rows))
        rows["prior"] = weights / weights.sum()
        rows["probability"] = softmax(rows["log_evidence"] + np.log(weights))
        rows["log_factor"] = rows["log_evidence"] - rows["log_evidence"].max()
        return rows

    def build(self, inputs: Inputs, rng: Generator) -> Sheet:
        """Return a row for each model, in the order in which they are listed."""
        rows = self._compared(inputs)
        best = str(rows["log_evidence"].idxmax())
        sheet = Sheet(self._columns(rows, best), self._notes(rows, best, inputs))
        sheet.csv = rows[["log_evidence", "mcse", "probability"]].reset_index(names="model")
        sheet.facts["best"] = plain(self._label(best))
        sheet.facts["best.probability"] = float(rows["probability"][best])
        for name, row in rows.iterrows():
            facts = {key: float(row[key]) for key in ("log_evidence", "mcse", "probability", "log_factor")}
            for key in ("log_evidence", "log_factor"):
                facts[key] = Rounded.to(_decimals_of_logs(rows["mcse"]), facts[key])
            facts["factor"] = float(np.exp(row["log_factor"]))
            if row["log_evidence"] < np.log(np.finfo(float).max):
                facts["evidence"] = float(np.exp(row["log_evidence"]))
            sheet.state(str(name), facts)
            sheet.facts[f"{name}.method"] = row["method"]
        return sheet

    def _columns(self, rows: pd.DataFrame, best: str) -> list[Column]:
        logs = rows["log_evidence"]
        errors = rows["mcse"]
        decimals = _decimals_of_logs(errors)

        columns = [Column.of(_("Model"), map(self._label, self.models))]
        if self.prior:
            columns.append(Column.of(_("Prior probability"), [Number(share, MOST_DECIMALS) for share in rows["prior"]]))
        if not errors.any() and logs.abs().max() < -LEAST_LOG_SHOWN:
            columns.append(Column.of(_("Evidence"), map(Number, np.exp(logs))))
        columns.append(Column.of(_("Log evidence"), [Number(log, decimals) for log in logs]))
        if errors.any():
            columns.append(Column.of(_("Monte Carlo error"), [_error_cell(error) for error in errors]))
        factors: list[Cell] = []
        for name in self.models:
            if name == best:
                factors.append(Number(1))
            elif hypot(errors[name], errors[best]) < ERROR_FOR_THREE_DIGITS:
                factors.append(exponential(rows["log_factor"][name], 3))
            else:
                factors.append(exponential(rows["log_factor"][name], 2))
        columns.append(Column.of(_("Bayes factor"), factors))
        shares = rows["probability"]
        if len(shares) > 1:  # No model is ever ruled out, however a float rounds.
            shares = shares.clip(np.finfo(float).tiny, np.nextafter(1, 0))
        columns.append(Column.of(_("Probability"), map(Bar, shares)))
        return columns

    def _notes(self, rows: pd.DataFrame, best: str, inputs: Inputs) -> list[str]:
        notes = [_("A Bayes factor is a model's evidence over the greatest, that of {model}.", model=self._label(best))]
        if self.prior:
            notes.append(_("The probabilities take one of these models to be true."))
        else:
            notes.append(_("The probabilities take one of these models to be true, each equally probable at first."))
        bridged = [self._label(str(name)) for name in rows.index[rows["method"] == "bridge"]]
        if bridged:
            notes.append(_("Found by bridge sampling: {models}.", models=series(bridged)))
        for name in self._log_jacobians(inputs):
            outcome = literal(inputs.model(name).problem.outcome)
            phrase = _(
                "{model} is a model of {outcome}; the Jacobian puts its evidence on the original scale.",
                model=self._label(name),
                outcome=outcome,
            )
            notes.append(phrase)
        if any(inputs.models[name].kind == "custom" for name in self.models):
            notes.append(_("A custom model's function is taken to be its log likelihood, with every constant."))
        return notes


def _decimals_of_logs(errors: pd.Series) -> int:
    """Return the places that the greatest Monte Carlo error leaves to a log evidence."""
    if not errors.any():
        return MOST_DECIMALS
    return min(decimals_for(errors.max(), 1), MOST_DECIMALS)


def _error_cell(error: float) -> Cell:
    """Return an error to one significant digit. One that is not zero is never rounded to it."""
    if not error:
        return number(0)
    return Number(error, decimals_for(error, 1))
