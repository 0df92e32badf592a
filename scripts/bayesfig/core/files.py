"""Reading text as people save it, and writing a file whole or not at all."""

import json
import os
from contextlib import suppress
from io import IncrementalNewlineDecoder
from pathlib import Path
from unicodedata import normalize

from bayesfig.core.errors import UserError


def _decode_as(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UserError(f"line {line} is not valid {encoding}. Is the file in another encoding?", "encoding") from None
    except (LookupError, ValueError):
        message = f"unknown encoding '{encoding}'. Some usual ones are utf-8, utf-16, cp1252, latin-1 and shift_jis"
        raise UserError(message, "encoding") from None


def _decode_usual(content: bytes) -> str:
    with suppress(UnicodeDecodeError):
        return content.decode("utf-8-sig")

    from bs4.dammit import UnicodeDammit  # It is slow to import, and most text is UTF-8.

    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    is_usual = (decoded.original_encoding or "utf").startswith(("utf", "cp1252"))
    if decoded.contains_replacement_characters or not is_usual:
        raise UserError("it is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or give its `encoding:`")
    return decoded.unicode_markup or ""


def decode(content: bytes, encoding: str | None = None) -> str:
    """Return a file's text, in which lines end in a newline alone and accents are composed.

    A given encoding is strict. Without one, the text is UTF-8, UTF-16 with its byte-order mark, or Windows-1252.
    """
    if encoding:
        text = _decode_as(content, encoding)
    else:
        text = _decode_usual(content)
    return IncrementalNewlineDecoder(None, translate=True).decode(normalize("NFC", text), final=True)


def write_json(path: Path, value: object) -> None:
    """Write a value as JSON with sorted keys. A reader sees the old file or the new one, and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_text(json.dumps(value, indent=1, sort_keys=True) + "\n")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
