"""Sketches: each attempt searches one shape of body, and they run as coroutines, by turns."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from lspdsl.core.symbols import BOOL
from lspdsl.learn import evidence
from lspdsl.learn.bank import SearchContext
from lspdsl.learn.bodies import WHOLE, Case, Procedure, Split, parameters_of
from lspdsl.learn.goal import Goal, needs_of
from lspdsl.learn.loops import bank_with_loops
from lspdsl.learn.native_values import Arguments, sort_of
from lspdsl.learn.problem import Pair, Problem
from lspdsl.learn.search_terms import PLAIN, Operation, Term

T = TypeVar("T")
# Yields procedures that may be right, further attempts, and None to let others go on.
Steps = Iterator["Procedure | Attempt | None"]
Search = Callable[["Attempt"], Steps]

_MOST_EXAMPLES = 20
_LEAST_ROWS = 12
_LEAST_PROBES = 4
# Properties rule out much, but how much cannot be counted.
_CONSTRAINT_BITS = 12


@dataclass(eq=False)
class Attempt:
    search: Search
    # Its share of the steps, as a multiple of that of the attempt that yields it.
    share: float
    # A lower bound on the cost of what it has still to find.
    reached: int = 0


def spread(items: Sequence[T], most: int) -> list[T]:
    if len(items) <= most:
        return list(items)
    return [items[place * (len(items) - 1) // (most - 1)] for place in range(most)]


class Setting:
    """What the attempts on one problem share."""

    def __init__(self, problem: Problem, context: SearchContext) -> None:
        self.problem, self.context = problem, context
        self.sort = sort_of(problem.result)
        self.parameters = parameters_of(problem.signature)
        self.probes = problem.probes(3, [7 - n % 6 for n in range(100)])
        answers, extra = problem.answers.values(), _CONSTRAINT_BITS if problem.constraints else 0
        self.largest = evidence.largest_plain(answers) + extra
        self._largest_fitted = evidence.largest_fitted(answers) + extra

    def procedure(self, *bodies: Term | None, split: Split = WHOLE) -> Procedure:
        return Procedure(split, bodies, self.problem.counter)

    def rows(self, split: Split = WHOLE, number: int = 0) -> tuple[list[Arguments], list[Pair]]:
        """The scopes of a case's examples, then of some other inputs; and those examples."""
        problem = self.problem
        pairs = [pair for pair in problem.steering if split.enter(pair[0])[0] == number]
        pairs = spread(pairs, _MOST_EXAMPLES)
        others = [
            each
            for each in self.probes
            if each not in problem.answers and split.enter(each)[0] == number
        ]
        least = _LEAST_ROWS * (2 if problem.constraints or self.sort == BOOL else 1)
        inputs = [given for given, _ in pairs] + others[: max(_LEAST_PROBES, least - len(pairs))]
        return [split.enter(given)[1] for given in inputs], pairs

    def operations(self, case: Case = WHOLE.cases[0]) -> list[Operation]:
        """Of equivalent terms the first is kept, so the most readable operations come first."""
        operations = self.context.operations
        plain = [each for each in operations if not each.parameters]
        named = [each for each in self.parameters if each.form != "_"]
        # Once a value is taken apart, its parts are the more likely to be needed.
        named = [
            replace(v, size=PLAIN + 1) if v.detail in case.smaller and case.parts else v
            for v in named
        ]
        return [*plain, *case.parts, *named, *(each for each in operations if each.parameters)]

    def found(self, goal: Goal, attempt: Attempt, overhead: int) -> Iterator[Term | None]:
        for term in goal.search(self.largest, self._largest_fitted):
            attempt.reached = goal.bank.cost + overhead
            yield term


def whole_attempt(setting: Setting) -> Attempt:
    """A body that is one expression, or a chain of tests with one for each."""

    def search(attempt: Attempt) -> Steps:
        rows, pairs = setting.rows()
        sort, scope = setting.sort, (rows, setting.parameters, setting.operations())
        bank = bank_with_loops(setting.context, *scope, needs_of(sort))
        goal = Goal(bank, sort, [answer for _, answer in pairs], recurs=False)
        is_lone = len(setting.problem.answers) == 1 and bool(setting.parameters)
        for term in setting.found(goal, attempt, 0):
            is_listing = term and is_lone and evidence.is_spelled(term)
            yield None if is_listing or not term else setting.procedure(term)

    return Attempt(search, 1.5)
