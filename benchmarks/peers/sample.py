"""Time nutpie and CmdStan on one exported model, each at several settings. Runs in the peers' environment.

Each runs a single chain, so that it pays for one warm-up only. Compilation is not timed.
"""

import json
import logging
import sys
import time
from pathlib import Path

import cmdstanpy
import numpy as np
import nutpie
import pymc as pm

DRAWS, WARM_UP = 10_000, 400
SCALES = {"gaussian": ["sigma"], "student_t": ["sigma", "nu"], "negative_binomial": ["phi"]}
STAN_PRIORS = {"sigma": "exponential(1)", "nu": "gamma(2, 0.1)", "phi": "gamma(2, 0.1)"}
STAN_LIKELIHOODS = {
    "gaussian": "normal_id_glm(X, shift, beta, sigma)",
    "student_t": "student_t(nu, shift + X * beta, sigma)",
    "bernoulli": "bernoulli_logit_glm(X, shift, beta)",
    "binomial": "binomial_logit_glm(trials, X, shift, beta)",
    "poisson": "poisson_log_glm(X, shift, beta)",
    "negative_binomial": "neg_binomial_2_log_glm(X, shift, beta, phi)",
}


def timed(sample, *arguments, **options):
    """The median seconds of five runs, or of as many as begin within three seconds, and the result."""
    times = []
    while len(times) < 5 and sum(times) < 3:
        start = time.perf_counter()
        fit = sample(*arguments, **options)
        times.append(time.perf_counter() - start)
    return float(np.median(times)), fit


def pymc_model(family, data, blocks, centred):
    with pm.Model() as model:
        eta = pm.math.dot(data["X"], pm.Normal("beta", 0, 2, shape=data["X"].shape[1]))
        for name, size in blocks.items():
            sd = pm.Exponential(f"sd_{name}", 1)
            if centred:
                weights = pm.Normal(f"u_{name}", 0, sd, shape=size)
            else:
                weights = pm.Deterministic(f"u_{name}", sd * pm.Normal(f"z_{name}", shape=size))
            eta += pm.math.dot(data[name], weights) if data[name].ndim == 2 else weights[data[name]]
        y = data["y"]
        match family:
            case "gaussian":
                pm.Normal("y", eta, pm.Exponential("sigma", 1), observed=y)
            case "student_t":
                pm.StudentT("y", pm.Gamma("nu", 2, 0.1), mu=eta, sigma=pm.Exponential("sigma", 1), observed=y)
            case "bernoulli":
                pm.Bernoulli("y", logit_p=eta, observed=y)
            case "binomial":
                pm.Binomial("y", data["trials"], logit_p=eta, observed=y)
            case "poisson":
                pm.Poisson("y", pm.math.exp(eta), observed=y)
            case "negative_binomial":
                pm.NegativeBinomial("y", pm.math.exp(eta), pm.Gamma("phi", 2, 0.1), observed=y)
    return model


def stan_program(family, data, blocks, centred):
    outcome = "vector[N] y" if family in ("gaussian", "student_t") else "array[N] int y"
    inputs = ["int N", "int K", "matrix[N, K] X", outcome, "array[N] int trials"]
    parameters = ["vector[K] beta", *(f"real<lower=0> {name}" for name in SCALES.get(family, []))]
    model = ["beta ~ normal(0, 2)", *(f"{name} ~ {STAN_PRIORS[name]}" for name in SCALES.get(family, []))]
    shifts = []
    for name, size in blocks.items():
        smooth = data[name].ndim == 2
        inputs.append(f"matrix[N, {size}] {name}" if smooth else f"array[N] int {name}")
        parameters += [
            f"real<lower=0> sd_{name}",
            f"vector{'' if centred else f'<multiplier=sd_{name}>'}[{size}] u_{name}",
        ]
        model += [f"sd_{name} ~ exponential(1)", f"u_{name} ~ normal(0, sd_{name})"]
        shifts.append(f"{name} * u_{name}" if smooth else f"u_{name}[{name}]")
    model.append(f"y ~ {STAN_LIKELIHOODS[family].replace('shift', ' + '.join(shifts) or '0')}")
    sections = {"data": inputs, "parameters": parameters, "model": model}
    return "\n".join(f"{title} {{ {'; '.join(lines)}; }}" for title, lines in sections.items())


def run_nutpie(family, data, blocks, centred, names):
    compiled = nutpie.compile_pymc_model(pymc_model(family, data, blocks, centred))
    for adaptation in ("diag", "low_rank"):
        options = {"chains": 1, "cores": 1, "progress_bar": False, "seed": 1, "adaptation": adaptation}
        nutpie.sample(compiled, draws=2, tune=10, **options)
        seconds, fit = timed(nutpie.sample, compiled, draws=DRAWS, tune=WARM_UP, save_warmup=False, **options)
        yield f"nutpie, {adaptation}", seconds, [fit["posterior"][name].values[0] for name in names]


def run_stan(family, data, blocks, centred, names):
    program = stan_program(family, data, blocks, centred)
    source = Path(sys.prefix) / "programs" / f"{family}_{'_'.join(map(str, blocks.values()))}_{centred}.stan"
    source.parent.mkdir(exist_ok=True)
    if not source.exists() or source.read_text() != program:
        source.write_text(program)
    model = cmdstanpy.CmdStanModel(
        stan_file=source, stanc_options={"O1": True}, cpp_options={"STAN_NO_RANGE_CHECKS": True}
    )
    given = data | {name: data[name] + 1 for name in blocks if data[name].ndim == 1}
    given |= dict(zip("NK", data["X"].shape, strict=True))
    cmdstanpy.write_stan_json(file := "stan.json", given)
    for metric in ("diag_e", "dense_e") if not blocks or data["smooth"].size else ("diag_e",):
        options = {"chains": 1, "seed": 1, "metric": metric, "show_progress": False}
        seconds, fit = timed(model.sample, file, iter_warmup=WARM_UP, iter_sampling=DRAWS, **options)
        yield f"CmdStan, {metric}", seconds, [fit.stan_variable(name) for name in names]


def main(family):
    """Reads model.npz. Writes each setting's draws, in bayesfig's order of parameters, and the times."""
    logging.disable(logging.CRITICAL)
    data = dict(np.load("model.npz"))
    blocks = {"smooth": data["smooth"].shape[1]} if data["smooth"].size else {}
    blocks |= {name: int(data[name].max()) + 1 for name in data if name.startswith("group")}
    names = ["beta", *SCALES.get(family, []), *(f"sd_{name}" for name in blocks), *(f"u_{name}" for name in blocks)]
    seconds, draws = {}, {}
    for centred in (False, True) if blocks else (False,):
        for run in (run_nutpie, run_stan):
            for setting, elapsed, parts in run(family, data, blocks, centred, names):
                label = setting + (", centred" if centred else ", non-centred") * bool(blocks)
                seconds[label], draws[label] = elapsed, np.column_stack(parts)
    np.savez("draws.npz", **draws)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(sys.argv[1])
