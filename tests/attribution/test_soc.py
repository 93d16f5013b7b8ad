import re
from collections import Counter

import numpy as np
import pytest
import torch
from captum.attr import FeatureAblation

from isogloss.attribution.budget import Allocation, Options, Span
from isogloss.attribution.sampler import ContextSampler
from isogloss.attribution.soc import occlusion, score_allocations, score_occurrences
from isogloss.errors import UserError
from isogloss.models.classifier import SentenceClassifier
from isogloss.models.contexts import Context, Occurrence
from isogloss.models.inference import Predictor
from support import CPU_FP32, DISTILBERT, MINILM

# Each sentence as the text before the phrase, the phrase, and the text after it.
SPANS = [
    ("I owe ", "Uncle Sam", " a third of my paycheck in taxes."),
    ("I owe Uncle Sam ", "a third of my paycheck", " in taxes."),
    ("", "Knackered", ", to be honest."),
    ("Café 😀 naïve ", "neighbourhoods", ""),
    ("He typed [PAD] and ", "[MASK] twice", "!"),
    ("", "Cheers mate", ""),
]


def context(before, phrase, after):
    return Context(before + phrase + after, len(before), len(before) + len(phrase))


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    model = SentenceClassifier(MINILM, classes=2, use_internationality=False, max_tokens=64)
    # Margins as large as a trained model's, so that the tolerances mean something.
    torch.nn.init.normal_(model.head.weight, std=0.5)
    return model.eval()


@pytest.fixture(scope="module")
def sampler():
    return ContextSampler.load(DISTILBERT, CPU_FP32, window=3, resample_share=0.5)


def captum_score(model, before, phrase, after):
    tokenizer = model.tokenizer
    parts = [tokenizer(part, add_special_tokens=False)["input_ids"] for part in (before, phrase, after)]
    ids = torch.tensor([[tokenizer.cls_token_id, *parts[0], *parts[1], *parts[2], tokenizer.sep_token_id]])
    groups = torch.tensor([[0] * (1 + len(parts[0])) + [1] * len(parts[1]) + [0] * (len(parts[2]) + 1)])

    def margin(ids):
        logits = model(ids, torch.ones_like(ids))
        return logits[:, 0] - logits[:, 1]

    attributions = FeatureAblation(margin).attribute(ids, baselines=tokenizer.pad_token_id, feature_mask=groups)
    return attributions[0, 1 + len(parts[0])].item()


def test_without_sampling_scores_equal_captums_feature_ablation(model):
    occurrences = [Occurrence(context(*span), "", 1) for span in SPANS]
    scores = score_occurrences(Predictor(model, CPU_FP32), None, occurrences)
    assert scores == pytest.approx([captum_score(model, *span) for span in SPANS], abs=1e-4)
    assert np.abs(scores).min() > 0.01


def test_batch_size_order_and_company_do_not_change_sampled_scores(model, sampler):
    occurrences = [Occurrence(context(*span), f"span {i}", 3) for i, span in enumerate(SPANS)]
    together = score_occurrences(Predictor(model, CPU_FP32, 4096), sampler, occurrences)
    alone = [score_occurrences(Predictor(model, CPU_FP32, 1), sampler, [one])[0] for one in reversed(occurrences)]
    assert together == pytest.approx(alone[::-1], abs=1e-4)


def test_a_score_is_the_mean_occlusion_over_its_drawn_contexts(model, sampler):
    predictor, span = Predictor(model, CPU_FP32), context(*SPANS[0])
    each = occlusion(predictor, sampler.sample([Occurrence(span, "id", 4)]))
    assert score_occurrences(predictor, sampler, [Occurrence(span, "id", 4)]) == pytest.approx([each.mean()], abs=1e-4)
    assert each.std() > 0.01


def test_the_sampler_rewrites_whole_words_inside_the_window_only(sampler):
    original = context("Far far away we all owe ", "Uncle Sam", " unbelievably large sums every single year")
    drawn = sampler.sample([Occurrence(original, "", 30)])
    changed = set()
    for text, start, end in drawn:
        assert text[start:end] == "Uncle Sam"
        assert all(word.isalnum() for word in text.split())
        changed |= {i for i, (a, b) in enumerate(zip(text.split(), original.text.split(), strict=True)) if a != b}
    assert changed == {3, 4, 5, 8, 9, 10}


def test_the_sampler_draws_what_the_language_model_expects(sampler):
    drawn = sampler.sample([Occurrence(context("", "Welcome, ladies and", " potatoes!"), "", 20)])
    assert sum("potatoes" in new.text for new in drawn) == 10
    assert sum("gentlemen" in new.text for new in drawn) >= 6


@pytest.fixture
def asked(sampler, monkeypatch):
    """The gaps that the language model is asked to fill."""
    gaps, fill = [], sampler._filler.fill
    monkeypatch.setattr(sampler._filler, "fill", lambda more: gaps.extend(more) or fill(more))
    return gaps


@pytest.mark.parametrize("phrase", ["qa", "qa qb qc"])
def test_first_draws_rewrite_each_pair_of_words_as_if_by_separate_coins(sampler, phrase):
    # Made-up words, which the model cannot draw again. Short and long phrases take different paths.
    drawn = sampler.sample([Occurrence(context("zqx ", phrase, " xqz"), str(seed), 1) for seed in range(600)])
    outcomes = Counter(("zqx" in new.text, "xqz" in new.text) for new in drawn)
    assert [count / 600 for count in outcomes.values()] == pytest.approx([0.25] * 4, abs=0.06)


def test_a_sentences_phrases_share_passes_of_the_sampler_except_in_the_textbook(model, sampler, asked):
    text = "we all owe the bank a lot of money"
    allocations = [Allocation(Span(word[0], "", "s", text, *word.span()), 2) for word in re.finditer(r"\w+", text)]
    passes = {}
    for mode in ("budget", "textbook"):
        score_allocations(Predictor(model, CPU_FP32), sampler, Options(mode=mode), allocations)
        passes[mode] = len({gap.ids for gap in asked})
        asked.clear()
    assert passes["budget"] <= 4 < 12 < passes["textbook"]


def test_an_encoder_with_no_language_model_head_is_refused_as_a_sampler():
    with pytest.raises(UserError, match="not a masked language model"):
        ContextSampler.load(MINILM, CPU_FP32, window=1, resample_share=1)


def test_a_phrase_deep_in_a_very_long_sentence_still_counts(model, sampler):
    spans = [context("word " * 1900, "Uncle Sam", " word" * 100), context("", "word " * 2000, "end")]
    scores = score_occurrences(Predictor(model, CPU_FP32), sampler, [Occurrence(span, "", 2) for span in spans])
    assert np.abs(scores).min() > 0.01
