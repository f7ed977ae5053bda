"""Differential testing: whole runs go to the networks and to the spec, which must agree.

The proof is of single steps. These runs try what it trusts: the machine, and the checker's ranges.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from lspdsl.artifact.storage import SavedBuild
from lspdsl.core.limits import EXAMPLE_LIMITS
from lspdsl.core.symbols import DIGIT, quote
from lspdsl.core.types import Signature, Type
from lspdsl.core.values import Call, Emit, Line, Value, show_call, show_several
from lspdsl.errors import Diagnostic, LimitError, LspError, RunError, shorten
from lspdsl.language import typed_ast as tast
from lspdsl.language.modules import Module
from lspdsl.machine.vm import Machine
from lspdsl.reference.executor import Executor
from lspdsl.verification.enumeration import Arguments, all_inputs, combinations_of
from lspdsl.verification.examples import NETWORK_LIMITS, run_examples
from lspdsl.verification.fuzzing import LONG_LIMITS, Budget
from lspdsl.verification.properties import NO_PROGRESS, problem_with
from lspdsl.verification.subjects import Search, Subject, Suite
from lspdsl.verification.tally import Tally, Trial

DEFAULT_TRIES = 40
_STEPS_PER_TRY = 700
# A property's calls are tried on the networks for this share of the inputs of a task.
_SHARE_FOR_PROPERTIES = 4
_WIDEST_VALUE = 300


class Disagreement(LspError):
    """The networks and the spec differ on a call."""


class Outcome(NamedTuple):
    results: Sequence[Value]
    lines: list[Line]
    failure: RunError | None

    def told(self, call: Call) -> tuple[str, ...]:
        """Everything that a user can see of the run."""
        if self.failure:
            ending = "fails with " + quote(self.failure.message, '"')
        else:
            ending = "gives " + (show_several(self.results, call.signature.results) or "nothing")
        return (*(f"emits `{line.text}`" for line in self.lines), ending)


def outcome_of(run: Callable[[Emit], Sequence[Value]]) -> Outcome:
    lines: list[Line] = []
    try:
        return Outcome(run(lines.extend), lines, None)
    except RunError as failure:
        return Outcome((), lines, failure)


class RunTester:
    def __init__(self, saved: SavedBuild, suite: Suite, tries: int) -> None:
        self.faults: list[Diagnostic] = []
        self.reached: set[object] = set()
        self.tallies: dict[tast.Task, Tally] = {}
        self._suite, self._tries = suite, tries
        # The tasks that have been seen to finish, in an example if nowhere else.
        self._finishing: set[tast.Task] = set()
        self._machine = Machine(saved)
        self._emit: Emit = lambda lines: None
        self._spec = Executor(EXAMPLE_LIMITS, lambda lines: self._emit(lines), has_coverage=True)

    def test(self, module: Module) -> None:
        self._spec.limits = EXAMPLE_LIMITS
        for example in module.examples:
            try:
                self.faults += run_examples([example], self._run)
            except Disagreement as error:
                self.faults.append(Diagnostic(str(error), example.span))
        for task in module.tasks:
            if task.signature.is_public:
                self._test_task(task)
        for property_ in module.properties:
            self._test_calls_of(property_)

    def _run(self, task: tast.Task, call: Call, emit: Emit) -> Sequence[Value]:
        """The networks' answer to a call. Raises `Disagreement` unless it is the spec's too."""
        signature, arguments = call.signature, call.arguments

        def on_spec(emit: Emit) -> Sequence[Value]:
            self._emit = emit
            return self._spec.call(task, arguments)

        expected = outcome_of(on_spec)
        self.reached.update(self._spec.reached)
        if isinstance(expected.failure, LimitError):
            raise expected.failure
        self._finishing.add(task)
        found = outcome_of(lambda emit: self._machine.run(call, NETWORK_LIMITS, emit))
        for ours, theirs in zip(found.told(call), expected.told(call), strict=False):
            if ours != theirs:
                text = show_call(signature.name, arguments, signature.parameter_types)
                sides = (shorten(side, _WIDEST_VALUE) for side in (text, ours, theirs))
                raise Disagreement("{} {} on the networks, but {} on the spec".format(*sides))
        emit(found.lines)
        if found.failure:
            raise found.failure
        return found.results

    def _disagreement(self, task: tast.Task, signature: Signature, arguments: Arguments) -> str:
        try:
            self._run(task, Call(signature, list(arguments)), lambda _: None)
        except Disagreement as error:
            return str(error)
        except LimitError:
            raise
        except RunError:
            pass
        return ""

    def _test_task(self, task: tast.Task) -> None:
        signature = task.signature.bind(dict.fromkeys(task.signature.variables, DIGIT))
        trial = partial(self._disagreement, task, signature)
        self.tallies[task] = tally = self._search(
            task, signature.parameter_types, trial, self._tries
        )
        if tally.stopped and task not in self._finishing:
            title = f"no input that was tried finishes: it {tally.first_stop}"
            self.faults.append(Diagnostic(title, task.span, NO_PROGRESS))

    def _test_calls_of(self, property_: tast.Property) -> None:
        """Whether the property holds is not asked here."""
        executor = Executor(LONG_LIMITS, delegate=self._run)

        def trial(arguments: Arguments) -> str:
            try:
                problem_with(executor, property_, arguments)
            except Disagreement as error:
                return str(error)
            return ""

        types = [type_ for _, type_ in property_.parameters]
        self._search(property_, types, trial, self._tries // _SHARE_FOR_PROPERTIES + 1)

    def _search(self, subject: Subject, types: Sequence[Type], trial: Trial, tries: int) -> Tally:
        search = Search(self._suite, subject, types, self._spec, trial)
        if combinations_of(types) <= tries and not self._suite.block_for(subject, types):
            self._spec.limits, tally = LONG_LIMITS, Tally()
            for arguments in all_inputs(types):
                if not tally.failure:
                    tally.run(trial, arguments)
        else:
            tally = search.run(Budget(tries, tries * _STEPS_PER_TRY))
        if tally.failure:
            _, problem = search.shrunk(tally.failure)
            self.faults.append(Diagnostic(problem, subject.span))
        return tally
