"""Finding the config, and getting its plan: from the last run if nothing has changed, and otherwise from a worker."""

import os
from pathlib import Path
from typing import Any

import bayesfig
from bayesfig.build import paths
from bayesfig.build.disk import Checksums, read_mapping
from bayesfig.build.plan import Plan, spec_path
from bayesfig.build.request import DEFAULT_CONFIG, LAST, Request
from bayesfig.build.versions import versions
from bayesfig.core.checksums import digest
from bayesfig.core.errors import UserError
from bayesfig.core.files import write_json
from bayesfig.workflow import CONFIG_VARIABLE, pool
from bayesfig.workflow.contact import Snakemake


def find_request(snakemake: Snakemake, config: dict[str, Any]) -> Request:
    """Return what the command line, or the Snakefile that imports bayesfig as a module, asks to build."""
    if snakemake.is_module:
        if config and "configfile" not in config:
            return Request(None, config, snakemake.prefix)
        return Request.for_file(config.get("configfile", DEFAULT_CONFIG), prefix=snakemake.prefix)
    overrides = snakemake.config_overrides
    named = overrides.pop("configfile", os.environ.get(CONFIG_VARIABLE, DEFAULT_CONFIG))
    files = snakemake.config_files or [Path(str(named))]
    if len(files) > 1:
        raise UserError("give one --configfile; bayesfig does not merge them")
    return Request.for_file(files[0], overrides)


def plan_variable(snakemake: Snakemake, config: dict[str, Any]) -> str:
    """Return the name of the environment variable that tells a job on a cluster which plan it was submitted under.

    Each module of a workflow has its own.
    """
    if not snakemake.is_module:
        return "BAYESFIG_PLAN"
    return f"BAYESFIG_PLAN_{digest([snakemake.prefix, config])}"


def installed_code(checksums: Checksums) -> list[str | None]:
    """Return the checksums of bayesfig's own files."""
    files = []
    for folder, subfolders, names in os.walk(os.path.dirname(bayesfig.__file__)):
        subfolders[:] = set(subfolders) - {"__pycache__"}
        files += [os.path.join(folder, name) for name in names]
    return [checksums.of(file) for file in sorted(files)]


def plan_for(request: Request, checksums: Checksums) -> Path:
    """Return the path of the request's plan."""
    code = installed_code(checksums)
    pointer = paths.CACHE / "latest" / f"{digest([request.as_text(), code, versions()])}.json"
    path = read_mapping(pointer).get("plan")
    if path is None or not _still_holds(Path(path), checksums):
        # A first build starts with a fit, and any other by marking in the gallery what is out of date.
        first_stage = "gallery" if LAST.exists() else "fit"
        path = pool.ask(os.getcwd(), {"plan": vars(request)}, next_stage=first_stage)["plan"]
        write_json(pointer, {"plan": path})
    return Path(path)


def _still_holds(path: Path, checksums: Checksums) -> bool:
    if not path.exists():
        return False
    plan = Plan.load(path)
    has_same_files = all(checksums.of(file) == known for file, known in plan.files.items())
    return has_same_files and all(spec_path(job.digest).exists() for job in plan.jobs.values())
