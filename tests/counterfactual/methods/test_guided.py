"""`guided` with its real models, against black boxes whose rules are known."""

import re

import pytest

from isogloss.config.loading import load_settings
from isogloss.counterfactual import Explainer
from isogloss.counterfactual.methods.guided import moves
from isogloss.counterfactual.methods.guided.scales import SCALES
from isogloss.counterfactual.methods.guided.sentence import Change, Sentence, changed
from isogloss.counterfactual.resources.syntax import analyser
from isogloss.counterfactual.text import MARKUP, Text, tokens
from reviews import linear
from support import CPU_FP32

SIGNS = {word: sign for scale in SCALES for sign in (1, -1) for word in scale.end(sign)}


def reader(texts):
    """Two nats for each word of praise or blame, which a negation in its clause reverses."""

    def log_odds(clause):
        return (-2 if re.search("n't|not|never", clause) else 2) * sum(SIGNS.get(word, 0) for word in tokens(clause))

    return [[0, sum(map(log_odds, re.split("[.,;:]| and ", text))) - 0.1] for text in texts]


@pytest.fixture(scope="module")
def explain():
    return Explainer(reader)


def rewritten(text, kind):
    whole = Text(text)
    return {changed(whole, move.changes) for move in kind(Sentence(whole, (0, len(text)), analyser(CPU_FP32).parser))}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It doesn't hold water.", "It holds water."),
        ("We won't come back.", "We will come back."),
        ("I did not like any of it.", "I liked some of it."),
        ("She is neither kind nor clever.", "She is both kind and clever."),
        ("They never answer.", "They always answer."),
    ],
)
def test_a_negation_is_taken_out_with_what_depends_on_it(text, expected):
    assert expected in rewritten(text, moves.negations_removed)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The lid fits.", {"The lid doesn't fit.", "The lid never fits."}),
        ("We bought two.", {"We didn't buy two.", "We never bought two."}),
        ("It is simply lovely.", {"It isn't lovely."}),
        ("I can see why.", {"I cannot see why."}),
        ("It is not lovely.", set()),
    ],
)
def test_a_negation_is_put_in_once(text, expected):
    assert rewritten(text, lambda sentence: moves.negations_added(sentence, 1)) == expected


def test_phrases_are_turned_in_their_tense_and_asides_go_with_their_commas():
    assert rewritten("It failed to start.", moves.turned_phrases) == {"It managed to start."}
    assert "We ate it." in rewritten("Although it was cold, we ate it.", moves.omissions)


@pytest.mark.parametrize(
    ("text", "changes", "expected"),
    [
        ("A fine day.", [Change(2, 6, "awful")], "An awful day."),
        ("An odd, cold day.", [Change(3, 7, "")], "A cold day."),
        ("Sadly, it broke.", [Change(0, 6, "")], "It broke."),
        ("A treat.", [Change(0, 0, "not ")], "Not a treat."),
        ("It is BAD, I say.", [Change(6, 9, "good"), Change(9, 16, "")], "It is GOOD."),
    ],
)
def test_articles_capitals_and_spaces_fit_a_change(text, changes, expected):
    assert changed(Text(text), changes) == expected


def test_every_cue_is_turned_where_the_smallest_flip_stops_at_the_boundary(explain):
    text = "The bed was comfortable and the owners were friendly."
    found = explain(text)
    assert re.fullmatch(r"The bed was.* and the owners were.*\.", found.counterfactual)
    assert (found.word_edits, reader([found.counterfactual])[0][1]) == (2, -4.1)
    assert (found.probability, found.new_probability) == pytest.approx((0.9802, 0.9837), abs=1e-4)
    assert Explainer(reader, "guided-smallest")(text).word_edits == 1


def test_a_long_text_is_turned_at_its_verdicts_and_nowhere_else(explain):
    plot = "A man takes the train to the coast on a Monday. " * 12
    found = explain(f"The acting is superb. {plot}The music is beautiful. {plot}It is a wonderful film.")
    assert found.counterfactual.count(plot) == 2
    assert (found.word_edits <= 4, reader([found.counterfactual])[0][1]) == (True, -6.1)
    assert found.queries < 100


@pytest.mark.parametrize("method", ["guided", "guided-smallest", "sedc"])
def test_markup_and_separators_stay_though_the_black_box_leans_on_them(method):
    text = '<p class="lead">Tea &amp; cake.<br/></p> [SEP] See the menu.'
    found = Explainer(linear({"lead": 1, "amp": 1, "sep": 1, "br": 1, "cake": 1}, -4.5), method)(text)
    assert "cake" not in found.counterfactual
    kept = ['<p class="lead">', "&amp;", "<br/>", "</p>", "[SEP]"]
    assert MARKUP.findall(found.counterfactual) == kept


def test_several_counterfactuals_differ_and_each_flips():
    found = Explainer(reader, settings=load_settings(overrides=["counterfactuals.count=3"]))("The soup was excellent.")
    flips = [own.counterfactual for own in (found, *found.alternatives)]
    assert len(set(flips)) == 3
    assert all(log_odds < 0 for _, log_odds in reader(flips))


def test_a_label_that_is_no_verdict_is_turned_by_a_word_that_fits():
    found = Explainer(linear({"dog": 4}, -2))("We took our dog to the park.")
    assert re.fullmatch(r"We took our \w+ to the park\.", found.counterfactual)


@pytest.mark.parametrize(
    "text", ["Le repas était froid et le serveur désagréable.", "这家饭店的菜很难吃，服务也很差。"]
)
def test_no_english_is_put_into_another_language(text):
    wants_english = linear({"good": 9, "great": 9, "the": 9}, -5)
    assert "counterfactuals.masked_model" in Explainer(wants_english)(text).failure


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "cue", "letters"),
    [("Le repas était vraiment froid ce soir.", "froid", "[a-zà-ÿ]"), ("这家饭店的服务很差。", "差", "[一-鿿]")],
)
def test_a_multilingual_model_edits_a_word_in_the_texts_language(text, cue, letters):
    def keeps_its_length(texts):
        return [cue not in own and len(tokens(own)) == len(tokens(text)) for own in texts]

    settings = load_settings(overrides=["counterfactuals.masked_model=distilbert/distilbert-base-multilingual-cased"])
    found = Explainer(keeps_its_length, settings=settings)(text)
    assert re.fullmatch(re.escape(text).replace(cue, f"{letters}+"), found.counterfactual)
    assert found.word_edits == 1


def test_an_address_is_left_alone(explain):
    address = "http://example.com/great/books"
    found = explain(f"This is a great book, see {address}.")
    assert (found.flipped, address in found.counterfactual) == (True, True)


@pytest.mark.parametrize("text", ["The shop is far from the station.", "The parcel came on 4/10."])
def test_a_reviewers_phrase_is_not_turned_in_its_literal_sense(text):
    assert rewritten(text, moves.turned_phrases) == set()
