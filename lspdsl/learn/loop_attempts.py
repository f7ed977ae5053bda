"""Attempts at a body that is one loop. There is one for each way to go through each small list."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product
from operator import eq

from lspdsl.core.symbols import BOOL
from lspdsl.learn.attempts import Attempt, Setting, Steps, spread
from lspdsl.learn.loop_deduction import Deduction, Delegate
from lspdsl.learn.loops import LoopBank, Rounds, all_iterations, fits
from lspdsl.learn.native_values import Function
from lspdsl.learn.problem import Pair
from lspdsl.learn.search_terms import PLAIN, Frame, Operation, Term, applied

_LARGEST_SOURCE = 11
_MOST_EXAMPLES = 20
# A loop is tried on examples with about this many rounds in all, and then on the others.
_ENOUGH_ROUNDS = 50
_MOST_ROUNDS = 1500
_ROUNDS_WITH_STATE = 24
_MOST_FILTERS = 4
_BATCH = 200
_LOOP_STEPS = 20_000
# A share falls by this factor for each unit of size, which is faster than the sketches multiply.
_DECAY = 2.6
# Shares, as multiples of that of the trials of a loop without state.
_WITH_STATE = 0.5
_DEDUCTION = 3


def _share_of(iteration: Term, has_state: bool) -> float:
    excess = iteration.cost - PLAIN * len(iteration.arguments)
    return (_WITH_STATE if has_state else 1) / _DECAY**excess


def loop_attempt(setting: Setting, delegate: Delegate | None) -> Attempt:
    """It only yields other attempts."""
    context, pairs = setting.context, spread(setting.problem.pairs, _MOST_EXAMPLES)
    loops = [each for each in context.loops if each.result == setting.sort]

    def search(attempt: Attempt) -> Steps:
        scope = setting.rows()[0], setting.operations()
        for each in all_iterations(context, *scope, _LARGEST_SOURCE) if loops and pairs else ():
            if each:
                attempt.reached = each.arguments[-1].cost
                yield from over(context.valued(each, [given for given, _ in pairs]))
            yield None

    def over(iteration: Term) -> Iterator[Attempt]:
        count = sum(len(each or ()) for each in iteration.values)
        context.counter.spent += 200 + 2 * count
        fitting = [each for each in loops if fits(each, iteration.operation)]
        states = dict.fromkeys(each.detail.state for each in fitting)
        for state in states if count and None not in iteration.values else ():
            # The kinds of state divide their share among them.
            kinds = len(states.keys() - {None}) if state else 1
            share, least = _share_of(iteration, bool(state)) / kinds, iteration.cost + 3
            alike = [each for each in fitting if each.detail.state == state]
            deduction = Deduction(setting, iteration, pairs, delegate)
            for each in deduction.searches(alike):
                yield Attempt(each, share * _DEDUCTION, least)
            yield Attempt(partial(_trials, deduction, alike), share, least)

    return Attempt(search, 1)


def _trials(deduction: Deduction, loops: Sequence[Operation], attempt: Attempt) -> Steps:
    return _Trials(deduction, loops).search(attempt)


class _Trials:
    """Tries each loop on a few examples, and stops at the first that it gets wrong."""

    def __init__(self, deduction: Deduction, loops: Sequence[Operation]) -> None:
        self._deduction, self._loops, self._setting = deduction, loops, deduction.setting
        self._state, self._counter = loops[0].detail.state, deduction.setting.context.counter
        pairs = _telling(deduction.pairs, deduction.iteration)
        inputs, self._answers = [given for given, _ in pairs], [answer for _, answer in pairs]
        iteration = self._setting.context.valued(deduction.iteration, inputs)
        self._rounds = rounds = Rounds(iteration, self._setting.parameters, inputs, self._state)
        # Without state, a term's value in each round is known, and is looked up by its number.
        scopes = [rounds.rows[s.start : s.stop] if self._state else s for s in rounds.spans]
        self._examples = list(zip(rounds.items, scopes, self._answers, strict=True))
        self._filters = 0

    def search(self, attempt: Attempt) -> Steps:
        setting, rounds = self._setting, self._rounds
        if len(rounds.rows) > _MOST_ROUNDS:
            return
        if self._state:
            # These states are made up. They only keep apart the terms that would differ in a run.
            sampler, rows = setting.problem.sampler(4), spread(rounds.rows, _ROUNDS_WITH_STATE)
            rounds.rows = [(*row, sampler.value(self._state[1], 4)) for row in rows]
        costs, depth = setting.context.costs(self._loops), 2 if self._state else 1
        inner = LoopBank(setting.context, rounds, costs, {setting.sort: 0}, depth)
        while attempt.reached < setting.largest:
            for sort, terms in inner.grow():
                yield from self._with_filters(terms) if sort == BOOL else ()
                yield None
            attempt.reached = inner.bank.cost + rounds.iteration.cost
            for loop, chosen in inner.due():
                yield from self._try(loop, chosen)

    def _try(self, loop: Operation, chosen: Sequence[list[Term]]) -> Steps:
        function, counter, examples = loop.function, self._counter, self._examples
        getters = ([self._getter(term) for term in each] for each in chosen)
        candidates = zip(product(*chosen), product(*getters), strict=True)
        steps = (10 if self._state else 1) * len(examples[0][1]) + 5
        while batch := list(islice(candidates, _BATCH)):
            counter.spent += steps * len(batch)
            counter.allow(_LOOP_STEPS)
            for parts, ways in batch:
                for items, rounds, answer in examples:
                    if function(items, rounds, *ways) != answer:
                        break
                else:
                    yield self._setting.procedure(applied(loop, self._deduction.iteration, *parts))
                    counter.allow(_LOOP_STEPS)
            yield None

    def _getter(self, term: Term) -> Function:
        return partial(term.code, Frame(self._counter)) if self._state else term.values.__getitem__

    def _with_filters(self, tests: Sequence[Term]) -> Iterator[Attempt]:
        """A test that lets as many rounds pass as the answers have elements may be the filter."""
        for loop in (o for o in self._loops if o.detail.elements and len(o.parameters) == 2):
            lengths = [len(loop.detail.elements(answer)) for answer in self._answers]
            for test in (each for each in tests if each.arguments):
                counts = (test.values[s.start : s.stop].count(True) for s in self._rounds.spans)
                if self._filters < _MOST_FILTERS and all(map(eq, counts, lengths)):
                    self._filters += 1
                    search = partial(self._deduction.mapping, loop, test)
                    least = self._rounds.iteration.cost + test.cost
                    yield Attempt(search, 2 / self._filters, least)


def _telling(pairs: Sequence[Pair], iteration: Term) -> list[Pair]:
    """Some examples with few rounds, though not the fewest. Rare answers come first."""
    counts = {given: len(each) for (given, _), each in zip(pairs, iteration.values, strict=True)}
    chosen: list[Pair] = []
    for pair in sorted(pairs, key=lambda pair: abs(counts[pair[0]] - 5)):
        if len(chosen) < 3 or sum(counts[given] for given, _ in chosen) < _ENOUGH_ROUNDS:
            chosen.append(pair)
    frequencies = Counter(answer for _, answer in pairs)
    return sorted(chosen, key=lambda pair: frequencies[pair[1]])
