"""Time the peers on the regression that regressions.py has exported to this folder. Runs in the peers' environment."""

import json
import sys
from functools import partial
from pathlib import Path

import in_pymc
import in_stan
import numpy as np
from samplers import Model, Stan, time_settings


def variables_of(model: dict) -> list[str]:
    """Return the names that in_pymc.py gives the parameters, in bayesfig's order."""
    names = [f"b{index}" for index, predictor in enumerate(model["predictors"]) if predictor["coefficients"]]
    if model["thresholds"]:
        names.append("thresholds")
    names += model["auxiliary"]
    terms = [term for predictor in model["predictors"] for term in predictor["pooled"]]
    for term in terms:
        names += [f"{part}{term['label']}" for part in ["sd", "slope_sd", "cor"][: len(term["scalars"])]]
    for term in terms:
        names += [f"{part}{term['label']}" for part in "uv"[: len(term["vectors"])]]
    return names


def exported(with_stan: bool) -> Model:
    model = json.loads(Path("model.json").read_text())
    data = dict(np.load("model.npz"))
    has_groups = any(predictor["pooled"] for predictor in model["predictors"])
    stan = None
    if with_stan:  # Its program takes at most two pooled terms.
        stan = Stan(Path(__file__).with_suffix(".stan").read_text(), in_stan.data_of(model, data), in_stan.VARIABLES)
    return Model(partial(in_pymc.define, model, data), variables_of(model), stan, has_groups)


if __name__ == "__main__":
    time_settings(exported(with_stan="nutpie" not in sys.argv), *sys.argv[1:])
