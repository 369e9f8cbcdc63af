"""What connects the package to Snakemake."""
