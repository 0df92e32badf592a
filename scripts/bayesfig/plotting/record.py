"""The record of what has been drawn on a page, which typesetting finishes and a build saves."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure, SubFigure
from matplotlib.text import Annotation

from bayesfig.plotting.layers import Layers

LegendPlace = Literal["above", "below", "right", "upper left", "upper right", "lower left", "lower right", "none"]


@dataclass
class Page:
    """A whole figure, and what is known about it."""

    figure: Figure
    # The rows of the figure's CSV.
    layers: list[pd.DataFrame] = field(default_factory=list)
    # The numbers that captions and expectations can refer to.
    facts: dict[str, float | str] = field(default_factory=dict)
    # The sentences of the alt text.
    descriptions: list[str] = field(default_factory=list)
    # Labels that typesetting keeps apart, each with the direction in which it may move.
    notes: dict[Axes, list[tuple[Annotation, tuple[float, float]]]] = field(default_factory=dict)
    # The artists that stand for each entry of each legend.
    legends: dict[Axes | SubFigure, dict[str, Any]] = field(default_factory=dict)
    # Where the user wants each legend.
    legend_places: dict[Axes | SubFigure, LegendPlace] = field(default_factory=dict)
    # Each plot, with the width in points of the canvas that it is on.
    widths: dict[Axes, float] = field(default_factory=dict)
    # The axes whose limits the user chose.
    limited: set[Axis] = field(default_factory=set)
    # The share of each plot's height that typesetting left to its marks.
    marks_shares: dict[Axes, float] = field(default_factory=dict)
    # The most plots in any row that could have fewer.
    most_columns: int = 1
    # What belongs to each of the layers that slides reveal.
    reveals: Layers = field(default_factory=Layers)
    # For an animation or slides, functions that each make the figure show one frame.
    frames: list[Callable[[], None]] = field(default_factory=list)
    # Text files that are written beside the pictures, by suffix.
    attachments: dict[str, str] = field(default_factory=dict)

    def plotted(self) -> pd.DataFrame:
        """Return everything that was recorded as one table, whose column `layer` says what each row is."""
        if not self.layers:
            return pd.DataFrame({"layer": []})
        return pd.concat(self.layers, ignore_index=True)
