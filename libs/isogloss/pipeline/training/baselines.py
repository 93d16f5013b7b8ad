"""Simple models to set the trained ones against, on samples of bounded size."""

import numpy as np
import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from isogloss.pipeline.controls import matched
from isogloss.pipeline.spark.draws import first_at_random
from isogloss.pipeline.stage import Job
from isogloss.pipeline.training.quality import auc, balanced_accuracy
from isogloss.words import LETTER_OR_MARK

MAX_SAMPLE = 200_000
# scikit-learn's own, but for vowel signs.
TFIDF_TOKEN = f"{LETTER_OR_MARK}{{2,}}"


def sample(job: Job, sentences: DataFrame, split: str) -> DataFrame:
    """All of a split's matched sentences, or a random MAX_SAMPLE of them, in an order that the seed fixes."""
    rows = matched(sentences).where(F.col("split") == split).withColumn("is_target", F.col("side") == "target")
    return first_at_random(rows, job.shuffled("sample", "sentence_id"), MAX_SAMPLE)


def collect_sample(job: Job, sentences: DataFrame, split: str, columns: list[str]) -> pd.DataFrame:
    return sample(job, sentences, split).select(*columns).toArrow().to_pandas()


def internationality_accuracy(fit_on: pd.DataFrame, test: pd.DataFrame) -> float:
    """Balanced accuracy of a logistic regression on internationality alone."""
    from sklearn.linear_model import LogisticRegression

    def features(rows: pd.DataFrame) -> np.ndarray:
        values = rows.internationality.astype(float)
        return np.column_stack([values.fillna(0), values.isna()])

    model = LogisticRegression(class_weight="balanced").fit(features(fit_on), fit_on.is_target)
    return balanced_accuracy(model.predict(features(test)), test.is_target.to_numpy())


def tfidf_quality(job: Job, sentences: DataFrame) -> dict[str, float]:
    """A tf-idf logistic regression, fitted on an executor so that no text comes to the driver."""
    rows = sample(job, sentences, "train").union(sample(job, sentences, "test")).select("split", "text", "is_target")
    quality = rows.groupBy().applyInPandas(fit_tfidf, "auc double, accuracy double").collect()[0]
    return {"test AUC of tf-idf": quality.auc, "test balanced accuracy of tf-idf": quality.accuracy}


def fit_tfidf(rows: pd.DataFrame) -> pd.DataFrame:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    train, test = rows[rows.split == "train"], rows[rows.split == "test"]
    model = make_pipeline(
        TfidfVectorizer(sublinear_tf=True, token_pattern=TFIDF_TOKEN),
        LogisticRegression(class_weight="balanced", max_iter=500),
    )
    margins = model.fit(train.text, train.is_target).decision_function(test.text)
    is_target = test.is_target.to_numpy()
    return pd.DataFrame([[auc(margins, is_target), balanced_accuracy(margins > 0, is_target)]])
