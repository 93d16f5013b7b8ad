"""Treebank-style tokens with their places in the text."""

import re
from functools import cache
from typing import Any, NamedTuple

import spacy

# spaCy's time grows with the square of a run that has no space, so long runs are fed in parts.
_PART = re.compile(r"(?:\S{1,100}\s+)*\S{1,100}")


class Token(NamedTuple):
    text: str
    start: int
    end: int

    def without_its_last(self) -> list["Token"]:
        """Cut in two before its last character."""
        return [Token(self.text[:-1], self.start, self.end - 1), Token(self.text[-1], self.end - 1, self.end)]


@cache
def _tokenizer() -> Any:
    return spacy.blank("en").tokenizer


def tokenize(text: str) -> list[Token]:
    tokens = [
        Token(token.text, part.start() + token.idx, part.start() + token.idx + len(token))
        for part in _PART.finditer(text)
        for token in _tokenizer()(part[0])
        if not token.is_space
    ]
    # spaCy takes the end of "AT&T." for an initial.
    if tokens and re.fullmatch(r"[^.]+\.", tokens[-1].text):
        tokens[-1:] = tokens[-1].without_its_last()
    return tokens
