"""Opening a model that a build has fitted."""

from os import PathLike
from pathlib import Path
from typing import Any

from bayesfig.api.arguments import naming_the_key
from bayesfig.api.fitted import Fit
from bayesfig.build.paths import ResultsFolder
from bayesfig.build.request import DEFAULT_CONFIG
from bayesfig.build.saved import SavedResults, origin_of_draws
from bayesfig.config.declaration import DEFAULT_RESULTS, Config, validate
from bayesfig.config.includes import Document
from bayesfig.core.errors import UserError
from bayesfig.data.table import Table
from bayesfig.models.base import Model, Problem
from bayesfig.quantities.workspace import NotFetched, Workspace
from bayesfig.stats.draws import Draws


def load(project: str | PathLike[str], model: str, *, results: str | PathLike[str] | None = None) -> Fit:
    """Return a model of the built project in this folder, as it was when it was fitted.

    The labels and the results folder are those of the project's config.yaml; `results` names another folder, from
    the project's. If the data or the draws have changed since the fit, a `UserError` says so.
    """
    folder = Path(project).expanduser().resolve()
    with naming_the_key():
        written = _written_config(folder)
        saved = ResultsFolder(folder / Path(results or str(written.get("results") or DEFAULT_RESULTS)).expanduser())
        origin = origin_of_draws(folder, saved, model)
        config = origin.config
        draws = SavedResults(saved).draws(model)
        declaration = config.models[model]
        models: dict[str, Model] = dict(config.models)
        workspace = Workspace(config.seed, config.interval, config.data, models, origin.checksums, folder=folder)
        try:
            tables = {name: workspace.data(name) for name in config.data}
        except NotFetched:
            raise UserError(f"a download has changed or gone since '{model}' was fitted. Build again") from None
        table = tables.get(declaration.data or "")
        truth = workspace.data_with_truth(declaration.data).truth if declaration.data else {}

        current = _current_config(written, folder)
        if model in current.models:
            declaration = declaration.model_copy(update={"labels": current.models[model].labels})
            if current.models[model].substance() == declaration.substance():
                declaration = current.models[model]  # Only this shows a prior that was written, yet equals the default.
        column_labels = {}
        if declaration.data in current.data:
            column_labels = current.data[declaration.data].all_labels

        problem = _as_fitted(declaration, table, draws)
        return Fit(
            model,
            declaration,
            problem,
            column_labels,
            draws,
            config.interval,
            table,
            config.seed,
            tables=tables,
            truth=truth,
        )


def _written_config(folder: Path) -> dict[str, Any]:
    """Return the values of the project's config, or none if it cannot be read."""
    try:
        return Document.of_file(str(folder / DEFAULT_CONFIG)).values
    except (OSError, UserError):
        return {}


def _current_config(written: dict[str, Any], folder: Path) -> Config:
    """Return the project's config, or an empty one if it has none that is valid. The fit does not depend on it."""
    try:
        return validate(written | {"results": None}, str(folder))
    except UserError:
        return validate({})


def _as_fitted(model: Model, table: Table | None, draws: Draws) -> Problem:
    """Bind the model with the priors that its draws record, which another release may have chosen by default."""
    problem = model.bind(table)
    used = draws.about["priors"]
    changed = {name: used[name] for name in used if problem.priors.get(name) != used[name]}
    if changed:
        priors = getattr(model, "priors", {}) | changed
        problem = model.model_copy(update={"priors": priors}).bind(table)
    saved_names = [parameter.name for parameter in draws.parameters]
    if saved_names[: len(problem.names)] != problem.names:
        raise UserError("this release reads the model or its data otherwise than the one that fitted it. Build again")
    return problem
