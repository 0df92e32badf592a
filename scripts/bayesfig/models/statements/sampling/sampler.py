"""Which of the two samplers a model of statements gets, and running it."""

from dataclasses import replace
from functools import partial

import numpy as np

from bayesfig.core import limits
from bayesfig.core.arrays import Generator
from bayesfig.core.errors import UserError
from bayesfig.inference.settings import Sampler
from bayesfig.inference.target import ENSEMBLES
from bayesfig.models.statements.graph import Graph
from bayesfig.models.statements.sampling.blocks import Blocks
from bayesfig.models.statements.sampling.standardised import Standardised
from bayesfig.stats.draws import Draws, Parameter
from bayesfig.stats.draws.values import apparent_bounds
from bayesfig.stats.summaries.sources import require_finite

# Up to this many parameters, one proposal for them all is as quick, and it can weigh several modes.
MOST_PARAMETERS_AT_ONCE = 60
# A sweep proposes the shared parameters together, which is slow past the first count and hopeless past the second.
FEW_SHARED = 30
MOST_SHARED = 200
# Python's overhead for a sweep is small beside this many cells, which also stay in the processor's cache.
CELLS_FOR_A_SWEEP = 50_000
# Walkers in each ensemble. With fewer, a slow posterior would use up `max_steps`.
FEWEST_WALKERS = 2
MOST_WALKERS = 32


def is_swept(graph: Graph) -> bool:
    """Return whether a model is sampled level by level, and refuse one that is too large for either sampler."""
    if graph.size <= MOST_PARAMETERS_AT_ONCE:
        return False
    shared = len(Blocks.of(graph.compact).dense)
    if graph.size <= limits.PARAMETERS:
        return shared <= FEW_SHARED
    if shared > MOST_SHARED:
        raise UserError(
            f"{graph.size:,} parameters is past the limit of {limits.PARAMETERS:,} for a model in which a row or a "
            "statement uses several levels of one term, as with a[winner] - a[loser] or mean(a)",
            "statements",
        )
    return True


def sweep_levels(graph: Graph, parameters: list[Parameter], settings: Sampler, rng: Generator) -> Draws | None:
    """Return draws of a large model's parameters and defined quantities, with their diagnostics.

    A sweep cannot weigh several modes. If there are, it returns None for a model that the other sampler can take.
    """
    from bayesfig.inference.sampling import sweeping  # emcee takes a while to import, and planning does not need it.
    from bayesfig.models.statements.sampling import climbing
    from bayesfig.models.statements.sampling.sweep import Sweep

    density = Standardised.of(graph)
    blocks = Blocks.of(density.graph)
    density = replace(density, pooled=density.pooled.union(blocks.separate))
    peak, modes = climbing.peak(density, blocks.dense, rng)
    if modes > 1 and graph.size <= limits.PARAMETERS:
        return None
    if modes > 1:
        raise UserError(
            f"the posterior has {modes} modes, which cannot be weighed in a model of more than {limits.PARAMETERS:,} "
            "parameters. Rule all but one out, with tighter priors or with lower= and upper=",
            "statements",
        )
    cells = max(random.size for random in density.graph.randoms())
    walkers = ENSEMBLES * int(np.clip(CELLS_FOR_A_SWEEP // cells // ENSEMBLES, FEWEST_WALKERS, MOST_WALKERS))
    summarised = [*graph.unknowns, *graph.definitions]
    sizes = [vertex.size for vertex in summarised]
    is_thinned = np.repeat(np.greater(sizes, limits.UNTHINNED_LEVELS), sizes)
    small = [vertex for vertex in summarised if vertex.size <= limits.UNTHINNED_LEVELS]
    readout = sweeping.Readout(
        parameters=parameters,
        is_thinned=is_thinned,
        watched=blocks.watched,
        everything=partial(blocks.values, graph, summarised),
        unthinned=partial(blocks.values, graph, small),
        defined=len(parameters) - graph.size,
    )
    draws = sweeping.sample(Sweep(peak, blocks, walkers, rng), readout, settings)
    defined = []
    for parameter in parameters[graph.size :]:
        require_finite(parameter.name, draws[parameter.name])
        defined.append(replace(parameter, bounds=apparent_bounds(draws[parameter.name])))
    return replace(draws, parameters=[*parameters[: graph.size], *defined])
