from collections import Counter

import numpy as np
import pytest

from isogloss.attribution.bigrams import BigramSampler
from isogloss.models.contexts import Context, Occurrence

COUNTS = {"the": 100, "cat": 40, "dog": 40, "sat": 20, "the cat": 30, "the dog": 30, "cat sat": 15}


def shares(left, right):
    sampler = BigramSampler(COUNTS, window=3, resample_share=0.5)
    drawn = Counter(sampler.word_between(left, right, draw) for draw in np.linspace(0, 1, 4000, endpoint=False))
    return [drawn[word] / 4000 for word in ("the", "cat", "dog", "sat")]


def test_words_are_drawn_as_a_markov_chain_would_have_them():
    alone = np.array([0.5, 0.2, 0.2, 0.1])
    # What the counted pairs leave of a word's uses goes to all words by their frequency.
    after_the, before_sat = (np.array([0, 30, 30, 0]) + 40 * alone) / 100, (np.array([0, 15, 0, 0]) + 5 * alone) / 20
    between = after_the * before_sat / alone
    assert shares(None, "unknown") == pytest.approx(alone, abs=1e-3)
    assert shares("the", None) == pytest.approx(after_the, abs=1e-3)
    assert shares("the", "sat") == pytest.approx(between / between.sum(), abs=1e-3)


def test_only_words_near_the_phrase_are_rewritten():
    sampler = BigramSampler(COUNTS, window=1, resample_share=0.5)
    drawn = sampler.sample([Occurrence(Context("Far 😀 near, My Mom next far", 12, 18), "seed", 20)])
    assert {text[start:end] for text, start, end in drawn} == {"My Mom"}
    assert all(text.startswith("Far 😀 ") and text.endswith(" far") for text, _, _ in drawn)
    assert [sum(word in context.text for context in drawn) for word in ("near,", "next")] == pytest.approx(
        [10, 10], abs=6
    )
