"""Keeping user names out of everything that is stored."""

import hashlib
import re

MASKED_MENTION = "u/[user]"
# Markdown may escape the slash and the underscores of a name.
_MENTION = re.compile(r"(?<![a-z0-9])(?:u|(?<=/)user)\\?/(?:\\?[\w-]){2,}", re.IGNORECASE)


def pseudonym(secret: bytes, name: str) -> str:
    """A keyed hash. Reddit's names ignore letter case, so this does too."""
    return hashlib.blake2b(name.casefold().encode(), key=secret, digest_size=12).hexdigest()


def mask_mentions(text: str) -> str:
    return _MENTION.sub(MASKED_MENTION, text)
