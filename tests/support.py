"""Helpers shared by the tests."""

import io
import json
import os
import random
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pyarrow.parquet as pq
import torch
from deltalake import DeltaTable
from nbclient import NotebookClient
from pyspark.sql import functions as F

from isogloss.demo.phrasebook import FILLERS
from isogloss.languages import language_of
from isogloss.models.device import Hardware
from isogloss.pipeline.spark.columns import tokens

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DISTILBERT = "distilbert/distilbert-base-uncased"
DISTILGPT2 = "distilbert/distilgpt2"
# Debian's, which CI installs. Elsewhere NLTK fetches its own.
WORDNET = "/usr/share/wordnet" if Path("/usr/share/wordnet").is_dir() else "null"
CPU_FP32 = Hardware(torch.device("cpu"), torch.float32)
ENGLISH = language_of("en")
BY_COUNTRY_COLUMN = ["groups.by=column", "groups.column=country"]
AWKWARD = ["My mom 😀👨‍👩‍👧 says hi \u200b\ufeff now", "my mom " * 1000, "[PAD] [MASK] my mom </s>"]
ISOGLOSS = Path(sys.executable).with_name("isogloss")
ROOT = Path(__file__).parents[1]
JOBS = ROOT / "jobs"


def write_ndjson(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return str(path)


def tiny_corpus(path, marked):
    """If marked, half of the sentences end in their side's word."""
    rng = random.Random(0)
    rows = [{"author": "user0", "country": "US", "body": body} for body in AWKWARD]
    for i in range(1200):
        country, word = [("US", "mom"), ("GB", "mum")][i % 2]
        words = [*rng.sample(FILLERS["thing"], 3), word if marked and rng.random() < 0.5 else "dog"]
        rows.append({"author": f"user{i % 200}", "country": country, "body": " ".join(words)})
    return write_ndjson(path, rows)


def tiny_settings(encoder):
    training = [f"filter.encoder={encoder}", "filter.learning_rate=0.003", "filter.epochs=5"]
    findings = ["findings.max_sense_words=0", "findings.max_pair_terms=0"]
    return [*BY_COUNTRY_COLUMN, *training, *findings, "runtime.precision=fp32"]


def read_table(workspace, name) -> pd.DataFrame:
    """Through delta-rs, which shares no code with the Spark that wrote it."""
    return DeltaTable(f"{workspace}/tables/{name}").to_pandas()


def scores_of(workspace):
    return read_table(workspace, "expression_scores").set_index("expression").sort_index()


def read_metrics(workspace, stage):
    metrics = read_table(workspace, "metrics").query("stage == @stage")
    return dict(zip(metrics.name, metrics.value, strict=True))


def table_versions(workspace):
    return {
        path.resolve().name: DeltaTable(path.resolve()).version() for path in workspace.glob("tables/*/_delta_log/..")
    }


def plant_strangers(folder):
    """A user's files in every folder there, some named much like isogloss's own. Gives their paths."""
    places = [folder, *(folder / name for name in ("index", "report", "models/filter", "models/no_filter"))]
    places += [
        path for path in folder.rglob("*") if path.is_dir() and ".isogloss-" not in str(path.relative_to(folder))
    ]
    places = {place for place in places if "stranger" not in str(place.relative_to(folder))}
    names = [".DS_Store", "stranger.parquet", "stranger.json", "0123456789abcdef-stranger/stranger.tags"]
    planted = [place / name for place in places for name in names[: 1 if place.name == "_delta_log" else None]]
    for file in planted:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("a stranger's")
    return planted


def lost(strangers):
    return [file for file in strangers if not file.is_file() or file.read_text() != "a stranger's"]


def everything_stored(folder):
    """The names and contents of all files, with Parquet decoded."""
    return "\n".join(
        f"{path.relative_to(folder)} {_decoded(path.read_bytes())}" for path in folder.rglob("*") if path.is_file()
    )


def _decoded(content):
    if not content.startswith(b"PAR1"):
        return content.decode("latin-1")
    return "\n".join(str(cell) for row in pq.read_table(io.BytesIO(content)).to_pylist() for cell in row.values())


def with_token_count(sentences):
    return sentences.withColumn("token_count", F.size(tokens(F.col("text"))))


def stored_id(fullname):
    return fullname.removeprefix("t1_")


def set_options(overrides):
    return [word for override in overrides for word in ("--set", override)]


def run_notebook(name, workspace):
    """All that its cells show, by media type."""
    notebook = nbformat.read(ROOT / "notebooks" / name, as_version=4)
    path = os.pathsep.join([str(ISOGLOSS.parent), os.environ["PATH"]])
    NotebookClient(notebook, timeout=300).execute(env=os.environ | {"ISOGLOSS_WORKSPACE": str(workspace), "PATH": path})
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    return {kind: [data[kind] for data in shown if kind in data] for kind in ("text/plain", "image/png")}


def counted_terms(authors, **columns):
    """As the findings take them, from each expression's numbers of target and reference authors."""
    terms = pd.DataFrame.from_dict(authors, orient="index", columns=["target_authors", "reference_authors"])
    usual = {"expected_share": 0.5, "titled_share": 0.0, "upper_share": 0.0, "tagged_share": 0.0}
    sides = ("target", "reference")
    counts = {f"{side}_{name}": terms[f"{side}_authors"] for side in sides for name in ("count", "effective")}
    return terms.rename_axis("expression").assign(**usual | counts | columns)
