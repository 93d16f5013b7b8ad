"""Who writes an expression, where and when: counted in all sentences, parsed or not."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES
from isogloss.words import JAVA

# The Dirichlet prior is the two sides' pooled usage, at this share of its size.
PRIOR_WEIGHT = 0.1
# A subreddit or week with more of a side's words than this is where the side writes, and no topic.
LARGEST_TOPIC = 1 / 3
# Weeks start on two different weekdays, so that no event is cut in halves by both.
WEEK_STARTS = (0, 3)
# Shares are summed in this type, so that the order of the rows cannot tip a rank.
EXACT = "decimal(13, 12)"


def _tokens(column: str) -> Column:
    return F.regexp_extract_all(column, F.lit(JAVA.token), 0)


def tokenized(sentences: DataFrame) -> DataFrame:
    return sentences.withColumn("words", _tokens("text"))


def occurrences(expressions: DataFrame, sentences: DataFrame) -> DataFrame:
    """A tokenized sentence once for each time that it holds an expression, with its `position` and `surface`."""
    wanted = expressions.select("expression", _tokens("expression").alias("words")).distinct()
    wanted = wanted.select(
        "expression",
        F.size("words").alias("length"),
        F.array_join("words", " ").alias("key"),
        F.get("words", 0).alias("word"),
    )
    # Only n-grams that begin as a wanted expression of that length does are ever built.
    starts = sentences.select("*", F.posexplode("words").alias("position", "word")).withColumn("word", F.lower("word"))
    starts = starts.join(F.broadcast(wanted.select("word", "length").distinct()), "word", "inner")
    ngrams = starts.withColumn("surface", F.array_join(F.slice("words", F.col("position") + 1, "length"), " "))
    matches = ngrams.withColumn("key", F.lower("surface")).join(F.broadcast(wanted), ["key", "length"], "inner")
    return matches.drop("word", "words", "key", "length")


def first_spans(expressions: DataFrame, sentences: DataFrame) -> DataFrame:
    """Each sentence that holds an expression, with the `start_char` and `end_char` of its first occurrence there."""
    holding = occurrences(expressions, tokenized(sentences)).drop("position", "surface").distinct()
    # An expression is in lower case, so it cannot hold the \E that ends the quotation.
    inner = JAVA.letter_or_mark
    pattern = F.concat(F.lit(rf"(?isu)^(.*?)(?<!{inner})\Q"), "expression", F.lit(rf"\E(?!{inner})"))
    start = F.length(F.get(F.regexp_extract_all("text", pattern, 1), 0))
    return holding.withColumns({"start_char": start, "end_char": start + F.length("expression")}).dropna(
        subset="start_char"
    )


def uses(expressions: DataFrame, sentences: DataFrame) -> DataFrame:
    """Counts for each expression, author, country, subreddit and day."""
    # A sentence's first word has a capital whatever it is.
    is_inside = F.col("position") > 0
    keys = ("expression", "author_id", "side", "country", "subreddit", "day")
    return (
        occurrences(expressions, sentences)
        .groupBy(*keys)
        .agg(
            F.count("*").alias("times"),
            F.count_if(is_inside).alias("inside"),
            F.count_if(is_inside & F.col("surface").rlike(r"\p{Lu}\p{Ll}")).alias("titled"),
            F.count_if(is_inside & F.col("surface").rlike(r"\p{Lu}( \. )?\p{Lu}")).alias("upper"),
        )
    )


def by_side(used: DataFrame, sentences: DataFrame) -> DataFrame:
    """Each side's counts and authors, the share of the target's authors that chance would give, and capitals."""
    figures = ("times", "inside", "titled", "upper")
    people = used.groupBy("expression", "author_id", "side").agg(*(F.sum(name).alias(name) for name in figures))
    people = people.join(_expected_shares(sentences), "author_id", "inner")
    is_on = {side: F.col("side") == side for side in SIDES}
    counts = people.groupBy("expression").agg(
        *(F.sum(F.when(is_on[side], F.col("times")).otherwise(0)).alias(f"{side}_count") for side in SIDES),
        *(F.count_if(is_on[side]).alias(f"{side}_authors") for side in SIDES),
        F.avg(F.col("expected_share").cast(EXACT)).cast("double").alias("expected_share"),
        *(F.try_divide(F.sum(name), F.sum("inside")).alias(f"{name}_share") for name in ("titled", "upper")),
    )
    sizes = dict(map(tuple, sentences.groupBy("side").agg(F.sum(F.size("words"))).collect()))
    return counts.withColumn("log_odds_z", _log_odds_z(sizes["target"], sizes["reference"]))


def _expected_shares(sentences: DataFrame) -> DataFrame:
    """The target's share of the authors who write about as much. One who writes more uses more of everything."""
    people = sentences.groupBy("author_id", "side").agg(F.floor(F.log2(F.sum(F.size("words")))).alias("band"))
    bands = people.groupBy("band").agg((F.count_if(F.col("side") == "target") / F.count("*")).alias("expected_share"))
    return people.join(F.broadcast(bands), "band", "inner").select("author_id", "expected_share")


def _log_odds_z(target_size: int, reference_size: int) -> Column:
    """Monroe, Colaresi and Quinn (2008), with an informative prior."""
    prior = PRIOR_WEIGHT * (F.col("target_count") + F.col("reference_count"))
    prior_size = PRIOR_WEIGHT * (target_size + reference_size)
    target, reference = F.col("target_count") + prior, F.col("reference_count") + prior
    target_odds = target / (target_size + prior_size - target)
    reference_odds = reference / (reference_size + prior_size - reference)
    return F.log(target_odds / reference_odds) / F.sqrt(1 / target + 1 / reference)


def by_country(used: DataFrame, sentences: DataFrame) -> DataFrame:
    sizes = sentences.groupBy("country").agg(F.sum(F.size("words")).alias("size"))
    counts = used.groupBy("expression", "country", "side").agg(
        F.sum("times").alias("occurrences"), F.count_distinct("author_id").alias("authors")
    )
    counts = counts.join(F.broadcast(sizes), "country", "inner")
    return counts.withColumn("per_million", 1e6 * F.col("occurrences") / F.col("size"))


def busiest_places(used: DataFrame, sentences: DataFrame) -> DataFrame:
    """The subreddit or week with the most of each expression's authors, and its largest share of a side's words."""
    sides = sentences.select("side", "subreddit", "day", F.size("words").alias("size"))
    totals = sides.groupBy("side").agg(F.sum("size").alias("total"))
    shares = _at_places(sides).groupBy("place", "side").agg(F.sum("size").alias("size")).join(totals, "side", "inner")
    shares = shares.groupBy("place").agg(F.max(F.col("size") / F.col("total")).alias("place_share"))
    # An author has one vote, split over their uses. Whoever writes much has used a common word everywhere.
    vote = F.col("times") / F.sum("times").over(Window.partitionBy("expression", "author_id"))
    votes = _at_places(used.withColumn("vote", vote.cast(EXACT)))
    counts = votes.groupBy("expression", "place").agg(F.sum("vote").cast("double").alias("place_authors"))
    counts = counts.join(shares.where(F.col("place_share") <= LARGEST_TOPIC), "place", "inner")
    order = Window.partitionBy("expression").orderBy(F.desc("place_authors"), "place_share", "place")
    return counts.withColumn("order", F.row_number().over(order)).where("order = 1").drop("order")


def _at_places(rows: DataFrame) -> DataFrame:
    weeks = (F.date_sub("day", F.pmod(F.weekday("day") - start, F.lit(7))) for start in WEEK_STARTS)
    places = [F.concat(F.lit("r/"), F.lower("subreddit")), *(F.concat(F.lit("week of "), week) for week in weeks)]
    return rows.withColumn("place", F.explode(F.array_compact(F.array(*places))))


def vocabulary(sentences: DataFrame, min_count: int, most: int) -> DataFrame:
    """The commonest words, as expressions."""
    words = sentences.select(F.explode("words").alias("word")).where(F.col("word").rlike(r"^\p{L}{2,30}$"))
    counted = words.groupBy(F.lower("word").alias("expression")).count().where(F.col("count") >= min_count)
    return counted.orderBy(F.desc("count"), "expression").limit(most).select("expression")


def frequent_sequences(sentences: DataFrame, min_count: int, longest: int) -> int:
    """How many different runs of words and marks occur that often. The authors' sides play no part in it."""
    starts = sentences.select(F.transform("words", lambda word: F.xxhash64(F.lower(word))).alias("words"))
    starts = starts.select("words", F.posexplode("words").alias("position", "word"))
    lengths = F.sequence(F.lit(1), F.least(F.lit(longest), F.size("words") - F.col("position")))
    runs = F.transform(lengths, lambda length: F.xxhash64(F.slice("words", F.col("position") + 1, length)))
    counted = starts.select(F.explode(runs).alias("run")).groupBy("run").count()
    return counted.where(F.col("count") >= min_count).count()
