"""The warm-up, which fits the moves to the posterior in rounds of growing length.

    correlation time = (1 + r) / (1 - r) = 4 · variance / mean squared jump - 1

for a lag-one correlation r that decays geometrically. With many walkers, a few steps estimate it well. The warm-up
ends when a round is several such times long and shows no drift, or after the first if the posterior is nearly normal.
Its draws are thrown away, and nothing adapts after it, so the draws that are kept come from a true Markov chain
(Andrieu and Thoms 2008).
"""

import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.inference.sampling.coverage import cover_neglected_mass
from bayesfig.inference.sampling.walkers import FEWEST_GRADIENT_STEPS, Regime, Walkers
from bayesfig.inference.target import evaluate_stack

# The first round's steps, and the least by which a round is longer than the last.
SHORTEST_ROUND = 4
# Rounds at most double, so this many can reach tens of thousands of steps.
MOST_ROUNDS = 14
# A round has forgotten its start after this many correlation times. The next aims a little higher, to be the last.
TIMES_TO_FORGET = 3
TIMES_TO_AIM_FOR = 3.5
# After this many, the walkers have seen enough of the posterior for the mixture to be split.
TIMES_TO_SPLIT = 2
# A long round is thinned to about this many steps, which is all that a refit needs.
MOST_STEPS_KEPT = 100
# After a change of moves, a short round is enough to judge it. Later rounds must grow, or the warm-up would not end.
TRIAL_ROUND = 8
MOST_TRIAL_ROUNDS = 8
# A correlation time past this is poor, even in the first round, before anything has been fitted.
POOR_TIME = 6
# The first round may be the last if its correlation time is shorter than this.
NEARLY_NORMAL_TIME = 1.8
# It is, if its refit has a shorter holding time than this: at least four steps in five then forget the start.
NEARLY_NORMAL_HOLDING_TIME = 1.22
# Each extra step of holding adds this much to the correlation time.
TIME_PER_HOLDING = 2
# Past this mean holding time, independent proposals can reach the ESS and still leave a far tail too thin.
LONGEST_HOLDING_TIME = 1.45
# In hundreds of coordinates, a refit flatters itself at the walkers' own positions. So it is not believed after a
# round, other than the first, in which fewer than this share of the steps moved a walker.
FEWEST_MOVED = 0.45
# Where calls are costly, the moves are blended unless the holding time or the correlation time is past this.
LONGEST_BLENDED_TIME = 15
# A chance of acceptance is estimated from a few hundred proposals, so it cannot be told from zero below this.
LEAST_CHANCE = 1e-3
# A Hamiltonian path gets more steps below the first acceptance. Above the second, it gets fewer.
LEAST_ACCEPTANCE = 0.72
MOST_ACCEPTANCE = 0.93
MOST_GRADIENT_STEPS = 16
# A mean is drifting if it moves by this many standard errors, which none of a thousand would by chance.
DRIFT_ERRORS = 4.5
# With several modes, the walkers first stay in their own for this many rounds of `TRIAL_ROUND` steps.
ROUNDS_APART = 3
# The most components that are added for neglected mass. What a few do not cover, local moves and a split must.
MOST_COVERINGS = 3


def correlation_times(trace: Array) -> Array:
    """Return the steps for each independent draw, as (coordinate,), from a trace (step, walker, coordinate)."""
    by_coordinate = np.ascontiguousarray(trace.transpose(2, 0, 1))
    size, steps, walkers = by_coordinate.shape
    jumps = np.diff(by_coordinate, axis=1).reshape(size, (steps - 1) * walkers)
    with np.errstate(all="ignore"):
        mean_squared_jumps = np.vecdot(jumps, jumps) / jumps.shape[1]
        times = 4 * by_coordinate.var(axis=(1, 2)) / mean_squared_jumps - 1
    return np.fmax(times, 1)


def warm_up(walkers: Walkers, most_steps: int) -> float:
    """Adapt the walkers' moves in no more than `most_steps` steps, and return their correlation time."""
    last_step = walkers.steps + most_steps
    if not walkers.has_one_component and walkers.steps == 0 and most_steps > 2 * ROUNDS_APART * TRIAL_ROUND:
        _fit_modes_apart(walkers)
    time = _adapt(walkers, last_step)
    for _ in range(MOST_COVERINGS):
        if last_step - walkers.steps < 2 * TRIAL_ROUND or not cover_neglected_mass(walkers):
            break
        time = _adapt(walkers, last_step)
    _drop_gradient_steps(walkers)
    return time


def _adapt(walkers: Walkers, last_step: int) -> float:
    """Refit and retune in rounds until the walkers have settled or reach `last_step`, and return their time."""
    length = SHORTEST_ROUND
    time = 1.0
    for number in range(MOST_ROUNDS):
        length = min(length, last_step - walkers.steps)
        if length < SHORTEST_ROUND:
            break
        thin = 1 + length // MOST_STEPS_KEPT
        trace = walkers.advance(length // thin, thin)
        time = min(thin * correlation_times(walkers.straighten(trace)).max(), last_step)
        walkers.refit(trace[1:], time / thin)
        if walkers.steps == SHORTEST_ROUND and time < NEARLY_NORMAL_TIME:
            holding_time = _holding_time(walkers, trace)
            if holding_time < NEARLY_NORMAL_HOLDING_TIME:
                walkers.regime = Regime.NEARLY_NORMAL
                return TIME_PER_HOLDING * (holding_time - 1) + 1
        can_judge = thin == 1 and (number > 0 or time > POOR_TIME)
        retuned = can_judge and _retune(walkers, trace)
        if not retuned and length >= TIMES_TO_SPLIT * time and is_worth_splitting(walkers, time):
            split(walkers, trace[1:], time / thin)
            retuned = True
        if number > 0 and length >= TIMES_TO_FORGET * time and not retuned and not _is_drifting(trace):
            break
        if retuned and number < MOST_TRIAL_ROUNDS:
            length = TRIAL_ROUND
        else:
            length = int(np.clip(TIMES_TO_AIM_FOR * time, length + SHORTEST_ROUND, 2 * length))
    return float(time)


def is_worth_splitting(walkers: Walkers, time: float) -> bool:
    """Return whether the walkers are slow even with local moves, in a way that more components may mend."""
    return time > POOR_TIME and walkers.regime.needs_local_moves and walkers.target.skewed > 0 and not walkers.is_split


def split(walkers: Walkers, trace: Array, time: float) -> None:
    """Cut up the mixture, or among many coordinates only that of the skewed ones. See `Walkers.refit`."""
    if walkers.can_lead:
        walkers.lead(trace, time)
    else:
        walkers.split(trace, time)


def _fit_modes_apart(walkers: Walkers) -> None:
    """Learn each mode's shape by local moves alone. A mode that is poorly proposed would lose its walkers for good."""
    walkers.regime = Regime.APART
    for _ in range(ROUNDS_APART):
        trace = walkers.advance(TRIAL_ROUND)
        walkers.refit(trace, TRIAL_ROUND)
        _add_gradient_steps(walkers)
    walkers.regime = Regime.INDEPENDENT


def _is_drifting(trace: Array) -> bool:
    early, late = np.array_split(trace, 2)
    shifts = late.mean(axis=0) - early.mean(axis=0)
    errors = shifts.std(axis=0) / np.sqrt(len(shifts))
    return bool((np.abs(shifts.mean(axis=0)) > DRIFT_ERRORS * errors).any())


def _retune(walkers: Walkers, trace: Array) -> bool:
    """Change the moves if they work poorly, and return whether they changed."""
    if walkers.regime is Regime.BLENDED and correlation_times(trace).max() > LONGEST_BLENDED_TIME:
        walkers.favour_local_moves()
        return True
    if walkers.regime.needs_local_moves:
        return _add_gradient_steps(walkers)
    holding_time = _holding_time(walkers, trace)
    moved = np.mean(np.diff(trace[:, :, 0], axis=0) != 0)
    if len(trace) > SHORTEST_ROUND and moved < FEWEST_MOVED:
        holding_time = max(holding_time, 1 / max(moved, LEAST_CHANCE))
    if holding_time <= LONGEST_HOLDING_TIME:
        return False
    if walkers.target.has_costly_calls and holding_time < LONGEST_BLENDED_TIME:
        walkers.regime = Regime.BLENDED
    else:
        walkers.favour_local_moves()
    return True


def _add_gradient_steps(walkers: Walkers) -> bool:
    """Give Hamiltonian paths half as many steps again if too few are accepted, and return whether they changed."""
    if walkers.target.gradient is None or walkers.gradient_steps == MOST_GRADIENT_STEPS:
        return False
    if walkers.path_acceptance > LEAST_ACCEPTANCE:
        return False
    more = (walkers.gradient_steps + 1) // 2
    walkers.gradient_steps = min(walkers.gradient_steps + more, MOST_GRADIENT_STEPS)
    return True


def _drop_gradient_steps(walkers: Walkers) -> None:
    """Take back the last steps that were added if nearly every path is accepted, as when the fit has since improved."""
    if walkers.regime is Regime.HAMILTONIAN and walkers.path_acceptance > MOST_ACCEPTANCE:
        walkers.gradient_steps = max(2 * walkers.gradient_steps // 3, FEWEST_GRADIENT_STEPS)


def _holding_time(walkers: Walkers, trace: Array) -> float:
    """Return the mean number of independent proposals that it takes to move a walker.

    Unlike the rate of acceptance, this shows up the few places where a walker is trapped.
    """
    proposals, log_proposal = walkers.mixture.draw(walkers.count, walkers.rng)
    earlier = walkers.warp.inverse(trace[len(trace) // 2])
    at_proposals, at_earlier = evaluate_stack(walkers.log_density, np.array([proposals, earlier]))
    proposed_weights = at_proposals - log_proposal
    positions = np.concatenate([earlier, walkers.state.coords])
    log_densities = np.concatenate([at_earlier, walkers.state.log_prob])
    held_weights = log_densities - walkers.mixture.log_density(positions)
    return float(np.mean(1 / np.maximum(_chances_of_moving(held_weights, proposed_weights), LEAST_CHANCE)))


def _chances_of_moving(held_weights: Array, proposed_weights: Array) -> Array:
    """Return the mean of min(1, proposed / held) over the proposals, for each held weight. Both are given as logs."""
    ascending = np.sort(proposed_weights)
    log_sums = np.logaddexp.accumulate(np.append(-np.inf, ascending))
    lighter = np.searchsorted(ascending, held_weights)
    return (np.exp(log_sums[lighter] - held_weights) + len(ascending) - lighter) / len(ascending)
