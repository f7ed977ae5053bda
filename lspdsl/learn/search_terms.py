"""The expressions that the search builds, and how one is worked out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from lspdsl.core.symbols import BOOL, NOTHING
from lspdsl.core.types import LIBRARY_PREFIX, ListType, Type
from lspdsl.learn.native_values import Arguments, Function, Native, NoValue, StepCounter, TaskKey

# The size of a variable, and the unit that other sizes are chosen against.
PLAIN = 2
# In a form: an argument, by its place, or a name that is still to be chosen.
HOLE = re.compile(r"\{(\w+)\}")


class Kind(Enum):
    """What the search has to know about an operation, beyond its function."""

    CALL = auto()
    VARIABLE = auto()
    LITERAL = auto()
    FAIL = auto()
    SINGLETON = auto()
    PREPEND = auto()
    JOIN = auto()
    RECORD = auto()
    # One of several results.
    PICK = auto()
    # A number where a wider one is expected. It is not written.
    WIDEN = auto()
    AND = auto()
    OR = auto()
    # Its arguments are a test and two answers.
    IF = auto()
    # Gives the values of some variables for each round. `detail` has their forms, sorts and sizes.
    ITERATION = auto()
    # Its arguments are an iteration, and terms in the scope of a round. `detail` is `LoopTraits`.
    LOOP = auto()
    RECURSE = auto()
    # A call of an invented task. Its function is a procedure, and `detail` its signature.
    HELPER = auto()


class LoopTraits(NamedTuple):
    # The sort of the elements, if it needs a plain `for x in ...`.
    element: Type | None
    # The name and the sort of the variable that one round hands to the next.
    state: tuple[str, Type] | None
    # Gives the values of its first term in the rounds, from its result.
    elements: Function | None


def _no_function(*_: Native) -> Native:
    raise NoValue


@dataclass(eq=False, slots=True)
class Operation:
    # As it is written, with holes. Lines before the last are statements.
    form: str
    parameters: tuple[Type, ...]
    result: Type
    # Where it has no value, it gives None or raises one of `FAILURES`.
    function: Function = _no_function
    # What it adds to the size of a procedure. Of those that fit, the smallest is the answer.
    size: int = PLAIN
    kind: Kind = Kind.CALL
    commutes: bool = False
    # Whether it is quick, never raises, takes None for an argument, and gives no vast value.
    is_light: bool = False
    # The task that it is a call of, if any.
    task: TaskKey | None = None
    # A variable's place in the scope, a literal's value, a record's member, a result's place.
    detail: Native = None

    @property
    def is_from_library(self) -> bool:
        return bool(self.task and self.task[0].startswith(LIBRARY_PREFIX))

    @property
    def is_on_lists(self) -> bool:
        return any(isinstance(sort, ListType) for sort in self.parameters)

    @property
    def needs_statements(self) -> bool:
        return self.kind is Kind.PICK or "\n" in self.form


class Frame(NamedTuple):
    """What a run needs besides its variables."""

    counter: StepCounter
    recurse: Callable[[Arguments], Native] = _no_function


# Works a term out in a scope. Raises one of `FAILURES` where a run of the term would fail.
Code = Callable[[Frame, Arguments], Native]


@dataclass(eq=False, slots=True)
class Term:
    operation: Operation
    arguments: tuple[Term, ...]
    # Its place in the order of the search: its size, unless the guide says otherwise.
    cost: int
    # What it gives in each row of its bank.
    values: tuple[Native, ...] = ()
    # A bit for each row where that rests on a guess at what a recursive call gives.
    unsure: int = 0
    _code: Code | None = None

    @property
    def size(self) -> int:
        return sum(term.operation.size for term in self.walk())

    @property
    def code(self) -> Code:
        if self._code is None:
            self._code = _compiled(self)
        return self._code

    def walk(self) -> Iterator[Term]:
        yield self
        for argument in self.arguments:
            yield from argument.walk()

    def places(self) -> set[int]:
        """Those of the variables that it reads."""
        return {t.operation.detail for t in self.walk() if t.operation.kind is Kind.VARIABLE}


def applied(operation: Operation, *arguments: Term) -> Term:
    return Term(operation, arguments, operation.size + sum(each.cost for each in arguments))


def call_form(name: str, count: int) -> str:
    return f"{name}({', '.join(f'{{{place}}}' for place in range(count))})"


def variable(name: str, sort: Type, place: int, size: int = PLAIN) -> Operation:
    return Operation(name, (), sort, size=size, kind=Kind.VARIABLE, detail=place)


def literal(text: str, sort: Type, value: Native, size: int = PLAIN) -> Operation:
    return Operation(text, (), sort, lambda: value, size, Kind.LITERAL, detail=value)


def _chosen(test: bool | None, answer: Native, otherwise: Native) -> Native:
    return None if test is None else answer if test else otherwise


def _either(a: bool | None, b: bool | None) -> Native:
    return None if a is None else a or b


IF = Operation("{1} if {0} else {2}", (BOOL, NOTHING, NOTHING), NOTHING, _chosen, 1, Kind.IF)
NOT = Operation("not {0}", (BOOL,), BOOL, lambda a: not a)
AND = Operation(
    "{0} and {1}", (BOOL, BOOL), BOOL, lambda a, b: a and b, PLAIN, Kind.AND, False, True
)
OR = Operation("{0} or {1}", (BOOL, BOOL), BOOL, _either, PLAIN, Kind.OR, False, True)


def choice(test: Term, answer: Term, otherwise: Term) -> Term:
    """`answer if test else otherwise`, by `and` or `or` where one of the two is a truth value."""
    for fixed, other, is_first in (answer, otherwise, True), (otherwise, answer, False):
        if fixed.operation.kind is Kind.LITERAL and type(truth := fixed.operation.detail) is bool:
            test = test if truth == is_first else applied(NOT, test)
            if other.operation.kind is Kind.LITERAL and other.operation.detail is not truth:
                return test
            return applied(OR if truth else AND, test, other)
    return applied(IF, test, answer, otherwise)


def _compiled(term: Term) -> Code:
    """Closure generation: a term's code calls that of its arguments, which other terms share."""
    operation, parts = term.operation, [each.code for each in term.arguments]
    function, place = operation.function, operation.detail
    match operation.kind, parts:
        case Kind.VARIABLE, _:
            return lambda frame, scope: scope[place]
        case Kind.IF, (test, a, b):
            return lambda frame, scope: (a if test(frame, scope) else b)(frame, scope)
        case Kind.AND, (a, b):
            return lambda frame, scope: a(frame, scope) and b(frame, scope)
        case Kind.OR, (a, b):
            return lambda frame, scope: a(frame, scope) or b(frame, scope)
        case Kind.RECURSE, _:
            return lambda frame, scope: frame.recurse(tuple([a(frame, scope) for a in parts]))
        case Kind.LOOP, _:
            return _loop(term)

    def call(frame: Frame, scope: Arguments) -> Native:
        if (value := function(*[part(frame, scope) for part in parts])) is None:
            raise NoValue
        return value

    return call


def _loop(term: Term) -> Code:
    iteration, *inner = term.arguments

    def run(frame: Frame, scope: Arguments) -> Native:
        rounds = [scope + bound for bound in iteration.code(frame, scope)]
        frame.counter.spent += 10 * len(rounds)
        frame.counter.step()
        items = iteration.arguments[0].code(frame, scope)
        parts = [partial(each.code, frame) for each in inner]
        if (value := term.operation.function(items, rounds, *parts)) is None:
            raise NoValue
        return value

    return run
