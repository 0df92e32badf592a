"""Getting from a rough guess to the posterior, which with many levels is hundreds of its own sds away.

The joint mode is no use, as there the sds are zero. So each round fits the stand-in, draws the effects from it, and
then climbs in the other coordinates with the effects' scores held. That is stochastic EM (Celeux and Diebolt 1985), in
the coordinates in which it converges fastest. None of it is a valid Markov chain, and none of it is kept.
"""

from functools import partial

import numpy as np
from scipy.special import logit

from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError
from bayesfig.inference import newton
from bayesfig.inference.bounds import Bounds
from bayesfig.inference.target import guarded
from bayesfig.models.regression.levelwise import likelihood, updates
from bayesfig.models.regression.levelwise.layout import Layout, Pooled
from bayesfig.models.regression.levelwise.leaning import Leaning
from bayesfig.models.regression.levelwise.point import Point
from bayesfig.models.regression.levelwise.quadratic import Quadratic
from bayesfig.models.regression.levelwise.transport import Conditional, Transport
from bayesfig.models.regression.terms.fixed import INTERCEPT
from bayesfig.models.regression.terms.groups import GroupEffects
from bayesfig.models.regression.terms.smooth import Smooth
from bayesfig.models.regression.thresholds import Thresholds
from bayesfig.stats.distributions import Distribution

# The stand-in is fitted to this many of the latest points, and the search ends once no outer coordinate has moved by
# more than this many sds across them. Its own random draws move them by one or two.
RECENT = 3
ARRIVED = 3
MOST_ROUNDS = 30
# In these rounds the levels are too far off for Metropolis-Hastings steps alone. In each, they take this many.
FAR_ROUNDS = 5
LEVEL_STEPS = 2
# In the first rounds only the effects and the coefficients move, since the stand-in is not yet fit to judge an sd by.
ROUNDS_WITHOUT_CLIMBS = 2
# A step that loses density is halved, up to this many times.
MOST_HALVINGS = 12
# A level's random draw may lose this much log density for each column. One that loses more has overshot.
SLACK = 4.0
# Newton's method needs the square of this many evaluations for each step, so more coordinates are taken in turns.
CLIMBED_TOGETHER = 4
POINTS_AT_ONCE = 8
# The stand-in holds only nearby, so a climb is penalised for changing a log sd or the like by more than this.
REACH = 1.0
# Each column of a term is first thought to account for this share of the outcome's spread.
FIRST_SHARE = 0.5


def channel_units(layout: Layout) -> Array:
    """Return a modest change in each channel: the outcome's spread for a predictor in its units, and otherwise 1."""
    units = np.ones(len(layout.channels))
    structure = layout.structure
    if structure.family.residual_scale or not structure.family.link.modest_change:
        units[0] = np.std(structure.linked) or 1
    return units


def find(layout: Layout, rng: Generator) -> tuple[Array, Array]:
    """Return a few points that are nearly posterior draws, as (point, coordinate), and each outer coordinate's sd."""
    units = channel_units(layout)
    coordinates = _guess(layout, units)
    if not np.isfinite(likelihood.log_likelihoods(Point(layout, coordinates))).all():
        raise UserError("no values were found at which every row is possible. Try the family's default link")
    sds = np.full(layout.dense.start, 1 / np.sqrt(max(block.levels for block in layout.blocks)))
    points = [coordinates]
    for done in range(MOST_ROUNDS):
        is_far = done < FAR_ROUNDS
        quadratic = Quadratic.fit(Point(layout, np.vstack(points[-1 if is_far else -RECENT :])), units)
        coordinates = coordinates.copy()
        for block in layout.blocks:
            transport = Transport(Conditional(quadratic, block, coordinates), Point(layout, coordinates))
            if is_far:
                _approach_levels(transport, rng)
            walkers = updates.Positions(coordinates, transport.conditional.log_likelihoods(transport.point))
            for _ in range(LEVEL_STEPS):
                updates.update_levels(walkers, transport, Leaning(), rng)
            climb = _Climb(transport, sds)
            climb.in_coefficients()
            if done >= ROUNDS_WITHOUT_CLIMBS:
                climb.in_others()
            coordinates = climb.coordinates()
        points = [*points[-RECENT:], coordinates]
        distances = np.abs(points[-1] - points[0])[0, : len(sds)] / sds
        if done >= FAR_ROUNDS + RECENT - 1 and (distances < ARRIVED).all():
            break
    return np.vstack(points[-RECENT:]), sds


def _guess(layout: Layout, units: Array) -> Array:
    """Return the point with typical intercepts, sds and family's parameters, and with zeros for the rest."""
    structure = layout.structure
    coordinates = np.zeros((1, layout.size))
    typical = {parameter.name: parameter.start(units[0]) for parameter in structure.family.auxiliary}
    auxiliary = [typical[name] for name in layout.auxiliary]
    coordinates[:, layout.auxiliary_span] = _inside(layout.auxiliary_bounds, auxiliary)

    intercepts = {structure.predictors[0].prefix + INTERCEPT: structure.linked.mean()}
    links = {parameter.name: parameter.link for parameter in structure.family.auxiliary}
    for predictor in structure.predictors[1:]:
        value = np.asarray(typical[predictor.parameter])
        intercepts[predictor.prefix + INTERCEPT] = links[predictor.parameter].apply(value)
    coefficients = [intercepts.get(name, 0.0) for name in layout.coefficients]
    bounds = Bounds([prior.bounds for prior in layout.coefficients.values()])
    coordinates[:, layout.columns][:, : len(coefficients)] = _inside(bounds, coefficients)

    if structure.thresholds:
        coordinates[:, layout.threshold_span] = _guess_thresholds(structure.thresholds)
    for each in layout.pooled:
        sds = _guess_sds(each, units[structure.predictors.index(each.predictor)])
        coordinates[:, each.outer][:, : sds.size] = sds
    return coordinates


def _guess_thresholds(thresholds: Thresholds) -> Array:
    """Return the free coordinates of thresholds that make all levels as likely, as far as their prior allows."""
    shares = np.arange(1, len(thresholds.names) + 1) / (len(thresholds.names) + 1)
    lowest, highest = thresholds.prior.quantile(np.array([shares, 1 + shares]) / 2)
    cuts = np.clip(logit(shares), lowest, highest)
    return thresholds.unconstrain(dict(zip(thresholds.names, cuts[:, None], strict=True)))


def _guess_sds(pooled: Pooled, unit: float) -> Array:
    """Return the free coordinates of a term's fitted sds, at which each column adds a share of the `unit`."""
    assert isinstance(pooled.term, GroupEffects | Smooth)
    sizes = np.sqrt(np.mean(pooled.term.matrix**2, axis=0)) + np.finfo(float).eps
    bounds = []
    sds = []
    for name, size in zip(pooled.term.sds, sizes, strict=False):
        prior = pooled.term.priors[name]
        if isinstance(prior, Distribution):
            bounds.append(prior.bounds)
            sds.append(FIRST_SHARE * unit / size)
    return _inside(Bounds(bounds), sds)


def _inside(bounds: Bounds, values: list[float]) -> Array:
    """Return the free coordinates of these values, or of the nearest that are well inside their bounds."""
    wanted = np.array([values], float)
    is_inside = (bounds.lower < wanted) & (wanted < bounds.upper)
    margins = np.maximum(np.abs(wanted), 1) / 100
    return bounds.unconstrain(np.where(is_inside, wanted, bounds.nearest_inside(wanted, margins)))


def _approach_levels(transport: Transport, rng: Generator) -> None:
    """Draw a block's effects from the stand-in, but go only part of the way in a level where that overshoots."""
    point = transport.point
    block = transport.block
    effects = block.effects(point.coordinates)
    before = effects.copy()
    floors = likelihood.level_log_densities(point, block) - SLACK * len(effects)
    effects[:] = transport.levels.solve_transposed(transport.level_centres() + rng.standard_normal(effects.shape))
    for _ in range(MOST_HALVINGS):
        overshot = ~(likelihood.level_log_densities(point, block) >= floors)
        if not overshot.any():
            return
        np.copyto(effects, (effects + before) / 2, where=overshot)
    np.copyto(effects, before, where=overshot)


class _Climb:
    """The ascent of one walker in its shared scores, with the scores of a block's levels held."""

    def __init__(self, transport: Transport, sds: Array) -> None:
        self.transport = transport
        self.sds = sds
        self.moved = transport.layout.moved_with[transport.block]
        self.level_scores = transport.level_scores()
        [self.shared] = updates.shared_scores(transport)

    def _carry(self, shared: Array) -> tuple[Transport, Array]:
        coordinates = np.repeat(self.transport.point.coordinates, len(shared), axis=0)
        return updates.carry(self.transport.conditional, coordinates, shared, self.level_scores)

    def _log_density(self, indices: Array, points: Array) -> Array:
        """Return the log density with the shared scores at these indices replaced by each point."""
        shared = np.tile(self.shared, (len(points), 1))
        shared[:, indices] = points
        batches = np.array_split(shared, range(POINTS_AT_ONCE, len(shared), POINTS_AT_ONCE))
        return np.concatenate([updates.log_density_of_scores(*self._carry(batch)) for batch in batches])

    def _nearby_log_density(self, indices: Array, points: Array) -> Array:
        is_outer = indices < len(self.moved)
        distances = np.abs(points - self.shared[indices])[:, is_outer]
        excess = np.maximum(distances - REACH, 0)
        penalty = self.transport.layout.observation_count * np.vecdot(excess, excess)
        return self._log_density(indices, points) - penalty

    def in_coefficients(self) -> None:
        """Take the coefficients to the stand-in's mean, or the best part of the way."""
        indices = np.arange(len(self.moved), len(self.shared) - len(self.transport.layout.family_coordinates))
        lengths = np.append(0.5 ** np.arange(MOST_HALVINGS), 0)
        candidates = np.outer(1 - lengths, self.shared[indices])
        self.shared[indices] = candidates[guarded(partial(self._log_density, indices))(candidates).argmax()]

    def in_others(self) -> None:
        """Climb to the mode of the outer coordinates and of the family's own, and update the outer ones' `sds`."""
        first_of_family = len(self.shared) - len(self.transport.layout.family_coordinates)
        others = np.r_[: len(self.moved), first_of_family : len(self.shared)]
        sds = np.ones(len(self.shared))
        sds[: len(self.moved)] = self.sds[self.moved]
        for start in range(0, len(others), CLIMBED_TOGETHER):
            indices = others[start : start + CLIMBED_TOGETHER]
            log_density = guarded(partial(self._nearby_log_density, indices))
            [mode] = newton.climb(log_density, self.shared[None, indices], np.diag(sds[indices]))
            self.shared[indices] = mode.centre
            sds[indices] = np.linalg.norm(mode.root, axis=1)
        self.sds[self.moved] = np.minimum(sds[: len(self.moved)], REACH)

    def coordinates(self) -> Array:
        """Return where it has got to, as (1, coordinate)."""
        return self._carry(self.shared[None])[0].point.coordinates
