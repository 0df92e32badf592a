"""Fitting text to the page, once the size of each axes is known. All lengths are in points."""

import warnings
from contextlib import AbstractContextManager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.gridspec import SubplotSpec
from matplotlib.text import Text
from matplotlib.transforms import Bbox, BboxBase

from bayesfig.core.arrays import Array
from bayesfig.plotting import fonts, legends, legibility, notes, theme, ticks
from bayesfig.plotting.layers import titles
from bayesfig.plotting.record import Page

# In ems: the margins that a heading and a legend leave, and how far a title and a y label may overhang their axes.
HEADING_MARGINS = 1.5
LEGEND_MARGINS = 1.8
TITLE_OVERHANG = 0.3
LABEL_OVERHANG = 1
MOST_LAYOUTS = 4  # Wrapping a label shrinks its axes, which may make another wrap. It settles by then.
# The settings that are in points, or in inches, and that shrink with the type.
SIZE_SETTINGS: list[Any] = """
    font.size axes.labelsize axes.titlesize axes.titlepad axes.labelpad figure.titlesize figure.labelsize
    xtick.labelsize ytick.labelsize xtick.major.size ytick.major.size legend.fontsize lines.linewidth lines.markersize
    figure.constrained_layout.h_pad figure.constrained_layout.w_pad
""".split()  # noqa: SIM905
PLACES_ON_PAGE = 2**17  # far finer than a printer's dots, and far coarser than rounding error


def scaled(factor: float) -> AbstractContextManager:
    """Return a block in which the theme's type and lines are this share of their size."""
    sizes = {key: mpl.rcParams[key] for key in SIZE_SETTINGS}
    return mpl.rc_context({key: size * factor for key, size in sizes.items() if not isinstance(size, str)})


def settle(page: Page) -> None:
    """Lay the page out and freeze it, so that every format shows the same thing."""
    figure = page.figure
    page.widths = {ax: width for ax, width in page.widths.items() if ax in figure.axes}  # A user may remove theirs.
    for part in legibility.parts(figure):
        _wrap_headings(part)
    for ax, width in page.widths.items():
        ticks.prepare(ax, width)
    for owner, entries in page.legends.items():
        place = page.legend_places.get(owner)
        if made := legends.add(owner, entries, _room_for_legend(owner), place):
            legend, labels = made
            page.reveals.note_legend(legend, owner, labels)
    fonts.cover(figure)
    legends.lift_titles(figure)
    for ax in figure.axes:
        for axis in (ax.xaxis, ax.yaxis):
            if not axis.get_label_text():  # To place even an empty label, matplotlib measures every tick again.
                axis.set_label_coords(0.5, 0.5)

    wrapper = _Wrapper()
    _lay_out(page)
    for _ in range(MOST_LAYOUTS):
        changes = [wrapper.fit_labels(ax) for ax in figure.axes]
        if not any(changes):
            break
        _lay_out(page)
    figure.set_layout_engine(None)

    for ax in page.notes:
        _place_notes(page, ax)
    for ax in figure.axes:
        ax.apply_aspect()
        ticks.freeze(ax.xaxis)
        ticks.freeze(ax.yaxis)
        _slide_onto_page(ax.xaxis.label, figure.bbox, along=0)
        _slide_onto_page(ax.yaxis.label, figure.bbox, along=1)


def _slide_onto_page(label: Text, page: BboxBase, along: int) -> None:
    """Slide a label that is longer than its axis along it, until it is on the page. `along` is 0 for x and 1 for y."""
    if not label.get_text():
        return
    box = label.get_window_extent()
    shift = np.zeros(2)
    shift[along] = max(page.min[along] - box.min[along], 0) - max(box.max[along] - page.max[along], 0)
    if shift.any():
        transform = label.get_transform()
        moved = transform.transform(label.get_position()) + shift
        label.set_position(tuple(transform.inverted().transform(moved)))


def _place_notes(page: Page, ax: Axes) -> None:
    in_view = []
    for note, direction in page.notes[ax]:
        if notes.is_in_view(ax, note, page.limited):
            _wrap(note, note.get_text(), ax.bbox.width)
            in_view.append((note, direction))
        else:
            note.remove()
    if in_view:
        floor = ax.get_ylim()[0]
        page.marks_shares[ax] = notes.place(ax, in_view, may_stretch=ax.yaxis not in page.limited)
        ticks.space(ax.yaxis)
        if ax.get_ylim()[0] < floor:  # The strip that was added for labels is no part of the scale.
            ticks.start_at(ax.yaxis, floor)


def _wrap(text: Text, whole: str, room: float) -> bool:
    """Set a text to these words, wrapped, and return whether that changed it."""
    before = text.get_text()
    text.set_text(fonts.wrap(whole, room, float(text.get_fontsize()), str(text.get_fontweight())))
    return text.get_text() != before


def _wrap_headings(part: Figure | SubFigure) -> None:
    for text in part.texts:
        room = part.bbox.width
        if text.get_rotation():
            room = part.bbox.height
        _wrap(text, text.get_text(), room - theme.em(HEADING_MARGINS))


def _room_for_legend(owner: Axes | SubFigure) -> float:
    """Return the width that a legend will have, as far as that is known before any layout."""
    if isinstance(owner, SubFigure):
        return owner.bbox.width - theme.em(LEGEND_MARGINS)
    whole = owner.figure.bbox.width
    cell = owner.get_subplotspec()
    if not cell:
        return whole - _width_of_y_axis(owner) - theme.em(LEGEND_MARGINS)
    share = len(cell.colspan) / cell.get_gridspec().ncols
    # The axes of a row are equally wide, so what stands beside any of them is taken from all.
    in_row = sum(_width_of_y_axis(ax) for ax in owner.figure.axes if _is_in_row(ax, cell))
    beside = max(_width_of_y_axis(owner), share * in_row)
    return share * whole - beside - theme.em(LEGEND_MARGINS)


def _is_in_row(ax: Axes, cell: SubplotSpec) -> bool:
    own = ax.get_subplotspec()
    return own is not None and own.get_gridspec() is cell.get_gridspec() and own.rowspan == cell.rowspan


def _width_of_y_axis(ax: Axes) -> float:
    """Return how far its y axis, and any insets, reach out to the left of an axes."""
    boxes = [ax.yaxis.get_tightbbox(), *(inset.get_tightbbox() for inset in ax.child_axes)]
    return max([0.0, *(ax.bbox.x0 - box.x0 for box in boxes if box)])


class _Wrapper:
    """Wraps the labels of axes. It remembers their words, as the room for them changes with each layout."""

    def __init__(self) -> None:
        self.words: dict[Text, str] = {}
        self.rooms: dict[Text, float] = {}

    def fit_labels(self, ax: Axes) -> bool:
        """Fit the titles, axis labels and ticks to the axes, and return whether any of them changed."""
        box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
        changes = [self._wrap(title, _room_for_title(ax, box)) for title in titles(ax)]
        changes.append(self._wrap(ax.xaxis.label, box.width))
        changes.append(self._wrap(ax.yaxis.label, box.height + theme.em(LABEL_OVERHANG)))
        changes.append(ticks.space(ax.xaxis))
        changes.append(ticks.space(ax.yaxis))
        return any(changes)

    def _wrap(self, text: Text, room: float) -> bool:
        # The room never grows, or two labels could take turns to wrap for ever.
        self.rooms[text] = min(room, self.rooms.get(text, room))
        return _wrap(text, self.words.setdefault(text, text.get_text()), self.rooms[text])


def _room_for_title(ax: Axes, box: Bbox) -> float:
    """Return the width of a title. Where it is the only one in its row of a grid, it heads the whole row."""
    width = box.width + theme.em(TITLE_OVERHANG)
    cell = ax.get_subplotspec()
    if not (cell and ax.get_title("left") and isinstance(ax.figure, SubFigure)):
        return width
    others = [other for other in ax.figure.axes if other is not ax and _is_in_row(other, cell)]
    if any(other.get_title("left") or other.get_legend() for other in others):
        return width
    return max([width, *(other.bbox.x1 - box.x0 for other in others)])


def _lay_out(page: Page) -> None:
    figure = page.figure
    for owner, place in page.legend_places.items():
        if isinstance(owner, Axes):
            legends.keep_clear(owner, place)
    engine = figure.get_layout_engine()
    assert engine
    with warnings.catch_warnings():  # What has no room is found afterwards, and given more.
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        engine.execute(figure)
    # The solver's last digits depend on memory addresses, and would reach an SVG's ids.
    for subfigure in legibility.parts(figure)[1:]:
        assert isinstance(subfigure, SubFigure)
        subfigure.bbox_relative.set_points(_snapped(subfigure.bbox_relative.get_points()))
    for ax in figure.axes:
        ax.set_position(Bbox(_snapped(ax.get_position(original=True).get_points())))
        ax.set_in_layout(True)
    for part in legibility.parts(figure):
        for text in part.texts:
            text.set_position(tuple(_snapped(np.array(text.get_position()))))


def _snapped(fractions: Array) -> Array:
    return np.round(fractions * PLACES_ON_PAGE) / PLACES_ON_PAGE
