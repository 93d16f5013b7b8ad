"""Records of dumps and other files with one JSON object a line."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import msgspec

from isogloss.corpus.files import bounded_lines
from isogloss.corpus.layout import HEADER_SEARCH_LINES, Layout, Record
from isogloss.errors import UserError

_SURROGATES = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)")


def json_records(path: Path, stream: IO[bytes], layout: Layout) -> Iterator[Record]:
    lines = (line.removeprefix(codecs.BOM_UTF8).strip(b"\0 \t\r\n") for line in bounded_lines(path, stream))
    head = list(islice(lines, HEADER_SEARCH_LINES))
    keys = [key for line in head for key in _keys(line)]
    if any(head) and not keys:
        raise UserError(f"{path} is not NDJSON. Save it as UTF-8, with one JSON object a line.")
    columns = layout.match(keys)
    # Dumps may lack a field for many lines, but the user's own columns must be there.
    for field in layout.missing(columns):
        if keys and field in ("body", "label"):
            raise layout.complaint(path, field)
    columns = {field: names[0] for field, names in layout.wanted().items()} | columns | {"meta": "_meta"}
    # A narrow struct skips the other fields of a dump row without building them.
    attributes = {key: f"field_{index}" for index, key in enumerate(set(columns.values()))}
    fields = [(attribute, Any, None) for attribute in attributes.values()]
    row_type = msgspec.defstruct("Row", fields, rename={v: k for k, v in attributes.items()})
    decoder = msgspec.json.Decoder(row_type)
    for number, line in enumerate(chain(head, lines), 1):
        if line:
            try:
                row = decoder.decode(_whole_characters(line))
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                yield number, "not a JSON object in UTF-8"
            else:
                yield number, {field: getattr(row, attributes[key]) for field, key in columns.items()}


def _whole_characters(line: bytes) -> bytes:
    """Reddit cuts text at a length limit, even through an emoji. The half that is left is no character."""
    return _SURROGATES.sub(lambda found: rb"\ufffd" if found[1] else found[0], line) if b"\\ud" in line else line


def _keys(line: bytes) -> list[str]:
    try:
        return list(msgspec.json.decode(_whole_characters(line), type=dict[str, msgspec.Raw]))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return []
