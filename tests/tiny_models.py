"""Models with random weights, and no more vocabulary than some texts need."""

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import BertConfig, BertModel, BertTokenizer, GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

from isogloss.counterfactual.methods import polyjuice
from isogloss.counterfactual.text import tokens


def tiny_bert(folder, texts):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted({word for text in texts for word in tokens(text)})]
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return str(folder)


def tiny_gpt2(folder, texts):
    """Polyjuice's marks are single tokens, so that it learns their format in few steps."""
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(texts, special_tokens=["<|endoftext|>"], show_progress=False)
    marks = [polyjuice.PERTURB, polyjuice.BLANK, polyjuice.SEPARATOR, polyjuice.ANSWER, polyjuice.EMPTY]
    pieces.add_tokens([f" {mark}" for mark in (*marks, *(f"[{code}]" for code in polyjuice.CODES))])
    pieces.save(str(folder / "tokenizer.json"))
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"), eos_token="<|endoftext|>")
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"n_embd": 32, "n_layer": 2, "n_head": 2, "initializer_range": 0.15}
    config = GPT2Config(vocab_size=len(tokenizer), bos_token_id=0, eos_token_id=0, **sizes)
    GPT2LMHeadModel(config).save_pretrained(folder)
    return str(folder)
