"""`bench ingest`: the ingest stage's reader against a zstandard and `json.loads` loop, each on one core."""

import gc
import json
import tempfile
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, NamedTuple

from isogloss.bench.ingest.baseline import Baseline
from isogloss.bench.ingest.dump import dump_lines, write_dump
from isogloss.bench.ingest.memory import SECRET, members_among, memory_figures
from isogloss.config.loading import load_settings
from isogloss.corpus.grouping import layout_for
from isogloss.corpus.inputs import find_inputs
from isogloss.corpus.posts import Deletion, Post, PostReader
from isogloss.corpus.readers.files import bounded_lines, open_bytes
from isogloss.corpus.selection import Flair, Kept, Selector
from isogloss.errors import UserError
from isogloss.progress import log

DEFAULT_ROWS = 100_000
ROUNDS = 4
# Grouping by subreddit is timed on this part of the rows, once with a few of them wanted and once with all.
SAMPLE_SHARE = 0.25
FEW = 0.03
Pass = Callable[[], Iterable[Any]]


class Race(NamedTuple):
    """Each round's CPU seconds, and what the reader found."""

    reader: list[float]
    baseline: list[float]
    found: list[Any]

    def figures(self, name: str, rows: int) -> dict[str, float]:
        return _rates(f"{name}_", rows, min(self.reader), min(self.baseline))


def run(dump: Path | None = None, rows: int = DEFAULT_ROWS, texts: Sequence[str] | None = None) -> dict[str, Any]:
    """Time flair grouping on the whole of `dump`, or on `rows` made-up rows whose bodies are drawn from `texts`.

    `speedup` is for the two passes together, from the best round of each. By then both sides have touched the memory of
    their zstd window, as they have for all but the first 2 GiB of a month. `first_round_speedup` includes that cost.
    The other figures are taken on at most the first `rows` rows.
    """
    if rows < 100:
        raise UserError(f"{rows} rows are too few to time. Give at least 100.")
    if dump and find_inputs([str(dump)])[0].suffix.lower() != ".zst":
        raise UserError(f"{dump} is not a dump. Give a .zst file, or none.")
    with tempfile.TemporaryDirectory(prefix="isogloss-bench-") as name:
        folder = Path(name)
        log.info("Preparing the rows")
        dump = dump or write_dump(folder / "RC_generated.zst", dump_lines(rows, texts))
        total = size = 0
        for line in _lines(dump):
            total, size = total + 1, size + len(line)
        if not total:
            raise UserError(f"{dump} is empty. Give a dump with rows.")
        rows = min(rows, total)
        log.info("Timing the readers")
        figures = _by_flair(dump, total, folder) | {"rows": total, "row_bytes": size / total}
        sampled = 1 + int((rows - 1) * SAMPLE_SHARE)
        figures |= _by_subreddit(write_dump(folder / "RC_sample.zst", islice(_lines(dump), sampled)), sampled)
        log.info("Measuring memory")
        return figures | memory_figures(partial(_lines, dump), rows, folder)


def _by_flair(dump: Path, rows: int, folder: Path) -> dict[str, float]:
    settings, tags = load_settings(), folder / "tags"
    selector, baseline = Selector(settings, SECRET), Baseline(settings, SECRET)
    first = _race(partial(selector.survey, dump, tags), partial(baseline.first_pass, dump))
    members = members_among(first.found, settings)
    second = _race(
        partial(selector.posts_of, members, dump, tags), partial(baseline.second_pass, members.author_ids, dump)
    )
    return {
        **_rates("", rows, min(first.reader) + min(second.reader), min(first.baseline) + min(second.baseline)),
        **first.figures("pass1", rows),
        **second.figures("pass2", rows),
        "first_round_speedup": (first.baseline[0] + second.baseline[0]) / (first.reader[0] + second.reader[0]),
        "kept_share": sum(isinstance(finding, Kept) for finding in second.found) / rows,
    }


def _by_subreddit(dump: Path, rows: int) -> dict[str, float]:
    posts = (post for _, post in PostReader(layout_for(load_settings()), SECRET).read(dump) if isinstance(post, Post))
    sizes = Counter(post.subreddit.lower() for post in posts if post.subreddit and post.subreddit != "u_[user]")
    if not sizes:
        raise UserError("The dump's first rows name no subreddit. Give a dump of Reddit's posts.")
    names = sorted(sizes, key=sizes.__getitem__)
    few = 1 + sum(total < FEW * rows for total in accumulate(map(sizes.__getitem__, names)))
    figures: dict[str, float] = {}
    for case, wanted in {"subreddit": names[:few], "all_kept": names}.items():
        sides = [f"groups.target.values={json.dumps(wanted)}", "groups.reference.values=[no such subreddit]"]
        settings = load_settings(overrides=["groups.by=subreddit", *sides])
        selector, baseline = Selector(settings, SECRET), Baseline(settings, SECRET)
        race = _race(partial(selector.labelled, dump), partial(baseline.posts_in, set(wanted), dump))
        figures |= race.figures(case, rows)
    return figures


def _race(reader: Pass, baseline: Pass) -> Race:
    """The sides take turns, so that a busy spell of the machine falls on both."""
    found: list[Any] = []
    expected: list[Any] = []
    # A full collection of what was loaded before would fall on one side.
    gc.collect()
    race = Race([_seconds(reader, found.extend)], [_seconds(baseline, expected.extend)], found)
    # The baseline does not account for the rows that it passes over, and has no use for tags.
    rows = (row[:-1] if isinstance(row, Flair) else row for row in found if isinstance(row, Flair | Deletion | Kept))
    if list(rows) != expected:
        raise AssertionError("The reader and the baseline gave different rows, so their times cannot be compared.")
    discard = deque[Any](maxlen=0).extend
    for _ in range(ROUNDS - 1):
        race.reader.append(_seconds(reader, discard))
        race.baseline.append(_seconds(baseline, discard))
    return race


def _seconds(rows: Pass, consume: Callable[[Iterable[Any]], object]) -> float:
    started = time.process_time()
    consume(rows())
    return time.process_time() - started


def _rates(prefix: str, rows: int, reader: float, baseline: float) -> dict[str, float]:
    return {
        f"{prefix}speedup": baseline / reader,
        f"{prefix}reader_rows_per_second": rows / reader,
        f"{prefix}baseline_rows_per_second": rows / baseline,
    }


def _lines(dump: Path) -> Iterator[bytes]:
    with open_bytes(dump) as (stream, _):
        yield from bounded_lines(dump, stream)
