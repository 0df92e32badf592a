"""The quadratic, or Laplace, approximation (Gelman et al. 2013, Bayesian Data Analysis, section 4.1).

    posterior ≈ Normal(mode, H⁻¹),    where H is the negative Hessian of the log density at the mode

As in McElreath (2020, Statistical Rethinking, section 2.4), the mode and H are those on the parameters' own scales. So
the normal can reach past a parameter's bounds.
"""

from dataclasses import dataclass

import numpy as np

from bayesfig.core.arrays import Array, Generator
from bayesfig.core.errors import UserError
from bayesfig.inference.bounded_density import BoundedDensity
from bayesfig.inference.newton import climb
from bayesfig.inference.target import Mode, Target, guarded
from bayesfig.stats.distributions import Distribution
from bayesfig.stats.summaries import Exact, Marginal

# The density is raised to this power for the last climbs, which then measure the curvature 100 times nearer the mode.
SHARPENING = 1e4
# At a smooth peak, the sds from near and from far differences agree to within this factor.
SMOOTHNESS = 2.0
# The step, in sds, over which a map between coordinates is taken to be linear.
LINEAR_STEP = 0.01
# With less of the normal than this on possible values, it says nothing of the posterior.
LEAST_POSSIBLE = 0.1
# The share of the mass, past a bound or under another mode, from which a reader is told of it.
NOTABLE_SHARE = 0.001


@dataclass(frozen=True)
class Approximation:
    """Each parameter's normal, draws as (draw, parameter), and what a reader should know of them."""

    marginals: list[Marginal]
    draws: Array
    notes: list[str]
    impossible: float  # the share of the normal that the draws leave out


def approximate(density: BoundedDensity, target: Target, count: int, rng: Generator) -> Approximation:
    """Return the normal at the mode. `target` is the same posterior in any coordinates, and says where to start."""
    mode = find_mode(density, *rough_normal(target))
    if mode is None:
        raise UserError(
            "a quadratic approximation needs a smooth peak, and this posterior is highest at a bound or at a corner. "
            "Use another method",
            "method",
        )
    sds = np.linalg.norm(mode.root, axis=1)
    marginals: list[Marginal] = []
    for mean, sd in zip(mode.centre.tolist(), sds.tolist(), strict=True):
        marginals.append(Exact(Distribution("normal", (mean, sd))))
    draws, impossible = _draw_possible(density, mode, count, rng)

    notes = []
    if impossible >= NOTABLE_SHARE:
        notes.append(f"The normal puts {impossible:.1%} on impossible values, which the saved draws leave out.")
    if any(other.log_mass - target.modes[0].log_mass > np.log(NOTABLE_SHARE) for other in target.modes[1:]):
        notes.append("The posterior has several modes, and the normal describes only the heaviest.")
    return Approximation(marginals, draws, notes, impossible)


def rough_normal(target: Target) -> tuple[Array, Array]:
    """Return the target's heaviest mode on the parameters' own scales, and a root of the covariance there."""
    mode = target.modes[0]
    steps = LINEAR_STEP * mode.root.T
    [centre] = target.to_parameters(mode.centre[None])
    changes = target.to_parameters(mode.centre + steps) - target.to_parameters(mode.centre - steps)
    return centre, changes.T / (2 * LINEAR_STEP)


def find_mode(density: BoundedDensity, start: Array, root: Array) -> Mode | None:
    """Return the peak that is reached from a point, with the curvature at the very top, or None if it is not smooth."""
    log_density = guarded(density.log_density_inside)
    [rough] = climb(log_density, start[None], root)
    centre = rough.centre
    sharp_root = rough.root / np.sqrt(SHARPENING)
    for _ in range(2):  # A climb measures the curvature before its last step, so the second begins at the top.
        [sharp] = climb(lambda values: SHARPENING * log_density(values), centre[None], sharp_root)
        centre = sharp.centre
        sharp_root = sharp.root
    if not (rough.converged and sharp.converged):
        return None
    root = sharp_root * np.sqrt(SHARPENING)
    ratios = np.linalg.svdvals(np.linalg.solve(rough.root, root))
    if np.abs(np.log(ratios)).max() > np.log(SMOOTHNESS):
        return None
    return Mode(centre, root, sharp.log_density / SHARPENING)


def _draw_possible(density: BoundedDensity, mode: Mode, count: int, rng: Generator) -> tuple[Array, float]:
    """Return draws from the normal that the model allows, and the share that it did not."""
    log_density = guarded(density.log_density_inside)
    kept = np.empty((0, density.size))
    tried = 0
    while len(kept) < count:
        wanted = count - len(kept)
        draws = mode.centre + rng.standard_normal((wanted, density.size)) @ mode.root.T
        kept = np.concatenate([kept, draws[log_density(draws) > -np.inf]])
        tried += wanted
        if len(kept) < LEAST_POSSIBLE * tried:
            raise UserError("the quadratic approximation lies mostly on impossible values; use emcee", "method")
    return kept, 1 - count / tried
