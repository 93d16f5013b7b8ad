import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pyspark
import pytest

from isogloss.config.loading import CONF, read_yaml
from support import set_options, tiny_corpus, tiny_settings

SPARK_HOME = Path(pyspark.__file__).parent
QUICK_JVM = "-XX:TieredStopAtLevel=1"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Cluster:
    """A standalone master and two one-core workers on loopback. The workers have no models and no hub."""

    def __init__(self, folder, gpus=()):
        self.folder, self.processes = folder, []
        self.environment = os.environ | {
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "GLOO_SOCKET_IFNAME": "lo",
            "PYSPARK_PYTHON": sys.executable,
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        }
        port = free_port()
        self.url = f"spark://127.0.0.1:{port}"
        self._start("master", "master.Master", "--port", port, options="-Dspark.master.rest.enabled=false")
        self._wait_for("master", "I have been elected leader")
        for number in range(2):
            name, options = f"worker{number}", ""
            if gpus:
                script = folder / f"{name}.sh"
                script.write_text(f"#!/bin/sh\necho '{json.dumps({'name': 'gpu', 'addresses': [gpus[number]]})}'\n")
                script.chmod(0o755)
                options = f"-Dspark.worker.resource.gpu.amount=1 -Dspark.worker.resource.gpu.discoveryScript={script}"
            size = ["--cores", 1, "--memory", "2g", "--work-dir", folder / name]
            self._start(name, "worker.Worker", self.url, *size, options=options)
        for number in range(2):
            self._wait_for(f"worker{number}", "Successfully registered with master")

        small = read_yaml(CONF / "spark-local.yaml")
        small |= {"spark.executor.memory": "1g", "spark.executor.extraJavaOptions": QUICK_JVM}
        small |= {"spark.sql.shuffle.partitions": 2, "spark.locality.wait": 0}
        self.properties = folder / "spark.properties"
        shipped = (CONF / f"spark-standalone{'-gpu' * bool(gpus)}.properties").read_text()
        small |= {"spark.executor.cores": 1, "spark.task.cpus": 1}
        self.properties.write_text(shipped + "".join(f"{key}={value}\n" for key, value in small.items()))

    def command(self, script, *arguments):
        submit = [SPARK_HOME / "bin/spark-submit", "--master", self.url, "--properties-file", self.properties]
        return list(map(str, [*submit, script, *arguments]))

    def submit(self, script, *arguments):
        """spark-submit joins the script's two streams."""
        command = self.command(script, *arguments)
        return subprocess.run(
            command, env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    def executors(self):
        workers, processes = {process.pid for process in self.processes}, psutil.process_iter(["ppid", "cmdline"])
        return [process for process in processes if process.info["ppid"] in workers and process.info["cmdline"]]

    def stop(self):
        for process in reversed(self.processes):
            for child in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
            process.kill()
            process.wait()

    def _start(self, name, role, *arguments, options):
        offline = {"HF_HOME": str(self.folder / "no-models"), "HF_HUB_OFFLINE": "1"}
        own = {name: value for name, value in self.environment.items() if not name.startswith("AWS_")}
        own |= {"AWS_EC2_METADATA_DISABLED": "true"}
        environment = own | offline | {"SPARK_DAEMON_JAVA_OPTS": f"{QUICK_JVM} {options}"}
        command = [SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{role}", "--host", "127.0.0.1"]
        command += ["--webui-port", 0, *arguments]
        with (self.folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen(list(map(str, command)), env=environment, stdout=log, stderr=log)
        self.processes.append(process)

    def _wait_for(self, name, line):
        log, deadline = self.folder / f"{name}.log", time.monotonic() + 90
        while line not in log.read_text():
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)


@pytest.fixture
def start_cluster(tmp_path_factory):
    clusters = []

    def start(gpus=()):
        clusters.append(Cluster(tmp_path_factory.mktemp("cluster"), gpus))
        return clusters[-1]

    yield start
    for cluster in clusters:
        cluster.stop()


@pytest.fixture
def study(tmp_path, tiny_encoder):
    """An input file, then the options that make a run of it short."""
    settings = [*tiny_settings(tiny_encoder), "filter.neutral_share=0.5", "filter.binary_share=0.9", "scoring.budget=4"]
    return [tiny_corpus(tmp_path / "in.ndjson", marked=True), *set_options([*settings, "phrases.method=ngrams"])]
