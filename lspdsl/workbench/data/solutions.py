"""Solves calls on the spec, and writes their steps out at some level of detail."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from lspdsl.compiler.project import Project
from lspdsl.core.actions import Verb
from lspdsl.core.cells import Cell
from lspdsl.core.symbols import quote
from lspdsl.core.types import Signature
from lspdsl.core.values import Call
from lspdsl.errors import LimitError, LspError, RunError, shorten
from lspdsl.machine.cell_printer import WholePrinter
from lspdsl.machine.events import StepEvent, Transition
from lspdsl.machine.trace import describe, show_results, subject_of
from lspdsl.workbench.data.engine import Engine, Run
from lspdsl.workbench.data.facts import Change, Equation, FactCollector
from lspdsl.workbench.data.inputs import call_text
from lspdsl.workbench.data.outline import Outline
from lspdsl.workbench.data.rows import Choice, DataStep, find_task
from lspdsl.workbench.data.wording import Wording, plain_line

# The levels that are not lists of tasks. The first two trace the networks' actions.
LEVELS = ("actions", "calls", "module", "emits")
MOST_STEPS = 200_000
# Each step spells out its values, so the text of a run grows with the square of their size.
_MOST_CHARACTERS = 30_000_000


@dataclass
class Solution:
    input: str
    literals: WholePrinter = field(default_factory=lambda: WholePrinter(_MOST_CHARACTERS))
    steps: list[DataStep] = field(default_factory=list)
    emitted: list[StepEvent] = field(default_factory=list)
    # A literal, nothing for a task without results, or `fail "message"`.
    answer: str = ""
    has_failed: bool = False
    # What each step that shows a change is about, by the step's index.
    changes: dict[int, Change] = field(default_factory=dict)
    # The steps that are right only word for word: emitted lines, and actions.
    verbatim: Sequence[int] = ()
    # The names that the steps call.
    callees: set[str] = field(default_factory=set)

    @property
    def emitted_literals(self) -> list[str]:
        return [subject_of(event, self.literals.show) for event in self.emitted]

    @property
    def emitted_plainly(self) -> list[str]:
        return [plain_line(event, self.literals.show) for event in self.emitted]


class Solver:
    """`detail` is one of `LEVELS`, or the names of tasks with commas between them."""

    def __init__(self, project: Project, task: Signature, detail: str, most_steps: int) -> None:
        self.engine = Engine(project)
        self.detail = detail
        self._most_steps = most_steps
        self._choice = cache(partial(_choice, project))
        self._outline = None
        if detail not in ("actions", "calls"):
            self._outline = Outline(self.engine.tasks, task, _chosen_tasks(project, detail))

    def solve(self, call: Call, text: str = "") -> Solution:
        solution, run = Solution(text or call_text(call)), Run(self.engine, call, self._most_steps)
        try:
            if self._outline:
                results = self._work(self._outline, run, solution)
            else:
                results = self._trace(run, solution)
            solution.answer = show_results(results, call.signature.results, solution.literals.show)
        except LimitError:
            raise LspError(
                f"{shorten(solution.input)} takes more than {self._most_steps:,} steps: "
                "choose smaller inputs, or raise --max-steps"
            ) from None
        except RunError as error:
            solution.answer, solution.has_failed = "fail " + quote(error.message, '"'), True
        except OverflowError:
            too_long = f"the trace of {shorten(solution.input)} is too long to write out"
            raise LspError(f"{too_long}: choose smaller inputs") from None
        return solution

    def _trace(self, run: Run, solution: Solution) -> Sequence[Cell]:
        stack, steps, literal, choice = (
            run.stack,
            solution.steps,
            solution.literals.show,
            self._choice,
        )
        has_all, emit, room = self.detail == "actions", Verb.EMIT, _MOST_CHARACTERS
        while not stack.has_ended:
            level, event = stack.level, run.step()
            transition = event.transition
            if has_all or transition.is_shown or event.failure is not None:
                depth, text = event.depth if has_all else level, describe(event, literal)
                steps.append((choice(transition), depth, text))
                if transition.verb is emit:
                    solution.emitted.append(event)
                if (room := room - len(text) - depth) < 0:
                    raise OverflowError
        solution.verbatim = range(len(steps))
        if event.failure is not None:
            raise RunError(event.failure)
        return event.operands

    def _work(self, outline: Outline, run: Run, solution: Solution) -> Sequence[Cell]:
        task, arguments = run.stack.point.task, run.stack.slots
        wording = Wording(solution.literals.show, task, arguments, self.detail == "emits")
        collector, failure = FactCollector(outline, run), None
        try:
            results = collector.collect()
        except LimitError:
            raise
        except RunError as error:
            failure = error
        facts = list(filter(None, collector.facts))
        solution.emitted = [fact for fact in facts if isinstance(fact, StepEvent)]
        if self.detail not in LEVELS:
            facts = [fact for fact in facts if not isinstance(fact, StepEvent)]
        verbatim: list[int] = []
        solution.verbatim, room = verbatim, _MOST_CHARACTERS
        for index, (fact, text) in enumerate(wording.lines(facts)):
            solution.steps.append((self._choice(fact.transition), 0, text))
            if isinstance(fact, Change):
                solution.changes[index] = fact
            elif isinstance(fact, Equation):
                solution.callees.add(fact.transition.entry.task.name)
            else:
                verbatim.append(index)
            if (room := room - len(text)) < 0:
                raise OverflowError
        if failure:
            raise failure
        return results


def _chosen_tasks(project: Project, detail: str) -> list[Signature] | None:
    if detail in LEVELS:
        return None if detail == "module" else []
    try:
        return [find_task(project, name.strip()) for name in detail.split(",")]
    except LspError as error:
        levels = ", ".join(LEVELS)
        raise LspError(f"a level of detail is {levels} or a list of tasks, but {error}") from None


def _choice(project: Project, transition: Transition) -> Choice:
    point, expected, place = transition.source, transition.expected, transition.place
    assert expected and place
    kind = project.settings.of(point.task.id.module).controller
    network, given = ("dnn", transition.read) if expected.is_simple else (kind, point.just_read)
    return Choice(point.task.id, network, given, transition.action, place.line)
