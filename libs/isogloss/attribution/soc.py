"""Sampling and occlusion (Jin et al. 2020): what a phrase adds to the classifier's margin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isogloss.attribution.contexts import Context, encode_around
from isogloss.attribution.sampler import ContextSampler
from isogloss.models.inference import Predictor


class Occurrence(NamedTuple):
    context: Context
    # Names this occurrence and the run's seed. Every draw follows from it.
    identity: str
    draws: int


def occlusion(predictor: Predictor, contexts: Sequence[Context]) -> np.ndarray:
    """The margin, less the margin with the phrase's tokens set to the pad token and still attended to."""
    model = predictor.model
    sequences = []
    for context, encoded in zip(contexts, encode_around(model.tokenizer, contexts, model.max_tokens), strict=True):
        occluded = list(encoded.ids)
        for position in encoded.covering(context.start, context.end):
            occluded[position] = model.tokenizer.pad_token_id
        sequences += [encoded.ids, occluded]
    margins = predictor.margins(sequences)
    return margins[0::2] - margins[1::2]


def score_occurrences(
    predictor: Predictor, sampler: ContextSampler | None, occurrences: Sequence[Occurrence]
) -> np.ndarray:
    """Each occurrence's mean occlusion over its drawn contexts. With no sampler, in its own sentence."""
    if sampler is None:
        return occlusion(predictor, [occurrence.context for occurrence in occurrences])
    draws = [(index, draw) for index, occurrence in enumerate(occurrences) for draw in range(occurrence.draws)]
    contexts = sampler.sample(
        [occurrences[index].context for index, _ in draws],
        [f"{occurrences[index].identity} {draw}" for index, draw in draws],
    )
    owners = [index for index, _ in draws]
    return np.bincount(owners, occlusion(predictor, contexts)) / np.bincount(owners)
