"""The step that fits a model and saves its draws."""

import logging

import pandas as pd

from bayesfig.build import paths
from bayesfig.build.steps.attempt import Attempt
from bayesfig.core.csv_output import write_csv
from bayesfig.core.errors import NotConverged
from bayesfig.quantities import export, fitting
from bayesfig.stats.draws import writing
from bayesfig.text.labels import plain


def run(attempt: Attempt) -> None:
    """Write the draws, and record the model's notation and how the fit went."""
    model = attempt.config.models[attempt.name]
    bound = attempt.inputs.model(attempt.name)
    problem = bound.problem
    rng = fitting.generator_for(model, attempt.name, attempt.config.seed)
    for note in problem.notes:
        logging.getLogger("bayesfig.progress").warning(note)

    report = paths.diagnostics(attempt.job.log)
    report.unlink(missing_ok=True)
    try:
        draws = fitting.complete_fit(model, problem, rng, bound.tables)
    except NotConverged as error:
        write_csv(pd.DataFrame(error.diagnostics).T.reset_index(names="parameter"), report)
        raise NotConverged(f"{error}. Every parameter's diagnostics are in {report}", error.diagnostics) from None
    if attempt.job.scope:  # The groups for ArviZ would be most of each student's file, and no job reads them.
        writing.save(draws, attempt.output("nc"), {})
    else:
        export.save(problem, draws, attempt.output("nc"), rng)

    statements = problem.notation().statements()
    notation = [(line.left, line.relation, line.right, plain(line.meaning)) for line in statements]
    counts = {"draws": (draws.unthinned or draws).values[0].size, "thinned_draws": draws.values[0].size}
    attempt.record["about"] = draws.about | counts | {"notation": notation}
