"""A plan: the jobs that a config asks for, as plain values that Snakemake's process can read without NumPy."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from bayesfig.build import paths
from bayesfig.build.disk import read_mapping
from bayesfig.build.paths import ResultsFolder
from bayesfig.core.checksums import digest
from bayesfig.core.files import write_json

_folder_at = cache(ResultsFolder)


@dataclass(frozen=True)
class Job:
    """One stage of one target, such as the fit of a model."""

    root: str  # its results folder
    stage: str
    name: str
    suffixes: list[str]  # of its results
    digest: str  # of its spec, which holds all that it depends on and nothing else
    needs: list[str]  # the ids of the jobs whose results it reads
    inputs: list[str]  # those results
    where: str  # its target's place in the config
    runs_user_code: bool
    on_demand: bool  # whether it is made only for a job that needs it
    resources: dict[str, int]  # what to ask of a cluster; empty for a job that is too quick to be worth a queue
    area: float = 0  # a figure's, in square inches, which is a guide to how long it takes
    scope: str = ""  # EXERCISE/STUDENT, if it is one student's copy of a job

    @property
    def id(self) -> str:
        """Its stage and name, and any scope, which no other job shares."""
        return job_id(self.stage, self.label)

    @property
    def label(self) -> str:
        """Its name, after any scope."""
        return f"{self.scope}/{self.name}".lstrip("/")

    @property
    def folder(self) -> ResultsFolder:
        """The paths in its results folder."""
        return _folder_at(self.root, self.scope)

    @property
    def results(self) -> list[Path]:
        """The files that it is run for."""
        return [self.folder.result(self.stage, self.name, suffix) for suffix in self.suffixes]

    @property
    def record(self) -> Path:
        """The file that says what made its results."""
        return self.folder.provenance(self.stage, self.name)

    @property
    def outputs(self) -> list[Path]:
        """Its results and their record."""
        return [*self.results, self.record]

    @property
    def log(self) -> Path:
        """Its log file."""
        return self.folder.log(self.stage, self.name)

    def read_spec(self) -> dict[str, Any]:
        """Return its spec: its part of the config, its input files' checksums, its code and the library versions."""
        return json.loads(spec_path(self.digest).read_bytes())


@dataclass(frozen=True)
class Target:
    """A data set, model, study, figure, table or exercise."""

    section: str
    name: str
    declared_as: str  # the name that the config has for it, which differs if another declaration implies it
    jobs: list[str]  # ids
    needs: list[str]  # the ids of all the targets that it reads, directly or not
    optional: bool  # whether a default build leaves it out until it has been asked for
    listing: dict[str, Any]  # what the gallery, or an exercise's key, says of it

    @property
    def id(self) -> str:
        """Its section and name, which no other target shares."""
        return f"{self.section}/{self.name}"


@dataclass(frozen=True)
class Plan:
    """All of a project's jobs and targets, by id. Each job comes after those that it needs."""

    root: str  # its results folder
    jobs: dict[str, Job]
    targets: dict[str, Target]
    heading: dict[str, Any]  # what the gallery says of the whole project
    files: dict[str, str | None]  # the checksums of the user's files that it was made from; None for one not there

    @property
    def folder(self) -> ResultsFolder:
        """The paths in its results folder."""
        return _folder_at(self.root)

    @property
    def exercises(self) -> list[Target]:
        """The targets that are exercises."""
        return [target for target in self.targets.values() if target.section == paths.EXERCISES]

    @property
    def answer_keys(self) -> list[Path]:
        """The files of the exercises' keys, which are written with the gallery."""
        files = []
        for target in self.exercises:
            files += [self.folder.answer_key(target.name, suffix) for suffix in target.listing["suffixes"]]
        return files

    def jobs_of(self, targets: Iterable[Target]) -> list[Job]:
        """Return the jobs to ask for in order to build these targets."""
        jobs = []
        for target in targets:
            jobs += [self.jobs[key] for key in target.jobs]
        return [job for job in jobs if not job.on_demand]

    def save(self) -> Path:
        """Write the plan to a file that is named by its content, so that it never changes, and return the path."""
        values = {
            "root": self.root,
            "jobs": [vars(job) for job in self.jobs.values()],
            "targets": [asdict(target) for target in self.targets.values()],
            "heading": self.heading,
            "files": self.files,
        }
        path = paths.CACHE / "plans" / f"{digest(values)}.json"
        write_json(path, values)
        return path

    @classmethod
    def of(
        cls, root: str, jobs: list[Job], targets: list[Target], heading: dict[str, Any], files: dict[str, str | None]
    ) -> Self:
        """Return the plan of these jobs and targets."""
        return cls(root, {job.id: job for job in jobs}, {target.id: target for target in targets}, heading, files)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Return the plan that `save` wrote."""
        values = json.loads(path.read_bytes())
        jobs = [Job(**job) for job in values["jobs"]]
        targets = [Target(**target) for target in values["targets"]]
        return cls.of(values["root"], jobs, targets, values["heading"], values["files"])


def job_id(stage: str, name: str) -> str:
    """Return the id of the job with this stage and name."""
    return f"{stage}/{name}"


def save_spec(spec: dict[str, Any], additions: Callable[[], dict[str, Any]] = dict) -> tuple[str, dict[str, Any]]:
    """Keep a job's spec where the job will find it, and return its digest and all that is kept.

    `additions` is called only if the spec is new. What it returns is kept too, but is no part of the digest.
    """
    spec_digest = digest(spec)
    saved = read_mapping(spec_path(spec_digest))
    if not saved:
        saved = spec | additions()
        write_json(spec_path(spec_digest), saved)
    return spec_digest, saved


def spec_path(spec_digest: str) -> Path:
    """Return where the spec with this digest is kept."""
    return paths.CACHE / "specs" / f"{spec_digest}.json"
