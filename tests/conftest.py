import io
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import boto3
import praw
import pytest
import torch
from filelock import FileLock
from hypothesis import settings as hypothesis_settings
from moto.server import ThreadedMotoServer
from s3fs import S3FileSystem
from transformers import AutoTokenizer, BertConfig, BertModel

import reviewers
from fake_reddit import CLIENT_ID, CLIENT_SECRET, FakeReddit
from isogloss.cli import main
from isogloss.config.loading import load_settings
from isogloss.findings.pairs.matching import find_pairs
from isogloss.models.embedding import Embedder, SpanEncoder
from isogloss.models.entailment import Entailment
from isogloss.models.hub import model_folder
from isogloss.pipeline.runner import run_pipeline
from isogloss.pipeline.spark.session import start_spark
from isogloss.pipeline.stage import Job
from isogloss.pipeline.training.distributor import Distributor
from isogloss.progress import log
from isogloss.workspace.folder import Workspace
from support import CPU_FP32, DISTILBERT, ENGLISH, ISOGLOSS, MINILM, tiny_corpus, tiny_settings

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("seeded")

# One worker starts on the demo, which takes minutes. The other has meanwhile the long tests that need no demo.
DEMO_FIXTURES = {"demo", "own_demo", "finished"}


def pytest_collection_modifyitems(items):
    """Whole files are handed out in this order, and the quick ones at the end even out the two workers."""
    fixtures = defaultdict(set)
    for item in items:
        fixtures[item.path].update(item.fixturenames)
    of_demo = [path for path, own in fixtures.items() if own & DEMO_FIXTURES]
    of_spark = [path for path, own in fixtures.items() if "spark" in own and path not in of_demo]
    first = [path for path in of_demo if path.name == "test_demo.py"]
    order = list(dict.fromkeys([*first, *of_spark, *of_demo, *fixtures]))
    items.sort(key=lambda item: order.index(item.path))


class Result(NamedTuple):
    code: int
    out: str
    err: str


def rank_in_this_process(distributor, function, *arguments, run=Distributor.run):
    """A lone rank is spared the quarter of a minute that two new interpreters take to load torch.

    The demo and every other test that starts the command still train through TorchDistributor.
    """
    if distributor.num_processes > 1:
        return run(distributor, function, *arguments)
    with mock.patch.dict(os.environ, RANK="0", LOCAL_RANK="0", WORLD_SIZE="1"):
        return function(*arguments)


@pytest.fixture(scope="session")
def spark():
    session = start_spark(load_settings(overrides=["runtime.cores=2"]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Distributor, "run", rank_in_this_process)
        # No later command starts a JVM, so none needs an archive made behind the tests' backs.
        patch.setattr("isogloss.pipeline.spark.class_archive.request", lambda archive: None)
        yield session
    session.stop()


@pytest.fixture
def job(spark, tmp_path):
    workspace = Workspace(tmp_path)
    return Job.on(workspace, load_settings())


@pytest.fixture
def isogloss(capsys, monkeypatch):
    """Runs the command in this process, so that it shares the tests' Spark."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code, *capsys.readouterr())

    yield run
    # The command's handler writes to this test's captured stream.
    log.handlers.clear()


@pytest.fixture(scope="session")
def common_folder(tmp_path_factory, worker_id):
    """For what all of pytest's workers need, and one makes."""
    base = tmp_path_factory.getbasetemp()
    return base if worker_id == "master" else base.parent


@pytest.fixture(scope="session")
def made_tiny_study(common_folder, spark, tiny_encoder):
    folder = common_folder / "tiny"
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "study/study.json").exists():
            own = ["phrases.method=ngrams", "phrases.max_ngram=1", "scoring.sampler=null", "scoring.budget=24"]
            own += ["filter.neutral_share=0.5", "filter.binary_share=0.9", "groups.reference.name=British"]
            settings = load_settings(overrides=[*tiny_settings(tiny_encoder), *own])
            run_pipeline([tiny_corpus(folder / "in.ndjson", marked=True)], str(folder / "study"), settings)
    return folder / "study"


@pytest.fixture
def tiny_study(made_tiny_study, tmp_path):
    """A copy of a finished study, under settings of its own."""
    return shutil.copytree(made_tiny_study, tmp_path / "study")


@pytest.fixture(scope="session")
def finished(common_folder):
    """The demo's workspace, standard output and standard error. The installed command runs once for all workers."""
    folder = common_folder / "demo"
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "out").exists():
            process = subprocess.run([ISOGLOSS, "demo"], cwd=folder, capture_output=True)
            assert process.returncode == 0, process.stderr.decode()
            (folder / "err").write_bytes(process.stderr)
            (folder / "out").write_bytes(process.stdout)
    return folder / "isogloss-demo", (folder / "out").read_text(), (folder / "err").read_text()


@pytest.fixture(scope="session")
def demo(finished):
    """Only to be read."""
    return finished[0]


@pytest.fixture
def own_demo(demo, tmp_path):
    return shutil.copytree(demo, tmp_path / "study")


@pytest.fixture
def reddit(tmp_path, monkeypatch):
    """A server on loopback, and a praw.ini that sends every request of PRAW's there."""
    server = FakeReddit()
    (tmp_path / "praw.ini").write_text(server.praw_ini())
    for name in [name for name in os.environ if name.startswith("praw_")]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("PRAW_ALLOW_ENDPOINT_OVERRIDE", "1")
    monkeypatch.setenv("praw_client_id", CLIENT_ID)
    monkeypatch.setenv("praw_client_secret", CLIENT_SECRET)
    # PRAW reads its files once a process.
    monkeypatch.setattr(praw.config.Config, "CONFIG", None)
    monkeypatch.setattr("isogloss.corpus.reddit.client.FIRST_WAIT_SECONDS", 0.001)
    yield server
    server.close()


@pytest.fixture
def bucket(monkeypatch, tmp_path):
    """An S3 server on loopback, and an environment that sends every client there and nowhere else."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    keys = {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "s3-test-secret", "DEFAULT_REGION": "us-east-1"}
    address = {"ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}", "EC2_METADATA_DISABLED": "true"}
    files = dict.fromkeys(["CONFIG_FILE", "SHARED_CREDENTIALS_FILE"], str(tmp_path / "none"))
    for name, value in (keys | address | files).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    S3FileSystem.clear_instance_cache()
    made = boto3.Session().resource("s3").create_bucket(Bucket="dumps")
    yield made
    made.objects.delete()
    server.stop()


@pytest.fixture(scope="session")
def real_data():
    if "ISOGLOSS_DATA" not in os.environ:
        pytest.skip("ISOGLOSS_DATA is not set")
    return Path(os.environ["ISOGLOSS_DATA"])


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A one-layer BERT with random weights and no dropout, which trains in seconds."""
    folder = tmp_path_factory.mktemp("tiny_encoder")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(**sizes, hidden_dropout_prob=0, attention_probs_dropout_prob=0)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(model_folder(MINILM)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def span_encoder():
    return SpanEncoder(DISTILBERT, CPU_FP32)


@pytest.fixture(scope="session")
def planted_pairs(span_encoder):
    """As `find_pairs` gives them for the generated reviews, with the real models."""
    models = load_settings().findings
    judges = Embedder(models.encoder, CPU_FP32), Entailment(models.entailment_model, CPU_FP32)
    return find_pairs(reviewers.terms(), reviewers.uses(span_encoder), *judges, ENGLISH)
