from math import lgamma, log

import numpy as np
import pandas as pd
import pytest
from bayesfig.core.spec import Interval
from bayesfig.quantities import evidence
from bayesfig.quantities.fit import FittedModel
from bayesfig.quantities.fitting import fit
from helpers import bind
from scipy import integrate, special, stats

QUICK = {"sampler": {"ess": 2000}}
RNG = np.random.default_rng(5)
GROUPS = np.repeat(np.arange(8), 5)
X = RNG.normal(size=40)
Y = 1 + 0.5 * X + RNG.normal(0, 0.7, 8)[GROUPS] + RNG.normal(size=40)
DATA = pd.DataFrame({"x": X, "y": Y, "g": [f"g{group}" for group in GROUPS]})
SAME_GROUP = (GROUPS[:, None] == GROUPS).astype(float)
OF_LINE = 4 + np.outer(X, X)  # the covariance that normal(0, 2) and normal(0, 1) priors give the rows


def evidence_of(keys, data=None, seed=0):
    model, problem = bind(keys, data)
    rng = np.random.default_rng(seed)
    fitted = FittedModel("m", model, problem, {}, fit(model, problem, rng), Interval())
    evidence.check(fitted)
    return evidence.evidence_of(fitted, rng)


def assert_bridges_to(found, right):
    assert found.method == "bridge"
    assert 0 < found.mcse < 0.05
    assert found.log_evidence == pytest.approx(right, abs=4 * found.mcse)


def log_normal(y, covariance):
    return stats.multivariate_normal(cov=covariance).logpdf(y)


def log_integral(log_density, *ranges, points=40):
    """By Gauss-Legendre quadrature over a box."""
    nodes, weights = special.roots_legendre(points)
    axes = [low + (high - low) * (nodes + 1) / 2 for low, high in ranges]
    terms = [
        log_density(*(axis[i] for axis, i in zip(axes, index, strict=True))) + np.log(weights[list(index)]).sum()
        for index in np.ndindex(*[points] * len(ranges))
    ]
    return special.logsumexp(terms) + sum(log((high - low) / 2) for low, high in ranges)


@pytest.fixture(scope="module")
def of_groups():
    def log_joint(sigma, tau):
        prior = stats.expon.logpdf(sigma) + stats.halfnorm.logpdf(tau)
        return prior + log_normal(Y, OF_LINE + tau**2 * SAME_GROUP + sigma**2 * np.eye(40))

    return log_integral(log_joint, (0.4, 2.2), (0, 4), points=28)


def test_counts_have_the_binomial_coefficient_and_a_sequence_has_not():
    counts = evidence_of({"kind": "proportion", "successes": 6, "trials": 9, "prior": "beta(3.5, 8.5)"})
    ordered = evidence_of({"kind": "proportion", "sequence": "110110110", "prior": "beta(3.5, 8.5)"})
    assert counts == (pytest.approx(stats.betabinom(9, 3.5, 8.5).logpmf(6)), 0, "exact")
    assert ordered.log_evidence == pytest.approx(counts.log_evidence - log(84))


@pytest.mark.parametrize(
    ("prior", "peer"),
    [
        ("beta(2, 3, lower=0.5)", stats.beta(2, 3)),
        ("normal(0.2, 0.4, lower=0.5)", stats.norm(0.2, 0.4)),
    ],
)
def test_a_truncated_prior_is_renormalised(prior, peer):
    found = evidence_of({"kind": "proportion", "successes": 6, "trials": 9, "prior": prior})
    total, _ = integrate.quad(lambda p: stats.binom.pmf(6, 9, p) * peer.pdf(p), 0.5, 1)
    assert found.log_evidence == pytest.approx(log(total / (peer.cdf(1) - peer.cdf(0.5))), abs=1e-6)


def test_hypotheses_are_summed():
    keys = {"possibilities": [1, 2], "prior": [1, 3], "noise": 2, "evidence": [{"measure": [0, 3]}]}
    each = [stats.norm(value, 2).pdf([0, 3]).prod() for value in (1, 2)]
    assert evidence_of({"kind": "hypotheses"} | keys).log_evidence == pytest.approx(log(each[0] / 4 + 3 * each[1] / 4))


def test_weighted_counts_match_the_gamma_poisson():
    model = {"kind": "statements", "statements": ["y ~ poisson(rate)", "rate ~ gamma(2, 1)"]} | QUICK
    counts = np.array([2, 5, 3, 3, 3])
    right = lgamma(2 + 16) - lgamma(2) - 18 * log(6) - special.gammaln(counts + 1).sum()
    assert evidence_of(model, {"y": counts}) == (pytest.approx(right, abs=1e-6), 0, "exact")

    model = {"formula": "y ~ 1", "family": "poisson", "weights": "w", "priors": {"Intercept": "normal(0, 1)"}} | QUICK
    right = log_integral(lambda a: stats.norm.logpdf(a) + stats.poisson.logpmf(counts, np.exp(a)).sum(), (-1, 3))
    assert evidence_of(model, {"y": [2, 5, 3], "w": [1, 1, 3]}).log_evidence == pytest.approx(right, abs=1e-5)


def test_independent_conjugate_levels_are_exact():
    statements = ["k ~ binomial(n, p[coin])", "p[coin] ~ beta(2, 2)"]
    found = evidence_of(
        {"kind": "statements", "statements": statements} | QUICK, {"coin": [1, 2], "k": [6, 2], "n": [8, 7]}
    )
    assert found == (pytest.approx(stats.betabinom([8, 7], 2, 2).logpmf([6, 2]).sum()), 0, "exact")


def test_a_regression_with_groups(of_groups):
    priors = {"Intercept": "normal(0, 2)", "x": "normal(0, 1)", "sigma": "exponential(1)", "sd(g)": "normal(0, 1)"}
    assert_bridges_to(evidence_of({"formula": "y ~ x + (1|g)", "priors": priors} | QUICK, DATA), of_groups)


def test_the_same_model_as_statements(of_groups):
    statements = [
        "y ~ normal(a[g] + b * x, sigma)",
        "a[g] ~ normal(mu, tau)",
        "mu ~ normal(0, 2)",
        "b ~ normal(0, 1)",
        "sigma ~ exponential(1)",
        "tau ~ normal(0, 1)",
    ]
    assert_bridges_to(evidence_of({"kind": "statements", "statements": statements} | QUICK, DATA), of_groups)


@pytest.mark.slow
def test_correlated_slopes():
    def log_joint(tau, slope_sd, rho):
        shared = tau**2 + rho * tau * slope_sd * (X[:, None] + X) + slope_sd**2 * np.outer(X, X)
        prior = stats.halfnorm.logpdf([tau, slope_sd]).sum() + stats.beta(2, 2, -1, 2).logpdf(rho)
        return prior + log_normal(Y, OF_LINE + shared * SAME_GROUP + np.eye(40))

    priors = {"Intercept": "normal(0, 2)", "x": "normal(0, 1)", "sigma": 1, "cor(g)": "lkj(2)"}
    priors |= dict.fromkeys(["sd(g)", "sd(x|g)"], "half_normal(1)")
    found = evidence_of({"formula": "y ~ x + (x|g)", "priors": priors} | QUICK, DATA)
    assert_bridges_to(found, log_integral(log_joint, (0, 3.5), (0, 2.5), (-1, 1), points=14))


@pytest.mark.slow
def test_thresholds_are_kept_in_order_by_a_prior_that_still_integrates_to_one():
    def log_joint(first, gap):
        chances = np.diff([0, *special.expit([first, first + gap]), 1])
        return log(2) + stats.norm(0, 2).logpdf([first, first + gap]).sum() + np.log(chances) @ [5, 4, 7]

    right = log_integral(log_joint, (-5, 3), (0, 5))
    data = {"y": np.repeat([1, 2, 3], [5, 4, 7])}
    regression = {"formula": "y ~ 1", "family": "ordinal", "priors": {"threshold": "normal(0, 2)"}}
    statements = {"kind": "statements", "statements": ["y ~ ordinal(0, a, b)", "a ~ normal(0, 2)", "b ~ normal(0, 2)"]}
    assert_bridges_to(evidence_of(regression | QUICK, data), right)
    assert_bridges_to(evidence_of(statements | QUICK, data), right)


@pytest.mark.slow
def test_the_error_is_as_large_as_the_scatter_between_fits(of_groups):
    priors = {"Intercept": "normal(0, 2)", "x": "normal(0, 1)", "sigma": "exponential(1)", "sd(g)": "normal(0, 1)"}
    model = {"formula": "y ~ x + (1|g)", "priors": priors, "sampler": {"ess": 500}}
    found = [evidence_of(model, DATA, seed) for seed in range(20)]
    scores = np.array([(each.log_evidence - of_groups) / each.mcse for each in found])
    assert stats.chi2(20).ppf(0.001) < np.sum(scores**2) < stats.chi2(20).ppf(0.999)
