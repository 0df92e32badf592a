"""What the gallery's pages and an exercise's have in common."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from bayesfig.reports.gallery import prose
from bayesfig.text.labels import plain
from bayesfig.text.language import _, ngettext


def templates_in(folder: Path) -> Environment:
    """Return the templates in a folder. They escape all text, and can translate phrases and set the config's prose."""
    templates = Environment(
        loader=FileSystemLoader(folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"line": prose.line, "paragraphs": prose.paragraphs, "plain": plain}
    templates.globals |= {"_": _, "ngettext": ngettext}
    return templates
