"""The `overlay`, `triptych`, `loss`, `mixture` and `walk` figures, on models other than the course's."""

import re

import numpy as np
import pytest
from drawing import data_set, draw, layer, wording
from scipy import integrate, stats

COUNTS = {"kind": "proportion", "successes": 21, "trials": 30}
Y = np.array([1.2, 3.4, 2.2, 4.0])
KNOWN_SD = {
    "kind": "statements",
    "data": "d",
    "statements": ["y ~ normal(m, 2)", "m ~ normal(0, 1)"],
    "method": "exact",
}
OWN = {"kind": "custom", "file": "own.py", "data": "d", "parameters": {"m": "normal(0, 1)"}, "method": "quadratic"}
OWN_FILE = """
    def log_density(m, data):
        return -((data["y"] - m) ** 2).sum() / 8

    def sim(m, data, rng):
        return rng.normal(m, 2, 4)
"""
POSTERIOR = stats.norm(Y.mean() / 2, np.sqrt(0.5))


def assert_curve(page, name, density, **tolerance):
    curve = layer(page, name)
    assert len(curve)
    assert curve["y"].to_numpy() == pytest.approx(density(curve["x"].to_numpy()), **tolerance)


def test_an_overlay_has_each_prior_and_posterior_and_names_them_by_how_they_differ(folder):
    models = {"a": COUNTS | {"prior": "beta(2, 8)"}, "b": COUNTS | {"prior": "beta(3, 3)"}}
    page = draw(folder, {"f": {"kind": "overlay", "models": ["a", "b"], "prior": True}}, models)["f"]
    assert_curve(page, "a.prior", stats.beta(2, 8).pdf)
    assert_curve(page, "b.posterior", stats.beta(24, 12).pdf)
    assert page.facts["a.mean"] == pytest.approx(23 / 40)
    assert "Under Beta(2, 8)" in wording(page)


def test_whatever_shows_a_method_for_teaching_says_so(folder):
    models = {"e": COUNTS, "q": COUNTS | {"method": "quadratic"}, "w": COUNTS | {"method": "metropolis", "draws": 500}}
    several = {"kind": "overlay", "models": list(models)}
    figures = {
        "labelled": several | {"labels": {"q": "Mine", "w": "Yours"}},
        "bare": several | {"legend": "none"},
        "panels": {"kind": "panels", "panels": [{"kind": "posterior", "model": "q"}, {"kind": "forest", "model": "w"}]},
    }
    for name, page in draw(folder, figures, models).items():
        assert "Quadratic approximation" in wording(page), name
        assert "Demonstration chain, ESS" in wording(page), name
    tables = {name: {"kind": "summary", "model": name} for name in models}
    folder.build({"style": {"formats": ["svg"]}, "models": models, "tables": tables}, ["table"])
    written = {name: (folder / f"results/tables/{name}.md").read_text() for name in models}
    assert "Quadratic approximation" in written["q"]
    assert "Demonstration chain, ESS" in written["w"]
    assert "approximation" not in written["e"]


def test_a_triptych_names_a_conjugate_posterior_and_works_out_any_other(folder):
    folder.write("own.py", OWN_FILE)
    figures = {"f": {"kind": "triptych", "models": ["named", "own"]}}
    page = draw(folder, figures, {"named": KNOWN_SD, "own": OWN}, data_set(y=Y))["f"]
    assert_curve(page, "prior", stats.norm.pdf)
    assert_curve(page, "likelihood", lambda m: np.exp(-((m - Y.mean()) ** 2) / 2), abs=1e-3)
    assert_curve(page, "posterior", POSTERIOR.pdf, abs=1e-4)
    assert page.facts["named.posterior"] == "Normal(1.35, 0.7071)"
    assert "own.posterior.mean" not in page.facts


def test_a_triptych_of_two_parameters_has_their_surfaces(folder):
    lines = ["y ~ normal(m, s)", "m ~ normal(0, 3)", "s ~ gamma(2, 1)"]
    model = KNOWN_SD | {"statements": lines, "method": "quadratic"}
    page = draw(folder, {"f": {"kind": "triptych", "model": "m"}}, {"m": model}, data_set(y=Y))["f"]
    m, s = layer(page, "prior")[["x", "y"]].to_numpy().T
    prior = stats.norm.pdf(m, 0, 3) * stats.gamma.pdf(s, 2)
    likelihood = stats.norm.pdf(Y[:, None], m, s).prod(axis=0)
    for stage, height in {"prior": prior, "likelihood": likelihood, "posterior": prior * likelihood}.items():
        drawn = layer(page, stage)["height"].to_numpy()
        assert drawn / drawn.max() == pytest.approx(height / height.max())


def test_a_lopsided_loss_is_least_at_a_quantile(folder):
    page = draw(folder, {"f": {"kind": "loss", "model": "m", "too_low": 3}}, {"m": COUNTS})["f"]
    posterior = stats.beta(22, 10)
    best = posterior.ppf(0.75)
    least, _ = integrate.quad(lambda p: max(best - p, 3 * (p - best)) * posterior.pdf(p), 0, 1, points=[best])
    assert [page.facts["absolute.best"], page.facts["absolute.loss"]] == pytest.approx([best, least], rel=1e-4)
    assert_curve(page, "squared loss", lambda guess: posterior.var() + (guess - posterior.mean()) ** 2)


def test_a_normal_that_reaches_past_a_bound_says_how_far(folder):
    model = {"kind": "proportion", "successes": 1, "trials": 12, "method": "quadratic"}
    page = draw(folder, {"f": {"kind": "posterior", "model": "m"}}, {"m": model})["f"]
    [share] = set(re.findall(r"([\d.]+)% of it", wording(page)))
    assert float(share) / 100 == pytest.approx(stats.norm.cdf(0, 1 / 12, np.sqrt(11 / 12**3)), abs=0.015)


def test_a_mixture_is_the_posterior_predictive(folder):
    folder.write("own.py", OWN_FILE)
    models = {"counts": COUNTS, "named": KNOWN_SD, "own": OWN | {"simulator": "sim", "outcome": "y", "draws": 2000}}
    pages = draw(folder, {name: {"kind": "mixture", "model": name} for name in models}, models, data_set(y=Y))
    assert_curve(pages["counts"], "mixture", stats.betabinom(30, 22, 10).pmf, abs=1e-4)
    assert_curve(pages["counts"], "at mode", stats.binom(30, 0.7).pmf, abs=1e-5)
    for name in ("named", "own"):  # Four errors of an sd from 4,000 draws are 4.5%.
        assert pages[name].facts["mixture.sd"] == pytest.approx(np.hypot(2, POSTERIOR.std()), rel=0.045)
        assert pages[name].facts["at_mode.sd"] == pytest.approx(2, rel=0.045)


def test_a_mixture_has_round_values_beside_a_bound(folder):
    model = {"kind": "proportion", "successes": 0, "trials": 30, "prior": "beta(0.5, 0.5)"}
    page = draw(folder, {"f": {"kind": "mixture", "model": "m"}}, {"m": model})["f"]
    lowest = layer(page, "component")["value"].min()
    assert lowest == round(stats.beta(0.5, 30.5).ppf(0.1), 4)


def test_a_walk_shows_its_saved_path_and_a_cross_for_each_step_that_stayed(folder):
    lines = ["y ~ normal(m, s)", "m ~ normal(0, 3)", "s ~ gamma(2, 1)"]
    model = KNOWN_SD | {"statements": lines, "method": "metropolis", "draws": 200}
    figure = {"kind": "walk", "model": "m", "parameter": ["s", "m"], "steps": 40}
    page = draw(folder, {"f": figure}, {"m": model}, data_set(y=Y))["f"]
    draws = folder.project().inputs.fit("m").draws
    path = layer(page, "path")
    assert path["x"].tolist() == draws["s"][0, :41].tolist()
    assert len(layer(page, "rejected")) == (np.diff(path["y"]) == 0).sum()
    assert page.facts["acceptance"] == pytest.approx((np.diff(draws["m"]) != 0).mean())
    s, m, height = layer(page, "exact")[["x", "y", "height"]].to_numpy().T
    density = stats.norm.pdf(m, 0, 3) * stats.gamma.pdf(s, 2) * stats.norm.pdf(Y[:, None], m, s).prod(axis=0)
    assert height / height.max() == pytest.approx(density / density.max())


def test_a_probability_near_one_is_not_printed_as_one(folder):
    model = {"kind": "hypotheses", "possibilities": ["A", "B"], "prior": [1, 999], "evidence": [{"likelihood": [1, 5]}]}
    words = wording(draw(folder, {"f": {"kind": "reallocation", "model": "m"}}, {"m": model})["f"])
    assert "0.999 " in words + " " and "0.9998" in words and "1.00" not in words


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        ({"kind": "walk", "model": "a"}, "needs `method: metropolis`"),
        ({"kind": "overlay", "models": ["a", "m"]}, "no parameter in common"),
        ({"kind": "overlay", "models": ["a", "m"], "parameter": "p"}, "'m' has no parameter 'p'"),
        ({"kind": "overlay", "models": ["a", "a"]}, "listed twice"),
        ({"kind": "mixture", "model": "a", "at": [2]}, "between 0 and 1"),
        ({"kind": "mixture", "model": "m", "row": 5}, "only 4 rows"),
        ({"kind": "loss", "model": "a", "loss": "squared", "too_low": 2}, "needs the absolute loss"),
    ],
)
def test_mistakes_are_found_before_any_job(folder, figure, message):
    config = {"data": data_set(y=Y), "models": {"a": COUNTS, "m": KNOWN_SD}, "figures": {"f": figure}}
    assert message in folder.mistake(config)
