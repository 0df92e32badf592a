"""Builds that go wrong. Every process that these tests end is one that they started."""

import errno
import os
import signal
import subprocess

import psutil
import pytest
from bayesfig.build.running import run_job
from bayesfig.core.errors import UserError
from bayesfig.plotting import pages
from helpers import ENVIRONMENT, jobs_in
from waiting import WAITS, wait_for

CONFIG = """\
style: {formats: [svg]}
models:
  slow: {kind: custom, file: slow.py, method: grid, vectorized: true, parameters: {a: [0, 1]}}
  fine: {kind: distribution, distribution: "beta(4, 12)"}
figures:
  of_slow: {kind: posterior, model: slow}
  of_fine: {kind: posterior, model: fine}
"""


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["worker", "snakemake", "ctrl-c"])
def test_a_killed_build_leaves_nothing_and_recovers(folder, fault):
    folder.write("config.yaml", CONFIG).write("slow.py", WAITS)
    with (folder / "output").open("w") as output:
        build = subprocess.Popen(
            ["bayesfig", "run"],
            env=ENVIRONMENT,
            stdout=output,
            stderr=output,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    wait_for((folder / "pid").exists)
    children = psutil.Process(build.pid).children(recursive=True)
    if fault == "worker":
        assert "another build is running" in folder.run(ok=False)
        os.kill(int((folder / "pid").read_text()), signal.SIGKILL)
    elif fault == "snakemake":
        build.kill()
    else:
        os.killpg(build.pid, signal.SIGINT)
    assert build.wait(60)
    wait_for(lambda: all(map(is_gone, children)), 10)
    assert not (folder / "results/draws/slow.nc").exists()
    if fault == "worker":
        assert "models.slow: its process died" in (folder / "output").read_text()
        assert (folder / "results/figures/of_fine.svg").exists()
    folder.write("go", "")
    assert ("figure", "of_slow") in jobs_in(folder.run())
    assert not list((folder / "results").rglob("*.partial"))


def test_a_failed_fit_says_why_and_stops_only_its_dependants(folder):
    folder.write("config.yaml", CONFIG.replace("method: grid", "sampler: {max_steps: 20}")).write(
        "slow.py", WAITS
    ).write("go", "")
    output = folder.run(ok=False)
    assert "config.yaml, line 3, at models.slow: the fit did not converge" in output
    assert "Traceback" not in output
    assert sorted(path.name for path in (folder / "results/figures").iterdir()) == ["of_fine.csv", "of_fine.svg"]
    assert folder.csv("logs/fit/slow.diagnostics.csv")["ess_bulk"].item() < 10_000


def test_a_mistake_in_the_config_starts_nothing(folder):
    output = (
        folder.write("config.yaml", CONFIG.replace("model: fine", "model: fien")).write("slow.py", "").run(ok=False)
    )
    assert "config.yaml, line 7, at figures.of_fine.model: unknown model 'fien'. Did you mean 'fine'?" in output
    assert "Traceback" not in output and "File " not in output
    assert not (folder / "results").exists()


def test_a_full_disk_leaves_no_part_of_a_figure(folder, monkeypatch):
    def fill_the_disk(sheet, path, dpi):
        path.write_text("<svg")
        raise OSError(errno.ENOSPC, "No space left on device")

    folder.write("slow.py", WAITS).write("go", "").build(CONFIG, ["fit"])
    monkeypatch.setattr(pages, "save", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        folder.build(stages=["figure"])
    assert not list((folder / "results").rglob("*.svg"))


def test_a_job_stops_if_its_file_changed_while_it_waited(folder):
    job = folder.write("slow.py", WAITS).write("go", "").plan(CONFIG).jobs["fit/slow"]
    folder.edit("-a", "-2 * a", "slow.py")
    with pytest.raises(UserError, match=r"slow\.py changed"):
        run_job(job)
