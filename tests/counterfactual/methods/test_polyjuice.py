import pytest
from transformers import AutoModelForCausalLM

from isogloss.counterfactual import catalog, explain
from isogloss.counterfactual.black_box.queries import Clock
from isogloss.counterfactual.methods import polyjuice
from isogloss.errors import UserError
from reviews import sentiment


def test_polyjuices_shared_cache_writes_what_plain_generation_does(tools, trained, monkeypatch):
    monkeypatch.setattr(polyjuice, "TOP_TOKENS", 1)
    writer = tools.language_model(str(trained(catalog.STAND_IN)))
    text, asked = "The soup was dull.", [("lexical", polyjuice.Blank(13, 17)), ("delete", polyjuice.Blank(0, 12))]
    fills = polyjuice._sample(writer, text, asked, 0, Clock(120))
    plain = AutoModelForCausalLM.from_pretrained(trained(catalog.STAND_IN))
    prompts = ["[lexical] The soup was [BLANK]. [SEP]", "[delete] [BLANK] dull. [SEP]"]
    for row, prompt in zip((2, 3), prompts, strict=True):
        ids = writer.tokenizer(f"{text} <|perturb|> {prompt}", return_tensors="pt")
        written = writer.tokenizer.decode(plain.generate(**ids, max_new_tokens=13)[0, ids.input_ids.shape[1] :])
        assert fills[row] == written.partition("[ANSWER]")[0].replace("[EMPTY]", "").strip()


def test_an_empty_fill_deletes_a_word_and_leaves_a_gap_alone():
    fills = [((4, 8), ""), ((4, 4), ""), ((4, 4), "hot"), ((9, 13), "")]
    edited = [polyjuice.Blank(*span).filled("The soup cold.", fill) for span, fill in fills]
    assert edited == ["The cold.", "The soup cold.", "The hot soup cold.", "The soup."]


def test_a_stand_in_cannot_pass_for_polyjuice(trained):
    with pytest.raises(UserError, match="holds a stand-in"):
        explain("good", sentiment, "polyjuice", polyjuice=trained(catalog.STAND_IN))
