import subprocess
import sys
import time

import pytest

from isogloss.bench.processes import Usage

BUSY = "import time\nheld = b'x' * 300_000_000\nwhile time.process_time() < 1: pass\ntime.sleep(1)"
PARENT = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {BUSY!r}])"


def test_usage_counts_a_grandchild_that_has_ended():
    with Usage() as usage:
        subprocess.run([sys.executable, "-c", PARENT])
    assert any(seconds == pytest.approx(1, abs=0.1) for seconds in usage.between(0, time.time()).values())
    assert usage.cpu_seconds > 1
    assert not any(usage.between(time.time(), time.time() + 1).values())
    assert usage.peak_mb["worker"] > 300
