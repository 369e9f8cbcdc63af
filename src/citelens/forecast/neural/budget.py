"""What the hardware allows: the device, the precision, and how many tokens go through at once."""

import ctypes
import os
import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch

from citelens.config.forecast import Attention, Hardware
from citelens.forecast.neural.devices import choose_device
from citelens.forecast.neural.kernels import use_attention
from citelens.io.progress import log

GPU_ACTIVATIONS = 16_384 * 12 * 768  # tokens x layers x width
CPU_ACTIVATIONS = 16_384 * 2 * 128
MIN_TOKENS = 4096
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # of mallopt(3)


def to_device(values: Any, device: torch.device) -> torch.Tensor:
    """From pinned memory, a copy does not wait for the GPU, so the next inputs are made while it works."""
    tensor = torch.as_tensor(values)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def _reuse_memory() -> None:
    # oneDNN keeps a kernel per shape. Packed shapes seldom recur, so a larger cache only holds memory.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "64")
    if platform.libc_ver()[0] == "glibc":  # which would return each step's memory, and fault it in again
        for option in (_TRIM_THRESHOLD, _MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 2**30)


class Budget(NamedTuple):
    device: torch.device
    bf16: bool
    tokens: int
    attention: Attention = "auto"

    @classmethod
    def of(cls, hardware: Hardware, model_config: Any) -> "Budget":
        """Choose the device, the precision and the token budget, and log them."""
        device = choose_device(hardware.device)
        if device.type == "cuda":
            name, room = f"cuda ({torch.cuda.get_device_name()})", GPU_ACTIVATIONS
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            name, room = "cpu", CPU_ACTIVATIONS
            native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
            _reuse_memory()
        tokens = max(MIN_TOKENS, room // (model_config.num_hidden_layers * model_config.hidden_size))
        bf16 = native if hardware.precision == "auto" else hardware.precision == "bf16"
        budget = cls(device, bf16, hardware.token_budget or tokens, hardware.attention)
        log.info("device %s, precision %s, token budget %d", name, "bf16" if bf16 else "fp32", budget.tokens)
        return budget

    @contextmanager
    def arithmetic(self) -> Iterator[None]:
        """Run the block's forward passes in this precision and with this kind of attention."""
        with self.autocast(), use_attention(self.attention):
            yield

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)

    def split(self, costs: Sequence[int]) -> Iterator[slice]:
        """Consecutive parts that each fit the budget. An item beyond it stands alone."""
        start = used = 0
        for index, cost in enumerate(costs):
            if used + cost > self.tokens and index > start:
                yield slice(start, index)
                start, used = index, 0
            used += cost
        yield slice(start, len(costs))
