"""The words of a text that may hold HTML. It is no parser, which would take "a <b and c> d" for a tag."""

import html
import re
from html.entities import html5

from isogloss.corpus.privacy import MASKED_MENTION, mask_mentions

_BLOCKS = "br|p|div|li|ul|ol|h[1-6]|hr|blockquote|pre|table|thead|tbody|tr|td|th|html|body"
_INLINE = "a|b|i|u|s|em|strong|span|font|img|code|tt|sub|sup|small|big|del|ins|strike|mark|abbr|cite|center|wbr"
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*+\s*/?"""
_TAG = re.compile(rf"</?(?:(?P<block>{_BLOCKS})|{_INLINE}){_ATTRIBUTES}>", re.IGNORECASE)
_ONE_WORD_LINK = re.compile(rf"(<a{_ATTRIBUTES}>)([\w-]+)</a>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{1,7};|#x[\da-f]{1,6};|(?P<name>[a-z][a-z\d]{1,31};))", re.IGNORECASE)


def without_html(text: str) -> str:
    """Known tags go, a block's leaving an empty line, and entities that end in a semicolon are decoded."""
    if "<" in text:
        stripped = _TAG.sub(lambda tag: "\n\n" if tag["block"] else "", _ONE_WORD_LINK.sub(_unnamed, text))
        text = text if stripped == text else stripped.strip()
    return _ENTITY.sub(_decoded, text) if "&" in text else text


def _unnamed(link: re.Match[str]) -> str:
    """A link to a profile often shows the name, which is a bare word once the address is gone."""
    tag, word = link[1].lower(), link[2].lower()
    return MASKED_MENTION if word in tag and word not in mask_mentions(tag) else link[0]


def _decoded(entity: re.Match[str]) -> str:
    return html5.get(entity["name"], entity[0]) if entity["name"] else html.unescape(entity[0])
