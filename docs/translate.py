"""Collect the phrases of the source and of the textbook's config, and bring the catalogues up to date with them.

Entries are sorted and have no line numbers, so the files change only where a phrase does. Any that lacks a
translation is printed.
"""

import ast
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po
from bayesfig.text import catalogues
from bayesfig.text.labels import as_label, runs
from bayesfig.text.language import CONFIG_CONTEXT
from jinja2 import Environment, nodes
from ruamel.yaml import YAML

ROOT = Path(__file__).parents[1]
# How many of each function's first arguments are the phrase.
ARGUMENTS = {"_": 1, "N_": 1, "ngettext": 2, "pgettext": 2}
# The keys of the textbook whose text reaches a figure or a table, and those whose text stands beside one.
PRINTED_KEYS = {"title", "label", "labels", "level_labels", "xlabel", "ylabel", "alt", "possibilities", "colours"}
PRINTED_KEYS |= {"heading", "intro", "caption", "remark", "note"}
TEMPLATE_HEADER = r"""# bayesfig's phrases. To translate them, set Language and Plural-Forms, and fill in each msgstr.
msgid ""
msgstr ""
"Language: \n"
"Content-Type: text/plain; charset=utf-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"
"""

Phrase = tuple[str, tuple[str, ...]]  # a context, and the English forms


def source_phrases() -> Iterator[Phrase]:
    """Yield the literal phrases of the package. Unlike Babel's extractor, this finds a call within another."""
    for path in (ROOT / "scripts").rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        if "text.language" not in source:
            continue
        for node in ast.walk(ast.parse(source)):
            if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in ARGUMENTS):
                continue
            arguments = node.args[: ARGUMENTS[node.func.id]]
            if any(isinstance(argument, ast.JoinedStr) for argument in arguments):
                raise ValueError(f"{path}:{node.lineno}: an f-string cannot be translated; name its fields")
            if not all(isinstance(argument, ast.Constant) for argument in arguments):
                continue
            texts = tuple(argument.value for argument in arguments)
            if node.func.id == "pgettext":
                yield texts[0], texts[1:]
            else:
                yield "", texts


def template_phrases() -> Iterator[Phrase]:
    """Yield the literal phrases of the gallery's and the exercises' templates."""
    for path in (ROOT / "scripts/bayesfig/reports").rglob("*.html"):
        for call in Environment().parse(path.read_text(encoding="utf-8")).find_all(nodes.Call):
            arguments = call.args[: ARGUMENTS.get(getattr(call.node, "name", ""), 0)]
            if arguments and all(isinstance(argument, nodes.Const) for argument in arguments):
                yield "", tuple(argument.value for argument in arguments)


def config_texts(value: Any, is_printed: bool = False) -> Iterator[str]:
    """Yield the labels in a part of a config that have words in them."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from config_texts(inner, is_printed or key in PRINTED_KEYS)
    elif isinstance(value, list):
        for inner in value:
            yield from config_texts(inner, is_printed)
    elif is_printed and isinstance(value, str):
        label = as_label(value)
        words = "".join(part for part, is_maths in runs(label) if not is_maths)
        if sum(map(str.isalpha, words)) > 1:
            yield label


def phrases() -> list[Phrase]:
    """Return every phrase, in order."""
    textbook = YAML(typ="safe").load(ROOT / "config.yaml")
    found = {*source_phrases(), *template_phrases()}
    found |= {(CONFIG_CONTEXT, (text,)) for text in config_texts(textbook)}
    # A singular that is also used alone is looked up in the entry that has its plural.
    found -= {(context, forms[:1]) for context, forms in found if len(forms) > 1}
    return sorted(found)


def updated(text: str, wanted: list[Phrase]) -> str:
    """Return a catalogue with just these phrases, under its own header, and with the translations that it has."""
    old = read_po(io.StringIO(text))
    new = Catalog()
    new.mime_headers = old.mime_headers
    for context, forms in wanted:
        identity = forms if len(forms) > 1 else forms[0]
        known = old.get(identity, context or None)
        translation = None
        if known and known.pluralizable == (len(forms) > 1):
            translation = known.string
        message = new.add(identity, translation, context=context or None)
        message.flags.clear()
    entries = io.BytesIO()
    write_po(entries, new, width=None, omit_header=True)
    header = text.partition("\n\n")[0].rstrip()
    return f"{header}\n\n{entries.getvalue().decode().rstrip()}\n"


def files() -> dict[Path, str]:
    """Return the template and each catalogue as it should be."""
    wanted = phrases()
    texts = {catalogues.TEMPLATE: updated(TEMPLATE_HEADER, wanted)}
    for path in sorted(catalogues.FOLDER.glob("*.po")):
        texts[path] = updated(path.read_text(encoding="utf-8"), wanted)
    return texts


def untranslated(text: str) -> list[str]:
    """Return the keys of a catalogue's entries that lack a translation."""
    messages = [message for message in read_po(io.StringIO(text)) if message.id]
    return [catalogues.key_of(message) for message in messages if not all(catalogues.forms_of(message.string))]


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8", newline="\n")
        if path != catalogues.TEMPLATE:
            for key in untranslated(text):
                print(f"{path.name} lacks {key!r}")
