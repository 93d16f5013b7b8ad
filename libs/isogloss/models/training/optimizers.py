"""The optimizers of a sentence classifier, stepped as one."""

from typing import Any

import torch
from torch import nn

from isogloss.models.classifier import SentenceClassifier
from isogloss.models.training.schedule import linear_schedule

# The head starts from nothing, while the encoder only adapts.
HEAD_RATE_FACTOR = 10


class Optimizers:
    """With an `embedding_rate`, a step moves only the embeddings of the words that it saw.

    They are most of a small encoder's weights, and a rare word needs larger steps than the layers can bear.
    """

    def __init__(self, model: SentenceClassifier, rate: float, embedding_rate: float | None, ranks: int) -> None:
        embeddings = model.encoder.get_input_embeddings()
        self._sparse = [embeddings.weight] if embedding_rate else []
        body = [own for own in model.encoder.parameters() if not (embedding_rate and own is embeddings.weight)]
        self._dense = [*body, *model.head.parameters()]
        head: dict[str, Any] = {"params": model.head.parameters(), "lr": HEAD_RATE_FACTOR * rate}
        self._all: list[torch.optim.Optimizer] = [torch.optim.AdamW([{"params": body}, head], rate, fused=True)]
        if embedding_rate:
            # NCCL cannot add up sparse gradients.
            embeddings.sparse = ranks == 1
            self._all.append(torch.optim.SparseAdam(self._sparse, embedding_rate))
        self._schedules: list[Any] = []

    def schedule(self, steps: int, steps_done: int) -> None:
        self._schedules = [linear_schedule(optimizer, steps, steps_done) for optimizer in self._all]

    def step(self) -> None:
        nn.utils.clip_grad_norm_(self._dense, 1.0)
        for weight in self._sparse:
            if weight.grad is not None and not weight.grad.is_sparse:
                weight.grad = weight.grad.to_sparse(1)
        for optimizer, schedule in zip(self._all, self._schedules, strict=True):
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()

    def state_dict(self) -> list[dict[str, Any]]:
        return [optimizer.state_dict() for optimizer in self._all]

    def load_state_dict(self, states: list[dict[str, Any]]) -> None:
        for optimizer, state in zip(self._all, states, strict=True):
            optimizer.load_state_dict(state)
