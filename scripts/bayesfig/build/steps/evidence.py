"""The step that finds a model's evidence."""

import pandas as pd

from bayesfig.build.steps.attempt import Attempt
from bayesfig.core.csv_output import write_csv
from bayesfig.quantities import evidence


def run(attempt: Attempt) -> None:
    """Write one row: the log evidence, its Monte Carlo error, and how it was found."""
    found = evidence.evidence_of(attempt.inputs.fit(attempt.name), attempt.generator())
    write_csv(pd.DataFrame([found]), attempt.output("csv"))
