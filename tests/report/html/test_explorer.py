"""The report, in a real browser."""

import json
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from deltalake import write_deltalake
from playwright.sync_api import expect

from isogloss import Study
from isogloss.report.html.explorer import write_report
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


def in_turn(scores):
    """The unfolded rows as the page lists them: each side's best in turn, and then the names."""
    rows = scores[scores.core == scores.index].assign(is_name=lambda own: own.kind == "name")
    rows = rows.assign(is_reference=rows.typicality <= 0, order=rows["rank"] * np.where(rows.typicality > 0, 1, -1))
    rows["place"] = rows.groupby(["is_name", "is_reference"]).order.rank()
    return rows.sort_values(["is_name", "place", "is_reference"])


def exported(page):
    with page.expect_download() as download:
        page.click("#export")
    return pd.read_csv(download.value.path(), keep_default_na=False, encoding="utf-8-sig")


def test_the_table_searches_sorts_and_filters(demo, report, visit):
    page, scores = visit(report), scores_of(demo).sort_values("rank")
    cores = in_turn(scores)
    expect(page.locator(".names")).to_have_text("Names in US: uncle sam")
    assert listed(page) == cores.index[:25].tolist()
    page.click("#more")
    assert listed(page) == cores.index[:125].tolist()

    page.select_option("[name=side]", "reference")
    page.uncheck("[name=wording]")
    assert listed(page) == cores.query("typicality < 0 and kind != 'wording'").index.tolist() != []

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
    page, scores = visit(report), scores_of(demo)
    sentences = read_table(demo, "sentences").merge(read_table(demo, "filtered_sentences"))
    for name, (_, own) in zip(["GB/CA/AU", "US"], sentences.groupby("side"), strict=True):
        for step, count in {"usable": len(own), "kept by the filter": own.kept.sum()}.items():
            expect(page.locator("#funnel")).to_contain_text(f"Sentences {step}: {name}{count:,}")
    expect(page.locator("#figures")).to_contain_text(f"{read_metrics(demo, 'classifier')['test AUC']:.3f}")
    page.uncheck("[name=fold]")
    rows = exported(page).set_index("expression").sort_index()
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
    first, second = in_turn(scores.set_index("expression")).index[:2]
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
    assert f"{HOSTILE[:25]}…" in ElementTree.fromstring(Study.at(study).plot().svg).itertext()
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
    assert page.locator("*").count() < 2000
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


def test_it_opens_on_both_sides_best_and_says_only_what_the_evidence_does(demo, report, visit):
    page, cores = visit(report), in_turn(scores_of(demo))
    for side, is_reference in [("target", False), ("reference", True)]:
        best = cores[(cores.is_reference == is_reference) & ~cores.is_name].index[:10]
        assert page.locator(f"#best .{side} li button").all_text_contents() == best.tolist()
        expect(page.locator(f"#best .{side} li").first).to_be_in_viewport()
    assert page.locator("#rows td:first-child").all_text_contents()[:4] == ["1", "1", "2", "2"]
    assert page.locator("dt").all_text_contents() == ["Score", "q", "Kind", "Rank"]
    page.fill("[name=search]", cores.q_value.idxmax())
    expect(page.locator("#rows tr").first).to_contain_text("unclear")
    expect(page.locator("#detail")).to_contain_text("too few authors back a lean")


def test_every_point_leads_to_its_row(demo, report, visit):
    """Points that lie on each other are offered in the panel."""
    page, cores = visit(report), in_turn(scores_of(demo))
    missed = page.evaluate(
        """async (expressions) => {
            const canvas = document.querySelector("canvas"), missed = [];
            const shown = async (old) => {
                while (document.querySelector("#detail h2") === old) await new Promise((go) => setTimeout(go));
                return document.querySelector("#detail h2");
            };
            for (const expression of expressions) {
                const [x, y] = canvas.pointOf(expression), box = canvas.getBoundingClientRect();
                let title = document.querySelector("#detail h2");
                const at = { clientX: Math.round(box.left + x), clientY: Math.round(box.top + y) };
                canvas.dispatchEvent(new MouseEvent("click", at));
                title = await shown(title);
                const offers = [...document.querySelectorAll(".beside button")];
                const offer = offers.find((button) => button.textContent === expression);
                if (offer) {
                    offer.click();
                    title = await shown(title);
                }
                const line = document.querySelector("#rows .chosen"), top = line?.getBoundingClientRect().top;
                const isUp = line?.querySelector("button").textContent === expression && top > -1 && top < innerHeight;
                if (title.textContent !== expression || !isUp) missed.push(expression);
            }
            return missed;
        }""",
        cores.index.tolist(),
    )
    assert (missed, len(cores) > 200) == ([], True)


def test_a_link_a_reload_and_back_keep_the_view(demo, report, visit):
    page, cores = visit(report), in_turn(scores_of(demo))
    page.select_option("[name=side]", "reference")
    by_place = listed(page)
    page.click("[data-sort=score]")
    by_score = listed(page)
    assert cores.score[by_score[0]] == pytest.approx(cores.score.min(), abs=0.01)
    page.locator("#rows tr").nth(3).click()
    page.reload()
    expect(page.locator("#detail h2")).to_have_text(by_score[3])
    assert listed(page) == by_score
    for _ in range(2):
        page.go_back()
    expect(page.locator("#rows button").first).to_have_text(by_place[0])
    assert listed(page) == by_place == cores.index[cores.is_reference][:25].tolist()


def test_a_copied_link_opens_the_same_view(report, visit):
    page = visit(report)
    page.uncheck("[name=fold]")
    page.fill("[name=search]", "mum")
    expect(page.locator("#detail h2")).to_have_text("mum")
    page.locator("#rows tr").nth(2).click()
    rows, link = listed(page), page.url
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator("#detail h2")).to_have_text(rows[2])
    expect(page.locator("[name=search]")).to_have_value("mum")
    assert (listed(page), page.is_checked("[name=fold]")) == (rows, False)


def test_each_sides_best_is_labelled_and_the_ring_follows_the_filters(demo, report, visit):
    page, cores = visit(report), in_turn(scores_of(demo))
    page.evaluate(
        """() => {
            const pen = CanvasRenderingContext2D.prototype, { strokeText, stroke, reset } = pen;
            window.drawn = { labels: {}, rings: 0 };
            pen.strokeText = function (text, x, y) {
                drawn.labels[text] = { x: x + 8, y };
                strokeText.call(this, text, x, y);
            };
            pen.stroke = function () { drawn.rings++; stroke.call(this); };
            pen.reset = function () { drawn.rings = 0; reset.call(this); };
        }"""
    )
    page.check("[name=significant]")
    labels = page.evaluate("drawn.labels")
    assert set(cores.index[:2]) <= labels.keys()
    page.click("canvas", position=labels[cores.index[1]])
    expect(page.locator("#detail h2")).to_have_text(cores.index[1])
    assert page.evaluate("drawn.rings") == 1
    page.select_option("[name=side]", "target")
    expect(page.locator("#detail h2")).to_have_text(cores.index[0])
    page.fill("[name=search]", "no such thing")
    page.wait_for_function("drawn.rings === 0")


def test_search_finds_a_folded_phrase_and_the_panel_follows_the_filters(report, visit):
    page = visit(report)
    page.fill("[name=search]", "parking")
    assert listed(page)[:2] == ["parking", "parking lot"]
    expect(page.locator("#detail h2")).to_have_text("parking")
    page.select_option("[name=side]", "reference")
    expect(page.locator("#detail")).to_contain_text("No expression passes")


@pytest.mark.parametrize("width", [390, 641, 801, 1024, 1250, 1340])
def test_at_no_width_does_the_page_scroll_sideways_or_the_panel_cover_a_column(report, visit, width):
    page = visit(report, width)
    page.click("#rows tr")
    table, panel = (page.locator(part).bounding_box() for part in ("#list table", "#detail"))
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert table["x"] + table["width"] <= panel["x"] or panel["width"] == width


def test_the_figure_and_the_methods_can_be_taken_out_and_a_print_keeps_its_bars(demo, report, visit):
    page, study = visit(report), Study.at(demo)
    with page.expect_download() as download:
        page.click("#export-figure")
    ours, theirs = ElementTree.parse(download.value.path()).getroot(), ElementTree.fromstring(study.plot().svg)
    assert [*ours.itertext()] == [*theirs.itertext()]
    assert {"stroller", "pram"} <= set(ours.itertext())
    expect(page.locator("#methods")).to_contain_text(f"AUC of {read_metrics(demo, 'classifier')['test AUC']:.3f}")
    page.emulate_media(media="print")
    expect(page.locator("#best b").first).to_have_css("print-color-adjust", "exact")
    assert min(page.locator("#best b").first.bounding_box()[size] for size in ("width", "height")) > 2
