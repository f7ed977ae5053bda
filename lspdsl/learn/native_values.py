"""Values and types as the search holds them.

A number is an `int` or a `Fraction`, a truth value a `bool`, a text a `str`, another list a tuple,
and a record the tuple of its member and its fields. None stands for a call that gave no value.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

from lspdsl.core.numbers import number_of, number_value
from lspdsl.core.symbols import BOOL, CHAR, FALSE, TRUE, Member, SymbolSet, truth
from lspdsl.core.types import (
    INT,
    NAT,
    NUMBER_TYPES,
    TEXT,
    ListType,
    Signature,
    Type,
    TypeVariable,
    Variant,
)
from lspdsl.core.values import Value, show, show_several

Native = Any
Arguments = tuple[Native, ...]
Function = Callable[..., Native]
# A task as its module declares it, whatever types it is used with.
TaskKey = tuple[str, str]

# Several results are held as one record with this member.
TOGETHER = Member("", "")
_STEPS_BETWEEN_LOOKS = 1000
_MOST_SORTS = 40


class NoValue(Exception):
    """A run failed, with this message if there is one."""


class Exhausted(NoValue):
    """A run went on for too long, which says nothing about its answer."""


# How Python's forms, and translated tasks, say that a run has failed.
FAILURES = (
    NoValue,
    ArithmeticError,
    LookupError,
    ValueError,
    TypeError,
    RecursionError,
    StopIteration,
)


class OutOfTime(Exception):
    """The time is up. This is no failure of the run that it interrupts."""


@dataclass(slots=True)
class StepCounter:
    """Counts work in steps. The search shares its effort by it, so load changes no result."""

    spent: int = 0
    limit: int = 0
    is_late: Callable[[], bool] = lambda: False
    next_look: int = 0

    def allow(self, steps: int) -> None:
        self.limit = self.spent + steps

    def step(self) -> None:
        self.spent += 1
        if self.spent > self.limit:
            raise Exhausted
        if self.spent > self.next_look:
            self.next_look = self.spent + _STEPS_BETWEEN_LOOKS
            if self.is_late():
                raise OutOfTime


def key_of(signature: Signature) -> TaskKey:
    return signature.declaring_module, signature.name


def result_type(results: Sequence[Type]) -> Type:
    if len(results) == 1:
        return results[0]
    variables = tuple(TypeVariable(str(place)) for place in range(len(results)))
    return Variant(TOGETHER.enum, tuple(results), variables, {TOGETHER: variables})


def is_record(type_: Type) -> bool:
    return isinstance(type_, Variant) and type_ not in NUMBER_TYPES


def is_several(type_: Type) -> bool:
    return isinstance(type_, Variant) and TOGETHER in type_.cases


def is_set(type_: Type) -> bool:
    return isinstance(type_, ListType) and type_.kind == "Set"


def sort_of(type_: Type) -> Type:
    """The type that the search files a term under: whole numbers are one, and characters.

    Whether a value stays in its narrower type, the checker decides.
    """
    if type_ == NAT:
        return INT
    match type_:
        case SymbolSet() if not type_.members:
            return INT if type_.is_numeric else CHAR if type_.is_textual else type_
        case ListType():
            return ListType(sort_of(type_.element), type_.kind or "List")
        case Variant() if type_.arguments:
            return replace(type_, arguments=tuple(map(sort_of, type_.arguments)))
    return type_


def field_sorts(variant: Variant, member: Member) -> tuple[Type, ...]:
    return tuple(map(sort_of, variant.fields(member)))


def sorts_in(types: Iterable[Type]) -> list[Type]:
    """The sorts of these types and of all their parts."""
    sorts = list(dict.fromkeys(map(sort_of, types)))
    for sort in sorts:
        inner: list[Type] = []
        if isinstance(sort, ListType):
            inner = [sort.element]
        elif isinstance(sort, Variant) and is_record(sort) and len(sorts) < _MOST_SORTS:
            inner = [field for member in sort.cases for field in field_sorts(sort, member)]
        sorts += [each for each in dict.fromkeys(inner) if each not in sorts]
    return sorts


def with_texts(make: Function, native: Native, type_: Type) -> Native:
    """The value with `make` applied to each text in it, and each set sorted.

    Translated tasks hold a text as a tuple, and a set in any order.
    """
    if isinstance(type_, ListType):
        if sort_of(type_) == TEXT:
            return make(native)
        items = (with_texts(make, item, type_.element) for item in native)
        return tuple(sorted(items) if is_set(type_) else items)
    if isinstance(type_, Variant) and is_record(type_):
        fields = zip(native[1:], type_.fields(native[0]), strict=True)
        return native[0], *(with_texts(make, *each) for each in fields)
    return native


def to_native(value: Any, type_: Type) -> Native:
    if not isinstance(value, list):
        return value == TRUE if value in (TRUE, FALSE) else value
    if type_ in NUMBER_TYPES:
        return number_of(value, type_)
    if isinstance(type_, Variant):
        return value[0], *map(to_native, value[1:], type_.fields(value[0]))
    element = type_.element if isinstance(type_, ListType) else BOOL
    items = tuple(to_native(item, element) for item in value)
    if is_set(type_):
        return tuple(sorted(items))
    return "".join(items) if sort_of(type_) == TEXT else items


def to_value(native: Native, type_: Type) -> Value:
    if type_ in NUMBER_TYPES:
        return number_value(native, type_)
    if isinstance(type_, Variant):
        return [native[0], *map(to_value, native[1:], type_.fields(native[0]))]
    if isinstance(type_, ListType):
        return [to_value(item, type_.element) for item in native]
    symbol: Value = truth(native) if isinstance(native, bool) else native
    return symbol


def literal_text(native: Native, type_: Type) -> str:
    if isinstance(type_, Variant) and is_several(type_):
        return show_several(list(map(to_value, native[1:], type_.arguments)), type_.arguments)
    return show(to_value(native, type_), type_)


def conforms(native: Native, type_: Type, signed: bool = False) -> bool:
    """Whether a value of the right sort has only the numbers and symbols that the type allows."""
    if type_ == NAT:
        return signed or native >= 0
    match type_:
        case SymbolSet():
            return to_value(native, type_) in type_
        case ListType():
            return all(conforms(item, type_.element, signed) for item in native)
        case Variant() if is_record(type_):
            return all(map(conforms, native[1:], type_.fields(native[0]), repeat(signed)))
    return True


def atoms(native: Native) -> Iterator[Native]:
    """The numbers, characters, truth values and members in a value, first to last."""
    pending = [native]
    while pending:
        item = pending.pop()
        if type(item) is tuple:
            pending += reversed(item)
        elif type(item) is str:
            yield from item
        elif item is not None:
            yield item


def weight(native: Native, most: int = 10_000) -> int:
    """How many parts a value has, counted until past `most`: shared parts can make a vast one."""
    count, pending = 0, [native]
    while pending and count <= most:
        item = pending.pop()
        if type(item) is tuple:
            count += len(item)
            pending += item
        elif type(item) is str and len(item) > 1:
            count += len(item)
    return count


def magnitude(native: Native) -> tuple[int, int]:
    """Orders values from the simplest up."""
    return weight(native), sum(abs(atom) for atom in atoms(native) if type(atom) is int)
