import math

import pytest
import torch

from isogloss.models.classifier import NEUTRAL, REFERENCE, TARGET
from isogloss.models.training.losses import complementary_loss


def test_the_loss_is_minus_the_log_of_own_side_plus_alpha_times_neutral():
    logits = torch.tensor([[0.5, 0.2, 0.3]] * 2).log()
    losses = complementary_loss(logits, torch.tensor([TARGET, REFERENCE]), alpha=0.6)
    assert losses.tolist() == pytest.approx([-math.log(0.68), -math.log(0.38)])


@pytest.mark.parametrize(("posterior", "winner"), [(0.5, NEUTRAL), (0.77, NEUTRAL), (0.83, TARGET), (0.1, REFERENCE)])
def test_neutral_wins_until_the_posterior_passes_half_of_one_plus_alpha(posterior, winner):
    logits = torch.zeros(1, 3, requires_grad=True)
    optimizer = torch.optim.Adam([logits], lr=0.1)
    for _ in range(300):
        optimizer.zero_grad()
        losses = complementary_loss(logits.expand(2, 3), torch.tensor([TARGET, REFERENCE]), alpha=0.6)
        (losses @ torch.tensor([posterior, 1 - posterior])).backward()
        optimizer.step()
    assert logits.argmax() == winner
