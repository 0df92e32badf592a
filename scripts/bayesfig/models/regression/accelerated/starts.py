"""Where else a regression's posterior may have a mode, given one that is known.

With a log-concave likelihood and normal priors, the coefficients have one mode at any scales. So there are only three
causes of another, and each has its own starts:

    the scales:             what is signal at one mode is noise at another, as with a smooth on few points
    a heavy-tailed prior:   a coefficient sides with its prior, or with the data (O'Hagan and Pericchi 2012)
    a heavy-tailed family:  a row is fitted, or is an outlier; see also `subsets`

Starts are working points, as (start, coordinate).
"""

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.newton import climb
from bayesfig.inference.search import NEGLIGIBLE, SHALLOWEST_VALLEY, distinct, is_known, locally_best, valley_depths
from bayesfig.inference.target import evaluate_stack, guarded
from bayesfig.models.regression.accelerated.anchoring import AnchoredMode
from bayesfig.models.regression.accelerated.layout import Layout
from bayesfig.models.regression.accelerated.working import WorkingDensity

# The points that each ensemble scatters for each outer parameter, and the most in all.
SCATTERED_PER_PARAMETER = 20
MOST_SCATTERED = 160
# Their sds on the log scale run from the mode's own up to this, which reaches a scale thousands of times larger.
WIDEST_SCATTER = 6.0
# This share of their coordinates is drawn from the priors, whose centres may be further away still.
PRIOR_SHARE = 0.25
# Each ensemble follows up this many of the points that beat their neighbours.
HILLS_FOLLOWED = 4
# Below this many operations for an evaluation, a batch of climbs takes a few milliseconds.
CHEAP_CLIMB = 2000
# Each ensemble moves this many random sets of coefficients between their priors and the data.
RANDOM_SETS = 4
# A row is an outlier past this many residual scales. The worst so many are each given a start.
OUTLYING = 4
MOST_OUTLIERS = 200


def across_scales(origin: AnchoredMode, streams: list[Generator]) -> Array:
    """Return the other modes of the outer parameters' marginal, from points scattered across all of them jointly."""
    density = origin.density
    outer = origin.outer
    log_density = guarded(density.outer_log_density)
    scattered = np.array([_scatter(origin, stream) for stream in streams])
    values = evaluate_stack(log_density, scattered)
    hills = []
    for points, own_values in zip(scattered, values, strict=True):
        best = locally_best(points, own_values, neighbours=len(outer.centre) + 1)
        hills.append(points[best[best > 0][:HILLS_FOLLOWED]])
    candidates = np.concatenate(hills)
    if not _climbs_every_hill(density.working):
        candidates = candidates[valley_depths(log_density, candidates, outer.centre) > SHALLOWEST_VALLEY]
    starts = []
    for mode in distinct(climb(log_density, candidates, outer.root)):
        # So far from its anchor, the marginal may be too low, so a mode must look very light to be passed over.
        if mode.log_mass > outer.log_mass - 3 * NEGLIGIBLE and not is_known(mode.centre, [outer]):
            starts.append(mode.centre)
    if not starts:
        return np.empty((0, len(origin.centre)))
    return density.to_working(density.at_zero_scores(np.array(starts)))


def _climbs_every_hill(working: WorkingDensity) -> bool:
    """Where an sd trades off against other scales, a straight path can miss the valley, so cheap climbs are made."""
    layout = working.layout
    return bool(layout.pooling.vectors) and layout.outer_count > 1 and working.likelihood.cost < CHEAP_CLIMB


def _scatter(origin: AnchoredMode, rng: Generator) -> Array:
    """Return outer coordinates as (point, coordinate). The first point is the origin itself."""
    layout = origin.density.working.layout
    size = layout.outer_count
    count = min(SCATTERED_PER_PARAMETER * size, MOST_SCATTERED)
    own_sds = np.linalg.norm(origin.outer.root, axis=1)
    sds = own_sds * (WIDEST_SCATTER / own_sds) ** rng.random((count, size))
    points = origin.outer.centre + sds * rng.standard_normal((count, size))
    drawn = np.full((count, size), np.nan)
    for index, prior in enumerate(layout.outer_priors):
        if prior.proper:
            chosen = np.flatnonzero(rng.random(count) < PRIOR_SHARE)
            drawn[chosen, index] = prior.draw(rng, len(chosen))
    drawn = layout.outer_bounds.unconstrain(drawn)
    np.copyto(points, drawn, where=np.isfinite(drawn))
    points[0] = origin.outer.centre
    return points


def heavy_tailed_priors(layout: Layout) -> Array:
    """Return the indices of those unbounded coefficients whose priors are heavy-tailed."""
    return np.flatnonzero([prior.heavy_tailed for prior in layout.unbounded_priors])


def between_priors_and_data(origin: AnchoredMode, streams: list[Generator]) -> Array:
    """Move coefficients to their priors' centres or to the data's estimates, whichever is further from the origin.

    They are moved one at a time, all together, and in each ensemble's own random sets.
    """
    working = origin.density.working
    layout = working.layout
    heavy = heavy_tailed_priors(layout)
    _, coefficients, _ = working.split(origin.centre[None])
    [current] = layout.unbounded(coefficients)
    [estimates] = layout.unbounded(layout.rough_coefficients)
    to_prior = (layout.prior_centres - current)[heavy]
    to_data = (estimates - current)[heavy]
    changes = np.where(np.abs(to_prior) > np.abs(to_data), to_prior, to_data)
    multipliers = np.zeros((len(heavy), layout.size))
    multipliers[:, layout.pooling.unbounded] = layout.rotation[heavy]
    sets = [np.eye(len(heavy), dtype=bool), np.ones((1, len(heavy)), bool)]
    sets += [stream.random((RANDOM_SETS, len(heavy))) < 0.5 for stream in streams]
    starts = []
    for chosen in np.unique(np.concatenate(sets), axis=0):
        shift = _cheapest_shift(origin, multipliers[chosen], changes[chosen])
        starts.append(_with_wider_scales(origin, shift))
    return np.concatenate(starts)


def through_outliers(origin: AnchoredMode) -> Array:
    """Return for each outlier the nearest point that fits it, as by moving the intercept of its small group."""
    working = origin.density.working
    layout = working.layout
    _, [coefficients], scales = working.split(origin.centre[None])
    residuals = residuals_at(layout, coefficients)
    sizes = np.abs(residuals) / residual_scale(layout, coefficients, scales) / layout.structure.observations.size[:, 0]
    outliers = np.flatnonzero(sizes > OUTLYING)
    worst = outliers[np.argsort(-sizes[outliers])][:MOST_OUTLIERS]
    multipliers = layout.designs[0][worst].matrix()
    root = _inner_root(origin)
    white = multipliers @ root
    shifts = (white * (residuals[worst] / np.vecdot(white, white))[:, None]) @ root.T
    starts = np.tile(origin.centre, (len(worst), 1))
    starts[:, layout.outer_count :] += shifts[:, layout.bounded_count :]
    return starts


def residuals_at(layout: Layout, coefficients: Array) -> Array:
    """Return the linked outcome less the first linear predictor, as (row,), for coefficients (coefficient,)."""
    rows = layout.structure.observations
    return (layout.structure.family.linked(rows.y, rows.size) - layout.designs[0].eta(coefficients[:, None]))[:, 0]


def residual_scale(layout: Layout, coefficients: Array, scales: Array) -> Array | float:
    """Return the scale of the noise at one point, as (row,) if it is predicted, or else one link unit."""
    if layout.residual_row is not None:
        return scales[layout.residual_row, 0]
    if layout.residual_predictor is not None:
        return np.exp(layout.designs[layout.residual_predictor].eta(coefficients[:, None])[:, 0])
    return 1.0


def _inner_root(origin: AnchoredMode) -> Array:
    """Return a root of the coefficients' covariance given the outer parameters, as (coefficient, score)."""
    layout = origin.density.working.layout
    inner = origin.root[layout.outer_count :, layout.outer_count :]
    return np.vstack([np.zeros((layout.bounded_count, len(inner))), inner])


def _cheapest_shift(origin: AnchoredMode, multipliers: Array, changes: Array) -> Array:
    """Return the likeliest shift of the coefficients, as (coefficient,), for which multipliers @ shift = changes."""
    root = _inner_root(origin)
    white = multipliers @ root
    lengths = np.linalg.norm(white, axis=1)
    scores = np.linalg.lstsq(white / lengths[:, None], changes / lengths)[0]
    return root @ scores


def _with_wider_scales(origin: AnchoredMode, shift: Array) -> Array:
    """Return the working point (1, coordinate) after this shift, with the noise and each sd grown to allow for it."""
    working = origin.density.working
    layout = working.layout
    _, coefficients, scales = working.split(origin.centre[None])
    if layout.residual_row is not None:
        misfit = _root_mean_square(layout.designs[0].effect(shift))
        scales[layout.residual_row] = np.hypot(scales[layout.residual_row], misfit)
    for row, vector in enumerate(layout.pooling.vectors, layout.sds.start):
        scales[row] = np.hypot(scales[row], _root_mean_square(shift[vector.span]))
    return working.join(coefficients + shift, scales)


def _root_mean_square(values: Array) -> float:
    return np.sqrt(np.mean(values**2))
