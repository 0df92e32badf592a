"""A figure as pixels."""

import io
from collections.abc import Callable
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

CHANNELS = "RGBA"


def of(figure: Figure, savefig: Callable[..., None], dpi: float, **options: Any) -> Image.Image:
    """Return the picture that this `savefig` of the figure makes, with these options."""
    buffer = io.BytesIO()
    savefig(buffer, format="raw", dpi=dpi, **options)
    count = buffer.tell() // len(CHANNELS)
    width = int(figure.get_figwidth() * dpi + 1e-8)  # matplotlib rounds down, but forgives an error of rounding.
    return Image.frombytes(CHANNELS, (width, count // width), buffer.getvalue())
