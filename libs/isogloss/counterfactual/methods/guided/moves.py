"""Grammatical ways to change what a sentence says."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from lemminflect import getAllLemmas, getInflection

from isogloss.counterfactual.methods.guided.cues import (
    CONCESSIONS,
    NEGATION_SCOPE,
    NEGATORS,
    lemma_of,
    negates,
    negator_of,
    phrases,
)
from isogloss.counterfactual.methods.guided.sentence import Change, Node, Sentence, Span

FINITE = ("VBZ", "VBD", "VBP", "MD")
PAUSES = (",", ":")
# What a negator leaves behind. Those that are missing simply go.
_AFFIRMED = {"never": ["always", ""], "nothing": ["something", "plenty"], "none": ["all"], "without": ["with"]}
_AFFIRMED |= {"rarely": ["often"], "seldom": ["often"], "hardly": ["truly"], "barely": ["truly"], "scarcely": ["truly"]}
_AFFIRMING = ("also", "still", "just", "often", "sometimes", "pretty", "rather", "almost", "already")
_STEMS = {"ca": "can", "wo": "will", "sha": "shall"}
# Words that need a negation before them.
_POLARITY_ITEMS = {"any": "some", "anything": "something", "anyone": "everyone", "anywhere": "somewhere", "ever": ""}
_POLARITY_ITEMS |= {"or": "and", "either": "", "even": "", "nor": "and", "anymore": ""}


class Move(NamedTuple):
    changes: tuple[Change, ...]
    # Cues here are turned or gone. No other move may touch it, so that nothing is negated twice.
    reach: Span
    # How far it may be from what a person would write, from 0 to about 1.
    awkwardness: float
    # Whether it says the opposite, as against saying nothing.
    turns: bool = True


def replacement(span: Span, new: str, awkwardness: float) -> Move:
    return Move((Change(*span, new),), span, awkwardness)


def inflected(lemma: str, tag: str) -> str:
    return next(iter(getInflection(lemma, tag)), lemma) if tag in ("NNS", "VBZ", "VBD", "VBG", "VBN") else lemma


def turned_phrases(sentence: Sentence) -> Iterator[Move]:
    for _, span, others in phrases(sentence):
        yield from (replacement(span, other, 0.1) for other in others)


def negations_removed(sentence: Sentence) -> Iterator[Move]:
    for node in sentence.words:
        if not negates(sentence, node) or node.word == "nor":
            continue
        scope = [own for own in sentence.words if negator_of(sentence, own) is node and own.label not in PAUSES]
        if node.word == "neither":
            scope += [
                own for own in sentence.words if own.word == "nor" and own.start > node.start and own not in scope
            ]
        items = [own for own in scope if own.word in _POLARITY_ITEMS]
        repairs = tuple(Change(*own.span, _POLARITY_ITEMS[own.word]) for own in items)
        reach_end = max(own.end for own in (node, *scope))
        odd = " ".join(own.word for own in scope)
        awkwardness = 0.6 * any(
            item in f" {odd} " for item in (" at all ", " much ", " yet ", " quite ", " so ", " enough ")
        )
        for change in _affirmations(sentence, node):
            yield Move((change, *repairs), (change.start, reach_end), awkwardness)


def _affirmations(sentence: Sentence, node: Node) -> list[Change]:
    before, after = sentence.before(node), sentence.after(node)
    if node.word == "no":
        head = (node.later() or [after])[-1]
        if after.word == "one":
            return [Change(node.start, after.end, "everyone")]
        words = ["many"] if head.label == "NNS" else ["real", "a", "an"][: 2 if after.word[:1] not in "aeiou" else 1]
        return [Change(*node.span, word) for word in words] if head.label.startswith("NN") else []
    if node.word == "neither":
        return [Change(*node.span, "both")] if any(own.word == "nor" for own in sentence.words) else []
    if node.word in _AFFIRMED:
        return [Change(*node.span, word) for word in _AFFIRMED[node.word]]
    if before.word == "ai":
        return [Change(before.start, node.end, "is")]
    if before.word in ("do", "does", "did"):
        if after.label != "VB" and after.word != "even":
            return [Change(before.start, node.end, before.word)]
        tag = {"do": "VBP", "does": "VBZ", "did": "VBD"}[before.word]
        verb = inflected(after.word, tag)
        plain = [Change(before.start, after.end, own) for own in (verb, f"really {verb}") if after.label == "VB"]
        return [*plain, Change(before.start, node.end, before.word)]
    stresses = ["gladly", "definitely"] if before.label == "MD" else ["truly"] * (lemma_of(before) == "be")
    if before.end == node.start:
        stem = _STEMS.get(before.word, before.word)
        return [Change(before.start, node.end, f"{stem} {own}".strip()) for own in ("", *stresses)]
    return [Change(*node.span, own) for own in ("", *stresses)]


def negations_added(sentence: Sentence, side: int) -> Iterator[Move]:
    for node in sentence.words:
        later = node.later()
        nearby = [sentence.after(node, steps) for steps in range(-2, NEGATION_SCOPE)]
        if (
            node.label not in FINITE
            or not node.is_in("VP")
            or any(own.word in NEGATORS - {"without"} for own in nearby)
        ):
            continue
        # "the best that he has written" is not turned by "hasn't".
        if any(own.label in ("JJS", "RBS") for own in sentence.words if own.start < node.start) and any(
            own.label == "SBAR" for own in node.ancestors()
        ):
            continue
        # The tagger takes some nouns and participles for finite verbs.
        if node.label != "MD" and "VERB" not in getAllLemmas(lemma_of(node)):
            continue
        reach = node.start, _scope_end(sentence, node)
        # What a relative clause denies is seldom the point of its sentence.
        awkwardness = 0.3 + 0.3 * any(own.label == "SBAR" for own in node.ancestors())
        # To deny a fault is faint praise.
        awkwardness += 0.55 * (side < 0)
        is_auxiliary = lemma_of(node) in ("have", "do") and any(own.label == "VP" for own in later)
        if node.label == "MD" or lemma_of(node) == "be" or is_auxiliary:
            short = {"can": "cannot", "will": "won't"}.get(node.word)
            is_short = node.word in ("is", "are", "was", "were", "has", "have", "would", "could", "should", "does")
            new = short or (f"{node.word}n't" if is_short else f"{node.word} not")
            following = sentence.after(node)
            if following.word in _AFFIRMING or (following.label == "RB" and following.word.endswith("ly")):
                # "isn't simply wonderful" still praises.
                yield Move((Change(node.start, following.end, new),), reach, awkwardness)
            else:
                yield Move((Change(*node.span, new),), reach, awkwardness)
        else:
            auxiliary = {"VBZ": "doesn't", "VBD": "didn't", "VBP": "don't"}[node.label]
            before = sentence.before(node)
            start = (
                before.start
                if before.word in _AFFIRMING or (before.label == "RB" and before.word.endswith("ly"))
                else node.start
            )
            yield Move((Change(start, node.end, f"{auxiliary} {lemma_of(node)}"),), (start, reach[1]), awkwardness)
            yield Move((Change(start, node.end, f"never {node.word}"),), (start, reach[1]), awkwardness + 0.15)
    first = sentence.words[0]
    if first.word in ("a", "an") and all(own.label in ("NP", "FRAG", ".") for own in sentence.root.children):
        yield Move(
            (Change(first.start, first.start, "not "),),
            (first.start, _scope_end(sentence, first)),
            0.5 + 0.55 * (side < 0),
        )


def _scope_end(sentence: Sentence, node: Node) -> int:
    """A negation is understood as far as the next pause or clause."""
    end = node.end
    for own in sentence.words[sentence.words.index(node) + 1 :]:
        if own.label in (*PAUSES, ".", "WDT", "WP", "WRB") or own.word in ("but", "yet", "because", *CONCESSIONS):
            break
        following = [sentence.after(own, steps) for steps in (1, 2, 3)] if own.label == "CC" else []
        if any(later.label in FINITE or later.word in NEGATORS for later in following):
            break
        if node.parent and node.is_in("VP") and own.start >= node.parent.end:
            break
        end = own.end
    return end


def omissions(sentence: Sentence) -> Iterator[Move]:
    """Modifiers, asides and conjuncts, which a sentence can do without."""
    for node in sentence.root.walk():
        for span, awkwardness in _dispensable(sentence, node):
            yield Move((Change(*span, ""),), span, awkwardness, turns=False)


def _dispensable(sentence: Sentence, node: Node) -> Iterator[tuple[Span, float]]:
    earlier, later, leaves = node.earlier(), node.later(), node.leaves()
    if node.label in (*PAUSES, ".", "CC") or not node.parent or node.word in ("many", "such", "own", "few", "same"):
        return
    before, after = sentence.before(leaves[0]), sentence.after(leaves[-1])
    has_noun_after = node.is_in("NP") and any(own.label.startswith("NN") for own in later)
    if earlier and earlier[-1].label == "CC" and not {"both", "between", "neither"} & {w.word for w in sentence.words}:
        kept = [own for own in earlier if own.label not in (*PAUSES, "CC")]
        # "A, B and C" would become "A, B".
        if len(kept) == 1 and not has_noun_after and kept[0].label[:1] == node.label[:1]:
            yield (kept[0].end, node.end), 0.1
    rest = [own for own in later if own.label not in (*PAUSES, ".")]
    is_first_of_two = not earlier and len(rest) == 2 and rest[0].label == "CC" and rest[1].label[:1] == node.label[:1]
    # A later clause may lean on the first, and a verb's number on both nouns.
    if is_first_of_two and node.label[:1] not in "NS":
        yield (node.start, rest[1].start), 0.1
    if node.label in ("JJ", "ADJP") and has_noun_after and "CC" not in (before.label, after.label):
        if after.word == ",":
            yield (node.start, after.end), 0.1
        elif before.word == ",":
            yield (sentence.before(before).end, node.end), 0.1
        elif before.label != "RB":
            yield node.span, 0.1
    elif node.label == "RB" and node.word.endswith("ly") and after.label in ("JJ", "VBN", "VBZ", "VBD", "VBG"):
        yield node.span, 0.1
    elif not node.word and not any(own.label == "CC" for own in node.parent.children):
        has_clause = any(own.label == "VP" for own in later) and any(own.label == "NP" for own in later)
        is_aside = node.label in ("SBAR", "PP", "ADVP", "PRN", "S", "ADJP")
        if earlier[1:] and earlier[-1].label in PAUSES and after.label in (".", "") and node.label != "VP":
            # What stays must be more than an opening phrase.
            if any(own.label in ("VP", "S") for own in earlier) or node.is_in("VP", "NP"):
                yield (earlier[-2].end, node.end), 0.2
        elif not earlier and after.word == "," and is_aside and has_clause:
            yield (node.start, after.end), 0.15
        elif earlier[1:] and before.word == after.word == "," and is_aside:
            yield (earlier[-2].end, after.end), 0.2
        elif node.label == "SBAR" and earlier and earlier[-1].label == "NP" and before.label not in PAUSES:
            yield (earlier[-1].end, node.end), 0.3
        elif node.label == "PP" and earlier and earlier[-1].label == "NP" and after.label in (".", ""):
            yield (earlier[-1].end, node.end), 0.5


def predicates(sentence: Sentence) -> list[tuple[Span, str]]:
    """Whole phrases that a verdict can replace, each with the pattern of what replaces it."""
    found = []
    for verb in sentence.words:
        if verb.label not in FINITE or not verb.parent or not verb.is_in("VP") or not verb.later():
            continue
        subject, end = sentence.before(verb), sentence.after(verb.parent.leaves()[-1])
        # Where words follow with no pause, the parser has cut the phrase short.
        if any(own.label == "SBAR" for own in verb.ancestors()) or end.label not in (*PAUSES, ".", ""):
            continue
        if lemma_of(verb) == "be":
            if sentence.after(verb).word not in ("n't", "nt") and subject.word != "there":
                found.append(((sentence.after(verb).start, verb.parent.end), "{}"))
        elif subject.word in ("it", "this") or (subject.label == "NN" and verb.label == "VBZ"):
            found.append((verb.parent.span, "was {}" if verb.label == "VBD" else "is {}"))
    return found


def likeliest(scores: np.ndarray, count: int) -> list[int]:
    return np.argsort(-scores, kind="stable")[:count].tolist()
