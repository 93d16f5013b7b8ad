"""Real comments, from a folder of CSV files with no header: subreddit, its id, body and Unix time."""

import csv
import random
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from isogloss.corpus.dates import MAX_UNIX_SECONDS, MIN_UNIX_SECONDS
from isogloss.errors import UserError

FORM = "CSV files in UTF-8 with no header, and the columns subreddit, its id, body and Unix time"


class Comment(NamedTuple):
    subreddit: str
    body: str
    created: int


def choose_files(folder: Path, size: int | None) -> dict[Path, int]:
    """Random whole files up to `size` comments, the last one cut short, each with its number. In order of name."""
    files = sorted(folder.glob("*.csv"))
    random.Random(0).shuffle(files)
    chosen, wanted = {}, size or sys.maxsize
    for file in files:
        chosen[file] = sum(1 for _ in islice(_read(file), wanted))
        if not (wanted := wanted - chosen[file]):
            break
    if not any(chosen.values()):
        raise UserError(f"{folder} holds no comments. Give a folder of {FORM}.")
    if wanted and size:
        raise UserError(f"{folder} holds only {size - wanted:,} comments. Lower --size.")
    return dict(sorted(chosen.items()))


def comments_of(files: dict[Path, int]) -> Iterator[Comment]:
    return (comment for file, count in files.items() for comment in islice(_read(file), count))


def _read(file: Path) -> Iterator[Comment]:
    csv.field_size_limit(2**24)
    with file.open(encoding="utf-8-sig", newline="") as text:
        rows = csv.reader(text, strict=True)
        try:
            for subreddit, _, body, created in filter(None, rows):
                if not MIN_UNIX_SECONDS <= float(created) <= MAX_UNIX_SECONDS:
                    raise ValueError(created)
                yield Comment(subreddit, body, int(float(created)))
        except (ValueError, csv.Error):
            raise UserError(f"{file} cannot be read near line {rows.line_num}. It takes {FORM}.") from None
