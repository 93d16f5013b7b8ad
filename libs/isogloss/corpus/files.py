"""Finding input files and opening them, compressed or not."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from zstandard import ZstdDecompressor, ZstdError

from isogloss.corpus.zst import new_decompressor, open_zst
from isogloss.errors import UserError

MAX_LINE_BYTES = 8 * 2**20
# Small enough to stay in the processor's cache from decompression to parsing.
BLOCK_BYTES = 2**18
JSON_SUFFIXES = ("", ".ndjson", ".jsonl", ".json")
TABLE_SUFFIXES = (".csv", ".tsv")
OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
COMPRESSED_SUFFIXES = (".zst", *OPENERS)


def content_suffix(path: Path) -> str:
    """The suffix under the compression's: `.csv` for `a.csv.gz`, nothing for `RC_2016-06.zst`."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path).suffix.lower()


def find_inputs(names: Sequence[str]) -> list[Path]:
    """The named files, each once, in an order that does not depend on how they were given."""
    paths = sorted({Path(name).resolve() for name in names})
    for path in paths:
        if path.is_dir():
            raise UserError(f"{path} is a folder. Name the files in it, as in {path / '*.zst'}.")
        if not path.is_file():
            raise UserError(f"The input file {path} does not exist. Check the path.")
        if content_suffix(path) not in JSON_SUFFIXES + TABLE_SUFFIXES:
            raise UserError(f"{path} is of no known kind. Give a dump, or a .ndjson, .csv or .tsv file.")
    return paths


@contextmanager
def open_bytes(path: Path, unzst: ZstdDecompressor | None = None) -> Iterator[tuple[IO[bytes], Callable[[], int]]]:
    """The file's content, and a function that tells how many bytes on disk are read so far."""
    openers = OPENERS | {".zst": lambda file: open_zst(file, unzst or new_decompressor())}
    try:
        with path.open("rb") as file, openers.get(path.suffix.lower(), nullcontext)(file) as stream:
            yield stream, file.tell
    except PermissionError:
        raise UserError(f"{path} may not be read. Check its permissions.") from None
    except (EOFError, OSError, zlib.error, lzma.LZMAError, ZstdError) as error:
        raise UserError(f"{path} is cut short or damaged ({error}). Download it again.") from None


def bounded_lines(path: Path, stream: IO[Any]) -> Iterator[Any]:
    number = 0
    while line := stream.readline(MAX_LINE_BYTES + 1):
        number += 1
        if len(line) > MAX_LINE_BYTES:
            raise _too_long(path, number)
        yield line


def line_blocks(path: Path, stream: IO[bytes], number: int) -> Iterator[tuple[int, list[bytes]]]:
    """The rest of the stream, from line `number` on: runs of whole lines, each after the number of its first."""
    while block := stream.read(BLOCK_BYTES):
        lines = io.BytesIO(block).readlines()
        if not block.endswith(b"\n"):
            lines[-1] += stream.readline(MAX_LINE_BYTES)
        if len(lines[-1]) > MAX_LINE_BYTES:
            raise _too_long(path, number + len(lines) - 1)
        yield number, lines
        number += len(lines)


def _too_long(path: Path, number: int) -> UserError:
    return UserError(f"Line {number} of {path} is over 8 MB. The file needs one record a line.")
