"""A text as words to edit. Whatever an edit does not touch stays as it was, spacing and case included."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from isogloss.languages import ENGLISH
from isogloss.words import WORD

# Chinese, Japanese, Thai, Lao, Khmer and Burmese put no space between words, so each character counts as one.
UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
_WORD = re.compile(rf"{UNSPACED.pattern}|{WORD.pattern}")
# Edits are counted in whole words, so a clitic is no token of its own here.
_WORD_OR_MARK = re.compile(rf"{_WORD.pattern}|\S")
# Between the two texts of a pair.
SEPARATOR = re.compile(r"\s*(?:\[SEP\]|(?:</s>){1,2})\s*")
_TAG = r"<[/!|]?[A-Za-z][^<>]{0,500}>|<!--.{0,500}?-->|\[/?(?:SEP|CLS|MASK|PAD|UNK|b|i|u|url|quote)\]"
MARKUP = re.compile(rf"{_TAG}|&(?:[A-Za-z][A-Za-z0-9]{{1,30}}|#\d+|#[xX][0-9A-Fa-f]+);")
_MARKUP_OR_ADDRESS = re.compile(rf"{MARKUP.pattern}|\b(?:https?://|www\.)[^\s<]*[^\s<.,;:!?)]")
_SENTENCE_END = re.compile(
    r"(?<!\bmr)(?<!\bmrs)(?<!\bms)(?<!\bdr)(?<!\bvs)(?<!\b[a-z])(?<!\. )(?<![.!?])[.!?]+[\"”')]*(?=\s|<)(?! \.)"
    r"|[。！？\n]|</?(?:br|p|div|li|h\d)\b[^<>]{0,500}>|\[SEP\]|</s>",
    re.IGNORECASE,
)


class Edit(NamedTuple):
    """Puts `word` in the place of the word at `position`, or before it. An empty word deletes."""

    position: int
    word: str
    inserts: bool = False


class Text:
    def __init__(self, original: str, language: str = ENGLISH, keeps_addresses: bool = False) -> None:
        self.original, self.language = original, language
        # Tags, entities and a model's own marks hold no words.
        self.markup = _MARKUP_OR_ADDRESS if keeps_addresses else MARKUP
        self.without_markup = self.markup.sub(lambda match: " " * len(match[0]), original)
        self.spans = word_spans(self.without_markup)
        self.words = [original[start:end] for start, end in self.spans]
        self._is_headline = sum(word.istitle() for word in self.words) > 0.6 * len(self.words) > 2

    def edited(self, edits: Iterable[Edit]) -> str:
        done, cursor = "", 0
        for position, word, inserts in sorted(edits, key=lambda edit: (edit.position, not edit.inserts)):
            if position == len(self.words):
                end = self.spans[-1][1] if self.spans else len(self.original)
                done += self.original[cursor:end]
                done += f"{_space(word) * bool(done[-1:].strip())}{self.cased(word, position, inserts)}"
                cursor = max(cursor, end)
                continue
            start, end = self.spans[position]
            done += self.original[cursor:start]
            if inserts:
                done, cursor = f"{done}{self.cased(word, position, inserts)}{_space(word)}", start
            elif word:
                done, cursor = done + self.cased(word, position, inserts), end
            elif self.original[end : end + 1] == " " and (not done[-1:].strip() or done[-1] in "([“"):
                cursor = end + 1
            else:
                # In "a well-made film", the hyphen must not join what is left.
                done, cursor = done if self.original[end + 1 : end + 2].isalnum() else done.removesuffix(" "), end
        return done + self.original[cursor:]

    def has_gap_before(self, position: int) -> bool:
        """Whether a word fits there, as it does not in the middle of "co-writer"."""
        if position in (0, len(self.words)) or UNSPACED.match(self.words[position]):
            return True
        return self.without_markup[self.spans[position][0] - 1].isspace()

    def sentences(self) -> list[tuple[int, int]]:
        """Where each stands, without the spaces and markup around it."""
        cuts, spans = [0, *(match.end() for match in _SENTENCE_END.finditer(self.original)), len(self.original)], []
        for start, end in pairwise(cuts):
            if WORD.search(part := self.without_markup[start:end]):
                spans.append((end - len(part.lstrip()), start + len(part.rstrip())))
        return spans

    def cased(self, word: str, position: int, inserts: bool) -> str:
        model = "" if inserts and position else self.words[position] if self.words else ""
        if len(model) > 1 and model.isupper() and not inserts:
            return word.upper()
        is_capital = (model[:1].isupper() and (model != "I" or not position)) or (inserts and self._is_headline)
        return word[:1].upper() + word[1:] if is_capital else word


def _space(word: str) -> str:
    return "" if UNSPACED.match(word) else " "


def word_spans(text: str) -> list[tuple[int, int]]:
    spaced = [match.span() for match in WORD.finditer(UNSPACED.sub(" ", text))]
    return sorted(spaced + [match.span() for match in UNSPACED.finditer(text)])


def tokens(text: str) -> list[str]:
    """Words and single marks, in lower case."""
    return _WORD_OR_MARK.findall(UNSPACED.sub(r" \g<0> ", text.lower()))


def word_edits(text: str, other: str) -> int:
    """Case and spacing are no edits, since the generative methods cannot keep them."""
    return Levenshtein.distance(tokens(text), tokens(other))


def word_diff(text: str, other: str) -> list[tuple[str, str]]:
    """Runs of text, each marked as same, removed or added."""
    old, new = (re.findall(rf"\s*(?:{_WORD_OR_MARK.pattern})", side) for side in (text, other))
    runs: list[tuple[str, str]] = []
    folded = ([token.strip().lower() for token in side] for side in (old, new))
    for step in Levenshtein.opcodes(*folded):
        removed, added = "".join(old[step.src_start : step.src_end]), "".join(new[step.dest_start : step.dest_end])
        # Where the first words went, the next has lost its space.
        added = " " * (step.tag == "equal" and not step.dest_start and removed[:1].isspace() and bool(runs)) + added
        runs += [("same", added)] if step.tag == "equal" else [("removed", removed), ("added", added)]
    return [(kind, run) for kind, run in runs if run]
