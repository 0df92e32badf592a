"""Conjugate posteriors are recognised from the declaration, and are the model's own density."""

import numpy as np
import pytest
from bayesfig.core.errors import UserError
from helpers import bind

DATA = {"k": [3, 0, 5, 3], "n": [6, 2, 9, 6], "t": [0.5, 1.5, 2.0, 0.5], "hit": [1, 0, 1, 1], "g": list("abba")}


def statements(*lines):
    return {"kind": "statements", "statements": list(lines)}


@pytest.mark.parametrize(
    "model",
    [
        statements("hit ~ bernoulli(p)", "p ~ uniform(0.2, 0.9)"),
        statements("k ~ binomial(n, p[g])", "p[g] ~ beta(2, 3)"),
        statements("k ~ binomial(n, p)", "hit ~ bernoulli(p)", "p ~ beta(2, 3)"),
        statements("k ~ poisson(2 * r * t)", "r ~ exponential(0.5)"),
        statements("t ~ exponential(r[g])", "r[g] ~ gamma(2, 1)"),
        statements("t ~ gamma(3, r)", "r ~ gamma(2, 1, upper=4)"),
        statements("t ~ normal(m, n)", "m ~ half_normal(3)"),
        statements("t ~ normal(b * k, 2)", "b ~ flat"),
        {"formula": "t ~ 1", "priors": {"Intercept": "normal(3, 2)", "sigma": 1.5}, "weights": "n"},
        {"formula": "t ~ 0 + k", "priors": {"k": "normal(3, 2)"}, "se": "n", "offset": "hit"},
    ],
)
def test_a_conjugate_posterior_is_in_proportion_to_the_density(model):
    _, problem = bind(model, DATA)
    posteriors = problem.conjugate_posteriors()
    rng = np.random.default_rng(0)
    points = np.column_stack([posterior.draw(rng, 20) for posterior in posteriors])
    logs = sum(posterior.log_density(column) for posterior, column in zip(posteriors, points.T, strict=True))
    assert np.ptp(problem.bounded_density().log_density(points) - logs) < 1e-9


@pytest.mark.parametrize(
    "lines",
    [
        ("k ~ poisson(r)", "r ~ lognormal(0, 1)"),
        ("k ~ poisson(r + t)", "r ~ gamma(2, 1)"),
        ("k ~ poisson(r * r)", "r ~ gamma(2, 1)"),
        ("k ~ poisson(t / r)", "r ~ gamma(2, 1)"),
        ("k ~ binomial(n, 0.5 * p)", "p ~ beta(2, 2)"),
        ("t ~ normal(m, 1, lower=0)", "m ~ normal(0, 1)"),
        ("t ~ normal(m, m)", "m ~ half_normal(1)"),
        ("t ~ normal(m, s)", "m ~ normal(0, 1)", "s ~ exponential(1)"),
        ("t ~ normal(m, 1)", "m = exp(a)", "a ~ normal(0, 1)"),
        ("t ~ normal(m[g], 1)", "m[g] ~ normal(a, 1)", "a ~ normal(0, 1)"),
    ],
)
def test_statements_that_only_look_conjugate_have_no_exact_method(lines):
    with pytest.raises(UserError, match="only conjugate priors"):
        bind(statements(*lines) | {"method": "exact"}, DATA)
