"""What is slow to work out and the same each time, kept in the user's cache folder.

Nothing depends on it: a file that is missing, damaged or another user's is made again.
"""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from lspdsl.core import installation

MOST_FILES, MOST_BYTES = 1000, 100_000_000
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_OWN_FILE = re.compile(r"\w+-[0-9a-f]{32}(\.o)?")


def cache_folder() -> Path:
    # A relative path would lead into the working folder, whose files may be a stranger's.
    named = (Path(os.environ.get(name, "")) for name in ("XDG_CACHE_HOME", "LOCALAPPDATA"))
    return (next(filter(Path.is_absolute, named), None) or Path.home() / ".cache") / "lspdsl"


def name_for(kind: str, *sources: bytes) -> str:
    """`sources` is all that the content depends on."""
    digests = b"".join(hashlib.sha256(each).digest() for each in (kind.encode(), *sources))
    return f"{kind}-{hashlib.sha256(digests).hexdigest()[:32]}"


def read(name: str) -> bytes | None:
    with suppress(OSError, RuntimeError), (path := cache_folder() / name).open("rb") as stream:
        # The content is as good as code, so nobody else may have had a say in it.
        status = os.fstat(stream.fileno())
        if os.name == "posix" and (status.st_uid != os.geteuid() or status.st_mode & 0o022):
            return None
        checksum, content = stream.read(_CHECKSUM_BYTES), stream.read()
        with suppress(OSError):
            os.utime(path)
        return content if checksum == _checksum(name, content) else None
    return None


def write(name: str, content: bytes) -> None:
    if not installation.is_unchanged():
        return
    with suppress(OSError, RuntimeError):  # No home folder, or none that is writable.
        path = cache_folder() / name
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        with open(path, "xb", opener=lambda file, flags: os.open(file, flags, 0o600)) as stream:
            stream.write(_checksum(name, content) + content)
        _evict(path.parent)


def _checksum(name: str, content: bytes) -> bytes:
    return hashlib.sha256(name.encode() + content).digest()


def _evict(folder: Path) -> None:
    """Past either limit, the least recently used files go."""
    files = [entry for entry in os.scandir(folder) if _OWN_FILE.fullmatch(entry.name)]
    files.sort(key=lambda entry: entry.stat().st_mtime_ns, reverse=True)
    size = 0
    for count, entry in enumerate(files, 1):
        size += entry.stat().st_size
        if count > MOST_FILES or size > MOST_BYTES:
            Path(entry).unlink(missing_ok=True)
