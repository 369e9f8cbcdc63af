"""Questions to a finished run. Nothing here loads torch, transformers or scikit-learn."""
