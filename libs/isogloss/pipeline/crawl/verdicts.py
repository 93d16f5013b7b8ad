"""What Reddit's answers show of the stored posts. Erasing cannot be undone, so silence is never taken for deletion."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from isogloss.corpus.posts import Post
from isogloss.corpus.reddit.client import FailedError, UnavailableError
from isogloss.pipeline.crawl.crawling import FAILURES_TO_STOP
from isogloss.pipeline.erasure.forgetting import PostKey
from isogloss.pipeline.merging import DELETED, REMOVED

IDS_IN_A_REQUEST = 100
Ask = Callable[[Iterable[str]], dict[str, Post]]


class Stored(NamedTuple):
    id: str
    seconds: int
    author_id: str
    # In lower case.
    subreddit: str | None
    from_reddit: bool
    had_name: bool
    was_removed: bool

    @property
    def key(self) -> PostKey:
        return PostKey(self.id, self.seconds)


@dataclass
class Verdicts:
    asked: int = 0
    shown: int = 0
    # Whether Reddit kept failing.
    is_cut_short: bool = False
    deleted: set[PostKey] = field(default_factory=set)
    removed: set[PostKey] = field(default_factory=set)
    # Removed before, and back now.
    returned: list[str] = field(default_factory=list)
    # Authors with a comment that stands without their name, and those with a post that still bears it.
    nameless: set[str] = field(default_factory=set)
    named: set[str] = field(default_factory=set)
    # For each subreddit, the posts that Reddit left out, and one that it showed.
    omitted: defaultdict[str | None, list[Stored]] = field(default_factory=lambda: defaultdict(list))
    witnesses: dict[str, str] = field(default_factory=dict)

    @property
    def closed_accounts(self) -> set[str]:
        return self.nameless - self.named

    def add(self, stored: Stored, current: Post) -> None:
        # A file may number its rows itself, and then Reddit's post of that id is another one.
        if not current.created_at or current.created_at.timestamp() != stored.seconds:
            return
        self.shown += 1
        if current.body == DELETED:
            self.deleted.add(stored.key)
        elif current.body in REMOVED:
            self.note_removal(stored)
        elif stored.had_name and not current.has_author:
            self.deleted.add(stored.key)
            # A deleted link loses only its author's name, so it says nothing of the account.
            if not stored.id.startswith("t3_"):
                self.nameless.add(stored.author_id)
        else:
            self.witnesses[(current.subreddit or "").lower()] = stored.id
            self.returned += [stored.id] * stored.was_removed
            if current.has_author:
                self.named.add(stored.author_id)

    def note_removal(self, stored: Stored) -> None:
        if not stored.was_removed:
            self.removed.add(stored.key)


def judge(
    posts: Iterable[Stored],
    ask: Ask,
    show: Callable[[int], None] = lambda done: None,
    witnesses: Mapping[str, str] | None = None,
) -> Verdicts:
    """Asks after all of the posts, or until Reddit keeps failing. `witnesses` are those of an earlier call."""
    verdicts, waiting = Verdicts(witnesses=dict(witnesses or {})), iter(posts)
    for batch, current in _answers(waiting, ask, []):
        for stored in batch:
            if stored.id in current:
                verdicts.add(stored, current[stored.id])
            elif stored.from_reddit:
                verdicts.omitted[stored.subreddit].append(stored)
        verdicts.asked += len(batch)
        show(verdicts.asked)
    verdicts.is_cut_short = not verdicts.asked or next(waiting, None) is not None
    _ask_again(verdicts, ask)
    return verdicts


def _ask_again(verdicts: Verdicts, ask: Ask) -> None:
    """Reddit leaves out whole batches at times, and all of a private subreddit. Beside a live post, neither holds."""
    unwitnessed = []
    for subreddit, posts in verdicts.omitted.items():
        if not (subreddit and (witness := verdicts.witnesses.get(subreddit))):
            unwitnessed += posts
            continue
        for batch, current in _answers(posts, ask, [witness]):
            for stored in batch:
                if stored.id in current:
                    verdicts.add(stored, current[stored.id])
                elif witness in current:
                    verdicts.note_removal(stored)
    for batch, current in _answers(unwitnessed, ask, list(islice(verdicts.witnesses.values(), 1))):
        for stored in batch:
            if stored.id in current:
                verdicts.add(stored, current[stored.id])


def _answers(
    posts: Iterable[Stored], ask: Ask, beside: Sequence[str]
) -> Iterator[tuple[list[Stored], dict[str, Post]]]:
    waiting, failures = iter(posts), 0
    while failures < FAILURES_TO_STOP and (batch := list(islice(waiting, IDS_IN_A_REQUEST - len(beside)))):
        try:
            current, failures = ask([*beside, *(stored.id for stored in batch)]), 0
        except (FailedError, UnavailableError):
            failures += 1
        else:
            yield batch, current
