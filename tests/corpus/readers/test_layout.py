import pandas as pd
import pytest

from corpus.reading import posts_under, refusal

PROSE = "It blends ice well and is quiet too"


def table(tmp_path, **columns):
    pd.DataFrame(columns | {"country": ["US", "GB"]}).to_csv(tmp_path / "a.csv", index=False)
    return tmp_path / "a.csv"


@pytest.mark.parametrize("name", ["review", "review_text", "reviewText", "message", "tweet", "what they said"])
def test_a_likely_text_beside_a_title_is_asked_about(tmp_path, name):
    path = table(tmp_path, title="Good one", **{name: PROSE})
    assert f"--set 'input.text_column={name}'" in refusal(path)
    assert posts_under(path, f"input.text_column={name}")[0].body == f"Good one\n\n{PROSE}"
    assert posts_under(path, f"input.text_column={name}", "input.title_column=none")[0].body == PROSE
    assert posts_under(path, "input.text_column=title")[0].body == "Good one"
    assert f"input.text_column (perhaps '{name}')" in refusal(table(tmp_path, **{name: PROSE}))


def test_a_longer_text_beside_a_usual_one_is_asked_about(tmp_path):
    assert "both 'comment' and 'essay'" in refusal(table(tmp_path, comment="checked", essay=PROSE))


@pytest.mark.parametrize(
    "name",
    [
        *("reviewer_id", "reviewerName", "post_author", "Posted By", "customer", "handle"),
        *("pseudonym", "alias", "nick", "E-mail", "subject_id", "PatientID", "employee_no", "WorkerId"),
    ],
)
def test_a_likely_author_is_asked_about(tmp_path, name):
    path = table(tmp_path, text=["one", "two"], **{name: "ann"})
    assert f"--set 'input.author_column={name}'" in refusal(path)
    assert len({post.author_id for post in posts_under(path, f"input.author_column={name}")}) == 1
    assert [post.has_author for post in posts_under(path, "input.author_column=none")] == [False, False]


@pytest.mark.parametrize("name", ["user_id", "authorName", "screen_name", "comment_author_name"])
def test_a_usual_author_is_taken(tmp_path, name):
    assert len({post.author_id for post in posts_under(table(tmp_path, text=["one", "two"], **{name: "ann"}))}) == 1


def test_a_books_author_is_not_taken_for_its_reviewers(tmp_path):
    assert "both 'author' and 'user_id'" in refusal(table(tmp_path, text="x", author="Austen", user_id=[1, 2]))


@pytest.mark.parametrize(
    "columns",
    [
        {
            "author_flair_text": "Ohio",
            "user_location": "Leeds",
            "parent_author": "bob",
            "name": "t1_a",
            "subject": "Tea",
        },
        {"author": ["ann", "bob"], "author_fullname": ["t2_a", "t2_b"], "body_html": PROSE, "parent_comment": PROSE},
        {"author": "ann", "post_author": ["bob", "cy"], "product_description": PROSE, "reviewer": None},
    ],
)
def test_columns_about_something_else_raise_no_question(tmp_path, columns):
    assert [post.body for post in posts_under(table(tmp_path, body="Yes", **columns))] == ["Yes", "Yes"]


def test_every_column_can_be_named_and_must_then_be_there(tmp_path):
    values = {
        "id": [1, 2],
        "parent": [None, 1],
        "time": "2019-03-14",
        "subreddit": "tea",
        "flair": "Ohio",
        "text": "Hi",
    }
    path = table(tmp_path, **{f"c{index}": own for index, own in enumerate(values.values())})
    named = [f"input.{key}_column=c{index}" for index, key in enumerate(values)]
    post = posts_under(path, *named)[1]
    assert (post.id, post.parent_id, post.created_at.day, post.subreddit, post.flair) == ("2", "1", 14, "tea", "Ohio")
    assert "no column 'when'. Check input.time_column" in refusal(path, *named, "input.time_column=when")


@pytest.mark.parametrize("save", ["to_csv", "to_excel", "to_parquet", "to_json"])
@pytest.mark.parametrize(("own_id", "text"), [("comment_id", "body"), ("id", "comment"), ("id", "commentText")])
def test_a_title_beside_a_comment_is_the_threads(tmp_path, save, own_id, text):
    path = tmp_path / f"a.{save.removeprefix('to_').replace('excel', 'xlsx')}"
    frame = pd.DataFrame({own_id: ["a", "b"], "title": ["[deleted]", "Tea"], text: "Yes", "country": "US"})
    getattr(frame, save)(path, **{"orient": "records", "lines": True} if save == "to_json" else {"index": False})
    assert [(post.id, post.body) for post in posts_under(path)] == [("a", "Yes"), ("b", "Yes")]


def test_a_title_that_several_authors_share_is_asked_about(tmp_path):
    path = table(tmp_path, id=["a", "b"], author=["ann", "bob"], title="Tea", body="Yes")
    assert "Set input.title_column to none" in refusal(path)
    for column, expected in {"none": ("a", "Yes"), "title": ("t3_a", "Tea\n\nYes")}.items():
        post = posts_under(path, f"input.title_column={column}")[0]
        assert (post.id, post.body) == expected


def test_a_tables_long_tweets_are_read_whole(tmp_path):
    path = table(tmp_path, text=["Short", "It bl…"], **{"extended_tweet.full_text": [None, PROSE]})
    assert [post.body for post in posts_under(path)] == ["Short", PROSE]
