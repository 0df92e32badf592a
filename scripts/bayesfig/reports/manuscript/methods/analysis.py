"""All that was done with one model."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from bayesfig.core.spec import Interval
from bayesfig.data.dataset import DataSet
from bayesfig.quantities.fit import BoundModel
from bayesfig.reports.manuscript.recorded import Recorded
from bayesfig.studies.base import Study


@dataclass(frozen=True)
class Shown:
    """A figure, a panel or a table about the model, with the facts that it stated."""

    kind: str
    models: list[str]  # all that it is about
    facts: dict[str, Any]


@dataclass(frozen=True)
class Studied:
    """A study of the model, with the rows of its CSV."""

    study: Study
    rows: pd.DataFrame


@dataclass(frozen=True)
class Analysis:
    """A fitted model, with the records of its fit and its summary, and whatever has been built from it."""

    bound: BoundModel
    data: DataSet | None
    rows_undecided: int  # that the data's filter left out because of a gap
    recorded: Recorded
    summary: pd.DataFrame  # its CSV, indexed by parameter
    interval: Interval
    root_seed: int
    shown: list[Shown]
    studies: list[Studied]
    left_out: list[str]  # the names of its checks and studies that are declared, but that the manuscript leaves out

    @property
    def about(self) -> dict[str, Any]:
        """What the fit recorded of its method, effort, priors and rows."""
        return self.recorded.record["about"]

    def showing(self, kind: str) -> list[Shown]:
        """Return the figures, panels and tables of one kind."""
        return [each for each in self.shown if each.kind == kind]
