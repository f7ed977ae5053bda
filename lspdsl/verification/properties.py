"""Checks properties on the spec: on every input where there are few, and else by fuzzing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import Literal

from lspdsl.core.symbols import quote
from lspdsl.core.values import Call, show, show_call
from lspdsl.errors import Diagnostic, LimitError, RunError, Span, shorten
from lspdsl.language import typed_ast as tast
from lspdsl.language.syntax import ast
from lspdsl.reference.executor import ClaimError, Executor
from lspdsl.source.run import Unassumed, Undecided
from lspdsl.verification.differential import Comparer, Difference
from lspdsl.verification.enumeration import Arguments
from lspdsl.verification.examples import NO_PROGRESS, OUR_FAULT, WAY_AROUND, ill_typed_as_failure
from lspdsl.verification.fuzzing import LONG_LIMITS, Budget
from lspdsl.verification.generators import generate
from lspdsl.verification.oracle import Misfit, values_of
from lspdsl.verification.subjects import Endless, Search, Suite
from lspdsl.verification.tally import Stop, Tally
from lspdsl.verification.workers import Job

MOST_COMBINATIONS = 100_000
DEFAULT_TRIES = 3_000

# The steps that a property may take for each input that is asked for. By default that is less where
# there are many properties, so that a large project is verified in seconds too.
_STEPS_PER_TRY, _FEWEST_STEPS_PER_TRY, _STEPS_PER_TRY_IN_ALL = 700, 150, 5_000
_COMBINATIONS_PER_JOB = 1_000
# In steps of the source: what taking an input there, or a call to the networks, costs.
_COST_OF_COMPARISON = 50
_WIDEST_VALUE = 600
_VERDICTS = {True: "holds", False: "is false", None: "fails its `assume`"}


@dataclass(frozen=True)
class PropertyResult:
    # "proved" if every input was tried, and "untested" if none met the `assume` or finished.
    verdict: Literal["proved", "tested", "false", "untested"]
    # The inputs that it held on, and those that were stopped at a limit.
    inputs: int
    stopped: int
    # The literal for each parameter.
    counterexample: dict[str, str] | None = None
    fault: Diagnostic | None = None
    smallest_stop: Stop | None = None
    # Of the inputs that it held on, those that CPython and the networks agreed on too.
    compared: int = 0


def budget_for(properties: int, tries: int | None) -> Budget:
    if tries:
        return Budget(tries, tries * _STEPS_PER_TRY)
    share = max(_STEPS_PER_TRY_IN_ALL // max(properties, 1), _FEWEST_STEPS_PER_TRY)
    return Budget(DEFAULT_TRIES, DEFAULT_TRIES * min(share, _STEPS_PER_TRY))


def problem_with(executor: Executor, property_: tast.Property, arguments: Arguments) -> str | None:
    """Why the property is false here: "" if it is not, or None if an `assume` does not hold."""
    try:
        with ill_typed_as_failure():
            return _false_claim(executor, property_, arguments)
    except LimitError:
        raise
    except RunError as failure:
        return "it fails with " + quote(failure.message, '"')


def _false_claim(executor: Executor, property_: tast.Property, arguments: Arguments) -> str | None:
    try:
        executor.try_property(property_, arguments)
    except ClaimError as error:
        if error.claim.keyword == "assume":
            return None
        return f"on line {error.claim.span.line}, {executor.finding or 'the assertion is false'}"
    return ""


class PropertyCheck:
    """The jobs may run in other processes. `result` takes what they gave.

    With `comparer`, each input also goes to the property's source, and each call that it makes
    there to the networks. Once `allowance` steps have gone on that, only a false one does.
    """

    def __init__(
        self,
        property_: tast.Property,
        suite: Suite,
        budget: Budget,
        comparer: Comparer | None = None,
        allowance: float = inf,
    ) -> None:
        self._property, self._suite, self._comparer = property_, suite, comparer
        self._types = [type_ for _, type_ in property_.parameters]
        self._executor = executor = Executor(LONG_LIMITS, has_coverage=True)
        self._search = search = Search(
            suite,
            property_,
            self._types,
            executor,
            self._trial,
            lambda block, size, choose: generate(block, executor, size, choose),
        )
        self._agreed: set[int] = set()
        self._steps_left, self._compared = inf, 0
        self.is_exhaustive = search.combinations <= MOST_COMBINATIONS
        searches: list[Job[Tally]] = [partial(search.run, budget)]
        if self.is_exhaustive:
            starts = range(0, int(search.combinations), _COMBINATIONS_PER_JOB)
            searches = [partial(search.try_all, n, n + _COMBINATIONS_PER_JOB) for n in starts]
        self.jobs: list[Job[Tally]] = [
            partial(self._job, each, allowance / len(searches)) for each in searches
        ]

    def _job(self, search: Job[Tally], allowance: float) -> Tally:
        """Starts afresh, so that its result is the same in whichever process it runs."""
        self._agreed, self._steps_left, self._compared = set(), allowance, 0
        tally = search()
        # Shrinking may follow, and has to compare every input.
        tally.compared, self._steps_left = self._compared, inf
        return tally

    def _trial(self, arguments: Arguments) -> str | None:
        problem = problem_with(self._executor, self._property, arguments)
        if self._comparer and (problem or self._steps_left > 0):
            run = self._comparer.oracle.run
            start = run.total_steps
            with suppress(LimitError, RecursionError, Undecided):
                problem = self._difference(self._comparer, arguments, problem) or problem
                self._compared += problem == ""
            self._steps_left -= run.total_steps - start + _COST_OF_COMPARISON
        return problem

    def _difference(self, comparer: Comparer, arguments: Arguments, problem: str | None) -> str:
        oracle, calls = comparer.oracle, list[tuple[tast.Task, Call]]()

        def note(node: ast.Node, given: Sequence[object]) -> None:
            if task := self._suite.plain_tasks.get(node):
                with suppress(Misfit, RecursionError):
                    values = values_of(given, task.signature.parameter_types)
                    calls.append((task, Call(task.signature, values)))

        oracle.run.limits = self._executor.limits
        try:
            outcome = oracle.outcome(self._property, arguments, self._types, note)
        except Unassumed:
            outcome = None
        for task, call in calls:
            if (key := hash((task, repr(call.arguments)))) not in self._agreed:
                if difference := comparer.difference(task, call):
                    return difference
                self._agreed.add(key)
                self._steps_left -= _COST_OF_COMPARISON
        ours = _VERDICTS[None if problem is None else not problem]
        theirs = _VERDICTS[None if outcome is None else not outcome.error]
        if ours == theirs or oracle.run.may_fail:
            return ""
        title = f"property `{self._property.name}` {ours} on the spec, but {theirs} in CPython"
        return Difference(f"{OUR_FAULT}: {title}{_for(self._shown(arguments))}")

    def _shown(self, arguments: Arguments) -> dict[str, str]:
        given = zip(self._property.parameters, arguments, strict=True)
        return {parameter: show(value, type_) for (parameter, type_), value in given}

    def result(self, tallies: Sequence[Tally]) -> PropertyResult:
        name, span, tally = self._property.name, self._property.span, Tally()
        for each in tallies:
            tally.add(each)
        counts = tally.passed, tally.stopped
        if failure := self._search.smallest_failure(tally):
            values, problem = self._shown(failure[0]), failure[1]
            if isinstance(problem, Difference):
                fault = Diagnostic(problem, span, WAY_AROUND)
                return PropertyResult("untested", *counts, fault=fault)
            verdict = "never ends" if isinstance(problem, Endless) else "is false"
            title = f"property `{name}` {verdict}{_for(values)}"
            return PropertyResult("false", *counts, values, Diagnostic(title, span, problem))
        stop = None
        if stopped := self._search.smallest_stop(tally):
            stop = Stop(show_call(name, stopped[0], self._types), stopped[1])
        if tally.passed:
            held = PropertyResult("tested", *counts, smallest_stop=stop, compared=tally.compared)
            return replace(held, verdict="proved") if self.is_exhaustive and not stop else held
        if stop:
            fault = never_finishes(stop, span)
        else:
            hint = "give it an `inputs` block, or build such an input from the parameters"
            fault = Diagnostic(f"the `assume` of property `{name}` never holds", span, hint)
        return PropertyResult("untested", *counts, fault=fault, smallest_stop=stop)


def never_finishes(stop: Stop, span: Span) -> Diagnostic:
    title = f"no input that was tried finishes: {shorten(stop.call)} {stop.message}"
    return Diagnostic(title, span, NO_PROGRESS)


def _for(values: dict[str, str]) -> str:
    text = ", ".join(f"{name} = {shorten(value, _WIDEST_VALUE)}" for name, value in values.items())
    return f" for {text}" if text else ""
