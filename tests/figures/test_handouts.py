"""A figure without its answers is the same, byte for byte, whatever those answers are."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from bayesfig.core.arrays import generator
from bayesfig.figures import rendering
from bayesfig.figures.handouts import as_question, layers_to_keep
from bayesfig.plotting import pages, theme
from bayesfig.plotting.style import DEFAULT_STYLE
from scipy import stats

COINS = """\
models:
  a: {kind: proportion, successes: 3, trials: 40, prior: "beta(2, 3)"}
  b: {kind: proportion, successes: 8, trials: 9, prior: "beta(2, 3)"}
"""
# The same data under priors that force opposite slopes.
LINES = """\
data: {d: {file: d.csv}}
models:
  a: &line {kind: regression, data: d, formula: "FORMULA", priors: {x: "normal(9, 0.1)"}, sampler: {ess: 400}}
  b: {<<: *line, priors: {x: "normal(-9, 0.1)"}}
"""


def pictures(folder, models, figure):
    """Return the SVG of each of the two models' figure, without its answers."""
    declared = "".join(f"  {name}: {{{figure.replace('MODEL', name)}, title: Answer {name}}}\n" for name in "ab")
    project = folder.build(f"{models}figures:\n{declared}", ["fit"]).project()
    found = []
    for name in "ab":
        spec = project.specs["figures", name]
        kept = layers_to_keep(spec, project.inputs, None)
        with theme.applied("book"):
            page = rendering.render(as_question(spec), project.inputs, DEFAULT_STYLE, generator(1), kept)
            text = io.StringIO()
            page.figure.savefig(text, format="svg", **pages.SAVE_OPTIONS[".svg"])
        found.append(text.getvalue())
    return found, page


@pytest.mark.parametrize(
    "figure",
    [
        "kind: posterior, model: MODEL, compare: 0.5, rope: [0.4, 0.6], y_axis: true",
        "kind: triptych, models: [MODEL], xlim: [0, 1], show_interval: true",
        "kind: overlay, models: [MODEL], prior: true, xlim: [0, 1]",
    ],
)
def test_a_coin(folder, figure):
    (first, second), _ = pictures(folder, COINS, figure)
    assert first == second


def test_a_prior_keeps_its_name_and_leaves_room_for_the_posterior(folder):
    (svg, _), page = pictures(folder, COINS, "kind: triptych, model: MODEL, xlim: [0, 1]")
    assert re.findall(r"Beta\(.*?\)", svg) == ["Beta(2, 3)"] and "3 in 40" not in svg
    assert page.figure.axes[2].get_ylim()[1] > stats.beta(10, 4).pdf(0.75)


@pytest.mark.parametrize(
    ("formula", "figure"),
    [
        ("y ~ x + arm", "kind: regression, model: MODEL, show: ribbon"),
        pytest.param("y ~ x + (1|site)", "kind: groups, model: MODEL, sort: true", marks=pytest.mark.slow),
    ],
)
def test_a_regression_keeps_its_points(folder, formula, figure):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=24), "y": rng.normal(size=24)})
    data.assign(arm=["u", "v"] * 12, site=list("pqr") * 8).to_csv("d.csv", index=False)
    (first, second), page = pictures(folder, LINES.replace("FORMULA", formula), figure)
    assert first == second
    points = [dots.get_offsets() for ax in page.figure.axes for dots in ax.collections]
    points += [line.get_xydata() for ax in page.figure.axes for line in ax.lines]
    assert sorted(np.concatenate(points)[:, 1]) == pytest.approx(sorted(data["y"]))
