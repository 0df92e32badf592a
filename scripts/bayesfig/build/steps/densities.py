"""The step that evaluates a model's prior and likelihood at its draws, for power-scaling."""

from bayesfig.build.steps.attempt import Attempt
from bayesfig.core.csv_output import write_csv
from bayesfig.quantities.sensitivity import log_densities


def run(attempt: Attempt) -> None:
    """Write a row for each draw that is used."""
    write_csv(log_densities(attempt.inputs.fit(attempt.name)), attempt.output("csv"))
