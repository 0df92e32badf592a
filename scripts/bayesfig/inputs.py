"""What a job can read: the declarations that it depends on, and their data, draws and studies."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar

import pandas as pd

from bayesfig import draws, paths
from bayesfig.checksums import digest
from bayesfig.data.dataset import DataSet
from bayesfig.errors import UserError, require, rooted
from bayesfig.models.base import Model, Problem
from bayesfig.spec import Interval
from bayesfig.text import abbreviated, literal

if TYPE_CHECKING:
    from bayesfig.studies.base import Study

T = TypeVar("T")
P = TypeVar("P", bound=Problem)

# A worker runs job after job, and most of them want the data and the model that a recent one read.
_frames: dict[str, pd.DataFrame] = {}
_problems: dict[str, Problem] = {}
REMEMBERED = 8


def _remembered(recent: dict[str, T], key: object, make: Callable[[], T]) -> T:
    name = digest(key)
    recent[name] = recent.pop(name) if name in recent else make()
    if len(recent) > REMEMBERED:
        del recent[next(iter(recent))]
    return recent[name]


class NotFetched(Exception):
    """The data set is at an address, and no job has downloaded it yet."""


@dataclass
class Inputs:
    seed: int
    interval: Interval
    data_sets: dict[str, DataSet]
    models: dict[str, Model]
    studies: dict[str, "Study"]
    checksums: dict[str, str]
    _draws: dict[str, draws.Draws] = field(default_factory=dict)

    def varied(self, seed: int, data_sets: dict[str, DataSet]) -> "Inputs":
        return replace(self, seed=seed, data_sets=self.data_sets | data_sets)

    def _data_key(self, name: str | None) -> object:
        spec = self.data_sets[name] if name else None
        return spec and [name, spec.substance(), spec.size and self.seed, self.checksums.get(spec.file or "")]

    def data(self, name: str) -> pd.DataFrame:
        spec = self.data_sets[name]
        if spec.url and not spec.is_fetched():
            raise NotFetched
        with rooted("data", name):
            return _remembered(_frames, self._data_key(name), lambda: spec.load(name, self.seed)).copy(deep=False)

    def problem(self, name: str) -> Problem:
        model = self.models[name]
        with rooted("models", name):
            key = [model.substance(), model.labels, self._data_key(model.data)]
            return _remembered(_problems, key, lambda: model.bind(self.data(model.data) if model.data else None))

    def problem_of(self, name: str, kind: type[P], wanted: str) -> P:
        if not isinstance(problem := self.problem(name), kind):
            raise UserError(f"this needs a {wanted} model, and '{name}' is a {self.models[name].kind} one", "model")
        return problem

    def draws(self, name: str) -> draws.Draws:
        if name not in self._draws:
            self._draws[name] = draws.load(paths.result("fit", name, "nc"))
        return self._draws[name]

    def study_rows(self, name: str) -> pd.DataFrame:
        shards = [paths.result("shard", shard, "json") for shard in self.studies[name].shards(name)]
        return pd.DataFrame([row for shard in shards for row in json.loads(shard.read_bytes())])

    def check_labels(self, section: str, name: str) -> None:
        if section == "models":
            known = {key for p in self.problem(name).parameters for key in (p.name, p.variable)}
            for key in self.models[name].labels:
                with rooted(section, name):
                    require("parameter", key, sorted(known | set(self.models[name].derived)), "labels", key)
        for key in self.data_sets[name].labels if section == "data" else ():
            if "(" not in key:  # A transformed outcome, such as log(weight), may have a label too.
                with rooted(section, name):
                    require("column", key, self.data(name).columns, "labels", key)

    def parameter_label(self, model: str, name: str) -> str:
        return self.models[model].labels.get(name, literal(abbreviated(name)))

    def column_label(self, data: str | None, name: str) -> str:
        return (self.data_sets[data].labels if data else {}).get(name, literal(name))

    def outcome_label(self, model: str) -> str:
        return self.column_label(self.models[model].data, self.problem(model).outcome)

    def select(self, model: str, wanted: list[str] | None, most: int = 10_000) -> list[str]:
        """Parameters by name, or by the name of their vector. By default, up to `most` scalars, derived ones too."""
        parameters = [*self.problem(model).parameters, *map(draws.Parameter, sorted(self.models[model].derived))]
        if wanted is None:
            scalars = [p.name for p in parameters if p.level is None] or [p.name for p in parameters]
            return scalars if len(scalars) <= most else scalars[: most - 2] + scalars[-2:]
        choices: dict[str, list[str]] = {}
        for parameter in parameters:
            for key in {parameter.name, parameter.name.partition("[")[0]}:
                choices.setdefault(key, []).append(parameter.name)
        for name in wanted:
            require("parameter", name, sorted(choices))
        return [name for key in wanted for name in choices[key]]
