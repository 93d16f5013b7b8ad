import random
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch

from isogloss.models.classifier import HEAD_FILE, REFERENCE, TARGET, SentenceClassifier
from isogloss.models.inference import Predictor
from isogloss.models.packed import quick_products
from isogloss.models.training.loop import Example, Plan, global_batches, train
from isogloss.models.training.optimizers import Optimizers
from support import CPU_FP32, MINILM
from tiny_models import tiny_bert

PLAN = Plan(steps=60, batch_size=16, learning_rate=3e-3, side_weights=(1, 1), seed=0)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """With a full vocabulary, most of a step would go on the word vectors."""
    texts = ["my mom mum dog same words truck tea number", *map(str, range(100))]
    return tiny_bert(tmp_path_factory.mktemp("encoder"), texts)


def fit(encoder, examples, plan, checkpoint, on_step=lambda step: None, **shape):
    torch.manual_seed(0)
    model = SentenceClassifier(encoder, **{"classes": 2, "use_internationality": False, "max_tokens": 32} | shape)
    train(model, lambda: examples, plan, CPU_FP32, checkpoint, on_step)
    return model


def logits_of(model, texts, internationality=None):
    return Predictor(model, CPU_FP32).logits(model.encode(texts), internationality)


def test_an_epoch_holds_every_example_once():
    examples = [Example("x" * (i % 37), TARGET, i) for i in range(1001)]
    batches = islice(global_batches(lambda: examples, lambda texts, seeds: texts, replace(PLAN, batch_size=8)), 126)
    assert sorted(item.example.internationality for batch in batches for item in batch) == list(range(1001))


@pytest.mark.parametrize("first_step", [1, 49, 50, 125, 126, 200])
def test_a_resumed_run_gets_the_same_batches_and_encodes_only_their_pools(first_step):
    examples, encoded = [Example("x" * (i % 37), TARGET, i) for i in range(1001)], []

    def encode(texts, seeds):
        encoded.extend(texts)
        return [[*text, seed] for text, seed in zip(texts, seeds, strict=True)]

    plan = replace(PLAN, batch_size=8)
    resumed = next(global_batches(lambda: examples, encode, plan, first_step))
    assert len(encoded) <= 50 * 8
    assert resumed == next(islice(global_batches(lambda: examples, encode, plan), first_step, None))


def test_the_three_way_model_calls_shared_wording_neutral(encoder, tmp_path):
    examples = [("my mom", TARGET), ("my mum", REFERENCE), ("my dog", TARGET), ("my dog", REFERENCE)] * 64
    random.Random(0).shuffle(examples)
    plan = replace(PLAN, steps=150, alpha=0.6, binary_steps=50)
    model = fit(encoder, [Example(*pair, None) for pair in examples], plan, tmp_path / "c.pt", classes=3)
    assert logits_of(model, ["my mom", "my mum", "my dog"]).argmax(1).tolist() == [0, 1, 2]


def test_internationality_reaches_the_head_and_survives_saving(encoder, tmp_path):
    examples = [Example("same words", TARGET, 0.0), Example("same words", REFERENCE, None)] * 64
    fit(encoder, examples, PLAN, tmp_path / "c.pt", use_internationality=True).save(tmp_path / "model")
    logits = logits_of(SentenceClassifier.load(tmp_path / "model"), ["same words"] * 2, [0.0, None])
    assert logits.argmax(1).tolist() == [TARGET, REFERENCE]


def test_side_weights_undo_an_imbalance(encoder, tmp_path):
    examples = [Example("same words", side, None) for side in [TARGET, TARGET, TARGET, REFERENCE] * 4]
    margins = [
        -np.diff(logits_of(fit(encoder, examples, plan, tmp_path / "c.pt"), ["same words"])).item()
        for plan in (PLAN, replace(PLAN, side_weights=(2 / 3, 2)))
    ]
    assert margins == pytest.approx([np.log(3), 0], abs=0.1)


def test_hiding_takes_whole_words_at_every_rate(tiny_encoder):
    model = SentenceClassifier(tiny_encoder, 2, False, 32)
    texts = ["my isogloss is on the map of a big state"] * 2000
    (whole,) = model.encode(texts[:1])
    hidden = np.array(model.encode_hiding(texts, list(map(str, range(len(texts)))), 1)) != whole
    pieces = len(whole) - 11
    assert pieces > 1
    assert not hidden[:, [0, -1]].any()
    assert set(hidden[:, 2 : 2 + pieces].sum(1)) == {0, pieces}
    # With a uniform rate, every number of the ten words is as likely.
    assert np.bincount(hidden.sum(1) - (pieces - 1) * hidden[:, 2]) / 2000 == pytest.approx([1 / 11] * 11, abs=0.02)
    assert model.encode_hiding(texts[:1], ["0"], 0) == [whole]


def test_with_words_hidden_a_weak_cue_is_weighed_by_its_odds(encoder, tmp_path):
    texts = [*["mom truck"] * 3, "mom tea", "mum truck", *["mum tea"] * 3]
    examples = [Example(text, TARGET if "mom" in text else REFERENCE, None) for text in texts] * 64
    plan = replace(PLAN, steps=150, batch_size=256, most_hidden=1)
    model = fit(encoder, examples, plan, tmp_path / "c.pt")
    occluded = [[ids[0], model.tokenizer.pad_token_id, *ids[2:]] for ids in model.encode(["mom truck", "mom tea"])]
    truck, tea = Predictor(model, CPU_FP32).margins(occluded)
    assert (truck - tea) / 2 == pytest.approx(np.log(3), abs=0.3)


def test_training_goes_on_from_its_checkpoint_to_the_same_weights(encoder, tmp_path):
    examples = [Example(f"number {i}", i % 2, None) for i in range(100)]
    plan = replace(PLAN, steps=10, checkpoint_seconds=0, most_hidden=0.5, embedding_rate=0.01)

    def crash(step):
        if step == 4:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        fit(encoder, examples, plan, tmp_path / "broken.pt", crash)
    steps = []
    resumed = fit(encoder, examples, plan, tmp_path / "broken.pt", steps.append)
    unbroken = fit(encoder, examples, plan, tmp_path / "unbroken.pt")
    assert steps == [5, 6, 7, 8, 9, 10]
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict())


def test_sparse_steps_move_only_the_words_seen_and_dense_gradients_give_the_same(encoder, tmp_path, monkeypatch):
    examples = [Example("my mom", TARGET, None), Example("my mum", REFERENCE, None)] * 16
    plan = replace(PLAN, steps=5, embedding_rate=0.01)
    model = fit(encoder, examples, plan, tmp_path / "c.pt")
    before = SentenceClassifier(encoder, 2, False, 32).encoder.get_input_embeddings().weight
    moved = (model.encoder.get_input_embeddings().weight != before).any(1).nonzero().flatten().tolist()
    assert set(model.tokenizer.convert_ids_to_tokens(moved)) == {"[CLS]", "my", "mom", "mum", "[SEP]"}
    # As each of several ranks does.
    monkeypatch.setattr("isogloss.models.training.loop.Optimizers", lambda *arguments: Optimizers(*arguments[:-1], 2))
    dense = fit(encoder, examples, plan, tmp_path / "c.pt")
    torch.testing.assert_close(dense.state_dict(), model.state_dict(), atol=1e-3, rtol=0)


def test_the_quick_kernels_give_torchs_own_gradients():
    def gradients(kernels):
        torch.manual_seed(0)
        layers = torch.nn.Sequential(torch.nn.Linear(8, 5), torch.nn.Linear(5, 3, bias=False))
        rows = torch.randn(2, 4, 8, requires_grad=True)
        with kernels:
            layers(rows).square().sum().backward()
        return [own.grad for own in (rows, *layers.parameters())]

    torch.testing.assert_close(gradients(quick_products(CPU_FP32)), gradients(nullcontext()))


def test_an_encoder_is_cut_to_its_first_layers_and_stays_so(tmp_path):
    whole, cut = (SentenceClassifier(MINILM, 2, False, 32, layers) for layers in (99, 2))
    cut.save(tmp_path)
    layers = SentenceClassifier.load(tmp_path).encoder.encoder.layer
    assert (len(whole.encoder.encoder.layer), len(layers)) == (6, 2)
    torch.testing.assert_close(layers.state_dict(), whole.encoder.encoder.layer[:2].state_dict())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
def test_a_full_disk_is_reported_as_one(tiny_encoder, tmp_path):
    (tmp_path / HEAD_FILE).symlink_to("/dev/full")
    with pytest.raises(OSError, match="No space left"):
        SentenceClassifier(tiny_encoder, 2, False, 32).save(tmp_path)
