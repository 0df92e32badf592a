"""The estimate of a costly density from a polynomial, against densities whose answers are known."""

from dataclasses import replace

import numpy as np
import pytest
from bayesfig.inference.sampling import ensemble, surrogate
from bayesfig.inference.sampling.polynomial import Polynomial
from bayesfig.inference.settings import Sampler
from bayesfig.inference.target import Mode, Target
from helpers import assert_moments, fitted
from scipy import special, stats

SHAPES = np.array([12.0, 30.0, 100.0])


def log_gammas(shapes=SHAPES):
    """The logs of independent gamma variables, which are skewed, posing as a costly target."""
    mode = Mode(np.log(shapes), np.diag(shapes**-0.5), float(shapes @ (np.log(shapes) - 1)))
    return Target(
        lambda points: (shapes * points - np.exp(points)).sum(axis=1),
        np.exp,
        [mode],
        cost=100_000,
        skewed=0,
        gradient=lambda points: shapes - np.exp(points),
        is_smooth=True,
    )


def assert_are_gammas(draws, ess):
    levels = np.array([0.005, 0.1, 0.5, 0.9, 0.995])
    for values, shape in zip(draws, SHAPES, strict=True):
        found = (values.reshape(-1, 1) < stats.gamma(shape).ppf(levels)).mean(axis=0)
        assert (np.abs(found - levels) < 4 * np.sqrt(levels * (1 - levels) / ess)).all()


def test_a_polynomial_is_recovered_from_its_gradients():
    def value(x, y, z):
        return x - 2 * y * z + 0.5 * x * y**2 - 0.1 * z**4 + x * y * z**2

    def gradients(points):
        return np.column_stack([value(*(points + 1e-20j * axis).T).imag * 1e20 for axis in np.eye(3)])

    rng = np.random.default_rng(0)
    points, others = rng.normal(size=(40, 3)), rng.normal(size=(9000, 3))
    evaluation = Polynomial.fit(points, gradients(points), rng.uniform(1, 2, 40), 4).evaluate(others)
    assert evaluation.values == pytest.approx(value(*others.T), abs=1e-7)
    assert evaluation.gradient_parts.sum(axis=0) == pytest.approx(gradients(others), abs=1e-7)


def test_the_estimate_has_the_true_density_for_its_mean_where_the_polynomial_is_wrong(monkeypatch):
    monkeypatch.setattr(surrogate, "DEGREES", (3,))
    target = log_gammas(np.array([3.0, 5.0]))
    found = surrogate.fit_surrogate(target, 10_000, np.random.default_rng(0))
    [mode] = target.modes
    for scores in ([0, 0], [1.2, -0.3], [-1, 1]):
        points = np.tile(mode.centre + mode.root @ scores, (200_000, 1))
        ratios = np.exp(found.log_density(points) - target.log_density(points))
        error = ratios.std() / np.sqrt(len(ratios))
        assert abs(np.median(ratios) - 1) > 10 * error
        assert ratios.mean() == pytest.approx(1, abs=4 * error)


def test_the_posterior_is_the_same_for_a_small_share_of_the_evaluations():
    target = log_gammas()
    counts = []

    def counted(points):
        counts.append(len(points))
        return target.log_density(points)

    counting = replace(target, log_density=counted)
    draws, _, effort = ensemble.sample(counting, list("abc"), Sampler(ess=100_000), np.random.default_rng(0))
    assert_are_gammas(draws, 100_000)
    assert sum(counts) < 0.1 * effort["steps"] * effort["walkers"]


def test_the_density_itself_is_sampled_if_the_bound_is_broken(monkeypatch):
    """The bound is made a hundredth of what it should be."""
    monkeypatch.setattr(surrogate, "DEGREES", (3,))
    rng = np.random.default_rng(0)
    too_bold = surrogate.fit_surrogate(log_gammas(), 10_000, rng)
    too_bold.bound /= 100
    monkeypatch.setattr(ensemble, "fit_surrogate", lambda *_: too_bold)
    draws, _, effort = ensemble.sample(log_gammas(), list("abc"), Sampler(ess=50_000), rng)
    assert "surrogate_degree" not in effort
    assert_are_gammas(draws, 50_000)


def test_a_density_that_no_polynomial_fits_is_sampled_as_it_is():
    target = log_gammas(np.full(8, 0.7))
    _, _, effort = ensemble.sample(target, list("abcdefgh"), Sampler(ess=4000), np.random.default_rng(0))
    assert "surrogate_degree" not in effort


def counts_with_a_rare_level():
    rng = np.random.default_rng(0)
    exposure = rng.uniform(0.5, 2, 3000)
    level = np.where(np.arange(3000) < 10, "rare", "usual")
    return {"y": rng.poisson(exposure), "exposure": exposure, "level": level}


def test_a_poisson_regression_on_many_rows_has_its_closed_form():
    """Under a flat prior on its log, each level's rate is gamma."""
    data = counts_with_a_rare_level()
    model = {"formula": "y ~ 0 + level", "family": "poisson", "offset": "log(exposure)", "priors": {"level": "flat"}}
    draws = fitted(model, data)
    assert draws.about["surrogate_degree"] >= 3
    for level in ("rare", "usual"):
        events, exposure = (data[name][data["level"] == level].sum() for name in ("y", "exposure"))
        mean = special.digamma(events) - np.log(exposure)
        assert_moments(draws, f"level[{level}]", mean, np.sqrt(special.polygamma(1, events)))


@pytest.mark.parametrize("keys", [{"link": "identity"}, {"priors": {"exposure": "laplace(0.8, 1)"}}])
def test_no_polynomial_stands_in_where_there_is_a_wall_or_a_corner(keys):
    draws = fitted({"formula": "y ~ exposure", "family": "poisson", **keys}, counts_with_a_rare_level())
    assert "surrogate_degree" not in draws.about
