"""The step that makes some of a study's fits."""

import json
import logging

from bayesfig.build.steps.attempt import Attempt


def run(attempt: Attempt) -> None:
    """Write the rows of this shard's fits."""
    [(name, study)] = attempt.config.studies.items()
    tasks = range(*attempt.spec["tasks"])
    rows = []
    for done, own in enumerate(study.run_all(name, tasks, attempt.inputs), start=1):
        rows += own
        logging.getLogger("bayesfig.progress").info(f"{done} of {len(tasks)} fits")
    attempt.write("json", json.dumps(rows))
