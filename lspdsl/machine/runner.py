"""A loaded build: the way in for `lspdsl run` and for Python."""

import gc
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path

from lspdsl.artifact.storage import SavedBuild, changed_specs, open_build
from lspdsl.core.limits import CACHED_LIMITS, UNCACHED_LIMITS, Limits
from lspdsl.core.marshalling import values_in_python
from lspdsl.core.types import Signature
from lspdsl.core.values import Call, Emit, Line, Value
from lspdsl.errors import BuildError, RunError
from lspdsl.machine.task_index import TaskIndex
from lspdsl.machine.vm import Machine, Watch


def open_fresh_build(folder: Path) -> SavedBuild:
    """A build that is whole, and of the specs as they are now."""
    saved = open_build(folder)
    if saved.damage:
        raise BuildError(f"{saved.damage[0]}: run `lspdsl build` again")
    if changed := changed_specs(saved):
        raise BuildError(f"{', '.join(changed)} changed since the build: run `lspdsl build` again")
    return saved


class Build:
    """Proved networks, ready to run."""

    def __init__(self, saved: SavedBuild, cache: bool = True, limits: Limits | None = None) -> None:
        self.saved = saved
        self.limits = (limits or Limits()).over(CACHED_LIMITS if cache else UNCACHED_LIMITS)
        manifest = saved.manifest
        self.task_index = TaskIndex(manifest.signatures.values(), manifest.enums, manifest.skipped)
        self._cache = cache
        # A call from another thread, or from an `emit` callback, needs a machine of its own.
        self._idle = [Machine(saved, cache)]
        # How many actions the latest run took.
        self.steps = 0

    def __reduce__(self) -> tuple[object, ...]:
        """A copy has the weights, so it needs no folder. Its cache starts empty."""
        return type(self), (self.saved, self._cache, self.limits)

    @property
    def tasks(self) -> list[Signature]:
        """The tasks that can be called."""
        return [task for task in self.saved.manifest.signatures.values() if task.is_public]

    def call(
        self,
        task: str,
        *arguments: object,
        emit: Callable[[tuple[object, ...]], object] | None = None,
    ) -> object:
        """The task's result, a tuple if it has several, or None. `emit` gets each emitted line."""
        # As `CollectorPaused`, which is slow beside a small call. An `emit` may make garbage.
        if is_paused := not emit and gc.isenabled():
            gc.disable()
        try:
            call = self.task_index.call(task, arguments, packs=True)
            lines = emit and partial(_emit_in_python, emit)
            values = values_in_python(self.run(call, lines), call.signature.results)
        finally:
            if is_paused:
                gc.enable()
        return values[0] if len(values) == 1 else values or None

    def run(
        self,
        call: Call,
        emit: Emit | None = None,
        watch: Watch | None = None,
    ) -> Sequence[Value]:
        try:
            machine = self._idle.pop()
        except IndexError:
            machine = Machine(self.saved, self._cache)
        try:
            return machine.run(call, self.limits, emit, watch)
        except RunError as error:
            self._has_failed(call, error)
            raise
        finally:
            self.steps = machine.steps
            self._idle.append(machine)

    def _has_failed(self, call: Call, error: RunError) -> None:
        """A subclass may add to the error."""


class _PythonLines(dict[Line, tuple[object, ...]]):
    """Converts each line once, unless a caller could change what it is given."""

    def __missing__(self, line: Line) -> tuple[object, ...]:
        values = values_in_python(line.values, line.types)
        if all(isinstance(value, int | str | Fraction | None) for value in values):
            self[line] = values
        return values


def _emit_in_python(emit: Callable[[tuple[object, ...]], object], lines: Sequence[Line]) -> None:
    for values in map(_PythonLines().__getitem__, lines):
        emit(values)
