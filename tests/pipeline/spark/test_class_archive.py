import os
import subprocess
import time

import pytest

from isogloss.config.loading import load_settings
from isogloss.pipeline.spark.class_archive import JAVA_OPTIONS, with_archive
from isogloss.pipeline.spark.jars import delta_jars, find_java
from support import ISOGLOSS


def test_an_archive_is_used_once_it_exists_and_a_users_own_options_stand(tmp_path):
    archive, settings = tmp_path / "a.jsa", load_settings()
    assert with_archive(settings, archive) == settings
    archive.touch()
    assert f"-XX:SharedArchiveFile={archive}" in with_archive(settings, archive).spark[JAVA_OPTIONS]
    own = load_settings(overrides=[f"{JAVA_OPTIONS}=-Dmine"])
    assert with_archive(own, archive) == own


@pytest.mark.slow
def test_the_first_query_has_it_made_and_later_ones_print_the_same(made_tiny_study, tmp_path):
    cache = tmp_path / "my cache"
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "ISOGLOSS_JARS": str(delta_jars(find_java())[0].parent)}

    def query():
        command = [ISOGLOSS, "sql", made_tiny_study, "SELECT count(*) AS n FROM comments", "--format", "json"]
        return subprocess.check_output(command, env=environment, text=True)

    assert query() == '{"n":1203}\n'
    deadline = time.monotonic() + 180
    while not (archives := list(cache.rglob("*.jsa"))):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    assert query() == '{"n":1203}\n'
    archives[0].unlink()
    archives[0].write_bytes(b"damaged")
    assert query() == '{"n":1203}\n'
