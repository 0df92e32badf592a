"""Random sequences of edits, failures, deletions and partial builds, against a clean build of the same files."""

import os
import random
import shutil
from contextlib import chdir, suppress

import pytest
from bayesfig.build.clean import clean
from bayesfig.build.disk import Checksums
from bayesfig.build.ownership import Ownership
from bayesfig.build.request import Request
from bayesfig.build.running import run_job
from bayesfig.build.state import Survey
from bayesfig.build.steps import gallery
from bayesfig.core.errors import UserError
from bayesfig.quantities import workspace
from building import build_here, plan_here
from helpers import Folder
from projects import contents, manifest, page, start, states

pytestmark = pytest.mark.slow

EXTRA = "tables:\n  more: {kind: data, data: d}\n"
# Each is an edit that the next use undoes.
TOGGLES = [
    ("config.yaml", "beta(1, 1)", "beta(1, 2)"),
    ("config.yaml", "The mean is", "Its mean is"),
    ("config.yaml", "    kind: posterior\n", "    title: A coin\n    kind:  posterior\n"),
    ("config.yaml", "tables:\n  t:", f"{EXTRA}  t :"),
    ("d.csv", "1\n0\n1", "1\n1\n1"),
    ("helper.py", "RATE = 1", "RATE = 2"),
]
INPUTS = ["config.yaml", "d.csv", "own.py", "helper.py"]
# It fails in the fit, and not when the file is loaded or the build is planned.
BREAKS = "def log_density(a):\n    if os.path.exists('broken'):\n        raise ValueError('broken')\n"


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    """A real build gives each job that runs the user's code a process of its own."""
    monkeypatch.setattr(workspace, "REMEMBERED", 0)
    workspace._recent_problems.clear()


def build_in_process(folder, name=None):
    """Do as the rules do: run each job that is not current, after deleting its outputs."""
    plan = plan_here()
    survey = Survey(plan, Checksums())
    ownership = Ownership(survey)
    ownership.require_room()
    ownership.keep_edited()
    ownership.save()
    asked = [target for target in plan.targets.values() if name in (None, target.name)]
    wanted = {job.id for job in plan.jobs_of(asked)}
    for job in reversed(plan.jobs.values()):
        if job.id in wanted:
            wanted.update(job.needs)
    failed = set()
    for job in plan.jobs.values():
        if job.id in wanted and not survey.is_current(job):
            failed.add(job.id)
            if failed.isdisjoint(job.needs):
                for path in job.outputs:
                    path.unlink(missing_ok=True)
                with suppress(UserError):
                    run_job(job)
                    failed.remove(job.id)
    gallery.write(plan)


def build_by_command(folder, name=None):
    will_fail = (folder / "broken").exists() and name is None
    folder.run(*filter(None, [name]), "--rerun-triggers", "mtime", ok=not will_fail)


class Sequence:
    def __init__(self, path, seed, build, cleans):
        self.rng = random.Random(seed)
        self.folder = start(path / "project")
        self.folder.write("own.py", f"import os\nfrom helper import RATE\n{BREAKS}    return -RATE * a\n")
        self.backup = path / "backup"
        self.build = build
        self.cleans = cleans

    def result(self):
        return self.folder / "results" / self.rng.choice(sorted(contents(self.folder, "edited", ".written.json")))

    def edit(self):
        name, first, second = self.rng.choice(TOGGLES)
        if first in (self.folder / name).read_text():
            self.folder.edit(first, second, name)
        else:
            self.folder.edit(second, first, name)
        os.utime(self.folder / name, (0, 0))

    def delete(self):
        self.result().unlink()

    def damage(self):
        edited = self.rng.randbytes(20)
        path = self.result()
        path.write_bytes(edited)
        self.build(self.folder, "coin")
        assert edited in contents(self.folder).values()

    def swap_with_backup(self):
        results = self.folder / "results"
        if self.backup.exists():
            shutil.rmtree(results)
            shutil.move(self.backup, results)
        else:
            shutil.copytree(results, self.backup, copy_function=shutil.copy)

    def forget(self):
        shutil.rmtree(self.folder / ".snakemake", ignore_errors=True)

    def build_one(self):
        self.build(self.folder, self.rng.choice(["coin", "f", "d"]))
        self.assert_truthful()

    def build_with_a_failure(self):
        (self.folder / "results/draws/own.nc").unlink(missing_ok=True)
        self.folder.write("broken", "")
        self.build(self.folder)
        (self.folder / "broken").unlink()
        assert states(self.folder)["models-own"] == "failed"
        self.assert_truthful()

    def clean_build(self):
        key = tuple((self.folder / name).read_text() for name in INPUTS)
        if key not in self.cleans:
            fresh = Folder(self.backup.with_name(f"clean{len(self.cleans)}"))
            for name, text in zip(INPUTS, key, strict=True):
                fresh.write(name, text)
            with chdir(fresh.path):
                build_here()
            self.cleans[key] = contents(fresh)
        return self.cleans[key]

    def assert_truthful(self):
        """All that the manifest lists or the page calls current is what a clean build makes."""
        right = self.clean_build()
        found = contents(self.folder)
        listed = manifest(self.folder) - {"checks.csv"}
        assert all(found[path] == right[path] for path in listed)
        is_current = "figures-f" not in states(self.folder)
        assert is_current == ("figures/f.svg" in listed)
        assert is_current == (self.folder.csv("checks.csv")["status"].item() == "passed")
        assert is_current == ("mean is 0." in page(self.folder))

    def play(self, length):
        moves = [self.edit] * 4 + [self.delete, self.damage, self.swap_with_backup, self.swap_with_backup]
        moves += [self.forget, self.build_one, self.build_one, self.build_with_a_failure]
        self.build(self.folder)
        for move in self.rng.choices(moves, k=length):
            move()
        self.build(self.folder)
        clean(Request("config.yaml"))
        assert contents(self.folder, "edited") == self.clean_build()


@pytest.fixture(scope="module")
def cleans():
    return {}


@pytest.mark.parametrize(("seed", "build"), [*((seed, build_in_process) for seed in range(6)), (6, build_by_command)])
def test_any_history_ends_as_a_clean_build(tmp_path, monkeypatch, cleans, seed, build):
    sequence = Sequence(tmp_path, seed, build, cleans)
    monkeypatch.chdir(sequence.folder.path)
    sequence.play(12 if build is build_in_process else 5)
