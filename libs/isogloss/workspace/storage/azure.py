"""Azure's addresses in full. UPath drops the account from them, and Hadoop and delta-rs both need it."""

from urllib.parse import urlsplit

from upath import UPath
from upath.implementations.cloud import AzurePath
from upath.registry import register_implementation

SCHEMES = ("abfs", "abfss")
# The storage option that carries it from a path to those that derive from it. adlfs passes over unknown ones.
HOST = "isogloss_host"


class AddressedPath(AzurePath):
    __slots__ = ()

    def __str__(self) -> str:
        short, host = super().__str__(), self.storage_options.get(HOST)
        scheme, _, place = short.partition("://")
        container, _, rest = place.partition("/")
        return f"{scheme}://{container}@{host}/{rest}" if host and place else short


def addressed(name: str) -> UPath:
    """From `abfss://container@account.host/path`."""
    return UPath(name, use_listings_cache=False, **{HOST: urlsplit(name).hostname})


# UPath makes only paths of a registered class. Without the option, this one is its parent.
for _scheme in SCHEMES:
    register_implementation(_scheme, AddressedPath, clobber=True)
