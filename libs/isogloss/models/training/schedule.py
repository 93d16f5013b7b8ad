"""The learning-rate schedule for tuning a model: a linear warm-up, then a linear decay."""

from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler
from transformers import get_linear_schedule_with_warmup

WARMUP_SHARE = 0.1


def linear_schedule(optimizer: Optimizer, steps: int, steps_done: int = 0) -> LRScheduler:
    """The optimizer's rates are the peaks. One that is restored from a checkpoint remembers them."""
    for group in optimizer.param_groups:
        group.setdefault("initial_lr", group["lr"])
    # transformers' rate is 0 at both ends, so the steps run from its second point to its last but one.
    return get_linear_schedule_with_warmup(optimizer, max(1.0, WARMUP_SHARE * steps), steps + 1, last_epoch=steps_done)
