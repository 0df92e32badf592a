"""A data set that is simulated from a model, with the true values that made it."""

from dataclasses import dataclass

import numpy as np

from bayesfig.core.arrays import Generator
from bayesfig.core.errors import UserError, require, within
from bayesfig.data.dataset import DataSet, TrueValue
from bayesfig.data.table import Table
from bayesfig.models.base import Problem
from bayesfig.stats.draws import Parameter

# A truth that is drawn may be impossible, as a negative rate is. It is then drawn again, this many times at most.
MOST_TRIES = 100


@dataclass(frozen=True, eq=False)
class Data:
    """A data set's table. If a model made it, `truth` has that model's parameters and defined quantities."""

    table: Table
    truth: dict[str, float]
    given: frozenset[str] = frozenset()  # the names in `truth` that the config sets


def simulate(data_set: DataSet, problem: Problem, design: Table, rng: Generator) -> Data:
    """Return the rows of a design that a problem is bound to, with outcomes from the data set's `truth`."""
    if problem.observed is None or problem.row_numbers is None:
        raise UserError("the model observes nothing. Name what to simulate under `outcomes`", "simulate")
    with within("truth"):
        given = given_by_parameter(data_set.truth, problem)
    table = design.take(np.isin(design.row_numbers, problem.row_numbers))
    for _ in range(MOST_TRIES):
        simulated = None
        with np.errstate(all="ignore"):
            truth = problem.draw_truth(given, rng)
            if np.isfinite(truth).all():
                simulated = problem.with_new_outcomes(table, truth, rng)
        if simulated is not None:
            values = dict(zip(problem.names, truth[0].tolist(), strict=True))
            return Data(data_set.prepare(simulated), values, frozenset(given))
    raise UserError(
        f"the model gave no possible outcomes in {MOST_TRIES} tries. Do these values, or the priors of the others, "
        "make a rate or an sd negative or astronomical, a probability leave 0 to 1, or thresholds fall out of order?",
        "truth",
    )


def given_by_parameter(truth: dict[str, TrueValue], problem: Problem) -> dict[str, float]:
    """Return the true values that are given, with each vector's spelt out by member."""
    members: dict[str, list[Parameter]] = {}
    for parameter in problem.free_parameters:
        for key in dict.fromkeys([parameter.variable, parameter.name]):
            members.setdefault(key, []).append(parameter)
    defined = {key for parameter in problem.parameters for key in (parameter.name, parameter.variable)}

    given = {}
    for key in sorted(truth, key=len):  # A member's own value goes over its vector's.
        with within(key):
            if key in defined and key not in members:
                raise UserError(f"'{key}' is computed from other parameters; give their values")
            require("parameter", key, members)
            for parameter, value in _paired(members[key], truth[key]):
                low, high = parameter.bounds
                if not low <= value <= high:
                    raise UserError(f"'{parameter.name}' lies from {low:g} to {high:g}, so it cannot be {value:g}")
                given[parameter.name] = value
    return given


def _paired(parameters: list[Parameter], value: TrueValue) -> list[tuple[Parameter, float]]:
    if not isinstance(value, list):
        return [(parameter, value) for parameter in parameters]
    if len(value) != len(parameters):
        raise UserError(f"give one number, or a list of {len(parameters):,}; this has {len(value):,}")
    return list(zip(parameters, value, strict=True))
