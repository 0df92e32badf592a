"""Fitting by the two methods that are for teaching: the quadratic approximation, and one Metropolis chain."""

import numpy as np

from bayesfig.core.arrays import Generator
from bayesfig.inference import quadratic, random_walk
from bayesfig.inference.random_walk import Walk
from bayesfig.inference.settings import for_each
from bayesfig.inference.target import guarded
from bayesfig.models.base import Model, Problem
from bayesfig.models.hypotheses import HypothesesProblem
from bayesfig.stats import diagnostics
from bayesfig.stats.draws import Draws


def approximate(model: Model, problem: Problem, rng: Generator) -> quadratic.Approximation:
    """Return the normal at the posterior's mode."""
    return quadratic.approximate(problem.bounded_density(), problem.target(rng), model.draws, rng)


def demonstrate(model: Model, problem: Problem, rng: Generator) -> Draws:
    """Return every step of one Metropolis chain, with its proposals, its diagnostics and its acceptance rate."""
    if isinstance(problem, HypothesesProblem):
        chain = random_walk.walk_along_row(problem.beliefs[-1], problem.start_of_walk, model.draws, rng)
        values = problem.parameters_at(chain.path[:, 0].astype(int))
    else:
        chain = _walk_over_density(model, problem, rng)
        values = chain.path
    draws = Draws(problem.free_parameters, np.ascontiguousarray(values.T[:, None]), proposals=chain.proposals.T)
    draws.diagnostics = {name: diagnostics.convergence(draws[name]) for name in draws}
    sizes = [diagnostics.convergence(coordinate[None])["ess_bulk"] for coordinate in chain.path.T]
    draws.about = {"acceptance": chain.acceptance, "ess": min(sizes)}
    return draws


def saved_walk(problem: Problem, draws: Draws) -> Walk:
    """Return the chain that these draws came from. Over hypotheses, its coordinate is the possibility's position."""
    assert draws.proposals is not None
    path = draws.flat[:, : len(problem.free_parameters)]
    if isinstance(problem, HypothesesProblem):
        indicators = path[:, -len(problem.possibilities) :]
        path = indicators.argmax(axis=1)[:, None]
    return Walk(path, draws.proposals.T)


def _walk_over_density(model: Model, problem: Problem, rng: Generator) -> Walk:
    settings = model.metropolis
    names = [parameter.name for parameter in problem.free_parameters]
    density = problem.bounded_density()
    start = for_each(settings.start, names)
    sds = for_each(settings.proposal_sd, names)
    if start is None or sds is None:
        centre, root = quadratic.rough_normal(problem.target(rng))
        root = root * random_walk.BEST_STEP / np.sqrt(len(names))
    if start is None:
        start = centre
    if sds is not None:
        root = np.diag(sds)
    jumps = rng.standard_normal((model.draws - 1, len(names))) @ root.T
    log_density = guarded(density.log_density_inside)
    return random_walk.walk(lambda point: log_density(point[None])[0], start, jumps, rng)
