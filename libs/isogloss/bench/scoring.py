"""`bench scoring`: the budget mode against the textbook mode, with the same models, precision and kernels."""

import gc
import random
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from isogloss.attribution.budget import EXTRA_CHARACTERS, Allocation, Options, Span, allocate, plan, reported
from isogloss.attribution.estimates import CHUNK_DRAWS, Estimate, Scorer, by_sentence, estimate_all
from isogloss.attribution.soc import load_sampler, score_allocations
from isogloss.bench.material import Material
from isogloss.bench.timing import describe_hardware, timed
from isogloss.errors import UserError
from isogloss.models.classifier import SentenceClassifier
from isogloss.models.device import choose_hardware
from isogloss.models.inference import Predictor

EXPRESSIONS = 200
# The textbook takes days, so it is timed on one sentence for every so many expressions that are compared.
EXPRESSIONS_PER_TIMED_SENTENCE = 6
TIMED_CONTEXTS = 40_000
REFERENCE_DRAWS = 1000
WARM_UP_PHRASES = 10
# Takes a title, a total and a unit, and yields a function to call with the amount done.
Progress = Callable[[str, int, str], AbstractContextManager[Callable[[int], None]]]
# Takes a score, its standard error and its degrees of freedom. It needs SciPy, which a bare GPU machine lacks.
Interval = Callable[[float, float | None, int | None], tuple[float | None, float | None]]


def run(
    material: Material,
    expressions: int = EXPRESSIONS,
    reference_draws: int = REFERENCE_DRAWS,
    progress: Progress = lambda *_: nullcontext(lambda _: None),
    interval: Interval | None = None,
) -> dict[str, Any]:
    spans, rng = material.spans, random.Random(material.options.seed)
    ours, textbook = (replace(material.options, mode=mode) for mode in ("budget", "textbook"))
    frequent = reported(spans, ours)
    comparable = sorted(frequent.keys() if material.backed is None else frequent.keys() & material.backed)
    if min(len(comparable), expressions) < 2:
        raise UserError("A ranking needs two expressions that the evidence backs. Use more text, or compare more.")
    hardware = choose_hardware(material.precision)
    predictor = Predictor(SentenceClassifier.load(material.classifier), hardware, material.batch_tokens)
    sampler = load_sampler(ours, hardware, material.bigrams)

    def score_all(title: str, options: Options, allocations: list[Allocation]) -> list[Estimate]:
        with progress(title, _draws(allocations), "contexts") as show:
            return estimate_all(allocations, _showing(show, partial(score_allocations, predictor, sampler, options)))

    def seconds_for(options: Options, sentences: list[list[Allocation]]) -> float:
        score = partial(score_allocations, predictor, sampler, options)
        return timed(partial(estimate_all, list(chain(*sentences)), score))[1]

    allocations, seconds = timed(partial(plan, spans, ours, material.middle))
    every_phrase = plan(spans, textbook)
    our_sample = _random_sentences(allocations, rng)
    sample = _sentences_of_all_lengths(every_phrase, max(2, expressions // EXPRESSIONS_PER_TIMED_SENTENCE), rng)
    our_part, their_part = list(chain(*our_sample)), list(chain(*sample))
    score_allocations(predictor, sampler, textbook, their_part[:WARM_UP_PHRASES])
    # A collection of the whole corpus's rows, which no worker holds, would fall on one side.
    gc.freeze()
    turns, textbook_seconds = max(1, _draws(their_part) // CHUNK_DRAWS), 0.0
    with progress("timing", turns, "turns") as show:
        # The sides take turns, so that a machine whose speed drifts favours neither.
        for turn in range(turns):
            textbook_seconds += seconds_for(textbook, sample[turn::turns]) * _size(every_phrase) / _size(their_part)
            seconds += seconds_for(ours, our_sample[turn::turns]) * _size(allocations) / _size(our_part)
            show(turn + 1)
    gc.unfreeze()

    compared = rng.sample(comparable, min(expressions, len(comparable)))
    reference = [
        allocation for name in compared for allocation in _reference(frequent[name], textbook, reference_draws, rng)
    ]
    # An expression's draws do not depend on which others are scored.
    estimates = score_all("budget scores", ours, [s for name in compared for s in allocate(frequent[name], ours)])
    return {
        **material.description,
        **describe_hardware(hardware),
        "phrases": len(spans),
        "expressions": len(frequent),
        "contexts": _draws(allocations),
        "timed_on": _sample_in_words(our_part, allocations),
        "seconds": seconds,
        "textbook_contexts": _draws(every_phrase),
        "textbook_timed_on": _sample_in_words(their_part, every_phrase),
        "textbook_seconds": textbook_seconds,
        "speedup": textbook_seconds / seconds,
        "compared_among": "all" if material.backed is None else "those with a q_value under 0.05",
        "compared_expressions": len(compared),
        "compared_on_part_of_their_draws": sum(
            len(frequent[name]) * textbook.most_draws > reference_draws for name in compared
        ),
        "reference_draws": reference_draws,
        **_agreement(estimates, score_all("textbook scores", textbook, reference), interval),
    }


def _random_sentences(allocations: list[Allocation], rng: random.Random) -> list[list[Allocation]]:
    """With about TIMED_CONTEXTS draws at most."""
    sentences = by_sentence(allocations)
    return rng.sample(sentences, min(len(sentences), 1 + len(sentences) * TIMED_CONTEXTS // _draws(allocations)))


def _sample_in_words(part: list[Allocation], whole: list[Allocation]) -> str:
    if len(part) == len(whole):
        return "everything"
    sentences = len({allocation.span.sentence_id for allocation in part})
    return f"the {_draws(part):,} contexts of {sentences:,} random sentences, scaled up by their length"


def _sentences_of_all_lengths(allocations: list[Allocation], count: int, rng: random.Random) -> list[list[Allocation]]:
    """Whole sentences, since the textbook too drops inputs that a sentence's phrases happen to have in common."""
    sentences = sorted(by_sentence(allocations), key=lambda own: len(own[0].span.text))
    step = max(1, len(sentences) // count)
    return sentences[rng.randrange(step) :: step]


def _showing(show: Callable[[int], None], score: Scorer) -> Scorer:
    done = 0

    def showing(allocations: Sequence[Allocation]) -> np.ndarray:
        nonlocal done
        scores = score(allocations)
        done += _draws(allocations)
        show(done)
        return scores

    return showing


def _draws(allocations: Sequence[Allocation]) -> int:
    return sum(allocation.draws for allocation in allocations)


def _size(allocations: list[Allocation]) -> int:
    return sum(allocation.draws * (len(allocation.span.text) + EXTRA_CHARACTERS) for allocation in allocations)


def _reference(spans: list[Span], textbook: Options, most: int, rng: random.Random) -> list[Allocation]:
    """The textbook's draws, or `most` of them spread evenly. That adds noise, which can only lower the agreement."""
    each, extra = divmod(min(most, len(spans) * textbook.most_draws), len(spans))
    allocations = [Allocation(span, each + (place < extra)) for place, span in enumerate(rng.sample(spans, len(spans)))]
    return [allocation for allocation in allocations if allocation.draws]


def _agreement(estimates: list[Estimate], reference: list[Estimate], interval: Interval | None) -> dict[str, float]:
    by_expression = {estimate.expression: estimate for estimate in estimates}
    ours = [by_expression[entry.expression] for entry in reference]
    scores = np.array([[entry.score for entry in side] for side in (ours, reference)])
    ranks = scores.argsort().argsort()
    figures = {
        "spearman": float(np.corrcoef(ranks[0], ranks[1])[0, 1]),
        "pearson": float(np.corrcoef(scores[0], scores[1])[0, 1]),
    }
    if interval:
        lows, highs = np.array([interval(own.score, own.error, own.degrees) for own in ours], float).T
        figures["coverage"] = float(((lows <= scores[1]) & (scores[1] <= highs)).mean())
    return figures
