"""Many sentences' tokens as arrays, and the runs of them that a lexicon holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from isogloss.words import TOKEN

_OTHER_SPACE = re.compile(r"[^\S ]")


def spread(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """All of these ranges, one after another."""
    return np.repeat(starts - starts_of(lengths), lengths) + np.arange(lengths.sum())


def starts_of(lengths: np.ndarray) -> np.ndarray:
    return lengths.cumsum() - lengths


def changes(values: np.ndarray) -> np.ndarray:
    """Where each stretch of equal values begins."""
    return np.flatnonzero(np.r_[len(values) > 0, values[1:] != values[:-1]])


class Tokens:
    """No token spans a space, so the pattern runs only once on each distinct stretch between spaces."""

    def __init__(self, texts: pa.Array | pa.ChunkedArray) -> None:
        texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
        split = pc.split_pattern(texts.fill_null(""), " ")
        encoded = split.flatten().dictionary_encode()
        if _OTHER_SPACE.search("".join(distinct := encoded.dictionary.to_pylist())):
            split = pc.split_pattern(pa.array(_OTHER_SPACE.sub(" ", text or "") for text in texts.to_pylist()), " ")
            encoded = split.flatten().dictionary_encode()
            distinct = encoded.dictionary.to_pylist()
        cut = [[stretch] if stretch.isalnum() else TOKEN.findall(stretch) for stretch in distinct]
        self._cut_sizes = np.fromiter(map(len, cut), np.int64, len(cut))
        self._spellings = pa.array(list(chain.from_iterable(cut)), pa.string()).dictionary_encode()
        self._stretches = encoded.indices.to_numpy()
        self._stretch_sizes = self._cut_sizes[self._stretches]
        self._first_stretches = split.offsets.to_numpy()
        # For each sentence, its number of tokens.
        self.sizes: np.ndarray = np.diff(np.r_[0, self._stretch_sizes.cumsum()][self._first_stretches])

    @cached_property
    def spellings(self) -> pa.Array:
        """The distinct tokens, as they are written."""
        return self._spellings.dictionary

    @cached_property
    def lowered(self) -> list[str]:
        """Those in lower case. Arrow's own function knows no final sigma."""
        return [spelling.lower() for spelling in self.spellings.to_pylist()]

    @cached_property
    def spelling(self) -> np.ndarray:
        """For each token, its place in `spellings`."""
        places = spread(starts_of(self._cut_sizes)[self._stretches], self._stretch_sizes)
        return self._spellings.indices.to_numpy()[places]

    @cached_property
    def is_spaced(self) -> np.ndarray:
        """For each token, whether it begins a stretch: "check-in" is not "check - in"."""
        return self._marked(self._stretch_sizes)

    @cached_property
    def is_first(self) -> np.ndarray:
        """For each token and for the end, whether a sentence begins there."""
        return np.r_[self._marked(self.sizes), True]

    @cached_property
    def sentence(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def offsets(self) -> tuple[np.ndarray, np.ndarray]:
        """Of each token's start and end in its sentence, in code points."""
        lengths = pc.utf8_length(self.spellings).to_numpy().astype(np.int64)[self.spelling]
        before = starts_of(lengths)
        spaces = np.repeat(np.arange(len(self._stretches)), self._stretch_sizes) - self._first_stretches[self.sentence]
        start = before - before[starts_of(self.sizes)[self.sentence]] + spaces
        return start, start + lengths

    def matching(self, pattern: str) -> np.ndarray:
        """For each token as it is written, whether the pattern is found in it."""
        return pc.match_substring_regex(self.spellings, pattern).to_numpy(zero_copy_only=False)[self.spelling]

    def _marked(self, sizes: np.ndarray) -> np.ndarray:
        marks = np.zeros(self.sizes.sum() + 1, bool)
        marks[starts_of(sizes)] = True
        return marks[:-1]


class Found(NamedTuple):
    """Occurrences: each one's place in the lexicon, its first token and its number of tokens."""

    entry: np.ndarray
    start: np.ndarray
    length: np.ndarray


@dataclass(frozen=True)
class _Level:
    """The beginnings of one length."""

    keys: pd.Index
    # For each, the entry that ends there or -1, and whether any goes on.
    entry: np.ndarray
    goes_on: np.ndarray


class Lexicon:
    """A trie of distinct runs, which is walked from all tokens at once. Its entries are in the order given."""

    def __init__(self, words: np.ndarray, word: np.ndarray, is_spaced: np.ndarray, sizes: np.ndarray) -> None:
        """`word` has the place in `words` of each token of the runs, and `sizes` each run's number of them."""
        codes, vocabulary = pd.factorize(words)
        self._vocabulary, self._levels = pd.Index(vocabulary, object), list[_Level]()
        word, first, entries = codes[word], starts_of(sizes), np.flatnonzero(sizes)
        node = np.zeros(len(entries), np.int64)
        while len(entries):
            at = first[entries] + len(self._levels)
            node, keys = pd.factorize(self._key(node, word[at], is_spaced[at]) if self._levels else word[at])
            ends = sizes[entries] == len(self._levels) + 1
            level = _Level(pd.Index(keys), np.full(len(keys), -1), np.zeros(len(keys), bool))
            level.entry[node[ends]], level.goes_on[node[~ends]] = entries[ends], True
            self._levels.append(level)
            entries, node = entries[~ends], node[~ends]

    @classmethod
    def of_expressions(cls, expressions: pa.Array) -> "Lexicon":
        tokens = Tokens(expressions)
        return cls(tokens.spellings.to_numpy(zero_copy_only=False), tokens.spelling, tokens.is_spaced, tokens.sizes)

    @classmethod
    def of_runs(cls, runs: pa.ListArray) -> "Lexicon":
        """From lists of tokens, each with any space before it. Alone, a run such as "'s a" would be cut anew."""
        tokens = runs.flatten()
        encoded = pc.utf8_ltrim(tokens, " ").dictionary_encode()
        is_spaced = pc.starts_with(tokens, " ").to_numpy(zero_copy_only=False)
        words = encoded.dictionary.to_numpy(zero_copy_only=False)
        return cls(words, encoded.indices.to_numpy(), is_spaced, runs.value_lengths().to_numpy())

    def find(self, tokens: Tokens) -> Found:
        """Shorter ones first, then in the order of the text."""
        nothing = np.zeros(0, np.int64)
        return Found(*map(np.concatenate, zip(Found(nothing, nothing, nothing), *self._walk(tokens), strict=True)))

    def _walk(self, tokens: Tokens) -> Iterator[Found]:
        known = self._vocabulary.get_indexer(pd.Index(tokens.lowered, object))
        word = known[tokens.spelling]
        may_follow = np.r_[word >= 0, False] & ~tokens.is_first
        start = np.arange(len(word))
        for length, level in enumerate(self._levels, 1):
            if length == 1:
                node = level.keys.get_indexer(known)[tokens.spelling]
            else:
                at = start + (length - 1)
                node = level.keys.get_indexer(self._key(node, word[at], tokens.is_spaced[at]))
            held = np.flatnonzero(node >= 0)
            start, node = start[held], node[held]
            ends = np.flatnonzero((entry := level.entry[node]) >= 0)
            yield Found(entry[ends], start[ends], np.full(len(ends), length))
            going = np.flatnonzero(level.goes_on[node] & may_follow[start + length])
            start, node = start[going], node[going]

    def _key(self, node: np.ndarray, word: np.ndarray, is_spaced: np.ndarray) -> np.ndarray:
        return (node * len(self._vocabulary) + word) * 2 + is_spaced
