"""The gettext catalogues, and the config's keys that choose and amend one.

They are a package of their own, so that a new translation redraws figures and refits nothing. Babel is imported only
when a catalogue is read, which plain English never needs.
"""

import gettext
import io
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationInfo

from bayesfig.core.checksums import digest
from bayesfig.core.errors import UserError, nearest, within
from bayesfig.core.spec import File, listed
from bayesfig.text.labels import Label, checked_label, runs
from bayesfig.text.language import CONTEXT_MARK, ENGLISH, FIELD, Language

if TYPE_CHECKING:
    from babel.messages import Catalog, Message

FOLDER = Path(__file__).parent
TEMPLATE = FOLDER / "messages.pot"
SUFFIX = ".po"


def load(name: str, phrases: Mapping[str, list[str]]) -> Language:
    """Return the language that a config names, with its own phrases in place of the catalogue's."""
    if name == ENGLISH.code:
        language = ENGLISH
    elif name.endswith(SUFFIX):
        language = _of_catalogue(Path(name).read_bytes(), None)
    else:
        language = _of_catalogue(_shipped(name), name)
    if not phrases:
        return language
    own = {phrase: tuple(forms) for phrase, forms in phrases.items()}
    return replace(language, phrases={**language.phrases, **own}, fingerprint=digest([language.fingerprint, own]))


def own_files(name: str) -> list[str]:
    """Return the user's catalogue, if the language is given by one."""
    if name.endswith(SUFFIX):
        return [name]
    return []


def _shipped(name: str) -> bytes:
    """Return the catalogue of a language such as de, which also serves de_CH. English needs only a locale."""
    code = name.partition("_")[0]
    shipped = {path.stem: path for path in FOLDER.glob(f"*{SUFFIX}")}
    if code == ENGLISH.code:
        return b""
    if code not in shipped:
        choices = ", ".join(sorted([ENGLISH.code, *shipped]))
        raise UserError(f"there is no catalogue for '{name}'. Choose from {choices}, or name a .po file of your own")
    return shipped[code].read_bytes()


def _parsed(source: bytes) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    try:
        return read_po(io.BytesIO(source), abort_invalid=True)
    except (PoFileError, ValueError, LookupError) as error:
        raise UserError(f"the catalogue cannot be read: {error}") from None


def key_of(message: "Message") -> str:
    """Return the key by which a message is looked up: its singular, after any context."""
    singular = forms_of(message.id)[0]
    if message.context:
        return message.context + CONTEXT_MARK + singular
    return singular


def forms_of(text: str | list[str] | tuple[str, ...] | None) -> tuple[str, ...]:
    """Return the plural forms of a message's English or of its translation. Most have only one."""
    if isinstance(text, list | tuple):
        return tuple(text)
    return (text or "",)


@cache
def _of_catalogue(source: bytes, code: str | None) -> Language:
    """Return a catalogue's language. An entry that is empty or marked fuzzy stays in English."""
    from babel import Locale, UnknownLocaleError, numbers

    catalogue = _parsed(source)
    code = code or catalogue.locale_identifier
    if not code:
        raise UserError(r'the catalogue must name its language in its header, as in "Language: fr\n"')
    try:
        locale = Locale.parse(code)
        plural_form = gettext.c2py(catalogue.plural_expr)
    except (UnknownLocaleError, ValueError) as error:
        raise UserError(f"'{code}' cannot be used: {error}") from None

    phrases = {}
    for message in catalogue:
        forms = forms_of(message.string)
        if message.id and all(forms) and not message.fuzzy:
            _require_known_fields(forms, forms_of(message.id))
            phrases[key_of(message)] = forms
    return Language(
        code=str(locale),
        fingerprint=digest([code, phrases]),
        phrases=phrases,
        plural_form=plural_form,
        decimal_mark=numbers.get_decimal_symbol(locale),
        # Few fonts have the narrow space, and pdflatex has none.
        group_mark=_with_wide_spaces(numbers.get_group_symbol(locale)),
        percent_pattern=_with_wide_spaces(re.sub("[#0,]+", "{}", locale.percent_formats[None].pattern)),
    )


def _with_wide_spaces(text: str) -> str:
    return text.replace("\N{NARROW NO-BREAK SPACE}", "\N{NO-BREAK SPACE}")


def fields_of(*forms: str) -> set[str]:
    """Return the names of the fields in a phrase's forms. Braces in maths are no fields."""
    words = [part for form in forms for part, is_maths in runs(form) if not is_maths]
    return set(FIELD.findall(" ".join(words)))


def _require_known_fields(forms: tuple[str, ...], english: tuple[str, ...]) -> None:
    strays = fields_of(*forms) - fields_of(*english)
    if strays:
        raise UserError(f"'{forms[0]}' has the field {{{min(strays)}}}, which '{english[0]}' does not have")


@cache
def english_phrases() -> dict[str, tuple[str, ...]]:
    """Return the English forms of every phrase, by its key."""
    return {key_of(message): forms_of(message.id) for message in _parsed(TEMPLATE.read_bytes()) if message.id}


def _known_language(name: object, info: ValidationInfo) -> object:
    if not isinstance(name, str):
        return name
    if not name.endswith(SUFFIX):
        name = name.replace("-", "_")
        load(name, {})
        return name
    path = TypeAdapter(File).validate_python(name, context=info.context)
    for forms in load(path, {}).phrases.values():
        for form in forms:
            checked_label(form)
    return path


def _known_phrases(phrases: dict[str, list[str]]) -> dict[str, list[str]]:
    for phrase, forms in phrases.items():
        known = english_phrases()
        with within(phrase):
            if phrase not in known:
                raise UserError(_unknown_phrase(phrase, known))
            if len(forms) > 1 and len(known[phrase]) == 1:
                raise UserError("this phrase has no plural, so give one text")
            _require_known_fields(tuple(forms), known[phrase])
    return phrases


def _unknown_phrase(phrase: str, known: Mapping[str, tuple[str, ...]]) -> str:
    message = f"unknown phrase '{phrase}'."
    if suggestion := nearest(phrase, list(known)):
        message += f" Did you mean '{suggestion}'?"
    return f"{message} `bayesfig phrases` lists them all"


LanguageName = Annotated[str, BeforeValidator(_known_language)]
Forms = Annotated[list[Label], Field(min_length=1), BeforeValidator(listed, json_schema_input_type=str | list[str])]
Phrases = Annotated[dict[str, Forms], AfterValidator(_known_phrases)]
