"""Follows a run and collects the facts that its worked solution states, as cells."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from lspdsl.core.actions import Verb
from lspdsl.core.cells import Cell
from lspdsl.core.types import Signature, Type, parts
from lspdsl.errors import RunError, Span
from lspdsl.machine.events import StepEvent, Transition
from lspdsl.machine.trace import written_name
from lspdsl.workbench.data.engine import Run
from lspdsl.workbench.data.outline import LoopHead, Outline

_CALL, _TAIL_CALL, _RETURN = Verb.CALL, Verb.TAIL_CALL, Verb.RETURN
_LOOK, _EMIT = Verb.LOOK, Verb.EMIT

Variables = dict[str, tuple[Cell, Type]]


class Equation(NamedTuple):
    """A call and its results. It is stated once the call has returned."""

    transition: Transition
    sign: str
    arguments: Sequence[Cell]
    results: Sequence[Cell]
    # Whether it is a step only because the task's own module has made the call.
    is_foreign: bool = False


class Change(NamedTuple):
    """The variables after a round of a loop, a tail call that goes round, or a call's changes."""

    transition: Transition
    label: str
    variables: Variables
    # As they were at the call's latest change, or when the call or the loop began.
    before: Variables
    # Those that only say where the run is, as the variable of a `for` does.
    context: Collection[str] = ()


Fact = Equation | Change | StepEvent


class _Asked(NamedTuple):
    """A call that is a step, until it returns."""

    call: Transition
    sign: str
    arguments: Sequence[Cell]
    # The arguments as they were when it was made.
    before: Sequence[Cell]


@dataclass(slots=True)
class _Loop:
    head: LoopHead
    # For a `for`: its variable in the round that is under way.
    target: Variables
    round: int = 1


@dataclass(slots=True)
class _Call:
    """A call that has been entered, with its helpers and its tail calls."""

    variables: Variables
    # The calls that its results answer.
    unanswered: list[_Asked] = field(default_factory=list)
    loops: list[_Loop] = field(default_factory=list)
    recursive_calls: int = 0
    # The place of its one recursive call's equation, for as long as nothing is computed from that.
    last_recursion: int | None = None


class FactCollector:
    """`facts` has those up to the failure, if `collect` raises one."""

    def __init__(self, outline: Outline, run: Run) -> None:
        # An emitted line is its event. A fact that has been withdrawn is None.
        self.facts: list[Fact | None] = []
        self._outline = outline
        self._run = run
        self._take = run.stack.snapshots.take
        self._calls = [_Call(_parameters(run.stack.point.task, run.stack.slots))]

    def collect(self) -> Sequence[Cell]:
        """Gives the run's results."""
        step, calls = self._run.step, self._calls
        results: Sequence[Cell] | None = None
        while calls:
            event = step()
            verb = event.transition.verb
            if verb is _CALL or verb is _TAIL_CALL:
                results = self._call(event)
            elif verb is _RETURN:
                self._return(results := event.operands)
            elif verb is _LOOK:
                calls[-1].last_recursion = None
            elif verb is _EMIT:
                self.facts.append(event)
            elif event.failure is not None:
                raise RunError(event.failure)
        return cast(Sequence[Cell], results)

    def _call(self, event: StepEvent) -> Sequence[Cell] | None:
        """Gives the results of a call that is not entered."""
        transition, arguments, current = event.transition, event.operands, self._calls[-1]
        treatment, callee = self._outline.treatment(transition), transition.entry.task
        is_tail = transition.verb is _TAIL_CALL
        if callee.id.helper:
            if is_tail:
                self._helper(event, current)
            else:
                current.last_recursion = None
                self._calls.append(_Call({}))
            return None
        if not treatment.is_accessor:
            current.last_recursion = None
        if not treatment.is_entered:
            asked = treatment.is_step and self._asked(transition, treatment.sign, arguments)
            results = self._run.finish_call()
            if asked:
                self._answer(asked, results)
            if is_tail:
                self._return(results)
            return results
        variables = _parameters(callee, self._now(transition, arguments))
        if treatment.is_loop:
            self.facts.append(Change(transition, callee.name, variables, current.variables))
        if is_tail:
            current.variables, current.loops, current.recursive_calls = variables, [], 0
        else:
            self._calls.append(_Call(variables))
        if treatment.is_step and not treatment.is_loop:
            self._calls[-1].unanswered.append(self._asked(transition, treatment.sign, arguments))
        return None

    def _return(self, results: Sequence[Cell]) -> None:
        ended = self._calls.pop()
        # Tail recursion modulo cons, as in `[x, *F(rest)]`: the caller's result has the callee's.
        if ended.last_recursion is not None:
            self.facts[ended.last_recursion] = None
        changes = [self._answer(asked, results) for asked in reversed(ended.unanswered)]
        if not ended.unanswered or not results:
            return
        call = ended.unanswered[0].call
        callee = call.entry.task
        if call.verb is _CALL and callee.id == call.source.task.id.owner and not any(changes):
            caller = self._calls[-1]
            caller.recursive_calls += 1
            caller.last_recursion = len(self.facts) - 1 if caller.recursive_calls == 1 else None

    def _asked(self, call: Transition, sign: str, arguments: Sequence[Cell]) -> _Asked:
        return _Asked(call, sign, arguments, self._now(call, arguments))

    def _now(self, call: Transition, arguments: Sequence[Cell]) -> Sequence[Cell]:
        """Facts are worded once the run is over, so they need snapshots of what can change."""
        return list(map(self._take, arguments, call.operand_types)) if call.shared else arguments

    def _answer(self, asked: _Asked, results: Sequence[Cell]) -> bool:
        """Gives whether the call has changed an argument."""
        call, callee = asked.call, asked.call.entry.task
        has_changed = bool(call.shared) and self._state_changes(asked)
        if results:
            results = list(map(self._take, results, call.answer_types))
            is_foreign = not self._outline.has_steps(callee.id)
            self.facts.append(Equation(call, asked.sign, asked.before, results, is_foreign))
        return has_changed

    def _state_changes(self, asked: _Asked) -> bool:
        call, callee = asked.call, asked.call.entry.task
        before = _parameters(callee, asked.before)
        now = _parameters(callee, self._now(call, asked.arguments))
        after = {name: value for name, value in now.items() if value[0] is not before[name][0]}
        if after:
            names = (written_name(name) for name, _ in callee.parameters[callee.captures :])
            given = {name: before[name] for name in names if name and name not in after}
            self.facts.append(Change(call, f"after {callee.name}", given | after, before, given))
            if call.verb is _CALL:
                caller = self._calls[-1]
                caller.variables = {n: after.get(n, v) for n, v in caller.variables.items()}
        return bool(after)

    def _helper(self, event: StepEvent, current: _Call) -> None:
        transition, loops = event.transition, current.loops
        head = self._outline.loop_head(transition)
        if not head:
            return
        # Loops that this one is not within have ended.
        while loops and not _contains(loops[-1].head.span, head.span):
            loops.pop()
        arguments, types = event.operands, transition.operand_types
        take = self._take if transition.shared else lambda cell, _: cell
        variables = {
            name: (take(arguments[n], types[n]), types[n]) for name, n in head.variables.items()
        }
        following = {
            name: (take(arguments[n][0], element), element)
            for name, n in head.target
            for element in parts(types[n])
            if arguments[n]
        }
        if loops and loops[-1].head.task == head.task:
            loop = loops[-1]
            target, loop.target = loop.target, following
            variables = target | variables
            self.facts.append(
                Change(transition, _round(loops), variables, current.variables, target)
            )
            loop.round += 1
        else:
            current.variables = variables | current.variables
            if loops:
                # What the outer round has changed so far.
                self.facts.append(Change(transition, _round(loops), variables, current.variables))
            else:
                variables = {}
            loops.append(_Loop(head, following))
        current.variables = current.variables | variables


def _round(loops: list[_Loop]) -> str:
    return f"round {'.'.join(str(loop.round) for loop in loops)}"


def _parameters(task: Signature, arguments: Sequence[Cell]) -> Variables:
    pairs = zip(task.parameters, arguments, strict=True)
    return {own: (cell, type_) for (name, type_), cell in pairs if (own := written_name(name))}


def _contains(outer: Span, inner: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end
