"""`predict` and the declared sets, at given parameter values, against statsmodels and against sums by hand."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from bayesfig.core.errors import UserError
from bayesfig.data.table import Table
from bayesfig.quantities.derived import Derivation
from bayesfig.stats import row_averages
from bayesfig.stats.draws import Draws
from helpers import bind
from scipy import integrate, stats
from scipy.special import expit, softmax

RNG = np.random.default_rng(0)
ROWS = 120
DATA = pd.DataFrame(
    {
        "x": RNG.uniform(0.2, 3, ROWS),
        "z": RNG.integers(0, 2, ROWS),
        "a": RNG.choice(["lo", "mid", "top"], ROWS, p=[0.5, 0.3, 0.2]),
        "b": RNG.choice(["F", "M"], ROWS, p=[0.7, 0.3]),
        "g": RNG.choice(list("pqrst"), ROWS),
        "n": RNG.integers(3, 9, ROWS),
        "y": RNG.lognormal(size=ROWS),
        "hit": RNG.integers(0, 2, ROWS),
        "k": RNG.integers(0, 4, ROWS),
    }
)


def derive(model, derived, values=None, data=DATA, tables=None):
    """Return every quantity's draws by name. Parameters are as given, or else small and increasing."""
    declared, problem = bind(model | {"derived": derived}, data)
    derivation = Derivation(declared, problem, {name: Table.of(frame) for name, frame in (tables or {}).items()})
    derivation.check()
    draws = np.sort(np.random.default_rng(1).uniform(0.05, 0.7, (len(problem.names), 3)), axis=0)
    if values is not None:
        draws = np.array([np.atleast_1d(values[name]) for name in problem.names])
    extended = derivation.extend(Draws(problem.parameters, draws[:, None]), np.random.default_rng(2))
    return {name: extended[name].ravel() for name in extended}


def linear(q, rows=DATA):
    """Return Intercept + slope × x, as (row, draw)."""
    return q["Intercept"] + np.outer(rows["x"], q["x"])


def test_predict_is_one_number_or_a_mean_over_rows(monkeypatch):
    monkeypatch.setattr(row_averages, "CELLS_AT_ONCE", 150)
    derived = {
        "one": "predict(x=2, b='M')",
        "change": "mean(predict(b='M') - predict(b='F'))",
        "shift": "mean(predict(x=x + 1) / predict())",
        "typical": "predict(x=mean(x), b='F')",
        "variance": "mean((predict() - mean(predict()))^2)",
        "above": "mean(predict() > one) + x",
    }
    q = derive({"formula": "hit ~ x + b", "family": "bernoulli", "link": "probit"}, derived)
    own = linear(q) + np.outer(DATA["b"] == "M", q["b[T.M]"])
    cdf = stats.norm.cdf
    assert q["one"] == pytest.approx(cdf(q["Intercept"] + 2 * q["x"] + q["b[T.M]"]))
    assert q["change"] == pytest.approx((cdf(linear(q) + q["b[T.M]"]) - cdf(linear(q))).mean(axis=0))
    assert q["shift"] == pytest.approx((cdf(own + q["x"]) / cdf(own)).mean(axis=0))
    assert q["typical"] == pytest.approx(cdf(linear(q).mean(axis=0)))
    assert q["variance"] == pytest.approx(cdf(own).var(axis=0))
    assert q["above"] == pytest.approx((cdf(own) > q["one"]).mean(axis=0) + q["x"])


def test_weighted_rows_give_what_the_rows_written_out_give():
    model = {"formula": "hit ~ x * a", "family": "bernoulli"}
    derived = {"all": "mean(predict(x=median(x)))", "cells": {"means": "a"}, "slope": {"effects": "x", "among": "b"}}
    weighted = derive(model | {"weights": "n"}, derived)
    written_out = derive(model, derived, data=DATA.loc[DATA.index.repeat(DATA["n"])])
    assert list(weighted) == list(written_out)
    assert np.array(list(weighted.values())) == pytest.approx(np.array(list(written_out.values())))


def test_trials_and_exposures_count_where_the_row_has_them():
    derived = {"unit": "predict(x=1, z=0)", "ten": "predict(x=1, z=0, n=10)", "rows": "mean(predict(z=0))"}
    derived["cell"] = {"means": "z"}
    q = derive({"formula": "k ~ x + z", "family": "binomial", "trials": "n"}, derived)
    chances = expit(linear(q))
    assert q["unit"] == pytest.approx(expit(q["Intercept"] + q["x"]))
    assert q["ten"] == pytest.approx(10 * q["unit"])
    assert q["rows"] == pytest.approx(DATA["n"] @ chances / ROWS)
    assert q["cell[0]"] == pytest.approx(np.average(chances, axis=0, weights=DATA["n"]))

    q = derive({"formula": "k ~ x + z", "family": "poisson", "offset": "log(n)"}, derived)
    assert q["ten"] == pytest.approx(10 * np.exp(q["Intercept"] + q["x"]))
    assert q["rows"] == pytest.approx(DATA["n"] @ np.exp(linear(q)) / ROWS)
    assert q["cell[0]"] == pytest.approx(np.exp(linear(q)).mean(axis=0))


def test_the_mean_takes_in_every_formula():
    model = {"formula": ["k ~ x", "zi ~ b"], "family": "zero_inflated_poisson"}
    q = derive(model, {"mean": "predict(x=1, b='M')"})
    extra_zeros = expit(q["zi_Intercept"] + q["zi_b[T.M]"])
    assert q["mean"] == pytest.approx((1 - extra_zeros) * np.exp(q["Intercept"] + q["x"]))


def test_a_logged_outcome_is_on_the_scale_that_is_asked_for():
    derived = {"log": "predict(x=1)", "own": "predict(x=1, original_scale=True)"}
    q = derive({"formula": "log(y) ~ x"}, derived)
    assert q["log"] == pytest.approx(q["Intercept"] + q["x"])
    assert q["own"] == pytest.approx(np.exp(q["log"] + q["sigma"] ** 2 / 2), rel=1e-5)


def test_categories_each_have_a_probability():
    derived = {"top": "predict(x=1, k=3)", "score": "predict(x=1)", "cells": {"means": "x", "at": {"x": [1, 2]}}}
    q = derive({"formula": "k ~ x", "family": "ordinal"}, derived)
    at_most = [expit(q[f"threshold[{number}]"] - q["x"]) for number in (1, 2, 3)]
    chances = np.diff([np.zeros(3), *at_most, np.ones(3)], axis=0)
    assert q["top"] == pytest.approx(chances[3])
    assert q["score"] == pytest.approx(np.arange(4) @ chances)
    assert np.array([q[f"cells[1, {level}]"] for level in range(4)]) == pytest.approx(chances)

    q = derive({"formula": "a ~ x", "family": "categorical"}, {"mid": "mean(predict(a='mid'))"})
    log_odds = [q[f"{level}_Intercept"] + np.outer(DATA["x"], q[f"{level}_x"]) for level in ("mid", "top")]
    assert q["mid"] == pytest.approx(softmax([np.zeros((ROWS, 3)), *log_odds], axis=0)[1].mean(axis=0))


def test_a_row_has_its_own_group_if_it_names_one_and_else_the_average():
    derived = {
        "named": "predict(x=1, g='q')",
        "unnamed": "predict(x=1)",
        "dropped": "mean(predict(x=1, g=None))",
        "rows": "mean(predict(x=1))",
        "population": {"means": "x", "at": {"x": 1}},
        "own": {"means": "x", "at": {"x": 1}, "groups": "own"},
    }
    q = derive({"formula": "hit ~ x + (1|g)", "family": "bernoulli"}, derived)
    eta = q["Intercept"] + q["x"]
    effects = np.array([q[f"1|g[{level}]"] for level in "pqrst"])
    sd = effects.std(axis=0)
    average, _ = integrate.quad_vec(lambda z: expit(eta + sd * z) * stats.norm.pdf(z), -8, 8)
    assert q["named"] == pytest.approx(expit(eta + q["1|g[q]"]))
    for name in ("unnamed", "dropped", "population[1]"):
        assert q[name] == pytest.approx(average, abs=1e-6)
    for name in ("rows", "own[1]"):
        assert q[name] == pytest.approx(np.mean([expit(eta + q[f"1|g[{level}]"]) for level in DATA["g"]], axis=0))


def test_cell_means_and_contrasts_agree_with_least_squares():
    reference = smf.ols("y ~ a * b", DATA).fit()
    derived = {
        "cells": {"means": ["a", "b"]},
        "margins": {"means": "a"},
        "balanced": {"means": "a", "balance": True},
        "pairs": {"contrast": "a", "by": "b"},
        "ratios": {"contrast": "a", "against": "mid", "measure": "ratio", "at": {"b": "M"}},
        "interaction": "pairs[top vs lo, M] - pairs[top vs lo, F]",
    }
    q = derive({"formula": "y ~ a * b"}, derived, {**reference.params, "sigma": 1.0})
    means = DATA.groupby(["a", "b"])["y"].mean()
    for (a, b), mean in means.items():
        assert q[f"cells[{a}, {b}]"] == pytest.approx(mean)
    assert q["margins[top]"] == pytest.approx(reference.predict(DATA.assign(a="top")).mean())
    assert q["balanced[top]"] == pytest.approx(means["top"].mean())
    assert q["pairs[top vs mid, M]"] == pytest.approx(means["top", "M"] - means["mid", "M"])
    assert q["ratios[lo vs mid]"] == pytest.approx(means["lo", "M"] / means["mid", "M"])
    assert q["interaction"] == pytest.approx(reference.params["a[T.top]:b[T.M]"])
    assert [name for name in q if name.startswith("ratios")] == ["ratios[lo vs mid]", "ratios[top vs mid]"]


@pytest.mark.parametrize(
    ("outcome", "keys", "peer"),
    [
        ("hit", {"family": "bernoulli"}, smf.logit),
        ("hit", {"family": "bernoulli", "link": "probit"}, smf.probit),
        ("k", {"family": "poisson"}, smf.poisson),
    ],
)
def test_marginal_effects_agree_with_statsmodels(outcome, keys, peer):
    formula = f"{outcome} ~ b + x + z"
    reference = peer(formula, DATA).fit(disp=0)
    q = derive({"formula": formula} | keys, {"e": {"effects": ["b", "x", "z"]}}, reference.params)
    effects = np.ravel([q["e[b: M vs F]"], q["e[x]"], q["e[z: 1 vs 0]"]])
    assert effects == pytest.approx(reference.get_margeff(dummy=True).margeff, rel=1e-5)


def test_marginal_effects_on_categories_agree_with_statsmodels():
    reference = sm.MNLogit(DATA["a"], sm.add_constant(DATA["x"])).fit(disp=0)
    names = ["mid_Intercept", "top_Intercept", "mid_x", "top_x"]
    values = dict(zip(names, reference.params.to_numpy().ravel(), strict=True))
    q = derive({"formula": "a ~ x", "family": "categorical"}, {"e": {"effects": "x"}}, values)
    effects = np.ravel([q[f"e[x, {level}]"] for level in ("lo", "mid", "top")])
    assert effects == pytest.approx(reference.get_margeff().margeff[0], rel=1e-4)


def test_a_slope_goes_through_every_term_in_the_rows_that_are_asked_for():
    derived = {"set": {"effects": "x", "by": "b"}, "own": {"effects": "x", "among": "b"}}
    q = derive({"formula": "y ~ log(x) + x:b + I((x > 1) * (x - 1))"}, derived)
    [hinge] = [q[name] for name in q if name.startswith("I(")]
    for name, x in (("set", DATA["x"]), ("own", DATA["x"][DATA["b"] == "M"])):
        slope = q["log(x)"] * (1 / x).mean() + q["x:b[M]"] + hinge * (x > 1).mean()
        assert q[f"{name}[x, M]"] == pytest.approx(slope, rel=1e-5)


@pytest.mark.parametrize(
    ("formula", "entry", "message"),
    [
        ("y ~ sqrt(k)", {"effects": "k"}, "no finite slope at k = 0"),
        ("y ~ rank(x)", {"effects": "x"}, "no finite slope"),
        ("y ~ C(k)", "predict(k=9)", "level"),
        ("I(1 / y) ~ z", {"means": "z", "original_scale": True}, "cannot be undone"),
        ("log(y) ~ z", {"contrast": "z", "measure": "ratio"}, "depends on the units"),
    ],
)
def test_what_a_formula_cannot_give_is_refused(formula, entry, message):
    with pytest.raises(UserError, match=message):
        derive({"formula": formula}, {"q": entry})


def test_new_rows_get_their_expected_outcomes_or_new_observations():
    new = pd.DataFrame({"x": [1, 2], "g": ["q", "elsewhere"], "who": ["Ann", "Bob"]})
    values = {"Intercept": 1, "x": 2, "sigma": 0.3, "sd(g)": 0.4} | {f"1|g[{level}]": 0.5 for level in "pqrst"}
    derived = {"mean": {"predictions": "new", "names": "who"}, "data": {"predictions": "new", "of": "data"}}
    repeated = {name: np.full(4000, float(value)) for name, value in values.items()}
    q = derive({"formula": "y ~ x + (1|g)"}, derived, repeated, tables={"new": new})
    assert (q["mean[Ann]"][0], q["mean[Bob]"][0]) == pytest.approx((3.5, 5))
    assert (q["data[1]"].mean(), q["data[2]"].mean()) == pytest.approx((3.5, 5), abs=0.04)
    assert (q["data[1]"].std(), q["data[2]"].std()) == pytest.approx((0.3, 0.5), rel=0.05)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("predict(x=1)", "has a value for each row. Set 'a'"),
        ("max(predict(a='lo'))", "has a value for each row"),
        ("mean(predict() / sd(predict()))", r"only mean\(\) can"),
        ("mean(predict(xx=1))", "unknown column 'xx'. Did you mean 'x'"),
        ("mean(predict(b='F'))", "does not predict from 'b'"),
        ("mean(predict(a='low'))", "unknown level of 'a' 'low'. Did you mean 'lo'"),
        ("mean(predict(g='z'))", "unknown level of 'g'"),
        ("mean(predict(x='lo'))", "is a number"),
        ("mean(predict(x=-1))", r"log\(x\) is not finite"),
        ("mean(predict(x=None))", "needs a value"),
        ("predict(a=lo)", "put it in quotes"),
        ({"means": "a", "among": "y"}, "List those to use"),
        ("predict(1)", "name each column"),
        ({"means": "x"}, "List those to use"),
        ({"means": "a", "at": {"x": [1, 2]}}, "give it one value"),
        ({"means": "a", "by": "a"}, "listed twice"),
        ({"means": "x", "by": "a", "at": {"x": list(range(1, 400))}}, "past the limit"),
        ({"contrast": "a", "against": "none"}, "unknown level of 'a'"),
        ({"contrast": "a", "measure": "odds_ratio"}, "has no odds"),
        ({"effects": "x"}, "jumps at x = 2"),
        ({"predictions": "new"}, "need the column 'a'"),
        ({"mean": "a"}, "Did you mean 'means'"),
        ({"means": "a", "effects": "a"}, "exactly one of"),
    ],
)
def test_mistakes_are_found_before_any_draw(entry, message):
    with pytest.raises(UserError, match=message) as caught:
        declared, problem = bind({"formula": "y ~ log(x) + I(x > 2) + a + (1|g)", "derived": {"q": entry}}, DATA)
        Derivation(declared, problem, {"new": Table.of(DATA[["x"]])}).check()
    assert "q" in caught.value.place
