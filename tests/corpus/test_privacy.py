import pytest

from corpus.reading import read_rows
from isogloss.corpus.privacy import mask_mentions, mask_paths


@pytest.mark.parametrize(
    "mention",
    [
        "u/Some_One",
        "[Some_One](/u/Some_One)",
        r"[Some\_One](https://reddit.com/user/some_one/)",
        "@Some_One",
        "@SomeOne.bsky.social",
        "u_Some_One",
        r"u\_Some\_One",
        "**u**/Some_One",
        "u&#x2F;Some_One",
        "/u/\u200bSome_One",
        "u/ Some_One",
        "user/SomeOne",
        "Some.One@mail.example",
        "author:Some_One",
        "?q=author%3ASome_One",
        "x.com/Some_One/status/1",
        "youtube.com/@Some_One",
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


@pytest.mark.parametrize(
    "text",
    [
        "my user/password",
        "meet @ 5 or @5pm",
        "thank u/ bye",
        "the author: Austen",
        "menu_item u_u",
        "2@$3.50",
        "f@#k",
        "[this](/u/[user])",
        "r/u_[user]",
        "x.com/u/[user]",
    ],
)
def test_ordinary_text_and_masks_stay(text):
    assert mask_mentions(text) == text


@pytest.mark.parametrize(
    ("author", "signature"), [("ann_b_1", r"ann\_b\_1"), ("AnnOfLeeds", "annofleeds"), ("ann1", "_ann1_")]
)
def test_a_signature_is_masked_however_it_is_marked_up(tmp_path, author, signature):
    (post,) = read_rows(tmp_path, {"author": author, "body": f"Yours, {signature}"})
    assert post.body.replace("_", "") == "Yours, u/[user]"


def test_a_message_loses_the_names_in_its_paths_and_nothing_else():
    message = "/home/user/x/menu_a.csv, /d/u_Ann_1_comments.jsonl, u_bob-2/a.csv and user_cy3_posts.zst"
    masked = "/home/user/x/menu_a.csv, /d/u_[user]_comments.jsonl, u_[user]/a.csv and user_[user]_posts.zst"
    assert mask_paths(message) == mask_paths(masked) == masked
