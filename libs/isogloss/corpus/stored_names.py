"""The name under which an input file is stored: its path, less any user's name in it.

A masked part holds a short keyed digest of the real one, by which the file is found again among its folder's entries.
"""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain

from isogloss.corpus.privacy import MIN_NAME_LENGTH, mask_paths
from isogloss.corpus.readers.files import COMPRESSED_SUFFIXES, SUFFIXES, InputPath
from isogloss.workspace.storage.addresses import locate

_MASK = re.compile(r"\[user-[0-9a-f]{12}\]")
_KNOWN_SUFFIXES = "|".join(map(re.escape, filter(None, chain(*SUFFIXES.values(), COMPRESSED_SUFFIXES))))
# They tell a file's kind, also once it is gone.
_STEM_AND_SUFFIXES = re.compile(rf"(.*?)((?:{_KNOWN_SUFFIXES})*)\Z", re.IGNORECASE | re.DOTALL)


def stored_name(path: InputPath, secret: bytes, authors: Iterable[str]) -> str:
    """`authors` are those that the file is known to hold."""
    scheme, separator, rest = str(path).rpartition("://")
    shown = rest.lower()
    names = [name for name in authors if len(name) >= MIN_NAME_LENGTH and not name.isdigit() and name.lower() in shown]
    spelled = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))

    def masked(part: str) -> str:
        stem, suffixes = _STEM_AND_SUFFIXES.findall(part)[0]
        stem = mask_paths(stem, "\0")
        stem = re.sub(rf"(?<![^\W_])(?:{spelled})(?![^\W_])", "\0", stem, flags=re.IGNORECASE) if names else stem
        return stem.replace("\0", _mask(secret, part)) + suffixes

    # A bucket cannot be found by listing.
    root, *parts = rest.split("/")
    return scheme + separator + "/".join([root, *map(masked, parts)])


class Finder:
    """From stored names to paths. Each folder is listed once."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self._listings: dict[str, dict[str, str]] = {}

    def address(self, name: str) -> str:
        """A part that is gone stays masked."""
        parts: list[str] = []
        for part in name.split("/"):
            mask = _MASK.search(part)
            parts.append(self._listing("/".join([*parts, ""])).get(mask[0], part) if mask else part)
        return "/".join(parts)

    def _listing(self, folder: str) -> dict[str, str]:
        if folder not in self._listings:
            self._listings[folder] = {}
            with suppress(OSError):
                self._listings[folder] = {_mask(self._secret, own.name): own.name for own in locate(folder).iterdir()}
        return self._listings[folder]


def _mask(secret: bytes, part: str) -> str:
    content = part.encode(errors="surrogateescape")
    return f"[user-{hashlib.blake2b(content, key=secret, person=b'paths', digest_size=6).hexdigest()}]"
