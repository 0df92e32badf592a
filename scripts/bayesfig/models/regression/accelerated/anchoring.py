"""The climb from a start to one mode of a regression, where the transport is anchored.

    repeat:  coefficients ← their mode given the scales, by Fisher scoring (McCullagh and Nelder 1989)
             outer parameters ← the mode of their marginal, by Laplace's method (Tierney and Kadane 1986)

The joint mode would not do: it lies in the neck of any funnel, where there is no mass.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import block_diag

from bayesfig.core.arrays import Array
from bayesfig.inference.newton import climb
from bayesfig.inference.search import is_known
from bayesfig.inference.target import Batched, Mode, guarded
from bayesfig.models.regression.accelerated.layout import Given, Layout
from bayesfig.models.regression.accelerated.likelihood import Likelihood
from bayesfig.models.regression.accelerated.response import Response
from bayesfig.models.regression.accelerated.skew import Skew
from bayesfig.models.regression.accelerated.standardised import StandardisedDensity
from bayesfig.models.regression.accelerated.transport import Normal, Transport
from bayesfig.models.regression.accelerated.working import WorkingDensity

# Fisher scoring stops once its step is a tenth of a standard deviation. That usually takes under ten steps.
SQUARED_STEP_TOLERANCE = 0.01
MOST_SCORING_STEPS = 100
# A step that overshoots is halved, until it is as small as rounding error.
STEP_LENGTHS = 0.5 ** np.arange(40)
# The alternation stops once the outer parameters move by less than this many standard deviations.
OUTER_TOLERANCE = 0.5
MOST_ALTERNATIONS = 20
# A first guess at the sd of the log of a scale.
OUTER_SD = 0.3
# The spacing of the differences that give a group's third derivative, in link units.
SKEW_SPACING = 0.1
# A group whose rows tell less than this share of what its prior does is taken to tell that much.
LEAST_INFORMATION = 1e-3
# The spacing of the differences that carry a mode into other coordinates, in standard deviations.
JACOBIAN_SPACING = 0.01
# A residual scale below this share of the outcome's size is rounding error: the rows are fitted exactly.
EXACT_FIT = 1e-13
# A climb that is below this share when it runs out of alternations is on its way there.
SHRINKING_FIT = 1e-3


class NoMode(ArithmeticError):
    """The climb from a start found no finite maximum, or none that is new."""


@dataclass(frozen=True, eq=False)
class AnchoredMode(Mode):
    """A mode in working coordinates, with the standardised density that is anchored there."""

    density: StandardisedDensity = field(kw_only=True)
    outer: Mode = field(kw_only=True)  # of the outer coordinates' marginal


def find_mode(working: WorkingDensity, start: Array, known: list[AnchoredMode]) -> AnchoredMode:
    """Climb from a working point of shape (coordinate,) to a mode that is not among those known.

    Raises `NoMode`, or NumPy's `LinAlgError`.
    """
    count = working.layout.outer_count
    point = start[None]
    root = OUTER_SD * np.eye(count)
    for _ in range(MOST_ALTERNATIONS):
        density = _anchor(working, point)
        before = point[0, :count]
        [outer] = climb(guarded(density.outer_log_density), before[None], root)
        root = outer.root
        point = density.to_working(density.at_zero_scores(outer.centre[None]))
        if not np.isfinite(outer.log_density) or _is_exact_fit(working, point, EXACT_FIT) or is_known(point[0], known):
            raise NoMode
        if outer.distance(before) < OUTER_TOLERANCE:
            break
    else:
        if _is_exact_fit(working, point, SHRINKING_FIT):
            raise NoMode
    standard = standardised_mode(density, outer)
    centre, root = carry(standard, density.to_working)
    [log_density] = working.log_density(centre[None])
    return AnchoredMode(centre, root, log_density, outer.converged, density=density, outer=outer)


def standardised_mode(density: StandardisedDensity, outer: Mode) -> Mode:
    """Return the whole mode in the density's own coordinates, where the scores are nearly standard normal."""
    [centre] = density.at_zero_scores(outer.centre[None])
    root = block_diag(outer.root, density.transport.score_root)
    return Mode(centre, root, outer.log_density, outer.converged)


def carry(mode: Mode, change: Batched) -> tuple[Array, Array]:
    """Return the centre and the root of a mode's normal approximation after a change of coordinates."""
    steps = np.vstack([np.zeros_like(mode.centre), JACOBIAN_SPACING * mode.root.T])
    changed = change(mode.centre + steps)
    return changed[0], (changed[1:] - changed[0]).T / JACOBIAN_SPACING


def _is_exact_fit(working: WorkingDensity, point: Array, share: float) -> bool:
    layout = working.layout
    if layout.residual_row not in layout.fitted_rows:
        return False
    _, _, scales = working.split(point)
    return bool(scales[layout.residual_row, 0] < share * layout.outcome_size)


def _anchor(working: WorkingDensity, point: Array) -> StandardisedDensity:
    """Build the transport at the coefficients' mode, given the scales of a working point (1, coordinate)."""
    layout = working.layout
    _, coefficients, scales = working.split(point)
    given = layout.given(scales)
    coefficients, information, precision = _fisher_scoring(working, coefficients, given)
    slope, _ = working.evidence_gradient(coefficients, given.auxiliary)
    response = Response.measure(working, coefficients, given, (information, precision))
    data = Normal(information, np.vstack([response.pulls, coefficients @ information + slope]))
    transport = Transport(layout.spans, data, Normal(*working.normal_prior(coefficients)), given.weights)
    skews = [_skew(working, stage, coefficients, given, information) for stage in _skewed_stages(layout)]
    return StandardisedDensity(working, transport, skews, response)


def _fisher_scoring(working: WorkingDensity, coefficients: Array, given: Given) -> tuple[Array, Array, Array]:
    """Return the inner coefficients' mode at these scales, as (1, coefficient), and the two curvatures there."""
    layout = working.layout
    inner = slice(layout.bounded_count, None)
    [value] = working.conditional(coefficients, given)
    for _ in range(MOST_SCORING_STEPS):
        information, precision = working.curvatures(coefficients, given)
        [gradient], _ = working.conditional_gradient(coefficients, given)
        step = np.zeros(layout.size)
        step[inner] = np.linalg.solve(precision, gradient[inner])
        if step @ gradient < SQUARED_STEP_TOLERANCE:
            break
        for length in STEP_LENGTHS:
            moved = coefficients + length * step
            [reached] = working.conditional(moved, given)
            if reached > value:
                break
        else:  # No step goes uphill, as at a prior's kink.
            break
        coefficients = moved
        value = reached
    return coefficients, information, precision


def _skewed_stages(layout: Layout) -> list[int]:
    """Return the stages of groups' effects, but for those in a predictor to which noise is added, which has no skew.

    Where groups are nested, the inner ones alone are skewed. Their δ includes the outer ones' effects.
    """
    has_noise = layout.structure.family.residual_scale is not None
    stages = []
    for index, stage in enumerate(layout.pooling.stages):
        vector = layout.pooling.vectors[stage.sds.start]
        if vector.members is None or (has_noise and vector.predictor == 0):
            continue
        if not any(vector.contains(other) for other in layout.pooling.vectors):
            stages.append(index)
    return stages


def _skew(working: WorkingDensity, stage: int, coefficients: Array, given: Given, information: Array) -> Skew:
    """Measure each group's third derivative, from the gradient on both sides of the mode."""
    pooling = working.layout.pooling
    vector = pooling.vectors[pooling.stages[stage].sds.start]
    span = vector.span
    spacing = SKEW_SPACING / vector.reach
    points = np.repeat(coefficients, 3, axis=0)
    points[:, span] += [[-spacing], [0], [spacing]]
    slopes, _ = working.likelihood.gradient(points, np.repeat(given.auxiliary, 3, axis=1))
    below, here, above = slopes[:, span]
    third_derivative = np.nan_to_num((above - 2 * here + below) / spacing**2, posinf=0, neginf=0)
    if len(working.layout.designs) > 1:  # A group's distance from its mode is that of its own predictor alone.
        assert isinstance(working.likelihood, Likelihood)
        information = np.zeros_like(information)
        for weights, designs in working.likelihood.row_weights(coefficients, given.auxiliary):
            design = designs[vector.predictor]
            design.add_products(design, weights[vector.predictor], information)
    own = np.maximum(np.diag(information)[span], LEAST_INFORMATION * given.weights[stage][0, 0, 0])
    others = np.r_[: span.start, span.stop : len(information)]
    return Skew(stage, span, coefficients, others, information[others, span] / own, own, third_derivative)
