"""The gallery's HTML."""

from collections import Counter
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any

from jinja2 import Environment

from bayesfig.reports import notation
from bayesfig.reports.gallery import files, fits, graph, outline
from bayesfig.reports.gallery.captions import why_undefined
from bayesfig.reports.gallery.entries import Entry
from bayesfig.reports.gallery.estimates import estimates
from bayesfig.reports.gallery.templates import templates_in
from bayesfig.reports.status import State
from bayesfig.text import language
from bayesfig.text.language import N_
from bayesfig.text.numbers import localised, number
from bayesfig.text.terms import interval_label

PIXELS_PER_INCH = 104  # A figure as wide as a page then fills the gallery's column.
# What lies behind a transparent figure, whatever the page's own theme.
LIGHT_MOUNT = "#ffffff"
DARK_MOUNT = "#17191c"
# The words for each outcome of a check.
STATUS_WORDS = {
    "failed": N_("{count} failed"),
    "job failed": N_("{count} not run"),
    "not applicable": N_("{count} not applicable"),
    "not built": N_("{count} not built"),
    "out of date": N_("{count} out of date"),
    "passed": N_("{count} passed"),
}


def render(heading: dict[str, Any], entries: list[Entry], *, withholds: bool = False) -> str:
    """Return the page, in the language in force. `heading` has the project's title, sections, seed and versions.

    `withholds` says that some targets are left out for the sake of an exercise.
    """
    statuses: Counter[str] = Counter()
    for entry in entries:
        statuses.update(check.status for check in entry.checks)
    sections = outline.sections(heading["sections"], entries)
    template = _templates().get_template("index.html")
    return template.render(
        language=language.current().tag,
        project=heading,
        sections=sections,
        headings=outline.headings(sections, entries),
        entries={entry.id: entry for entry in entries},
        verdicts={entry.id: fits.verdict(entry) for entry in entries if entry.section == "models"},
        models=[entry for entry in entries if entry.section == "models"],
        data_sets=[entry for entry in entries if entry.section in ("data", "studies")],
        manuscript=[entry for entry in entries if entry.section == "manuscript"],
        statuses=statuses,
        withholds=withholds,
        failed=[entry for entry in entries if entry.status.state is State.FAILED],
        behind=[entry for entry in entries if entry.needs_attention and entry.status.state is not State.FAILED],
        flagged=[entry for entry in entries if entry.problems()],
        boxes=graph.layout([entry for entry in entries if entry.section in graph.COLUMNS]),
    )


def compile_templates() -> None:
    """Compile the templates now, which `render` would otherwise do when it is first called."""
    for name in _templates().list_templates(extensions=["html"]):
        _templates().get_template(name)


@cache
def _templates() -> Environment:
    templates = templates_in(Path(__file__).parent)
    templates.filters |= {
        "address": files.address,
        "downloads": files.downloads,
        "estimates": estimates,
        "interval_label": interval_label,
        "localised": localised,
        "maths": notation.as_html,
        "mount": _mount,
        "number": number,
        "pixels": lambda inches: round(inches * PIXELS_PER_INCH),
        "slide_addresses": files.slide_addresses,
        "slides": files.slides,
        "why_undefined": why_undefined,
    }
    templates.globals |= {"gutter": graph.GUTTER, "status_words": STATUS_WORDS}
    return templates


def _mount(figure: Entry) -> str:
    """Return the colour to put behind a figure: its own background, or one on which its ink can be read."""
    background = figure.record.get("background", LIGHT_MOUNT)
    if background != "transparent":
        return background
    from matplotlib.colors import to_rgb  # A gallery without figures needs no matplotlib.

    if mean(to_rgb(figure.record["ink"])) > 1 / 2:
        return DARK_MOUNT
    return LIGHT_MOUNT
