"""One run of Snakemake over a plan: what it finds at the start, its jobs, and what it leaves at the end."""

import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import IO

from bayesfig.build import lock
from bayesfig.build.disk import Checksums
from bayesfig.build.ownership import Ownership, named
from bayesfig.build.plan import Job, Plan
from bayesfig.build.request import LAST, Request
from bayesfig.build.state import Survey, read_record
from bayesfig.build.withdrawal import withdraw
from bayesfig.core.errors import UserError
from bayesfig.reports.status import State
from bayesfig.workflow import loading, pool
from bayesfig.workflow.contact import BayesfigJobError, Snakemake

_plans_by_folder: dict[Path, Path] = {}  # of all the analyses in this workflow


def say(message: str) -> None:
    """Show a line on the terminal, in one piece even if several jobs speak at once."""
    sys.stderr.write(f"{message}\n")


@contextmanager
def refusing() -> Iterator[None]:
    """End the run, with a message and no traceback, on a mistake that is found before any job starts."""
    try:
        yield
    except (UserError, OSError) as error:
        message = f"Error: {error}"
        if LAST.exists():
            message += "\n\nNothing was changed: the results are those of the last build."
        raise SystemExit(message) from None


def protect(survey: Survey, *, is_dry_run: bool = False) -> Ownership:
    """Refuse a build that would write over someone else's files, and copy the results that have been edited."""
    ownership = Ownership(survey)
    ownership.require_room()
    if not is_dry_run:
        for path, copy in ownership.keep_edited().items():
            say(f"{path} has changed since bayesfig wrote it. It is kept as {copy}")
    return ownership


def begin(request: Request, survey: Survey, ownership: Ownership) -> None:
    """Do what comes before a build's first job. The folder's lock must be held."""
    request.remember()
    ownership.save()
    withdraw(survey, ownership)
    survey.checksums.save()


def run_in_worker(folder: str, job: Job) -> None:
    """Run a job, and show its progress on the terminal. Its failure is raised as a UserError."""
    pool.ask(folder, {"job": vars(job)}, lambda message: say(f"  {job.label}: {message}"))
    say(f"{job.stage:>7}  {job.label}")


@cache
def _hold_lock(folder: str) -> IO[str]:
    """Keep a folder's lock until this process ends. A workflow may import bayesfig's rules more than once."""
    return lock.take()


class Run:
    """A plan, and the Snakemake that is running it."""

    def __init__(self, snakemake: Snakemake, config: dict[str, object]) -> None:
        self._snakemake = snakemake
        self._folder = os.getcwd()
        self._checksums = Checksums()
        self._request: Request | None = None
        self._in_dag: set[str] = set()
        self._failures: dict[str, str] = {}
        self._leftovers: list[Path] = []
        self._has_marked_gallery = False
        self._has_worked = False

        with refusing():
            variable = loading.plan_variable(snakemake, config)
        submitted = os.environ.get(variable)
        if submitted and not snakemake.is_main_process:
            self.plan_path = Path(submitted)
        else:
            with refusing():
                self._request = loading.find_request(snakemake, config)
                self.plan_path = loading.plan_for(self._request, self._checksums)
            os.environ[variable] = str(self.plan_path)
        self.plan = Plan.load(self.plan_path)
        with refusing():
            self._claim_folder()

    def _claim_folder(self) -> None:
        """Refuse two analyses of one workflow that would write over each other. One may be imported twice."""
        plan_path = _plans_by_folder.setdefault(self.plan.folder.root.resolve(), self.plan_path)
        if plan_path != self.plan_path:
            raise UserError(f"two analyses write to {self.plan.root}/. Give each module its own `prefix`")

    @cached_property
    def survey(self) -> Survey:
        """The results as they were at the start. The run begins when this is first asked for.

        That is while Snakemake builds its DAG, and so before it deletes the outputs of any job that it is to run.
        """
        with refusing():
            if self._snakemake.runs_jobs:
                _hold_lock(self._folder)
            survey = Survey(self.plan, self._checksums)
            ownership = protect(survey, is_dry_run=self._snakemake.is_dry_run)
            if self._snakemake.runs_jobs:
                self._begin(survey, ownership)
        return survey

    def _begin(self, survey: Survey, ownership: Ownership) -> None:
        assert self._request
        begin(self._request, survey, ownership)
        self._leftovers = [path for path in ownership.leftovers() if not path.is_relative_to(self.plan.folder.records)]
        self._snakemake.prepare_local_run()
        # Unlike `onsuccess` and `onerror`, this also runs in a module, after Ctrl-C, and beside a user's own handlers.
        atexit.register(self._end)

    def schedule(self, job: Job) -> None:
        """See to it that a job which is in the DAG is run, unless its results are current."""
        self._in_dag.add(job.id)
        if self.survey.is_current(job):
            self._snakemake.accept(job.record, job.inputs)
            return
        self._snakemake.force(job.outputs)
        if not self._snakemake.runs_jobs:
            return
        if job.stage == "figure" or (job.stage == "fit" and job.resources):
            pool.prepare(self._folder, job.stage)
            pool.prepare(self._folder, "gallery")
        if not self._has_marked_gallery:
            self._has_marked_gallery = True
            # If this run is killed, the last build's captions and checks must not be left beside new pictures.
            if self.plan.folder.gallery_record.exists() and not self.survey.gallery_is_current():
                with refusing():
                    self._write_gallery()

    def run_job(self, job: Job) -> None:
        """Run a job in a worker."""
        self._has_worked = True
        self._failures.pop(job.id, None)  # This may be a retry.
        try:
            run_in_worker(self._folder, job)
        except UserError as error:
            self._failures[job.id] = f"{job.where}: {error}"
            say(f" FAILED  {job.label}")
            raise BayesfigJobError(self._failures[job.id]) from None

    def run_gallery(self) -> None:
        """Write the gallery, the checks and the manifest, as a job."""
        self._has_worked = True
        try:
            self._write_gallery()
        except UserError as error:
            raise BayesfigJobError(f"the gallery could not be written: {error}") from None
        say("gallery  index")

    def _write_gallery(self) -> None:
        pool.ask(self._folder, {"gallery": str(self.plan_path)})

    def _end(self) -> None:
        """Make the gallery tell the truth about what is on disk, and say how the run went."""
        with chdir(self._folder):  # Snakemake has gone back to where it was started.
            survey = Survey(self.plan, Checksums())
            try:
                if not survey.gallery_is_current():
                    self._has_worked = True
                    self._write_gallery()
            except (UserError, OSError) as error:
                say(f"\nThe gallery could not be written, so do not rely on it: {error}")
            self._report(survey)

    def _report(self, survey: Survey) -> None:
        if self._leftovers:
            say(f"\nThe config no longer makes these files. `bayesfig clean` removes them:{named(self._leftovers)}")

        behind = [job for job in self.plan.jobs_of(survey.wanted()) if not survey.is_current(job)]
        if self._has_worked or self._has_marked_gallery:
            say(f"\nResults are in {self.plan.folder.root.resolve()}. Open {self.plan.folder.gallery}")
            for exercise in self.plan.exercises:
                if self._in_dag.intersection(exercise.jobs):
                    page = self.plan.folder.answer_key(exercise.name, "html")
                    say(f"The folders to hand out are in {self.plan.folder.handouts(exercise.name)}. The key: {page}")
        if any(not job.scope for job in behind):
            say("Not all of them are current; the gallery marks which.")
        if any(job.scope for job in behind):
            say("Not every student's variant is current; the key marks which.")

        # A job in another process has left its reason on disk.
        failures = {}
        for key, finding in survey.findings.items():
            if key in self._in_dag and finding.status.state is State.FAILED:
                failures[key] = finding.status.reason
        for problem in self.problems():
            say(f"\nFlagged: {problem}")
        for message in dict.fromkeys((failures | self._failures).values()):
            say(f"\nFailed: {message}")

    def problems(self) -> list[str]:
        """Return the missed expectations, and the mistakes in captions, that the gallery has found."""
        return read_record(self.plan.folder.gallery_record).get("problems", [])
