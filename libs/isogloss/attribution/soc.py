"""Sampling and occlusion (Jin et al. 2020): what a phrase adds to the classifier's margin."""

from collections.abc import Mapping, Sequence

import numpy as np

from isogloss.attribution.bigrams import BigramSampler
from isogloss.attribution.budget import Allocation, Options
from isogloss.attribution.patterns import Sampler
from isogloss.attribution.sampler import ContextSampler
from isogloss.models.classifier import SentenceClassifier
from isogloss.models.contexts import Context, Occurrence, encode_around
from isogloss.models.device import Hardware
from isogloss.models.inference import Predictor
from isogloss.words import BIGRAMS

# For each context, other phrases of its text that stay occluded throughout.
Hidden = Sequence[Sequence[Context]] | None


def load_sampler(options: Options, hardware: Hardware, bigrams: Mapping[str, int]) -> Sampler | None:
    if options.sampler == BIGRAMS:
        return BigramSampler(bigrams, options.window, options.resample_share)
    if options.sampler:
        return ContextSampler.load(options.sampler, hardware, options.window, options.resample_share)
    return None


def occlusion_pairs(model: SentenceClassifier, contexts: Sequence[Context], hidden: Hidden = None) -> list[list[int]]:
    """For each context its tokens, then the same with the phrase's set to the pad token and still attended to."""
    pad_id, sequences = model.tokenizer.pad_token_id, []
    encoded = encode_around(model.tokenizer, contexts, model.max_tokens)
    for context, tokens, others in zip(contexts, encoded, hidden or [()] * len(contexts), strict=True):
        baseline = tokens.occluded(others, pad_id)
        sequences += [baseline.ids, baseline.occluded([context], pad_id).ids]
    return sequences


def occlusion(predictor: Predictor, contexts: Sequence[Context], hidden: Hidden = None) -> np.ndarray:
    """The margin, less the margin without the phrase."""
    margins = predictor.margins(occlusion_pairs(predictor.model, contexts, hidden))
    return margins[0::2] - margins[1::2]


def score_occurrences(predictor: Predictor, sampler: Sampler | None, occurrences: Sequence[Occurrence]) -> np.ndarray:
    """Each occurrence's mean occlusion over its drawn contexts. With no sampler, in its own sentence."""
    if sampler is None:
        return occlusion(predictor, [occurrence.context for occurrence in occurrences])
    draws = [occurrence.draws for occurrence in occurrences]
    owners = np.repeat(np.arange(len(draws)), draws)
    return np.bincount(owners, occlusion(predictor, sampler.sample(occurrences))) / draws


def score_allocations(
    predictor: Predictor, sampler: Sampler | None, options: Options, allocations: Sequence[Allocation]
) -> np.ndarray:
    """The textbook samples for each phrase anew. Otherwise a sentence's phrases have one seed, and share passes."""
    occurrences = []
    for span, draws, _ in allocations:
        place = f" {span.start_char} {span.end_char}" if options.mode == "textbook" else ""
        context = Context(span.text, span.start_char, span.end_char)
        occurrences.append(Occurrence(context, f"{options.seed} {span.sentence_id}{place}", draws))
    return score_occurrences(predictor, sampler, occurrences)
