from pyspark.sql import functions as F

from isogloss.pipeline.spark.draws import cutoffs, first_at_random, is_within


def test_exactly_the_lowest_draws_of_each_group_are_within_its_limit(spark):
    rows = spark.range(5000).select((F.col("id") % 5).alias("group"), F.xxhash64("id").alias("draw"))
    limits = {0: 0, 1: 1, 2: 617, 3: 999, 4: 1000}
    sized = spark.createDataFrame(list(limits.items()), "group long, limit long").withColumn("size", F.lit(1000))
    cut = cutoffs(rows, F.col("draw"), ["group"], sized)
    found = rows.join(cut, "group", "left").withColumn("is_within", is_within(F.col("draw"))).toPandas()
    assert found.is_within.equals(found.groupby("group").draw.rank() <= found.group.map(limits))


def test_a_sample_is_the_first_rows_in_the_order_of_their_hashes(spark):
    rows = spark.range(20_000, numPartitions=4)
    for most in (1, 500):
        assert first_at_random(rows, F.xxhash64("id"), most).collect() == rows.orderBy(F.xxhash64("id")).take(most)
