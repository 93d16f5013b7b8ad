"""The settings of `explain` and of the counterfactual benchmark."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field
from pydantic import PositiveInt as Positive

from isogloss.config.section import Encoding, Section


def _with_a_gap(hypothesis: str) -> str:
    if "{}" not in hypothesis:
        raise ValueError("it needs {} where the label goes")
    return hypothesis


class DataSet(Section):
    # Null stands for the generated one.
    path: str | None
    encoding: Encoding | None = None
    text_column: str | None = None
    label_column: str | None = None
    drop: re.Pattern[str] | None = None
    balance: bool = False
    keep_duplicates: bool = False
    texts: Positive | None = None
    black_boxes: list[str] | None = None
    edited_column: str | None = None
    # What the judge is asked, and the words that it is given for each label.
    hypothesis: Annotated[str, AfterValidator(_with_a_gap)] = "This example is {}."
    label_words: dict[str, str] = Field(default_factory=dict)


class Counterfactuals(Section):
    datasets: dict[str, DataSet]
    black_boxes: Annotated[list[str], Field(min_length=1)]
    methods: Annotated[list[str], Field(min_length=1)]
    texts: Annotated[int, Field(ge=1, le=10_000)]
    test_share: Annotated[float, Field(gt=0, le=0.5)]
    max_queries: Annotated[int, Field(ge=3)]
    queries_for: dict[str, Annotated[int, Field(ge=3)]]
    max_seconds: Annotated[float, Field(gt=0)]
    max_training_seconds: Positive
    features: Literal["tfidf", "counts"]
    transformer: str
    wordnet: str | None
    masked_model: str
    encoder: str
    fluency_model: str
    polyjuice: str
    judging_model: str
    judging_encoder: str
    transformer_steps: Positive
    stand_in_steps: Positive
    vae_steps: Positive
    gan_steps: Positive
    count: Annotated[int, Field(ge=1, le=20)] = 1
    label_judge: str | None = "facebook/bart-large-mnli"
    grammar_judge: str | None = "google-t5/t5-base"
    textattack_python: str | None = None
