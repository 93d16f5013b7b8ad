import json

from isogloss.counterfactual import Explainer
from isogloss.models.classifier import SentenceClassifier
from isogloss.workspace.storage import written_folder
from support import ROOT, set_options


def test_the_command_explains_a_function_with_no_wordnet_and_a_workspace(isogloss, tmp_path, monkeypatch, tiny_encoder):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("nltk.data.path", [])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "liking.py").write_text(
        "def label(texts):\n    return ['yes' if 'good' in t else 'no' for t in texts]\n"
    )
    result = isogloss("explain", "--model", "liking:label", "--method", "SEDC", "A good\x1b [b]film", "")
    assert result.out.splitlines()[0] == "A [-good-]  [b]film"
    assert "no counterfactual: the text is empty" in result.out
    row = json.loads(isogloss("explain", "--model", "liking:label", "--format", "json", "-", stdin="A good film").out)
    assert (row["method"], row["word_edits"], "good" in row["counterfactual"]) == ("guided", 1, False)

    with written_folder(tmp_path / "study/models/classifier/0123") as folder:
        SentenceClassifier(tiny_encoder, 2, False, 16).save(folder)
    assert Explainer("study", "sedc")("my mom").label in ("target", "reference")
    for arguments, message in [
        (["--model", "nowhere:label"], "no module 'nowhere'"),
        (["--model", "liking:absent"], "Cannot import liking:absent"),
        (["--model", tiny_encoder], "not a text classifier"),
        (["--model", "study", "--method", "xspells"], "--data"),
        (["--model", "study", "--method", "magic"], "The methods are: sedc"),
        (["--model", "study", *set_options([f"counterfactuals.wordnet={tmp_path}"])], "holds no WordNet"),
    ]:
        result = isogloss("explain", *arguments, "text")
        assert (result.code, message in result.err) == (2, True), result.err


def test_the_manuals_example_runs():
    manual = (ROOT / "docs/how-to/explain-a-classifier.md").read_text()
    exec(manual.partition("```python")[2].partition("```")[0], scope := {})
    assert scope["found"].flipped
