"""Words whose senses lean apart. Uses are clustered without their sides, and only then are the sides compared."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import chi2, false_discovery_control, fisher_exact
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from isogloss.findings.evidence import leans
from isogloss.languages.language import Language
from isogloss.models.contexts import Context
from isogloss.models.embedding import from_bytes, unit
from isogloss.words import TOKEN

SCREENED_DIRECTIONS, CLUSTERED_DIRECTIONS = 4, 16
# The mean of fewer is their own, and without it any two clusters would point apart.
WORDS_FOR_A_MEAN = 10
CLUSTERS, SMALLEST_SENSE = 5, 8
# Separations: the squared distance of two clusters' centres over the variance within them. Below the first they are
# one cluster. From the second they are two senses, and so they are if the cosine of their centres is under the third.
ONE_CLUSTER, TWO_SENSES, TWO_SENSES_BY_COSINE = 0.35, 0.85, 0.65
# By the first, chance splits at most one word in 200.
LEVEL, LARGEST_Q_VALUE = 0.005, 0.25
ALIKE_LEVEL = 0.05
# A cue of three words is taken if it has this share of the uses of the best one.
LONGER_CUE = 0.7
# For a sense with no cue of its own.
OTHER_USES = "other uses"
# The places of its uses among those of the word.
Cluster = np.ndarray


def screening_p_value(vectors: np.ndarray, is_target: np.ndarray) -> float:
    """Whether the side goes with the directions in which a word's uses differ most: a score test."""
    centred, residuals = vectors - vectors.mean(0), is_target - is_target.mean()
    directions = np.linalg.eigh(centred @ centred.T).eigenvectors[:, -SCREENED_DIRECTIONS:]
    statistic = ((residuals @ directions) ** 2).sum() / (residuals.var() or 1)
    return float(chi2.sf(statistic, SCREENED_DIRECTIONS))


def split(uses: pd.DataFrame, tested: int, target_share: float, language: Language) -> pd.DataFrame:
    """The uses of the words that are split, each with its sense's figures, and its `place` from the most typical.

    `uses` are of the words that passed the screening, among `tested` ones. The others count as tests that failed.
    """
    uses = uses.sort_values(["expression", "sentence_id"], ignore_index=True)
    vectors = from_bytes(uses.vector)
    words, is_target = uses.groupby("expression").indices, (uses.side == "target").to_numpy()
    if len(words) >= WORDS_FOR_A_MEAN:
        vectors = unit(vectors - vectors.mean(0))
    found = {word: senses_of(vectors[rows], is_target[rows]) for word, rows in words.items()}
    q_values = false_discovery_control([p_value for p_value, _ in found.values()] + [1] * (tested - len(found)))
    senses = [uses.head(0).assign(**dict.fromkeys(["sense", "example", "place", "lean", "q_value"]))]
    for (word, (p_value, clusters)), q_value in zip(found.items(), q_values, strict=False):
        # "etc" has no senses, however unlike its neighbours are.
        if p_value < LEVEL and q_value < LARGEST_Q_VALUE and language.is_in_dictionary(word):
            own = [_most_typical_first(words[word][cluster], vectors) for cluster in clusters]
            senses += [
                sense.assign(q_value=q_value) for sense in _described([uses.iloc[rows] for rows in own], language)
            ]
    table = pd.concat(senses[1:] or senses, ignore_index=True)
    for side in ("target", "reference"):
        table[f"{side}_authors"] = (table.side == side).groupby([table.expression, table.sense]).transform("sum")
        table[f"{side}_effective"] = table[f"{side}_authors"].astype(float)
    table["expected_share"] = target_share
    table["sampled"] = table.groupby("expression").side.transform("size")
    return table.assign(lean=leans(table).lean)


def senses_of(vectors: np.ndarray, is_target: np.ndarray) -> tuple[float, list[Cluster]]:
    """The p-value of the sense that leans furthest from the others, and the senses."""
    clusters = _clusters(vectors)
    by_lean = sorted(clusters, key=lambda cluster: is_target[cluster].mean())
    if not _are_two_senses(vectors, by_lean[0], by_lean[-1]):
        return 1.0, []
    least = min(_p_value(is_target[cluster], np.delete(is_target, cluster)) for cluster in clusters)

    def are_alike(one: Cluster, other: Cluster) -> bool:
        leans_alike = _p_value(is_target[one], is_target[other]) > ALIKE_LEVEL
        return leans_alike and not _are_two_senses(vectors, one, other)

    # Bonferroni's correction. Two clusters are one test.
    p_value = min(1.0, least * (len(clusters) if len(clusters) > 2 else 1))
    # The test is done, so the sides may now say which clusters need no row of their own.
    while len(clusters) > 2 and (alike := [p for p in _closest_first(vectors, clusters) if are_alike(*p)]):
        clusters = _merged(clusters, *alike[0])
    return p_value, clusters


def _clusters(vectors: np.ndarray) -> list[Cluster]:
    """k-means finds too many, and those that are small or close are merged."""
    count = min(CLUSTERS, len(np.unique(vectors, axis=0)))
    # In all directions, k-means ends somewhere else from each start.
    reduced = PCA(min(CLUSTERED_DIRECTIONS, *vectors.shape), svd_solver="full").fit_transform(vectors)
    labels = KMeans(count, n_init=20, random_state=0).fit_predict(reduced)
    clusters = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    while needless := [
        pair
        for pair in _closest_first(vectors, clusters)
        if min(map(len, pair)) < SMALLEST_SENSE or _separation(vectors, *pair) < ONE_CLUSTER
    ]:
        clusters = _merged(clusters, *needless[0])
    return clusters


def _closest_first(vectors: np.ndarray, clusters: list[Cluster]) -> list[tuple[Cluster, Cluster]]:
    return sorted(combinations(clusters, 2), key=lambda pair: _separation(vectors, *pair))


def _merged(clusters: list[Cluster], one: Cluster, other: Cluster) -> list[Cluster]:
    return [*(cluster for cluster in clusters if cluster is not one and cluster is not other), np.r_[one, other]]


def _separation(vectors: np.ndarray, one: Cluster, other: Cluster) -> float:
    """Less what chance alone gives clusters of these sizes."""
    within = sum(len(own) * vectors[own].var(0).sum() for own in (one, other)) / max(len(one) + len(other) - 2, 1)
    between = ((vectors[one].mean(0) - vectors[other].mean(0)) ** 2).sum()
    return float(between / max(within, 1e-9) - 1 / len(one) - 1 / len(other))


def _are_two_senses(vectors: np.ndarray, one: Cluster, other: Cluster) -> bool:
    cosine = unit(vectors[one].mean(0)) @ unit(vectors[other].mean(0))
    return bool(cosine < TWO_SENSES_BY_COSINE or _separation(vectors, one, other) >= TWO_SENSES)


def _p_value(one: np.ndarray, other: np.ndarray) -> float:
    return float(fisher_exact([[own.sum(), (~own).sum()] for own in (one, other)]).pvalue)


def _most_typical_first(rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return rows[np.argsort(-vectors[rows] @ vectors[rows].mean(0), kind="stable")]


def _described(senses: Sequence[pd.DataFrame], language: Language) -> list[pd.DataFrame]:
    """A sense's cue is the run of words that it has most beyond the word's other senses."""
    frames = [[_frames(Context(*use)) for use in own[["text", "start_char", "end_char"]].to_numpy()] for own in senses]
    counts = [Counter(frame for use in own for frame in use) for own in frames]
    everywhere, described = sum(counts, Counter[str]()), list[pd.DataFrame]()
    for uses, own, counted in zip(senses, frames, counts, strict=True):
        word, taken = uses.expression.iloc[0], {sense.sense.iloc[0] for sense in described}
        merits = {frame: times**2 / everywhere[frame] for frame, times in counted.items() if frame not in taken}
        best = max(merits.values(), default=0)
        good = [frame for frame, merit in merits.items() if merit >= LONGER_CUE * best]
        cue = max(good, key=lambda f: (language.strip_stopwords(f) != word, f.count(" "), merits[f]), default=None)
        example = next((text for text, use in zip(uses.text, own, strict=True) if cue in use), uses.text.iloc[0])
        cue = cue or next(name for name in (OTHER_USES, f"{OTHER_USES} {len(taken) + 1}") if name not in taken)
        described.append(uses.assign(sense=cue, example=example, place=range(len(uses))))
    return described


def _frames(context: Context) -> list[str]:
    """The runs of two and three words that hold the word."""
    text, start, end = context.narrowed(2)
    tokens = list(TOKEN.finditer(text))
    runs = (tokens[at : at + length] for length in (2, 3) for at in range(len(tokens) - length + 1))
    holding = (run for run in runs if run[0].start() <= start and end <= run[-1].end())
    return [text[run[0].start() : run[-1].end()].lower() for run in holding if all(t[0][0].isalpha() for t in run)]
