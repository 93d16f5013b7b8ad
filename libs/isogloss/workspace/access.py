"""Taking a workspace for writing: only a folder that is one or is empty, and one command at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from isogloss.errors import UserError
from isogloss.workspace import journal, migrations
from isogloss.workspace.folder import MARKER_FILE, SECRET_FILE, Workspace
from isogloss.workspace.marker import marker_text, read_marker
from isogloss.workspace.storage import OWN_PREFIX, Location, entries, locks, remove, write_text
from isogloss.workspace.storage.addresses import storage_errors

# What systems and version control put in a folder that people take for empty.
LITTER = (".DS_Store", "Thumbs.db", "desktop.ini", ".directory", "lost+found", ".gitkeep", ".keep", ".gitignore")


def check_usable(workspace: Workspace) -> None:
    """Writes nothing."""
    root = workspace.root
    with storage_errors(str(root)):
        if root.is_file():
            raise UserError(f"{root} is a file. Give --out a new or empty folder.")
        if read_marker(workspace) or migrations.has_own_tables(workspace):
            return
        others = [entry.name for entry in entries(root) if _is_content(entry, root)]
    if others:
        raise UserError(
            f"{root} is not an isogloss workspace, and holds other files ({', '.join(others[:3])}). "
            "Give --out a new or empty folder."
        )


def check_no_open_erasure(workspace: Workspace) -> None:
    with storage_errors(str(workspace.root)):
        if workspace.erasing.exists():
            raise UserError(f"An erasure in {workspace.root} is not complete. Run `isogloss forget` again first.")


@contextmanager
def writing(workspace: Workspace) -> Iterator[None]:
    """Within the block, the workspace is marked, in today's format, and has no commit half done."""
    check_usable(workspace)
    root = workspace.root
    with locks.locked(root) if isinstance(root, Path) else locks.leased(root):
        if read_marker(workspace) is None:
            if migrations.has_own_tables(workspace):
                migrations.migrate(workspace)
            else:
                write_text(workspace.marker, marker_text(None))
        journal.complete(workspace)
        try:
            yield
        finally:
            # A commit that is half done still needs its files. A task that is being cancelled may still write.
            with suppress(UserError):
                if not workspace.journal.exists():
                    remove(workspace.scratch)


def reading(workspace: Workspace) -> None:
    """Refuse a newer format, and complete the commit of a command that was killed, so that the tables agree."""
    with storage_errors(str(workspace.root)):
        read_marker(workspace)
        is_committing = workspace.journal.exists()
    if is_committing:
        with suppress(locks.BusyError), writing(workspace):
            pass


def _is_content(entry: Location, root: Location) -> bool:
    # A store lists a folder's own marker object as an entry.
    if entry.name in (*LITTER, SECRET_FILE) or entry.name.startswith(OWN_PREFIX) or str(entry).rstrip("/") == str(root):
        return False
    # Such as the benchmark's, which Airflow puts within the study's.
    return not (entry.is_dir() and any((entry / name).exists() for name in (MARKER_FILE, SECRET_FILE, locks.LOCK)))
