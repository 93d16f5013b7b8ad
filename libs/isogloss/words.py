"""What counts as a whole word, for phrases, for the sampler and for counting alike."""

import re
from typing import NamedTuple
from unicodedata import category

# The sampler that draws words by the corpus's own counts, where the settings may also name a model.
BIGRAMS = "bigrams"
# Soft hyphens, combining accents and the vowel signs of scripts from Hebrew to Sinhala belong to their word.
_ACCENTS = r"\xad\u0300-\u036f"
_MARKS = _ACCENTS + "".join(c for c in map(chr, range(0x0480, 0x0E00)) if category(c).startswith("M"))
# French, Italian and Catalan run a small word into the next: "l'eau" holds "eau".
_SMALL_WORD, _VOWEL = "(?:[cdjlmnst]|un|[a-z]{0,4}(?:qu|ll))", "[aeiouhàâèéêíîòóôúœ]"
_ELIDED = f"{_SMALL_WORD}'(?={_VOWEL})"


class _Syntax(NamedTuple):
    """The character classes of one regex engine, and the patterns that are built from them."""

    letter: str
    letter_or_mark: str
    # Without its brackets.
    spaces: str

    @property
    def letters(self) -> str:
        return f"{self.letter}{self.letter_or_mark}*"

    @property
    def clitic(self) -> str:
        """An ending that leaves a word in front of it, as in "Sam's"."""
        return f"'(?:s|m|d|ll|re|ve)(?!{self.letter_or_mark})"

    @property
    def token(self) -> str:
        """Words and single marks: "don't" is one word, and "Sam's" holds "Sam"."""
        word = f"{self.letters}(?:(?!{self.clitic})'{self.letters})*"
        return f"(?iu:{_ELIDED}|{word}|(?<={self.letter_or_mark}){self.clitic}|[^{self.spaces}])"


_PYTHON = _Syntax(r"[^\W_]", rf"(?:[^\W_]|[{_MARKS}])", r"\s")
# For Spark. Java's own \w and \s know only ASCII. Its lookbehind takes half of a surrogate pair for a character,
# unless the pattern holds such a pair itself: hence the Deseret letter.
JAVA = _Syntax(r"[\p{L}\p{N}]", rf"[\p{{L}}\p{{N}}{_ACCENTS}[\u0480-\u0dff&&\p{{M}}]𐐀]", r"\s\p{Z}\x1c-\x1f\x85")
# For counting tokens with Arrow, whose engine cannot look around. It differs on a few words with an apostrophe.
RE2_ELISION = rf"(?i)\b({_SMALL_WORD})'({_VOWEL})"
RE2_TOKEN = r"(?i)[\pL\pN][\pL\pN\pM]*(?:'(?:[\pL\pN]{3,}|t))*|'(?:s|m|d|ll|re|ve)\b|\S"
TOKEN = re.compile(_PYTHON.token)
LETTER_OR_MARK = _PYTHON.letter_or_mark
CLITIC = re.compile(_PYTHON.clitic, re.IGNORECASE)
# A word with no digit and no apostrophe.
PLAIN_WORD = rf"[^\W\d_](?:[^\W\d_]|[{_MARKS}])*"
_PLAIN_WORD = re.compile(PLAIN_WORD)
BETWEEN_WORDS = re.compile(rf"(?:[^\w{_MARKS}]|_)+")
# With its clitic, if it has one.
WORD = re.compile(f"{_PYTHON.letters}(?:['’]{_PYTHON.letters})*")


def tokens_of(expression: str) -> tuple[str, ...]:
    return tuple(TOKEN.findall(expression))


def is_word(text: str) -> bool:
    """As `str.isalpha`, which takes a vowel sign for no letter."""
    return text.isalpha() or _PLAIN_WORD.fullmatch(text) is not None
