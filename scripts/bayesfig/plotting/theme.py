"""The active theme's colours and sizes."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.colors import ListedColormap, get_named_colors_mapping, to_hex, to_rgb

# The roles are names of colours, which matplotlib looks up in the active theme, as it does "C0".
MAIN = "C0"
ACCENT = "C1"
THIRD = "C2"
INK = "theme:ink"  # text and data
GREY = "theme:grey"  # notes and reference lines
FAINT = "theme:faint"  # whatever lies behind the subject
PAPER = "theme:paper"  # the background
get_named_colors_mapping().update({INK: "#1a1a1a", GREY: "#6b6b6b", FAINT: "#c9c9c9", PAPER: "#ffffff"})
# Series differ in these as well as in colour, so that they survive a photocopier.
DASHES: list[Any] = ["-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (4, 1.2, 1, 1.2)), (0, (7, 2)), (0, (2, 2))]
MARKERS = "os^Dv*"
BACKING = {"facecolor": PAPER, "linewidth": 0, "pad": 0.4}  # for a label that lines pass behind

READ_WHEN_DRAWN = ("axes", "font", "image", "mathtext", "path", "pdf", "ps", "savefig", "svg", "text", "xtick", "ytick")

BOOK_FONT_SIZE = 10  # in points; the natural sizes of figures are chosen for it
SANS_SERIF_WIDTH = 1.25  # DejaVu Sans is this much wider than STIX, size for size.
# The share of each colour map, from its light end, that is too pale to see on white.
PALE_GREYS = 0.35
PALE_COLOURS = 0.13
SERIES_START = 0.17  # A thin line needs to be darker still than an area.
SERIES_GREY_START = 0.3


def applied(name: str) -> AbstractContextManager:
    """Return a block inside which this theme holds.

    It starts from matplotlib's defaults, so that a personal matplotlibrc has no say.
    """
    folder = Path(__file__).parent / "themes"
    return matplotlib.style.context([folder / "base.mplstyle", folder / f"{name}.mplstyle"], after_reset=True)


def settings() -> dict[Any, Any]:
    """Return those of matplotlib's settings that a figure reads when it is drawn or saved."""
    return {key: mpl.rcParams[key] for key in mpl.rcParams if key.startswith(READ_WHEN_DRAWN)}


def tint(colour: str, strength: float) -> str:
    """Return the colour thinned with the background. It is opaque, as printers prefer."""
    paper = np.array(to_rgb(PAPER))
    ink = np.array(to_rgb(colour)) - paper
    return to_hex(tuple(paper + strength * ink))


def is_grey() -> bool:
    """Return whether the theme has no colours."""
    return mpl.rcParams["image.cmap"] == "Greys"


def ramp(count: int = 256) -> ListedColormap:
    """Return `count` colours from light to dark."""
    lightest = PALE_COLOURS
    if is_grey():
        lightest = PALE_GREYS
    whole = mpl.colormaps[mpl.rcParams["image.cmap"]]
    return ListedColormap(whole(np.linspace(lightest, 1, count)))


def series_colours(count: int, *, ordered: bool = False) -> list[str]:
    """Return a colour for each of some series: from the theme's cycle, or from light to dark if they have an order.

    Greys can differ only in lightness, and a cycle has only so many colours.
    """
    if count == 1:
        return [MAIN]
    if ordered or is_grey() or count > len(MARKERS):
        start = SERIES_GREY_START if is_grey() else SERIES_START
        return [to_hex(colour) for colour in ramp()(np.linspace(start, 1, count))]
    return [f"C{index}" for index in range(count)]


def level_colours(levels: Sequence[str], *, ordered: bool = False) -> list[str]:
    """Return a colour for each level of a column, named as in the data."""
    return series_colours(len(levels), ordered=ordered)


def scale() -> float:
    """Return how much larger a figure must be than in a book, to hold the same text."""
    ratio = em() / BOOK_FONT_SIZE
    if mpl.rcParams["font.family"][0] == "DejaVu Sans":
        return ratio * SANS_SERIF_WIDTH
    return ratio


def line(multiple: float = 1) -> float:
    """Return a multiple of the theme's line width, in points."""
    return multiple * mpl.rcParams["lines.linewidth"]


def dot(multiple: float = 1) -> float:
    """Return a multiple of the theme's marker size, in points."""
    return multiple * mpl.rcParams["lines.markersize"]


def em(multiple: float = 1) -> float:
    """Return a multiple of the theme's font size, in points."""
    return multiple * mpl.rcParams["font.size"]
