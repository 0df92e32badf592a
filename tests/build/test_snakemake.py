"""What is assumed of Snakemake, through the real command. Run these before raising the cap on its version."""

import json
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from contextlib import chdir

import bayesfig
import pandas as pd
import pytest
import yaml
from bayesfig.build import lock
from helpers import ROOT, Folder, jobs_in
from projects import CONFIG, contents, manifest, page, start, states

INCLUDING = """\
from bayesfig.workflow import SNAKEFILE

include: SNAKEFILE

rule mine:
    input: "results/summaries/coin.csv"
    output: "mine.txt"
    shell: "exit 7"

onerror:
    print("my own handler")
"""
IMPORTING = """\
from bayesfig.workflow import SNAKEFILE

module bayes:
    snakefile: SNAKEFILE
    config: {"configfile": "config.yaml"}

use rule * from bayes as bayes_*
"""


@pytest.fixture(scope="module")
def first_build(tmp_path_factory):
    folder = start(tmp_path_factory.mktemp("built"))
    folder.edit("  t: {kind", "  f: {kind: summary, model: coin}\n  t: {kind")
    folder.run()
    return folder


@pytest.fixture
def built(first_build, tmp_path):
    return Folder(shutil.copytree(first_build.path, tmp_path / "copy"))


def test_current_results_are_kept_whatever_snakemake_remembers(built):
    shutil.rmtree(built / ".snakemake/metadata")
    before = contents(built)
    assert "Nothing to be done" in built.run()
    assert contents(built) == before


def test_a_dry_run_changes_nothing_and_touching_makes_nothing_current(built):
    built.edit("beta(1, 1)", "beta(1, 5)")
    built.write("results/tables/t.csv", "edited")
    before = contents(built)
    assert "solve_model" in built.run("--dry-run")
    assert contents(built) == before

    built.run("--touch")
    assert states(built).keys() == {"figures-f", "tables-f", "tables-t", "models-coin"}
    assert ("fit", "coin") in jobs_in(built.run("--rerun-triggers", "mtime"))
    assert "The mean is 0.333." in page(built)


def test_one_target_gets_its_own_caption_in_the_gallery_and_in_the_report(built):
    built.edit("beta(1, 1)", "beta(1, 5)")
    built.edit("  f: {kind: summary, model: coin}", "  f: {kind: summary, model: own}")
    built.edit("  t: {kind: summary, model: own}", "  t: {kind: summary, model: coin}")
    built.run("f")
    assert "The mean is 0.333." in page(built)
    assert states(built) == {"tables-t": "out of date", "models-coin": "out of date"}
    assert "summaries/coin.csv" not in manifest(built)

    built.run("--report", "report.zip")
    with zipfile.ZipFile(built / "report.zip") as archive:
        report = archive.read("report/report.html").decode()
    results = json.JSONDecoder().raw_decode(report[report.index('var results = {"') :].partition("= ")[2])[0].values()
    captions = {tuple(sorted(result["labels"].values())): result["caption"] for result in results if result["labels"]}
    assert re.search(
        r"The mean is 0\.333.*Model coin.*Beta\(1, ?5\).*Data set d: 3 rows", captions["f", "figure"], re.S
    )
    assert "Model own" in captions["f", "table"]
    assert "Out of date" in captions["t", "table"]


@pytest.mark.parametrize(
    ("arguments", "jobs"),
    [
        (["-f", "t"], {("table", "t")}),
        (["-R", "own"], {("fit", "own"), ("summary", "own"), ("table", "t"), ("gallery", "index")}),
    ],
)
def test_forcing_a_name_remakes_that_target(built, arguments, jobs):
    output = built.run(*arguments)
    assert jobs_in(output) == jobs
    assert "localrule" not in output


def test_a_users_own_rules_and_handlers_hide_nothing_and_are_not_hidden(built):
    built.write("Snakefile", INCLUDING).write("helper.py", "import sys\nsys.exit('no rate yet')\n")
    built.edit("beta(1, 1)", "beta(1, 5)")
    output = built.command("snakemake", "--workflow-profile", ROOT / "profiles/default", "all", "mine", ok=False)
    assert "my own handler" in output
    assert "Error in rule mine" in output
    assert output.count("helper.py, line 2: it called sys.exit('no rate yet')") == 1
    assert not re.search("Traceback|Select jobs|rule solve_model|rule fit_model", output)
    assert states(built) == {"models-own": "failed", "tables-t": "out of date"}
    assert "no rate yet" in page(built)
    assert "The mean is 0.333." in page(built)
    assert not {"draws/own.nc", "summaries/own.csv", "tables/t.csv"} & manifest(built)


def test_a_module_whose_jobs_run_in_other_processes_ends_with_the_truth(built):
    built.write("Snakefile", IMPORTING).write("helper.py", "RATE = 1 / 0\n")
    output = built.command("snakemake", "--cores", "1", "results/tables/t.csv", ok=False)
    assert "Failed: config.yaml, line 6, at models.own: helper.py, line 1: ZeroDivisionError" in output
    assert states(built) == {"models-own": "failed", "tables-t": "out of date"}


@pytest.mark.parametrize("arguments", [["--force-use-threads"], pytest.param([], marks=pytest.mark.slow)])
def test_two_analyses_live_in_one_workflow_under_their_prefixes(folder, arguments):
    modules = ["from bayesfig.workflow import SNAKEFILE"]
    for name, successes in (("low", 2), ("high", 7)):
        config = {"models": {"coin": {"kind": "proportion", "successes": successes, "trials": 8}}}
        modules.append(f"module {name}:\n    snakefile: SNAKEFILE\n    prefix: '{name}'\n    config: {config}")
        modules.append(f"use rule * from {name} as {name}_*")
    folder.write("Snakefile", "\n\n".join(modules) + "\n")
    command = ["snakemake", "--cores", "1", *arguments, "--", "low_all", "high_all"]
    folder.command(*command)
    assert bayesfig.load(".", "coin", results="low/results").summary()["mean"].item() == pytest.approx(0.3)
    assert pd.read_csv(folder / "high/results/summaries/coin.csv")["mean"].item() == pytest.approx(0.8)
    assert (folder / "high/results/index.html").exists()
    assert not (folder / "results").exists()
    assert not jobs_in(folder.command(*command))

    folder.edit("'high'", "'low'", "Snakefile")
    assert "two analyses write to low/results/" in folder.command(*command, ok=False)


def test_an_archive_outside_git_has_the_config_and_all_that_it_reads(built):
    built.run("--archive", "all.tar")
    with tarfile.open(built / "all.tar") as archive:
        assert {"config.yaml", "d.csv", "own.py", "helper.py"} <= set(archive.getnames())


def test_a_refused_config_is_located_and_changes_nothing(built):
    before = contents(built)
    output = built.write("other.yaml", CONFIG + "seed: [1\ntitle: x\n").run("--configfile", "other.yaml", ok=False)
    assert re.search(r"other\.yaml, line 1[56].*those of the last build", output, re.S)
    assert contents(built) == before


def test_snakemake_is_stopped_before_it_deletes_a_file_of_the_users(built):
    built.write("results/tables/new.csv", "mine").edit("tables:", "tables:\n  new: {kind: data, data: d}")
    before = contents(built)
    for arguments in ([], ["--delete-all-output"]):
        output = built.run(*arguments, ok=False)
        assert re.search(r"bayesfig did not write.*\n  results/tables/new\.csv\n", output)
        assert "Traceback" not in output
        assert contents(built) == before


def test_a_build_with_snakemakes_own_lock_respects_ours(built):
    """As a build on a cluster has."""
    with chdir(built.path), lock.take():
        assert "another build is running" in built.run("--workflow-profile", "none", "--cores", "1", ok=False)


def test_the_profiles_resources_are_the_least_that_a_job_asks_for(built):
    output = built.run("-n", "-f", "own", "--default-resources", "mem_mb=7000", "runtime=1")
    resources = re.search(r"rule fit_model:.*?resources: ([^\n]*)", output, re.S)[1]
    assert "mem_mb=7000" in resources
    assert int(re.search(r"runtime=(\d+)", resources)[1]) > 1


def test_slurm_cannot_forget_a_job_between_two_polls():
    """The plugin leaves squeue for sacct if MinJobAge is under three of its first intervals."""
    import snakemake_executor_plugin_slurm as plugin

    with open(plugin.__file__, encoding="utf-8") as file:
        source = file.read()
    factor = int(re.search(r"dynamic_check_threshold = (\d+) \* initial_interval", source)[1])
    longest_wait = int(re.search(r"max_sleep_time = (\d+)", source)[1])
    profile = yaml.safe_load((ROOT / "profiles/slurm/config.yaml").read_text())
    assert factor * profile["slurm-init-seconds-before-status-checks"] > longest_wait


def test_no_timer_holds_up_the_exit_and_snakemake_imports_nothing_heavy(built):
    probe = """
    onsuccess:
        import sys, threading
        print("timers", [thread for thread in threading.enumerate() if isinstance(thread, threading.Timer)])
        print("heavy", {"numpy", "pandas", "pydantic", "matplotlib"} & set(sys.modules) - before)
    """
    built.write("probe.smk", probe)
    built.write("Snakefile", f"import sys\nbefore = set(sys.modules)\n{INCLUDING}\ninclude: 'probe.smk'\n")
    output = built.command("snakemake", "--workflow-profile", ROOT / "profiles/default", "-f", "d")
    assert "timers []" in output
    assert "heavy set()" in output


def test_a_worker_imports_emcee_without_scipy_stats_which_can_still_be_imported():
    code = """
import sys
from bayesfig.build import preparing
preparing.import_emcee()
preparing.prepare("fit", None)
assert "emcee" in sys.modules and "scipy.stats" not in sys.modules
from scipy.stats import norm
"""
    subprocess.check_call([sys.executable, "-c", code])


def test_a_worker_starts_without_the_libraries_that_only_some_jobs_need():
    later = "bayesfig.build.planning.planner, bayesfig.build.steps.gallery, bayesfig.api"
    heavy = "{'scipy.stats', 'scipy.optimize', 'emcee', 'arviz_stats', 'autograd', 'seaborn', 'matplotlib'}"
    code = f"import sys, bayesfig.build.worker, {later}; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_what_the_snakefile_imports_is_light():
    code = "import sys, bayesfig.cli, bayesfig.workflow.build; print({'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
