"""Identical rows as one row with a weight, which gives the same likelihood for less work."""

import numpy as np
import pandas as pd

from bayesfig.core.arrays import Array
from bayesfig.models.regression.linear_predictor import LinearPredictor
from bayesfig.models.regression.structure import Structure
from bayesfig.models.regression.terms.fixed import FixedEffects
from bayesfig.models.regression.terms.groups import GroupEffects
from bayesfig.models.regression.terms.smooth import Smooth

# A row with a weight costs more than one without, so rows are merged only if no more than this share of them is left.
MOST_LEFT = 0.7


def has_known_terms(structure: Structure) -> bool:
    """Return whether each term's effect is no more than its `matrix` and its `members` say."""
    for predictor in structure.predictors:
        if any(type(term) not in (FixedEffects, Smooth, GroupEffects) for term in predictor.terms):
            return False
    return True


def merge_rows(structure: Structure) -> Structure:
    """Return the regression with each set of identical rows as one, or unchanged if that would gain little."""
    if not has_known_terms(structure):
        return structure
    rows = structure.observations
    patterns = np.zeros(len(rows.y), int)
    most = MOST_LEFT * len(patterns)
    for column in _columns(structure):
        codes, values = pd.factorize(column, use_na_sentinel=False)
        if len(values) <= most:
            patterns, values = pd.factorize(patterns * len(values) + codes)
        if len(values) > most:
            return structure
    _, first_rows = np.unique(patterns, return_index=True)
    weights = None
    if rows.weights is not None:
        weights = rows.weights[:, 0]
    totals = np.bincount(patterns, weights).astype(float)
    return structure.take(first_rows).observing(weights=totals[:, None])


def _columns(structure: Structure) -> list[Array]:
    """Return everything that a row's likelihood depends on, each as (row,)."""
    rows = structure.observations
    columns = [column[:, 0] for column in (rows.y, rows.size, rows.censored) if column is not None]
    first, *others = structure.predictors
    of_eta = [rows.offset[:, 0], *_predictor_columns(first)]
    reads_eta = structure.family.informs_eta(rows.y[:, 0]) | ~rows.censored_on(0)
    if not reads_eta.all():  # A hurdle's zeros are alike whatever their eta.
        of_eta = [np.where(reads_eta, column, 0) for column in of_eta]
    columns += of_eta
    for predictor in others:
        columns += _predictor_columns(predictor)
    return columns


def _predictor_columns(predictor: LinearPredictor) -> list[Array]:
    columns: list[Array] = []
    for term in predictor.terms:
        assert isinstance(term, FixedEffects | Smooth | GroupEffects)
        columns.extend(term.matrix.T)
        if isinstance(term, GroupEffects):
            columns.append(term.members)
    return columns
