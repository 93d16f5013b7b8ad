import pytest

from isogloss.config.loading import load_settings
from isogloss.corpus.census import Census
from support import write_ndjson


@pytest.mark.parametrize(
    ("row", "seen"),
    [
        ({"subreddit": "europe", "flair": "Ohio"}, "no row has an author"),
        ({"author": "ann", "subreddit": "europe"}, "no row has flair"),
        ({"author": "ann", "subreddit": "pics", "flair": "Ohio"}, "flair is not trusted in 'pics'"),
        ({"author": "ann", "subreddit": "europe", "flair": "Atlantis"}, "the flairs that name no group are 'Atlantis'"),
    ],
)
def test_it_says_why_flair_keeps_nothing(tmp_path, row, seen):
    write_ndjson(tmp_path / "a.json", [row | {"body": "x"}])
    found = Census(load_settings(), [tmp_path / "a.json"])
    assert (found.keeps_any, found.is_whole) == (False, True)
    assert found.seen().startswith(seen)
