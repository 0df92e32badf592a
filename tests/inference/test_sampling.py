"""Every method, against closed forms and quadrature."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from bayesfig.core.errors import NotConverged, UserError
from bayesfig.inference.sampling.component import Component
from bayesfig.inference.sampling.root import Root
from bayesfig.inference.sampling.warp import SCORES, Warp
from bayesfig.stats import diagnostics
from helpers import assert_moments, fitted
from scipy import stats

OPEN = [None, None]


def custom(folder, body, parameters, seed=0, **options):
    folder.write("m.py", f"import numpy as np\n\ndef log_density({', '.join(parameters)}):\n    return {body}\n")
    return fitted({"kind": "custom", "file": "m.py", "parameters": parameters, "vectorized": True} | options, seed=seed)


TARGETS = {
    "peak at zero": ("-x**2 / 2", OPEN, stats.norm()),
    "tiny": ("-((x - 3e-6) / 1e-7)**2 / 2", OPEN, stats.norm(3e-6, 1e-7)),
    "huge": ("-((x - 5e9) / 1e8)**2 / 2", OPEN, stats.norm(5e9, 1e8)),
    "half-normal": ("-x**2 / 2", [0, None], stats.halfnorm()),
    "undeclared bound": ("np.where(x > 0, -x**2 / 2, -np.inf)", OPEN, stats.halfnorm()),
    "skewed": ("x - np.exp(x)", OPEN, stats.gumbel_l()),
    "heavy tails": ("-np.log1p(x**2)", OPEN, stats.cauchy()),
    "spike at a bound": ("-0.5 * np.log(x) + 2 * np.log1p(-x)", [0, 1], stats.beta(0.5, 3)),
    "bounded above": ("x", [None, 0], stats.weibull_max(1)),
}


@pytest.mark.parametrize("method", ["grid", "emcee"])
@pytest.mark.parametrize("name", TARGETS)
def test_known_distributions(folder, name, method):
    body, bounds, truth = TARGETS[name]
    draws, levels = custom(folder, body, {"x": bounds}, method=method), np.array([0.02, 0.25, 0.5, 0.75, 0.98])
    errors = np.sqrt(levels * (1 - levels) / 10_000)
    assert (np.abs(draws.sampled("x").cdf(truth.ppf(levels)) - levels) < 4.5 * errors).all()
    if method == "grid":
        assert draws.marginal("x").cdf(truth.ppf(levels)) == pytest.approx(levels, abs=1e-3)


@pytest.mark.parametrize("method", ["grid", "emcee"])
@pytest.mark.parametrize(("weight", "far", "sd"), [(0.5, 10, 1), (0.2, 200, 3), (0.9, 4, 0.3)])
def test_two_modes_in_proportion(folder, method, weight, far, sd):
    body = f"np.logaddexp(np.log({1 - weight}) - (x + 10)**2 / 2, np.log({weight / sd}) - ((x - {far}) / {sd})**2 / 2)"
    draws = custom(folder, body, {"x": OPEN}, method=method)
    assert (draws["x"] > -2).mean() == pytest.approx(weight, abs=0.022)
    assert len(draws.marginal("x").hdi(0.99).pieces) == 2


def test_a_funnel(folder):
    draws = custom(folder, "-v**2 / 4.5 - v / 2 - x**2 / 2 * np.exp(-v)", {"v": OPEN, "x": OPEN})
    assert_moments(draws, "v", 0, 1.5)
    assert (draws["v"] < -3).mean() == pytest.approx(stats.norm.cdf(-2), abs=0.007)


@pytest.mark.parametrize("method", ["grid", "emcee"])
def test_three_correlated_parameters(folder, method):
    body = "-a**2 / 2 - (b - a)**2 / 0.18 + 2 * np.log(c) - c"
    draws = custom(folder, body, {"a": OPEN, "b": OPEN, "c": [0, None]}, method=method)
    assert_moments(draws, "b", 0, 1.09**0.5)
    assert_moments(draws, "c", 3, 3**0.5)


def test_a_grid_refuses_a_ridge_that_it_cannot_resolve(folder):
    with pytest.raises(UserError, match="emcee"):
        custom(folder, "-a**2 / 2 - (b - 0.7 * a**3 - a)**2 / 2e-8", {"a": OPEN, "b": OPEN}, method="grid")


@pytest.mark.parametrize("method", ["exact", "grid", "emcee"])
@pytest.mark.parametrize(("successes", "trials"), [(1, 50), (0, 5), (30_000, 100_000), (7, 10**9)])
def test_proportions(method, successes, trials):
    model = {"kind": "proportion", "successes": successes, "trials": trials, "prior": "beta(0.5, 2)", "method": method}
    draws, truth = fitted(model), stats.beta(successes + 0.5, trials - successes + 2)
    assert_moments(draws, "p", truth.mean(), truth.std())
    if method != "emcee":
        assert draws.marginal("p").moments == pytest.approx((truth.mean(), truth.std()), rel=1e-5)


def test_a_scalar_density_with_a_prior(folder):
    folder.write(
        "m.py",
        "import math\n\ndef log_density(rate, data):\n    return sum(k * math.log(rate) - rate for k in data['k'])",
    )
    draws = fitted({"kind": "custom", "file": "m.py", "parameters": {"rate": "gamma(2, 1)"}}, {"k": [3, 5, 4]})
    assert_moments(draws, "rate", 14 / 4, 14**0.5 / 4)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("0 * x", "improper"),
        ("x", "improper"),
        ("x * np.nan", "not finite"),
        ("1.0", "one number for each"),
        ("y", "m.py, line 4: NameError"),
    ],
)
def test_a_bad_density_is_refused(folder, body, message):
    with pytest.raises(UserError, match=message):
        custom(folder, body, {"x": OPEN}, sampler={"max_steps": 500})


def test_a_spent_budget_fails():
    with pytest.raises(NotConverged, match="'p' has a bulk ESS") as caught:
        fitted({"kind": "proportion", "successes": 1, "trials": 5, "method": "emcee", "sampler": {"max_steps": 20}})
    assert caught.value.diagnostics["p"]["ess_bulk"] < 10_000


def test_a_seed_decides_the_draws():
    model = {"kind": "proportion", "successes": 1, "trials": 5, "method": "emcee"}
    assert np.array_equal(fitted(model, seed=1)["p"], fitted(model, seed=1)["p"])
    assert not np.array_equal(fitted(model, seed=1)["p"][0, :9], fitted(model, seed=2)["p"][0, :9])


AWKWARD_CHAINS = {
    "repeats": lambda rng: np.repeat(rng.gamma(2, size=(4, 300)), 2, axis=1) * rng.uniform(0.8, 1.2, (4, 1)),
    "slow": lambda rng: np.repeat(rng.normal(size=(4, 50)), 20, axis=1),
    "a random walk": lambda rng: rng.normal(size=(4, 801)).cumsum(axis=1),
    "alternating": lambda rng: np.diff(rng.normal(size=(4, 600))),
    "whole numbers": lambda rng: rng.poisson(8, (4, 500)) - 8.0,
    "near ties": lambda rng: rng.integers(-50, 50, (4, 500)) * (1 + 1e-14 * rng.integers(9, size=(4, 500))),
    "short": lambda rng: rng.normal(size=(4, 9)),
}


@pytest.mark.parametrize("kind", AWKWARD_CHAINS)
@pytest.mark.parametrize("seed", range(3))
def test_diagnostics_are_arvizs(seed, kind):
    chains = AWKWARD_CHAINS[kind](np.random.default_rng(seed))
    expected = {"ess_bulk": float(array_stats.ess(chains, method="bulk")), "r_hat": float(array_stats.rhat(chains))}
    expected["ess_tail"] = float(array_stats.ess(chains, method="tail", prob=(0.05, 0.95)))
    expected["mcse_mean"] = float(array_stats.mcse(chains, method="mean"))
    assert diagnostics.convergence(chains) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(("stretched", "separate"), [(0, 0), (2, 0), (2, 1)])
def test_a_component_draws_from_its_own_density(stretched, separate):
    """Importance weights against a known normal must give that normal's mass and moments."""
    rng = np.random.default_rng(0)
    root = np.eye(4) + rng.normal(0, 0.3, (4, 4))
    component = Component(rng.normal(size=4), Root.of(root, separate), 30, stretched)
    points, log_proposal = component.draw(200_000, rng)
    assert log_proposal == pytest.approx(component.log_density(points))
    covariance = 1.5 * root @ root.T
    weights = np.exp(stats.multivariate_normal(component.centre, covariance).logpdf(points) - log_proposal)
    assert weights.mean() == pytest.approx(1, abs=0.01)
    assert np.cov(points.T, aweights=weights) == pytest.approx(covariance, abs=0.05)


def test_gradients_give_a_normals_moments_better_than_the_points_do():
    rng = np.random.default_rng(0)
    centre, root = rng.normal(0, 0.3, 20), np.eye(20) + rng.normal(0, 0.05, (20, 20))
    covariance, points = root @ root.T, centre + rng.standard_normal((400, 20)) @ root.T
    gradients = np.linalg.solve(covariance, (centre - points).T).T
    start = Component(np.zeros(20), Root.of(np.eye(20)), 30)
    found = start.fit_gradients(points, gradients)
    assert np.linalg.norm(found.centre - centre) < np.linalg.norm(points.mean(axis=0) - centre) / 5
    root = found.root.joint
    assert np.linalg.norm(root @ root.T - covariance) < np.linalg.norm(np.cov(points.T) - covariance) / 5
    assert start.fit_gradients(points, -(points**3)) is None


def root_with_separate_coordinates(rng, joint=3, separate=30):
    root = np.diag(rng.uniform(0.7, 1.4, joint + separate))
    root[:, :joint] += rng.normal(0, 0.2, (joint + separate, joint))
    return root


def test_a_root_with_separate_coordinates_acts_as_its_matrix():
    rng = np.random.default_rng(0)
    first, second = root_with_separate_coordinates(rng), root_with_separate_coordinates(rng)
    turned = first @ np.linalg.qr(rng.normal(size=first.shape)).Q
    root, change = Root.of(turned, 30), Root.of(second, 30)
    matrix = root.times(np.eye(33)).T
    points = rng.normal(size=(5, 33))
    assert matrix @ matrix.T == pytest.approx(first @ first.T)
    assert root.solve(points) == pytest.approx(np.linalg.solve(matrix, points.T).T)
    assert root.transposed_times(points) == pytest.approx(points @ matrix)
    assert root.log_volume == pytest.approx(np.linalg.slogdet(first).logabsdet)
    assert root.after(change).times(points) == pytest.approx(root.times(change.times(points)))


def test_gradients_give_the_separate_coordinates_of_a_normal():
    rng = np.random.default_rng(0)
    root = root_with_separate_coordinates(rng)
    root[:3, :3] = np.eye(3)
    centre = np.r_[0, 0, 0, rng.normal(0, 0.3, 30)]
    points = centre + rng.standard_normal((400, 33)) @ root.T
    gradients = np.linalg.solve(root @ root.T, (centre - points).T).T
    found = Component(np.zeros(33), Root.of(np.eye(33), 30), 30)
    for _ in range(3):
        found = found.fit_separate(points, gradients)
    assert found.centre == pytest.approx(centre, abs=0.005)
    assert pytest.approx(root, abs=0.005) == found.root.times(np.eye(33)).T


def test_a_warp_inverts_and_knows_its_slope():
    warp, y = Warp.through({1: np.exp(SCORES / 2)}), np.random.default_rng(0).normal(1, 2, (50, 2))
    assert warp.inverse(warp.forward(y)) == pytest.approx(y)
    slope = (warp.forward(y + 1e-6) - warp.forward(y - 1e-6))[:, 1] / 2e-6
    assert warp.log_jacobian(y) == pytest.approx(np.log(slope), abs=1e-5)


def test_data_far_outside_the_priors_range():
    """The closed form underflows. Above 0.5, the posterior falls off like an exponential."""
    draws = fitted({"kind": "proportion", "successes": 500, "trials": 100_000, "prior": "uniform(0.5, 1)"})
    assert draws.marginal("p").mean - 0.5 == pytest.approx(1 / (2 * 99_500 - 2 * 500), rel=1e-3)


def test_a_sequence_of_zeros_and_ones():
    assert fitted({"kind": "proportion", "sequence": [1, 0, 1]}).marginal("p").mean == pytest.approx(3 / 5)
