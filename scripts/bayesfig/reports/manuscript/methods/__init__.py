"""A model's methods, after Kruschke (2021), "Bayesian Analysis Reporting Guidelines".

Every sentence is made from what a job recorded or the config declares. None judges a prior or a check.
"""
