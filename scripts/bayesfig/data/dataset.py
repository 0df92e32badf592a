"""The declaration of a data set."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
from pydantic import Field, TypeAdapter, WrapValidator, field_validator, model_validator

from bayesfig.core import limits
from bayesfig.core.arrays import Generator, generator
from bayesfig.core.errors import UserError
from bayesfig.core.spec import File, Name, Number, Seed, Spec, Text, Texts
from bayesfig.data import download
from bayesfig.data.design import Predictors
from bayesfig.data.people import RStream, Stream, simulate_people
from bayesfig.data.preparation import Preparation
from bayesfig.data.reading import Reading
from bayesfig.data.stray_rows import refuse_stray_rows
from bayesfig.data.table import Table
from bayesfig.stats import distributions
from bayesfig.stats.distributions import DistributionText

PEOPLE = "height_weight"


def _number_or_list(given: Any, _: object) -> Any:
    """A union would report each of its members' complaints, so the one that is meant is chosen first."""
    kind: Any = list[Number] if isinstance(given, list) else Number
    return TypeAdapter(kind, config=Spec.model_config).validate_python(given)


def _name_or_columns(given: Any, _: object) -> Any:
    kind: Any = Predictors if isinstance(given, dict) else Name | None
    return TypeAdapter(kind).validate_python(given)


TrueValue = Annotated[Number | list[Number], WrapValidator(_number_or_list)]


class DataSet(Preparation, Reading):
    """A table, from exactly one of `file`, `url`, `values`, `distribution` and `simulate`."""

    file: File | None = Field(None, description="CSV, TSV, a workbook, Stata or SPSS, relative to the config.")
    url: str | None = Field(None, pattern="^https?://", description="Fetched once into downloads/. Needs `sha256`.")
    sha256: str | None = Field(None, pattern="^[0-9a-f]{64}$", description="The checksum of the file at `url`.")
    values: dict[str, list[Text | None]] | None = Field(None, min_length=1, description="A list for each column.")
    distribution: DistributionText | None = Field(None, description="Draw `size` values from this.")
    column: Text = Field("x", description="The name of the drawn column.")
    simulate: Name | None = Field(
        None, description="A model to draw the outcomes from, or `height_weight` for adults: male, height and weight."
    )
    truth: dict[str, TrueValue] = Field(
        {}, description="For a model: values by parameter or by vector. The others are drawn from their priors."
    )
    predictors: Annotated[Name | Predictors | None, WrapValidator(_name_or_columns)] = Field(
        None,
        description="For a model: a data set, or for each column a distribution, a list, a number or `{levels: 8}`. "
        "Without this or `size`, they are those of the model's own data.",
    )
    outcomes: Texts | None = Field(None, description="For statements: the names to simulate, if that is not evident.")
    male_share: Number = Field(0.5, ge=0, le=1, description="The chance that a simulated adult is male.")
    size: int | None = Field(None, ge=1, le=limits.ROWS, description="Rows to draw or simulate.")
    sample: int | None = Field(None, ge=1, description="Keep this many rows, chosen at random after `filter`.")
    seed: Seed | None = Field(None, description="Its own seed, in place of one made from the root seed.")
    stream: Literal["numpy", "r"] = Field("numpy", description="With `r`, simulate as R does after set.seed(seed).")

    @field_validator("url")
    @classmethod
    def _is_address(cls, url: str | None) -> str | None:
        try:
            urlsplit(url or "")
        except ValueError as error:
            raise UserError(f"this is not a valid address ({error})") from None
        return url

    @model_validator(mode="after")
    def _complete(self) -> Self:
        self.exactly_one("file", "url", "values", "distribution", "simulate")
        if bool(self.url) != bool(self.sha256):
            raise UserError("`url` and `sha256` go together")
        if not self.simulated_by and bool(self.distribution or self.simulate) != bool(self.size):
            raise UserError("`size` goes with `distribution` or `simulate`, and they need it")
        if self.stream == "r" and (self.seed is None or self.simulate != PEOPLE):
            raise UserError("R's stream needs `simulate` and a `seed`, and is only for height_weight", "stream")
        for key in ("truth", "predictors", "outcomes"):
            if getattr(self, key) and not self.simulated_by:
                raise UserError(f"`{key}` goes with `simulate` and the name of a model", key)
        if self.sample and (self.simulate or self.distribution):
            raise UserError("`sample` is for real rows. Give `size` for those that are drawn or simulated", "sample")
        if self.size and isinstance(self.predictors, str):
            raise UserError(f"the rows are those of '{self.predictors}', so leave `size` out", "size")
        if self.values and len({len(column) for column in self.values.values()}) > 1:
            lengths = ", ".join(f"{name} has {len(column)}" for name, column in self.values.items())
            raise UserError(f"the columns differ in length: {lengths}", "values")
        return self

    @property
    def simulated_by(self) -> str | None:
        """The name of the model that makes its outcomes, if one does."""
        if self.simulate == PEOPLE:
            return None
        return self.simulate

    @property
    def is_random(self) -> bool:
        """Whether its rows depend on a seed."""
        return bool(self.simulate or self.distribution or self.sample)

    @property
    def path(self) -> Path | None:
        """The file that the table is read from, if it is not made up on the spot."""
        return self._path_in(Path())

    def _path_in(self, project: Path) -> Path | None:
        if self.url and self.sha256:
            return download.local_path(self.url, self.sha256, project)
        if self.file:
            return Path(self.file)
        return None

    def substance(self) -> dict[str, Any]:
        """Return the part of the declaration that decides the numbers."""
        return self.written(exclude=["labels", "level_labels"])

    def is_fetched(self, project: Path = Path()) -> bool:
        """Return whether the file at `url` has a copy with the declared checksum in a project's folder."""
        path = self._path_in(project)
        return bool(path and self.sha256 and download.is_copy(path, self.sha256))

    def load(self, name: str, root_seed: int, project: Path = Path()) -> Table:
        """Return the prepared table. A download is looked for in the folder `project`.

        Unless it has its own seed, a random table depends on this name and root seed.
        """
        path = self._path_in(project)
        if path is None:
            frame = self._make(generator(root_seed, "data", name))
            table = self.prepare(Table.of(frame, f"data set '{name}'", self.decimal or "."))
        else:
            table = self.prepare(self.read(path))
            refuse_stray_rows(table)
        if self.sample:
            return self._sampled(table, self.sample, generator(root_seed, "data", name))
        return table

    def _sampled(self, table: Table, count: int, rng: Generator) -> Table:
        """Return rows that are drawn without replacement, in the order that they had."""
        if count >= len(table):
            raise UserError(f"there are {len(table):,} rows, and a sample must have fewer", "sample")
        if self.seed is not None:
            rng = generator(self.seed)
        return table.take(np.sort(rng.choice(len(table), count, replace=False)))

    def _make(self, rng: Generator) -> pd.DataFrame:
        if self.values:
            return pd.DataFrame(dict(sorted(self.values.items())), dtype="str")
        assert self.size
        source: Generator | np.random.RandomState = rng
        if self.seed is not None:
            source = np.random.RandomState(self.seed)
        if self.distribution:
            return pd.DataFrame({self.column: distributions.parse(self.distribution).draw(source, self.size)})
        stream: Stream = source
        if self.stream == "r":
            stream = RStream(self.seed or 0)
        return simulate_people(self.size, self.male_share, stream)
