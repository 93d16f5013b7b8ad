"""What Spark needs from outside Python: Java, Delta's two jars, and three more for S3."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies_environment

import platformdirs
import pyspark

from isogloss.errors import UserError
from isogloss.progress import log
from isogloss.workspace.storage import move

MIN_JAVA = 17
GET_JAVA = "install it with 'apt install openjdk-17-jre-headless' or 'brew install openjdk@17', or set JAVA_HOME."
# Those of the Hadoop that pyspark carries.
S3_ARTIFACTS = [
    ("org.apache.hadoop", "hadoop-aws", "3.5.0"),
    ("software.amazon.awssdk", "bundle", "2.35.4"),
    ("software.amazon.s3.analyticsaccelerator", "analyticsaccelerator-s3", "1.3.1"),
]


def find_java() -> str:
    """The Java that Spark's launcher will pick. One that `make` has put in this environment needs no setting up."""
    if not os.environ.get("JAVA_HOME") and (own := Path(sys.prefix, "jvm")).is_dir():
        os.environ["JAVA_HOME"] = str(own)
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=os.path.join(home, "bin") if home else None)
    banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr if java else ""
    found = re.search(r'version "(?:1\.)?(\d+)', banner)
    if not (java and found and int(found[1]) >= MIN_JAVA):
        problem = f"this is Java {found[1]}" if found else f"there is none {f'in {home}' if home else 'on PATH'}"
        raise UserError(f"Spark needs Java {MIN_JAVA} or newer, and {problem}: {GET_JAVA}")
    return java


def delta_jars(java: str, ivy_settings: str | None = None) -> list[Path]:
    spark_line = ".".join(version("pyspark").split(".")[:2])
    names = (f"delta-spark_{spark_line}_2.13", "delta-storage")
    return [_jar(java, "io.delta", name, version("delta-spark"), ivy_settings) for name in names]


def s3_jars(java: str, ivy_settings: str | None = None) -> list[Path]:
    return [_jar(java, *artifact, ivy_settings) for artifact in S3_ARTIFACTS]


def _jar(java: str, group: str, artifact: str, revision: str, ivy_settings: str | None) -> Path:
    """Fetched once, without its dependencies: Spark has those that are needed."""
    folder = Path(os.environ.get("ISOGLOSS_JARS") or platformdirs.user_cache_path("isogloss") / "jars").resolve()
    jar = folder / f"{artifact}-{revision}.jar"
    if not jar.is_file():
        log.info("Fetching %s", jar.name)
        _fetch(java, group, artifact, revision, jar, ivy_settings)
    return jar


def _fetch(java: str, group: str, artifact: str, revision: str, jar: Path, ivy_settings: str | None) -> None:
    # spark-submit loads pyspark from an archive, and says where Spark is.
    home = os.environ.get("SPARK_HOME") or Path(pyspark.__file__).parent
    ivy = next(Path(home, "jars").glob("ivy-*.jar"))
    jar.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=jar.parent) as scratch:
        fetched = Path(scratch, f"{artifact}.jar")
        wanted = ["-dependency", group, artifact, revision, "-notransitive", "-confs", "master"]
        wanted += ["-settings", ivy_settings] if ivy_settings else []
        # In a file that only this user can read, since one may be a password.
        options = Path(scratch, "options")
        lines = (json.dumps(f"-D{key}={value}", ensure_ascii=False) for key, value in _proxy_properties().items())
        options.write_text("\n".join(lines), encoding="utf-8")
        ivy_run = subprocess.run(
            [java, f"@{options}", "-jar", ivy, *wanted, "-cache", scratch, "-retrieve", f"{scratch}/[artifact].jar"],
            capture_output=True,
            text=True,
        )
        log.debug("%s%s", ivy_run.stdout, ivy_run.stderr)
        if ivy_run.returncode or not fetched.is_file():
            raise UserError(f"Could not download {group}:{artifact}:{revision}. Check the network, or put it at {jar}.")
        move(fetched, jar)


def _proxy_properties() -> dict[str, str]:
    """Java passes over the variables that every other tool takes its proxy from."""
    proxies = getproxies_environment()
    properties: dict[str, str] = {}
    for scheme in ("http", "https"):
        if address := proxies.get(scheme) or proxies.get("all"):
            proxy = urlsplit(address if "://" in address else f"http://{address}")
            properties |= {f"{scheme}.proxyHost": proxy.hostname or "", f"{scheme}.proxyPort": str(proxy.port or 80)}
            if proxy.username:
                # Ivy reads these for both schemes, and Java would not send them to open a tunnel.
                properties["http.proxyUser"] = unquote(proxy.username)
                properties["http.proxyPassword"] = unquote(proxy.password or "")
                properties["jdk.http.auth.tunneling.disabledSchemes"] = ""
    if properties:
        direct = [host.lstrip("*.") or "*" for host in proxies.get("no", "").replace(",", " ").split()]
        properties["http.nonProxyHosts"] = "|".join(f"{host}|*.{host}" for host in direct)
    return properties


if __name__ == "__main__":
    for kind in sys.argv[1:]:
        print(*{"delta": delta_jars, "s3": s3_jars}[kind](find_java()), sep="\n")
