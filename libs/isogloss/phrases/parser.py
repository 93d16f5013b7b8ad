"""Tokens in, trees out, whatever the tokens are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from benepar import ptb_unescape, subbatching
from nltk import Tree

from isogloss.languages.english.contractions import as_in_treebank, has_verbs_for_its, with_its_split
from isogloss.languages.english.tokens import Token, tokenize
from isogloss.models.device import Hardware
from isogloss.models.packed import quick_products
from isogloss.phrases.checkpoints import load_chart_parser
from isogloss.phrases.locate import parser_folder

# A chart costs the cube of its length, and encoders stop at 512 pieces: longer input is parsed in parts.
MAX_PART_WORDS = 120
MAX_PART_PIECES = 300
MAX_WORD_CHARACTERS = 30
UNREADABLE_WORD = "*"
UNKNOWN_TAG = "X"


@dataclass
class Words:
    """A sentence as benepar wants it."""

    words: list[str]
    space_after: list[bool]
    tree: Tree | None = None
    # How the tree spells the words, if not as the model reads them: -LRB- for a bracket.
    spellings: list[str] | None = None

    @classmethod
    def from_tokens(cls, tokens: Sequence[Token]) -> "Words":
        return cls(*as_in_treebank(tokens), spellings=[token.text for token in tokens])

    @classmethod
    def from_treebank(cls, leaves: list[str], tree: Tree | None = None) -> "Words":
        return cls(ptb_unescape.ptb_unescape(leaves), ptb_unescape.guess_space_after(leaves), tree, leaves)

    def pos(self) -> list[tuple[str, str]]:
        return self.tree.pos() if self.tree else []


class Parser:
    def __init__(self, chart_parser: Any, hardware: Hardware, batch_tokens: int = 1024) -> None:
        self._model = chart_parser.to(hardware.device).eval()
        self._hardware = hardware
        self._batch_tokens = batch_tokens
        self._readable = lru_cache(maxsize=100_000)(self._make_readable)

    @classmethod
    def load(cls, name: str, hardware: Hardware) -> "Parser":
        return cls(load_chart_parser(parser_folder(name)), hardware)

    def parse_texts(self, texts: Sequence[str]) -> tuple[list[list[Token]], list[Tree]]:
        """Each text's tokens, and the tree over them."""
        tokens = list(map(tokenize, texts))
        trees = self.parse(list(map(Words.from_tokens, tokens)))
        changed = {at: own for at, own in enumerate(map(with_its_split, tokens, trees)) if own != tokens[at]}
        for at, tree in zip(changed, self.parse(list(map(Words.from_tokens, changed.values()))), strict=True):
            if has_verbs_for_its(changed[at], tree):
                tokens[at], trees[at] = changed[at], tree
        return tokens, trees

    def parse(self, sentences: Sequence[Words]) -> list[Tree]:
        """One tree a sentence, rooted in TOP, whose leaves are exactly its words."""
        parts = [(i, words, part) for i, s in enumerate(sentences) for words, part in self._split(s)]
        trees = [Tree("TOP", []) for _ in sentences]
        if not parts:
            return trees
        encoded = [self._model.encode(part) for _, _, part in parts]
        parsed = subbatching.map(
            self._parse_batch,
            [words for _, words, _ in parts],
            encoded,
            costs=[len(item["input_ids"]) for item in encoded],
            max_cost=self._batch_tokens,
        )
        for (index, _, _), tree in zip(parts, parsed, strict=True):
            trees[index].extend(tree)
        return trees

    def _make_readable(self, word: str) -> tuple[str, int]:
        """The word as the encoder can take it, and its number of pieces."""
        visible = "".join(c for c in word[:MAX_WORD_CHARACTERS] if c.isprintable() and not c.isspace())
        visible = ptb_unescape.PTB_UNESCAPE_MAPPING.get(visible, visible)
        pieces = len(self._model.retokenizer.tokenizer.tokenize(visible))
        # benepar fails on a word that has no piece.
        return (visible, pieces) if 0 < pieces < MAX_PART_PIECES else (UNREADABLE_WORD, 1)

    def _split(self, sentence: Words) -> Iterator[tuple[list[str], Words]]:
        """Parts that fit the model: the original words, and what the model reads in their place."""
        originals: list[str] = []
        part, size = Words([], []), 0
        leaves = sentence.spellings or sentence.words
        for leaf, word, space in zip(leaves, sentence.words, sentence.space_after, strict=True):
            readable, pieces = self._readable(word)
            if len(originals) == MAX_PART_WORDS or size + pieces > MAX_PART_PIECES:
                yield originals, part
                originals, part, size = [], Words([], []), 0
            # Glued to a neighbour, an odd character can merge with it or turn both into one unknown piece.
            if originals and not readable.isascii():
                part.space_after[-1] = True
            originals.append(leaf)
            part.words.append(readable)
            part.space_after.append(space or not readable.isascii())
            size += pieces
        if originals:
            yield originals, part

    def _parse_batch(self, sentences: list[list[str]], encoded: list[Any]) -> Iterator[Tree]:
        with torch.no_grad(), quick_products(self._hardware):
            span_scores, tag_scores = self._model(self._model.pad_encoded(encoded))
        # CKY needs only each span's best label, and is many times quicker without the others.
        best_scores, best_labels = span_scores[..., 1:].max(-1)
        scores = torch.stack([span_scores[..., 0], best_scores], -1).float()
        lengths = torch.tensor([len(words) for words in sentences], device=scores.device)
        charts = self._model.decoder.charts_from_pytorch_scores_batched(scores, lengths)
        labels = best_labels.cpu().numpy() + 1
        for row, (words, chart) in enumerate(zip(sentences, charts, strict=True)):
            count = len(words)
            tags = [UNKNOWN_TAG] * count
            if tag_scores is not None:
                tags = [self._model.tag_from_index[i] for i in tag_scores[row, 1 : count + 1].argmax(-1).tolist()]
            labelled = np.where(chart, labels[row, :count, :count], 0)
            yield self._model.decoder.tree_from_chart(labelled, list(zip(words, tags, strict=True)))


def bracketed(tree: Tree) -> str:
    """The tree on one line, with brackets in its words escaped as the Penn Treebank does."""
    escaped = tree.copy(deep=True)
    for position in escaped.treepositions("leaves"):
        escaped[position] = escaped[position].replace("(", "-LRB-").replace(")", "-RRB-")
    return escaped.pformat(margin=10**9)
