"""Clocks, and what the hardware is and can do."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import torch

from isogloss.models.device import Hardware
from isogloss.models.packed import PackedLinear, has_packed_kernels

Result = TypeVar("Result")
# Rows, inputs and outputs: the shapes of small and large encoders, and a square.
PEAK_SHAPES = [(1024, 384, 1536), (1024, 768, 3072), (2048, 2048, 2048)]
CUDA_PEAK_SHAPES = [(32_768, 768, 3072), (8192, 8192, 8192)]
PEAK_TRIES = 8


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """The result, and the seconds on the wall clock."""
    started = time.perf_counter()
    result = work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return result, time.perf_counter() - started


def describe_hardware(hardware: Hardware) -> dict[str, Any]:
    on_gpu = hardware.device.type == "cuda"
    return {
        "device": torch.cuda.get_device_name(hardware.device) if on_gpu else f"CPU, {torch.get_num_threads()} threads",
        "precision": "bf16" if hardware.dtype == torch.bfloat16 else "fp32",
    }


@torch.inference_mode()
def matmul_peak(hardware: Hardware) -> float:
    """The most operations a second that any one matrix product reaches, in this precision."""
    best = 0.0
    for rows, inputs, outputs in CUDA_PEAK_SHAPES if hardware.device.type == "cuda" else PEAK_SHAPES:
        linear = torch.nn.Linear(inputs, outputs, device=hardware.device, dtype=hardware.dtype)
        values = torch.randn(rows, inputs, device=hardware.device, dtype=hardware.dtype)
        for layer in [linear, *([PackedLinear(linear.weight, linear.bias)] if has_packed_kernels(hardware) else [])]:
            seconds = min(timed(partial(layer, values))[1] for _ in range(PEAK_TRIES))
            best = max(best, 2 * rows * inputs * outputs / seconds)
    return best
