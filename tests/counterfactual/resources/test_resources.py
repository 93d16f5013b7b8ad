import pytest
import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

from isogloss.counterfactual.resources.wordnet import open_wordnet, wordnet_folder


def test_wordnets_neighbours_are_inflected_and_scored_as_its_manual_has_it(tools):
    wordnet = open_wordnet(wordnet_folder(tools.settings.wordnet, fetch=True))
    assert {"hated", "adored"} <= set(wordnet.related("loved", "VBD"))
    assert "cats" not in wordnet.related("dogs", "NNS")
    assert wordnet.similarity("dogs", "puppies", "NNS") == pytest.approx(0.897, abs=0.001)


def test_losses_and_embeddings_are_those_of_plain_transformers(tools):
    gpt2, bert = tools.settings.fluency_model, tools.settings.encoder
    texts = ["A longer text, with <|endoftext|> in it, comes first.", "Short."]
    tokenizer = AutoTokenizer.from_pretrained(gpt2, split_special_tokens=True)
    model = AutoModelForCausalLM.from_pretrained(gpt2)
    sequences = [torch.tensor([[tokenizer.eos_token_id, *tokenizer(text)["input_ids"]]]) for text in texts]
    wanted = [model(ids, labels=ids).loss.item() for ids in sequences]
    assert tools.language_model(gpt2).losses(texts) == pytest.approx(wanted, abs=1e-3)
    tokenizer, model = (kind.from_pretrained(bert) for kind in (AutoTokenizer, AutoModel))
    for text, vector in zip(texts, tools.embedder(bert)(texts), strict=True):
        mean = model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0).detach()
        assert float(mean.numpy() @ vector / mean.norm()) > 0.999
