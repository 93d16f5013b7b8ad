"""Opening .bz2 and .xz files, so that a damaged one is an error.

Parallel compressors write many streams in a row. Python's own readers take a later stream that begins badly for
padding, and end there.
"""

import io
from collections.abc import Callable
from typing import IO, Any

READ_BYTES = 2**16


def open_streams(new_decompressor: Callable[[], Any], file: IO[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Streams(new_decompressor, file))


class _Streams(io.RawIOBase):
    def __init__(self, new_decompressor: Callable[[], Any], file: IO[bytes]) -> None:
        self._new_decompressor, self._file = new_decompressor, file
        self._decompressor = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = b""
        while not content:
            data = b""
            if self._decompressor.eof:
                data = self._decompressor.unused_data
                while not (data := data.lstrip(b"\0")):
                    if not (data := self._file.read(READ_BYTES)):
                        return 0
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (data := self._file.read(READ_BYTES)):
                raise EOFError("it ends within a stream")
            content = self._decompressor.decompress(data, len(buffer))
        buffer[: len(content)] = content
        return len(content)
