"""GPUs that exist only in torch's answers. No kernel runs on them."""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import torch

# Names, compute capabilities and free gibibytes.
V100, T4, A10, FUTURE = ("V100", (7, 0), 16), ("T4", (7, 5), 4), ("A10", (8, 6), 22), ("Z1", (15, 0), 99)
BUILT_FOR = ["sm_75", "sm_80", "sm_90a", "sm_120"]


@contextmanager
def pretended(*gpus, built_for=BUILT_FOR):
    def of(device):
        return gpus[device.index if isinstance(device, torch.device) else device]

    answers = {
        "is_available": lambda: bool(gpus),
        "device_count": lambda: len(gpus),
        "get_arch_list": lambda: built_for,
        "get_device_name": lambda device: of(device)[0],
        "get_device_capability": lambda device: of(device)[1],
        "mem_get_info": lambda device: (of(device)[2] * 2**30, 0),
        "set_device": lambda device: None,
    }
    with ExitStack() as stack:
        for name, answer in answers.items():
            stack.enter_context(patch.object(torch.cuda, name, answer))
        yield
