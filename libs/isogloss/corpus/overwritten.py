"""Posts that their authors have wiped with a deletion tool, which leaves its notice and often random words."""

import re

_TOOL = (
    r"(?:https?://)?(?:www\.|r/)?(?:redact(?:\.dev)?|power ?delete ?suite|shreddit(?:\.com)?|ereddicator|redust"
    r"|nuke reddit(?: history)?|reddit ?(?:overwrite|wipe|cleaner)|social amnesia|regreddit"
    r"|an? (?:[\w-]+ ){0,3}(?:script|extension|tool))"
)
_VERB = r"(?:(?:mass|bulk|automatically|permanently)[ -])?(?:deleted|edited|overwritten|removed|anonymi[sz]ed|redacted)"
_SUBJECT = r"(?:this |the )?(?:original )?(?:comment|post|content|message|submission|text)(?: here)?"
_DONE = rf"{_VERB}(?:(?:,| and|/) ?{_VERB})*"
_WITH_TOOL = rf" (?:with|by|using|via) {_TOOL}"
# A reason may follow the tool's name, but no remark about it.
_END = r"(?:\W*$|/\S*$|\. | (?:to|in|for|because|due) )"
_OPENING = re.compile(rf"this (?:comment|post) (?:has been|was) (?:{_VERB} and )?overwritten\b(?![^.]*\?)")
_NOTICE = re.compile(
    rf"{_SUBJECT} (?:has been |was |is )?{_DONE}{_WITH_TOOL}{_END}|{_DONE}{_WITH_TOOL}\W*$"
    rf"|this (?:comment|post) (?:has been|was) {_DONE} (?:in protest|to protect (?:my|th\w+ user's) privacy)"
)
_SIGNATURE = re.compile(rf"(?:-- |` ?|\.{{2,}} ?)(?:this (?:message|post|comment) was )?{_DONE}{_WITH_TOOL}[\w/]*\W*$")
_MARKUP = re.compile(r"\]\([^()\s]*\)|[*_^~\[\]()\\]")
MAX_NOTICE_CHARACTERS = 500
# How every notice begins, but for a signature, which Redact alone leaves.
_may_begin = re.compile(
    r"[ *_^~\[(\\]*+(?:[Tt]h(?:is|e)\W++)?+(?i:comm|post|orig|cont|mes|sub|text|mass|bulk|auto|perm"
    r"|delet|edit|overw|remov|anon|redac)"
).match


def is_overwritten(text: str) -> bool:
    """The notice must open or close the post, in a line of its own. One that is quoted or talked of does not count."""
    # This runs for every row of a dump, so most texts must be passed over by a look at three places.
    text = text.strip()
    last_line = text.rfind("\n") + 1
    if not (_may_begin(text) or (last_line and _may_begin(text, last_line)) or text.find("edact", -60) >= 0):
        return False
    lines = text.split("\n")
    first, last = (_bare(line[:MAX_NOTICE_CHARACTERS]) for line in (lines[0], lines[-1]))
    if _OPENING.match(first) or _OPENING.match(last) or _NOTICE.match(last):
        return True
    return not last.startswith((">", "&gt;")) and bool(_SIGNATURE.search(_bare(lines[-1][-MAX_NOTICE_CHARACTERS:])))


def _bare(line: str) -> str:
    return " ".join(_MARKUP.sub("", line).lower().split())
