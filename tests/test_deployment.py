"""What can be checked of the image, the compose file and Spark's properties with no engine and no such cluster."""

import json
import os
import re
import subprocess
import zipfile

import pyspark
import pytest
import yaml

from isogloss.config.loading import CONF
from support import JOBS

ROOT = JOBS.parent


def run_with(tmp_path, program, body, command, **variables):
    (tmp_path / program).write_text(f"#!/bin/sh\n{body}\n")
    (tmp_path / program).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", **variables}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout


def test_compose_opens_only_loopback_ports_and_sets_no_secret():
    services = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"].values()
    assert {port.split(":")[0] for service in services for port in service.get("ports", [])} == {"127.0.0.1"}
    variables = [pair for service in services for pair in service.get("environment", {}).items()]
    assert {value for name, value in variables if re.search("secret|password|key", name, re.IGNORECASE)} == {None}


def test_the_image_is_not_root_and_installs_through_make_from_what_it_is_given():
    dockerfile = (ROOT / "docker/Dockerfile").read_text()
    assert re.findall(r"^USER (.*)", dockerfile, re.MULTILINE) == ["1000"]
    for line in (ROOT / ".dockerignore").read_text().splitlines():
        assert not line.startswith("!") or (ROOT / line[1:]).exists()
    make = re.search(r"^RUN .*(make install .*)", dockerfile, re.MULTILINE)[1]
    for torch in ("cpu", "cuda"):
        variables = os.environ | {"TORCH": torch, "JARS": "delta"}
        steps = subprocess.check_output(
            f"{make} --dry-run --always-make", shell=True, cwd=ROOT, env=variables, text=True
        )
        assert ("/whl/cpu" in steps) == (torch == "cpu")
        assert re.search(
            r'constraints.txt --editable ".\[s3\]".*pipeline.spark.jars delta.*requirements.txt', steps, re.DOTALL
        )


def test_the_entrypoint_starts_kubernetes_executors_with_their_options_in_order(tmp_path):
    names = "DRIVER_URL APPLICATION_ID RESOURCE_PROFILE_ID HOME EXECUTOR_ID EXECUTOR_CORES EXECUTOR_MEMORY"
    variables = {f"SPARK_{name}": "x" for name in [*names.split(), "EXECUTOR_POD_IP", "EXECUTOR_POD_NAME"]}
    variables |= {"SPARK_JAVA_OPT_10": "-Dlast=a b", "SPARK_JAVA_OPT_2": "-Dfirst"}
    command = [ROOT / "docker/entrypoint.sh", "executor"]
    arguments = run_with(tmp_path, "java", 'printf "%s\\n" "$@"', command, **variables).splitlines()
    assert arguments[:3] == ["-Dfirst", "-Dlast=a b", "-Xmxx"]
    (jar,) = (ROOT / pyspark.__path__[0] / "jars").glob("spark-kubernetes_*.jar")
    assert f"{arguments[5].replace('.', '/')}.class" in zipfile.ZipFile(jar).namelist()


def test_the_discovery_script_lists_the_gpus(tmp_path):
    found = run_with(tmp_path, "nvidia-smi", "echo 0; echo 1", [CONF / "find-gpus.sh"])
    assert json.loads(found) == {"name": "gpu", "addresses": ["0", "1"]}


@pytest.mark.parametrize("manager", ["standalone", "yarn", "kubernetes"])
def test_the_gpu_properties_give_each_task_one_whole_gpu(manager):
    plain, gpu = (
        dict(re.findall(r"^(spark.*?)=(.*)", (CONF / f"spark-{manager}{end}.properties").read_text(), re.MULTILINE))
        for end in ("", "-gpu")
    )
    assert plain["spark.dynamicAllocation.enabled"] == gpu["spark.dynamicAllocation.enabled"] == "false"
    tasks = int(gpu["spark.executor.cores"]) // int(gpu["spark.task.cpus"])
    assert (gpu["spark.task.resource.gpu.amount"], gpu["spark.executor.resource.gpu.amount"]) == ("1", str(tasks))
    assert not any("gpu" in key for key in plain)
