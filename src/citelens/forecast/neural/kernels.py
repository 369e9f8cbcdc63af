"""Chooses between the neural encoder's code for a CPU and its code for a GPU.

With the setting `forecast.hardware.attention` at "auto", a tensor's device decides. "jagged" and "dense" name
the GPU's two kinds of attention, and send even a CPU's tensors through the GPU's code, so that it can be
checked without a GPU. A context variable holds the setting, so the layers need not pass it on.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from torch import Tensor

from citelens.config.forecast import Attention

chosen_attention: ContextVar[Attention] = ContextVar("chosen_attention", default="auto")


@contextmanager
def use_attention(attention: Attention) -> Iterator[None]:
    """Apply the setting `forecast.hardware.attention` inside the block."""
    previous = chosen_attention.set(attention)
    try:
        yield
    finally:
        chosen_attention.reset(previous)


def takes_gpu_path(x: Tensor) -> bool:
    """Return whether the tensor goes through the code that is written for a GPU."""
    return not x.is_cpu or chosen_attention.get() != "auto"
