"""data.csv to a summary and three figures with Bambi, nutpie and ArviZ. Runs in the peers' environment."""

import sys

import arviz as az
import bambi as bmb
import pandas as pd

FAMILIES = {"student_t": "t", "negative_binomial": "negativebinomial"}


def main(formula, family, draws):
    model = bmb.Model(formula, pd.read_csv("data.csv"), family=FAMILIES.get(family, family))
    fit = model.fit(
        draws=int(draws), tune=400, chains=4, cores=2, inference_method="nutpie", random_seed=1, progressbar=False
    )
    az.summary(fit).to_csv("summary.csv")
    scalars = [name for name, values in fit["posterior"].data_vars.items() if values.ndim == 2][:8]
    az.plot_dist(fit, var_names=scalars).savefig("posterior.png", dpi=150)
    az.plot_trace(fit, var_names=scalars).savefig("trace.png", dpi=150)
    thinned = fit.isel(draw=slice(10))
    model.predict(thinned, kind="response")
    check = az.plot_ppc_pava(thinned) if family == "bernoulli" else az.plot_ppc_dist(thinned, num_samples=40)
    check.savefig("predictive.png", dpi=150)


if __name__ == "__main__":
    main(*sys.argv[1:])
