"""From a post's Markdown to its author's own English sentences."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import pycld2
import sentencex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from isogloss.corpus.posts import GONE
from isogloss.corpus.privacy import MASKED_MENTION, mask_mentions

# Reddit itself stops at 40,000.
MAX_BODY_CHARACTERS = 100_000
MAX_MEAN_WORD_CHARACTERS = 15
# Scots counts as English here: dropping it would erase a dialect's evidence.
ENGLISH = ("en", "sco")
UNDECIDED = "un"
# On fewer words the detector mostly mistakes slang and names for other languages.
MIN_WORDS_TO_JUDGE = 6

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
LINK = re.compile(
    r"(?:https?://|\bwww\.|(?<![\w.+-])[\w.+-]{1,64}(?:\.[a-z]{2,3}/|@(?=[\w-]+\.\w)))\S*[^\s.,;:!?)]", re.IGNORECASE
)
_SPOILER = re.compile(r">!([^\n<>]*)!<")
# Mentions, and Reddit's mark for superscripts.
_MARKS = re.compile(rf"(?:/?\br/|/)?{re.escape(MASKED_MENTION)}|\^")
# Curly quotes tell which keyboard was used, not which dialect.
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Piece(NamedTuple):
    """A sentence, or the reason why some text was dropped."""

    text: str | None
    dropped: str | None = None


def split_post(body: str, min_words: int, max_words: int) -> list[Piece]:
    if body.strip() in GONE:
        return [Piece(None, "deleted or removed post")]
    if len(body) > MAX_BODY_CHARACTERS:
        return [Piece(None, "oversized post")]
    pieces = []
    for block in _blocks(body):
        if block.text is None:
            pieces.append(block)
            continue
        paragraph, links = LINK.subn("", block.text)
        pieces += [Piece(None, "link")] * links
        paragraph = _tidied(paragraph)
        language = _language(paragraph)
        for sentence in filter(None, map(str.strip, sentencex.segment("en", paragraph))):
            reason = _fault(sentence, language, min_words, max_words)
            pieces.append(Piece(None, reason) if reason else Piece(sentence))
    return pieces or [Piece(None, "empty post")]


def _blocks(body: str) -> Iterator[Piece]:
    quote_depth = 0
    for token in _MARKDOWN.parse(_SPOILER.sub(r"\1", body)):
        if token.type.startswith("blockquote"):
            quote_depth += token.nesting
        elif token.type in ("fence", "code_block"):
            yield Piece(None, "code")
        elif token.type == "inline" and quote_depth:
            yield Piece(None, "quotation")
        elif token.type == "inline":
            yield from _inline(token.children or [])


def _inline(children: list[Token]) -> Iterator[Piece]:
    """A link's words stay, as part of the author's sentence. Its address goes."""
    parts = []
    for child in children:
        if child.type == "text":
            parts.append(child.content)
        elif child.type.endswith("break"):
            parts.append(" ")
        elif child.type == "link_open":
            yield Piece(None, "link")
        elif child.type == "code_inline":
            yield Piece(None, "code")
    yield Piece("".join(parts))


def _tidied(text: str) -> str:
    if not text.isprintable():
        text = "".join(c for c in text if c.isprintable() or c.isspace())
    # Markdown can hide a mention from the first masking, as in **u**/name.
    text = _MARKS.sub("", mask_mentions(unicodedata.normalize("NFC", text)))
    return " ".join(text.translate(_STRAIGHT_QUOTES).split())


def _language(text: str) -> str:
    if text.count(" ") + 1 < MIN_WORDS_TO_JUDGE and text.isascii():
        return UNDECIDED
    reliable, _, languages = pycld2.detect(text, isPlainText=True)
    return languages[0][1] if reliable else UNDECIDED


def _fault(sentence: str, paragraph_language: str, min_words: int, max_words: int) -> str | None:
    words = sum(any(map(str.isalpha, word)) for word in sentence.split())
    if words < min_words:
        return "too short"
    if sentence.count(" ") >= max_words or len(sentence) > max_words * MAX_MEAN_WORD_CHARACTERS:
        return "too long"
    language = _language(sentence)
    if (paragraph_language if language == UNDECIDED else language) not in (*ENGLISH, UNDECIDED):
        return "not English"
    return None
