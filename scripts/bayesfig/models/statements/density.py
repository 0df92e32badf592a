"""The posterior of a model of statements, written as the model reads.

    log p(parameters | data) = Σ log law(left side | right side) + a constant,    over every "~" and every element

This is the definition. What is in `sampling` computes the same in other coordinates, and is tested against it.
`vectors` is always (point, parameter), in the graph's order.
"""

from math import inf

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError
from bayesfig.inference.bounded_density import BoundedDensity
from bayesfig.inference.bounds import Bounds
from bayesfig.models.statements.derivatives import where
from bayesfig.models.statements.formulas import Evaluate, Formula, Quantity, Values
from bayesfig.models.statements.graph import Definition, Graph, Random, Unknown
from bayesfig.models.statements.laws import Law, Single
from bayesfig.models.statements.names import located
from bayesfig.stats.distributions.standard import LAST_BELOW_ONE, POSITIVE, Numbers

# Points are taken a few at a time, so that an (element, point) array needs about 1 MB however many points there are.
CELLS_AT_ONCE = 125_000
# A prior such as gamma(0.001, 0.001) draws values that underflow. They are raised to this, which can still be squared.
LEAST_DRAW = 1e-150
# Those that overflow, as exp(a) does under normal(0, 1000), are lowered to this.
GREATEST_DRAW = 1 / LEAST_DRAW
# Prior draws that make the model impossible are drawn again, this many times at most.
MOST_REDRAWS = 200
# With many rows, the share of such draws is found from this many blocks of points, which take about a second.
MOST_ROUNDS_FOR_SHARE = 500


def log_densities(law: Law, x: Numbers, evaluate: Evaluate, *, is_inside: bool = False) -> Numbers:
    """Return a law's log density as (element, point). It is minus infinity where `x` or an argument is impossible.

    A caller that knows `x` to lie within the law's ends can save that test, by `is_inside`.
    """
    logs = law.log_density(x, evaluate)
    possible = law.allows(evaluate)
    if not is_inside:
        possible = possible & law.covers(x, evaluate)
    return where_possible(possible, logs)


def where_possible(possible: Numbers, logs: Numbers) -> Numbers:
    """Return the logs, with minus infinity wherever the mask does not hold."""
    if possible is True or np.all(possible):
        return logs
    return where(possible, logs, -inf)


def _checked(random: Random, values: Values, points: int) -> Array:
    with np.errstate(all="ignore"):
        logs = log_densities(random.law, random.left(values), random.evaluation(values))
    return np.broadcast_to(np.where(logs < inf, logs, -inf), (random.size, points))


def log_prior(graph: Graph, vectors: Array, only: list[Unknown] | None = None) -> Array:
    """Return the log density of the parameters, or of `only` some of them, as (point,)."""
    values = graph.unpack(vectors)
    each = [_checked(unknown, values, len(vectors)).sum(axis=0) for unknown in only or graph.unknowns]
    return np.sum(each, axis=0)


def log_likelihoods(graph: Graph, vectors: Array) -> list[Array]:
    """Return the log likelihood of each of the graph's observations, as (element, point)."""
    values = graph.unpack(vectors)
    return [_checked(each, values, len(vectors)) for each in graph.observations]


def points_at_once(graph: Graph) -> int:
    """Return how many points to evaluate together."""
    return max(1, CELLS_AT_ONCE // max(random.size for random in graph.randoms()))


def log_posterior(graph: Graph, vectors: Array) -> Array:
    """Return the log prior plus the log likelihood, as (point,)."""
    total = np.empty(len(vectors))
    step = points_at_once(graph)
    for start in range(0, len(vectors), step):
        block = slice(start, start + step)
        total[block] = log_prior(graph, vectors[block])
        for observation, logs in zip(graph.observations, log_likelihoods(graph, vectors[block]), strict=True):
            total[block] += observation.counts @ logs
    return np.where(np.isnan(total), -inf, total)


def bounded_density(graph: Graph) -> BoundedDensity:
    """Return the posterior in the form that any method of inference can take."""
    compact = graph.compact
    bounds = Bounds([_posterior_bounds(unknown, graph) for unknown in graph.unknowns for _ in range(unknown.size)])
    return BoundedDensity(
        lambda vectors: log_posterior(compact, vectors),
        bounds,
        draw_prior=lambda count, rng: graph.pack(draw_forwards(graph, count, rng)),
    )


def _posterior_bounds(unknown: Unknown, graph: Graph) -> tuple[float, float]:
    """A parameter that is an end of an outcome's range, as in `y ~ uniform(0, top)`, lies beyond all the outcomes."""
    low, high = unknown.bounds
    for observation in graph.observations:
        if not isinstance(observation.law, Single) or observation.law.discrete or not observation.size:
            continue
        for formula, argument, _ in observation.law.arguments:
            if isinstance(formula, Quantity) and formula.name == unknown.name and unknown.size == 1:
                if argument in ("low", "lower"):
                    high = min(high, observation.outcomes.min())
                if argument in ("high", "upper"):
                    low = max(low, observation.outcomes.max())
    if low < high:
        return low, high
    return unknown.bounds


def draw(random: Random, values: Values, points: int, rng: Generator) -> Array:
    """Return values of a statement's left side as (element, point), with NaN wherever its arguments are impossible."""
    return draw_law(random.law, random.evaluation(values), (random.size, points), rng)


def draw_law(law: Law, evaluate: Evaluate, shape: tuple[int, int], rng: Generator) -> Array:
    """Return values of this shape, which is (element, point), with NaN wherever the law's arguments are impossible."""
    evaluate = _saturating(law, evaluate)
    with np.errstate(all="ignore"):
        possible = np.broadcast_to(_can_draw(law, evaluate), shape)
        if not possible.any():
            return np.full(shape, np.nan)

        # NumPy refuses a whole array for one bad argument, so only the possible cells are drawn.
        cells = np.flatnonzero(possible)

        def at_possible_cells(formula: Formula) -> Array:
            return np.broadcast_to(evaluate(formula), shape).ravel()[cells]

        drawn = np.full(shape, np.nan)
        drawn[possible] = law.distribution(at_possible_cells).draw(rng, len(cells))
    return drawn


def _saturating(law: Law, evaluate: Evaluate) -> Evaluate:
    """Return an evaluation in which arguments that have overflowed or underflowed are merely huge or tiny.

    Leaving such draws out would hide just those that show how vague a prior is.
    """
    positive = {formula for formula, _, constraint in law.arguments if constraint is POSITIVE}

    def saturated(formula: Formula) -> Numbers:
        value = np.clip(evaluate(formula), -GREATEST_DRAW, GREATEST_DRAW)
        if formula in positive:
            return np.where(value >= 0, np.maximum(value, LEAST_DRAW), value)
        return value

    return saturated


def _can_draw(law: Law, evaluate: Evaluate) -> Numbers:
    """Return whether a law's arguments are all finite and possible."""
    possible = law.allows(evaluate)
    for formula in law.formulas:
        possible = possible & np.isfinite(evaluate(formula))
    return possible


def draw_forwards(graph: Graph, count: int, rng: Generator, given: Values | None = None) -> Values:
    """Draw each parameter given its parents, where no number is `given`. One that is flat or impossible is NaN."""
    values: Values = {}
    for step in graph.steps:
        if isinstance(step, Definition):
            with np.errstate(all="ignore"):
                values[step.name] = step.value(values, count)
        elif step.law.proper:
            values[step.name] = _strictly_inside(draw(step, values, count, rng), step.bounds)
        else:
            values[step.name] = np.full((step.size, count), np.nan)
        if given and step.name in given:
            values[step.name] = np.where(np.isnan(given[step.name]), values[step.name], given[step.name])
    return values


def _strictly_inside(values: Array, bounds: tuple[float, float]) -> Array:
    values = np.clip(values, -GREATEST_DRAW, GREATEST_DRAW)
    if bounds[0] == 0:
        values = np.maximum(values, LEAST_DRAW)
    if bounds[1] == 1:
        values = np.minimum(values, LAST_BELOW_ONE)
    return values


def draw_prior(graph: Graph, count: int, rng: Generator) -> Array | None:
    """Draw from the prior as (draw, parameter), or return None if it is improper.

    Values at which some argument is impossible, such as a negative rate, have no posterior, and are left out here too.
    """
    if not all(unknown.law.proper for unknown in graph.unknowns):
        return None
    compact = graph.compact
    step = points_at_once(compact)
    kept = []
    wanted = count
    points = min(step, max(count, MOST_REDRAWS))
    for _ in range(MOST_REDRAWS * (1 + count // step)):
        vectors, possible = _draw_and_test(compact, points, rng)
        kept.append(vectors[possible][:wanted])
        wanted -= len(kept[-1])
        if not wanted:
            return np.concatenate(kept)
        points = min(step, 2 * points)  # Under several unordered thresholds, few draws are possible.
    return None


def possible_share(graph: Graph, count: int, rng: Generator) -> tuple[float, int]:
    """Return the share of up to `count` draws of the written priors that are possible, and how many there were."""
    if not all(unknown.law.proper for unknown in graph.unknowns):
        return 1.0, count
    compact = graph.compact
    points = min(points_at_once(compact), count)
    rounds = min(count // points, MOST_ROUNDS_FOR_SHARE)
    kept = [_draw_and_test(compact, points, rng)[1] for _ in range(rounds)]
    return float(np.mean(kept)), rounds * points


def _draw_and_test(graph: Graph, points: int, rng: Generator) -> tuple[Array, Array]:
    """Return draws of the written priors as (point, parameter), and whether the model is possible at each."""
    values = draw_forwards(graph, points, rng)
    vectors = graph.pack(values)
    possible = np.asarray(np.isfinite(vectors).all(axis=1))
    for observation in graph.observations:
        possible &= _allows_all(observation, values, points)
    return vectors, possible


def _allows_all(random: Random, values: Values, points: int) -> Array:
    with np.errstate(all="ignore"):
        allowed = _can_draw(random.law, _saturating(random.law, random.evaluation(values)))
    return np.asarray(np.broadcast_to(allowed, (random.size, points)).all(axis=0))


def explain_impossible(graph: Graph, vectors: Array) -> None:
    """Name a statement whose density is zero at every one of these points, if there is one."""
    values = graph.unpack(vectors)
    for random in graph.randoms():
        if not np.isfinite(_checked(random, values, len(vectors)).sum(axis=0)).any():
            with located(random.statement):
                raise UserError(
                    f"'{random.name}' is impossible under {random.law.span} at every value of the parameters that was "
                    "tried. Can a probability leave 0 to 1, or an sd or a rate be negative? A link such as "
                    "`logit(p) = ...` or `log(mu) = ...` prevents that"
                )
