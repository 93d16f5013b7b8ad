"""The reader's peak memory on a small file and on one ten times as large, each in a fresh process."""

import json
import resource
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from isogloss.bench.ingest.dump import WINDOW_LOG, write_dump
from isogloss.config.loading import load_settings
from isogloss.config.sections import Settings
from isogloss.corpus.flair.rules import load_rules
from isogloss.corpus.grouping import Grouping
from isogloss.corpus.readers.compression.zst import MAX_WINDOW_BYTES
from isogloss.corpus.selection import Extract, Flair, Selector
from isogloss.corpus.tags import Members

SECRET = b"the benchmark's secret"
# Any zstd reader holds the content that it has read, up to the file's window. A small one shows what ours adds.
SMALL_WINDOW_LOG = 20
MIB = 2**20


def memory_figures(lines: Callable[[], Iterator[bytes]], rows: int, folder: Path) -> dict[str, float]:
    cases = {
        "peak_mib_small": (rows // 10, SMALL_WINDOW_LOG),
        "peak_mib_large": (rows, SMALL_WINDOW_LOG),
        "peak_mib_large_full_window": (rows, WINDOW_LOG),
    }
    figures = {}
    for name, (count, window_log) in cases.items():
        dump = write_dump(folder / "RC_memory.zst", islice(lines(), count), window_log, level=1)
        child = subprocess.run([sys.executable, "-m", __name__, dump], stdout=subprocess.PIPE, check=True)
        figures[name] = int(child.stdout) / MIB
    return figures | {"window_bound_mib": MAX_WINDOW_BYTES / MIB}


def members_among(extracts: Iterable[Extract], settings: Settings) -> Members:
    """What Spark does between the passes."""
    resolve = Grouping(settings.groups).resolve_flair
    flairs = (row for row in extracts if isinstance(row, Flair))
    resolved = (row for row in flairs if resolve(row.flair, row.subreddit, row.css_class).group)
    return Members(SECRET, ((row.author_id, row.author_tag) for row in resolved))


def _read_twice(dump: Path) -> None:
    """By pattern, since loading the gazetteer would set a peak that hides the reader's."""
    trusted = json.dumps(list(load_rules(None).subreddits))
    by_pattern = ["groups.by=flair_pattern", "groups.target.values=['.']", "groups.reference.values=['^$']"]
    settings = load_settings(overrides=[*by_pattern, f"groups.subreddits={trusted}"])
    selector, tags = Selector(settings, SECRET), dump.with_suffix(".tags")
    for _ in selector.posts_of(members_among(selector.survey(dump, tags), settings), dump, tags):
        pass


def _peak_bytes() -> int:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux that figure starts from the parent's.
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024


if __name__ == "__main__":
    _read_twice(Path(sys.argv[1]))
    print(_peak_bytes())
