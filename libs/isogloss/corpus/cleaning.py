"""From a post's Markdown or plain text to its author's own sentences in one language."""

import re
import unicodedata
from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

import sentencex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from isogloss.corpus.posts import GONE
from isogloss.corpus.privacy import MASKED_MENTION, mask_mentions
from isogloss.languages.detection import detected, kindred, name_of
from isogloss.words import BETWEEN_WORDS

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
# Every link holds one of these, and finding them takes a small part of the pattern's time.
_may_hold_link = re.compile(r"[/@]|\.(?<=[wW]{3}\.)").search
# All that Markdown could make anything of but paragraphs: within a line, and at its start.
_has_inline_markup = re.compile(r"[\\`*_~\[<>&|\t\r\0]").search
_has_block_markup = re.compile(r"\n(?: {4}| *(?:[-+=#]|\d+[.)]))").search
_BLANK_LINE = re.compile(r"\n *\n")
_SPOILER = re.compile(r">!([^\n<>]*)!<")
_MASKS = re.compile(rf"(?:/?\br/|/)?{re.escape(MASKED_MENTION)}")
_BREAK = re.compile(r"\n\s*\n|</?(?:br|p)\s*/?>|&lt;br\s*/?&gt;", re.IGNORECASE)
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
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
        paragraph, links = LINK.subn("", block.text) if _may_hold_link(block.text) else (block.text, 0)
        pieces += [Piece(None, LINK_DROPPED)] * links
        paragraph = tidied(paragraph)
        seen = _language(paragraph)
        for sentence in filter(None, map(str.strip, sentencex.segment(language, paragraph))):
            own = None if sentence == paragraph else _language(sentence)
            pieces.append(_judged(sentence, own or seen, language, min_words, max_words))
    return pieces or [Piece(None, EMPTY)]


def _blocks(body: str) -> Iterator[Piece]:
    """Most posts have no markup, and parsing would take longer than all the rest."""
    if _has_inline_markup(body) or _has_block_markup(f"\n{body}"):
        return _parsed_blocks(body)
    return map(_paragraph, _BLANK_LINE.split(body))


def _parsed_blocks(body: str) -> Iterator[Piece]:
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
    yield _paragraph("".join(parts))


def _paragraph(text: str) -> Piece:
    # Reddit's mark for superscripts.
    return Piece(text.replace("^", ""))


def tidied(text: str) -> str:
    if not text.replace("\n", " ").isprintable():
        text = "".join(c for c in text if c.isprintable() or c.isspace())
    # Markdown can hide a mention from the first masking, as in **u**/name.
    text = mask_mentions(unicodedata.normalize("NFC", text))
    text = _MASKS.sub("", text) if MASKED_MENTION in text else text
    return " ".join((text if text.isascii() else text.translate(_STRAIGHT_QUOTES)).split())


def _language(text: str) -> tuple[str, str] | None:
    return None if text.count(" ") + 1 < MIN_WORDS_TO_JUDGE and text.isascii() else detected(text)


def _judged(sentence: str, seen: tuple[str, str] | None, language: str, min_words: int, max_words: int) -> Piece:
    stretches = sentence.split()
    words = (word for word in stretches if any(map(str.isalpha, word)))
    if sum(map(str.isalpha, stretches)) < min_words and len(list(words)) < min_words:
        return Piece(None, "too short")
    if sentence.count(" ") >= max_words or len(sentence) > max_words * MAX_MEAN_WORD_CHARACTERS:
        return Piece(None, "too long")
    if not seen or seen[1] in kindred(language):
        return Piece(sentence)
    return Piece(None, not_in(language), seen[0])


def wording_of(sentence: str) -> int:
    """A 64-bit hash of its letters and digits, which repeats of it share."""
    lowered = sentence.lower()
    bare = (
        lowered.encode().translate(None, _ASCII_MARKS) if lowered.isascii() else BETWEEN_WORDS.sub("", lowered).encode()
    )
    return int.from_bytes(blake2b(bare, digest_size=8).digest(), signed=True)
