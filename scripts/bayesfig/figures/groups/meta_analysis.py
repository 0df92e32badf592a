"""The forest plot of a meta-analysis."""

from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array
from bayesfig.core.errors import UserError, require
from bayesfig.core.spec import Number, Text
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures import rows
from bayesfig.figures.base import ModelFigure
from bayesfig.figures.groups import forest_plot, indexed, varying
from bayesfig.figures.groups.forest_plot import ForestPlot, Section
from bayesfig.figures.groups.indexed import Indexed
from bayesfig.figures.groups.indexed_pooling import IndexedStudies
from bayesfig.figures.groups.studies import Grouped, Reported, Studies
from bayesfig.figures.groups.varying import Varying
from bayesfig.figures.sizes import TITLE_HEIGHT
from bayesfig.models.regression.problem import RegressionProblem
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.quantities.fit import BoundModel
from bayesfig.text.labels import literal
from bayesfig.text.language import _

MOST_SUBGROUPS = 12
MOST_SUBGROUPS_UNASKED = 6
FRAME_HEIGHT = 1.0  # for the legend, the headings and the axis
PLOT_WIDTH = 4.9  # with the columns of numbers


class MetaAnalysis(ModelFigure):
    """Each study's observed effect and its own pooled effect, the overall effect, and a new study's.

    In a model with `se`, each row is a study. In any other, each group is one, and its own rows give its observed
    effect, such as a proportion or a log odds ratio. Past 60 studies, they are sorted and not named.
    """

    kind: Literal["meta_analysis"]
    names: Text | None = Field(None, description="The column that names the studies; by default their groups do.")
    by: Text | None = Field(
        None, description="A predictor whose levels each get an overall effect; by default a factor of up to six."
    )
    parameter: Text | None = Field(
        None, description="Without `se`: the effects, such as `arm|study` or `theta`; by default the first slope."
    )
    scale: Literal["linear", "ratio"] = Field(
        "linear", description="`ratio` takes the effects for logs, and shows their exponentials on a log axis."
    )
    compare: Number | None = Field(None, description="A value to mark with a line; by default no effect, if in view.")
    sort: bool = Field(False, description="Order the studies by their observed effect.")
    refuses: ClassVar[tuple[str, ...]] = ("ylim", "yscale", "yticks")  # Its rows have names.

    def check(self, inputs: Inputs) -> None:
        """Refuse a model that has no studies, and unknown columns."""
        model = inputs.model(self.model)
        self._names(model)
        self._sections(model)
        if self.scale == "ratio" and self.compare is not None and self.compare <= 0:
            raise UserError("a ratio is positive, and no effect is 1", "compare")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return a size with room for every row, the names and the numbers."""
        model = inputs.model(self.model)
        sections = self._sections(model)
        names = [forest_plot.NEW_STUDY, *(section.heading for section in sections)]
        if forest_plot.are_named(sections):
            names += self._names(model)
        height = FRAME_HEIGHT + forest_plot.ROW_HEIGHT * forest_plot.height_in_rows(sections)
        if self.title:
            height += TITLE_HEIGHT
        return PLOT_WIDTH + rows.width_of_names(names), height

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the studies and what they add up to."""
        fit = inputs.fit(self.model)
        is_ratio = self.scale == "ratio"
        groups = self._groups(fit)
        studies: Studies
        if isinstance(groups, Indexed):
            studies = IndexedStudies(fit, groups)
        elif groups:
            studies = Grouped(fit, groups, self._column(groups), linear=is_ratio)
        else:
            studies = Reported(fit)
        plot = ForestPlot(canvas, studies, self._names(fit), is_ratio)
        plot.draw(self._sections(fit), self.sort)
        plot.mark(self.compare)

    def _groups(self, model: BoundModel) -> Varying | Indexed | None:
        """Return the groups that are the studies, or None if the rows are."""
        if indexed.applies_to(model):
            return indexed.choose_vector(model, None, self.parameter, "parameter")
        problem = model.problem_as(RegressionProblem, "regression")
        if "se" in problem.known.expressions:
            if self.parameter:
                raise UserError("with `se`, the effects are the rows of the data, so there is no choice", "parameter")
            return None
        if not problem.groupings:
            raise UserError(f"'{model.name}' has no studies. Give it `se`, or a term such as (1|study)", "model")
        return varying.choose(model, None, [self.parameter] if self.parameter else None, "parameter")

    def _column(self, groups: Varying) -> int:
        if self.parameter:
            return list(groups.vectors).index(self.parameter)
        return int(np.argmax([name != "Intercept" for name in groups.vectors.values()]))

    def _first_rows(self, model: BoundModel) -> Array:
        """Return the position of each study's first row, as (study,)."""
        groups = self._groups(model)
        if groups:
            return groups.first_rows
        return np.arange(model.problem.rows)

    def _names(self, model: BoundModel) -> list[str]:
        problem = model.predicting
        first_rows = self._first_rows(model)
        if self.names:
            require("column", self.names, problem.table.names, "names")
            cells = pd.Series(problem.table.text(self.names)).fillna("").to_numpy()
            return [model.level_label(self.names, cell) for cell in cells[first_rows]]
        groups = self._groups(model)
        if groups is None and problem.groupings:
            candidates = varying.candidates(model.problem_as(RegressionProblem, "regression"))
            groups = max(candidates, key=lambda each: len(each.grouping.levels))
        if groups:
            return groups.names(model, groups.members[first_rows])
        return [_("row {number}", number=number) for number in problem.row_numbers]

    def _sections(self, model: BoundModel) -> list[Section]:
        """Return the studies at each level of `by`, or all of them, in the order of the data."""
        problem = model.predicting
        groups = self._groups(model)
        moderators = {}
        for name, predictor in problem.predictors.items():
            if groups is None or name not in (*groups.within, *groups.grouping.columns):
                moderators[name] = predictor
        first_rows = self._first_rows(model)
        studies = np.argsort(first_rows)

        few = [
            name for name, each in moderators.items() if each.is_factor and len(each.levels) <= MOST_SUBGROUPS_UNASKED
        ]
        by = self.by or next(iter(few), None)
        if by is None:
            return [Section("", "", studies, list(map(model.column_label, moderators)))]
        require("predictor of whole studies", by, moderators, "by")
        predictor = moderators.pop(by)
        limits.enforce(len(predictor.levels), MOST_SUBGROUPS, "levels", "by")
        sections = []
        for level in predictor.levels:
            members = studies[predictor.values[first_rows[studies]] == level]
            heading = f"{model.column_label(by)}: {model.level_label(by, level)}"
            sections.append(Section(heading, literal(level), members, list(map(model.column_label, moderators))))
        return sections
