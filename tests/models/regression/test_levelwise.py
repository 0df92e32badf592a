"""The level-by-level sampler, against the plain density, against closed forms and against quadrature."""

import emcee
import numpy as np
import pandas as pd
import pytest
from bayesfig.core import limits
from bayesfig.core.errors import NotConverged, UserError
from bayesfig.inference.sampling.crank_nicolson import Reference
from bayesfig.inference.settings import Sampler
from bayesfig.models.regression import density
from bayesfig.models.regression.levelwise import layout, sampler, spreads, start, sweep, updates
from bayesfig.models.regression.levelwise.flow import Flow
from bayesfig.models.regression.levelwise.layout import Layout
from bayesfig.models.regression.levelwise.leaning import Leaning
from bayesfig.models.regression.levelwise.point import Point
from bayesfig.models.regression.levelwise.probe import Probe
from bayesfig.models.regression.levelwise.quadratic import Quadratic
from bayesfig.models.regression.levelwise.transport import Conditional, Transport
from helpers import bind
from scipy import special, stats

ESS = 1500


@pytest.fixture
def all_in_blocks(monkeypatch):
    monkeypatch.setattr(layout, "MOST_DENSE_EFFECTS", 0)


def problem_of(data, formula, **keys):
    return bind({"kind": "regression", "data": "d", "formula": formula, **keys}, data)[1]


def sampled(problem, **changes):
    settings = Sampler(**{"ess": ESS, "max_steps": 4000} | changes)
    return sampler.sample(problem.structure, settings, np.random.default_rng(0))


def assert_follows(draws, name, grid, masses):
    """Check the share of draws below each of five exact quantiles, to four Monte Carlo errors."""
    cumulative = (np.cumsum(masses) - masses / 2) / masses.sum()
    levels = np.array([0.02, 0.2, 0.5, 0.8, 0.98])
    found = (draws[name].reshape(-1, 1) < np.interp(levels, cumulative, grid)).mean(axis=0)
    ess = min(draws.diagnostics[name]["ess_bulk"], draws.diagnostics[name]["ess_tail"])
    assert (np.abs(found - levels) < 4 * np.sqrt(levels * (1 - levels) / ess)).all(), (name, found)


def mixed_data(rows=90):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(2, 1, rows), "z": rng.normal(size=rows), "n": rng.integers(1, 4, rows)})
    for name, levels in (("g", 6), ("h", 5), ("k", 3)):
        data[name] = rng.integers(levels, size=rows).astype(str)
    data["y"] = rng.gamma(3, size=rows)
    data["w"] = np.linspace(0, 1, rows)
    data["count"] = rng.poisson(2, rows)
    data["word"] = rng.choice(["a", "b", "c"], rows)
    return data


MODELS = {
    "three crossed": {"formula": "y ~ x + (x|g) + (1|h) + (z||k)", "weights": "n", "offset": "z"},
    "bounded and fixed": {"formula": "y ~ x + z + s(w, k=4) + (1|g)", "priors": {"x": "gamma(2, 1)", "z": 0.3}},
    "no columns": {"formula": "y ~ 0 + (1|g) + (0 + x|g)", "se": "n"},
    "censored": {"formula": "y ~ x + (1|g) + (1|h)", "censored": {"right": "z > 1"}},
    "two formulas": {"formula": ["y ~ x + (1|g)", "sigma ~ z + (1|g)"], "family": "student_t"},
    "zeros": {"formula": "count ~ x + (x + z|g)", "family": "zero_inflated_negative_binomial", "weights": "n"},
    "ordinal": {"formula": "n ~ x + (1|g/k)", "family": "ordinal"},
    "categorical": {"formula": "word ~ x + (1|g)", "family": "categorical"},
}


@pytest.mark.parametrize("most_dense", [0, 40])
@pytest.mark.parametrize("model", MODELS)
def test_the_density_of_the_scores_is_the_plain_one_times_the_jacobian(model, most_dense, monkeypatch):
    monkeypatch.setattr(layout, "MOST_DENSE_EFFECTS", most_dense)
    structure = problem_of(mixed_data(), **MODELS[model]).structure.with_free_baseline
    places = Layout(structure.centred())
    rng = np.random.default_rng(1)
    units = start.channel_units(places)
    points = start._guess(places, units) + 0.3 * rng.standard_normal((3, places.size))
    quadratic = Quadratic.fit(Point(places, points), units)
    block = places.blocks[0]
    moved = places.moved_with[block]

    def at(scores):
        """Scores stand where the coordinates that they give do."""
        conditional = Conditional(quadratic, block, scores)
        shared = np.hstack([scores[:, moved], scores[:, places.dense]])
        transport, logs = updates.carry(conditional, scores, shared, block.effects(scores))
        assert updates.shared_scores(transport) == pytest.approx(shared, abs=1e-7)
        assert np.allclose(transport.level_scores(), block.effects(scores))
        parameters = sampler._parameters(structure, places, set(), transport.point.coordinates)
        return parameters, updates.log_density_of_scores(transport, logs)

    parameters, found = at(points)
    expected = density.log_posterior(structure, parameters)
    steps = 1e-5 * np.eye(places.size)
    for index, point in enumerate(points):
        expected[index] += np.linalg.slogdet(at(point + steps)[0] - at(point - steps)[0]).logabsdet
    assert np.ptp(found - expected) < 1e-5


def test_for_normal_noise_the_scores_are_standard_normal(all_in_blocks):
    priors = {"Intercept": "normal(1, 3)", "x": "normal(0, 0.2)"}
    places = Layout(problem_of(mixed_data(), "y ~ x + (x|g) + (1|h)", priors=priors).structure.centred())
    rng = np.random.default_rng(2)
    points = np.tile(rng.normal(0, 0.5, places.size), (4, 1))
    conditional = Conditional(Quadratic.of_normal_noise(Point(places, points)), places.blocks[0], points)
    transport = Transport(conditional, Point(places, points))
    dense = rng.standard_normal((4, 2))
    levels = rng.standard_normal((2, 4, 6))
    transport.place_dense(dense)
    transport.place_levels(levels)
    found = updates.log_density_of_scores(transport, conditional.log_likelihoods(transport.point))
    assert np.ptp(found + ((dense**2).sum(axis=1) + (levels**2).sum(axis=(0, 2))) / 2) < 1e-9


@pytest.mark.parametrize("formula", ["(1|a) + (1|b)", "(1|a/b)"])
def test_crossed_and_nested_groups_have_the_closed_form_posterior(formula, all_in_blocks):
    """With sigma known, the intercept and the effects integrate out. sd(a) is truly zero, so its tail reaches there."""
    rng = np.random.default_rng(3)
    data = pd.DataFrame({"a": rng.integers(8, size=70).astype(str), "b": rng.integers(5, size=70).astype(str)})
    inner = "a:b" if "/" in formula else "b"
    outer_columns = pd.get_dummies(data["a"]).to_numpy(float)
    inner_columns = pd.get_dummies(data[inner.split(":")].sum(axis=1)).to_numpy(float)
    data["y"] = y = 1 + inner_columns @ rng.normal(size=inner_columns.shape[1]) + 0.5 * rng.normal(size=70)
    priors = {"Intercept": "normal(0, 2)", "sigma": 0.5, "sd(a)": "half_normal(1)", f"sd({inner})": "half_normal(1)"}
    draws = sampled(problem_of(data, f"y ~ {formula}", priors=priors))

    grid = (np.arange(60) + 0.5) ** 2 / 1000
    outer_sd, inner_sd = (sd[..., None, None] for sd in np.meshgrid(grid, grid, indexing="ij"))
    covariances = 4 + 0.25 * np.eye(70) + outer_sd**2 * (outer_columns @ outer_columns.T)
    covariances += inner_sd**2 * (inner_columns @ inner_columns.T)
    solved = np.linalg.solve(covariances, y)
    logs = -(solved @ y + np.linalg.slogdet(covariances).logabsdet + (outer_sd**2 + inner_sd**2)[..., 0, 0]) / 2
    masses = np.exp(logs - logs.max()) * np.sqrt(np.outer(grid, grid))
    assert_follows(draws, "sd(a)", grid, masses.sum(axis=1))
    assert_follows(draws, f"sd({inner})", grid, masses.sum(axis=0))
    means = {"Intercept": 4 * solved.sum(axis=2), "1|a[0]": outer_sd[..., 0, 0] ** 2 * (solved @ outer_columns[:, 0])}
    for name, conditional in means.items():
        error = draws[name].mean() - np.average(conditional, weights=masses)
        assert abs(error) < 4 * draws.diagnostics[name]["mcse_mean"]


def test_one_grouping_with_normal_noise_has_the_closed_form_posterior(all_in_blocks, monkeypatch):
    """Every step is the collapsed one. The intercept and the effects integrate out, and sd(g) and sigma have a grid."""
    monkeypatch.setattr(sweep, "ROUGH_TIME", np.inf)
    monkeypatch.delattr(updates, "update_shared")
    rng = np.random.default_rng(6)
    data = pd.DataFrame({"g": rng.integers(12, size=40).astype(str)})
    columns = pd.get_dummies(data["g"]).to_numpy(float)
    data["y"] = y = 1 + columns @ rng.normal(0, 0.6, columns.shape[1]) + rng.normal(size=40)
    priors = {"Intercept": "normal(0, 2)", "sigma": "half_normal(1)", "sd(g)": "half_normal(1)"}
    draws = sampled(problem_of(data, "y ~ (1|g)", priors=priors))

    sds = (np.arange(60) + 0.5) ** 2 / 1000
    sigmas = np.linspace(0.4, 2.4, 101)
    sd, sigma = (each[..., None, None] for each in np.meshgrid(sds, sigmas, indexing="ij"))
    covariances = 4 + sigma**2 * np.eye(40) + sd**2 * (columns @ columns.T)
    solved = np.linalg.solve(covariances, y)
    logs = -(solved @ y + np.linalg.slogdet(covariances).logabsdet + (sd**2 + sigma**2)[..., 0, 0]) / 2
    masses = np.exp(logs - logs.max()) * np.sqrt(sds)[:, None]
    assert_follows(draws, "sd(g)", sds, masses.sum(axis=1))
    assert_follows(draws, "sigma", sigmas, masses.sum(axis=0))
    effect = np.average(sd[..., 0, 0] ** 2 * (solved @ columns[:, 0]), weights=masses)
    assert abs(draws["1|g[0]"].mean() - effect) < 4 * draws.diagnostics["1|g[0]"]["mcse_mean"]


@pytest.mark.parametrize(
    ("groups_with", "rough_time"),
    [((25, 75, 75, 25), np.inf), ((150, 25, 15, 10), None), ((150, 25, 15, 10), 0), ((30, 0, 0, 20), 0)],
    ids=["no spread", "rare", "rare with every step", "all or none"],
)
def test_binary_groups_have_the_posterior_that_quadrature_gives(groups_with, rough_time, monkeypatch):
    """`groups_with` counts the groups of three trials that have 0, 1, 2 and 3 successes."""
    if rough_time is not None:
        monkeypatch.setattr(sweep, "ROUGH_TIME", rough_time)
        monkeypatch.setattr(sweep, "SMOOTH_TIME", rough_time)
    assert_binary_groups_follow_quadrature(groups_with, sampled)


@pytest.mark.parametrize("groups_with", [(25, 75, 75, 25), (150, 25, 15, 10), (120, 0, 0, 80)])
def test_so_do_those_that_the_ensembles_sample_as_separate_coordinates(groups_with):
    def by_ensembles(problem):
        rng = np.random.default_rng(0)
        target = problem.target(rng)
        assert target.separate == 200
        return problem.sample_target(target, Sampler(ess=ESS), rng)

    assert_binary_groups_follow_quadrature(groups_with, by_ensembles)


def test_so_do_polarised_groups_by_the_sampler_that_is_chosen_for_them():
    assert_binary_groups_follow_quadrature(
        (40, 2, 1, 25), lambda problem: problem.sample(Sampler(ess=ESS), np.random.default_rng(0))
    )


def assert_binary_groups_follow_quadrature(groups_with, sampled):
    successes = np.repeat(np.arange(4), groups_with)
    data = pd.DataFrame({"y": successes, "g": [f"g{index}" for index in range(len(successes))]})
    priors = {"Intercept": "normal(0, 2)", "sd(g)": "half_normal(3)"}
    draws = sampled(problem_of(data, "y ~ (1|g)", family="binomial", trials="3", priors=priors))

    intercepts = np.linspace(-7, 4, 331)
    sds = (np.arange(150) + 0.5) ** 2 / 1000
    nodes = np.linspace(-5, 5, 201)
    chances = special.expit(intercepts[:, None, None] + sds[:, None] * nodes)
    logs = stats.norm(0, 2).logpdf(intercepts)[:, None] + stats.norm(0, 3).logpdf(sds) + np.log(sds) / 2
    for count, groups in enumerate(groups_with):
        logs += groups * np.log((chances**count * (1 - chances) ** (3 - count)) @ stats.norm.pdf(nodes))
    masses = np.exp(logs - logs.max())
    assert_follows(draws, "Intercept", intercepts, masses.sum(axis=1))
    assert_follows(draws, "sd(g)", sds, masses.sum(axis=0))


@pytest.mark.parametrize("bars", ["|", "||"])
def test_the_step_for_a_covariance_leaves_its_prior_as_it_is(bars):
    places = Layout(problem_of(mixed_data(), f"y ~ (x + z{bars}g)").structure.centred())
    [pooled] = places.pooled
    covariance = pooled.covariance
    rng = np.random.default_rng(4)
    values = covariance.draw_prior(4000, rng)
    coordinates = np.zeros((4000, places.size))
    coordinates[:, pooled.outer] = before = covariance.unconstrain(values)
    pooled.effects(coordinates)[:] = (covariance.factor(values) @ rng.standard_normal((4000, 3, 6))).swapaxes(0, 1)
    for _ in range(10):
        spreads.update_covariance(coordinates, pooled, rng)
    after = coordinates[:, pooled.outer]
    assert (after != before).mean() > 0.5
    assert (stats.ks_2samp(after, covariance.unconstrain(covariance.draw_prior(4000, rng))).pvalue > 1e-3).all()


def test_a_fitted_reference_is_left_as_it_is_by_its_own_proposals():
    rng = np.random.default_rng(5)
    skewed = np.log(np.abs(rng.normal(size=(3000, 1)))) + 0.3 * rng.normal(size=(3000, 2))
    reference = Reference.around(np.zeros(2), np.ones(2), np.zeros(2, bool)).refit(skewed, 3000)
    points = reference.unwhiten(rng.standard_normal((3000, 2)))
    proposed, log_factors = reference.propose(points, 0.7, rng)
    assert (stats.ks_2samp(points, skewed).statistic < 0.06).all()
    assert (stats.ks_2samp(points, proposed).pvalue > 1e-3).all()
    assert stats.spearmanr(points).statistic == pytest.approx(stats.spearmanr(skewed).statistic, abs=0.03)
    assert np.ptp(log_factors) > 1


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_a_flow_is_undone_by_the_move_back_and_knows_its_jacobian(columns):
    rng = np.random.default_rng(7)
    levels = 4
    flow = Flow(np.array([0, 2]), rng.normal(0, 0.5, (2, columns, 1 + columns, levels)))
    before, after = rng.standard_normal((2, 1, 3))
    scores = rng.standard_normal((columns, 1, levels))
    carried, log_jacobian = flow.carry(scores, before, after)
    assert np.abs(carried - scores).min() > 1e-3
    assert np.allclose(flow.carry(carried, after, before)[0], scores)
    steps = np.eye(scores.size).reshape(-1, *scores.shape)
    jacobian = [(flow.carry(scores + step, before, after)[0] - carried).ravel() for step in steps]
    assert log_jacobian == pytest.approx([np.linalg.slogdet(jacobian).logabsdet])


@pytest.mark.parametrize(("width", "skewness"), [(1.0, 0.0), (1.6, 0.9), (1.2, -0.6)])
def test_a_leaning_proposal_leaves_a_standard_normal_as_it_is(width, skewness):
    rng = np.random.default_rng(8)
    leaning = Leaning(width, skewness)
    first = scores = rng.standard_normal((1, 1, 20_000))
    for _ in range(10):
        proposed, log_factors = leaning.propose(scores, rng)
        log_ratios = log_factors + (scores**2 - proposed**2)[0] / 2
        scores = np.where(np.log(rng.random(log_ratios.shape)) < log_ratios, proposed, scores)
    assert (scores != first).mean() > 0.99
    assert stats.kstest(scores.ravel(), "norm").pvalue > 1e-3


def test_what_is_learnt_from_groups_of_all_0_or_all_1_gets_more_steps_accepted():
    successes = np.repeat([0, 1, 2, 3], [180, 10, 10, 100])
    data = pd.DataFrame({"y": successes, "g": [f"g{index}" for index in range(300)]})
    problem = problem_of(data, "y ~ (1|g)", family="binomial", trials="3")
    places = Layout(problem.structure.centred())
    [block] = places.blocks
    rng = np.random.default_rng(9)
    move = sweep.Sweep(places, 48, rng)
    state = emcee.State(move.first_coordinates)
    for _ in range(40):
        move.propose(None, state)
    here = state.coords
    conditional = Conditional(Quadratic.fit(Point(places, here), start.channel_units(places)), block, here)
    transport = Transport(conditional, Point(places, here))
    probe = Probe(conditional, here)

    def levels_moved(leaning):
        walkers = updates.Positions(here.copy(), conditional.log_likelihoods(transport.point))
        updates.update_levels(walkers, Transport(conditional, Point(places, walkers.coordinates)), leaning, rng)
        return (block.effects(walkers.coordinates) != block.effects(here)).mean()

    def noise_in_a_step_of_the_sd(flow):
        shared = updates.shared_scores(transport) + np.array([0.01, 0])
        there, logs, log_jacobian = updates.carry_with(flow, transport, shared, transport.level_scores())
        before = updates.log_density_of_scores(transport, conditional.log_likelihoods(transport.point))
        return np.std(updates.log_density_of_scores(there, logs) + log_jacobian - before)

    assert levels_moved(Leaning.fit(probe)) > levels_moved(Leaning()) + 0.02
    assert noise_in_a_step_of_the_sd(Flow.fit(probe)) < 0.8 * noise_in_a_step_of_the_sd(None)


@pytest.mark.parametrize(
    "keys", [{"priors": {"sd(g)": 0.7, "sigma": 1}}, {"family": "poisson", "priors": {"sd(g)": 0.7}}]
)
def test_effects_are_sampled_when_nothing_is_shared_between_them(keys, all_in_blocks):
    data = mixed_data()
    draws = sampled(problem_of(data, "count ~ 0 + (1|g)", **keys))
    counts = data.query("g == '0'")["count"].to_numpy()[:, None]
    grid = np.linspace(-1, 4, 2001)
    noise = stats.poisson(np.exp(grid)).logpmf(counts) if "family" in keys else stats.norm(grid).logpdf(counts)
    logs = stats.norm(0, 0.7).logpdf(grid) + noise.sum(axis=0)
    assert_follows(draws, "1|g[0]", grid, np.exp(logs - logs.max()))


def test_the_sd_of_a_small_grouping_moves_only_with_the_blocks_nested_in_it(monkeypatch):
    monkeypatch.setattr(layout, "MOST_DENSE_EFFECTS", 4)
    places = Layout(problem_of(mixed_data(), "y ~ (1|k/g) + (1|h)").structure.centred())
    [small] = places.small
    [sd] = np.r_[small.outer]
    assert {block.levels: sd in places.moved_with[block] for block in places.blocks} == {18: True, 5: False}


def test_a_run_that_mixes_poorly_is_warmed_up_again(monkeypatch):
    """The first warm-up leaves the shared step almost no angle."""
    freeze = sweep.Sweep.freeze
    frozen = []

    def spoil(move):
        freeze(move)
        frozen.append(move._steps[0].repeats)
        if len(frozen) == 1:
            move._steps[0].shared.angle = 0.01
            move._steps[0].repeats = 0

    monkeypatch.setattr(sweep.Sweep, "freeze", spoil)
    draws = sampled(problem_of(mixed_data(), "y ~ x + (1|g)"), ess=500, r_hat=1.05)
    assert len(frozen) == 2
    assert frozen[1] >= 1
    assert draws.diagnostics["sd(g)"]["ess_bulk"] >= 500


def test_a_seed_decides_the_draws_and_the_budget_is_kept():
    problem = problem_of(mixed_data(), "count ~ x + (1|g)", family="poisson")
    first, again = (sampled(problem, ess=100, r_hat=1.2) for _ in range(2))
    assert first.values.tobytes() == again.values.tobytes()
    with pytest.raises(NotConverged, match=r"in [34]\d steps.*bulk ESS"):
        sampled(problem, ess=10_000, max_steps=40)


def test_too_many_coefficients_beside_many_effects_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "EFFECTS_BY_SQUARED_COEFFICIENTS", 100)
    assert problem_of(mixed_data(), "y ~ x + z + n + (1|g)").rows == 90
    with pytest.raises(UserError, match="3 coefficients beside 12 effects of groups is past the limit of 2"):
        problem_of(mixed_data(), "y ~ x + z + (x|g)")
