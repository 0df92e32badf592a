"""Four ensembles of walkers, and the moves that they take.

    step = an independent proposal, or else, with the probability that its `regime` gives, a local move

The first forgets the last position at once where the mixture fits, and crosses between modes. The second explores
where the mixture does not fit. Walkers live in the warp's straightened coordinates, and report the target's.
One emcee sampler (Foreman-Mackey, Hogg, Lang and Goodman 2013) moves all the ensembles, for speed.
"""

from enum import Enum, unique

import emcee
import numpy as np

from bayesfig.core.arrays import CELLS_IN_CACHE, Array, Generator
from bayesfig.core.errors import UserError
from bayesfig.inference.sampling import moves
from bayesfig.inference.sampling.component import Component
from bayesfig.inference.sampling.mixture import Mixture
from bayesfig.inference.sampling.warp import Quantiles, Warp, profile_quantiles, sample_quantiles
from bayesfig.inference.target import ENSEMBLES, Target, guarded

# Below the first cost, an evaluation is cheaper than emcee's own work for a step. Above the second, it is all the time.
CHEAP_COST = 1000
HIGH_COST = 50_000
# Points are evaluated in batches of up to this many, past which Python's overhead is negligible. A cheap density gains
# from more, as its arrays of (row, point) are small. No batch has more coordinates in all than a core's cache holds.
BATCH_POINTS = 2048
CHEAP_BATCH_POINTS = 4096
BATCH_CELLS = 4 * CELLS_IN_CACHE
# The operations that it takes to propose and transform one coordinate.
PROPOSING_COST = 30
# Walkers in each ensemble. Many walkers share emcee's work for a step, but each one has to be warmed up.
FEW_WALKERS = 16
USUAL_WALKERS = 32
MANY_WALKERS = 64
# Below this target ESS, many walkers would take more steps to warm up than to sample.
ESS_FOR_MANY_WALKERS = 5000
# A start is stranded if its log density is this far below its mode's: a margin, and more for each coordinate.
STRANDED_MARGIN = 40
STRANDED_PER_COORDINATE = 3
# It is moved halfway to its mode, up to as many times as a float has bits.
MOST_HALVINGS = 60
# A Hamiltonian path begins with this many gradients, which is enough for a nearly normal posterior.
FEWEST_GRADIENT_STEPS = 2
# A fit by gradients uses this many points for each coordinate.
GRADIENTS_PER_COORDINATE = 8
# Each separate coordinate has a few unknowns of its own, so this many points do for any number of them.
GRADIENTS_FOR_SEPARATE = 384
# The skewed coordinates can have a move of their own if they are few, in all and among the others. It is taken this
# many times after each Hamiltonian path.
MOST_LEADING = 6
COORDINATES_PER_LEADING = 4
LEADING_STEPS = 2
# A path has diverged if its energy has grown by this much, as in Stan (Betancourt 2017).
DIVERGENT_ENERGY = 1000
# The length of the state of emcee's generator, a Mersenne Twister.
TWISTER_WORDS = 624


@unique
class Regime(Enum):
    """How the two kinds of move share the work."""

    NEARLY_NORMAL = 0.01
    INDEPENDENT = 0.03
    # Independent proposals for many steps share one call. Where calls are costly, this share is half the time.
    BLENDED = 0.15
    EVEN = 0.5
    HAMILTONIAN = 0.97
    APART = 1.0

    @property
    def local_share(self) -> float:
        """The share of the steps that are local."""
        return self.value

    @property
    def needs_local_moves(self) -> bool:
        """Whether independent proposals have been found wanting."""
        return self not in (Regime.NEARLY_NORMAL, Regime.INDEPENDENT)


def _walkers_per_ensemble(target: Target, ess: int) -> int:
    if len(target.modes) > ENSEMBLES:  # Each mode needs walkers of its own to learn its shape.
        return MANY_WALKERS
    if target.cost > HIGH_COST:
        return FEW_WALKERS
    if target.cost < CHEAP_COST and ess >= ESS_FOR_MANY_WALKERS:
        return MANY_WALKERS
    return USUAL_WALKERS


def _efficiency(trace: Array, time: float) -> float:
    """Return the independent draws that each point is worth. A walker's whole trace is worth at least one."""
    return 1 / min(max(time, 1), len(trace))


def _log_fit(warp: Warp, mixture: Mixture, points: Array) -> float:
    """Return the mean log density that a proposal gives to points in the target's coordinates."""
    straightened = warp.inverse(points)
    return float(np.mean(mixture.log_density(straightened) - warp.log_jacobian(straightened)))


class _Sampler(emcee.EnsembleSampler):
    # emcee copies out its generator's state at every step, which takes longer than the step. It is only ever set here.
    random_state = emcee.EnsembleSampler.random_state.getter(lambda _: None)

    def compute_log_prob(self, coords: Array) -> tuple[Array, None]:
        """Evaluate all walkers at once. emcee's own method checks each result in a Python loop; ours are guarded."""
        return self.log_prob_fn(coords), None


class Walkers:
    """The walkers' positions and their moves. A trace is (step, walker, coordinate), in the target's coordinates."""

    def __init__(self, target: Target, ess: int, rng: Generator) -> None:
        self.target = target
        self.rng = rng
        self.count = ENSEMBLES * _walkers_per_ensemble(target, ess)
        self.steps = 0
        self.regime = Regime.INDEPENDENT
        self.gradient_steps = FEWEST_GRADIENT_STEPS
        self.mixture = Mixture.at(target)
        self.is_split = False
        self.leading: Mixture | None = None  # over the skewed coordinates alone, once they have a move of their own
        self._energy_errors: list[Array] = []  # of the Hamiltonian paths in the last advance
        self._profiles: Quantiles = {}
        if self.has_one_component:
            self._profiles = profile_quantiles(target)
        self.warp = Warp.through(self._profiles)
        self.log_density = guarded(self._warped_log_density)
        self.state = self._disperse()

    @property
    def has_one_component(self) -> bool:
        """Whether the mixture is a single component. Only then can the warp change, or gradients fit it."""
        return len(self.mixture.components) == 1

    @property
    def batch_points(self) -> int:
        """How many points are best evaluated at once."""
        most = BATCH_POINTS
        if self.target.cost < CHEAP_COST:
            most = CHEAP_BATCH_POINTS
        return max(min(most, BATCH_CELLS // self.target.size), 1)

    @property
    def path_acceptance(self) -> float:
        """The mean chance that their energy errors gave the last advance's Hamiltonian paths, or 1 without any."""
        return float(np.exp(-np.fmax(self._energy_errors or 0, 0)).mean())

    @property
    def divergences(self) -> int:
        """The number of Hamiltonian paths in the last advance that met a curvature too sharp for their steps."""
        return int(np.count_nonzero(np.greater(self._energy_errors, DIVERGENT_ENERGY)))

    @property
    def step_cost(self) -> float:
        """Roughly the operations in one step of one walker. A gradient costs about two evaluations."""
        evaluations = 1.0
        if self.target.gradient is not None:
            evaluations += self.regime.local_share * 2 * self.gradient_steps
        if self.leading:
            evaluations += self.regime.local_share * LEADING_STEPS
        return evaluations * (self.target.cost + PROPOSING_COST * self.target.size)

    def _warped_log_density(self, points: Array) -> Array:
        return self.target.log_density(self.warp.forward(points)) + self.warp.log_jacobian(points)

    def _warped_gradient(self, points: Array) -> Array:
        assert self.target.gradient
        return self.warp.pull_back(points, self.target.gradient(self.warp.forward(points)))

    def _disperse(self) -> emcee.State:
        """Share the walkers out among the modes in order, so that R-hat sees it if they never cross between them."""
        modes = self.target.modes
        size = self.target.size
        labels = np.arange(self.count) * len(modes) // self.count
        centres = np.array([mode.centre for mode in modes])[labels]
        floors = np.array([mode.log_density for mode in modes])[labels]
        floors -= STRANDED_MARGIN + STRANDED_PER_COORDINATE * size
        points = self.mixture.draw_from(labels, self.rng)
        if self.has_one_component:
            # R-hat needs starts that are wider than the posterior. This adds one sd to the radius.
            points += (points - centres) / np.sqrt(size)
        for _ in range(MOST_HALVINGS):
            values = self.log_density(points)
            stranded = values < floors
            if not stranded.any():
                return emcee.State(points, log_prob=values)
            points[stranded] = (points[stranded] + centres[stranded]) / 2
        raise UserError("the density is not finite around its peak; declare the bounds of each parameter")

    def _local_move(self) -> emcee.moves.Move:
        if self.target.gradient is None:
            return moves.Differential()
        hamiltonian = moves.Hamiltonian(self._warped_gradient, self.mixture, self.gradient_steps, self.rng)
        self._energy_errors = hamiltonian.energy_errors
        if self.leading is None:
            return hamiltonian
        slopes = self.mixture.components[0].root.slopes_on_first(self.target.skewed)
        leading = moves.Leading(self.leading, slopes, self.rng)
        return moves.InTurn([hamiltonian, *[leading] * LEADING_STEPS])

    def advance(self, kept: int, thin: int = 1) -> Array:
        """Take `kept · thin` steps, and return the trace of every `thin`th."""
        size = self.target.size
        independent_share = 1 - self.regime.local_share
        expected_steps = round(kept * thin * independent_share)
        independence = moves.Independence(self.mixture, self.rng, expected_steps, self.batch_points)
        weighted_moves = [(independence, independent_share), (self._local_move(), self.regime.local_share)]
        sampler = _Sampler(self.count, size, self.log_density, moves=weighted_moves, vectorize=True)
        self.state.random_state = ("MT19937", self.rng.integers(2**32, size=TWISTER_WORDS), TWISTER_WORDS)
        states = sampler.sample(self.state, iterations=kept, thin_by=thin, store=False, skip_initial_state_check=True)
        trace = np.empty((kept, self.count, size))
        for step, state in enumerate(states):
            trace[step] = state.coords
            self.state = state
        self.steps += kept * thin
        return self.warp.forward(trace.reshape(-1, size)).reshape(trace.shape)

    def straighten(self, trace: Array) -> Array:
        """Return a trace in the walkers' own coordinates."""
        return self.warp.inverse(trace.reshape(-1, self.target.size)).reshape(trace.shape)

    def refit(self, trace: Array, time: float) -> None:
        """Fit the warp and the mixture to the latest trace, whose correlation time, in its own steps, is `time`."""
        points = trace.reshape(-1, self.target.size)
        efficiency = _efficiency(trace, time)
        last_warp, last_mixture = self.warp, self.mixture
        if self.has_one_component:
            self.warp = Warp.through(sample_quantiles(points, efficiency * len(points), self._profiles))
        straightened = self.warp.inverse(points)
        self.mixture = self._fit_gradients(straightened, efficiency) or self.mixture.refit(straightened, efficiency)
        if self.leading:
            self.leading = self.leading.refit(straightened[:, : self.target.skewed], efficiency)
        if not self.has_one_component:
            return
        # Each coordinate is warped by itself, so noise in the quantiles can bend a narrow ridge.
        if self.regime in (Regime.BLENDED, Regime.EVEN):
            fits_better = _log_fit(self.warp, self.mixture, points) > _log_fit(last_warp, last_mixture, points)
            if not fits_better:
                self.warp, self.mixture = last_warp, last_mixture
        self.state.coords = self.warp.inverse(trace[-1]).copy()
        self.state.log_prob = self.log_density(self.state.coords)

    def _fit_gradients(self, points: Array, efficiency: float) -> Mixture | None:
        if self.target.gradient is None or not self.has_one_component:
            return None
        [component] = self.mixture.components
        count = max(GRADIENTS_PER_COORDINATE * len(component.root.joint), self.count)
        if self.target.separate:
            count = max(count, GRADIENTS_FOR_SEPARATE)
        latest = points[-count:]
        with np.errstate(all="ignore"):
            gradients = self._warped_gradient(latest)
            fitted: Component | None
            if self.target.separate:
                fitted = component.fit_moments(points, efficiency * len(points)).fit_separate(latest, gradients)
            else:
                fitted = component.fit_gradients(latest, gradients)
        if fitted is None:
            return None
        return Mixture([fitted.fit_tails(points)], np.ones(1))

    def split(self, trace: Array, time: float) -> None:
        """Cut the mixture into pieces that follow a curved posterior. The arguments are those of `refit`."""
        points = self.straighten(trace).reshape(-1, self.target.size)
        self.mixture = self.mixture.split(points, _efficiency(trace, time), self.target.skewed, self.rng)
        self.is_split = True
        self.gradient_steps = FEWEST_GRADIENT_STEPS
        self.favour_local_moves()

    def lead(self, trace: Array, time: float) -> None:
        """Cut up the mixture of the skewed coordinates alone, and give them a move of their own."""
        skewed = self.target.skewed
        points = self.straighten(trace).reshape(-1, self.target.size)[:, :skewed]
        self.leading = self.mixture.marginal(skewed).split(points, _efficiency(trace, time), skewed, self.rng)
        self.is_split = True

    @property
    def can_lead(self) -> bool:
        """Whether the skewed coordinates are few among many, so that `lead` would do better than `split`."""
        is_hamiltonian = self.target.gradient is not None and self.regime.needs_local_moves
        has_few_skewed = 0 < self.target.skewed <= min(MOST_LEADING, self.target.size / COORDINATES_PER_LEADING)
        return is_hamiltonian and has_few_skewed and self.has_one_component

    def favour_local_moves(self) -> None:
        """Let the local move do the work, or half of it if it is a random walk or there are several components."""
        if self.target.gradient is not None and self.has_one_component:
            self.regime = Regime.HAMILTONIAN
        else:
            self.regime = Regime.EVEN
