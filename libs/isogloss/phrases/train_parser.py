"""Trains a small benepar head over a frozen encoder. This makes the bundled parser."""

import random
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from benepar.decode_chart import ChartDecoder
from nltk import Tree
from torch import nn
from torch.nn.functional import cross_entropy

from isogloss.errors import UserError
from isogloss.models.device import Hardware, choose_hardware
from isogloss.phrases.checkpoints import check_may_save, head_over_frozen_encoder, save_head
from isogloss.phrases.parser import Parser, Words
from isogloss.phrases.treebank import read_trees, score_trees, split_files, tree_files
from isogloss.progress import progress

# Middle layers hold the most syntax, and stopping there makes parsing quicker.
ENCODER_LAYERS = 4
MAX_TRAINING_WORDS = 60
BATCH_WORDS = 600
PEAK_LEARNING_RATE = 1.5e-3
HPARAMS = {
    "pretrained_model": "distilbert/distilbert-base-uncased",
    "use_pretrained": True,
    "use_chars_lstm": False,
    "use_encoder": True,
    "num_layers": 2,
    "d_model": 512,
    "d_ff": 1024,
    "d_kv": 64,
    "num_heads": 8,
    "encoder_max_len": 128,
    "d_label_hidden": 256,
    "d_tag_hidden": 256,
    "predict_tags": True,
    "tag_loss_scale": 1.0,
    "force_root_constituent": True,
    "morpho_emb_dropout": 0.1,
    "attention_dropout": 0.1,
    "relu_dropout": 0.1,
    "residual_dropout": 0.1,
}


class _RecordedEncoder(nn.Module):
    """Stands where the frozen encoder does, and replays what it gave for the batch at hand."""

    features: torch.Tensor

    def forward(self, *_: Any, **__: Any) -> SimpleNamespace:
        return SimpleNamespace(last_hidden_state=self.features)


def train_parser(gold: Path, silver: Sequence[Path], out: Path, epochs: int, seed: int) -> dict[str, Any]:
    """Train on most of `gold` and all of `silver`, save to `out`, and score the held-out files of `gold`."""
    check_may_save(out)
    splits = split_files(tree_files(gold))
    if not splits["validation"]:
        raise UserError(f"{gold} has too few files to hold some out. Split its trees into 8 files or more.")
    files = splits["train"] + [path for folder in silver for path in tree_files(folder)]
    trees = [tree for tree in read_trees(files) if len(tree.leaves()) <= MAX_TRAINING_WORDS]
    tags = sorted({tag for tree in trees for _, tag in tree.pos()})
    vocabularies = {
        "tag_vocab": {tag: index for index, tag in enumerate(tags)},
        "label_vocab": ChartDecoder.build_vocab(trees),
        "char_vocab": None,
    }
    config = {"encoder_layers": ENCODER_LAYERS, "benepar": {"hparams": HPARAMS, **vocabularies}}

    torch.manual_seed(seed)
    hardware = choose_hardware()
    model = head_over_frozen_encoder(config).to(hardware.device)
    _fit(model, trees, hardware, epochs, random.Random(seed))
    save_head(model, config, out)

    saved = Parser.load(str(out), hardware)
    scores = {name: evaluate(saved, splits[name]) for name in ("validation", "test")}
    return {"training_trees": len(trees), **scores}


def evaluate(parser: Parser, files: Sequence[Path]) -> dict[str, float]:
    trees = read_trees(files)
    return score_trees(trees, parser.parse([Words.from_treebank(tree.leaves()) for tree in trees]))


def _batches(lengths: Sequence[int], rng: random.Random) -> list[list[int]]:
    """Sentences of like length, grouped differently on each call."""
    batches: list[list[int]] = [[]]
    for index in sorted(range(len(lengths)), key=lambda i: lengths[i] + rng.uniform(0, 3)):
        if len(batches[-1]) * lengths[index] >= BATCH_WORDS:
            batches.append([])
        batches[-1].append(index)
    rng.shuffle(batches)
    return batches


def _encoder_features(model: Any, encoded: list[Any], batches: list[list[int]], hardware: Hardware) -> dict[int, Any]:
    features = {}
    for indices in batches:
        batch = model.pad_encoded([encoded[i] for i in indices]).to(hardware.device)
        with torch.no_grad(), hardware.autocast():
            states = model.pretrained_model(batch["input_ids"], batch["attention_mask"]).last_hidden_state
        for row, index in enumerate(indices):
            features[index] = states[row, : len(encoded[index]["input_ids"])].to(hardware.dtype, copy=True)
    return features


def _fit(model: Any, trees: list[Tree], hardware: Hardware, epochs: int, rng: random.Random) -> None:
    encoded = [model.encode(Words.from_treebank(tree.leaves(), tree)) for tree in trees]
    lengths = [len(tree.leaves()) for tree in trees]
    features = _encoder_features(model, encoded, _batches(lengths, rng), hardware)
    model.pretrained_model = _RecordedEncoder()
    steps = [batch for _ in range(epochs) for batch in _batches(lengths, rng)]
    optimizer = torch.optim.AdamW(model.parameters(), PEAK_LEARNING_RATE, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, PEAK_LEARNING_RATE, total_steps=len(steps))
    model.train()
    seen = 0
    with progress("training", epochs * len(trees), "trees") as report:
        for indices in steps:
            batch = model.pad_encoded([encoded[i] for i in indices]).to(hardware.device)
            model.pretrained_model.features = nn.utils.rnn.pad_sequence([features[i] for i in indices], True)
            with hardware.autocast():
                span_scores, tag_scores = model(batch)
            loss = _summed_loss(span_scores, batch["span_labels"]) + _summed_loss(tag_scores, batch["tag_labels"])
            (loss / BATCH_WORDS).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            seen += len(indices)
            report(seen)


def _summed_loss(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    real = labels >= 0
    return cross_entropy(scores[real].float(), labels[real], reduction="sum")
