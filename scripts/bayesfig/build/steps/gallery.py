"""The step that describes the results folder as it is: the gallery, the checks and the manifest.

Unlike the other steps it needs no job to have succeeded, so every run ends with it.
"""

from typing import Any

import pandas as pd

from bayesfig.build.disk import Checksums
from bayesfig.build.ownership import Ownership
from bayesfig.build.paths import EXERCISES
from bayesfig.build.plan import Plan, Target
from bayesfig.build.state import Survey
from bayesfig.build.steps.staging import Staging
from bayesfig.core.checksums import checksum
from bayesfig.core.csv_output import write_csv
from bayesfig.reports.gallery import page
from bayesfig.reports.gallery.checks import COLUMNS
from bayesfig.reports.gallery.entries import Entry
from bayesfig.reports.standalone import paragraphs
from bayesfig.reports.status import State, worst
from bayesfig.text import catalogues
from bayesfig.text.language import speaking


def write(plan: Plan) -> None:
    """Write the three files, any answer keys and their record, and bring the ledger up to date."""
    with speaking(catalogues.load(plan.heading["language"], plan.heading["phrases"])):
        _write(plan)


def _write(plan: Plan) -> None:
    folder = plan.folder
    survey = Survey(plan, Checksums())
    # The gallery may be shown to the students, so neither it nor the manifest knows of exercises.
    entries = {key: _entry(target, survey) for key, target in plan.targets.items() if target.section != EXERCISES}
    record: dict[str, Any] = {
        "digest": survey.digest(),
        "code": plan.heading["code"],
        "versions": plan.heading["versions"],
        "problems": [],
        "captions": {},
    }
    rows = []
    manifest: dict[str, str] = {}
    revealing = {key for exercise in plan.exercises for key in exercise.listing["revealing"]}
    shown = [entry for key, entry in entries.items() if revealing.isdisjoint([key, *entry.needs])]
    for entry in shown:
        rows += [check.row() for check in entry.checks]
        manifest |= entry.outputs
    for key, entry in entries.items():
        record["problems"] += entry.problems()
        if entry.is_current:
            needs = [entries[need] for need in entry.needs]
            record["captions"][key] = {"outputs": entry.outputs, "paragraphs": paragraphs(entry, needs)}

    with Staging(folder, folder.gallery_log) as staging:
        write_csv(pd.DataFrame(rows, columns=COLUMNS), staging.path_for(folder.checks))
        manifest[folder.checks.name] = checksum(staging.path_for(folder.checks))
        lines = [f"{manifest[path]}  {path}\n" for path in sorted(manifest)]
        staging.path_for(folder.manifest).write_text("".join(lines), encoding="utf-8")
        gallery = page.render(plan.heading, shown, withholds=bool(revealing))
        staging.path_for(folder.gallery).write_text(gallery, encoding="utf-8")
        for exercise in plan.exercises:
            from bayesfig.build.steps import answer_key  # It draws a table, which the gallery need not.

            record["problems"] += answer_key.write(exercise, survey, staging)
        folder.checks_passed.unlink(missing_ok=True)  # It spoke of the checks that these replace.
        staging.publish(folder.gallery_record, record)
    Ownership(survey).save()
    survey.checksums.save()


def _entry(target: Target, survey: Survey) -> Entry:
    """Join a target's declaration to the records of its current jobs."""
    statuses = []
    record: dict[str, Any] = {}
    outputs: dict[str, str] = {}
    for key in target.jobs:
        finding = survey.findings[key]
        # A target is whole without a job that nothing has asked for.
        if finding.status.state is State.FAILED or not survey.plan.jobs[key].on_demand:
            statuses.append(finding.status)
        if finding.is_current:
            record |= finding.record
            outputs |= finding.record["outputs"]

    folder = survey.plan.folder
    last = survey.plan.jobs[target.jobs[-1]]
    written = survey.findings[last.id].record.get("outputs", {})
    reads = [survey.plan.jobs[need] for need in last.needs]
    return Entry(
        section=target.section,
        name=target.name,
        declared_as=target.declared_as,
        needs=target.needs,
        fits=[f"models/{job.name}" for job in reads if job.stage == "fit"],
        optional=target.optional,
        status=worst(statuses),
        record=record,
        outputs=outputs,
        on_disk=[path for path in written if (folder.root / path).is_file()],
        provenance=folder.inside(last.record),
        **target.listing,
    )
