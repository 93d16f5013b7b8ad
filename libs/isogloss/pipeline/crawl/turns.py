"""A recheck's share of the stored posts, and how far it has come.

Authors are hashed to places on a ring, and each recheck goes on where the last one ended. An author's posts stay
together, since only all of them can tell that the account is closed.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

from isogloss.pipeline.crawl.verdicts import Stored, Verdicts
from isogloss.pipeline.erasure.forgetting import PostKey
from isogloss.workspace.folder import Workspace
from isogloss.workspace.storage import remove, text_of, write_text

PLACES = 2**16
# About a minute of requests, which is what a kill costs.
POSTS_IN_A_STRETCH = 10_000


@dataclass
class Turn:
    # On the ring. Other places are counted from here.
    start: int
    places_done: int = 0
    asked: int = 0
    shown: int = 0
    closed_accounts: list[str] = field(default_factory=list)
    deleted: list[PostKey] = field(default_factory=list)
    removed: list[PostKey] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, workspace: Workspace) -> "Turn":
        """The one that was cut short, or else the next."""
        start, saved = int(text_of(workspace.recheck_cursor) or 0), text_of(workspace.recheck_verdicts)
        turn = cls(**json.loads(saved)) if saved else cls(start)
        turn.deleted, turn.removed = (list(map(PostKey._make, keys)) for keys in (turn.deleted, turn.removed))
        return turn

    def add(self, verdicts: Verdicts) -> None:
        self.asked += verdicts.asked
        self.shown += verdicts.shown
        self.closed_accounts += verdicts.closed_accounts
        self.deleted += verdicts.deleted
        self.removed += verdicts.removed
        self.returned += verdicts.returned

    def save(self, workspace: Workspace) -> None:
        write_text(workspace.recheck_verdicts, json.dumps(vars(self)))

    def close(self, workspace: Workspace) -> None:
        """Only once its verdicts have been acted on."""
        write_text(workspace.recheck_cursor, str((self.start + self.places_done) % PLACES))
        remove(workspace.recheck_verdicts)


def reach(sizes: Mapping[int, int], most: int | None) -> int:
    """How many places hold about `most` posts. A place is never split."""
    taken = 0
    for place in sorted(sizes):
        if most is not None and taken >= most:
            return place
        taken += sizes[place]
    return PLACES


def stretches(rows: Iterable[Any], end: int) -> Iterator[tuple[list[Stored], int]]:
    """From rows in order of their first field, the place. Gives some posts, and how many places are done with them."""
    posts: list[Stored] = []
    for place, own in groupby(rows, itemgetter(0)):
        if len(posts) >= POSTS_IN_A_STRETCH:
            yield posts, place
            posts = []
        posts += (Stored._make(row[1:]) for row in own)
    yield posts, end
