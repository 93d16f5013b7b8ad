"""The small words of English, and its two indefinite articles."""

import re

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


def joined(before: str, word: str) -> str:
    """The two, with an article at the end of the first made to fit the second."""
    article = _LAST_ARTICLE.search(before)
    if not article:
        return before + word
    n = ("N" if word.isupper() and article[1].isupper() else "n") if _VOWEL_SOUND.match(word) else ""
    return before[: article.start()] + article[1] + n + article[2] + word
