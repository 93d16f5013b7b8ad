"""Takes the driver's models and files to a cluster's executors, which may have neither its disk nor a network."""

import shutil
from pathlib import Path

from isogloss.models.hub import shipped_name
from isogloss.pipeline.spark.session import is_local
from isogloss.pipeline.stage import Job
from isogloss.workspace.stamps import digest
from isogloss.workspace.storage import MANIFEST_FILE, STAMP_FILE, stamp_of, written_folder


def ship(job: Job, name: str, source: str | Path) -> None:
    """Copy the folder or file that `name` stands for to the workspace, where the executors look first."""
    if is_local(job.spark.sparkContext.master):
        return
    found = Path(source).iterdir() if Path(source).is_dir() else [Path(source)]
    files = sorted(path for path in found if path.is_file() and path.name not in (STAMP_FILE, MANIFEST_FILE))
    stamp = digest([(path.name, path.stat().st_size, path.stat().st_mtime) for path in files])
    target = job.workspace.pretrained / shipped_name(name)
    if stamp_of(target) != stamp:
        with written_folder(target, stamp) as folder:
            for path in files:
                shutil.copyfile(path, folder / path.name)
