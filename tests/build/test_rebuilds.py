"""What each kind of change rebuilds. A job is run again when the digest of its spec changes."""

import os
import shutil

import pytest
from helpers import ROOT, Folder, jobs_in

CONFIG = """\
seed: 1
style: {formats: [svg]}
data:
  d: {file: d.csv}
models:
  line:
    kind: regression
    data: d
    formula: y ~ x
    sampler: {ess: 500}
    priors:
      x: normal(0, 1)
      Intercept: normal(0, 9)
  plain: {kind: distribution, distribution: "beta(4, 12)"}
  own: {kind: custom, file: own.py, method: grid, vectorized: true, parameters: {a: [0, 1]}}
figures:
  slope: {kind: posterior, model: line, parameter: x, title: Slope, caption: Words}
  shape: {kind: posterior, model: plain}
  dots: {kind: scatter, data: d, x: x, y: y}
tables:
  numbers: {kind: summary, model: own}
"""
LINE = "fit line, summary line, figure slope"
DRAWN = "figure slope, figure shape, figure dots, table numbers"


def start(path):
    folder = Folder(path).write("config.yaml", CONFIG).write("d.csv", "x,y\n1,2\n2,1\n3,4\n4,6\n")
    return folder.write("own.py", "def log_density(a):\n    return -a\n")


def named(jobs):
    return {tuple(job.split()) for job in jobs.split(", ") if job}


def specs(folder):
    return {(job.stage, job.name): job.digest for job in folder.plan().jobs.values()}


@pytest.mark.parametrize(
    ("file", "old", "new", "rebuilt"),
    [
        ("config.yaml", "normal(0, 1)", "normal(0, 2)", LINE),
        ("config.yaml", "beta(4, 12)", "beta(12, 4)", "fit plain, summary plain, figure shape"),
        ("d.csv", "4,6", "4,7", f"data d, figure dots, {LINE}"),
        ("own.py", "-a", "-2 * a", "fit own, summary own, table numbers"),
        ("config.yaml", "[svg]", "[svg], theme: print", DRAWN),
        ("config.yaml", "seed: 1", "interval: {mass: 0.89}", f"{DRAWN}, summary line, summary plain, summary own"),
        ("config.yaml", "title: Slope", "title: Gradient", "figure slope"),
        ("config.yaml", "d.csv}", "d.csv, labels: {x: Dose}}", "figure slope, figure dots"),
        ("config.yaml", "caption: Words", "caption: Others", ""),
        ("config.yaml", "normal(0, 1)", "normal( 0,1.0 )  # a comment", ""),
        (
            "config.yaml",
            "x: normal(0, 1)\n      Intercept: normal(0, 9)",
            "Intercept: normal(0, 9)\n      x: normal(0, 1)",
            "",
        ),
        (
            "config.yaml",
            "models:",
            "models:\n  new: {kind: proportion, successes: 1, trials: 2}",
            "fit new, summary new",
        ),
    ],
)
def test_a_change_reaches_just_its_dependants(folder, file, old, new, rebuilt):
    before = specs(start(folder.path))
    folder.edit(old, new, file)
    assert {job for job, spec in specs(folder).items() if before.get(job) != spec} == named(rebuilt)


@pytest.mark.slow
def test_snakemake_reruns_those_jobs_and_no_others(tmp_path):
    folder, gallery = start(tmp_path), {("gallery", "index")}
    package = shutil.copytree(ROOT / "scripts/bayesfig", tmp_path / "library/bayesfig")
    shutil.copytree(ROOT / "workflow", package / "workflow")
    shutil.copytree(ROOT / "profiles", folder / "profiles")

    def rebuilt():
        return jobs_in(folder.run(env={"PYTHONPATH": str(package.parent)}))

    assert len(rebuilt()) == 12
    folder.edit("title: Slope", "title: Gradient")
    assert rebuilt() == named("figure slope") | gallery
    folder.edit("title: Gradient", "title: Slope")  # back to a spec that is older than the figure
    os.utime(folder / "own.py")
    assert rebuilt() == named("figure slope") | gallery

    folder.edit("4,6", "4,7", "d.csv")
    os.utime(folder / "d.csv", (0, 0))
    assert rebuilt() == named(f"data d, figure dots, {LINE}") | gallery

    for module in ("figures/data/scatter.py", "models/plain.py"):
        (package / module).write_text((package / module).read_text() + "# changed\n")
    assert rebuilt() == named("figure dots, fit plain, summary plain, figure shape") | gallery

    folder.edit("  shape: {kind: posterior, model: plain}\n", "")
    assert rebuilt() == gallery
    assert "figures/shape" not in (folder / "results/index.html").read_text() + folder.checksums()


def test_the_same_bytes_anywhere(tmp_path):
    first, second = start(tmp_path / "a"), start(tmp_path / "é b/c")
    for folder in (first, second):
        folder.edit("[svg]", "[svg, pdf, png], dpi: 60")
    first.run("--cores", "1", env={"TZ": "UTC", "PYTHONHASHSEED": "1", "LC_ALL": "C"})
    second.write("matplotlibrc", "font.size: 20\nlines.linewidth: 9\nsavefig.bbox: tight\nsvg.fonttype: none\n")
    second.run("numbers", "shape")
    second.run(
        "--cores",
        "3",
        env={"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "2", "LC_ALL": "C.UTF-8", "OPENBLAS_NUM_THREADS": "4"},
    )

    def contents(folder):
        files = (path for path in (folder / "results").rglob("*") if path.is_file() and "logs" not in path.parts)
        return {path.relative_to(folder.path): path.read_bytes() for path in files}

    assert len(contents(first)) > 30
    assert contents(first) == contents(second)
