"""Reading what earlier jobs saved in the results folder."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from bayesfig.build import paths
from bayesfig.build.paths import ResultsFolder
from bayesfig.config.declaration import Config, validate
from bayesfig.core.checksums import checksum
from bayesfig.core.errors import UserError, require
from bayesfig.quantities.evidence import MarginalLikelihood
from bayesfig.stats import draws
from bayesfig.stats.draws import Draws


class SavedResults:
    """The results in one results folder. Each draws file is read once."""

    def __init__(self, folder: ResultsFolder) -> None:
        self._folder = folder
        self._draws: dict[str, Draws] = {}

    def draws(self, model: str) -> Draws:
        """Return a model's draws."""
        if model not in self._draws:
            self._draws[model] = draws.load(self._folder.result("fit", model, "nc"))
        return self._draws[model]

    def shard(self, name: str) -> list[dict[str, Any]]:
        """Return the rows that one shard of a study made."""
        return json.loads(self._folder.result("shard", name, "json").read_bytes())

    def cross_validation(self, model: str) -> pd.DataFrame:
        """Return a model's leave-one-out scores, with a row for each row of its data."""
        return pd.read_csv(self._folder.result("loo", model, "csv"))

    def evidence(self, model: str) -> MarginalLikelihood:
        """Return a model's evidence."""
        [row] = pd.read_csv(self._folder.result("evidence", model, "csv")).to_dict("records")
        return MarginalLikelihood(row["log_evidence"], row["mcse"], row["method"])

    def log_densities(self, model: str) -> pd.DataFrame:
        """Return a model's log prior and log likelihood at its draws."""
        return pd.read_csv(self._folder.result("densities", model, "csv"))


@dataclass(frozen=True)
class Origin:
    """What a model's saved draws were made from.

    `config` holds the root seed, the model and its data set, and the interval of its summary if it has one. It has no
    labels. Its paths, and the keys of `checksums`, lead to the project's files from the working directory.
    """

    config: Config
    checksums: dict[str, str]


def origin_of_draws(project: Path, folder: ResultsFolder, model: str) -> Origin:
    """Return what made a model's draws, and refuse draws or input files that have changed since."""
    records = folder.provenance("fit", model).parent
    failure = paths.failure_note(folder.log("fit", model))
    if failure.exists() and not folder.provenance("fit", model).exists():
        raise UserError(f"the last fit of '{model}' failed. {folder.gallery} says why")
    require(f"fitted model in {project}", model, sorted(path.stem for path in records.glob("*.json")))
    record = json.loads(folder.provenance("fit", model).read_bytes())

    checksums = {os.path.normpath(project / path): known for path, known in record["files"].items()}
    outputs = {folder.root / path: known for path, known in record["outputs"].items()}
    for path, known in [*checksums.items(), *outputs.items()]:
        if not os.path.isfile(path) or checksum(path) != known:
            raise UserError(f"{path} has changed or gone since '{model}' was fitted. Build the project again")

    values = record["config"]
    summary = folder.provenance("summary", model)
    if summary.is_file():
        values["interval"] = json.loads(summary.read_bytes())["config"]["interval"]
    return Origin(validate(values, str(project)), checksums)
