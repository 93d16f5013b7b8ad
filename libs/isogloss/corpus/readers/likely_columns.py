"""Columns that look like the text's or the author's, though their names are not the usual ones."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

# For each column, its values in a file's first rows.
Sample = Mapping[str, Sequence[Any]]

MIN_PROSE_WORDS = 4
_PERSON = (
    "author|user|reviewer|speaker|writer|poster|commenter|sender|owner|creator|customer|member|participant|respondent"
    "|student|learner|account|person|profile|blogger|redditor|contributor|guest|patient|employee|worker|annotator"
    "|client|candidate|applicant|interviewee|informant|volunteer|pupil|teacher|player|buyer|caller|tweeter|uploader"
)
_IDENTIFIER = "id|ids|name|names|key|hash|uuid|handle|login|nick|no|number|code|str|screen|display|full|email"
_AUTHOR = re.compile(
    rf"(^| )(({_PERSON})s?( ?({_IDENTIFIER}))*|(screen|display|nick) ?name|handle|login|uid"
    r"|pseudonym|alias|nick|e ?mail( ?address)?|pid"
    # Alone, these are as likely a topic or a kind.
    rf"|(subject|subj|child|staff|agent|individual)( ?({_IDENTIFIER}))+"
    r"|(created|posted|written|submitted|reviewed) by)$|^(by|name|from)( id| name)?$"
)
_TEXT = re.compile(
    r"(^| )(full|raw|review)?(text|body|content|comment|review|tweet|message|msg|post|essay|answer|response"
    r"|utterance|transcript|description|article|story|feedback|caption)s?$"
)
# Such a column tells of another post or person, or is a copy of the text.
_OF_ANOTHER = re.compile(
    r"\b(parent|reply|replied|link|quoted|retweeted|mentions?|to|flair|html|is|has|num|clean|cleaned|translated)\b"
)
_OF_THE_THREAD = re.compile(r"\b(post|thread|submission|op|owner)\b|^(name|from|account|profile)\b")
_OF_THE_SUBJECT = re.compile(r"\b(user|author|product|hotel|item|subreddit|media|description)\b")


def likely_authors(sample: Sample, chosen: str | None) -> list[str]:
    """Beside a chosen column, only those that tell apart people whom it takes for one."""
    named = [name for name in sample if _AUTHOR.search(words := _words(name)) and not _OF_ANOTHER.search(words)]
    named = [name for name in named if name != chosen and _could_be_names(sample[name])]
    if chosen is None:
        return named
    own = (name for name in named if not _OF_THE_THREAD.search(_words(name)))
    return [name for name in own if _splits(sample[chosen], sample[name])]


def likely_texts(sample: Sample, chosen: str | None, title: str | None) -> list[str]:
    """Beside a chosen column, only those with a text's name and twice its words. The wordiest comes first."""
    words = {name: _words(name) for name in sample if name not in (chosen, title)}
    lengths = {name: _mean_words(sample[name]) for name in words if not _OF_ANOTHER.search(words[name])}
    if chosen:
        least = max(MIN_PROSE_WORDS, 2 * _mean_words(sample[chosen]))
        named = (name for name in lengths if _TEXT.search(words[name]) and not _OF_THE_SUBJECT.search(words[name]))
        found = [name for name in named if lengths[name] >= least and not _is_threads_text(words[name], chosen)]
    else:
        least = max(MIN_PROSE_WORDS, _mean_words(sample[title]) if title else 0)
        found = [name for name, mean in lengths.items() if mean >= least or (mean and _TEXT.search(words[name]))]
    return sorted(found, key=lambda name: -lengths[name])


def is_shared_title(sample: Sample, found: Mapping[str, str]) -> bool:
    """Whether several people have one title, among the rows whose title would be put before their text."""
    authors = defaultdict(set)
    for values in zip(*(sample[name] for name in found.values()), strict=True):
        row = dict(zip(found, values, strict=True))
        if row["title"] and row["body"] and not (row.get("parent_id") or row.get("link_id")):
            authors[str(row["title"])].add(str(row.get("author") or row["body"]))
    return any(len(own) > 1 for own in authors.values())


def are_several_posts(texts: Sequence[Any], have_authors: bool) -> bool:
    """Unlike a post's tags or links, which have a `text` too."""
    return len(texts) > 1 and (have_authors or _mean_words(texts) >= MIN_PROSE_WORDS)


def _is_threads_text(words: str, chosen: str) -> bool:
    """An export of comments may repeat the thread's text beside each one."""
    return words.startswith(("self ", "submission ", "thread ")) or (words.startswith("post ") and "comment" in chosen)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _mean_words(values: Sequence[Any]) -> float:
    # A table may hold JSON in a cell.
    texts = (value for value in values if isinstance(value, str) and not value.startswith(("{", "[{")))
    return sum(len(text.split()) for text in texts) / max(len(values), 1)


def _could_be_names(values: Sequence[Any]) -> bool:
    given = [str(value) for value in values if isinstance(value, str | int | float) and value != ""]
    return any(not re.fullmatch(r"(?i)true|false|t[13]_\w+", value) for value in given)


def _splits(authors: Sequence[Any], others: Sequence[Any]) -> bool:
    seen = defaultdict(set)
    for author, other in zip(authors, others, strict=True):
        if author and other and author != "[deleted]":
            seen[str(author)].add(str(other).casefold())
    return any(len(own) > 1 for own in seen.values())
