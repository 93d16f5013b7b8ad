"""A phrase in its sentence, as text and as a model's tokens."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from isogloss.words import TOKEN

# A bare GPU box has no libraries for languages.
if TYPE_CHECKING:
    from isogloss.languages.language import Language


class Context(NamedTuple):
    text: str
    # The phrase's characters.
    start: int
    end: int

    def narrowed(self, tokens: int) -> "Context":
        """With at most so many words and marks on each side of the phrase."""
        text, start, end = self
        first = min((token.start() for token in list(TOKEN.finditer(text, 0, start))[-tokens:]), default=start)
        stop = max((token.end() for token in list(TOKEN.finditer(text, end))[:tokens]), default=end)
        return Context(text[first:stop], start - first, end - first)

    def holding(self, phrase: str, language: "Language") -> "Context":
        """With another phrase in its place, and the article made to fit."""
        before = language.joined(self.text[: self.start], phrase)
        return Context(before + self.text[self.end :], len(before) - len(phrase), len(before))


class Occurrence(NamedTuple):
    context: Context
    # Every draw follows from it.
    seed: str
    draws: int


class Encoded(NamedTuple):
    ids: list[int]
    # Each token's characters; special tokens have none.
    offsets: list[tuple[int, int]]

    def covering(self, start: int, end: int) -> list[int]:
        """Positions of the tokens that hold any of these characters."""
        return [i for i, (first, stop) in enumerate(self.offsets) if first < end and stop > start]

    def occluded(self, phrases: Sequence[Context], pad_id: int) -> "Encoded":
        ids = list(self.ids)
        for phrase in phrases:
            for position in self.covering(phrase.start, phrase.end):
                ids[position] = pad_id
        return Encoded(ids, self.offsets)


def encode_around(tokenizer: Any, contexts: Sequence[Context], max_tokens: int) -> list[Encoded]:
    """Tokens of each context. A sentence that is too long is cut around its phrase, not at its end."""
    texts = list(dict.fromkeys(context.text for context in contexts))
    batch = tokenizer(texts, return_offsets_mapping=True, return_special_tokens_mask=True)
    columns = zip(batch["input_ids"], batch["offset_mapping"], batch["special_tokens_mask"], strict=True)
    tokens = dict(zip(texts, columns, strict=True))
    encoded = []
    for context in contexts:
        ids, offsets, special = tokens[context.text]
        whole = Encoded(ids, offsets)
        if len(ids) > max_tokens:
            phrase = whole.covering(context.start, context.end) or [0]
            middle = (phrase[0] + phrase[-1]) / 2
            nearest = sorted(range(len(ids)), key=lambda i: -1 if special[i] else abs(i - middle))
            kept = sorted(nearest[:max_tokens])
            whole = Encoded([ids[i] for i in kept], [offsets[i] for i in kept])
        encoded.append(whole)
    return encoded
