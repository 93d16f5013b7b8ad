import json

import pytest
import zstandard

from isogloss.bench import ingest
from isogloss.bench.ingest.baseline import Baseline
from isogloss.bench.ingest.dump import dump_lines, write_dump
from isogloss.errors import UserError


def test_generated_rows_are_full_size_under_the_real_window(tmp_path):
    archive = write_dump(tmp_path / "RC.zst", dump_lines(300, ["one text", "another"])).read_bytes()
    assert zstandard.get_frame_parameters(archive).window_size == 2**31
    lines = zstandard.ZstdDecompressor(max_window_size=2**31).decompressobj().decompress(archive).splitlines()
    rows = list(map(json.loads, lines))
    assert len({row["id"] for row in rows}) == 300
    assert all(1500 < len(line) < 2000 for line in lines)
    assert {len(row) for row in rows} == {71}
    assert {row["body"] for row in rows} == {"one text", "another", "[deleted]", "[removed]"}


def test_the_figures_are_flat_and_agree_with_each_other():
    figures = ingest.run(rows=1000, texts=["Half an emoji \ud83d for u/someone", "Plain"])
    assert json.loads(json.dumps(figures)) == figures
    assert all(figure > 0 for figure in figures.values())
    assert figures["rows"] == 1000
    seconds = {
        side: sum(1000 / figures[f"pass{number}_{side}_rows_per_second"] for number in (1, 2))
        for side in ("reader", "baseline")
    }
    assert figures["speedup"] == pytest.approx(seconds["baseline"] / seconds["reader"])


def test_sides_that_give_different_rows_are_not_compared(monkeypatch):
    second_pass = Baseline.second_pass
    monkeypatch.setattr(Baseline, "second_pass", lambda *given: list(second_pass(*given))[1:])
    with pytest.raises(AssertionError, match="different rows"):
        ingest.run(rows=1000)


def test_what_is_no_dump_is_refused(tmp_path):
    (tmp_path / "rows.csv").write_text("body\nx\n")
    with pytest.raises(UserError, match="is not a dump"):
        ingest.run(tmp_path / "rows.csv")
    with pytest.raises(UserError, match="is empty"):
        ingest.run(write_dump(tmp_path / "RC.zst", iter([])))
