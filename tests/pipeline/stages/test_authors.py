import pandas as pd
import pytest

from isogloss.config.loading import load_settings
from isogloss.pipeline.runner import run_pipeline
from support import read_table, write_ndjson

pytestmark = pytest.mark.usefixtures("spark")
FIGURES = ["side", "known_replies", "foreign_replies", "internationality"]


def authors_by_comment(file, out, settings):
    run_pipeline([str(file)], str(out), settings, until="authors")
    return read_table(out, "comments").merge(read_table(out, "authors"), on="author_id").set_index("id")


def comment(id, author, parent=None, flair=None, subreddit="europe"):
    fields = {"id": id, "author": author, "parent_id": parent, "author_flair_text": flair, "subreddit": subreddit}
    return fields | {"body": "text"}


def test_internationality_counts_replies_to_other_countries(tmp_path):
    posts = [
        {"id": "s", "author": "texan", "author_flair_text": "Texas", "subreddit": "europe", "title": "Hello"},
        comment("brit", "brit", "t3_s", "Wales"),
        comment("canadian", "canadian", flair="Canada"),
        comment("german", "german", flair="Germany"),
        comment("scot", "scot", "t1_brit", "Scotland"),
        comment("mover", "mover", "t1_brit", "USA"),
        comment("mover2", "mover", flair="Australia"),
        comment("expat", "expat", flair="Ohio"),
        comment("expat2", "expat", flair="UK -> US"),
        comment("fan", "fan", flair="Texas", subreddit="CFB"),
        comment("gone", "[deleted]", flair="Texas"),
        *(
            comment(f"to_{parent}", "brit", f"t1_{parent}", subreddit="cooking")
            for parent in ("canadian", "german", "scot", "brit", "mover", "fan", "missing")
        ),
    ]
    rows = authors_by_comment(write_ndjson(tmp_path / "in.ndjson", posts), tmp_path / "out", load_settings())
    figures = rows[["country", *FIGURES]].astype(object).where(rows.notna(), None)
    assert figures.loc["to_fan"].tolist() == ["GB", "reference", 4, 3, 0.75]
    assert figures.loc["scot"].tolist() == ["GB", "reference", 1, 0, 0.0]
    assert figures.loc["t3_s"].tolist() == ["US", "target", 0, 0, None]
    assert figures.loc["german"].tolist() == ["DE", None, 0, 0, None]
    assert figures.loc["mover"].tolist() == figures.loc["expat"].tolist() == [None, None, 0, 0, None]
    assert not {"fan", "gone"} & set(rows.index)


def test_grouping_by_subreddit_leaves_out_authors_who_post_on_both_sides(tmp_path):
    posts = [
        comment("a", "ann", subreddit="Tea"),
        comment("b", "bob", subreddit="coffee"),
        comment("c", "cy", subreddit="tea"),
        comment("d", "cy", subreddit="coffee"),
        comment("e", "ann", subreddit="water"),
    ]
    sides = ["groups.by=subreddit", "groups.target.values=[r/tea]", "groups.reference.values=[Coffee]"]
    rows = authors_by_comment(write_ndjson(tmp_path / "in.json", posts), tmp_path / "out", load_settings("demo", sides))
    assert rows.side.to_dict() == {"a": "target", "b": "reference", "c": None, "d": None}


@pytest.mark.realdata
@pytest.mark.slow
def test_nba_internationality_equals_a_pandas_computation_for_every_author(real_data, tmp_path):
    file = real_data / "reddit/nba_comments.csv.gz"
    ours = authors_by_comment(file, tmp_path, load_settings(str(real_data / "reddit/nba.yaml")))

    raw = pd.read_csv(file, dtype=str, keep_default_na=False).query("author != '[deleted]'").drop_duplicates("id")
    cavaliers = set(raw.author[raw.author_flair_text.str.contains(r"^Cavaliers$|^\[CLE\]")])
    warriors = set(raw.author[raw.author_flair_text.str.contains(r"^Warriors$|^\[GSW\]")])
    side = dict.fromkeys(cavaliers - warriors, "target") | dict.fromkeys(warriors - cavaliers, "reference")
    raw["parent"] = raw.parent_id.map(dict(zip("t1_" + raw.id, raw.author, strict=True)))
    replies = raw[raw.author.isin(side) & raw.parent.isin(side) & (raw.author != raw.parent)]
    foreign = (replies.author.map(side) != replies.parent.map(side)).groupby(replies.author)
    expected = pd.DataFrame({"side": side, "known_replies": foreign.size(), "foreign_replies": foreign.sum()})
    expected = expected.reindex(sorted(cavaliers | warriors)).fillna({"known_replies": 0, "foreign_replies": 0})
    expected["internationality"] = foreign.mean()

    found = ours.join(raw.set_index("id").author).groupby("author")[FIGURES].first()
    pd.testing.assert_frame_equal(found.fillna(-1), expected.fillna(-1), check_dtype=False, check_names=False)
    assert expected.internationality.nunique() > 3
