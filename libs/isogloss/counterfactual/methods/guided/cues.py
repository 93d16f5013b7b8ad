"""The words of a sentence that speak for its label."""

import re
from typing import NamedTuple

import numpy as np
from lemminflect import getAllLemmas

from isogloss.counterfactual.black_box.queries import BlackBox
from isogloss.counterfactual.methods.guided.opposites import Opposites
from isogloss.counterfactual.methods.guided.scales import PHRASES
from isogloss.counterfactual.methods.guided.sentence import Node, Sentence, Span

NEGATORS = frozenset(["not", "n't", "nt", "never", "no", "nothing", "none", "neither", "hardly", "barely", "scarcely"])
NEGATORS |= {"rarely", "seldom", "without", "nor"}
CONCESSIONS = ("although", "though", "while", "despite", "whatever", "if")
AUXILIARIES = frozenset(["be", "have", "do"])
NEGATION_SCOPE = 5
NEGATOR_WEIGHT = 0.7
# Below this, a word on no scale is taken for neutral.
LEAST_VALENCE, LEAST_OTHER_VALENCE = {"adjective": 0.3, "comparative": 0.3, "superlative": 0.3}, 0.55
# Of words that the writer concedes, as before "but".
CONCEDED_WEIGHT = 0.5
# As in "not only" and "can't wait".
_NO_DENIALS = {"only", "doubt", "matter", "less", "short", "least", "help", "wait", "but", "question", "denying"}
_KINDS = {"JJ": "adjective", "JJR": "comparative", "RBR": "comparative", "JJS": "superlative", "RBS": "superlative"}


class Word(NamedTuple):
    node: Node
    # The kind of scale whose words can stand in its place.
    kind: str
    lemma: str
    vector: np.ndarray
    # From 1 for praise to -1 for blame, before any negation.
    valence: float
    is_listed: bool
    negator: Node | None


class Cue(NamedTuple):
    span: Span
    # Above 0 where it speaks for the old label.
    weight: float


def lemma_of(node: Node) -> str:
    part = "VERB" if node.label.startswith("VB") else "NOUN" if node.label == "NNS" else ""
    clitics = {"'s": "be", "s": "be", "'re": "be", "'m": "be", "'ve": "have"}
    return clitics.get(node.word) or next(iter(getAllLemmas(node.word).get(part, ())), node.word)


def content_words(sentence: Sentence, opposites: Opposites) -> list[Word]:
    found = [(node, kind) for node in sentence.words if (kind := _kind(sentence, node, opposites))]
    vectors, words = opposites.vectors([node.word for node, _ in found]), []
    guessed = opposites.valences({word: vector for word, vector in vectors.items() if not opposites.sign(word)})
    for node, kind in found:
        lemma = lemma_of(node) if kind.endswith(("transitive", "noun")) else node.word
        sign = opposites.listed(lemma, ["count noun", "mass noun"] if kind.endswith("noun") else [kind])
        valence = sign or guessed.get(node.word, 0.7 * opposites.sign(node.word))
        # Nouns and verbs mostly name what is judged.
        valence *= abs(valence) > LEAST_VALENCE.get(kind, LEAST_OTHER_VALENCE)
        words.append(Word(node, kind, lemma, vectors[node.word], valence, bool(sign), negator_of(sentence, node)))
    return words


def _kind(sentence: Sentence, node: Node, opposites: Opposites) -> str | None:
    tag, word, following = node.label, node.word, sentence.after(node)
    if word in NEGATORS or len(word) < 3 or not word[0].isalpha() or not word[-1].isalpha() or _is_name(sentence, node):
        return None
    if word.endswith("ly") and set(getAllLemmas(word)) <= {"ADV"} and not opposites.listed(word, ["adjective"]):
        tag = "RB"
    has_object = any(own.label == "NP" for own in node.later()[:2])
    is_modifier = node.is_in("NP", "NML") and any(own.label.startswith("NN") for own in node.later())
    if opposites.listed(word, ["adjective"]) and (tag != "JJ" or word != "kind"):
        # The tagger often takes these for participles or names.
        is_participle = tag in ("VBG", "VBN") and not has_object and following.word not in ("to", "by")
        if is_participle or (tag.startswith("NN") and (is_modifier or "NOUN" not in getAllLemmas(word))):
            return "adjective"
    if tag in _KINDS:
        is_quantity = word in ("more", "less", "most", "least", "many", "much", "few", "own", "other", "same", "such")
        return None if is_quantity or word == "worth" or sentence.before(node).word == "at" else _KINDS[tag]
    if tag == "RB":
        is_degree = word == "terribly" and following.label == "JJ"
        is_idiom = word == "well" and (following.word in (",", "as", "worth") or sentence.before(node).word == "as")
        return "adverb" if (word.endswith("ly") or word == "well") and not (is_degree or is_idiom) else None
    if tag.startswith("VB"):
        if is_modifier or node.is_in("ADJP"):
            return "adjective"
        is_passive = tag == "VBN" and lemma_of(sentence.before(node)) != "have"
        return None if lemma_of(node) in AUXILIARIES else "transitive" if has_object or is_passive else "intransitive"
    if tag in ("NN", "NNS"):
        if is_modifier:
            return "adjective" if "-" in word else None
        determiners = {own.word for own in node.earlier()} & {"a", "an", "one", "another", "this", "every"}
        is_count = tag == "NNS" or determiners or (node.earlier() and opposites.listed(word, ["count noun"]))
        return "count noun" if is_count else "mass noun"
    return None


def _is_name(sentence: Sentence, node: Node) -> bool:
    is_capital, goes_on = (sentence.text.original[slice(*own.span)].istitle() for own in (node, sentence.after(node)))
    return is_capital and sentence.before(node).label not in ("", ".", ":") and (goes_on or node.label == "NNP")


def negates(sentence: Sentence, node: Node) -> bool:
    following = [sentence.after(node, steps).word for steps in (1, 2)]
    return node.word in NEGATORS and _NO_DENIALS.isdisjoint(following) and following[0] != "just"


def negator_of(sentence: Sentence, node: Node) -> Node | None:
    for steps in range(1, NEGATION_SCOPE + 1):
        earlier = sentence.before(node, steps)
        if negates(sentence, earlier):
            return earlier
        if earlier.label in (",", ":", ".", "", "WDT", "WP") or earlier.word in ("but", "and", "yet", "because"):
            break
    return None


def phrases(sentence: Sentence) -> list[tuple[int, Span, list[str]]]:
    """Each with its sign, its place and its opposites."""
    return [
        (sign, match.span(), [match.expand(own).lower() for own in templates])
        for sign, pattern, templates in PHRASES
        for match in re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE).finditer(
            sentence.text.without_markup, *sentence.span
        )
    ]


def _sign(word: Word) -> int:
    return int(np.sign(word.valence)) * (-1 if word.negator else 1)


def confirmed(words: list[Word], side: int, box: BlackBox, sure: float) -> list[Word]:
    """Those that praise or blame. One on no scale counts only if the black box, asked about it alone, agrees."""
    doubtful = [own for own in words if not own.is_listed and _sign(own) == side]
    margins = box.flip_margins([word.node.word for word in doubtful])
    agreed = {
        word.node
        for word, margin in zip(doubtful, margins, strict=True)
        if -margin * side * np.sign(word.valence) > sure * (1 - abs(word.valence))
    }
    return [word for word in words if word.is_listed or word.node in agreed]


def weighed(sentence: Sentence, words: list[Word], side: int) -> list[Cue]:
    """`side` is 1 where the old label stands for praise, and -1 for blame."""
    found = [(span, float(sign)) for sign, span, _ in phrases(sentence)]
    for at, (span, sign) in enumerate(found):
        first = next((node for node in sentence.words if node.end > span[0]), sentence.words[-1])
        found[at] = span, -sign if negator_of(sentence, first) else sign
    taken = [span for span, _ in found]
    free = [word for word in words if not any(start <= word.node.start < end for start, end in taken)]
    found += [(word.node.span, _sign(word) * min(1, 0.3 + abs(word.valence))) for word in free]
    used = {word.negator for word in words}
    found += [
        (node.span, -NEGATOR_WEIGHT)
        for node in sentence.words
        if negates(sentence, node) and node not in used and node.word != "nor"
    ]
    conceded = [
        node.span
        for node in sentence.root.walk()
        if node.label in ("SBAR", "PP") and any(leaf.word in CONCESSIONS for leaf in node.leaves()[:2])
    ]
    conceded += [(sentence.span[0], node.start) for node in sentence.words if node.word in ("but", "yet")]
    return [
        Cue(span, side * value * (CONCEDED_WEIGHT if any(start <= span[0] < end for start, end in conceded) else 1))
        for span, value in found
    ]
