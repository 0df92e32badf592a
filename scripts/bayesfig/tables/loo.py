"""Models compared by how well they predict rows that they have not seen."""

from typing import Literal

import numpy as np
from pydantic import Field

from bayesfig.arrays import Array, Generator, spread, subsample
from bayesfig.errors import UserError
from bayesfig.inputs import Inputs
from bayesfig.spec import Name
from bayesfig.tables.base import Table
from bayesfig.tables.sheet import Column, Number, Sheet
from bayesfig.text import literal

DRAWS, MOST_ROWS, ROWS_AT_ONCE = 4_000, 20_000, 500
RELIABLE_K = 0.7
MOST_WEIGHT = 3  # times the mean; past this, a row's weights are smoothed


def leave_out(logs: Array) -> Array:
    """Each row's ELPD, Pareto k and effective number of parameters, from log-likelihoods as (row, draw).

    Smoothing is slow, and changes nothing for a row whose importance weights are all close to their mean, as with
    nearly every row of a large data set. Its k is given as 0.
    """
    least, most = logs.min(axis=1), logs.max(axis=1)
    mean_weight = np.exp(least[:, None] - logs).mean(axis=1)
    elpd, fitted = least - np.log(mean_weight), most + np.log(np.exp(logs - most[:, None]).mean(axis=1))
    uneven = np.flatnonzero(mean_weight < 1 / MOST_WEIGHT)
    tied = (logs[uneven] == least[uneven, None]).mean(axis=1) > 0.01  # as on a coarse grid, with no tail to smooth
    uneven = uneven[~tied]
    k = np.zeros(len(logs))
    if uneven.size:
        from arviz_stats.base import array_stats  # It takes a second to import.

        with np.errstate(all="ignore"):
            smoothed, shapes, _ = array_stats.loo(logs[uneven, None])
        failed = np.isnan(smoothed + shapes)  # where one draw holds nearly all the weight
        elpd[uneven], k[uneven] = np.where(failed, elpd[uneven], smoothed), np.where(failed, np.inf, shapes)
    return np.array([elpd, k, fitted - elpd])


def _pointwise(inputs: Inputs, model: str, rows: Array) -> Array:
    """Thinned this far, draws are independent."""
    problem, flat = inputs.problem(model), inputs.draws(model).flat
    values, results = flat[spread(len(flat), DRAWS)], []
    for start in range(0, len(rows), ROWS_AT_ONCE):
        logs = problem.log_likelihood(values, rows[start : start + ROWS_AT_ONCE])
        assert logs is not None
        results.append(leave_out(np.ascontiguousarray(logs.T)))
    return np.concatenate(results, axis=1)


class Loo(Table):
    """Models of the same rows, ranked by Pareto-smoothed leave-one-out cross-validation.

    Rows whose importance weights are all within three times their mean need no smoothing, and count as reliable.
    """

    kind: Literal["loo"]
    models: list[Name] = Field(min_length=1, description="Regressions or proportions with the same outcome.")

    def check(self, inputs: Inputs) -> None:
        first = inputs.problem(self.models[0])
        for name in self.models:
            problem = inputs.problem(name)
            if inputs.models[name].kind not in ("regression", "proportion") or problem.rows < 2:
                raise UserError(f"'{name}' has no likelihood by row, so none can be left out", "models")
            if not np.array_equal(problem.observed, first.observed):  # type: ignore[arg-type]
                raise UserError(f"'{name}' and '{self.models[0]}' differ in their outcome or their rows", "models")
        families = {getattr(inputs.models[name], "family", "") in ("gaussian", "student_t") for name in self.models}
        if len(families) > 1:
            raise UserError("a density cannot be compared with the probability of a count", "models")

    def build(self, inputs: Inputs, rng: Generator) -> Sheet:
        total = inputs.problem(self.models[0]).rows
        rows = subsample(total, MOST_ROWS)
        results = {name: _pointwise(inputs, name, rows) for name in self.models}
        ranked = sorted(results, key=lambda name: -results[name][0].sum())

        def estimate(terms: Array) -> tuple[float, float]:
            return total * terms.mean(), total * terms.std() / np.sqrt(len(terms))

        keys = {"elpd": "ELPD", "se": "SE", "difference": "Difference", "difference_se": "SE of difference"}
        keys |= {"p_loo": "Effective parameters", "unreliable": f"Rows with k > {RELIABLE_K}"}
        sheet = Sheet(
            [Column.of("Model", list(map(literal, ranked))), *(Column.of(heading, []) for heading in keys.values())]
        )
        for name in ranked:
            elpd, k, effective = results[name]
            values = [
                *estimate(elpd),
                *estimate(elpd - results[ranked[0]][0]),
                estimate(effective)[0],
                (k > RELIABLE_K).sum(),
            ]
            for column, key, value in zip(sheet.columns[1:], keys, values, strict=True):
                column.cells.append(Number(value, int(key != "unreliable")))
                sheet.facts[f"{name}.{key}"] = float(value)
        sheet.notes = ["A higher ELPD predicts better; differences are from the best model."]
        if len(rows) < total:
            sheet.notes.append(f"Scaled up from {len(rows):,} of the {total:,} rows, taken at random.")
        if any(sheet.facts[f"{name}.unreliable"] for name in ranked):
            sheet.notes.append(
                f"Where Pareto k is above {RELIABLE_K}, a row is too influential for its estimate to be trusted."
            )
        return sheet
