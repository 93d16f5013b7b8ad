"""The line to the peer. A stub speaks for TextAttack, unless TEXTATTACK_PYTHON names a Python that has it."""

import os
import sys

import pytest

from isogloss.counterfactual import explain
from isogloss.errors import UserError
from reviews import sentiment

STUB = f"""#!{sys.executable}
import json
print("{{}}", flush=True)
text = json.loads(input())["text"]
tried = [text.replace("good", word) for word in ("great", "bad")]
print(json.dumps({{"queries": tried}}), flush=True)
chances = json.loads(input())["probabilities"]
print(json.dumps({{"flip": tried[chances.index(max(chances))]}}), flush=True)
"""


def test_the_peer_asks_our_black_box_and_its_failure_is_told(tmp_path):
    python = tmp_path / "python"
    python.write_text(STUB)
    python.chmod(0o700)
    found = explain("A good film.", sentiment, "pwws", textattack_python=python)
    assert (found.counterfactual, found.queries) == ("A bad film.", 4)
    for named, message in [(None, "Set counterfactuals.textattack_python"), (sys.executable, "TextAttack stopped: .")]:
        with pytest.raises(UserError, match=message):
            explain("A good film.", sentiment, "pwws", textattack_python=named)


@pytest.mark.slow
@pytest.mark.skipif("TEXTATTACK_PYTHON" not in os.environ, reason="needs TextAttack's environment")
def test_textattack_swaps_the_word_that_matters():
    found = explain("A good film.", sentiment, "pwws", textattack_python=os.environ["TEXTATTACK_PYTHON"])
    assert (found.word_edits, "good" in found.counterfactual) == (1, False)
