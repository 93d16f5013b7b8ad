"""Candidate phrases of a sentence: the nodes of its tree, or its n-grams."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nltk import Tree

from isogloss.languages.english.tokens import Token
from isogloss.languages.language import Language
from isogloss.phrases.treebank import constituents
from isogloss.words import CLITIC, WORD

NAME_TAGS = ("NNP", "NNPS")
# Words that add nothing to the names around them, as in "the Bank of England" or "in Ohio".
NAME_FUNCTION_TAGS = ("DT", "IN", "TO", "CC", "POS", "HYPH", ",", ".")


class Phrase(NamedTuple):
    start_char: int
    end_char: int
    expression: str
    label: str
    is_name: bool | None


def tree_phrases(text: str, tokens: Sequence[Token], tree: Tree) -> list[Phrase]:
    """Each distinct yield once, without punctuation at its ends, labelled by its lowest node."""
    tags = [tag for _, tag in tree.pos()]
    inside_word = {i for word in WORD.finditer(text) for i in range(word.start() + 1, word.end())}
    leaves = [(tag, index, index + 1) for index, tag in enumerate(tags)]
    phrases = {}
    for label, first, stop in [*constituents(tree), *_split_words(tokens, tags, inside_word), *leaves]:
        kept = [i for i in range(first, stop) if WORD.search(tokens[i].text)]
        if not kept:
            continue
        start, end = tokens[kept[0]].start, tokens[kept[-1]].end
        # Half of "don't" or "gonna" is no expression, but "Sam" in "Sam's" is.
        if start in inside_word or (end in inside_word and not CLITIC.match(text, end)):
            continue
        is_name = tags[kept[-1]] in (*NAME_TAGS, "POS") and _is_name([tags[i] for i in kept])
        phrases[start, end] = Phrase(start, end, text[start:end].lower(), label, is_name)
    return sorted(phrases.values())


def with_cores(text: str, phrases: list[Phrase], language: Language) -> list[Phrase]:
    """Treebank noun phrases are flat, so "car park" is no node in "the car park". It takes that one's label."""
    found = {phrase[:2]: phrase for phrase in phrases}
    for phrase in sorted(phrases, key=lambda phrase: phrase.end_char - phrase.start_char):
        start, end = (phrase.start_char + at for at in language.content_span(text[phrase.start_char : phrase.end_char]))
        if start < end:
            found.setdefault((start, end), Phrase(start, end, text[start:end].lower(), phrase.label, phrase.is_name))
    return sorted(found.values())


def _is_name(tags: list[str]) -> bool:
    content = [tag for tag in tags if tag not in NAME_FUNCTION_TAGS]
    return bool(content) and all(tag in NAME_TAGS for tag in content)


def _split_words(tokens: Sequence[Token], tags: list[str], inside_word: set[int]) -> Iterator[tuple[str, int, int]]:
    """Words that the treebank cuts in two, such as "y'all", which the tree has no node for."""
    first = 0
    for stop, token in enumerate(tokens, 1):
        if token.end not in inside_word:
            if stop - first > 1:
                yield "+".join(tags[first:stop]), first, stop
            first = stop


def ngram_phrases(text: str, max_words: int) -> list[Phrase]:
    words = list(WORD.finditer(text))
    return [
        Phrase(first.start(), last.end(), text[first.start() : last.end()].lower(), f"{length}-gram", None)
        for index, first in enumerate(words)
        for length, last in enumerate(words[index : index + max_words], 1)
    ]
