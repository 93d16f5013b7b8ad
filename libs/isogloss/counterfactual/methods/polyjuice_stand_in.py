"""A small GPT-2 tuned to Polyjuice's format, for where the real weights cannot be had. It is not Polyjuice.

It learns to mend sentences that were corrupted by rule, where Polyjuice learned from edits that people made.
"""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn import functional as F
from transformers import AutoModelForCausalLM, AutoTokenizer

from isogloss.counterfactual.black_box.answers import Predict
from isogloss.counterfactual.catalog import STAND_IN
from isogloss.counterfactual.learning import Learner, batches
from isogloss.counterfactual.methods.polyjuice import ANSWER, CODES, EMPTY, Blank, lead, load, request
from isogloss.counterfactual.resources.tools import Tools
from isogloss.errors import UserError
from isogloss.models.batching import pad
from isogloss.models.hub import model_folder

__all__ = ["load", "train"]
BATCH_SIZE = 12
LEARNING_RATE = 2e-4
SENTENCE_WORDS = 14
MARKED_WORDS = {
    "negation": {"not", "never", "no", "hardly", "without"},
    "quantifier": {"all", "some", "few", "many", "most", "every", "one", "two", "three", "more", "less", "only"},
}


def example(code: str, words: list[str], random_words: list[str], rng: random.Random) -> tuple[str, str] | None:
    """A prompt and its answer, which restores the real words. None if the sentence does not suit the code."""
    places = [i for i, word in enumerate(words) if code not in MARKED_WORDS or word.lower() in MARKED_WORDS[code]]
    if not places:
        return None
    sizes = {"delete": 0, "insert": rng.randint(1, 2), "shuffle": 3, "resemantic": rng.randint(2, 3), "restructure": 6}
    start = rng.choice(places)
    real = words[start : start + sizes.get(code, 1)]
    if code in ("negation", "insert"):
        corrupted = []
    elif code in ("shuffle", "restructure"):
        corrupted = rng.sample(real, len(real))
    else:
        corrupted = (
            [rng.choice(sorted(MARKED_WORDS[code]))] if code == "quantifier" else random_words[: max(1, len(real))]
        )
    before, middle = "".join(f"{word} " for word in words[:start]), " ".join(corrupted)
    text = before + " ".join([*corrupted, *words[start + len(real) :]])
    blank = Blank(len(before), len(before) + len(middle))
    return lead(text) + request(text, code, blank), f" {' '.join(real) or EMPTY} {ANSWER}"


def train(texts: Sequence[str], predict: Predict | None, tools: Tools, folder: Path) -> None:
    rng, steps, device = random.Random(tools.seed), tools.settings.stand_in_steps, tools.hardware.device
    sentences = [words[:SENTENCE_WORDS] for words in map(str.split, texts) if words]
    if not sentences:
        raise UserError("There is no text to tune the stand-in on that is not also to be explained.")
    pairs: list[tuple[str, str]] = []
    while len(pairs) < steps * BATCH_SIZE:
        code = rng.choice(CODES)
        tries = (example(code, rng.choice(sentences), rng.choice(sentences)[-3:], rng) for _ in range(30))
        pairs += [pair] if (pair := next(filter(None, tries), None)) else []

    base = model_folder(tools.settings.fluency_model)
    tokenizer = AutoTokenizer.from_pretrained(base)
    model = AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32, attn_implementation="eager")
    model.to(device).eval().get_input_embeddings().requires_grad_(False)
    prompts, answers = (tokenizer(list(side))["input_ids"] for side in zip(*pairs, strict=True))
    sequences = [prompt + answer for prompt, answer in zip(prompts, answers, strict=True)]
    learner = Learner(steps, (model.parameters(), LEARNING_RATE))
    for batch in batches(list(map(len, sequences)), BATCH_SIZE, steps, 1, tools.seed):
        ids, mask = pad([sequences[i] for i in batch], tokenizer.eos_token_id, device)
        starts = torch.tensor([len(prompts[i]) for i in batch], device=device)
        answered = (mask.bool() & (torch.arange(ids.shape[1], device=device) >= starts[:, None]))[:, 1:]
        with tools.hardware.autocast():
            states = model.base_model(input_ids=ids, use_cache=False).last_hidden_state
            logits = model.get_output_embeddings()(states[:, :-1][answered])
        learner.step(F.cross_entropy(logits.float(), ids[:, 1:][answered]))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    (folder / STAND_IN).write_text(str(__doc__), encoding="utf-8")
