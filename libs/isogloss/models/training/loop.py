"""The training loop, for one process or for each rank of a DDP group."""

import random
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import Any, NamedTuple

import torch
from torch import distributed, nn

from isogloss.models.batching import pad, padded_length
from isogloss.models.classifier import SentenceClassifier, internationality_features
from isogloss.models.device import Hardware
from isogloss.models.packed import quick_products
from isogloss.models.training.losses import binary_loss, complementary_loss
from isogloss.models.training.optimizers import Optimizers
from isogloss.workspace.storage import Location, written

BATCHES_SORTED_TOGETHER = 50
# With these, BERT-base in fp32 fits a GPU of 12 GiB.
PASS_TOKENS = {"cpu": 2048, "cuda": 12_288}
# From texts, and a seed for the words to hide in each.
Encode = Callable[[list[str], list[str]], list[list[int]]]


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
    embedding_rate: float | None = None
    dropout: bool = False
    # The largest share of a sentence's words to hide.
    most_hidden: float = 0
    checkpoint_seconds: float = 300


class _Encoded(NamedTuple):
    ids: list[int]
    example: Example


def global_batches(
    read_epoch: Callable[[], Iterable[Example]], encode: Encode, plan: Plan, first_step: int = 0
) -> Iterator[list[_Encoded]]:
    """Endless batches of like length, from shuffled examples. Every rank gets the same ones."""
    step = 0
    for epoch in count():
        rng = random.Random(f"{plan.seed} {epoch}")
        examples = iter(read_epoch())
        while pool := list(islice(examples, plan.batch_size * BATCHES_SORTED_TOGETHER)):
            starts = range(0, len(pool), plan.batch_size)
            seeds = [f"{plan.seed} {step} {place}" for place in range(len(pool))]
            # What a resumed run has done is not encoded, but takes the same random numbers.
            is_done = step + len(starts) <= first_step
            sequences = [[]] * len(pool) if is_done else encode([example.text for example in pool], seeds)
            encoded = sorted(
                map(_Encoded, sequences, pool), key=lambda own: (padded_length(len(own.ids)), rng.random())
            )
            batches = [encoded[start : start + plan.batch_size] for start in starts]
            rng.shuffle(batches)
            yield from batches[max(0, first_step - step) :]
            step += len(batches)


def _shared_out(encode: Encode, rank: int, ranks: int, texts: list[str], seeds: list[str]) -> list[list[int]]:
    """Each rank encodes its part of the texts, and all get the whole."""
    parts: list[Any] = [None] * ranks
    distributed.all_gather_object(parts, encode(texts[rank::ranks], seeds[rank::ranks]) if texts[rank:] else [])
    return [parts[place % ranks][place // ranks] for place in range(len(texts))]


def train(
    model: SentenceClassifier,
    read_epoch: Callable[[], Iterable[Example]],
    plan: Plan,
    hardware: Hardware,
    checkpoint: Location,
    on_step: Callable[[int], None],
) -> int:
    """Train in place, going on from `checkpoint` if it exists. Gives the number of steps that it held."""
    rank, ranks = (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)
    model.to(hardware.device).train(plan.dropout)
    if hardware.device.type == "cpu":
        # On short sentences the fused kernel's backward pass takes longer than all the rest.
        model.encoder.set_attn_implementation("eager")
    optimizers = Optimizers(model, plan.learning_rate, plan.embedding_rate, ranks)
    first_step = _restore(checkpoint, model, optimizers) if checkpoint.exists() else 0
    optimizers.schedule(plan.steps, first_step)
    network = nn.parallel.DistributedDataParallel(model) if ranks > 1 else model
    saved_at, pass_tokens = time.monotonic(), PASS_TOKENS.get(hardware.device.type, PASS_TOKENS["cpu"])

    encode: Encode = partial(model.encode_hiding, most_hidden=plan.most_hidden)
    encode = partial(_shared_out, encode, rank, ranks) if ranks > 1 else encode
    batches = islice(global_batches(read_epoch, encode, plan, first_step), plan.steps - first_step)
    for step, batch in enumerate(batches, first_step):
        # Seeding each step lets a resumed run draw the same dropout as an unbroken one.
        torch.manual_seed((plan.seed * plan.steps + step) * ranks + rank)
        loss_of = partial(_summed_loss, model=model, plan=plan, step=step, hardware=hardware)
        pass_tokens = _add_gradients(model, loss_of, batch[rank::ranks], ranks / plan.batch_size, pass_tokens)
        if ranks > 1:
            # Ranks may differ in their numbers of passes, so one more, which adds nothing, averages the gradients.
            (0 * loss_of(network, batch[:1])).backward()
        optimizers.step()
        if rank == 0:
            if time.monotonic() - saved_at >= plan.checkpoint_seconds:
                _save(checkpoint, model, optimizers, step + 1)
                saved_at = time.monotonic()
            on_step(step + 1)
    model.eval()
    return first_step


def _add_gradients(
    model: nn.Module, loss_of: Callable[..., torch.Tensor], batch: list[_Encoded], scale: float, pass_tokens: int
) -> int:
    """In passes of so many tokens, or of fewer once memory has run out. Gives the number that will do."""
    while batch:
        longest = max(len(item.ids) for item in batch)
        passes = min(len(batch), -(-len(batch) * longest // pass_tokens))
        try:
            for number in range(passes):
                (loss_of(model, batch[number::passes]) * scale).backward()
            break
        except torch.OutOfMemoryError:
            if passes == len(batch):
                raise
            model.zero_grad()
            pass_tokens = min(pass_tokens, len(batch) * longest) // 2
    return pass_tokens


def _summed_loss(
    network: nn.Module,
    batch: list[_Encoded],
    model: SentenceClassifier,
    plan: Plan,
    step: int,
    hardware: Hardware,
) -> torch.Tensor:
    device = hardware.device
    ids, mask = pad([item.ids for item in batch], model.tokenizer.pad_token_id, device)
    features = internationality_features([item.example.internationality for item in batch]).to(device)
    sides = torch.tensor([item.example.side for item in batch], device=device)
    with quick_products(hardware):
        logits = network(ids, mask, features)
    if plan.alpha is None or step < plan.binary_steps:
        losses = binary_loss(logits, sides)
    else:
        losses = complementary_loss(logits, sides, plan.alpha)
    return (losses * torch.tensor(plan.side_weights, device=device)[sides]).sum()


def _save(checkpoint: Location, model: nn.Module, optimizers: Optimizers, steps_done: int) -> None:
    # Given a path, torch reports a full disk as an obscure RuntimeError.
    with written(checkpoint) as path, path.open("wb") as file:
        torch.save({"model": model.state_dict(), "optimizers": optimizers.state_dict(), "steps": steps_done}, file)


def _restore(checkpoint: Location, model: nn.Module, optimizers: Optimizers) -> int:
    with checkpoint.open("rb") as file:
        state = torch.load(file, map_location="cpu", weights_only=True)
    model.load_state_dict(state["model"])
    optimizers.load_state_dict(state["optimizers"])
    return state["steps"]
