"""Stage 4: every frequent run of words, with the evidence of its authors. No model is involved."""

from functools import partial

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.config.sections import SIDES
from isogloss.languages import language_of
from isogloss.languages.language import Language
from isogloss.listing import SIGNIFICANCE, top_expressions
from isogloss.pipeline.counting.evidence import stands_out
from isogloss.pipeline.counting.frequent import frequent_runs
from isogloss.pipeline.spark.chunks import map_whole
from isogloss.pipeline.stage import Job, Output, Stage
from isogloss.workspace.schemas import ddl

SHOWN_EARLY = 10


def build(job: Job, sentences: DataFrame) -> Output:
    runs = frequent_runs(job, sentences)
    table = map_whole(
        runs,
        ddl(TABLE),
        partial(_annotated, language_of(job.settings.language)),
    )
    table = job.tables.saved(table)
    listed, backed = table.agg(F.count("*"), F.count_if(F.col("q_value") < SIGNIFICANCE)).collect()[0]
    metrics = {"frequent runs": listed, f"runs with q under {SIGNIFICANCE}": backed}
    summary = f"{listed:,} frequent runs of words; the sides' authors differ in {backed:,}."
    return Output({TABLE: table}, metrics, summary=summary + _first_list(job, table))


def _annotated(language: Language, counts: pd.DataFrame) -> pd.DataFrame:
    from isogloss.findings.counted import annotate_counts

    return annotate_counts(counts.set_index("expression").sort_index(), language).reset_index()


def _first_list(job: Job, table: DataFrame) -> str:
    rows = table.where(stands_out()).where("kind != 'name'")
    ends = rows.orderBy("rank").limit(SHOWN_EARLY).union(rows.orderBy(F.desc("rank")).limit(SHOWN_EARLY))
    tops = top_expressions(ends.distinct().toArrow().to_pandas(), SHOWN_EARLY)
    lists = {job.settings.groups.side(side).name: tops[side].expression for side in SIDES}
    return "".join(f"\n  By counts, {name}: {' · '.join(own)}" for name, own in lists.items() if len(own))


TABLE = "expression_counts"
STAGE = Stage(
    name="counts",
    reads=("sentences",),
    writes=(TABLE,),
    settings=("language", "scoring.min_count", "scoring.min_authors", "scoring.max_runs"),
    build=build,
    revision=3,
)
