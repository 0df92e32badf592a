"""A figure that the user draws in Python."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd
from pydantic import Field

from bayesfig.core import user_code
from bayesfig.core.arrays import Generator
from bayesfig.core.spec import File, Interval, Name
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import Figure
from bayesfig.plotting.canvas import Canvas
from bayesfig.stats.draws import Draws
from bayesfig.text.language import _


@dataclass
class UserInputs:
    """What the user's function is given, besides its axes."""

    interval: Interval
    rng: Generator
    record: Callable[..., None]
    state: Callable[..., None]
    draws: Draws | None = None
    data: pd.DataFrame | None = None


class UserFigure(Figure):
    """Your function takes `ax`, already themed, and `inputs`; see "Your own figure" in extending.md."""

    kind: Literal["python"]
    file: File = Field(description="The Python file, relative to the config. Editing it redraws.")
    function: str = Field("draw", description="The function's name.")
    model: Name | None = Field(None, description="Passed as `inputs.draws`.")
    data: Name | None = Field(None, description="Passed as `inputs.data`.")
    options: dict[str, Any] = Field({}, description="Passed as keyword arguments.")

    def files(self) -> list[str]:
        """Return the user's Python file."""
        return [self.file]

    def draw(self, canvas: Canvas, inputs: Inputs) -> None:
        """Call the user's function. If it records nothing, the lines that it drew are recorded."""
        [function] = user_code.functions(self.file, self.function)
        given = UserInputs(canvas.interval, canvas.rng, canvas.record, canvas.state)
        if self.model:
            given.draws = inputs.fit(self.model).draws
        if self.data:
            given.data = inputs.data(self.data).frame()
        ax = canvas.axes()
        layers_before = len(canvas.page.layers)
        function(ax, given, **self.options)
        if len(canvas.page.layers) == layers_before:
            for line in ax.lines:
                canvas.record("line", x=line.get_xdata(), y=line.get_ydata())
        canvas.describe(self.title or _("A figure drawn by the project's own code."))
