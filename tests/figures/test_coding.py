"""Which outcome counts, and which level is the baseline, can be read from every figure that depends on them."""

import numpy as np
import pytest
from drawing import data_set, draw, layer, regression, wording
from scipy.special import expit


def test_every_figure_of_a_logistic_regression_says_how_it_is_coded(folder):
    rng = np.random.default_rng(1)
    dose = rng.uniform(-2, 2, 120)
    status = np.where(rng.random(120) < expit(2 * dose), "case", "control")
    data = data_set(dose=dose, status=status, arm=rng.choice(["low", "high"], 120))
    data["d"]["levels"] = {"arm": ["low", "high"]}
    models = regression("status ~ dose + arm", family="bernoulli", success="case")
    figures = {kind: {"kind": kind, "model": "m"} for kind in ("forest", "pairs", "diagram", "prior", "predictive")}
    figures["notation"] = {"kind": "diagram", "model": "m", "show": "notation"}
    figures["posterior"] = {"kind": "posterior", "model": "m", "parameter": "Intercept", "xlabel": "Log odds"}
    figures["regression"] = {"kind": "regression", "model": "m", "show": "ribbon"}
    pages = draw(folder, figures, models, data)

    for name, page in pages.items():
        assert "status = case" in wording(page), name
    for name in ("forest", "pairs"):
        assert "arm: high vs low" in wording(pages[name]), name
    for name in ("diagram", "notation", "posterior"):
        assert "Baseline: arm = low" in wording(pages[name]), name
    assert pages["regression"].figure.axes[0].get_ylabel() == "P(status = case)"
    # What the axis names is what is drawn: cases are common at high doses.
    ribbon = layer(pages["regression"], "95% HDI")
    assert ribbon.query("x > 1.5")["y"].min() > 0.8
    assert pages["predictive"].facts["observed"] == (status == "case").sum()


@pytest.mark.parametrize("labels", [{}, {"p": r"$\theta$"}])
def test_every_figure_of_a_proportion_names_the_outcome_that_counts(folder, labels):
    data = data_set(seedling=["alive", "wilted", "wilted", "alive", "wilted"])
    model = {"kind": "proportion", "data": "d", "column": "seedling", "success": "wilted", "labels": labels}
    kinds = ["posterior", "forest", "diagram", "predictive", "likelihood", "binomial_family", "triptych", "updates"]
    figures = {kind: {"kind": kind, "model": "m"} for kind in kinds}
    for name, page in draw(folder, figures, {"m": model}, data).items():
        assert "wilted" in wording(page), name
        # The legend of the updates names each observation.
        assert "alive" not in wording(page).replace("1: alive", "").replace("4: alive", ""), name
