"""Taking stale numbers out of a manuscript's reach, and stale files out of a student's folder.

A stale figure is marked as such in the gallery. A document that is compiled by hand looks at no gallery, so the files
that it reads are removed as soon as a build finds that they are not current. Its own build then fails.
A student's folder is likewise handed over unseen, and must agree with the key.
"""

from bayesfig.build.ownership import Ownership
from bayesfig.build.paths import FOLDERS, HANDED_OUT, MANUSCRIPT_STAGES
from bayesfig.build.state import Survey

STAGES = (*MANUSCRIPT_STAGES, *HANDED_OUT)


def withdraw(survey: Survey, ownership: Ownership) -> None:
    """Remove a manuscript's files and handouts that are out of date, or no longer made. An edited one stays.

    Call it before any job runs. The records stay, so that whatever has been asked for is still kept up to date.
    """
    folders = [survey.plan.folder.root / FOLDERS[stage] for stage in STAGES]
    if not any(folder.exists() for folder in folders):
        return
    stale = [path for path in ownership.leftovers() if any(map(path.is_relative_to, folders))]
    for job in survey.plan.jobs.values():
        if job.stage in STAGES and not survey.is_current(job):
            stale += filter(ownership.is_as_written, job.results)
    for path in stale:
        path.unlink()
        if path.is_relative_to(survey.plan.folder.handouts("")) and not any(path.parent.iterdir()):
            path.parent.rmdir()
