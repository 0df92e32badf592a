"""Labels: text that may hold maths.

A label is written as matplotlib reads it: $...$ is maths, and a backslash keeps a dollar sign. Text from the config
becomes a label through `as_label`, and anything from data through `literal`.
"""

import re
from collections.abc import Iterable
from functools import reduce
from typing import Annotated

from pydantic import AfterValidator

from bayesfig.core.errors import UserError
from bayesfig.core.spec import Text
from bayesfig.text.language import _, from_config

DOLLAR_SIGN = re.compile(r"(?<!\\)\$")
# Pandoc's rule: maths has no space just inside its dollar signs, and no digit just after them. We also take the dollar
# signs of "($)", "($/kg)" and a caption's "${mean}" for money. Anything with a TeX command in it is maths.
MATHS_OR_MONEY = re.compile(
    r"""
    (?<!\\)\$
    (?:
        (?P<maths> (?![\s)/]) (?:\\.|[^$\\])+ (?<![\s(]) \$ (?![\d{])
                 | \s* (?![\d{]) (?=[^$]*\\[A-Za-z]) (?:\\.|[^$\\])+ \$
        )
    )?
    """,
    re.VERBOSE,
)
# A call of one of these, with a first argument and then options.
CALL_WITH_OPTIONS = re.compile(r"\b(bs|cc|cr|cs|poly|C)\(([^(),]+),(?:[^()]|\([^()]*\))*\)")
# Words within maths. matplotlib sets each character as it is, and a backslash keeps the next one.
WORDS_IN_MATHS = re.compile(r"\\text\{(?P<words>(?:\\.|[^\\}])*)\}")
JOINT_OF_INTERACTION = re.compile(r":(?![^\[(]*[\])])")  # a colon outside brackets
CATEGORICAL_CALL = re.compile(r"^(?:C|factor|as\.factor)\((.*)\)$")


def literal(value: object) -> str:
    """Return a label that shows a name or a cell just as it is."""
    if isinstance(value, float):
        return f"{value:.12g}"
    return str(value).replace("$", r"\$")


def in_maths(text: str) -> str:
    """Return maths that shows a name or a cell just as it is, in upright type."""
    visible = re.sub(r"[\x00-\x1f\x7f]", " ", text)
    escaped = re.sub(r"[\\{}$]", r"\\\g<0>", visible)
    return rf"\text{{{escaped}}}"


def unescaped(words: str) -> str:
    """Return the characters that stand in a match of `WORDS_IN_MATHS`."""
    return re.sub(r"\\(.)", r"\1", words)


def as_label(text: str) -> str:
    """Return the label for text that a person wrote, where a dollar sign may open maths or may be money.

    If the catalogue has the text, as it has the textbook's, the label is its translation.
    """
    text = from_config(text)

    def escape_money(match: re.Match[str]) -> str:
        if match["maths"]:
            return match[0]
        return r"\$"

    return MATHS_OR_MONEY.sub(escape_money, text)


def runs(label: str) -> list[tuple[str, bool]]:
    """Split a label into runs, each with whether it is maths. An unpaired dollar sign is plain text."""
    parts = DOLLAR_SIGN.split(label)
    if len(parts) % 2 == 0:
        parts = [label]
    found = []
    for position, part in enumerate(parts):
        if not part:
            continue
        if position % 2:
            found.append((part, True))
        else:
            found.append((part.replace(r"\$", "$"), False))
    return found


def has_maths(label: str) -> bool:
    """Return whether any part of a label is maths."""
    return any(is_maths for _, is_maths in runs(label))


def plain(label: str) -> str:
    """Return a label as plain text, with its maths in Unicode."""
    text = ""
    for part, is_maths in runs(label):
        if is_maths:
            text += _as_unicode(part)
        else:
            text += part
    return text


def _as_unicode(maths: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text  # It is slow to import, and seldom needed.

    # Words are set aside, since LaTeX would read some of their characters as commands.
    words = iter(WORDS_IN_MATHS.findall(maths))
    without_words = WORDS_IN_MATHS.sub("{\0}", maths)
    text = LatexNodes2Text().latex_to_text(f"${without_words}$")
    return re.sub("\0", lambda _: unescaped(next(words, "")), text)


def abbreviated(term: str) -> str:
    """Return a design column's name without its options, so that bs(x, df=6)[1] becomes bs(x)[1]."""
    return CALL_WITH_OPTIONS.sub(r"\1(\2)", term)


def series(items: Iterable[str]) -> str:
    """Return the items as a sentence lists them: a, b and c."""
    *rest, last = items
    if not rest:
        return last
    return _("{first} and {last}", first=", ".join(rest), last=last)


def alternatives(items: Iterable[str]) -> str:
    """Return the items as a sentence offers them: a or b or c."""
    return reduce(lambda first, last: _("{first} or {last}", first=first, last=last), items)


def checked_label(text: str) -> str:
    """Return the label for text that a person wrote, or refuse its maths."""
    label = as_label(text)
    for part, is_maths in runs(label):
        if is_maths:
            _require_typesettable(part)
    return label


def _require_typesettable(maths: str) -> None:
    from matplotlib.mathtext import MathTextParser  # Few labels have maths.

    try:
        MathTextParser("path").parse(f"${maths}$")
    except (ValueError, RecursionError):
        raise UserError(rf"cannot set ${maths}$ as maths. For a dollar sign, write \$") from None


Label = Annotated[Text, AfterValidator(checked_label)]
