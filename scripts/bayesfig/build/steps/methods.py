"""The step that writes a model's methods."""

from typing import Any

from bayesfig.build.plan import job_id
from bayesfig.build.steps import records
from bayesfig.build.steps.attempt import Attempt
from bayesfig.build.steps.wording import in_its_language
from bayesfig.reports.manuscript import as_latex, as_markdown
from bayesfig.reports.manuscript.methods import documents
from bayesfig.reports.manuscript.methods.analysis import Analysis, Shown, Studied
from bayesfig.reports.manuscript.recorded import Recorded


def run(attempt: Attempt) -> None:
    """Write the paragraph and the supplement, in LaTeX and in Markdown."""
    with in_its_language(attempt):
        _write(attempt)


def _write(attempt: Attempt) -> None:
    assert attempt.config.manuscript
    analysis = _analysis(attempt)
    written = {
        "paragraph": documents.paragraph(analysis),
        "supplement": documents.supplement(analysis, reminders=attempt.config.manuscript.reminders),
    }
    for name, blocks in written.items():
        attempt.write(f"{name}.tex", as_latex.document(blocks))
        attempt.write(f"{name}.md", as_markdown.document(blocks))


def _analysis(attempt: Attempt) -> Analysis:
    config, name = attempt.config, attempt.name
    bound = attempt.inputs.model(name)
    record = records.record_of(attempt, [job_id("fit", name), job_id("summary", name)])
    studies = [Studied(study, records.read_csv(attempt, "study", key)) for key, study in config.studies.items()]
    undecided = 0
    if bound.model.data:
        undecided = attempt.inputs.data(bound.model.data).rows_undecided
    return Analysis(
        bound=bound,
        data=config.data.get(bound.model.data or ""),
        rows_undecided=undecided,
        recorded=Recorded("models", name, {}, record),
        summary=records.read_csv(attempt, "summary", name).set_index("parameter"),
        interval=config.interval,
        root_seed=config.seed,
        shown=[_shown(attempt, part) for part in attempt.spec["shown"]],
        studies=studies,
        left_out=attempt.spec["left_out"],
    )


def _shown(attempt: Attempt, part: dict[str, Any]) -> Shown:
    facts = records.record_of(attempt, [part["job"]])["facts"]
    own = {name.removeprefix(part["prefix"]): facts[name] for name in facts if name.startswith(part["prefix"])}
    return Shown(part["kind"], part["models"], own)
