"""Reading small files without Spark."""

import json

import pytest

from isogloss.config.loading import load_settings
from isogloss.corpus.grouping import layout_for
from isogloss.corpus.posts import PostReader
from isogloss.corpus.readers.layout import Layout
from isogloss.errors import UserError
from support import BY_COUNTRY_COLUMN, write_ndjson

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


def posts_under(path, *overrides):
    """Grouped by the column `country`, unless the overrides say otherwise."""
    layout = layout_for(load_settings(overrides=[*BY_COUNTRY_COLUMN, *overrides]))
    return [post for _, post in PostReader(layout, b"secret").read(path)]


def read_json(tmp_path, value, *overrides, **options):
    (tmp_path / "posts.json").write_text(json.dumps(value, **options))
    return posts_under(tmp_path / "posts.json", *overrides)


def refusal(path, *overrides):
    with pytest.raises(UserError) as error:
        posts_under(path, *overrides)
    assert str(error.value).startswith(str(path))
    return str(error.value)
