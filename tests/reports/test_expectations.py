import html
import json
import re

import pytest
from bayesfig.build.pinning import pin
from bayesfig.build.request import Request

CONFIG = """\
style: {formats: [svg]}
models:
  coin: {kind: proportion, successes: 6, trials: 9, prior: "beta(1, 1)"}
figures:
  f:
    kind: posterior
    model: coin
    title: A coin
    caption: The mean is {mean:.1%}, in a {interval} of $\\frac{1}{2}$ or so.
    expect: {values: {mean: 7/11}, tolerance: 1e-9, source: closed form, spec: PIN}
"""


@pytest.fixture
def pinned(folder):
    folder.write("config.yaml", CONFIG)
    folder.edit("PIN", f'"{folder.project().fingerprint(("figures", "f"))}"')
    return folder


def status(folder):
    return folder.build().csv("checks.csv")["status"].item()


def test_an_expectation_belongs_to_its_spec(pinned):
    assert status(pinned) == "passed"
    assert "The mean is 63.6%, in a 95% HDI of 1/2 or so." in (pinned / "results/index.html").read_text()
    pinned.edit("A coin", "Another title")
    assert status(pinned) == "passed"
    pinned.edit("beta(1, 1)", "beta(5, 5)")
    assert status(pinned) == "not applicable"


def test_a_miss_fails_the_build_and_leaves_the_figure(pinned):
    pinned.edit("7/11", "0.5")
    for _ in range(2):
        assert "mean is 0.636364, not 0.5" in pinned.run(ok=False)
    assert (pinned / "results/figures/f.svg").exists()
    assert "1 failed" in (pinned / "results/index.html").read_text()


@pytest.mark.parametrize(("old", "new"), [("{mean: 7", "{maen: 7"), ("{mean:.1%}", "{maen}")])
def test_a_misspelt_quantity(pinned, old, new):
    pinned.edit(old, new)
    pinned.build()
    [problem] = json.loads((pinned / "results/provenance/gallery.json").read_text())["problems"]
    assert re.search(r"line 5.*Did you mean 'mean'", problem)
    assert problem in html.unescape((pinned / "results/index.html").read_text())


def test_a_mean_that_does_not_exist_is_called_undefined(folder):
    config = """\
    models:
      m:
        kind: distribution
        distribution: cauchy(3, 1)
        caption: The mean is {theta.mean}, the median {theta.median:.1f}; it cost between $5 and $10.
        expect: {values: {theta.mean: 3}, tolerance: 100, source: a guess}
    """
    page = (folder.build(config) / "results/index.html").read_text()
    assert "The mean is undefined, the median 3.0; it cost between $5 and $10." in page
    assert "<td>undefined</td><td>undefined</td><td>3.0</td><td>[−9.7, 15.7]</td>" in page
    assert "theta.mean is undefined, not 3 ± 100. The tails are too heavy" in page
    assert not re.search(r"\bnan\b", page)
    assert folder.csv("checks.csv")["status"].item() == "failed"


def test_a_pinned_remark_is_dropped_once_the_numbers_change(folder):
    model = {"kind": "proportion", "successes": 6, "trials": 9}
    words = {"caption": "{data} needs {matching}.", "remark": "They agree."}
    figure = {"kind": "likelihood", "model": "m", "against": "beta(7, 4)"} | words
    folder.write("config.yaml", {"style": {"formats": ["svg"]}, "models": {"m": model}, "figures": {"f": figure}})
    assert pin(Request.for_file("config.yaml")) == 1
    assert "6 in 9 needs Beta(7, 4). They agree." in (folder.build() / "results/index.html").read_text()
    folder.edit('"successes": 6, "trials": 9', '"successes": 21, "trials": 30')
    page = (folder.build() / "results/index.html").read_text()
    assert "21 in 30 needs Beta(22, 10)." in page
    assert "10). They agree." not in page
