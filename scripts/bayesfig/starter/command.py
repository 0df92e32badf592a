"""The arguments of `bayesfig init`."""

import argparse
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from bayesfig.config.source import Source
from bayesfig.core.errors import UserError
from bayesfig.starter import analysis, projects, template

# The config keys that have an option of their own.
OPTIONS = {
    "formula": 'such as "y ~ dose + (1|site)"',
    "family": "by default, chosen to suit the outcome",
    "success": "the outcome that counts, if there are two",
    "trials": "the column of trials, for a binomial outcome",
    "sheet": "the sheet, if the workbook has several",
}


def _parser() -> argparse.ArgumentParser:
    description = "Start a copy of the textbook or of the course, or analyse your own data."
    parser = argparse.ArgumentParser(prog="bayesfig init", description=description)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--template", choices=projects.TEMPLATES, help="the project to copy; by default, the textbook")
    parser.add_argument("--data", type=Path, help="a CSV, TSV, workbook, Stata or SPSS file")
    for key, meaning in OPTIONS.items():
        parser.add_argument(f"--{key}", help=meaning)
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar='"KEY: VALUE"',
        help='another key of the data set or the model, such as "missing_values: [-999]"; may be repeated',
    )
    return parser


def _parse_setting(setting: str) -> dict[str, Any]:
    """It is read in the place of a data set, where words such as NULL stay words."""
    refusal = f'write --set as one line of the config, such as --set "skip_rows: [2]", not {shlex.quote(setting)}'
    try:
        keys = Source(f"data:\n  observations:\n    {setting}", "--set").parse()["data"]["observations"]
    except UserError as error:
        raise UserError(f"{refusal}: {re.sub(r'^line [0-9]+: ', '', str(error))}") from None
    if not isinstance(keys, dict):
        raise UserError(refusal)
    return keys


def _given_keys(options: argparse.Namespace) -> dict[str, Any]:
    keys = {key: getattr(options, key) for key in OPTIONS if getattr(options, key) is not None}
    for setting in options.set:
        keys |= _parse_setting(setting)
    return keys


def _start(options: argparse.Namespace) -> None:
    keys = _given_keys(options)
    if options.data is None and not keys:
        projects.create_from_template(options.folder, options.template or "textbook")
        return
    if options.template:
        raise UserError("--template copies a project as it is, so it takes no other option")
    if options.data is None or "formula" not in keys:
        raise UserError("--data and --formula go together, and the other options need them")
    # The model is tried on the data first, so that a mistake leaves nothing behind.
    proposed = analysis.propose(options.data, keys)
    config = template.config_text(options.folder.resolve().name, proposed)
    projects.create(options.folder, {"config.yaml": config}, {options.data.name: options.data.expanduser()})
    print("\n".join(proposed.remarks))


def _explain(error: UserError) -> str:
    """Messages speak of config keys, and there is no config yet, so say how each is given here."""
    known = [*analysis.DATA_KEYS, *analysis.MODEL_KEYS]
    message = str(error)
    at_fault = [key for key in known if key in error.place]
    if at_fault:
        message = f"{at_fault[0]}: {message}"
    advised = dict.fromkeys(key for key in re.findall(r"`(\w+)[:`]", message) if key in known)
    ways = [_way_to_give(key) for key in advised]
    if ways:
        message += f"\nWith init, that is: {', '.join(ways)}"
    return message


def _way_to_give(key: str) -> str:
    if key in OPTIONS:
        return f"--{key} VALUE"
    return f'--set "{key}: VALUE"'


def main(arguments: list[str]) -> None:
    """Start a project: the textbook, the course, or an analysis of the user's own data."""
    options = _parser().parse_args(arguments)
    try:
        _start(options)
    except UserError as error:
        sys.exit(f"Error: {_explain(error)}")
    except OSError as error:
        sys.exit(f"Error: {error}")
    print(f"Wrote {options.folder / 'config.yaml'}. Next:\n  cd {shlex.quote(str(options.folder))}\n  bayesfig run")
