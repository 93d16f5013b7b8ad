"""English words and their forms, by a general lexicon. Tags are the Penn Treebank's."""

import re
from functools import lru_cache
from types import ModuleType


def _library() -> ModuleType:
    """It loads spaCy and torch, which takes seconds."""
    import lemminflect

    return lemminflect


def is_in_dictionary(word: str) -> bool:
    return bool(_library().getAllLemmas(word))


def share_lemma(word: str, other: str) -> bool:
    return bool(lemmas_of(word) & lemmas_of(other))


@lru_cache(maxsize=100_000)
def lemmas_of(word: str) -> frozenset[str]:
    return frozenset({word, *(lemma for lemmas in _library().getAllLemmas(word).values() for lemma in lemmas)})


@lru_cache(maxsize=100_000)
def forms(word: str) -> frozenset[tuple[str, str]]:
    """Each lemma that it is a form of, with that form's treebank tag."""
    return frozenset(
        (lemma, tag)
        for part_of_speech, lemmas in _library().getAllLemmas(word).items()
        for lemma in lemmas
        for tag, spellings in _library().getAllInflections(lemma, part_of_speech).items()
        if word in spellings
    )


def tags(word: str) -> set[str]:
    return {tag for _, tag in forms(word)}


def ending(word: str) -> str:
    """The inflection that it shows, if any. A word stands only for one with the same."""
    suffix = re.search("(s|ed|ing|ly)$", word)
    is_inflected = lemmas_of(word) != {word} or not is_in_dictionary(word) or word.endswith("ly")
    return suffix[0] if suffix and is_inflected else ""


def family(word: str) -> set[str]:
    return {
        word,
        *(form for lemma, _ in forms(word) for own in _library().getAllInflections(lemma).values() for form in own),
    }


def inflection(lemma: str, tag: str) -> str | None:
    return next(iter(_library().getInflection(lemma, tag, inflect_oov=False)), None)
