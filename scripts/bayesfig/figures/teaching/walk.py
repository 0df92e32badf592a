"""The path of a demonstration chain."""

from typing import Literal

from pydantic import Field

from bayesfig.core.errors import UserError, require
from bayesfig.core.spec import Texts
from bayesfig.exhibits.caveats import caveat
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.several import ModelsFigure
from bayesfig.figures.sizes import FULL_WIDTH
from bayesfig.figures.teaching.walk_plot import WalkPlot
from bayesfig.plotting import overlays
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.quantities.fit import BoundModel, FittedModel
from bayesfig.quantities.stages import dimensions
from bayesfig.text.language import _
from bayesfig.text.numbers import grouped, percent

MOST_STEPS = 5_000  # More would print as a blot.
STEPS_ALONG_A_LINE = 200
STEPS_IN_A_PLANE = 60
SQUARE: Size = (4.4, 4.7)  # one chain, with its title and legend


class WalkFigure(ModelsFigure):
    """The first steps of a `method: metropolis` chain, with the proposals that it rejected.

    One parameter's path climbs the page, beneath all its visits and its exact posterior. That of two lies on their
    contours. The numbers are `acceptance`, `ess`, `steps` and `shown`, and for hypotheses each one's `visits[NAME]`.
    Several models each have a column, and their numbers are named after them.
    """

    kind: Literal["walk"]
    parameter: Texts | None = Field(None, max_length=2, description="One or two; by default the first two.")
    steps: int | None = Field(None, ge=1, le=MOST_STEPS, description="How many to draw: 200, or 60 for two parameters.")
    rejected: bool = Field(True, description="Mark the rejected proposals.")

    @property
    def needs_caveats(self) -> bool:
        """False, as each chain's title has its ESS."""
        return False

    def check(self, inputs: Inputs) -> None:
        """Refuse a model that has no such chain, and a parameter that the chain does not move."""
        for name in self.shown:
            if inputs.models[name].solved_by != "metropolis":
                message = f"'{name}' needs `method: metropolis`; for emcee, use `kind: diagnostics`"
                raise UserError(message, self.models_key)
        if len({len(self._coordinates(inputs.model(name))) for name in self.shown}) > 1:
            raise UserError("some of these have one parameter and some more, so name one", "parameter")

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the size of a column, or of a square, for each model."""
        count = len(self.shown)
        if count == 1:
            return SQUARE
        if self._is_plane(inputs):
            return FULL_WIDTH, FULL_WIDTH / count + 1
        return FULL_WIDTH, SQUARE[1]

    def layers(self, inputs: Inputs) -> list[str]:
        """Return the posterior, the path, and for one parameter the visits of the whole chain."""
        if self._is_plane(inputs):
            return ["posterior", "path"]
        return ["posterior", "path", "visits"]

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw each chain, under its acceptance rate and its ESS."""
        count = len(self.shown)
        is_plane = self._is_plane(inputs)
        if is_plane:
            grid = canvas.grid(1, count)
            shown = self.steps or STEPS_IN_A_PLANE
        else:
            grid = canvas.grid(2, count, sharex="col", sharey="row", height_ratios=[2, 3])
            shown = self.steps or STEPS_ALONG_A_LINE
            canvas.aim(y=grid[1])
        for column, name in zip(grid.T, self.shown, strict=True):
            fit = inputs.fit(name)
            plot = WalkPlot(canvas, fit, self._coordinates(fit), shown, self.prefix(name))
            if is_plane:
                plot.draw_plane(column[0])
            else:
                plot.draw_visits(column[0])
            with canvas.layer("path"):
                plot.draw_path(column[-1], with_rejected=self.rejected)
            column[0].set_title(self._title(inputs, fit))
        if not is_plane:
            grid[0, 0].set_ylim(0, overlays.HEADROOM * max(ax.dataLim.y1 for ax in grid[0]))
            for ax in grid[:, 1:].flat:
                ax.set_ylabel("")
        if count > 1 or self.labels:
            canvas.key(None, caveat("metropolis"))

    def _title(self, inputs: Inputs, fit: FittedModel) -> str:
        about = fit.draws.about
        rates = _("{share} accepted, ESS {ess}", share=percent(about["acceptance"]), ess=grouped(about["ess"]))
        if len(self.shown) > 1 or self.labels:
            return f"{self.model_labels(inputs)[fit.name]}\n{rates}"
        return f"{caveat('metropolis')}\n{rates}"

    def _is_plane(self, inputs: Inputs) -> bool:
        return len(self._coordinates(inputs.model(self.shown[0]))) == 2

    def _coordinates(self, model: BoundModel) -> list[int]:
        """Return the positions of the chain's coordinates that are drawn."""
        names = model.problem.names[: dimensions(model)]
        for name in self.parameter or []:
            require("parameter", name, names, "parameter")
        return [names.index(name) for name in dict.fromkeys(self.parameter or names[:2])]
