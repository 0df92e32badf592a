"""Measuring and mixing colours. Every colour that is returned is opaque, and written as "#rrggbb"."""

from collections.abc import Iterable

import numpy as np
from matplotlib.colors import to_hex, to_rgb
from matplotlib.typing import ColorType

BLACK = "#000000"
WHITE = "#ffffff"
LUMINANCE_WEIGHTS = (0.2126, 0.7152, 0.0722)  # of red, green and blue, in sRGB
LIKE_WITHIN = 0.25  # Colours that differ by no more in red, green or blue go by one name.
MIXING_STEPS = np.linspace(0, 1, 51)  # Neighbouring mixtures are too close to tell apart.


def luminance(colour: ColorType) -> float:
    """Return the share of light that a colour reflects, from 0 for black to 1 for white."""
    channels = np.array(to_rgb(colour))
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return float(linear @ LUMINANCE_WEIGHTS)


def contrast(one: ColorType, other: ColorType) -> float:
    """Return the contrast ratio of WCAG 2, from 1 to 21. It is what is left of two colours' difference in grey."""
    darker, lighter = sorted([luminance(one), luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


def is_dark(colour: ColorType) -> bool:
    """Return whether white shows better than black on this colour."""
    return contrast(colour, WHITE) > contrast(colour, BLACK)


def opposite(colour: ColorType) -> str:
    """Return whichever of black and white shows better on this colour."""
    if is_dark(colour):
        return WHITE
    return BLACK


def mix(start: ColorType, end: ColorType, share: float) -> str:
    """Return the colour that lies this share of the way from `start` to `end`."""
    red, green, blue = (1 - share) * np.array(to_rgb(start)) + share * np.array(to_rgb(end))
    return to_hex((red, green, blue))


def set_off(colour: ColorType, against: ColorType, ratio: float, towards: str | None = None) -> str:
    """Return a colour, darkened or lightened just enough to have this contrast ratio against another."""
    for share in MIXING_STEPS:
        mixture = mix(colour, towards or opposite(against), share)
        if contrast(mixture, against) >= ratio:
            break
    return mixture


def greyed(colour: ColorType) -> str:
    """Return the grey that is as light as this colour."""
    level = float(np.array(to_rgb(colour)) @ LUMINANCE_WEIGHTS)
    return mix(BLACK, WHITE, min(level, 1))


def is_unlike(colour: ColorType, others: Iterable[ColorType]) -> bool:
    """Return whether a colour would not be mistaken for any of some others."""
    return all(np.abs(np.subtract(to_rgb(colour), to_rgb(other))).max() > LIKE_WITHIN for other in others)
