"""Both samplers of statements, against closed forms and quadrature."""

import numpy as np
import pandas as pd
import pytest
from bayesfig.core.errors import UserError
from bayesfig.data.table import Table
from bayesfig.inference.sampling import sweeping
from bayesfig.models.statements import density
from bayesfig.models.statements.model import Statements
from bayesfig.models.statements.sampling import sites
from bayesfig.models.statements.sampling.blocks import Blocks
from bayesfig.models.statements.sampling.standardised import Standardised
from bayesfig.quantities import fitting
from scipy import special, stats

ESS = 2000
LEVELS = np.array([0.025, 0.25, 0.5, 0.75, 0.975])
HIERARCHY = "theta[g] ~ normal(mu, tau); mu ~ normal(0, 5); tau ~ half_cauchy(5); y ~ normal(theta[g], se)"


def bound(statements, **columns):
    model = Statements(kind="statements", data="d", statements=statements.split("; "), sampler={"ess": ESS})
    return model, model.bind(Table.of(pd.DataFrame(columns)))


def fitted(statements, **columns):
    return fitting.fit(*bound(statements, **columns), np.random.default_rng(1))


def assert_follows(draws, grid, log_density):
    """The share of the draws below each true quantile is within four standard errors of its level."""
    weights = special.softmax(log_density)
    quantiles = np.interp(LEVELS, np.cumsum(weights) - weights / 2, grid)
    shares = (draws.ravel() < quantiles[:, None]).mean(axis=1)
    assert np.all(np.abs(shares - LEVELS) < 4 * np.sqrt(LEVELS * (1 - LEVELS) / (0.4 * ESS)))


def test_the_scores_have_the_plain_posterior():
    """With its Jacobian taken by differences, the density of the scores is that of the parameters."""
    statements = (
        "y ~ binomial(9, theta[g]); theta[g] ~ beta(m[team] * k, (1 - m[team]) * k); m[team] ~ beta(2 * top, 2); "
        "top ~ lognormal(0, s); s ~ half_normal(1); k ~ normal(20, 5, lower=top)"
    )
    _, problem = bound(statements, y=[1, 4, 0, 7, 8], g=list("abcde"), team=list("xxyyy"))
    rng = np.random.default_rng(0)
    size = problem.graph.size
    points = rng.normal(0, 0.5, (3, size))
    standardised = Standardised.of(problem.graph)
    standardised = sites.fitted(standardised, standardised.to_parameters(points), rng)
    assert standardised.sites["theta"].precision.min() > 0

    vectors = standardised.to_parameters(points)
    assert standardised.from_parameters(vectors) == pytest.approx(points)
    steps = 1e-6 * np.eye(size)
    for point, vector in zip(points, vectors, strict=True):
        jacobian = (standardised.to_parameters(point + steps) - standardised.to_parameters(point - steps)) / 2e-6
        plain = density.log_posterior(problem.graph, vector[None]) + np.linalg.slogdet(jacobian).logabsdet
        assert standardised.log_density(point[None]) == pytest.approx(plain, abs=1e-6)


@pytest.mark.parametrize(("groups", "spread"), [(8, 0.3), (8, 10), (120, 0.1), (120, 4)])
def test_a_centred_hierarchy_is_right_with_weak_data_and_with_strong(groups, spread):
    rng = np.random.default_rng(groups)
    se = rng.uniform(0.5, 2, groups)
    y = rng.normal(2, np.hypot(spread, se))
    draws = fitted(HIERARCHY, y=y, se=se, g=np.arange(groups))

    log_tau = np.linspace(-12, 6, 2001)
    covariances = np.exp(2 * log_tau)[:, None] + se**2
    precision = (1 / covariances).sum(axis=1) + 1 / 25
    shift = (y / covariances).sum(axis=1)
    marginal = (
        stats.norm.logpdf(y, 0, np.sqrt(covariances)).sum(axis=1) + (shift**2 / precision - np.log(precision)) / 2
    )
    assert_follows(np.log(draws["tau"]), log_tau, marginal + stats.halfcauchy.logpdf(np.exp(log_tau), 0, 5) + log_tau)


def test_a_vague_prior_on_an_sd_keeps_its_mass_near_zero():
    """Most of this posterior lies where the levels all round to their mean."""
    y = np.array([28, 8, -3, 7, -1, 1, 18, 12])
    se = np.array([15, 10, 16, 11, 9, 11, 10, 18])
    statements = "theta[g] ~ normal(5, tau); tau ~ gamma(0.02, 0.02); y ~ normal(theta[g], se)"
    draws = fitted(statements, y=y, se=se, g=np.arange(8))
    log_tau = np.linspace(-700, 8, 20001)
    marginal = stats.norm.logpdf(y, 5, np.hypot(np.exp(log_tau)[:, None], se)).sum(axis=1)
    assert_follows(np.log(draws["tau"]), log_tau, marginal + 0.02 * (log_tau - np.exp(log_tau)))


def test_a_gamma_that_can_be_very_narrow_makes_no_false_peak():
    """This is Kruschke's hierarchy of scales. As s nears 0, the gamma's shape passes what a float can resolve."""
    y = np.array([0.4, -1.1, 2.3, -0.7])
    statements = "y ~ normal(0, sigma[row]); sigma[row] ~ gamma(1 / s^2, 1 / s^2); s ~ uniform(0, 0.7)"
    draws = fitted(statements, y=y)
    s = np.linspace(0, 0.7, 351)[1:]
    sigmas = stats.gamma.ppf((np.arange(1000)[:, None] + 0.5) / 1000, s**-2, scale=s**2)
    assert_follows(draws["s"], s, np.log(stats.norm.pdf(y[:, None, None], 0, sigmas).mean(axis=1)).sum(axis=0))

    standardised = Standardised.of(bound(statements, y=y)[1].graph)
    narrow = np.column_stack([np.linspace(-60, -8, 27), np.full((27, 4), 0.5)])
    assert np.ptp(standardised.log_density(narrow) - narrow[:, 0]) < 0.01


def test_many_coins_are_right_level_by_level():
    rng = np.random.default_rng(2)
    trials = rng.integers(1, 12, 150)
    heads = rng.binomial(trials, rng.beta(2, 5, 150))
    statements = "y ~ binomial(n, p[g]); p[g] ~ beta(a, 5); a ~ gamma(0.01, 0.01); mean_p = a / (a + 5)"
    draws = fitted(statements, y=heads, n=trials, g=np.arange(150))

    a = np.linspace(0.5, 6, 1101)
    marginal = stats.betabinom.logpmf(heads, trials, a[:, None], 5).sum(axis=1) + stats.gamma.logpdf(a, 0.01, scale=100)
    assert_follows(draws["a"], a, marginal)
    assert draws["mean_p"] == pytest.approx(draws["a"] / (draws["a"] + 5))
    p = np.linspace(0, 1, 2001)[1:-1]
    each = stats.beta.logpdf(p, a[:, None] + heads[0], 5 + trials[0] - heads[0])
    assert_follows(draws["p[0]"], p, special.logsumexp(marginal[:, None] + each, axis=0))


@pytest.mark.parametrize("levels", [80, 1100])
def test_a_definition_that_never_varies_does_not_hold_up_a_sweep(levels):
    y = np.random.default_rng(4).normal(5, 1.5, levels)
    statements = "y ~ normal(a[g], 1); a[g] ~ normal(mu, 1); mu ~ normal(0, 10); positive = mu > 0; low[g] = a[g] < 5"
    model, problem = bound(statements, y=np.append(y[1:], 20), g=np.arange(levels))
    draws = fitting.complete_fit(model, problem, np.random.default_rng(1))

    assert (draws["positive"] == 1).all()
    assert not draws[f"low[{levels - 1}]"].any()
    with np.errstate(invalid="raise"):
        assert draws.marginal(f"low[{levels - 1}]").mode == 0
    assert {"positive", f"low[{levels - 1}]"}.isdisjoint(draws.diagnostics)
    assert draws.diagnostics[f"low[{np.abs(y[1:] - 5).argmin()}]"]["r_hat"] < 1.02


def test_a_sweep_can_warm_up_again_after_a_poor_run(monkeypatch):
    diagnose = sweeping._Run.diagnose
    verdicts = [sweeping.MOST_GROWTH]
    monkeypatch.setattr(sweeping._Run, "diagnose", lambda run: verdicts.pop() if verdicts else diagnose(run))
    y = np.random.default_rng(5).normal(5, 1.5, 80)
    draws = fitted("y ~ normal(a[g], 1); a[g] ~ normal(mu, 1); mu ~ normal(0, 10)", y=y, g=np.arange(80))

    assert not verdicts
    mu = np.linspace(3, 7, 2001)
    assert_follows(draws["mu"], mu, stats.norm.logpdf(mu, y.mean(), np.sqrt(2 / 80)) + stats.norm.logpdf(mu, 0, 10))


def test_crossed_terms_and_their_intercept_are_right_level_by_level():
    rng = np.random.default_rng(3)
    first = np.arange(300) % 50
    second = rng.integers(15, size=300)
    design = np.column_stack([np.ones(300), np.eye(50)[first], np.eye(15)[second]])
    prior_sds = np.repeat([10, 1, 2], [1, 50, 15])
    y = design @ rng.normal(0, prior_sds) + rng.normal(size=300)
    statements = "y ~ normal(m + a[i] + b[j], 1); m ~ normal(0, 10); a[i] ~ normal(0, 1); b[j] ~ normal(0, 2)"
    draws = fitted(statements, y=y, i=first, j=second)

    covariance = np.linalg.inv(design.T @ design + np.diag(prior_sds**-2.0))
    means = covariance @ design.T @ y
    scores = np.linspace(-6, 6, 1201)
    for name, position in {"m": 0, "a[0]": 1, "b[14]": 65}.items():
        assert_follows(
            (draws[name] - means[position]) / np.sqrt(covariance[position, position]), scores, -(scores**2) / 2
        )


@pytest.mark.parametrize(
    ("mean", "separate"),
    [("a[i] + b[j]", ["a", "b"]), ("a[i] - a[j] + b[j]", ["b"]), ("a[i] - mean(a) + b[j] * b[3]", [])],
)
def test_only_levels_that_never_meet_are_updated_separately(mean, separate):
    statements = f"y ~ normal({mean}, 1); a[i] ~ normal(0, 1); b[j] ~ normal(0, 1)"
    _, problem = bound(statements, y=np.zeros(12), i=np.arange(12), j=np.roll(np.arange(12), 1))
    assert list(Blocks.of(problem.graph).separate) == separate


def test_a_change_point_is_found_without_a_gradient():
    x = np.arange(20.0)
    y = np.random.default_rng(4).normal(2.0 * (x >= 14))
    draws = fitted("y ~ normal(where(x > c, 2, 0), 1); c ~ uniform(0, 19)", x=x, y=y)
    c = np.linspace(0, 19, 3801)
    assert_follows(draws["c"], c, stats.norm.logpdf(y, 2.0 * (x > c[:, None])).sum(axis=1))


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        ("y ~ normal(a + b, 1); a ~ flat; b ~ flat", "cannot tell 'a' and 'b' apart"),
        ("y ~ normal(a * b * x, 1); a ~ flat; b ~ flat", "cannot tell 'a' and 'b' apart"),
        ("g ~ bernoulli(inv_logit(a + b * y)); a ~ flat; b ~ flat", "limits .*'b'"),
        ("y ~ normal(t[g], 1); t[g] ~ normal(m, tau); m ~ flat; tau ~ flat(lower=0)", "limits 'tau'"),
        (
            "y ~ mixture(1, normal(a, 1), 1, normal(b, 1)); a ~ normal(0, 9); b ~ normal(0, 9)",
            "not identified.*lower=a",
        ),
        ("y ~ normal(a^2 * (x - 3.5), 1); a ~ normal(0, 2)", "not identified.*lower=0"),
        ("g ~ bernoulli(2 + p); p ~ beta(1, 1)", "'g' is impossible under"),
    ],
)
def test_an_improper_or_unidentified_model_fails_in_words(statements, message):
    with pytest.raises(UserError, match=message):
        fitted(statements, y=[-4.2, -5, -3.1, 4.4, 5.3, 3.9], x=[1, 2, 3, 4, 5, 6], g=[0, 0, 0, 1, 1, 1])


def test_normal_outcomes_with_the_same_arguments_are_merged_into_two():
    rng = np.random.default_rng(0)
    groups = rng.integers(0, 3, 40)
    y = rng.normal(1e4 + groups).round(1)
    _, problem = bound("y ~ normal(m[g], s); m[g] ~ normal(10000, 5); s ~ exponential(1)", y=y, g=groups)
    assert problem.graph.compact.observations[0].size == 6
    means = 1e4 + np.array([0.3, 0.8, 2.5])
    expected = stats.norm.logpdf(y, means[groups], 1.2).sum() + stats.norm.logpdf(means, 1e4, 5).sum() - 1.2
    assert density.log_posterior(problem.graph.compact, np.array([[1.2, *means]])) == pytest.approx(expected)


def test_the_gradient_of_the_scores_is_that_of_their_density():
    statements = (
        "y ~ binomial(9, theta[g]); theta[g] ~ beta(m * k, (1 - m) * k); m ~ beta(2, 2); k ~ gamma(2, 0.2); "
        "z ~ poisson(rate[g]); rate[g] ~ gamma(k, exp(u[g])); u[g] ~ normal(m, s); s ~ half_normal(1)"
    )
    _, problem = bound(statements, y=[1, 9, 0], z=[0, 4, 7], g=list("abc"))
    rng = np.random.default_rng(0)
    points = rng.normal(0, 0.5, (3, problem.graph.size))
    standardised = Standardised.of(problem.graph)
    standardised = sites.fitted(standardised, standardised.to_parameters(points), rng)
    steps = 1e-6 * np.eye(problem.graph.size)
    for point, gradient in zip(points, standardised.gradient(points), strict=True):
        differences = (standardised.log_density(point + steps) - standardised.log_density(point - steps)) / 2e-6
        assert gradient == pytest.approx(differences, abs=1e-6)


@pytest.mark.slow
def test_the_far_tail_of_a_slope_on_an_unknown_predictor_gets_its_share():
    """The example "Air" of BUGS (Whittemore and Keller 1988). Given the slope, the groups' log odds are normal."""
    ill, children, measured = np.array([[21, 20, 15], [48, 34, 21], [10, 30, 50]])
    statements = (
        "y ~ binomial(n, p); logit(p) = a + b * x[g]; x[g] ~ normal(4.48 + 0.76 * z, 9); "
        "a ~ normal(0, 31.6); b ~ normal(0, 31.6)"
    )
    model, problem = bound(statements, y=ill, n=children, z=measured, g=list("abc"))
    slopes = fitting.fit(fitting.with_effort(model, 40_000), problem, np.random.default_rng(1))["b"]

    grid = 0.01 * np.sinh(np.linspace(-8, 8, 1000))
    centres = 4.48 + 0.76 * measured
    odds = np.linspace(-4, 4, 801)
    likelihoods = stats.binom.pmf(ill, children, special.expit(odds[:, None]))
    marginal = []
    for slope in grid:
        intercepts = 0.3 - slope * centres.mean() + np.hypot(0.5, 9 * slope) * np.linspace(-5, 5, 41)
        gaps = odds[:, None] - (intercepts[:, None, None] + slope * centres)
        kernels = np.exp(-((gaps / np.hypot(9 * slope, 0.01)) ** 2) / 2) / np.hypot(9 * slope, 0.01)
        joint = (kernels * likelihoods).sum(axis=1).prod(axis=1) * stats.norm.pdf(intercepts, 0, 31.6)
        marginal.append(np.trapezoid(joint, intercepts) * stats.norm.pdf(slope, 0, 31.6))
    weights = marginal * np.gradient(grid)
    share = weights[np.abs(grid) > 0.3].sum() / weights.sum()
    assert (np.abs(slopes) > 0.3).mean() == pytest.approx(share, abs=4 * np.sqrt(share / 16_000))
