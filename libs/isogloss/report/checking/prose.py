"""The prose of a draft, without its markup, code and addresses, and the way back to the draft's characters."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterator
from html import unescape
from html.parser import HTMLParser
from itertools import accumulate
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference

from isogloss.corpus.cleaning import LINK
from isogloss.errors import UserError
from isogloss.report.checking.marks import Markup, refuse_unfit

# What stands for code keeps a phrase from spanning it, and what stands for a block's end keeps a sentence from that.
CODE, BREAK = "·", "\n\n"
VERBATIM_TAGS = frozenset("script style code pre kbd samp var tt textarea svg math template".split())  # noqa: SIM905
INLINE_TAGS = frozenset("a abbr b cite del em font i ins mark q s small span strong sub sup u wbr".split())  # noqa: SIM905
_LINE_END = re.compile(r"\r\n?|\n")
_ENTITY = re.compile(r"&#?\w{1,32};")
_NO_PROSE = re.compile(
    # Addresses and templates' fields; then identifiers, files' names, paths and options.
    rf"{LINK.pattern}|\{{[^{{}}\n]*+\}}|\b[^\W_]++_\w*[^\W_]"
    r"|(?<![\w./-])(?:[\w/-]++\.(?-i:[a-z]{2,5})\b|\.{0,2}/[\w-]++/[\w./-]*|--\w[\w-]*+(?<!--))",
    re.IGNORECASE,
)
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*+(?:\r\n?|\n)(?=\S).*?[\r\n](\1|\.\.\.)[ \t]*+(?![^\r\n])", re.DOTALL)
_INLINE_MARKDOWN = re.compile(
    r"(?P<code><\w++:[^<>\s]*+>|\[\^[^\[\]]*+\]|\$\$[^$]*+\$\$|\A(?:import|export)\s.*)"
    # A link's address or label, emphasis, and the marks with which a line begins.
    r"|\]\((?:[^()]|\([^()]*+\))*+\)|\]\[[^\[\]]*+\]|!?\[|\]|[*~]++|(?<!\w)_++|(?<!_)_++(?!\w)"
    r"|(?<![^\r\n])[ \t>]*+(?:(?:#++|[-+]|\d++[.)])[ \t]++)?|(?P<cell>\|)"
)
# The text of a link that is also its label.
_SHORT_LINK = re.compile(r"(?<!\])\[([^\[\]]++)\](?:\[\]|(?![(\[]))")
# Python's parser reads to the end of the page for each.
MOST_UNCLOSED = 500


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
        unclosed = max(draft.count("<") - draft.count(">"), draft.count("<!--") - draft.count("-->"))
        if markup != "text" and unclosed > MOST_UNCLOSED:
            raise UserError(f"The draft has {unclosed:,} unclosed tags, and the limit is {MOST_UNCLOSED}. Mend them.")
        pieces = {"text": _code_spans, "markdown": _markdown, "html": _html}[markup](draft)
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


def _code_spans(text: str) -> Iterator[Piece]:
    """From a run of backticks to the next run of as many. One within a word is an apostrophe."""
    runs = [run for run in re.finditer("`+", text) if not re.fullmatch(r"\w`\w", text[run.start() - 1 : run.end() + 1])]
    following: dict[str, re.Match[str]] = {}
    closing = {}
    for run in reversed(runs):
        closing[run.start()], following[run[0]] = following.get(run[0]), run
    cursor = 0
    for run in runs:
        if run.start() >= cursor and (close := closing[run.start()]):
            cursor = close.end()
            yield Piece(run.start(), cursor, CODE)


def _markdown(draft: str) -> Iterator[Piece]:
    """Only the lines of paragraphs, headings, tables and HTML blocks hold prose."""
    front = found.end() if (found := _FRONT_MATTER.match(draft)) else 0
    starts = [front, *(line.end() for line in _LINE_END.finditer(draft, front)), len(draft)]
    seen: dict[str, Any] = {}
    tokens = MarkdownIt().enable("table").disable("inline").parse(draft[front:], seen)
    lines = {tuple(token.map) for token in tokens if token.type in ("inline", "html_block") and token.map}
    cursor = 0
    for first, stop in sorted((starts[first], starts[stop]) for first, stop in lines):
        block = draft[first:stop].rstrip()
        yield Piece(cursor, first, BREAK)
        for start, end, read in _inline(block, seen.get("references", {})):
            yield Piece(first + start, first + end, read)
        cursor = first + len(block)
    yield Piece(cursor, len(draft), BREAK)


def _inline(block: str, labels: Container[str]) -> Iterator[Piece]:
    links = (found for found in _SHORT_LINK.finditer(block) if normalizeReference(found[1]) in labels)
    code = [*_code_spans(block), *(Piece(*found.span(), CODE) for found in links)]
    # What code holds is no markup.
    rest = list(block)
    for start, end, _ in code:
        rest[start:end] = CODE * (end - start)
    block = "".join(rest)
    yield from code
    for mark in _INLINE_MARKDOWN.finditer(block):
        yield Piece(*mark.span(), CODE if mark["code"] else BREAK * bool(mark["cell"]))
    if "<" in block or "&" in block:
        yield from _html(block, collapses=False)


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
        self._verbatim: Counter[str] = Counter()

    def _note(self, read: str | None) -> None:
        line, column = self.getpos()
        self.events.append((self._lines[line - 1] + column, "" if self._verbatim else read))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._note(CODE if tag in VERBATIM_TAGS else "" if tag in INLINE_TAGS else BREAK)
        self._verbatim += Counter({tag: tag in VERBATIM_TAGS})

    def handle_endtag(self, tag: str) -> None:
        self._note("" if tag in INLINE_TAGS else BREAK)
        self._verbatim -= Counter([tag])

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """As browsers do. Python's own fails on a section that it does not know."""
        return self.parse_bogus_comment(i, report)

    def handle_data(self, data: str) -> None:
        self._note(None)

    def handle_comment(self, data: str) -> None:
        self._note("")

    handle_decl = handle_pi = handle_comment  # type: ignore[assignment]
