"""Where a model runs, and in which precision."""

from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype

    def autocast(self) -> torch.autocast:
        """Mixed precision, for code that keeps its weights in fp32."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)


def has_native_bf16(device: torch.device) -> bool:
    # Emulated bf16 is slower than fp32, so only real instructions count.
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def choose_hardware(precision: str = "auto", gpu: int = 0) -> Hardware:
    """CUDA device number `gpu` where there is one, else the CPU. `precision` is auto, bf16 or fp32."""
    device = torch.device("cuda", gpu) if torch.cuda.is_available() else torch.device("cpu")
    reduced = precision == "bf16" or (precision == "auto" and has_native_bf16(device))
    return Hardware(device, torch.bfloat16 if reduced else torch.float32)
