executor: slurm
jobs: 100
local-cores: 2
# sacct needs accounting, and misses some cancellations.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
# Each retry doubles the memory and the run time.
retries: 2
latency-wait: 60
force-use-threads: true
scheduler: greedy
keep-going: true
rerun-incomplete: true
default-resources:
  mem_mb: 1000
  runtime: 10
  # slurm_account: my_account
  # slurm_partition: short
