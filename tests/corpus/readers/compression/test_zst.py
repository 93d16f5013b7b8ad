import io
import random

import pytest
import zstandard

from isogloss.corpus.readers.compression.zst import new_decompressor, open_zst

SKIPPABLE = b"\x53\x2a\x4d\x18\x03\0\0\0abc"
# Noise is stored raw, a repeated byte as a run, and text compressed.
PARTS = [random.Random(0).randbytes(40), b"\0" * 300_000, b"", b"one line after another\n" * 50]


def unpacked(archive):
    return open_zst(io.BytesIO(archive), new_decompressor()).read()


@pytest.mark.parametrize("checksum", [False, True])
def test_a_cut_anywhere_but_between_frames_is_noticed(checksum):
    frames = [SKIPPABLE, *map(zstandard.ZstdCompressor(write_checksum=checksum).compress, PARTS)]
    archive = b"".join(frames)
    whole = {len(b"".join(frames[: count + 1])): b"".join(PARTS[:count]) for count in range(len(frames))}
    for size in range(len(archive) + 1):
        if size in whole:
            assert unpacked(archive[:size]) == whole[size]
        else:
            with pytest.raises(EOFError):
                unpacked(archive[:size])


def test_damage_and_other_content_are_errors():
    archive = zstandard.ZstdCompressor(write_checksum=True).compress(PARTS[0])
    for damaged in (archive[:20] + b"xx" + archive[22:], archive + b"\0" * 10, b'{"body": "not compressed"}'):
        with pytest.raises(zstandard.ZstdError):
            unpacked(damaged)
