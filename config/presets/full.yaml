# The published settings, for a GPU. They are the defaults, but for the Longformer's own weights.
forecast:
  overrides:
    longformer: {checkpoint: allenai/longformer-base-4096}
