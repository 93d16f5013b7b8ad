import random
import unicodedata
from collections import Counter

import pandas as pd
import pyarrow as pa
from pyspark.sql import functions as F

from isogloss.pipeline.counting.apriori import counted_runs
from isogloss.pipeline.counting.runs import Thinning, occurrences, surface, tokenized
from isogloss.pipeline.counting.tokens import Tokens
from isogloss.words import TOKEN, tokens_of


def every_run(text, longest):
    spans = [token.span() for token in TOKEN.finditer(text)]
    return [(start, end) for at, (start, _) in enumerate(spans) for _, end in spans[at : at + longest]]


def sentences_of(spark, count):
    rng, pieces = random.Random(0), ["😀", "Sam's", "sam", "a-b", "É", "-", "İ"]
    texts = [" ".join(rng.choices(pieces, [1, 9, 9, 3, 3, 1, 1], k=rng.randint(1, 12))) for _ in range(count)]
    return texts, tokenized(spark.createDataFrame(pd.DataFrame({"text": texts})))


def test_spark_and_python_cut_the_same_tokens(spark):
    # The two know different versions of Unicode, so only characters that both have for sure.
    known = [chr(code) for code in range(0x20000) if unicodedata.ucd_3_2_0.category(chr(code)) not in ("Cn", "Cs")]
    texts = [
        " ".join(f"a{c}b {c} a'{c} {c}'s a's{c}" for c in known[at : at + 500]) for at in range(0, len(known), 500)
    ]
    rng, pieces = random.Random(0), [*"aSé'’_ 1²-😀\xad\xa0\u0301\n", "'s", "'LL", "n't", "l'", "Qu'"]
    texts += ["x" * 20_000, *("".join(rng.choices(pieces, k=12)) for _ in range(2000))]
    found = tokenized(spark.createDataFrame(pd.DataFrame({"text": texts}))).collect()
    assert [tuple(word.strip() for word in row.words) for row in found] == list(map(tokens_of, texts))
    assert Tokens(pa.array(texts)).sizes.tolist() == [len(row.words) for row in found]
    assert tokens_of("Jose\u0301's co\xadop can't\xa0go") == ("Jose\u0301", "'s", "co\xadop", "can't", "go")


def test_pruning_finds_the_runs_that_counting_all_of_them_does(job):
    texts, sentences = sentences_of(job.spark, 200)
    counts = Counter(text[start:end].lower() for text in texts for start, end in every_run(text, 5))
    words = {run for run in counts if run[0].isalnum() and (run[-1].isalnum() or run.endswith("İ".lower()))}
    for most in (1000, 10):
        rows, floors = counted_runs(sentences, [5] * 5, most, job.tables)
        wanted = {run: counts[run] for run in words if counts[run] >= floors[len(tokens_of(run)) - 1]}
        assert {row.expression: row["count"] for row in rows.collect()} == wanted
        assert (floors == [5] * 5) == (most == 1000)
        assert max(Counter(len(tokens_of(run)) for run in wanted).values()) <= most
        assert max(len(tokens_of(run)) for run in wanted) == 5


def test_occurrences_of_any_length_have_the_offsets_that_python_gives(spark):
    texts, sentences = sentences_of(spark, 200)
    wanted = ["a-b", "a - b", "sam", "é", "sam's sam's sam's sam", "sam sam", "sam sam sam"]
    found = occurrences(spark.createDataFrame(pd.DataFrame({"expression": wanted})), sentences)
    spans = [(text, text[start:end].lower(), start, end) for text in texts for start, end in every_run(text, 7)]
    rows = sorted(map(tuple, found.select("text", "expression", "start_char", "end_char").collect()))
    assert rows == sorted(span for span in spans if span[1] in wanted)
    assert {row[1] for row in rows} == set(wanted) - {"a - b"}


def test_thinning_keeps_the_sentences_drawn_under_an_expressions_chance(spark):
    sentences = spark.createDataFrame([("tea or tea time", n) for n in range(9)], "text string, drawn int")
    wanted = spark.createDataFrame([("tea", 1), ("tea time", 2), ("or", 0)], "expression string, most int")
    found = occurrences(wanted, sentences, Thinning(F.col("most"), F.col("drawn"))).select("expression", "drawn")
    assert sorted(map(tuple, found.collect())) == [("tea", 0), ("tea", 0), ("tea time", 0), ("tea time", 1)]


def test_any_spaces_between_words_are_as_one(spark):
    sentences = tokenized(
        spark.createDataFrame([("Tea,\tor  TEA\xa0 time",), ("",), ("tea",), ("time",)], "text string")
    )
    found = occurrences(spark.createDataFrame([("tea time",), ("tea, or",)], "expression string"), sentences)
    assert sorted(map(tuple, found.select(surface(), "position").collect())) == [("TEA\xa0 time", 3), ("Tea,\tor", 0)]
