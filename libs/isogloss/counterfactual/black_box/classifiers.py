"""The benchmark's three black boxes, trained into a folder."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import joblib
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from transformers import AutoModelForSequenceClassification

from isogloss.counterfactual.black_box.model_names import SKLEARN_FILE
from isogloss.counterfactual.learning import Learner, batches
from isogloss.counterfactual.resources.tools import Tools
from isogloss.models.batching import pad
from isogloss.models.classifier import load_tokenizer
from isogloss.models.hub import model_folder

MAX_TRAINING_TOKENS = 128
LEARNING_RATE = 7e-5
TREES = 500
MAX_STARTS = 5


def train(name: str, texts: Sequence[str], labels: Sequence[str], tools: Tools, folder: Path) -> None:
    if name == "distilbert":
        _tune_transformer(texts, labels, tools, folder)
        return
    features = TfidfVectorizer() if tools.settings.features == "tfidf" else CountVectorizer()
    for seed in range(tools.seed, tools.seed + MAX_STARTS):
        if name == "forest":
            learner = RandomForestClassifier(TREES, random_state=seed)
        else:
            batch = min(200, len(texts) // 10 + 1)
            learner = MLPClassifier((100, 4), batch_size=batch, tol=1e-3, n_iter_no_change=5, random_state=seed)
        with warnings.catch_warnings(action="ignore"):
            model = make_pipeline(features, learner).fit(texts, labels)
        # All four units of the MLP's last layer can die at the start, which leaves a constant.
        if len(set(model.predict(texts[:1000]))) > 1:
            break
    joblib.dump(model, folder / SKLEARN_FILE)


def _tune_transformer(texts: Sequence[str], labels: Sequence[str], tools: Tools, folder: Path) -> None:
    name, device, classes = tools.settings.transformer, tools.hardware.device, sorted(set(labels))
    torch.manual_seed(tools.seed)
    model = AutoModelForSequenceClassification.from_pretrained(
        model_folder(name), id2label=dict(enumerate(classes)), dtype=torch.float32, attn_implementation="eager"
    )
    # Dropout stays off and the word vectors fixed: in a few epochs neither helps, and both cost time.
    model.to(device).eval().get_input_embeddings().requires_grad_(False)
    tokenizer = load_tokenizer(name)
    sequences = tokenizer(list(texts), truncation=True, max_length=MAX_TRAINING_TOKENS)["input_ids"]
    targets = torch.tensor(list(map(classes.index, labels)), device=device)
    steps = batches(list(map(len, sequences)), 32, tools.settings.transformer_steps, 3, tools.seed)
    learner = Learner(len(steps), (model.parameters(), LEARNING_RATE))
    for batch in steps:
        ids, mask = pad([sequences[i] for i in batch], tokenizer.pad_token_id, device)
        with tools.hardware.autocast():
            loss = model(input_ids=ids, attention_mask=mask, labels=targets[batch]).loss
        learner.step(loss)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
