"""Causal graphs, and what adjusting for a variable does to a slope."""
