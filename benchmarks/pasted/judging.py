"""What comes of a file's doctests, and of each of its functions."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import lspdsl
from benchmarks.pasted.functions import RAISES, Function
from lspdsl.compiler.project import Project
from lspdsl.core.limits import EXAMPLE_LIMITS
from lspdsl.core.marshalling import to_python
from lspdsl.errors import Diagnostic
from lspdsl.language import typed_ast as tast
from lspdsl.language.modules import Module
from lspdsl.language.skipped import NoTask, is_function
from lspdsl.language.syntax import ast
from lspdsl.machine.task_index import TaskIndex
from lspdsl.reference.executor import Delegate, Executor
from lspdsl.verification.examples import problem_with

AGREES, DIFFERS, AT_LIMIT = "agrees", "GIVES A DIFFERENT ANSWER", "a run passes a limit"


@dataclass(frozen=True)
class Verdict:
    outcome: str
    detail: str = ""


@dataclass(frozen=True)
class File:
    path: Path
    # Whether it counts as a whole: it has doctests, and imports only what lspdsl has.
    is_counted: bool
    functions: Sequence[Function]


@dataclass(frozen=True)
class Judged:
    file: File
    whole: Verdict
    functions: dict[str, Verdict]


def refusal(fault: Diagnostic) -> Verdict:
    """Faults of one kind get one outcome. A name is kept where it is what is missing."""
    keeps_name = re.match(r"there is no|`[\w.]+` cannot be imported", fault.title)
    cause = fault.title if keeps_name else re.sub(r"`.*?`|\d+", "_", fault.title)
    return Verdict(f"refused: {cause}", str(fault))


def all_alike(file: File, verdict: Verdict) -> Judged:
    return Judged(file, verdict, {each.name: verdict for each in file.functions})


def judge(file: File, project: Project, run: Delegate) -> Judged:
    """`run` carries out the calls: on the spec, or on the networks."""
    module = next(each for each in project.program.own if each.path.name == file.path.name)
    skipped = dict(reversed(project.program.skipped))
    tasks = {task.signature.id: task for task in module.tasks}
    index = TaskIndex((task.signature for task in module.tasks), project.enums)

    def call(name: str, arguments: Sequence[object]) -> object:
        fitted = index.call(name, arguments)
        results = run(tasks[fitted.signature.id], fitted, lambda _: None)
        values = tuple(map(to_python, results, fitted.signature.results))
        return values if len(values) > 1 else next(iter(values), None)

    def left_out(name: str) -> Verdict:
        return refusal(skipped[name]) if name in skipped else Verdict("it is no task")

    built = {task.signature.name for task in module.tasks if task.signature.is_public}
    functions = {
        each.name: _worst(_calls(each, call)) if each.name in built else left_out(each.name)
        for each in file.functions
    }
    return Judged(file, _worst(_doctests(module, project, run)), functions)


def _worst(verdicts: Iterator[Verdict]) -> Verdict:
    return max(verdicts, key=lambda each: each.outcome == DIFFERS, default=Verdict(AGREES))


def _doctests(module: Module, project: Project, run: Delegate) -> Iterator[Verdict]:
    if len(module.examples) < sum(isinstance(each, ast.Example) for each in module.declarations):
        faults = [fault for name, fault in project.program.skipped if not is_function(name)]
        faults = [each for each in faults if not isinstance(each, NoTask)] or faults
        own = (each for each in faults if each.span.source.name.endswith(module.path.name))
        yield refusal(next(own, faults[0]))
    for example in module.examples:
        if verdict := _fault_in(example, run):
            yield verdict


def _fault_in(example: tast.Example, run: Delegate) -> Verdict | None:
    calls = (node for node in tast.walk(*example.subject) if isinstance(node, tast.Call))
    if any(each.signature.holds_cells for each in calls):
        return Verdict("a doctest passes a cell, and so runs on the spec alone", str(example.span))
    try:
        problem = problem_with(example, Executor(EXAMPLE_LIMITS, delegate=run))
    except lspdsl.LimitError:
        return Verdict(AT_LIMIT, str(example.span))
    has_failed = problem.startswith("it fails with") and not example.fails
    outcome = f"a run fails: {re.sub(r'it fails with | in [^ ]*$', '', problem)}"
    return (
        Verdict(outcome if has_failed else DIFFERS, f"{example.span}: {problem}")
        if problem
        else None
    )


def _calls(
    function: Function, call: Callable[[str, Sequence[object]], object]
) -> Iterator[Verdict]:
    for arguments, expected in function.calls:
        shown = f"{arguments!r:.150} should give {expected!r:.150}"
        try:
            result = call(function.name, arguments)
        except lspdsl.LimitError:
            yield Verdict(AT_LIMIT, shown)
        except lspdsl.CallError as error:
            yield Verdict("a call is refused", f"{shown}: {error}")
        except lspdsl.RunError as failure:
            if expected is not RAISES:
                yield Verdict(f"a run fails: {failure.message}", shown)
        else:
            if expected is RAISES or not _is_same(result, expected):
                yield Verdict(DIFFERS, f"{shown}, not {result!r:.150}")


def _is_same(ours: object, theirs: object) -> bool:
    """Numbers here are exact, so a float of CPython's need only be close."""
    if isinstance(theirs, float) and isinstance(ours, int | Fraction):
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=1e-12)
    if isinstance(theirs, dict) and isinstance(ours, dict):
        return _is_same(list(ours.items()), list(theirs.items()))
    if isinstance(theirs, list | tuple) and type(ours) is type(theirs):
        return len(ours) == len(theirs) and all(map(_is_same, ours, theirs))
    return ours == theirs
