"""Recognising statements whose posterior has a closed form.

Every prior must be a named distribution of constants, and each row must inform one parameter alone, in a pair below.
The parameters are then independent, before the data and after them.

    beta     the chance of a bernoulli or a binomial
    gamma    the rate of a poisson, an exponential or a gamma, perhaps times data such as an exposure
    normal   the mean of a normal whose sd is known, perhaps times data
"""

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.models.statements import functions
from bayesfig.models.statements.formulas import Formula, Member, Operation, Quantity, quantities_in
from bayesfig.models.statements.graph import Graph, Observation, Unknown
from bayesfig.models.statements.laws import Single
from bayesfig.stats import conjugates
from bayesfig.stats.distributions import Distribution

# The position of the argument that has a conjugate prior, by the outcome's distribution.
CONJUGATE_ARGUMENTS = {"bernoulli": 0, "binomial": 1, "poisson": 0, "exponential": 0, "gamma": 1, "normal": 0}
OF_CHANCES = ("bernoulli", "binomial")


def posteriors(graph: Graph) -> list[Distribution] | None:
    """Return the posterior of each parameter, in the graph's order, or None unless every one is conjugate."""
    priors = [unknown.law.fixed for unknown in graph.unknowns]
    if None in priors or not all(map(_is_conjugate, graph.observations)):
        return None
    informed = {name for observation in graph.observations for name in observation.parents}
    if not informed <= graph.slices.keys():  # A definition stands between a parameter and the data.
        return None
    found = []
    for unknown in graph.unknowns:
        for level in range(unknown.size):
            posterior = _posterior(graph, unknown, level)
            if posterior is None:
                return None
            found.append(posterior)
    return found


def _is_conjugate(observation: Observation) -> bool:
    """Return whether it reads a parameter only where its distribution has a conjugate prior."""
    law = observation.law
    if not isinstance(law, Single) or law.truncated or law.form.name not in CONJUGATE_ARGUMENTS:
        return False
    argument = law.values[CONJUGATE_ARGUMENTS[law.form.name]]
    if quantities_in(other for other in law.values if other is not argument):
        return False
    if law.form.name in OF_CHANCES:
        return isinstance(argument, Quantity | Member)
    return _is_multiple(argument)


def _is_multiple(formula: Formula) -> bool:
    """Return whether it is a parameter, or the product of one with data and constants."""
    if isinstance(formula, Quantity | Member):
        return True
    if not isinstance(formula, Operation) or not functions.is_product(formula.function):
        return False
    varying = [factor for factor in formula.inputs if quantities_in([factor])]
    return len(varying) == 1 and _is_multiple(varying[0])


def _posterior(graph: Graph, unknown: Unknown, level: int) -> Distribution | None:
    """Update one parameter's prior by each observation in turn."""
    assert unknown.law.fixed
    # With this parameter at 1 and all others at 0, an argument is the number by which its row multiplies this one.
    values = {each.name: np.zeros((each.size, 1)) for each in graph.unknowns}
    values[unknown.name][level] = 1
    belief: Distribution | None = unknown.law.fixed
    for observation in graph.observations:
        if belief and unknown.name in observation.parents:
            evaluate = observation.evaluation(values)
            assert isinstance(observation.law, Single)
            arguments = [np.broadcast_to(evaluate(each), (observation.size, 1)) for each in observation.law.values]
            belief = _updated(belief, observation, observation.law.form.name, np.hstack(arguments).T)
    if belief and belief.proper:
        return belief
    return None


def _updated(prior: Distribution, observation: Observation, name: str, arguments: Array) -> Distribution | None:
    """Return the prior after the rows that read its parameter. `arguments` is (argument, row)."""
    multiples = arguments[CONJUGATE_ARGUMENTS[name]]
    counts = observation.counts * (multiples != 0)
    y = observation.outcomes
    match name:
        case "bernoulli":
            return conjugates.of_chance(prior, counts @ y, counts @ (1 - y))
        case "binomial":
            return conjugates.of_chance(prior, counts @ y, counts @ (arguments[0] - y))
        case "normal":
            return conjugates.of_mean(prior, y, multiples, counts / arguments[1] ** 2)
    if (multiples < 0).any():
        return None
    match name:
        case "poisson":
            return conjugates.of_rate(prior, counts @ y, counts @ multiples)
        case "exponential":
            return conjugates.of_rate(prior, counts.sum(), counts @ (multiples * y))
    return conjugates.of_rate(prior, counts @ arguments[0], counts @ (multiples * y))
