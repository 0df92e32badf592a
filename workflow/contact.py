"""All contact with Snakemake's objects.

Snakemake promises a stable language for Snakefiles, but not the attributes of `workflow`. So each use of one is here,
with its reason. tests/build/test_snakemake.py tests each through the real command, and pyproject.toml caps
Snakemake's version at the last one that passed.
"""

import gc
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bayesfig.core.errors import UserError
from snakemake.exceptions import WorkflowError
from snakemake.io import IOFile, flag
from snakemake.logging import logger
from snakemake.path_modifier import PATH_MODIFIER_FLAG
from snakemake_interface_logger_plugins.common import LogEvent

# One line for each finished job stands in for these.
ROUTINE_EVENTS = {
    LogEvent.JOB_STARTED,
    LogEvent.JOB_FINISHED,
    LogEvent.PROGRESS,
    LogEvent.RESOURCES_INFO,
    LogEvent.RUN_INFO,
}
DEFAULT_RATE_LIMIT = (100, 1)  # Snakemake's: so many jobs in so many seconds


class BayesfigJobError(WorkflowError):
    """A job's failure, in words for the user."""


def main(arguments: list[str]) -> None:
    """Run Snakemake's command line, and exit with its status."""
    from snakemake import cli

    cli.main(arguments)


class Snakemake:
    """The Snakemake that is running the Snakefile. Make it before any of bayesfig's rules is defined."""

    def __init__(self, workflow: Any, rules: Any) -> None:
        gc.freeze()  # What Snakemake has imported is not garbage, so no collection need look at it, even at the exit.
        gc.enable()
        self._workflow = workflow
        self._rules = rules
        self._earlier_rules = self._rule_names()
        self._own_rules: set[str] = set()
        # A module is given its config by the importing Snakefile, so the command line's is not meant for it.
        self.is_module: bool = not workflow.modifier.is_main_snakefile()
        self._path_modifier = workflow.modifier.path_modifier

    # These can be used while the Snakefile is parsed.

    @property
    def is_main_process(self) -> bool:
        """Whether the user started this process. Snakemake starts others, for single jobs, that parse it all again."""
        return self._workflow.is_main_process

    @property
    def config_files(self) -> list[Path]:
        """What --configfile names. Snakemake's `config` will not do, since it is YAML 1.1 and has no line numbers."""
        return list(self._workflow.config_settings.configfiles)

    @property
    def config_overrides(self) -> dict[str, Any]:
        """What --config sets, which Snakemake's `config` has already merged with the file."""
        return dict(self._workflow.config_settings.config)

    @property
    def prefix(self) -> str:
        """The module's `prefix`, with those of any modules around it. Nothing else tells a module where it writes."""
        probe = "results/"
        modified = self._path_modifier.replace_prefix(probe)
        if not modified.endswith(probe):
            raise UserError("give the module a `prefix`, or its config a `results` folder, in place of replace_prefix")
        return modified.removesuffix(probe)

    def as_is(self, path: Path | str) -> str:
        """Return a path to which Snakemake will not add the module's prefix, as the plan's paths already have it."""
        if not self.is_module:
            return str(path)
        return flag(str(path), PATH_MODIFIER_FLAG)

    def has_rule(self, name: str) -> bool:
        """Return whether a rule of this name has been defined, so that no target can have it too."""
        return self._rules.has(name)

    def note_own_rules(self) -> None:
        """Take the rules that have been defined since this was made for bayesfig's."""
        self._own_rules = self._rule_names() - self._earlier_rules

    def _rule_names(self) -> set[str]:
        return {rule.name for rule in self._workflow.rules}

    # These can be used in input and resource functions, which Snakemake calls while it builds its DAG.

    @property
    def is_dry_run(self) -> bool:
        """Whether no file may be changed."""
        return self._workflow.output_settings.dryrun

    @property
    def runs_jobs(self) -> bool:
        """Whether jobs will be run, as they are not for --dry-run, --dag, --summary, --report or --archive.

        `onstart` cannot tell us: a module's is never called, and a user's own takes the place of ours.
        """
        return self._workflow.execution_settings is not None and not self.is_dry_run

    def is_forced(self, rule_name: str) -> bool:
        """Return whether the command line forces this rule. Forcing one without outputs would otherwise do nothing."""
        return getattr(self._rules, rule_name).rule in self._workflow.dag.forcerules

    def force(self, outputs: Iterable[Path]) -> None:
        """Have the job with these outputs run if it is in the DAG, which is how --rerun-incomplete works too.

        No rule can ask for that: a changed input or parameter is missed once Snakemake's metadata is lost or wrong.
        No result may be an `ancient` input: Snakemake skips a forced job that lies beyond one, after a job that runs.
        """
        self._workflow.dag.forcefiles.update(map(str, outputs))

    def accept(self, output: Path, inputs: list[str]) -> None:
        """Have Snakemake forget an output if it remembers making it from other inputs, as --cleanup-metadata does.

        `bayesfig watch` makes results without Snakemake, which would take a current one for out of date.
        """
        file = IOFile(str(output))
        remembered = self._workflow.persistence.input(file)
        if remembered is not None and remembered != sorted(inputs):
            self._workflow.persistence.cleanup_metadata(file)

    def default_resource(self, name: str) -> int:
        """Return the number that `default-resources` gives a resource, or 0. A rule's own value would hide it."""
        resource = (self._workflow.resource_settings.default_resources or {}).get(name)
        if resource is None or resource.is_evaluable() or not isinstance(resource.value, int):
            return 0
        return resource.value

    def prepare_local_run(self) -> None:
        """Make a local run of bayesfig's own workflow quick to end and easy to read."""
        if self.is_module or not self._workflow.local_exec:
            return
        self._lift_rate_limit()
        if not self._workflow.output_settings.verbose:
            logger.addFilter(self._is_worth_showing)

    def _lift_rate_limit(self) -> None:
        """The limit is there to spare a cluster's scheduler, and its timer holds up the exit for a second."""
        settings = self._workflow.scheduling_settings
        limit = settings.max_jobs_per_timespan
        if limit is not None and (limit.max_jobs, limit.timespan) == DEFAULT_RATE_LIMIT:
            settings.max_jobs_per_timespan = None

    def _is_worth_showing(self, record: logging.LogRecord) -> bool:
        """Hide what bayesfig says in its own words. --quiet would hide the errors of a user's own rules too."""
        event = getattr(record, "event", None)
        if event in (LogEvent.JOB_INFO, LogEvent.JOB_ERROR):
            return getattr(record, "rule_name", None) not in self._own_rules
        if event == LogEvent.ERROR:
            return BayesfigJobError.__name__ not in record.getMessage()
        is_scheduling = record.module == "job_scheduler" and record.levelno == logging.INFO
        return event not in ROUTINE_EVENTS and not is_scheduling
