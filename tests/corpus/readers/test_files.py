import bz2
import gzip
import json
import lzma

import pytest
import zstandard

from corpus.reading import read
from isogloss.errors import UserError


def pushshift_compress(content):
    """Stream-written, since one-shot compression shrinks the 2 GiB window."""
    parameters = zstandard.ZstdCompressionParameters.from_level(1, window_log=31)
    stream = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    return stream.compress(content) + stream.flush()


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [(".zst", pushshift_compress), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)],
)
def test_an_archive_is_read_whole_and_a_cut_one_is_an_error(tmp_path, suffix, compress):
    archive = compress("\n".join(json.dumps({"id": f"c{i}", "body": f"text {i**3}"}) for i in range(500)).encode())
    path = tmp_path / f"RC_2016-06{suffix}"
    path.write_bytes(archive)
    assert [post.id for post in read(path)] == [f"c{i}" for i in range(500)]
    # Parallel compressors write many streams in a row.
    path.write_bytes(compress(b'{"body": "first"}\n') + archive)
    assert len(read(path)) == 501
    for damaged in (archive[:-20], b"", archive + b"?" + archive[1:], archive + archive[:20]):
        path.write_bytes(damaged)
        with pytest.raises(UserError, match=f"RC_2016-06{suffix} is cut short or damaged"):
            read(path)
