"""Which results are current. Only the plan and the results folder decide that, never dates or Snakemake's memory.

A job's results are current if their record names the job's spec, if every file that the record lists still has its
checksum, and if the same holds for each job that it needs.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bayesfig.build import paths
from bayesfig.build.disk import Checksums, read_mapping
from bayesfig.build.plan import Job, Plan, Target
from bayesfig.core.checksums import digest
from bayesfig.core.files import write_json
from bayesfig.reports.status import State, Status

RECORD_KEYS = {"outputs", "code", "versions"}
DIED = "its process died: it was interrupted or killed, perhaps for lack of memory or time"
# What a message calls the results of a stage, where its name will not do.
NOUNS = {
    "word": "Word file",
    "methods": "methods text",
    "data": "data set",
    "loo": "cross-validation",
    "densities": "power-scaling",
}


def _noun(job: Job) -> str:
    return NOUNS.get(job.stage, job.stage)


def read_record(path: Path) -> dict[str, Any]:
    """Return the record in a file, or an empty one if the file holds none."""
    record = read_mapping(path)
    if record.keys() >= RECORD_KEYS and isinstance(record["outputs"], dict):
        return record
    return {}


def note_failure(job: Job, reason: str) -> None:
    """Leave the reason why a job failed where the gallery will find it. It holds for this spec alone."""
    write_json(paths.failure_note(job.log), {"digest": job.digest, "reason": reason})


@dataclass(frozen=True)
class Finding:
    """What is on disk for one job. `record` is empty if there is none."""

    status: Status
    record: dict[str, Any]

    @property
    def is_current(self) -> bool:
        """Whether its results are those that the plan asks for."""
        return self.status.state is State.CURRENT


class Survey:
    """The results folder, compared with a plan at one moment. It changes nothing."""

    def __init__(self, plan: Plan, checksums: Checksums) -> None:
        self.plan = plan
        self.checksums = checksums
        self.findings: dict[str, Finding] = {}
        self._failed_before: dict[str, Job] = {}  # for each job that waits for one that failed, which that is
        for job in plan.jobs.values():
            record = read_record(job.record)
            self.findings[job.id] = Finding(self._status(job, record), record)

    def is_current(self, job: Job) -> bool:
        """Return whether a job's results are those that the plan asks for."""
        return self.findings[job.id].is_current

    def wanted(self) -> list[Target]:
        """Return the targets of a default build. An optional target that has been built is kept up to date."""
        wanted = set()
        for target in self.plan.targets.values():
            has_been_built = any(self.findings[job.id].record for job in self.plan.jobs_of([target]))
            if has_been_built or not target.optional:
                wanted.update([target.id, *target.needs])
        return [target for target in self.plan.targets.values() if target.id in wanted]

    def digest(self) -> str:
        """Return a digest of all that the gallery shows."""
        targets = [vars(target) for target in self.plan.targets.values()]
        findings = [[vars(finding.status), finding.record] for finding in self.findings.values()]
        return digest([self.plan.heading, targets, findings])

    def gallery_is_current(self) -> bool:
        """Return whether the gallery, the checks and the manifest describe what this survey found."""
        record = read_record(self.plan.folder.gallery_record)
        return record.get("digest") == self.digest() and not self._changed_result(record)

    def _status(self, job: Job, record: dict[str, Any]) -> Status:
        reason = self._reason_to_run(job, record)
        if not reason:
            return Status(State.CURRENT)

        blocked_by = self._failed_need(job)
        note = read_mapping(paths.failure_note(job.log))
        if blocked_by:
            self._failed_before[job.id] = blocked_by
            reason = f"It needs the {_noun(blocked_by)} '{blocked_by.name}', which failed."
        elif note.get("digest") == job.digest:
            self._failed_before[job.id] = job
            return Status(State.FAILED, f"{job.where}: {note['reason']}")

        if record:
            return Status(State.OUT_OF_DATE, reason)
        return Status(State.NOT_BUILT, reason)

    def _failed_need(self, job: Job) -> Job | None:
        for need in job.needs:
            if need in self._failed_before:
                return self._failed_before[need]
        return None

    def _reason_to_run(self, job: Job, record: dict[str, Any]) -> str:
        """Return why a job's results are not current, or nothing if they are."""
        if not record:
            return f"The {_noun(job)} has yet to be made."
        if record.get("digest") != job.digest:
            return _difference(job.read_spec(), record)
        changed = self._changed_result(record) or self._changed(record["inputs"]) or self._changed(record["read"])
        if changed:
            return f"{changed} has changed or gone since it was made."
        for need in job.needs:
            if not self.findings[need].is_current:
                waited_for = self.plan.jobs[need]
                return f"It needs the {_noun(waited_for)} '{waited_for.name}', which is not current."
        return ""

    def _changed_result(self, record: dict[str, Any]) -> str:
        return self._changed({str(self.plan.folder.root / path): known for path, known in record["outputs"].items()})

    def _changed(self, checksums: dict[str, str | None]) -> str:
        """Return the first of these files that no longer has its checksum, or nothing."""
        for path, known in checksums.items():
            if self.checksums.of(path) != known:
                return path
        return ""


def _difference(spec: dict[str, Any], record: dict[str, Any]) -> str:
    """Say how the spec of a job differs from the one that made its results."""
    if spec["config"] != record.get("config"):
        return "The config has changed since it was made."
    for path, planned in spec["files"].items():
        if record.get("files", {}).get(path) != planned:
            return f"{path} has changed since it was made."
    return "It was made by another version of bayesfig or of a library."
