"""`lspdsl solve`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click
from click.core import ParameterSource

from lspdsl.artifact.manifest import MANIFEST_FILE
from lspdsl.cli.options import PATH, Paths, build_option
from lspdsl.cli.running import print_lines
from lspdsl.core.literals import Quoted
from lspdsl.core.symbols import SymbolSet
from lspdsl.core.types import ListType, Signature, module_name
from lspdsl.errors import BuildError, LspError
from lspdsl.machine.runner import Build, open_fresh_build

# The module whose first task takes a line of text and emits the answer.
_MODULE = "solve"


@click.command()
@click.argument("images", cls=Paths, type=PATH)
@click.option("--text", help="Solve this line, in place of a picture's.")
@build_option
@click.pass_context
def solve(context: click.Context, images: tuple[Path, ...], text: str | None, folder: Path) -> None:
    """Read the task in each picture, and print the networks' answer.

    A task is an expression, `sort 5, 31, 2` or `hanoi 4`. A picture that cannot be read for sure is
    not answered. The reader is the one network that is not proved: check what it says it read.
    """
    if bool(images) == (text is not None):
        raise click.UsageError("give either pictures or --text")
    is_named = context.get_parameter_source("folder") != ParameterSource.DEFAULT
    build, task = _solver(folder, may_build=not is_named)
    failures = 0
    for line in _lines_in(images) if text is None else [text]:
        try:
            if isinstance(line, LspError):
                raise line
            build.run(build.task_index.call(f"{_MODULE}.{task.name}", [Quoted(line)]), print_lines)
        except LspError as error:
            failures += 1
            click.echo(f"error: {error}", err=True)
            if len(images) > 1:
                click.echo(f"fail: {str(error).splitlines()[0]}")
    if failures:
        sys.exit(1)


def _lines_in(images: tuple[Path, ...]) -> Iterator[str | LspError]:
    from lspdsl.reader import Reader

    reader = Reader()
    for image in images:
        try:
            reading = reader.read(image)
        except LspError as error:
            yield error
            continue
        if reading.sure:
            click.echo(f"{image}: {reading.explain()}", err=True)
        yield reading.text if reading.sure else LspError(f"{image}: {reading.explain()}")


def _solves_lines(task: Signature) -> bool:
    """A user's own module may have the same name by chance, or be a changed copy."""
    match task.parameter_types, task.results:
        case [ListType(element=SymbolSet() as characters)], []:
            return module_name(task.declaring_module) == _MODULE and " " in characters
    return False


def _solver(folder: Path, may_build: bool) -> tuple[Build, Signature]:
    """The user's build if it can solve lines; else one of the library's, kept for next time."""
    if not may_build or (folder / MANIFEST_FILE).exists():
        build = Build(open_fresh_build(folder))
        if tasks := list(filter(_solves_lines, build.tasks)):
            return build, tasks[0]
        if not may_build:
            raise BuildError(f"{folder} cannot solve lines: add `import {_MODULE}` to a spec")
    from lspdsl.cli.tables import progress_display
    from lspdsl.compiler.build import build as build_specs
    from lspdsl.language.modules import library_files

    kept = Path(click.get_app_dir("lspdsl")) / _MODULE
    with progress_display() as progress:
        build_specs(library_files()[_MODULE], kept, progress)
    return _solver(kept, may_build=False)
