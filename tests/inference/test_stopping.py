"""When the sampler stops, and what its chains have in common."""

import emcee
import numpy as np
import pytest
from arviz_stats.base import array_stats
from bayesfig.core.errors import NotConverged
from bayesfig.inference.bounded_density import BoundedDensity
from bayesfig.inference.bounds import Bounds
from bayesfig.inference.sampling import ensemble
from bayesfig.inference.sampling.walkers import Regime, Walkers
from bayesfig.inference.sampling.warm_up import SHORTEST_ROUND
from bayesfig.inference.sampling.warp import SCORES
from bayesfig.inference.search import pool_searches
from bayesfig.inference.settings import Sampler
from bayesfig.inference.target import ENSEMBLES, Mode, Target
from bayesfig.stats import diagnostics


def normal(points):
    return -(points**2).sum(axis=1) / 2


def target_of(log_density, size):
    return BoundedDensity(log_density, Bounds([(-np.inf, np.inf)] * size)).target(np.random.default_rng(0))


@pytest.mark.parametrize("gradient", [None, np.negative], ids=["differential", "hamiltonian"])
def test_after_warm_up_an_ensemble_is_not_affected_by_the_others(gradient):
    target = Target(normal, np.copy, [Mode(np.zeros(2), np.eye(2), 0.0)], cost=1, skewed=0, gradient=gradient)

    def traces(shift_of_others):
        walkers = Walkers(target, 1000, np.random.default_rng(0))
        walkers.regime = Regime.EVEN
        own = walkers.count // ENSEMBLES
        walkers.state.coords[own:] += shift_of_others
        walkers.state.log_prob = normal(walkers.state.coords)
        return np.split(walkers.advance(12), [own], axis=1)

    first, others = traces(0)
    first_again, others_shifted = traces(3)
    assert (first[0] != first[-1]).all()
    assert not np.array_equal(others, others_shifted)
    assert np.array_equal(first, first_again)


def test_the_warm_up_ends_after_one_round_only_for_a_nearly_normal_posterior():
    def funnel(points):
        log_sd, effects = points[:, :1], points[:, 1:]
        return normal(log_sd) + normal(effects / np.exp(log_sd)) - effects.shape[1] * log_sd[:, 0]

    def warm_up_steps(log_density):
        target = Target(log_density, np.copy, [Mode(np.zeros(3), np.eye(3), 0.0)], cost=1, skewed=1)
        _, _, effort = ensemble.sample(target, list("abc"), Sampler(ess=5000), np.random.default_rng(0))
        return effort["warm_up"]

    assert warm_up_steps(normal) == SHORTEST_ROUND < warm_up_steps(funnel)


def test_a_warp_that_would_bend_a_narrow_ridge_is_not_taken(monkeypatch):
    root = np.array([[1, 0], [1, 0.01]])
    whitening = np.linalg.inv(root)
    target = Target(lambda points: normal(points @ whitening.T), np.copy, [Mode(np.zeros(2), root, 0.0)], 1, 2)
    walkers = Walkers(target, 5000, np.random.default_rng(0))
    walkers.regime = Regime.BLENDED
    trace = walkers.advance(8)
    monkeypatch.setattr("bayesfig.inference.sampling.walkers.sample_quantiles", lambda *_: {0: np.exp(SCORES)})
    walkers.refit(trace, 1)
    assert not walkers.warp.indices.size
    assert walkers.state.log_prob == pytest.approx(target.log_density(trace[-1]))


def test_each_ensemble_searches_with_its_own_stream_and_all_that_they_find_is_pooled():
    def search(origin, streams):
        if origin.centre[0]:
            return []
        return [Mode(stream.uniform(1, 1e6, 1), np.eye(1), 0.0) for stream in streams]

    modes = pool_searches([Mode(np.zeros(1), np.eye(1), 0.0)], search, np.random.default_rng(0))
    assert len(modes) == 1 + ENSEMBLES


@pytest.mark.parametrize("max_steps", [10, 11, 37, 100, 400])
def test_max_steps_is_never_passed(max_steps, monkeypatch):
    def ridge(points):
        return -(points[:, 0] ** 2) / 2 - (points[:, 1] - np.sin(3 * points[:, 0])) ** 2 / 1e-3

    steps = []
    sample = emcee.EnsembleSampler.sample

    def counted(self, state, iterations, thin_by, **keys):
        steps.append(iterations * thin_by)
        return sample(self, state, iterations=iterations, thin_by=thin_by, **keys)

    monkeypatch.setattr(emcee.EnsembleSampler, "sample", counted)
    target = Target(ridge, np.copy, [Mode(np.zeros(2), 0.03 * np.eye(2), 0.0)], cost=1, skewed=2)
    with pytest.raises(NotConverged, match="tail ESS"):
        ensemble.sample(target, ["a", "b"], Sampler(max_steps=max_steps), np.random.default_rng(0))
    assert 0.8 * max_steps <= sum(steps) <= max_steps


def test_sampling_goes_on_until_the_tails_are_known(monkeypatch):
    convergence = diagnostics.convergence

    def with_slow_tails(values):
        found = convergence(values)
        return found | {"ess_tail": found["ess_tail"] / 8}

    monkeypatch.setattr(diagnostics, "convergence", with_slow_tails)
    values, _, _ = ensemble.sample(target_of(normal, 1), ["x"], Sampler(ess=2000), np.random.default_rng(0))
    assert array_stats.ess(values[0], method="tail", prob=(0.05, 0.95)) >= 8 * 0.4 * 2000


def test_walkers_that_cannot_cross_between_modes_fail_the_fit():
    """The modes are given so wrongly that no proposal lands in the far one."""

    def two_modes(points):
        return np.logaddexp(normal(points), normal((points - 50) / 1e-3) + 8 * np.log(1e3))

    modes = [Mode(np.zeros(8), np.eye(8), 0.0), Mode(np.full(8, 50.0), np.eye(8), 8 * np.log(1e3))]
    target = Target(two_modes, np.copy, modes, cost=8, skewed=0)
    with pytest.raises(NotConverged, match="2 modes"):
        ensemble.sample(target, list("abcdefgh"), Sampler(ess=1000, max_steps=40), np.random.default_rng(0))


@pytest.mark.parametrize(("length", "memory"), [(30, 0.0), (1001, 0.0), (1000, -0.5), (1000, 0.5), (1000, 0.97)])
def test_diagnostics_are_arvizs_for_chains_of_any_memory(length, memory):
    chains = np.random.default_rng(0).normal(size=(4, length))
    for step in range(1, length):
        chains[:, step] += memory * chains[:, step - 1]
    found = diagnostics.convergence(chains)
    expected = {
        "ess_bulk": array_stats.ess(chains, method="bulk"),
        "ess_tail": array_stats.ess(chains, method="tail", prob=(0.05, 0.95)),
        "r_hat": array_stats.rhat(chains),
        "mcse_mean": array_stats.mcse(chains, method="mean"),
    }
    # ArviZ drops the middle draw of an odd chain before it ranks the others.
    tolerance = 1e-3 if length % 2 else 1e-9
    assert found == pytest.approx({name: float(value) for name, value in expected.items()}, rel=tolerance)
