"""A parsed English sentence, and the changes that can be made to a text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nltk import Tree

from isogloss.counterfactual.text import Text
from isogloss.languages.english.function_words import joined
from isogloss.languages.english.tokens import Token, tokenize
from isogloss.phrases.parser import Parser, Words

Span = tuple[int, int]
SHORTEST_CLAUSE = 4
_SENTENCE_START = re.compile(r"(?:^|[.!?>\]]\s|[>\n])[\s\"“(]*$")


class Change(NamedTuple):
    """Puts `new` in the place of these characters."""

    start: int
    end: int
    new: str


@dataclass(eq=False)
class Node:
    """A constituent, or a word with its tag."""

    label: str
    start: int
    end: int
    # In lower case, and empty for a constituent.
    word: str = ""
    parent: "Node | None" = field(default=None, repr=False)
    children: list["Node"] = field(default_factory=list, repr=False)

    @property
    def span(self) -> Span:
        return self.start, self.end

    def walk(self) -> list["Node"]:
        return [self, *(node for child in self.children for node in child.walk())]

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if node.word]

    def ancestors(self) -> list["Node"]:
        return [self.parent, *self.parent.ancestors()] if self.parent else []

    def earlier(self) -> list["Node"]:
        return self.parent.children[: self.parent.children.index(self)] if self.parent else []

    def later(self) -> list["Node"]:
        return self.parent.children[self.parent.children.index(self) + 1 :] if self.parent else []

    def is_in(self, *labels: str) -> bool:
        return self.parent is not None and self.parent.label in labels


class Sentence:
    def __init__(self, text: Text, span: Span, parser: Parser) -> None:
        self.text, self.span = text, span
        # The parser reads "&amp;" as the conjunction that it is.
        plain = text.markup.sub(lambda m: ("&" * (m[0] == "&amp;")).ljust(len(m[0])), text.original[slice(*span)])
        tokens = [Token(word, span[0] + start, span[0] + end) for word, start, end in _compounded(tokenize(plain))]
        (tree,) = parser.parse([Words.from_tokens(tokens)])
        self.root = _node(tree, iter(tokens))
        self.words = self.root.leaves()
        self._places = {word: at for at, word in enumerate(self.words)}

    def clauses(self) -> list[Span]:
        """Stretches between pauses and conjunctions, each long enough to be judged alone."""
        parts: list[list[Node]] = [[]]
        for at, node in enumerate(self.words):
            is_break = node.label in (",", ":", "WDT") or node.word in ("but", "yet", "and", "because", "while", "--")
            if is_break and min(len(parts[-1]), len(self.words) - at - 2) >= SHORTEST_CLAUSE:
                parts.append([])
            elif parts[-1] or not is_break:
                parts[-1].append(node)
        return [(part[0].start, part[-1].end) for part in parts if part]

    def before(self, word: Node, steps: int = 1) -> Node:
        """Past either end, an empty word."""
        at = self._places[word] - steps if word in self._places else -1
        return self.words[at] if 0 <= at < len(self.words) else Node("", word.start, word.start)

    def after(self, word: Node, steps: int = 1) -> Node:
        return self.before(word, -steps)


def _compounded(tokens: Sequence[Token]) -> list[Token]:
    """With "well-made" as one word."""
    done: list[Token] = []
    for token in tokens:
        last = done[-1] if done and done[-1].end == token.start else None
        if last and re.fullmatch(r"(\w+-)+\w*", last.text + token.text) and "-" in (last.text[-1], token.text):
            done[-1] = Token(last.text + token.text, last.start, token.end)
        else:
            done.append(token)
    return done


def _node(tree: Tree, tokens: "Iterable[Token]") -> Node:
    if isinstance(tree[0], str):
        token = next(iter(tokens))
        return Node(tree.label(), token.start, token.end, token.text.lower().replace("’", "'"))
    children = [_node(child, tokens) for child in tree]
    node = Node(tree.label(), children[0].start, children[-1].end, children=children)
    for child in children:
        child.parent = node
    return node


def changed(text: Text, changes: Iterable[Change], span: Span | None = None) -> str:
    """The text or a part of it, with capitals, spaces and "a" or "an" made to fit each change."""
    first, last = span or (0, len(text.original))
    rest, cursor = "", last
    # From the end, so that each change knows what follows it.
    within = (own for own in changes if own.start <= last and (own.start >= first or own.end > first))
    clipped = (Change(max(a, first), min(b, last), new * (first <= a < last)) for a, b, new in within)
    for start, end, new in sorted(clipped, reverse=True):
        rest = _fitted(text, start, end, new, _with_article(text.original[end:cursor], rest, cursor < last))
        cursor = start - (
            not new and text.original[start - 1 : start] == " " and not rest[:1].isalnum() and start > first
        )
    return _with_article(text.original[first:cursor], rest, cursor < last)


def _with_article(before: str, rest: str, follows_a_change: bool) -> str:
    return joined(before, rest) if follows_a_change else before + rest


def _fitted(text: Text, start: int, end: int, new: str, rest: str) -> str:
    old = text.original[start : max(end, start + 1)]
    starts_sentence = _SENTENCE_START.search(text.original[max(0, start - 8) : start])
    if not new and not text.original[start - 1 : start].strip(' \n([“">'):
        rest = rest.removeprefix(" ")
    if (len(old) > 1 and old.isupper()) or text.original.isupper():
        return new.upper() + rest
    if starts_sentence and start == end and re.match(r"(?!I\b)[A-Z](?![A-Z])", rest):
        rest = rest[0].lower() + rest[1:]
    whole = new + rest
    return whole[:1].upper() + whole[1:] if old[:1].isupper() and (starts_sentence or (new and start < end)) else whole
