"""From a path or URI as a user types it to a place on a disk or in an object store."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from upath import UPath

from isogloss.errors import UserError
from isogloss.workspace.storage import Location, located

OBJECT_STORES = ("s3", "s3a", "gs", "gcs", "az", "abfs", "abfss", "hdfs")
# Azure's container@account is no credential.
_CREDENTIALS = re.compile(r"://[^/]*:[^@]*@|\?.*=")


def locate(name: str) -> Location:
    scheme, is_uri, _ = name.partition("://")
    if not is_uri:
        return Path(name).expanduser().resolve()
    if _CREDENTIALS.search(name):
        raise UserError("A URI holds a password or a signature. Give credentials in the environment.")
    if scheme == "file":
        return Path(UPath(name).path).resolve()
    if scheme not in OBJECT_STORES:
        raise UserError(f"{name} is in no known store ({', '.join(OBJECT_STORES)}). Use one, or a path.")
    with storage_errors(name):
        return located(name)


@contextmanager
def storage_errors(name: str) -> Iterator[None]:
    """Each store's client has errors of its own, with no common base."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"Cannot reach {name}: {error}. Check the path, the credentials and the client.") from error
