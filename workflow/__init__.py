"""The Snakemake side of bayesfig. It runs in Snakemake's own process, so it imports nothing heavy."""

from pathlib import Path

SNAKEFILE = str(Path(__file__).with_name("Snakefile"))
