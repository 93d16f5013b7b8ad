"""Polyjuice (Wu et al. 2021): a language model fills blanks under control codes. It never sees the classifier."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from isogloss.counterfactual.black_box.queries import BlackBox, Clock, NoCounterfactual
from isogloss.counterfactual.resources.fluency import LanguageModel
from isogloss.counterfactual.resources.syntax import analyser
from isogloss.counterfactual.resources.tools import Tools
from isogloss.counterfactual.search import Method, Search
from isogloss.counterfactual.text import Text, tokens, word_edits
from isogloss.models.batching import pad

CODES = ("negation", "quantifier", "shuffle", "lexical", "resemantic", "insert", "delete", "restructure")
PERTURB, BLANK, SEPARATOR, ANSWER, EMPTY = "<|perturb|>", "[BLANK]", "[SEP]", "[ANSWER]", "[EMPTY]"
PATTERNS = 3
SAMPLES = 3
# As in transformers' own sampling.
TOP_TOKENS = 50
MAX_LOG_PROBABILITY_FALL = 10
MAX_TOKENS = 250
SPARE_TOKENS = 12
WHOLE_TEXT_SHARE = 0.1


class Blank(NamedTuple):
    """Character offsets. An empty one is a place to insert."""

    start: int
    end: int

    def filled(self, text: str, fill: str) -> str:
        before, after = text[: self.start], text[self.end :]
        if not fill and self.start < self.end:
            return before + after.removeprefix(" ") if after[:1] == " " else before.removesuffix(" ") + after
        return before + fill + " " * bool(fill and self.start == self.end) + after


def lead(text: str) -> str:
    return f"{text} {PERTURB}"


def request(text: str, code: str, blank: Blank) -> str:
    return f" [{code}] {blank.filled(text, BLANK)} {SEPARATOR}"


def load(tools: Tools, trained: Path | None) -> Method:
    writer = tools.language_model(str(trained or tools.settings.polyjuice))
    judge, analyse = tools.language_model(tools.settings.fluency_model), analyser(tools.hardware)

    def method(text: Text, seed: int, clock: Clock) -> Search:
        original = text.original
        if len(writer.tokenizer(original)["input_ids"]) > MAX_TOKENS:
            raise NoCounterfactual(f"Polyjuice takes texts of up to {MAX_TOKENS} tokens")
        blanks = _blanks(text, analyse(text, clock).subtrees, random.Random(seed))
        asked = [(code, blank) for code in CODES for blank in blanks]
        fills = _sample(writer, original, asked, seed, clock)
        edited = (asked[row // SAMPLES][1].filled(original, fill) for row, fill in sorted(fills.items()))
        distinct = [other for other in dict.fromkeys(edited) if tokens(other) not in ([], tokens(original))]
        return partial(_pick, original, sorted(distinct, key=partial(word_edits, original)), judge)

    return method


def _blanks(text: Text, subtrees: Sequence[tuple[int, int]], rng: random.Random) -> list[Blank]:
    gaps = [(start, start) for position, (start, _) in enumerate(text.spans) if text.has_gap_before(position)]
    kinds = [kind for kind in (text.spans, subtrees, gaps) if kind]
    chosen = {(0, len(text.original))} if rng.random() < WHOLE_TEXT_SHARE or not kinds else set()
    while len(chosen) < min(PATTERNS, len({span for kind in kinds for span in kind})):
        chosen.add(rng.choice(rng.choice(kinds)))
    return sorted(map(Blank._make, chosen))


def _pick(original: str, candidates: list[str], judge: LanguageModel, box: BlackBox) -> Iterator[str]:
    """The nearest flip that is fluent enough. Judging only the flips gives the same one as judging all first."""
    flips = [candidates[index] for index in (box.flip_margins(candidates) > 0).nonzero()[0]]
    most = judge.total_losses([original])[0][0] + MAX_LOG_PROBABILITY_FALL if flips else 0
    for flip in flips:
        box.clock.check()
        if judge.total_losses([flip])[0][0] < most:
            yield flip
            return


@torch.inference_mode()
def _sample(
    writer: LanguageModel, text: str, asked: list[tuple[str, Blank]], seed: int, clock: Clock
) -> dict[int, str]:
    """The fills that were finished, by the number of their sample. What prompts share is computed once."""
    model, tokenizer, device = writer.model, writer.tokenizer, writer.device
    generator = torch.Generator(device).manual_seed(seed)
    shared = torch.tensor([tokenizer(lead(text))["input_ids"]], device=device)
    cache = model.base_model(input_ids=shared, use_cache=True).cache
    requests = tokenizer([request(text, code, blank) for code, blank in asked])["input_ids"]
    # Padded on the left, so that all end together.
    ids, mask = (part.flip(1) for part in pad([own[::-1] for own in requests], tokenizer.eos_token_id, device))
    mask = torch.cat([torch.ones_like(shared).expand(len(asked), -1), mask], 1)
    cache.batch_repeat_interleave(len(asked))
    limits = [len(tokenizer(text[slice(*blank)])["input_ids"]) + SPARE_TOKENS for _, blank in asked]
    rows, fills = np.arange(len(asked) * SAMPLES), {}
    written: list[list[int]] = [[] for _ in rows]
    while len(rows):
        clock.check()
        positions = (mask.cumsum(1) - 1)[:, -ids.shape[1] :]
        step = model(input_ids=ids, attention_mask=mask, position_ids=positions, cache=cache, logits_to_keep=1)
        logits, choices = step.logits[:, -1].float().topk(TOP_TOKENS)
        sources = torch.arange(len(ids), device=device).repeat_interleave(len(rows) // len(ids))
        drawn = choices[sources].gather(1, torch.multinomial(logits[sources].softmax(1), 1, generator=generator))
        going = []
        for index, (row, token) in enumerate(zip(rows.tolist(), drawn[:, 0].tolist(), strict=True)):
            written[row].append(token)
            fill, ended, _ = tokenizer.decode(written[row]).partition(ANSWER)
            if ended and not any(mark in fill for mark in (PERTURB, BLANK, SEPARATOR, "\ufffd")):
                fills[row] = fill.replace(EMPTY, "").strip()
            elif not ended and token != tokenizer.eos_token_id and len(written[row]) < limits[row // SAMPLES]:
                going.append(index)
        if going != list(range(len(ids))) or len(rows) != len(ids):
            cache.batch_select_indices(sources[going])
        rows, ids = rows[going], drawn[going]
        mask = torch.cat([mask[sources[going]], torch.ones_like(ids)], 1)
    return fills
