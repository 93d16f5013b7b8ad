"""The frequent runs and their evidence. When a large corpus grows a little, only its new sentences are searched.

Upper bounds on the runs' uses are carried over, and tell which runs may be frequent. The pass for the evidence counts
those exactly, so the result is that of a fresh run.
"""

from collections import Counter, defaultdict
from itertools import accumulate
from typing import NamedTuple

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import Scoring
from isogloss.pipeline.counting.apriori import COUNTED, Counted, counted_runs, of_length
from isogloss.pipeline.counting.evidence import by_side, is_frequent, users, uses
from isogloss.pipeline.counting.runs import LONGEST_COUNTED
from isogloss.pipeline.spark.carryover import Carryover
from isogloss.pipeline.stage import Job, side_sizes
from isogloss.progress import log
from isogloss.workspace.stamps import digest
from isogloss.workspace.storage import Location

# Raise this when new code cuts tokens differently.
REVISION = 1
# In sentences. A smaller corpus is counted anew as quickly.
CARRIED_FROM = 300_000
# With a larger share of new sentences, too.
MOST_ADDED = 0.25
# So many times `scoring.max_runs` are counted. The rarer ones are the slack that later additions use up.
SLACK = 2
# Longer runs that occur once are too many to note.
LEAST_NOTED = (1, *[2] * (LONGEST_COUNTED - 1))


class Frequent(NamedTuple):
    runs: DataFrame
    # For each length, the uses that a run needs.
    needed: list[int]


def frequent_runs(job: Job, sentences: DataFrame) -> DataFrame:
    """As `by_side` gives them."""
    scoring, size = job.settings.scoring, sum(side_sizes(job).values())
    carryover = Carryover(job, "counts", digest(REVISION, scoring.min_count, scoring.max_runs))
    # Rows that a user has added may be alike, and then could not be told from those that were counted.
    is_carried = size >= CARRIED_FROM and (state := job.tables.state("sentences")) and state.edited_version is None
    if not is_carried:
        carryover.clear()
    found = _updated(job, carryover, sentences, size) if is_carried and carryover.parts else None
    runs, needed = found or _afresh(job, carryover if is_carried else None, sentences)
    if raised := [f"{own:,} at length {at}" for at, own in enumerate(needed, 1) if own > scoring.min_count]:
        log.info("  scoring.max_runs is reached, so the uses that a run needs are %s.", ", ".join(raised))
    return runs.where(is_frequent(scoring, uses(), users()))


def _afresh(job: Job, carryover: Carryover | None, sentences: DataFrame) -> Frequent:
    scoring, most, needed = job.settings.scoring, job.settings.scoring.max_runs, None
    least = [min(own, scoring.min_count) if carryover else scoring.min_count for own in LEAST_NOTED]
    # More than once only where most runs tie, or begin or end with a mark.
    while not needed:
        counted = counted_runs(sentences, least, most := SLACK * most, job.tables)
        needed = _needed(scoring, counted)
    if carryover:
        _keep(carryover, counted, carryover.write(sentences.select(_key())), needed)
    return Frequent(by_side(counted.rows.where(F.col("count") >= of_length(needed)), sentences), needed)


def _updated(job: Job, carryover: Carryover, sentences: DataFrame, size: int) -> Frequent | None:
    """None where the bounds cannot settle them."""
    scoring, saved, scan = job.settings.scoring, job.tables.saved, job.tables.scan
    covered = carryover.parts["covered"]
    # In two steps, so that no text is shuffled.
    keys = saved(sentences.select(_key()).join(scan(covered, "key bigint").hint("shuffle_hash"), "key", "anti"))
    if (added := keys.count()) > MOST_ADDED * size:
        return None
    bounds = Counted(scan(carryover.parts["bounds"], COUNTED), carryover.notes["floors"])
    if added:
        texts = saved(sentences.select("text", _key()).join(keys, "key", "semi"))
        bounds = _merged(job, bounds, counted_runs(texts, LEAST_NOTED, SLACK * scoring.max_runs, job.tables))
    # One use fewer than before, to see that as many as before are still needed.
    least = [max(own - 1, scoring.min_count) for own in carryover.notes["needed"]]
    if any(floor > own for floor, own in zip(bounds.floors, least, strict=True)):
        return None
    candidates = bounds.rows.where(F.col("count") >= of_length(least)).select("expression", "length")
    runs = saved(by_side(candidates, sentences).join(candidates, "expression", "inner").withColumn("count", uses()))
    if not (needed := _needed(scoring, Counted(runs, least))):
        return None
    _keep(carryover, bounds, covered + carryover.write(keys) if added else covered, needed)
    return Frequent(runs.where(F.col("count") >= of_length(needed)).drop("length", "count"), needed)


def _key() -> Column:
    return F.xxhash64("sentence_id", "text").alias("key")


def _merged(job: Job, first: Counted, second: Counted) -> Counted:
    """Where a run has no row, it has at most one use fewer than the floor."""
    floors = [one + other - 1 for one, other in zip(first.floors, second.floors, strict=True)]
    excesses = (own.rows.withColumn("count", F.col("count") - of_length(own.floors) + 1) for own in (first, second))
    rows = DataFrame.union(*excesses).groupBy("expression", "length").agg(F.sum("count").alias("count"))
    return Counted(job.tables.saved(rows.withColumn("count", F.col("count") + of_length(floors) - 1)), floors)


def _needed(scoring: Scoring, counted: Counted) -> list[int] | None:
    """For each length, the fewest uses that leave at most `max_runs`. No run needs fewer than a shorter one.

    None if there may be room for rarer runs than were counted.
    """
    runs = defaultdict[int, Counter[int]](Counter)
    for length, count, number in counted.rows.groupBy("length", "count").agg(F.count("*")).collect():
        runs[length][count] = number
    needed = [scoring.min_count]
    for length, floor in enumerate(counted.floors, 1):
        counts = sorted(runs[length], reverse=True)
        totals = zip(counts, accumulate(runs[length][count] for count in counts), strict=True)
        too_few = next((count for count, total in totals if total > scoring.max_runs), 0)
        needed.append(max(needed[-1], too_few + 1))
        if needed[-1] < floor:
            return None
    return needed[1:]


def _keep(carryover: Carryover, bounds: Counted, covered: list[Location], needed: list[int]) -> None:
    carryover.keep({"bounds": carryover.write(bounds.rows), "covered": covered}, floors=bounds.floors, needed=needed)
