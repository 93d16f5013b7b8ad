"""Reddit posts that their authors have wiped with a deletion tool, which leaves its notice and often random words.

Such a post is erased for good, so a doubtful one counts as live.
"""

import re

_TOOL = (
    r"(?:https?://)?(?:www\.|/?r/|github\.com/[\w-]+/)?(?:redact(?:\.dev)?|power ?delete ?suite|shreddit(?:\.com)?"
    r"|ereddicator|redust|nuke reddit(?: history)?|reddit ?(?:overwrite|wipe|cleaner)|social amnesia|regreddit)[\w/]*"
)
_VERB = r"(?:(?:mass|bulk|automatically|permanently)[ -])?(?:deleted|edited|overwritten|removed|anonymi[sz]ed|redacted)"
_DONE = rf"{_VERB}(?:(?:,| and|/) ?{_VERB})*"
_SUBJECT = r"(?:this |the )?(?:original )?(?:comment|post|content|message|submission|text) (?:has been |was |is )?"
_BY_TOOL = rf"{_DONE} (?:with|by|using|via) {_TOOL}"
# A reason may follow, but no remark.
_REASON = r"(?: (?:to protect|in protest|for privacy)[\w '’/-]{0,60})?"
_BY_SCRIPT = r"this (?:comment|post) (?:has been|was) (?:overwritten|deleted) by an? (?:[\w-]+ ){0,3}script"
_WHOLE_POST = re.compile(
    rf"(?:(?:{_SUBJECT})?{_BY_TOOL}|{_BY_SCRIPT}){_REASON}[.! ]*"
    # Reddit Overwrite goes on to tell how it is installed.
    rf"|{_BY_SCRIPT}{_REASON}\. .*if you would (?:also )?like to .*(?:grease|tamper)monkey.*"
)
# Redact leaves one of these, after random words or after a message that its user chose.
_REDACT = r"(?:this (?:message|post|comment) was )?mass [a-z /]{6,30} with (?:https?://)?redact"
_AFTER_RANDOM_WORDS = re.compile(rf"[a-z' \n-]*(?:\n|` ?|\.{{2,}} ?){_REDACT}(?:\.dev[\w/]*)?[ .`]*")
_SIGNATURE = re.compile(rf" -- {_REDACT}\.dev[\w/]*$")
_MARKUP = re.compile(r"\]\([^()\s]*\)|[*_^~\[\]()\\]")
MAX_NOTICE_CHARACTERS = 2000
_may_be_notice = re.compile(
    r"[\s*_^~\[(\\]*+(?:[Tt]h(?:is|e)\W++)?+(?i:comme|post\W|origi|conte|messa|submi|text\W|mass\W|bulk|automa|perman"
    r"|delete|edited|overwr|remove|anonym|redact)"
).match


def is_overwritten(text: str) -> bool:
    """A notice that is quoted or talked of does not count."""
    # This runs for every row of a dump, so nearly all texts must leave at the first line.
    if not (text.find("edact", -100) >= 0 or _may_be_notice(text)) or len(text) > MAX_NOTICE_CHARACTERS:
        return False
    *above, last = [bare for line in text.split("\n") if (bare := _bare(line))] or [""]
    before = " ".join(above)
    if _WHOLE_POST.fullmatch(f"{before} {last}".lstrip()) or _AFTER_RANDOM_WORDS.fullmatch(f"{before}\n{last}"):
        return True
    return not last.startswith((">", "&gt;")) and bool(_SIGNATURE.search(last))


def _bare(line: str) -> str:
    return " ".join(_MARKUP.sub("", line).lower().split())
