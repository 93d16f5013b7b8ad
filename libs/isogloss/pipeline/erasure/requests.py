"""Authors and posts, as people name them to `isogloss forget`."""

import re

from isogloss.corpus.posts import author_name
from isogloss.errors import UserError

_PROFILE = re.compile(r"(?:^|/)u(?:ser)?/([\w-]+)", re.IGNORECASE)
_LINK = re.compile(r"://|reddit\.com|redd\.it", re.IGNORECASE)
_PERMALINK = re.compile(r"/comments/(\w+)(?:/[^/?]*/(\w+))?")


def user_name(typed: str) -> str:
    """From a name, a mention or a link to a profile."""
    if profile := _PROFILE.search(typed.strip()):
        return profile[1]
    if _LINK.search(typed) or not (name := author_name(typed)):
        raise UserError("--author needs a user's name or profile. For a post with no author, use --comment.")
    return name


def post_id(typed: str) -> str:
    """From an id or a permalink."""
    if link := _PERMALINK.search(typed):
        return link[2] or f"t3_{link[1]}"
    if _LINK.search(typed) or not (given := typed.strip().removeprefix("t1_")):
        raise UserError("--comment needs an id, as the table comments has it, or a link with /comments/ in it.")
    return given
