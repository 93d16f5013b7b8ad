import numpy as np
import pytest

from isogloss.models.calibration import calibrate


@pytest.mark.parametrize("target_share", [0.5, 0.15])
@pytest.mark.parametrize(("bias", "spread"), [(0, 1), (-4, 1), (3, 5)])
def test_both_sides_keep_the_same_share_however_the_model_leans(target_share, bias, spread):
    rng = np.random.default_rng(0)

    def draw():
        is_target = rng.random(20_000) < target_share
        cue = np.where(is_target, 0.5, -0.5) + rng.normal(size=len(is_target))
        return np.column_stack([spread * cue + bias, -cue, rng.normal(0, 0.3, len(cue))]), is_target

    cuts, (logits, is_target) = calibrate(*draw(), neutral_share=0.7), draw()
    decisions = np.column_stack([*cuts.margins(*logits.T), np.zeros(len(logits))]).argmax(axis=1)
    assert (decisions == 2).mean() == pytest.approx(0.7, abs=0.02)
    assert (decisions[is_target] == 0).mean() == pytest.approx((decisions[~is_target] == 1).mean(), abs=0.03)


@pytest.mark.parametrize("is_informative", [True, False])
def test_the_neutral_logit_counts_only_where_it_knows_something(is_informative):
    rng = np.random.default_rng(0)
    is_target, is_marked = rng.random((2, 5000)) < [[0.5], [0.3]]
    cue = np.where(is_target, 1, -1) * is_marked + rng.normal(size=5000)
    neutral = -5.0 * is_marked if is_informative else rng.normal(0, 5, 5000)
    assert calibrate(np.column_stack([cue, -cue, neutral]), is_target, 0.7).against_neutral == is_informative
