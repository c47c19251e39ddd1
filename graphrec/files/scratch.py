"""Scratch folders. They hold personal data, so those of a killed process are removed by the next one.

A lock file beside each folder is held while it is in use. A pointer file in the cache folder has its parent.
"""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

import filelock
import platformdirs

_PREFIX = ".graphrec-"
_ID_LENGTH = 32


@contextmanager
def scratch(parent: Path | None = None) -> Iterator[Path]:
    """A private folder in `parent`, by default the temporary folder."""
    folder = (parent or Path(tempfile.gettempdir())).resolve(strict=True) / f"{_PREFIX}{uuid.uuid4().hex}"
    remove_abandoned(folder.parent)
    try:
        with filelock.FileLock(_lock_of(folder), thread_local=False):
            folder.mkdir(mode=0o700)
            with suppress(OSError):  # without a pointer, only a run in the same parent will find it
                _pointer_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
                (_pointer_folder() / folder.name).write_bytes(os.fsencode(folder.parent))
            yield folder
    finally:
        _remove(folder)


def remove_abandoned(*parents: Path) -> None:
    """Removes the scratch folders of dead processes: in `parents`, and wherever a pointer file leads."""
    folders: set[Path] = set()
    pattern = _PREFIX + "?" * _ID_LENGTH
    for parent in parents:
        with suppress(OSError):
            folders.update(parent.glob(pattern))
    with suppress(OSError):
        for pointer in _pointer_folder().glob(pattern):
            with suppress(OSError):
                folders.add(Path(os.fsdecode(pointer.read_bytes()), pointer.name))
    for folder in folders:
        with suppress(OSError):  # in use, or another user's
            if folder.exists():
                filelock.FileLock(_lock_of(folder), timeout=0).acquire().lock.release()
            if folder.is_absolute():  # a relative path comes from a pointer that is still being written
                _remove(folder)


def publish(draft: Path, path: Path, guard: AbstractContextManager[None] | None = None) -> None:
    """Atomically replaces `path` with `draft`, flushed first so that a power cut cannot leave it empty.

    Only the owner can read it, unless the old file was shared with a group. `guard` wraps the rename.
    """
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.chmod(0o600)
    with suppress(OSError):
        _copy_permissions(draft, path.stat())
    with guard or nullcontext():
        draft.replace(path)
    with suppress(OSError), ExitStack() as opened:  # not every system can flush a folder
        folder = os.open(path.parent, os.O_RDONLY)
        opened.callback(os.close, folder)
        os.fsync(folder)


def _copy_permissions(draft: Path, old: os.stat_result) -> None:
    """Keeps the old owner, whom a run as root would lock out, and the old mode unless it was public.

    If the group cannot be set, this raises before the mode would open the file to another group.
    """
    if hasattr(os, "chown"):
        os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
    if not old.st_mode & 0o007:
        draft.chmod(old.st_mode)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for file in (_lock_of(folder), _pointer_folder() / folder.name):
        with suppress(OSError):
            file.unlink()


def _lock_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")


def _pointer_folder() -> Path:
    return platformdirs.user_cache_path("graphrec") / "scratch"
