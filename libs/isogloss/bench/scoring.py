"""`bench scoring`: the budget mode against the textbook mode, with the same models, precision and kernels."""

import random
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from isogloss.attribution.budget import EXTRA_CHARACTERS, Options, Share, Span, plan, reported
from isogloss.attribution.estimates import Estimate, Scorer, estimate_all, score_in_chunks
from isogloss.attribution.sampler import ContextSampler
from isogloss.attribution.soc import score_shares
from isogloss.bench.material import Material
from isogloss.bench.timing import describe_hardware, timed
from isogloss.errors import UserError
from isogloss.models.classifier import SentenceClassifier
from isogloss.models.device import choose_hardware
from isogloss.models.inference import Predictor
from isogloss.models.quality import ranks

EXPRESSIONS = 200
# The textbook takes days, so it is timed on this many random phrases for each expression that is compared.
TIMED_PHRASES_PER_EXPRESSION = 3
REFERENCE_DRAWS = 1000
WARM_UP_PHRASES = 10
# Takes a title, a total and a unit, and yields a function to call with the amount done.
Progress = Callable[[str, int, str], AbstractContextManager[Callable[[int], None]]]


def run(
    material: Material,
    expressions: int = EXPRESSIONS,
    reference_draws: int = REFERENCE_DRAWS,
    progress: Progress = lambda *_: nullcontext(lambda _: None),
) -> dict[str, Any]:
    spans, rng = material.spans, random.Random(material.options.seed)
    ours, textbook = (replace(material.options, mode=mode) for mode in ("budget", "textbook"))
    frequent = reported(spans, ours)
    if min(len(frequent), expressions) < 2:
        raise UserError("A ranking needs two frequent expressions at least. Use more text, or compare more.")
    hardware = choose_hardware(material.precision)
    predictor = Predictor(SentenceClassifier.load(material.classifier), hardware, material.batch_tokens)
    sampler = ContextSampler.load(ours.sampler, hardware, ours.window, ours.resample_share) if ours.sampler else None

    def score_all(title: str, options: Options, shares: list[Share], finish: Callable[..., Any]) -> Any:
        with progress(title, _draws(shares), "contexts") as show:
            return finish(shares, _showing(show, partial(score_shares, predictor, sampler, options)))

    def time_textbook(shares: list[Share]) -> float:
        return timed(partial(score_all, "timing the textbook", textbook, shares, score_in_chunks))[1]

    timed_shares = plan(rng.sample(spans, min(len(spans), TIMED_PHRASES_PER_EXPRESSION * expressions)), textbook)
    score_shares(predictor, sampler, textbook, timed_shares[:WARM_UP_PHRASES])
    # Half before and half after, so that a machine whose speed drifts favours neither side.
    sample_seconds = time_textbook(timed_shares[0::2])
    shares, planning_seconds = timed(partial(plan, spans, ours))
    estimates, seconds = timed(partial(score_all, "scoring", ours, shares, estimate_all))
    sample_seconds += time_textbook(timed_shares[1::2])
    seconds += planning_seconds
    textbook_seconds = sample_seconds * _size(spans) / _size([share.span for share in timed_shares])

    compared = rng.sample(sorted(frequent), min(expressions, len(frequent)))
    reference = [share for name in compared for share in _reference(frequent[name], textbook, reference_draws, rng)]
    return {
        **material.description,
        **describe_hardware(hardware),
        "phrases": len(spans),
        "expressions": len(estimates),
        "contexts": _draws(shares),
        "seconds": seconds,
        "textbook_contexts": len(spans) * textbook.most_draws,
        "textbook_timed_on": f"a random {len(timed_shares):,} phrases, scaled up by their sentences' length",
        "textbook_seconds": textbook_seconds,
        "speedup": textbook_seconds / seconds,
        "compared_expressions": len(compared),
        "compared_on_part_of_their_draws": sum(
            len(frequent[name]) * textbook.most_draws > reference_draws for name in compared
        ),
        "reference_draws": reference_draws,
        **_agreement(estimates, score_all("textbook scores", textbook, reference, estimate_all)),
    }


def _showing(show: Callable[[int], None], score: Scorer) -> Scorer:
    done = 0

    def showing(shares: Sequence[Share]) -> np.ndarray:
        nonlocal done
        scores = score(shares)
        done += _draws(shares)
        show(done)
        return scores

    return showing


def _draws(shares: Sequence[Share]) -> int:
    return sum(share.draws for share in shares)


def _size(spans: list[Span]) -> int:
    return sum(len(span.text) + EXTRA_CHARACTERS for span in spans)


def _reference(spans: list[Span], textbook: Options, most: int, rng: random.Random) -> list[Share]:
    """The textbook's draws, or `most` of them spread evenly. That adds noise, which can only lower the agreement."""
    each, extra = divmod(min(most, len(spans) * textbook.most_draws), len(spans))
    shares = [Share(span, each + (place < extra)) for place, span in enumerate(rng.sample(spans, len(spans)))]
    return [share for share in shares if share.draws]


def _agreement(estimates: list[Estimate], reference: list[Estimate]) -> dict[str, float]:
    ours = {estimate.expression: estimate for estimate in estimates}
    scores, lows, highs = np.array([ours[entry.expression][1:4] for entry in reference], float).T
    expected = np.array([entry.score for entry in reference])
    return {
        "spearman": float(np.corrcoef(ranks(scores), ranks(expected))[0, 1]),
        "pearson": float(np.corrcoef(scores, expected)[0, 1]),
        "coverage": float(((lows <= expected) & (expected <= highs)).mean()),
    }
