import pytest
import torch

from isogloss.models.training.schedule import linear_schedule


@pytest.mark.parametrize(("steps", "expected"), [(1, [1]), (20, [0.5, *(left / 19 for left in range(19, 0, -1))])])
def test_the_rate_rises_and_falls_and_no_step_has_none(steps, expected):
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1)
    schedule, rates = linear_schedule(optimizer, steps), []
    for _ in range(steps):
        rates.append(optimizer.param_groups[0]["lr"])
        optimizer.step()
        schedule.step()
    assert rates == pytest.approx(expected)
