"""Models compared by how well they predict rows that they have not seen."""

from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from bayesfig.core.arrays import Generator
from bayesfig.core.errors import UserError, require, within
from bayesfig.core.spec import Name
from bayesfig.exhibits.inputs import Inputs
from bayesfig.quantities import common_scale
from bayesfig.stats.loo import MOST_REFITS, RELIABLE_K
from bayesfig.tables.base import TableExhibit
from bayesfig.tables.sheet import Column, Number, Sheet
from bayesfig.text.labels import Label, literal
from bayesfig.text.language import N_, _
from bayesfig.text.numbers import Rounded, localised

# The heading and the decimal places of each statistic.
COLUMNS = {
    "elpd": (N_("ELPD"), 1),
    "se": (N_("SE"), 1),
    "difference": (N_("Difference"), 1),
    "difference_se": (N_("SE of difference"), 1),
    "p_loo": (N_("Effective parameters"), 1),
    "refitted": (N_("Rows refitted"), 0),
    "unreliable": (N_("Rows unreliable"), 0),
}
# What each count of rows means. A count has a column, and this note, only if it is not zero for every model.
NOTES = {
    "refitted": N_(
        "A row that is too influential for importance sampling is scored by refitting the model without it."
    ),
    "unreliable": N_(
        "An unreliable row has a Pareto k above {limit} and no refit: either the refit failed, or the "
        "model had used its {refits}. That model's ELPD is probably too high."
    ),
}


class Loo(TableExhibit):
    """Models of the same rows, ranked by leave-one-out cross-validation.

    Rows are scored by Pareto-smoothed importance sampling, and by refitting where that is unreliable. A model of
    `log(y)` can be compared with one of `y`: its score is corrected by the Jacobian.
    """

    kind: Literal["loo"]
    models: list[Name] = Field(min_length=1, description="Regressions or proportions with the same outcome.")

    labels: dict[str, Label] = Field({}, description="What a reader calls each model; by default its name.")

    reads: ClassVar[str | None] = "loo"

    def check(self, inputs: Inputs) -> None:
        """Refuse models whose scores would not be of the same observations, or on the same scale."""
        problems = {name: inputs.model(name).problem for name in self.models}
        for name, problem in problems.items():
            if not problem.has_likelihood_by_row or problem.count < 2:
                raise UserError(f"'{name}' has no likelihood by row, so none can be left out", "models")
        for name in self.labels:
            require("model", name, self.models, "labels", name)
        with within("models"):
            common_scale.corrections(problems)

    def build(self, inputs: Inputs, rng: Generator) -> Sheet:
        """Return a row for each model, with the best first."""
        problems = {name: inputs.model(name).problem for name in self.models}
        corrections = common_scale.corrections(problems)
        scores = {}
        for name, problem in problems.items():
            own = inputs.results.cross_validation(name)
            scores[name] = own.assign(elpd=own["elpd"] + corrections.get(name, 0.0), weight=problem.frequencies)
        ranked = sorted(scores, key=lambda name: -scores[name]["elpd"] @ scores[name]["weight"])
        statistics = {name: _statistics(scores[name], best=scores[ranked[0]]) for name in ranked}

        labels = {name: literal(name) for name in ranked} | self.labels
        sheet = Sheet([Column.of(_("Model"), [labels[name] for name in ranked])])
        sheet.notes.append(_("A higher ELPD predicts better; differences are from the best model."))
        for name in corrections:
            outcome = literal(problems[name].outcome)
            sheet.notes.append(
                _(
                    "'{model}' predicts {outcome}; the Jacobian puts its ELPD on the original scale.",
                    model=labels[name],
                    outcome=outcome,
                )
            )
        for key, (heading, decimals) in COLUMNS.items():
            values = [statistics[name][key] for name in ranked]
            if key in NOTES:
                if not any(values):
                    continue
                sheet.notes.append(_(NOTES[key], limit=localised(str(RELIABLE_K)), refits=MOST_REFITS))
            sheet.columns.append(Column.of(_(heading), [Number(value, decimals) for value in values]))
        for name in ranked:
            facts = statistics[name].copy()
            for key, (_heading, decimals) in COLUMNS.items():
                facts[key] = Rounded.to(decimals, facts[key])
            sheet.state(name, facts)
        return sheet


def _statistics(scores: pd.DataFrame, best: pd.DataFrame) -> dict[str, float]:
    """Return one model's totals over the observations, and how it differs from the best model."""
    weights = scores["weight"]
    differences = scores["elpd"] - best["elpd"]
    return {
        "elpd": float(scores["elpd"] @ weights),
        "se": _error_of_sum(scores["elpd"], weights),
        "difference": float(differences @ weights),
        "difference_se": _error_of_sum(differences, weights),
        "p_loo": float(scores["p_loo"] @ weights),
        "refitted": int(np.count_nonzero(scores["refitted"])),
        "unreliable": int(np.count_nonzero(~scores["reliable"])),
    }


def _error_of_sum(terms: pd.Series, weights: pd.Series) -> float:
    departures = terms - np.average(terms, weights=weights)
    return float(np.sqrt(departures**2 @ weights))
