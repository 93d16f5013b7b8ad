"""Losses for each sentence. `sides` holds TARGET or REFERENCE."""

import math

import torch
from torch.nn.functional import cross_entropy

from isogloss.models.classifier import NEUTRAL


def binary_loss(logits: torch.Tensor, sides: torch.Tensor) -> torch.Tensor:
    return cross_entropy(logits[:, :NEUTRAL], sides, reduction="none")


def complementary_loss(logits: torch.Tensor, sides: torch.Tensor, alpha: float) -> torch.Tensor:
    """-log(p_own_side + alpha * p_neutral): a sentence's side only rules out the other side."""
    log_p = logits.log_softmax(1)
    own_side = log_p.gather(1, sides[:, None])[:, 0]
    return -torch.logaddexp(own_side, log_p[:, NEUTRAL] + math.log(alpha))
