"""Time nutpie, NumPyro and CmdStan on one model, each at several settings. Runs in the peers' environment.

Each runs a single chain, so that it pays for one warm-up only. Compilation and diagnostics are not timed.
"""

import hashlib
import json
import logging
import resource
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cmdstanpy
import numpy as np
import nutpie
import pymc as pm

WARM_UP = 400
DRAWS = 10_000
# A slow model gets a shorter run, whose warm-up is not counted.
FEWER_DRAWS = 1_000
# One whose every draw takes a good part of a second gets this many, and as many steps of warm-up.
FEWEST_DRAWS = 200
MOST_FOR_DENSE_METRIC = 70


@dataclass(frozen=True)
class Stan:
    """A program, its data, and its variables in bayesfig's order. Those of size 0 are left out."""

    program: str
    data: dict
    variables: list[str]


@dataclass(frozen=True)
class Model:
    """One model in both languages. Each takes whether its groups are centred, Stan's as the datum `centred`."""

    pymc: Callable[[bool], None]
    variables: list[str]  # PyMC's, in bayesfig's order
    stan: Stan | None
    has_groups: bool


@dataclass(frozen=True)
class Run:
    """One setting's processor seconds, its gradients during and after the warm-up, and its draws by variable."""

    setting: str
    seconds: float
    warm_up_steps: float
    sampling_steps: float
    draws: list[np.ndarray]


def _processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _timed(function: Callable, *arguments: object, **options: object) -> tuple[float, object]:
    """Return the median seconds of three calls, or of as many as begin within half a second, and the result."""
    times = []
    while len(times) < 3 and sum(times) < 0.5:
        start = _processor_seconds()
        result = function(*arguments, **options)
        times.append(_processor_seconds() - start)
    return float(np.median(times)), result


def _nutpie(model: pm.Model, variables: list[str], draws: int) -> Iterator[Run]:
    compiled = nutpie.compile_pymc_model(model, var_names=variables)
    for adaptation in ("diag", "low_rank"):
        options = {"chains": 1, "cores": 1, "progress_bar": False, "seed": 1, "adaptation": adaptation}
        nutpie.sample(compiled, draws=2, tune=10, maxdepth=2, **options)
        seconds, fit = _timed(nutpie.sample, compiled, draws=draws, tune=min(WARM_UP, draws), **options)
        steps = [float(fit[group]["n_steps"].sum()) for group in ("warmup_sample_stats", "sample_stats")]
        yield Run(f"nutpie, {adaptation}", seconds, *steps, [fit["posterior"][name].values[0] for name in variables])


def _numpyro(model: pm.Model, variables: list[str], draws: int) -> Iterator[Run]:
    """The whole chain is one compiled loop, on the JAX version of PyMC's density."""
    import jax  # PyMC's whole job, which is timed, must not pay for these.
    from numpyro.infer.hmc import hmc
    from pymc.sampling.jax import get_jaxified_graph

    jax.config.update("jax_compilation_cache_dir", str(Path(sys.prefix) / "programs" / "jax"))
    log_density = get_jaxified_graph(model.value_vars, [model.logp()])
    outputs = get_jaxified_graph(model.value_vars, model.replace_rvs_by_values([model[name] for name in variables]))
    start = [model.initial_point(1)[value.name] for value in model.value_vars]
    is_dense = sum(value.size for value in start) <= MOST_FOR_DENSE_METRIC
    begin, step = hmc(lambda point: -log_density(*point)[0], algo="NUTS")

    def chain(key: jax.Array) -> tuple:
        def advance(state: tuple, _: None) -> tuple:
            state = step(state)
            return state, (state.z, state.num_steps)

        first = begin(start, WARM_UP, dense_mass=is_dense, trajectory_length=None, rng_key=key)
        return jax.lax.scan(advance, first, length=WARM_UP + draws)[1]

    key = jax.random.PRNGKey(1)
    compiled = jax.jit(chain).lower(key).compile()
    seconds, (points, steps) = _timed(lambda: jax.block_until_ready(compiled(key)))
    values = [np.asarray(each[WARM_UP:]) for each in jax.jit(jax.vmap(outputs))(*points)]
    metric = "dense" if is_dense else "diag"
    yield Run(f"NumPyro, {metric}", seconds, float(steps[:WARM_UP].sum()), float(steps[WARM_UP:].sum()), values)


def compile_stan(program: str) -> cmdstanpy.CmdStanModel:
    """Return a program compiled for speed. It is kept in the peers' environment for later runs."""
    source = Path(sys.prefix) / "programs" / f"m{hashlib.sha256(program.encode()).hexdigest()[:16]}.stan"
    source.parent.mkdir(exist_ok=True)
    if not source.exists():
        source.write_text(program)
    options = {"stanc_options": {"O1": True}, "cpp_options": {"STAN_NO_RANGE_CHECKS": True}}
    if source.with_suffix("").exists():
        options["exe_file"] = source.with_suffix("")
    return cmdstanpy.CmdStanModel(stan_file=source, **options)


def _cmdstan(model: Stan, centred: bool, draws: int, size: int) -> Iterator[Run]:
    program = compile_stan(model.program)
    cmdstanpy.write_stan_json("stan.json", model.data | {"centred": int(centred)})
    metric = "dense_e" if size <= MOST_FOR_DENSE_METRIC else "diag_e"
    options = {"chains": 1, "seed": 1, "metric": metric, "show_progress": False, "save_warmup": True, "inits": 0}
    seconds, fit = _timed(program.sample, "stan.json", iter_warmup=WARM_UP, iter_sampling=draws, **options)
    steps = fit.draws(inc_warmup=True)[:, 0, fit.column_names.index("n_leapfrog__")]
    values = [fit.stan_variable(name) for name in model.variables if name in fit.metadata.stan_vars]
    yield Run(f"CmdStan, {metric[:-2]}", seconds, steps[:WARM_UP].sum(), steps[WARM_UP:].sum(), values)


def time_settings(model: Model, *options: str) -> None:
    """Write each setting's draws, as (draw, parameter), to draws.npz, and its seconds to seconds.json.

    The options are `slow` or `slowest`, for a shorter run, and `nutpie`, to leave out the other two.
    """
    logging.disable(logging.CRITICAL)
    count = DRAWS
    if "slow" in options:
        count = FEWER_DRAWS
    if "slowest" in options:
        count = FEWEST_DRAWS
    seconds, draws = {}, {}
    for centred in (True, False) if model.has_groups else (True,):
        with pm.Model() as built:
            model.pymc(centred)
        runs = list(_nutpie(built, model.variables, count))
        if "nutpie" not in options:
            size = sum(values[0].size for values in runs[0].draws)
            runs += [*_numpyro(built, model.variables, count), *_cmdstan(model.stan, centred, count, size)]
        for run in runs:
            label = run.setting
            if model.has_groups:
                label += ", centred" if centred else ", non-centred"
            seconds[label] = run.seconds
            if count < DRAWS:
                seconds[label] *= run.sampling_steps / (run.warm_up_steps + run.sampling_steps)
            draws[label] = np.column_stack(run.draws)
    np.savez("draws.npz", **draws)
    Path("seconds.json").write_text(json.dumps(seconds))
