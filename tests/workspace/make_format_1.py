"""Makes format-1.tar.xz. Run it in an empty folder, with the Python of an install of commit a827e33.

The text is generated. The study has its own groups and encoder, a forgotten author and a report.
"""

import json
import random
import subprocess
import sys
import tarfile
from pathlib import Path

import torch
from transformers import BertConfig, BertModel, BertTokenizer

THINGS = ["kettle", "ladder", "radio", "tent", "bicycle", "gate", "table", "boots", "chair", "lamp", "clock", "rug"]
SETTINGS = """
groups: {by: column, column: shore, target: {name: West, values: [west]}, reference: {name: East, values: [east]}}
filter: {encoder: encoder, learning_rate: 0.003, epochs: 5, neutral_share: 0.5, binary_share: 0.9}
phrases: {method: ngrams, max_ngram: 1}
scoring: {sampler: null, budget: 6}
runtime: {precision: fp32}
seed: 5
"""


def isogloss(*arguments):
    subprocess.run([Path(sys.executable).with_name("isogloss"), *arguments], check=True)


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


rng = random.Random(0)
with open("posts.ndjson", "w") as file:
    for number in range(800):
        shore, word = [("west", "mom"), ("east", "mum")][number % 2]
        text = " ".join(["my", word if rng.random() < 0.5 else "dog", "has", "a", *rng.sample(THINGS, 3)])
        print(
            json.dumps({"id": f"p{number}", "author": f"writer{number % 100}", "shore": shore, "text": text}), file=file
        )

words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "my", "mom", "mum", "dog", "has", "a", ".", *THINGS]
BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained("encoder")
torch.manual_seed(0)
sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
BertModel(BertConfig(vocab_size=len(words), max_position_embeddings=128, **sizes)).save_pretrained("encoder")
Path("shores.yaml").write_text(SETTINGS)

isogloss("run", "posts.ndjson", "--config", "shores.yaml", "--out", "study", "--until", "ingest")
isogloss("forget", "study", "--author", "writer0")
isogloss("run", "--config", "shores.yaml", "--out", "study")
isogloss("report", "study")
with tarfile.open("format-1.tar.xz", "w:xz") as archive:
    for name in ("study", "encoder", "posts.ndjson"):
        archive.add(name, filter=anonymous)
