"""An exported regression as a PyMC model, which nutpie and NumPyro both sample."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt

PRIORS = {
    "normal": pm.Normal,
    "half_student_t": lambda name, nu, sigma: pm.HalfStudentT(name, nu=nu, sigma=sigma),
    "gamma": pm.Gamma,
    "inverse_gamma": pm.InverseGamma,
    "lognormal": pm.LogNormal,
    "beta": pm.Beta,
    # Of two columns, LKJ makes the correlation a beta between -1 and 1.
    "lkj": lambda name, eta: pm.Deterministic(name, 2 * pm.Beta(f"half_{name}", eta, eta) - 1),
}
INVERSE_LINKS = {"sigma": pt.exp, "zi": pt.sigmoid, "hu": pt.sigmoid}
FAMILIES = {
    "gaussian": lambda eta, other: pm.Normal.dist(eta, other.get("sigma", other["size"])),
    "student_t": lambda eta, other: pm.StudentT.dist(other["nu"], mu=eta, sigma=other["sigma"]),
    "lognormal": lambda eta, other: pm.LogNormal.dist(eta, other["sigma"]),
    "gamma": lambda eta, other: pm.Gamma.dist(other["shape"], other["shape"] * pt.exp(-eta)),
    "beta": lambda eta, other: pm.Beta.dist(mu=pt.sigmoid(eta), nu=other["phi"]),
    "bernoulli": lambda eta, other: pm.Bernoulli.dist(logit_p=eta),
    "binomial": lambda eta, other: pm.Binomial.dist(other["size"].astype(int), logit_p=eta),
    "beta_binomial": lambda eta, other: pm.BetaBinomial.dist(
        n=other["size"].astype(int), alpha=other["phi"] * pt.sigmoid(eta), beta=other["phi"] * pt.sigmoid(-eta)
    ),
    "poisson": lambda eta, other: pm.Poisson.dist(pt.exp(eta)),
    "negative_binomial": lambda eta, other: pm.NegativeBinomial.dist(pt.exp(eta), other["phi"]),
    "ordinal": lambda eta, other: pm.OrderedLogistic.dist(eta, other["thresholds"]),
    "categorical": lambda eta, other: pm.Categorical.dist(logit_p=pt.stack([0 * eta, eta, other["eta[3]"]], axis=1)),
}


def _scalar(name, prior):
    return PRIORS[prior[0]](name, *prior[1:])


def _pooled(term, priors, data, centred):
    """Return a smooth, or each row's group effects: an intercept, and perhaps a correlated slope."""
    label, count = term["label"], term["levels"]
    sd, *more = [
        _scalar(f"{part}{label}", priors[name])
        for part, name in zip(["sd", "slope_sd", "cor"], term["scalars"], strict=False)
    ]
    if centred:
        u = pm.Normal(f"u{label}", 0, sd, shape=count)
    else:
        u = pm.Deterministic(f"u{label}", sd * pm.Normal(f"z{label}", shape=count))
    columns, members = data[f"Z{label}"], data.get(f"members{label}")
    if members is None:
        return pt.dot(columns, u)
    if not more:
        return u[members]
    slope_sd, cor = more
    mean, rest = cor * slope_sd / sd * u, slope_sd * pt.sqrt(1 - cor**2)
    if centred:
        v = pm.Normal(f"v{label}", mean, rest)
    else:
        v = pm.Deterministic(f"v{label}", mean + rest * pm.Normal(f"w{label}", shape=count))
    return u[members] + v[members] * columns[:, 1]


def _rows(values, rows):
    """Return a parameter at some rows, whether it has a value for each or one for all."""
    return values[rows] if values.ndim else values


def _log_likelihoods(family, link, eta, other, y, censored):
    """Return each row's log likelihood, or only their sum where no case has weights."""
    if family.startswith(("zero_inflated_", "hurdle_")):
        return _with_zeros(family, eta, other, y)
    if family == "weibull":  # pm.Censored rounds the chance of a long survival to zero.
        log_hazard = other["shape"] * (np.log(y) - eta)
        return (censored == 0) * (pt.log(other["shape"]) + log_hazard) - pt.exp(log_hazard)
    if link == "probit":
        return pm.logcdf(pm.Normal.dist(), (2 * y - 1) * eta)
    if censored.any():  # a lognormal
        z = (np.log(y) - eta) / other["sigma"]
        seen = z[censored == 0]
        return pt.sum(-(seen**2) / 2 - pt.log(other["sigma"])) + pm.logcdf(pm.Normal.dist(), -z[censored != 0]).sum()
    distribution = FAMILIES[family](eta, other)
    return pm.logp(distribution, y.astype(distribution.dtype))


def _with_zeros(family, eta, other, y):
    """The zeros and the other rows are taken apart, so that neither pays for the other's formula."""
    part = family.removeprefix("zero_inflated_").removeprefix("hurdle_")
    chance = other.get("zi", other.get("hu"))
    zeros, rest = np.flatnonzero(y == 0), np.flatnonzero(y > 0)

    def log_density(rows, values):
        distribution = FAMILIES[part](eta[rows], other)
        return pm.logp(distribution, values.astype(distribution.dtype))

    def log_zero(rows):
        if part == "poisson":
            return -pt.exp(eta[rows])
        return -other["phi"] * pt.log1p(pt.exp(eta[rows]) / other["phi"])

    of_rest = log_density(rest, y[rest]) + pt.log1p(-_rows(chance, rest))
    at_zeros = _rows(chance, zeros) * np.ones(len(zeros))
    if family.startswith("zero_inflated_"):
        at_zeros += (1 - at_zeros) * pt.exp(log_zero(zeros))
    elif part in ("poisson", "negative_binomial"):
        of_rest -= pt.log1mexp(log_zero(rest))
    return of_rest.sum() + pt.log(at_zeros).sum()


def define(model, data, centred):
    """Add the model's variables to the PyMC model whose block this is called in."""
    priors = model["priors"]
    other = {name: _scalar(name, priors[name]) for name in model["auxiliary"]} | {"size": data["size"]}
    for index, predictor in enumerate(model["predictors"]):
        means, sds = np.transpose([priors[name][1:] for name in predictor["coefficients"]])
        eta = pt.dot(data[f"X{index}"], pm.Normal(f"b{index}", means, sds))
        for term in predictor["pooled"]:
            eta += _pooled(term, priors, data, centred)
        other[predictor["parameter"]] = INVERSE_LINKS.get(predictor["parameter"], lambda same: same)(eta)
    if names := model["thresholds"]:
        ordered = {"transform": pm.distributions.transforms.ordered, "initval": np.linspace(-1, 1, len(names))}
        other["thresholds"] = pm.Normal("thresholds", *priors[names[0]][1:], shape=len(names), **ordered)
    eta = other[""] + data["offset"] if data["offset"].any() else other[""]
    censored = data.get("censored", np.zeros(1))
    log_likelihoods = _log_likelihoods(model["family"], model["link"], eta, other, data["y"], censored)
    pm.Potential("y", data.get("weights", 1) * log_likelihoods)
