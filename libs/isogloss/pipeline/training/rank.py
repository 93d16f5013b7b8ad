"""Trains a sentence classifier through TorchDistributor: each rank's part."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch
from torch import distributed

from isogloss.models.classifier import REFERENCE, TARGET, SentenceClassifier
from isogloss.models.device import Hardware, choose_hardware
from isogloss.models.training.loop import Example, Plan, train
from isogloss.pipeline.spark.shards import shard_rows
from isogloss.pipeline.training.recipe import Assignment
from isogloss.workspace.model_folders import checkpoint_of, remove_model
from isogloss.workspace.storage import Location, local_folder, located, written_folder


def read_examples(folder: Location) -> Iterator[Example]:
    for row in shard_rows(folder):
        yield Example(row["text"], TARGET if row["side"] == "target" else REFERENCE, row["internationality"])


def rank_hardware(precision: str, device: str = "auto") -> Hardware:
    """On a cluster, a rank sees only the GPUs of its own task."""
    return choose_hardware(precision, int(os.environ["LOCAL_RANK"]), device)


def run_rank(assignment: Assignment) -> int:
    """Gives the number of steps that a checkpoint held."""
    recipe, training = assignment.recipe, assignment.recipe.training
    hardware = rank_hardware(assignment.runtime.precision, assignment.runtime.device)
    if hardware.device.type == "cuda":
        torch.cuda.set_device(hardware.device)
    if int(os.environ["WORLD_SIZE"]) > 1:
        distributed.init_process_group("nccl" if hardware.device.type == "cuda" else "gloo")

    torch.manual_seed(assignment.seed)
    classes = 2 if recipe.alpha is None else 3
    encoder = str(local_folder(located(recipe.encoder))) if recipe.continues else recipe.encoder
    model = SentenceClassifier(encoder, classes, recipe.use_internationality, training.max_tokens, recipe.layers)
    if recipe.continues:
        model.start_head_from(Path(encoder))
    plan = Plan(
        steps=assignment.steps,
        batch_size=training.batch_size,
        learning_rate=training.learning_rate,
        side_weights=assignment.side_weights,
        embedding_rate=training.embedding_rate,
        dropout=training.dropout,
        most_hidden=recipe.most_hidden,
        seed=assignment.seed,
        alpha=recipe.alpha,
        binary_steps=round(recipe.binary_share * assignment.steps),
        checkpoint_seconds=assignment.runtime.checkpoint_seconds,
    )
    checkpoint = checkpoint_of(assignment.folder)
    resumed = train(
        model,
        partial(read_examples, assignment.examples),
        plan,
        hardware,
        checkpoint,
        lambda steps: assignment.meter.report(0, steps * plan.batch_size),
    )
    if distributed.is_initialized():
        distributed.destroy_process_group()
    if os.environ["RANK"] == "0":
        if assignment.labelled:
            from isogloss.pipeline.training.blending import blend

            blend(model, hardware, shard_rows(assignment.labelled))
        with written_folder(assignment.folder) as folder:
            model.save(folder)
        remove_model(checkpoint.parent)
    return resumed
