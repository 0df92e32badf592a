"""How far pooling moves each group's estimate."""

from typing import Literal

import numpy as np
from pydantic import Field

from bayesfig.core.errors import UserError
from bayesfig.core.spec import Text, Texts
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures import rows
from bayesfig.figures.base import OutcomeFigure
from bayesfig.figures.groups import indexed, shrinkage_line, shrinkage_plane, varying
from bayesfig.figures.groups.coefficients import Coefficients
from bayesfig.figures.groups.indexed import Indexed
from bayesfig.figures.groups.indexed_pooling import IndexedStudies
from bayesfig.figures.groups.pooling import Pooling
from bayesfig.figures.groups.shrunk import Shrunk
from bayesfig.figures.sizes import FULL_WIDTH, TITLE_HEIGHT
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size

PLANE: Size = (5.2, 4.4)
RANKED: Size = (FULL_WIDTH, 3.4)


class Shrinkage(OutcomeFigure):
    """Each group's raw estimate, from its own rows alone, and its pooled one, with the grand mean.

    One coefficient gets a row for each group, and two are drawn against each other. They are the groups' own
    intercepts and slopes, not their deviations. A raw estimate is by maximum likelihood, with the model's other
    parameters at their posterior means. A group with too few rows has none. With one coefficient, captions can quote
    `raw[NAME]` and `pooled[NAME]`.
    """

    kind: Literal["shrinkage"]
    group: Text | None = Field(None, description="What follows the bar, or an index; by default the first with slopes.")
    parameters: Texts | None = Field(
        None,
        description="One or two vectors of effects, such as `1|g` and `x|g`; by default the group's first two. "
        "For statements, one indexed quantity, such as `theta`.",
    )
    sort: Literal["estimate", "size", "name"] | None = Field(
        None, description="The order of the groups, for one coefficient. By default by size, if their sizes vary much."
    )

    def check(self, inputs: Inputs) -> None:
        """Refuse unknown groups and effects."""
        _, columns = self._chosen(inputs)
        if len(columns) == 2 and self.sort:
            raise UserError("two coefficients have no order; choose one under `parameters`", "sort")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return a size with room for every row and its name, if the groups are few enough to name."""
        groups, columns = self._chosen(inputs)
        count = len(groups.grouping.levels)
        width, height = RANKED
        if len(columns) == 2:
            width, height = PLANE
        elif count <= shrinkage_line.MOST_ROWS:
            width = 4.3 + rows.width_of_names(groups.names(inputs.model(self.model), np.arange(count)))
            height = 1.2 + shrinkage_line.ROW_HEIGHT * max(count, 5)
        if self.title:
            height += TITLE_HEIGHT
        return width, height

    def layers(self, inputs: Inputs) -> list[str]:
        """Return the raw estimates, and then the pooled ones."""
        return ["raw", "pooled"]

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw the raw and the pooled estimates."""
        groups, columns = self._chosen(inputs)
        if isinstance(groups, Indexed):
            shrinkage_line.LinePlot(canvas, IndexedStudies(self.fitted(inputs), groups).shrunk(), self.sort).draw()
            return
        pooling = Pooling(inputs.fit(self.model), Coefficients(groups))
        if len(columns) == 2:
            shrinkage_plane.PlanePlot(canvas, pooling, columns).draw()
        else:
            shrinkage_line.LinePlot(canvas, Shrunk.of_coefficient(pooling, columns[0]), self.sort).draw()

    def _chosen(self, inputs: Inputs) -> tuple[varying.Varying | Indexed, list[int]]:
        """Return the groups, and the positions of the coefficients to show."""
        model = self.bound(inputs)
        if indexed.applies_to(model):
            if len(self.parameters or ()) > 1:
                raise UserError("it shows one indexed quantity at a time", "parameters")
            return indexed.choose_vector(model, self.group, next(iter(self.parameters or ()), None), "parameters"), [0]
        groups = varying.choose(model, self.group, self.parameters, "parameters")
        vectors = list(groups.vectors)
        wanted = list(dict.fromkeys(self.parameters or vectors[:2]))
        if len(wanted) > 2:
            raise UserError("it shows one coefficient, or one against another", "parameters")
        return groups, [vectors.index(name) for name in wanted]
