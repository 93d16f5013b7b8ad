"""A made-up monthly dump, with rows of the size and shape that comments have had since 2023."""

import json
import random
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import zstandard

WINDOW_LOG = 31
# Reads back nearly as an archival level such as 19 does, and writes many times faster.
LEVEL = 9
START = 1_700_000_000
ROWS_PER_AUTHOR = 10
SUBREDDITS = 3000
MEAN_WORDS = 45
# Of authors, those who have a country's flair; of their rows, those in the subreddit that shows it.
MEMBER_SHARE = 0.03
HOME_SHARE = 0.2
# Of all rows.
OTHER_FLAIR_SHARE = 0.2
DELETED_SHARE = 0.04
DELETED_LATER_SHARE = 0.035
HOMES = [("AskAnAmerican", "Ohio"), ("europe", "Sweden"), ("AskUK", "Wales"), ("canada", "Ontario"), ("europe", "USA")]
_VOCABULARY = (
    "the a of to and in that it is was for on you with but not they have just like about people would think really "
    "never always because though maybe here there year time work school town road weather money game story friend "
    "morning kitchen garden train ticket river winter question answer reason better cheaper wrong strange honest "
    'remember wonder bought moved told tried seems happens don’t it’s well, yes. no. why? "fine" &gt; and/or\n\n'
)
WORDS = _VOCABULARY.split(" ")
# Early words are the common ones, as in real text.
WORD_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
CONSTANT_FIELDS: list[tuple[Any, str]] = [
    (None, "approved_at_utc approved_by associated_award author_flair_background_color author_flair_css_class"),
    (None, "author_flair_template_id author_flair_text_color banned_at_utc banned_by collapsed_because_crowd_control"),
    (None, "collapsed_reason collapsed_reason_code comment_type distinguished likes mod_note mod_reason_by"),
    (None, "mod_reason_title removal_reason top_awarded_type unrepliable_reason"),
    (False, "archived author_is_blocked author_patreon_flair author_premium can_gild can_mod_post collapsed edited"),
    (False, "locked saved score_hidden stickied"),
    (True, "send_replies"),
    (0, "controversiality downs gilded num_reports total_awards_received"),
    ([], "all_awardings author_flair_richtext awarders mod_reports report_reasons treatment_tags user_reports"),
    ({}, "gildings"),
    ("", "replies"),
    ("text", "author_flair_type"),
]


def dump_lines(rows: int, texts: Sequence[str] | None = None) -> Iterator[bytes]:
    """The same lines for the same arguments. Bodies are drawn from `texts`, or made up."""
    rng = random.Random(0)
    constant = {name: value for value, names in CONSTANT_FIELDS for name in names.split()}
    for number in range(rows):
        body = rng.choice(texts) if texts else _made_up_text(rng)
        row = constant | _varying_fields(rng, number, max(100, rows // ROWS_PER_AUTHOR), body)
        yield json.dumps(row, sort_keys=True, separators=(",", ":")).encode() + b"\n"


def write_dump(path: Path, lines: Iterator[bytes], window_log: int = WINDOW_LOG, level: int = LEVEL) -> Path:
    """Stream-written as real dumps are, since one-shot compression shrinks the window."""
    parameters = zstandard.ZstdCompressionParameters.from_level(level, window_log=window_log)
    with zstandard.open(path, "wb", cctx=zstandard.ZstdCompressor(compression_params=parameters)) as file:
        for line in lines:
            file.write(line)
    return path


def _made_up_text(rng: random.Random) -> str:
    return " ".join(rng.choices(WORDS, cum_weights=WORD_WEIGHTS, k=1 + int(rng.expovariate(1 / MEAN_WORDS))))


def _varying_fields(rng: random.Random, number: int, authors: int, body: str) -> dict[str, Any]:
    person = rng.randrange(authors)
    author = f"{WORDS[person % 60].title()}_{_base36(person * 7919 + 36**5)}"
    place = int(SUBREDDITS ** rng.random())
    subreddit, flair = f"topic{place}", f"Team {place % 30}" if rng.random() < OTHER_FLAIR_SHARE else None
    if person < authors * MEMBER_SHARE and rng.random() < HOME_SHARE:
        subreddit, flair = HOMES[person % len(HOMES)]
    created, score = START + number // 120, int(rng.paretovariate(1))
    meta: dict[str, Any] = {"retrieved_2nd_on": created + 129_600 + rng.randrange(30)}
    if (fate := rng.random()) < DELETED_SHARE:
        author, body, flair = "[deleted]", rng.choice(["[deleted]", "[removed]"]), None
    elif fate < DELETED_SHARE + DELETED_LATER_SHARE:
        meta["was_deleted_later"] = True
    own, thread = _base36(20 * 36**6 + number), rng.randrange(50_000)
    link, is_reply = _base36(36**6 + thread), rng.random() < 0.6
    title = "_".join(WORDS[thread // step % 60] for step in (1, 7, 59, 61, 397, 3600, 3, 11))
    return {
        "_meta": meta,
        "author": author,
        "author_flair_text": flair,
        "author_fullname": f"t2_{_base36(person * 104_729 + 36**7)}",
        "body": body,
        "created": created,
        "created_utc": created,
        "id": own,
        "is_submitter": rng.random() < 0.1,
        "link_id": f"t3_{link}",
        "name": f"t1_{own}",
        "no_follow": score < 3,
        "parent_id": f"t1_{_base36(20 * 36**6 + rng.randrange(number + 1))}" if is_reply else f"t3_{link}",
        "permalink": f"/r/{subreddit}/comments/{link}/{title}/{own}/",
        "retrieved_on": created + rng.randrange(30),
        "score": score,
        "subreddit": subreddit,
        "subreddit_id": f"t5_{_base36(36**4 + place)}",
        "subreddit_name_prefixed": f"r/{subreddit}",
        "subreddit_type": "public",
        "updated_on": created + 30,
        "ups": score,
    }


def _base36(number: int) -> str:
    return np.base_repr(number, 36).lower()
