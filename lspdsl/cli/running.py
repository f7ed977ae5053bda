"""`lspdsl run`."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, repeat
from pathlib import Path
from typing import NamedTuple

import click

from lspdsl.artifact.manifest import MANIFEST_FILE
from lspdsl.artifact.storage import recorded_specs
from lspdsl.cli.editing import complete_task
from lspdsl.cli.options import UserPath, build_option, specs_option
from lspdsl.cli.process import outliving_readers
from lspdsl.core.limits import REFERENCE_LIMITS, TRACED_LIMITS, Limits
from lspdsl.core.literals import MAX_CALL_LENGTH, parse_call
from lspdsl.core.types import Type
from lspdsl.core.values import Call, Emit, Line, Value, show_json, show_several
from lspdsl.errors import CallError, LimitError, LspError, RunError
from lspdsl.machine.batch import map_on_machines
from lspdsl.machine.events import ProgramPoints
from lspdsl.machine.runner import Build, open_fresh_build
from lspdsl.machine.task_index import TaskIndex
from lspdsl.machine.trace import Tracer
from lspdsl.machine.vm import Machine

_LONGEST_JSON_CHAIN = 100
# A call of a batch that emits more is run again in its turn, so that its lines can stream.
_MOST_LINES_HELD = 1000


class _Engine(NamedTuple):
    task_index: TaskIndex
    run: Callable[[Call, Emit], Sequence[Value]]


class _Job(NamedTuple):
    place: str
    text: str
    call: Call | CallError
    run: Callable[[Call, Emit], Sequence[Value]]

    def answer(self, emit: Emit) -> tuple[Sequence[Value], Sequence[Type]]:
        if isinstance(self.call, CallError):
            raise self.call
        return self.run(self.call, emit), self.call.signature.results


def _limit_option(name: str, what: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    most = 10**18 if name in ("steps", "lines") else 250_000_000
    help_ = f"Stop a run at this many {what}."
    return click.option(
        f"--max-{name}", name, type=click.IntRange(1, most), metavar="N", help=help_
    )


@click.command()
@click.argument("call", required=False, shell_complete=complete_task)
@build_option
@click.option(
    "--batch",
    type=UserPath(exists=True, dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="Run the calls in FILE, one to a line. - is standard input.",
)
@click.option("--reference", is_flag=True, help="Run on the spec, not on the networks.")
@specs_option
@click.option("--no-cache", is_flag=True, help="Evaluate the networks at every step.")
@click.option("--trace", is_flag=True, help="Show every call and answer on standard error.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each call.")
@click.option(
    "--html",
    type=UserPath(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write a page that steps through the run.",
)
@_limit_option("steps", "steps")
@_limit_option("depth", "nested calls")
@_limit_option("cells", "cells of memory")
@_limit_option("lines", "emitted lines")
def run(
    call: str | None,
    folder: Path,
    batch: str | None,
    reference: bool,
    specs: Path | None,
    no_cache: bool,
    trace: bool,
    as_json: bool,
    html: Path | None,
    **limits: int | None,
) -> None:
    """Run CALL, such as 'Add(738, 859)', on the networks."""
    if (call is None) == (batch is None):
        raise click.UsageError("give either a call, such as 'Add(738, 859)', or --batch")
    if html and (batch or trace):
        raise click.UsageError("--html shows one call: it goes with neither --batch nor --trace")
    if reference and (trace or no_cache or html):
        raise click.UsageError(
            "--trace, --html and --no-cache are about the networks, not --reference"
        )
    if specs and not (reference or html):
        raise click.UsageError(
            "--specs goes with --reference or --html: the networks run without specs"
        )
    if html:
        click.get_current_context().with_resource(outliving_readers())
    raised = partial(replace, **{name: limit for name, limit in limits.items() if limit})
    if reference:
        engine = _on_spec(folder, specs, raised(REFERENCE_LIMITS))
    else:
        build = Build(open_fresh_build(folder), cache=not no_cache)
        build.limits = raised(TRACED_LIMITS if trace else build.limits)
        engine = _with_page(build, specs, html) if html else _on_networks(build, trace)
    lines = batch_lines(batch) if batch else [("", call or "")]
    jobs: Iterator[_Job] = (_job(engine, *line) for line in lines)
    # A pipe's writer may be waiting for one answer before it sends the next call.
    if batch and no_cache and not trace and (batch != "-" or sys.stdin.seekable()):
        worked_out = map_on_machines(build.saved, partial(_worked_out, engine, build.limits), lines)
        jobs = click.get_current_context().with_resource(closing(worked_out))
    has_failed = False
    for job in jobs:
        if error := _print_json(job) if as_json else _print_text(job):
            has_failed = True
            if batch and not as_json:
                print("fail:", _message(error).replace("\n", "\\n"), flush=True)
            advice = (
                f"\n  hint: --max-{error.limit} raises it" if isinstance(error, LimitError) else ""
            )
            click.echo(f"{job.place}error: {error}{advice}", err=True)
    if has_failed:
        sys.exit(1)


def _on_networks(build: Build, trace: bool) -> _Engine:
    def run_call(call: Call, emit: Emit) -> Sequence[Value]:
        if not trace:
            return build.run(call, emit)
        from lspdsl.workbench.operator_tasks import counters

        points = ProgramPoints(build.saved.manifest, counters())
        return build.run(call, emit, Tracer(points, call, partial(click.echo, err=True)))

    return _Engine(build.task_index, run_call)


def _with_page(build: Build, specs: Path | None, page: Path) -> _Engine:
    from lspdsl.workbench.run_page import run_with_page

    return _Engine(build.task_index, partial(run_with_page, build, specs, page))


def _on_spec(folder: Path, specs: Path | None, limits: Limits) -> _Engine:
    from lspdsl.language.checker.program import check_program
    from lspdsl.reference.executor import Executor

    if not specs:
        specs = recorded_specs(folder) if (folder / MANIFEST_FILE).exists() else Path("specs")
    modules = check_program(specs).modules
    tasks = {task.signature.id: task for module in modules.values() for task in module.tasks}
    enums = [enum for module in modules.values() for enum in module.enums]
    return _Engine(
        TaskIndex((task.signature for task in tasks.values()), enums),
        lambda call, emit: Executor(limits, emit).call(tasks[call.signature.id], call.arguments),
    )


def batch_lines(batch: str) -> Iterator[tuple[str, str]]:
    """Each call with its place. Blank lines and comments are skipped."""
    with click.open_file(batch, encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_CALL_LENGTH + 1), ""), 1):
            place = f"{'<stdin>' if batch == '-' else batch}:{number}: "
            if re.search("[\0\udc80-\udcff]", line):
                raise LspError(f"{place}this file is not UTF-8: save it as UTF-8")
            if len(line) > MAX_CALL_LENGTH:
                raise LspError(f"{place}this line is longer than {MAX_CALL_LENGTH:,} characters")
            if line.strip()[:1] not in ("", "#"):
                yield place, line


def _job(engine: _Engine, place: str, text: str) -> _Job:
    try:
        return _Job(place, text, engine.task_index.call(*parse_call(text)), engine.run)
    except CallError as refusal:
        return _Job(place, text, refusal, engine.run)


def _worked_out(engine: _Engine, limits: Limits, machine: Machine, line: tuple[str, str]) -> _Job:
    """The job, run ahead of its turn and ready to tell what happened."""
    job, lines = _job(engine, *line), list[Line]()
    if isinstance(job.call, CallError):
        return job
    held = limits if limits.lines <= _MOST_LINES_HELD else replace(limits, lines=_MOST_LINES_HELD)
    try:
        outcome: Sequence[Value] | RunError = machine.run(job.call, held, lines.extend)
    except RunError as error:
        if isinstance(error, LimitError) and error.limit == "lines":
            return job
        outcome = error

    def tell(_: Call, emit: Emit) -> Sequence[Value]:
        if lines:
            emit(lines)
        if isinstance(outcome, RunError):
            raise outcome
        return outcome

    return job._replace(run=tell)


def _message(error: CallError | RunError) -> str:
    return error.message if isinstance(error, RunError) else str(error)


def print_lines(lines: Sequence[Line]) -> None:
    sys.stdout.writelines(f"{line.text}\n" for line in lines)
    sys.stdout.flush()


def _print_text(job: _Job) -> CallError | RunError | None:
    try:
        results, types = job.answer(print_lines)
    except (CallError, RunError) as error:
        return error
    if results:
        print(show_several(results, types), flush=True)
    return None


def _json_array(values: Sequence[Value], types: Sequence[Type]) -> str:
    return f"[{', '.join(map(show_json, values, types))}]"


def _print_json(job: _Job) -> CallError | RunError | None:
    """The object is written piece by piece, so that emitted lines are not kept."""
    separators = chain([""], repeat(", "))

    def emit(lines: Sequence[Line]) -> None:
        sys.stdout.writelines(
            next(separators) + _json_array(each.values, each.types) for each in lines
        )

    print(f'{{"call": {json.dumps(job.text.strip())}, "emitted": [', end="")
    try:
        results, types = job.answer(emit)
    except (CallError, RunError) as error:
        tasks = [task for task, _ in groupby(getattr(error, "chain", ()))][-_LONGEST_JSON_CHAIN:]
        print(f'], "fail": {json.dumps(_message(error))}, "in": {json.dumps(tasks)}}}', flush=True)
        return error
    array = _json_array(results, types)
    print(f'], "result": {array if len(results) > 1 else array[1:-1] or "null"}}}', flush=True)
    return None
