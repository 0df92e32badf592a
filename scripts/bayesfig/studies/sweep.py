"""One model under a range of priors, sample sizes or seeds."""

import re
from dataclasses import replace
from math import prod
from typing import Annotated, Any, ClassVar, Literal, TypeVar

import numpy as np
from pydantic import Field, ValidationError

from bayesfig.core import limits
from bayesfig.core.arrays import Generator, generator
from bayesfig.core.errors import UserError, within
from bayesfig.core.spec import Spec
from bayesfig.core.validation import first_mistake
from bayesfig.data.table import Table
from bayesfig.models.statements import syntax
from bayesfig.quantities.fit import BoundModel
from bayesfig.quantities.fitting import fit
from bayesfig.quantities.workspace import Workspace
from bayesfig.studies.base import Row, Study
from bayesfig.text.labels import Label, literal
from bayesfig.text.language import N_, _
from bayesfig.text.numbers import localised_text

S = TypeVar("S", bound=Spec)
Point = dict[str, Any]  # one value for each key that varies

# Unless they are named, this many parameters are reported: a page of panels.
MOST_PARAMETERS = 12
# Of a longer list of values, only the first and the last are checked before the sweep runs.
MOST_CHECKED = 50
# The keys that are the sweep's own, with the least value of each.
OWN_KEYS = {"seed": 0, "rows": 1}
KEY_LABELS = {
    "seed": N_("Seed"),
    "rows": N_("Rows"),
    "data.size": N_("Sample size"),
    "data.seed": N_("Seed"),
    "data.filter": N_("Filter"),
    "prior": N_("Prior"),
    "formula": N_("Formula"),
    "family": N_("Family"),
    "link": N_("Link"),
    "method": N_("Method"),
    "points": N_("Grid points"),
    "draws": N_("Draws"),
    "successes": N_("Successes"),
    "trials": N_("Trials"),
    "noise": N_("Noise"),
}
# The keys that would change which files are read or what the results are called, with what to do instead.
FIXED_KEYS = {
    "data": "only the keys of the model's own data set can vary, as `data.size`",
    "file": "a sweep reads one Python file; put each function in it, and vary `function`",
    "parameter": "the name of a parameter cannot vary",
}


class Sweep(Study):
    """Fits every combination of the values in `vary`."""

    kind: Literal["sweep"]
    vary: dict[str, Annotated[list[int | float | str], Field(min_length=1)]] = Field(
        min_length=1,
        description="Lists by key: any of the model's (`prior`, `priors.sigma`), the right side of a statement "
        "(`statements.tau`), any of its data set's (`data.size`), `rows` to use only the first rows, "
        "or the root `seed`.",
    )

    labels: dict[str, Label] = Field({}, description="Labels by varied key.")

    figure_kind: ClassVar[str] = "sweep"
    table_kind: ClassVar[str] = "sweep"
    uses_interval: ClassVar[bool] = True

    @property
    def tasks(self) -> int:
        """The number of combinations."""
        return prod(len(values) for values in self.vary.values())

    def key_label(self, key: str, model: BoundModel) -> str:
        """Return the label that the config gives a varied key, or else the key in words."""
        if key in self.labels:
            return self.labels[key]
        section, _dot, name = key.partition(".")
        if section == "priors" and name:
            return _("Prior of {parameter}", parameter=model.parameter_label(name))
        if key.startswith("data.truth."):
            return _("True {parameter}", parameter=model.parameter_label(key.removeprefix("data.truth.")))
        if key in KEY_LABELS:
            return _(KEY_LABELS[key])
        return literal(re.sub("[._]", " ", key.removeprefix("data.")))

    def is_numeric(self, key: str) -> bool:
        """Whether a key's values are amounts, to be placed along an axis. Seeds are only labels."""
        values = self.vary[key]
        has_words = any(isinstance(value, str) for value in values)
        return key != "seed" and len(set(values)) > 1 and not has_words

    def names(self, workspace: Workspace) -> list[str]:
        """Return the names of the parameters that it reports."""
        with within("parameters"):
            return workspace.model(self.model).select(self.parameters, MOST_PARAMETERS)

    def point(self, task: int) -> Point:
        """Return the combination with this number. The keys are in alphabetical order, and the last varies fastest."""
        keys = sorted(self.vary)
        indices = np.unravel_index(task, [len(self.vary[key]) for key in keys])
        return {key: self.vary[key][index] for key, index in zip(keys, indices, strict=True)}

    def check(self, workspace: Workspace) -> None:
        """Try each value with the first of the others. To try every combination could take as long as the fits."""
        limits.enforce(self.tasks, limits.FITS, "fits", "vary")
        self.names(workspace)
        for key in self.vary:
            if key in FIXED_KEYS:
                raise UserError(FIXED_KEYS[key], "vary", key)
        for key, values in self.vary.items():
            indices = list(range(len(values)))
            if len(values) > MOST_CHECKED:
                indices = [indices[0], indices[-1]]
            for index in indices:
                try:
                    self._bind(self.point(0) | {key: values[index]}, workspace)
                except UserError as error:
                    raise UserError(str(error), "vary", key, index) from None

    def run(self, name: str, task: int, workspace: Workspace) -> list[Row]:
        """Fit one combination, and return a row for each reported parameter that it has."""
        point = self.point(task)
        try:
            return self._summarise(point, workspace, generator(workspace.seed, "sweep", name, repr(point)))
        except UserError as error:
            settings = ", ".join(f"{key} = {value}" for key, value in point.items())
            raise UserError(f"at {settings}: {error}") from None

    def _summarise(self, point: Point, workspace: Workspace, rng: Generator) -> list[Row]:
        bound = self._bind(point, workspace)
        draws = fit(bound.model, bound.problem, rng, bound.tables)
        rows = []
        for name in self._reported(bound, workspace):
            marginal = draws.marginal(name)
            row = point | {"parameter": name} | marginal.summary(workspace.interval)
            row["interval"] = workspace.interval.label
            row["pieces"] = marginal.interval(workspace.interval).written
            row["rows_dropped"] = bound.problem.rows_dropped
            row["ess_bulk"] = marginal.ess
            row["note"] = marginal.note
            rows.append(row)
        return rows

    def _reported(self, bound: BoundModel, workspace: Workspace) -> list[str]:
        """Return the reported names that this version of the model has. A prior may fix one, or a formula omit it."""
        available = {parameter.name for parameter in bound.parameters}
        return [name for name in self.names(workspace) if name in available]

    def _bind(self, point: Point, workspace: Workspace) -> BoundModel:
        """Return the model with its data, as they are at one combination."""
        model_changes = {}
        data_changes = {}
        for key, value in point.items():
            if key in OWN_KEYS:
                _require_whole(key, value)
            elif key.startswith("data."):
                data_changes[key.removeprefix("data.")] = value
            else:
                model_changes[key] = value

        model = _changed(workspace.models[self.model], model_changes)
        if model.data:
            problem = model.bind(_data_at(point, model.data, data_changes, workspace))
        elif data_changes or "rows" in point:
            raise UserError(f"'{self.model}' has no data set, so its data cannot vary")
        else:
            problem = model.bind(None)
        bound = replace(workspace.model(self.model), model=model, problem=problem)
        bound.derivation.check()
        if not self._reported(bound, workspace):
            raise UserError(f"the model then has none of the parameters to report: {', '.join(self.names(workspace))}")
        return bound


def _require_whole(key: str, value: object) -> None:
    if not isinstance(value, int) or value < OWN_KEYS[key]:
        raise UserError(f"{key} must be a whole number from {OWN_KEYS[key]} up, not {value}")


def _data_at(point: Point, name: str, changes: dict[str, Any], workspace: Workspace) -> Table:
    """Return the data set with this name as it is at one combination, given the changes to its own keys."""
    declared = workspace.data_sets[name]
    changed = _changed(declared, changes)
    if changed.path != declared.path:
        raise UserError("a sweep reads one file; to vary the rows, vary `data.filter`")
    seed = point.get("seed", workspace.seed)
    table = workspace.varied(seed, {name: changed}).data(name)
    rows = point.get("rows", len(table))
    if rows > len(table):
        raise UserError(f"the data have only {len(table):,} rows")
    return table.take(slice(rows))


def _changed(spec: S, changes: dict[str, Any]) -> S:
    """Return a declaration with new values for some keys. A key such as `priors.sigma` reaches one level down."""
    written = spec.written()
    for key, value in changes.items():
        outer, _, inner = key.partition(".")
        if not inner:
            written[outer] = value
        elif outer == "statements" and outer in written:
            written[outer] = syntax.with_right_side(written[outer], inner, str(value))
        elif isinstance(written.get(outer, {}), dict):
            written[outer] = written.get(outer, {}) | {inner: value}
        else:
            raise UserError(f"`{outer}` has no keys of its own; vary it as a whole")
    try:
        return type(spec).model_validate(written)
    except ValidationError as error:
        raise UserError(str(first_mistake(error))) from None


def setting_label(setting: object) -> str:
    """Return the label of one value of a varied key, such as a number or a prior."""
    return localised_text(literal(setting))
