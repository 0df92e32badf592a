"""The groups that a figure is about, in any kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.models.predicting import PredictingProblem
from bayesfig.models.predictors import Predictor
from bayesfig.models.regression.terms.grouping import Grouping, is_constant_within
from bayesfig.quantities.fit import BoundModel


@dataclass(frozen=True, eq=False)
class Groups(ABC):
    """The fitted rows, divided by the levels of some columns."""

    problem: PredictingProblem

    @property
    @abstractmethod
    def grouping(self) -> Grouping:
        """The groups."""

    @property
    @abstractmethod
    def members(self) -> Array:
        """The index of each row's group, as (row,)."""

    @property
    def sloped(self) -> Collection[str]:
        """The predictors that are known to have a slope for each group."""
        return ()

    @property
    def have_population(self) -> bool:
        """Whether the model takes them for a sample, so that there is a line for the population."""
        return True

    @cached_property
    def first_rows(self) -> Array:
        """The position of each group's first row, as (level,)."""
        return np.unique(self.members, return_index=True)[1]

    @cached_property
    def sizes(self) -> Array:
        """The number of observations, or of trials, in each group, as (level,)."""
        counts = np.ones(self.problem.rows)
        if self.problem.trials is not None:
            counts = self.problem.trials
        if self.problem.weights is not None:
            counts = counts * self.problem.weights
        return np.bincount(self.members, counts).astype(int)

    @cached_property
    def within(self) -> dict[str, Predictor]:
        """The model's predictors that vary within some group."""
        predictors = self.problem.predictors
        return {name: each for name, each in predictors.items() if not self.is_constant(each.values)}

    def is_constant(self, column: Array) -> bool:
        """Return whether a column, which is (row,), has one value in each group."""
        return is_constant_within(self.members, column)

    def label(self, model: BoundModel) -> str:
        """Return the label of what the groups are, such as "school"."""
        return ":".join(map(model.column_label, self.grouping.columns))

    def names(self, model: BoundModel, levels: Array) -> list[str]:
        """Return a label for each of these groups. A bare number says what it numbers, as "school 12"."""
        names = [
            model.display_names.group(":".join(self.grouping.columns), self.grouping.levels[level]) for level in levels
        ]
        if all(name.isdigit() for name in names):
            return [f"{self.label(model)} {name}" for name in names]
        return names
