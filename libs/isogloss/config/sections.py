"""The sections of the settings, and what each key may hold."""

import re
from collections.abc import Iterator
from functools import reduce
from typing import Annotated, Any, Literal, Self

import pycountry
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator
from pydantic import NonNegativeInt as Count
from pydantic import PositiveInt as Positive

from isogloss.config.counterfactuals import Counterfactuals
from isogloss.config.section import Encoding, Section
from isogloss.languages.detection import iso_code
from isogloss.words import BIGRAMS

SIDES = ("target", "reference")
Share = Annotated[float, Field(ge=0, le=1)]
# ISO has given it no code; this is the one in common use.
KOSOVO = "XK"
# As a column's name in the settings, this says that there is no such column.
NO_COLUMN = "none"
# Controls that every Reddit post has, whatever its columns are called.
SUBREDDIT, THREAD, YEAR = "subreddit", "thread", "year"


def is_country(code: str) -> bool:
    return code.upper() == KOSOVO or pycountry.countries.get(alpha_2=code) is not None


def _with_dotted_keys(given: Any) -> Any:
    """`--set` splits a key at its dots, also those of a file's name. A null takes an entry out."""
    if not isinstance(given, dict):
        return {} if given is None else given
    return {key: value for key, value in dict(_joined(given)).items() if value is not None and key.strip(".")}


def _joined(nested: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in nested.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{rest}", inner) for rest, inner in _joined(value))
        else:
            yield key, value


class Input(Section):
    text_column: str | None
    author_column: str | None = None
    id_column: str | None = None
    parent_column: str | None = None
    thread_column: str | None = None
    time_column: str | None = None
    title_column: str | None = None
    selftext_column: str | None = None
    subreddit_column: str | None = None
    flair_column: str | None = None
    css_class_column: str | None = None
    richtext_column: str | None = None
    encoding: Encoding
    encodings: Annotated[dict[str, Encoding], BeforeValidator(_with_dotted_keys)] = Field(default_factory=dict)
    markdown: bool | None = None
    day_first: bool | None
    max_reject_share: Share
    max_drop_share: Share = 0.5


class Side(Section):
    name: str
    values: Annotated[list[str], Field(min_length=1), AfterValidator(sorted)]

    @model_validator(mode="before")
    @classmethod
    def _named_after_values(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("values"), list):
            return {"name": "/".join(map(str, given["values"])), **given}
        return given


def _as_list(given: Any) -> Any:
    return given.split(",") if isinstance(given, str) else given


def _control_names(given: list[str]) -> list[str]:
    names = {name.strip().casefold() for name in given} - {""}
    return [] if names == {NO_COLUMN} else sorted(names)


class Groups(Section):
    by: Literal["flair_country", "flair_pattern", "subreddit", "column"]
    column: str | None
    target: Side
    reference: Side
    subreddits: list[str]
    flair_rules: str | None
    # Null leaves it to the corpus: the subreddit, where the sides share subreddits.
    control: Annotated[list[str], BeforeValidator(_as_list), AfterValidator(_control_names)] | None

    @property
    def control_columns(self) -> list[str]:
        """The controls that are looked for among a file's columns."""
        return [name for name in self.control or [] if name not in (SUBREDDIT, THREAD)]

    @property
    def by_flair(self) -> bool:
        return self.by.startswith("flair")

    @property
    def selection(self) -> list[Any]:
        """What decides which posts are kept. By country, every known country is, whatever the sides."""
        values = [] if self.by == "flair_country" else [self.target.values, self.reference.values]
        return [self.by, self.column, self.subreddits, values]

    def side(self, side: str) -> Side:
        return self.target if side == "target" else self.reference

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.by == "column") != bool(self.column):
            raise ValueError("'by: column' and 'column: NAME' go together")
        if self.subreddits and self.by != "flair_pattern":
            raise ValueError("'subreddits' is only for 'by: flair_pattern'")
        grouped_by = SUBREDDIT if self.by == "subreddit" else (self.column or "").casefold()
        if grouped_by in (self.control or []):
            raise ValueError(f"'{grouped_by}' makes the sides, so with it held fixed nothing is left to compare")
        fold = str if self.by == "flair_pattern" else str.casefold
        if shared := set(map(fold, self.target.values)) & set(map(fold, self.reference.values)):
            raise ValueError(f"'{min(shared)}' is on both sides; keep it on one")
        for value in self.target.values + self.reference.values:
            if self.by == "flair_country" and not is_country(value):
                raise ValueError(f"'{value}' is not an ISO country code such as US or GB")
            if self.by == "flair_pattern":
                try:
                    re.compile(value)
                except re.error as error:
                    raise ValueError(f"'{value}' is not a regular expression ({error})") from None
        return self


class Crawl(Section):
    subreddits: list[str]
    max_threads: Positive
    max_authors: Count
    max_rechecks: Positive | None
    commit_seconds: Count


class Sentences(Section):
    min_words: Positive
    max_words: Positive
    max_per_author: Positive
    max_author_share: Share
    holdout_share: Annotated[float, Field(gt=0, le=0.3)]


class Training(Section):
    epochs: Annotated[float, Field(gt=0)]
    min_steps: Count
    batch_size: Positive
    learning_rate: Annotated[float, Field(gt=0)]
    embedding_rate: Annotated[float, Field(gt=0)] | None
    dropout: bool
    max_tokens: Annotated[int, Field(ge=8, le=512)]


class Filter(Training):
    encoder: str
    layers: Positive | None
    max_sentences: Annotated[int, Field(ge=500)] | None
    alpha: Annotated[float, Field(gt=0.5, lt=1)]
    binary_share: Annotated[float, Field(ge=0, lt=1)]
    neutral_share: Annotated[float, Field(ge=0, lt=1)]
    use_internationality: bool


class Classifier(Training):
    encoder: str | None
    most_hidden: Share
    with_ngrams: bool


class Phrases(Section):
    candidates: Literal["counts", "kept"]
    max_sentences: Positive
    method: Literal["parser", "ngrams", "counts"]
    parser: str
    max_ngram: Positive

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.method, self.candidates) == ("counts", "kept"):
            raise ValueError("'candidates: kept' needs the method parser or ngrams")
        return self


class Scoring(Section):
    mode: Literal["budget", "textbook"]
    min_count: Positive
    min_authors: Positive
    max_runs: Positive
    budget: Annotated[int, Field(ge=2)]
    middle_budget: Annotated[int, Field(ge=2)] | None
    contexts: Positive
    sampler: str | None
    window: Positive
    resample_share: Annotated[float, Field(gt=0, le=1)]

    @property
    def masked_model(self) -> str | None:
        """The sampler, if it is a pretrained model."""
        return None if self.sampler == BIGRAMS else self.sampler


class Findings(Section):
    encoder: str
    masked_model: str
    entailment_model: str | None
    max_sense_words: Count
    max_pair_terms: Count

    @property
    def judge(self) -> str | None:
        """The entailment model, if it has anything to judge."""
        return self.entailment_model if self.max_pair_terms else None

    @property
    def models(self) -> list[str]:
        return list(filter(None, [self.encoder, self.masked_model, self.judge]))


class Runtime(Section):
    device: Literal["auto", "cpu", "cuda", "mps"]
    precision: Literal["auto", "bf16", "fp32"]
    cores: Positive | None
    partitions: Positive | None
    batch_tokens: Positive | None
    training_processes: Positive
    checkpoint_seconds: Count


class Settings(Section):
    seed: Annotated[int, Field(ge=0, lt=2**31)]
    language: Annotated[str, AfterValidator(iso_code)]
    input: Input
    groups: Groups
    crawl: Crawl
    sentences: Sentences
    filter: Filter
    classifier: Classifier
    phrases: Phrases
    scoring: Scoring
    findings: Findings
    counterfactuals: Counterfactuals
    runtime: Runtime
    spark: dict[str, str]

    def get(self, dotted_key: str) -> Any:
        value = reduce(getattr, dotted_key.split("."), self)
        return value.model_dump() if isinstance(value, BaseModel) else value
