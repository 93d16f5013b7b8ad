"""Cuts a flair into words, flags and the signs that change its meaning."""

import html
import re
import unicodedata
from typing import Literal, NamedTuple

Kind = Literal["word", "flag", "list", "move", "doubt"]

_TOKEN = re.compile(
    r"""
    (?P<flag>:flag[-_][a-z]{2}(?:[-_]\w+)?: | [\U0001F1E6-\U0001F1FF]{2} | \U0001F3F4[\U000E0030-\U000E007A]{2,})
    | (?P<doubt><3 | ~~ | != | /s\b(?![.\w]) | [?¿❓❌✖🚫⛔👎🖕💩♡♥❤💔💙💕😍])
    | (?P<move>[<>»«\u2190-\u21FF\u2794-\u27BF\u27F0-\u27FF\u2B05-\u2B07✈🛫🛬▶►👉🔜📍])
    | (?P<list>[/\\|+;•·×])
    | (?P<word>[^\W_]+ | &)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_INITIALS = re.compile(r"\b[A-Za-z](?:\.[A-Za-z]\b)+")
_DECORATION = re.compile(r":(?:snoo\w*|cake):|[™®©]|(?<=\w)['’](?=\w)")
_SPELLINGS = {"&": "and", "saint": "st", "ft": "fort"}


class Token(NamedTuple):
    kind: Kind
    # A word in lower case and without accents, or the two letters of a flag.
    text: str
    capitals: bool
    # The punctuation before it, without spaces.
    gap: str


def tokens_of(flair: str) -> list[Token]:
    text = _plain(flair)
    tokens, end = [], 0
    for match in _TOKEN.finditer(text):
        gap, end = "".join(text[end : match.start()].split()), match.end()
        if match["word"]:
            word = match[0].casefold()
            tokens.append(Token("word", _SPELLINGS.get(word, word), match[0].isupper(), gap))
        elif match["flag"]:
            tokens.append(Token("flag", _flag_letters(match[0]), False, gap))
        else:
            tokens.append(Token("move" if match["move"] else "list" if match["list"] else "doubt", "", False, gap))
    return tokens


def words_of(name: str) -> tuple[str, ...]:
    """The form under which a name is looked up."""
    return tuple(token.text for token in tokens_of(name) if token.kind == "word")


def _plain(text: str) -> str:
    # Reddit escapes flair that was often escaped already.
    text = _DECORATION.sub("", html.unescape(html.unescape(text))).replace("≠", "!=")
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return _INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)


def _flag_letters(flag: str) -> str:
    if flag.startswith(":"):
        return flag[6:8].upper()
    if flag.startswith("\U0001f3f4"):
        return "".join(chr(ord(tag) - 0xE0000) for tag in flag[1:3]).upper()
    return "".join(chr(ord(indicator) - 0x1F1E6 + ord("A")) for indicator in flag)
