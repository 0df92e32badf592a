"""Every kind in the pseudo-language. The names in the config have one letter, so any Latin word is our own."""

import numpy as np
import pytest
from bayesfig.text.language import speaking
from building import STAGES
from drawing import QUICK, data_set, texts
from helpers import page_of
from pseudo import pseudo_language, untranslated

RNG = np.random.default_rng(0)
X = RNG.normal(size=48)
DATA = data_set(
    x=X,
    y=X + RNG.normal(size=48) + np.repeat(np.arange(6), 8),
    n=RNG.poisson(1.5, 48),
    g=sorted("abcdef" * 8),
    f=list("uv" * 24),
    e=RNG.uniform(0.5, 1, 48),
)
DATA["s"] = {"simulate": "r", "truth": {"Intercept": 1, "x": 1, "sigma": 1}}
PRIORS = {"Intercept": "normal(0, 2.5)", "x": "normal(0, 2.5)", "sigma": "exponential(1)"}
REGRESSION = {"kind": "regression", "data": "d", "sampler": QUICK}
MODELS = {
    "r": REGRESSION | {"formula": "y ~ x", "priors": PRIORS},
    "t": REGRESSION | {"formula": "y ~ x", "data": "s"},
    "g": REGRESSION | {"formula": "y ~ x * f + (x|g)", "derived": {"c": {"contrast": "f"}, "k": {"effects": "x"}}},
    "j": REGRESSION | {"formula": "y ~ x + f"},
    "l": REGRESSION | {"formula": "n ~ f", "family": "ordinal"},
    "z": REGRESSION | {"formula": ["n ~ x", "hu ~ x"], "family": "hurdle_poisson"},
    "a": REGRESSION | {"formula": "y ~ (1|g)", "se": "e"},
    "p": {"kind": "proportion", "sequence": "W L W", "success": "W", "prior": "beta(1.5, 2)"},
    "m": {"kind": "proportion", "successes": 6, "trials": 9, "method": "metropolis"},
    "h": {"kind": "hypotheses", "possibilities": ["A", "B", "C"], "evidence": [{"rule_out": "A"}]},
    "b": {"kind": "hypotheses", "bag": {"size": 2, "colours": ["blue", "white"]}, "evidence": [{"draw": ["blue"]}]},
}
STUDIES = {
    "w": {"kind": "sweep", "model": "p", "vary": {"prior": ["beta(1, 1)", "beta(0.5, 2)"]}},
    "c": {"kind": "calibration", "model": "p", "simulations": 20},
    "o": {"kind": "power", "model": "p", "truth": {"p": 0.7}, "goal": {"above": 0.5}, "sizes": [5, 10]},
}
OF_MODELS = {
    "r": "workflow pairs sensitivity",
    "t": "truth",
    "g": "forest regression groups shrinkage diagram",
    "z": "forest predictive diagram",
    "a": "meta_analysis",
    "p": "updates likelihood binomial_family triptych posterior diagram predictive loss mixture",
    "h": "reallocation diagram",
    "b": "garden reallocation",
}
FIGURES = {
    f"{model}_{kind}": {"kind": kind, "model": model} for model, kinds in OF_MODELS.items() for kind in kinds.split()
}
FIGURES |= {
    "overlay": {"kind": "overlay", "model": "p"},
    "walk": {"kind": "walk", "model": "m"},
    "dag": {"kind": "dag", "edges": "x <- f -> y; u -> y", "unobserved": "u", "adjusted": "f", "models": ["r", "j"]},
    "latent": {"kind": "latent", "model": "l"},
    "curves": {"kind": "predictive", "model": "r", "form": "curves"},
    "marks": {"kind": "regression", "model": "r", "crossing": 2.5, "plausible": [0, 5], "r_squared": True},
    "ratios": {"kind": "forest", "model": "z", "scale": "ratio"},
    "savage_dickey": {"kind": "savage_dickey", "model": "r", "parameter": "x", "value": 0.5},
    "histogram": {"kind": "histogram", "data": "d", "column": "y", "by": "f"},
    "scatter": {"kind": "scatter", "data": "d", "x": "x", "y": "y", "facet": "f"},
    "strip": {"kind": "strip", "data": "d", "column": "y", "group": "g"},
    "violin": {"kind": "violin", "data": "d", "column": "y", "group": "g"},
}
TABLES = {
    "summary": {"kind": "summary", "model": "g"},
    "ratios": {"kind": "summary", "model": "z", "scale": "ratio"},
    "comparison": {"kind": "comparison", "parameter": "p", "rows": [{"label": "A", "model": "p"}]},
    "loo": {"kind": "loo", "models": ["r"]},
    "evidence": {"kind": "evidence", "models": ["p"]},
    "sensitivity": {"kind": "sensitivity", "model": "r"},
    "hypotheses": {"kind": "hypotheses", "model": "b", "columns": ["name", "ways", "posterior", "simulated"]},
    "counts": {"kind": "counts", "model": "p"},
    "data": {"kind": "data", "data": "d"},
}


@pytest.mark.slow
def test_no_english_word_or_decimal_point_reaches_a_figure_or_a_table(folder):
    config = {"data": DATA, "models": MODELS, "studies": STUDIES, "figures": FIGURES, "tables": TABLES}
    project = folder.build(config, [stage for stage in STAGES if stage not in ("figure", "table", "gallery")]).project()
    found = {}
    with speaking(pseudo_language()):
        for (section, name), spec in project.specs.items():
            if section == "figures":
                page, _ = page_of(project, name)
                found[section, name] = untranslated([*texts(page), *page.descriptions])
            elif section == "tables":
                sheet = spec.build(project.inputs, np.random.default_rng(0))
                cells = [str(cell) for row in sheet.rows for cell in row]
                headings = [column.name for column in sheet.columns]
                found[section, name] = untranslated([*headings, *cells, *sheet.notes])
    assert {key: words for key, words in found.items() if words} == {}
