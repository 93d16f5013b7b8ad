"""Estimators in scikit-learn's manner. The label is always that of their own `predict`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline

from isogloss.counterfactual.black_box.answers import Answer, of_labels


class Estimator:
    def __init__(self, model: Any) -> None:
        # So that `predict` and `predict_proba` share the features.
        is_chain = isinstance(model, Pipeline) and len(model) > 1
        self._steps, self._last = model[:-1] if is_chain else None, model[-1] if is_chain else model
        is_forest = type(self._last) is RandomForestClassifier and self._last.n_outputs_ == 1
        self._votes = _forest_votes(self._last) if is_forest and self._steps is not None else None
        # With no `classes_`, a column is named after the label that came with it as the likeliest.
        self._names: dict[int, str] = {}

    def __call__(self, texts: list[str]) -> list[Answer]:
        features = texts if self._steps is None else self._steps.transform(texts)
        classes = getattr(self._last, "classes_", None)
        # A text that comes alone is the original or a result, for which only `predict` will do.
        if self._votes and len(texts) > 1:
            probabilities = self._votes(features)
            labels = self._last.classes_[probabilities.argmax(1)]
        else:
            probabilities, labels = self._last.predict_proba(features), self._last.predict(features)
        labels = labels.toarray() if issparse(labels) else np.asarray(labels)
        # A network's `predict` may give probabilities, any change of which would pass for a new label.
        is_scores = labels.dtype.kind == "f" and not np.isin(labels, (0, 1) if classes is None else classes).all()
        if labels.ndim == 2 and labels.shape[1] > 1 and not is_scores:
            return _sets(labels, probabilities)
        probabilities = np.asarray(probabilities, dtype=float)
        names = list(map(str, range(probabilities.shape[1]) if classes is None else classes))
        if is_scores:
            labels = np.array(names)[probabilities.argmax(1)]
        elif classes is None and labels.dtype.kind in "USO":
            self._names = (
                dict(zip(probabilities.argmax(1).tolist(), map(str, labels.ravel()), strict=True)) | self._names
            )
            names = [self._names.get(column, name) for column, name in enumerate(names)]
        return [
            Answer(str(label), dict(zip(names, row, strict=True)) if str(label) in names else {})
            for label, row in zip(labels.ravel(), probabilities.tolist(), strict=True)
        ]


def _sets(labels: np.ndarray, probabilities: Any) -> list[Answer]:
    """Of a model with several outputs, which are named by their numbers."""
    if labels.dtype.kind not in "biuf" or not np.isin(labels, (0, 1)).all():
        return [Answer(", ".join(map(str, row)), {}) for row in labels]
    if isinstance(probabilities, list):
        probabilities = np.column_stack([own[:, -1] for own in probabilities])
    rows = (probabilities.toarray() if issparse(probabilities) else np.asarray(probabilities)).tolist()
    return [
        of_labels(chosen.nonzero()[0], {str(number): value for number, value in enumerate(row)})
        for chosen, row in zip(labels, rows, strict=True)
    ]


def _forest_votes(forest: RandomForestClassifier) -> Callable[[Any], np.ndarray]:
    """`predict_proba`, without its checks for each tree: a search's small batches spend most of their time there."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    shares = np.concatenate([tree.value[:, 0] for tree in trees])
    starts = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])

    def votes(features: Any) -> np.ndarray:
        rows = csr_matrix(features, dtype=np.float32)
        return shares[np.array([tree.apply(rows) for tree in trees]) + starts[:, None]].sum(0) / len(trees)

    return votes
