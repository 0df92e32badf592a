"""Generalised linear models with smooths and group intercepts."""
