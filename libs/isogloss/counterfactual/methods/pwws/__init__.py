"""A peer: TextAttack's PWWS (Ren et al. 2019). It runs in an environment of its own, and asks our black box."""

import json
import os
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from scipy.special import expit

from isogloss.counterfactual.black_box.queries import BlackBox
from isogloss.counterfactual.resources.tools import Tools
from isogloss.counterfactual.search import Method
from isogloss.counterfactual.text import Text
from isogloss.errors import UserError


class _Peer:
    def __init__(self, python: str) -> None:
        self._errors = TemporaryFile("w+")  # noqa: SIM115
        # Spark's PYTHONPATH holds our packages, and PWWS takes synonyms in the order of their hashes.
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | {"PYTHONHASHSEED": "0"}
        command = [os.path.expanduser(python), str(Path(__file__).with_name("attack.py"))]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=self._errors, env=environment, text=True
        )
        self.receive()

    def send(self, **message: Any) -> None:
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def receive(self) -> dict[str, Any]:
        if self._process.stdout and (line := self._process.stdout.readline()):
            return json.loads(line)
        self._errors.seek(0)
        raise UserError(f"TextAttack stopped: {self._errors.read().strip().rpartition(chr(10))[2]}")


def load(tools: Tools, trained: Path | None) -> Method:
    peer = _Peer(str(tools.settings.textattack_python))
    return lambda text, seed, clock: partial(_search, peer, text)


def _search(peer: _Peer, text: Text, box: BlackBox) -> Iterator[str]:
    # This also ends an attack whose budget ran out.
    peer.send(text=text.original)
    while "queries" in (message := peer.receive()):
        peer.send(probabilities=expit(box.flip_margins(message["queries"])).tolist())
    if message["flip"] is not None:
        yield message["flip"]
