"""The accelerated target of a regression: the plain posterior, in coordinates in which it is nearly standard normal."""

from dataclasses import replace

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError
from bayesfig.inference.target import Mode, Target, guarded
from bayesfig.models.regression.accelerated.anchoring import AnchoredMode, NoMode, carry, standardised_mode
from bayesfig.models.regression.accelerated.layout import Layout
from bayesfig.models.regression.accelerated.rivals import rival_positions
from bayesfig.models.regression.accelerated.search import find_modes
from bayesfig.models.regression.accelerated.standardised import StandardisedDensity
from bayesfig.models.regression.accelerated.starts import heavy_tailed_priors
from bayesfig.models.regression.accelerated.working import WorkingDensity
from bayesfig.models.regression.merging import has_known_terms, merge_rows
from bayesfig.models.regression.noise import why_no_peak
from bayesfig.models.regression.structure import Structure

# With fewer scores of large stages than this, a dense proposal costs little more, and fits better.
FEWEST_SEPARATE = 200


def build_target(structure: Structure, rng: Generator) -> Target | None:
    """Search for the modes and return the target, or None if the plain density must be sampled instead."""
    if not has_known_terms(structure):
        return None
    try:
        with np.errstate(all="ignore"):
            working = WorkingDensity(Layout(_with_fewest_rows(structure).centred()))
            found = find_modes(working, rng)
            if not found:
                return None
            density, modes = _in_one_frame(found)
    except np.linalg.LinAlgError:
        return None
    except NoMode:
        raise UserError(f"the posterior has no peak that can be found. {why_no_peak(structure)}") from None

    def to_parameters(points: Array) -> Array:
        return structure.uncentre(density.to_parameters(points))

    target = Target(
        guarded(density.log_density),
        to_parameters,
        modes,
        cost=working.likelihood.cost,
        skewed=working.layout.outer_count,
        gradient=density.gradient,
        separate=_separate_count(working.layout),
        is_smooth=_is_smooth(structure),
    )
    return _with_rivals_first(target, found[0])


def _is_smooth(structure: Structure) -> bool:
    has_corners = any(prior.standard.has_corner for prior in structure.distributions.values())
    return not has_corners and not structure.family.link.has_walls


def _separate_count(layout: Layout) -> int:
    """Return how many scores, those of the large stages, are too many for a proposal to correlate."""
    count = layout.size - layout.pooling.unbounded.stop
    if count < FEWEST_SEPARATE:
        return 0
    return count


def _with_fewest_rows(structure: Structure) -> Structure:
    """Merge identical rows, unless sums of squares will stand for them all."""
    if structure.has_normal_noise:
        return structure
    return merge_rows(structure)


def _with_rivals_first(target: Target, mode: AnchoredMode) -> Target:
    """Turn the scores so that the next ones after the outer coordinates are the other predictors' fixed effects.

    Those are often as far from normal as a scale is: the data cannot tell a zi of 0.01 from one of 0.0001.
    """
    layout = mode.density.working.layout
    positions = rival_positions(layout)
    if not len(positions):
        return target
    outer = layout.outer_count
    joint = outer + layout.pooling.unbounded.stop - layout.bounded_count
    slopes = mode.root[outer + positions - layout.bounded_count, outer:joint]
    rotation = np.eye(joint)
    rotation[outer:, outer:] = np.linalg.qr(slopes.T, mode="complete").Q
    return replace(target.turned(rotation), skewed=outer + len(positions))


def _in_one_frame(found: list[AnchoredMode]) -> tuple[StandardisedDensity, list[Mode]]:
    """Return the density that is anchored at the heaviest mode, and all the modes in its coordinates."""
    density = found[0].density
    if len(found) == 1:
        return density, [standardised_mode(density, found[0].outer)]
    layout = density.working.layout
    density = replace(density, skews=[])
    if layout.structure.family.heavy_tailed or heavy_tailed_priors(layout).size:
        # A mode with other coefficients lies at large scores, so a map that follows the noise would bend it.
        density = replace(density, response=density.response.stilled())
    modes = []
    for mode in found:
        centre, root = carry(mode, density.from_working)
        [log_density] = density.log_density(centre[None])
        modes.append(Mode(centre, root, log_density, mode.converged))
    return density, modes
