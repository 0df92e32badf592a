"""Finding out, before sampling, whether the data leave any noise for a residual scale such as sigma to measure.

Each function takes a regression without weights, in which a row that occurs more than once is repeated.
"""

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.models.regression import least_squares
from bayesfig.models.regression.linear_predictor import LinearPredictor
from bayesfig.models.regression.structure import Structure
from bayesfig.text.language import _

# Residuals this much shorter than the outcome are rounding error.
EXACT_FIT = 1e-14
# A prior of a log scale whose quartiles are further apart than this makes a funnel that no sampler can follow.
VAGUE_RANGE = 2.0
# With this share of the rows at one value, ties are what a heavy-tailed fit collapses on.
MANY_TIES = 0.2


def measured_rows(structure: Structure) -> Array:
    """Return a mask of the rows whose outcome is seen, and is the linear predictor plus noise, as (row,)."""
    rows = structure.observations
    return rows.censored_on(0) & structure.family.informs_eta(rows.y[:, 0])


def refuse_exact_fit(structure: Structure, outcome: str) -> None:
    """Refuse a residual scale that would pile up at zero, or a shape at infinity. `outcome` is the outcome's name."""
    parameter = structure.family.noise_parameter
    if parameter is None:
        return
    scale = parameter.name
    is_predicted = any(predictor.parameter == scale for predictor in structure.predictors)
    can_vanish = scale in structure.distributions and parameter.noiseless in structure.distributions[scale].bounds
    informs = structure.family.informs_eta(structure.observations.y[:, 0])
    if not (is_predicted or can_vanish) or not informs.any():
        return
    if not informs.all():
        structure = structure.take(np.flatnonzero(informs))

    consequence = f"which leaves {scale} no posterior"
    if _columns_give_exactly(structure) or _gives_seen_rows_exactly(structure):
        raise UserError(f"the predictors give '{outcome}' exactly, {consequence}", "formula")
    for term in structure.pooled:
        if term.gives_exactly(structure.linked[:, 0]):
            raise UserError(f"({term.variable}) gives '{outcome}' exactly, {consequence}", "formula")
    for predictor in structure.predictors[1:]:
        if predictor.parameter == scale:
            _refuse_exact_cells(structure, predictor, outcome)


def _gives_seen_rows_exactly(structure: Structure) -> bool:
    """Return whether the columns give every outcome that is seen, and put each censored one beyond its limit."""
    sides = structure.observations.censored
    is_seen = structure.observations.censored_on(0)
    if sides is None or not is_seen.any():
        return False
    seen = structure.take(np.flatnonzero(is_seen))
    fitted = structure.fixed.matrix @ least_squares.fit(seen.root)
    passes = sides[:, 0] * (fitted - structure.linked[:, 0]) >= 0
    return bool(passes.all()) and _columns_give_exactly(seen)


def _refuse_exact_cells(structure: Structure, predictor: LinearPredictor, outcome: str) -> None:
    """Refuse a set of rows that has a residual scale to itself, as a level has in `sigma ~ group`, and no noise."""
    matrix = predictor.fixed.matrix
    _, firsts, cells = np.unique(matrix, axis=0, return_index=True, return_inverse=True)
    if len(firsts) > matrix.shape[1]:
        return
    scale = predictor.parameter
    for cell, first in enumerate(firsts):
        part = structure.take(np.flatnonzero(cells == cell))
        marked = np.flatnonzero(matrix[first])
        if not (marked.size and measured_rows(part).all()):
            continue
        coefficient = predictor.prefix + predictor.fixed.names[marked[-1]]
        is_lone = _is_vague(structure, coefficient) and _has_a_coefficient_each(structure, cells == cell)
        if is_lone or _columns_give_exactly(part):
            raise UserError(
                f"the predictors give '{outcome}' exactly in the rows whose {scale} is set by {coefficient}, "
                f"so the data cannot measure that. Let those rows share their {scale} with others",
                "formula",
            )


def _is_vague(structure: Structure, name: str) -> bool:
    prior = structure.distributions.get(name)
    if prior is None:
        return False
    return not prior.proper or bool(prior.quantile(0.75) - prior.quantile(0.25) > VAGUE_RANGE)


def _has_a_coefficient_each(structure: Structure, rows: Array) -> bool:
    """Return whether the columns can give the rows in a mask any outcomes, whatever those of the other rows."""
    matrix = structure.fixed.matrix
    if rows.all() or np.count_nonzero(rows) > matrix.shape[1]:
        return False
    tied = len(least_squares.null_space(least_squares.triangle(matrix)))
    tied_without = len(least_squares.null_space(least_squares.triangle(matrix[~rows])))
    return bool(tied_without - tied == np.count_nonzero(rows))


def refuse_undetermined_split(structure: Structure) -> None:
    """Refuse groups with one row for each effect beside a residual scale, unless its prior keeps that scale from zero.

    The groups could otherwise take all of the noise, and nothing would tell how much of it is theirs.
    """
    scale = structure.family.residual_scale
    for sd in _sds_like_the_residual_scale(structure):
        if scale and structure.distributions[scale].density(0.0) > 0:
            raise UserError(
                f"a group has only one row for each of its effects, so the data cannot tell {sd} from {scale}. Remove "
                "that term or its slopes, or give each row's known standard error as `se:`, or give "
                f"{scale} a value or a prior that rules out zero",
                "formula",
            )


def why_no_peak(structure: Structure) -> str:
    """Return the likeliest reason for which a search has found no mode. This regression may have weights."""
    rows = structure.observations
    values, counts = np.unique(rows.y, return_counts=True)
    commonest = values[counts.argmax()]
    tied = rows[rows.y[:, 0] == commonest].count
    if not structure.family.heavy_tailed or tied < max(2, MANY_TIES * rows.count):
        return "Do the predictors and groups give the outcome exactly?"
    return (
        f"The outcome is {commonest + 0.0:g} in {tied:,} of {rows.count:,} rows, and heavy tails let the noise shrink "
        "to nothing about those. Use a family that allows ties: ordinal for ratings, and a count or hurdle family for "
        "zeros"
    )


def notes(structure: Structure) -> list[str]:
    """Return a sentence on each sd that only the priors tell from the residual scale."""
    scale = structure.family.residual_scale
    sds = _sds_like_the_residual_scale(structure)
    return [
        _(
            "A group has one row for each effect, so only their priors tell {sd} from {scale}.",
            sd=f"'{sd}'",
            scale=scale,
        )
        for sd in sds
    ]


def _sds_like_the_residual_scale(structure: Structure) -> list[str]:
    """Return the fitted sds that the data cannot tell from a fitted residual scale."""
    fitted = structure.distributions
    if structure.family.residual_scale not in fitted:
        return []
    sds = [next(iter(term.priors)) for term in structure.pooled if term.mimics_residuals]
    return [sd for sd in sds if sd in fitted]


def _columns_give_exactly(structure: Structure) -> bool:
    """Return whether least squares leaves no residual, although the rows outnumber the coefficients that they fix."""
    names = structure.fixed.names
    free = np.array([name in structure.distributions for name in names], bool)
    constants = [structure.priors[name] for name in names if name not in structure.distributions]
    columns = structure.root[:, :-1]
    rank = 0
    if free.any():
        rank = int(free.sum()) - len(least_squares.null_space(columns[:, free]))
    if len(structure.observations.y) <= rank:
        return False
    response = structure.root[:, -1] - columns[:, ~free] @ np.array(constants, float)
    missed = least_squares.residual_length(np.column_stack([columns[:, free], response]))
    return bool(missed <= EXACT_FIT * np.linalg.norm(response))
