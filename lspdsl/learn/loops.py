"""Loops and comprehensions, made from a bank of terms about one round."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, islice, pairwise, product

from lspdsl.core.symbols import BOOL
from lspdsl.core.types import ListType, Type
from lspdsl.learn.bank import Bank, Batch, Pools, SearchContext, choices
from lspdsl.learn.native_values import Arguments, Native
from lspdsl.learn.search_terms import PLAIN, Kind, Operation, Term, variable

_BATCH = 50
# A bank takes in loops over this many of its lists, and a bank inside a loop over the second.
_MOST_SOURCES = 10, 4
_MOST_ROUNDS = 600
_MOST_LISTS = 300
# Only a list up to this size is gone through together with another.
_SMALL_LIST = 5
# The least that a loop adds to the cost of its list.
_LEAST_LOOP = 3


def is_plain(iteration: Operation) -> bool:
    """Whether its rounds are the elements of one list, and no more."""
    return len(iteration.parameters) == 1 and not iteration.size


def fits(loop: Operation, iteration: Operation) -> bool:
    if "break" in loop.form and " for " in iteration.form:
        return False  # It would leave only the inner of two loops.
    element = loop.detail.element
    return not element or (is_plain(iteration) and iteration.result == element)


def bound_by(iteration: Operation, outer: int, state: tuple[str, Type] | None) -> list[Operation]:
    """The variables of a round. `outer` is how many there are around it."""
    bound = [*iteration.detail, *([(f"{{{state[0]}}}", state[1], PLAIN)] if state else [])]
    return [variable(form, sort, outer + n, size) for n, (form, sort, size) in enumerate(bound)]


class Rounds:
    """The scopes inside a loop. `iteration` has its values in the `outer` rows."""

    def __init__(
        self,
        iteration: Term,
        variables: Sequence[Operation],
        outer: Sequence[Arguments],
        state: tuple[str, Type] | None = None,
    ) -> None:
        self.iteration, self.outer = iteration, len(variables)
        bound = [each or () for each in iteration.values]
        self.rows = [row + new for row, each in zip(outer, bound, strict=True) for new in each]
        # For each outer row: its list, and which of `rows` are its rounds.
        self.items = iteration.arguments[0].values
        self.spans = [range(*ends) for ends in pairwise(accumulate(map(len, bound), initial=0))]
        # A whole list is seldom needed to deal with one element.
        around = [
            replace(each, size=PLAIN + 1) if isinstance(each.result, ListType) else each
            for each in variables
        ]
        self.variables = [*around, *bound_by(iteration.operation, self.outer, state)]

    def operations(self, context: SearchContext) -> list[Operation]:
        """Of equivalent terms the first is kept, so the round's own variables come first."""
        named = [each for each in self.variables[: self.outer] if each.form != "_"]
        # A comprehension holds no statement.
        expressions = [each for each in context.operations if not each.needs_statements]
        return [*self.variables[self.outer :], *named, *expressions]

    def column(self, loop: Operation, parts: Sequence[Term]) -> tuple[Native, ...]:
        """What a loop without state gives in each outer row."""
        function, getters = loop.function, [part.values.__getitem__ for part in parts]
        rows = zip(self.iteration.values, self.items, self.spans, strict=True)
        values = [None if go is None else function(xs, span, *getters) for go, xs, span in rows]
        return tuple([None if type(v) is tuple and None in v else v for v in values])


class LoopBank:
    """Enumerates the loops over some rounds. `costs` has the loops, `lags` those of their sorts."""

    def __init__(
        self,
        context: SearchContext,
        rounds: Rounds,
        costs: Mapping[Operation, int],
        lags: Mapping[Type, int],
        depth: int = 1,
    ) -> None:
        self._costs = {loop: cost + lags[loop.result] for loop, cost in costs.items()}
        needs: dict[Type, int] = {}
        for loop, cost in sorted(self._costs.items(), key=lambda each: -each[1]):
            needs |= dict.fromkeys(loop.parameters, cost)
        self.bank = bank_with_loops(
            context, rounds.rows, rounds.variables, rounds.operations(context), needs, depth
        )
        self._usable: dict[Type, Pools] = {sort: {} for sort in needs}

    def grow(self) -> Iterator[Batch]:
        yield from self.bank.grow()
        for sort, usable in self._usable.items():
            for cost, terms in self.bank.pools[sort].items():
                if cost not in usable:
                    # A test that fails would be taken for false.
                    usable[cost] = [t for t in terms if sort != BOOL or None not in t.values]

    def due(self) -> Iterator[tuple[Operation, tuple[list[Term], ...]]]:
        """Each loop that has the cost that was reached, with the choices for its arguments."""
        for loop, cost in self._costs.items():
            pools = [self._usable[sort] for sort in loop.parameters]
            for chosen in choices(pools, self.bank.cost - cost):
                yield loop, chosen


def bank_with_loops(
    context: SearchContext,
    rows: Sequence[Arguments],
    variables: Sequence[Operation],
    operations: Sequence[Operation],
    needs: Mapping[Type, int],
    depth: int = 0,
) -> Bank:
    """`depth` is the number of loops around its scope. Loops nest two deep."""
    context.counter.spent += 40 * len(operations)
    if depth >= len(_MOST_SOURCES):
        return Bank(context, rows, context.costs(operations), needs)
    loops = [o for o in context.loops if not o.detail.state and not (depth and o.needs_statements)]
    iterations = [each for each in context.iterations if not (depth and each.size)]
    sources = {sort: _LEAST_LOOP for each in iterations for sort in each.parameters}
    needs = sources | {sort: min(lag, sources.get(sort, lag)) for sort, lag in needs.items()}
    bank = Bank(context, rows, context.costs([*operations, *loops]), needs)
    bank.feed = _Feed(bank, variables, iterations, depth).grow
    return bank


def _iterations_over(
    source: Term, sort: Type, others: Sequence[Term], iterations: Sequence[Operation]
) -> Iterator[Term]:
    """The ways to go through a list, alone or with one of `others`."""
    for each in iterations:
        if each.parameters == (sort,):
            yield Term(each, (source,), each.size + source.cost)
        for other in others if len(each.parameters) == 2 else ():
            for pair in dict.fromkeys([(other, source), (source, other)]):
                if each.parameters == tuple(term.operation.result for term in pair):
                    # Two lists are seldom gone through together unless they are alike.
                    unlike = PLAIN * (len({*each.parameters}) - 1 + bool(source.arguments))
                    yield Term(each, pair, each.size + source.cost + other.cost + unlike)
                    break


def all_iterations(
    context: SearchContext, rows: Sequence[Arguments], operations: Sequence[Operation], largest: int
) -> Iterator[Term | None]:
    """Those over the lists up to a size, the smallest first. None lets others go on."""
    needs = {sort: 0 for each in context.iterations for sort in each.parameters}
    bank, sources = Bank(context, rows, context.costs(operations), needs), list[Term]()
    while bank.cost < largest and len(sources) < _MOST_LISTS:
        for sort, terms in bank.grow():
            for source in filter(is_source, terms) if sort in needs else ():
                named = [s for s in sources if not s.arguments and source.cost <= _SMALL_LIST]
                sources.append(source)
                yield from _iterations_over(source, sort, named, context.iterations)
            if len(sources) >= _MOST_LISTS:
                return
            yield None


class _Feed:
    """Gives a bank every loop over its first few lists, as their costs are reached."""

    def __init__(
        self,
        outer: Bank,
        variables: Sequence[Operation],
        iterations: Sequence[Operation],
        depth: int,
    ) -> None:
        self._outer, self._variables, self._iterations = outer, variables, iterations
        self._depth = depth
        self._sources: list[Term] = []
        self._waiting: list[Term] = []
        self._open: list[tuple[Rounds, LoopBank]] = []
        self._loops = [o for o in outer.costs if o.kind is Kind.LOOP and o.result in outer.lags]

    def grow(self) -> Iterator[Batch]:
        outer = self._outer
        self._take_sources()
        for iteration in [t for t in self._waiting if t.cost + _LEAST_LOOP < outer.cost]:
            self._waiting.remove(iteration)
            self._enter(iteration)
        for rounds, inner in self._open:
            while inner.bank.cost < outer.cost - rounds.iteration.cost:
                yield from ((sort, []) for sort, _ in inner.grow())
            for loop, chosen in inner.due():
                terms = self._terms(rounds, loop, chosen)
                while batch := list(islice(terms, _BATCH)):
                    outer.context.counter.spent += len(batch) * (
                        6 * len(outer.rows) + len(rounds.rows)
                    )
                    yield outer.admit(loop.result, batch)

    def _take_sources(self) -> None:
        for sort in dict.fromkeys(each.parameters[0] for each in self._iterations):
            for source in self._outer.pools[sort].get(self._outer.cost - _LEAST_LOOP - 1, ()):
                if len(self._sources) < _MOST_SOURCES[self._depth] and is_source(source):
                    named = [each for each in self._sources if not each.arguments]
                    self._waiting += _iterations_over(source, sort, named, self._iterations)
                    self._sources.append(source)

    def _enter(self, iteration: Term) -> None:
        outer, sources = self._outer, iteration.arguments
        iteration.values = outer.context.column(iteration.operation)([s.values for s in sources])
        iteration.unsure = sources[0].unsure | sources[-1].unsure
        if 0 < sum(len(each or ()) for each in iteration.values) <= _MOST_ROUNDS:
            rounds = Rounds(iteration, self._variables, outer.rows)
            costs = {o: outer.costs[o] for o in self._loops if fits(o, iteration.operation)}
            inner = LoopBank(outer.context, rounds, costs, outer.lags, self._depth + 1)
            self._open.append((rounds, inner))

    def _terms(
        self, rounds: Rounds, loop: Operation, chosen: Sequence[list[Term]]
    ) -> Iterator[Term]:
        iteration, cost = rounds.iteration, self._outer.cost - self._outer.lags[loop.result]
        # What does not depend on the round belongs outside the loop.
        *others, last = chosen
        last = [t for t in last if max(t.places(), default=-1) >= rounds.outer]
        for parts in product(*others, last):
            values = rounds.column(loop, parts)
            if len({*values, None}) > 2:
                yield Term(loop, (iteration, *parts), cost, values, iteration.unsure)


def is_source(term: Term) -> bool:
    """Whether a list is worth going through."""
    if any(each.operation.kind in (Kind.LOOP, Kind.PICK) for each in term.walk()):
        return False
    lengths = [len(value) for value in term.values if value is not None]
    return term.operation.kind is not Kind.PREPEND and max(lengths, default=0) > 1
