import pytest
import torch
from transformers import AutoConfig, AutoModel

from isogloss.models.device import Hardware, has_native_bf16
from isogloss.models.encoder import FrozenEncoder, PaddedEncoder
from isogloss.models.packed import PackedEncoder, has_packed_kernels
from support import CPU_FP32

SIZES = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
SEQUENCES = [[7], [3, 9, 4], [5, 0, 8], list(range(2, 42)), [6, 6, 0, 0, 2]]
TOKENS = sum(map(len, SEQUENCES))


def tiny(kind):
    torch.manual_seed(0)
    # Large weights, so that attention is far from uniform and a mistake in it shows.
    return AutoModel.from_config(AutoConfig.for_model(kind, **SIZES, initializer_range=0.2, pad_token_id=0)).eval()


def one_at_a_time(model):
    """Given embeddings, RoBERTa numbers every place, as it would if no word had been occluded."""
    with torch.no_grad():
        embedded = (model.get_input_embeddings()(torch.tensor([ids])) for ids in SEQUENCES)
        inputs = ({"input_ids": torch.tensor([ids])} for ids in SEQUENCES)
        if "roberta" in model.config.model_type:
            inputs = ({"inputs_embeds": own} for own in embedded)
        return torch.cat([model(**own).last_hidden_state[0] for own in inputs])


@pytest.mark.parametrize(
    ("kind", "packs"), [("bert", True), ("distilbert", True), ("roberta", False), ("xlm-roberta", False)]
)
@pytest.mark.parametrize("wanted", [range(TOKENS), [TOKENS - 1, 2, 2, 20]])
@torch.inference_mode()
def test_states_equal_those_of_transformers_on_each_sequence_alone(kind, packs, wanted):
    expected = one_at_a_time(tiny(kind))[list(wanted)]
    chosen = FrozenEncoder(tiny(kind), CPU_FP32, pad_id=0).states
    assert isinstance(chosen, PackedEncoder) == (packs and has_packed_kernels(CPU_FP32))
    for states in (chosen, PaddedEncoder(tiny(kind), CPU_FP32, pad_id=0)):
        torch.testing.assert_close(states(SEQUENCES, wanted), expected, atol=1e-4, rtol=0)


@pytest.mark.skipif(not has_native_bf16(CPU_FP32.device), reason="this CPU has no bf16")
@torch.inference_mode()
def test_bf16_states_are_close_to_those_in_fp32():
    states = FrozenEncoder(tiny("bert"), Hardware(CPU_FP32.device, torch.bfloat16), pad_id=0).states
    assert torch.cosine_similarity(states(SEQUENCES, range(TOKENS)).float(), one_at_a_time(tiny("bert"))).min() > 0.999


def test_batches_shrink_until_they_fit_in_memory():
    encoder = FrozenEncoder(tiny("bert"), CPU_FP32, pad_id=0, batch_tokens=1000)

    def within(limit):
        def work(batch):
            if sum(len(SEQUENCES[i]) for i in batch) > limit:
                raise torch.OutOfMemoryError
            return torch.tensor([len(SEQUENCES[i]) for i in batch])

        return work

    order, lengths = encoder.in_batches(SEQUENCES, within(40))
    assert dict(zip(order, lengths.tolist(), strict=True)) == {0: 1, 1: 3, 2: 3, 3: 40, 4: 5}
    with pytest.raises(torch.OutOfMemoryError):
        encoder.in_batches(SEQUENCES, within(39))
