"""Differential testing: a call goes to the networks and to its source in CPython, which must agree.

The proof starts from the core tree. These runs try what it trusts: the front end, the library and
the machine. Where CPython cannot say what a call means, the reference executor stands in for it.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest
from typing import Any, NamedTuple

from lspdsl.artifact.storage import SavedBuild
from lspdsl.core.limits import CACHED_LIMITS, Limits
from lspdsl.core.symbols import quote
from lspdsl.core.types import Signature, Type
from lspdsl.core.values import Call, Emit, Line, Value, show_call, show_several
from lspdsl.errors import LimitError, LspError, RunError, shorten
from lspdsl.language import typed_ast as tast
from lspdsl.machine.vm import Machine
from lspdsl.reference.cycles import endless_part
from lspdsl.reference.executor import Executor
from lspdsl.source import interpreter
from lspdsl.source.run import Undecided
from lspdsl.verification.examples import OUR_FAULT, failure_in_words, ill_typed_as_failure, repr_of
from lspdsl.verification.oracle import Misfit, Oracle, results_of, to_source, values_of

# About this many actions take as long as a step of the source. The networks get four times the
# time that the source was allowed.
_ACTIONS_PER_STEP, _PATIENCE = 60, 4
# A number is one element to the source, and a cell for each digit to the networks.
_CELLS_PER_ELEMENT = 20
_WIDEST_VALUE = 300
_ILL_TYPED = "a value that is not of its type"


class Difference(str):
    """A problem that is lspdsl's, and not the spec's."""


class Disagreement(LspError):
    """Carries a `Difference` out of an example."""


class Outcome(NamedTuple):
    results: Sequence[Value]
    lines: list[Line]
    failure: RunError | None

    def told(self, call: Call) -> tuple[str, ...]:
        """Everything that a user can see of the run."""
        return (*map(_emits, self.lines), self.ending(call.signature.results))

    def ending(self, types: Sequence[Type]) -> str:
        if self.failure:
            return "fails with " + quote(self.failure.message, '"')
        return _gives(self.results, types)


def outcome_of(run: Callable[[Emit], Sequence[Value]]) -> Outcome:
    lines: list[Line] = []
    try:
        return Outcome(run(lines.extend), lines, None)
    except RunError as failure:
        return Outcome((), lines, failure)


class Comparer:
    """Without `saved`, the reference executor answers in place of the networks."""

    def __init__(self, oracle: Oracle, saved: SavedBuild | None) -> None:
        self.oracle, self._saved = oracle, saved
        # How many calls CPython has answered, and why it last could not.
        self.compared, self.obstacle = 0, ""
        # The functions and branches that those calls entered, as `Run.reached` has them.
        self.reached: set[int] = set()
        self._recursion_limit = sys.getrecursionlimit()

    @cached_property
    def _machine(self) -> Machine:
        assert self._saved
        return Machine(self._saved)

    def difference(self, task: tast.Task, call: Call) -> Difference | None:
        """Raises `LimitError` if a run is stopped, which shows nothing."""
        return self._compared(task, call)[1]

    def answer(self, task: tast.Task, call: Call, emit: Emit) -> Sequence[Value]:
        """A `Delegate` for examples, which have finished on the spec. Raises `Disagreement`."""
        # The executor has lifted the limit. The source recurses through C too, and would crash.
        lifted = sys.getrecursionlimit()
        sys.setrecursionlimit(self._recursion_limit)
        try:
            found, difference = self._compared(task, call)
        except LimitError:
            return self._run(task, call, emit, self.oracle.run.limits)
        finally:
            sys.setrecursionlimit(lifted)
        if difference:
            raise Disagreement(difference)
        emit(found.lines)
        if found.failure:
            raise found.failure
        return found.results

    def _compared(self, task: tast.Task, call: Call) -> tuple[Outcome, Difference | None]:
        self.oracle.run.reached.clear()
        try:
            return self._compared_with_the_source(task, call)
        except Undecided as obstacle:
            self.obstacle = str(obstacle)
        except RecursionError:
            self.obstacle = "a value nests deeper than CPython can follow"
        return self._compared_with_the_spec(task, call)

    def _compared_with_the_source(
        self, task: tast.Task, call: Call
    ) -> tuple[Outcome, Difference | None]:
        signature, limits = call.signature, self.oracle.run.limits
        expected = self.oracle.outcome(task, call.arguments, signature.parameter_types)
        found = outcome_of(lambda emit: self._run(task, call, emit, limits))
        if isinstance(found.failure, LimitError):
            if expected.may_fail or not endless_part(task, call.arguments):
                raise found.failure
            sides: tuple[str, str] | None = "never ends", "ends"
        else:
            sides = next(_differences(found, expected, signature), None)
        self.compared += 1
        self.reached.update(self.oracle.run.reached)
        return found, sides and self._in_words(call, *sides, "in CPython")

    def _compared_with_the_spec(
        self, task: tast.Task, call: Call
    ) -> tuple[Outcome, Difference | None]:
        limits = self.oracle.run.limits
        expected = _finished(outcome_of(lambda emit: self._on_spec(task, call, emit, limits)))
        found = _finished(outcome_of(lambda emit: self._run(task, call, emit, limits)))
        for ours, theirs in zip(found.told(call), expected.told(call), strict=False):
            if ours != theirs:
                return found, self._in_words(call, ours, theirs, "on the spec")
        return found, None

    def _in_words(self, call: Call, ours: str, theirs: str, place: str) -> Difference:
        text = show_call(call.signature.name, call.arguments, call.signature.parameter_types)
        text, ours, theirs = (shorten(side, _WIDEST_VALUE) for side in (text, ours, theirs))
        runner = "on the networks" if self._saved else "on the spec"
        return Difference(f"{OUR_FAULT}: {text} {ours} {runner}, but {theirs} {place}")

    def _run(self, task: tast.Task, call: Call, emit: Emit, limits: Limits) -> Sequence[Value]:
        """Its cost is added to the source's, by which a search counts its work."""
        if not self._saved:
            return self._on_spec(task, call, emit, replace(limits, steps=limits.steps * _PATIENCE))
        actions = limits.steps * _ACTIONS_PER_STEP * _PATIENCE
        cells = min(limits.cells * _CELLS_PER_ELEMENT, CACHED_LIMITS.cells)
        try:
            return self._machine.run(call, replace(CACHED_LIMITS, steps=actions, cells=cells), emit)
        finally:
            self.oracle.run.total_steps += self._machine.steps // _ACTIONS_PER_STEP

    def _on_spec(self, task: tast.Task, call: Call, emit: Emit, limits: Limits) -> Sequence[Value]:
        executor = Executor(limits, emit)
        try:
            with ill_typed_as_failure():
                return executor.call(task, call.arguments)
        finally:
            self.oracle.run.total_steps += executor.total_steps


def _finished(outcome: Outcome) -> Outcome:
    if isinstance(outcome.failure, LimitError):
        raise outcome.failure
    return outcome


def _gives(results: Sequence[Value], types: Sequence[Type]) -> str:
    with suppress(RunError), ill_typed_as_failure():
        return "gives " + (show_several(results, types) or "nothing")
    return f"gives {_ILL_TYPED}"


def _emits(line: Line) -> str:
    with suppress(RunError), ill_typed_as_failure():
        return f"emits `{line.text}`"
    return f"emits {_ILL_TYPED}"


def _differences(
    found: Outcome, expected: interpreter.Outcome, signature: Signature
) -> Iterator[tuple[str, str]]:
    """What the networks do and what CPython does, in words, wherever those differ."""
    is_excused = bool(found.failure) and expected.may_fail
    for line, values in zip_longest(found.lines, expected.lines):
        if line is None:
            if not is_excused:
                yield "emits no more", f"emits `{' '.join(map(repr_of, values))}`"
        elif values is None:
            yield _emits(line), "emits no more"
        elif not _are_same(line.values, values, line.types):
            yield _emits(line), f"emits `{' '.join(map(repr_of, values))}`"
    types = signature.results
    if found.failure:
        message = getattr(expected.error, "message", None)
        agrees = is_excused or (bool(expected.error) and message in (None, found.failure.message))
    else:
        values = expected.value if len(types) > 1 else (expected.value,) * len(types)
        agrees = not expected.error and _are_same(found.results, values, types)
    if not agrees:
        yield found.ending(types), _ending(expected, types)


def _are_same(ours: Sequence[Value], theirs: Any, types: Sequence[Type]) -> bool:
    with suppress(Misfit, RunError), ill_typed_as_failure():
        wanted = values_of(theirs, types)
        # The way there and back puts each set in order.
        return wanted == list(ours) or wanted == values_of([*map(to_source, ours, types)], types)
    return False


def _ending(outcome: interpreter.Outcome, types: Sequence[Type]) -> str:
    if outcome.error:
        return failure_in_words(outcome.error)
    try:
        return _gives(results_of(outcome.value, types), types)
    except Misfit:
        return f"gives {repr_of(outcome.value)}"
