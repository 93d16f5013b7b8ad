"""Adds a linear model to a trained classifier. Each sees what the other misses, and the linear one costs seconds."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from isogloss.models.classifier import SentenceClassifier
from isogloss.models.device import Hardware
from isogloss.models.inference import Predictor
from isogloss.models.ngrams import NgramWeights, ngram_keys

ENCODED_TOGETHER = 5000
MIN_SENTENCES = 2
INVERSE_PENALTY = 0.1
# The blend is drawn to an even one as by this many sentences, since a small corpus has few validation authors.
EVEN_BLEND_SENTENCES = 20


def fit_ngrams(sequences: Sequence[Sequence[int]], is_target: np.ndarray, authors: np.ndarray) -> NgramWeights:
    """A logistic regression in which each n-gram is scaled by its authors' log ratio (Wang and Manning 2012)."""
    all_keys, rows = ngram_keys(sequences)
    keys, columns = np.unique(all_keys, return_inverse=True)
    counts = sparse.csr_array((np.ones(len(rows)), (rows.astype(np.int32), columns.astype(np.int32))))
    is_kept = (counts > 0).sum(0) >= MIN_SENTENCES
    keys, counts = keys[is_kept], counts[:, is_kept]
    people = sparse.csr_array((np.ones(len(authors)), (pd.factorize(authors)[0], np.arange(len(authors)))))
    users, is_targets = (people @ counts) > 0, (people @ is_target) > 0
    target, reference = users[is_targets].sum(0), users[~is_targets].sum(0)
    odds = target.sum() / reference.sum()
    # Pseudo-counts in the expected proportion, two in all.
    ratios = (target + 2 * odds / (1 + odds)) / (reference + 2 / (1 + odds)) / odds
    scales = np.abs(np.log(ratios))
    model = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", solver="liblinear", dual=True, tol=0.1)
    model.set_params(random_state=0).fit(counts.multiply(scales).tocsr(), is_target)
    return NgramWeights(torch.from_numpy(keys), torch.from_numpy(model.coef_[0] * scales))


def blend_weights(margins: np.ndarray, is_target: np.ndarray) -> np.ndarray:
    """For each column of margins a weight that is not negative, and then a bias: the likeliest, with even sides."""
    features = np.column_stack([margins, np.ones(len(margins))]) * np.where(is_target, 1, -1)[:, None]
    sizes, even = compute_sample_weight("balanced", is_target), np.r_[0.5 / (margins.std(0) + 1e-9), 0]
    stiffness = EVEN_BLEND_SENTENCES / 4 * np.r_[margins.var(0), 0]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        right, pull = features @ weights, stiffness * (weights - even)
        return pull @ (weights - even) / 2 - sizes @ log_expit(right), pull - (sizes * expit(-right)) @ features

    return minimize(loss, even, jac=True, bounds=[*[(0, None)] * margins.shape[1], (None, None)]).x


def blend(model: SentenceClassifier, hardware: Hardware, labelled: Iterable[dict[str, Any]]) -> None:
    """The blend is chosen on the `validation` split, which neither part has seen. The margin ends as log odds."""
    rows = pd.DataFrame(labelled)
    # In parts, since a tokenizer keeps much about each text.
    parts = (rows.text.iloc[start : start + ENCODED_TOGETHER] for start in range(0, len(rows), ENCODED_TOGETHER))
    rows["ids"] = [ids for part in parts for ids in model.encode(part.tolist())]

    def fitted_to(own: pd.DataFrame) -> NgramWeights:
        return fit_ngrams(own.ids.tolist(), own.is_target.to_numpy(), own.author_id.to_numpy())

    validation = rows[rows.split == "validation"]
    # A predictor may lower the precision of the model that it is given.
    own_margins = Predictor(deepcopy(model), hardware).margins(validation.ids.tolist())
    their_margins = fitted_to(rows[rows.split == "train"])(validation.ids.tolist()).numpy()
    own, theirs, bias = blend_weights(np.column_stack([own_margins, their_margins]), validation.is_target.to_numpy())
    ngrams = fitted_to(rows)
    model.blend(float(own), NgramWeights(ngrams.keys, float(theirs) * ngrams.weights), float(bias))
