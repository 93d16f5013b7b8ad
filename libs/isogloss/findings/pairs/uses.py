"""The uses by which expressions are compared. An entry is an expression, or one sense of it."""

import numpy as np
import pandas as pd

from isogloss.findings import evidence
from isogloss.languages.language import Language
from isogloss.models.contexts import Context
from isogloss.models.embedding import centred, from_bytes, to_bytes, unit

FIGURES = ["target_effective", "reference_effective", "expected_share"]
# A word may have other senses than the one that it shares with another, so its nearest uses speak for it.
NEAREST_USES = 3
JUDGED_WINDOW = 6


class Uses:
    def __init__(self, rows: pd.DataFrame) -> None:
        """Each row is a use by the side that prefers its entry."""
        rows = rows.fillna({"sense": "", "scale": 1.0}).astype({"start_char": int, "end_char": int})
        rows = rows.sort_values(["expression", "sense", "place"], ignore_index=True)
        grouped = rows.groupby(["expression", "sense"])
        entries = grouped[["side", "scale", *FIGURES]].first().reset_index()
        self.entries = entries.join(evidence.leans(entries))
        self._rows = [grouped.indices[key] for key in zip(entries.expression, entries.sense, strict=True)]
        self._contexts = [Context(*use) for use in rows[["text", "start_char", "end_char"]].to_numpy()]
        self._raw = from_bytes(rows.vector)
        self.mean = self._raw.mean(0)
        self._vectors = centred(self._raw, self.mean)
        self.centres = unit(np.stack([self._vectors[own].mean(0) for own in self._rows]))

    def similarities(self, entries: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The cosine of two entries' centres or, if it is higher, that of one's nearest uses and the other's centre."""

        def by_nearest(own: np.ndarray, theirs: np.ndarray) -> np.ndarray:
            centres = self.centres[theirs].T
            return np.stack([np.sort(self._vectors[self._rows[at]] @ centres, 0)[-NEAREST_USES:].mean(0) for at in own])

        whole = self.centres[entries] @ self.centres[others].T
        return np.maximum(whole, np.maximum(by_nearest(entries, others), by_nearest(others, entries).T))

    def contexts_of(self, entry: int) -> list[Context]:
        return [self._contexts[row] for row in self._rows[entry]]

    def _nearest_first(self, entry: int, other: int) -> np.ndarray:
        return self._rows[entry][np.argsort(-self._vectors[self._rows[entry]] @ self.centres[other], kind="stable")]

    def swapped(self, entry: int, other: int, language: Language) -> list[tuple[str, str]]:
        """The one's nearest uses, as they are and with the other in its place."""
        contexts = (self._contexts[row] for row in np.resize(self._nearest_first(entry, other), NEAREST_USES))
        narrowed = (context.narrowed(JUDGED_WINDOW) for context in contexts)
        return [(context.text, context.holding(self.entries.expression[other], language).text) for context in narrowed]

    def prototype(self, entry: int, other: int) -> bytes:
        """The mean vector of the half of its uses that is nearer to the other."""
        rows = self._nearest_first(entry, other)
        return to_bytes(self._raw[rows[: max(NEAREST_USES, len(rows) // 2)]].mean(0))
