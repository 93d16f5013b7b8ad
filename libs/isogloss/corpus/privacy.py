"""Keeping user names out of everything that is stored."""

import hashlib
import logging
import re

MASKED_MENTION = "u/[user]"
MIN_NAME_LENGTH = 3
_SLASH = r"(?:\\?/|&#x0*2f;|&#0*47;|&sol;)"
_INVISIBLE = r"(?:[\u200b-\u200d\u2060\ufeff]|&#x200b;)*"
_SITES = r"(?:twitter|x|instagram|facebook|github|tiktok|patreon)\.com|twitch\.tv|t\.me|linkedin\.com/in"
# Markdown may escape a name's underscores and hyphens.
_NAME = r"(?:\\?[\w-]){2,}"
# No word has a digit, an underscore or a capital within it.
_UNLIKE_A_WORD = r"(?=[\w\\-]{0,30}?(?:[a-z]\d|\d[a-z]{3}|[a-z\d]\\?_|(?-i:[a-z][A-Z])))"
_LEADS = (
    rf"(?<![a-z0-9])(?:u(?P<marks>[*_~]{{0,3}})|(?<=/)user){_SLASH}{_INVISIBLE}|%2Fu(?:ser)?%2F",
    # A profile's subreddit.
    r"(?<=\br/)u\\?_|(?<![\w\\])u\\?_(?=[\w\\-]{3})",
    # Links that write to someone, search for their posts or lead to them on another site.
    rf"(?<=[?&])to=(?![/%])|(?:(?<![a-z])|(?<=%20))author(?::|%3A|=)\"?|(?P<site>(?<![\w-])(?:{_SITES})/)@?",
    # These are also ordinary text, as in "user/password" and "thank u/ bye".
    rf"(?<![a-z0-9])(?:u ?{_SLASH} ?|user{_SLASH}|from:){_UNLIKE_A_WORD}",
)
# Markdown may wrap a name in emphasis or a link.
_MENTION = re.compile(
    rf"(?:{'|'.join(_LEADS)})(?!\[user\]|u/\[)(?P<stars>\*{{0,3}})\[?(?P<name>{_NAME})", re.IGNORECASE
)
_EMAIL = r"(?<![\w.+\\-])@?(?:\\?[\w.+-]){1,64}(?:@|%40)(?:[a-z\d-]{1,63}\.){1,5}[a-z]{2,24}\b"
# Not a time or a price, as in "@5pm", nor a curse, as in "!@#".
_HANDLE = rf"(?<![^\W_])(?<![@#$%&])[@＠](?!\d+[a-z]{{0,3}}\b)(?=\\?\w){_NAME}(?:\.(?-i:[a-z_\d])\w+)*"
_ADDRESS = re.compile(f"{_EMAIL}|{_HANDLE}", re.IGNORECASE)
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\](\([^()\s]{1,300})")
# Every lead holds one of these, and finding them takes a small part of the pattern's time.
_SIGNS = {
    "/": ("u/", "r/", "\\/", "*/", "_/", "~/", "u /", "com/", "tv/", "me/"),
    "_": ("u_", "u\\_"),
    ":": ("author:", "from:"),
    "=": ("to=", "author="),
    "%": ("%2f", "%3a"),
    "&": ("&#", "&sol"),
}
_PROFILE = re.compile(r"(/?r/)?/?u[_/]", re.IGNORECASE)
# Arctic Shift names a user's download u_NAME_comments.jsonl.
_KINDS = r"[_-](?:comments|posts|submissions)(?![^\W_])"
_NAME_IN_PATH = re.compile(
    rf"(?:(?<=(?<!\w)u_)[\w-]{{3,}}?(?={_KINDS}|(?![\w-]))|(?<=(?<!\w)user_)[\w-]{{3,}}?(?={_KINDS}))", re.IGNORECASE
)


def pseudonym(secret: bytes, name: str) -> str:
    """A keyed hash. Reddit's names ignore letter case, so this does too."""
    return hashlib.blake2b(name.casefold().encode(), key=secret, digest_size=12).hexdigest()


def mask_mentions(text: str) -> str:
    """Mentions, links to profiles, handles and e-mail addresses."""
    signs = [sign for mark, own in _SIGNS.items() if mark in text for sign in own]
    if signs and any(map(text.lower().__contains__, signs)):
        text = _MENTION.sub(_masked, _LINK.sub(_without_linked_name, text) if "](" in text else text)
    return _ADDRESS.sub(MASKED_MENTION, text) if "@" in text or "＠" in text or "%40" in text else text


def _masked(mention: re.Match[str]) -> str:
    """Marks of emphasis stay, or their partners would be left as text."""
    return f"{mention['site'] or ''}{mention['stars']}{MASKED_MENTION}{mention['marks'] or ''}"


def _without_linked_name(link: re.Match[str]) -> str:
    """A link to a profile often shows the name as its words."""
    mention = _MENTION.search(link[2])
    if not mention or _MENTION.search(link[1]):
        return link[0]
    words = mask_name(link[1].removeprefix("@"), mention["name"].replace("\\", ""))
    return f"[{words}]{link[2]}"


def mask_name(text: str, name: str | None) -> str:
    """A bare name that is known to be one, such as that of the text's own author."""
    if not name or len(name) < MIN_NAME_LENGTH or name.lower() not in text.lower().replace("\\", ""):
        return text
    spelled = r"\\?".join(map(re.escape, name))
    return re.sub(rf"(?<![^\W_])(?<!u/\[){spelled}(?![^\W_])", MASKED_MENTION, text, flags=re.IGNORECASE)


def could_be_a_word(name: str) -> bool:
    return name.isdigit() or (name.isalpha() and (name.islower() or name.istitle() or name.isupper()))


def mask_profile(subreddit: str | None) -> str | None:
    """A post on someone's profile is filed under the subreddit u_NAME."""
    return "u_[user]" if subreddit and _PROFILE.match(subreddit) else subreddit


def mask_paths(text: str, mask: str = "[user]") -> str:
    """Any message, less the user names that the names of files in it show by their form."""
    return _NAME_IN_PATH.sub(mask, text)


class MaskingFormatter(logging.Formatter):
    """A file may be named after a user."""

    def format(self, record: logging.LogRecord) -> str:
        return mask_paths(super().format(record))
