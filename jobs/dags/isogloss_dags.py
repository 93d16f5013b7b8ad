"""A daily crawl, a weekly mining run and the counterfactual benchmark.

docs/how-to/run-on-a-cluster.md lists their variables.

Every job brings the workspace up to date and skips what is done, so a retry or a backfill repeats no work.
"""

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.sdk import DAG, BaseHook, chain

JOBS = Path(__file__).resolve().parents[1]
CONNECTION = "isogloss_spark"
STAGES = ("ingest", "authors", "sentences", "counts", "filter", "classifier", "phrases", "scores")
WORKSPACE = os.environ["ISOGLOSS_WORKSPACE"]
# Its own, so that it never holds up a crawl.
BENCHMARK_WORKSPACE = os.environ.get("ISOGLOSS_BENCHMARK_WORKSPACE") or f"{WORKSPACE.rstrip('/')}/counterfactuals"
INPUTS = [os.environ["ISOGLOSS_INPUT"]] if os.environ.get("ISOGLOSS_INPUT") else []
# Without one, a workspace goes on with its own settings.
CONFIG = ["--config", os.environ["ISOGLOSS_CONFIG"]] if os.environ.get("ISOGLOSS_CONFIG") else []


class SubmitJob(SparkSubmitOperator):
    def execute(self, context: Any) -> None:
        # Without its connection, the operator would submit to YARN.
        BaseHook.get_connection(CONNECTION)
        super().execute(context)


def job(name: str, *arguments: str, out: str = WORKSPACE) -> SubmitJob:
    return SubmitJob(
        task_id=name,
        name=f"isogloss-{name}",
        application=str(JOBS / f"{name}.py"),
        application_args=[*arguments, "--out", out, *CONFIG],
        conn_id=CONNECTION,
        properties_file=os.environ.get("ISOGLOSS_SPARK_PROPERTIES"),
        # YARN's GPU properties look for it beside each executor.
        files=str(JOBS.parent / "conf" / "find-gpus.sh"),
        archives=os.environ.get("ISOGLOSS_ARCHIVES"),
    )


def scheduled(name: str, schedule: str | None) -> DAG:
    # A workspace takes one job at a time, so the retries must outlast the other DAG's run.
    retries = {"retries": int(os.environ.get("ISOGLOSS_RETRIES", "24")), "retry_delay": timedelta(hours=1)}
    start = datetime(2025, 1, 1, tzinfo=UTC)
    return DAG(name, schedule=schedule, start_date=start, catchup=False, max_active_runs=1, default_args=retries)


with scheduled("isogloss_crawl", "0 1 * * *") as crawl:
    job("crawl", "--recheck")

with scheduled("isogloss_mining", "0 13 * * 6") as mining:
    chain(job(STAGES[0], *INPUTS), *map(job, STAGES[1:]))

with scheduled("isogloss_counterfactuals", None) as benchmark:
    job("counterfactuals", out=BENCHMARK_WORKSPACE)
