"""The reranker's network is trained with torch and run with NumPy, and the two must agree."""

import numpy as np
import pytest
import torch

from citelens.similarity.learned.network import forward
from citelens.similarity.learned.network_training import RerankerNetwork


@pytest.mark.parametrize("missing_share", [0, 0.2])
def test_the_numpy_forward_pass_matches_the_torch_module(missing_share):
    random = np.random.default_rng(0)
    network = RerankerNetwork(random.normal(size=9), random.random(9), random)
    with torch.no_grad():
        for layer in network.layers:  # Biases start at zero, where a pass that ignored them would agree.
            layer.bias += torch.from_numpy(random.normal(size=len(layer.bias)))
        for weight in (network.attention_weight, network.pooled_weight):  # So do these.
            weight += torch.from_numpy(random.normal(0, 0.2, weight.shape))
    features = random.normal(size=(5, 40, 9)).astype(np.float16)
    features[random.random(features.shape) < missing_share] = np.nan

    expected = network(torch.from_numpy(features).float(), torch.zeros(40))[0].detach().numpy()
    assert expected.std() > 0.05
    np.testing.assert_allclose(forward(network.to_arrays(), features), expected, atol=1e-5)
