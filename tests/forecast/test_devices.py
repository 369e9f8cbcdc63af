"""Checks the choice of a device, and the advice that is given when a GPU cannot be used."""

import logging
from types import SimpleNamespace

import pytest
import torch

from citelens.config.forecast import Hardware
from citelens.errors import CitelensError
from citelens.forecast.neural.budget import Budget
from citelens.io.progress import log
from citelens.workflow.script_inputs import forecast_config

MODEL = SimpleNamespace(num_hidden_layers=12, hidden_size=768)
# What torch raises, and the advice that must follow. None stands for a build without CUDA.
FAILURES = [
    (None, "built without CUDA. Install a CUDA build"),
    ("The NVIDIA driver on your system is too old (found version 12020).", "too old.*Update the driver"),
    ("CUDA error: no kernel image is available for execution on the device\nMore", "no kernels for the V100"),
    ("No CUDA GPUs are available", "No CUDA GPUs are available.*CUDA_VISIBLE_DEVICES"),
]


def job_hardware(gpus, **settings):
    config = {"corpora": {"demo": {"synthetic": {}}}, "forecast": {"hardware": settings}}
    return forecast_config(SimpleNamespace(config=config, resources={"gpu": gpus})).hardware


@pytest.fixture
def logged(monkeypatch, caplog):
    monkeypatch.setattr(log, "handlers", [caplog.handler])
    monkeypatch.setattr(log, "propagate", False)
    caplog.set_level(logging.INFO, log.name)
    return caplog


@pytest.fixture(params=FAILURES, ids=["no CUDA", "old driver", "no kernels", "no card"])
def advice(request, monkeypatch):
    """Make torch's GPU fail in one way."""
    error, expected = request.param

    def fail(*_, **__):
        raise RuntimeError(error)

    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: error is not None)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "V100")
    monkeypatch.setattr(torch, "ones", fail)
    return expected


def test_a_job_that_holds_an_unusable_gpu_stops_with_the_cause(advice):
    with pytest.raises(CitelensError, match=f"{advice}.*forecast.hardware.device to 'cpu'"):
        Budget.of(job_hardware(gpus=1), MODEL)


def test_work_that_needs_no_gpu_runs_on_the_cpu(advice):
    for hardware in (Hardware(), job_hardware(gpus=0), job_hardware(gpus=1, device="cpu")):
        assert Budget.of(hardware, MODEL).device.type == "cpu"


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_the_cpu_and_its_precision_are_logged(logged, precision):
    Budget.of(Hardware(device="cpu", precision=precision), MODEL)
    assert logged.messages == [f"device cpu, precision {precision}, token budget 4096"]


def test_a_usable_gpu_is_taken_and_logged(logged, monkeypatch):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda *_, **__: torch.tensor(1))
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "T4")
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: including_emulation)
    assert Budget.of(job_hardware(gpus=1), MODEL).device.type == "cuda"
    assert logged.messages == ["device cuda (T4), precision fp32, token budget 16384"]
