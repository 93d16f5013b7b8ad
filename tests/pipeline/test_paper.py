"""The `paper` profile from end to end, with its own BERT-base, on the CPU."""

import random
import re
import subprocess

import pytest

from isogloss.demo.phrasebook import FILLERS
from support import BY_COUNTRY_COLUMN, ISOGLOSS, read_table, scores_of, set_options, write_ndjson

FEW_STEPS = [f"{stage}.{key}" for stage in ("filter", "classifier") for key in ("min_steps=0", "batch_size=16")]


@pytest.mark.slow
def test_the_papers_profile_finds_a_planted_phrase_on_each_side(tmp_path):
    rng, out, rows = random.Random(0), tmp_path / "study", []
    for number in range(800):
        country, marked = [("US", "my mom"), ("GB", "my mum")][number % 2]
        who = marked if rng.random() < 0.3 else "the dog"
        body = f"I think {who} likes the {rng.choice(FILLERS['thing'])} on day {number}."
        rows.append({"author": f"user{number % 200}", "country": country, "body": body})
    own = [*BY_COUNTRY_COLUMN, *FEW_STEPS, "phrases.parser=bundled", "runtime.device=cpu", "scoring.contexts=4"]
    command = [ISOGLOSS, "run", write_ndjson(tmp_path / "in.ndjson", rows), "--out", out, "--config", "paper"]
    process = subprocess.run([*command, *set_options(own)], capture_output=True, text=True)
    print(process.stderr)
    assert process.returncode == 0

    placed = re.findall(r"(\w+): models on the CPU in (?:bf16|fp32)", process.stderr)
    assert placed == ["filter", "classifier", "phrases", "scores"]
    kept = read_table(out, "filtered_sentences").query("kept").sentence_id
    assert set(read_table(out, "phrases").sentence_id) <= set(kept)
    scores = scores_of(out).score
    assert scores["my mom"] > 0 > scores["my mum"]
