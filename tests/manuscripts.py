"""A project whose names and labels are full of markup, and the programs that set a manuscript from it."""

import json
import re

import numpy as np
import pandas as pd

MARKUP = r"5% a&b_c #1 $2 \d {e} @f *g* <h>"
# The first is the baseline. The rest hold an accent, a space, each format's markup, and an unpaired brace and quote.
LEVELS = ["base", "Zürich", "a b", MARKUP, "x}^~'", "{{< var y >}}"]
CONFIG = {
    "style": {"formats": ["png"], "dpi": 50},
    "data": {"d": {"file": "d.csv", "levels": {"site": LEVELS}}},
    "models": {
        "fit": {
            "kind": "regression",
            "data": "d",
            "formula": "y ~ site + x:z",
            "priors": {"x:z": "normal(0, 2)"},
            "missing": "drop",
            "sampler": {"ess": 1000},
        },
        "coin": {"kind": "proportion", "successes": 6, "trials": 9, "prior": "beta(1, 1)"},
    },
    "figures": {
        "coin_toss": {"kind": "posterior", "model": "coin", "caption": r"The mean of $\theta_1$ is {mean}, 5% & #1."},
    },
    "tables": {"effects": {"kind": "summary", "model": "fit", "caption": "Effects <of> *sites* @x."}},
    "manuscript": {"word": True, "numbers": {"chance": "{coin.p.mean:.0%}"}},
}


def build(folder):
    """Each level adds ten times its position to y, so no two parameters print alike. Two rows have gaps."""
    rng = np.random.default_rng(1)
    position = np.arange(60) % len(LEVELS)
    x, z, noise = rng.normal(size=(3, 60))
    frame = pd.DataFrame({"site": np.array(LEVELS)[position], "x": x, "z": z, "y": 10 * position - x * z + noise})
    frame.loc[:1, "x"] = np.nan
    frame.to_csv(folder / "d.csv", index=False)
    return folder.write("config.yaml", CONFIG).build()


def numbers(folder):
    found = json.loads((folder / "results/manuscript/results.json").read_text())["numbers"]
    return {name: entry["plain"] for name, entry in found.items()}


def awkward_names():
    return ["fit.x:z.median", *(f"fit.site[T.{level}].median" for level in LEVELS[1:])]


def text_of(folder, pdf):
    """Return a PDF's words, with single spaces between them."""
    return " ".join(folder.command("pdftotext", "-layout", pdf, "-").split())


def pdflatex(folder, body, ok=True, preamble=""):
    """Compile a document, and return its words, or else what LaTeX said."""
    preamble = r"\documentclass{article}\input{results/manuscript/results.tex}" + preamble
    (folder / "paper.tex").write_text(preamble + rf"\begin{{document}}{body}" + "\n" + r"\end{document}")
    (folder / "paper.pdf").unlink(missing_ok=True)
    said = folder.command("pdflatex", "-interaction=nonstopmode", "paper.tex", ok=ok)
    if not ok:
        return said
    return text_of(folder, "paper.pdf")


def for_latex(name):
    """Return a name as the manual says to type it."""
    return re.sub(r"[%#{}^]", r"\\\g<0>", name.replace("\\", ""))
