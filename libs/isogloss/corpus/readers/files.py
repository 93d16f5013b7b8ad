"""The kinds of input file, and opening them, compressed or not."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal

from fsspec.spec import AbstractBufferedFile
from upath import UPath
from zstandard import ZstdDecompressor, ZstdError

from isogloss.corpus.readers.compression.streams import open_streams
from isogloss.corpus.readers.compression.zst import new_decompressor, open_zst
from isogloss.errors import UserError

# A file on disk, or in an object store.
InputPath = Path | UPath
Kind = Literal["json", "table", "parquet", "xlsx", "text"]

MAX_LINE_BYTES = 8 * 2**20
# Small enough to stay in the processor's cache from decompression to parsing.
BLOCK_BYTES = 2**18
SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "json": ("", ".ndjson", ".jsonl", ".json"),
    "table": (".csv", ".tsv"),
    "parquet": (".parquet", ".pq"),
    "xlsx": (".xlsx",),
    # L2-Reddit's names end in the steps that were applied, as in .txt.tok.clean.
    "text": (".txt", ".tok", ".clean"),
}
OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": partial(open_streams, bz2.BZ2Decompressor),
    ".xz": partial(open_streams, lzma.LZMADecompressor),
}
COMPRESSED_SUFFIXES = (".zst", *OPENERS)


def kind_of(path: InputPath) -> Kind | None:
    """By the suffix under the compression's: `.csv` for `a.csv.gz`, nothing for `RC_2016-06.zst`."""
    suffix = (path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path).suffix.lower()
    return next((kind for kind, suffixes in SUFFIXES.items() if suffix in suffixes), None)


@contextmanager
def open_bytes(path: InputPath, unzst: ZstdDecompressor | None = None) -> Iterator[tuple[IO[bytes], Callable[[], int]]]:
    """The file's content, and a function that tells how many stored bytes are read so far."""
    openers = OPENERS | {".zst": lambda file: open_zst(file, unzst or new_decompressor())}
    try:
        with path.open("rb") as file, openers.get(path.suffix.lower(), nullcontext)(file) as stream:
            if path.suffix.lower() in openers and not path.stat().st_size:
                raise EOFError("it is empty")
            # A store's own file cannot bound the length of a line.
            yield (io.BufferedReader(stream) if isinstance(stream, AbstractBufferedFile) else stream), file.tell
    except PermissionError:
        raise UserError(f"{path} may not be read. Check its permissions.") from None
    except (EOFError, OSError, zlib.error, lzma.LZMAError, ZstdError) as error:
        raise damaged(path, error) from None


def stream_of(chunks: Iterator[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Chunks(chunks))


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


def damaged(path: InputPath, error: Exception) -> UserError:
    return UserError(f"{path} is cut short or damaged ({' '.join(str(error).split())}). Download it again.")


def bounded_lines(path: InputPath, stream: IO[Any]) -> Iterator[Any]:
    number = 0
    while line := stream.readline(MAX_LINE_BYTES + 1):
        number += 1
        if len(line) > MAX_LINE_BYTES:
            raise too_long(path, number)
        yield line


def line_blocks(path: InputPath, stream: IO[bytes], number: int) -> Iterator[tuple[int, list[bytes]]]:
    """The rest of the stream, from line `number` on: runs of whole lines, each after the number of its first."""
    while block := stream.read(BLOCK_BYTES):
        lines = io.BytesIO(block).readlines()
        if not block.endswith(b"\n"):
            lines[-1] += stream.readline(MAX_LINE_BYTES)
        if len(lines[-1]) > MAX_LINE_BYTES:
            raise too_long(path, number + len(lines) - 1)
        yield number, lines
        number += len(lines)


def too_long(path: InputPath, number: int) -> UserError:
    return UserError(f"Line {number} of {path} is over 8 MB. The file needs one record a line.")
