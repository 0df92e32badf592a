"""R², plausible ranges and crossings on a regression figure, and a ROPE for some parameters."""

import numpy as np
import pytest
from bayesfig.core.errors import UserError
from bayesfig.figures.posterior.fit_marks import crossings
from drawing import data_set, draw, layer, regression, wording
from scipy import stats

X = np.linspace(0, 10, 40)
Y = 1 + 0.5 * X + np.random.default_rng(0).normal(size=40)
FIT = {"kind": "regression", "model": "m"}


def test_only_a_curve_that_crosses_once_has_a_crossing():
    curves = np.array([[0, 1, 3], [4, 0, -1], [0, 3, 0], [0, 1, 1]])
    assert crossings(np.array([0.0, 1, 2]), curves, 2).tolist() == [1.5, 0.5]


def test_the_marks_of_a_line_agree_with_least_squares_and_the_draws(folder):
    figures = {
        "marked": FIT | {"r_squared": True, "crossing": 3.5, "count": 7},
        "beyond": FIT | {"crossing": 6},
        "rope": {"kind": "posterior", "model": "m", "rope": [0, 0.5], "rope_for": "x"},
    }
    pages = draw(folder, figures, regression("y ~ x"), data_set(x=X, y=Y))
    facts = pages["marked"].facts
    assert facts["r_squared"] == pytest.approx(stats.linregress(X, Y).rvalue ** 2, abs=1e-3)
    draws = folder.project().inputs.fit("m").draws
    assert facts["crossing.median"] == pytest.approx(np.median((3.5 - draws["Intercept"]) / draws["x"]), abs=1e-4)
    assert layer(pages["marked"], "line")["draw"].nunique() == 7

    beyond = pages["beyond"]
    assert beyond.facts["crossing.share"] == pytest.approx(np.mean(draws["Intercept"] + 10 * draws["x"] > 6))
    assert "crossing.median" not in beyond.facts
    assert "once in view" in wording(beyond)
    assert [name for name in pages["rope"].facts if "rope" in name] == ["x.in_rope"]


def test_a_prior_is_drawn_without_the_data_and_counts_all_its_lines(folder):
    figure = FIT | {"draws": "prior", "show_data": False, "plausible": [-10, 20], "count": 5}
    models = regression("y ~ x", priors={"Intercept": 0, "x": "normal(0, 1)"})
    page = draw(folder, {"f": figure}, models, data_set(x=X, y=Y))["f"]
    assert layer(page, "data").empty
    assert page.facts["outside"] == pytest.approx(stats.norm.cdf(-1) + stats.norm.sf(2), abs=0.025)


def test_a_prior_for_poly_applies_to_the_first_degree_too(folder):
    models = regression("y ~ poly(x, 1)", priors={"poly": "normal(7, 0.01)"})
    page = draw(folder, {"f": {"kind": "forest", "model": "m"}}, models, data_set(x=X, y=Y))["f"]
    assert page.facts["poly(x, 1)[1].median"] == pytest.approx(7, abs=0.005)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"crossing": 50}, "write 50% as 0.5"),
        ({"crossing": 0.5, "at": "observed"}, "whole curves"),
        ({"r_squared": True, "draws": "prior"}, "posterior's fit"),
    ],
)
def test_marks_that_would_mean_nothing_are_refused(folder, keys, message):
    with pytest.raises(UserError, match=message):
        draw(folder, {"f": FIT | keys}, regression("y ~ x", family="bernoulli"), data_set(x=X, y=(Y > 3) * 1))
