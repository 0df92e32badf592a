"""What can be done to a parameter: its value against NumPy, and its slope against differences."""

import numpy as np
import pytest
from bayesfig.core.expressions.functions import FUNCTIONS
from bayesfig.models.statements import functions
from bayesfig.models.statements.sampling.standardised import Standardised
from scipy import special, stats
from statement_models import log_likelihood, problem_of, vectors

A, B = 0.6, 1.7
X = np.array([0.0, 0.5, 2.0])
C = np.array([0.3, -1.1, 0.9])
VALUES = {"a": A, "b": B, "c[1]": C[0], "c[2]": C[1], "c[3]": C[2]}
PRIORS = "a ~ normal(0, 1); b ~ normal(0, 1); c[g] ~ normal(a, 1); total = a + b + sum(c)"

IN_NUMPY = [name for name in functions.ELEMENTWISE if hasattr(np, name) and len(FUNCTIONS[name].parameters) == 1]
MEANS = {f"{name}(a)": getattr(np, name)(A) for name in IN_NUMPY if name != "arccosh"} | {
    "arccosh(b)": np.arccosh(B),
    "log(a)": np.log(A),
    "log(a, b)": np.log(A) / np.log(B),
    "exp10(a)": 10**A,
    "logit(a)": special.logit(A),
    "inv_logit(a)": special.expit(A),
    "Phi(a)": special.ndtr(A),
    "I(a)": A,
    "power(a, b)": A**B,
    "logaddexp(a, b)": np.logaddexp(A, B),
    "hypot(a, b * x)": np.hypot(A, B * X),
    "minimum(a, x)": np.minimum(A, X),
    "maximum(x, a)": np.maximum(A, X),
    "max(a, x, b - 1)": np.maximum(X, B - 1),
    "where(x > a, b, a * x)": np.where(X > A, B, A * X),
    "where(g == 2, a, b)": [B, A, B],
    "where(a < 0, sqrt(-a), b)": B,
    "where(x > a, b * sqrt(x - a), 0)": np.where(X > A, B * np.sqrt(np.abs(X - A)), 0),
    "where(x > a, exp(b * log(x - a)), b)": np.where(X > A, np.abs(X - A) ** B, B),
    "where(b < 1, arcsin(b), b)": B,
    "a - b - x + 1": A - B - X + 1,
    "a / b / 2 * x": A / B / 2 * X,
    "-a^2 + +b": -(A**2) + B,
    "b^a^2": B ** (A**2),
    "(-b)**2": B**2,
    "(x / b)^a": (X / B) ** A,
    "x^a": X**A,
    "sqrt(a * x)": np.sqrt(A * X),
    "b % a": B % A,
    "b * (0 < a <= x)": B * (A <= X),
    "(a < x) + (a >= x) + (a != b) + (a == b)": 2,
    "(a and b) + (a or x) + (not a) + (a > 1 & x > 1)": 2,
    "c[g] * c[2]": C * C[1],
    "mean(c) + 2 * sum(c)": C.mean() + 2 * C.sum(),
    "min(c) + 2 * max(c)": C.min() + 2 * C.max(),
    "sd(c)": C.std(ddof=1),
    "a * (x - mean(x)) + pi": A * (X - X.mean()) + np.pi,
}


def test_every_function_has_a_case():
    for name in [*functions.ELEMENTWISE, *functions.SUMMARIES]:
        assert any(f"{name}(" in mean for mean in MEANS)


@pytest.mark.parametrize("mean", MEANS)
def test_a_formula_has_numpys_value_and_the_slope_of_its_differences(mean):
    y = np.array([5.0, 6.0, 7.0])
    problem = problem_of(f"y ~ normal({mean}, 1); {PRIORS}", {"y": y, "x": X, "g": [1, 2, 3]})
    assert log_likelihood(problem, VALUES)[0] == pytest.approx(stats.norm.logpdf(y, MEANS[mean]))

    density = Standardised.of(problem.graph)
    point = density.from_parameters(vectors(problem, VALUES))
    steps = 1e-6 * np.eye(point.size)
    differences = (density.log_density(point + steps) - density.log_density(point - steps)) / 2e-6
    assert density.gradient(point)[0] == pytest.approx(differences, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(("link", "inverse"), [("log", np.exp), ("logit", special.expit), ("probit", special.ndtr)])
def test_a_link_on_the_left_is_undone(link, inverse):
    problem = problem_of(f"y ~ normal(mu, 1); {link}(mu) = a * x; a ~ flat", {"y": [1, 2, 3], "x": X})
    assert log_likelihood(problem, VALUES)[0] == pytest.approx(stats.norm.logpdf([1, 2, 3], inverse(A * X)))
