"""Cells that come with a type, from a workbook or a data frame. Their numbers are never parsed again."""

import datetime
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd
from python_calamine import CellError

from bayesfig.core.arrays import Array
from bayesfig.data.numerals import EXACT_WHOLE


class Cells(NamedTuple):
    """A column as its source holds it. The fields are those of a `Column`."""

    written: pd.Series | None
    stored: Array | None = None
    order: tuple[str, ...] | None = None


def distinct_names(header: Iterable[str]) -> list[str]:
    """Return a name for each column. One that has none is named by its position, and a repeat is numbered."""
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, written in enumerate(header, 1):
        first = written or f"column {position}"
        name = first
        while name in names:
            repeats[first] += 1
            name = f"{first} ({repeats[first] + 1})"
        names[name] = None
    return list(names)


def text_of(value: object) -> str:
    """Return a cell as a spreadsheet would show it, with dates in ISO 8601."""
    if isinstance(value, str):
        return normalize("NFC", value).strip()
    if isinstance(value, float):
        return str(value).removesuffix(".0").replace("nan", "")
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, CellError):
        return value.value
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, datetime.datetime):
        return str(value.replace(tzinfo=None)).removesuffix(" 00:00:00")
    return str(value)


def _number_of(value: object) -> float:
    if isinstance(value, float | np.floating | Decimal):
        return float(value)
    if isinstance(value, int | np.integer) and not isinstance(value, bool) and abs(int(value)) < EXACT_WHOLE:
        return float(value)
    return np.nan


def from_values(values: list) -> Cells:
    """Return cells of any mixture of types."""
    stored = np.array([_number_of(value) for value in values], float)
    if all(type(value) is float for value in values):
        return Cells(None, stored)
    written = pd.Series([text_of(value) for value in values], dtype="str")
    if np.isnan(stored).all():
        return Cells(written)
    return Cells(written, stored)


def _from_categorical(series: pd.Series) -> Cells:
    names = [text_of(category) for category in series.cat.categories]
    numbers = [_number_of(category) for category in series.cat.categories]
    codes = series.cat.codes.to_numpy()  # A gap has the code -1, which picks the entry that is added last.
    written = pd.Series([*names, ""], dtype="str").iloc[codes].reset_index(drop=True)
    order = tuple(name for name in dict.fromkeys(names) if name)
    return Cells(written, np.array([*numbers, np.nan])[codes], order)


def _from_numbers(series: pd.Series) -> Cells:
    stored = series.to_numpy(float, na_value=np.nan, copy=True)
    if series.dtype.kind in "iu" and np.any(np.abs(stored) >= EXACT_WHOLE):
        return from_values(series.tolist())
    if series.dtype.kind == "f" and series.dtype.itemsize < 8:
        # By way of its shortest text, a single-precision 0.1 is 0.1 and not 0.10000000149.
        stored = stored.astype(np.float32).astype(str).astype(float)
    return Cells(None, stored)


def from_series(series: pd.Series) -> Cells:
    """Return the cells of a data frame's column, of any type. They share no changeable memory with it."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        return _from_categorical(series)
    if isinstance(series.dtype, pd.SparseDtype):
        return from_series(series.sparse.to_dense())
    if series.dtype.kind in "iuf":
        return _from_numbers(series)
    if isinstance(series.dtype, pd.StringDtype):
        return Cells(series.astype("str").fillna("").str.strip().reset_index(drop=True))
    if series.dtype.kind in "bM" or pd.api.types.infer_dtype(series) == "string":
        return Cells(_from_categorical(series.astype("category")).written)
    return from_values(series.tolist())
