"""Starts for a model in which a second linear predictor can explain what the first would otherwise have to.

A run of zeros is a low mean, or a high zi. Rows far from the line are a wrong line, or a large sigma. So the other
predictors' fixed effects are scattered, which says which rows to believe. The first predictor is fitted to those rows,
and then all the predictors are improved together, for all the starts at once. Those that come back are dropped.
"""

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.search import SAME_MODE
from bayesfig.inference.target import evaluate_stack, guarded
from bayesfig.models.regression.accelerated.anchoring import AnchoredMode
from bayesfig.models.regression.accelerated.layout import Given, Layout
from bayesfig.models.regression.accelerated.likelihood import Likelihood
from bayesfig.models.regression.accelerated.working import WorkingDensity
from bayesfig.models.regression.families.zeros import HU

# Each ensemble's starts come in opposite pairs. It has a pair for each coefficient that is scattered, up to a limit.
MOST_PAIRS = 6
# A start changes a typical row's other predictors by between these many link units.
LEAST_CHANGE = 1.5
MOST_CHANGE = 5.0
# The steps of Newton's method for the first predictor alone, and then for all. The climb does the rest.
FIRST_STEPS = 2
JOINT_STEPS = 6
# The step lengths that are tried together. A step in log sigma is often too short, and one past outliers too long.
LENGTHS = np.array([2.5, 1, 0.3, 0.03])
# A predictor that its rows say nothing about gets this share of the precision that it has at the origin.
DAMPING = 1e-3


def rival_positions(layout: Layout) -> Array:
    """Return where the other predictors' unbounded fixed effects are. A softmax is log-concave, and has no rivals."""
    if len(layout.designs) == 1 or layout.structure.family.has_levels:
        return np.empty(0, int)
    positions = np.concatenate(layout.fixed_positions[1:])
    return positions[positions >= layout.bounded_count]


def can_be_traded(layout: Layout) -> bool:
    """Return whether another predictor can explain the same rows as the first. That of a hurdle never can."""
    parameters = [predictor.parameter for predictor in layout.structure.predictors[1:]]
    return rival_positions(layout).size > 0 and parameters != [HU.name]


def between_predictors(origin: AnchoredMode, streams: list[Generator]) -> Array:
    """Return working points (start, coordinate) at which the predictors share the data out in other ways."""
    working = origin.density.working
    layout = working.layout
    _, centre, scales = working.split(origin.centre[None])
    shifts = np.concatenate([_scatter(working, stream) for stream in streams])
    ascent = _Ascent(working, centre, scales)
    coefficients = centre + shifts
    for _ in range(FIRST_STEPS):
        coefficients = ascent.step(coefficients, [0])
    for _ in range(JOINT_STEPS):
        coefficients = ascent.step(coefficients, list(range(len(layout.designs))))
        points = working.join(coefficients, np.repeat(scales, len(coefficients), axis=1))
        is_away = origin.distances(points) > SAME_MODE
        coefficients = coefficients[is_away]
        if not is_away.any():
            break
    return points[is_away]


def _scatter(working: WorkingDensity, rng: Generator) -> Array:
    """Return shifts (start, coefficient) of the other predictors' unbounded fixed effects."""
    layout = working.layout
    positions = rival_positions(layout)
    shifts = np.zeros((min(len(positions), MOST_PAIRS), layout.size))
    shifts[:, positions] = rng.standard_normal((len(shifts), len(positions)))
    squares = sum(np.mean(design.effect(shifts.T) ** 2, axis=0) for design in layout.designs[1:])
    changes = rng.uniform(LEAST_CHANGE, MOST_CHANGE, len(shifts))
    shifts *= np.nan_to_num(changes / np.sqrt(squares), posinf=1)[:, None]
    return np.concatenate([shifts, -shifts])


class _Ascent:
    """Newton's method in each predictor's unbounded fixed effects, with all else held at one point."""

    def __init__(self, working: WorkingDensity, centre: Array, scales: Array) -> None:
        assert isinstance(working.likelihood, Likelihood)
        self.working = working
        self.likelihood = working.likelihood
        self.layout = working.layout
        self.scales = scales
        prior = np.zeros((self.layout.size, self.layout.size))
        prior[self.layout.pooling.unbounded, self.layout.pooling.unbounded], _ = working.normal_prior(centre)
        self.columns = []
        self.positions = []
        for part, positions in zip(self.layout.parts, self.layout.fixed_positions, strict=True):
            self.columns.append(slice(len(part.bounded), len(positions)))
            self.positions.append(positions[len(part.bounded) :])
        at_centre = self._information(centre)
        self.floors = [prior[np.ix_(own, own)] + DAMPING * at_centre[index] for index, own in enumerate(self.positions)]

    def _given(self, points: int) -> Given:
        return self.layout.given(np.repeat(self.scales, points, axis=1))

    def _log_density(self, coefficients: Array) -> Array:
        return self.working.conditional(coefficients, self._given(len(coefficients)))

    def _information(self, coefficients: Array) -> list[Array]:
        """Return each predictor's own, as (point, column, column)."""
        totals = [np.zeros((len(coefficients), len(own), len(own))) for own in self.positions]
        for weights, designs in self.likelihood.row_weights(coefficients, self._given(len(coefficients)).auxiliary):
            for index, design in enumerate(designs):
                columns = design.dense[:, self.columns[index]]
                totals[index] += (weights[index].T[:, None] * columns.T) @ columns
        return totals

    def step(self, coefficients: Array, predictors: list[int]) -> Array:
        """Return the points (point, coefficient) after one step in these predictors. None of them goes downhill."""
        gradient, _ = self.working.conditional_gradient(coefficients, self._given(len(coefficients)))
        information = self._information(coefficients)
        steps = np.zeros_like(coefficients)
        for index in predictors:
            own = self.positions[index]
            steps[:, own] = np.linalg.solve(information[index] + self.floors[index], gradient[:, own, None])[:, :, 0]
        candidates = coefficients + np.append(0, LENGTHS)[:, None, None] * np.nan_to_num(steps)
        values = evaluate_stack(guarded(self._log_density), candidates)
        return candidates[values.argmax(axis=0), np.arange(len(coefficients))]
