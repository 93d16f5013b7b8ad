"""Reading Penn-style treebanks, and scoring a parser against them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from nltk import Tree

from isogloss.errors import UserError

TREE_SUFFIXES = (".mrg", ".ptb")
ROOT_LABELS = ("", "ROOT", "TOP")


def tree_files(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in TREE_SUFFIXES)
    if not files:
        raise UserError(f"{folder} holds no .mrg or .ptb files. Name a folder of Penn-style trees.")
    return files


def split_files(files: Sequence[Path]) -> dict[str, list[Path]]:
    """Of every ten files in name order, two are for testing and one is for validation."""
    splits: dict[str, list[Path]] = {"train": [], "validation": [], "test": []}
    for index, path in enumerate(files):
        splits[{4: "test", 7: "validation", 9: "test"}.get(index % 10, "train")].append(path)
    return splits


def read_trees(files: Sequence[Path]) -> list[Tree]:
    """Trees rooted in TOP, without empty elements, function tags or transcription codes."""
    trees = []
    for path in files:
        try:
            roots = Tree.fromstring(f"(FILE {path.read_text(encoding='utf-8-sig')})")
        except ValueError as error:
            raise UserError(f"{path} is not a UTF-8 file of bracketed trees: {error}") from None
        if not any(isinstance(root, Tree) for root in roots):
            raise UserError(f"{path} holds no bracketed tree. Mend or remove it.")
        for root in roots:
            if isinstance(root, Tree):
                children = _cleaned(root if root.label() in ROOT_LABELS else [root])
                trees += [Tree("TOP", children)] if children else []
    return trees


def _cleaned(nodes: Sequence[Tree]) -> list[Tree]:
    kept = []
    for node in nodes:
        if isinstance(node, str) or not node or node.label() in ("-NONE-", "CODE"):
            continue
        label = re.sub(r"(?<=\w)[-=].+", "", node.label())
        children = [node[0]] if isinstance(node[0], str) else _cleaned(node)
        kept += [Tree(label, children)] if children else []
    return kept


def constituents(tree: Tree, start: int = 0) -> Iterator[tuple[str, int, int]]:
    """Label, first word and one past the last word of each node between the root and the tags, outermost first."""
    for child in tree:
        end = start + len(child.leaves())
        if not isinstance(child[0], str):
            yield child.label(), start, end
            yield from constituents(child, start)
        start = end


def score_trees(gold: Sequence[Tree], predicted: Sequence[Tree]) -> dict[str, float]:
    """Bracket F1 and tag accuracy in percent, over sentences of every length, punctuation counted."""
    labelled = unlabelled = brackets = right_tags = words = 0
    for truth, guess in zip(gold, predicted, strict=True):
        wanted, found = list(constituents(truth)), list(constituents(guess))
        labelled += (Counter(wanted) & Counter(found)).total()
        unlabelled += (Counter(c[1:] for c in wanted) & Counter(c[1:] for c in found)).total()
        brackets += len(wanted) + len(found)
        right_tags += sum(a[1] == b[1] for a, b in zip(truth.pos(), guess.pos(), strict=True))
        words += len(truth.leaves())
    return {
        "sentences": len(gold),
        "labelled_f1": round(200 * labelled / brackets, 2),
        "unlabelled_f1": round(200 * unlabelled / brackets, 2),
        "tag_accuracy": round(100 * right_tags / words, 2),
    }
