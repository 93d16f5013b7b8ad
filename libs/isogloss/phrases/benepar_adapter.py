"""benepar 0.2.0 on transformers 5. Only objects made here are changed, never a library's classes."""

from typing import Any

from benepar import nkutil, parse_chart, retokenization
from torch import nn


class _Retokenizer(retokenization.Retokenizer):
    """Gives its own tokenizer the one method that benepar calls and transformers 5 lacks."""

    @property
    def tokenizer(self) -> Any:
        return self._tokenizer

    @tokenizer.setter
    def tokenizer(self, tokenizer: Any) -> None:
        probe = tokenizer("a", return_special_tokens_mask=True)
        content = [i for i, special in enumerate(probe["special_tokens_mask"]) if not special]
        prefix, suffix = probe["input_ids"][: content[0]], probe["input_ids"][content[-1] + 1 :]
        tokenizer.build_inputs_with_special_tokens = lambda ids: prefix + ids + suffix
        self._tokenizer = tokenizer


def build_chart_parser(config: dict[str, Any], encoder: Any, tokenizer_folder: str) -> Any:
    """An untrained ChartParser over `encoder`, from the `benepar` section of a model's config."""
    # With use_pretrained off, the constructor skips its own Retokenizer; the three parts follow below.
    hparams = nkutil.HParams(**{"force_root_constituent": True, **config["hparams"], "use_pretrained": False})
    parser = parse_chart.ChartParser(config["tag_vocab"], config["label_vocab"], config["char_vocab"], hparams)
    width = hparams.d_model // 2 if hparams.use_encoder else hparams.d_model
    parser.retokenizer = _Retokenizer(tokenizer_folder, retain_start_stop=True)
    parser.pretrained_model = encoder
    parser.project_pretrained = nn.Linear(encoder.config.hidden_size, width, bias=False)
    return parser
