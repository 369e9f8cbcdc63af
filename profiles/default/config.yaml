# Loaded by Snakemake for every run. The command line beats it.
rerun-incomplete: true
keep-going: true
scheduler: greedy
