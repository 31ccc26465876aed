executor: slurm
jobs: 100
latency-wait: 60
# Short jobs are submitted eight at a time and run side by side. Heavy fits are never grouped.
group-components:
  preprocess: 8
  resample: 8
  train: 8
  evaluate: 8
