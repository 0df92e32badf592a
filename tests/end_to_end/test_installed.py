"""Use outside the checkout. The package is installed afresh; its dependencies are borrowed from this environment."""

import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, Folder, jobs_in

pytestmark = pytest.mark.slow

TINY = """\
style: {formats: [svg]}
models:
  coin: {kind: proportion, successes: 6, trials: 9}
figures:
  2.10: {kind: posterior, model: coin}
"""


def install(tmp_path, how):
    """Returns the folder of the new environment's commands."""
    here, source = Folder(tmp_path), Folder(tmp_path / "source")
    for name in Folder(ROOT).command("git", "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    if how == "wheel":
        here.command(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "./source")
        [package] = tmp_path.glob("*.whl")
    else:
        source.command(
            "sh", "-c", "git init -q && git add . && git -c user.name=test -c user.email=test@localhost commit -qm all"
        )
        package = f"git+{source.path.as_uri()}"
    here.command(sys.executable, "-m", "venv", "--without-pip", "env")
    [site] = tmp_path.glob("env/lib/*/site-packages")
    (site / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))
    here.command(
        "env/bin/python",
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
        str(package),
    )
    shutil.rmtree(source.path)
    assert here.command("env/bin/python", "-c", "import bayesfig.workflow as w; print(w.TEXTBOOK)").startswith(
        str(site)
    )
    return tmp_path / "env/bin"


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_the_textbook_and_a_users_project(tmp_path, how):
    command, here = install(tmp_path, how) / "bayesfig", Folder(tmp_path)
    here.command(command, "init", "book")
    assert ("figure", "mtcars_scatter") in jobs_in(
        Folder(tmp_path / "book").command(command, "run", "mtcars_scatter", "marble_bags")
    )

    here.command(command, "init", "course", "--template", "course")
    shipped = Folder(ROOT / "examples/course").command("git", "ls-files").splitlines()
    assert [name for name in shipped if not (tmp_path / "course" / name).is_file()] == []

    rng, site = np.random.default_rng(0), np.arange(120) % 8
    dose = rng.uniform(0, 10, 120)
    trial = pd.DataFrame({"dose": dose, "site": site, "y": 2 * dose + rng.normal(size=8)[site] + rng.normal(size=120)})
    trial.to_csv(tmp_path / "trial.csv", index=False, sep=";", decimal=",")
    here.command(command, "init", "study", "--data", "trial.csv", "--formula", "y ~ dose + (1|site)")
    study = Folder(tmp_path / "study")
    study.edit("theme: book", "formats: [svg]")
    built = jobs_in(study.command(command, "run"))
    assert {("figure", f"fit_{step}") for step in ("model", "prior", "diagnostics", "posterior", "predictive")} <= built
    assert {("table", "estimates"), ("gallery", "index")} <= built
    assert study.summary("fit").loc["dose", "mean"] == pytest.approx(2, abs=0.12)


def test_a_copy_of_the_course_stands_by_itself_with_its_checks_pinned(folder):
    folder.command("bayesfig", "init", ".", "--template", "course")
    assert "$schema=config.schema.json" in (folder / "config.yaml").read_text()
    listings = [target.listing for target in folder.plan().targets.values()]
    pinned = [each["spec"] == listing["fingerprint"] for listing in listings for each in listing.get("expect", [])]
    assert pinned and all(pinned)


def test_init_overwrites_nothing_and_leaves_nothing_after_a_mistake(folder):
    folder.write("d.csv", "x,y\n1,no\n2,yes\n3,\n4,no\n").write("old/config.yaml", "mine")
    assert "already exists" in folder.command("bayesfig", "init", "old", ok=False)
    assert (folder / "old/config.yaml").read_text() == "mine"
    assert "unknown column 'xx'" in folder.command(
        "bayesfig", "init", "new", "--data", "d.csv", "--formula", "y ~ xx", ok=False
    )
    assert not (folder / "new").exists()
    assert "bernoulli" in folder.command("bayesfig", "init", "new", "--data", "d.csv", "--formula", "y ~ x")
    assert "missing: drop" in (folder / "new/config.yaml").read_text()


@pytest.mark.parametrize(
    "config",
    ['{"configfile": "bayes.yaml"}', '{"models": {"coin": {"kind": "proportion", "successes": 6, "trials": 9}}}'],
)
def test_as_a_module_of_another_workflow(folder, config):
    snakefile = f"""\
    from bayesfig.workflow import SNAKEFILE

    module bayes:
        snakefile: SNAKEFILE
        config: {config}

    use rule * from bayes as bayes_*

    rule paper:
        input: "results/summaries/coin.csv"
        output: "paper.csv"
        shell: "cp {{input}} {{output}}"
    """
    folder.write("Snakefile", snakefile).write("bayes.yaml", TINY).command("snakemake", "--cores", "1", "paper")
    assert pd.read_csv("paper.csv")["mean"].item() == pytest.approx(7 / 11)


def test_a_configfile_replaces_the_textbook(folder):
    folder.command("bayesfig", "init", ".")
    folder.write("other/mine.yaml", TINY + "data:\n  d: {file: d.csv}\n").write("other/d.csv", "x\n1\n")
    output = folder.command("snakemake", "--configfile", "other/mine.yaml", "--config", "seed=7")
    assert jobs_in(output) == {
        ("data", "d"),
        ("fit", "coin"),
        ("summary", "coin"),
        ("figure", "2.10"),
        ("gallery", "index"),
    }
    assert "The root seed is 7" in (folder / "results/index.html").read_text()


def test_the_worked_example(tmp_path):
    example = Folder(
        shutil.copytree(
            ROOT / "examples/lighthouse", tmp_path / "example", ignore=shutil.ignore_patterns("results", ".*")
        )
    )
    example.run("--config", "style={formats: [png], dpi: 40}")
    grid, emcee = example.summary("by_grid"), example.summary("by_emcee")
    assert list((emcee["median"] - grid["median"]) / grid["sd"]) == pytest.approx([0, 0], abs=0.06)


def test_the_tutorial(folder):
    tutorial = (ROOT / "docs/tutorial.md").read_text()
    shutil.copy(ROOT / "data/mtcars.csv", folder.path)
    folder.build(re.search(r"```yaml\n(.*?)```", tutorial, re.DOTALL)[1])
    assert re.search(r"Each tonne changes mileage by −\d", (folder / "results/index.html").read_text())
