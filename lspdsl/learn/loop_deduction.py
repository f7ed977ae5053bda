"""Where the answers show what each round of a loop gave, every round is an example of its own.

From `[3, 1]` to `[9, 1]` a map takes 3 to 9 and 1 to 1. From `[3, 1]` to `[3]` a filter's test
holds for 3 and not for 1.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress

from lspdsl.core.symbols import BOOL
from lspdsl.core.types import Type
from lspdsl.learn.attempts import Attempt, Search, Setting, Steps, spread
from lspdsl.learn.bodies import Procedure
from lspdsl.learn.goal import Goal, needs_of
from lspdsl.learn.loops import Rounds, bank_with_loops, is_plain
from lspdsl.learn.native_values import FAILURES, Arguments, Native
from lspdsl.learn.problem import Pair
from lspdsl.learn.search_terms import PLAIN, Frame, Operation, Term, applied

Flags = tuple[bool, ...] | None
# Makes a body of the term that was missing from it.
Body = Callable[[Term], Procedure]
# Searches for a task of some of these variables that gives these answers, of this sort.
Delegate = Callable[[Sequence[Operation], Sequence[Pair], Type, Body], Search | None]

_MOST_ELEMENTS = 48
_OTHER_ELEMENTS = 8
_TEST_STEPS = 20_000
_HELPER_SHARE = 0.1


@dataclass(frozen=True)
class Deduction:
    setting: Setting
    # It has its values on the inputs of `pairs`.
    iteration: Term
    pairs: Sequence[Pair]
    delegate: Delegate | None

    def searches(self, loops: Sequence[Operation]) -> Iterator[Search]:
        iteration = self.iteration
        for loop in (each for each in loops if each.detail.elements):
            shown = self._shown(loop)
            if len(loop.parameters) == 1:
                if list(map(len, shown)) == list(map(len, iteration.values)):
                    yield partial(self.mapping, loop, None)
            elif loop.parameters[0] == iteration.operation.result:
                # If the element is the first variable of its round, the test's answers are known.
                firsts = [[bound[0] for bound in each] for each in iteration.values]
                ways = (_by_value,) if is_plain(iteration.operation) else (_earliest, _latest)
                for flags in dict.fromkeys(tuple(map(way, firsts, shown)) for way in ways):
                    if None not in flags:
                        yield partial(self._filtering, loop, flags)

    def mapping(self, loop: Operation, test: Term | None, attempt: Attempt) -> Steps:
        """Each round that passes `test` gives one element of the answer."""
        rounds, shown = self._rounds(loop), self._shown(loop)
        rows, wanted = rounds.rows, list(chain.from_iterable(shown))
        if loop.detail.state:
            earlier = chain.from_iterable((0, *each)[:-1] for each in shown)
            rows = [(*row, state) for row, state in zip(rows, earlier, strict=True)]
        if test:
            rows = [row for row in rows if self._holds(test, row)]

        def body(element: Term) -> Procedure:
            parts = filter(None, [element, test])
            return self.setting.procedure(applied(loop, self.iteration, *parts))

        if len(rows) == len(wanted):
            pairs = list(zip(rows, wanted, strict=True))
            yield from self._solve(loop, rounds, pairs, loop.parameters[0], body, attempt)

    def _filtering(self, loop: Operation, flags: Sequence[Native], attempt: Attempt) -> Steps:
        rounds = self._rounds(loop)

        def body(test: Term) -> Procedure:
            element = applied(rounds.variables[rounds.outer])
            return self.setting.procedure(applied(loop, self.iteration, element, test))

        pairs = list(zip(rounds.rows, chain.from_iterable(flags), strict=True))
        return self._solve(loop, rounds, pairs, BOOL, body, attempt)

    def _solve(
        self,
        loop: Operation,
        rounds: Rounds,
        pairs: list[Pair],
        sort: Type,
        body: Body,
        attempt: Attempt,
    ) -> Steps:
        setting, iteration, wanted = self.setting, self.iteration, dict(pairs)
        if not pairs or any(wanted[row] != answer for row, answer in pairs):
            return
        rows = chosen = spread(list(wanted), _MOST_ELEMENTS)
        if not loop.detail.state:
            probes = setting.probes[:_OTHER_ELEMENTS]
            others = Rounds(setting.context.valued(iteration, probes), setting.parameters, probes)
            rows = chosen + spread(others.rows, _OTHER_ELEMENTS)
            if self.delegate and is_plain(iteration.operation):
                search = self.delegate(rounds.variables[: rounds.outer + 1], pairs, sort, body)
                yield search and Attempt(search, _HELPER_SHARE, iteration.cost + 3 * PLAIN)
        scope = rows, rounds.variables, rounds.operations(setting.context)
        bank = bank_with_loops(setting.context, *scope, needs_of(sort), 1)
        goal = Goal(bank, sort, [wanted[row] for row in chosen], recurs=False)
        for term in setting.found(goal, attempt, iteration.cost + 1):
            yield body(term) if term else None

    def _shown(self, loop: Operation) -> list[Native]:
        return [loop.detail.elements(answer) for _, answer in self.pairs]

    def _rounds(self, loop: Operation) -> Rounds:
        inputs = [given for given, _ in self.pairs]
        return Rounds(self.iteration, self.setting.parameters, inputs, loop.detail.state)

    def _holds(self, test: Term, scope: Arguments) -> Native:
        counter = self.setting.context.counter
        counter.allow(_TEST_STEPS)
        with suppress(*FAILURES):
            return test.code(Frame(counter), scope)


def _by_value(items: Sequence[Native], answer: Sequence[Native]) -> Flags:
    """Which items a filter would have kept, if the answer can be had by filtering."""
    flags = tuple(item in answer for item in items)
    return flags if tuple(compress(items, flags)) == tuple(answer) else None


def _earliest(items: Sequence[Native], answer: Sequence[Native]) -> Flags:
    """The same, for a filter that keeps the first of equal items."""
    flags, found = [], 0
    for item in items:
        flags.append(found < len(answer) and answer[found] == item)
        found += flags[-1]
    return tuple(flags) if found == len(answer) else None


def _latest(items: Sequence[Native], answer: Sequence[Native]) -> Flags:
    flags = _earliest(items[::-1], answer[::-1])
    return flags and flags[::-1]
