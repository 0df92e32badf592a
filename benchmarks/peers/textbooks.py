"""The textbooks' models in PyMC, and their data for textbooks.stan. Runs in the peers' environment.

With a model's name, it times the samplers. With `job`, a setting of nutpie and a number of draws, it is a whole job.
"""

import sys
from functools import partial
from pathlib import Path

import arviz as az
import nutpie
import pandas as pd
import pymc as pm
from samplers import WARM_UP, Model, Stan, time_settings


def pooled(name, mean, sd, count, centred):
    if centred:
        return pm.Normal(name, mean, sd, shape=count)
    return pm.Deterministic(name, mean + sd * pm.Normal(f"z_{name}", shape=count))


def coins(d, centred):
    omega = pm.Beta("omega", 1, 1)
    excess = pm.Gamma("excess", 1.1, 0.1)
    theta = pm.Beta("theta", omega * excess + 1, (1 - omega) * excess + 1, shape=d.s.nunique())
    pm.Bernoulli("y", theta[d.s.to_numpy()], observed=d.y)


def pumps(d, centred):
    rate = pm.Gamma("rate", pm.Exponential("alpha", 1), pm.Gamma("beta", 0.1, 1), shape=len(d))
    pm.Poisson("y", rate * d.hours.to_numpy(), observed=d.failures)


def growth(d, centred):
    mean = pm.Normal("a", 0, 100) - pm.Normal("b", 0, 100) * pm.Uniform("gamma", 0.5, 1) ** d.age.to_numpy()
    pm.Normal("y", mean, pm.HalfNormal("sigma", 1), observed=d.height)


def batting(d, centred):
    position = d.position.to_numpy()
    count = d.position.nunique()
    centre = pm.Beta("centre", 1, 1)
    spread = pm.Gamma("spread", 1, 0.02)
    omega = pm.Beta("omega", centre * spread + 1, (1 - centre) * spread + 1, shape=count)
    kappa = pm.Gamma("kappa", 1, 0.005, shape=count)
    theta = pm.Beta("theta", (omega * kappa + 1)[position], ((1 - omega) * kappa + 1)[position])
    pm.Binomial("y", d.at_bats, theta, observed=d.hits)


def two_normals(d, centred):
    means = [pm.Deterministic("mu1", -pm.HalfNormal("minus_mu1", 2)), pm.HalfNormal("mu2", 2)]
    theta = pm.Beta("theta", 5, 5)
    pm.NormalMixture("y", [theta, 1 - theta], means, pm.HalfNormal("sigma", 2, shape=2), observed=d.y)


def measurement_error(d, centred):
    mean = pm.Normal("a", 0, 5) + pm.Normal("b", 0, 2) * (d.latitude.to_numpy() - 33)
    pm.Normal("y", pooled("effect", mean, pm.Exponential("sigma", 0.5), len(d), centred), d.se, observed=d.y)


def schools(d, centred):
    effect = pooled("effect", pm.Normal("a", 0, 5), pm.HalfCauchy("sigma", 5), len(d), centred)
    pm.Normal("y", effect, d.se, observed=d.y)


# In the order of the Stan program's switch: each model's variables, in bayesfig's order, and its columns for Stan.
MODELS = {
    coins: ("omega excess theta", {"count": "y", "level": "s"}),
    pumps: ("alpha beta rate", {"count": "failures", "x": "hours"}),
    growth: ("a b gamma sigma", {"y": "height", "x": "age"}),
    batting: ("centre spread theta omega kappa", {"count": "hits", "trials": "at_bats", "level": "position"}),
    two_normals: ("mu1 mu2 sigma theta", {"y": "y"}),
    measurement_error: ("a b sigma effect", {"y": "y", "se": "se", "x": "latitude"}),
    schools: ("a sigma effect", {"y": "y", "se": "se"}),
}
STAN_COLUMNS = ["count", "trials", "level", "y", "se", "x"]


def in_both(define, d):
    names, columns = MODELS[define]
    data = {name: [0] * len(d) for name in STAN_COLUMNS} | {name: d[column] for name, column in columns.items()}
    data |= {"which": list(MODELS).index(define) + 1, "N": len(d), "level": [each + 1 for each in data["level"]]}
    stan = Stan(Path(__file__).with_suffix(".stan").read_text(), data, names.split())
    return Model(partial(define, d), names.split(), stan, has_groups="effect" in names)


def job(model, setting, draws):
    with pm.Model() as built:
        model.pymc("non-centred" not in setting)
    options = {"chains": 4, "cores": 1, "seed": 1, "progress_bar": False, "adaptation": setting.split(", ")[1]}
    fit = nutpie.sample(nutpie.compile_pymc_model(built), draws=int(draws), tune=WARM_UP, save_warmup=False, **options)
    az.summary(fit, var_names=model.variables).to_csv("summary.csv")


if __name__ == "__main__":
    name, *options = sys.argv[1:]
    [chosen] = [in_both(define, pd.read_csv("data.csv")) for define in MODELS if define.__name__ == name]
    if "job" in options:
        job(chosen, *options[1:])
    else:
        time_settings(chosen, *options)
