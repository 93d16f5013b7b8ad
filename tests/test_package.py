import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_carries_every_module_profile_and_the_parser(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "*-demo"))
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--no-build-isolation", "-w", tmp_path]
    wanted = {
        f"{package}/{path.relative_to(source / folder)}"
        for folder, package in [("libs/isogloss", "isogloss"), ("conf", "isogloss/conf")]
        for path in (source / folder).rglob("*.*")
    }
    subprocess.run([*build, source], check=True)
    carried = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    assert "isogloss/phrases/bundled/head.safetensors" in wanted
    assert wanted - carried == set()
