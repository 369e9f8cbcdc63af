"""Answer questions from the results of a finished workflow run.

`lens.Lens` is the entry point, and `results_store` opens the saved files. Torch is loaded only to run or
export a fine-tuned encoder.
"""
