"""The Hamiltonian and leading moves, on densities whose moments are known."""

import numpy as np
import pytest
from bayesfig.inference.sampling.walkers import Walkers
from bayesfig.inference.target import Mode, Target, guarded

SIZE = 12
BEND = 0.6


def straightened(points):
    """The first two coordinates lie along a parabola, and the others follow the first."""
    normal = points.copy()
    normal[:, 1] -= BEND * points[:, 0] ** 2
    normal[:, 2:] -= 0.5 * points[:, :1]
    return normal


def gradient(points):
    slopes = -straightened(points)
    slopes[:, 0] -= 2 * BEND * points[:, 0] * slopes[:, 1] + 0.5 * slopes[:, 2:].sum(axis=1)
    return slopes


def walkers_on(log_density, gradient):
    mode = Mode(np.zeros(SIZE), np.eye(SIZE), 0.0)
    target = Target(guarded(log_density), lambda points: points, [mode], cost=1, skewed=2, gradient=gradient)
    walkers = Walkers(target, 10_000, np.random.default_rng(0))
    walkers.favour_local_moves()
    return walkers


def test_the_leading_move_keeps_a_bent_posterior():
    walkers = walkers_on(lambda points: -(straightened(points) ** 2).sum(axis=1) / 2, gradient)
    walkers.gradient_steps = 5
    trace = walkers.advance(30)[10:]
    walkers.refit(trace, 4)
    walkers.lead(trace, 4)
    assert walkers.leading is not None
    assert walkers.has_one_component
    normal = straightened(walkers.advance(170)[20:].reshape(-1, SIZE))
    assert normal.mean(axis=0) == pytest.approx(0, abs=0.04)
    assert np.cov(normal.T) == pytest.approx(np.eye(SIZE), abs=0.06)


@pytest.mark.parametrize(("sd", "diverges"), [(1, False), (0.05, True)])
def test_paths_that_are_too_coarse_are_counted_as_divergent(sd, diverges):
    walkers = walkers_on(lambda points: -(points**2).sum(axis=1) / 2 / sd**2, lambda points: -points / sd**2)
    walkers.advance(4)
    assert (walkers.divergences > 0) == diverges
    assert (walkers.path_acceptance < 0.5) == diverges
