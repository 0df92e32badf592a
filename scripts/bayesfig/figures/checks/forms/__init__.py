"""The forms in which simulated data are compared with the real data, and the choice among them."""

from typing import Literal

import numpy as np

from bayesfig.core.errors import UserError
from bayesfig.figures.checks.forms import bins
from bayesfig.figures.checks.forms.base import Form
from bayesfig.figures.checks.forms.curves import CredibleCurves, Cumulative, Densities
from bayesfig.figures.checks.forms.fitted import Calibration
from bayesfig.figures.checks.forms.frequencies import Rootogram, Shares
from bayesfig.figures.checks.forms.survival import Survival
from bayesfig.figures.checks.forms.totals import Pooled, Total
from bayesfig.figures.checks.forms.vague import Vague, is_vague
from bayesfig.figures.checks.replicates import MOST_ROWS, Replicates, sample_rows
from bayesfig.models.base import Problem
from bayesfig.models.predicting import PredictingProblem
from bayesfig.plotting.outlines import are_whole

FormName = Literal["density", "curves", "cumulative", "shares", "rootogram", "survival", "calibration", "total"]

FORMS: dict[str, type[Form]] = {
    "density": Densities,
    "curves": CredibleCurves,
    "cumulative": Cumulative,
    "shares": Shares,
    "rootogram": Rootogram,
    "survival": Survival,
    "calibration": Calibration,
    "total": Total,
}

FEWEST_FOR_A_SHAPE = 15  # Fewer rows than this have no distribution to speak of.


def default_form(replicates: Replicates, plots: int = 1) -> type[Form]:
    """Return the form that suits an outcome whose rows are divided among this many plots."""
    problem = replicates.problem
    if is_censored(problem):
        return Survival
    if problem.categories:
        return Shares
    rows = len(replicates.rows)
    if replicates.are_binary or (replicates.are_counts and rows == 1):
        return Total
    has_a_shape = rows / plots >= FEWEST_FOR_A_SHAPE
    if replicates.are_counts and has_a_shape:
        return Rootogram
    if not replicates.are_counts and bins.scale_of(replicates.observed) is not None:
        return Shares
    is_positive = replicates.bounds == (0, np.inf) and replicates.observed.min() > 0  # Its densities have a log axis.
    if is_vague(replicates) and not (has_a_shape and is_positive):
        return Vague
    if has_a_shape:
        return Densities
    return Pooled


def is_censored(problem: Problem) -> bool:
    """Return whether any row's real outcome lies beyond the recorded one."""
    return bool(problem.censored_sides.any())


def check_form(name: FormName, problem: Problem) -> None:
    """Refuse a form that cannot show this outcome, or would mislead."""
    if is_censored(problem) and name != "survival":
        raise UserError(f"'{problem.outcome}' is censored, and only `survival` allows for that", "form")
    if name in ("calibration", "curves") and not isinstance(problem, PredictingProblem):
        raise UserError(f"`{name}` needs a regression or statements", "form")
    if name == "curves" and not _has_a_density(problem):
        raise UserError(f"'{problem.outcome}' has counts, categories or exact zeros, so it has no curve", "form")
    if isinstance(problem, PredictingProblem) and problem.categories:
        if not problem.ordered and name not in ("shares", "rootogram"):
            raise UserError(f"the categories of '{problem.outcome}' have no order, so use `shares`", "form")
        if name in ("density", "cumulative", "survival"):
            raise UserError(f"'{problem.outcome}' is a rating, so use `shares`", "form")
    elif name in ("shares", "rootogram") and not _can_be_counted(problem):
        raise UserError(f"'{problem.outcome}' takes too many values for `{name}`; try `density`", "form")


def _has_a_density(problem: Problem) -> bool:
    assert problem.observed is not None
    has_zeros = problem.outcome_bounds[0] == 0 == problem.observed.min()
    return not (problem.discrete or problem.categories or has_zeros)


def _can_be_counted(problem: Problem) -> bool:
    assert problem.observed is not None
    observed = problem.observed[sample_rows(problem, np.arange(problem.rows), MOST_ROWS)]
    return are_whole(observed) or bins.scale_of(observed) is not None
