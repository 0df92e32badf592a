"""The part of a regression's `Problem` that predicts at new rows."""

import re
from dataclasses import replace

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError
from bayesfig.data.table import Table
from bayesfig.models.predicting import PredictingProblem
from bayesfig.models.predictors import Predictor, require_columns
from bayesfig.models.regression.forecast import RegressionForecast
from bayesfig.models.regression.observations import KnownColumns
from bayesfig.models.regression.structure import Structure
from bayesfig.models.regression.terms.groups import GroupEffects
from bayesfig.text.labels import literal
from bayesfig.text.language import _


class PredictingRegression(PredictingProblem):
    """`structure` is the model as numbers, and `known` reads its trials, errors and offset."""

    structure: Structure
    known: KnownColumns

    def describe_rows(self) -> None:
        """Set all that a `PredictingProblem` says of the fitted rows and the family."""
        family = self.structure.family
        expressions = self.known.expressions
        sizes = self.structure.observations.size[:, 0]
        self.trials = sizes if "trials" in expressions else None
        self.errors = sizes if "se" in expressions else None
        self.has_offset = "offset" in expressions
        self.has_exposure = self.has_offset and family.offset_is_exposure
        if self.has_exposure:
            self.exposures = np.exp(self.structure.observations.offset[:, 0])
        self.per = self.per_unit("").strip()
        self.group_columns = self._group_columns()
        self.size_columns = self._size_columns()

        self.ordered = family.ordered
        if family.has_levels:
            self.scores = family.scores.tolist()
        self.multiplicative = family.multiplicative
        self.has_bounded_mean = bool(np.isfinite(family.link.bounds).all())
        self.heavy_tailed = family.heavy_tailed
        predicted = {predictor.parameter for predictor in self.structure.predictors}
        self.predicts_spread = not family.has_levels and bool(predicted - {"", family.zero_parameter})

    def per_unit(self, outcome: str) -> str:
        """Return an outcome's label, with the trials or the exposure by which predictions divide it."""
        if self.trials is not None:
            return _("{outcome} per trial", outcome=outcome)
        if not self.has_exposure:
            return outcome
        offset = self.known.expressions["offset"]
        exposure = f"exp({offset.label})"
        if offset.logged:
            exposure = offset.logged.label.replace(" * ", " × ")
        if not offset.columns:
            return _("{outcome} divided by {exposure}", outcome=outcome, exposure=literal(exposure))
        return _("{outcome} per unit of {exposure}", outcome=outcome, exposure=literal(exposure))

    def _group_columns(self) -> list[str]:
        names: list[str] = []
        for predictor in self.structure.predictors:
            for term in predictor.pooled:
                if isinstance(term, GroupEffects):
                    names += term.grouping.columns
        return [name for name in dict.fromkeys(names) if name not in self.predictors]

    def _size_columns(self) -> list[str]:
        sizes = self.known.without("se")
        if not self.has_exposure:
            sizes = sizes.without("offset")
        if not set(sizes.columns).isdisjoint(self.predictors):
            return []
        return sizes.columns

    @property
    def comparable(self) -> Array:
        """The fitted outcomes per trial or per unit of exposure, as (row,)."""
        rows = self.structure.observations
        return (rows.y / self.structure.family.exposure(rows.size, rows.offset))[:, 0]

    @property
    def curve_columns(self) -> dict[str, Predictor]:
        """The predictors, and the columns of an offset that is no exposure."""
        columns = dict(self.predictors)
        for name in self._plain_offset.columns:
            columns.setdefault(name, Predictor(name, self.table, self.table.kind(name) == "text", self.weights))
        return columns

    @property
    def known_columns(self) -> list[str]:
        """The columns that give trials and offsets."""
        return self.known.without("se").columns

    def at(self, table: Table, *, original_scale: bool = False) -> RegressionForecast:
        """Return the regression at a table's rows. Only a new observation needs their standard errors."""
        known = self._given(table)
        lacking = None
        try:
            rows = self._at_rows(table, known)
        except UserError as error:
            lacking = error
            rows = self._at_rows(table, known.without("se"))
        undo = self.transform if original_scale else None
        return RegressionForecast(self.outcome, rows, undo, self.trials is not None, self.errors is not None, lacking)

    def along(self, table: Table, *, original_scale: bool = False) -> RegressionForecast:
        """Return the regression at the points of a curve."""
        rows = self._at_rows(table, self._plain_offset)
        fitted = self.structure.observations
        typical = replace(rows.observations, size=np.full((len(table), 1), self.median_of(fitted.size[:, 0])))
        if self.has_exposure:
            typical = replace(typical, offset=typical.offset + self.median_of(fitted.offset[:, 0]))
        undo = self.transform if original_scale else None
        return RegressionForecast(self.outcome, rows, undo, False, self.errors is not None, typical=typical)

    def basis(self, table: Table) -> Array:
        """Return the fixed columns of every formula, as (row, column)."""
        return np.hstack([predictor.fixed.at(table).matrix for predictor in self.structure.predictors])

    def is_logged(self, column: str) -> bool:
        """Return whether the formula has the log of a column."""
        return any(re.search(r"\blog(2|10)?\(", term) for term in self._terms_with(column))

    def interact(self, one: str, other: str) -> bool:
        """Return whether the formula has an interaction of two predictors."""
        return any(":" in term for term in self._terms_with(one) & self._terms_with(other))

    def _terms_with(self, column: str) -> set[str]:
        """Return the labels of the fixed terms that read a column."""
        whole_name = re.compile(rf"(?<![\w.]){re.escape(column)}(?![\w.])")
        return {term for term in self.structure.fixed.terms if whole_name.search(term)}

    @property
    def _plain_offset(self) -> KnownColumns:
        """The model's offset, unless it is an exposure that the outcome is divided by."""
        offset = self.known.without("trials", "se")
        if self.has_exposure:
            return offset.without("offset")
        return offset

    def _given(self, table: Table) -> KnownColumns:
        """Return the model's trials, errors and offset, less those that the table leaves out and that have a unit."""
        optional = ["trials"]
        if self.has_exposure:
            optional.append("offset")
        known = self.known
        for key, expression in self.known.expressions.items():
            if key in optional and expression.columns and set(expression.columns).isdisjoint(table.names):
                known = known.without(key)
        return known

    def _at_rows(self, table: Table, known: KnownColumns) -> Structure:
        """Return the regression at the table's rows, with the trials, errors and offsets that `known` reads there."""
        require_columns(table, [*self.predictors, *known.columns])
        return self.structure.at(table, known.read(table))
