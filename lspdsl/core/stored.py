"""Keeps the compiler's work on the library between processes, as Python keeps `.pyc` files."""

import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress
from io import BytesIO
from typing import Generic, TypeVar, cast

from lspdsl.core import cache
from lspdsl.core.columns import CollectorPaused
from lspdsl.core.installation import code_fingerprint

T = TypeVar("T")


class Stored(Generic[T]):
    """The place of one result. `key` is all that it depends on, besides the compiler's code.

    The objects in `shared` are not stored with it: it is loaded to refer to the caller's own.
    """

    def __init__(self, kind: str, *key: str, shared: Sequence[object] = ()) -> None:
        parts = sys.version, code_fingerprint(), *key
        self.name = cache.name_for(kind, *(part.encode(errors="surrogatepass") for part in parts))
        self._shared = shared

    def load(self) -> T | None:
        """A new copy each time."""
        if not (content := cache.read(self.name)):
            return None
        unpickler = _Unpickler(BytesIO(content))
        unpickler.shared = self._shared
        with CollectorPaused():
            return cast(T, unpickler.load())

    def save(self, result: T) -> T:
        stream = BytesIO()
        pickler = _Pickler(stream)
        pickler.places = {id(each): place for place, each in enumerate(self._shared)}
        with suppress(RecursionError):  # How deep `pickle` may go depends on the Python.
            pickler.dump(result)
            cache.write(self.name, stream.getvalue())
        return result


class _Pickler(pickle.Pickler):
    places: dict[int, int]

    def persistent_id(self, obj: object) -> int | None:
        return self.places.get(id(obj))


class _Unpickler(pickle.Unpickler):
    shared: Sequence[object]

    def persistent_load(self, pid: int) -> object:
        return self.shared[pid]
