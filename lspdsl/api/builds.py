"""Making and opening builds."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from lspdsl.core.limits import Limits
from lspdsl.core.values import Call
from lspdsl.errors import Place, RunError, plural
from lspdsl.machine import runner

if TYPE_CHECKING:
    from lspdsl.api.display import Stepper
    from lspdsl.workbench.tracebacks import Locator

Location = str | PathLike[str]


class Build(runner.Build):
    """Proved networks, ready to run. A notebook shows them as a table."""

    def _has_failed(self, call: Call, error: RunError) -> None:
        error.locate = partial(self._places, call, error)

    def _places(self, call: Call, error: RunError) -> list[Place]:
        from lspdsl.api.compiling import place_as_given

        return list(map(place_as_given, self._locator.places(call, error)))

    @cached_property
    def _locator(self) -> "Locator":
        from lspdsl.workbench.sources import project_of
        from lspdsl.workbench.tracebacks import Locator

        return Locator(partial(project_of, self.saved, None))

    def show(self, task: str, *arguments: object) -> "Stepper":
        """Runs a call, for a notebook to step through."""
        from lspdsl.api.display import Stepper

        return Stepper(self, self.task_index.call(task, arguments))

    def __repr__(self) -> str:
        records = self.saved.manifest.records.values()
        cases = sum(record.cases for record in records)
        summary = f"{plural(len(self.tasks), 'task')}, {plural(cases, 'case')} proved"
        if tested := sum(bool(record.tested) for record in records):
            summary += f", the lowering of {plural(tested, 'task')} only tested"
        return f"<Build: {summary}>"

    def _repr_html_(self) -> str:
        from lspdsl.api.display import build_table

        return build_table(self.saved)


def build(
    specs: Location | Callable[..., object] | None = None,
    build: Location | None = None,
    *,
    text: str | None = None,
    settings: Mapping[str, object] | None = None,
) -> Build:
    """Check the specs, train what has changed, prove it all, and save it in the build folder.

    `specs` is a file, a folder or a Python function, and `text` a spec in its place. `settings` go
    over `lspdsl.yaml`. With a function, a text or settings, the build is temporary unless `build`
    names a folder.
    """
    from lspdsl.api import compiling

    if text is None and settings is None and build is None and not callable(specs):
        build = "build"
    folder = None if build is None else Path(build)
    return load(compiling.build(compiling.given(specs, text), settings, folder))


def load(build: Location = "build", *, cache: bool = True, limits: Limits | None = None) -> Build:
    """Open a build. Without the cache, the networks are evaluated at every step."""
    return Build(runner.open_fresh_build(Path(build)), cache, limits)
