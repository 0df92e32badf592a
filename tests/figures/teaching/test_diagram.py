"""The `diagram` figure."""

from itertools import combinations, pairwise
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from bayesfig.figures.teaching.diagram_layout import lay_out
from bayesfig.figures.teaching.diagram_node import CAPTION_SIZE, PAGE_WIDTH, Box
from bayesfig.plotting import theme
from drawing import wording
from helpers import page_of
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser
from notations import FRAME, notation_of


@pytest.mark.parametrize("predictors", [0, 3, 6, 14])
def test_diagrams_of_any_size(folder, predictors):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(40, 15))).add_prefix("predictor_").assign(g=np.arange(40) % 5)
    frame.to_csv("d.csv", index=False)
    terms = " + ".join(["(1|g)", *frame.columns[1 : predictors + 1]])
    priors = {"sigma": "normal(1, 2, lower=0.1)", "Intercept": "flat"}
    models = {"m": {"kind": "regression", "data": "d", "formula": f"predictor_0 ~ {terms}", "priors": priors}}
    figures = {"f": {"kind": "diagram", "model": "m"}}
    folder.plan({"data": {"d": {"file": "d.csv"}}, "models": models, "figures": figures})
    page, faults = page_of(folder.project(), "f")
    assert not faults
    assert len(page.plotted()) == predictors + 6
    assert r"u_{j} &\sim \mathrm{Normal}(0, \tau)" in page.attachments["tex"]


MANY = "x1 + x2 + x3 + x4 + x5 + x6"


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"formula": f"y ~ {MANY} + (x1 + arm|g)"}, ["MVNormal", "LKJ", "sd of arm by g"]),
        ({"formula": "y ~ x1 + (x1||g/arm)"}, ["sd of x1 by g:arm"]),
        ({"formula": f"k ~ {MANY}", "family": "categorical"}, ["log weight of 0", "log weight of 4", "3 more"]),
        ({"formula": "y ~ C(arm)"}, ["arm: b"]),
        ({"formula": "k ~ x1 + (x1|g)", "family": "ordinal", "link": "probit"}, ["OrdinalProbit", "thresholds"]),
        ({"formula": [f"k ~ {MANY}", "zi ~ x1"], "family": "zero_inflated_negative_binomial"}, ["extra zero"]),
        ({"formula": "exp(y) ~ arm", "family": "weibull", "censored": {"right": "k == 0"}}, ["before censoring"]),
    ],
)
def test_any_regression_fits_a_page(folder, model, words):
    rows = np.arange(60)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 7)), columns=["y", *MANY.split(" + ")])
    frame.assign(g=rows % 3, k=rows % 5, arm=np.where(rows % 2, "a", "b")).to_csv("d.csv", index=False)
    models = {"m": {"kind": "regression", "data": "d"} | model}
    figures = {"f": {"kind": "diagram", "model": "m"}}
    folder.plan({"data": {"d": {"file": "d.csv"}}, "models": models, "figures": figures})
    page, faults = page_of(folder.project(), "f")
    assert not faults
    assert page.figure.get_figwidth() <= 6.5
    for word in words:
        assert word in wording(page)


COINS = [
    "k ~ bernoulli(theta[g])",
    "theta[g] ~ beta(omega * (kappa - 2) + 1, (1 - omega) * (kappa - 2) + 1)",
    "omega ~ beta(1, 1)",
    "kappa = excess + 2",
    "excess ~ gamma(1.1, 0.1)",
]


def laid_out(statements):
    with theme.applied("book"):
        layout = lay_out(notation_of(statements), "", diagram=True, notation=False)
        return layout, {placed.node.name: placed for placed in layout.placed}


def test_a_parameter_is_drawn_once_with_an_arrow_to_each_of_its_uses():
    layout, nodes = laid_out(COINS)
    assert len(layout.placed) == len(nodes) == 5
    starts = {(placed.x, placed.box.bottom): name for name, placed in nodes.items()}
    into_theta = [arrow for arrow in layout.arrows if arrow[-1][1] == pytest.approx(nodes["theta"].box.top, abs=0.2)]
    into_theta.sort(key=lambda arrow: arrow[-1][0])
    assert [starts[arrow[0]] for arrow in into_theta] == ["omega", "kappa", "omega", "kappa"]
    assert len(layout.arrows) == 6


@pytest.mark.parametrize("right", ["normal(a + 3 * b, s)", "normal(x^b - a, 1 / sqrt(s))", "laplace(exp(a / b), s)"])
def test_arrows_end_above_the_letters_that_matplotlib_sets(right):
    layout, nodes = laid_out([f"y ~ {right}", "a ~ normal(0, 1)", "b ~ normal(0, 2)", "s ~ exponential(1)"])
    outcome = nodes["y"]
    with theme.applied("book"):
        parsed = MathTextParser("path").parse(outcome.caption[0], prop=FontProperties(size=100 * CAPTION_SIZE))
    for name in "abs":
        # The last glyph of that letter is the parameter's, as the distribution's name comes first.
        *_, (_, size, *_, left, _) = (glyph for glyph in parsed.glyphs if normalize("NFKC", chr(glyph[2])) == name)
        [tip] = [arrow[-1] for arrow in layout.arrows if arrow[0][0] == nodes[name].x]
        middle = outcome.x + (left + size / 4 - parsed.width / 2) / 100
        assert tip[0] == pytest.approx(middle, abs=0.15)


def random_statements(rng):
    """Return a model of up to five levels, in which some parameters are shared and some are defined."""
    names = [f"{rng.choice(['mu_', 'sigma', 'rate_', 'b'])}{number}" for number in range(rng.integers(6, 14))]
    statements = []
    used = {"y", "x"}
    for position, name in enumerate(["y", "x", *names]):
        if name not in used:
            continue
        later = names[max(position - 1, 0) :]
        if position > 1 and (len(later) < 2 or rng.random() < 0.4):
            statements.append(f"{name} ~ {rng.choice(['normal(0, 10)', 'gamma(2, 0.5)', 'cauchy(0, 1, lower=0)'])}")
            continue
        a, b = rng.choice(later[:5], 2)
        used |= {a, b}
        rights = [f"~ normal({a}, exp({b}))", f"~ mixture(0.5, normal({a}, 1), 0.5, normal({b}, 2))"]
        if position > 1:
            rights.append(f"= {a} / (1 + {b}^2)")
        statements.append(f"{name} {rng.choice(rights)}")
    return statements


@pytest.mark.parametrize("seed", range(8))
def test_no_arrow_or_node_of_a_generated_model_runs_into_a_node(seed):
    layout, _ = laid_out(random_statements(np.random.default_rng(seed)))
    boxes = [placed.box for placed in layout.placed]
    assert layout.box.width <= PAGE_WIDTH
    for first, second in combinations(boxes, 2):
        assert not overlap(first, second)
    for arrow in layout.arrows:
        for (x, y), (next_x, next_y) in pairwise(arrow):
            assert next_y < y
            assert not any(overlap(Box(min(x, next_x), max(x, next_x), next_y, y), box) for box in boxes)


def overlap(first, second):
    across = first.left < second.right and second.left < first.right
    return across and first.bottom < second.top and second.bottom < first.top


def long_sum(count, priors):
    terms = " + ".join(f"b{number} * x^{number}" for number in range(count))
    return [f"y ~ normal({terms}, 1)", *(f"b{number} ~ {priors[number % 2]}" for number in range(count))]


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        (COINS, "4 levels of g"),
        (random_statements(np.random.default_rng(8)), "24 rows"),
        (long_sum(16, ["normal(0, 1)", "normal(0, 1)"]), "16 parameters"),
        (long_sum(10, ["normal(0, 1)", "laplace(0, 1)"]), "Laplace"),
    ],
)
def test_statements_fit_a_page(folder, statements, words):
    FRAME.to_csv("d.csv", index=False)
    models = {"m": {"kind": "statements", "data": "d", "statements": statements}}
    figures = {"f": {"kind": "diagram", "model": "m"}}
    folder.plan({"data": {"d": {"file": "d.csv"}}, "models": models, "figures": figures})
    page, faults = page_of(folder.project(), "f")
    assert not faults
    assert page.figure.get_figwidth() <= 6.5
    assert len(page.plotted()) == len(statements)
    assert words in wording(page)


def test_a_model_of_too_many_nodes_has_only_its_notation_in_columns():
    chain = [f"a{number} ~ normal(a{number + 1}, 1)" for number in range(70)]
    layout, nodes = laid_out(["y ~ normal(a0, 1)", *chain, "a70 ~ normal(0, 1)"])
    assert not nodes
    assert len(layout.lines) == 72
    assert "too large" in layout.footnote
    assert layout.box.width <= PAGE_WIDTH
    assert layout.box.height < 1.5 * layout.box.width
