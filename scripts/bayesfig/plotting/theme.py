"""The active theme's colours and sizes."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.colors import ListedColormap, get_named_colors_mapping, to_hex

from bayesfig.core.errors import within
from bayesfig.plotting import colours, settings, typefaces
from bayesfig.plotting.scheme import Scheme, visible
from bayesfig.plotting.style import Theme, level_name

# The roles are names of colours, which matplotlib looks up in the active theme, as it does "C0".
MAIN = "C0"
ACCENT = "C1"
THIRD = "C2"
INK = "theme:ink"  # text and data
GREY = "theme:grey"  # notes and reference lines
FAINT = "theme:faint"  # whatever lies behind the subject
PAPER = "theme:paper"  # the background
# Series differ in these as well as in colour, so that they survive a photocopier.
DASHES: list[Any] = ["-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (4, 1.2, 1, 1.2)), (0, (7, 2)), (0, (2, 2))]
MARKERS = "os^Dv*"
BACKING = {"facecolor": PAPER, "linewidth": 0, "pad": 0.4}  # for a label that lines pass behind

READ_WHEN_DRAWN = (
    "axes",
    "font",
    "grid",
    "hatch",
    "image",
    "mathtext",
    "path",
    "pdf",
    "ps",
    "savefig",
    "svg",
    "text",
    "xtick",
    "ytick",
)

BOOK_FONT_SIZE = 10  # in points; the natural sizes of figures are chosen for it
SERIES_START = 0.17  # A thin line needs a stronger colour of the ramp than an area does.
SERIES_GREY_START = 0.3
DARK_TINT_POWER = 0.85  # A little light on black shows less than a little ink on white, so tints are raised to this.

_schemes: list[Scheme] = []  # The last is the active one.


def scheme() -> Scheme:
    """Return the active theme's colours."""
    return _schemes[-1]


def _name_roles() -> None:
    neutrals = scheme().neutrals
    roles = {INK: neutrals["ink"], GREY: neutrals["grey"], FAINT: neutrals["faint"], PAPER: scheme().paper}
    for name, colour in roles.items():
        get_named_colors_mapping()[name] = colour  # Unlike `update`, this makes matplotlib forget the old one.


_schemes.append(Scheme.of(Theme(), {}))
_name_roles()


@contextmanager
def _holding(colour_scheme: Scheme, values: dict[Any, Any]) -> Iterator[None]:
    _schemes.append(colour_scheme)
    _name_roles()
    try:
        with mpl.rc_context(values):
            yield
    finally:
        _schemes.pop()
        _name_roles()


@contextmanager
def applied(theme: Theme | str) -> Iterator[None]:
    """Return a block inside which this theme, or the base of this name, holds.

    It starts from matplotlib's defaults, so that a personal matplotlibrc has no say.
    """
    if isinstance(theme, str):
        theme = Theme.model_validate({"base": theme})
    with matplotlib.style.context("default"):
        with within("theme"):
            colour_scheme, values = settings.of(theme)
        with _holding(colour_scheme, values):
            yield


@dataclass(frozen=True)
class Snapshot:
    """As much of a theme as a figure reads when it is drawn or saved."""

    colours: Scheme
    values: dict[Any, Any]

    @classmethod
    def taken(cls) -> "Snapshot":
        """Return that of the active theme."""
        return cls(scheme(), {key: mpl.rcParams[key] for key in mpl.rcParams if key.startswith(READ_WHEN_DRAWN)})

    def restored(self) -> AbstractContextManager:
        """Return a block inside which it holds again."""
        return _holding(self.colours, self.values)


def tint(colour: str, strength: float) -> str:
    """Return the colour thinned with the background. It is opaque, as printers prefer."""
    if scheme().is_dark:
        strength **= DARK_TINT_POWER
    return colours.mix(PAPER, colour, strength)


def is_grey() -> bool:
    """Return whether the theme has no colours."""
    return scheme().is_grey


def ramp(count: int = 256) -> ListedColormap:
    """Return `count` colours from weak to strong: from light to dark, or on a dark background, the reverse."""
    whole = ListedColormap(scheme().ramp)
    return ListedColormap(whole(np.linspace(0, 1, count)))


def series_colours(count: int, *, ordered: bool = False) -> list[str]:
    """Return a colour for each of some series: from the theme's palette, or from its ramp if they have an order.

    Greys can differ only in lightness, and a palette has only so many colours.
    """
    if count == 1:
        return [MAIN]
    if ordered or is_grey() or count > len(scheme().palette):
        start = SERIES_GREY_START if is_grey() else SERIES_START
        return [to_hex(colour) for colour in ramp()(np.linspace(start, 1, count))]
    return [f"C{index}" for index in range(count)]


def level_colours(levels: Sequence[object], *, ordered: bool = False) -> list[str]:
    """Return a colour for each level of a column, named as in the data.

    A level has the colour that the theme gives it, or else that of its place, unless that is too like a given one.
    """
    by_place = series_colours(len(levels), ordered=ordered)
    given = [level_colour(level) for level in levels]
    taken = [colour for colour in given if colour]
    kept = [colour for colour, own in zip(by_place, given, strict=True) if not own]
    spare = [colour for colour in scheme().palette if colours.is_unlike(colour, [*taken, *kept])]
    found = []
    for colour, own in zip(by_place, given, strict=True):
        if not own and not ordered and spare and not colours.is_unlike(colour, taken):
            colour = spare.pop(0)
        found.append(visible(own or colour, PAPER))
    return found


def level_colour(level: object) -> str | None:
    """Return the colour that the theme gives to a level, if any."""
    return scheme().levels.get(level_name(level))


def scale() -> float:
    """Return how much larger a figure must be than in a book, to hold the same text."""
    return em() / BOOK_FONT_SIZE * typefaces.relative_width(mpl.rcParams["font.family"][0])


def line(multiple: float = 1) -> float:
    """Return a multiple of the theme's line width, in points."""
    return multiple * mpl.rcParams["lines.linewidth"]


def dot(multiple: float = 1) -> float:
    """Return a multiple of the theme's marker size, in points."""
    return multiple * mpl.rcParams["lines.markersize"]


def em(multiple: float = 1) -> float:
    """Return a multiple of the theme's font size, in points."""
    return multiple * mpl.rcParams["font.size"]
