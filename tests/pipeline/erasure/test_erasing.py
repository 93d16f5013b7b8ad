import pytest

from isogloss.errors import UserError
from isogloss.pipeline.erasure import requests
from isogloss.workspace import storage
from support import BY_COUNTRY_COLUMN, everything_stored, lost, plant_strangers, read_table, set_options, write_ndjson


def test_an_erasure_spares_strangers_reaches_through_a_link_and_says_what_is_left(tiny_study, isogloss, monkeypatch):
    elsewhere = tiny_study.with_name("elsewhere")
    elsewhere.mkdir()
    (tiny_study / "report").symlink_to(elsewhere)
    isogloss("report", tiny_study)
    strangers, page = plant_strangers(tiny_study), elsewhere / "index.html"
    author = read_table(tiny_study, "comments").set_index("line").author_id[5]

    def read_only(path, missing_ok=False):
        if path.name == page.name:
            raise PermissionError(13, "Permission denied")
        unlink(path, missing_ok)

    unlink = storage.Path.unlink
    with monkeypatch.context() as patch:
        patch.setattr(storage.Path, "unlink", read_only)
        result = isogloss("forget", tiny_study, "--author", "user1")
    assert (result.code, result.out) == (2, "")
    assert f"not complete. {tiny_study}/report/index.html could not be deleted: Permission denied" in result.err
    assert author not in everything_stored(tiny_study)
    assert "is not complete" in isogloss("report", tiny_study).err

    assert isogloss("run", "--out", tiny_study, "--until", "ingest").code == 0
    assert (page.exists(), len(list(tiny_study.glob("models/*/*/STALE"))), lost(strangers)) == (False, 2, [])


def test_a_link_in_place_of_an_own_file_is_not_taken_for_a_deletion(tmp_path):
    (tmp_path / "moved.html").write_text("a post")
    (tmp_path / "index.html").symlink_to(tmp_path / "moved.html")
    with pytest.raises(UserError, match=r"is a link to .*moved\.html"):
        storage.remove(tmp_path / "index.html")


@pytest.mark.slow
@pytest.mark.usefixtures("spark")
def test_an_author_is_found_in_old_versions_and_in_the_work_of_a_run_that_failed(isogloss, tmp_path):
    def file_by(name):
        rows = [{"author": f"{name}_{land}", "country": land, "text": f"{name} in {land}"} for land in ("US", "GB")]
        return write_ndjson(tmp_path / f"{len(name)}.ndjson", rows)

    out, options = tmp_path / "out", [*set_options(BY_COUNTRY_COLUMN), "--only", "--until"]
    assert isogloss("run", file_by("ann"), "--out", out, *options, "ingest").code == 0
    for name, until, code, forgotten in [("bobby", "ingest", 0, "ann"), ("cassie", "sentences", 2, "cassie")]:
        assert isogloss("run", file_by(name), "--out", out, *options, until).code == code
        assert f"{forgotten} in US" in everything_stored(out)
        assert "Other traces are gone" in isogloss("forget", out, "--author", f"{forgotten}_US").out
        assert f"{forgotten} in US" not in everything_stored(out)
    assert sorted(read_table(out, "comments").body) == ["bobby in GB", "bobby in US"]


@pytest.mark.parametrize("typed", [" bob_2", "/u/bob_2/", "reddit.com/user/bob_2/comments/?utm_source=share"])
def test_an_author_may_be_named_as_reddit_shows_them(typed):
    assert requests.user_name(typed) == "bob_2"


def test_a_post_may_be_named_by_its_permalink_but_not_by_a_short_link():
    thread = "https://www.reddit.com/r/europe/comments/17xyz/"
    typed = [thread, f"{thread}a_title/", f"{thread}a_title/k2x/?context=3", f"{thread}comment/k2x", "t1_k2x"]
    assert list(map(requests.post_id, typed)) == ["t3_17xyz"] * 2 + ["k2x"] * 3
    with pytest.raises(UserError, match="needs an id"):
        requests.post_id("https://www.reddit.com/r/europe/s/AbC")


@pytest.mark.slow
def test_rows_behind_deletion_vectors_stay_hidden_and_are_erased(spark, isogloss, tmp_path):
    rows = [{"author": f"u{n}_x", "country": ["US", "GB"][n % 2], "text": f"text number {n}."} for n in range(20)]
    out, file = tmp_path / "out", write_ndjson(tmp_path / "in.ndjson", rows)
    assert isogloss("run", file, "--out", out, *set_options(BY_COUNTRY_COLUMN), "--until", "authors").code == 0
    for name in ("comments", "authors"):
        spark.sql(f"ALTER TABLE delta.`{out}/tables/{name}` SET TBLPROPERTIES (delta.enableDeletionVectors = true)")
    for number in (3, 4):
        spark.sql(f"DELETE FROM delta.`{out}/tables/comments` WHERE line = {number + 1}")
    assert list(out.glob("tables/comments/deletion_vector*"))
    assert isogloss("sql", out, "SELECT count(*) FROM comments", "--format", "csv").out.split()[1] == "18"

    result = isogloss("forget", out, "--author", "u3_x")
    assert result.code == 0, result.err
    assert "text number 3." not in everything_stored(out)
    assert spark.read.format("delta").load(f"{out}/tables/comments").count() == 18
    assert isogloss("run", "--out", out, "--redo", "ingest", "--until", "authors").code == 0
    assert spark.read.format("delta").load(f"{out}/tables/comments").count() == 19
