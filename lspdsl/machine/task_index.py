"""Finds the task that a call names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache

from lspdsl.core.files import read_text, spec_files
from lspdsl.core.installation import LIBRARY
from lspdsl.core.marshalling import fit_call, is_written_as
from lspdsl.core.types import LIBRARY_PREFIX, Signature, Type, module_name
from lspdsl.core.values import Call
from lspdsl.errors import CallError, did_you_mean, shorten


def unknown_task(
    name: str, known: Iterable[str], skipped: Mapping[str, str], hint: str = ""
) -> CallError:
    if cause := skipped.get(name.rpartition(".")[2]):
        return CallError(f"`{shorten(name)}` {cause}")
    if modules := _library_modules().get(name):
        imports = " or ".join(f"`import {module}`" for module in modules)
        hint = f"it is in the library, so add {imports} to a spec and build again"
    hint = hint or did_you_mean(name[:100], known)
    return CallError(f"there is no task `{shorten(name)}`" + (hint and f": {hint}"))


@cache
def _library_modules() -> dict[str, list[str]]:
    """Those that declare each public task. Only a hint rests on this, so nothing is parsed."""
    modules: dict[str, list[str]] = {}
    for path in spec_files(LIBRARY):
        for task in re.findall(r"^task ([A-Za-z]\w*)", read_text(path), re.MULTILINE):
            for name in task, f"{path.stem}.{task}":
                modules.setdefault(name, []).append(path.stem)
    return modules


class TaskIndex:
    def __init__(
        self,
        signatures: Iterable[Signature],
        enums: Sequence[Type],
        skipped: Mapping[str, str] | None = None,
    ) -> None:
        """`skipped` says why a function or a class of a `.py` file is no task."""
        self._skipped = skipped or {}
        self._enums = sorted(enums, key=lambda enum: LIBRARY_PREFIX in repr(enum))
        self._by_name: dict[str, list[Signature]] = {}
        self._resolved: dict[str, list[Signature]] = {}
        for task in signatures:
            if task.is_public:
                for name in task.name, f"{module_name(task.declaring_module)}.{task.name}":
                    self._by_name.setdefault(name, []).append(task)

    def call(self, name: str, arguments: Sequence[object], packs: bool = False) -> Call:
        """Of the versions of a comparable task, the first that the arguments fit as written."""
        tasks = self._resolved.get(name) or self.versions(name)
        if len(tasks) > 1:
            tasks = sorted(
                tasks, key=lambda task: not all(map(is_written_as, arguments, task.parameter_types))
            )
            for task in tasks[:-1]:
                with suppress(CallError):
                    return fit_call(task, arguments, self._enums, packs)
        last = tasks[-1]
        try:
            return fit_call(last, arguments, self._enums, packs)
        except CallError as refusal:
            if not last.id.instance:
                raise
            built = "; ".join(dict.fromkeys(map(str, tasks)))
            cause = f"the arguments fit no version of `{last.name}`" if tasks[1:] else refusal
            raise CallError(f"{cause} (it is built only for the types in use: {built})") from None

    def versions(self, name: str) -> list[Signature]:
        """The task with this name, once for each type that it is built for."""
        if name not in self._by_name:
            hint = "tasks that start with `_` are private" if name.startswith("_") else ""
            raise unknown_task(name, self._by_name, self._skipped, hint)
        tasks = self._by_name[name]
        tasks = [t for t in tasks if not t.declaring_module.startswith(LIBRARY_PREFIX)] or tasks
        modules = sorted({module_name(task.declaring_module) for task in tasks})
        if len(modules) > 1:
            options = " or ".join(f"{module}.{name}" for module in modules)
            raise CallError(f"`{name}` is ambiguous: write {options}")
        self._resolved[name] = tasks
        return tasks
