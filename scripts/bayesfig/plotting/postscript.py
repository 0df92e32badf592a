"""EPS files that look as the PDF does, although PostScript has no transparency.

Translucent marks, and the marks beneath them, are blended into one picture at the back of the page. Text, axes and
all other marks stay as outlines above it. A figure with nothing translucent has no picture.
"""

import base64
import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, Tick
from matplotlib.collections import Collection
from matplotlib.colors import to_rgb, to_rgba_array
from matplotlib.figure import Figure, FigureBase
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import AbstractPathEffect
from PIL import Image

from bayesfig.plotting import colours, raster, theme

POINTS_PER_INCH = 72
START_OF_PAGE = b"%%EndProlog\n"
DATE = re.compile(rb"%%CreationDate: .*\n")
# The filters are of PostScript's level 3, which matplotlib's files ask for anyway. The data follow `exec`.
PICTURE = """gsave
{backdrop}
{across:.4f} {up:.4f} scale /DeviceRGB setcolorspace
{{ currentfile /ASCII85Decode filter dup /FlateDecode filter
<< {kind} /Width {width} /Height {height} /BitsPerComponent 8 /Decode [0 1 0 1 0 1]
/ImageMatrix [{width} 0 0 -{height} 0 {height}] >> dup /DataSource 4 -1 roll put image flushfile }} exec
{data}~>
grestore
"""
LINE_LENGTH = 100


def of(figure: Figure, savefig: Callable[..., None], dpi: float | None) -> bytes:
    """Return the EPS file of a figure, given matplotlib's own `savefig` of it. Its theme must be applied."""
    dpi = dpi or mpl.rcParams["savefig.dpi"]
    all_axes = [ax for ax in figure.findobj(Axes) if ax.get_visible()]
    blended = [mark for ax in all_axes for mark in _marks_to_blend(ax)]
    picture = b""
    if blended:
        sheets: list[Any] = [*all_axes, *figure.findobj(FigureBase)]
        ticks = [tick for ax in all_axes if ax.get_axisbelow() for tick in ax.findobj(Tick)]
        blended += [sheet.patch for sheet in sheets] + [tick.gridline for tick in ticks]
        holders = [*sheets, *figure.findobj(Axis), *ticks]
        kept = {*blended, *holders}
        others = [child for holder in holders for child in holder.get_children() if child not in kept]
        with _changed(others, "visible", False):
            picture = _picture(raster.of(figure, savefig, dpi, facecolor=theme.scheme().background), dpi)

    buffer = io.BytesIO()
    translucent = figure.findobj(_is_translucent)  # Among them are the symbols in a legend.
    with _changed(blended, "visible", False), _changed(translucent, "path_effects", [_OnPaper()]):
        savefig(buffer, format="eps", dpi=dpi, metadata={"Creator": "bayesfig"})
    outlines = DATE.sub(b"", buffer.getvalue(), count=1)
    return outlines.replace(START_OF_PAGE, START_OF_PAGE + picture, 1)


def _marks_to_blend(ax: Axes) -> list[Artist]:
    """Return the marks of some axes up to the topmost that is translucent or made of pixels."""
    every = {*ax.lines, *ax.collections, *ax.images, *ax.patches}
    marks = [child for child in ax.get_children() if child in every and child.get_visible()]
    marks.sort(key=lambda mark: mark.get_zorder())
    while marks and not _needs_pixels(marks[-1]):
        marks.pop()
    return marks


def _needs_pixels(mark: Artist) -> bool:
    if isinstance(mark, Line2D) and np.size(mark.get_xdata()) == 0:
        return False  # It is only there for the legend.
    return isinstance(mark, AxesImage) or bool(mark.get_rasterized()) or _is_translucent(mark)


def _is_translucent(artist: Artist) -> bool:
    alphas: list[Any] = [artist.get_alpha() if artist.get_alpha() is not None else 1]
    if isinstance(artist, Patch | Collection):
        alphas += [to_rgba_array(artist.get_facecolor())[:, 3], to_rgba_array(artist.get_edgecolor())[:, 3]]
    elif isinstance(artist, Line2D):
        alphas += [to_rgba_array(artist.get_color())[:, 3], to_rgba_array(artist.get_markerfacecolor())[:, 3]]
    every = np.hstack(alphas)
    return bool(np.any((every > 0) & (every < 1)))


@contextmanager
def _changed(artists: Iterable[Artist], key: str, value: Any) -> Iterator[None]:
    """Inside this block, these artists have another value of a property."""
    with ExitStack() as stack:
        for artist in artists:
            stack.callback(artist.set, **{key: getattr(artist, f"get_{key}")()})
            artist.set(**{key: value})
        yield


class _OnPaper(AbstractPathEffect):
    """Draws a translucent shape in the opaque colours that it has over the bare background."""

    def draw_path(self, renderer: Any, gc: Any, tpath: Any, affine: Any, rgbFace: Any = None) -> None:
        """Draw one shape."""
        opaque = renderer.new_gc()
        opaque.copy_properties(gc)
        opaque.set_alpha(None)
        opaque.set_foreground(_flat(gc.get_rgb(), gc), isRGBA=True)
        face = None if rgbFace is None else _flat(rgbFace, gc)
        renderer.draw_path(opaque, tpath, affine, face)
        opaque.restore()


def _flat(colour: Any, gc: Any) -> tuple[float, ...]:
    """Return an opaque colour, or a wholly transparent one, as red, green, blue and alpha."""
    [[red, green, blue, alpha]] = to_rgba_array(colour)
    if alpha == 0:
        return (0, 0, 0, 0)
    if gc.get_forced_alpha():
        alpha = gc.get_alpha()
    return (*to_rgb(colours.mix(theme.PAPER, (red, green, blue), alpha)), 1)


def _picture(pixels: Image.Image, dpi: float) -> bytes:
    """Return the PostScript that paints a picture from the corner of the page."""
    across, up = np.array(pixels.size) * POINTS_PER_INCH / dpi
    kind = "/ImageType 1"
    red, green, blue = to_rgb(theme.scheme().background)
    # The page can be a part of a pixel larger than the picture.
    margin = POINTS_PER_INCH / dpi
    backdrop = f"{red:.4f} {green:.4f} {blue:.4f} setrgbcolor 0 0 {across + margin:.4f} {up + margin:.4f} rectfill"
    if theme.scheme().is_transparent:  # Pixels of just this colour are not painted.
        red, green, blue = bytes.fromhex(theme.scheme().background.removeprefix("#"))
        kind = f"/ImageType 4 /MaskColor [{red} {green} {blue}]"
        backdrop = ""
    encoded = base64.a85encode(zlib.compress(pixels.convert("RGB").tobytes()), wrapcol=LINE_LENGTH).decode()
    data = encoded.replace("\n%", "\n %")  # A program that places the file would take such a line for a comment.
    width, height = pixels.size
    fields = {"backdrop": backdrop, "kind": kind, "data": data}
    return PICTURE.format(across=across, up=up, width=width, height=height, **fields).encode()
