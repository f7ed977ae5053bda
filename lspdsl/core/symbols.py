"""Symbols, and the finite sets of them that a network can read and write."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

# No symbol type holds a number beyond this. Values in between have no bound.
LARGEST_SYMBOL = 10**18


class Member(NamedTuple):
    """A member of an enum. Truth values are members too, so `true` can never equal `1`."""

    enum: str
    name: str


Symbol = int | str | Member
Runs = tuple[tuple[int, int], ...]

FALSE = Member("Bool", "false")
TRUE = Member("Bool", "true")


def truth(condition: bool) -> Member:
    return TRUE if condition else FALSE


def quote(text: str, mark: str) -> str:
    """`text` as a literal on one line, between two `mark`s."""
    escaped = text.replace("\\", "\\\\").replace(mark, "\\" + mark)
    if not escaped.isprintable():
        escaped = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in escaped)
    return mark + escaped + mark


def show_symbol(symbol: Symbol) -> str:
    if isinstance(symbol, Member):
        return symbol.name
    return quote(symbol, "'") if isinstance(symbol, str) else str(symbol)


def _merged(runs: Iterable[tuple[int, int]]) -> Runs:
    merged: list[tuple[int, int]] = []
    for first, last in sorted(runs):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    return tuple(merged)


@dataclass(frozen=True)
class SymbolSet:
    """A symbol type. Numbers and character codes are kept as sorted, inclusive runs."""

    numbers: Runs = ()
    characters: Runs = ()
    members: tuple[Member, ...] = ()
    # What the user calls it, for messages.
    name: str = field(default="", compare=False)
    # True if nobody wrote this type down, so that a later use may still widen it.
    inferred: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, symbols: Iterable[Symbol]) -> "SymbolSet":
        distinct = set(symbols)
        return cls(
            _merged((n, n) for n in distinct if isinstance(n, int)),
            _merged((ord(c), ord(c)) for c in distinct if isinstance(c, str)),
            tuple(sorted(m for m in distinct if isinstance(m, Member))),
            inferred=True,
        )

    @classmethod
    def between(cls, low: int, high: int) -> "SymbolSet":
        return cls(numbers=((low, high),), inferred=True)

    @property
    def size(self) -> int:
        runs = self.numbers + self.characters
        return sum(last - first + 1 for first, last in runs) + len(self.members)

    @property
    def is_numeric(self) -> bool:
        return not self.characters and not self.members

    @property
    def is_textual(self) -> bool:
        return not self.numbers and not self.members

    @property
    def bounds(self) -> tuple[int, int]:
        """The least and the greatest number."""
        return (self.numbers[0][0], self.numbers[-1][1]) if self.numbers else (0, 0)

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(self)

    @cached_property
    def position(self) -> dict[Symbol, int]:
        return {symbol: index for index, symbol in enumerate(self.symbols)}

    def __eq__(self, other: object) -> bool:
        # The dataclass's own builds two tuples, and every value that is converted waits for it.
        return (
            isinstance(other, SymbolSet)
            and self.numbers == other.numbers
            and self.characters == other.characters
            and self.members == other.members
        )

    def __iter__(self) -> Iterator[Symbol]:
        for first, last in self.numbers:
            yield from range(first, last + 1)
        for first, last in self.characters:
            yield from map(chr, range(first, last + 1))
        yield from self.members

    def __contains__(self, symbol: object) -> bool:
        if isinstance(symbol, int):
            return _is_within(self.numbers, symbol)
        if isinstance(symbol, str):
            return len(symbol) == 1 and _is_within(self.characters, ord(symbol))
        return symbol in self.members

    def __or__(self, other: "SymbolSet") -> "SymbolSet":
        return SymbolSet(
            _merged(self.numbers + other.numbers),
            _merged(self.characters + other.characters),
            tuple(sorted({*self.members, *other.members})),
            inferred=True,
        )

    def __sub__(self, other: "SymbolSet") -> "SymbolSet":
        return SymbolSet(
            _without(self.numbers, other.numbers),
            _without(self.characters, other.characters),
            tuple(sorted({*self.members} - {*other.members})),
            inferred=True,
        )

    def __and__(self, other: "SymbolSet") -> "SymbolSet":
        return self - (self - other)

    def __le__(self, other: "SymbolSet") -> bool:
        return self == other or (self - other).size == 0

    def __str__(self) -> str:
        return self.name or self.spelled()

    def spelled(self, most_parts: int = 8) -> str:
        """The set as a spec would write it."""
        runs: list[tuple[Symbol, Symbol]] = [
            *self.numbers,
            *((chr(first), chr(last)) for first, last in self.characters),
            *((member, member) for member in self.members),
        ]
        parts = [
            show_symbol(first) + ("" if first == last else f"..{show_symbol(last)}")
            for first, last in runs[:most_parts]
        ]
        return " | ".join(parts + ["..."] * (len(runs) > most_parts)) or "nothing"


def _is_within(runs: Runs, number: int) -> bool:
    for first, last in runs:
        if number <= last:
            return first <= number
    return False


def _without(runs: Runs, holes: Runs) -> Runs:
    kept = []
    hole = 0
    for first, last in runs:
        while hole < len(holes) and holes[hole][0] <= last:
            if holes[hole][0] > first:
                kept.append((first, holes[hole][0] - 1))
            first = max(first, holes[hole][1] + 1)
            if first > last:
                break
            hole += 1
        if first <= last:
            kept.append((first, last))
    return tuple(kept)


NOTHING = SymbolSet(inferred=True)
BOOL = SymbolSet(members=(FALSE, TRUE), name="Bool")
DIGIT = SymbolSet(numbers=((0, 9),), name="Digit")
CHAR = SymbolSet(characters=((9, 10), (32, 126)), name="Char")
