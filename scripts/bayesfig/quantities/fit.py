"""A model bound to its data, before and after it is fitted. Steps, figures, tables and notebooks all use these."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import nan
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from bayesfig.core.errors import UserError, require, unknown, within
from bayesfig.core.spec import Interval
from bayesfig.data.table import Table
from bayesfig.models.base import Model, Problem, prior_text
from bayesfig.models.notation import Node
from bayesfig.models.predicting import PREDICTING, PredictingProblem
from bayesfig.models.regression.problem import RegressionProblem
from bayesfig.quantities.derived import Derivation
from bayesfig.quantities.derived.definition import QuantitySet
from bayesfig.quantities.scales import Scale, scales_of
from bayesfig.stats.draws import DIAGNOSTICS, Draws, Parameter
from bayesfig.stats.summaries import effects
from bayesfig.text.labels import as_label, literal, series
from bayesfig.text.language import _
from bayesfig.text.names import Names

P = TypeVar("P", bound=Problem)
# What stands between the quotation marks of any of our languages. An apostrophe within a word opens nothing.
QUOTED = re.compile(r"(?<!\w)(['“„«])(.+?)(['”“»])(?!\w)")


@dataclass(frozen=True, eq=False)
class BoundModel:
    """A named model with its data: all that is known of it before it is fitted.

    `tables` holds the other data sets whose rows it predicts, by name. If a model simulated its data, `truth` holds
    that model's parameters.
    """

    name: str
    model: Model
    problem: Problem
    column_labels: dict[str, str]
    tables: Mapping[str, Table] = field(default_factory=dict, kw_only=True)
    truth: Mapping[str, float] = field(default_factory=dict, kw_only=True)

    def problem_as(self, kind: type[P], wanted: str) -> P:
        """Return the problem if it is of this class, and otherwise say that a `wanted` model is needed."""
        if not isinstance(self.problem, kind):
            raise UserError(f"this needs a {wanted} model, and '{self.name}' is a {self.model.kind} one", "model")
        return self.problem

    @property
    def predicting(self) -> PredictingProblem:
        """The problem, which must be one that can predict at any rows."""
        if not isinstance(self.problem, PredictingProblem):
            raise UserError(f"this needs a {PREDICTING} model, and '{self.name}' is a {self.model.kind} one", "model")
        return self.problem

    def about(self, outcome: str | None) -> Self:
        """Return the model with this outcome, or this quantity such as `mu`, as the one that it predicts."""
        if outcome is None:
            return self
        return replace(self, problem=self.predicting.about(outcome))

    @cached_property
    def derivation(self) -> Derivation:
        """Its derived quantities."""
        return Derivation(self.model, self.problem, self.tables)

    @property
    def parameters(self) -> list[Parameter]:
        """The fitted parameters, and then the derived quantities, in the order in which any were declared."""
        positions = {name: position for position, name in enumerate(self.model.declared_parameters)}
        fitted = sorted(self.problem.parameters, key=lambda parameter: positions.get(parameter.variable, 0))
        return [*fitted, *self.derivation.parameters]

    @cached_property
    def scales(self) -> dict[str, Scale]:
        """The scale of each of a regression's quantities, by name. Those of other models are unknown."""
        if not isinstance(self.problem, RegressionProblem):
            return {}
        return scales_of(self.problem, self.derivation)

    def select(self, wanted: list[str] | None, most: int = 10_000) -> list[str]:
        """Return the names of the `wanted` parameters, where a vector's name stands for all of its members.

        With none wanted, up to `most` of the scalars and an ordinal model's thresholds are chosen.
        """
        if wanted is None:
            return self._default_selection(most)
        members: dict[str, list[str]] = {}
        for parameter in self.parameters:
            vector = parameter.name.partition("[")[0]
            for key in {parameter.name, vector}:
                members.setdefault(key, []).append(parameter.name)
        selected = []
        for key in wanted:
            if key not in members:
                raise UserError(unknown("parameter", key, sorted(members)))
            selected += members[key]
        return selected

    def select_one(self, wanted: str | None) -> str:
        """Return the name of the `wanted` scalar, or else of the model's only one."""
        if wanted is None:
            scalars = [parameter.name for parameter in self.parameters if parameter.level is None]
            if len(scalars) != 1:
                raise UserError(f"name one `parameter`, such as '{self.parameters[0].name}'", "parameter")
            return scalars[0]
        with within("parameter"):
            members = self.select([wanted])
            if members != [wanted]:
                raise UserError(f"name one parameter, such as '{members[0]}', not a vector")
        return wanted

    def _default_selection(self, most: int) -> list[str]:
        # A vector whose members have a stated prior, as thresholds do, is part of the result like any scalar.
        names = [each.name for each in self.parameters if each.level is None or each.name in self.problem.priors]
        if not names:
            names = [parameter.name for parameter in self.parameters]
        if len(names) <= most:
            return names
        # The last two are usually scales, which say more than two further coefficients would.
        return names[: most - 2] + names[-2:]

    @cached_property
    def display_names(self) -> Names:
        """What a reader calls its columns, their levels and its coefficients."""
        return self.problem.display_names(Names(self.column_labels, self.model.labels))

    def notation(self) -> Node:
        """Return the model as a tree, with the config's labels in its meanings."""
        return self.problem.labelled_notation(self.display_names)

    def parameter_label(self, name: str) -> str:
        """Return the label that the config gives this parameter, or else one that says by itself what it is."""
        label = self.member_label(name)
        if name in self.model.labels:
            return label
        if name in self.derivation.set_of:
            return _("{quantity} for {member}", quantity=self.set_label(name), member=label)
        # A column's label alone would pass a slope off as the column, in the column's units.
        is_slope = isinstance(self.problem, RegressionProblem) and name in self.problem.slopes
        if is_slope and self.display_names.is_labelled_number(name):
            return _("Slope on {predictor}", predictor=label)
        return label

    def member_label(self, name: str, as_ratio: bool = False) -> str:
        """Return a parameter's label, less what its set's label says. A contrast says what it is compared to."""
        labels = self.model.labels
        if name in labels:
            return as_label(labels[name])
        if name in self.derivation.set_of:
            return self.derivation.set_of[name].label(name, self.display_names)
        vector, bracket, level = name.removesuffix("]").partition("[")
        if bracket:
            level = self.problem.level_label(vector, level, self.display_names)
            if vector in labels:
                return f"{as_label(labels[vector])}, {level}"
            if symbol := self.problem.symbol_label(vector):
                return f"{symbol}[{level}]"
        return self.problem.symbol_label(name) or self.problem.spelt_out(name, self.display_names, as_ratio)

    def with_labels(self, note: str) -> str:
        """Return the label of a note on the fit, with a reader's name for each parameter, column or outcome in it."""
        problem = self.problem
        parameters = set(problem.names)

        def labelled(quoted: str) -> str:
            name = quoted.replace(r"\$", "$")
            if name in parameters:
                return self.member_label(name)
            if name in (problem.success, problem.failure):
                return self.level_label(problem.outcome_column, name)
            if name in self.column_labels:
                return self.column_label(name)
            return quoted

        return QUOTED.sub(lambda found: found[1] + labelled(found[2]) + found[3], literal(note))

    def set_label(self, name: str) -> str:
        """Return the label of the declared set that a quantity is a member of, or nothing if it is in none."""
        if name not in self.derivation.set_of:
            return ""
        quantities = self.derivation.set_of[name]
        variable = quantities.parameters[0].variable
        if variable in self.model.labels:
            return as_label(self.model.labels[variable])
        label = self.about(quantities.outcome)._set_heading(quantities)
        if quantities.conditions:
            settings = series(part.label(self.display_names) for part in quantities.conditions)
            label = _("{subject} at {settings}", subject=label, settings=settings)
        return label

    def _set_heading(self, quantities: QuantitySet) -> str:
        """Return what a set's members are. It says so if they are medians, where a reader would expect means."""
        label = self._predicted_label(quantities)
        if quantities.original_scale and not quantities.of_data and self.predicting.undoes_to_median:
            label = _("median {outcome}", outcome=label)
            return _(quantities.heading_of_medians or quantities.heading, outcome=label)
        return _(quantities.heading, outcome=label)

    def _predicted_label(self, quantities: QuantitySet) -> str:
        """Return the label of the outcome, as a set predicts it."""
        label = self.mean_label
        if quantities.categories:
            label = _("probability")
        elif quantities.original_scale:
            label = self.own_scale_label
        elif quantities.of_data:
            label = self.outcome_label
        if quantities.per:
            return self.predicting.per_unit(label)
        return label

    def column_label(self, name: str) -> str:
        """Return the label that the data set gives this column, or else its name."""
        return self.display_names.column(name)

    def level_label(self, column: str, level: object) -> str:
        """Return the label that the data set gives this level of a column, or else the level itself."""
        return self.display_names.level(column, level)

    @property
    def outcome_label(self) -> str:
        """The label of what the model observes. Of two outcomes, it names the one that counts."""
        return self.problem.outcome_label(self.display_names)

    @property
    def own_scale_label(self) -> str:
        """The label of the outcome before any transformation that can be undone: that of y, for log(y)."""
        if self.problem.transform:
            return self.column_label(self.problem.transform.label)
        return self.outcome_label

    @property
    def mean_label(self) -> str:
        """The label of the expected outcome, which is a probability where there are two outcomes."""
        if self.problem.binary:
            return f"P({self.outcome_label})"
        return self.outcome_label

    def check_labels(self) -> None:
        """Refuse a label for a parameter that the model does not have."""
        known = {parameter.name for parameter in self.parameters}
        known |= {parameter.variable for parameter in self.parameters}
        known.update(self.problem.own_levels)
        for key in self.model.labels:
            require("parameter", key, sorted(known), "labels", key)


@dataclass(frozen=True, eq=False)
class FittedModel(BoundModel):
    """A bound model with its posterior draws, and the kind of interval that summarises them."""

    draws: Draws
    interval: Interval

    def summary(self) -> pd.DataFrame:
        """Return a row for each parameter: its centres, spread, interval, diagnostics and prior."""
        draws = self.draws
        names = np.array(list(draws), object)
        thinned = draws.thinned_effects
        numbers = effects.summarise(draws.values, thinned, self.interval)
        of_effects = pd.DataFrame(numbers, names[thinned], effects.COLUMNS)
        of_effects["pieces"] = [f"[{lower:.8g}, {upper:.8g}]" for lower, upper in numbers[:, -2:].tolist()]
        of_effects["note"] = ""
        found = pd.DataFrame(self.summary_rows.values(), list(self.summary_rows))
        if thinned.size:
            found = pd.concat([found, of_effects]).loc[names]

        summary = found[effects.COLUMNS].rename_axis("parameter")
        diagnostics = [draws.diagnostics.get(name, {}) for name in names]
        for key in DIAGNOSTICS:
            summary[key] = [entry.get(key, nan) for entry in diagnostics]
        summary["interval"] = self.interval.label
        summary["pieces"] = found["pieces"]
        summary["prior"] = [prior_text(draws.about["priors"], name) for name in names]
        for key in ("method", "rows_used", "rows_dropped"):
            summary[key] = draws.about[key]
        summary["note"] = found["note"]
        return summary

    @cached_property
    def summary_rows(self) -> dict[str, dict[str, object]]:
        """The statistics of each parameter but the thinned effects, which know the places that they are printed to."""
        names = np.delete(np.array(list(self.draws), object), self.draws.thinned_effects)
        return {name: self._summary_row(name) for name in names}

    def _summary_row(self, name: str) -> dict[str, object]:
        marginal = self.draws.marginal(name)
        pieces = marginal.interval(self.interval).written
        return {
            **marginal.summary(self.interval),
            "pieces": pieces,
            "note": f"{marginal.note} {marginal.mode_note}".strip(),
        }
