"""Atomic writes: a file is written beside its place, synced, and then renamed into it."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl


class _ChangedError(Exception):
    """The file no longer holds what the caller read from it."""


def commit(draft: BinaryIO, path: Path, expected: bytes | None = None) -> None:
    """Sync and close a file that is open for writing, and rename it to `path`."""
    with draft:
        draft.flush()
        os.fsync(draft.fileno())
    if expected is not None and path.read_bytes() != expected:
        raise _ChangedError
    Path(draft.name).replace(path)


@contextmanager
def draft_place(path: Path) -> Iterator[Path]:
    """A free name in a hidden folder beside `path`, which goes when the block is left.

    A process that is killed leaves its folder, so each writer of `path` first removes those.
    """
    prefix = f".lspdsl-{sha256(os.fsencode(path.name)).hexdigest()[:8]}-"
    for other in path.parent.glob(f"{prefix}*.unfinished"):
        with suppress(OSError):
            _remove_if_abandoned(other)
    folder = path.with_name(f"{prefix}{os.urandom(6).hex()}.unfinished")
    try:
        folder.mkdir()
        with (folder / "lock").open("xb") as lock:
            with suppress(OSError):  # Where there are no locks, no folder counts as abandoned.
                _lock(lock)
            yield folder / "draft"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _lock(file: BinaryIO) -> None:
    """Until the file is closed. Windows needs none: it refuses to remove a file that is open."""
    if sys.platform != "win32":
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_if_abandoned(folder: Path) -> None:
    """Raises `OSError` if its writer is alive."""
    if not folder.is_symlink():
        with (folder / "lock").open("r+b") as lock:
            _lock(lock)
        (folder / "lock").unlink()
        shutil.rmtree(folder)


@contextmanager
def replacing(
    path: Path, *, draft: Path | None = None, expected: bytes | None = None
) -> Iterator[BinaryIO]:
    """A stream that replaces `path` if the block finishes. Permissions are kept.

    A link is replaced and not followed. `draft` names the file that is written meanwhile.
    """
    with ExitStack() as stack:
        draft = draft or stack.enter_context(draft_place(path))
        stack.callback(draft.unlink, missing_ok=True)
        draft.unlink(missing_ok=True)
        with draft.open("xb") as stream:
            if path.is_file() and not path.is_symlink():
                shutil.copymode(path, draft)
            yield stream
            commit(stream, path, expected)


def replace_if_unchanged(path: Path, before: bytes, after: bytes) -> bool:
    """False if the file no longer holds `before`. A link stays a link."""
    try:
        with replacing(path.resolve(), expected=before) as stream:
            stream.write(after)
    except _ChangedError:
        return False
    return True
