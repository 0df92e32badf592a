"""What a person sees while a build runs."""

import logging
import sys

from snakemake.logging import logger

# One line for each finished job stands in for these.
ROUTINE_EVENTS = {"job_info", "job_started", "job_finished", "progress", "resources_info", "run_info", "job_error"}
ROUTINE_LINES = ("Select jobs to execute", "Using shell", "Touching output")


def say(message: str) -> None:
    sys.stderr.write(f"{message}\n")


def tidy(failures: list[str]) -> None:
    """Drop Snakemake's routine messages, and its tracebacks for failures that are reported in plain words."""

    def keep(record: logging.LogRecord) -> bool:
        message = record.getMessage()
        routine = str(getattr(record, "event", "")).rpartition(".")[2].lower() in ROUTINE_EVENTS
        return not (routine or message.startswith(ROUTINE_LINES) or any(failure in message for failure in failures))

    logger.addFilter(keep)
