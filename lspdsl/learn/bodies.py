"""A procedure as the search holds it: the cases of its arguments, and a term for each."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, count

from lspdsl.core.types import Signature
from lspdsl.learn.native_values import Arguments, Exhausted, Native, StepCounter, sort_of, weight
from lspdsl.learn.search_terms import Frame, Operation, Term, variable

_MADE_UP = re.compile(r"([xy]|rest|others|left|right|inner|value)\d*")
_LARGEST_RESULT = 20_000


@dataclass(frozen=True, eq=False)
class Case:
    # With `{}` for each part that it names.
    pattern: str
    # The parts of the arguments, or None if they are not of this case.
    take_apart: Callable[[Arguments], Arguments | None]
    parts: tuple[Operation, ...] = ()
    # What a recursive call may be given in a parameter's place. Each is smaller, so it ends.
    smaller: Mapping[int, tuple[Term, ...]] = field(default_factory=dict)
    # Numbers have no patterns, so they are tested.
    test: str = ""


@dataclass(frozen=True, eq=False)
class Split:
    """The cases of one parameter, or of two. A body that takes nothing apart has one case."""

    cases: tuple[Case, ...]
    places: tuple[int, ...] = ()
    size: int = 0
    # What follows `match`, if the cases have patterns.
    subject: str = ""

    def enter(self, given: Arguments) -> tuple[int, Arguments]:
        """Which case a call falls into, and the scope there."""
        for number, case in enumerate(self.cases):
            if (parts := case.take_apart(given)) is not None:
                return number, given + parts
        raise AssertionError("the cases cover every value")


WHOLE = Split((Case("", lambda _: ()),))


class Undecided(Exception):
    """A run came to a case that has no body yet."""


@dataclass(frozen=True)
class Procedure:
    split: Split
    bodies: tuple[Term | None, ...]
    counter: StepCounter = field(repr=False)

    @cached_property
    def size(self) -> int:
        return self.split.size + sum(body.size for body in self.bodies if body)

    @property
    def cost(self) -> int:
        return self.split.size + sum(body.cost for body in self.bodies if body)

    def terms(self) -> Iterator[Term]:
        return chain.from_iterable(body.walk() for body in self.bodies if body)

    def __call__(self, *given: Native) -> Native:
        return self._run({}, given)

    def _run(self, made: dict[Arguments, tuple[Arguments, Native]], given: Arguments) -> Native:
        # A repeated call is written once, so it is made once. Holding on to the arguments keeps
        # their identities valid, and those are cheaper than their hashes.
        key = tuple([(id(each),) if type(each) is tuple else each for each in given])
        if key not in made:
            self.counter.spent += 10 + self.size
            self.counter.step()
            number, scope = self.split.enter(given)
            if not (body := self.bodies[number]):
                raise Undecided
            value = body.code(Frame(self.counter, partial(self._run, made)), scope)
            if weight(value, _LARGEST_RESULT) > _LARGEST_RESULT:
                raise Exhausted
            made[key] = given, value
        return made[key][1]


def may_be_variable(name: str, signature: Signature) -> bool:
    """Whether a parameter has this name, or a part of a case could."""
    return name in dict(signature.parameters) or bool(_MADE_UP.fullmatch(name))


def fresh_name(wish: str, taken: Collection[str]) -> str:
    return next(n for n in chain([wish], (f"{wish}{i}" for i in count(2))) if n not in taken)


def parameters_of(signature: Signature) -> list[Operation]:
    return [
        variable(name, sort_of(type_), place)
        for place, (name, type_) in enumerate(signature.parameters)
    ]
