"""Blank pages of the right size, and their files."""

import io
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

import matplotlib as mpl
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from bayesfig.core import limits
from bayesfig.plotting import fonts, postscript, raster, theme
from bayesfig.plotting.record import Page
from bayesfig.plotting.room import Size as Size
from bayesfig.plotting.style import Style
from bayesfig.text import language

LAYOUT_DPI = 72  # Pages are laid out at this resolution so that a pixel is a point.
SCREEN_DPI = 110  # At this resolution, a book's type is as large as a web page's.
# No dates and no version numbers: the same drawing is the same bytes.
SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    ".pdf": {"metadata": {"CreationDate": None, "Creator": "bayesfig", "Producer": None}},
    ".svg": {"metadata": {"Date": None, "Creator": "bayesfig"}},
    ".png": {"metadata": {"Software": "bayesfig"}, "pil_kwargs": {"compress_level": 3}},
    ".eps": {},
    ".tiff": {},
}
FRAME_WIDTH = 840  # pixels, which fill the gallery's column
FRAME_MILLISECONDS = 700
LAST_FRAME_MILLISECONDS = 2000  # The pause shows where the loop ends.


def check_pixels(size: Size, style: Style) -> None:
    """Refuse a page of too many pixels."""
    pixels = int(size[0] * size[1] * (style.dpi or 1) ** 2)
    limits.enforce(pixels, limits.PIXELS, "pixels", "dpi")


def page_size(natural: Size, style: Style) -> Size:
    """Return the size that the style asks for, or else the natural one. A page of too many pixels is refused."""
    width = natural[0] * theme.scale()
    if style.size:
        width = style.size[0]
    height = width * natural[1] / natural[0]
    if style.size and len(style.size) == 2:
        height = style.size[1]
    check_pixels((width, height), style)
    return width, height


class ThemedFigure(Figure):
    """A figure that keeps the theme and the language in which it was made, wherever it is later drawn or saved.

    matplotlib looks up some settings, such as the colour "C0" and how to embed fonts, only when it draws. It
    writes the ticks of a log axis then too.
    """

    def __init__(self, size: Size, layout: Literal["constrained"] | None) -> None:
        super().__init__(size, dpi=LAYOUT_DPI, layout=layout)
        self._theme = theme.Snapshot.taken()
        self._language = language.current()

    def draw(self, renderer: RendererBase) -> None:
        """Draw the figure in its theme."""
        with self._theme.restored(), language.speaking(self._language):
            super().draw(renderer)

    def savefig(self, fname: Any, **options: Any) -> None:
        """Save the figure in its theme, with fonts that any format can embed, and EPS and TIFF as journals ask."""
        with self._theme.restored(), language.speaking(self._language), ExitStack() as stack:
            if fonts.uses_fallbacks(self):
                from bayesfig.plotting import truetype  # Its libraries are slow to import, and seldom needed.

                stack.enter_context(truetype.copies_in_use(self))
            suffix = None  # With any other option, the file is matplotlib's own.
            if isinstance(fname, str | Path) and options.keys() <= {"dpi"}:
                suffix = Path(fname).suffix
            if suffix == ".eps":
                Path(fname).write_bytes(postscript.of(self, super().savefig, options.get("dpi")))
            elif suffix in (".tif", ".tiff") and options.get("dpi") != "figure":
                _save_tiff(self, fname, options.get("dpi") or mpl.rcParams["savefig.dpi"])
            else:
                super().savefig(fname, **options)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Return the picture that a notebook shows, which it would not do of itself without pyplot."""
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=2 * SCREEN_DPI)  # Twice the dots keep it sharp on a fine screen.
        return picture.getvalue(), {"width": round(self.get_figwidth() * SCREEN_DPI)}


def blank(size: Size, layout: Literal["constrained"] | None = None) -> Figure:
    """Return an empty figure in the active theme, which pyplot does not know of."""
    figure = ThemedFigure(size, layout)
    FigureCanvasAgg(figure)
    return figure


def save(figure: Figure, path: Path, dpi: int | None) -> None:
    """Write a figure in the format of the path's suffix."""
    figure.savefig(path, dpi=dpi, **SAVE_OPTIONS[path.suffix])


def _save_tiff(figure: Figure, path: Path, dpi: int) -> None:
    """Write a TIFF as journals ask: with LZW, which loses nothing, and with no channel that it does not need."""
    mode = "RGB"
    if theme.scheme().is_transparent:
        mode = "RGBA"
    elif theme.is_grey():
        mode = "L"
    picture = raster.of(figure, figure.savefig, dpi).convert(mode)
    picture.save(path, compression="tiff_lzw", dpi=(dpi, dpi))


def save_animation(page: Page, gif: Path, strip: Path) -> None:
    """Write a looping GIF, and its frames stacked in one PNG for the gallery to step through."""
    frames = _frames(page)
    width, height = frames[0].size
    stacked = Image.new("RGB", (width, height * len(frames)))
    for index, frame in enumerate(frames):
        stacked.paste(frame, (0, index * height))
    # One palette for all the frames keeps their colours from flickering.
    stacked = stacked.quantize(method=Image.Quantize.FASTOCTREE)
    stacked.save(strip)

    first, *rest = [stacked.crop((0, top, width, top + height)) for top in range(0, stacked.height, height)]
    durations = [FRAME_MILLISECONDS] * len(rest) + [LAST_FRAME_MILLISECONDS]
    first.save(gif, save_all=True, append_images=rest, loop=0, duration=durations)


def _frames(page: Page) -> list[Image.Image]:
    dpi = FRAME_WIDTH / page.figure.get_figwidth()
    background = theme.scheme().background  # A GIF cannot be partly transparent, as the edges of letters are.
    frames = []
    for show_frame in page.frames:
        show_frame()
        frames.append(raster.of(page.figure, page.figure.savefig, dpi, facecolor=background).convert("RGB"))
    return frames
