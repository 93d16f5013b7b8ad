import os
import time

import pytest

from isogloss.pipeline.counterfactuals.guard import Failure, guarded


def test_a_hang_costs_its_process_and_an_error_only_its_call():
    first = guarded(120, os.getpid)
    with pytest.raises(Failure, match="it failed: ValueError: invalid literal"):
        guarded(120, int, "x")
    assert guarded(120, os.getpid) == first
    with pytest.raises(Failure, match=r"it hung, and was stopped after 0\.2 seconds"):
        guarded(0.2, time.sleep, 600)
    assert guarded(120, os.getpid) != first
