"""The proposal: a mixture with a heavy-tailed component for each mode, or several where one fits poorly.

    q(x) = Σ weight_k · q_k(x)

Its weights only decide how often each mode is proposed. The acceptance rule corrects for them, so the draws visit the
modes in the posterior's own proportions.
"""

from collections.abc import Callable
from typing import Self

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.inference.sampling.component import Component
from bayesfig.inference.sampling.root import Root
from bayesfig.inference.target import Target

# Every component gets this much weight beyond its share of the walkers, in case it is heavier than it looks.
EXTRA_WEIGHT = 0.05
# A component is refitted only to more independent draws than this.
FEWEST_DRAWS = 10
# A split gives about this many components, which is enough to follow a bend or the two arms of a funnel.
PIECES = 8
# The rounds of k-means (Lloyd 1982) in a split. Later refits carry on from there.
CLUSTERING_ROUNDS = 8
# A proposal that is stretched along more coordinates than this is nearly always refused.
MOST_STRETCHED = 8


class Mixture:
    """Weighted components. Arrays of points are (point, coordinate), and labels give each point a component's index."""

    def __init__(self, components: list[Component], weights: Array) -> None:
        self.components = components
        self.weights = weights / weights.sum()

    @classmethod
    def at(cls, target: Target) -> Self:
        """Return an even mixture of the normal approximations at a target's modes, with heavier tails."""
        # In many dimensions, few degrees of freedom would put most proposals at the wrong radius.
        degrees = 4 + 2 * target.size
        stretched = 0
        if target.skewed <= MOST_STRETCHED:
            stretched = target.skewed
        components = []
        for mode in target.modes:
            components.append(Component(mode.centre, Root.of(mode.root, target.separate), degrees, stretched))
        return cls(components, np.ones(len(components)))

    def log_terms(self, points: Array) -> Array:
        """Return the log of each component's weighted density, as (component, point)."""
        each = np.array([component.log_density(points) for component in self.components])
        return each + np.log(self.weights)[:, None]

    def log_density(self, points: Array) -> Array:
        """Return the normalised log density, as (point,)."""
        return np.logaddexp.reduce(self.log_terms(points))

    def draw(self, count: int, rng: Generator) -> tuple[Array, Array]:
        """Return random points, and the log density at each."""
        if len(self.components) == 1:
            return self.components[0].draw(count, rng)
        points = self.draw_from(rng.choice(len(self.components), count, p=self.weights), rng)
        return points, self.log_density(points)

    def draw_from(self, labels: Array, rng: Generator) -> Array:
        """Return a random point from each labelled component."""
        points = np.empty((len(labels), len(self.components[0].centre)))
        for index, component in enumerate(self.components):
            own = np.flatnonzero(labels == index)
            points[own], _ = component.draw(len(own), rng)
        return points

    def draw_labels(self, points: Array, rng: Generator) -> Array:
        """Return a component for each point, at random by its share of the density there."""
        if len(self.components) == 1:
            return np.zeros(len(points), int)
        terms = self.log_terms(points)
        return (terms + rng.gumbel(size=terms.shape)).argmax(axis=0)

    def log_share(self, points: Array, labels: Array) -> Array:
        """Return the log of the labelled component's share of the density at each point."""
        if len(self.components) == 1:
            return np.zeros(len(points))
        terms = self.log_terms(points)
        return terms[labels, np.arange(len(points))] - np.logaddexp.reduce(terms)

    def apply(self, method: Callable[[Component, Array], Array], points: Array, labels: Array) -> Array:
        """Transform each point by this method of its labelled component."""
        if len(self.components) == 1:
            return method(self.components[0], points)
        result = np.empty_like(points)
        for index, component in enumerate(self.components):
            own = labels == index
            result[own] = method(component, points[own])
        return result

    def marginal(self, size: int) -> "Mixture":
        """Return the distribution of the first so many coordinates."""
        return Mixture([component.marginal(size) for component in self.components], self.weights)

    def refit(self, points: Array, efficiency: float) -> "Mixture":
        """Fit each component to the points at which it is the densest. Each is worth `efficiency` independent draws."""
        labels = self.log_terms(points).argmax(axis=0)
        components = list(self.components)
        for index, component in enumerate(components):
            own = points[labels == index]
            effective = efficiency * len(own)
            if effective > FEWEST_DRAWS:
                components[index] = component.fit_moments(own, effective).fit_tails(own)
        shares = np.bincount(labels, minlength=len(components)) / len(points)
        return Mixture(components, shares + EXTRA_WEIGHT)

    def split(self, points: Array, efficiency: float, coordinates: int, rng: Generator) -> "Mixture":
        """Cut each component into pieces, by clusters of its points in the first so many coordinates."""
        labels = self.log_terms(points).argmax(axis=0)
        pieces = []
        for index, component in enumerate(self.components):
            own = points[labels == index]
            count = round(PIECES * len(own) / len(points))
            if count < 2:
                pieces.append(component)
                continue
            clusters = _cluster(own[:, :coordinates], count, rng)
            for cluster in np.unique(clusters):
                members = own[clusters == cluster]
                pieces.append(component.fit_moments(members, efficiency * len(members)))
        return Mixture(pieces, np.ones(len(pieces))).refit(points, efficiency)


def _cluster(points: Array, count: int, rng: Generator) -> Array:
    """Return a cluster for each point, by k-means on standardised coordinates."""
    from scipy.cluster.vq import vq  # Few fits need it.

    standardised = points / (points.std(axis=0) + np.finfo(float).tiny)
    centres = rng.choice(standardised, count, replace=False)
    for _ in range(CLUSTERING_ROUNDS):
        clusters, _ = vq(standardised, centres)
        centres = np.array([standardised[clusters == cluster].mean(axis=0) for cluster in np.unique(clusters)])
    return clusters
