"""Run the reranker's trained network with NumPy, so that answering a question never imports torch.

The network is a small multilayer perceptron that gives one score to each candidate paper of a query. Its
second layer also reads an attention-weighted mean over the candidates, so each is judged against the best.
`network_training` defines the same network as a torch module, and trains it.
"""

from collections.abc import Sequence

import numpy as np

UNTRAINED_SCALE = 10  # It undoes the division by which the retrieval score became the first feature.


def forward(layers: Sequence[np.ndarray], features: np.ndarray) -> np.ndarray:
    """Return the [query, candidate] scores for [query, candidate, feature] features.

    `layers` holds the features' mean and scale, a weight and a bias for each dense layer, and then the two
    weights of the attention pooling, which a network of the first release lacks. It is empty if the corpus
    had nothing to train on, and then the first feature, the retrieval score, decides alone.
    """
    if not len(layers):
        return UNTRAINED_SCALE * features[..., 0].astype("float32")
    mean, scale, weight_1, bias_1, weight_2, bias_2, output_weight, output_bias, *pooling = layers
    values = (features - mean) * scale
    values[np.isnan(values)] = 0  # A missing feature counts as the mean.
    hidden = (values @ weight_1 + bias_1).clip(0)
    values = hidden @ weight_2 + bias_2
    if pooling:
        attention_weight, pooled_weight = pooling
        logits = hidden @ attention_weight
        odds = np.exp(logits - logits.max(1, keepdims=True))
        values += (odds / odds.sum(1, keepdims=True))[:, None] @ hidden @ pooled_weight
    return (values.clip(0) @ output_weight + output_bias)[..., 0]
