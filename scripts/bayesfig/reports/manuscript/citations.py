"""Citations within a label. Their keys are those of results.bib."""

import re
from collections.abc import Callable

PREFIX = "bayesfig:"  # It keeps these keys apart from those of the author's own bibliography.
MARKED = re.compile("\x01([a-z0-9]+)\x02")  # No name or label holds these control characters.


def cite(key: str) -> str:
    """Return the mark of a citation in brackets."""
    return f"\x01{key}\x02"


def spelt_out(label: str, text: Callable[[str], str], citation: Callable[[str], str]) -> str:
    """Return a label in some format, given how that writes text, and how it cites a key."""
    source = ""
    for position, part in enumerate(MARKED.split(label)):
        if position % 2:
            source += citation(PREFIX + part)
        else:
            source += text(part)
    return source
