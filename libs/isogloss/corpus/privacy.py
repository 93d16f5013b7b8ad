"""Keeping user names out of everything that is stored."""

import hashlib
import re

MASKED_MENTION = "u/[user]"
MIN_NAME_LENGTH = 3
# A mention, a link to a profile or its subreddit, or a link that writes to someone.
_LEAD = r"(?<![a-z0-9])(?:u|(?<=/)user)\\?/|%2Fu(?:ser)?%2F|(?<=\br/)u\\?_|(?<=[?&])to=(?![/%])"
# Markdown may wrap a name in emphasis or a link, and escape its underscores.
_MENTION = re.compile(rf"(?:{_LEAD})(?!\[user\])[*\[]{{0,3}}(?:\\?[\w-]){{2,}}", re.IGNORECASE)
# Every lead holds one of these, and finding them takes a small part of the pattern's time.
_SIGNS = ("u/", "u\\/", "/u", "%2f", "to=")
_PROFILE = re.compile(r"(/?r/)?/?u[_/]", re.IGNORECASE)


def pseudonym(secret: bytes, name: str) -> str:
    """A keyed hash. Reddit's names ignore letter case, so this does too."""
    return hashlib.blake2b(name.casefold().encode(), key=secret, digest_size=12).hexdigest()


def mask_mentions(text: str) -> str:
    if ("/" in text or "%" in text or "=" in text) and any(map(text.lower().__contains__, _SIGNS)):
        return _MENTION.sub(MASKED_MENTION, text)
    return text


def mask_name(text: str, name: str | None) -> str:
    """The one bare name that is known to be a name: that of the text's own author."""
    if not name or len(name) < MIN_NAME_LENGTH or name.lower() not in text.lower():
        return text
    return re.sub(rf"(?<![\w\[]){re.escape(name)}(?!\w)", MASKED_MENTION, text, flags=re.IGNORECASE)


def mask_profile(subreddit: str | None) -> str | None:
    """A post on someone's profile is filed under the subreddit u_NAME."""
    return "u_[user]" if subreddit and _PROFILE.match(subreddit) else subreddit


def mask_paths(text: str) -> str:
    return re.sub(r"(?<=/)u_[\w-]+", "u_[user]", text)
