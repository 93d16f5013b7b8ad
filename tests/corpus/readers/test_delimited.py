import pytest

from corpus.reading import CLEAN_CSV, read_csv
from isogloss.errors import UserError


def test_tsv_may_be_quoted_or_not(tmp_path):
    posts = read_csv(tmp_path, 'body\tcountry\n"Hi," he said\tUS\n"two\nlines"\tGB\n')
    assert [post.body for post in posts] == ['"Hi," he said', "two\nlines"]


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
