"""The training loop, for one process or for each rank of a DDP group."""

import random
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import distributed, nn

from isogloss.models.batching import pad
from isogloss.models.classifier import SentenceClassifier, internationality_features
from isogloss.models.device import Hardware
from isogloss.models.losses import binary_loss, complementary_loss

BATCHES_SORTED_TOGETHER = 50
WARMUP_SHARE = 0.1
# The head starts from nothing, while the encoder only adapts.
HEAD_RATE_FACTOR = 10


class Example(NamedTuple):
    text: str
    side: int
    internationality: float | None


@dataclass(frozen=True)
class Plan:
    steps: int
    # Sentences in a step, over all ranks.
    batch_size: int
    learning_rate: float
    # Weights of the target's and the reference's sentences that make the sides count alike.
    side_weights: tuple[float, float]
    seed: int
    # With an alpha the model is three-way, after `binary_steps` of warm-up as a binary one.
    alpha: float | None = None
    binary_steps: int = 0
    checkpoint_seconds: float = 300


def global_batches(read_epoch: Callable[[], Iterable[Example]], batch_size: int, seed: int) -> Iterator[list[Example]]:
    """Endless batches of like length, from shuffled examples. Every rank gets the same ones."""
    for epoch in count():
        rng = random.Random(f"{seed} {epoch}")
        examples = iter(read_epoch())
        while pool := list(islice(examples, batch_size * BATCHES_SORTED_TOGETHER)):
            pool.sort(key=lambda example: len(example.text) * rng.uniform(0.9, 1.1))
            batches = [pool[start : start + batch_size] for start in range(0, len(pool), batch_size)]
            rng.shuffle(batches)
            yield from batches


def train(
    model: SentenceClassifier,
    read_epoch: Callable[[], Iterable[Example]],
    plan: Plan,
    hardware: Hardware,
    checkpoint: Path,
    on_step: Callable[[int], None],
) -> None:
    """Train in place, going on from `checkpoint` if it exists."""
    rank, ranks = (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)
    model.to(hardware.device).train()
    groups = [{"params": model.encoder.parameters()}, {"params": model.head.parameters()}]
    optimizer = torch.optim.AdamW(groups, fused=True)
    first_step = _restore(checkpoint, model, optimizer) if checkpoint.exists() else 0
    network = nn.parallel.DistributedDataParallel(model) if ranks > 1 else model
    saved_at = time.monotonic()

    batches = islice(global_batches(read_epoch, plan.batch_size, plan.seed), first_step, plan.steps)
    for step, batch in enumerate(batches, first_step):
        # Seeding each step lets a resumed run draw the same dropout as an unbroken one.
        torch.manual_seed((plan.seed * plan.steps + step) * ranks + rank)
        for group, factor in zip(optimizer.param_groups, (1, HEAD_RATE_FACTOR), strict=True):
            group["lr"] = factor * _learning_rate(plan, step)
        # A rank with no share of a short batch must still join the all-reduce, so it adds a zero.
        share = batch[rank::ranks]
        loss = _summed_loss(network, model, share or batch[:1], plan, step, hardware)
        (loss * bool(share) * ranks / plan.batch_size).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if rank == 0:
            if time.monotonic() - saved_at >= plan.checkpoint_seconds:
                _save(checkpoint, model, optimizer, step + 1)
                saved_at = time.monotonic()
            on_step(step + 1)
    model.eval()


def _learning_rate(plan: Plan, step: int) -> float:
    warmup = max(1.0, WARMUP_SHARE * plan.steps)
    return plan.learning_rate * min((step + 1) / warmup, (plan.steps - step) / max(1.0, plan.steps - warmup), 1.0)


def _summed_loss(
    network: nn.Module,
    model: SentenceClassifier,
    batch: list[Example],
    plan: Plan,
    step: int,
    hardware: Hardware,
) -> torch.Tensor:
    device = hardware.device
    ids, mask = pad(model.encode([example.text for example in batch]), model.tokenizer.pad_token_id, device)
    features = internationality_features([example.internationality for example in batch]).to(device)
    sides = torch.tensor([example.side for example in batch], device=device)
    with hardware.autocast():
        logits = network(ids, mask, features)
    if plan.alpha is None or step < plan.binary_steps:
        losses = binary_loss(logits, sides)
    else:
        losses = complementary_loss(logits, sides, plan.alpha)
    return (losses * torch.tensor(plan.side_weights, device=device)[sides]).sum()


def _save(checkpoint: Path, model: nn.Module, optimizer: Any, steps_done: int) -> None:
    unfinished = checkpoint.with_suffix(".partial")
    torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict(), "steps": steps_done}, unfinished)
    unfinished.replace(checkpoint)


def _restore(checkpoint: Path, model: nn.Module, optimizer: Any) -> int:
    state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    model.load_state_dict(state["model"])
    optimizer.load_state_dict(state["optimizer"])
    return state["steps"]
