"""Random procedures, made of the search's own operations, for the guide to learn from."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import accumulate, product
from random import Random
from typing import NamedTuple, TypeVar

from lspdsl.core.symbols import BOOL
from lspdsl.core.types import INT, ListType, Signature, Type
from lspdsl.learn.attempts import Sketch, spread
from lspdsl.learn.bank import SearchContext
from lspdsl.learn.bodies import WHOLE, Procedure, parameters_of
from lspdsl.learn.loop_attempts import share_of
from lspdsl.learn.loops import Rounds, all_iterations, fits, is_plain, is_source
from lspdsl.learn.native_values import FAILURES, Arguments, Native, result_type, sort_of
from lspdsl.learn.probes import Probes
from lspdsl.learn.search_terms import IF, Frame, Kind, Operation, Term, applied
from lspdsl.learn.splits import splits

T = TypeVar("T")

_TRIES = 4
# After this many operations have been tried, a procedure is given up.
_PATIENCE = 40
_MOST_ROUNDS = 16
_LOOP_STEPS = 3000
# How many operations a part has, each as likely as the others.
_BODY_SIZES = (2, 2, 2, 3, 3, 3, 4, 4, 5)
_PART_SIZES = (0, 0, 1, 1, 2, 2, 3)
_TEST_SIZES = (1, 1, 1, 2, 2, 2, 3, 3)
_LARGEST_SOURCE = 8
# People make a body of what is at hand. This is the weight of an argument that is not.
_OUT_OF_THE_WAY = 0.12


class Redundant(Exception):
    """The term that was drawn fails, is constant, or is equivalent to a smaller one."""


class _Scope(NamedTuple):
    variables: Sequence[Operation]
    rows: Sequence[Arguments]
    # The terms without arguments, other than literals, and how readily each is taken.
    leaves: dict[Type, dict[Term, float]]
    # The sorts of the innermost variables, and of the others.
    at_hand: frozenset[Type]
    around: frozenset[Type]
    depth: int


class ProgramSampler:
    """Writes procedures for one signature. An operation is picked by its size."""

    def __init__(self, signature: Signature, context: SearchContext, random: Random) -> None:
        self._context, self._random = context, random
        self._sort, self._parameters = (
            sort_of(result_type(signature.results)),
            parameters_of(signature),
        )
        self._splits = list(splits(signature))
        self._loops = [each for each in context.loops if each.result == self._sort]
        self._makers = cache(self._weighed)
        # Values for a state or a recursive call. They only show whether a term makes use of it.
        self._made_up = cache(lambda sort: [Probes(random).value(sort, 4) for _ in range(50)])
        self._patience = 0
        self._literals: dict[Type, list[Operation]] = {}
        self._sketches: list[Sketch] = []
        self._shares: list[float] = []
        self._top = self._scope(self._parameters, ())

    def prepare(self, inputs: Sequence[Arguments], literals: Sequence[Operation]) -> None:
        """Until the next call, procedures are made for these inputs."""
        self._top, self._literals = self._scope(self._parameters, inputs), {}
        for literal in literals:
            self._literals.setdefault(literal.result, []).append(literal)
        shares = [(Sketch(), 1.2), (Sketch(recurs=True), 0.4 * bool(self._splits))]
        operations = [*self._parameters, *literals, *self._context.operations]
        self._context.room = 10_000
        for each in filter(
            None, all_iterations(self._context, inputs, operations, _LARGEST_SOURCE)
        ):
            states = {bool(o.detail.state) for o in self._loops if fits(o, each.operation)}
            shares += [
                (Sketch(False, each, state), share_of(each, state)) for state in sorted(states)
            ]
        self._sketches = [sketch for sketch, _ in shares]
        self._shares = list(accumulate(share for _, share in shares))

    def sketch(self) -> Sketch:
        """One that is drawn about as often as a search without a guide turns to it."""
        return self._random.choices(self._sketches, cum_weights=self._shares)[0]

    def procedure(self, sketch: Sketch) -> Procedure:
        """Raises `Redundant` more often than not."""
        self._patience = _PATIENCE
        if sketch.recurs:
            return self._recursion(self._top.rows)
        if iteration := sketch.iteration:
            loops = [o for o in self._loops if bool(o.detail.state) == sketch.has_state]
            loop = self._pick([each for each in loops if fits(each, iteration.operation)])
            body = self._loop(loop, iteration, self._top)
        else:
            body = self._body(self._top, _BODY_SIZES)
        return Procedure(WHOLE, (body,), self._context.counter)

    def _pick(self, operations: Sequence[Operation]) -> Operation:
        if not operations:
            raise Redundant
        return self._random.choices(operations, [2.0**-each.size for each in operations])[0]

    def _retried(self, draw: Callable[[], T]) -> T:
        for _ in range(_TRIES):
            if (patience := self._patience - 1) < 0:
                break
            self._patience = patience
            with suppress(Redundant):
                return draw()
        raise Redundant

    def _scope(
        self,
        variables: Sequence[Operation],
        rows: Sequence[Arguments],
        outer: int = 0,
        depth: int = 0,
    ) -> _Scope:
        """The variables after the `outer` ones are the likelier to be needed."""
        leaves: dict[Type, dict[Term, float]] = {}
        for place, each in enumerate(variables):
            term = self._context.valued(applied(each), rows)
            leaves.setdefault(each.result, {})[term] = 2.0 ** ((place >= outer) - each.size)
        at_hand = frozenset(each.result for each in variables[outer:] if each.size < 4)
        return _Scope(variables, rows, leaves, at_hand, frozenset(leaves), depth)

    def _weighed(
        self, sort: Type, at_hand: frozenset[Type], around: frozenset[Type], is_last: bool
    ) -> tuple[list[Operation], list[float]]:
        """The operations that give a sort, and their cumulative weights."""

        def weight(operation: Operation) -> float:
            # There are many tasks, and a body calls few.
            share = 2.0 ** -(max(operation.size, 2) + 2 * bool(operation.task))
            if operation.kind is Kind.LOOP:
                return 0 if is_last or operation.detail.state else share / 4
            if is_last and at_hand.isdisjoint(operation.parameters):
                share *= _OUT_OF_THE_WAY
            for each in {*operation.parameters} - at_hand - {BOOL}:
                is_near = each in around or each == INT
                share *= 0.6 if is_near else _OUT_OF_THE_WAY ** (1 + is_last)
            return share

        makers = [
            *self._context.makers(sort),
            *(o for o in self._context.loops if o.result == sort),
        ]
        return makers, list(accumulate(map(weight, makers)))

    def _recursion(self, inputs: Sequence[Arguments]) -> Procedure:
        split, bodies, sort = self._random.choice(self._splits), [], self._sort
        call = Operation("", (), sort, kind=Kind.RECURSE)
        entered = [split.enter(given) for given in inputs]
        for number, case in enumerate(split.cases):
            rows = [row for each, row in entered if each == number]
            scope = self._scope([*self._parameters, *case.parts], rows, len(self._parameters), 1)
            if not case.smaller:
                bodies.append(self._leaf(sort, scope, is_base=True))
                continue
            choices = (case.smaller.get(v.detail, [applied(v)])[:2] for v in self._parameters)
            for arguments in product(*choices):
                values = tuple(self._random.choices(self._made_up(sort), k=len(rows)))
                scope.leaves.setdefault(sort, {})[Term(call, arguments, 0, values)] = 3
            body = self._body(scope._replace(at_hand=scope.at_hand | {sort}), (1, 1, 2, 3))
            if all(each.operation is not call for each in body.walk()):
                raise Redundant
            bodies.append(body)
        return Procedure(split, tuple(bodies), self._context.counter)

    def _body(self, scope: _Scope, sizes: Sequence[int]) -> Term:
        if self._random.random() > 0.1 + 0.2 * scope.depth:
            return self._term(self._sort, sizes, scope)
        arms = (self._term(self._sort, each, scope) for each in ((0, 1), (1, 2)))
        return applied(IF, self._term(BOOL, (1, 1, 2), scope), *arms)

    def _iteration(self, scope: _Scope) -> Term:
        """One for a loop that is only a part of the body."""
        if not scope.depth and (iteration := self.sketch().iteration):
            return iteration
        plain = [
            o for o in self._context.iterations if is_plain(o) and o.parameters[0] in scope.leaves
        ]
        operation = self._pick(plain)
        return applied(operation, self._term(operation.parameters[0], (0, 0, 1), scope))

    def _loop(self, loop: Operation, iteration: Term, outer: _Scope) -> Term:
        state, sources = loop.detail.state, iteration.arguments
        iteration.values = self._context.column(iteration.operation)([s.values for s in sources])
        if None in iteration.values or not all(map(is_source, sources)):
            raise Redundant
        rounds = Rounds(iteration, outer.variables, outer.rows, state)
        rows = spread(rounds.rows, _MOST_ROUNDS)
        if state:
            rows = [(*row, self._random.choice(self._made_up(state[1]))) for row in rows]
        scope = self._scope(rounds.variables, rows, rounds.outer, outer.depth + 1)

        def part(sort: Type) -> Term:
            term = self._term(sort, _TEST_SIZES if sort == BOOL else _PART_SIZES, scope)
            if max(term.places(), default=-1) < rounds.outer:
                raise Redundant
            return term

        def draw() -> Term:
            parts = [self._retried(partial(part, sort)) for sort in loop.parameters]
            used = {place - rounds.outer for each in parts for place in each.places()}
            if not _is_needed(iteration.operation, loop, used):
                raise Redundant
            term = applied(loop, iteration, *parts)
            term.values = tuple(self._run(term, row) for row in outer.rows)
            return _informative(term, iteration.arguments)

        return self._retried(draw)

    def _run(self, term: Term, row: Arguments) -> Native:
        self._context.counter.allow(_LOOP_STEPS)
        with suppress(*FAILURES):
            return term.code(Frame(self._context.counter), row)

    def _leaf(self, sort: Type, scope: _Scope, is_base: bool = False) -> Term:
        leaves = scope.leaves.get(sort)
        is_fixable = is_base or not (isinstance(sort, ListType) or sort == BOOL)
        if leaves and not (is_fixable and self._random.random() < (0.6 if is_base else 0.2)):
            return self._random.choices(list(leaves), list(leaves.values()))[0]
        fixed = self._literals.get(sort, []) if is_fixable else []
        return self._context.valued(applied(self._pick(fixed)), scope.rows)

    def _term(self, sort: Type, sizes: Sequence[int], scope: _Scope) -> Term:
        """One with about so many operations. It takes one more where no variable has the sort."""
        size = self._random.choice(sizes)
        if size < 0 or (size == 0 and (sort in scope.leaves or not _is_compound(sort))):
            return self._leaf(sort, scope)
        makers, weights = self._makers(sort, scope.at_hand, scope.around, size <= 1)

        def draw() -> Term:
            operation = self._random.choices(makers, cum_weights=weights)[0]
            if scope.depth and operation.needs_statements:
                raise Redundant
            if operation.kind is not Kind.LOOP:
                return self._call(operation, size, scope)
            if scope.depth > 1 or not fits(
                operation, (iteration := self._iteration(scope)).operation
            ):
                raise Redundant
            return self._loop(operation, iteration, scope)

        if not weights or not weights[-1]:
            raise Redundant
        return self._retried(draw)

    def _call(self, operation: Operation, size: int, scope: _Scope) -> Term:
        places = self._random.choices(range(len(operation.parameters)), k=max(size - 1, 0))
        arguments = [
            self._term(sort, [places.count(place) - (not size)], scope)
            for place, sort in enumerate(operation.parameters)
        ]
        values = self._context.column(operation)([each.values for each in arguments])
        return _informative(Term(operation, tuple(arguments), 0, values), arguments)


def _is_compound(sort: Type) -> bool:
    return sort == BOOL or (sort != INT and not hasattr(sort, "members"))


def _is_needed(iteration: Operation, loop: Operation, used: set[int]) -> bool:
    """Whether a loop that reads these variables of its rounds could not be a plainer one."""
    count = len(iteration.detail)
    if loop.detail.state and not loop.detail.element and count not in used:
        return False
    if is_plain(iteration):
        return 0 in used
    # With a position comes a choice of slices.
    return not used.isdisjoint(range(1, count - 1)) if count > 3 else used >= {*range(count)}


def _informative(term: Term, arguments: Sequence[Term]) -> Term:
    """It must mostly have a value, vary, and differ from each of its parts."""
    values = term.values
    if values.count(None) > len(values) / 3 or len({*values, None}) < 3:
        raise Redundant
    for part in (each for argument in arguments for each in _valued_parts(argument)):
        is_alike = all(a in (b, None) for a, b in zip(values, part.values, strict=True))
        if is_alike and part.operation.result == term.operation.result:
            raise Redundant
    return term


def _valued_parts(term: Term) -> list[Term]:
    is_leaf = term.operation.kind in (Kind.LOOP, Kind.RECURSE)
    return [term, *(p for each in term.arguments for p in _valued_parts(each) if not is_leaf)]
