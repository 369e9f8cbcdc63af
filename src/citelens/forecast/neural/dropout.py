"""Dropout for the neural forecasters, with masks that cost nothing to draw on a CPU.

Drawing masks is much of a small model's training step there. So one long mask is drawn once, and each call
uses a slice of it that starts at a random position. A GPU uses torch's dropout.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from citelens.forecast.neural.kernels import takes_gpu_path

MAX_SLICE = 2**22  # elements; the long mask has twice as many


@cache
def _long_mask(p: float, dtype: torch.dtype) -> Tensor:
    """Return independent draws that are 0 with probability `p`, and otherwise 1 / (1 - p)."""
    survives = np.random.default_rng(0).random(2 * MAX_SLICE, np.float32) >= p
    return torch.from_numpy(survives / np.float32(1 - p)).to(dtype)


def dropout(x: Tensor, p: float) -> Tensor:
    """Zero each element with probability `p`, and scale the others up. torch's seed decides the mask."""
    if p == 0:
        return x
    if takes_gpu_path(x):
        return functional.dropout(x, p)
    if x.numel() > MAX_SLICE:
        return torch.cat([dropout(part, p) for part in x.flatten().split(MAX_SLICE)]).view(x.shape)
    start = int(torch.randint(MAX_SLICE, ()))
    return x * _long_mask(p, x.dtype)[start : start + x.numel()].view(x.shape)
