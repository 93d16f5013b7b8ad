"""An archive of the classes that a small query loads. With it, the JVM of `isogloss sql` starts seconds sooner."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
import psutil
import pyspark

from isogloss.config.loading import CONF, load_settings, read_yaml
from isogloss.config.sections import Settings
from isogloss.pipeline.spark.jars import find_java
from isogloss.pipeline.spark.session import JAVA_OPTIONS, start_spark
from isogloss.workspace.stamps import digest
from isogloss.workspace.storage import written


def archive_path() -> Path:
    """An archive fits one Java and one install of Spark. The JVM passes over one that does not."""
    programs = [Path(find_java()).resolve(), Path(pyspark.__file__)]
    key = digest([(str(path), path.stat().st_mtime) for path in programs])
    return platformdirs.user_cache_path("isogloss") / "classes" / f"{key}.jsa"


def with_archive(settings: Settings, archive: Path) -> Settings:
    return _with_option(settings, f"-XX:SharedArchiveFile={archive}") if archive.is_file() else settings


def request(archive: Path) -> None:
    """Has it made in the background, since that takes longer than a query. It is tried once."""
    with suppress(OSError):
        archive.parent.mkdir(parents=True, exist_ok=True)
        archive.with_suffix(".tried").touch(exist_ok=False)
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-m", __name__]
        subprocess.Popen(command, cwd=archive.parent, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def _with_option(settings: Settings, option: str) -> Settings:
    usual = read_yaml(CONF / "spark-local.yaml")[JAVA_OPTIONS]
    # The JVM would write its remarks on archives to standard output.
    own = {JAVA_OPTIONS: f'{usual} -Xlog:disable "{option}"'}
    return settings.model_copy(update={"spark": own | settings.spark})


def _make(archive: Path) -> None:
    with written(archive) as file, TemporaryDirectory() as folder:
        spark = start_spark(_with_option(load_settings(), f"-XX:ArchiveClassesAtExit={file}"))
        spark.range(9).selectExpr("id", "string(id) AS word").write.parquet(f"{folder}/rows")
        spark.read.parquet(f"{folder}/rows").createOrReplaceTempView("rows")
        query = "SELECT word, count(*) FROM rows WHERE id > 0 GROUP BY word ORDER BY word LIMIT 5"
        spark.sql(query).take(5)
        list(spark.sql(query).localCheckpoint().toLocalIterator())
        spark.stop()
        for jvm in psutil.Process().children():
            jvm.terminate()
            jvm.wait()


if __name__ == "__main__":
    _make(archive_path())
