"""A project's data sets and models by name, each read or bound when it is first needed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, TypeVar

from bayesfig.core.arrays import Generator, generator
from bayesfig.core.checksums import digest
from bayesfig.core.errors import UserError, rooted
from bayesfig.core.spec import GALLERY_KEYS, Interval, without
from bayesfig.data.dataset import DataSet
from bayesfig.data.design import make_design
from bayesfig.data.table import Table
from bayesfig.models.base import Model, Problem
from bayesfig.quantities.fit import BoundModel
from bayesfig.quantities.simulation import Data, simulate
from bayesfig.text.language import current
from bayesfig.text.names import Names

T = TypeVar("T")

# A worker runs job after job, and most of them want the data and the model that a recent one read.
_recent_tables: dict[str, Data] = {}
_recent_problems: dict[str, Problem] = {}
REMEMBERED = 8  # enough for a figure that compares several models, and few enough to fit in memory


class NotFetched(Exception):
    """The data set is at an address, and no job has downloaded it yet."""


@dataclass
class Workspace:
    """The declared data sets and models. `checksums` holds those of the files that they read, by path."""

    seed: int
    interval: Interval
    data_sets: dict[str, DataSet]
    models: dict[str, Model]
    checksums: dict[str, str]
    folder: Path = field(default=Path(), kw_only=True)  # where the project's downloads are

    def varied(self, seed: int, data_sets: dict[str, DataSet]) -> Self:
        """Return a copy with another root seed, and with these data sets in place of their namesakes."""
        return replace(self, seed=seed, data_sets=self.data_sets | data_sets)

    def data(self, name: str) -> Table:
        """Return a data set's table."""
        return self.data_with_truth(name).table

    def data_with_truth(self, name: str) -> Data:
        """Return a data set's table, with the true values that made it if a model did."""
        data_set = self.data_sets[name]
        if data_set.url and not data_set.is_fetched(self.folder):
            raise NotFetched
        with rooted("data", name):
            return _remembered(_recent_tables, self._data_key(name), lambda: self._load(name))

    def _load(self, name: str) -> Data:
        data_set = self.data_sets[name]
        if not data_set.simulated_by:
            return Data(data_set.load(name, self.seed, self.folder), {})

        def rng(purpose: str) -> Generator:
            if data_set.seed is None:
                return generator(self.seed, "data", name, purpose)
            return generator(data_set.seed, purpose)

        source = self._source_of_predictors(name)
        if source:
            design = self.data(source)
        else:
            assert not isinstance(data_set.predictors, str)
            frame = make_design(data_set.predictors or {}, data_set.size, lambda column: rng(f"predictor {column}"))
            design = Table.of(frame, f"data set '{name}'")
        design = data_set.with_levels_of_predictors(design)
        with rooted("models", data_set.simulated_by):
            problem = self.models[data_set.simulated_by].bind_to_design(design, data_set.outcomes, data_set.levels)
        return simulate(data_set, problem, design, rng("outcomes"))

    def _source_of_predictors(self, name: str) -> str | None:
        """Return the data set whose rows a simulated one takes, if it does not make its own."""
        data_set = self.data_sets[name]
        if isinstance(data_set.predictors, str):
            return data_set.predictors
        if not data_set.simulated_by or data_set.predictors or data_set.size:
            return None
        return self.models[data_set.simulated_by].data

    def model(self, name: str) -> BoundModel:
        """Return a model, bound to its data."""
        model = self.models[name]
        # A problem holds its notes in the language in which it was bound.
        key = [without(model.written(), GALLERY_KEYS), current().fingerprint, self._data_key(model.data)]
        with rooted("models", name):
            problem = _remembered(_recent_problems, key, lambda: self._bind(model))
            model.check_method(problem)
        tables = {data: self.data(data) for data in model.predicted_data.values()}
        truth = self.data_with_truth(model.data).truth if model.data else {}
        return BoundModel(name, model, problem, self.column_labels(model.data), tables=tables, truth=truth)

    def column_label(self, data: str | None, column: str) -> str:
        """Return the label that a data set gives this column, or else its name."""
        return Names(self.column_labels(data)).column(column)

    def level_label(self, data: str | None, column: str, level: object) -> str:
        """Return the label that a data set gives this level of a column, or else the level itself."""
        return Names(self.column_labels(data)).level(column, level)

    def check_labels(self, section: str, name: str) -> None:
        """Refuse a label for a column or a parameter that does not exist."""
        with rooted(section, name):
            if section == "models":
                self.model(name).check_labels()
            elif section == "data":
                self.data_sets[name].check_labels(self.data(name))

    def _bind(self, model: Model) -> Problem:
        if model.data is None:
            return model.bind(None)
        return model.bind(self.data(model.data))

    def column_labels(self, data: str | None) -> dict[str, str]:
        """Return a data set's labels by column and level, or none if there is no data set."""
        if data is None:
            return {}
        return self.data_sets[data].all_labels

    def _data_key(self, name: str | None, waiting: tuple[str, ...] = ()) -> object:
        """Return all that decides a data set's cells. Those that are `waiting` take their rows from it."""
        if name is None:
            return None
        data_set = self.data_sets[name]
        if name in waiting:
            with rooted("data", name):
                raise UserError(f"'{name}' would take its rows from itself. Give it `size`, or other `predictors`")
        seed = self.seed if data_set.is_random else None
        key: list[object] = [name, data_set.substance(), seed, self.checksums.get(data_set.file or "")]
        if data_set.simulated_by:
            model = self.models[data_set.simulated_by]
            key += [model.substance(), self.checksums.get(getattr(model, "file", ""))]
            key.append(self._data_key(self._source_of_predictors(name), (*waiting, name)))
        return key


def _remembered(recent: dict[str, T], key: object, make: Callable[[], T]) -> T:
    """Return the value that `recent` holds for this key, or make it. The least recently used is forgotten."""
    name = digest(key)
    if name in recent:
        value = recent.pop(name)
    else:
        value = make()
    recent[name] = value
    if len(recent) > REMEMBERED:
        oldest = next(iter(recent))
        del recent[oldest]
    return value
