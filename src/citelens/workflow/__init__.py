"""Connect the package to Snakemake: launch a run, plan its jobs, and guard its results folder."""
