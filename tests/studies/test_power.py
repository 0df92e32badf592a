import numpy as np
import pytest
from bayesfig.stats.summaries.marginal import Region
from bayesfig.studies.goal import Goal
from drawing import data_set, draw, layer, wording
from scipy import stats

COIN = {"kind": "proportion", "successes": 0, "trials": 0}
ETI = {"kind": "eti"}
PILOT = data_set(y=[0.3, 1.4, -0.2, 0.9, 1.1, 0.2], g=list("aabbcc"))


def study(**keys):
    return {"s": {"kind": "power", "model": "m", "goal": {"above": 0}, "sizes": [4], "simulations": 20} | keys}


def rows_of(folder, models, data, studies):
    return folder.build({"data": data, "models": models, "studies": studies}, ["shard", "study"]).csv("studies/s.csv")


@pytest.mark.parametrize(
    ("truth", "outcomes"), [(0.7, stats.binom(20, 0.7)), ("beta(7, 3)", stats.betabinom(20, 7, 3))]
)
def test_the_power_of_a_proportion_is_a_sum_over_its_outcomes(folder, truth, outcomes):
    goals = [{"above": 0.5}, {"width": 0.36}]
    studies = study(truth={"p": truth}, goal=goals, sizes=[20], simulations=1000, interval=ETI, shard_size=1000)
    page = draw(folder, {}, {"m": COIN}, studies=studies)["s"]
    successes = np.arange(21)
    lower, upper = stats.beta(1 + successes, 21 - successes).interval(0.95)
    for reached, (_, row) in zip((lower > 0.5, upper - lower < 0.36), layer(page, "power").iterrows(), strict=True):
        assert row["y"] == pytest.approx(outcomes.pmf(successes) @ reached, abs=4 * row["mcse"])
        wilson = stats.binomtest(round(1000 * row["y"]), 1000).proportion_ci(method="wilson")
        assert (row["lower"], row["upper"]) == pytest.approx(wilson)


def test_shards_and_other_sizes_change_no_row(folder):
    whole = rows_of(folder, {"m": COIN}, {}, study(truth={"p": "beta(2, 2)"}))
    split = rows_of(folder, {"m": COIN}, {}, study(truth={"p": "beta(2, 2)"}, sizes=[2, 4], shard_size=7))
    assert split[split["size"] == 4].reset_index(drop=True).equals(whole)


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"kind": "regression", "formula": "y ~ 1", "priors": {"Intercept": "flat", "sigma": 1}},
        {"kind": "statements", "statements": ["y ~ normal(Intercept, 1)", "Intercept ~ flat()"], "method": "grid"},
    ],
)
def test_a_mean_has_the_power_of_a_z_test(folder, keys):
    studies = study(truth={"Intercept": 0.5}, sizes=[16], simulations=100, ess=1000)
    rows = rows_of(folder, {"m": {"data": "d"} | keys}, PILOT, studies)
    assert rows["goal_1"].mean() == pytest.approx(stats.norm.cdf(0.5 * 4 - 1.96), abs=4 * 0.05)
    assert (rows["upper"] - rows["lower"]).mean() == pytest.approx(2 * 1.96 / 4, rel=0.02)


@pytest.mark.parametrize(
    "data", [PILOT, {"d": {"simulate": "m", "size": 6, "predictors": {"g": {"levels": 3}}, "truth": {"sd(g)": 1}}}]
)
def test_a_size_can_count_groups(folder, data):
    priors = {"Intercept": "normal(0, 1)", "sigma": 1, "sd(g)": "exponential(1)"}
    models = {"m": {"kind": "regression", "data": "d", "formula": "y ~ (1|g)", "priors": priors}}
    config = {"data": data, "models": models, "studies": study(parameter="Intercept", unit="g", sizes=[7])}
    folder.plan(config)
    inputs = folder.project().inputs
    problem, truth = inputs.studies["s"].planned(inputs).simulated(7, {"Intercept": 3}, np.random.default_rng(0))
    assert problem.table.levels("g").value_counts().tolist() == [2] * 7
    assert truth["Intercept"] == 3


def test_failed_fits_are_counted_as_misses_and_shown(folder):
    model = {"kind": "regression", "data": "d", "formula": "y ~ 1", "family": "bernoulli"}
    models = {"m": model | {"priors": {"Intercept": "flat"}}}  # It is improper whenever all the outcomes agree.
    studies = study(truth={"Intercept": 2.5}, goal={"width": 100}, ess=400)
    page = draw(folder, {}, models, data_set(y=[0, 1]), studies)["s"]
    [(_, row)] = layer(page, "power").iterrows()
    assert 0 < row["failures"] < 20
    assert (row["y"], row["at_most"]) == pytest.approx((1 - row["failures"] / 20, 1))
    assert f"{row['failures']} fits failed" in wording(page)


@pytest.mark.parametrize(
    ("goal", "reached"),
    [
        ({"above": 1}, False),
        ({"below": 5.1}, True),
        ({"outside": 3}, True),
        ({"outside": [1.9, 3]}, False),
        ({"inside": [1, 5]}, True),
        ({"inside": [1.1, 5]}, False),
        ({"width": 2.1}, True),
    ],
)
def test_goals_of_an_interval_in_two_pieces(goal, reached):
    assert Goal.model_validate(goal).is_reached(Region([(1, 2), (4, 5)], 0.95)) is reached


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"truth": {"Intercept": 1}}, "give the true value of 'sigma'"),
        ({"truth": {"Intercept": 1, "sigma": -1}}, "cannot be -1"),
        ({"truth": {"Intercep": "normal(0, 1)", "sigma": 1}}, "Intercept"),
        ({"parameter": None}, "name one `parameter`"),
        ({"unit": "subject"}, "subject"),
    ],
)
def test_refusals(folder, keys, words):
    models = {"m": {"kind": "regression", "data": "d", "formula": "y ~ 1"}}
    studies = study(**{"parameter": "Intercept"} | keys)
    assert words in folder.mistake({"data": PILOT, "models": models, "studies": studies})
