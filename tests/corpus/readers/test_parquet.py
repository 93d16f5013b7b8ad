import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from corpus.reading import CLEAN_CSV, posts_under, read, read_csv
from isogloss.errors import UserError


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


def test_a_dotted_name_reaches_into_a_struct(tmp_path):
    rows = [{"text": "one", "by": {"key": 7, "home": {"land": 1.0}}}, {"text": "two", "by": None}]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    posts = posts_under(tmp_path / "a.parquet", "input.author_column=by.key", "groups.column=by.home.land")
    assert [(post.body, post.has_author, post.label) for post in posts] == [("one", True, "1"), ("two", False, None)]
