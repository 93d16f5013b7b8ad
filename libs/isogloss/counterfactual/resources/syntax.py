"""Parts of speech and subtrees of a text's words, from the bundled parser."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from nltk import Tree

from isogloss.counterfactual.black_box.queries import Clock
from isogloss.counterfactual.text import Text
from isogloss.languages.english.tokens import tokenize
from isogloss.models.device import Hardware
from isogloss.phrases.parser import MAX_PART_WORDS, UNKNOWN_TAG, Parser, Words


class Syntax(NamedTuple):
    # A Penn tag for each word.
    tags: list[str]
    # Character offsets.
    subtrees: list[tuple[int, int]]


class Analyser:
    def __init__(self, hardware: Hardware) -> None:
        self.parser = Parser.load("bundled", hardware)
        # spaCy's tokenizer loads on first use, which must not count as a text's time.
        tokenize("a")

    def __call__(self, text: Text, clock: Clock) -> Syntax:
        tokens, tags, subtrees = tokenize(text.without_markup), dict[tuple[int, int], str](), set()
        for first in range(0, len(tokens), MAX_PART_WORDS):
            clock.check()
            part = tokens[first : first + MAX_PART_WORDS]
            (tree,) = self.parser.parse([Words.from_tokens(part)])
            tags |= {(token.start, token.end): tag for token, (_, tag) in zip(part, tree.pos(), strict=True)}
            subtrees |= {(part[start].start, part[end - 1].end) for start, end in _spans(tree, 0) if end - start > 1}
        # A contraction is two tokens, so it has no tag and nothing replaces it.
        return Syntax([tags.get(span, UNKNOWN_TAG) for span in text.spans], sorted(subtrees))


analyser = cache(Analyser)


def _spans(tree: Tree, start: int) -> Iterator[tuple[int, int]]:
    yield start, start + len(tree.leaves())
    for child in tree:
        if isinstance(child, Tree):
            yield from _spans(child, start)
            start += len(child.leaves())
