import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogloss.errors import UserError
from isogloss.report.checking.prose import Prose
from isogloss.report.checking.rewriting import rewritten
from support import ENGLISH

# In each, "elevator" is prose and "ELEVATOR" is not.
MARKDOWN = """---
title: ELEVATOR
---
# An elevator

Take an **elevator**, [an elevator](https://example.com/a_(ELEVATOR) "ELEVATOR") or _an elevator_, not `ELEVATOR`.
See [this][ELEVATOR], <kbd>ELEVATOR</kbd>, ``a ` ELEVATOR``, ELEVATOR.png, /var/ELEVATOR/x and {{ ELEVATOR }}.

[ELEVATOR]: /ELEVATOR

    ELEVATOR = 1

~~~sh
ELEVATOR
~~~

> - take an
>   elevator <!-- ELEVATOR -->

| a | b |
|---|---|
| an elevator | `<b>` ELEVATOR_id |

<div class="ELEVATOR">an elevator</div>
"""
HTML = """<!DOCTYPE html><title>An elevator</title><style>.ELEVATOR { color: red }</style>
<script>if (a < b) ELEVATOR("<p>ELEVATOR</p>")</script>
<p id=ELEVATOR title="a > ELEVATOR">Take an&nbsp;<a href="ELEVATOR"><b>elevator</b></a> &amp; an
   elevator, not <code>an <i>ELEVATOR</i></code>.<!-- ELEVATOR --></p><pre>
ELEVATOR</pre><li>an elevator
"""
PIECES = ["<b>", "</b>", "<code>", "</code>", "<!--", "&amp;", "&", "<", "`", "```", "*", "[", "](", ")", "|", "---"]


def lifted(draft, markup):
    prose = Prose(draft, markup)
    found = [word.span() for word in re.finditer("(?i)elevator", prose.text)]
    return rewritten(draft, prose, [(*span, "lift") for span in found if prose.is_unbroken(*span)], ENGLISH)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \n"])
@pytest.mark.parametrize(("draft", "markup"), [(MARKDOWN, "markdown"), (HTML, "html")])
def test_only_prose_is_rewritten_and_an_article_fits_across_markup(draft, markup, newline):
    expected = re.sub(r"(?<![a-z])([Aa])n\b(?! <i>)", r"\1", draft).replace("elevator", "lift")
    assert lifted(draft.replace("\n", newline), markup) == expected.replace("\n", newline)


def test_a_phrase_with_markup_inside_is_found_but_not_replaceable():
    prose = Prose("<p>A parking <b>lot</b>, a parking\n lot.</p>", "html")
    assert [prose.is_unbroken(*found.span()) for found in re.finditer("parking lot", prose.text)] == [False, True]


def test_no_phrase_spans_two_blocks_or_code():
    for draft, markup in [("<td>car</td><td>park</td>", "html"), ("# car\npark", "markdown"), ("car `x` park", "text")]:
        assert not re.search(r"car\s?park", Prose(draft, markup).text)


def test_lines_and_columns_count_characters_from_one():
    draft = "é\r\n\n😀 mom"
    assert Prose(draft, "text").line_and_column(draft.index("mom")) == (3, 3)


@given(st.lists(st.sampled_from([*PIECES, " mom ", "\n", "\r", "\n\n", "    "])), st.sampled_from(["markdown", "html"]))
def test_every_word_of_the_prose_is_found_again_in_the_draft(pieces, markup):
    draft = "".join(pieces)
    prose = Prose(draft, markup)
    assert all(draft[slice(*prose.in_draft(*word.span()))] == "mom" for word in re.finditer("mom", prose.text))


def test_the_limit_is_on_the_prose():
    assert "mom" in Prose(f"<script>{'x ' * 50_000}</script>mom", "html").text
    with pytest.raises(UserError, match="the limit is 50,000"):
        Prose(f"<p>{'x ' * 50_000}</p>", "html")


@pytest.mark.parametrize(
    "draft",
    [
        "Wrap it in a <textarea>.\n\nThe elevator broke.",
        "---\n\nThe elevator broke.\n\n---",
        "It`s the elevator that didn`t work <![foo]>",
        "The elevator: [ELEVATOR][], [ELEVATOR], [it](/ELEVATOR\n'ELEVATOR'), $$ELEVATOR$$\n\n[ELEVATOR]: /a",
        f"The elevator `{'ELEVATOR ' * 99}`",
    ],
)
def test_stray_marks_hide_no_prose_and_labels_stay(draft):
    assert lifted(draft, "markdown") == draft.replace("elevator", "lift")


@pytest.mark.parametrize("before", ['He said, "An', "Note: An", "- An", "it—an", "WE TOOK AN"])
def test_an_article_is_known_wherever_a_clause_begins(before):
    assert lifted(f"{before} elevator", "text") == f"{before[:-1]} lift"
