"""Run the reranker's trained network with NumPy, so that answering a question never imports torch.

The network is a small multilayer perceptron that gives one score to each candidate paper of a query.
`network_training` defines the same network as a torch module, and trains it.
"""

from collections.abc import Sequence

import numpy as np

UNTRAINED_SCALE = 10  # It undoes the division by which the retrieval score became the first feature.


def forward(layers: Sequence[np.ndarray], features: np.ndarray) -> np.ndarray:
    """Return the [query, candidate] scores for [query, candidate, feature] features.

    `layers` holds the features' mean and scale, then a weight and a bias for each dense layer. It is empty
    if the corpus had nothing to train on, and then the first feature, the retrieval score, decides alone.
    """
    if not len(layers):
        return UNTRAINED_SCALE * features[..., 0].astype("float32")
    mean, scale, *parameters = layers
    *hidden_layers, (output_weight, output_bias) = zip(parameters[::2], parameters[1::2], strict=True)
    values = (features - mean) * scale
    values[np.isnan(values)] = 0  # A missing feature counts as the mean.
    for weight, bias in hidden_layers:
        values = (values @ weight + bias).clip(0)
    return (values @ output_weight + output_bias)[..., 0]
