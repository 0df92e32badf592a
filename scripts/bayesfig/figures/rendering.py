"""From a figure's declaration to a finished page that can be read.

The figure is drawn and checked. While something lacks room, it is drawn again: with more of any length that the user
left free, in fewer columns, or in smaller type.
"""

import copy
import logging
import math
from dataclasses import dataclass, replace
from functools import partial

from bayesfig.core.arrays import Generator
from bayesfig.core.errors import UserError
from bayesfig.exhibits.inputs import Inputs
from bayesfig.figures.base import Figure
from bayesfig.figures.sizes import FULL_HEIGHT, FULL_WIDTH
from bayesfig.plotting import legibility, pages, theme, typesetting
from bayesfig.plotting.canvas import Canvas
from bayesfig.plotting.legibility import LEAST_TYPE, SMALLEST_TEXT, Fault
from bayesfig.plotting.record import Page
from bayesfig.plotting.room import Room
from bayesfig.plotting.style import Style
from bayesfig.plotting.withholding import withhold

MOST_TRIALS = 8
# As shares of the theme's type: how far it shrinks to ease a page that is only cramped, and by how much at a time.
EASED_TYPE = 0.8
TYPE_STEP = 0.1
LEAST_POINTS = 7  # However small the theme's type is, it does not shrink past this.
MOST_SQUEEZED = 1.5  # A figure that is more than this many pages tall is not squeezed onto one.
MANY_FAULTS = 10
SIZE_STEPS = (1.2, 1.5)  # the least and the most between the sizes that are tried for a suggestion
AMPLE = 2  # No size is suggested that is this many times the natural one.
MOST_QUOTED = 3  # faults, in a message
LAST_RESORT = "Shorten its labels or show less, or write `legibility: warn` to have it as it is"


@dataclass(frozen=True)
class _Trial:
    """One way to lay a figure out."""

    width: float  # in inches
    type_size: float = 1  # as a share of the theme's
    dropped: int = 0  # columns
    stretch: float = 1  # of a height that is free


@dataclass(frozen=True)
class _Proof:
    """The page that a trial gives, and what is wrong with it."""

    trial: _Trial
    page: Page
    faults: list[Fault]

    @property
    def grave(self) -> list[Fault]:
        """The faults that make it illegible."""
        return [fault for fault in self.faults if fault.is_grave]

    @property
    def badness(self) -> tuple[int, float]:
        """A key that sorts the best proof first."""
        return len(self.grave), sum(fault.growth for fault in self.faults)


def render(figure: Figure, inputs: Inputs, style: Style, rng: Generator, kept: list[str] | None = None) -> Page:
    """Draw a figure on a new page, and typeset it. The theme must be applied, here and when the page is saved.

    A size that was given is kept exactly, and refused if the figure is illegible at it.
    With `kept`, the answers are left off, and only these layers stay.
    """
    press = _Press(figure, inputs, rng, style.size or [], kept)
    proof = press.best()
    if proof.grave:
        what = _summary(proof.grave)
        if figure.legibility == "warn":
            logging.getLogger("bayesfig.progress").warning(f"a {figure.kind} figure is hard to read: {what}")
        elif better := _size_that_would_do(press, proof):
            raise UserError(f"this is illegible at {_written(press.size)} inches: {what}. {better} would do", "size")
        else:
            raise UserError(f"this is illegible, and no size was found to mend it: {what}. {LAST_RESORT}")
    pages.check_pixels(tuple(proof.page.figure.get_size_inches()), style)
    page = proof.page
    if figure.slides and not page.frames:
        layers = figure.layers(inputs)
        page.frames = [partial(page.reveals.show, page.figure, layers[seen + 1 :]) for seen in range(len(layers))]
    return page


@dataclass(frozen=True)
class _Press:
    """Makes proofs of one figure, at a size of which the width, or both lengths, or neither, is given."""

    figure: Figure
    inputs: Inputs
    rng: Generator
    size: list[float]
    kept: list[str] | None

    def best(self) -> _Proof:
        """Return the first proof without a fault, or else the least faulty."""
        width = min(self.figure.natural_size(self.inputs)[0], FULL_WIDTH) * theme.scale()
        if self.size:
            width = self.size[0]
        best = proof = self._proof(_Trial(width))
        for _ in range(MOST_TRIALS - 1):
            trial = self._remedy(proof)
            if trial is None:
                break
            proof = self._proof(trial)
            if proof.badness < best.badness:
                best = proof
        return best

    def _proof(self, trial: _Trial) -> _Proof:
        natural = self.figure.natural_size(self.inputs)
        smallest = theme.em(SMALLEST_TEXT)
        page_height = max(FULL_HEIGHT * theme.scale(), trial.width * FULL_HEIGHT / FULL_WIDTH)
        with typesetting.scaled(trial.type_size):
            scale = theme.scale()
            given_height = None
            if len(self.size) == 2:
                given_height = self.size[1] / scale
            room = Room.of(natural, trial.width / scale, given_height, trial.dropped)
            page = Page(pages.blank((trial.width, room.height * scale), "constrained"))
            whole_page = page.figure.add_gridspec()[0]
            interval = self.figure.interval or self.inputs.interval
            canvas = Canvas(page, whole_page, interval, copy.deepcopy(self.rng), room)
            self.figure.compose(canvas, self.inputs)
            if self.kept is not None:
                withhold(page, self.figure.layers(self.inputs), self.kept)

            height = room.height * scale
            if room.is_fixed:
                height = self.size[1]
            elif page_height < height <= MOST_SQUEEZED * page_height and not room.is_firm:
                height = page_height
            page.figure.set_figheight(height * trial.stretch)
            typesetting.settle(page)
            return _Proof(trial, page, legibility.faults(page, smallest))

    def _remedy(self, proof: _Proof) -> _Trial | None:
        """Return the trial that is most likely to mend a proof, or None if it has no fault or nothing is left."""
        faults = proof.grave or proof.faults
        narrow = [fault for fault in faults if fault.lacks == "width"]
        low = [fault for fault in faults if fault.lacks == "height"]
        if any(fault.is_of_type for fault in faults):
            remedies = [self._wider(proof, narrow, math.inf)]
        elif narrow and (len(narrow) >= len(low) or len(self.size) == 2):
            remedies = [self._wider(proof, narrow, FULL_WIDTH * theme.scale())]
            remedies += [self._fewer_columns(proof), self._smaller_type(proof)]
            if len(self.size) == 2:  # Another row would take its room from the others.
                remedies.reverse()
            if proof.grave:
                remedies.append(self._wider(proof, narrow, math.inf))
            if proof.grave and (low or proof.trial.stretch == 1):  # Labels that wrap less leave more of the width.
                remedies.append(self._taller(proof, faults))
        elif low:
            remedies = [self._taller(proof, low), self._smaller_type(proof)]
        else:
            return None
        return next(filter(None, remedies), None)

    def _wider(self, proof: _Proof, faults: list[Fault], most: float) -> _Trial | None:
        trial = proof.trial
        if self.size or trial.width >= most:
            return None
        return replace(trial, width=min(trial.width * _growth(faults), most))

    def _taller(self, proof: _Proof, faults: list[Fault]) -> _Trial | None:
        """Return a taller trial. Only an illegible figure grows past the height of a page."""
        spare = FULL_HEIGHT * theme.scale() / proof.page.figure.get_figheight()
        growth = _growth(faults)
        if not proof.grave:
            growth = min(growth, spare)
        if len(self.size) == 2 or growth < 1.01:
            return None
        return replace(proof.trial, stretch=proof.trial.stretch * growth)

    def _fewer_columns(self, proof: _Proof) -> _Trial | None:
        """Return a trial with fewer columns. A page that is only cramped gets them if just its width was given."""
        if proof.page.most_columns == 1 or not (proof.grave or len(self.size) == 1):
            return None
        return replace(proof.trial, dropped=proof.trial.dropped + 1)

    def _smaller_type(self, proof: _Proof) -> _Trial | None:
        """Return a trial whose type is one step smaller, or two if the page is far from legible."""
        size = proof.trial.type_size
        least = max(LEAST_TYPE if proof.grave else EASED_TYPE, LEAST_POINTS / theme.em())
        if size <= least:
            return None
        steps = 1
        if len(proof.grave) > MANY_FAULTS:
            steps = 2
        return replace(proof.trial, type_size=max(round(size - steps * TYPE_STEP, 2), least))


def _growth(faults: list[Fault]) -> float:
    return max(fault.growth for fault in faults)


def _size_that_would_do(press: _Press, proof: _Proof) -> str | None:
    """Return words for a larger size at which the figure is legible, or None if there is none."""
    if not press.size:
        return None
    natural = replace(press, size=[]).best()
    if natural.grave:
        return None
    ample = AMPLE * natural.page.figure.get_size_inches()
    size = press.size
    while any(size < ample[: len(size)]):
        size = _larger(size, proof.grave, ample[1])
        proof = replace(press, size=size).best()
        if not proof.grave:
            return f"`size: {size}`"
    return "Its natural size"


def _larger(size: list[float], faults: list[Fault], ample_height: float) -> list[float]:
    """Return a size that is larger in each direction that lacks room."""
    factor = min(max(_growth(faults), SIZE_STEPS[0]), SIZE_STEPS[1])
    larger = [round(length * factor, 1) for length in size]
    if len(size) == 2 and size[1] < ample_height and all(fault.lacks == "height" for fault in faults):
        return [size[0], larger[1]]
    return larger


def _written(size: list[float]) -> str:
    if len(size) == 1:
        return f"a width of {size[0]:.4g}"
    return f"{size[0]:.4g} by {size[1]:.4g}"


def _summary(faults: list[Fault]) -> str:
    distinct = list(dict.fromkeys(fault.words for fault in faults))
    words = "; ".join(distinct[:MOST_QUOTED])
    if len(distinct) > MOST_QUOTED:
        words += f"; and {len(distinct) - MOST_QUOTED} more"
    return words
