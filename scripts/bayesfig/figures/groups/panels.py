"""A panel for each group."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from bayesfig.core import limits
from bayesfig.core.arrays import Array, subsample
from bayesfig.core.errors import UserError, require
from bayesfig.core.spec import Text, Texts
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import OutcomeFigure
from bayesfig.figures.groups import indexed, varying
from bayesfig.figures.groups.groups import Groups
from bayesfig.figures.groups.lines import Lines
from bayesfig.figures.groups.panel_plot import PanelPlot, panel_columns
from bayesfig.figures.sizes import FULL_WIDTH, SINGLE, TITLE_HEIGHT
from bayesfig.models.predictors import Predictor
from bayesfig.models.regression.columns.levels import positions_among
from bayesfig.plotting import theme
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size

MOST_COLOURS = 3  # A factor with more levels is coloured only if it is asked for.
TALLEST_PANEL = 1.9  # inches
LABELS_HEIGHT = 0.75  # inches, for the x axis and the legend


class GroupPanels(OutcomeFigure):
    """A panel for each group, with its data, its own line and the population's.

    Other predictors are held at the group's own median or commonest level, for both lines.
    """

    kind: Literal["groups"]
    group: Text | None = Field(None, description="What follows the bar, or an index; by default the first with slopes.")
    x: Text | None = Field(None, description="The predictor to draw against; by default the first with slopes.")
    by: Text | None = Field(
        None, description="A predictor to colour by; by default a factor of up to three levels that varies in groups."
    )
    levels: Texts | None = Field(None, description="The groups to show, in this order.")
    count: int = Field(24, ge=1, le=limits.PANELS, description="Of more groups than this, a random sample is shown.")
    sort: bool = Field(False, description="Order the panels by how far the group's line rises.")
    category: Text | None = Field(
        None,
        description="Show the probability of this level of the outcome. By default a rating shows its mean, and "
        "unordered categories the last of them.",
    )

    def check(self, inputs: Inputs) -> None:
        """Refuse unknown groups, predictors and levels."""
        self._lines(inputs)

    def natural_size(self, inputs: Inputs) -> Size:
        """Return a size at which the panels are about square."""
        count = len(self._lines(inputs).levels)
        if count == 1:
            return SINGLE
        columns = panel_columns(count)
        height = LABELS_HEIGHT + math.ceil(count / columns) * min(1.1 * FULL_WIDTH / columns, TALLEST_PANEL)
        if self.title:
            height += TITLE_HEIGHT
        return FULL_WIDTH, height

    def layers(self, inputs: Inputs) -> list[str]:
        """Return the data, and then the fit."""
        return ["data", "fit"]

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw each group's panel."""
        PanelPlot(canvas, self.fitted(inputs), self._lines(inputs)).draw(self.sort, is_sample=not self.levels)

    def _lines(self, inputs: Inputs) -> Lines:
        model = self.bound(inputs)
        groups: Groups
        if indexed.applies_to(model):
            groups = indexed.choose_groups(model, self.group)
        else:
            groups = varying.choose(model, self.group)
        x = self._x(groups)
        others = {name: predictor for name, predictor in groups.within.items() if predictor is not x}
        return Lines(groups, self._levels(groups), x, self._by(others), self._category(groups))

    def _x(self, groups: Groups) -> Predictor:
        """Return the predictor that was asked for, or else the first with slopes, and a number before a factor."""
        name = groups.grouping.name
        within = groups.within
        if not within:
            raise UserError(f"no predictor varies within the groups of '{name}'. Use `kind: shrinkage`", "model")
        if self.x:
            require("predictor", self.x, groups.problem.predictors, "x")
            if self.x not in within:
                raise UserError(f"'{self.x}' does not vary within any group of '{name}', so it makes no line", "x")
            return within[self.x]
        sloped = groups.sloped
        return max(within.values(), key=lambda each: (each.name in sloped, not each.is_factor, len(each.levels) > 2))

    def _by(self, others: dict[str, Predictor]) -> Predictor | None:
        if self.by:
            require("predictor that varies within the groups", self.by, others, "by")
            limits.enforce(len(others[self.by].levels), len(theme.MARKERS), "levels", "by")
            return others[self.by]
        for predictor in others.values():
            if predictor.is_factor and len(predictor.levels) <= MOST_COLOURS:
                return predictor
        return None

    def _levels(self, groups: Groups) -> Array:
        known = groups.grouping.levels
        if not self.levels:
            return subsample(len(known), self.count)
        limits.enforce(len(self.levels), limits.PANELS, "panels", "levels")
        positions = positions_among(self.levels, known)
        for level, position in zip(self.levels, positions, strict=True):
            if position < 0:
                require(f"level of {groups.grouping.name}", level, known, "levels")
        return np.array(positions)

    def _category(self, groups: Groups) -> str | None:
        problem = groups.problem
        if self.category and not problem.categories:
            raise UserError("only an ordinal or a categorical outcome has categories", "category")
        if self.category:
            require("category", self.category, problem.categories, "category")
            return self.category
        if problem.categories and not problem.ordered:
            return problem.categories[-1]
        return None
