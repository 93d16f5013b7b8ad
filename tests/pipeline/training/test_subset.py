import json
import random
from dataclasses import replace

import pytest
from pyspark.sql import functions as F

from isogloss.config.loading import load_settings
from isogloss.pipeline.runner import run_pipeline
from isogloss.pipeline.stage import counts_by
from isogloss.pipeline.training import subset
from support import read_table, scores_of, tiny_corpus, tiny_settings, write_ndjson


def test_a_small_side_gets_more_than_its_share(job, monkeypatch):
    side = F.when(F.col("id") < 100, "target").otherwise("reference")
    sentences = job.spark.range(20_000).select(
        F.col("id").alias("sentence_id"), side.alias("side"), F.lit(True).alias("matched")
    )
    monkeypatch.setattr(subset, "side_sizes", lambda job: {"target": 100, "reference": 19_900})
    monkeypatch.setattr(subset, "_for_candidates", lambda job, rows, most: rows.select("sentence_id").limit(0))
    rows, share = subset.chosen(replace(job, settings=load_settings(overrides=["filter.max_sentences=500"])), sentences)
    assert (counts_by(rows, "side"), share) == ({"target": 100, "reference": 400}, 400 / 19_900)


@pytest.mark.slow
@pytest.mark.usefixtures("spark")
def test_the_models_of_a_large_corpus_see_few_sentences_but_every_candidate(tiny_encoder, tmp_path):
    tiny_corpus(tmp_path / "in.ndjson", marked=True)
    rows = [json.loads(line) for line in (tmp_path / "in.ndjson").read_text().splitlines()]
    # By chance alone, a dozen of these would be in no sentence that the filter learns from.
    rare = [f"rare{letter}{other}" for letter in "abcdefghij" for other in "abcdefghij"]
    for row, word in zip(random.Random(0).sample(rows[3:], 700), rare * 7, strict=True):
        row["body"] += f" {word}"
    own = ["phrases.method=ngrams", "phrases.max_ngram=1", "scoring.sampler=null", "filter.max_sentences=500"]
    settings = load_settings(overrides=[*tiny_settings(tiny_encoder), *own, "filter.min_steps=0", "filter.epochs=12"])
    run_pipeline([write_ndjson(tmp_path / "in.ndjson", rows)], str(tmp_path / "study"), settings)

    sentences, scores = read_table(tmp_path / "study", "sentences"), scores_of(tmp_path / "study")
    judged = sentences.merge(read_table(tmp_path / "study", "filtered_sentences"))
    # The random two fifths may be among those that were chosen for candidates.
    assert 200 < len(judged) <= 500 < len(sentences) / 2
    assert set(rare) <= set(" ".join(judged.text[judged.split == "train"]).split()) & set(scores.index)
    assert set(read_table(tmp_path / "study", "test_predictions").sentence_id) <= set(judged.sentence_id)
    assert scores.score["mom"] > 0 > scores.score["mum"]
    # Counts are of all sentences.
    usage = read_table(tmp_path / "study", "expression_usage").groupby("expression").occurrences.sum()
    for word in ("mom", rare[0]):
        assert scores.occurrences[word] == usage[word] == sentences.text.str.count(rf"\b{word}\b").sum()
