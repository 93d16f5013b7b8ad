import bz2
import gzip
import json
import lzma
from datetime import UTC, datetime

import pandas as pd
import pytest
import zstandard

from isogloss.corpus.posts import GONE, Post, PostReader
from isogloss.corpus.readers.files import MAX_LINE_BYTES
from isogloss.corpus.readers.layout import Layout
from isogloss.errors import UserError
from support import write_ndjson

CLEAN_CSV = 'id,author,created_utc,country,body\na,ann,1463140800,US,"Well, NA"\nb,bob,1463140800,GB,null\n'


def read(path, day_first=None, label_column=None, text_column=None, **layout):
    named = {field: name for field, name in [("label", label_column), ("body", text_column)] if name}
    return [post for _, post in PostReader(Layout(named, **layout), b"secret", day_first).read(path)]


def read_rows(tmp_path, *rows):
    write_ndjson(tmp_path / "rows.ndjson", rows)
    return read(tmp_path / "rows.ndjson")


def read_csv(tmp_path, content, **options):
    (tmp_path / "rows.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read(tmp_path / "rows.csv", label_column="country", required=("label",), **options)


def pushshift_compress(content):
    """Stream-written, since one-shot compression shrinks the 2 GiB window."""
    parameters = zstandard.ZstdCompressionParameters.from_level(1, window_log=31)
    stream = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    return stream.compress(content) + stream.flush()


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [(".zst", pushshift_compress), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)],
)
def test_an_archive_is_read_whole_and_a_cut_one_is_an_error(tmp_path, suffix, compress):
    archive = compress("\n".join(json.dumps({"id": f"c{i}", "body": f"text {i**3}"}) for i in range(500)).encode())
    path = tmp_path / f"RC_2016-06{suffix}"
    path.write_bytes(archive)
    assert [post.id for post in read(path)] == [f"c{i}" for i in range(500)]
    # Parallel compressors write many streams in a row.
    path.write_bytes(compress(b'{"body": "first"}\n') + archive)
    assert len(read(path)) == 501
    for damaged in (archive[:-20], b"", archive + b"?" + archive[1:], archive + archive[:20]):
        path.write_bytes(damaged)
        with pytest.raises(UserError, match=f"RC_2016-06{suffix} is cut short or damaged"):
            read(path)


def test_parquet_reads_as_the_same_table_in_csv_and_a_cut_one_is_an_error(tmp_path):
    clean, path = read_csv(tmp_path, CLEAN_CSV + "7,,,US,\n"), tmp_path / "rows.parquet"
    times = pd.to_datetime([1463140800, 1463140800, None], unit="s", utc=True).tz_convert("Asia/Tokyo")
    columns = {"ID": ["a", "b", "7"], "Author": ["ann", "bob", None], "Created At": times, "score": [1, 2, 3]}
    table = pd.DataFrame(columns | {"country": ["US", "GB", "US"], "Text": [b"Well, NA", b"null", None]})
    table.astype({"country": "category"}).to_parquet(path, row_group_size=2)
    assert read(path, label_column="country") == clean
    with pytest.raises(UserError, match="no column 'land'"):
        read(path, label_column="land", required=("label",))
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(UserError, match=r"rows\.parquet is cut short or damaged"):
        read(path)


def test_l2_reddit_lines_lose_their_lead_and_their_tokenisers_spaces(tmp_path):
    path = tmp_path / "reddit.UK.txt.tok.clean"
    lines = [
        "[ ann_1 ] [ europe ] I do n't know , it 's ( sort of ) `` fine '' .",
        "[ann_1] [pics] & gt ; ask u / bob_2 for $ 5 or .5 of it",
        "",
        "[ [ deleted ] ] [ pics ] gone",
        "[a link](here) and no lead",
    ]
    path.write_bytes("\r\n".join(lines).encode() + b"\ncaf\xe9")
    *posts, reject = read(path)
    assert [(post.subreddit, post.has_author, post.label, post.body) for post in posts] == [
        ("europe", True, "UK", "I don't know, it's (sort of) \"fine\"."),
        ("pics", True, "UK", "> ask u/[user] for $5 or .5 of it"),
        ("pics", False, "UK", "gone"),
        (None, False, "UK", "[a link](here) and no lead"),
    ]
    assert posts[0].author_id == posts[1].author_id
    assert reject == "not text in input.encoding"


@pytest.mark.parametrize("in_json", [False, True])
def test_rich_text_stands_in_for_a_missing_flair(tmp_path, in_json):
    parts = [{"e": "emoji", "a": ":flag-gb:", "u": "link"}, {"e": "text", "t": " Leeds &amp; York"}]
    row = {"body": "x", "author_flair_richtext": json.dumps(parts) if in_json else parts}
    posts = read_rows(tmp_path, row | {"author_flair_text": ""}, row | {"author_flair_text": "Leeds"})
    assert [post.flair for post in posts] == [":flag-gb: Leeds & York", "Leeds"]


def test_nul_bytes_cost_no_post(tmp_path):
    (tmp_path / "rows.ndjson").write_bytes(b'\0\0{"body": "a\0b"}\n{"body": "a\\u0000b"}\0')
    assert [post.body for post in read(tmp_path / "rows.ndjson")] == ["a\0b", "a\0b"]
    assert read_csv(tmp_path, CLEAN_CSV.replace("\n", "\n\0\0")) == read_csv(tmp_path, CLEAN_CSV)


@pytest.mark.parametrize(
    "time", [1463140800, "1463140800", 1463140800.5, 1463140800000, "42503.5", "2016-05-13T14:00:00+02:00"]
)
def test_times_of_every_type_agree(tmp_path, time):
    (post,) = read_rows(tmp_path, {"body": "x", "created_utc": time})
    assert post.created_at == datetime(2016, 5, 13, 12, tzinfo=UTC)


@pytest.mark.parametrize(("parent", "expected"), [("t1_abc", "abc"), ("t3_z", "t3_z"), (None, "t3_z"), (46, "1a")])
def test_a_parent_id_is_the_id_of_the_parent_row(tmp_path, parent, expected):
    (post,) = read_rows(tmp_path, {"id": "t1_me", "body": "x", "parent_id": parent, "link_id": "t3_z"})
    assert (post.id, post.parent_id) == ("me", expected)


def test_a_submission_is_its_title_and_text(tmp_path):
    posts = read_rows(
        tmp_path,
        {"id": "z", "title": "Fish &amp; chips", "selftext": "&gt; yes"},
        {"id": "y", "title": "Link", "selftext": ""},
        {"id": "x", "title": "Regrets", "selftext": "[removed]"},
    )
    assert {post.id: post.body for post in posts} == {"t3_z": "Fish & chips\n\n> yes", "t3_y": "Link", "t3_x": GONE[1]}


def test_text_that_was_deleted_later_is_not_kept(tmp_path):
    (post,) = read_rows(tmp_path, {"body": "regrets", "_meta": {"was_deleted_later": True}})
    assert post.body == "[deleted]"


def test_names_ignore_case_and_deleted_authors_are_not_one_person(tmp_path):
    names = ["Ann", "ann", "[deleted]", "[deleted]"]
    posts = read_rows(tmp_path, *({"id": i, "author": name, "body": "x"} for i, name in enumerate(names)))
    assert posts[0].author_id == posts[1].author_id
    assert len({post.author_id for post in posts}) == 3


@pytest.mark.parametrize(
    "mention",
    [
        "u/Some_One",
        "/u/Some_One",
        r"U/Some\_One",
        "https://reddit.com/user/Some_One",
        "**u/Some-One**",
        "/u/**Some_One**",
        "r/u_Some_One",
        "reddit.com/message/compose?to=Some_One",
        "x%2Fu%2FSome_One",
        r"u\/Some_One",
        r"reddit.com\/USER\/Some_One",
    ],
)
def test_mentions_are_masked(tmp_path, mention):
    (post,) = read_rows(tmp_path, {"body": f"Ask {mention} about you/them", "author_flair_text": mention})
    assert "Some" not in post.body + post.flair
    assert "One" not in post.body + post.flair
    assert post.body.endswith("about you/them")


def test_an_authors_own_name_is_masked_in_flair_and_where_it_is_no_word(tmp_path):
    row = {"body": "I will. Yours, Ann_1", "author_flair_text": "ann_1 of Ohio", "author_flair_css_class": "u/Ann_1"}
    signed, wordy = read_rows(tmp_path, row | {"author": "ann_1"}, row | {"author": "Will"})
    assert (signed.body, signed.flair, signed.css_class) == ("I will. Yours, u/[user]", "u/[user] of Ohio", "u/[user]")
    assert wordy.body == row["body"]


def test_a_profiles_subreddit_does_not_name_its_owner(tmp_path):
    assert read_rows(tmp_path, {"body": "x", "subreddit": "u_Some_One"})[0].subreddit == "u_[user]"


def test_half_an_emoji_does_not_cost_the_post(tmp_path):
    assert read_rows(tmp_path, {"body": "😀 \\ud83d cut \ud83d"})[0].body == "😀 \\ud83d cut \ufffd"


def test_a_title_joins_the_text_unless_the_row_is_a_reply(tmp_path):
    posts = read_csv(tmp_path, "id,country,title,body,parent_id\na,US,Title,Text,\nb,US,Title,Reply,t3_a")
    assert [(post.id, post.body) for post in posts] == [("t3_a", "Title\n\nText"), ("b", "Reply")]


def test_tsv_may_be_quoted_or_not(tmp_path):
    posts = read_csv(tmp_path, 'body\tcountry\n"Hi," he said\tUS\n"two\nlines"\tGB\n')
    assert [post.body for post in posts] == ['"Hi," he said', "two\nlines"]


@pytest.mark.parametrize(
    ("author", "body", "is_bot"),
    [
        ("AutoModerator", "Hello", True),
        ("RemindMeBot", "Hello", True),
        ("wiki_bot", "Hello", True),
        ("helper", "^I ^am ^a ^bot", True),
        ("helper", "This ACTION WAS PERFORMED automatically", True),
        ("talbot", "I am not a bot, I am a botanist", False),
    ],
)
def test_bots_are_known_by_name_or_notice(tmp_path, author, body, is_bot):
    assert read_rows(tmp_path, {"author": author, "body": body})[0].is_bot == is_bot


def test_bad_lines_are_reported_by_number_and_the_rest_is_read(tmp_path):
    path = tmp_path / "rows.ndjson"
    path.write_bytes(b'\xef\xbb\xbf{"body":"a"}\n\n{"body":\n[1]\n{"id":"x"}\n{"body":"\xff"}\n\0\0{"body":"b"}')
    records = list(PostReader(Layout(), b"k").read(path))
    assert [line for line, post in records if isinstance(post, Post)] == [1, 7]
    assert [line for line, post in records if isinstance(post, str)] == [3, 4, 5, 6]


@pytest.mark.parametrize("lines_before", [0, 100])
def test_a_line_may_be_as_long_as_the_limit_and_no_longer(tmp_path, lines_before):
    path, short = tmp_path / "rows.ndjson", b'{"body":"a"}\n'
    path.write_bytes(short * lines_before + short.rjust(MAX_LINE_BYTES) + short)
    assert len(read(path)) == lines_before + 2
    path.write_bytes(short * lines_before + short.rjust(MAX_LINE_BYTES + 1) + short)
    with pytest.raises(UserError, match=rf"Line {lines_before + 1} .* over 8 MB"):
        read(path)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN_CSV.replace("\n", "\r\n"),
        CLEAN_CSV.replace("US,", " US, ").replace(",null", ", null"),
        'id;author;created_utc;country;body;"a\nnote"\na;ann;1463140800;US;Well, NA;"x\r\ny"\n'
        "b;bob;1463140800;GB;null;",
        "My export\n\n" + CLEAN_CSV + ",,,,\n\n",
        "sep=;\nID; Author ;Created UTC;COUNTRY;Text\na;ann;13/05/2016 12:00;US;Well, NA\n"
        "b;bob;2016-05-13 12:00;GB ;null",
        "body\tcountry\tid\tauthor\tdate\nWell, NA\tUS\ta\tann\tMay 13, 2016 12:00\nnull\tGB\tb\tbob\t1463140800",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    clean = read_csv(tmp_path, CLEAN_CSV)
    assert [(post.label, post.body) for post in clean] == [("US", "Well, NA"), ("GB", "null")]
    assert read_csv(tmp_path, content) == clean


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("country,words\nUS,x", "no column 'body'"),
        ("land,body\nUS,x", "no column 'country'"),
        ("country,body,Body\nUS,x,y", "two columns named"),
        ('country,body\nUS,"x\nGB,y\n', "line 2 .* broken quotes"),
        ("country,body\nUS,café".encode("cp1252"), "not utf-8 text"),
        ("country,body,date\nUS,x,01/02/2024", "'01/02/2024' at line 2 .* input.day_first"),
        ('body\tcountry\n"Hi\tUS\nhe is 6 ft 2"\tGB\n', "line 2 .* spans what look like rows"),
        ("", "is empty"),
    ],
)
def test_a_table_that_cannot_be_trusted_names_the_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read_csv(tmp_path, content)


def test_settings_settle_what_a_table_leaves_open(tmp_path):
    content = "country,Words,date\nUS,café,01/02/2024".encode("cp1252")
    (post,) = read_csv(tmp_path, content, day_first=True, encoding="cp1252", text_column="words")
    assert (post.body, post.created_at.month) == ("café", 2)


def test_an_unquoted_separator_rejects_the_row_and_does_not_cut_its_text(tmp_path):
    assert read_csv(tmp_path, "country,body\nUS,one, two") == ["3 cells under a header of 2"]


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("RC_2005-12.zst", 1075),
        ("RC_2006-01.zst", 3666),
        ("mixed_years_comments.ndjson", 27),
        ("mixed_years_submissions.ndjson", 31),
    ],
)
def test_real_dumps_are_read_whole(real_data, name, rows):
    posts = read(real_data / "reddit/dumps" / name)
    assert len(posts) == rows
    assert all(isinstance(post, Post) and post.created_at for post in posts)
