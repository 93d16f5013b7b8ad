"""The pretrained models and word lists that methods share, each loaded on first use and kept."""

from dataclasses import dataclass
from functools import cache

from isogloss.config.counterfactuals import Counterfactuals
from isogloss.counterfactual.resources.fluency import LanguageModel
from isogloss.counterfactual.resources.judges import GrammarJudge, LabelJudge
from isogloss.counterfactual.resources.masked_words import MaskedWords
from isogloss.languages import ENGLISH
from isogloss.models.device import Hardware
from isogloss.models.embedding import Embedder

_embedder, _language_model, _masked_words = cache(Embedder), cache(LanguageModel), cache(MaskedWords)
_label_judge, _grammar_judge = cache(LabelJudge), cache(GrammarJudge)


@dataclass(frozen=True)
class Tools:
    settings: Counterfactuals
    hardware: Hardware
    seed: int
    language: str = ENGLISH

    def embedder(self, name: str) -> Embedder:
        return _embedder(name, self.hardware)

    def language_model(self, name: str) -> LanguageModel:
        return _language_model(name, self.hardware)

    def label_judge(self, name: str) -> LabelJudge:
        return _label_judge(name, self.hardware)

    def grammar_judge(self, name: str) -> GrammarJudge:
        return _grammar_judge(name, self.hardware)

    def masked_words(self) -> MaskedWords:
        return _masked_words(self.settings.masked_model, self.hardware)
