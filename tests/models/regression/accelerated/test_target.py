"""The accelerated target is the plain density in other coordinates."""

from dataclasses import dataclass, fields, replace

import numpy as np
import pytest
from bayesfig.inference.sampling import ensemble
from bayesfig.models.regression import density
from bayesfig.models.regression.accelerated import pooling
from bayesfig.models.regression.accelerated import target as accelerated
from bayesfig.models.regression.families import FAMILIES
from bayesfig.models.regression.terms.smooth import Smooth
from helpers import bind, fitted
from simulated import simulated_structure

STEP = 1e-6
WRITTEN = {"x": "half_normal(1)", "Intercept": "cauchy(0, 2)", "I(x * z)": "uniform(-1, 2)", "w": 0.3, "sd(h)": 0.5}


def assert_is_the_plain_density(structure, target):
    rng = np.random.default_rng(1)
    steps = STEP * np.eye(target.size)
    gaps = []
    for mode in target.modes:
        for point in mode.centre + 0.5 * rng.standard_normal((3, target.size)) @ mode.root.T:
            jacobian = (target.to_parameters(point + steps) - target.to_parameters(point - steps)) / (2 * STEP)
            plain = density.log_posterior(structure, target.to_parameters(point[None]))
            gaps.append(target.log_density(point[None]) - plain - np.linalg.slogdet(jacobian).logabsdet)
            slopes = (target.log_density(point + steps) - target.log_density(point - steps)) / (2 * STEP)
            assert target.gradient(point[None])[0] == pytest.approx(slopes, abs=1e-5)
    assert np.ptp(gaps) < 1e-5


def assert_is_accelerated_exactly(model, rows=40):
    structure = simulated_structure(model, rows)
    structure = structure.with_free_baseline  # It has as many parameters as the sampler has coordinates.
    assert_is_the_plain_density(structure, accelerated.build_target(structure, np.random.default_rng(0)))


@pytest.mark.parametrize("name", FAMILIES)
def test_every_family_with_every_kind_of_term(name):
    assert_is_accelerated_exactly({"formula": "y ~ x + s(z, k=5) + (x|g) + (1|h)", "family": name})


@pytest.mark.parametrize("name", ["gaussian", "student_t", "bernoulli", "negative_binomial", "hurdle_gamma"])
def test_constants_bounds_and_an_offset(name):
    formula = "y ~ x + w + I(x * z) + s(z, k=5) + (1|g) + (1|h)"
    assert_is_accelerated_exactly({"formula": formula, "family": name, "priors": WRITTEN, "offset": "z / 4"})


BOTH_SIDES = {"left": "cut == -1", "right": "cut == 1"}
COMBINED = {
    "three correlated columns": {
        "formula": "y ~ x + (x + z|g) + (w||h)",
        "family": "gaussian",
        "priors": {"sd(x|g)": 0.5, "cor(g)": "lkj(3)"},
    },
    "groups in two predictors": {"formula": ["y ~ x + (x|many)", "sigma ~ z + (1|many)"], "family": "gaussian"},
    "three predictors": {
        "formula": ["y ~ x + (1|h)", "zi ~ s(z, k=4)", "phi ~ w"],
        "family": "zero_inflated_negative_binomial",
        "priors": {"phi_w": "uniform(-1, 1)"},
        "weights": "k",
    },
    "censored and weighted": {"formula": "y ~ x + (1|g)", "family": "weibull", "censored": BOTH_SIDES, "weights": "k"},
    "thresholds with bounds": {
        "formula": "y ~ x + (1|g)",
        "family": "ordinal",
        "link": "cloglog",
        "priors": {"threshold": "uniform(-9, 9)"},
        "offset": "z / 4",
    },
    "merged rows": {"formula": "y ~ h", "family": "bernoulli", "link": "probit"},
}


@pytest.mark.parametrize("name", COMBINED)
def test_features_in_combination(name):
    assert_is_accelerated_exactly(COMBINED[name], rows=90)


MANY_LEVELS = {
    "nested": {"formula": "y ~ x + (1|h/many)", "family": "poisson"},
    "crossed": {"formula": "y ~ x + (1|h) + (1|g) + (1|many)", "family": "student_t", "priors": {"x": "gamma(2, 2)"}},
    "slopes": {"formula": "y ~ s(z, k=4) + (x|many)", "family": "bernoulli"},
    "separate slopes": {"formula": "y ~ 0 + (x||many)", "family": "negative_binomial"},
    "two predictors": COMBINED["groups in two predictors"],
}


@pytest.mark.parametrize("name", MANY_LEVELS)
def test_groupings_of_many_levels_which_come_last(name, monkeypatch):
    monkeypatch.setattr(pooling, "FEWEST_WITHOUT_BASIS", 4)
    assert_is_accelerated_exactly(MANY_LEVELS[name], rows=90)


def test_the_frame_that_several_modes_share():
    rng = np.random.default_rng(0)
    x = np.linspace(-3, 3, 30)
    data = {"x": np.r_[x, -x], "y": np.tile(2 * x + rng.normal(0, 0.2, 30), 2), "g": np.arange(60) % 5}
    model = {"formula": "y ~ x + (1|g)", "family": "student_t", "priors": {"nu": 0.5}}
    structure = bind(model, data)[1].structure
    target = accelerated.build_target(structure, rng)
    slopes = target.to_parameters(np.array([mode.centre for mode in target.modes[:2]]))[:, 1]
    assert sorted(slopes) == pytest.approx([-2, 2], abs=0.1)
    assert_is_the_plain_density(structure, target)


@dataclass(frozen=True, eq=False, kw_only=True)
class Doubled(Smooth):
    """A term that the accelerators do not know."""

    def effect(self, values):
        return 2 * super().effect(values)


SMOOTH = {"formula": "y ~ s(x, k=4)", "priors": {"sd(s(x))": 1}, "sampler": {"ess": 2000}}
CURVE = {"x": np.linspace(0, 3, 30), "y": np.sin(np.linspace(0, 3, 30)) + np.random.default_rng(0).normal(0, 0.2, 30)}


def test_a_new_term_is_sampled_through_the_plain_density():
    model, problem = bind(SMOOTH, CURVE)
    [smooth] = problem.structure.pooled
    doubled = Doubled(**{field.name: getattr(smooth, field.name) for field in fields(smooth)})
    predictor = replace(problem.structure.predictors[0], pooled=(doubled,))
    problem.structure = replace(problem.structure, predictors=(predictor,))
    rng = np.random.default_rng(0)
    values, _, _ = ensemble.sample(problem.target(rng), problem.names, model.sampler, rng)
    same = fitted(SMOOTH | {"priors": {"sd(s(x))": 2}}, CURVE).values[-1]
    assert 2 * values[-1].mean() == pytest.approx(same.mean(), abs=0.12 * same.std())


def test_a_transport_that_cannot_be_built_leaves_the_plain_density(monkeypatch):
    def singular(*_):
        raise np.linalg.LinAlgError

    usual = fitted(SMOOTH, CURVE)["sigma"]
    monkeypatch.setattr(accelerated, "find_modes", singular)
    assert fitted(SMOOTH, CURVE)["sigma"].mean() == pytest.approx(usual.mean(), abs=0.12 * usual.std())
