"""pydantic's findings as messages for people."""

import re
from textwrap import shorten

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from bayesfig.core.errors import UserError, unknown

LONGEST_VALUE_SHOWN = 60  # characters


def first_mistake(error: ValidationError) -> UserError:
    """Return the finding that a user should mend first.

    Its place may hold the names of union members, which are not keys of the config.
    """
    # A key that is unknown explains one that is missing, so the missing come last.
    finding = min(error.errors(), key=lambda each: each["type"] == "missing")
    context = finding.get("ctx", {})
    place = finding["loc"]
    cause = context.get("error")
    if isinstance(cause, UserError):
        return UserError(str(cause), *place, *cause.place)

    match finding["type"]:
        case "literal_error":
            return UserError(unknown("value", finding["input"], _quoted(context["expected"])), *place)
        case "missing":
            return UserError(f"`{place[-1]}:` is missing", *place[:-1])
    return UserError(_wrong_value(finding), *place)


def _quoted(text: str) -> list[str]:
    """Return the choices that one of pydantic's messages lists."""
    return re.findall("'(.*?)'", text)


def _wrong_value(finding: ErrorDetails) -> str:
    message = finding["msg"].replace("Input", "this", 1)
    message = message.replace("valid integer", "whole number").replace("valid ", "")
    if finding["type"] in ("model_type", "dict_type", "model_attributes_type"):
        message = "this should be a mapping of keys to values"
    if "not " in message:  # It says already what was given.
        return message
    return f"{message}, not {shown(finding['input'])}"


def shown(value: object) -> str:
    """Return a value from the config as a message gives it."""
    if value is None:
        return "nothing"
    return shorten(repr(value), LONGEST_VALUE_SHOWN, placeholder="…")
