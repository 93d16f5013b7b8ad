"""What Spark needs from outside Python: Java, and Delta's two jars."""

import os
import re
import shutil
import subprocess
import tempfile
from importlib.metadata import version
from pathlib import Path

import platformdirs
import pyspark

from isogloss.errors import UserError
from isogloss.progress import log

MIN_JAVA = 17
GET_JAVA = "install it with 'apt install openjdk-17-jre-headless' or 'brew install openjdk@17', or set JAVA_HOME."


def find_java() -> str:
    """The Java that Spark's launcher will pick."""
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=os.path.join(home, "bin") if home else None)
    banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr if java else ""
    found = re.search(r'version "(?:1\.)?(\d+)', banner)
    if not (java and found and int(found[1]) >= MIN_JAVA):
        problem = f"this is Java {found[1]}" if found else f"there is none {f'in {home}' if home else 'on PATH'}"
        raise UserError(f"Spark needs Java {MIN_JAVA} or newer, and {problem}: {GET_JAVA}")
    return java


def delta_jars(java: str) -> list[Path]:
    """Fetched once, without the 31 dependencies that tables addressed by path do not need."""
    folder = Path(os.environ.get("ISOGLOSS_JARS") or platformdirs.user_cache_path("isogloss") / "jars").resolve()
    spark_line = ".".join(version("pyspark").split(".")[:2])
    delta = version("delta-spark")
    jars = {name: folder / f"{name}-{delta}.jar" for name in (f"delta-spark_{spark_line}_2.13", "delta-storage")}
    for name, jar in jars.items():
        if not jar.is_file():
            log.info("Fetching %s", jar.name)
            _fetch(java, name, delta, jar)
    return list(jars.values())


def _fetch(java: str, artifact: str, revision: str, jar: Path) -> None:
    ivy = next((Path(pyspark.__file__).parent / "jars").glob("ivy-*.jar"))
    jar.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=jar.parent) as scratch:
        fetched = Path(scratch, f"{artifact}.jar")
        wanted = ["-dependency", "io.delta", artifact, revision, "-notransitive", "-confs", "master"]
        ivy_run = subprocess.run(
            [java, "-jar", ivy, *wanted, "-cache", scratch, "-retrieve", f"{scratch}/[artifact].jar"],
            capture_output=True,
            text=True,
        )
        log.debug("%s%s", ivy_run.stdout, ivy_run.stderr)
        if ivy_run.returncode or not fetched.is_file():
            raise UserError(
                f"Could not download io.delta:{artifact}:{revision}. Check the network, or put it at {jar}."
            )
        fetched.replace(jar)
