"""The prose of a draft, without its markup, code and addresses, and the way back to the draft's characters."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from html import unescape
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple

from markdown_it import MarkdownIt

from isogloss.corpus.cleaning import LINK
from isogloss.report.checking.marks import Markup, refuse_unfit

# What stands for code keeps a phrase from spanning it, and what stands for a block's end keeps a sentence from that.
CODE, BREAK = "·", "\n\n"
VERBATIM_TAGS = frozenset("script style code pre kbd samp var tt textarea svg math template".split())  # noqa: SIM905
INLINE_TAGS = frozenset("a abbr b cite del em font i ins mark q s small span strong sub sup u wbr".split())  # noqa: SIM905
_LINE_END = re.compile(r"\r\n?|\n")
_ENTITY = re.compile(r"&#?\w{1,32};")
_NO_PROSE = re.compile(
    # Code and addresses; templates' fields; then identifiers, files' names and paths.
    rf"```.*?```|(?P<ticks>`+)[^`]{{1,500}}(?P=ticks)|{LINK.pattern}|\{{[^{{}}\n]*\}}|\b[^\W_]+_\w*[^\W_]"
    r"|(?<![\w./-])(?:[\w/-]+\.(?-i:[a-z]{2,5})\b|\.{0,2}/[\w-]+/[\w./-]*|--[\w-]+(?<![\w-]--))",
    re.DOTALL | re.IGNORECASE,
)
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\r?\n.*?\n(\1|\.\.\.)[ \t]*\r?$", re.DOTALL | re.MULTILINE)
_INLINE_MARKDOWN = re.compile(
    r"(?P<code>(?P<ticks>`+)(?:[^`]|(?!(?P=ticks))`){1,500}?(?P=ticks)|<\w+:[^<>\s]*>|\[\^[^\[\]]*\])"
    # A link's address or label, emphasis, and the marks with which a line begins.
    r"|\]\((?:[^()\n]|\([^()\n]*\))*\)|\]\[[^\[\]]*\]|!?\[|\]|[*~]+|(?<!\w)_+|_+(?!\w)"
    r"|^[ \t>]*(?:(?:#+|[-+]|\d+[.)])[ \t]+)?|(?P<cell>\|)",
    re.MULTILINE,
)


class Piece(NamedTuple):
    """Some characters of the draft, and what is read in their place."""

    start: int
    end: int
    read: str


class Prose:
    def __init__(self, draft: str, markup: Markup) -> None:
        refuse_unfit(draft, markup)
        self._draft = draft
        self._line_starts = [0, *(found.end() for found in _LINE_END.finditer(draft))]
        pieces = {"text": _text, "markdown": _markdown, "html": _html}[markup](draft)
        self.text, self._spans = _applied(draft, [(at, at + 1) for at in range(len(draft))], pieces)
        refuse_unfit(self.text)
        code = (Piece(*found.span(), CODE) for found in _NO_PROSE.finditer(self.text))
        self.text, self._spans = _applied(self.text.replace("’", "'"), self._spans, code)

    def in_draft(self, start: int, end: int) -> tuple[int, int]:
        return self._spans[start][0], self._spans[end - 1][1]

    def line_and_column(self, offset: int) -> tuple[int, int]:
        """Of a character of the draft, from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def is_unbroken(self, start: int, end: int) -> bool:
        """Whether these characters can be replaced without loss of markup."""
        return self._draft[slice(*self.in_draft(start, end))].split() == self.text[start:end].split()


def _applied(text: str, spans: list[tuple[int, int]], pieces: Iterator[Piece]) -> tuple[str, list[tuple[int, int]]]:
    """`spans` has each character's place in the draft. Of pieces that overlap, the earlier comes first."""
    parts, places, cursor = [], list[tuple[int, int]](), 0
    for start, end, read in sorted(pieces, key=lambda piece: (piece.start, -piece.end)):
        if end > (start := max(start, cursor)):
            parts += [text[cursor:start], read]
            places += spans[cursor:start] + [(spans[start][0], spans[end - 1][1])] * len(read)
            cursor = end
    return "".join(parts) + text[cursor:], places + spans[cursor:]


def _text(draft: str) -> Iterator[Piece]:
    return iter(())


def _markdown(draft: str) -> Iterator[Piece]:
    """Only the lines of paragraphs, headings, tables and HTML blocks hold prose."""
    front = found.end() if (found := _FRONT_MATTER.match(draft)) else 0
    starts = [front, *(line.end() for line in _LINE_END.finditer(draft, front)), len(draft)]
    tokens = MarkdownIt().enable("table").parse(draft[front:])
    blocks = (token for token in tokens if token.type in ("inline", "html_block"))
    masked, cursor = list[str](), 0
    for first, stop in sorted({(starts[token.map[0]], starts[token.map[1]]) for token in blocks if token.map}):
        stop = first + len(draft[first:stop].rstrip())
        yield Piece(cursor, first, BREAK)
        masked.append(" " * (first - cursor))
        block = draft[first:stop]
        for mark in _INLINE_MARKDOWN.finditer(block):
            yield Piece(first + mark.start(), first + mark.end(), CODE if mark["code"] else BREAK * bool(mark["cell"]))
        masked.append(_INLINE_MARKDOWN.sub(lambda mark: " " * len(mark[0]) if mark["code"] else mark[0], block))
        cursor = stop
    yield Piece(cursor, len(draft), BREAK)
    yield from _html("".join(masked), collapses=False)


def _html(draft: str, collapses: bool = True) -> Iterator[Piece]:
    parser = _Html(draft)
    parser.feed(draft)
    parser.close()
    ends = [start for start, _ in parser.events[1:]] + [len(draft)]
    for (start, read), end in zip(parser.events, ends, strict=False):
        if read is not None:
            yield Piece(start, end, read)
            continue
        yield from (Piece(*found.span(), unescape(found[0])) for found in _ENTITY.finditer(draft, start, end))
        if collapses:
            yield from (Piece(*found.span(), " ") for found in re.compile(r"\s+").finditer(draft, start, end))


class _Html(HTMLParser):
    """Notes where each part of a page begins, and what is read for it: None for its own text."""

    def __init__(self, draft: str) -> None:
        super().__init__()
        self.events: list[tuple[int, str | None]] = []
        self._lines = list(accumulate((len(line) + 1 for line in draft.split("\n")), initial=0))
        self._verbatim: list[str] = []

    def _note(self, read: str | None) -> None:
        line, column = self.getpos()
        self.events.append((self._lines[line - 1] + column, "" if self._verbatim else read))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._note(CODE if tag in VERBATIM_TAGS else "" if tag in INLINE_TAGS else BREAK)
        self._verbatim += [tag] * (tag in VERBATIM_TAGS)

    def handle_endtag(self, tag: str) -> None:
        self._note("" if tag in INLINE_TAGS else BREAK)
        if tag in self._verbatim:
            del self._verbatim[len(self._verbatim) - 1 - self._verbatim[::-1].index(tag) :]

    def handle_data(self, data: str) -> None:
        self._note(None)

    def handle_comment(self, data: str) -> None:
        self._note("")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]
