"""Short tags of authors, by which a dump's rows are found again without parsing them.

A tag is a checksum, since a keyed hash of every row's author would cost a third as much as parsing the row. A checksum
could be traced to its name, so beside an author's id it is only ever stored sealed.
"""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from zlib import crc32

import numpy as np

from isogloss.workspace.storage import Location

# The tag of a blank or unreadable line. Those of posts are odd.
NO_POST = 0
TAG_BYTES = 4
TAGS_READ_TOGETHER = 2**20


def _keyed(secret: bytes, text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), key=secret, person=b"tags", digest_size=TAG_BYTES).digest())


@lru_cache(maxsize=1)
def tag_seed(secret: bytes) -> int:
    return _keyed(secret, "")


def tag_of(name: str, seed: int) -> int:
    return crc32(name.strip().casefold().encode(), seed) | 1


def _sealed(secret: bytes, author_id: str, tag: int) -> int:
    """Sealing a sealed tag opens it."""
    return tag ^ _keyed(secret, author_id)


def author_tag(secret: bytes, author_id: str, name: str) -> int:
    """As it is stored."""
    return _sealed(secret, author_id, tag_of(name, tag_seed(secret)))


class Members:
    """The authors whose posts are wanted. Tags can collide, so the ids have the last word."""

    def __init__(self, secret: bytes, sealed_tags: Iterable[tuple[str, int]]) -> None:
        tags = {author_id: _sealed(secret, author_id, tag) for author_id, tag in sealed_tags}
        self.author_ids = frozenset(tags)
        # The last is above every tag, so that a search always lands on an element.
        self._tags = np.append(np.unique(np.fromiter(tags.values(), np.int64)), 2**32)

    def candidates(self, tags: np.ndarray) -> list[int]:
        return (self._tags[self._tags.searchsorted(tags)] == tags).nonzero()[0].tolist()

    def may_be_in(self, tags_file: Location) -> bool:
        with tags_file.open("rb") as file:
            while tags := file.read(TAGS_READ_TOGETHER * TAG_BYTES):
                if self.candidates(np.frombuffer(tags, np.uint32)):
                    return True
        return False
