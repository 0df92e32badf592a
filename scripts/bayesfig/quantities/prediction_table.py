"""Summaries of a model's predictions, with a row for each row of a table."""

from hashlib import sha256
from typing import Literal

import numpy as np
import pandas as pd

from bayesfig.core.arrays import Array, Generator, some_draws
from bayesfig.data.table import Table
from bayesfig.quantities.fit import FittedModel
from bayesfig.stats import summaries

MOST_DRAWS = 20_000  # twice the default ESS, so more would add little
ROWS_AT_ONCE = 100  # which keeps each (draw, row) array to 16 MB
COLUMNS = ["mean", "median", "lower", "upper"]


def prediction_table(
    fit: FittedModel,
    table: Table,
    index: pd.Index,
    of: Literal["mean", "data"],
    rng: Generator,
    *,
    score: bool = False,
    original_scale: bool = False,
) -> pd.DataFrame:
    """Return the mean, median and interval of each row's expected outcome, or of its new observation.

    `index` names the rows. Unless its `score` is wanted, an outcome with categories has a row for the probability of
    each, and they are a further level of the index.
    """
    problem = fit.predicting
    problem.refuse_misspelt_groups(table)
    by_category = bool(problem.categories) and not score
    values = some_draws(fit.draws.flat, MOST_DRAWS)

    def predict(block: Table) -> Array:
        forecast = problem.at(block, original_scale=original_scale)
        if by_category:
            return forecast.probabilities(values).reshape(len(values), -1)
        if of == "mean":
            return forecast.expected(values)
        return forecast.simulated(values, rng)

    rows = []
    summarised: dict[bytes, list[float]] = {}  # Rows with the same predictors have the same draws.
    for start in range(0, len(table), ROWS_AT_ONCE):
        for draws in np.ascontiguousarray(predict(table.take(slice(start, start + ROWS_AT_ONCE))).T):
            key = sha256(draws).digest()
            if key not in summarised:
                marginal = summaries.of_draws("the prediction", draws)
                region = marginal.interval(fit.interval)
                summarised[key] = [marginal.mean, marginal.median, region.lower, region.upper]
            rows.append(summarised[key])
    if not by_category:
        return pd.DataFrame(rows, index, columns=COLUMNS, dtype=float)

    frame = pd.DataFrame(rows, index.repeat(len(problem.categories)), columns=COLUMNS, dtype=float)
    codes = np.tile(np.arange(len(problem.categories)), len(table))
    categories = pd.Categorical.from_codes(codes, pd.Index(problem.categories), ordered=problem.ordered)
    return frame.set_index(pd.Index(categories, name=problem.outcome), append=True)
