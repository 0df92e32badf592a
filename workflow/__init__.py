"""The Snakemake side of bayesfig."""
