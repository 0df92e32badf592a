"""Groups that lie at the ends of the outcome's range: which sampler takes them, and which priors they allow."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bayesfig.core.errors import UserError
from bayesfig.inference.settings import Sampler
from bayesfig.models.regression.levelwise import sampler
from helpers import bind

BY_LEVEL = "level by level"
AT_ONCE = "all at once"
ZEROS = [0] * 6
ONES = [1] * 6
MIXED = [0, 1] * 3


def problem_of(groups, formula="y ~ (1|g)", **keys):
    rows = [(f"g{index}", y) for index, outcomes in enumerate(groups) for y in outcomes]
    data = pd.DataFrame(rows, columns=["g", "y"])
    data["x"] = np.random.default_rng(0).normal(size=len(data))
    data["h"] = (data.index % 45).astype(str)
    data["six"] = 6
    return bind({"kind": "regression", "data": "d", "formula": formula, "family": "bernoulli", **keys}, data)[1]


@pytest.fixture
def chosen(monkeypatch):
    def choose(problem):
        monkeypatch.setattr(sampler, "sample", lambda *_: BY_LEVEL)
        monkeypatch.setattr(problem, "sample_target", lambda *_: AT_ONCE)
        return problem.sample(Sampler(), np.random.default_rng(0))

    return choose


@pytest.mark.parametrize(
    ("zeros", "mixed", "ones", "expected"),
    [(10, 0, 10, BY_LEVEL), (10, 0, 9, AT_ONCE), (40, 9, 10, BY_LEVEL), (40, 10, 10, AT_ONCE), (97, 3, 0, AT_ONCE)],
)
def test_each_end_must_have_more_groups_than_the_middle(zeros, mixed, ones, expected, chosen):
    assert chosen(problem_of([ZEROS] * zeros + [MIXED] * mixed + [ONES] * ones)) == expected


@pytest.mark.parametrize(
    ("keys", "expected"),
    [({}, AT_ONCE), ({"weights": "six"}, BY_LEVEL)],
    ids=["one trial", "one row that stands for six"],
)
def test_a_group_of_one_trial_does_not_count(keys, expected, chosen):
    assert chosen(problem_of([[0], [1]] * 20, priors={"sd(g)": "normal(5, 1)"}, **keys)) == expected


@pytest.mark.parametrize(
    ("formula", "priors", "expected"),
    [
        ("y ~ x + (x|g)", {}, BY_LEVEL),
        ("y ~ x + (0 + x|g)", {"sd(x|g)": "normal(5, 0.1)"}, AT_ONCE),
        ("y ~ (1|g)", {"sd(g)": "half_normal(0.05)"}, AT_ONCE),
        ("y ~ (1|g)", {"sd(g)": 10}, BY_LEVEL),
        ("y ~ (1|g) + (1|h)", {}, AT_ONCE),
    ],
    ids=["slopes too", "slopes alone", "small sd", "fixed sd", "a small grouping beside a larger"],
)
def test_the_groups_need_wide_intercepts_that_would_be_updated_one_by_one(formula, priors, expected, chosen):
    assert chosen(problem_of([ZEROS, ONES] * 15, formula, priors=priors)) == expected


def test_a_rating_has_two_ends(chosen):
    groups = [[1] * 6, [3] * 6] * 15 + [[1, 2, 3] * 2]
    assert chosen(problem_of(groups, family="ordinal")) == BY_LEVEL


@pytest.mark.parametrize(("formula", "expected"), [(["y ~ 1", "hu ~ (1|g)"], BY_LEVEL), ("y ~ (1|g)", AT_ONCE)])
def test_a_hurdles_zeros_count_only_in_its_own_formula(formula, expected, chosen):
    groups = [ZEROS, [1.0, 2.5, 0.4] * 2] * 15
    assert chosen(problem_of(groups, formula, family="hurdle_gamma")) == expected


def test_a_second_mode_is_left_to_the_ensembles(chosen, monkeypatch):
    problem = problem_of([ZEROS, ONES] * 15)
    target = problem.target(np.random.default_rng(0))
    assert chosen(problem) == BY_LEVEL
    monkeypatch.setattr(problem, "target", lambda _: replace(target, modes=2 * target.modes))
    assert chosen(problem) == AT_ONCE


@pytest.mark.parametrize(("priors", "fewest"), [({}, 2), ({"Intercept": "flat"}, 3)])
def test_a_flat_sd_needs_groups_with_both_outcomes(priors, fewest):
    """The likelihood falls as sd^-k with k such groups, and a flat intercept uses one of them up."""
    priors = priors | {"sd(g)": "flat"}
    problem_of([ZEROS, ONES] * 15 + [MIXED] * fewest, priors=priors)
    with pytest.raises(UserError, match=r"cannot rule out an infinite sd\(g\)"):
        problem_of([ZEROS, ONES] * 15 + [MIXED] * (fewest - 1), priors=priors)


def test_a_flat_sd_of_slopes_needs_groups_that_no_slope_separates():
    model = {"formula": "y ~ (0 + x|g)", "family": "bernoulli", "priors": {"sd(x|g)": "flat"}}
    data = {"g": np.repeat(list("abcd"), 4), "x": [-2, -1, 1, 2] * 4}
    bind(model, data | {"y": [0] * 8 + [1] * 8})
    with pytest.raises(UserError, match=r"cannot rule out an infinite sd\(x\|g\)"):
        bind(model, data | {"y": [0, 0, 1, 1, 1, 1, 0, 0] * 2})
