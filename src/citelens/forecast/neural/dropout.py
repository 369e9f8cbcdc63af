"""Dropout whose masks cost nothing to draw on a CPU, where drawing them is much of a small model's step."""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from citelens.forecast.neural.kernels import takes_gpu_path

MASK_SIZE = 2**22


@cache
def _noise(rate: float, dtype: torch.dtype) -> Tensor:
    kept = np.random.default_rng(0).random(2 * MASK_SIZE, np.float32) >= rate
    return torch.from_numpy(kept / np.float32(1 - rate)).to(dtype)


def dropout(x: Tensor, rate: float) -> Tensor:
    """A mask is a slice, at a random place, of one long run of independent draws."""
    if rate == 0:
        return x
    if takes_gpu_path(x):
        return functional.dropout(x, rate)
    if x.numel() > MASK_SIZE:
        return torch.cat([dropout(part, rate) for part in x.flatten().split(MASK_SIZE)]).view(x.shape)
    start = int(torch.randint(MASK_SIZE, ()))
    return x * _noise(rate, x.dtype)[start : start + x.numel()].view(x.shape)
