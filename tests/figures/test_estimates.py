"""No figure shows a mean that the tails do not support, or lets those tails set its scale."""

import numpy as np
import pytest
from bayesfig.core.spec import Interval
from bayesfig.figures.estimates import Band
from drawing import data_set, draw, layer, regression, wording
from scipy import stats
from scipy.special import expit


def test_a_band_has_medians_where_there_is_no_mean():
    rng = np.random.default_rng(0)
    skewed = rng.exponential(size=(20_000, 2))
    band = Band.of(skewed, Interval(kind="eti"))
    assert band.centre == "mean"
    assert band.centres == pytest.approx([1, 1], abs=0.03)
    assert band.upper == pytest.approx([stats.expon.ppf(0.975)] * 2, rel=0.04)

    skewed[:, 1] = 3 + rng.standard_cauchy(20_000)
    band = Band.of(skewed, Interval(kind="eti"))
    assert band.centre == "median"
    assert band.centres == pytest.approx([np.log(2), 3], abs=0.04)


def test_a_probability_has_a_mean_however_skewed_it_is():
    logits = stats.norm(-14, 4)
    chances = expit(logits.ppf((np.arange(20_000) + 0.5) / 20_000))
    band = Band.of(chances[:, None], Interval(), bounded=True)
    assert band.centre == "mean"
    assert band.centres == pytest.approx([logits.expect(expit)], rel=0.02)


def test_figures_of_a_ratio(folder):
    # With sigma known and flat priors, the two coefficients are independent standard normals, so their ratio is Cauchy.
    data = data_set(x=[-1, -1, 1, 1], y=[1, -1, 1, -1])
    priors = {"Intercept": "flat", "x": "flat", "sigma": 2}
    models = regression("y ~ x", priors=priors, derived={"ratio": "5 + Intercept / x"}, sampler={"ess": 4000})
    figures = {
        "posterior": {"kind": "posterior", "model": "m", "parameter": "ratio", "centre": "mean"},
        "forest": {"kind": "forest", "model": "m", "parameters": ["x", "ratio"], "centre": "mean"},
        "pairs": {"kind": "pairs", "model": "m", "parameters": ["Intercept", "ratio"]},
        "diagnostics": {"kind": "diagnostics", "model": "m", "parameters": "ratio"},
    }
    studies = {"sweep": {"kind": "sweep", "model": "m", "parameters": ["ratio"], "vary": {"seed": [1, 2]}}}
    pages = draw(folder, figures, models, data, studies)

    posterior = pages["posterior"]
    assert posterior.facts["median"] == pytest.approx(5, abs=0.12)
    assert not {"mean", "sd"} & set(posterior.facts)
    assert "median = " in wording(posterior) and "mean = " not in wording(posterior)
    assert np.ptp(posterior.figure.axes[0].get_xlim()) < 70
    assert "Median and 95% HDI" in wording(pages["forest"])
    assert pages["forest"].facts["ratio.median"] == posterior.facts["median"]
    assert "rank r" in wording(pages["pairs"])
    assert np.ptp(pages["diagnostics"].figure.axes[0].get_ylim()) < 70
    assert "median and 95% HDI" in wording(pages["sweep"])
    assert layer(pages["sweep"], "95% HDI")["median"].to_numpy() == pytest.approx([5, 5], abs=0.12)


def test_a_steadied_ribbon_is_smoother_and_as_true():
    rng = np.random.default_rng(0)
    angles = np.linspace(0, 3, 61)
    draws = rng.normal(size=(2000, 2)) @ np.array([np.cos(angles), np.sin(angles)])  # Each point is standard normal.
    rough = Band.of(draws, Interval())
    steady = rough.steadied(draws)
    assert np.abs(np.diff(steady.upper, 2)).mean() < np.abs(np.diff(rough.upper, 2)).mean() / 3
    assert steady.upper.mean() - steady.lower.mean() == pytest.approx(2 * 1.96, abs=0.1)
