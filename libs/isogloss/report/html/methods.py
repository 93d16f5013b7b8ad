"""A paragraph of methods, from a run's own settings and figures."""

from importlib.metadata import version
from pathlib import PurePath

from isogloss.listing import SIGNIFICANCE
from isogloss.results import Results


def methods_of(results: Results) -> str:
    settings, metrics, names = results.settings(), results.metrics, results.names
    sizes = [f"{metrics['sentences', f'{side} sentences']:,.0f} sentences of {name}" for side, name in names.items()]
    held = f", with {' and '.join(results.controls)} held fixed" if results.controls else ""
    parts = [f"We compared {' with '.join(sizes)}, using isogloss {version('isogloss')}{held}."]
    if results.has_counts:
        runs, backed = metrics["counts", "frequent runs"], metrics["counts", f"runs with q under {SIGNIFICANCE}"]
        parts.append(
            f"For each of {runs:,.0f} runs of up to five words with at least {settings.scoring.min_count} uses (of "
            f"each length the commonest {settings.scoring.max_runs:,} at most), we "
            "tested whether the sides differ in how many of their authors use it, among authors who write about as "
            f"much; {backed:,.0f} do, at a false discovery rate of {SIGNIFICANCE} (Benjamini and Hochberg 1995), "
            f"and of at most {2 * SIGNIFICANCE} among those that are not folded under another."
        )
    if not results.has_scores:
        return " ".join(parts)
    encoder, layers = settings.classifier.encoder, None if settings.classifier.encoder else settings.filter.layers
    model = f"the first {layers} layers of " * bool(layers) + PurePath(encoder or settings.filter.encoder).name
    model += ", blended with linear models of n-grams" * settings.classifier.with_ngrams
    judged = sum(metrics.get(("filter", f"{side} sentences judged"), 0) for side in names)
    if 0 < judged < sum(metrics["sentences", f"{side} sentences"] for side in names):
        parts.append(f"The models worked on {judged:,.0f} sentences: some for each candidate, and the rest at random.")
    kept = sum(metrics["filter", f"{side} sentences kept"] for side in names)
    parts.append(
        f"A filter kept the {kept:,.0f} sentences that were most typical of their own side. A classifier ({model}; "
        f"seed {settings.seed}) that was trained on those of the training authors told the sides apart with an AUC of "
        f"{metrics['classifier', 'test AUC']:.3f} on the sentences of held-out authors, against "
        f"{metrics['classifier', 'test AUC of tf-idf']:.3f} for tf-idf."
    )
    if not results.found_difference:
        return " ".join([*parts, "That was no better than chance, so the findings rest on the counts alone."])
    how = "sampling and occlusion (Jin et al. 2020)" if settings.scoring.sampler else "occlusion"
    parts.append(
        f"We scored {metrics['scores', 'expressions']:,.0f} expressions by {how}, following Watanabe, Murawaki and "
        "Kurohashi (2023), and ranked them by their scores and their authors together."
    )
    return " ".join(parts)
