"""Generate the synthetic papers on which the demo and the tests run."""
