"""Marks the phrases of a draft that give a side away. The table proposes, and the classifier confirms in context."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from isogloss.attribution.soc import occlusion
from isogloss.config.sections import SIDES
from isogloss.counterfactual.resources.masked_words import MaskedWords
from isogloss.errors import UserError
from isogloss.findings.ranking import log_odds_in_a_logit
from isogloss.languages import language_of
from isogloss.languages.language import Language
from isogloss.models.classifier import SentenceClassifier
from isogloss.models.contexts import Context
from isogloss.models.device import Hardware
from isogloss.models.embedding import SpanEncoder
from isogloss.models.inference import Predictor
from isogloss.progress import log
from isogloss.report.checking.lexicon import COLUMNS, LARGEST_Q_VALUE, Lexicon
from isogloss.report.checking.marks import Checked, Mark, Markup, refuse_unfit
from isogloss.report.checking.passages import Suspect, passages, sentences
from isogloss.report.checking.phrasebook import Phrasebook
from isogloss.report.checking.prose import Prose
from isogloss.report.checking.rewriting import Rewriter, Searches, cased, is_piece, looks_like_a_name, rewritten
from isogloss.report.checking.translation import Translator
from isogloss.results import Results
from isogloss.words import tokens_of
from isogloss.workspace.storage import local_folder, stamp_of

# What a phrase must weigh in its sentence, in log odds. One that the table lacks has only that to speak for it.
CONFIRMED, CONFIRMED_IF_UNLISTED = 0.75, 3.0
# From this typicality, it is enough that the sentence does not speak against it.
BEYOND_DOUBT = 2.5
# A replacement weighs less than this, either way.
NEUTRAL = 1.25
# A counterpart is put in whatever its phrase scores, so the score is only shown, and needs few words around it.
SCORED_WINDOW = 15


def check(workspace: str | Path, text: str, to: str | None = None, markup: Markup = "text") -> Checked:
    """For several drafts, make one `Checker`."""
    refuse_unfit(text, markup)
    return Checker(workspace, preload=False).check(text, to, markup)


class Checker:
    def __init__(self, workspace: str | Path | Results, preload: bool = True) -> None:
        """Without `preload`, a model for rewriting is loaded when a draft first needs it."""
        self._study = study = (workspace if isinstance(workspace, Results) else Results.at(workspace)).require_scores()
        table = study.table("expression_scores", COLUMNS)
        if table.empty:
            raise UserError(f"The run in {study.root} found no expressions, so there is nothing to check against.")
        study.require_unchanged("test_predictions")
        folder = study.root / "models" / "classifier" / str(study.origin("test_predictions").model)
        if not stamp_of(folder):
            raise UserError(f"The classifier of {study.root} is missing. `isogloss run` trains it again.")
        # A draft is short, and in fp32 no mark hangs on rounding.
        self._hardware = Hardware(torch.device("cpu"), torch.float32)
        self._predictor = Predictor(SentenceClassifier.load(local_folder(folder)), self._hardware)
        self._language = language_of(study.settings().language)
        self._lexicon, self._log_odds = Lexicon(table, self._language), log_odds_in_a_logit(table)
        self._leans = table.set_index("expression").lean
        self._phrasebook, self._uses = cache(self._read_phrasebook), cache(self._read_uses)
        if preload and self._rewriter and len(study.pairs) and not study.is_stale:
            _ = self._translator, [(self._phrasebook(side), self._uses(side)) for side in SIDES]

    def check(self, text: str, to: str | None = None, markup: Markup = "text") -> Checked:
        """Marks the draft's phrases that give a side away, and offers neutral words.

        With `to`, which is target, reference or a side's name, it marks only what that side would not write, and
        puts the side's counterparts in. `markup` says what is no prose in the draft.
        """
        prose, side = Prose(text, markup), None if to is None else self._study.side_named(to)
        found = self._translated(prose.text, side) if side else self._telling(prose.text, Searches())
        marks, replacements = [], []
        for mark in found:
            start, end = prose.in_draft(mark.start, mark.end)
            line, column = prose.line_and_column(start)
            replacement = mark.replacement if prose.is_unbroken(mark.start, mark.end) else None
            replacements += [(mark.start, mark.end, replacement)] if replacement else []
            placed = replace(mark, phrase=text[start:end], start=start, end=end, line=line, column=column)
            marks.append(replace(placed, replacement=replacement))
        return Checked(text, marks, rewritten(text, prose, replacements, self._language))

    def _telling(self, prose: str, searches: Searches | None) -> Iterator[Mark]:
        """With no `searches`, no neutral word is looked for."""
        # A passage that the draft repeats is judged once.
        marks_of = cache(partial(self._marks, searches))
        for offset, sentence in sentences(prose, self._language.code):
            for first, suspects in passages(sentence, self._suspects(sentence)):
                yield from (_moved(mark, offset + first) for mark in marks_of(suspects))

    def _translated(self, prose: str, to: str) -> list[Mark]:
        (other,) = set(SIDES) - {to}
        found = [
            (offset, Context(sentence, start, end), entry)
            for offset, sentence in sentences(prose, self._language.code)
            for start, end, entry in self._phrasebook(to).found_in(sentence)
        ]
        swaps = [swap[1:] for swap in found]
        fitting = self._translator.fitting(swaps, self._uses(to)) if found else []
        kept = list(compress(found, fitting))
        contexts = [context.narrowed(SCORED_WINDOW) for _, context, _ in kept]
        scores = occlusion(self._predictor, contexts) if kept else np.zeros(0)
        marks = []
        for (offset, context, entry), score in zip(kept, scores, strict=True):
            start, end, theirs = offset + context.start, offset + context.end, entry.counterpart
            kind = "spelling" if entry.kind == "spelling" else "wording"
            fits = kind == "spelling" or self._agrees(context, theirs)
            replacement = cased(theirs, context) if fits else None
            marks.append(Mark(prose[start:end], start, end, other, float(score), kind, theirs, replacement))
        # What has a counterpart that does not fit is a name here, or means something else.
        judged = {at for offset, context, _ in found for at in range(offset + context.start, offset + context.end)}
        rest = (mark for mark in self._telling(prose, None) if mark.side == other and mark.kind not in (None, "name"))
        marks += [mark for mark in rest if judged.isdisjoint(range(mark.start, mark.end))]
        return sorted(marks, key=lambda mark: mark.start)

    def _suspects(self, sentence: str) -> list[Suspect]:
        found = ((Context(sentence, start, end), row) for start, end, row in self._lexicon.suspects(sentence))
        return [Suspect(context, row, _is_replaceable(context, row, self._language)) for context, row in found]

    def _marks(self, searches: Searches | None, suspects: Sequence[Suspect]) -> list[Mark]:
        listed = [suspect for suspect in suspects if suspect.row]
        # The others are hidden, since beside them a phrase adds nothing to a confident prediction.
        others = {one: [other.context for other in listed if one.row and not other.overlaps(one)] for one in suspects}
        scores = occlusion(self._predictor, [one.context for one in suspects], [others[one] for one in suspects])
        chosen: dict[Suspect, float] = {}
        # Of two that overlap, the listed one wins, and then the longer.
        for suspect, score in sorted(zip(suspects, scores.tolist(), strict=True), key=lambda pair: _priority(pair[0])):
            if self._confirms(suspect.row, score) and not any(map(suspect.overlaps, chosen)):
                chosen[suspect] = score
        marks = (self._mark(suspect, score, others[suspect], searches) for suspect, score in chosen.items())
        return sorted(marks, key=lambda mark: mark.start)

    def _confirms(self, row: Any, score: float) -> bool:
        if row is None:
            return abs(score) * self._log_odds >= CONFIRMED_IF_UNLISTED
        # "color" is one side's in every sense, but "state" in "state your name" is nobody's.
        if row.kind == "spelling" and row.q_value < LARGEST_Q_VALUE:
            return True
        needed = 0 if abs(row.typicality) >= BEYOND_DOUBT else CONFIRMED
        return score * np.sign(row.typicality) * self._log_odds > needed

    def _mark(self, suspect: Suspect, score: float, others: list[Context], searches: Searches | None) -> Mark:
        (sentence, start, end), row, is_replaceable = suspect
        phrase = sentence[start:end]
        side = "target" if (row.typicality if row else score) > 0 else "reference"
        kind, counterpart = (row.kind, row.counterpart) if row else (None, None)
        if counterpart and len(tokens_of(phrase)) < len(tokens_of(row.expression)):
            counterpart = self._language.strip_stopwords(counterpart)
        replacement = (
            self._replacement(suspect.context, score, others, searches) if searches and is_replaceable else None
        )
        return Mark(phrase, start, end, side, score, kind, counterpart, replacement)

    def _replacement(self, context: Context, score: float, others: list[Context], searches: Searches) -> str | None:
        sentence, start, end = context
        for word in self._rewriter.synonyms(context, searches) if self._rewriter else []:
            changed, shift = sentence[:start] + word + sentence[end:], len(word) - (end - start)
            moved = [Context(changed, o.start + shift, o.end + shift) if o.start >= end else o for o in others]
            (weighs,) = abs(occlusion(self._predictor, [Context(changed, start, start + len(word))], [moved]))
            is_neutral = weighs < min(abs(score), NEUTRAL / self._log_odds) and not self._lexicon.is_typical(word)
            if is_neutral and self._agrees(context, word.lower()):
                return word
        return None

    def _agrees(self, context: Context, phrase: str) -> bool:
        """A small word before it may have a gender or a case. Where no grammar is known, the corpus must vouch."""
        text, start, _ = context.narrowed(1)
        before = text[:start].lower()
        return not self._language.may_have_to_agree(before.strip()) or before + phrase in self._uses("target")

    def _read_phrasebook(self, to: str) -> Phrasebook:
        if not self._study.has_counts:
            raise UserError(f"{self._study.root} is from before isogloss found pairs. `isogloss run` adds them.")
        if self._study.is_stale:
            raise UserError(f"An erasure in {self._study.root} took what a rewrite needs. `isogloss run` renews it.")
        pairs = self._study.pairs.merge(self._vectors, "left", [f"{side}_expression" for side in SIDES])
        return Phrasebook(pairs, self._leans, to, self._language)

    def _read_uses(self, side: str) -> dict[str, int]:
        counts = self._study.table("expression_counts", ["expression", f"{side}_count"])
        return dict(zip(counts.expression, counts[f"{side}_count"].tolist(), strict=True))

    @cached_property
    def _vectors(self) -> pd.DataFrame:
        return self._study.table_if_any("pair_vectors")

    @cached_property
    def _masked(self) -> MaskedWords:
        return MaskedWords(self._study.settings().findings.masked_model, self._hardware)

    @cached_property
    def _translator(self) -> Translator:
        encoder = SpanEncoder(self._study.settings().findings.masked_model, self._hardware)
        means = self._vectors.target_vector[self._vectors.target_expression.isna()]
        return Translator(encoder, self._masked, next(iter(means), None), self._language)

    @cached_property
    def _rewriter(self) -> Rewriter | None:
        try:
            return Rewriter(self._masked, self._study.settings().findings.encoder, self._hardware, self._language)
        except UserError as error:
            log.warning("No rewrites are offered. %s", error)
            return None


def _moved(mark: Mark, offset: int) -> Mark:
    return replace(mark, start=offset + mark.start, end=offset + mark.end)


def _is_replaceable(context: Context, row: Any, language: Language) -> bool:
    """No word stands for a name, for "this town" with its "this", or for a piece of "mom-and-pop"."""
    sentence, start, end = context
    phrase = sentence[start:end].lower()
    is_unknown = row is None and sentence[start].isupper() and not language.is_in_dictionary(phrase)
    is_name = (row and row.kind == "name") or is_unknown or looks_like_a_name(context, language)
    return not (is_name or is_piece(context)) and language.strip_stopwords(phrase) == phrase


def _priority(suspect: Suspect) -> tuple[bool, int]:
    return suspect.row is None, suspect.context.start - suspect.context.end
