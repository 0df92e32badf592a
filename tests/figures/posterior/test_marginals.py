"""The `posterior` figure."""

import bayesfig
import pytest
from drawing import draw, layer, texts
from matplotlib.text import Text
from scipy import stats


def test_posterior_has_all_of_kruschkes_marks(folder):
    marks = {"centre": "median", "compare": 0, "rope": [-0.1, 0.1], "shade": [{"above": 2}]}
    figures = {"f": {"kind": "posterior", "model": "m"} | marks}
    page = draw(folder, figures, {"m": {"kind": "distribution", "distribution": "normal(1, 1)"}})["f"]
    truth = stats.norm(1)
    density = layer(page, "density")
    assert density["y"].to_numpy() == pytest.approx(truth.pdf(density["x"]))
    bar = max(page.figure.axes[0].lines, key=lambda line: line.get_linewidth())
    assert bar.get_xdata() == pytest.approx(truth.interval(0.95), abs=1e-4)
    assert page.facts["in_rope"] == pytest.approx(truth.cdf(0.1) - truth.cdf(-0.1))
    expected = {"median = 1.0", "95% HDI", "15.9% below 0\n84.1% above", "4.8% in ROPE", "P(theta > 2) = 15.9%"}
    assert expected <= set(texts(page))


@pytest.mark.parametrize(
    "distribution",
    [
        "beta(0.5, 0.5)",
        "binomial(10, 0.1)",
        "poisson(400)",
        "cauchy(0, 1)",
        "normal(1e9, 0.001)",
        "lognormal(-20, 1)",
        "uniform(0, 1)",
    ],
)
def test_awkward_posteriors(folder, distribution):
    figures = {
        f"{use}_{style}": {"kind": "posterior", "model": "m", "use": use, "style": style, "interval": {"mass": 0.9}}
        for use, style in (("best", "density"), ("draws", "density"), ("draws", "histogram"))
    }
    page = draw(folder, figures, {"m": {"kind": "distribution", "distribution": distribution}})["best_density"]
    assert len(layer(page, "90% HDI")) == (2 if distribution.startswith("beta") else 1)
    if distribution.startswith("binomial"):
        assert layer(page, "mass")["y"].to_numpy() == pytest.approx(stats.binom.pmf(range(11), 10, 0.1))
        assert "90% HDI [0, 2] (holds 93%)" in texts(page)
    if distribution.startswith("beta"):
        assert "modes at 0.00 and 1.00" in texts(page)
    if distribution.startswith("uniform"):
        assert "flat: no mode" in texts(page)
        assert page.facts["mode"] == "none"


def test_the_exact_posterior_of_a_grid_is_on_the_scale_of_its_bars(folder):
    model = {"kind": "proportion", "successes": 6, "trials": 9, "method": "grid", "points": 5}
    figure = {"kind": "posterior", "model": "m", "use": "draws", "exact": True}
    page = draw(folder, {"f": figure}, {"m": model})["f"]
    likelihood = stats.binom.pmf(6, 9, [0, 0.25, 0.5, 0.75, 1])
    assert layer(page, "exact mass")["y"].to_numpy() == pytest.approx(likelihood / likelihood.sum())
    assert page.figure.axes[0].get_ylim()[1] < 1


def test_draws_and_grids_beside_the_exact_posterior(folder):
    model = {"kind": "proportion", "successes": 1, "trials": 50, "draws": 2000}
    draws = {"kind": "posterior", "model": "m", "use": "draws"}
    figures = {
        "interval": draws | {"exact": True, "interval": {"kind": "eti", "mass": 0.5}},
        "histogram": draws | {"style": "histogram"},
        "cut": {"kind": "posterior", "model": "m", "xlim": [0, 0.1]},
        "grid": {"kind": "posterior", "model": "coarse", "exact": True},
    }
    pages = draw(folder, figures, {"m": model, "coarse": model | {"method": "grid", "points": 20}})
    truth = stats.beta(2, 50)
    bars = [line.get_xdata() for line in pages["interval"].figure.axes[0].lines if line.get_linewidth() > 2]
    assert bars[1] == pytest.approx(truth.interval(0.5))
    ax = pages["histogram"].figure.axes[0]
    assert ax.get_ylim()[0] == 0
    assert ax.get_xlim()[1] > bayesfig.load(folder.path, "m").draws["p"].max()
    assert "3.1% lies beyond the axis" in texts(pages["cut"])
    curve = layer(pages["grid"], "exact density")
    assert curve["y"].to_numpy() == pytest.approx(truth.pdf(curve["x"]))
    assert "7 of 20 points are in view" in texts(pages["grid"])


def test_it_says_when_it_shows_only_some_parameters():
    data = {"y": stats.norm.rvs(size=39, random_state=0), "g": list("abcdefghijklm" * 3)}
    fit = bayesfig.fit({"kind": "regression", "formula": "y ~ g", "sampler": {"ess": 500}}, data=data)
    words = " ".join(text.get_text() for text in fit.plot("posterior").findobj(Text))
    assert "12 of 14 parameters" in words
