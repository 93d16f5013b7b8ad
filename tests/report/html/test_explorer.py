"""The report, in a real browser."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from deltalake import write_deltalake
from playwright.sync_api import expect

from isogloss.report.html.explorer import write_report
from isogloss.study import Study
from support import read_metrics, read_table, scores_of

HOSTILE = "</script><script>alert(1)</script><img src=x onerror=alert(2)>"
FORMULA = '=hyperlink("x","y")'


def copied(demo, folder):
    return shutil.copytree(demo, folder / "study", ignore=shutil.ignore_patterns("models"))


def overwrite(workspace, **tables):
    for name, rows in tables.items():
        write_deltalake(workspace / "tables" / name, rows.reset_index(drop=True), mode="overwrite")


@pytest.fixture(scope="module")
def report(demo, tmp_path_factory):
    return write_report(Study.at(copied(demo, tmp_path_factory.mktemp("report"))))


def listed(page):
    return page.locator("#rows button").all_text_contents()


def names_last(rows):
    return rows.sort_values("kind", key=lambda kind: kind == "name", kind="stable")


def exported(page):
    with page.expect_download() as download:
        page.click("#export")
    return pd.read_csv(download.value.path(), keep_default_na=False, encoding="utf-8-sig")


def test_the_table_searches_sorts_and_filters(demo, report, visit):
    page, scores = visit(report), scores_of(demo).sort_values("rank")
    cores = names_last(scores[scores.core == scores.index])
    expect(page.locator(".names")).to_have_text("Names in US: uncle sam")
    assert listed(page) == cores.index[:25].tolist()
    page.click("#more")
    assert listed(page) == cores.index[:125].tolist()

    page.select_option("[name=side]", "reference")
    page.uncheck("[name=wording]")
    assert listed(page) == names_last(cores.query("typicality < 0 and kind != 'wording'")[::-1]).index.tolist() != []

    page.select_option("[name=side]", "")
    page.check("[name=wording]")
    page.uncheck("[name=fold]")
    page.check("[name=significant]")
    page.fill("[name=search]", " NEIGH")
    page.click("[data-sort=expression]")
    assert listed(page) == sorted(scores.index[scores.index.str.contains("neigh") & (scores.q_value < 0.05)]) != []
    page.fill("[name=search]", "")
    for _ in ("ascending", "descending"):
        page.click("[data-sort=counterpart]")
        assert scores.counterpart[listed(page)[0]]
    page.fill("[name=search]", "no such thing")
    expect(page.locator("#count")).to_have_text(f"0 of {len(scores):,} expressions")


def test_a_click_shows_the_interval_the_usage_and_marked_examples(demo, report, visit):
    page, mum = visit(report), scores_of(demo).loc["mum"]
    page.fill("[name=search]", "mum")
    page.locator("#rows").get_by_text("mum", exact=True).click()
    detail = page.locator("#detail")
    expect(detail.locator("h2")).to_have_text("mum")
    shown = re.search(r"interval −(\S+) to −([\d.]+)", detail.text_content()).groups()
    assert [-float(end) for end in shown] == pytest.approx([mum.score_low, mum.score_high], abs=0.011)
    usage = read_table(demo, "expression_usage").set_index(["expression", "country"]).loc["mum", "GB"]
    expect(detail.locator(".meter", has_text="GB")).to_contain_text(f"{usage.per_million:,.0f} ({usage.occurrences})")
    examples = read_table(demo, "expression_examples").query("expression == 'mum'").sort_values("score")
    assert detail.locator("blockquote span").all_text_contents() == examples.text.tolist()
    assert {text.lower() for text in detail.locator("mark").all_text_contents()} == {"mum"}
    detail.get_by_role("button", name="mom", exact=True).click()
    expect(detail.locator("h2")).to_have_text("mom")


def test_a_point_is_drawn_at_its_score_and_can_be_clicked(report, visit):
    page = visit(report)
    page.fill("[name=search]", "knackered")
    point = page.evaluate("""() => {
        const canvas = document.querySelector('canvas'), {width, height} = canvas;
        const pixels = canvas.getContext('2d').getImageData(0, 0, width, height).data;
        for (let at = 0; at < pixels.length; at += 4)
            if (pixels[at] > 180 && pixels[at + 2] < 40 && pixels[at + 3] > 150)
                return {x: (at / 4) % width, y: Math.floor(at / 4 / width)};
    }""")
    assert point["y"] > page.locator("canvas").bounding_box()["height"] / 2
    page.click("canvas", position=point)
    expect(page.locator("#detail h2")).to_have_text("knackered")


def test_the_funnel_the_figures_and_the_export_are_the_tables(demo, report, visit):
    page, scores = visit(report), scores_of(demo).sort_values("rank").pipe(names_last)
    for count in (len(read_table(demo, "sentences")), read_table(demo, "filtered_sentences").kept.sum()):
        expect(page.locator("#funnel")).to_contain_text(f"{count:,}")
    expect(page.locator("#figures")).to_contain_text(f"{read_metrics(demo, 'classifier')['test AUC']:.3f}")
    page.uncheck("[name=fold]")
    rows = exported(page).set_index("expression")
    exact, rounded = ["rank", "kind", "core", "target_authors", "reference_count"], ["score", "score_low", "score_high"]
    pd.testing.assert_frame_equal(rows[exact], scores[exact])
    pd.testing.assert_frame_equal(rows[rounded], scores[rounded], atol=0.011, rtol=0)
    assert rows["uses in US"].equals(scores.target_count)


def test_a_phone_needs_no_sideways_scrolling_and_gets_the_detail_as_a_sheet(report, visit):
    page = visit(report, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator("#detail")).to_be_hidden()
    page.click("#rows tr")
    expect(page.locator("#detail h2")).to_be_in_viewport()
    page.click("#close")
    expect(page.locator("#detail")).to_be_hidden()
    page.click("#rows tr")
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()


def test_html_and_formulas_stay_text(demo, tmp_path, visit, isogloss):
    study = copied(demo, tmp_path)
    scores, usage, examples = (read_table(study, f"expression_{name}") for name in ("scores", "usage", "examples"))
    first, second = scores.query("core == expression").nsmallest(2, "rank").expression
    renamed = {first: HOSTILE, second: FORMULA, "US": HOSTILE}
    scores = scores.replace(renamed).assign(counterpart="@sum(1)", topic=HOSTILE)
    examples = examples.replace(renamed).assign(text=f"😀{HOSTILE} <b>", start_char=1, end_char=1 + len(HOSTILE))
    overwrite(study, expression_scores=scores, expression_usage=usage.replace(renamed), expression_examples=examples)
    recorded = json.loads((study / "study.json").read_text())
    (study / "study.json").write_text(json.dumps(recorded | {"names": {"target": HOSTILE, "reference": "<!--"}}))

    assert isogloss("report", study).out == f"{study}/report/index.html\n"
    page = visit(study / "report/index.html")
    assert listed(page)[:2] == [HOSTILE, FORMULA]
    expect(page.locator("h1")).to_have_text(f"{HOSTILE} against <!--")
    expect(page.locator("blockquote span").first).to_have_text(f"😀{HOSTILE} <b>")
    expect(page.locator("mark").first).to_have_text(HOSTILE)
    assert page.locator("img").count() == 0
    assert exported(page).loc[1, ["expression", "counterpart"]].tolist() == [f"'{FORMULA}", "'@sum(1)"]


@pytest.mark.slow
def test_130000_expressions_stay_under_15_mb_and_make_few_elements(demo, tmp_path, visit):
    study, rng, size = copied(demo, tmp_path), np.random.default_rng(0), 130_000
    # Random words and figures pack worse than real ones.
    words = np.array(["".join(letters) for letters in rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (20_000, 6))])
    names = pd.Series([" ".join(three) for three in rng.choice(words, (size, 3)).tolist()])
    score, counts = np.sort(rng.normal(0, 2, size))[::-1], rng.integers(1, 2000, (4, size))
    scores = scores_of(demo).sample(size, replace=True, random_state=0).reset_index(drop=True)
    scores = scores.assign(expression=names, core=names, typicality=score, rank=np.arange(size) + 1)
    scores = scores.assign(score=score + rng.normal(size=size), q_value=rng.random(size) ** 4)
    scores = scores.assign(score_low=scores.score - rng.random(size), score_high=scores.score + rng.random(size))
    scores[["target_count", "reference_count", "target_authors", "reference_authors"]] = counts.T
    usage = pd.concat(
        pd.DataFrame({"expression": names, "country": country, "side": side, "occurrences": own, "authors": own})
        for country, side, own in zip(["US", "GB", "CA", "AU"], ["target", *["reference"] * 3], counts, strict=True)
    )
    texts = [" ".join(sentence) for sentence in rng.choice(words, (2 * size, 14)).tolist()]
    examples = pd.DataFrame({"expression": [*names, *names], "sentence_id": "", "text": texts, "score": 1.0})
    overwrite(
        study,
        expression_scores=scores,
        expression_usage=usage.assign(per_million=usage.occurrences / 50),
        expression_examples=examples.assign(start_char=0, end_char=6),
    )

    path = write_report(Study.at(study))
    assert path.stat().st_size < 15 * 10**6
    page = visit(path)
    expect(page.locator("#count")).to_have_text("130,000 of 130,000 expressions")
    assert page.locator("*").count() < 1000
    for row, shown in [(size - 1, 2), (size // 2, 0)]:
        page.fill("[name=search]", names[row])
        page.click("#rows tr")
        expect(page.locator("#detail h2")).to_have_text(names[row])
        expect(page.locator("blockquote")).to_have_count(shown)


def test_pairs_and_senses_are_shown_as_text_and_lead_to_their_words(demo, visit, tmp_path):
    study = copied(demo, tmp_path)
    figures = {
        "target_authors": [30, 2],
        "reference_authors": [9, 40],
        "lean": [1.1, -2.6],
        "q_value": 0.2,
        "score": 0.0,
    }
    senses = pd.DataFrame({"expression": "park", "sense": ["the park", HOSTILE], "example": HOSTILE, **figures})
    senses["score"] = 0.0
    overwrite(study, expression_senses=senses)
    page = visit(write_report(Study.at(study)), width=390)
    pairs = read_table(demo, "expression_pairs").sort_values("rank")
    assert page.locator("#pairs td:first-child span").all_text_contents() == pairs.target_expression.tolist()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.click("#senses button")
    expect(page.locator("#detail")).to_contain_text(f"{HOSTILE} 2 US, 40 GB/CA/AU authors")
