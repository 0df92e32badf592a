"""One chain of the Metropolis algorithm, for teaching (Metropolis, Rosenbluth, Rosenbluth, Teller and Teller 1953).

    propose a step from here, and take it with probability min(1, density there / density here)

Nothing is tuned, thrown away or held to a target, so the chain may be a bad one. That is what it is there to show.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError

# The best step for a normal posterior is its sd times this, over the root of the number of parameters (Gelman, Roberts
# and Gilks 1996).
BEST_STEP = 2.38


@dataclass(frozen=True)
class Walk:
    """Where the chain stood after each step, and where it had proposed to go. Both are (step, coordinate).

    The first row of each is the start. A proposal was accepted if the chain then stood on it.
    """

    path: Array
    proposals: Array

    @property
    def accepted(self) -> Array:
        """A mask of the proposals that were taken, as (step,). The start counts as one."""
        return (self.path == self.proposals).all(axis=1)

    @property
    def acceptance(self) -> float:
        """The share of the proposals that were taken."""
        return float(self.accepted[1:].mean())


def walk(log_density: Callable[[Array], float], start: Array, jumps: Array, rng: Generator) -> Walk:
    """Return the chain that proposes each of these `jumps` in turn, which are (step, coordinate) and symmetric."""
    here = start
    height = log_density(start)
    if height == -np.inf:
        raise UserError("the posterior is zero there, so a walk cannot start from it", "metropolis", "start")
    path = np.tile(start, (len(jumps) + 1, 1))
    proposals = path.copy()
    log_uniforms = -rng.standard_exponential(len(jumps))
    for step, (jump, log_uniform) in enumerate(zip(jumps, log_uniforms, strict=True), start=1):
        there = here + jump
        height_there = log_density(there)
        if log_uniform < height_there - height:
            here = there
            height = height_there
        proposals[step] = there
        path[step] = here
    return Walk(path, proposals)


def walk_along_row(probabilities: Array, start: int, length: int, rng: Generator) -> Walk:
    """Return a chain of positions in a row, which tosses a coin to propose the left or the right neighbour.

    A step off either end is rejected. This is the island hopping of Kruschke (2015, section 7.2).
    """
    with np.errstate(divide="ignore"):
        logs = dict(enumerate(np.log(probabilities).tolist()))
    jumps = rng.choice([-1.0, 1.0], (length - 1, 1))
    return walk(lambda point: logs.get(int(point[0]), -np.inf), np.array([float(start)]), jumps, rng)
