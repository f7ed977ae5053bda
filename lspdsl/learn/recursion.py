"""Structural recursion: a body by cases, which may call the task itself on something smaller."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, product
from math import sqrt

from lspdsl.core.types import INT, TypeVariable
from lspdsl.learn import evidence
from lspdsl.learn.attempts import Attempt, Setting, Steps
from lspdsl.learn.bank import Bank
from lspdsl.learn.bodies import Procedure, Split, Undecided
from lspdsl.learn.goal import Goal, failure, needs_of
from lspdsl.learn.loops import bank_with_loops
from lspdsl.learn.native_values import Arguments, Native
from lspdsl.learn.problem import Pair, Problem, gives
from lspdsl.learn.search_terms import PLAIN, Kind, Operation, Term, applied, call_form
from lspdsl.learn.splits import decremented, splits

_MOST_BASES = 3
_MOST_STARTS = 6
_MOST_COMBINATIONS = 30
# A case up to this size does not count towards the description length.
_FREE_CASE = 8


class RecursiveAttempts:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._problem = setting, setting.problem

    def first(self) -> Iterator[Attempt]:
        ways = list(splits(self._problem.signature))
        for split in ways:
            share = (0.7 if split.size < PLAIN else 0.35) / sqrt(len(ways))
            yield Attempt(partial(self._bases, split), share)

    def _bases(self, split: Split, attempt: Attempt) -> Steps:
        """Settle the cases that do not recur. What they give is then known to those that do."""
        setting = self._setting
        options: list[list[Term | None]] = []
        for number, case in enumerate(split.cases):
            rows, pairs = setting.rows(split, number)
            found: list[Term | None] = []
            if case.smaller and not pairs and self._problem.answers:
                return
            if not case.smaller:
                costs = setting.context.costs(setting.operations(case))
                bank = Bank(setting.context, rows, costs, needs_of(setting.sort))
                goal = Goal(bank, setting.sort, [answer for _, answer in pairs], recurs=False)
                for term in setting.found(goal, attempt, split.size):
                    found += [term] if term else []
                    if found and found[0] and bank.cost > found[0].cost + 1:
                        break
                    if len(found) == _MOST_BASES or (not pairs and bank.cost > 2 * PLAIN + 1):
                        break
                    yield None
                if pairs and not found:
                    return
                if not pairs and not found:
                    found.append(failure("there is no answer for this input", setting.sort))
            options.append(found or [None])
        starts = list(islice(product(*map(enumerate, options)), 1000))
        starts.sort(key=lambda start: sum(place for place, _ in start))
        for rank, start in enumerate(starts[:_MOST_STARTS]):
            bases = setting.procedure(*(body for _, body in start), split=split)
            if None in bases.bodies:
                yield Attempt(partial(self._steps, bases), 1 / (1 + rank) ** 2)
            elif not self._is_listing(bases):
                yield bases

    def _is_listing(self, procedure: Procedure) -> bool:
        """Whether the cases only repeat the examples, as a lookup table would."""
        excess = sum(max(body.size - _FREE_CASE, 0) for body in procedure.bodies if body)
        if _FREE_CASE + excess > self._setting.largest:
            return True
        reached = Counter(procedure.split.enter(given)[0] for given in self._problem.answers)
        spelled = sum(
            reached[number] == 1 and evidence.spells_an_answer(body)
            for number, body in enumerate(procedure.bodies)
            if body and all(term.operation.kind is not Kind.RECURSE for term in body.walk())
        )
        # Each answer that is spelled out needs a few other examples that are explained.
        return reached.total() < 4 * spelled - 1

    def _steps(self, bases: Procedure, attempt: Attempt) -> Steps:
        """Search the recursive cases side by side, and try what they find in combination."""
        numbers = [number for number, body in enumerate(bases.bodies) if not body]
        overhead = bases.cost + 2 * PLAIN * (len(numbers) - 1)
        searches = {n: self._step(bases, n, attempt, overhead) for n in numbers}
        found = [[body] if body else [] for body in bases.bodies]
        while searches:
            # The cases that have nothing yet hold up the rest.
            for number in [n for n in searches if not found[n]] * 3 + list(searches):
                term = next(searches.get(number, iter(())), False)
                if term is False:
                    searches.pop(number, None)
                    if not found[number]:
                        return
                elif isinstance(term, Term):
                    found[number].append(term)
                    choices = [[term] if n == number else each for n, each in enumerate(found)]
                    for bodies in islice(product(*choices), _MOST_COMBINATIONS):
                        procedure = replace(bases, bodies=bodies)
                        yield None if self._is_listing(procedure) else procedure
                yield None

    def _step(
        self, bases: Procedure, number: int, attempt: Attempt, overhead: int
    ) -> Iterator[Term | None]:
        setting = self._setting
        rows, pairs = setting.rows(bases.split, number)
        bank = self._bank(bases, number, rows)
        goal = Goal(bank, setting.sort, [answer for _, answer in pairs], recurs=True)
        for found in setting.found(goal, attempt, overhead):
            if not found or (len(pairs) == 1 and evidence.is_spelled(found)):
                yield None
                continue
            bodies = [found if n == number else body for n, body in enumerate(bases.bodies)]
            yield found if self._may_fit(replace(bases, bodies=tuple(bodies)), pairs) else None

    def _may_fit(self, procedure: Procedure, pairs: list[Pair]) -> bool:
        for given, answer in pairs:
            try:
                if not gives(procedure, given, answer, self._problem.counter):
                    return False
            except Undecided:
                continue
        return True

    def _bank(self, bases: Procedure, number: int, rows: list[Arguments]) -> Bank:
        """`bases` has a body for each case that does not recur, and `number` is one that does."""
        setting, case = self._setting, bases.split.cases[number]
        sort, parameters, oracle = setting.sort, setting.parameters, _Oracle(self._problem, bases)
        # A sort of its own keeps all but the smaller terms out of a place.
        sorts = [
            TypeVariable(f"smaller {v.detail}") if v.detail in case.smaller else v.result
            for v in parameters
        ]
        form = call_form(self._problem.signature.name, len(sorts))
        call = Operation(form, tuple(sorts), sort, oracle.answer, 1, Kind.RECURSE)
        scope = rows, [*parameters, *case.parts], [call, *setting.operations(case)]
        bank = bank_with_loops(setting.context, *scope, needs_of(sort), 1)
        bank.is_known = oracle.is_known
        for place, terms in case.smaller.items():
            for term in terms:
                bank.schedule(sorts[place], term)
            if (n := parameters[place]).result == INT:
                # A number's counterparts of a list's tail and head.
                bank.schedule(INT, decremented(n, "-", 1, PLAIN - 1))
                bank.schedule(INT, decremented(n, "%", 10, PLAIN + 1))
        # Passing the other arguments on as they are costs nothing.
        choices = [case.smaller.get(v.detail, [applied(replace(v, size=0))]) for v in parameters]
        for arguments in product(*choices):
            bank.schedule(sort, applied(call, *arguments))
        return bank


class _Oracle:
    """What a recursive call gives: by an example, by a case that is settled, or else a guess.

    A guess only serves to keep apart the terms that would differ on the true result.
    """

    def __init__(self, problem: Problem, bases: Procedure) -> None:
        self._problem, self._bases = problem, bases
        self._known = dict(problem.pairs)
        self._sampler = problem.sampler(1)

    def is_known(self, given: Arguments) -> bool:
        return given in self._known or bool(self._bases.bodies[self._bases.split.enter(given)[0]])

    def answer(self, *given: Native) -> Native:
        if given in self._known:
            return self._known[given]
        try:
            return self._bases(*given)
        except Undecided:
            self._problem.counter.spent += 100
            return self._sampler.value(self._problem.result, 3)
