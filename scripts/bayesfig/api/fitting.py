"""Fitting a model in memory."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

from bayesfig.api.arguments import Data, declared, named_tables, naming_the_key
from bayesfig.api.fitted import Fit
from bayesfig.core.errors import UserError
from bayesfig.core.spec import Interval, Seed, Spec
from bayesfig.data.dataset import DataSet
from bayesfig.data.preparation import Preparation
from bayesfig.data.table import Table
from bayesfig.models.base import Model
from bayesfig.models.kinds import AnyModel
from bayesfig.quantities import fitting
from bayesfig.quantities.fit import BoundModel

# The model and its data have no names, so they take those that `bayesfig init` would give them.
MODEL_NAME = "fit"
DATA_NAME = "observations"


class _Settings(Spec):
    """Those top-level keys of a config that apply to one fit."""

    seed: Seed
    interval: Interval


def fit(
    model: Mapping[str, Any],
    data: Data | None = None,
    *,
    seed: int = 1,
    interval: Mapping[str, Any] | None = None,
    data_sets: Mapping[str, Data] | None = None,
    **data_keys: Any,
) -> Fit:
    """Fit a model, and return it with its draws.

    `model` holds a model's config keys. `data` is a data frame, a mapping of names to columns, or the path of a file,
    and any other keywords are a data set's keys, such as `levels` and `missing`. `interval` has the `kind` and `mass`
    of the intervals to report. `data_sets` holds, by name, any other rows that `derived` predicts. A mistake, or a fit
    that does not converge, raises a `UserError`.
    """
    with naming_the_key():
        settings = declared(TypeAdapter(_Settings), {"seed": seed, "interval": interval or {}})
        declaration = _model(model, has_data=data is not None)
        table, labels = _table(data, data_keys, settings.seed)
        tables = named_tables(data_sets or {}, settings.seed)

        problem = declaration.bind(table)
        declaration.check_method(problem)
        bound = BoundModel(MODEL_NAME, declaration, problem, labels, tables=tables)
        bound.derivation.check()
        bound.check_labels()
        rng = fitting.generator_for(declaration, MODEL_NAME, settings.seed)
        draws = fitting.complete_fit(declaration, problem, rng, tables)
        fitted = Fit(MODEL_NAME, declaration, problem, labels, draws, settings.interval, table, settings.seed)
        return replace(fitted, tables=tables, index=_index(data))


def _index(data: Data | None) -> pd.Index | None:
    if data is None or isinstance(data, str | PathLike):
        return None
    return pd.DataFrame(data).index


def _model(given: Mapping[str, Any], *, has_data: bool) -> Model:
    if not isinstance(given, Mapping):
        raise UserError("give the model as a dict of its keys, such as {'kind': 'regression', 'formula': 'y ~ x'}")
    if has_data:
        return declared(TypeAdapter(AnyModel), {**given, "data": DATA_NAME})
    if given.get("data"):
        raise UserError("pass the table itself beside the model, as data=frame", "data")
    return declared(TypeAdapter(AnyModel), given)


def _table(data: Data | None, keys: dict[str, Any], seed: int) -> tuple[Table | None, dict[str, str]]:
    """Return the prepared table, and the labels of its columns."""
    if data is None:
        if keys:
            raise UserError(f"`{next(iter(keys))}` is a key of a data set, and no `data` is given")
        return None, {}
    preparation: Preparation
    if isinstance(data, str | PathLike):
        preparation = declared(TypeAdapter(DataSet), {**keys, "file": data})
        table = preparation.load(DATA_NAME, seed)
    else:
        preparation = declared(TypeAdapter(Preparation), keys)
        table = preparation.prepare(Table.of(pd.DataFrame(data).copy()))
    preparation.check_labels(table)
    return table, preparation.all_labels
