import json
import random
import re
import tracemalloc
from collections import Counter

import pytest

from isogloss.bench.ingest.memory import SECRET, members_among
from isogloss.config.loading import load_settings
from isogloss.corpus import selection, tags
from isogloss.corpus.grouping import Grouping, layout_for
from isogloss.corpus.posts import GONE, Deletion, Post, PostReader
from isogloss.corpus.readers import files
from isogloss.corpus.readers.layout import Meta
from isogloss.corpus.selection import Dropped, Flair, Kept, Reject, Selector
from isogloss.corpus.tags import Members
from isogloss.errors import UserError
from support import BY_COUNTRY_COLUMN, write_ndjson

ABSENT = object()
# For each key, its usual values and its odd ones.
VALUES = {
    "id": ([f"c{i}" for i in range(99)], ["t1_x", " y ", "t1_", "", 7, None, ABSENT]),
    "author": ([f"user{i}" for i in range(60)], [" USER1 ", "Straße", "STRASSE", "[deleted]", "", 12, None, ABSENT]),
    "body": (["text &amp; u/someone", "é😀\n", "[removed]"], ["[deleted]", "", "cut \ud83d", 5, [], None, ABSENT]),
    "title": ([ABSENT], ["A title", "", 3, None]),
    "selftext": ([ABSENT], ["More", "[removed]"]),
    "subreddit": (["pics", "pics", "aww", "europe"], [" r/AskUK", "EUROPE", "u_someone", "", 4, None, ABSENT]),
    "created_utc": ([1500000000, 1.5e9, "1500000001"], [0, 42503, 15e11, 1e30, "2016-05-13", "soon", "", True, None]),
    "parent_id": (["t1_a", "t3_b"], [46, None, ABSENT]),
    "link_id": (["t3_b"], [None, ABSENT]),
    "author_flair_text": ([None, None, None, "Team", "Sweden"], [" Wales ", " ", "u/someone", 1, ABSENT]),
    "author_flair_css_class": ([None, ABSENT], ["SWED", "", 2]),
    "author_flair_richtext": ([[], ABSENT], [[{"e": "text", "t": "Wales"}], [{}], [3], "x", {"t": 1}, None]),
    "country": (["US", "gb", "DE", "FR"], [" us ", "u_someone", "", 1, None, ABSENT]),
    "_meta": ([ABSENT, {}, {"was_deleted_later": True}], [{"was_deleted_later": 0}, [1], "x", None]),
    "media": ([ABSENT], [{"author": "user1", "subreddit": "europe", "body": "[deleted]"}]),
}
DAMAGE = [
    lambda line: b"",
    lambda line: b" \t",
    lambda line: line[: len(line) // 2],
    lambda line: line + line,
    lambda line: line + b"\r",
    lambda line: b"\0\0" + line,
    lambda line: b"\xef\xbb\xbf" + line,
    lambda line: b"[" + line + b"]",
    lambda line: line.replace(b",", b",\n", 1),
    lambda line: line.replace(b"t3_b", b"t3_\xff"),
]
FIELD_NAMES = {"created_utc": "created", "author_flair_text": "flair"}
FIELD_NAMES |= {"author_flair_css_class": "css_class", "author_flair_richtext": "richtext"}


def messy_lines(seed):
    rng = random.Random(seed)
    for _ in range(400):
        row = {key: rng.choice(values[rng.random() < 0.1]) for key, values in VALUES.items()}
        row = {key: value for key, value in rng.sample(list(row.items()), len(row)) if value is not ABSENT}
        text = json.dumps(row, ensure_ascii=rng.random() < 0.5, separators=rng.choice([(",", ":"), (", ", ": ")]))
        line = text.encode(errors="backslashreplace")
        yield rng.choice(DAMAGE)(line) if rng.random() < 0.1 else line


def plain_reading(path, settings):
    """Every line through json.loads, and a post of every row."""
    reader, posts, rejects = PostReader(layout_for(settings), SECRET), [], []
    for number, line in enumerate(path.read_bytes().split(b"\n"), 1):
        if not (line := line.removeprefix(b"\xef\xbb\xbf").strip(b"\0 \t\r")):
            continue
        try:
            row = json.loads(re.sub(r"\\ud83d(?!\\ude)", "\ufffd", line.decode()))
            fields = {FIELD_NAMES.get(key, key): value for key, value in row.items()}
        except (ValueError, AttributeError):
            rejects.append(Reject(number, "not a JSON object in UTF-8"))
            continue
        fields["meta"] = Meta(**row["_meta"]) if isinstance(row.get("_meta"), dict) else None
        fields["label"] = row.get(settings.groups.column)
        post = reader.post(path, (number, fields))
        (posts if isinstance(post, Post) else rejects).append((number, post))
    return posts, rejects


def only(kind, extracts):
    return [extract for extract in extracts if isinstance(extract, kind)]


def both_passes(path, settings):
    selector, tags_file = Selector(settings, SECRET), path.with_name("tags")
    found = list(selector.survey(path, tags_file))
    return found + list(selector.posts_of(members_among(found, settings), path, tags_file))


@pytest.fixture(params=range(8))
def messy_file(request, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", [1, 100, 1000, 100_000][request.param % 4])
    path = tmp_path / "rows.ndjson"
    path.write_bytes(b"\n".join(messy_lines(request.param)))
    return path


@pytest.mark.parametrize(
    "overrides",
    [[], ["groups.by=flair_pattern", "groups.target.values=[Swe]", "groups.reference.values=[Wales]"]],
)
def test_the_two_passes_equal_a_plain_reading(messy_file, overrides):
    settings = load_settings(overrides=overrides)
    posts, rejects = plain_reading(messy_file, settings)
    resolve = Grouping(settings.groups).resolve_flair
    flairs = [
        (post.author_id, post.subreddit, post.flair, post.css_class, *answer)
        for _, post in posts
        for answer in [resolve(post.flair, post.subreddit, post.css_class)]
        if (post.flair or post.css_class) and post.has_author
    ]
    members = {flair[0] for flair in flairs if flair[4]}
    kept = [(line, post) for line, post in posts if post.author_id in members]
    assert 0 < len(kept) < len(posts)

    found = both_passes(messy_file, settings)
    assert [row[:4] for row in only(Flair, found)] == [f[:4] for f in flairs if f[5] != "subreddit is not trusted"]
    assert only(Deletion, found) == [(post.id, post.created_at, post.body) for _, post in posts if post.body in GONE]
    assert only(Reject, found) == rejects
    assert only(Kept, found) == kept
    assert only(Dropped, found) == [Dropped(len(posts) - len(kept))]


@pytest.mark.parametrize(
    ("overrides", "field", "wanted"),
    [
        (BY_COUNTRY_COLUMN, "label", {"us", "gb"}),
        (["groups.by=subreddit"], "subreddit", {"aww", "europe"}),
        (["groups.by=column", "groups.column=subreddit"], "label", {"aww", "europe"}),
    ],
)
def test_the_pass_by_label_equals_a_plain_reading(messy_file, monkeypatch, overrides, field, wanted):
    monkeypatch.setattr(selection, "MAX_REMEMBERED", 2)
    sides = [f"groups.target.values=[{min(wanted)}]", f"groups.reference.values=[{max(wanted)}]"]
    settings = load_settings(overrides=overrides + sides)
    posts, rejects = plain_reading(messy_file, settings)
    labelled = [(line, post._replace(label=getattr(post, field))) for line, post in posts]
    kept = [(line, post) for line, post in labelled if (post.label or "").lower() in wanted]

    found = list(Selector(settings, SECRET).labelled(messy_file))
    assert only(Kept, found) == kept
    assert only(Reject, found) == rejects
    dropped = sum((Counter({label: rows}) for rows, label in only(Dropped, found)), Counter())
    assert dropped == Counter(post.label for _, post in labelled) - Counter(post.label for _, post in kept)


def test_an_outsider_with_a_members_tag_is_still_dropped(tmp_path, monkeypatch):
    for module in (selection, tags):
        monkeypatch.setattr(module, "tag_of", lambda name, seed: 1)
    path = tmp_path / "rows.csv"
    path.write_text("author,subreddit,flair,text\nann,pics,,one\nbob,pics,,two\nAnn,europe,Sweden,three\n")
    found = both_passes(path, load_settings())
    assert [(line, post.body) for line, post in only(Kept, found)] == [(2, "one"), (4, "three")]
    assert only(Dropped, found) == [Dropped(1)]


@pytest.mark.parametrize("rows_later", [1, 3])
def test_a_file_that_changes_between_the_passes_is_an_error(tmp_path, rows_later):
    path, selector = tmp_path / "rows.ndjson", Selector(load_settings(), SECRET)
    write_ndjson(path, [{"body": "x"}] * 2)
    list(selector.survey(path, tmp_path / "tags"))
    write_ndjson(path, [{"body": "x"}] * rows_later)
    with pytest.raises(UserError, match="changed while it was being read"):
        list(selector.posts_of(Members(SECRET, []), path, tmp_path / "tags"))


def test_memory_does_not_grow_with_rows_that_all_differ(tmp_path, monkeypatch):
    monkeypatch.setattr(selection, "MAX_REMEMBERED", 100)
    monkeypatch.setattr(files, "BLOCK_BYTES", 10_000)
    settings = load_settings(overrides=BY_COUNTRY_COLUMN)

    def peak(rows):
        path, selector = tmp_path / "rows.ndjson", Selector(settings, SECRET)
        write_ndjson(path, ({"body": "x", "author": f"a{i}", "country": f"c{i}"} for i in range(rows)))
        tracemalloc.start()
        try:
            assert sum(dropped.rows for dropped in selector.labelled(path)) == rows
            assert not list(selector.survey(path, tmp_path / "tags"))
            assert list(selector.posts_of(Members(SECRET, []), path, tmp_path / "tags")) == [Dropped(rows)]
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(20_000) < 1.2 * peak(2000)
