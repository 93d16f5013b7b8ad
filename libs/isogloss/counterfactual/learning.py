"""What the small training loops of the black boxes and the generative methods have in common."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice

import torch
from torch import nn

from isogloss.models.training.schedule import linear_schedule

BATCHES_SORTED_TOGETHER = 20


def batches(lengths: Sequence[int], size: int, steps: int, most_epochs: int, seed: int) -> list[list[int]]:
    """Indices of examples of like length. A small data set gets fewer steps."""

    def endless() -> Iterator[list[int]]:
        rng = random.Random(seed)
        for _ in count():
            order, epoch = rng.sample(range(len(lengths)), len(lengths)), []
            for start in range(0, len(order), size * BATCHES_SORTED_TOGETHER):
                pool = sorted(order[start : start + size * BATCHES_SORTED_TOGETHER], key=lengths.__getitem__)
                epoch += [pool[first : first + size] for first in range(0, len(pool), size)]
            yield from rng.sample(epoch, len(epoch))

    return list(islice(endless(), min(steps, most_epochs * math.ceil(len(lengths) / size))))


class Learner:
    """AdamW with a warm-up, a linear decay and clipped gradients."""

    def __init__(self, steps: int, *groups: tuple[Iterable[nn.Parameter], float]) -> None:
        given = [{"params": [p for p in parameters if p.requires_grad], "lr": rate} for parameters, rate in groups]
        self._optimizer = torch.optim.AdamW(given, fused=True)
        self._parameters = [parameter for group in self._optimizer.param_groups for parameter in group["params"]]
        self._schedule = linear_schedule(self._optimizer, steps)

    def step(self, loss: torch.Tensor) -> None:
        self._optimizer.zero_grad()
        loss.backward(inputs=self._parameters)
        nn.utils.clip_grad_norm_(self._parameters, 1.0)
        self._optimizer.step()
        self._schedule.step()
