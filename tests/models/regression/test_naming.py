"""A regression's parameters in words."""

import numpy as np
import pytest
from helpers import bind

RNG = np.random.default_rng(0)
DATA = {"y": RNG.gamma(3, size=24), "x": RNG.normal(size=24), "sex": [1, 2] * 12, "g": sorted("pqrs" * 6)}


@pytest.mark.parametrize(
    "terms, name, words",
    [
        ("x + (x|g)", "sd(g)", "sd of Intercept by g"),
        ("x + (x|g)", "sd(x|g)", "sd of x by g"),
        ("x + (x|g)", "cor(Intercept,x|g)", "correlation of Intercept and x by g"),
        ("x + (x|g)", "x|g[q]", "g q, deviation in x"),
        ("(1|g)", "1|g[q]", "g q, deviation"),
        ("(1|g)", "sd(g)", "sd of Intercept by g"),
        ("C(sex) + (C(sex)|g)", "sd(C(sex)[T.2]|g)", "sd of (sex: 2 vs 1) by g"),
        ("0 + C(sex)", "C(sex)[2]", "sex = 2"),
        ("g:x", "g[q]:x", "(g = q) × x"),
        ("C(g, Sum)", "C(g, Sum)[S.q]", "g: q vs the mean"),
        ("I(x > 0)", "I(x > 0)", "x > 0"),
        ("poly(x, 2)", "poly(x, 2)[1]", "x, degree 1"),
    ],
)
def test_a_parameter_is_spelt_out(terms, name, words):
    _, problem = bind({"formula": f"y ~ {terms}"}, DATA)
    assert name in problem.names
    assert problem.spelt_out(name) == words
