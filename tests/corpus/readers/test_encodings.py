import pytest

from corpus.reading import posts_under, refusal

CONTENTS = {
    "a.txt": "It’s £5\n",
    "a.csv": "text,country\nIt’s £5,GB\n",
    "a.json": '{"text": "It’s £5", "country": "GB"}\n',
}


@pytest.mark.parametrize("name", CONTENTS)
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_wide_encoding_is_refused_until_it_is_stated(tmp_path, name, encoding):
    (path := tmp_path / name).write_bytes(CONTENTS[name].encode(encoding))
    for overrides in ([], ["input.encoding=cp1252"]):
        assert f"--set 'input.encodings.{name}=ENCODING'" in refusal(path, *overrides)
    assert [post.body for post in posts_under(path, f"input.encodings.{name}={encoding}")] == ["It’s £5"]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize("encoding", ["cp1252", "latin-1", "utf-16-le", "utf-16"])
def test_utf8_under_another_name_is_refused_however_late_it_shows(tmp_path, name, encoding):
    (tmp_path / name).write_text("text,country\n" + "plain words,US\n" * 30_000 + "It’s £5,GB\n")
    assert "input.encodings" in refusal(tmp_path / name, f"input.encoding={encoding}")


@pytest.mark.parametrize(
    "overrides",
    [
        ["input.encodings={old.csv: cp1252}"],
        ["input.encodings.o*.csv=cp1252"],
        ["input.encoding=cp1252", "input.encodings.new.csv=utf-8"],
        ["input.encodings={'*.csv': cp1252, new.csv: utf-8}"],
    ],
)
def test_each_file_may_have_its_own_encoding(tmp_path, overrides):
    # In cp1252, ß“ is a character of UTF-8 by chance.
    for name, encoding in {"old.csv": "cp1252", "new.csv": "utf-8-sig"}.items():
        (tmp_path / name).write_bytes('"text",country\nGruß“ for £5,GB\n'.encode(encoding))
        assert [post.body for post in posts_under(tmp_path / name, *overrides)] == ["Gruß“ for £5"]
