"""Python arguments as declarations. The config's keys and rules apply, and a mistake names its key."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike, fspath
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from bayesfig.core.errors import UserError, within
from bayesfig.core.validation import first_mistake
from bayesfig.data.dataset import DataSet
from bayesfig.data.table import Table

T = TypeVar("T")
Data: TypeAlias = pd.DataFrame | Mapping[str, Any] | str | PathLike[str]


def declared(kind: TypeAdapter[T], given: Mapping[str, Any]) -> T:
    """Return the declaration that these keys and values make."""
    try:
        return kind.validate_python(_as_in_yaml(given))
    except ValidationError as error:
        raise first_mistake(error) from None


def named_tables(data_sets: Mapping[str, Data], seed: int) -> dict[str, Table]:
    """Return a table for each data frame, mapping of columns, or path of a file."""
    tables = {}
    for name, data in data_sets.items():
        with within("data_sets", name):
            if isinstance(data, str | PathLike):
                tables[name] = declared(TypeAdapter(DataSet), {"file": data}).load(name, seed)
            else:
                tables[name] = Table.of(pd.DataFrame(data).copy(), origin=name)
    return tables


@contextmanager
def naming_the_key() -> Iterator[None]:
    """Put the key at the start of a mistake's message, where a build would put the line of the config."""
    try:
        yield
    except UserError as error:
        if error.place:
            key = ".".join(map(str, error.place))
            error.args = (f"{key}: {error}",)
            error.place = ()
        raise


def _as_in_yaml(value: Any) -> Any:
    """Return a value made of the plain types that YAML would give: lists for tuples and arrays, and so on."""
    if isinstance(value, Mapping):
        return {key: _as_in_yaml(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray | pd.Series | pd.Index):
        return [_as_in_yaml(item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, PathLike):
        return fspath(value)
    return value
