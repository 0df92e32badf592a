"""A check for mass that the proposal hardly reaches, such as a shoulder that falls just short of being a mode.

    mass of a region ≈ Σ p(x) / g(x) over the probes x in it,    x ~ g, which is much wider than the mode

Walkers seldom enter such a region, so a short run can meet every target without it. The probes find it by importance
sampling across the few coordinates that may be far from normal, with the others held at the mode. It then gets a
component and walkers of its own, as in Raftery and Bao (2010). That only changes the warm-up's proposal and starts.
"""

import numpy as np
from scipy.special import softmax

from bayesfig.core.arrays import Array
from bayesfig.inference.sampling.component import Component
from bayesfig.inference.sampling.mixture import EXTRA_WEIGHT, Mixture
from bayesfig.inference.sampling.root import Root
from bayesfig.inference.sampling.walkers import Walkers

# In more coordinates than this, a few probes would take all the weight.
MOST_COORDINATES = 6
# There are this many probes times the square of the coordinates, up to a limit: a few per cent of a run.
PROBES = 100
MOST_PROBES = 1500
# They are Student-t about the mode, this many times as wide, so a good share lies 5 to 20 standard deviations out.
PROBE_DEGREES = 3
PROBE_WIDTH = 4.0
# A place is neglected if it is proposed this many times less often, for its density, than a typical one.
NEGLECT = 20
# Less neglected mass than this is within the Monte Carlo error of a 95% interval's end.
LEAST_MASS = 0.002
# The probes are spread by this share of the mode's own width, since there may be only a few.
JITTER = 0.5
# One walker in this many is moved there.
MOVED_ONE_IN = 8


def cover_neglected_mass(walkers: Walkers) -> bool:
    """Give any neglected mass a component of the mixture and some of the walkers, and return whether there was any."""
    size = walkers.target.skewed
    if not 0 < size <= MOST_COORDINATES:
        return False
    mode = walkers.target.modes[0]
    root = mode.root[:size, :size]
    probes, masses = _neglected_probes(walkers, root)
    if not masses.sum() > LEAST_MASS:
        return False
    rng = walkers.rng
    chosen = rng.choice(probes, walkers.count, p=masses / masses.sum())
    chosen += JITTER * rng.standard_normal(chosen.shape) @ root.T
    points = walkers.warp.forward(walkers.state.coords).copy()
    points[:, :size] = chosen
    points = walkers.warp.inverse(points)
    if walkers.leading:
        walkers.leading = _covering(walkers.leading, points[:, :size], masses.sum())
    else:
        walkers.mixture = _covering(walkers.mixture, points, masses.sum())
    _move_some(walkers, points)
    return True


def _covering(mixture: Mixture, points: Array, mass: float) -> Mixture:
    """Return a mixture with one more component, for these points and the share of the mass that they stand for."""
    component = mixture.components[0].fit_moments(points, len(points))
    return Mixture([*mixture.components, component], np.append(mixture.weights, mass + EXTRA_WEIGHT))


def _neglected_probes(walkers: Walkers, root: Array) -> tuple[Array, Array]:
    """Return the neglected probes as (probe, probed coordinate), and each one's share of the whole mass."""
    size = len(root)
    centre = walkers.target.modes[0].centre
    wide = Component(centre[:size], Root.of(PROBE_WIDTH * root), PROBE_DEGREES)
    probes, log_wide = wide.draw(min(PROBES * size**2, MOST_PROBES), walkers.rng)
    points = np.tile(centre, (len(probes), 1))
    points[:, :size] = probes
    log_densities = walkers.target.log_density(points)
    with np.errstate(all="ignore"):
        masses = softmax(log_densities - log_wide)
        straightened = walkers.warp.inverse(points)
        proposal = walkers.leading or walkers.mixture.marginal(size)
        log_proposal = proposal.log_density(straightened[:, :size])
        log_proposal -= walkers.warp.log_jacobian(straightened)
        log_weights = log_densities - log_proposal
    ascending = np.argsort(log_weights)
    median = ascending[np.argmax(masses[ascending].cumsum() > 0.5)]
    neglected = log_weights > log_weights[median] + np.log(NEGLECT)
    return probes[neglected], masses[neglected]


def _move_some(walkers: Walkers, points: Array) -> None:
    """Move a few walkers of each ensemble to these points, which are (walker, coordinate), where that is possible."""
    values = walkers.log_density(points)
    moved = np.isfinite(values) & (np.arange(walkers.count) % MOVED_ONE_IN == 0)
    walkers.state.coords[moved] = points[moved]
    walkers.state.log_prob[moved] = values[moved]
