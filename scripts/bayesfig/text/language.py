"""The language in force, and the functions through which every printed phrase passes.

They have gettext's names, by which the phrases are found in the source. A phrase is whole, and names its fields:
`_("Posterior of {name}", name=label)`. Only the fields that are given are filled, so maths keeps its braces.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

FIELD = re.compile(r"\{(\w+)\}")
CONTEXT_MARK = "|"  # It stands between a phrase's context and its words: "axis|Draw".


CONFIG_CONTEXT = "config"  # that of text which a config holds, such as the textbook's titles


def _english_form(count: int) -> int:
    return int(count != 1)


@dataclass(frozen=True)
class Language:
    """A language's phrases, each with its plural forms, and its way with numbers. The defaults are English."""

    code: str = "en"
    fingerprint: str = ""  # of the catalogue and the overrides
    phrases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    plural_form: Callable[[int], int] = _english_form
    decimal_mark: str = "."
    group_mark: str = ","
    percent_pattern: str = "{}%"

    @property
    def tag(self) -> str:
        """Its code as HTML and Word write it, such as de-CH."""
        return self.code.replace("_", "-")


ENGLISH = Language()
_in_force = ContextVar("language", default=ENGLISH)


def current() -> Language:
    """Return the language in force."""
    return _in_force.get()


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    """Put a language in force."""
    token = _in_force.set(language)
    try:
        yield
    finally:
        _in_force.reset(token)


def _(phrase: str, /, **fields: object) -> str:
    """Return a phrase in the language in force, with its fields filled."""
    forms = current().phrases.get(phrase, (phrase,))
    return _filled(forms[0], fields)


def pgettext(context: str, phrase: str, /, **fields: object) -> str:
    """Return a phrase whose English has several meanings, of which the context names one."""
    forms = current().phrases.get(context + CONTEXT_MARK + phrase, (phrase,))
    return _filled(forms[0], fields)


def ngettext(singular: str, plural: str, count: int, /, **fields: object) -> str:
    """Return the form of a phrase that suits a count. The field {count} is filled with it."""
    language = current()
    fields.setdefault("count", f"{count:,}".replace(",", language.group_mark))
    forms = language.phrases.get(singular)
    if forms is None:
        return _filled((singular, plural)[_english_form(count)], fields)
    position = min(language.plural_form(count), len(forms) - 1)
    return _filled(forms[position], fields)


def from_config(text: str) -> str:
    """Return a config's own text in the language in force, if the catalogue has it, as it has the textbook's."""
    return pgettext(CONFIG_CONTEXT, text)


def N_(phrase: str) -> str:
    """Mark a constant for the catalogue. It is translated where it is printed, by `_(CONSTANT)`."""
    return phrase


def _filled(phrase: str, fields: Mapping[str, object]) -> str:
    return FIELD.sub(lambda found: str(fields.get(found[1], found[0])), phrase)
