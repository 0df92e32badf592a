"""What a model offers if it can predict its outcome at any rows. Derived quantities and figures ask for no more."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Literal, Self

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError, require
from bayesfig.data.table import Table
from bayesfig.models.base import Problem
from bayesfig.models.predictors import Predictor
from bayesfig.text.language import _

# "typical" is the group whose own effect is zero. Through a log or logit link, it is not the average group.
Group = Literal["average", "typical"]

# What a message calls the models that have all this.
PREDICTING = "regression or statements"

# difflib's similarity from which two names are taken for one: a slip of one letter in five.
NEARLY_THE_SAME = 0.8


class Forecast(ABC):
    """A model at some rows. `values` is (draw, parameter), and results are (draw, row).

    A row that names a fitted group gets that group's own values. Any other row is in an unknown group: its expected
    outcome is the average over groups, and its new observation comes from a new group.
    """

    @abstractmethod
    def expected(self, values: Array, group: Group = "average") -> Array:
        """Return the expected outcome."""

    @abstractmethod
    def median(self, values: Array) -> Array:
        """Return the median of a continuous outcome, with any unknown group a typical one."""

    @abstractmethod
    def probabilities(self, values: Array, group: Group = "average") -> Array:
        """Return the probability of each of the problem's `categories`, as (draw, row, category)."""

    @abstractmethod
    def simulated(self, values: Array, rng: Generator) -> Array:
        """Return a new observation, which is never censored. Rows that name the same new group share its values."""


class PredictingProblem(Problem):
    """A model of an outcome given other columns. `table` holds the rows that are fitted."""

    table: Table
    row_numbers: Array
    predictors: dict[str, Predictor]
    groupings: Sequence[str] = ()  # the names of the kinds of group whose values are pooled
    group_columns: Sequence[str] = ()  # those that only name groups: a row without them is averaged over the groups
    size_columns: Sequence[str] = ()  # of trials or an exposure: a row without them has one trial, or one unit
    is_computed = False  # whether the outcome is anything but a column or a `transform` of one

    trials: Array | None = None  # (row,), if the outcome counts successes
    errors: Array | None = None  # (row,), if the outcome's standard errors are known
    exposures: Array | None = None  # (row,), if the mean is proportional to them
    per = ""  # what the outcome is divided by to compare rows, in words such as "per trial"
    has_offset = False

    ordered = False  # whether the `categories` have an order
    multiplicative = False  # whether the mean is positive, and may span many powers of ten
    has_bounded_mean = False
    heavy_tailed = False
    predicts_spread = False  # whether a predictor changes the spread, which no line of the mean could show

    def per_unit(self, outcome: str) -> str:
        """Return an outcome's label, with what predictions divide it by."""
        if self.per:
            return _("{outcome} per trial", outcome=outcome)
        return outcome

    @property
    def undoes_to_median(self) -> bool:
        """Whether the expected outcome on the original scale is y's median, and not its mean."""
        return self.transform is not None and (self.heavy_tailed or self.errors is not None)

    @abstractmethod
    def at(self, table: Table, *, original_scale: bool = False) -> Forecast:
        """Return the model at a table's rows. With `original_scale`, it predicts y for an outcome such as log(y)."""

    def refuse_misspelt_groups(self, table: Table) -> None:
        """Refuse new rows that lack a grouping's column but have one that is spelt almost like it.

        Without the column, their predictions would silently be averages over the groups.
        """
        strangers = {name.casefold(): name for name in table.names if name not in self.table.names}
        for grouping in self.groupings:
            for column in set(grouping.split(":")) - set(table.names):
                for match in get_close_matches(column.casefold(), strangers, n=1, cutoff=NEARLY_THE_SAME):
                    raise UserError(
                        f"the new rows have the column '{strangers[match]}', but the model's is '{column}'. Rename it, "
                        "or leave it out to average over the groups"
                    )

    @abstractmethod
    def along(self, table: Table, *, original_scale: bool = False) -> Forecast:
        """Return the model at the points of a curve, which have the `curve_columns` and any groups.

        It predicts on the scale of `comparable`, and simulates with the data's median trials, error or exposure.
        """

    @abstractmethod
    def expected(self, values: Array, rows: Array) -> Array:
        """Return the mean outcome of these fitted rows, in their own groups and per trial, as (draw, row)."""

    @abstractmethod
    def densities(self, values: Array, rows: Array, outcomes: Array) -> Array:
        """Return the density of each of these outcomes in these fitted rows, as (draw, row, outcome)."""

    @abstractmethod
    def basis(self, table: Table) -> Array:
        """Return functions of a table's rows as (row, function). Where they are all smooth, so is the mean."""

    @abstractmethod
    def is_logged(self, column: str) -> bool:
        """Return whether the model reads the log of a column."""

    def interact(self, one: str, other: str) -> bool:
        """Return whether the model has a term for how two predictors act together."""
        return False

    def about(self, outcome: str | None) -> Self:
        """Return the same problem with another of its outcomes as the one that is predicted, if one is named."""
        if outcome is not None:
            require("outcome", outcome, [self.outcome], "outcome")
        return self

    def expanded(self) -> Self:
        """Return the same problem with each row repeated as often as it occurs, and no weights."""
        return self

    @property
    @abstractmethod
    def known_columns(self) -> list[str]:
        """The columns that give trials and offsets."""

    @property
    def curve_columns(self) -> dict[str, Predictor]:
        """The columns that every point of a curve needs."""
        return self.predictors

    @property
    def comparable(self) -> Array:
        """The fitted outcomes per trial or per unit of exposure, as (row,). `per` says which."""
        assert self.observed is not None
        if self.trials is None:
            return self.observed
        return self.observed / np.maximum(self.trials, 1)

    @property
    def rows_differ(self) -> bool:
        """Whether rows with the same predictors can have different distributions."""
        return bool(self.groupings) or self.has_offset or self.trials is not None or self.errors is not None

    @property
    def made_up_values(self) -> Array:
        """A parameter vector, as (1, parameter), with which to try a prediction before there are draws."""
        # Small increasing values suit every kind of parameter: sds, correlations, chances and thresholds.
        return np.linspace(0.01, 0.1, len(self.parameters))[None]

    def median_of(self, column: Array) -> float:
        """Return the lower median of a (row,) column of the fitted rows."""
        return float(np.quantile(column, 0.5, method="inverted_cdf", weights=self.weights))
