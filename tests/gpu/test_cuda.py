"""The CUDA paths against the CPU's results, with nothing but torch and transformers. `make test-gpu` runs them."""

import random
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from isogloss.attribution.sampler import ContextSampler
from isogloss.attribution.soc import occlusion
from isogloss.models.classifier import SentenceClassifier
from isogloss.models.contexts import Context, Occurrence
from isogloss.models.device import Hardware, choose_hardware, usable_gpus
from isogloss.models.embedding import Embedder, SpanEncoder
from isogloss.models.entailment import Entailment
from isogloss.models.inference import Predictor
from isogloss.models.ngrams import NgramWeights, ngram_keys
from isogloss.models.training.loop import Example, Plan, train

pytestmark = pytest.mark.skipif(not usable_gpus(), reason="there is no GPU that this torch can use")
CPU = Hardware(torch.device("cpu"), torch.float32)
WORDS = [f"w{number}" for number in range(200)]
SMALL = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 128}
PLAN = Plan(steps=80, batch_size=32, learning_rate=2e-3, side_weights=(1, 1), seed=0, embedding_rate=0.01)
# How far a result may be from the CPU's, in standard deviations of those.
TOLERANCE = {"fp32": 1e-3, "bf16": 0.25}
GIB = 2**30
each_precision = pytest.mark.parametrize("precision", TOLERANCE)


def saved(folder, kind=transformers.BertModel, **config):
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "mom", "mum", *WORDS]
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    kind(kind.config_class(**config)).save_pretrained(folder)
    return str(folder)


def examples(count, lengths=(3, 30)):
    rng = random.Random(0)
    rests = (" ".join(rng.choices(WORDS, k=rng.randint(*lengths))) for _ in range(count))
    return [Example(f"{['mom', 'mum'][number % 2]} {rest}", number % 2, None) for number, rest in enumerate(rests)]


TEXTS = [example.text for example in examples(200)]
CONTEXTS = [Context(text, 0, 3) for text in TEXTS]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return saved(tmp_path_factory.mktemp("encoder"), vocab_size=300, **SMALL)


@pytest.fixture
def memory_limit():
    def limit(gibibytes):
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
        torch.cuda.set_per_process_memory_fraction(min(1.0, gibibytes * GIB / torch.cuda.mem_get_info()[1]))

    yield limit
    torch.cuda.set_per_process_memory_fraction(1.0)


def fit(encoder, hardware, checkpoint, plan=PLAN, rows=None, on_step=lambda step: None):
    torch.manual_seed(0)
    model = SentenceClassifier(encoder, 3 if plan.alpha else 2, bool(plan.alpha), 128)
    train(model, lambda: rows or examples(512), plan, hardware, checkpoint, on_step)
    return model


def assert_agree(ours, expected, precision):
    assert np.abs(ours - expected).max() < TOLERANCE[precision] * expected.std()


@each_precision
@pytest.mark.parametrize("plan", [PLAN, replace(PLAN, alpha=0.6, binary_steps=40, embedding_rate=None, dropout=True)])
def test_a_model_trained_there_knows_the_sides_on_the_cpu(encoder, tmp_path, precision, plan):
    fit(encoder, choose_hardware(precision), tmp_path / "c.pt", plan).save(tmp_path / "model")
    model = SentenceClassifier.load(tmp_path / "model")
    assert Predictor(model, CPU).logits(model.encode(TEXTS)).argmax(1).tolist() == [0, 1] * 100


def test_training_goes_on_from_its_checkpoint(encoder, tmp_path):
    hardware, plan = choose_hardware("fp32"), replace(PLAN, steps=10, checkpoint_seconds=0, most_hidden=0.5)

    def crash(step):
        if step == 4:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        fit(encoder, hardware, tmp_path / "broken.pt", plan, on_step=crash)
    steps = []
    resumed = fit(encoder, hardware, tmp_path / "broken.pt", plan, on_step=steps.append)
    on_cpu = fit(encoder, CPU, tmp_path / "unbroken.pt", plan)
    assert steps == [5, 6, 7, 8, 9, 10]
    ours, expected = (Predictor(model, CPU).margins(model.encode(TEXTS)) for model in (resumed.cpu(), on_cpu))
    assert np.abs(ours - expected).max() < 0.02 * expected.std()


@each_precision
def test_occlusion_agrees_with_the_cpu(encoder, tmp_path, precision):
    model = fit(encoder, CPU, tmp_path / "c.pt", replace(PLAN, steps=20))
    keys = torch.from_numpy(np.unique(ngram_keys(model.encode(TEXTS))[0]))
    model.blend(1, NgramWeights(keys, torch.randn(len(keys))), 0.1)
    model.save(tmp_path / "model")
    predictors = (
        Predictor(SentenceClassifier.load(tmp_path / "model"), own) for own in (choose_hardware(precision), CPU)
    )
    assert_agree(*(occlusion(predictor, CONTEXTS) for predictor in predictors), precision)


@each_precision
def test_vectors_and_entailment_agree_with_the_cpu(encoder, tmp_path, precision):
    both = choose_hardware(precision), CPU
    assert_agree(*(SpanEncoder(encoder, own)(CONTEXTS) for own in both), precision)
    assert_agree(*(Embedder(encoder, own)(TEXTS) for own in both), precision)
    labels = {"id2label": {0: "contradiction", 1: "entailment"}, "initializer_range": 0.1}
    judge = saved(tmp_path, transformers.DebertaV2ForSequenceClassification, pooler_hidden_size=64, **labels, **SMALL)
    assert_agree(*(Entailment(judge, own)(TEXTS, TEXTS[::-1]) for own in both), precision)


def test_the_sampler_draws_the_words_that_it_draws_on_the_cpu(tmp_path):
    folder = saved(tmp_path, transformers.BertForMaskedLM, vocab_size=300, initializer_range=0.2, **SMALL)
    occurrences = [Occurrence(context, str(number), 3) for number, context in enumerate(CONTEXTS)]
    ours, expected = (
        ContextSampler.load(folder, own, 10, 0.3).sample(occurrences) for own in (choose_hardware("fp32"), CPU)
    )
    assert np.mean([one == other for one, other in zip(ours, expected, strict=True)]) > 0.98
    assert np.mean([context.text not in TEXTS for context in ours]) > 0.9


@each_precision
def test_the_papers_training_fits_12_gibibytes(tmp_path, memory_limit, precision):
    memory_limit(1000)
    plan = replace(PLAN, steps=3, batch_size=256, learning_rate=3e-5, embedding_rate=None, dropout=True)
    fit(saved(tmp_path), choose_hardware(precision), tmp_path / "c.pt", plan, examples(256, (130, 130)))
    print(f"{precision}: {torch.cuda.max_memory_reserved() / GIB:.1f} GiB")
    assert torch.cuda.max_memory_reserved() < 11 * GIB


def test_with_too_little_memory_passes_shrink_and_the_results_stay(tmp_path, memory_limit):
    folder, hardware, rows = saved(tmp_path), choose_hardware("fp32"), examples(256, (130, 130))
    plan = replace(PLAN, steps=3, batch_size=256, learning_rate=3e-5, embedding_rate=None)

    def margins(gibibytes):
        memory_limit(gibibytes)
        model = fit(folder, hardware, tmp_path / "c.pt", plan, rows)
        return Predictor(model, hardware, 2**18).margins(model.encode([row.text for row in examples(2048, (130, 130))]))

    ample, failures = margins(1000), torch.cuda.memory_stats()["num_ooms"]
    assert np.abs(margins(4) - ample).max() < 0.02 * ample.std()
    assert torch.cuda.memory_stats()["num_ooms"] >= failures + 2
