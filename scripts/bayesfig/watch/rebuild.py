"""One rebuild: what a run of Snakemake would do with a plan, without the time that it takes to start."""

import os
import threading
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from pathlib import Path
from typing import IO

from bayesfig.build import lock
from bayesfig.build.disk import Checksums
from bayesfig.build.plan import Job, Plan
from bayesfig.build.request import Request
from bayesfig.build.state import DIED, Survey, read_record
from bayesfig.core.errors import UserError
from bayesfig.reports.status import State
from bayesfig.watch.files import WatchedFiles
from bayesfig.watch.server import Server
from bayesfig.workflow import pool, run

GLANCE_SECONDS = 0.1  # how often a rebuild that waits looks to see whether it need wait any longer


class Rebuild(threading.Thread):
    """Brings the results up to date with a plan, once the rebuild before it has ended."""

    def __init__(
        self,
        request: Request,
        plan_path: Path,
        plan: Plan,
        cores: int,
        server: Server,
        files: WatchedFiles,
        previous: "Rebuild | None",
    ) -> None:
        super().__init__(daemon=True)
        self._request = request
        self._plan_path = plan_path
        self._plan = plan
        self._cores = cores
        self._server = server
        self._files = files
        self._previous = previous
        self._checksums = Checksums()
        self._is_superseded = threading.Event()
        self._still_wanted: set[str] = set()  # the digests of a newer plan's jobs
        self._made: set[str] = set()  # ids
        # The digests of the jobs that failed in this session, and would only fail again.
        self._hopeless: set[str] = previous._hopeless if previous else set()

    def give_way_to(self, plan: Plan | None) -> None:
        """Start no more jobs, and abandon those that are running unless the newer plan has them too."""
        jobs = plan.jobs.values() if plan else []
        self._still_wanted = {job.digest for job in jobs}
        self._is_superseded.set()
        previous = self._previous
        if previous:
            previous.give_way_to(plan)

    def run(self) -> None:
        """Build, and tell the terminal and the page how it went."""
        if self._previous:
            self._previous.join()
            self._previous = None
        try:
            held = self._wait_for_lock()
            if held is None:
                return
            with held:
                failures = self._build()
        except (UserError, OSError) as error:
            failures = [str(error)]
        if self._is_superseded.is_set():
            return
        for failure in failures:
            run.say(f"Failed: {failure}")
        if failures:
            self._files.note_failure()
        else:
            run.say("Up to date.")
        self._server.announce_gallery()
        self._server.announce(activity="", failures=failures)

    def _wait_for_lock(self) -> IO[str] | None:
        """The lock is held only while building, so that `snakemake` can be run beside an idle watch."""
        while not self._is_superseded.is_set():
            try:
                return lock.take()
            except UserError:
                self._server.announce(activity="Waiting for another build in this folder")
                self._is_superseded.wait(GLANCE_SECONDS)
        return None

    def _build(self) -> list[str]:
        """Run the jobs that are due, write the gallery, and return all that would make a build fail."""
        survey = Survey(self._plan, self._checksums)
        run.begin(self._request, survey, run.protect(survey))
        self._note_files_read(survey)
        due = self._due(survey)
        # If this is killed, the last build's captions and checks must not be left beside new pictures.
        if not survey.gallery_is_current():
            self._write_gallery()
        if due:
            if not self._server.has_gallery:
                self._server.announce_gallery()
            self._run_jobs(due)
            self._write_gallery()
            survey = Survey(self._plan, self._checksums)
            self._note_files_read(survey)

        failures = []
        for key in due:
            status = survey.findings[key].status
            if status.state is State.FAILED:
                failures.append(status.reason)
        problems = read_record(self._plan.folder.gallery_record).get("problems", [])
        _satisfy_snakemake(survey, has_passed=not problems)
        return list(dict.fromkeys(failures + problems))

    def _due(self, survey: Survey) -> dict[str, Job]:
        """Return the jobs of a default build that are not current, with those that they need, by id."""
        due: dict[str, Job] = {}
        waiting = self._plan.jobs_of(survey.wanted())
        while waiting:
            job = waiting.pop(0)
            if job.id not in due and not survey.is_current(job):
                due[job.id] = job
                waiting += [self._plan.jobs[need] for need in job.needs]
                if survey.findings[job.id].status.state is not State.FAILED:
                    self._hopeless.discard(job.digest)  # Its reason is no longer on disk.
        return due

    def _run_jobs(self, due: dict[str, Job]) -> None:
        """Run each job once those that it needs have succeeded."""
        order = TopologicalSorter({key: due.keys() & job.needs for key, job in due.items()})
        order.prepare()
        running: dict[Future[bool], str] = {}
        with ThreadPoolExecutor(self._cores) as threads:
            while True:
                for key in order.get_ready():
                    running[threads.submit(self._run_job, due[key], len(due))] = key
                if not running:
                    return
                if self._is_superseded.is_set():
                    pool.abandon_jobs(but=self._still_wanted)
                for finished in wait(running, GLANCE_SECONDS, FIRST_COMPLETED).done:
                    key = running.pop(finished)
                    if finished.result():
                        order.done(key)

    def _run_job(self, job: Job, count: int) -> bool:
        """Run a job, and return whether it succeeded."""
        if self._is_superseded.is_set() or job.digest in self._hopeless:
            return False
        self._server.announce(activity=f"Building {job.name} ({len(self._made)} of {count} done)")
        try:
            run.run_in_worker(os.getcwd(), job)
        except UserError as error:
            if not self._is_superseded.is_set():
                run.say(f" FAILED  {job.label}")
            if str(error) != DIED and self._would_fail_again(job):
                self._hopeless.add(job.digest)
            return False
        self._made.add(job.id)
        return True

    def _would_fail_again(self, job: Job) -> bool:
        """A second try may help a download, the user's code, and a job whose files changed while it ran."""
        if job.stage == "data" or job.runs_user_code:
            return False
        return all(self._checksums.of(path) == known for path, known in self._plan.files.items())

    def _write_gallery(self) -> None:
        try:
            pool.ask(os.getcwd(), {"gallery": str(self._plan_path)})
        except UserError as error:
            raise UserError(f"the gallery could not be written: {error}") from None

    def _note_files_read(self, survey: Survey) -> None:
        for key, finding in survey.findings.items():
            if finding.record.get("read"):
                self._files.note_read(finding.record["read"], just_now=key in self._made)


def _satisfy_snakemake(survey: Survey, *, has_passed: bool) -> None:
    """Leave no current result older than its inputs, as one can be after a rebuild was cut short and undone."""
    folder = survey.plan.folder
    results: list[Path] = []
    for job in filter(survey.is_current, survey.plan.jobs.values()):
        _touch_if_older(job.outputs, [Path(path) for path in job.inputs])
        results += job.results
    _touch_if_older(folder.gallery_files, results)
    if has_passed:
        folder.checks_passed.parent.mkdir(exist_ok=True)
        folder.checks_passed.touch()


def _touch_if_older(outputs: list[Path], inputs: list[Path]) -> None:
    newest = max((path.stat().st_mtime_ns for path in inputs), default=0)
    if any(path.stat().st_mtime_ns < newest for path in outputs):
        for path in outputs:
            path.touch()
