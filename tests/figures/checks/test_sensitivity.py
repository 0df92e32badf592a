import bayesfig
import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from bayesfig.quantities.sensitivity import log_densities
from drawing import data_set, draw, regression, wording
from scipy import special, stats

COIN = {"kind": "proportion", "successes": 17, "trials": 20, "prior": "beta(10, 10)", "draws": 40_000}
FIGURE = {"kind": "sensitivity", "model": "m"}
ROWS = pd.DataFrame({"y": [0.1, 0.9, 2.2, 2.9, -1.0, -0.4, 1.0, 1.7], "g": list("aabbccdd")})


def test_a_beta_posterior_moves_as_its_closed_form_does(folder):
    page = draw(folder, {"f": {"kind": "panels", "panels": [FIGURE], "letters": False}}, {"m": COIN})["f"]
    facts = {name.partition("p.")[2]: value for name, value in page.facts.items()}
    for side, power in (("weaker", 0.8), ("stronger", 1.25)):
        right = {
            "prior": stats.beta(9 * power + 18, 9 * power + 4),
            "likelihood": stats.beta(10 + 17 * power, 10 + 3 * power),
        }
        for part, peer in right.items():
            assert facts[f"{part}.{side}.mean"] == pytest.approx(peer.mean(), abs=4 * peer.std() / np.sqrt(30_000))
            assert facts[f"{part}.{side}.sd"] == pytest.approx(peer.std(), rel=0.02)


def test_the_diagnostics_are_those_of_arviz_and_tell_the_three_cases_apart(folder):
    models = {"conflict": COIN, "flat": COIN | {"prior": "beta(1, 1)"}, "silent": COIN | {"successes": 0, "trials": 0}}
    tables = {name: {"kind": "sensitivity", "model": name, "formats": ["svg"]} for name in models}
    folder.build({"models": models, "tables": tables}, ["fit", "densities", "table"])
    found = {name: folder.csv(f"tables/{name}.csv").iloc[0] for name in models}
    assert "conflict" in found["conflict"]["diagnosis"]
    assert "little sensitivity" in found["flat"]["diagnosis"]
    assert "strong prior" in found["silent"]["diagnosis"]

    p = folder.project().inputs.fit("conflict").draws["p"]
    for part, logs in (("prior", stats.beta(10, 10).logpdf(p)), ("likelihood", stats.binom(20, p).logpmf(17))):
        weights = [special.softmax(array_stats.power_scale_lw(logs, alpha, axis=(0, 1))) for alpha in (0.99, 1.01)]
        right = array_stats.power_scale_sense(p, *weights, 0.99, 1.01)
        assert found["conflict"][part] == pytest.approx(right, rel=0.01)


def test_unreliable_weights_are_not_drawn(folder):
    models = regression("y ~ 1", priors={"Intercept": "normal(0, 10)", "sigma": 1})
    page = draw(folder, {"f": FIGURE | {"weaker": 0.1, "stronger": 2}}, models, data_set(y=ROWS["y"] + 100))["f"]
    assert page.facts["likelihood.stronger.power"] == 2
    power = page.facts["likelihood.weaker.power"]
    assert power > 0.1
    assert f"the weights for 0.1 are unreliable, so {power} is drawn" in wording(page)


@pytest.mark.parametrize("kind", ["regression", "statements"])
def test_only_the_top_of_a_hierarchy_is_scaled(folder, kind):
    keys = {"formula": "y ~ 0 + (1|g)", "priors": {"sd(g)": "exponential(2)", "sigma": 1}}
    sd, effect = "sd(g)", "1|g"
    if kind == "statements":
        keys = {"statements": ["y ~ normal(a[g], 1)", "a[g] ~ normal(0, tau)", "tau ~ exponential(2)"]}
        sd, effect = "tau", "a"
    model = {"kind": kind, "data": "d", "sampler": {"ess": 400}} | keys
    fit = folder.build({"data": data_set(**ROWS), "models": {"m": model}}, ["fit"]).project().inputs.fit("m")
    found = log_densities(fit)
    means = np.column_stack([fit.draws[f"{effect}[{level}]"].ravel() for level in ROWS["g"]])
    assert found["log_prior"].to_numpy() == pytest.approx(
        stats.expon(scale=0.5).logpdf(fit.draws[sd].ravel()), abs=1e-6
    )
    assert found["log_likelihood"].to_numpy() == pytest.approx(stats.norm(means).logpdf(ROWS["y"]).sum(axis=1))


def test_it_is_drawn_from_python_for_hypotheses_too():
    fit = bayesfig.fit({"kind": "hypotheses", "bag": {"size": 4}, "evidence": [{"draw": ["blue", "white", "blue"]}]})
    assert len(fit.plot("sensitivity").axes) == 2
    found = fit.sensitivity().loc["value"]
    assert found["prior"] == pytest.approx(0, abs=1e-4)  # Equal weights stay equal at any power.
    assert found["likelihood"] > 0.01
