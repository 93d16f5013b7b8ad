import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isogloss.corpus.cleaning import LINK, _blocks, _may_hold_link, _parsed_blocks, split_post, wording_of


@pytest.mark.parametrize(
    ("body", "sentences", "dropped"),
    [
        ("I saw Dr. Yang today. She was **very** kind.", ["I saw Dr. Yang today.", "She was very kind."], []),
        ("> their words go here\nand go on\n\nMy own words here.", ["My own words here."], ["quotation"]),
        ("    x = y + z\n\nRun `ls` and then wait.", ["Run and then wait."], ["code", "code"]),
        (
            "See [this fine page](http://a.example) or http://b.example now.",
            ["See this fine page or now."],
            ["link", "link"],
        ),
        ("Thanks u/[user] for the tip.", ["Thanks for the tip."], []),
        ("Thanks **u**/hidden for the tip.", ["Thanks for the tip."], []),
        ("It’s a zero\u200b-width&#x200B; \0thing", ["It's a zero-width \ufffdthing"], []),
        ("Je suis contente que tu apprécies ce poste de radio.", [], ["not English"]),
        (">!The butler did it!<", ["The butler did it"], []),
        ("Write to a@b.example or youtu.be/x and/or wait.", ["Write to or and/or wait."], ["link", "link"]),
        ("I am here " + "-+" * 4000, [], ["too long"]),
        ("Oh hell naw", ["Oh hell naw"], []),
        ("Yes. 1 2 3", [], ["too short", "too short"]),
        ("word " * 2000, [], ["too long"]),
        ("[removed]", [], ["deleted or removed post"]),
        ("a" * 100_001, [], ["oversized post"]),
        ("", [], ["empty post"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_post_becomes_its_authors_sentences_and_counted_reasons(body, sentences, dropped):
    pieces = split_post(body, min_words=3, max_words=100)
    assert [piece.text for piece in pieces if piece.text] == sentences
    assert [piece.dropped for piece in pieces if piece.dropped] == dropped


@given(st.lists(st.text(max_size=12) | st.sampled_from(["\n\n", "> ", "*", "`", "[a](", " some words. "])).map("".join))
def test_any_text_gives_printable_sentences_or_a_reason(body):
    pieces = split_post(body, min_words=1, max_words=100)
    assert pieces
    for piece in pieces:
        assert piece.dropped if piece.text is None else piece.text.isprintable() and not piece.dropped


@pytest.mark.parametrize(
    "text",
    [">:( it broke in a week", "    I like it a lot.", "I can`t say and won`t try", "It is 2*3 or 4*5 or 2^8 in all"],
)
def test_plain_text_stays_as_typed(text):
    assert [piece.text for piece in split_post(text, 3, 100, is_markdown=False)] == [text.strip()]


@pytest.mark.parametrize("gap", ["<br>", "<br /><br />", "<BR/>", "</p><p>", "\n\n"])
def test_a_break_ends_a_sentence_of_plain_text(gap):
    pieces = split_post(f"what a film{gap}see it\ntwice", 3, 100, is_markdown=False)
    assert [piece.text for piece in pieces] == ["what a film", "see it twice"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*"ab  \n\n\n1.)-+=#^!:(]\xa0\x0c\u2028", "    ", "\n\n"]), max_size=12).map("".join))
def test_the_way_around_the_parser_gives_the_parsers_paragraphs(body):
    def words(blocks):
        return [block.dropped or block.text.split() for block in blocks if block.dropped or block.text.split()]

    assert words(_blocks(body)) == words(_parsed_blocks(body))


@pytest.mark.parametrize("link", ["http://a.b", "WWW.example", "a.be/x", "a@b.example"])
def test_no_kind_of_link_is_passed_over(link):
    assert LINK.fullmatch(link)
    assert _may_hold_link(link)


def test_repeats_differ_only_in_case_and_marks():
    assert wording_of("It's well-known, 2 say.") == wording_of("its WELL known — 2 say_") != wording_of("it's known")
    assert wording_of("Él vino") == wording_of("¡él vino!") != wording_of("l vino")


def test_another_language_is_named():
    (piece,) = split_post("Mañana vamos a comer con mis abuelos en el pueblo.", 3, 100)
    assert (piece.dropped, piece.language) == ("not English", "Spanish")
