# Loaded by Snakemake for every run. The command line beats it.
rerun-incomplete: true
keep-going: true
nolock: true # the workflow has a lock of its own, which a killed run does not leave behind
scheduler: greedy
