"""Removing the results that a config no longer makes."""

import shutil
from contextlib import suppress
from pathlib import Path

from bayesfig.build import lock, paths
from bayesfig.build.disk import Checksums
from bayesfig.build.ownership import Ownership
from bayesfig.build.plan import Plan
from bayesfig.build.planning.planner import make_plan
from bayesfig.build.request import Request
from bayesfig.build.state import Survey
from bayesfig.build.steps import gallery


def clean(request: Request, *, dry_run: bool = False) -> list[Path]:
    """Remove the leftover results, with their records and logs, and return their paths.

    Only a file that is just as bayesfig wrote it is removed.
    """
    plan = make_plan(request)
    with lock.take():
        survey = Survey(plan, Checksums())
        ownership = Ownership(survey)
        leftovers = ownership.leftovers()
        logs = ownership.leftover_logs()
        if dry_run or not (leftovers or logs):
            return leftovers

        ownership.require_room()
        for log in logs:
            shutil.rmtree(paths.staging(log), ignore_errors=True)
            _remove(paths.failure_note(log), plan)
            _remove(paths.diagnostics(log), plan)
        for path in [*leftovers, *logs]:
            _remove(path, plan)
        if not survey.gallery_is_current():  # It may still show what has just gone.
            ownership.keep_edited()
            gallery.write(plan)
        Ownership(survey).save()
    return leftovers


def _remove(path: Path, plan: Plan) -> None:
    """Remove a file, and the folders in the results folder that this leaves empty."""
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in path.parents:
            if folder == plan.folder.root:
                break
            folder.rmdir()
