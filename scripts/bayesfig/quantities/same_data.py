"""Whether several models' evidence is that of the same data, and what puts it on one scale."""

from collections.abc import Mapping

import numpy as np

from bayesfig.core.errors import UserError
from bayesfig.models.base import Problem
from bayesfig.models.custom import CustomProblem
from bayesfig.models.evidence import Evidence
from bayesfig.models.hypotheses import HypothesesProblem
from bayesfig.models.predicting import PredictingProblem
from bayesfig.quantities import common_scale


def log_jacobians(problems: Mapping[str, Problem]) -> dict[str, float]:
    """Return what to add to the log evidence of those of the named models that need it, such as one of log(y).

    Raise a `UserError` if the models are not of the same data.
    """
    customs = {name: each for name, each in problems.items() if isinstance(each, CustomProblem)}
    others = {name: each for name, each in problems.items() if name not in customs}
    for name, custom in customs.items():
        for other, problem in problems.items():
            _require_same_rows(custom, problem, f"'{name}' and '{other}'")
    if any(_has_unrecorded_steps(problem) for problem in others.values()):
        _require_same_steps(problems)
        return {}
    if not others:
        return {}

    by_row = common_scale.corrections(others)
    _require_same_further_outcomes(others)
    if customs:  # The user's function is taken to give the density of the data as they are.
        by_row = common_scale.to_measured_scale(others)
    return {name: float(logs @ problems[name].frequencies) for name, logs in by_row.items()}


def _require_same_rows(custom: CustomProblem, other: Problem, pair: str) -> None:
    """What a user's function does with its data cannot be seen, but which rows it gets can."""
    if custom.data is None and isinstance(other, CustomProblem) and other.data is None:
        return
    if custom.data is None or other.row_numbers is None:
        raise UserError(f"{pair} must read the same data set, under `data`")
    assert custom.row_numbers is not None
    is_same = np.array_equal(custom.row_numbers, other.row_numbers)
    for name, values in _columns(other).items():
        if name in custom.data:
            is_same = is_same and np.array_equal(custom.data[name], values)
    if custom.observed is not None and other.observed is not None:
        is_same = is_same and custom.outcome_column == other.outcome_column
    if not is_same:
        raise UserError(f"{pair} differ in their outcome or their rows")


def _columns(problem: Problem) -> Mapping[str, np.ndarray]:
    """Return those of a problem's columns by which its data can be recognised."""
    if isinstance(problem, CustomProblem):
        return problem.data or {}
    if isinstance(problem, PredictingProblem) and problem.outcome_column in problem.table.names:
        return {problem.outcome_column: problem.table.values(problem.outcome_column).to_numpy()}
    return {}


def _has_unrecorded_steps(problem: Problem) -> bool:
    """Return whether a problem has evidence that is not among its `observed` outcomes."""
    if not isinstance(problem, HypothesesProblem):
        return False
    return not (all(step.draw for step in problem.evidence) or all(step.measure for step in problem.evidence))


def _event(step: Evidence) -> object:
    """Return what happened. Two models may give one event different likelihoods, so it is then known by its label."""
    if step.likelihood:
        return step.label
    return step.written(exclude=["label"])


def _require_same_steps(problems: Mapping[str, Problem]) -> None:
    steps: dict[str, list[object] | None] = {}
    for name, problem in problems.items():
        steps[name] = None
        if isinstance(problem, HypothesesProblem):
            steps[name] = [_event(step) for step in problem.evidence]
    first, *rest = steps
    for name in rest:
        if steps[name] != steps[first]:
            raise UserError(f"'{name}' and '{first}' differ in their evidence")


def _require_same_further_outcomes(problems: Mapping[str, Problem]) -> None:
    """Where several columns are observed, the values of each must agree."""
    [(first_name, first), *rest] = problems.items()
    for outcome in sorted(first.also_observed):
        for name, problem in rest:
            assert isinstance(first, PredictingProblem) and isinstance(problem, PredictingProblem)
            common_scale.corrections({first_name: first.about(outcome), name: problem.about(outcome)})
