"""With more rows than one batch holds, and more sums than one task keeps."""

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F

from isogloss.pipeline.counting.batches import BATCH_ROWS, MOST_SUMS_HELD, map_people, summed


def test_no_person_is_cut_in_two_however_many_rows_they_have(spark):
    rows = spark.range(7 * BATCH_ROWS).select(
        F.greatest(F.lit(3 * BATCH_ROWS // 7), F.expr("id div 7")).alias("person")
    )

    def count(tables):
        for table in tables:
            yield pa.record_batch(list(np.unique(table["person"].to_numpy(), return_counts=True)), ["person", "rows"])

    found = map_people(rows, "person long, rows long", count).toPandas().set_index("person").rows.sort_index()
    assert found.to_dict() == rows.toPandas().person.value_counts().to_dict()
    assert found.index.is_unique


def test_sums_are_added_over_batches_and_tasks(spark):
    size = MOST_SUMS_HELD // 3 + 1

    def count(batches):
        for step in (step for batch in batches for step in batch["id"].to_pylist()):
            yield np.arange(size) * step, np.full(size, step)

    def smallest(totals):
        for keys, sums in totals:
            yield pa.record_batch([keys[keys < 300], sums[keys < 300]], ["key", "total"])

    found = summed(spark.range(1, 9, numPartitions=2), count, "key long, total long", smallest).collect()
    divisors = [(key, sum(step for step in range(1, 9) if key % step == 0)) for key in range(300)]
    assert sorted(map(tuple, found)) == divisors
