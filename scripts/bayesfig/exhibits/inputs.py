"""What a figure or a table can read: data, models and studies, and the results of fitting them."""

from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import pandas as pd

from bayesfig.core.errors import UserError
from bayesfig.quantities.evidence import MarginalLikelihood
from bayesfig.quantities.fit import FittedModel
from bayesfig.quantities.workspace import Workspace
from bayesfig.stats.draws import Draws
from bayesfig.studies.base import Study

S = TypeVar("S", bound=Study)


class Results(Protocol):
    """Where finished work is kept: in a project's results folder, or in memory."""

    def draws(self, model: str) -> Draws:
        """Return a model's draws."""

    def shard(self, name: str) -> list[dict[str, Any]]:
        """Return the rows that one shard of a study made."""

    def cross_validation(self, model: str) -> pd.DataFrame:
        """Return a model's leave-one-out scores, with a row for each row of its data."""

    def evidence(self, model: str) -> MarginalLikelihood:
        """Return a model's evidence."""

    def log_densities(self, model: str) -> pd.DataFrame:
        """Return a model's log prior and log likelihood at its draws."""


@dataclass
class Inputs(Workspace):
    """A workspace with its studies and results. Until the models are fitted, only the declarations can be read."""

    studies: dict[str, Study]
    results: Results

    def fit(self, name: str) -> FittedModel:
        """Return a model with its draws."""
        bound = self.model(name)
        draws = self.results.draws(name)
        return FittedModel(
            name,
            bound.model,
            bound.problem,
            bound.column_labels,
            draws,
            self.interval,
            tables=bound.tables,
            truth=bound.truth,
        )

    def study(self, name: str, kind: type[S]) -> S:
        """Return a study's declaration, which must be of this kind."""
        study = self.studies[name]
        if not isinstance(study, kind):
            raise UserError(f"'{name}' is a {study.kind}, not a {kind.__name__.lower()}", "study")
        return study

    def study_rows(self, name: str) -> pd.DataFrame:
        """Return the rows of all of a study's shards."""
        rows = []
        for shard in self.studies[name].shards(name):
            rows += self.results.shard(shard)
        return pd.DataFrame(rows)
