"""Generates a Pushshift-style dump of threads, with flairs, planted expressions and decoys."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import platformdirs
import zstandard

from isogloss.demo import phrasebook
from isogloss.demo.wording import fill, sentence
from isogloss.workspace.storage import written

THREADS = 400
AUTHORS = {"target": 200, "reference": 200, "neither": 40}
FLAIRED_SUBREDDITS = ["AskEurope", "europe"]
OTHER_SUBREDDITS = ["cooking", "DIY", "CasualConversation"]
FIRST_TIME = 1_600_000_000


class Author(NamedTuple):
    name: str
    side: str
    flair: str


BOT = Author("FlairCheckBot", "target", "USA")
PROLIFIC = Author("generated_prolific", "reference", "England")


def _body(author: Author, parent_body: str | None, rng: random.Random) -> str:
    if author == BOT:
        return fill(phrasebook.BOT_LINE, rng)
    if author == PROLIFIC:
        return " ".join(f"{sentence('neither', rng)[:-1]}, {phrasebook.CATCHPHRASE}!" for _ in range(3))
    body = " ".join(sentence(author.side, rng) for _ in range(rng.randint(1, 3)))
    roll = rng.random()
    if roll < 0.04 and author.side == "target":
        return f"{body}\n\n{phrasebook.COPIED_PARAGRAPH}"
    if roll > 0.9 and parent_body:
        return f"&gt; {parent_body.splitlines()[-1]}\n\n{body}"
    if 0.6 < roll < 0.62:
        return f"u/generated_{rng.randrange(sum(AUTHORS.values()))} {body}"
    return "[deleted]" if 0.5 < roll < 0.51 else body


def _replier(parent: Author, authors: list[Author], rng: random.Random) -> Author:
    roll = rng.random()
    if roll < 0.06:
        return BOT if roll < 0.03 else PROLIFIC
    # People answer their own side a little more often than chance.
    return rng.choice([author for author in authors if author.side == parent.side] if roll < 0.2 else authors)


def generate(seed: int, threads: int = THREADS) -> Iterator[dict[str, Any]]:
    rng = random.Random(seed)
    sides = [side for side, count in AUTHORS.items() for _ in range(count)]
    authors = [Author(f"generated_{i}", side, rng.choice(phrasebook.FLAIRS[side])) for i, side in enumerate(sides)]
    serial = 0
    for _ in range(threads):
        subreddit = rng.choice(FLAIRED_SUBREDDITS * 2 + OTHER_SUBREDDITS)
        thread: list[tuple[str, Author, str | None]] = []
        for _ in range(rng.randint(4, 18)):
            serial += 1
            post_id = np.base_repr(36**5 + serial, 36).lower()
            if thread:
                parent_id, parent_author, parent_body = rng.choice(thread)
                author = _replier(parent_author, authors, rng)
                body = _body(author, parent_body, rng)
                content = {"body": body, "parent_id": parent_id, "link_id": thread[0][0]}
                thread.append((f"t1_{post_id}", author, body))
            else:
                author = rng.choice(authors)
                content = {"title": sentence(author.side, rng), "selftext": _body(author, None, rng)}
                thread.append((f"t3_{post_id}", author, None))
            yield content | {
                "id": post_id,
                "author": author.name,
                "author_flair_text": author.flair if subreddit in FLAIRED_SUBREDDITS else None,
                "subreddit": subreddit,
                "created_utc": FIRST_TIME + 60 * serial,
            }


def write_dump(path: Path, seed: int, threads: int = THREADS) -> None:
    content = zstandard.compress("".join(f"{json.dumps(post)}\n" for post in generate(seed, threads)).encode())
    with written(path) as file:
        file.write_bytes(content)


def cached_dump(seed: int) -> Path:
    """Outside the workspace, which holds no user names and nothing that `forget` cannot erase."""
    path = platformdirs.user_cache_path("isogloss", ensure_exists=True) / f"demo-{seed}.ndjson.zst"
    write_dump(path, seed)
    return path
