import gzip

import pytest

from isogloss.corpus.inputs import find_inputs
from isogloss.corpus.posts import PostReader
from isogloss.corpus.readers.layout import Layout
from isogloss.errors import UserError
from isogloss.workspace.stamps import file_stamp

WANTED = ["2016/RC_2016-06.zst", "2016/deep/part-0.snappy.parquet", "a[1].CSV", "reddit.UK.txt.tok.clean"]
OTHERS = ["LICENSE", "old-README.txt", "notes.pdf", ".hidden.csv", "2016/_SUCCESS", "out/secret.key", "out/t/x.parquet"]


@pytest.fixture
def folder(tmp_path):
    for name in WANTED + OTHERS:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["{}"], WANTED),
        (["{}/*", "file://{}/2016", "{}/2016/../a[1].CSV"], WANTED),
        (["{}/**/*.parquet", "{}/2016/RC_*"], [*WANTED[:2], "out/t/x.parquet"]),
        (["{}/old-README.txt"], ["old-README.txt"]),
    ],
)
def test_folders_and_patterns_give_each_input_once(folder, names, expected):
    assert find_inputs([name.format(folder) for name in names]) == [folder / name for name in sorted(expected)]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("{}/notes.pdf", "of no known kind"),
        ("{}/*.xz", "holds no input"),
        ("{}/RC_2016-07.zst", "does not exist"),
        ("{}/table", "is a Delta table"),
        ("gopher://127.0.0.1/a.csv", "in no known store"),
        ("s3://key:hunter2@bucket/a.csv", "^A URI holds a password"),
    ],
)
def test_what_cannot_be_an_input_names_the_cause(folder, name, message):
    (folder / "table/_delta_log").mkdir(parents=True)
    with pytest.raises(UserError, match=message):
        find_inputs([name.format(folder)])


def test_an_object_store_is_listed_and_read(bucket):
    for name in ("2016/RC_05.gz", "2016/RC_06.gz", "2016/README.md"):
        bucket.put_object(Key=name, Body=gzip.compress(f'{{"body": "{name}"}}'.encode()))
    for name in ("s3://dumps/2016", "s3://dumps/*/RC_*", "s3a://dumps/2016/"):
        paths = find_inputs([name])
        posts = [post.body for path in paths for _, post in PostReader(Layout(), b"key").read(path)]
        assert posts == ["2016/RC_05.gz", "2016/RC_06.gz"]
        assert len(set(map(file_stamp, paths))) == 2
    for name, content in [("plain.ndjson", b'{"body": "plain"}'), ("plain.csv", b"body\nplain")]:
        bucket.put_object(Key=name, Body=content)
        (path,) = find_inputs([f"s3://dumps/{name}"])
        assert [post.body for _, post in PostReader(Layout(), b"key").read(path)] == ["plain"]
    with pytest.raises(UserError, match=r"s3://dumps/2017\.gz does not exist"):
        find_inputs(["s3://dumps/2017.gz"])


def test_data_is_not_taken_for_a_licence_by_its_name(tmp_path):
    data = ["changelog_comments.zst", "licence.csv", "licenseplates.txt", "my_notice.txt", "readme_comments.zst"]
    for name in [*data, "LICENSE-MIT", "licence.txt", "Readme_first.txt", "sha256sums.txt", "~$open.xlsx"]:
        (tmp_path / name).touch()
    assert [path.name for path in find_inputs([str(tmp_path)])] == data
