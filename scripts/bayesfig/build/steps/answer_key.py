"""The teacher's key to an exercise.

It is written with the gallery, from what is on disk, so that it is never stale and one student's failure costs one row.
"""

from pathlib import Path
from typing import Any

import pandas as pd

from bayesfig.build.plan import Job, Target
from bayesfig.build.state import Survey
from bayesfig.build.steps.staging import Staging
from bayesfig.core.csv_output import write_csv
from bayesfig.core.errors import unknown
from bayesfig.plotting import pages, theme
from bayesfig.plotting.style import Style
from bayesfig.reports.exercises import key
from bayesfig.reports.exercises import pages as web_pages
from bayesfig.reports.exercises.key import Variant
from bayesfig.reports.status import State
from bayesfig.tables import markup, picture
from bayesfig.text.language import ENGLISH, speaking
from bayesfig.text.numbers import Rounded


def write(target: Target, survey: Survey, staging: Staging) -> list[str]:
    """Write the key in each format, unless the exercise has never been run. Return the mistakes in its `answers`."""
    findings = [survey.findings[job] for job in target.jobs]
    if not any(finding.record or finding.status.state is State.FAILED for finding in findings):
        return []
    listing = target.listing
    jobs_by_scope: dict[str, list[Job]] = {}
    for job in [survey.plan.jobs[each] for each in target.jobs]:
        jobs_by_scope.setdefault(job.scope, []).append(job)
    variants = [_variant(name, jobs_by_scope[scope], survey) for scope, name in listing["students"]]

    def path(suffix: str) -> Path:
        return staging.path_for(survey.plan.folder.answer_key(target.name, suffix))

    answers = dict(listing["answers"])
    with speaking(ENGLISH):  # The CSV is for programs.
        write_csv(key.table(variants, answers, listing["interval"]).frame(), path("csv"))
    sheet = key.table(variants, answers, listing["interval"])
    sheet.title = key.title(listing["title"])
    style = Style(**listing["style"])
    assert style.theme and style.formats
    with theme.applied(style.theme):
        path("html").write_text(web_pages.answer_key(sheet, variants), encoding="utf-8")
        path("tex").write_text(markup.tex(sheet), encoding="utf-8")
        path("md").write_text(markup.markdown(sheet), encoding="utf-8")
        drawing = picture.draw(sheet, style)
        for suffix in style.formats:
            pages.save(drawing, path(suffix), style.dpi)
    return _mistakes(answers, variants, listing["where"])


def _variant(name: str, jobs: list[Job], survey: Survey) -> Variant:
    """Return what one student's current jobs have recorded."""
    variant = Variant(name, Path(jobs[0].scope).name)
    for job in jobs:
        finding = survey.findings[job.id]
        if finding.status.state is State.FAILED:
            variant.failures.append(finding.status.reason.removeprefix(f"{job.where}: "))
        if finding.is_current:
            _add(variant, job, finding.record)
        elif not job.on_demand:
            variant.is_complete = False
    return variant


def _add(variant: Variant, job: Job, record: dict[str, Any]) -> None:
    decimals = record.get("decimals", {})
    for fact, value in record.get("facts", {}).items():
        if not isinstance(value, str):
            value = Rounded.to(decimals.get(fact), value)
        variant.facts.setdefault(f"{job.name}.{fact}", value)
    if job.stage == "data":
        variant.data_checksum = record["outputs"][job.folder.inside(job.results[0])]
        if "truth.csv" in job.suffixes:
            truth = pd.read_csv(job.folder.result("data", job.name, "truth.csv"), converters={"parameter": str})
            variant.truth = dict(zip(truth["parameter"], truth["truth"], strict=True))
    elif job.stage == "summary":
        variant.parameters[job.name] = record["parameters"]
    elif job.stage == "table":
        variant.tables.append(record["html"])
    elif job.stage == "figure":
        page = job.folder.answer_key(Path(job.scope).parent.name, "html")
        file = job.folder.result("figure", job.name, web_pages.shown_format(job.suffixes))
        variant.pictures.append((file.relative_to(page.parent).as_posix(), record["inches"][0], record["alt"]))


def _mistakes(answers: dict[str, str], variants: list[Variant], where: str) -> list[str]:
    """Return a message for each quantity that no complete variant has."""
    known = {fact: None for variant in variants if variant.is_complete for fact in variant.facts}
    if not known:
        return []
    missing = [quantity for quantity in answers.values() if quantity not in known]
    return [f"{where}.answers: {unknown('quantity', quantity, known)}" for quantity in missing]
