from isogloss.cli.terminal import print_csv, print_table
from isogloss.progress import describe


def test_text_is_not_taken_for_markup_or_an_escape_sequence(capsys):
    print_table(["[b]"], [["[red]x[/red] :smile: \x1b[2J"]])
    out = capsys.readouterr().out
    assert "[b]" in out
    assert "[red]x[/red] :smile:  [2J" in out


def test_text_is_not_taken_for_a_formula_and_numbers_stay_numbers(capsys):
    print_csv(["text", "score"], [["=1+1", -0.5], ["plain", None]])
    assert capsys.readouterr().out.splitlines() == ["text,score", "'=1+1,-0.5", "plain,"]


def test_progress_tells_the_rate_and_the_time_left():
    assert describe(1000, 10_000, "sentences", rate=100) == "1,000/10,000 sentences, 100/s, 0:01:30 left"
