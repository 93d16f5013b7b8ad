"""Treebank-style tokens with their places in the text."""

from functools import cache
from typing import Any, NamedTuple

import spacy


class Token(NamedTuple):
    text: str
    start: int
    end: int


@cache
def _tokenizer() -> Any:
    return spacy.blank("en").tokenizer


def tokenize(text: str) -> list[Token]:
    return [Token(t.text, t.idx, t.idx + len(t)) for t in _tokenizer()(text) if not t.is_space]
