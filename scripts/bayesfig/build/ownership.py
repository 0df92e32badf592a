"""Which files in the results folder bayesfig wrote. No other file is ever overwritten or deleted.

Each record lists its job's files with their checksums. The ledger repeats that, so that a file is still known when
its record has gone or has been replaced. A file that is known, but has another checksum, was edited by someone.
"""

import os
import shutil
from collections import defaultdict
from pathlib import Path

from bayesfig.build import paths
from bayesfig.build.disk import read_mapping
from bayesfig.build.state import Survey, read_record
from bayesfig.core.errors import UserError
from bayesfig.core.files import write_json

MOST_NAMED = 8  # files in one message, which then still fits on a screen


def named(files: list[Path]) -> str:
    """Return a list of files for a message, one on each line."""
    lines = [f"\n  {path}" for path in files[:MOST_NAMED]]
    if len(files) > MOST_NAMED:
        lines.append(f"\n  and {len(files) - MOST_NAMED:,} more")
    return "".join(lines)


class Ownership:
    """The files that bayesfig wrote, compared with those that a plan will write."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._folder = survey.plan.folder
        self._checksums = survey.checksums
        self._planned = [*self._folder.gallery_files, *survey.plan.answer_keys]
        self._planned_logs = list(self._folder.gallery_logs)
        for job in survey.plan.jobs.values():
            self._planned += job.outputs
            self._planned_logs.append(job.log)

        self._ledger = read_mapping(self._folder.ledger)
        self._written: dict[Path, set[str | None]] = defaultdict(set)  # the checksums that each file was given
        self._claim(self._ledger.get("files", {}))
        for path in self._folder.records.rglob("*.json"):
            self._claim_record(path)
        self._logs = {self._folder.root / path for path in self._ledger.get("logs", []) if _stays_inside(path)}
        if not self._ledger:
            self._claim_without_ledger()

    def _claim(self, checksums: dict[str, str]) -> None:
        for path, known in checksums.items():
            if _stays_inside(path):
                self._written[self._folder.root / path].add(known)

    def _claim_record(self, path: Path) -> None:
        record = read_record(path)
        if record:
            self._claim(record["outputs"])
            self._written[path].add(self._checksums.of(path))

    def _claim_without_ledger(self) -> None:
        """Take over from version 0.1.0, which kept no ledger, and no checksums of the gallery's files."""
        if self._written or (paths.CACHE / "lock").exists():
            self._logs.update(self._planned_logs)
        if read_mapping(self._folder.gallery_record).keys() != {"captions", "misses"}:
            return
        for path in self._folder.gallery_files:
            self._written[path].add(self._checksums.of(path))
        if self._folder.gallery.is_file() and b'<section id="versions">' not in self._folder.gallery.read_bytes():
            self._written[self._folder.gallery] = {""}  # Someone has put a page of their own in its place.

    def is_as_written(self, path: Path) -> bool:
        """Return whether a file is just as bayesfig wrote it."""
        found = self._checksums.of(path)
        return found is not None and found in self._written.get(path, ())

    def require_room(self) -> None:
        """Refuse a plan that would write over a file that bayesfig did not write."""
        foreign = [path for path in self._planned if path not in self._written or path.is_dir()]
        foreign += [path for path in self._planned_logs if path not in self._logs]
        in_the_way = [path for path in foreign if os.path.lexists(path)]
        if self._folder.ledger.exists() and not self._ledger:
            in_the_way.append(self._folder.ledger)
        if in_the_way:
            raise UserError(
                "the build would overwrite files that bayesfig did not write. "
                f"Move them away, or rename what is to be built:{named(in_the_way)}"
            )

    def keep_edited(self) -> dict[Path, Path]:
        """Copy each result that has been edited, since the build will replace it. Return the new copies by original."""
        copies = {}
        for path in self._planned:
            found = self._checksums.of(path)
            if found is None or self.is_as_written(path):
                continue
            # The checksum in the name keeps one edit from taking the place of another.
            copy = self._folder.edited / path.relative_to(self._folder.root).with_stem(f"{path.stem}.{found[:8]}")
            if self._checksums.of(copy) != found:
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(path, copy)
                copies[path] = copy
        return copies

    def leftovers(self) -> list[Path]:
        """Return the results that the plan no longer makes. One that has been edited, or is an input, is not one."""
        inputs = list(self._survey.plan.files)
        for finding in self._survey.findings.values():
            inputs += finding.record.get("read", {})
        in_use = {os.path.realpath(path) for path in inputs}
        # Where the disk ignores case, a result whose name has changed only in case is still the same file.
        planned = {_identity(path) for path in self._planned}

        found = []
        for path in self._written.keys() - set(self._planned):
            if self.is_as_written(path) and os.path.realpath(path) not in in_use and _identity(path) not in planned:
                found.append(path)
        return sorted(found, key=lambda path: (path.is_relative_to(self._folder.records), path))

    def leftover_logs(self) -> list[Path]:
        """Return the logs of jobs that the plan no longer has."""
        return sorted(path for path in self._logs - set(self._planned_logs) if path.is_file())

    def save(self) -> None:
        """Bring the ledger up to date. It lists the logs before they are written, since they have no record."""
        files = {}
        for path in self._written:
            if self.is_as_written(path):
                files[self._folder.inside(path)] = self._checksums.of(path)
            elif path.is_file():
                files[self._folder.inside(path)] = ""  # It has been edited.
        logs = [self._folder.inside(path) for path in [*self._planned_logs, *self.leftover_logs()]]
        ledger = {"files": files, "logs": sorted(logs)}
        if ledger != self._ledger:
            write_json(self._folder.ledger, ledger)


def _stays_inside(path: str) -> bool:
    return not os.path.isabs(path) and ".." not in path.split("/")


def _identity(path: Path) -> tuple[int, int] | None:
    """Return what tells a file from all others, whatever it is called."""
    try:
        status = path.lstat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
