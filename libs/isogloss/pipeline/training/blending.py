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
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.utils.class_weight import compute_sample_weight

from isogloss.models.classifier import SentenceClassifier
from isogloss.models.device import Hardware
from isogloss.models.inference import Predictor
from isogloss.models.ngrams import PAIR_BASE, NgramWeights, ngram_keys

ENCODED_TOGETHER = 5000
MIN_SENTENCES = 2
INVERSE_PENALTY = 0.1
# The blend is drawn to an even one as by this many sentences, since a small corpus has few validation authors.
EVEN_BLEND_SENTENCES = 20


def fit_ngrams(sequences: Sequence[Sequence[int]], is_target: np.ndarray, authors: np.ndarray) -> list[NgramWeights]:
    """Two logistic regressions with the same keys. The first is mostly the better, but not where a side is tiny."""
    all_keys, rows = ngram_keys(sequences)
    keys, columns = np.unique(all_keys, return_inverse=True)
    counts = sparse.csr_array((np.ones(len(rows)), (rows.astype(np.int32), columns.astype(np.int32))))
    is_kept = (counts > 0).sum(0) >= MIN_SENTENCES
    keys, counts = keys[is_kept], counts[:, is_kept]
    both = _by_log_ratio(counts, is_target, authors), _by_tfidf(counts, is_target, keys < PAIR_BASE)
    return [NgramWeights(torch.from_numpy(keys), torch.from_numpy(weights)) for weights in both]


def _coefficients(features: sparse.csr_array, is_target: np.ndarray, inverse_penalty: float) -> np.ndarray:
    model = LogisticRegression(C=inverse_penalty, class_weight="balanced", solver="liblinear", dual=True, tol=0.1)
    return model.set_params(random_state=0).fit(features, is_target).coef_[0]


def _by_tfidf(counts: sparse.csr_array, is_target: np.ndarray, is_token: np.ndarray) -> np.ndarray:
    """It learns from rows of unit length. To stay a sum, it is applied as if all were of the mean length."""
    scales = TfidfTransformer().fit(counts).idf_ * is_token
    features = counts.multiply(scales).tocsr()
    return _coefficients(normalize(features), is_target, 1) * scales / sparse.linalg.norm(features, axis=1).mean()


def _by_log_ratio(counts: sparse.csr_array, is_target: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """Each n-gram is scaled by its authors' log ratio (Wang and Manning 2012)."""
    people = sparse.csr_array((np.ones(len(authors)), (pd.factorize(authors)[0], np.arange(len(authors)))))
    users, is_targets = (people @ counts) > 0, (people @ is_target) > 0
    target, reference = users[is_targets].sum(0), users[~is_targets].sum(0)
    odds = target.sum() / reference.sum()
    # Pseudo-counts in the expected proportion, two in all.
    ratios = (target + 2 * odds / (1 + odds)) / (reference + 2 / (1 + odds)) / odds
    scales = np.abs(np.log(ratios))
    return _coefficients(counts.multiply(scales).tocsr(), is_target, INVERSE_PENALTY) * scales


def blend_weights(margins: np.ndarray, is_target: np.ndarray) -> np.ndarray:
    """For each column of margins a weight that is not negative, and then a bias: the likeliest, with even sides."""
    features = np.column_stack([margins, np.ones(len(margins))]) * np.where(is_target, 1, -1)[:, None]
    sizes, even = compute_sample_weight("balanced", is_target), np.r_[1 / margins.shape[1] / (margins.std(0) + 1e-9), 0]
    stiffness = EVEN_BLEND_SENTENCES / 4 * np.r_[margins.var(0), 0]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        right, pull = features @ weights, stiffness * (weights - even)
        return pull @ (weights - even) / 2 - sizes @ log_expit(right), pull - (sizes * expit(-right)) @ features

    return minimize(loss, even, jac=True, bounds=[*[(0, None)] * margins.shape[1], (None, None)]).x


def blend(model: SentenceClassifier, hardware: Hardware, labelled: Iterable[dict[str, Any]]) -> None:
    """The blend is chosen on the `validation` split, which no part has seen. The margin ends as log odds."""
    rows = pd.DataFrame(labelled)
    # In parts, since a tokenizer keeps much about each text.
    parts = (rows.text.iloc[start : start + ENCODED_TOGETHER] for start in range(0, len(rows), ENCODED_TOGETHER))
    rows["ids"] = [ids for part in parts for ids in model.encode(part.tolist())]

    def fitted_to(own: pd.DataFrame) -> list[NgramWeights]:
        return fit_ngrams(own.ids.tolist(), own.is_target.to_numpy(), own.author_id.to_numpy())

    validation = rows[rows.split == "validation"]
    sequences = validation.ids.tolist()
    # A predictor may lower the precision of the model that it is given.
    margins = [Predictor(deepcopy(model), hardware).margins(sequences)]
    margins += [linear(sequences).numpy() for linear in fitted_to(rows[rows.split == "train"])]
    own, *theirs, bias = blend_weights(np.column_stack(margins), validation.is_target.to_numpy()).tolist()
    linears = fitted_to(rows)
    summed = torch.tensor(theirs) @ torch.stack([linear.weights for linear in linears])
    model.blend(own, NgramWeights(linears[0].keys, summed), bias)
