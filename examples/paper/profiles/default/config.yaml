cores: all
# Jobs are handed to warm worker processes, so they need no Snakemake of their own.
force-use-threads: true
scheduler: greedy
# Weighing every ready job at each step would take time that grows as the square of their number.
scheduler-subsample: 100
keep-going: true
rerun-incomplete: true
# bayesfig takes a lock that a killed build cannot leave behind.
nolock: true
