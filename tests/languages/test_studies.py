"""Whole studies of generated Spanish."""

import random

import pandas as pd
import pytest

import isogloss

pytestmark = pytest.mark.usefixtures("spark")
FRAMES = [
    "{who} dejó el {car} cerca de {place} {when}.",
    "{who} quiere vender el {car} porque vive cerca de {place}.",
    "{when} {who} llevó el {car} hasta {place}.",
    "{who} estuvo esperando en {place} {when}.",
    "{when} {who} habló con sus amigos en {place}.",
]
FILLERS = {
    "who": ["mi hermano", "mi hermana", "su padre", "nuestra vecina", "el médico", "mi abuela", "tu primo", "su jefe"],
    "place": ["la estación", "la escuela", "la plaza", "la playa", "la oficina", "la iglesia", "la biblioteca"],
    "when": ["ayer", "el lunes", "el año pasado", "por la mañana", "después de comer", "el domingo", "en verano"],
}
SIDES = {"group": "country", "target": "AR", "reference": "ES"}


@pytest.fixture
def blogs():
    rng, rows = random.Random(0), []
    for number in range(2000):
        country, car = [("AR", "auto"), ("ES", "coche")][number % 2]
        text = rng.choice(FRAMES).format(car=car, **{slot: rng.choice(words) for slot, words in FILLERS.items()})
        rows.append({"author": f"user{number % 300}", "country": country, "text": text.capitalize()})
    return pd.DataFrame(rows)


def test_the_counts_fold_by_the_languages_own_stopwords(blogs, tmp_path):
    study = isogloss.mine(blogs, **SIDES, language="es", until="counts", out=tmp_path / "study")
    assert [rows.expression.tolist() for rows in study.top_expressions(1).values()] == [["auto"], ["coche"]]
    assert study.expressions.set_index("expression").core["el auto"] == "auto"
    assert set(study.concordance("ESTACIÓN").keyword) == {"estación"}


@pytest.mark.slow
def test_the_whole_job_pairs_and_rewrites(blogs, tmp_path):
    settings = {"findings.max_sense_words": 5}
    study = isogloss.mine(blogs, **SIDES, language="es", config="demo", settings=settings, out=tmp_path / "study")
    assert study.pairs[["target_expression", "reference_expression"]].iloc[0].tolist() == ["auto", "coche"]
    assert (
        study.check("Mi hermano dejó el auto en la plaza.", to="ES").rewrite == "Mi hermano dejó el coche en la plaza."
    )
    # The corpus cannot vouch for the gender here.
    (mark,) = study.check("Mi hermano dejó ese auto en la plaza.", to="ES").marks
    assert (mark.counterpart, mark.replacement) == ("coche", None)
    assert "coche" in study.report().read_text()
