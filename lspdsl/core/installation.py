"""Tells whether the package's files still hold the code that this process runs.

A notebook or a server may outlive an upgrade. It then has old modules, and new ones for whatever it
imports lazily, so its results belong to neither version and must not be stored as if they did.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
# A wheel has the library inside the package, a checkout beside it.
LIBRARY = PACKAGE / "specs" if (PACKAGE / "specs").is_dir() else PACKAGE.parent / "specs"


def _code_files(folder: str) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Each path, with what changes when the file is edited or replaced."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in (each for each in entries if not each.name.startswith((".", "__pycache__"))):
            if entry.is_dir():
                yield from _code_files(entry.path)
            elif entry.name.endswith((".py", ".lark")):
                status = entry.stat()
                yield entry.path, (status.st_mtime_ns, status.st_size, status.st_ino)


# `import lspdsl` gets here before it loads any other module.
_AT_IMPORT = dict(_code_files(str(PACKAGE)))
# The fingerprint of code that is no longer on the disk. No other process has it.
UNKNOWN = os.urandom(32).hex()


def is_unchanged() -> bool:
    return dict(_code_files(str(PACKAGE))) == _AT_IMPORT


def fingerprint_of(paths: Iterable[Path]) -> str:
    """Of source files, wherever they are installed. `UNKNOWN` once the package has changed."""
    try:
        texts = ((path.name, path.read_bytes().replace(b"\r\n", b"\n")) for path in paths)
        files = sorted(f"{name} {hashlib.sha256(text).hexdigest()}" for name, text in texts)
    except FileNotFoundError:
        return UNKNOWN
    # Asked after the reading, which an upgrade may have overlapped.
    return hashlib.sha256("\n".join(files).encode()).hexdigest() if is_unchanged() else UNKNOWN


@cache
def code_fingerprint() -> str:
    """Of all the package's code."""
    return fingerprint_of(map(Path, _AT_IMPORT))
