import json
import os
import subprocess
import sys

ABSENT = "captum pyspark delta pyarrow pandas scipy sklearn pydantic benepar nltk spacy zstandard msgspec"
ABSENT += " jellyfish rapidfuzz lemminflect pycld2 pycountry simplemma stopwordsiso wordfreq"
BOTH = f"""
import sys
sys.modules.update(dict.fromkeys("{ABSENT}".split()))
from functools import partial
import isogloss.models.training.loop
from isogloss.bench import material
from isogloss.bench import timing
from isogloss.bench.__main__ import main
small = dict(vocab_size=1000, hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=64)
material.BertConfig = partial(material.BertConfig, **small)
timing.PEAK_SHAPES = [(64, 32, 32)]
main(["inference", "--size", "4"])
main(["scoring", "--size", "40", "--expressions", "2", "--reference-draws", "10"])
"""


def test_the_model_benchmarks_run_with_no_hub_and_none_of_the_other_libraries(tmp_path):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    process = subprocess.run([sys.executable, "-c", BOTH], env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    inference, scoring = map(json.loads, process.stdout.splitlines())
    assert "randomly initialised BERT-base" in scoring["classifier"]
    assert "Captum is not installed" in inference["baseline"]
    assert inference["correlation"] > 0.9
    assert scoring["compared_expressions"] == 2
