"""Questions to a finished run. Only a model with an encoder loads torch."""
