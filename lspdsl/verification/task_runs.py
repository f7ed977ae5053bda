"""Compares a task with its source on drawn inputs, which the source's coverage steers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from lspdsl.core.limits import EXAMPLE_LIMITS
from lspdsl.core.symbols import DIGIT
from lspdsl.core.values import Call, Value, show_call
from lspdsl.errors import Diagnostic
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.input_blocks import InputsBlock
from lspdsl.language.modules import Module
from lspdsl.reference.executor import Executor
from lspdsl.source.run import Undecided
from lspdsl.verification.differential import Comparer, Difference, Disagreement
from lspdsl.verification.enumeration import Arguments
from lspdsl.verification.examples import WAY_AROUND, run_examples
from lspdsl.verification.fuzzing import LONG_LIMITS, Budget
from lspdsl.verification.generators import generate
from lspdsl.verification.subjects import Search, Suite
from lspdsl.verification.tally import Stop


@dataclass
class TaskRuns:
    # The inputs on which a run finished, those of them that CPython answered, and the stopped ones.
    runs: int = 0
    compared: int = 0
    stopped: int = 0
    smallest_stop: Stop | None = None
    # Why CPython could not answer, if it ever could not.
    obstacle: str = ""
    # The functions and branches that finished runs entered, as `Run.reached` has them.
    reached: set[int] = field(default_factory=set)
    fault: Diagnostic | None = None


def example_faults(module: Module, comparer: Comparer) -> Iterator[Diagnostic]:
    """The examples have passed on the spec. Here each goes to CPython, as do its calls."""
    comparer.oracle.run.limits = EXAMPLE_LIMITS
    for example in module.examples:
        try:
            yield from run_examples([example], comparer.answer, comparer.oracle)
        except Disagreement as error:
            yield Diagnostic(str(error), example.span, WAY_AROUND)


class TaskCheck:
    def __init__(
        self, task: tast.Task, suite: Suite, comparer: Comparer, finds_cycles: bool = True
    ) -> None:
        self._task, self._comparer = task, comparer
        self._signature = task.signature.bind(dict.fromkeys(task.signature.variables, DIGIT))
        types = self._signature.parameter_types
        self._search = Search(
            suite, task, types, comparer.oracle.run, self._trial, self._generate, finds_cycles
        )

    def run(self, budget: Budget) -> TaskRuns:
        search, comparer = self._search, self._comparer
        comparer.compared, comparer.obstacle, comparer.reached = 0, "", set()
        tally = search.try_all() if search.combinations <= budget.inputs else search.run(budget)
        found = TaskRuns(tally.passed, comparer.compared, tally.stopped, obstacle=comparer.obstacle)
        found.reached = set(comparer.reached)
        if failure := search.smallest_failure(tally):
            call, problem = self._shown(failure[0]), failure[1]
            differs = isinstance(problem, Difference)
            title, hint = (problem, WAY_AROUND) if differs else (f"{call} never ends", problem)
            found.fault = Diagnostic(title, self._task.span, hint)
        elif stop := search.smallest_stop(tally):
            found.smallest_stop = Stop(self._shown(stop[0]), stop[1])
        return found

    def _trial(self, arguments: Arguments) -> str:
        return self._comparer.difference(self._task, Call(self._signature, list(arguments))) or ""

    def _generate(self, block: InputsBlock, size: int, choose: Callable[[int], int]) -> list[Value]:
        with suppress(Undecided):
            return self._comparer.oracle.generate(block, size, choose)
        return generate(block, Executor(LONG_LIMITS), size, choose)

    def _shown(self, arguments: Sequence[Value]) -> str:
        return show_call(self._signature.name, arguments, self._signature.parameter_types)
