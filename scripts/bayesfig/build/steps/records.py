"""Reading the records of earlier jobs, for the steps that write for a manuscript."""

from typing import Any

import pandas as pd

from bayesfig.build.state import read_record
from bayesfig.build.steps.attempt import Attempt
from bayesfig.reports.manuscript.recorded import Recorded


def record_of(attempt: Attempt, jobs: list[str]) -> dict[str, Any]:
    """Return the records of the jobs with these ids, as one."""
    record: dict[str, Any] = {}
    for key in jobs:
        stage, name = key.split("/", 1)
        record |= read_record(attempt.job.folder.provenance(stage, name))
    return record


def sources_of(attempt: Attempt) -> dict[str, Recorded]:
    """Return the targets that a job's spec lists, by id."""
    found = {}
    for source in attempt.spec["sources"]:
        section, name = source["id"].split("/", 1)
        found[source["id"]] = Recorded(section, name, source["words"], record_of(attempt, source["jobs"]))
    return found


def read_csv(attempt: Attempt, stage: str, name: str) -> pd.DataFrame:
    """Return a summary or a study's rows. A parameter's name stays text, even if it is 1 or NA."""
    return pd.read_csv(attempt.job.folder.result(stage, name, "csv"), converters={"parameter": str})
