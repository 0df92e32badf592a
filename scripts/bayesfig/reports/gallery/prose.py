"""The config's own words as HTML: with maths, with quoted numbers, and for an introduction with Markdown."""

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from bayesfig.reports import notation
from bayesfig.reports.gallery.captions import PLACEHOLDER
from bayesfig.reports.gallery.entries import Entry
from bayesfig.text.labels import as_label, runs

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# A numbered gap stands for each piece of maths and each quoted value, so that Markdown reads neither.
# Its ends are punctuation, as a dollar sign is, so that emphasis beside it works.
GAP = re.compile("⸤(\\d+)⸥")
GAP_ENDS = re.compile("[⸤⸥]")
# There is no raw HTML, so text stays text, and there are no images, so the page needs no network.
MARKDOWN_RULES = ["backticks", "blockquote", "emphasis", "escape", "link", "list", "newline"]
NOT_YET = "…"  # for a number of a target that is not current


def line(text: str, entry: Entry | None = None) -> Markup:
    """Return a heading, a caption or a note. With an entry, its placeholders quote that entry's numbers."""
    return _as_html(text, entry, escape)


def paragraphs(text: str, entry: Entry | None = None) -> Markup:
    """Return an introduction, which is Markdown. With an entry, its placeholders quote that entry's numbers."""
    return _as_html(text, entry, _markdown().render)


def _as_html(text: str, entry: Entry | None, render: Callable[[str], str]) -> Markup:
    fillings: list[Markup] = []

    def gap(filling: Markup) -> str:
        fillings.append(filling)
        return f"⸤{len(fillings) - 1}⸥"

    def quoted(placeholder: re.Match[str]) -> str:
        assert entry
        if not entry.is_current:
            return NOT_YET
        return gap(escape(entry.caption_of(placeholder[0]).text))

    source = ""
    for part, is_maths in runs(as_label(GAP_ENDS.sub("", text.strip()))):
        if is_maths:
            source += gap(notation.as_html(part))
        elif entry:
            source += PLACEHOLDER.sub(quoted, part)
        else:
            source += part
    return Markup(GAP.sub(lambda found: fillings[int(found[1])], render(source)))


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Every worker imports this module, and few have any use for it.

    return MarkdownIt("zero").enable(MARKDOWN_RULES)
