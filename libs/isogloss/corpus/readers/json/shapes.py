"""Tells a JSON file's shape from its first lines, and hands it to the reader for that shape."""

import codecs
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO

from isogloss.corpus.readers.files import BLOCK_BYTES, MAX_LINE_BYTES, InputPath, line_blocks, stream_of, too_long
from isogloss.corpus.readers.json import convokit
from isogloss.corpus.readers.json.documents import document_posts
from isogloss.corpus.readers.json.lines import JsonBlock, RowDecoder, mended, value_of
from isogloss.corpus.readers.json.objects import Numbered, flattened, object_records, posts_in, sample_of_objects
from isogloss.corpus.readers.layout import SAMPLE_ROWS, WHOLE_BODY, Layout, Record
from isogloss.errors import UserError


def read_json(
    path: InputPath, stream: IO[bytes], layout: Layout
) -> tuple[Iterator[JsonBlock], None] | tuple[None, Iterator[Record]]:
    """Blocks if each line is a flat row, as in a dump, since those can be read fast. Otherwise records."""
    head = _first_lines(stream)
    filled = [line for line in map(mended, head) if line]
    values = list(map(value_of, filled))
    rows = [value for value in values if isinstance(value, dict)]
    is_by_line = not filled or isinstance(values[0], dict) or 2 * len(rows) >= len(filled)
    if not is_by_line and filled[0].startswith((b"[", b"{")):
        start = b"".join(head).removeprefix(codecs.BOM_UTF8)
        whole = stream_of(chain([start], iter(partial(stream.read, BLOCK_BYTES), b"")))
        posts = document_posts(path, whole, filled[0].startswith(b"["), layout)
    else:
        if filled and not rows:
            raise UserError(f"{path} is not JSON. Save it as an array of objects, or with one object a line.")
        if head and len(head[-1]) > MAX_LINE_BYTES:
            raise too_long(path, len(head))
        blocks = chain([(1, head)], line_blocks(path, stream, len(head) + 1))
        if decoder := _flat_decoder(path, rows, layout):
            return (JsonBlock(decoder, *block) for block in blocks), None
        posts = _posts_by_line(blocks, layout)
    return None, object_records(path, convokit.with_metadata(path, posts, layout), layout)


def _first_lines(stream: IO[bytes]) -> list[bytes]:
    """They end early with the start of a line that is too long, as a whole array may be."""
    head: list[bytes] = []
    while len(head) < SAMPLE_ROWS and (line := stream.readline(MAX_LINE_BYTES + 1)):
        head.append(line)
        if len(line) > MAX_LINE_BYTES:
            break
    return head


def _flat_decoder(path: InputPath, rows: list[dict], layout: Layout) -> RowDecoder | None:
    if convokit.UTTERANCES.fullmatch(path.name) or any(list(posts_in(row, layout)) != [row] for row in rows):
        return None
    sample = sample_of_objects(list(map(flattened, rows)))
    found = layout.columns(path, sample, is_sparse=True) if sample else {}
    keys = list(dict.fromkeys(key for row in rows for key in row))
    # Tweets have `truncated`, and the first one with its whole text in an object may come late.
    if not set(found.values()) <= set(keys) or "truncated" in keys:
        return None
    # A dump may lack a field for many lines. A key that was seen and not matched holds an object.
    usual = {field: names[0] for field, names in layout.wanted.items() if names and names[0] not in keys}
    usual.pop(WHOLE_BODY, None)
    columns = usual | found | {"meta": "_meta"}
    # msgspec finds fields soonest in the order in which they come.
    order = sorted(columns, key=lambda field: [*keys, columns[field]].index(columns[field]))
    return RowDecoder({field: columns[field] for field in order}, "body" if "body" in found else "title")


def _posts_by_line(blocks: Iterator[tuple[int, list[bytes]]], layout: Layout) -> Iterator[Numbered]:
    for first_line, lines in blocks:
        for number, line in enumerate(map(mended, lines), first_line):
            if line:
                yield from ((number, post) for post in posts_in(value_of(line), layout))
