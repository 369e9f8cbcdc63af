"""Chooses how a neural forecaster computes on this machine: the device, the precision and the token budget.

The token budget is the most tokens that go through the encoder at once. A larger batch is split into
micro-batches, so the budget bounds the memory and does not change the batch size.
"""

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

# The default token budget keeps tokens x layers x width within these.
GPU_ACTIVATIONS = 16_384 * 12 * 768
CPU_ACTIVATIONS = 16_384 * 2 * 128
MIN_DEFAULT_TOKENS = 4096
# These are the numbers of two parameters of mallopt(3).
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3


def to_device(values: Any, device: torch.device) -> torch.Tensor:
    """Return a list or an array as a tensor on the device.

    A copy from pinned memory does not wait for the GPU, so the next inputs are prepared while it works.
    """
    tensor = torch.as_tensor(values)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def _tune_cpu_memory() -> None:
    """Limit this process's caches of compiled kernels, and make its allocator hold on to freed memory."""
    # oneDNN compiles a kernel for each shape. Ours seldom recur, so a larger cache only holds memory.
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, "64")
    # glibc would return each step's memory to the system, and the next step would page it in again.
    if platform.libc_ver()[0] == "glibc":
        for parameter in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(parameter, 2**30)


class Budget(NamedTuple):
    """The device, the precision, the token budget and the kind of attention that a job computes with."""

    device: torch.device
    bf16: bool
    tokens: int
    attention: Attention = "auto"

    @classmethod
    def of(cls, hardware: Hardware, model_config: Any) -> "Budget":
        """Choose what the settings leave open, for the model with this Hugging Face config, and log it."""
        device = choose_device(hardware.device)
        if device.type == "cuda":
            name = f"cuda ({torch.cuda.get_device_name()})"
            activations = GPU_ACTIVATIONS
            has_native_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            name = "cpu"
            activations = CPU_ACTIVATIONS
            has_native_bf16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
            _tune_cpu_memory()
        activations_per_token = model_config.num_hidden_layers * model_config.hidden_size
        tokens = hardware.token_budget or max(MIN_DEFAULT_TOKENS, activations // activations_per_token)
        bf16 = has_native_bf16 if hardware.precision == "auto" else hardware.precision == "bf16"
        log.info("device %s, precision %s, token budget %d", name, "bf16" if bf16 else "fp32", tokens)
        return cls(device, bf16, tokens, hardware.attention)

    @contextmanager
    def forward_context(self) -> Iterator[None]:
        """Run the block's forward passes in this precision and with this kind of attention."""
        with self.autocast(), use_attention(self.attention):
            yield

    def autocast(self) -> torch.autocast:
        """Return a context that computes in bf16 if that was chosen, and otherwise changes nothing."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)

    def split(self, sizes: Sequence[int]) -> Iterator[slice]:
        """Split items with these numbers of tokens into consecutive micro-batches that fit the budget.

        An item that exceeds the budget is a micro-batch by itself.
        """
        start = used = 0
        for index, size in enumerate(sizes):
            if used + size > self.tokens and index > start:
                yield slice(start, index)
                start, used = index, 0
            used += size
        yield slice(start, len(sizes))
