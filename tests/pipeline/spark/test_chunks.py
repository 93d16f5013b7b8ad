from dataclasses import replace

import pytest
from pyspark.errors import PythonException

from isogloss.pipeline.spark.chunks import Work, map_chunks

WORK = Work("marking", "rows", key=("id",), schema="id bigint, attempt string", resumes=True)


def test_work_goes_on_from_its_finished_chunks_unless_the_fingerprint_has_changed(job):
    folder = job.workspace.pending

    def attempt(name, fingerprint):
        def mark(chunk):
            if name == "first" and any(folder.glob("*/*.parquet")):
                raise InterruptedError
            return [row | {"attempt": name} for row in chunk]

        return map_chunks(replace(job, chunks=folder / fingerprint), job.spark.range(100), WORK, mark).toPandas()

    with pytest.raises(PythonException):
        attempt("first", "same")
    resumed = attempt("second", "same")
    assert sorted(resumed.id) == list(range(100))
    assert set(resumed.attempt) == {"first", "second"}
    assert set(attempt("third", "changed").attempt) == {"third"}
