"""The reranker's network. One forward pass serves torch, which trains it, and NumPy, which answers."""

from collections.abc import Sequence
from typing import Any

WIDTHS = (64, 32, 1)


def forward(layers: Sequence[Any], features: Any) -> Any:
    """`layers` are the features' mean and scale, then a weight and a bias for each of WIDTHS.

    With none, as for a corpus that has no enumerations, the first feature decides.
    """
    if not len(layers):
        return 10 * features[..., 0].astype("float32")
    values = (features - layers[0]) * layers[1]
    values[values != values] = 0  # a missing feature, which is NaN, counts as the mean
    for index in range(2, len(layers), 2):
        values = values @ layers[index] + layers[index + 1]
        if index + 2 < len(layers):
            values = values.clip(0)
    return values[..., 0]
