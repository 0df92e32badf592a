"""The step that writes the numbers and floats for LaTeX, Quarto and Typst."""

from importlib.resources import files

from bayesfig.build.steps import records
from bayesfig.build.steps.attempt import Attempt
from bayesfig.build.steps.wording import in_its_language
from bayesfig.reports import manuscript
from bayesfig.reports.manuscript import as_json, as_latex
from bayesfig.reports.manuscript.numbers import citable

FIXED = ("typ", "lua", "bib")  # These are the same for every project.


def run(attempt: Attempt) -> None:
    """Write each format's file."""
    with in_its_language(attempt):
        _write(attempt)


def _write(attempt: Attempt) -> None:
    assert attempt.config.manuscript
    sources = records.sources_of(attempt)
    pieces = {}
    for source in sources.values():
        if source.section == "models":
            summary = records.read_csv(attempt, "summary", source.name)
            pieces[source.name] = dict(zip(summary["parameter"], summary["pieces"], strict=True))
    numbers = citable(list(sources.values()), pieces, attempt.config.manuscript.numbers)
    figures = [sources[key].as_figure() for key in attempt.spec["figures"]]
    tables = [sources[key].as_table() for key in attempt.spec["tables"]]

    attempt.write("tex", as_latex.results(numbers, figures, tables))
    attempt.write("json", as_json.results(numbers, figures, tables))
    for suffix in FIXED:
        attempt.write(suffix, files(manuscript).joinpath(f"results.{suffix}").read_text(encoding="utf-8"))
