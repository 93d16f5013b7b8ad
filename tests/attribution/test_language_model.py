import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModelForMaskedLM, BertTokenizer

from isogloss.attribution.language_model import TOP_WORDS, Gap, GapFiller
from isogloss.models.hub import SAMPLER_TYPES
from support import CPU_FP32

WORDS = [f"w{number}" for number in range(80)]
TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", ",", *WORDS]
SIZES = {"vocab_size": len(TOKENS), "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}


@pytest.mark.parametrize("kind", SAMPLER_TYPES)
def test_words_are_drawn_as_often_as_the_whole_model_expects_them(kind):
    torch.manual_seed(0)
    model = AutoModelForMaskedLM.from_config(AutoConfig.for_model(kind, **SIZES, initializer_range=0.3)).eval()
    torch.nn.init.normal_(model.get_output_embeddings().bias)
    places = [((2, 9, 4, 30, 4, 3), 4), ((2, 4, 3), 1), ((2, 9, 4, 30, 4, 3), 2)]
    with torch.no_grad():
        logits = [model(input_ids=torch.tensor([ids])).logits[0, at, -len(WORDS) :] for ids, at in places]
    filler = GapFiller(model, BertTokenizer(vocab={token: i for i, token in enumerate(TOKENS)}), CPU_FP32)

    uniform_draws = (np.arange(1000) + 0.5) / 1000
    drawn = np.reshape(
        filler.fill([Gap(*place, draw) for place in places for draw in uniform_draws]), (len(places), -1)
    )
    for words, scores in zip(drawn, logits, strict=True):
        expected = scores.masked_fill(scores < scores.topk(TOP_WORDS).values[-1], -torch.inf).softmax(0)
        assert [(words == word).mean() for word in WORDS] == pytest.approx(expected.tolist(), abs=0.0011)
