"""Records of text files that hold one group each, a post a line, as the L2-Reddit corpus has them."""

import re
from collections.abc import Iterator
from typing import IO, Any

from isogloss.corpus.readers.files import InputPath, bounded_lines
from isogloss.corpus.readers.layout import Record

UNDECODABLE = "not text in input.encoding"
# "[user] [subreddit] ", where a tokeniser may have put spaces inside the brackets.
_LEAD = re.compile(r"\[ ?([^\s\[\]]+|\[ ?deleted ?\]) ?\]\s*\[ ?([^\s\[\]]+) ?\]\s*")
# How the surrogateescape handler spells bytes that it cannot decode.
_UNDECODED = re.compile("[\udc80-\udcff]")
_ADDED_SPACE = re.compile(
    r" (?=[.,!?;:%)\]](?!\w)|n't\b|'(?:s|m|d|re|ve|ll)\b)|(?<=[(\[$]) |(?<=&) (?=(?:gt|lt|amp) ;)|(?<=\]) (?=\()", re.I
)
_SPLIT_MENTION = re.compile(r"\b(u|user) / ", re.IGNORECASE)


def group_of(path: InputPath) -> str:
    """`UK` for both `reddit.UK.txt.tok.clean` and `UK.txt`."""
    return re.split(r"\.txt", path.name, flags=re.IGNORECASE)[0].rpartition(".")[2]


def text_records(path: InputPath, text: IO[str]) -> Iterator[Record]:
    """`text` must decode with the surrogateescape handler."""
    group, is_tokenised = group_of(path), ".tok" in path.suffixes
    for number, line in enumerate(bounded_lines(path, text), 1):
        if _UNDECODED.search(line):
            yield number, UNDECODABLE
        elif line := line.strip("\0\ufeff \t\n"):
            fields: dict[str, Any] = {"label": group}
            if lead := _LEAD.match(line):
                fields |= {"author": lead[1].replace(" ", ""), "subreddit": lead[2]}
                line = line[lead.end() :]
            yield number, fields | {"body": _untokenised(line) if is_tokenised else line}


def _untokenised(text: str) -> str:
    return _SPLIT_MENTION.sub(r"\1/", _ADDED_SPACE.sub("", text)).replace("`` ", '"').replace(" ''", '"')
