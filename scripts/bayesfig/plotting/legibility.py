"""Finding what a reader could not read on a page that has been typeset. All lengths are in points."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.legend import Legend
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox, BboxBase

from bayesfig.plotting import theme, ticks
from bayesfig.plotting.record import Page
from bayesfig.text.labels import plain

Direction = Literal["width", "height"]

# As shares of the theme's type: the least to which a page's type shrinks, and the smallest that any text may be.
LEAST_TYPE = 0.7
SMALLEST_TEXT = 0.6
SLACK = 0.6  # A text's box is this much larger than its ink, on each side.
# In ems: a plot smaller than the first is a line or a smudge, and one smaller than the second is cramped.
PLOT_SIZES: dict[Direction, tuple[float, float]] = {"width": (3.0, 5.5), "height": (1.8, 3.6)}
# The share of a plot's height that its marks keep from its labels: the least, and what is comfortable.
MARKS_SHARES = (0.2, 0.42)
# The shares of the page below which the words crowd out the plots.
PLOTS_SHARES: dict[Direction, float] = {"width": 0.4, "height": 0.5}
LABEL_OVERHANG = 1.2  # ems, by which a y label may be longer than its plot
MANY_ROWS = 3  # A plot with no more named rows than this needs little height.
GROWTH = (1.15, 1.7)  # the least and the most by which one fault asks a page to grow
LONGEST_QUOTE = 40  # characters


@dataclass(frozen=True)
class Fault:
    """Something on a page that lacks room."""

    words: str
    lacks: Direction
    growth: float = GROWTH[0]  # the factor by which the room should grow
    is_grave: bool = True  # whether the page is illegible, and not merely cramped
    is_of_type: bool = False  # whether type is too small, which smaller type cannot mend


def faults(page: Page, smallest_type: float) -> list[Fault]:
    """Return all that is wrong with a page."""
    return [*text_faults(page.figure, smallest_type), *_small_plots(page), *_crowded_out(page)]


def text_faults(figure: Figure, smallest_type: float) -> list[Fault]:
    """Return the faults of text that is off the page, on other text, or too small."""
    loose = _loose_texts(figure)
    labels = [_quoted(text) for text in loose]
    boxes = [_box(text, figure) for text in loose]
    # A slanted text fills little of its box, so it is only kept on the page.
    upright = [text.get_rotation() % 90 == 0 for text in loose]
    for legend in _legends(figure):
        labels.append("the legend")
        boxes.append(legend.get_window_extent())
        upright.append(True)
    corners = np.reshape([box.padded(-SLACK).get_points() for box in boxes], (-1, 2, 2))

    found = [*_clipped(labels, corners, figure.bbox), *_overlaps(np.array(labels)[upright], corners[upright])]
    for text in texts(figure):
        size = float(text.get_fontsize())
        if size < smallest_type:
            words = f"{_quoted(text)} is in type of {size:.1f} points"
            found.append(Fault(words, "width", _bounded(smallest_type / size), is_of_type=True))
    return found


def texts(figure: Figure) -> list[Text]:
    """Return every text that a figure shows."""
    in_legends = [text for legend in _legends(figure) for text in (*legend.texts, legend.get_title())]
    return [*_loose_texts(figure), *filter(_is_seen, in_legends)]


def parts(figure: Figure | SubFigure) -> list[Figure | SubFigure]:
    """Return a figure and all the figures inside it."""
    found = [figure]
    for subfigure in figure.subfigs:
        found += parts(subfigure)
    return found


def _all_axes(figure: Figure) -> list[Any]:
    """Return the axes that are shown, with their insets and secondary axes."""
    return [each for ax in figure.axes if ax.get_visible() for each in (ax, *ax.child_axes)]


def _legends(figure: Figure) -> list[Legend]:
    legends = [legend for part in parts(figure) for legend in part.legends]
    return legends + [legend for ax in _all_axes(figure) if (legend := ax.get_legend())]


def _loose_texts(figure: Figure) -> list[Text]:
    """Return the texts that are shown outside legends."""
    found = [text for part in parts(figure) for text in part.texts]
    for ax in _all_axes(figure):
        found += [child for child in ax.get_children() if isinstance(child, Text) and not _is_cut_away(child, ax)]
        for axis in (ax.xaxis, ax.yaxis):
            if ax.axison and axis.get_visible():
                found += [*ticks.labels(axis), axis.label, axis.offsetText]
    return list(filter(_is_seen, found))


def _is_seen(text: Text) -> bool:
    return text.get_visible() and bool(text.get_text().strip())


def _is_cut_away(text: Text, ax: Axes) -> bool:
    """Return whether matplotlib leaves a text out, because it or the point that it annotates is out of view."""
    if isinstance(text, Annotation) and text.xycoords == "data" and text.get_annotation_clip() is not False:
        return text.get_window_extent().bounds == Bbox.unit().bounds
    return text.get_clip_on() and text in ax.texts and not text.get_window_extent().overlaps(ax.bbox)


def _box(text: Text, figure: Figure) -> Bbox:
    """Return the box of a text, without any arrow."""
    if isinstance(text, Annotation):
        text.update_positions(figure.canvas.get_renderer())  # type: ignore[attr-defined]
    return Text.get_window_extent(text)


def _quoted(text: Text) -> str:
    words = " ".join(plain(text.get_text()).split())
    if len(words) > LONGEST_QUOTE:
        words = words[:LONGEST_QUOTE] + "…"
    return f"'{words}'"


def _bounded(growth: float) -> float:
    return float(np.clip(growth, *GROWTH))


def _clipped(labels: list[str], corners: np.ndarray, page: BboxBase) -> Iterator[Fault]:
    """Yield a fault for each box that leaves the page. The boxes are (box, lower or upper, x or y)."""
    overhangs = np.maximum(page.min - corners[:, 0], 0) + np.maximum(corners[:, 1] - page.max, 0)
    for index in np.flatnonzero(overhangs.max(axis=1, initial=0) > 0):
        sideways, upwards = overhangs[index] / page.size
        lacks: Direction = "width" if sideways > upwards else "height"
        yield Fault(f"{labels[index]} runs off the page", lacks, _bounded(1 + max(sideways, upwards)))


def _overlaps(labels: np.ndarray, corners: np.ndarray) -> Iterator[Fault]:
    """Yield a fault for each pair of boxes that overlap. They lack room in the direction that parts them soonest."""
    lower = corners[:, 0]
    upper = corners[:, 1]
    common = np.minimum(upper[:, None], upper) - np.maximum(lower[:, None], lower)
    sizes = upper - lower
    for first, second in np.argwhere(np.triu((common > 0).all(axis=2), 1)):
        sideways, upwards = common[first, second] / np.minimum(sizes[first], sizes[second])
        lacks: Direction = "width" if sideways <= upwards else "height"
        clear = max(1 - min(sideways, upwards), 1 / GROWTH[1])
        yield Fault(f"{labels[first]} overlaps {labels[second]}", lacks, _bounded(GROWTH[0] / clear))


def _plots(page: Page) -> list[Axes]:
    """Return the axes that plot something against a scale."""
    return [ax for ax in page.widths if ax.axison and ax.get_visible()]


def _is_low_by_nature(ax: Axes) -> bool:
    low, high = ax.get_ylim()
    return high < low and len(ax.get_yticks()) <= MANY_ROWS  # Only named rows run downwards.


def _small_plots(page: Page) -> Iterator[Fault]:
    """Yield a fault for each plot that has collapsed, or whose labels have flattened its marks."""
    for ax in _plots(page):
        lengths: dict[Direction, float] = {"width": ax.bbox.width, "height": ax.bbox.height}
        if _is_low_by_nature(ax):
            del lengths["height"]
        for direction, length in lengths.items():
            least, comfortable = map(theme.em, PLOT_SIZES[direction])
            if length < comfortable:
                words = f"a plot's {direction} is only {length / 72:.2f} inches"
                yield Fault(words, direction, _bounded(comfortable / max(length, 1)), length < least)
        label = ax.yaxis.label
        if _is_seen(label) and label.get_window_extent().height > ax.bbox.height + theme.em(LABEL_OVERHANG):
            yield Fault(f"{_quoted(label)} is longer than its plot", "height", is_grave=False)
        least, comfortable = MARKS_SHARES
        share = page.marks_shares.get(ax, 1)
        if share < comfortable:
            growth = _bounded((1 - share) / (1 - comfortable))
            yield Fault("a plot's labels leave no room for its marks", "height", growth, share < least)


def _crowded_out(page: Page) -> Iterator[Fault]:
    """Yield a fault if the words round the plots take most of the page."""
    plots = [ax for ax in _plots(page) if not _is_low_by_nature(ax)]
    if not plots or len(plots) < len(page.widths):
        return
    spanned = np.divide(Bbox.union([ax.bbox for ax in plots]).size, page.figure.bbox.size)
    for (direction, least), share in zip(PLOTS_SHARES.items(), spanned, strict=True):
        if share < least:
            growth = _bounded((1 - share) / (1 - least))
            yield Fault(f"words take most of the {direction}", direction, growth, is_grave=False)
