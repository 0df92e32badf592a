"""Whether several models' predictive scores can be compared, and what puts them on one scale.

A density of log(y) becomes one of y when it is multiplied by the slope of the transformation, 1 / y.
"""

from collections.abc import Mapping

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.models.base import Problem
from bayesfig.models.predicting import PredictingProblem
from bayesfig.models.proportion import ProportionProblem

# An outcome that has been transformed and brought back differs from what it was by less than this share.
ROUNDING_ERROR = 1e-9


def corrections(problems: Mapping[str, Problem]) -> dict[str, Array]:
    """Return what to add to each row's log score, as (row,), for those of the named models that need anything.

    Raise a `UserError` if the models' scores would not be of the same observations.
    """
    [first_name, *_] = problems
    first = problems[first_name]
    for name, problem in problems.items():
        _require_same_observations(problem, first, f"'{name}' and '{first_name}'")
    if all(_has_same_outcomes(problem, first) for problem in problems.values()):
        return {}
    return to_measured_scale(problems)


def to_measured_scale(problems: Mapping[str, Problem]) -> dict[str, Array]:
    """Return what puts each row's log score on the outcome's own scale, for those models that transform it."""
    found = {}
    for name, problem in problems.items():
        transform = problem.from_measured
        if transform and transform.steps:
            assert problem.observed is not None
            found[name] = np.where(problem.has_probability, 0.0, transform.log_slope(problem.observed))
            if not np.isfinite(found[name]).all():
                raise UserError(f"{problem.outcome} has no slope at 0, so '{name}' gives that outcome no density")
    return found


def _require_same_observations(one: Problem, other: Problem, pair: str) -> None:
    if one.also_observed != other.also_observed:
        raise UserError(f"{pair} differ in the columns that they observe, and a row's score is that of them all")
    is_same = one.rows == other.rows
    if is_same and not _has_same_outcomes(one, other):
        measured = _as_measured(one)
        # A zero that has been shifted and brought back is zero only beside the other outcomes.
        negligible = ROUNDING_ERROR * np.abs(measured).mean()
        is_same = np.allclose(measured, _as_measured(other), rtol=ROUNDING_ERROR, atol=negligible)
    if not is_same:
        raise UserError(f"{pair} differ in their outcome or their rows")
    trials = _trials(one), _trials(other)
    if trials[0] is not None and trials[1] is not None and not np.array_equal(trials[0], trials[1]):
        raise UserError(f"{pair} differ in their numbers of trials")
    if not np.array_equal(one.frequencies, other.frequencies):
        raise UserError(f"{pair} differ in their weights")
    if not np.array_equal(one.censored_sides, other.censored_sides):
        raise UserError(f"{pair} differ in which rows are censored")
    if one.discrete != other.discrete:
        raise UserError("a density cannot be compared with the probability of a count")
    if not np.array_equal(one.has_probability, other.has_probability):
        raise UserError(f"of {pair}, one gives a zero a probability and the other a density, which cannot be compared")


def _trials(problem: Problem) -> Array | None:
    """Return each row's number of trials as (row,), if the outcome counts successes."""
    if isinstance(problem, ProportionProblem):
        return np.full(problem.rows, problem.size)
    if isinstance(problem, PredictingProblem):
        return problem.trials
    return None


def _has_same_outcomes(one: Problem, other: Problem) -> bool:
    assert one.observed is not None and other.observed is not None
    return np.array_equal(one.observed, other.observed)


def _as_measured(problem: Problem) -> Array:
    assert problem.observed is not None
    transform = problem.from_measured
    if transform is None:
        return problem.observed
    return transform.inverse(problem.observed)
