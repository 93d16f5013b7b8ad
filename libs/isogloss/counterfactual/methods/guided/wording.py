"""The moves that need new words, which a masked language model fits to their place."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

import numpy as np
from lemminflect import getAllLemmas

from isogloss.counterfactual.methods.guided.cues import Word
from isogloss.counterfactual.methods.guided.moves import Move, inflected, likeliest, predicates, replacement
from isogloss.counterfactual.methods.guided.opposites import Opposites
from isogloss.counterfactual.methods.guided.scales import VERDICTS
from isogloss.counterfactual.methods.guided.sentence import Change, Node, Sentence, Span
from isogloss.counterfactual.resources.masked_words import MaskedWords
from isogloss.counterfactual.resources.wordnet import WordNet
from isogloss.languages.english.function_words import STOPWORDS

CHOICES = 3
SUBSTITUTES = 6
# A nat of fit to the context, in units of aptness.
FIT_WEIGHT = 0.07
_PARTS = {"adjective": "ADJ", "adverb": "ADV", "transitive": "VERB", "intransitive": "VERB"}
_PARTS |= {"count noun": "NOUN", "mass noun": "NOUN"}


class Wording:
    def __init__(self, model: MaskedWords, opposites: Opposites, wordnet: WordNet | None) -> None:
        self._model, self._opposites, self._wordnet = model, opposites, wordnet
        self._columns = {word: column for column, word in enumerate(model.words)}

    def opposites(self, sentence: Sentence, words: Sequence[Word], sign: int = 0) -> Iterator[Move]:
        """With a `sign`, the words are neutral ones that give way to praise or blame."""
        words = [word for word in words if _risk(sentence, word) < 1]
        for word, fits in zip(words, self._fits(sentence, [word.node.span for word in words]), strict=True):
            risk = _risk(sentence, word) + 0.25 * abs(sign)
            aptness = self._opposites.towards(sign or -int(np.sign(word.valence)), word.lemma, word.vector, word.kind)
            tag = word.node.label if word.kind.endswith(("transitive", "noun")) else ""
            forms = [inflected(lemma, tag) for lemma in aptness]
            for form, score in self._best(sentence, forms, list(aptness.values()), fits):
                yield replacement(word.node.span, form, risk + max(0, 0.45 - score) / 2)

    def verdicts(self, sentence: Sentence, sign: int, spans: Sequence[Span]) -> Iterator[Move]:
        """For a sentence whose verdict lies in no word: a new adjective, or a new predicate."""
        nouns = [node for node in sentence.words if _takes_an_adjective(sentence, node)]
        places = [((node.start, node.start), "{} ", 0.45) for node in nouns]
        places += [(span, pattern, 0.4) for span, pattern in predicates(sentence)]
        places = [own for own in places if any(own[0][0] < end and start <= own[0][1] for start, end in spans)][-4:]
        adjectives = self._opposites.written("adjective", sign)
        found = self._fits(sentence, [own[0] for own in places], [own[1] for own in places])
        for (span, pattern, awkwardness), fits in zip(places, found, strict=True):
            # The first scales are the most general.
            for form, _ in self._best(sentence, adjectives, -np.arange(len(adjectives)) / 150, fits)[:2]:
                yield Move((Change(*span, pattern.format(form)),), span, awkwardness)

    def last_words(self, sentence: Sentence, sign: int) -> Iterator[Move]:
        """Where nothing in the sentence can be turned, a clause that overrules it."""
        last = next((node for node in sentence.words[::-1] if node.word[-1].isalnum() or node.word in ')]"”'), None)
        if last and sentence.after(last).word != "?":
            pause = " ," if sentence.after(last).start > last.end else ","
            links = {"and": 0.3} | ({} if any(node.word == "but" for node in sentence.words) else {"but": 0.6})
            span = last.end, last.end
            for (link, awkwardness), form in product(links.items(), VERDICTS[sign]):
                yield Move((Change(*span, f"{pause} {link} it's {form}"),), span, awkwardness)

    def substitutes(self, sentence: Sentence, words: Sequence[Word]) -> Iterator[Move]:
        """Other words of the same part of speech, for labels that are neither praise nor blame."""
        for word, fits in zip(words, self._fits(sentence, [word.node.span for word in words]), strict=True):
            part, tag = _PARTS.get(word.kind, "ADJ"), word.node.label
            likely = (self._model.words[column] for column in np.argsort(-fits)[:200])
            fitting = (own for own in likely if own != word.node.word and _is_form(own, part, tag))
            yield from (replacement(word.node.span, own, 0.3) for own in islice(fitting, SUBSTITUTES))
            if self._wordnet:
                for antonym in islice(dict.fromkeys(self._wordnet.opposites(word.lemma)), 2):
                    if part in getAllLemmas(antonym):
                        yield replacement(word.node.span, inflected(antonym, tag if part != "ADJ" else ""), 0.1)

    def _best(
        self, sentence: Sentence, forms: list[str], aptness: Sequence[float] | np.ndarray, fits: np.ndarray
    ) -> list[tuple[str, float]]:
        found = np.array([fits[self._columns[form]] if form in self._columns else np.nan for form in forms])
        if not np.isnan(found).all():
            # The model knows a rare word only in pieces.
            found = np.nan_to_num(found - np.nanmax(found), nan=np.nanmedian(found) - np.nanmax(found))
        present = {node.word for node in sentence.words}
        scores = aptness + FIT_WEIGHT * np.nan_to_num(found) - np.array([form in present for form in forms])
        return [(forms[at], float(scores[at])) for at in likeliest(scores, CHOICES)]

    def _fits(self, sentence: Sentence, spans: Sequence[Span], patterns: Sequence[str] = ()) -> np.ndarray:
        text, (first, last) = sentence.text.without_markup, sentence.span
        sides = [pattern.split("{}") for pattern in patterns or ["{}"] * len(spans)]
        places = [(text[first:a] + own[0], own[1] + text[b:last]) for (a, b), own in zip(spans, sides, strict=True)]
        return self._model.fits(places) if places else np.zeros(0)


def _risk(sentence: Sentence, word: Word) -> float:
    """That the words around it were chosen for the old word."""
    following = sentence.after(word.node)
    governs = following.label in ("TO", "RP") or (following.label == "IN" and following.word not in ("than", "as"))
    risk = 0.0 if word.is_listed else 0.1 if word.kind == "adjective" else 0.45
    if word.kind.endswith("transitive"):
        complements = [own.label for own in word.node.later() if own.label not in ("NP", "ADVP", ",")]
        risk += 0.2 * (not word.is_listed) + 1.0 * bool({"S", "SBAR", "PRT", "ADJP", "VP"} & {*complements})
        risk += (0.3 if word.is_listed else 1.0) * governs + 0.6 * (word.node.label == "VBN" and not word.is_listed)
    elif word.node.word in ("asleep", "awake", "afraid", "alone", "able", "unable", "sure", "due"):
        risk += 1
    elif governs:
        risk += 0.15 if word.is_listed and following.word != "of" else 0.5
    # A verb that the tagger took for a noun, or the other way round.
    risk += 0.5 * (word.kind.endswith("noun") and following.label in ("DT", "PRP$", "RP"))
    # A compound's place may call for a compound.
    risk += 0.3 * ("-" in word.node.word and not word.is_listed)
    return risk + 0.6 * bool(word.negator)


def _takes_an_adjective(sentence: Sentence, node: Node) -> bool:
    is_opened = sentence.before(node).word in ("a", "an", "the", "this", "its", "his", "her", "their", "'s")
    is_measure = node.word in ("lot", "bit", "kind", "sort", "couple", "way", "end", "time", "rest", "one")
    is_head = not sentence.after(node).label.startswith(("NN", "JJ"))
    return is_opened and is_head and node.label in ("NN", "NNS") and not is_measure


def _is_form(word: str, part: str, tag: str) -> bool:
    lemmas = getAllLemmas(word).get(part, ()) if word not in STOPWORDS else ()
    return any(inflected(lemma, tag if part in ("NOUN", "VERB") else "") == word for lemma in lemmas)
