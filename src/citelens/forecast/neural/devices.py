"""Chooses the device for a neural forecaster, and explains why torch cannot use a GPU if it cannot."""

import warnings

import torch

from citelens.errors import CitelensError
from citelens.io.progress import log

_INSTALL_URL = "https://pytorch.org/get-started/locally/"


def choose_device(wanted: str) -> torch.device:
    """Return the device for `auto`, `cpu` or `cuda`. Only `auto` falls back to the CPU."""
    if wanted == "cpu":
        return torch.device("cpu")
    problem = gpu_problem()
    if problem is None:
        return torch.device("cuda")
    if wanted == "cuda":
        raise CitelensError(
            f"This job was given a GPU, but torch cannot use it. {problem} "
            "To run on the CPU instead, set forecast.hardware.device to 'cpu'."
        )
    log.debug("No GPU is used. %s", problem)
    return torch.device("cpu")


def gpu_problem() -> str | None:
    """Return the cause and the next step if torch cannot compute on a GPU, and None if it can."""
    if not torch.backends.cuda.is_built():
        return f"torch {torch.__version__} was built without CUDA. Install a CUDA build from {_INSTALL_URL}."
    try:
        _run_a_kernel()
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        message = str(error)
        build = f"torch {torch.__version__} (CUDA {torch.version.cuda})"
        if "too old" in message or "driver version is insufficient" in message:
            return (
                f"The NVIDIA driver is too old for {build}. "
                f"Update the driver, or install a build for an older CUDA from {_INSTALL_URL}."
            )
        if "no kernel image" in message:
            return (
                f"The installed {build} has no kernels for the {torch.cuda.get_device_name()}. "
                f"Install a build that supports this card from {_INSTALL_URL}."
            )
        first_line = message.strip().partition("\n")[0].rstrip(".")
        return (
            f"CUDA does not start ({first_line}). "
            "Check that `nvidia-smi` lists a free card here, and that CUDA_VISIBLE_DEVICES names it."
        )
    return None


def _run_a_kernel() -> None:
    """Compute something on the GPU, which raises torch's error if that fails.

    `torch.cuda.is_available` hides the driver's error, and is true for a card without kernels.
    """
    with warnings.catch_warnings(action="ignore"):
        torch.ones(1, device="cuda").item()
