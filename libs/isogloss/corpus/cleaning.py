"""From a post's Markdown or plain text to its author's own sentences in one language."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import sentencex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from isogloss.corpus.posts import GONE
from isogloss.corpus.privacy import MASKED_MENTION, mask_mentions
from isogloss.languages.detection import detected, kindred, name_of

# Reddit itself stops at 40,000.
MAX_BODY_CHARACTERS = 100_000
MAX_MEAN_WORD_CHARACTERS = 15
LINK_DROPPED = "link"
# The reasons for which a post is dropped whole.
BOT, DELETED, OVERSIZED, EMPTY = WHOLE_POST = ("bot post", "deleted or removed post", "oversized post", "empty post")
# On fewer words the detector mostly mistakes slang and names for other languages.
MIN_WORDS_TO_JUDGE = 6

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
LINK = re.compile(
    r"(?:https?://|\bwww\.|(?<![\w.+-])[\w.+-]{1,64}(?:\.[a-z]{2,3}/|@(?=[\w-]+\.\w)))\S*[^\s.,;:!?)]", re.IGNORECASE
)
_SPOILER = re.compile(r">!([^\n<>]*)!<")
_MASKS = re.compile(rf"(?:/?\br/|/)?{re.escape(MASKED_MENTION)}")
_BREAK = re.compile(r"\n\s*\n|</?(?:br|p)\s*/?>|&lt;br\s*/?&gt;", re.IGNORECASE)
# Curly quotes tell which keyboard was used, not which dialect.
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Piece(NamedTuple):
    """A sentence, or the reason why some text was dropped."""

    text: str | None
    dropped: str | None = None
    # Of a sentence in another language, that language's name.
    language: str | None = None


def not_in(language: str) -> str:
    """The reason for dropping a sentence of another language."""
    return f"not {name_of(language)}"


def split_post(
    body: str, min_words: int, max_words: int, is_markdown: bool = True, language: str = "en"
) -> list[Piece]:
    if body.strip() in GONE:
        return [Piece(None, DELETED)]
    if len(body) > MAX_BODY_CHARACTERS:
        return [Piece(None, OVERSIZED)]
    pieces = []
    for block in _blocks(body) if is_markdown else map(Piece, _BREAK.split(body)):
        if block.text is None:
            pieces.append(block)
            continue
        paragraph, links = LINK.subn("", block.text)
        pieces += [Piece(None, LINK_DROPPED)] * links
        paragraph = tidied(paragraph)
        seen = _language(paragraph)
        for sentence in filter(None, map(str.strip, sentencex.segment(language, paragraph))):
            pieces.append(_judged(sentence, seen, language, min_words, max_words))
    return pieces or [Piece(None, EMPTY)]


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
            yield Piece(None, LINK_DROPPED)
        elif child.type == "code_inline":
            yield Piece(None, "code")
    # Reddit's mark for superscripts.
    yield Piece("".join(parts).replace("^", ""))


def tidied(text: str) -> str:
    if not text.isprintable():
        text = "".join(c for c in text if c.isprintable() or c.isspace())
    # Markdown can hide a mention from the first masking, as in **u**/name.
    text = _MASKS.sub("", mask_mentions(unicodedata.normalize("NFC", text)))
    return " ".join(text.translate(_STRAIGHT_QUOTES).split())


def _language(text: str) -> tuple[str, str] | None:
    return None if text.count(" ") + 1 < MIN_WORDS_TO_JUDGE and text.isascii() else detected(text)


def _judged(
    sentence: str, of_paragraph: tuple[str, str] | None, language: str, min_words: int, max_words: int
) -> Piece:
    words = sum(any(map(str.isalpha, word)) for word in sentence.split())
    if words < min_words:
        return Piece(None, "too short")
    if sentence.count(" ") >= max_words or len(sentence) > max_words * MAX_MEAN_WORD_CHARACTERS:
        return Piece(None, "too long")
    name, code = _language(sentence) or of_paragraph or (None, language)
    return Piece(sentence) if code in kindred(language) else Piece(None, not_in(language), name)
