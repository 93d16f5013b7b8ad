"""Opening .zst files, so that a cut one is an error. zstandard's own reader just ends early."""

import io
from collections.abc import Iterator
from typing import IO, Any

import zstandard

# Pushshift's dumps ask for this much. Only as much of it is used as the file has content.
MAX_WINDOW_BYTES = 2**31
# From the format's definition, RFC 8878.
SKIPPABLE_MAGIC = 0x184D2A5
CHECKSUM_FLAG = 4
RUN_LENGTH_BLOCK = 1


def new_decompressor() -> zstandard.ZstdDecompressor:
    """It reads one file at a time, and keeps its window's memory from one to the next."""
    return zstandard.ZstdDecompressor(max_window_size=MAX_WINDOW_BYTES)


def open_zst(file: IO[bytes], decompressor: zstandard.ZstdDecompressor) -> IO[bytes]:
    source: Any = _WholeFrames(file)
    reader: Any = decompressor.stream_reader(source, read_across_frames=True, closefd=False)
    return io.BufferedReader(reader)


class _WholeFrames:
    """Hands on the compressed blocks one by one, and so knows whether the last frame was finished."""

    def __init__(self, file: IO[bytes]) -> None:
        self._pieces = _pieces(file)

    def read(self, size: int) -> bytes:
        return next(self._pieces, b"")


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    def take(size: int) -> bytes:
        if len(data := file.read(size)) < size:
            raise EOFError("it ends within a frame")
        return data

    first = take(1)
    while first:
        magic = first + take(3)
        if int.from_bytes(magic, "little") >> 4 == SKIPPABLE_MAGIC:
            size = int.from_bytes(take(4), "little")
            while size:
                size -= len(take(min(size, io.DEFAULT_BUFFER_SIZE)))
        elif magic == zstandard.FRAME_HEADER:
            start = magic + take(1)
            yield start + take(zstandard.frame_header_size(start) - len(start))
            is_last = False
            while not is_last:
                header = take(3)
                bits = int.from_bytes(header, "little")
                is_last, kind, size = bool(bits & 1), bits >> 1 & 3, bits >> 3
                yield header + take(1 if kind == RUN_LENGTH_BLOCK else size)
            if start[-1] & CHECKSUM_FLAG:
                yield take(4)
        else:
            raise zstandard.ZstdError("it holds something other than zstd frames")
        first = file.read(1)
