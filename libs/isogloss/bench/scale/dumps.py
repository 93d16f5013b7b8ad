"""Monthly dumps of real comments. Authors, flair, ids, replies and the planted expressions are generated."""

import json
import random
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import zstandard

from isogloss.bench.scale import people, plants
from isogloss.bench.scale.comments import Comment, choose_files, comments_of
from isogloss.corpus.posts import GONE

# Not .json, or a run on the whole folder would take it for input.
TRUTH_FILE = "planted.truth"
FLAIR_SUBREDDITS = ("europe", "AskEurope")
REPLY_SHARE = 0.7
# A reply answers one of so many latest comments.
RECENT = 200
ROWS_WRITTEN_TOGETHER = 20_000


class Earlier(NamedTuple):
    id: str
    thread: str


def write_dumps(source: Path, size: int | None, folder: Path, seed: int) -> dict[str, Any]:
    """Returns the truth, which is also written beside the dumps."""
    files = choose_files(source, size)
    rng, draws = random.Random(seed), np.random.default_rng(seed)
    dealt, invented = people.deal(sum(files.values()), draws), plants.invent(rng)
    sown, uses = plants.sow(invented, dealt.side, draws), Counter[plants.Plant]()
    rows = enumerate(_rows(comments_of(files), dealt, rng))
    folder.mkdir(parents=True)
    while batch := list(islice(rows, ROWS_WRITTEN_TOGETHER)):
        months = defaultdict(list)
        for place, row in batch:
            if place in sown:
                row["body"], placed = plants.planted(row["body"], sown[place], rng)
                uses.update(placed)
            months[time.strftime("RC_%Y-%m.zst", time.gmtime(row["created_utc"]))].append(row)
        for name, own in months.items():
            with (folder / name).open("ab") as file:
                file.write(zstandard.compress(msgspec.json.Encoder().encode_lines(own)))
    truth = {
        "comments": len(dealt.author),
        "authors": len(np.unique(dealt.author)),
        "plants": [plant._asdict() | {"uses": uses[plant]} for plant in invented],
    }
    (folder / TRUTH_FILE).write_text(json.dumps(truth), encoding="ascii")
    return truth


def dumps_in(folder: Path) -> list[str]:
    return sorted(map(str, folder.glob("RC_*.zst")))


def _rows(comments: Iterator[Comment], dealt: people.Dealt, rng: random.Random) -> Iterator[dict[str, Any]]:
    recent = deque[Earlier](maxlen=RECENT)
    compatriots = [deque[Earlier](maxlen=RECENT // len(people.COUNTRIES)) for _ in people.COUNTRIES]
    columns = (column.tolist() for column in dealt)
    for place, (comment, author, country, shows_flair, insularity) in enumerate(zip(comments, *columns, strict=True)):
        own_id, others = f"c{place:x}", compatriots[country] if rng.random() < insularity else recent
        parent = rng.choice(others) if others and rng.random() < REPLY_SHARE else None
        thread, flairs = parent.thread if parent else f"t3_{own_id}", people.COUNTRIES[country].flairs
        is_gone = comment.body in GONE
        yield {
            "id": own_id,
            "author": GONE[0] if is_gone else f"Writer_{author}",
            "author_flair_text": flairs[author % len(flairs)] if shows_flair and not is_gone else None,
            "subreddit": rng.choice(FLAIR_SUBREDDITS) if shows_flair else comment.subreddit,
            "parent_id": f"t1_{parent.id}" if parent else thread,
            "link_id": thread,
            "created_utc": comment.created,
            "body": comment.body,
        }
        for latest in (recent, compatriots[country]):
            latest.append(Earlier(own_id, thread))
