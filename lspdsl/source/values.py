"""The values that the language has and Python lacks. All others are Python's own.

A `Nat` or an `Int` is an `int`, a `Ratio` a `Fraction`, a `Text` a `str`, and a `Stack` a `list`.
"""

from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction
from functools import cached_property
from itertools import count
from math import ceil, floor, isqrt, log
from types import FunctionType
from typing import Any, Self

from lspdsl.core.symbols import Member

# When each `Instance` was made, by its address. A later one at that address takes over the entry.
_BIRTHS: dict[int, int] = {}
_CLOCK = count()
_SEQUENCES = {list}, {tuple}, {list, str}
_LOOSE_SEQUENCES = {list, tuple}, {list, deque}


class Instance:
    """The base of the source's classes, in place of `object`, whose ways depend on an address."""

    __slots__ = ()

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        if (arguments or keywords) and cls.__init__ is object.__init__:
            raise TypeError(f"{cls.__name__}() takes no arguments")
        made = super().__new__(cls)
        _BIRTHS[id(made)] = next(_CLOCK)
        return made

    def __class_getitem__(cls, _: object) -> type[Self]:
        return cls

    def __repr__(self) -> str:
        return f"<{type(self).__name__} object>"


def marked(module: str) -> str:
    """The `__module__` of what the source defines. No module of Python's has such a name."""
    return f"<{module}>"


def is_own(value: Any) -> bool:
    """Whether it is a class or a function that the source defines, or an instance of the class."""
    defined = value if isinstance(value, type | FunctionType) else type(value)
    return (defined.__module__ or "").startswith("<")


def is_object(value: Any) -> bool:
    """Whether it is of a class of the source's that is no enum, tuple or exception."""
    return isinstance(value, Instance) or (isinstance(value, list | dict) and is_own(value))


@dataclass(frozen=True)
class Record:
    """A member of an enum, with its fields if it has any."""

    member: Member
    fields: tuple[Any, ...] = ()
    # Records can share their parts, so a short run can make one that is too large to look at.
    size: int = field(default=1, compare=False)

    def __repr__(self) -> str:
        fields = ", ".join(map(repr, self.fields))
        return f"{self.member.name}({fields})" if fields else self.member.name


@dataclass(frozen=True)
class Symbols:
    """A set such as `'a'..'z' | '_'`, as the first and the last symbol of each range."""

    ranges: tuple[tuple[Any, Any], ...]

    @classmethod
    def union(cls, parts: Iterable[Any]) -> "Symbols":
        each = (part.ranges if isinstance(part, Symbols) else [(part, part)] for part in parts)
        return cls(tuple(pair for ranges in each for pair in ranges))

    @cached_property
    def kinds(self) -> set[type]:
        return {type(first) for first, _ in self.ranges}

    def __contains__(self, value: Any) -> bool:
        kind = int if type(value) is Fraction else type(value)
        if kind is str and len(value) != 1:
            return False
        for first, last in self.ranges:
            if type(first) is kind and (
                value == first if kind is Record else first <= value <= last
            ):
                return True
        return False

    def __iter__(self) -> Iterator[Any]:
        """Numbers and characters from the least up, and members as they are declared."""
        numbers = (range(a, b + 1) for a, b in self.ranges if type(a) is int)
        codes = (range(ord(a), ord(b) + 1) for a, b in self.ranges if type(a) is str)
        yield from sorted(set().union(*numbers))
        yield from map(chr, sorted(set().union(*codes)))
        yield from (first for first, _ in self.ranges if type(first) not in (int, str))


class AscendingSet(set[Any]):
    """Python promises no order for a set, and a run must not depend on the seed of its hashes."""

    def __iter__(self) -> Iterator[Any]:
        size = len(self)
        for element in sorted(super().__iter__(), key=_rank):
            yield element
            if len(self) != size:
                raise RuntimeError("Set changed size during iteration")

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self)) + "}" if self else "set()"

    def pop(self) -> Any:
        if not self:
            return super().pop()
        self.remove(least := next(iter(self)))
        return least


class AscendingFrozenset(frozenset[Any]):
    def __iter__(self) -> Iterator[Any]:
        return iter(sorted(super().__iter__(), key=_rank))

    def __repr__(self) -> str:
        return "frozenset({" + ", ".join(map(repr, self)) + "})" if self else "frozenset()"


ASCENDING: dict[type, type] = {set: AscendingSet, frozenset: AscendingFrozenset}


def _keeping_the_order(method: Callable[..., Any]) -> Callable[..., Any]:
    def wrapped(*arguments: Any) -> Any:
        result = method(*arguments)
        return ASCENDING[type(result)](result) if type(result) in ASCENDING else result

    return wrapped


for _name in (
    *("__and__", "__or__", "__sub__", "__xor__"),
    *("copy", "difference", "intersection", "symmetric_difference", "union"),
):
    for _plain, _ascending in ASCENDING.items():
        setattr(_ascending, _name, _keeping_the_order(getattr(_plain, _name)))


def _rank(value: Any) -> tuple[int, Any]:
    if isinstance(value, int | float | Fraction):
        return 0, value
    if isinstance(value, tuple):
        return 1, tuple(map(_rank, value))
    if isinstance(value, Enum):
        return 3, list(type(value)).index(value)
    if isinstance(value, Instance):
        return 4, _BIRTHS[id(value)]
    if isinstance(value, frozenset):
        return 5, list(map(_rank, value))
    return 6 if value is None else 2, value if isinstance(value, str) else repr(value)


@dataclass(frozen=True)
class Irrational:
    """A root or a logarithm, which can only be rounded, or have a whole number added."""

    down: int
    up: int
    nearest: int | None = None

    @classmethod
    def root(cls, square: int | Fraction) -> Self:
        if square < 0:
            raise ValueError("math domain error")
        up = isqrt(ceil(square) - 1) + 1 if square else 0
        twice = isqrt(floor(4 * square))
        nearest = round(Fraction(twice, 2)) if twice**2 == 4 * square else (twice + 1) // 2
        return cls(isqrt(floor(square)), up, nearest)

    @classmethod
    def logarithm(cls, base: int, number: int) -> Self:
        near = round(log(number, base))
        return cls(near - (number < base**near), near + (number > base**near))

    def __add__(self, whole: int) -> "Irrational":
        nearest = None if self.nearest is None else self.nearest + whole
        return Irrational(self.down + whole, self.up + whole, nearest)

    def __round__(self, _: None = None) -> int | None:
        return self.nearest

    def __floor__(self) -> int:
        return self.down

    def __ceil__(self) -> int:
        return self.up

    __int__ = __floor__


def snapshot(value: Any) -> Any:
    """A record keeps a container as it is now. One that is inside a record is a copy already."""
    if type(value) in (list, tuple, deque):
        return type(value)(map(snapshot, value))
    if isinstance(value, dict):
        copied = copy(value)
        dict.update(copied, {key: snapshot(each) for key, each in value.items()})
        return copied
    return value.copy() if isinstance(value, set) else value


def digits_of(number: int) -> list[int]:
    """Lowest first. Zero has none."""
    return list(map(int, reversed(str(number)))) if number else []


def number_of(digits: Iterable[int]) -> int:
    return int("0" + "".join(map(str, digits))[::-1])


def is_characters(value: Any) -> bool:
    return type(value) is list and all(type(each) is str and len(each) == 1 for each in value)


def are_equal(one: Any, other: Any, is_loose: bool = False) -> bool:
    """Python's `==`, except that a list of characters equals their text.

    With `is_loose`, a number also equals the list of its digits, and a tuple or a deque a list.
    """
    return bool(one == other) or are_alike(one, other, is_loose)


def are_alike(one: Any, other: Any, is_loose: bool = False) -> bool:
    """`are_equal` where `==` has said no. It runs no `__eq__` of the source's again."""
    if is_object(one) or is_object(other):
        return one is other or (is_loose and bool(one == other))
    if isinstance(one, Record) and isinstance(other, Record):
        return one.member == other.member and are_alike(one.fields, other.fields, is_loose)
    if type(one) is type(other) is OrderedDict and list(one) != list(other):
        return False
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(
            are_alike(value, other[key], is_loose) for key, value in one.items()
        )
    kinds = {type(one), type(other)}
    if is_loose and kinds == {int, list}:
        one, other = (digits_of(abs(x)) if type(x) is int else x for x in (one, other))
    elif kinds not in _SEQUENCES and not (is_loose and kinds in _LOOSE_SEQUENCES):
        return bool(one == other)
    return len(one) == len(other) and all(
        are_alike(*pair, is_loose) for pair in zip(one, other, strict=True)
    )
