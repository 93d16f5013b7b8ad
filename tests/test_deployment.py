"""What can be checked of the image, the compose file and Spark's properties with no engine and no such cluster."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nltk
import pyspark
import pytest
import yaml

from isogloss.config.loading import CONF
from isogloss.counterfactual.resources.wordnet import wordnet_folder
from support import JOBS, WORDNET

ROOT = JOBS.parent
MAKES_JAVA = """bin=$5/lib/jvm/bin; mkdir -p $bin; echo 'echo version \\"17\\"' > $bin/java; chmod +x $bin/java"""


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
    assert re.findall(r"^USER (.*)", dockerfile, re.MULTILINE) == ["1000", "1000"]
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


@pytest.mark.parametrize(
    ("visible", "count"), [(None, 4), ("2,3", 2), ("GPU-1a2b", 1), ("1,7,2", 1), ("", 0), ("-1", 0)]
)
def test_the_discovery_script_numbers_the_gpus_as_cuda_does(tmp_path, visible, count):
    variables = {} if visible is None else {"CUDA_VISIBLE_DEVICES": visible}
    found = run_with(tmp_path, "nvidia-smi", "seq 0 3", [CONF / "find-gpus.sh"], **variables)
    assert json.loads(found) == {"name": "gpu", "addresses": list(map(str, range(count)))}


@pytest.mark.skipif(WORDNET == "null", reason="Debian's WordNet is not installed")
def test_the_images_wordnet_is_found_with_no_setting(tmp_path, monkeypatch):
    step = re.search(r"^RUN (mkdir -p /usr/share/nltk_data.*\n.*)", (ROOT / "docker/Dockerfile").read_text(), re.M)[1]
    assert "/usr/share/nltk_data" in nltk.data.path
    step = step.replace("/usr/share/nltk_data", str(tmp_path)).replace("python", sys.executable)
    subprocess.run(step, shell=True, check=True)
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert (wordnet_folder(None, fetch=False) / "data.noun").read_bytes() == Path(WORDNET, "data.noun").read_bytes()


def test_the_kubernetes_job_gives_its_driver_an_address_and_an_account():
    parts = {part["kind"]: part for part in yaml.safe_load_all((ROOT / "docker/kubernetes.yaml").read_text())}
    pod = parts["Job"]["spec"]["template"]["spec"]
    (driver,) = pod["containers"]
    assert parts["RoleBinding"]["subjects"] == [{"kind": "ServiceAccount", "name": pod["serviceAccountName"]}]
    command = " ".join(driver["args"])
    assert set(re.findall(r"\$\((\w+)\)", command)) == {variable["name"] for variable in driver["env"]}
    assert "spark.driver.host=$(POD_IP)" in command
    assert [(ROOT / path).is_file() for path in re.findall(r"/opt/isogloss/(\S+)", command)] == [True, True]


@pytest.mark.parametrize(
    ("programs", "outcome"),
    [
        ({"java": "echo 'openjdk version \"21.0.1\"'", "conda": "exit 1"}, ""),
        ({"java": "echo 'java version \"1.8.0\"'", "conda": MAKES_JAVA}, "Installing Java 17 from conda-forge"),
        ({"conda": "exit 1"}, "Installing Java 17 from conda-forge"),
        ({"apt-get": "exit 0", "id": "echo 1000"}, ""),
    ],
)
def test_java_is_installed_only_where_it_lacks_and_needs_no_sudo(tmp_path, programs, outcome):
    for name in ("mkdir", "ln", "chmod"):
        (tmp_path / name).symlink_to(shutil.which(name))
    for name, body in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    command = [shutil.which("bash"), CONF / "get-java.sh", tmp_path / "venv"]
    done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert (done.stderr.partition(" into")[0], done.returncode) == (outcome, 0)
    assert (tmp_path / "venv/jvm/bin/java").exists() == (MAKES_JAVA in programs.values())
    wrong = subprocess.check_output([*command, "--check"], env={"PATH": str(tmp_path)}, text=True)
    assert ("sudo apt install" in wrong) == ("java" not in programs)


@pytest.mark.parametrize("manager", ["standalone", "yarn", "kubernetes"])
def test_the_gpu_properties_give_each_task_one_whole_gpu(manager):
    plain, gpu = (
        dict(re.findall(r"^(spark.*?)=(.*)", (CONF / f"spark-{manager}{end}.properties").read_text(), re.MULTILINE))
        for end in ("", "-gpu")
    )
    assert plain["spark.dynamicAllocation.enabled"] == gpu["spark.dynamicAllocation.enabled"] == "false"
    assert plain["spark.sql.shuffle.partitions"] == gpu["spark.sql.shuffle.partitions"]
    tasks = int(gpu["spark.executor.cores"]) // int(gpu["spark.task.cpus"])
    assert (gpu["spark.task.resource.gpu.amount"], gpu["spark.executor.resource.gpu.amount"]) == ("1", str(tasks))
    assert not any("gpu" in key for key in plain)
