"""What every figure kind has."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from bayesfig.core.errors import UserError
from bayesfig.core.spec import Name, Number, Range, Text
from bayesfig.exhibits.base import Exhibit
from bayesfig.exhibits.caveats import caveats
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.axis_keys import AXIS_KEYS as AXIS_KEYS
from bayesfig.figures.axis_keys import AxisKeys, Scale
from bayesfig.figures.sizes import SINGLE
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.pages import Size
from bayesfig.plotting.record import LegendPlace
from bayesfig.quantities.fit import BoundModel, FittedModel
from bayesfig.text.labels import Label

MOST_TICKS = 100
Legibility = Annotated[
    Literal["error", "warn"],
    Field(description="With `warn`, an [illegible](layout.md) figure is still written."),
]
Ticks = Annotated[list[Number], Field(min_length=1, max_length=MOST_TICKS)]


class Figure(Exhibit):
    """The declaration of a figure. A kind's fields are its config keys, and its docstring is its manual."""

    xlabel: Label | None = Field(None, description="Replaces the label of the x axis.")
    ylabel: Label | None = Field(None, description="Replaces the label of the y axis.")
    xlim: Range | None = Field(None, description="[lower, upper] of the x axis.")
    ylim: Range | None = Field(None, description="[lower, upper] of the y axis.")
    xscale: Scale | None = Field(None, description="The scale of the x axis. With `percent`, 0.25 is written as 25%.")
    yscale: Scale | None = Field(None, description="The same for the y axis.")
    xticks: Ticks | None = Field(None, description="The numbers to mark on the x axis.")
    yticks: Ticks | None = Field(None, description="The same for the y axis.")
    legend: LegendPlace | None = Field(None, description="Where the legend goes. With `none`, only its remarks stay.")
    slides: bool = Field(False, description="Also write NAME.1, NAME.2 and so on, each with one more step or layer.")
    legibility: Legibility = "error"

    is_figure: ClassVar[bool] = True
    # The keys above that mean nothing for this kind.
    refuses: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="after")
    def _can_honour_its_keys(self) -> Self:
        for key in self.refuses:
            if getattr(self, key) is not None:
                raise UserError(f"`{key}` means nothing for a figure of the kind `{self.kind}`", key)
        for keys in self._axis_keys():
            keys.check()
        return self

    @property
    def needs_caveats(self) -> bool:
        """Whether a remark must say so if it shows an approximation or a demonstration, as `draw` itself does not."""
        return True

    @property
    def x_view(self) -> tuple[float, float] | None:
        """The range of the x axis if the config sets it, across which a curve must then be worked out."""
        if self.xlim is None:
            return None
        return self.xlim[0], self.xlim[1]

    def natural_size(self, inputs: Inputs) -> Size:
        """Return the width and height, in inches, that suit it in a book. No draws can be read yet."""
        return SINGLE

    def layers(self, inputs: Inputs) -> list[str]:
        """Return the names of the steps or layers that slides reveal, in order. No draws can be read yet."""
        return []

    def slide_count(self, inputs: Inputs) -> int:
        """Return how many numbered files it writes in each format."""
        if not self.slides:
            return 0
        count = len(self.layers(inputs))
        if count < 2:
            raise UserError(f"this `{self.kind}` figure has no steps or layers to reveal", "slides")
        return count

    @abstractmethod
    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw on the canvas, and tell it what was plotted, which numbers were found and what the figure shows."""

    def compose(self, canvas: Canvas, inputs: Inputs) -> None:
        """Draw, and then apply the options that all kinds share."""
        canvas.legend = self.legend
        places_before = len(canvas.page.legend_places)
        self.draw(canvas, inputs)
        if self.legend not in (None, "none") and len(canvas.page.legend_places) == places_before:
            raise UserError("this figure has no legend to place", "legend")
        if self.needs_caveats:
            for remark in caveats(self, inputs):
                canvas.key(None, remark)
        for keys in self._axis_keys():
            keys.apply(canvas)
        if self.title is not None and canvas.single:
            canvas.single.set_title(self.title)
        elif self.title:
            whole = canvas.outer or canvas.page.figure
            whole.suptitle(self.title)

    def _axis_keys(self) -> list[AxisKeys]:
        return [
            AxisKeys("x", self.xlabel, self.xlim, self.xscale, self.xticks),
            AxisKeys("y", self.ylabel, self.ylim, self.yscale, self.yticks),
        ]


class ModelFigure(Figure):
    """A figure of one model."""

    model: Name = Field(description="The model.")


class ParameterFigure(ModelFigure):
    """A figure of one parameter of one model."""

    parameter: Text | None = Field(None, description="The parameter, if the model has several.")

    def chosen(self, inputs: Inputs) -> str:
        """Return the parameter's name."""
        return inputs.model(self.model).select_one(self.parameter)

    def check(self, inputs: Inputs) -> None:
        """Refuse a parameter that the model does not have."""
        self.chosen(inputs)


class OutcomeFigure(ModelFigure):
    """A figure of what one model observes."""

    outcome: Text | None = Field(None, description="Where several columns are observed: which; by default the first.")

    def bound(self, inputs: Inputs) -> BoundModel:
        """Return the model, with the chosen outcome as its own."""
        model = inputs.model(self.model).about(self.outcome)
        if self.outcome and model.problem.observed is None:
            raise UserError(f"'{self.outcome}' is not observed, so it has no data to draw", "outcome")
        return model

    def fitted(self, inputs: Inputs) -> FittedModel:
        """Return the same with its draws."""
        return inputs.fit(self.model).about(self.outcome)
