"""What a plan holds, and what is refused before there is one."""

import json

import pytest
from bayesfig.build.paths import ResultsFolder
from bayesfig.build.saved import origin_of_draws
from bayesfig.core.errors import UserError
from projects import CONFIG, start

COMPARED = """\
data:
  d: {values: {x: [1, 2, 3, 4], y: [2, 1, 4, 6]}}
models:
  flat: {kind: regression, data: d, formula: y ~ 1}
  line: {kind: regression, data: d, formula: y ~ x}
  other: {kind: regression, data: d, formula: x ~ y}
tables:
  t: {kind: loo, models: [flat, line]}
"""


def test_only_compared_models_are_cross_validated_and_with_time_for_refits(folder):
    jobs = folder.plan(COMPARED).jobs
    assert {key for key in jobs if key.startswith("loo/")} == {"loo/flat", "loo/line"}
    assert jobs["loo/line"].resources["mem_mb"] == jobs["fit/line"].resources["mem_mb"]
    assert jobs["loo/line"].resources["runtime"] > jobs["fit/line"].resources["runtime"]
    assert {"loo/flat", "loo/line"} <= set(jobs["table/t"].needs)


@pytest.mark.parametrize("style", ["size: [90, 90]", "dpi: 2400, size: [8]"])
def test_too_many_pixels_are_refused_before_any_fit(folder, style):
    message = start(folder.path).mistake(CONFIG.replace("formats: [svg]", style))
    assert "at figures.f: " in message and "pixels is past the limit" in message


def test_the_origin_of_draws_is_found_from_any_folder(folder, monkeypatch):
    project = start(folder / "project")
    monkeypatch.chdir(project.path)
    project.build("interval: {mass: 0.5}\n" + CONFIG, ["fit", "summary"]).edit("beta(1, 1)", "beta(9, 9)")
    monkeypatch.chdir(folder.path)
    inside = project.path.relative_to(folder.path)
    origin = origin_of_draws(inside, ResultsFolder(inside / "results"), "coin")
    assert origin.config.models["coin"].written().get("prior", "beta(1, 1)") == "beta(1, 1)"
    assert origin.config.interval.mass == 0.5
    assert list(origin.checksums) == [origin.config.data["d"].file] == ["project/d.csv"]
    project.write("d.csv", "heads\n0\n")
    with pytest.raises(UserError, match=r"d\.csv has changed"):
        origin_of_draws(project.path, ResultsFolder(project / "results"), "coin")


def test_a_pinned_expectation_stops_applying_when_its_model_changes(folder):
    start(folder.path).command("bayesfig", "pin")
    [[pinned]] = [pins.values() for pins in json.loads((folder / "config.lock").read_text()).values()]
    assert folder.build().csv("checks.csv")[["status", "written_for"]].values.tolist() == [["passed", pinned]]
    folder.edit("beta(1, 1)", "beta(1, 50)")
    assert folder.build().csv("checks.csv")["status"].item() == "not applicable"
