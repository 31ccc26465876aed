"""From a study file to the jobs that Snakemake runs. Quick to import: no NumPy."""
