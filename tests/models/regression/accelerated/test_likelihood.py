"""Each tuned kernel, and the generic one, against the plain log likelihood."""

import numpy as np
import pytest
from bayesfig.models.regression import density
from bayesfig.models.regression.accelerated.kernel import Kernel
from bayesfig.models.regression.accelerated.kernels import TUNED, kernel_for
from bayesfig.models.regression.accelerated.layout import Layout
from bayesfig.models.regression.accelerated.likelihood import Likelihood, fastest_likelihood
from bayesfig.models.regression.families import FAMILIES
from bayesfig.models.regression.merging import merge_rows
from helpers import bind
from simulated import simulated_structure

ROWS = 200
POINTS = 260  # With this many, the rows are taken in several runs.


class Example:
    def __init__(self, family, link=None, *predicted, unit=1.0, **keys):
        formulas = ["y ~ x + z + (1|h) + (0 + w|many)", *(f"{name} ~ x + (1|many)" for name in predicted)]
        model = {"formula": formulas, "family": family, **keys}
        if link and link != FAMILIES[family].link.key:
            model["link"] = link
        if "se" in FAMILIES[family].takes and not predicted and keys:
            model["se"] = "n / 6"
        self.structure = simulated_structure(model, ROWS, unit).centred()
        self.layout = layout = Layout(self.structure)
        rng = np.random.default_rng(0)
        self.coefficients = layout.rough_coefficients + 0.1 * rng.normal(size=(POINTS, layout.size))
        self.coefficients[:, : layout.pooling.unbounded.start] *= unit
        self.coefficients[:, layout.pooling.unbounded.stop :] *= unit
        self.scales = layout.rough_scales(unit) * rng.uniform(0.7, 1.3, (layout.sds.stop, POINTS))
        constants = layout.scales(np.full((POINTS, layout.outer_count), np.nan))
        self.scales = np.where(np.isnan(constants), self.scales, constants)
        self.auxiliary = self.scales[: layout.auxiliary_count]

    def likelihood(self, kind):
        if kind == "fastest":
            return fastest_likelihood(self.layout)
        return Likelihood(self.layout, {"by rows": kernel_for, "generic": Kernel}[kind](self.layout))

    def plain(self, coefficients, auxiliary):
        scales = np.vstack([auxiliary, np.ones((len(self.scales) - len(auxiliary), len(coefficients)))])
        return density.log_likelihood(self.structure, self.layout.parameters(coefficients, scales)).sum(axis=0)


def assert_is_the_plain_likelihood(example, likelihood):
    coefficients, auxiliary = example.coefficients, example.auxiliary
    assert np.ptp(likelihood.log_density(coefficients, auxiliary) - example.plain(coefficients, auxiliary)) < 1e-8
    in_coefficients, in_auxiliary = likelihood.gradient(coefficients, auxiliary)
    coefficients, auxiliary = coefficients[:9], auxiliary[:, :9]
    for direction in np.random.default_rng(0).normal(size=(3, example.layout.size)) / np.sqrt(ROWS):
        step = 1e-4 * direction
        rise = example.plain(coefficients + step, auxiliary) - example.plain(coefficients - step, auxiliary)
        np.testing.assert_allclose(in_coefficients[:9] @ direction, rise / 2e-4, rtol=1e-5, atol=1e-5)
    for row in example.layout.fitted_auxiliary:
        step = 1e-6 * np.eye(len(auxiliary))[row, :, None]
        rise = example.plain(coefficients, auxiliary + step) - example.plain(coefficients, auxiliary - step)
        np.testing.assert_allclose(in_auxiliary[row, :9], rise / 2e-6, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("keys", [{}, {"weights": "k"}], ids=["plain", "weighted"])
@pytest.mark.parametrize("key", TUNED, ids=" ".join)
def test_a_tuned_kernel_is_the_plain_likelihood(key, keys):
    example = Example(*key, **keys)
    assert type(kernel_for(example.layout)) is TUNED[key]
    assert_is_the_plain_likelihood(example, example.likelihood("by rows"))
    assert_is_the_plain_likelihood(example, example.likelihood("fastest"))


@pytest.mark.parametrize("keys", [{}, {"weights": "k"}], ids=["plain", "weighted"])
@pytest.mark.parametrize("key", [*TUNED, ("gamma", "log", "shape")], ids=" ".join)
def test_the_information_is_near_the_curvature(key, keys):
    """It is exact but for these two families, whose expected information differs from the observed."""
    example = Example(*key, **keys)
    point, auxiliary = example.layout.rough_coefficients, example.layout.rough_scales(example.layout.noise)
    auxiliary = np.where(np.ptp(example.auxiliary, axis=1)[:, None], auxiliary[: len(example.auxiliary)], 1)
    steps = 1e-3 * np.random.default_rng(1).normal(size=(20, example.layout.size))
    repeated = np.repeat(auxiliary, 20, axis=1)
    either_side = example.plain(point + steps, repeated) + example.plain(point - steps, repeated)
    falls = 2 * example.plain(point, auxiliary) - either_side
    information = example.likelihood("fastest").information(point, auxiliary, concave=False)
    tolerance = 0.2 if key[0] in ("student_t", "negative_binomial") else 1e-4
    assert np.vecdot(steps @ information, steps) == pytest.approx(falls, rel=tolerance)


@pytest.mark.parametrize("key", TUNED, ids=" ".join)
def test_a_quick_total_has_the_constants_of_the_total_that_stands_in_for_it(key):
    example = Example(*key, weights="k")
    kernel, rows = kernel_for(example.layout), example.structure.observations
    etas = [design.eta(example.coefficients.T) for design in example.layout.designs]
    total = kernel.total(etas, example.auxiliary, rows)
    assert kernel.quick_total(etas, example.auxiliary, rows) == pytest.approx(total, rel=1e-11)


@pytest.mark.parametrize(("side", "kernel"), [("right", TUNED["weibull", "log"]), ("left", Kernel)])
def test_a_weibull_kernel_allows_for_censoring(side, kernel):
    example = Example("weibull", censored={side: "cut == 1"})
    assert type(kernel_for(example.layout)) is kernel
    assert_is_the_plain_likelihood(example, example.likelihood("fastest"))


def test_the_concave_information_has_no_negative_direction():
    example = Example("gaussian", "identity", "sigma")
    likelihood, point = example.likelihood("generic"), example.coefficients[:1]
    assert np.linalg.eigvalsh(likelihood.information(point, np.empty((0, 1)), concave=False))[0] < -1
    assert np.linalg.eigvalsh(likelihood.information(point, np.empty((0, 1))))[0] > -1e-9


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_differences_hold_in_any_units(unit):
    example = Example("student_t", unit=unit)
    arguments = example.coefficients, example.auxiliary
    generic, tuned = (example.likelihood(kind).gradient(*arguments)[0] for kind in ("generic", "fastest"))
    np.testing.assert_allclose(generic / tuned.std(axis=0), tuned / tuned.std(axis=0), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "far"), [("bernoulli", 1e5), ("binomial", 1e5), ("bernoulli", 300), ("student_t", 1e30)]
)
def test_the_likelihood_holds_where_its_quick_sum_overflows(name, far):
    example = Example(name)
    coefficients, auxiliary = example.coefficients[:2] * [[1], [far]], example.auxiliary[:, :2]
    with np.errstate(all="ignore"):
        ours = example.likelihood("fastest").log_density(coefficients, auxiliary)
    assert np.diff(ours) == pytest.approx(np.diff(example.plain(coefficients, auxiliary)))


def test_a_negative_binomial_falls_at_the_rate_phi_where_its_mean_overflows():
    example = Example("negative_binomial")
    coefficients = np.zeros((2, example.layout.size))
    coefficients[:, :3] = [[1000], [1001]]
    with np.errstate(all="ignore"):
        ours = example.likelihood("fastest").log_density(coefficients, np.full((1, 2), 2.0))
    assert np.diff(ours) == pytest.approx(-2 * ROWS)


def test_an_outlier_carries_little_information_in_a_robust_regression():
    model = {"formula": "y ~ 1", "family": "student_t", "priors": {"Intercept": "normal(0, 1)", "sigma": 1}}
    layout = Layout(bind(model, {"y": [100.0]})[1].structure)
    information = fastest_likelihood(layout).information(np.zeros((1, 1)), np.array([[1.0], [3.0]]))
    assert information / layout.rotation**2 == pytest.approx(4 / (3 + 100**2))


def test_rounding_never_makes_a_fit_better_than_exact():
    """With an intercept and a group for each row, a whole line of coefficients fits exactly."""
    y = np.random.default_rng(0).normal(size=20)
    model = {"formula": "y ~ (1|g)", "priors": {"sigma": "gamma(2, 2)"}}
    layout = Layout(bind(model, {"y": y, "g": np.arange(20)})[1].structure)
    intercepts = np.linspace(-3, 3, 200)[:, None]
    exact_fits = np.hstack([y - intercepts, intercepts / layout.rotation])
    logs = fastest_likelihood(layout).log_density(exact_fits, np.full((1, 200), 1e-9))
    assert logs.max() <= -20 * np.log(1e-9)


@pytest.mark.parametrize("keys", [{}, {"weights": "k"}], ids=["plain", "weighted"])
def test_identical_rows_are_merged_and_keep_their_likelihood(keys):
    formulas = ["y ~ I(x > 1) + (1|h)", "phi ~ I(z > 1)"]
    model = {"formula": formulas, "family": "negative_binomial", "offset": "n > 6", "censored": {"right": "cut == 1"}}
    structure = simulated_structure(model | keys, rows=3000)
    merged = merge_rows(structure)
    assert len(merged.observations.y) < 400
    vectors = np.abs(structure.draw_prior(5, np.random.default_rng(0))) / 10
    assert density.log_posterior(merged, vectors) == pytest.approx(density.log_posterior(structure, vectors), rel=1e-12)


def test_a_hurdles_zeros_are_merged_whatever_their_predictors():
    x = np.random.default_rng(0).normal(size=60)
    data = {"y": np.where(np.arange(60) < 40, 0, 1 + x**2), "x": x, "g": np.arange(60) % 5, "arm": np.arange(60) % 2}
    structure = bind({"formula": ["y ~ x + (1|g)", "hu ~ arm"], "family": "hurdle_gamma"}, data)[1].structure
    merged = merge_rows(structure)
    assert len(merged.observations.y) == 20 + 2
    vectors = np.random.default_rng(1).uniform(0.2, 1, (5, len(structure.parameters)))
    assert density.log_posterior(merged, vectors) == pytest.approx(density.log_posterior(structure, vectors), rel=1e-12)


@pytest.mark.parametrize("phi", [30.0, 3e3, 3e7])
def test_a_beta_kernel_holds_at_any_precision(phi):
    example = Example("beta")
    coefficients, auxiliary = example.coefficients[:9], phi * example.auxiliary[:, :9] / example.auxiliary.mean()
    ours = example.likelihood("fastest").log_density(coefficients, auxiliary)
    assert ours == pytest.approx(example.plain(coefficients, auxiliary), rel=1e-12)
