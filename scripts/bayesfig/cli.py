"""The `bayesfig` command. Each subcommand imports what it needs, since `run` has no use for the numerical libraries."""

import argparse
import gc
import os
import sys
from pathlib import Path

from bayesfig.build.request import DEFAULT_CONFIG, LAST, Request
from bayesfig.core.errors import UserError
from bayesfig.workflow import CONFIG_VARIABLE, SNAKEFILE, TEXTBOOK, pool


def _run(arguments: list[str]) -> None:
    """Start Snakemake on bayesfig's workflow. All arguments but two are passed on as they are."""
    parser = argparse.ArgumentParser(prog="bayesfig run", add_help=False, allow_abbrev=False)
    parser.add_argument("--workflow-profile", default="default")
    parser.add_argument("--configfile", "--configfiles", action="append", default=[])
    options, rest = parser.parse_known_args(arguments)
    if len(options.configfile) > 1:
        raise UserError("give one --configfile; bayesfig does not merge them")
    if options.configfile:
        # Snakemake would read it first, as YAML 1.1, and refuse a mistake without saying where it is.
        os.environ[CONFIG_VARIABLE] = os.path.abspath(options.configfile[0])
    if rest or _config_is_newer_than_last_build():
        pool.start_early()

    gc.disable()  # Collections would be a fifth of Snakemake's start. The Snakefile turns them on again.
    from bayesfig.workflow import contact

    contact.main(["--workflow-profile", _profile(options.workflow_profile), "--snakefile", SNAKEFILE, *rest])


def _profile(name: str) -> str:
    """Return the project's own profile of this name, or else the one that ships."""
    for folder in (Path(), TEXTBOOK):
        if (folder / "profiles" / name / "config.yaml").is_file():
            return str(folder / "profiles" / name)
    return name


def _config_is_newer_than_last_build() -> bool:
    """Guess whether there is work to do. A wrong guess costs only time."""
    if not LAST.exists():
        return Path(DEFAULT_CONFIG).exists()
    return any(config.lstat().st_mtime > LAST.stat().st_mtime for config in Path().glob("*.y*ml"))


def _init(arguments: list[str]) -> None:
    from bayesfig.starter import command

    command.main(arguments)


def _watch(arguments: list[str]) -> None:
    from bayesfig.watch import command

    command.main(arguments)


def _clean(options: argparse.Namespace) -> None:
    from bayesfig.build.clean import clean

    if options.configfile:
        request = Request.for_file(options.configfile)
    else:
        request = Request.last()
    removed = clean(request, dry_run=options.dry_run)
    verb = "Would remove" if options.dry_run else "Removed"
    for path in removed:
        print(f"{verb} {path}")
    if not removed:
        print("There is nothing to remove.")


def _pin(options: argparse.Namespace) -> None:
    from bayesfig.build.pinning import pin
    from bayesfig.config.pins import lock_path

    count = pin(Request.for_file(options.configfile))
    print(f"Expectations and remarks newly pinned in {lock_path(options.configfile)}: {count}")


def _phrases(options: argparse.Namespace) -> None:
    from bayesfig.text.catalogues import TEMPLATE

    sys.stdout.buffer.write(TEMPLATE.read_bytes())


def _schema(options: argparse.Namespace) -> None:
    from bayesfig.config.schema import schema_text

    print(schema_text().rstrip())


def _parser() -> argparse.ArgumentParser:
    from importlib.metadata import version

    parser = argparse.ArgumentParser(prog="bayesfig", description="From a config file to posteriors and figures.")
    parser.add_argument("--version", action="version", version=f"bayesfig {version('bayesfig')}")
    commands = parser.add_subparsers(required=True)
    commands.add_parser("init", help="start a project: the textbook, the course, or an analysis of your own data")
    commands.add_parser("run", help="build the config.yaml in this folder; takes any of Snakemake's arguments")
    commands.add_parser("watch", help="rebuild at each save, and keep the open gallery up to date")

    clean = commands.add_parser("clean", help="remove the results that the config no longer makes")
    clean.add_argument("--configfile", help="by default, the config of the last build")
    clean.add_argument("-n", "--dry-run", action="store_true", help="only list them")
    clean.set_defaults(command=_clean)

    pin = commands.add_parser("pin", help="tie expectations and remarks to their targets as they are, in config.lock")
    pin.add_argument("--configfile", default=DEFAULT_CONFIG)
    pin.set_defaults(command=_pin)

    phrases = commands.add_parser("phrases", help="print every phrase of the figures and tables, as a .po template")
    phrases.set_defaults(command=_phrases)

    schema = commands.add_parser("schema", help="print the config's JSON Schema")
    schema.set_defaults(command=_schema)
    return parser


def main() -> None:
    """Run the subcommand that the command line names. `run`, `init` and `watch` read their own arguments."""
    try:
        match sys.argv[1:]:
            case ["run", *arguments]:
                _run(arguments)
            case ["init", *arguments]:
                _init(arguments)
            case ["watch", *arguments]:
                _watch(arguments)
            case _:
                options = _parser().parse_args()
                options.command(options)
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
