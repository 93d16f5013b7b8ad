"""What counts as a whole word, for phrases, for the sampler and for counting alike."""

import re
from typing import NamedTuple

# The sampler that draws words by the corpus's own counts, where the settings may also name a model.
BIGRAMS = "bigrams"
# Combining accents and soft hyphens belong to their word.
_MARKS = r"\u0300-\u036f\xad"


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
        return f"(?iu:{word}|(?<={self.letter_or_mark}){self.clitic}|[^{self.spaces}])"


_PYTHON = _Syntax(r"[^\W_]", rf"(?:[^\W_]|[{_MARKS}])", r"\s")
# For Spark. Java's own \w and \s know only ASCII. Its lookbehind takes half of a surrogate pair for a character,
# unless the pattern holds such a pair itself: hence the Deseret letter.
JAVA = _Syntax(r"[\p{L}\p{N}]", rf"[\p{{L}}\p{{N}}{_MARKS}𐐀]", r"\s\p{Z}\x1c-\x1f\x85")
# For counting tokens with Arrow, whose engine cannot look around. It differs on a few words with an apostrophe.
RE2_TOKEN = r"(?i)[\pL\pN][\pL\pN\pM]*(?:'(?:[\pL\pN]{3,}|t))*|'(?:s|m|d|ll|re|ve)\b|\S"
TOKEN = re.compile(_PYTHON.token)
CLITIC = re.compile(_PYTHON.clitic, re.IGNORECASE)
# With its clitic, if it has one.
WORD = re.compile(f"{_PYTHON.letters}(?:['’]{_PYTHON.letters})*")
# Words that only join a phrase to its sentence.
STOPWORDS = frozenset(
    """a an the this that these those some any all my your his her its our their i you he she it we they me him us them
    's 'm 'd 'll 're 've of in on at to from for with by about into around like as than and or but
    be is am are was were been being have has had do does did so very""".split()  # noqa: SIM905
)
ARTICLES = ("a", "an", "the")
PREPOSITIONS = frozenset("of in on upon at to from for with by about into onto around round off than".split())  # noqa: SIM905
SUBORDINATORS = frozenset(["who", "which", "where", "when", "if", "because"])
_OPENING = "[(\"“'‘*]"
# A capital A is an article only where a sentence starts, or among capitals: there is "Plan A", too.
_LAST_ARTICLE = re.compile(
    rf"((?:^|[\s—–]|{_OPENING})(?:a|A(?=[nN]))|(?:^|[.!?:]\s|,\s(?=[\"“'‘])|\n|\b[A-Z]{{2,}}\s)(?:[-•]\s+)?{_OPENING}*A)[nN]?"
    rf"((?:[ \t\xa0]+|[ \t]*(?:\r\n?|\n)[ \t]*){_OPENING}*)\Z"
)
_VOWEL_SOUND = re.compile(r"(?!uni(?![nm])|us[eu]|uti|eu|one)[aeiou]|h(our|on[eo])", re.IGNORECASE)


def tokens_of(expression: str) -> tuple[str, ...]:
    return tuple(TOKEN.findall(expression))


def content_span(phrase: str) -> tuple[int, int]:
    """Where it is, less the stopwords and marks at its ends. It may be empty."""
    content = [t for t in TOKEN.finditer(phrase) if t[0].lower() not in STOPWORDS and t[0][-1].isalnum()]
    return (content[0].start(), content[-1].end()) if content else (0, 0)


def strip_stopwords(expression: str) -> str:
    """For "in the bay area" it gives "bay area"."""
    return expression[slice(*content_span(expression))]


def joined(before: str, word: str) -> str:
    """The two, with an article at the end of the first made to fit the second."""
    article = _LAST_ARTICLE.search(before)
    if not article:
        return before + word
    n = ("N" if word.isupper() and article[1].isupper() else "n") if _VOWEL_SOUND.match(word) else ""
    return before[: article.start()] + article[1] + n + article[2] + word
