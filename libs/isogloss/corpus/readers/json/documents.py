"""The posts of a JSON file that is not one object a line. An array is read an element at a time."""

from collections.abc import Iterator
from typing import IO, Any

import ijson

from isogloss.corpus.readers.files import InputPath
from isogloss.corpus.readers.json.objects import Numbered, posts_in
from isogloss.corpus.readers.layout import Layout
from isogloss.errors import UserError

# Of one element of an array, or of an object that is the whole file.
MAX_VALUE_BYTES = 64 * 10**6


class _Bounded:
    def __init__(self, path: InputPath, stream: IO[bytes]) -> None:
        self._path, self._stream = path, stream
        self.pending_bytes = 0

    def read(self, size: int) -> bytes:
        self.pending_bytes += len(content := self._stream.read(size))
        if self.pending_bytes > MAX_VALUE_BYTES:
            raise UserError(
                f"{self._path} holds a JSON object of over {MAX_VALUE_BYTES // 10**6} MB. "
                "Save the posts as an array, or with one object a line."
            )
        return content


def document_posts(path: InputPath, stream: IO[bytes], is_array: bool, layout: Layout) -> Iterator[Numbered]:
    """A post's number stands in for its line."""
    posts = (post for value in _values(path, stream, is_array) for post in posts_in(value, layout))
    return enumerate(posts, 1)


def _values(path: InputPath, stream: IO[bytes], is_array: bool) -> Iterator[Any]:
    source = _Bounded(path, stream)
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
