"""The frequent runs and their evidence. When a large corpus grows a little, only its new sentences are searched.

Upper bounds on the runs' uses are carried over, as in the mergeable summaries of Agarwal et al. (2012). They tell which
runs may be frequent. The pass for the evidence counts those exactly, so the result is that of a fresh run.
"""

from collections import Counter, defaultdict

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


def frequent_runs(job: Job, sentences: DataFrame) -> DataFrame:
    """As `by_side` gives them."""
    scoring, size = job.settings.scoring, sum(side_sizes(job).values())
    carryover = Carryover(job, "counts", digest(REVISION, scoring.min_count, scoring.max_runs))
    # Rows that a user has added may be alike, and then could not be told from those that were counted.
    is_carried = size >= CARRIED_FROM and (state := job.tables.state("sentences")) and state.edited_version is None
    found = _updated(job, carryover, sentences, size) if is_carried and carryover.parts else None
    if found:
        runs, needed = found
    else:
        least = [min(own, scoring.min_count) if is_carried else scoring.min_count for own in LEAST_NOTED]
        counted = counted_runs(sentences, least, SLACK * scoring.max_runs, job.tables)
        needed = _needed(scoring, counted)
        runs = by_side(counted.rows.where(F.col("count") >= of_length(needed)), sentences)
        if is_carried:
            _keep(carryover, counted, carryover.write(sentences.select(_key())), needed)
    if raised := [f"{own:,} at length {at}" for at, own in enumerate(needed, 1) if own > scoring.min_count]:
        log.info("  scoring.max_runs is reached, so the uses that a run needs are %s.", ", ".join(raised))
    return runs.where(is_frequent(scoring, uses(), users()))


def _updated(job: Job, carryover: Carryover, sentences: DataFrame, size: int) -> tuple[DataFrame, list[int]] | None:
    """The runs, and the uses that each length needs. None where the bounds cannot settle them."""
    scoring, saved, scan = job.settings.scoring, job.tables.saved, job.tables.scan
    covered = scan(carryover.parts["covered"], "key bigint").hint("shuffle_hash")
    # In two steps, so that no text is shuffled.
    keys = saved(sentences.select(_key()).join(covered, "key", "anti"))
    if keys.count() > MOST_ADDED * size:
        return None
    added = saved(sentences.select("text", _key()).join(keys, "key", "semi"))
    before = Counted(scan(carryover.parts["bounds"], COUNTED), carryover.notes["floors"])
    bounds = _merged(before, counted_runs(added, LEAST_NOTED, SLACK * scoring.max_runs, job.tables))
    # One use fewer than before, to see that as many as before are still needed.
    least = [max(own - 1, scoring.min_count) for own in carryover.notes["needed"]]
    if any(floor > own for floor, own in zip(bounds.floors, least, strict=True)):
        return None
    bounds = bounds._replace(rows=saved(bounds.rows))
    candidates = bounds.rows.where(F.col("count") >= of_length(least)).select("expression", "length")
    runs = saved(by_side(candidates, sentences).join(candidates, "expression", "inner").withColumn("count", uses()))
    needed = _needed(scoring, Counted(runs, least))
    # Where the corpus has shrunk, there may be room for rarer runs than were counted.
    if any(
        own == floor > shorter for own, floor, shorter in zip(needed, least, [scoring.min_count, *needed], strict=False)
    ):
        return None
    _keep(carryover, bounds, [*carryover.parts["covered"], *carryover.write(keys)], needed)
    return runs.where(F.col("count") >= of_length(needed)).drop("length", "count"), needed


def _key() -> Column:
    return F.xxhash64("sentence_id", "text").alias("key")


def _merged(first: Counted, second: Counted) -> Counted:
    """Where a run has no row, it has at most one use fewer than the floor."""
    floors = [one + other - 1 for one, other in zip(first.floors, second.floors, strict=True)]
    excesses = (own.rows.withColumn("count", F.col("count") - of_length(own.floors) + 1) for own in (first, second))
    rows = DataFrame.union(*excesses).groupBy("expression", "length").agg(F.sum("count").alias("count"))
    return Counted(rows.withColumn("count", F.col("count") + of_length(floors) - 1), floors)


def _needed(scoring: Scoring, counted: Counted) -> list[int]:
    """For each length, the fewest uses that leave at most `max_runs`. No run needs fewer than a shorter one."""
    runs = defaultdict[int, Counter[int]](Counter)
    for length, count, number in counted.rows.groupBy("length", "count").agg(F.count("*")).collect():
        runs[length][count] = number
    needed = [scoring.min_count]
    for length, floor in enumerate(counted.floors, 1):
        needed.append(max(floor, needed[-1]))
        room = scoring.max_runs
        for count, number in sorted(runs[length].items(), reverse=True):
            if (room := room - number) < 0:
                needed[-1] = max(needed[-1], count + 1)
                break
    return needed[1:]


def _keep(carryover: Carryover, bounds: Counted, covered: list[Location], needed: list[int]) -> None:
    carryover.keep({"bounds": carryover.write(bounds.rows), "covered": covered}, floors=bounds.floors, needed=needed)
