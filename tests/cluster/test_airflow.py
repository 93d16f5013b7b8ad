"""A real Airflow, from the environment that `make airflow` creates."""

import json
import os
import subprocess

import pytest

from isogloss.demo.generator import write_dump
from support import DISTILGPT2, JOBS, WORDNET, read_table

pytestmark = pytest.mark.cluster
AIRFLOW = JOBS.parent / ".venv-airflow/bin/airflow"


@pytest.fixture
def airflow(tmp_path):
    def run(environment, *arguments, master=None):
        own = {
            "AIRFLOW_HOME": str(tmp_path / "airflow"),
            "AIRFLOW__CORE__DAGS_FOLDER": str(JOBS / "dags"),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "ISOGLOSS_WORKSPACE": str(tmp_path / "out"),
            "ISOGLOSS_RETRIES": "0",
        }
        own |= {"AIRFLOW_CONN_ISOGLOSS_SPARK": json.dumps({"conn_type": "spark", "host": master})} if master else {}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run([AIRFLOW, *arguments], env=environment | own, text=True, **pipes)

    assert run(dict(os.environ), "db", "migrate").returncode == 0
    return run


def test_the_mining_dag_runs_through_spark_submit_and_needs_its_connection(airflow, start_cluster, tmp_path):
    cluster, out = start_cluster(), tmp_path / "out"
    write_dump(tmp_path / "RC_demo.zst", seed=0)
    environment = cluster.environment | {
        "ISOGLOSS_INPUT": str(tmp_path / "RC_*"),
        "ISOGLOSS_CONFIG": "demo",
        "ISOGLOSS_SPARK_PROPERTIES": str(cluster.properties),
    }
    for dag in ("isogloss_mining", "isogloss_crawl", "isogloss_counterfactuals"):
        unconnected = airflow(environment, "dags", "test", dag)
        assert unconnected.returncode != 0
        assert "`isogloss_spark` isn't defined" in unconnected.stdout
    assert not out.exists()

    process = airflow(environment, "dags", "test", "isogloss_mining", master=cluster.url)
    assert process.returncode == 0, process.stdout[-5000:]
    runs = read_table(out, "runs")
    assert (len(runs), runs.run_id.nunique(), set(runs.status)) == (7, 7, {"done"})
    assert len(list(cluster.folder.glob("worker0/app-*"))) == 7
    scores = read_table(out, "expression_scores").set_index("expression").score
    assert scores["uncle sam"] > 0 > scores["the car park"]


def test_the_crawl_runs_on_a_local_master_and_the_benchmark_on_executors_with_no_models(
    airflow, reddit, start_cluster, tmp_path
):
    reddit.reply(reddit.submit("europe", "ann_1", "ann asks", "Ohio"), "bob_2", "bob answers", "Wales")
    benchmark = {"black_boxes": ["mlp"], "methods": ["growing-net", "guided"], "judging_model": DISTILGPT2}
    benchmark |= {"label_judge": None, "grammar_judge": None}
    settings = {"crawl": {"subreddits": ["europe"]}, "counterfactuals": benchmark | {"wordnet": WORDNET}}
    (tmp_path / "settings.yaml").write_text(json.dumps(settings))
    cluster = start_cluster()
    environment = cluster.environment | {
        "ISOGLOSS_CONFIG": str(tmp_path / "settings.yaml"),
        "ISOGLOSS_SPARK_PROPERTIES": str(cluster.properties),
    }
    for dag, master in [("isogloss_crawl", "local[2]"), ("isogloss_counterfactuals", cluster.url)]:
        process = airflow(environment, "dags", "test", dag, master=master)
        assert process.returncode == 0, process.stdout[-5000:]
    assert set(read_table(tmp_path / "out", "comments").body) == {"ann asks", "bob answers"}
    rows = read_table(tmp_path / "out/counterfactuals", "counterfactuals")
    assert rows.label.notna().all(), set(rows.failure)
    assert rows.groupby("method").flipped.sum().min() >= 5
