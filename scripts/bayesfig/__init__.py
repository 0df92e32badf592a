"""From a config file to Bayesian posteriors and figures fit to print."""
