"""WordNet through NLTK: from a folder that the user names, or from NLTK's own data."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import nltk
import platformdirs
from nltk.corpus.reader import WordNetCorpusReader

from isogloss.errors import UserError
from isogloss.models.hub import proxy_advice, shipped_folder
from isogloss.workspace.storage import stamp_of, written_folder

# The name under which it travels to executors.
WORDNET = "WordNet"
PARTS_OF_SPEECH = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}
# Tags of forms that are no lemma.
INFLECTED = ("NNS", "VBD", "VBG", "VBN", "VBP", "VBZ", "JJR", "JJS", "RBR", "RBS")
LEXICOGRAPHER_FILES = 45
REMEMBERED_WORDS = 20_000


def wordnet_folder(named: str | None, fetch: bool) -> Path | None:
    """None if there is none here and none is to be fetched."""
    if shipped := shipped_folder(WORDNET):
        return shipped
    if named:
        folder = Path(named).expanduser()
        for found in (folder / inner for inner in ("", "dict", "wordnet", "corpora/wordnet")):
            if (found / "data.noun").is_file():
                return found.resolve()
        raise UserError(f"{named} holds no WordNet. Name the folder with data.noun, such as /usr/share/wordnet.")
    folder = platformdirs.user_cache_path("isogloss") / "wordnet"
    if not stamp_of(folder):
        if not (_nltk_archive() or (fetch and nltk.download("wordnet", quiet=True, print_error_to=io.StringIO()))):
            if fetch:
                raise UserError(
                    f"WordNet could not be downloaded. Set counterfactuals.wordnet to a folder with it.{proxy_advice()}"
                )
            return None
        with zipfile.ZipFile(str(_nltk_archive())) as archive, written_folder(folder) as unpacked:
            for member in archive.infolist():
                if not member.is_dir():
                    (unpacked / Path(member.filename).name).write_bytes(archive.read(member))
    return folder


def _nltk_archive() -> Path | None:
    return next(filter(Path.is_file, (Path(folder, "corpora/wordnet.zip") for folder in nltk.data.path)), None)


class _Reader(WordNetCorpusReader):
    def open(self, file: str) -> Any:
        # Debian leaves out this list of topic names, and nothing here uses them.
        if file == "lexnames":
            return io.StringIO("".join(f"{number} topic 0\n" for number in range(LEXICOGRAPHER_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """Only other languages need the map to NLTK's own copy."""


class WordNet:
    def __init__(self, folder: Path) -> None:
        from lemminflect import getInflection

        # NLTK opens only what lies on its path.
        nltk.data.path.append(str(folder))
        with warnings.catch_warnings(action="ignore"):
            self._reader = _Reader(str(folder), None)
        self._inflect = getInflection
        self.related = lru_cache(REMEMBERED_WORDS)(self._related)
        self.similarity = lru_cache(REMEMBERED_WORDS)(self._similarity)
        # Both libraries read more files on first use, which must not count as a text's time.
        self.similarity("dogs", next(iter(self.related("dogs", "NNS"))), "NNS")

    def _related(self, word: str, tag: str) -> dict[str, tuple[Any, Any]]:
        """Synonyms, antonyms, hyponyms and hypernyms in the word's form, each with the two senses that link them."""
        found: dict[str, tuple[Any, Any]] = {}
        for sense in self._reader.synsets(word, PARTS_OF_SPEECH[tag[:2]]) if tag[:2] in PARTS_OF_SPEECH else []:
            # Adjectives have clusters in the place of a hierarchy, and names are instances.
            links = (sense.hyponyms, sense.hypernyms, sense.similar_tos, sense.instance_hypernyms)
            near = [sense, *(neighbour for link in links for neighbour in sorted(link()))]
            lemmas = [lemma for neighbour in near for lemma in neighbour.lemmas()]
            for lemma in lemmas + [antonym for own in sense.lemmas() for antonym in own.antonyms()]:
                if lemma.name().replace("_", "").isalpha():
                    found.setdefault(self._in_form(lemma.name(), tag), (sense, lemma.synset()))
        return {other: senses for other, senses in found.items() if other.lower() != word}

    def _similarity(self, word: str, other: str, tag: str) -> float:
        sense, other_sense = self.related(word, tag)[other]
        return sense.wup_similarity(other_sense) or 0

    def opposites(self, word: str) -> Iterator[str]:
        """Of the word's commonest senses, where it is its own lemma. An adjective's are those of its cluster."""
        for sense in (sense for part in "arvn" for sense in self._reader.synsets(word, part)[:2]):
            if word in sense.lemma_names():
                for head in sorted(sense.similar_tos()) if sense.pos() == "s" else [sense]:
                    names = (antonym.name() for lemma in head.lemmas() for antonym in lemma.antonyms())
                    yield from filter(str.isalpha, names)

    def _in_form(self, lemma: str, tag: str) -> str:
        words = lemma.split("_")
        if tag in INFLECTED:
            # "gave up", but "motion pictures".
            head = 0 if tag.startswith("VB") else -1
            words[head] = next(iter(self._inflect(words[head], tag)), words[head])
        return " ".join(words)


open_wordnet = cache(WordNet)
