import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from support import ROOT, tiny_corpus

IN_A_SESSION = """
import sys
import isogloss
from pyspark.sql import SparkSession

local = {"spark.master": "local[2]", "spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
spark = SparkSession.builder.config(map=local | {"spark.ui.enabled": "false"}).getOrCreate()
posts, before = spark.read.json("in.ndjson").cache(), spark.conf.getAll
try:
    study = isogloss.mine(posts, group="country", target="US", reference="GB", until="counts")
    print(study.top_expressions(1)["target"].expression.item())
except isogloss.UserError as error:
    print(error)
print(spark.conf.getAll == before, posts.storageLevel.useMemory, posts.count(), isogloss.__file__)
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the checkout, with its wheel beside it."""
    source = tmp_path_factory.mktemp("package") / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "*-demo"))
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--no-build-isolation", "-w", source.parent]
    subprocess.run([*build, source], check=True)
    return source


def test_the_wheel_carries_every_module_profile_and_the_parser(source):
    wanted = {
        f"{package}/{path.relative_to(source / folder)}"
        for folder, package in [("libs/isogloss", "isogloss"), ("conf", "isogloss/conf")]
        for path in (source / folder).rglob("*.*")
    }
    carried = set(zipfile.ZipFile(next(source.parent.glob("*.whl"))).namelist())
    assert "isogloss/phrases/bundled/head.safetensors" in wanted
    assert wanted - carried == set()


@pytest.mark.slow
@pytest.mark.parametrize(("python", "expected"), [(sys.executable, "mom"), (shutil.which("false"), "PYSPARK_PYTHON")])
def test_the_wheel_mines_in_a_plain_session_of_the_users_or_says_what_it_lacks(source, tmp_path, python, expected):
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", tmp_path / "site"]
    subprocess.run([*install, next(source.parent.glob("*.whl"))], check=True)
    tiny_corpus(tmp_path / "in.ndjson", marked=True)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "PYSPARK_PYTHON": python}
    printed = subprocess.check_output([sys.executable, "-c", IN_A_SESSION], cwd=tmp_path, env=environment, text=True)
    first, last = printed.splitlines()
    assert (expected in first, last) == (True, f"True True 1203 {tmp_path}/site/isogloss/__init__.py")
