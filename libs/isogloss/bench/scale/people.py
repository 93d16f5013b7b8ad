"""Generated authors. A country is drawn with no regard to what its author is dealt, so real words lean to neither."""

from typing import NamedTuple

import numpy as np


class Country(NamedTuple):
    share: float
    # 1 for the default target, -1 for the default reference and 0 for neither.
    side: int
    flairs: tuple[str, ...]


COUNTRIES = (
    Country(0.48, 1, ("United States of America", "USA", "Texas", "California")),
    Country(0.24, -1, ("United Kingdom", "England", "Scotland")),
    Country(0.15, -1, ("Canada",)),
    Country(0.09, -1, ("Australia",)),
    Country(0.02, 0, ("Germany",)),
    Country(0.02, 0, ("Planet Earth",)),
)
# Comments by one author are log-normal: half write 7 or fewer, and one in a thousand over 600.
LOG_MEDIAN, LOG_DEVIATION = 1.9, 1.5
# An author writes during at most this share of the corpus's time.
LONGEST_CAREER = 0.2
# Of comments, beside one of each author's: those that are moved to a subreddit which shows the flair.
FLAIR_SHARE = 0.05


class Dealt(NamedTuple):
    """For each comment, in order of time."""

    author: np.ndarray
    # A place in COUNTRIES.
    country: np.ndarray
    shows_flair: np.ndarray
    # The chance that it answers a compatriot on purpose, which is its author's habit.
    insularity: np.ndarray

    @property
    def side(self) -> np.ndarray:
        return np.array([country.side for country in COUNTRIES])[self.country]


def deal(comments: int, rng: np.random.Generator) -> Dealt:
    outputs = np.ceil(rng.lognormal(LOG_MEDIAN, LOG_DEVIATION, comments)).astype(int)
    outputs = outputs[: outputs.cumsum().searchsorted(comments) + 1]
    people = len(outputs)
    author = np.repeat(np.arange(people), outputs)[:comments]
    # Within an author's comments the times are in no order, so the first is a random one.
    shows_flair = (np.diff(author, prepend=-1) > 0) | (rng.random(comments) < FLAIR_SHARE)
    middle, career = rng.random(people), rng.random(people) * LONGEST_CAREER
    order = np.argsort(middle[author] + career[author] * (rng.random(comments) - 0.5))
    country = rng.choice(len(COUNTRIES), people, p=[country.share for country in COUNTRIES])
    author = author[order]
    return Dealt(author, country[author], shows_flair[order], rng.random(people)[author])
