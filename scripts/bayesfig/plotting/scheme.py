"""The colours of a theme: those that it gives, and the rest made to suit its background."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import takewhile
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgba

from bayesfig.core.errors import UserError, unknown, within
from bayesfig.plotting import colours
from bayesfig.plotting.style import Theme

PAPERS = {"light": colours.WHITE, "dark": "#1b1e24", "transparent": colours.WHITE}
# Okabe and Ito's colours (2008), which stay distinct with any common colour blindness, and brighter kin for the dark.
LIGHT_PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
DARK_PALETTE = ["#56b4e9", "#f58233", "#6fe8c0", "#d072a2", "#f0e442", "#7a78f0"]
SERIES_ROLES = ("main", "accent", "third")  # the first colours of the palette
# How far each grey lies from the background towards black, or in the dark towards white.
GREY_PALETTE = [0.8, 1, 0.6, 0.45, 0.7, 0.35]
NEUTRALS = {"ink": 0.898, "axis": 0.667, "grey": 0.58, "faint": 0.212}
DARK_NEUTRALS = NEUTRALS | {"ink": 0.92, "axis": 0.6, "grey": 0.62, "faint": 0.27}

# Contrast ratios against the background. The first two are what WCAG 2 asks of text and of graphics.
TEXT_CONTRAST = 4.5
MARK_CONTRAST = 3.0
AREA_CONTRAST = 1.6  # The palest colour of a ramp, or of a palette that was chosen by name.
DARK_AREA_CONTRAST = 2.2  # A projector washes out dim colours.
LEAST_CONTRAST = 1.2  # With less, a mark cannot be seen.
RAMP_COLOURS = 256
SHORTEST_RAMP = 64  # With fewer colours that show on the background, a ramp's steps cannot be told apart.


@dataclass(frozen=True)
class Scheme:
    """Every colour of a theme, each as "#rrggbb"."""

    background: str  # of the page
    paper: str  # behind the marks, which differs from the background only by a style file
    neutrals: dict[str, str]  # ink, axis, grey and faint
    palette: list[str]
    whole_ramp: list[str]
    levels: dict[str, str]
    is_grey: bool
    is_transparent: bool

    @classmethod
    def of(cls, theme: Theme, from_file: dict[str, Any]) -> "Scheme":
        """Return a theme's colours. `from_file` holds the settings of its style file."""
        background, paper = _backgrounds(theme, from_file)
        is_transparent = theme.background == "transparent"
        if not theme.background and "figure.facecolor" in from_file:
            is_transparent = to_rgba(from_file["figure.facecolor"])[3] == 0
        if theme.transparent is not None:
            is_transparent = theme.transparent
        neutrals = _neutrals(paper)
        if theme.base == "print":
            palette = [colours.mix(paper, colours.opposite(paper), share) for share in GREY_PALETTE]
            return cls(background, paper, neutrals, palette, _sampled("gray"), {}, True, is_transparent)

        if "text.color" in from_file and not theme.background:
            neutrals["ink"] = to_hex(from_file["text.color"])
        with within("palette"):
            palette = _palette(theme, from_file, paper)
        for role, colour in theme.colours.items():
            if role in SERIES_ROLES:
                palette[SERIES_ROLES.index(role)] = visible(colour, paper)
                continue
            with within("colours", role):
                _require_contrast(colour, paper, MARK_CONTRAST if role == "ink" else LEAST_CONTRAST)
            neutrals[role] = to_hex(colour)
        with within("ramp"):
            ramp = _ramp(theme.ramp or from_file.get("image.cmap", "viridis"))
        levels = {level: to_hex(colour) for level, colour in theme.levels.items()}
        return cls(background, paper, neutrals, palette, ramp, levels, False, is_transparent)

    @cached_property
    def is_dark(self) -> bool:
        """Whether the marks are light on a dark background."""
        return colours.is_dark(self.paper)

    @property
    def oriented_ramp(self) -> list[str]:
        """The whole ramp, from the end that is weaker on the background to the stronger."""
        ramp = self.whole_ramp
        if colours.contrast(ramp[0], self.paper) > colours.contrast(ramp[-1], self.paper):
            return ramp[::-1]
        return ramp

    @cached_property
    def ramp(self) -> list[str]:
        """The same, without the colours that are lost in the background."""
        ramp = self.oriented_ramp[::-1]
        least = DARK_AREA_CONTRAST if self.is_dark else AREA_CONTRAST
        shown = list(takewhile(lambda colour: colours.contrast(colour, self.paper) >= least, ramp))
        if len(shown) < SHORTEST_RAMP or colours.contrast(ramp[-1], self.paper) >= least:
            # It crosses the background's lightness, so cutting it there would lose a whole side.
            shown = [colours.set_off(colour, self.paper, least) for colour in ramp]
        return shown[::-1]

    def mounting(self) -> dict[str, str]:
        """Return the background and the ink in CSS, for a web page that shows a picture in these colours."""
        return {"background": "transparent" if self.is_transparent else self.background, "ink": self.neutrals["ink"]}

    def settings(self) -> dict[str, Any]:
        """Return matplotlib's settings for these colours."""
        keys_by_colour = [
            (self.background, ["figure.facecolor", "figure.edgecolor"]),
            (self.paper, ["axes.facecolor"]),
            (self.neutrals["ink"], ["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"]),
            (self.neutrals["ink"], ["patch.edgecolor"]),
            (self.neutrals["axis"], ["axes.edgecolor", "xtick.color", "ytick.color"]),
            (self.neutrals["faint"], ["grid.color"]),
        ]
        return {key: colour for colour, keys in keys_by_colour for key in keys}


def visible(colour: str, paper: str) -> str:
    """Return the user's colour for marks, changed only if it would be lost, as one chosen for print is on a slide."""
    if colours.is_dark(paper):
        return colours.set_off(colour, paper, DARK_AREA_CONTRAST)
    return colours.set_off(colour, paper, LEAST_CONTRAST)


def _backgrounds(theme: Theme, from_file: dict[str, Any]) -> tuple[str, str]:
    """Return the colour of the page, and the colour inside the axes."""
    background = _painted(from_file.get("figure.facecolor"), colours.WHITE)
    paper = _painted(from_file.get("axes.facecolor"), background)
    if theme.background:
        background = paper = to_hex(PAPERS.get(theme.background, theme.background))
    if theme.base == "print":
        return colours.greyed(background), colours.greyed(paper)
    return background, paper


def _painted(colour: Any, beneath: str) -> str:
    """Return what is seen of a colour, which may be translucent or missing, over another."""
    if colour is None:
        return beneath
    return colours.mix(beneath, colour, to_rgba(colour)[3])


def _neutrals(paper: str) -> dict[str, str]:
    shares = DARK_NEUTRALS if colours.is_dark(paper) else NEUTRALS
    neutrals = {role: colours.mix(paper, colours.opposite(paper), share) for role, share in shares.items()}
    for role in ("ink", "grey"):  # Text is set in both.
        neutrals[role] = colours.set_off(neutrals[role], paper, TEXT_CONTRAST)
    return neutrals


def _palette(theme: Theme, from_file: dict[str, Any], paper: str) -> list[str]:
    """Return at least six colours. Ours follow any that the user gives."""
    chosen = []
    if isinstance(theme.palette, str):
        chosen = [colours.set_off(colour, paper, AREA_CONTRAST) for colour in _seaborn_palette(theme.palette)]
    elif theme.palette:
        chosen = theme.palette
    elif "axes.prop_cycle" in from_file:
        chosen = from_file["axes.prop_cycle"].by_key().get("color", [])
    chosen = [visible(colour, paper) for colour in chosen]
    ours = _our_palette(paper)
    spare = [colour for colour in ours if colours.is_unlike(colour, chosen)]
    return [*chosen, *spare, *ours][: max(len(chosen), len(ours))]


def _our_palette(paper: str) -> list[str]:
    """Return our colours, changed only if they show less on this background than on the one they were made for."""
    palette, home = LIGHT_PALETTE, PAPERS["light"]
    if colours.is_dark(paper):
        palette, home = DARK_PALETTE, PAPERS["dark"]
    return [colours.set_off(colour, paper, min(MARK_CONTRAST, colours.contrast(colour, home))) for colour in palette]


def _ramp(given: str | list[str]) -> list[str]:
    if isinstance(given, str) and given in mpl.colormaps:
        return _sampled(given)
    stops = _seaborn_palette(given, RAMP_COLOURS) if isinstance(given, str) else given
    if len(stops) < 2:
        raise UserError("give two or more colours")
    blend = LinearSegmentedColormap.from_list("ramp", stops)
    return [to_hex(colour) for colour in blend(np.linspace(0, 1, RAMP_COLOURS))]


@cache
def _sampled(colour_map: str) -> list[str]:
    return [to_hex(colour) for colour in mpl.colormaps[colour_map](np.linspace(0, 1, RAMP_COLOURS))]


def _seaborn_palette(name: str, count: int | None = None) -> list[str]:
    import seaborn  # It is slow to import.

    try:
        return list(seaborn.color_palette(name, count).as_hex())
    except (ValueError, TypeError, KeyError):
        forwards = [each for each in mpl.colormaps if not each.endswith("_r") and ":" not in each]
        names = [*seaborn.palettes.SEABORN_PALETTES, "husl", "hls", *forwards]
        raise UserError(unknown("palette", name, names)) from None


def _require_contrast(colour: str, paper: str, least: float) -> None:
    ratio = colours.contrast(colour, paper)
    if ratio < least:
        raise UserError(f"{colour} is lost on the background {paper}: their contrast is {ratio:.1f}, under {least:g}")
