import json
import subprocess
import sys
from typing import get_args

import jsonschema
import pytest
from bayesfig.config import declaration
from bayesfig.config.schema import json_schema
from bayesfig.config.source import Source
from bayesfig.core.kinds import kinds_in
from bayesfig.models.kinds import AnyModel
from bayesfig.studies.kinds import AnyStudy
from bayesfig.tables.kinds import AnyTable
from helpers import ROOT

BASE = """\
data:
  d:
    values: {dose: [1, 2, 3, 4], y: [2, 1, 4, 6]}
models:
  m:
    kind: regression
    data: d
    formula: y ~ dose
    priors:
      dose: normal(0, 1)
figures:
  f:
    kind: posterior
    model: m
    parameter: dose
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("formula:", "formual:", ["line 8", "models.m.formual", "Did you mean 'formula'"]),
        ("figures:", "figure:", ["line 11", "Did you mean 'figures'"]),
        ("kind: posterior", "kind: postrior", ["line 13", "Did you mean 'posterior'"]),
        ("kind: posterior", "knd: posterior", ["line 12", "`kind:` is missing", "knd"]),
        ("normal(0, 1)", "nromal(0, 1)", ["line 10", "models.m.priors.dose", "Did you mean 'normal'"]),
        ("      dose: n", "      doze: n", ["line 10", "Did you mean 'dose'"]),
        ("y ~ dose", "y ~ dos", ["line 8", "unknown column 'dos'", "Did you mean 'dose'"]),
        ("y ~ dose", "y ~ dose + (dose|y)", ["line 8", "does not vary within"]),
        ("y ~ dose", "y ~ log(dose - 1)", ["row 1", "not finite"]),
        ("y ~ dose", "y ~ dose + dose^2", ["line 8", "I(dose^2)"]),
        ("    data: d\n", "    data: d\n    labels: {sigm: Noise}\n", ["line 8", "Did you mean 'sigma'"]),
        ("y ~ dose", "y dose", ["line 8", "response ~ predictors"]),
        ("model: m", "model: mm", ["line 14", "Did you mean 'm'"]),
        ("    data: d", "    data: e", ["line 7", "unknown data set 'e'"]),
        ("parameter: dose", "parameter: sigm", ["line 15", "Did you mean 'sigma'"]),
        ("parameter: dose", "model: m", ["line 15", "already given on line 14"]),
        ("parameter: dose", "style: histgram", ["line 15", "Did you mean 'histogram'"]),
        ("parameter: dose", "interval: {mass: 95}", ["figures.f.interval.mass", "less than 1"]),
        ("parameter: dose", "title: $\\thta$", ["line 15", "as maths"]),
        ("parameter: dose", "title: a: b", ["line 15", "not valid YAML"]),
        ("    data: d\n", "    data: d\n    family: gausian\n", ["line 8", "Did you mean 'gaussian'"]),
        ("priors:\n      dose: normal(0, 1)", "priors: {dose: normal(0, 1)}", ["line 9", "in quotes", "block style"]),
        ("  f:", "  ../x:", ["line 12", "cannot name a file"]),
        ("  f:", "  a b:", ["line 12", "cannot name a file"]),
        (
            "kind: posterior\n    model: m\n    parameter: dose",
            "kind: garden\n    model: m",
            ["needs a hypotheses model"],
        ),
    ],
)
def test_a_mistake_names_its_place_and_the_nearest_choice(folder, old, new, expected):
    assert old in BASE
    message = folder.mistake(BASE.replace(old, new))
    assert message.startswith("config.yaml, line")
    assert all(part in message for part in expected), message


def test_a_mistake_in_the_last_target_starts_none_of_the_jobs_before_it(folder):
    folder.write("config.yaml", BASE.replace("parameter: dose", "parameter: doze"))
    assert "Did you mean 'dose'" in folder.run("d", ok=False)
    assert not (folder / "results").exists()
    folder.write("config.yaml", BASE).run("d")
    assert (folder / "results/data/d.csv").exists()


def test_yaml_1_2(folder):
    text = """\
    data:
      d: {values: {g: [no, yes], x: [010, 2]}, levels: {g: [no, yes]}}
    models:
      2.1: {kind: distribution, distribution: "normal(0, 1)"}
      2.10: {kind: hypotheses, possibilities: [1, 2], noise: 1e-3}
    figures:
      on: {kind: posterior, model: 2.10, title: 2020-01-01}
    """
    config = folder.write("config.yaml", text).project().config
    assert list(config.models) == ["2.1", "2.10"]
    assert config.models["2.10"].noise == 0.001
    assert config.data["d"].levels == {"g": ["no", "yes"]}
    assert list(config.data["d"].load("d", 1).frame()["x"]) == [10, 2]
    assert (config.figures["on"].model, config.figures["on"].title) == ("2.10", "2020-01-01")


@pytest.mark.parametrize(
    ("config", "what"),
    [
        ("data: {d: {simulate: height_weight, size: 1000000000}}", "5000000"),
        ("models: {m: {kind: proportion, successes: 1, trials: 2, points: 1000000000}}", "10000000"),
        (
            "models: {m: {kind: hypotheses, bag: {size: 20}, evidence: [draw: [blue, blue, blue, blue, blue, blue]]}}\n"
            "figures: {f: {kind: garden, model: m}}",
            "garden paths is past the limit of 5,000",
        ),
        (
            'data: {d: {distribution: "normal(0, 1)", size: 3000}}\n'
            "models: {m: {kind: regression, data: d, formula: x ~ C(x)}}",
            "past the limit of 1,000",
        ),
    ],
)
def test_limits(folder, config, what):
    assert what in folder.mistake(config)


def test_the_schema_accepts_the_textbook_and_catches_a_typo():
    values = Source((ROOT / "config.yaml").read_text(), "config.yaml").parse()
    validator = jsonschema.Draft202012Validator(json_schema())
    validator.validate(json.loads(json.dumps(values)))
    values["figures"]["garden"]["modle"] = "marbles"
    assert not validator.is_valid(values)


def test_generated_files_are_in_step_with_the_code():
    subprocess.run([sys.executable, ROOT / "docs/generate.py", "--check"], check=True)


@pytest.mark.parametrize("annotated", [declaration.AnyFigure, AnyModel, AnyStudy, AnyTable])
def test_each_kind_is_listed_under_its_own_name(annotated):
    for kind, spec in kinds_in(annotated).items():
        assert get_args(spec.model_fields["kind"].annotation) == (kind,)


@pytest.mark.parametrize(
    "key", ["language: de", "caption: Words", "expect: {values: {a: 1}, tolerance: 0, source: b}", "slides: true"]
)
def test_a_key_that_does_nothing_in_a_panel_is_refused_unless_the_panel_also_stands_alone(folder, key):
    panel = f"{{kind: posterior, model: m, parameter: dose, {key}}}"
    message = folder.mistake(f"{BASE}  whole: {{kind: panels, panels: [f, {panel}]}}")
    assert "line 16" in message and "Give it to the whole figure" in message

    text = f"{BASE}  alone: &alone {panel}\n  whole: {{kind: panels, panels: [alone, *alone]}}"
    config = declaration.validate(Source(text, "config.yaml").parse())
    assert config.figures["whole"].panels == [config.figures["f"]] * 2
    assert config.figures["alone"] != config.figures["f"]
