"""Marks the phrases of a draft that give a side away. The table proposes, and the classifier confirms in context."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from isogloss.attribution.contexts import Context
from isogloss.attribution.soc import occlusion
from isogloss.corpus.cleaning import LINK
from isogloss.errors import UserError
from isogloss.findings.kinds import is_in_dictionary
from isogloss.findings.ranking import log_odds_in_a_logit
from isogloss.models.classifier import SentenceClassifier
from isogloss.models.device import Hardware
from isogloss.models.inference import Predictor
from isogloss.progress import log
from isogloss.report.checking.lexicon import COLUMNS, LARGEST_Q_VALUE, Lexicon
from isogloss.report.checking.marks import Checked, Mark, refuse_unfit
from isogloss.report.checking.passages import Suspect, passages, sentences
from isogloss.report.checking.rewriting import Rewriter, Searches, rewritten
from isogloss.study import Study
from isogloss.words import strip_stopwords, tokens_of
from isogloss.workspace.storage import local_folder, stamp_of

# What a phrase must weigh in its sentence, in log odds. One that the table lacks has only that to speak for it.
CONFIRMED, CONFIRMED_IF_UNLISTED = 0.75, 3.0
# From this typicality, it is enough that the sentence does not speak against it.
BEYOND_DOUBT = 2.5
# A replacement weighs less than this, either way.
NEUTRAL = 1.25
# Code, addresses and identifiers, which a replacement would break.
_NO_PROSE = re.compile(rf"```.*?```|`[^`\n]+`|{LINK.pattern}|\b\w+_\w+", re.DOTALL | re.IGNORECASE)


def check(workspace: str | Path, text: str) -> Checked:
    """For several drafts, make one `Checker`."""
    refuse_unfit(text)
    return Checker(workspace).check(text)


class Checker:
    def __init__(self, workspace: str | Path | Study) -> None:
        self._study = study = workspace if isinstance(workspace, Study) else Study.at(workspace)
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
        self._lexicon, self._log_odds = Lexicon(table), log_odds_in_a_logit(table)

    def check(self, text: str) -> Checked:
        refuse_unfit(text)
        marks = []
        # A passage that the draft repeats is judged once.
        marks_of = cache(partial(self._marks, Searches()))
        # As long as the draft, so that offsets hold for both. The dot keeps a phrase from spanning what is gone.
        prose = _NO_PROSE.sub(lambda found: "·".ljust(len(found[0])), text.replace("’", "'"))
        for offset, sentence in sentences(prose):
            for first, suspects in passages(sentence, self._suspects(sentence)):
                for mark in marks_of(suspects):
                    start, end = offset + first + mark.start, offset + first + mark.end
                    marks.append(replace(mark, phrase=text[start:end], start=start, end=end))
        return Checked(text, marks, rewritten(text, marks))

    def _suspects(self, sentence: str) -> list[Suspect]:
        found = ((Context(sentence, start, end), row) for start, end, row in self._lexicon.suspects(sentence))
        return [Suspect(context, row, _is_replaceable(context, row)) for context, row in found]

    def _marks(self, searches: Searches, suspects: Sequence[Suspect]) -> list[Mark]:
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

    def _mark(self, suspect: Suspect, score: float, others: list[Context], searches: Searches) -> Mark:
        (sentence, start, end), row, is_replaceable = suspect
        phrase = sentence[start:end]
        side = "target" if (row.typicality if row else score) > 0 else "reference"
        kind, counterpart = (row.kind, row.counterpart) if row else (None, None)
        if counterpart and len(tokens_of(phrase)) < len(tokens_of(row.expression)):
            counterpart = strip_stopwords(counterpart)
        replacement = self._replacement(suspect.context, score, others, searches) if is_replaceable else None
        return Mark(phrase, start, end, side, score, kind, counterpart, replacement)

    def _replacement(self, context: Context, score: float, others: list[Context], searches: Searches) -> str | None:
        sentence, start, end = context
        for word in self._rewriter.synonyms(context, searches) if self._rewriter else []:
            changed, shift = sentence[:start] + word + sentence[end:], len(word) - (end - start)
            moved = [Context(changed, o.start + shift, o.end + shift) if o.start >= end else o for o in others]
            (weighs,) = abs(occlusion(self._predictor, [Context(changed, start, start + len(word))], [moved]))
            if weighs < min(abs(score), NEUTRAL / self._log_odds) and not self._lexicon.is_typical(word):
                return word
        return None

    @cached_property
    def _rewriter(self) -> Rewriter | None:
        settings = self._study.settings()
        sampler = settings.scoring.masked_model or settings.counterfactuals.masked_model
        try:
            return Rewriter(sampler, settings.findings.encoder, self._hardware)
        except UserError as error:
            log.warning("No rewrites are offered. %s", error)
            return None


def _is_replaceable(context: Context, row: Any) -> bool:
    """No word stands for a name, for "this town" with its "this", or for a piece of "mom-and-pop"."""
    sentence, start, end = context
    phrase = sentence[start:end].lower()
    is_name = (row and row.kind == "name") or _looks_like_a_name(context, row)
    is_piece = sentence.endswith("-", 0, start) or sentence.startswith("-", end)
    return not (is_name or is_piece) and strip_stopwords(phrase) == phrase


def _looks_like_a_name(context: Context, row: Any) -> bool:
    sentence, start, end = context
    if not sentence[start].isupper() or sentence.isupper():
        return False
    is_first = not any(map(str.isalnum, sentence[:start]))
    is_unknown = row is None and not is_in_dictionary(sentence[start:end].lower())
    return not is_first or is_unknown or sentence[end:].lstrip()[:2].istitle()


def _priority(suspect: Suspect) -> tuple[bool, int]:
    return suspect.row is None, suspect.context.start - suspect.context.end
