"""CounterfactualGAN (Robeer et al. 2021): a generator, trained against a surrogate of the black box, rewrites."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from isogloss.counterfactual.black_box.answers import Predict
from isogloss.counterfactual.black_box.queries import BlackBox, Clock, ask
from isogloss.counterfactual.methods.gan import BATCH_SIZE, MAX_TOKENS, Networks, train_networks
from isogloss.counterfactual.resources.tools import Tools
from isogloss.counterfactual.search import Method, Search
from isogloss.counterfactual.text import Text, word_edits
from isogloss.errors import UserError
from isogloss.models.classifier import load_tokenizer

SAMPLES = 3
TOP_PIECES = 3


def train(texts: Sequence[str], predict: Predict | None, tools: Tools, folder: Path) -> None:
    assert predict
    texts = list(texts[: tools.settings.gan_steps * BATCH_SIZE])
    labels = [answer.label for answer in ask(predict, texts)]
    if len(classes := sorted(set(labels))) < 2:
        raise UserError("The black box gives one label to all training texts, so there is no other to aim at.")
    tokenizer = load_tokenizer(tools.settings.encoder)
    networks = train_networks(texts, list(map(classes.index, labels)), len(classes), tokenizer, tools)
    save_file(networks.state_dict(), folder / "gan.safetensors")
    shape = {"classes": classes, "pieces": networks.pieces.tolist()}
    (folder / "gan.json").write_text(json.dumps(shape), encoding="utf-8")


def load(tools: Tools, trained: Path | None) -> Method:
    assert trained
    shape, device = json.loads((trained / "gan.json").read_text(encoding="utf-8")), tools.hardware.device
    tokenizer = load_tokenizer(tools.settings.encoder)
    networks = Networks(tools.settings.encoder, shape["pieces"], len(shape["classes"])).to(device).eval()
    networks.load_state_dict(load_file(trained / "gan.safetensors"))

    @torch.inference_mode()
    def samples(text: str, wanted: int, seed: int) -> list[str]:
        encoded = tokenizer(text, truncation=True, max_length=MAX_TOKENS)
        ids = torch.tensor([encoded["input_ids"]], device=device)
        mask = torch.ones_like(ids)
        states = networks.rewrite(networks.encode(ids, mask), mask, torch.tensor([wanted], device=device))
        logits, choices = networks.decode(states)[0].cpu().topk(min(TOP_PIECES, len(shape["pieces"])))
        drawn = torch.multinomial(logits.softmax(1), SAMPLES, True, generator=torch.Generator().manual_seed(seed))
        rows = networks.chosen(choices.gather(1, drawn).T.to(device), ids).tolist()
        return [spelled(text, encoded, row) for row in rows]

    def spelled(text: str, encoded: Any, new: list[int]) -> str:
        """Only the words whose pieces changed are written anew."""
        old, words, done, cursor = encoded["input_ids"], encoded.word_ids(), "", 0
        for word, places in groupby(range(len(old)), words.__getitem__):
            before, after = zip(*((old[place], new[place]) for place in places), strict=True)
            if word is not None and before != after:
                start, end = encoded.word_to_chars(word)
                fresh = tokenizer.decode(after).replace("##", "").strip()
                # A word in the place of a mark must not run into its neighbours.
                apart = [
                    " " * (fresh.isalnum() and side.isalnum())
                    for side in (text[start - 1 : start], text[end : end + 1])
                ]
                done, cursor = done + text[cursor:start] + fresh.join(apart), end
        return done + text[cursor:]

    def method(text: Text, seed: int, clock: Clock) -> Search:
        def search(box: BlackBox) -> Iterator[str]:
            others = [index for index, label in enumerate(shape["classes"]) if label != box.original.label]
            tried = [sample for wanted in others for sample in samples(text.original, wanted, seed)]
            if flips := [sample for sample, margin in zip(tried, box.flip_margins(tried), strict=True) if margin > 0]:
                yield min(flips, key=lambda flip: word_edits(text.original, flip))

        return search

    return method
