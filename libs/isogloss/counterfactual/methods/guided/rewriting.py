"""The search for an edit that changes what an English text says."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from isogloss.counterfactual.black_box.queries import BlackBox, OutOfBudget
from isogloss.counterfactual.methods.guided import moves as grammar
from isogloss.counterfactual.methods.guided.beam import ENOUGH, Beam, Moves
from isogloss.counterfactual.methods.guided.cues import Word, confirmed, content_words, weighed
from isogloss.counterfactual.methods.guided.opposites import Opposites
from isogloss.counterfactual.methods.guided.scales import BLAME, PLAIN_VERDICTS, PRAISE
from isogloss.counterfactual.methods.guided.sentence import Change, Sentence, Span, changed
from isogloss.counterfactual.methods.guided.wording import Wording
from isogloss.counterfactual.resources.fluency import LanguageModel
from isogloss.counterfactual.text import SEPARATOR, Text, word_spans
from isogloss.phrases.parser import Parser

# Margins are log odds. This one is a probability of 0.9998.
HIGHEST_TARGET = 8.5
# Between praise and blame, the least difference that shows a black box to care for them.
LEAST_CONTRAST = 1.5
# For any other black box: from 0.6 to 0.9, as sure as it was of the old label.
PLAIN_TARGETS = (0.4, 2.2)
SHORT_WORDS = 45
LONGEST_SENTENCE = 70
MAX_SENTENCES = 30
OCCLUDED_SENTENCES = 3
SUBSTITUTED_WORDS = 5
# Below this share of the target, a flip is likelier an accident than a change of meaning.
FEEBLE = 0.55
# The same, where the edit turns the cues.
FEEBLE_IF_TURNED = 0.35
FINALISTS = 5
CLOSE_COST = 0.7
# On each side of the changes, for the language model.
CONTEXT_WORDS = 6
# A nat that the language model loses, in the beam's unit.
DISFLUENCY = 0.12
# A long text is tried whole once no more than this share of its verdicts is left.
LEFTOVER_SHARE = 0.35
# As a share of its words. Past this, a fair flip will do.
MOST_EDITS = 0.13


class Aim(NamedTuple):
    # 1 where the old label stands for praise, -1 for blame, and 0 for neither.
    side: int
    target: float


@dataclass(frozen=True)
class Rewriter:
    parser: Parser
    opposites: Opposites
    wording: Wording
    fluency: LanguageModel

    def __call__(self, text: Text, box: BlackBox) -> Iterator[str]:
        aim, spans = _aim(text, box), [part for span in text.sentences() for part in _parts(text, span)]
        if not spans:
            return
        if len(text.words) > SHORT_WORDS and len(spans) > 1 and aim.side:
            yield from self._by_sentence(text, spans, box, aim)
        else:
            beam = self._searched(text, _weightiest(text, spans, box), (0, len(text.original)), box, aim, 10)
            flips = [own for own in beam.ranked(FINALISTS) if beam.margins[own] > 0]
            yield from map(beam.spelled, flips[:1])
            box.clock.check()
            fluent = self._most_fluent(beam, flips[:FINALISTS])
            others = [own for own in flips[: 10 * (box.wanted - 1)] if own not in fluent]
            yield from map(beam.spelled, [*fluent, *others][::-1])

    def _searched(self, text: Text, spans: Sequence[Span], shown: Span, box: BlackBox, aim: Aim, width: int) -> Beam:
        box.check()
        sentences = [Sentence(text, span, self.parser) for span in spans]
        words = [content_words(sentence, self.opposites) for sentence in sentences]
        judging = [confirmed(own, aim.side, box, 0.8 * aim.target) if aim.side else [] for own in words]
        cues = [cue for pair in zip(sentences, judging, strict=True) for cue in weighed(*pair, aim.side)]
        clauses = [span for sentence in sentences for span in sentence.clauses()] if aim.side else []
        beam = Beam(text, shown, cues, clauses * (len(clauses) > 1), box, aim.target)
        with suppress(OutOfBudget):
            for sentence, own in zip(sentences, judging, strict=True):
                starts = {cue.span[0] for cue in cues if cue.weight > 0}
                beam.add(self.wording.opposites(sentence, [word for word in own if word.node.start in starts]))
                beam.add(grammar.negations_added(sentence, aim.side))
                for kind in (grammar.turned_phrases, grammar.negations_removed, grammar.omissions):
                    beam.add(kind(sentence))
            beam.plan(width)
            if not beam.is_satisfied or box.wanted > 1:
                for sentence, own in zip(sentences, words, strict=True):
                    beam.add(self._second_resort(sentence, own, beam, box, aim))
                for _ in range(width // 2):
                    if not beam.step(width) or beam.is_satisfied:
                        break
            beam.step(width // 2)
            best = beam.ranked()[0]
            least = FEEBLE_IF_TURNED if beam.prior(best) < 0 else FEEBLE
            if aim.side and shown == (0, len(text.original)) and beam.margins[best] < least * aim.target:
                beam.add(self.wording.last_words(sentences[-1], -aim.side))
                beam.step(width // 2)
                beam.step(width // 2)
        return beam

    def _second_resort(
        self, sentence: Sentence, words: list[Word], beam: Beam, box: BlackBox, aim: Aim
    ) -> Iterator[grammar.Move]:
        """Moves at the words that the black box leans on, which are found by occlusion."""
        best = beam.ranked()[0]
        spans = beam.leftovers(best) or [beam.span]
        left = {
            word.node: (word, span)
            for word in words
            for span in spans
            if span[0] <= word.node.start < span[1] and (not aim.side or word.kind == "adjective" or word.valence)
            if not any(move.reach[0] <= word.node.start < move.reach[1] for move in best)
        }
        if len(places := list(left.values())) > SUBSTITUTED_WORDS:
            occluded = [beam.spelled(best | {grammar.replacement(own.node.span, "", 0)}, span) for own, span in places]
            places = [places[at] for at in grammar.likeliest(box.flip_margins(occluded), SUBSTITUTED_WORDS)]
        leaned_on = [word for word, _ in places]
        if aim.side:
            neutral = [word for word in leaned_on if not (word.is_listed or word.negator)]
            yield from self.wording.opposites(sentence, neutral, -aim.side)
            yield from self.wording.verdicts(sentence, -aim.side, spans)
        else:
            yield from self.wording.opposites(sentence, [word for word in leaned_on if word.is_listed])
            yield from self.wording.substitutes(sentence, leaned_on)

    def _most_fluent(self, beam: Beam, finalists: list[Moves]) -> list[Moves]:
        """Those that cost about as little as the first, with the best first."""
        finalists = [own for own in finalists if beam.cost(own) < beam.cost(finalists[0]) + CLOSE_COST]
        if len(finalists) < 2:
            return finalists
        changes = [change for own in finalists for move in own for change in move.changes]
        spaces = [beam.span[0], *(end for _, end in beam.text.spans if beam.span[0] < end < beam.span[1]), beam.span[1]]
        first = [at for at in spaces if at <= min((own.start for own in changes), default=0)][-CONTEXT_WORDS:] or spaces
        last = [at for at in spaces if at >= max((own.end for own in changes), default=0)][:CONTEXT_WORDS]
        totals, lengths = self.fluency.total_losses(
            [beam.spelled(own, (first[0], last[-1])).strip() for own in finalists]
        )
        surprise = totals - lengths * totals.sum() / lengths.sum()
        costs = np.array(list(map(beam.cost, finalists))) + DISFLUENCY * surprise
        return [finalists[at] for at in np.argsort(costs, kind="stable")]

    def _by_sentence(self, text: Text, spans: list[Span], box: BlackBox, aim: Aim) -> Iterator[str]:
        """Turn each sentence that speaks for the old label on its own, until together they turn the text."""
        margins = box.flip_margins([text.original[start:end] for start, end in spans])
        weights = np.array([self._listed_weight(text, span, aim.side) for span in spans])
        # A sentence of plot may look grim to the black box. A reader goes by the verdicts, and by both ends.
        urgency = weights.clip(0) - margins / aim.target + 0.5 * np.isin(np.arange(len(spans)), [0, len(spans) - 1])
        order = [at for at in np.argsort(-urgency, kind="stable") if margins[at] < 0]
        changes: list[Change] = []
        edits, best = 0, 0.0
        for done, at in enumerate(order[:MAX_SENTENCES], 1):
            beam = self._searched(text, [spans[at]], spans[at], box, aim, 5)
            ranked = beam.ranked()
            chosen = (self._most_fluent(beam, [own for own in ranked if beam.margins[own] > 0][:3]) or ranked)[0]
            changes += [change for move in chosen for change in move.changes]
            edits += beam.edits(chosen)
            left = weights[order[done:]].clip(0).sum()
            is_late = done == len(order[:MAX_SENTENCES]) or box.clock.left < box.clock.spent
            if left <= LEFTOVER_SHARE * weights[order].clip(0).sum() or is_late or edits > MOST_EDITS * len(text.words):
                (margin,) = box.flip_margins([whole := changed(text, changes)])
                if margin > best:
                    best = margin
                    yield whole
                is_done = best >= ENOUGH * aim.target and not left
                if is_done or (best > FEEBLE * aim.target and edits > MOST_EDITS * len(text.words)):
                    return
        # What could not be turned has to go.
        for count in range(0 if best else len(order)):
            gone = [spans[at] for at in order[::-1][:count] if text.original[slice(*spans[at])] in text.without_markup]
            kept = [own for own in changes if not any(start <= own.start <= end for start, end in gone)]
            if box.flip_margins([whole := changed(text, [*kept, *(Change(a, b, "") for a, b in gone)])])[0] > 0:
                yield whole
                return

    def _listed_weight(self, text: Text, span: Span, side: int) -> float:
        """How much a sentence praises or blames, by a look at its words alone."""
        part = text.without_markup[slice(*span)].lower()
        return sum(side * self.opposites.sign(part[start:end]) for start, end in word_spans(part))


def _aim(text: Text, box: BlackBox) -> Aim:
    own, praise, blame = box.flip_margins([text.original, PRAISE, BLAME])
    are_told_apart = min(praise, blame) < 0 < max(praise, blame) and abs(praise - blame) > LEAST_CONTRAST
    if are_told_apart and not SEPARATOR.search(text.original):
        side = 1 if praise < blame else -1
        (plain,) = box.flip_margins([PLAIN_VERDICTS[-side]])
        return Aim(side, float(np.clip(0.95 * plain, PLAIN_TARGETS[0], HIGHEST_TARGET)))
    return Aim(0, float(np.clip(-own, *PLAIN_TARGETS)))


def _parts(text: Text, span: Span) -> list[Span]:
    """Text with no full stops is cut every so many words."""
    starts = [span[0] + start for start, _ in word_spans(text.without_markup[slice(*span)])]
    cuts = [span[0], *starts[LONGEST_SENTENCE::LONGEST_SENTENCE], span[1]]
    return [(start, start + len(text.without_markup[start:end].rstrip())) for start, end in pairwise(cuts)]


def _weightiest(text: Text, spans: list[Span], box: BlackBox) -> list[Span]:
    """Of many sentences, those whose removal gives the highest margin."""
    if len(spans) <= OCCLUDED_SENTENCES or len(text.words) <= SHORT_WORDS:
        return spans
    margins = box.flip_margins(spans, lambda span: changed(text, [Change(span[0], span[1], "")]))
    return sorted(spans[at] for at in grammar.likeliest(margins, OCCLUDED_SENTENCES))
