import os

import pytest
import torch

from isogloss.errors import UserError
from isogloss.models import device
from isogloss.models.device import choose_hardware, gpu_trouble
from pretend_gpus import A10, FUTURE, T4, V100, pretended


@pytest.mark.parametrize(
    ("gpus", "arguments", "place", "words"),
    [
        ([T4, A10], ("auto", 0), "cuda:0", "T4 in fp32"),
        ([T4, A10], ("auto", 1), "cuda:1", "A10 in bf16"),
        ([V100, A10], ("fp32", 0, "cuda"), "cuda:1", "A10 in fp32"),
        ([A10], ("fp32", 0, "cpu"), "cpu", "the CPU in fp32"),
    ],
)
def test_the_device_and_its_precision_follow_the_settings(gpus, arguments, place, words):
    with pretended(*gpus):
        hardware = choose_hardware(*arguments)
        assert (str(hardware.device), hardware.in_words()) == (place, words)


@pytest.mark.parametrize(
    ("gpus", "cuda", "mend"),
    [
        ([V100], "13.0", r"no kernels for the V100 \(sm_70\).*whl/cu126"),
        ([FUTURE], "13.0", "for a newer CUDA"),
        ([], "13.0", "cannot use the Tesla T4 with driver 535.54. Update the driver"),
        ([], None, "for the CPU alone.*Install the CUDA build"),
    ],
)
def test_a_gpu_that_this_torch_cannot_use_is_named_with_the_mend(tmp_path, monkeypatch, gpus, cuda, mend):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'Tesla T4, 535.54'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), os.pathsep)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    warned = []
    monkeypatch.setattr(device.logging.getLogger("isogloss"), "warning", lambda line, trouble: warned.append(trouble))
    device._warn_once.cache_clear()
    with pretended(*gpus):
        assert [choose_hardware().device.type for _ in range(2)] == ["cpu", "cpu"]
        with pytest.raises(UserError, match=mend) as refusal:
            choose_hardware(device="cuda")
    assert warned == [str(refusal.value)]
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pretended():
        assert gpu_trouble() is None


@pytest.mark.parametrize("built_for", [["sm_75", "compute_120"], ["gfx90a"]])
def test_portable_code_and_rocm_serve_any_later_gpu(built_for):
    with pretended(FUTURE, built_for=built_for):
        assert choose_hardware().device.type == "cuda"


def test_mps_is_taken_only_when_asked_for_and_present(monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    with pretended():
        assert (choose_hardware(device="mps").in_words(), choose_hardware().device.type) == ("MPS in fp32", "cpu")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.raises(UserError, match="no Apple GPU"):
        choose_hardware(device="mps")
