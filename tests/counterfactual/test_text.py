import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import edit_distance

from isogloss.counterfactual.text import Edit, Text, tokens, word_diff, word_edits

TEXTS = st.text("ab'É \t\n,.(😀", max_size=30)


@pytest.mark.parametrize(
    ("text", "edits", "expected"),
    [
        ("A  GOOD\tfilm!", [Edit(1, "bad")], "A  BAD\tfilm!"),
        ("Good film, really.", [Edit(0, "bad"), Edit(2, "")], "Bad film,."),
        ("It is not good", [Edit(2, ""), Edit(3, "")], "It is"),
        ("Not very good", [Edit(0, ""), Edit(1, "")], "good"),
        ("a (very good) film", [Edit(1, "")], "a (good) film"),
        ("So I don’t mind.", [Edit(1, "we"), Edit(2, "do")], "So we do mind."),
        (
            "Fine.",
            [Edit(0, "not", True), Edit(0, "good"), Edit(1, "at", True), Edit(1, "all", True)],
            "Not Good at all.",
        ),
        ("Trump Wins Big Vote", [Edit(1, "never", True)], "Trump Never Wins Big Vote"),
        ("a well-made film", [Edit(1, "")], "a -made film"),
        ("😀", [Edit(0, "bad", True)], "😀 bad"),
        ("Tea &amp; <i>cake</i>", [Edit(1, "pie")], "Tea &amp; <i>pie</i>"),
        ("菜很好。", [Edit(2, "不", True)], "菜很不好。"),
    ],
)
def test_an_edit_changes_nothing_else(text, edits, expected):
    assert Text(text).edited(edits) == expected


def test_sentences_end_at_stops_breaks_and_separators():
    text = Text("Mr. Li came . . . and went.<br />Why?! No idea [SEP] 很好。不好")
    found = [text.original[start:end] for start, end in text.sentences()]
    assert found == ["Mr. Li came . . . and went.", "Why?!", "No idea", "很好。", "不好"]
    assert word_edits("菜很好吃", "菜不难吃") == 2


@given(TEXTS, st.data())
def test_replacing_words_leaves_all_between_them(text, data):
    whole = Text(text)
    chosen = [position for position in range(len(whole.words)) if data.draw(st.booleans())]
    edited = Text(whole.edited(Edit(position, "zz") for position in chosen))
    assert edited.edited(Edit(position, whole.words[position]) for position in chosen).lower() == text.lower()
    assert word_edits(text, edited.original) == len(chosen)


@given(TEXTS, TEXTS)
def test_word_edits_agree_with_nltk_and_the_diff_holds_both_texts(text, other):
    assert word_edits(text, other) == edit_distance(tokens(text), tokens(other))
    runs = word_diff(text, other)
    for whole, left_out in [(text, "added"), (other, "removed")]:
        assert [token for kind, run in runs if kind != left_out for token in tokens(run)] == tokens(whole)
