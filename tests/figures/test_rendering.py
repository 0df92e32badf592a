"""What holds for every kind of figure."""

import numpy as np
import pytest
from bayesfig.plotting import pages
from drawing import QUICK, data_set, draw, layer, regression, texts
from helpers import text_faults
from PIL import Image
from scipy.special import expit


def test_the_fault_finder_finds_faults():
    sheet = pages.blank((2, 2))
    for x, label in ((0.4, "first"), (0.45, "second"), (0.95, "third")):
        sheet.text(x, 0.5, label)
    assert text_faults(sheet) == ["'third' runs off the page", "'first' overlaps 'second'"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "check"),
    [
        ("gaussian", "replicated"),
        ("student_t", "replicated"),
        ("bernoulli", "posterior predictive"),
        ("binomial", "replicated frequency"),
        ("poisson", "replicated frequency"),
        ("negative_binomial", "replicated frequency"),
    ],
)
def test_every_kind_for_every_family(folder, family, check):
    rng = np.random.default_rng(0)
    x = rng.normal(size=150)
    y = rng.binomial(1 if family == "bernoulli" else 9, expit(x))
    if family in ("gaussian", "student_t"):
        y = y + rng.normal(size=150)
    data = data_set(x=x, y=y, z=rng.normal(size=150), arm=rng.choice(["placebo", "drug"], 150), site=np.arange(150) % 6)
    models = regression("y ~ x + arm + s(z, k=5) + (1|site)", family=family, derived={"ratio": "exp(x)"})
    if family == "binomial":
        models["m"]["trials"] = "9"
    figures = {
        "m": {"kind": "workflow", "model": "m"},
        "forest": {"kind": "forest", "model": "m", "parameters": ["1|site", "ratio"], "compare": 0},
        "pairs": {"kind": "pairs", "model": "m", "parameters": ["x", "ratio"]},
        "ribbon": {"kind": "regression", "model": "m", "show": "ribbon"},
        "factor": {"kind": "regression", "model": "m", "x": "arm", "of": "mean"},
    }
    pages = draw(folder, figures, models, data)
    assert len(pages) == 9
    assert pages["pairs"].facts["r.x.ratio"] > 0.9
    assert set(layer(pages["ribbon"], "95% HDI")["by"]) == {"placebo", "drug"}
    assert list(layer(pages["factor"], "95% HDI")["level"]) == ["drug", "placebo"]
    assert len(layer(pages["forest"], "95% HDI")) == 7
    assert len(layer(pages["m_predictive"], check))


def test_the_workflow_for_other_models(folder):
    folder.write("m.py", "def log_density(mu):\n    return -mu**2\n")
    models = {
        "counts": {"kind": "proportion", "successes": 3, "trials": 10, "prior": "normal(0.5, 0.2)"},
        "bag": {"kind": "hypotheses", "bag": {"size": 3}, "evidence": [{"draw": ["blue", "white"]}]},
        "doors": {"kind": "hypotheses", "possibilities": ["A", "B"], "evidence": [{"likelihood": [1, 0.5]}]},
        "own": {"kind": "custom", "file": "m.py", "parameters": {"mu": [None, None]}, "sampler": QUICK},
    }
    pages = draw(folder, {name: {"kind": "workflow", "model": name} for name in models}, models)
    assert len(pages) == 5 + 5 + 4 + 4
    assert pages["counts_predictive"].facts["observed"] == 3


def test_names_from_data_stay_text(folder):
    cost = "cost_$ vs 5% of $"
    data = {"d": {"values": {cost: [1, 2, 3, 5], "y": [1, 3, 2, 5], "_control": ["$a$", "b", "$a$", "b"]}}}
    figures = {
        "scatter": {"kind": "scatter", "data": "d", "x": cost, "y": "y", "by": "_control", "title": r"$\theta$"},
        "fit": {"kind": "regression", "model": "m"},
    }
    workflow = {"m": {"kind": "workflow", "model": "m"}}
    pages = draw(folder, figures | workflow, regression(f"y ~ `{cost}` + _control"), data)
    for name in figures:
        assert {cost, "_control: $a$"} <= set(texts(pages[name]))
    assert "θ" in texts(pages["scatter"])
    assert {cost, "_control: b vs $a$"} <= set(texts(pages["m_posterior"]))


def test_size_formats_and_resolution(folder):
    figure = {"kind": "posterior", "model": "m"}
    figures = {"usual": figure, "own": figure | {"size": [3, 2], "dpi": 50, "formats": ["png", "pdf"], "theme": "book"}}
    style = {"theme": "print", "size": [5], "dpi": 100, "formats": ["png"]}
    models = {"m": {"kind": "distribution", "distribution": "beta(2, 3)"}}
    folder.build({"style": style, "models": models, "figures": figures})
    written = sorted(path.name for path in (folder / "results/figures").iterdir())
    assert written == ["own.csv", "own.pdf", "own.png", "usual.csv", "usual.png"]
    usual, own = (np.asarray(Image.open(f"results/figures/{name}.png").convert("RGB"), int) for name in figures)
    assert (usual.shape[1], own.shape[:2]) == (500, (100, 150))
    assert np.ptp(usual, axis=2).max() == 0 < np.ptp(own, axis=2).max()
