import csv
import io

import pytest

from isogloss.config.counterfactuals import DataSet
from isogloss.config.loading import CONF, load_settings
from isogloss.counterfactual.data.datasets import chosen_datasets, load_split
from isogloss.counterfactual.data.labelled_files import read_examples
from isogloss.errors import UserError

SETTINGS = load_settings()
ROWS = [(f'Text {n}, "quoted"; with marks' if n % 3 else f"plain text {n}", ["ham", "spam"][n % 2]) for n in range(20)]


def table(rows, **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue()


def read(tmp_path, content, **options):
    (tmp_path / "data.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_examples(DataSet(path=str(tmp_path / "data.csv"), **options), SETTINGS.input)


@pytest.mark.parametrize(
    "content",
    [
        table([("text", "label"), *ROWS]),
        "\ufeff" + table([(" Message ", "CLASS"), *ROWS], delimiter=";"),
        table([("My export", ""), (), ("Text", "Label"), *ROWS[:5], ("", ""), ("Text", "Label"), *ROWS[5:]]),
        table([("", "label", "message"), *((n, label, text) for n, (text, label) in enumerate(ROWS))]),
        table([("v2", "v1"), *ROWS], delimiter="|"),
        table(ROWS),
        table([("My export",), *ROWS], lineterminator="\r"),
        "".join(f"{label}\t{text}\n" for text, label in ROWS),
        table([("text", "label"), *ROWS[:-1], (ROWS[-1][0], "SPAM "), ("no label", "")]),
    ],
)
def test_a_table_as_people_save_it_reads_the_same(tmp_path, content):
    assert read(tmp_path, content) == ROWS


def test_a_quotation_in_a_tsv_with_no_quoting_swallows_no_row(tmp_path):
    rows = [('"He said', "ham"), ('so she did"', "ham"), *ROWS]
    assert read(tmp_path, "".join(f"{label}\t{text}\n" for text, label in rows)) == rows


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "Cannot tell which columns"),
        (table([(*row, n % 3) for n, row in enumerate(ROWS)]), {}, "Cannot tell which columns"),
        (
            table([("title", "review_text", "label"), *((f"Title {row[0]}", *row) for row in ROWS)]),
            {},
            "Call them text and",
        ),
        (table([("text", "category", "polarity"), *((*row, row[1]) for row in ROWS)]), {}, "'category' and 'polarity'"),
        ("text,label,note\na,b,\na,b,\nGood, really,pos,\n", {}, "Line 4 .* has 4 cells"),
        ("text,label\nwell, no,ham\n", {}, "Line 2 .* has 3 cells"),
        ('text,label\n"open,ham\nnext,spam\n', {}, "broken quotes"),
        ("text,label\ncafé,a\n".encode("cp1252"), {}, "set input.encoding"),
        ("text,label\nfine,a\n".encode("utf-16-le"), {}, "set input.encoding"),
        ("text,label\nfine,a\n", {"label_column": "stars"}, "no header with 'body' and 'stars'"),
    ],
)
def test_an_ambiguous_table_names_the_cause(tmp_path, content, options, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content, **options)


@pytest.mark.parametrize("pattern", ["{}.txt", "rt-polarity.{}", "reviews.{}.txt"])
def test_a_folder_has_a_class_a_file_and_byte_85_breaks_no_line(tmp_path, pattern):
    for label in ("pos", "neg"):
        (tmp_path / pattern.format(label)).write_bytes(b"one \x85 line\r\n\r\ntwo\n")
    (tmp_path / "README.txt").write_text("about")
    examples = read_examples(DataSet(path=str(tmp_path), encoding="latin-1"), SETTINGS.input)
    assert examples == [(text, label) for label in ("neg", "pos") for text in ("one \x85 line", "two")]


def test_copies_are_dropped_before_the_split_unless_they_are_to_be_kept(tmp_path):
    extra = [("Unsure!", "ham"), ("unsure", "spam"), ("ad - The Paper", "spam"), ("more ham", "ham")]
    (tmp_path / "d.csv").write_text(table([*ROWS, *((f"{text.upper()} !", label) for text, label in ROWS), *extra]))
    clean = load_split("d", DataSet(path=str(tmp_path / "d.csv"), drop="Paper$"), SETTINGS)
    assert sorted(clean.train + clean.test) == sorted([*ROWS, extra[-1]])
    assert sorted(label for _, label in clean.test) == ["ham"] * 3 + ["spam"] * 3
    assert sum(map(len, load_split("d", DataSet(path=str(tmp_path / "d.csv"), keep_duplicates=True), SETTINGS))) == 44
    with pytest.raises(UserError, match="two or more classes"):
        load_split("d", DataSet(path=str(tmp_path / "d.csv"), drop="(?i)[13579]"), SETTINGS)
    with pytest.raises(UserError, match="Two data sets would be called 'd'"):
        chosen_datasets(["a/d.csv", "b/d.tsv"], SETTINGS)


@pytest.mark.realdata
def test_no_text_is_in_both_training_and_test_in_a_clean_form(real_data, monkeypatch):
    monkeypatch.chdir(real_data / "counterfactual")
    settings = load_settings(str(CONF / "counterfactual-paper.yaml"))
    splits = {name: load_split(name, dataset, settings) for name, dataset in settings.counterfactuals.datasets.items()}
    words = {name: [{tuple(text.lower().split()) for text, _ in side} for side in own] for name, own in splits.items()}
    assert [name for name in ("fake", "spam", "polarity") if set.intersection(*words[name])] == []
    assert len(set.intersection(*words["spam-published"])) > 500
    assert [sum(map(len, splits[f"{name}-published"])) for name in ("fake", "spam", "polarity")] == [8048, 8560, 3778]
    assert not any(text.endswith("Breitbart") for text, _ in splits["fake"].train)
