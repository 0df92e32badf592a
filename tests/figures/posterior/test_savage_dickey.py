import numpy as np
import pytest
from bayesfig.stats import local_density
from bayesfig.stats.distributions import Distribution, parse
from bayesfig.stats.summaries import Exact
from drawing import data_set, draw, layer, regression, wording
from scipy import stats

Y = np.array([0.3, 1.4, -0.2, 0.9, 1.1])
POSTERIOR = stats.norm(Y.sum() / 6, 6**-0.5)  # of their mean, given an sd of 1 and a normal(0, 1) prior
PRIORS = {"Intercept": "normal(0, 1)", "sigma": 1}


def figure(**keys):
    return {"kind": "savage_dickey", "model": "m"} | keys


def test_a_conjugate_ratio_is_exact(folder):
    models = {"m": {"kind": "proportion", "successes": 7, "trials": 24, "prior": "beta(2, 2)"}}
    pages = draw(folder, {"near": figure(value=0.3), "far": figure(value=0.99)}, models)
    for name, value in (("near", 0.3), ("far", 0.99)):
        right = stats.betabinom(24, 2, 2).pmf(7) / stats.binom(24, value).pmf(7)
        assert pages[name].facts["factor"] == pytest.approx(right)
    assert layer(pages["near"], "posterior height")["y"].item() == pytest.approx(stats.beta(9, 19).pdf(0.3))
    assert "for p = 0.3" in wording(pages["near"])
    assert "for p ≠ 0.99" in wording(pages["far"])


def test_draws_give_an_estimate_with_its_error_or_else_a_bound(folder):
    models = regression("y ~ 1", priors=PRIORS, derived={"ratio": "exp(Intercept)"}, sampler={"ess": 4000})
    figures = {
        "own": figure(parameter="Intercept"),
        "derived": figure(parameter="ratio", value=1),
        "far": figure(parameter="Intercept", value=-1.5),
    }
    pages = draw(folder, figures, models, data_set(y=Y))
    for name in ("own", "derived"):
        facts = pages[name].facts
        assert 0 < facts["mcse"] < 0.15
        assert facts["log_factor"] == pytest.approx(stats.norm.logpdf(0) - POSTERIOR.logpdf(0), abs=4 * facts["mcse"])
    facts = pages["far"].facts
    assert "factor" not in facts
    assert 10 < facts["factor_at_least"] < stats.norm.pdf(-1.5) / POSTERIOR.pdf(-1.5)


def test_hypotheses_compare_probabilities(folder):
    models = {"m": {"kind": "hypotheses", "bag": {"size": 4}, "evidence": [{"draw": ["blue", "white", "blue"]}]}}
    pages = draw(folder, {"f": figure(value=2), "never": figure(value=0)}, models)
    assert pages["f"].facts["factor"] == pytest.approx((1 / 5) / (8 / 20))
    assert "rule out" in wording(pages["never"])


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"parameter": "x"}, "leaves 'x' to the default"),
        ({"parameter": "doubled"}, "to the default"),
        ({"parameter": "Intercept"}, "only a flat one"),
        ({"parameter": "sigma", "value": -1}, "zero or infinite at -1"),
        ({}, "name one `parameter`"),
    ],
)
def test_refusals(folder, keys, words):
    models = regression("y ~ x", priors={"Intercept": "flat", "sigma": "exponential(1)"}, derived={"doubled": "2 * x"})
    config = {"data": data_set(y=Y, x=[1, 2, 3, 4, 6]), "models": models, "figures": {"f": figure(**keys)}}
    assert words in folder.mistake(config)


@pytest.mark.parametrize(
    ("peer", "prior", "point"),
    [
        (stats.norm(1, 0.5), "normal(0, 1)", 0),
        (stats.expon(scale=0.5), "exponential(1)", 0),
        (stats.laplace_asymmetric(3**-0.5, scale=2 * 3**-0.5), "laplace(0, 1)", 0),  # The likelihood is exp(x / 2).
        (stats.gamma(3), "exponential(1)", 0.7),
    ],
)
def test_the_error_covers_the_truth_in_a_tail_at_a_bound_and_at_a_cusp(peer, prior, point):
    base = Exact(parse(prior))
    right = peer.logpdf(point) - base.distribution.log_density(point)
    rng = np.random.default_rng(0)
    scores = []
    for _ in range(25):
        draws = np.repeat(peer.rvs((4, 1000), random_state=rng), 2, axis=1)  # Each draw twice is no more information.
        value, error = local_density.log_relative_density(draws, point, base, 0.75 * peer.std())
        scores.append((value - right) / error)
    assert 0.3 < np.sqrt(np.mean(np.square(scores))) < 1.4


@pytest.mark.parametrize("peer", [stats.laplace(), stats.triang(0.5, -1, 2), stats.norm(0.3), stats.expon()])
def test_a_cusp_of_the_likelihood_leaves_no_bias(peer):
    base = Exact(Distribution("uniform", (max(peer.support()[0], -9), 9)))
    right = peer.logpdf(0) - base.distribution.log_density(0)
    rng = np.random.default_rng(0)
    scores = []
    for _ in range(25):
        draws = peer.rvs((4, 2500), random_state=rng)
        value, error = local_density.log_relative_density(draws, 0, base, 0.75 * peer.std(), cusp=True)
        scores.append((value - right) / error)
    assert abs(np.mean(scores)) < 0.8  # Four errors of a mean of 25.
    assert 0.3 < np.sqrt(np.mean(np.square(scores))) < 1.4
