"""Taking stale numbers out of a manuscript's reach.

A stale figure is marked as such in the gallery. A document that is compiled by hand looks at no gallery, so the files
that it reads are removed as soon as a build finds that they are not current. Its own build then fails.
"""

from bayesfig.build.ownership import Ownership
from bayesfig.build.paths import FOLDERS, MANUSCRIPT_STAGES
from bayesfig.build.state import Survey


def withdraw(survey: Survey, ownership: Ownership) -> None:
    """Remove the manuscript's files that are out of date, or no longer made. One that has been edited stays.

    Call it before any job runs. The records stay, so that whatever has been asked for is still kept up to date.
    """
    folders = [survey.plan.folder.root / FOLDERS[stage] for stage in MANUSCRIPT_STAGES]
    if not any(folder.exists() for folder in folders):
        return
    stale = [path for path in ownership.leftovers() if any(map(path.is_relative_to, folders))]
    for job in survey.plan.jobs.values():
        if job.stage in MANUSCRIPT_STAGES and not survey.is_current(job):
            stale += filter(ownership.is_as_written, job.results)
    for path in stale:
        path.unlink()
