"""The posts of a JSON file that is not one object a line. An array is read an element at a time."""

from collections.abc import Iterator
from typing import IO, Any

import ijson

from isogloss.corpus.readers.files import InputPath
from isogloss.corpus.readers.json.lines import without_half_characters
from isogloss.corpus.readers.json.objects import Numbered, posts_in
from isogloss.corpus.readers.layout import Layout
from isogloss.errors import UserError

# Of one element of an array, or of an object that is the whole file.
MAX_VALUE_BYTES = 64 * 10**6


class _Source:
    """What the parser reads from. It counts the bytes of the value that is being built."""

    def __init__(self, path: InputPath, stream: IO[bytes]) -> None:
        self._path, self._stream = path, stream
        self._rest = b""
        self.pending_bytes = 0

    def read(self, size: int) -> bytes:
        """Up to a comma, so that no escaped character is cut in two."""
        pieces, comma = [self._rest], b""
        while size and not comma and (content := self._stream.read(size)):
            self.pending_bytes += len(content)
            if self.pending_bytes > MAX_VALUE_BYTES:
                raise UserError(
                    f"{self._path} holds a JSON object of over {MAX_VALUE_BYTES // 10**6} MB. "
                    "Save the posts as an array, or with one object a line."
                )
            before, comma, after = content.rpartition(b",")
            pieces.append(before + comma if comma else after)
        self._rest = after if comma else b""
        return without_half_characters(b"".join(pieces))


def document_posts(path: InputPath, stream: IO[bytes], is_array: bool, layout: Layout) -> Iterator[Numbered]:
    """A post's number stands in for its line."""
    posts = (post for value in _values(path, stream, is_array) for post in posts_in(value, layout))
    return enumerate(posts, 1)


def _values(path: InputPath, stream: IO[bytes], is_array: bool) -> Iterator[Any]:
    source = _Source(path, stream)
    try:
        for value in ijson.items(source, "item" if is_array else "", multiple_values=True, use_float=True):
            source.pending_bytes = 0
            yield value
    except (ijson.JSONError, UnicodeDecodeError):
        # The parser's own message quotes the file, and so perhaps a user's name.
        raise UserError(
            f"{path} is cut short, or is not valid JSON in UTF-8. "
            "Save it again, or state its encoding in input.encodings."
        ) from None
