"""The step that writes a Word file."""

from bayesfig.build.steps import records
from bayesfig.build.steps.attempt import Attempt
from bayesfig.build.steps.wording import in_its_language
from bayesfig.reports.manuscript import as_word


def run(attempt: Attempt) -> None:
    """Write the figures and the tables that the spec lists."""
    with in_its_language(attempt):
        _write(attempt)


def _write(attempt: Attempt) -> None:
    sources = records.sources_of(attempt).values()
    figures = [source.as_figure() for source in sources if source.section == "figures"]
    tables = [source.as_table() for source in sources if source.section == "tables"]
    as_word.write(attempt.output("docx"), attempt.config.title, figures, tables, attempt.job.folder.root)
