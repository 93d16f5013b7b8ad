"""Contractions as people type them. The treebanks have only those with a straight apostrophe."""

from collections.abc import Sequence
from itertools import pairwise

from nltk import Tree

from isogloss.languages.english.tokens import Token

ENDINGS = {"nt": "n't"} | {ending: f"'{ending}" for ending in ("m", "s", "d", "re", "ve", "ll")}
RUN_TOGETHER = {"gonna": ("going", "to"), "gotta": ("got", "to")}


def as_in_treebank(tokens: Sequence[Token]) -> tuple[list[str], list[bool]]:
    """The words, and whether a space follows each. The tokenizer has cut "dont" into "do" and "nt"."""
    words = [token.text.replace("’", "'") for token in tokens]
    spaced = [False] * len(tokens)
    for at, (token, following) in enumerate(pairwise(tokens)):
        spaced[at] = token.end < following.start
        if not spaced[at] and (whole := RUN_TOGETHER.get((token.text + following.text).lower())):
            words[at : at + 2], spaced[at] = whole, True
        elif not spaced[at] and token.text.isalpha():
            words[at + 1] = ENDINGS.get(following.text.lower(), words[at + 1])
    return words, spaced


def with_its_split(tokens: Sequence[Token], tree: Tree) -> list[Token]:
    """Each "its" that the tree has no use for as a possessive becomes "it" and "s"."""
    places = zip(tokens, tree.treepositions("leaves"), strict=True)
    return [
        piece
        for token, place in places
        for piece in (
            token.without_its_last() if token.text.lower() == "its" and not _possesses(tree, place) else [token]
        )
    ]


def has_verbs_for_its(tokens: Sequence[Token], tree: Tree) -> bool:
    """Whether each "s" that was cut off became a verb. In "at its best" it does not."""
    tags = (tag for _, tag in tree.pos()[1:])
    pairs = zip(pairwise(tokens), tags, strict=True)
    return all(tag == "VBZ" for (token, following), tag in pairs if (token.text + following.text).lower() == "its")


def _possesses(tree: Tree, leaf: tuple[int, ...]) -> bool:
    """A possessive opens a phrase with a noun and no article: a subject, an object, or a part of a list."""
    phrase, at = tree[leaf[:-2]], leaf[-2]
    words = [pair for child in phrase[at + 1 :] for pair in child.pos()]
    tags = [tag for _, tag in words]
    if words and words[0][0].lower() == "own":
        return True
    if phrase.label() != "NP" or not any(tag.startswith("NN") for tag in tags) or tags[0] in ("DT", "PRP$"):
        return False
    around = [tree[leaf[:depth]] for depth in range(len(leaf) - 2)]
    has_a_role = any(node.label() in ("VP", "PP") or any(child.label() == "VP" for child in node) for node in around)
    return has_a_role or not any(tag.startswith(("VB", "JJR", "RBR")) for _, tag in tree.pos())
