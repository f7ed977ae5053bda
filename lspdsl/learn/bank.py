"""Bottom-up enumeration with observational equivalence.

Terms are built by sort, cheapest first. Of those that give the same values in every row, only the
first is kept: with `x` in the bank, `x + 0` is dropped.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, product

from lspdsl.core.types import INT, RATIO, ListType, Type
from lspdsl.learn.native_values import (
    FAILURES,
    Arguments,
    Native,
    StepCounter,
    atoms,
    is_record,
    weight,
)
from lspdsl.learn.search_terms import Kind, Operation, Term

# New terms of one sort. A batch takes a few milliseconds to make, and may be empty.
Batch = tuple[Type, list[Term]]
Column = tuple[Native, ...]
# The terms of one sort, by cost.
Pools = dict[int, list[Term]]

_BATCH = 100
# These bound the memory. Past the first two, terms are still tried but no longer built upon.
_MOST_TERMS = 700_000
_TERMS_OF_ANY_BANK = 2000
_MOST_REMEMBERED = 50_000
_MAY_BE_CONSTANT = (Kind.SINGLETON, Kind.RECORD, Kind.RECURSE)


@lru_cache(maxsize=1 << 16)
def mask_of(flags: tuple[object, ...]) -> int:
    """A set of rows, as the bits of a number."""
    return sum(1 << row for row, flag in enumerate(flags) if flag)


@dataclass(frozen=True)
class Bounds:
    """Limits on values. A call whose result is far larger than the examples' counts as failed."""

    steps: int
    number: int
    parts: int

    @classmethod
    def around(cls, values: Iterable[Native]) -> "Bounds":
        values = list(values)
        parts = max(map(weight, values), default=0)
        numbers = [abs(n) for n in atoms(tuple(values)) if type(n) is int]
        number = max(numbers, default=0)
        # A number may be counted up to.
        parts = max(parts, min(number, 100))
        return cls(min(150 + 3 * parts**2, 5000), max(number * 200, 2000), 2 * parts + 16)

    def test_for(self, sort: Type) -> Callable[[Native], bool]:
        if sort in (INT, RATIO):
            return lambda value: -self.number <= value <= self.number
        if isinstance(sort, ListType) and not _nests(sort.element):
            return lambda value: len(value) <= self.parts
        return lambda value: weight(value, self.parts * 2) <= self.parts * 2


def _nests(sort: Type) -> bool:
    return isinstance(sort, ListType) or is_record(sort)


class _MemoTable(dict[Arguments, Native]):
    """Remembers what an operation gives, so that most rows cost one look-up."""

    def __init__(self, operation: Operation, bounds: Bounds, counter: StepCounter) -> None:
        self._function = operation.function
        self._is_lazy = operation.kind is Kind.IF
        self._is_within = bounds.test_for(operation.result)
        self._steps = bounds.steps
        self._counter = counter

    def __missing__(self, given: Arguments) -> Native:
        if None in given and not self._is_lazy:
            return None
        counter = self._counter
        counter.spent += 6
        counter.limit = counter.spent + self._steps
        try:
            value = self._function(*given)
            if value is not None and not self._is_within(value):
                value = None
        except FAILURES:
            value = None
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        self[given] = value
        return value


class SearchContext:
    """What all the banks of one search share."""

    def __init__(
        self,
        operations: list[Operation],
        bounds: Bounds,
        counter: StepCounter,
        delays: Mapping[Operation, int],
    ) -> None:
        self.counter, self._delays = counter, delays
        self.room = _MOST_TERMS
        self.iterations = [each for each in operations if each.kind is Kind.ITERATION]
        self.loops = [each for each in operations if each.kind is Kind.LOOP]
        self.operations = [o for o in operations if o.kind not in (Kind.ITERATION, Kind.LOOP)]
        self._bounds = bounds
        self._tables: dict[Operation, _MemoTable] = {}

    def costs(self, operations: Sequence[Operation]) -> dict[Operation, int]:
        """What each adds to the cost of a term: its size, and what the guide delays it by."""
        return {each: each.size + self._delays.get(each, 0) for each in operations}

    def column(self, operation: Operation) -> Callable[[Sequence[Column]], Column]:
        """Works an operation out in every row, from the columns of its arguments."""
        if operation.is_light:
            function = operation.function
            return lambda columns: tuple(map(function, *columns))
        if operation not in self._tables:
            self._tables[operation] = _MemoTable(operation, self._bounds, self.counter)
        look_up = self._tables[operation].__getitem__
        return lambda columns: tuple(map(look_up, zip(*columns)))  # noqa: B905

    def valued(self, term: Term, rows: Sequence[Arguments]) -> Term:
        """A copy of a term without loops, with its values in these rows."""
        operation = term.operation
        arguments = tuple(self.valued(each, rows) for each in term.arguments)
        if operation.kind is Kind.VARIABLE:
            values = tuple([row[operation.detail] for row in rows])
        elif arguments:
            values = self.column(operation)([argument.values for argument in arguments])
        else:
            values = (operation.detail,) * len(rows)
        return Term(operation, arguments, term.cost, values)

    def makers(self, sort: Type) -> list[Operation]:
        return [each for each in self.operations if each.parameters and each.result == sort]


class Bank:
    """Terms with their values in `rows`. A row holds the value of each variable in scope.

    A term that is only of use inside another is not needed until that one's cost is reached. So
    each sort has a lag, which starts from the given `needs`, and a sort without one is not built.
    """

    def __init__(
        self,
        context: SearchContext,
        rows: Sequence[Arguments],
        costs: Mapping[Operation, int],
        needs: Mapping[Type, int],
    ):
        self.context, self.rows, self.costs = context, rows, costs
        self.cost = 0
        # Says which arguments of a recursive call have a result that is known, not guessed.
        self.is_known: Callable[[Arguments], bool] = lambda _: True
        self.terms: defaultdict[Type, dict[Column, Term]] = defaultdict(dict)
        self.pools: defaultdict[Type, Pools] = defaultdict(dict)
        # Another source of terms, such as loops. It adds those that are due at the current cost.
        self.feed: Callable[[], Iterable[Batch]] = tuple
        calls = [each for each in costs if each.parameters and each.kind is not Kind.LOOP]
        self.lags = _lags(calls, costs, needs)
        self._calls = [
            (each, self.lags[each.result], [self.pools[sort] for sort in each.parameters])
            for each in calls
            if each.result in self.lags
        ]
        self._waiting: defaultdict[int, list[tuple[Type, Term]]] = defaultdict(list)
        self._count = 0
        for operation, cost in costs.items():
            if not operation.parameters:
                self.schedule(operation.result, Term(operation, (), cost))

    def schedule(self, sort: Type, term: Term) -> None:
        """Add a term to the bank once enumeration reaches its cost."""
        if sort in self.lags:
            self._waiting[term.cost + self.lags[sort]].append((sort, term))

    def grow(self) -> Iterator[Batch]:
        """Make the terms of the next cost."""
        self.cost += 1
        self.context.counter.spent += 5 * len(self._calls)
        for sort, waiting in self._waiting.pop(self.cost, ()):
            term = self.context.valued(waiting, self.rows)
            term.unsure = self._unsure(term.operation, term.arguments)
            yield self.admit(sort, [term])
        for operation, lag, pools in self._calls:
            cost = self.cost - lag
            for chosen in choices(pools, cost - self.costs[operation]):
                if operation.commutes and chosen[0][0].cost > chosen[1][0].cost:
                    continue
                tuples = product(*chosen)
                while chunk := list(islice(tuples, _BATCH)):
                    yield self.admit(operation.result, self._apply(operation, chunk, cost))
        yield from self.feed()

    def admit(self, sort: Type, terms: Iterable[Term]) -> Batch:
        """Keep the terms that are equivalent to none in the bank. They have one cost."""
        known = self.terms[sort]
        if self.context.room <= 0 and self._count > _TERMS_OF_ANY_BANK:
            return sort, [term for term in terms if term.values not in known]
        new = [term for term in terms if known.setdefault(term.values, term) is term]
        if new:
            self._count += len(new)
            self.context.room -= len(new)
            self.pools[sort].setdefault(new[0].cost, []).extend(new)
        return sort, new

    def _unsure(self, operation: Operation, arguments: tuple[Term, ...]) -> int:
        unsure = 0
        for argument in arguments:
            unsure |= argument.unsure
        if operation.kind is Kind.RECURSE:
            calls = zip(*(argument.values for argument in arguments), strict=True)
            unsure |= mask_of(tuple(not (None in call or self.is_known(call)) for call in calls))
        return unsure

    def _apply(
        self, operation: Operation, chunk: list[tuple[Term, ...]], cost: int
    ) -> Iterator[Term]:
        column, rows = self.context.column(operation), len(self.rows)
        may_be_constant = operation.kind in _MAY_BE_CONSTANT
        self.context.counter.spent += len(chunk) * (8 + rows * (1 + operation.is_on_lists))
        for arguments in chunk:
            values = column([argument.values for argument in arguments])
            if len({*values, None}) > 2 - may_be_constant:
                yield Term(operation, arguments, cost, values, self._unsure(operation, arguments))


def choices(pools: Sequence[Pools], cost: int) -> Iterator[tuple[list[Term], ...]]:
    """A pool for each argument, such that their costs add up to `cost`."""
    first, *others = pools
    if not others:
        yield from [(first[cost],)] if cost in first else []
        return
    for share in [each for each in first if each < cost]:
        for rest in choices(others, cost - share):
            yield first[share], *rest


def _lags(
    calls: Sequence[Operation], costs: Mapping[Operation, int], needs: Mapping[Type, int]
) -> dict[Type, int]:
    """Shortest paths from what is needed. An argument is due a cost before what is made of it."""
    steps: defaultdict[Type, dict[Type, int]] = defaultdict(dict)
    for call in calls:
        step, onward = costs[call] + len(call.parameters) - 2, steps[call.result]
        for sort in call.parameters:
            onward[sort] = min(step, onward.get(sort, step))
    lags, pending = dict(needs), list(needs)
    for result in pending:
        for sort, step in steps[result].items():
            if sort not in lags or lags[result] + step < lags[sort]:
                lags[sort] = lags[result] + step
                pending.append(sort)
    return lags
