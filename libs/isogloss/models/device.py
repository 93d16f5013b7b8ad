"""Where a model runs, and in which precision."""

import logging
import os
import subprocess
import warnings
from dataclasses import dataclass
from functools import cache

import torch

from isogloss.errors import UserError

# The last CUDA whose builds of torch serve Maxwell, Pascal and Volta, and drivers before 580.
OLDER_BUILD = "pip install --force-reinstall torch=={} --index-url https://download.pytorch.org/whl/cu126"
FIRST_WITH_BF16 = 8


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype

    def autocast(self) -> torch.autocast:
        """Mixed precision, for code that keeps its weights in fp32."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def in_words(self) -> str:
        kind = self.device.type
        name = torch.cuda.get_device_name(self.device) if kind == "cuda" else {"cpu": "the CPU", "mps": "MPS"}[kind]
        return f"{name} in {'bf16' if self.dtype == torch.bfloat16 else 'fp32'}"


def has_native_bf16(device: torch.device) -> bool:
    # Emulated bf16 is slower than fp32, so only real instructions count.
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= FIRST_WITH_BF16
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def choose_hardware(precision: str = "auto", gpu: int = 0, device: str = "auto") -> Hardware:
    """`precision` and `device` are as in the settings. `gpu` counts among the CUDA devices that this torch can use."""
    chosen = _device(device, gpu)
    reduced = precision == "bf16" or (precision == "auto" and has_native_bf16(chosen))
    return Hardware(chosen, torch.bfloat16 if reduced else torch.float32)


def usable_gpus() -> list[int]:
    return [gpu for gpu in _visible_gpus() if _has_kernels(gpu)]


def gpu_trouble() -> str | None:
    """Why a GPU of this machine cannot be used, and the mend."""
    version = torch.__version__.partition("+")[0]
    if visible := _visible_gpus():
        if (gpu := next((gpu for gpu in visible if not _has_kernels(gpu)), None)) is None:
            return None
        major, minor = torch.cuda.get_device_capability(gpu)
        is_older = 10 * major + minor < min(_built_for("sm") + _built_for("compute"))
        mend = f"Install one that has: {OLDER_BUILD.format(version)}" if is_older else "Install one for a newer CUDA."
        return f"This torch has no kernels for the {torch.cuda.get_device_name(gpu)} (sm_{major}{minor}). {mend}"
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not (found := _told_by_driver()):
        return None
    name, driver = found
    if torch.version.cuda is None:
        mend = f"Install the CUDA build: pip install --force-reinstall torch=={version}"
        return f"This torch is built for the CPU alone, and cannot use the {name}. {mend}"
    return (
        f"This torch, built for CUDA {torch.version.cuda}, cannot use the {name} with driver {driver}. "
        f"Update the driver, or install a build for an older one: {OLDER_BUILD.format(version)}"
    )


def _device(wanted: str, gpu: int) -> torch.device:
    if wanted == "mps" and not torch.backends.mps.is_available():
        raise UserError("runtime.device is mps, and this torch finds no Apple GPU. Set it to auto.")
    if wanted in ("cpu", "mps"):
        return torch.device(wanted)
    if usable := usable_gpus():
        if gpu >= len(usable):
            raise UserError(
                f"GPU {gpu} is asked for, and torch can use {len(usable)}. Lower runtime.training_processes."
            )
        return torch.device("cuda", usable[gpu])
    if wanted == "cuda":
        raise UserError(gpu_trouble() or "runtime.device is cuda, and no GPU is visible. Set it to auto.")
    _warn_once()
    return torch.device("cpu")


@cache
def _warn_once() -> None:
    if trouble := gpu_trouble():
        logging.getLogger("isogloss").warning("Models run on the CPU. %s", trouble)


def _visible_gpus() -> range:
    # torch's own warning on an old driver names no mend.
    with warnings.catch_warnings(action="ignore"):
        return range(torch.cuda.device_count() if torch.cuda.is_available() else 0)


def _built_for(kind: str) -> list[int]:
    names = (name.partition("_") for name in torch.cuda.get_arch_list())
    return [int(number.rstrip("af")) for own, _, number in names if own == kind]


def _has_kernels(gpu: int) -> bool:
    """torch calls a GPU available even if its first kernel would fail. ROCm's builds list no such numbers."""
    binaries, portable = _built_for("sm"), _built_for("compute")
    major, minor = torch.cuda.get_device_capability(gpu)
    own = 10 * major + minor
    # A binary serves later GPUs of its own generation. Portable code is compiled for any later one.
    fits = any(10 * major <= built <= own for built in binaries) or any(built <= own for built in portable)
    return fits or not (binaries or portable)


def _told_by_driver() -> tuple[str, str] | None:
    """The first GPU's name, and the driver's version."""
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        lines = subprocess.run(query, capture_output=True, text=True, check=True, timeout=30).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        return None
    name, _, driver = lines[0].rpartition(", ") if lines else ("", "", "")
    return (name, driver) if name else None
