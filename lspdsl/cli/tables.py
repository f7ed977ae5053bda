"""Progress while the compiler works, and the tables at the end."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import isinf
from pathlib import Path
from typing import TypeVar

import click
from rich.console import Console
from rich.live import Live
from rich.text import Text

from lspdsl.artifact.manifest import TaskRecord
from lspdsl.compiler.incremental import Compiled
from lspdsl.compiler.progress import Progress
from lspdsl.core.files import display_name
from lspdsl.core.types import LIBRARY_PREFIX, module_name
from lspdsl.errors import plural

T = TypeVar("T")
Row = Sequence[str | int]


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A line for each finished module and, on a terminal, the state of those under way."""
    console = Console(stderr=True, soft_wrap=True)
    under_way: dict[str, str] = {}

    def status() -> Text:
        return Text("\n".join(f"{name}: {state}" for name, state in under_way.copy().items()))

    def progress(name: str, state: str, is_final: bool) -> None:
        under_way[name] = state
        if is_final:
            del under_way[name]
        if is_final and state:
            console.print(Text(f"{name}: {state}"))
        live.refresh()

    # A thread that redraws it would keep `verify` from forking.
    live = Live(
        get_renderable=status,
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    if not console.is_terminal:
        yield progress
        return
    with live:
        yield progress


def print_table(header: Row, rows: Sequence[Row]) -> None:
    cells = [
        [f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in (header, *rows)
    ]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for name, *figures in cells:
        click.echo("  ".join([name.ljust(first), *map(str.rjust, figures, widths)]).rstrip())


def margin_text(margin: float) -> str:
    # Where a network has only one answer to give, nothing competes with it.
    return "-" if isinf(margin) else f"{margin:.2f}"


def by_module(
    items: Iterable[T], module_of: Callable[[T], str], verbose: bool
) -> list[tuple[str, list[T]]]:
    """The items under their rows' names. The library's modules share a row, unless `verbose`."""
    modules: dict[str, list[T]] = {}
    for item in items:
        modules.setdefault(module_of(item), []).append(item)
    library = [] if verbose else [each for each in modules if each.startswith(LIBRARY_PREFIX)]
    rows = [(module_name(each), group) for each, group in modules.items() if each not in library]
    if library:
        shared = [item for each in library for item in modules[each]]
        rows.append((f"(library: {plural(len(library), 'module')})", shared))
    return rows


def _record_cells(records: Sequence[TaskRecord]) -> Row:
    counts = [(each.sampled, each.wrong, each.added, each.cases) for each in records]
    margin = margin_text(min(each.least_margin for each in records))
    return [*map(sum, zip(*counts, strict=True)), margin]


def print_build_table(compiled: Sequence[Compiled], verbose: bool) -> None:
    rows: list[Row] = []
    for name, group in by_module(compiled, lambda each: each.unit.id, verbose):
        records = {task: record for each in group for task, record in each.records.items()}
        seconds = [each.seconds for each in group if each.seconds is not None]
        time = f"{sum(seconds):.1f} s" if seconds else "reused"
        parameters = sum(each.parameters for each in group)
        rows.append([name, *_record_cells([*records.values()]), parameters, time])
        if verbose and (module := group[0].unit.module):
            rows += [
                [f"  {task.label}", *_record_cells([records[task.id]]), "", ""]
                for task in (each.signature for each in module.tasks)
                if task.id in records and not task.id.internal
            ]
    columns = "AVO cases", "then wrong", "added", "proved", "least margin", "parameters", "time"
    print_table(["task" if verbose else "module", *columns], rows)


def print_build_summary(compiled: Sequence[Compiled], folder: Path, seconds: float) -> None:
    cases = sum(proof.cases for each in compiled for proof in each.proofs)
    modules = [each for each in compiled if each.unit.module]
    trained = sum(each.seconds is not None for each in modules)
    for unit in (each.unit for each in modules):
        for task, reason in unit.tested.items():
            label = unit.project.signatures[task].label
            click.echo(f"The lowering of {label} is tested, not proved: {reason}")
    click.echo(
        f"Built {display_name(folder)} in {seconds:.1f} s: {plural(trained, 'module')} trained, "
        f"{len(modules) - trained} reused, {plural(cases, 'case')} proved."
    )
