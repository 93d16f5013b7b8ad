"""Records of dumps and other files with one flat JSON object a line."""

import codecs
import re
from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated, Any

import msgspec

from isogloss.corpus.dates import MAX_UNIX_SECONDS, MIN_UNIX_SECONDS
from isogloss.corpus.readers.json.objects import NOT_AN_OBJECT
from isogloss.corpus.readers.layout import COLUMN_NAMES, Meta, PlainRow, Record, plain_fields

_SURROGATES = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)")
# A string, or what Python writes for a missing number, which is not JSON.
_NAN = re.compile(rb'"(?:[^"\\]|\\.)*+"?|(NaN)')
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_UNIX_SECONDS = msgspec.Meta(ge=MIN_UNIX_SECONDS, le=MAX_UNIX_SECONDS)
_UNIX_DIGITS = msgspec.Meta(pattern=r"\A[0-9]{9,10}\Z")
# A row of these types is sure to make a post, so it can be counted without making one.
_PLAIN_TYPES: dict[str, Any] = {
    **dict.fromkeys(("author", "body", "title", "subreddit", "flair", "css_class", "label"), str | None),
    "created": Annotated[int, _UNIX_SECONDS] | Annotated[float, _UNIX_SECONDS] | Annotated[str, _UNIX_DIGITS] | None,
    "meta": Meta | None,
}
_ANY_META = Meta | list | str | int | float | bool | None


class RowDecoder:
    """Decodes into narrow structs, which skip the other fields of a dump row without building them."""

    def __init__(self, columns: dict[str, str], text_field: str) -> None:
        attributes = {key: f"field_{index}" for index, key in enumerate(dict.fromkeys(columns.values()))}
        loose = [(attribute, _ANY_META if key == "_meta" else Any, None) for key, attribute in attributes.items()]
        self._names = list(columns)
        self._values = attrgetter(*(attributes[key] for key in columns.values()))
        self._decode = _decoder(loose, {attribute: key for key, attribute in attributes.items()}).decode
        plain = [(name, str) if name == text_field else (name, _PLAIN_TYPES.get(name, Any), None) for name in columns]
        # A struct cannot fill two fields from one key.
        self._plain = _decoder(plain, columns) if len(attributes) == len(columns) else None

    def fields(self, line: bytes) -> dict[str, Any] | str | None:
        """The line's fields, the reason why it is unreadable, or None if it is blank."""
        try:
            row = self._decode(line)
        except _UNREADABLE:
            if not (line := mended(line)):
                return None
            try:
                row = self._decode(line)
            except _UNREADABLE:
                return NOT_AN_OBJECT
        return dict(zip(self._names, self._values(row), strict=True))

    def plain_rows(self, lines: list[bytes]) -> list[PlainRow | None]:
        if self._plain is None:
            return [None] * len(lines)
        rows: list[PlainRow | None] = []
        # Not decode_lines, which takes two objects on one line, or one object on two, for good rows.
        decoded = map(self._plain.decode, lines)
        while len(rows) < len(lines):
            try:
                rows.extend(decoded)
            except _UNREADABLE:
                rows.append(None)
        return rows


@dataclass(frozen=True)
class JsonBlock:
    decoder: RowDecoder
    first_line: int
    lines: list[bytes]

    def __len__(self) -> int:
        return len(self.lines)

    def record(self, index: int, row: PlainRow | None = None) -> Record | None:
        """None for a blank line. Given the line's plain row, it is not parsed again."""
        fields = self.decoder.fields(self.lines[index]) if row is None else plain_fields(row)
        return None if fields is None else (self.first_line + index, fields)

    def plain_rows(self) -> list[PlainRow | None]:
        return self.decoder.plain_rows(self.lines)


def _decoder(fields: list[Any], keys: dict[str, str]) -> msgspec.json.Decoder:
    absent = {field: None for field in (*COLUMN_NAMES, "label") if field not in keys}
    row_type = msgspec.defstruct("Row", fields, rename=keys, namespace=absent, kw_only=True, gc=False)
    return msgspec.json.Decoder(row_type)


def mended(line: bytes) -> bytes:
    """Without padding and half characters: Reddit cuts text at a length limit, even through an emoji."""
    line = line.removeprefix(codecs.BOM_UTF8).strip(b"\0 \t\r\n").replace(b"\0", rb"\u0000")
    if b"NaN" in line:
        line = _NAN.sub(lambda found: b"null" if found[1] else found[0], line)
    return without_half_characters(line)


def without_half_characters(content: bytes) -> bytes:
    return _SURROGATES.sub(lambda found: rb"\ufffd" if found[1] else found[0], content)


def value_of(line: bytes) -> Any:
    """None if it is not JSON."""
    try:
        return msgspec.json.decode(line)
    except _UNREADABLE:
        return None
