"""An exported regression as the data of regression.stan."""

import numpy as np

FAMILIES = ["gaussian", "student_t", "lognormal", "gamma", "weibull", "beta", "bernoulli", "probit", "binomial"]
FAMILIES += ["beta_binomial", "poisson", "negative_binomial", "ordinal", "categorical"]
PRIORS = ["half_student_t", "gamma", "inverse_gamma", "lognormal"]
VARIABLES = ["b", "c", "thresholds", "scales", "chance", "sd1", "slope_sd", "cor", "sd2", "u1", "v1", "u2"]


def _arguments(model, names):
    """Return the two arguments of each of these parameters' priors, as (parameter, argument)."""
    return np.reshape([model["priors"][name][1:] for name in names], (-1, 2))


def _pooled(model, data):
    """Return what describes the first formula's smooth or group terms, of which there are at most two."""
    rows = len(data["y"])
    found = {"J": [0, 0], "slopes": 0, "smooth": 0, "lkj": 1, "sd_priors": np.ones((3, 2))}
    found |= {"g": np.ones((2, rows), int), "x": np.zeros(rows), "Z": np.zeros((rows, 0))}
    for index, term in enumerate(model["predictors"][0]["pooled"]):
        columns = data[f"Z{term['label']}"]
        found["J"][index] = term["levels"]
        found["sd_priors"][2 * index] = _arguments(model, term["scalars"][:1])
        if f"members{term['label']}" in data:
            found["g"][index] += data[f"members{term['label']}"]
        else:
            found |= {"smooth": 1, "Z": columns}
        if len(term["vectors"]) == 2:
            found |= {"slopes": 1, "x": columns[:, 1], "lkj": model["priors"][term["scalars"][2]][1]}
            found["sd_priors"][1] = _arguments(model, term["scalars"][1:2])
    return found


def data_of(model, data):
    """Return all of the program's data but `centred`."""
    family = model["family"]
    part = family.removeprefix("zero_inflated_").removeprefix("hurdle_")
    is_other = data.get("censored", 0 * data["y"]) != 0
    if part != family:
        is_other = data["y"] == 0
    data = {name: values[np.argsort(is_other, kind="stable")] for name, values in data.items()}
    count = int((~is_other).sum())
    first, *others = model["predictors"]
    second = others[0]["coefficients"] if others else []
    scales = [name for name in model["auxiliary"] if name not in ("zi", "hu")]
    y, size = data["y"][:count], data["size"][:count]
    return _pooled(model, data) | {
        "family": FAMILIES.index("probit" if model["link"] == "probit" else part) + 1,
        "zeros": family.startswith("hurdle_") + 2 * family.startswith("zero_inflated_"),
        "N": count,
        "N0": len(is_other) - count,
        "K": len(first["coefficients"]),
        "L": len(second),
        "T": len(model["thresholds"]),
        "S": len(scales),
        "C": len(model["auxiliary"]) - len(scales),
        "has_offset": int(data["offset"].any()),
        "y": y,
        "y0": data["y"][count:],
        "counts": y.astype(int),
        "trials": size.astype(int),
        "se": size,
        "weights": data.get("weights", size),
        "all_X": data["X0"],
        "all_W": data.get("X1", np.zeros((len(is_other), 0))),
        "exposure": data["offset"],
        "b_prior": _arguments(model, first["coefficients"]).T,
        "c_prior": _arguments(model, second).T,
        "threshold_prior": [*_arguments(model, model["thresholds"]), [0, 1]][0],
        "scale_kinds": [PRIORS.index(model["priors"][name][0]) + 1 for name in scales],
        "scale_priors": _arguments(model, scales),
    }
