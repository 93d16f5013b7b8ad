"""`bench inference`: our occlusion against Captum's FeatureAblation at equal precision, on the same words."""

import random
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
import torch

from isogloss.attribution.soc import occlusion, occlusion_pairs
from isogloss.bench.material import Material
from isogloss.bench.timing import describe_hardware, matmul_peak, timed
from isogloss.models.classifier import REFERENCE, TARGET, SentenceClassifier
from isogloss.models.contexts import Context, Encoded
from isogloss.models.device import Hardware, choose_hardware
from isogloss.models.inference import Predictor
from isogloss.words import WORD

ROUNDS = 4
WARM_UP_SENTENCES = 20
FIGURES_OF_EACH_PRECISION = ("occlusions_per_second", "baseline_occlusions_per_second", "speedup", "share_of_peak")
Ablation = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def run(material: Material, sentences: int | None = None) -> dict[str, Any]:
    """The plain figures are of the precision that a run would use, on both sides. Those of fp32 follow."""
    hardware = choose_hardware(material.precision)
    figures = {**material.description, **describe_hardware(hardware), **_compared(material, hardware, sentences)}
    in_fp32 = figures if hardware.dtype == torch.float32 else _compared(material, choose_hardware("fp32"), sentences)
    figures |= {f"fp32_{name}": in_fp32[name] for name in FIGURES_OF_EACH_PRECISION}
    return figures | {"speedup_over_fp32": figures["occlusions_per_second"] / in_fp32["baseline_occlusions_per_second"]}


def _compared(material: Material, hardware: Hardware, sentences: int | None) -> dict[str, Any]:
    ours = Predictor(SentenceClassifier.load(material.classifier), hardware, material.batch_tokens)
    model = SentenceClassifier.load(material.classifier).to(hardware.device)
    model.encoder.to(hardware.dtype)
    baseline, ablate = _baseline(model)
    texts = sorted({span.text for span in material.spans})
    texts = [text for text, ids in zip(texts, model.encode(texts), strict=True) if len(ids) < model.max_tokens]
    wanted = sentences or (4000 if hardware.device.type == "cuda" else 400)
    texts = random.Random(material.options.seed).sample(texts, min(wanted, len(texts)))

    def theirs_of(part: list[str]) -> np.ndarray:
        return np.concatenate([_word_ablations(model, ablate, text) for text in part])

    def ours_of(part: list[str]) -> np.ndarray:
        return occlusion(ours, _words(part))

    theirs_of(texts[:WARM_UP_SENTENCES])
    ours_of(texts[:WARM_UP_SENTENCES])
    # The sides take turns, so that a machine whose speed drifts favours neither.
    parts = [texts[start::ROUNDS] for start in range(min(ROUNDS, len(texts)))]
    rounds = [(*timed(partial(theirs_of, part)), *timed(partial(ours_of, part))) for part in parts]
    expected, their_times, scores, our_times = zip(*rounds, strict=True)
    occlusions, peak = sum(map(len, scores)), matmul_peak(hardware)
    achieved = _operations(model, _words(texts)) / sum(our_times)
    return {
        "baseline": baseline,
        "sentences": len(texts),
        "occlusions": occlusions,
        "baseline_occlusions_per_second": occlusions / sum(their_times),
        "occlusions_per_second": occlusions / sum(our_times),
        "speedup": sum(their_times) / sum(our_times),
        "correlation": float(np.corrcoef(np.concatenate(expected), np.concatenate(scores))[0, 1]),
        "gflops": achieved / 1e9,
        "matmul_peak_gflops": peak / 1e9,
        "share_of_peak": achieved / peak,
    }


def _words(texts: list[str]) -> list[Context]:
    return [Context(text, *word.span()) for text in texts for word in WORD.finditer(text)]


def _baseline(model: SentenceClassifier) -> tuple[str, Ablation]:
    """A function from a sentence's ids and each token's group to the attribution of each token's group."""
    pad_id = model.tokenizer.pad_token_id

    def margin(ids: torch.Tensor) -> torch.Tensor:
        logits = model(ids, torch.ones_like(ids))
        return logits[:, TARGET] - logits[:, REFERENCE]

    def plain(ids: torch.Tensor, groups: torch.Tensor) -> torch.Tensor:
        ablated = groups == torch.arange(-1, int(groups.max()) + 1, device=ids.device)[:, None]
        margins = margin(torch.where(ablated, pad_id, ids))
        return (margins[0] - margins[1:])[groups]

    if not find_spec("captum"):
        return "a plain loop with one batch a sentence, as Captum is not installed", plain
    from captum.attr import FeatureAblation

    attribute = partial(FeatureAblation(margin).attribute, baselines=pad_id, perturbations_per_eval=model.max_tokens)
    return "Captum's FeatureAblation at equal precision, one batch a sentence", lambda ids, groups: attribute(
        ids, feature_mask=groups
    )


@torch.inference_mode()
def _word_ablations(model: SentenceClassifier, ablate: Ablation, text: str) -> np.ndarray:
    tokens = model.tokenizer(text, return_offsets_mapping=True)
    encoded = Encoded(tokens["input_ids"], tokens["offset_mapping"])
    words = [encoded.covering(*word.span()) for word in WORD.finditer(text)]
    # Every token needs a group, so the tokens outside words share one more.
    groups = np.full(len(encoded.ids), len(words))
    for number, positions in enumerate(words):
        groups[positions] = number
    device = model.head.weight.device
    attributions = ablate(torch.tensor([encoded.ids], device=device), torch.tensor(groups[None], device=device))
    values = attributions[0].cpu().numpy()
    return np.array([values[positions[0]] if positions else 0 for positions in words])


def _operations(model: SentenceClassifier, contexts: list[Context]) -> float:
    """Multiplications and additions in the layers' weight matrices, for the distinct inputs, with no padding."""
    weights = sum(layer.weight.numel() for layer in model.encoder.modules() if isinstance(layer, torch.nn.Linear))
    return 2.0 * weights * sum(map(len, set(map(tuple, occlusion_pairs(model, contexts)))))
