"""Random values of a type, and random changes to a value. Everything follows from one seed."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial
from itertools import islice, pairwise
from random import Random
from typing import Any, NamedTuple, cast

from lspdsl.core.numbers import number_of, number_value
from lspdsl.core.symbols import Member, Symbol, SymbolSet
from lspdsl.core.types import (
    FINITE,
    NAT,
    NUMBER_TYPES,
    RATIO,
    ListType,
    NatType,
    Type,
    Variant,
    is_extended,
    parts,
)
from lspdsl.core.values import Recursion, Value, record_fields, unwind
from lspdsl.errors import LspError

# How far a record may nest past its size, where no member is without records.
_DEEPEST_SURPLUS = 10
LONGEST_PIECE = 8

# Values to take pieces from, by their type.
Donors = Mapping[Type, Sequence[Value]]


@dataclass(frozen=True)
class Sampler:
    """A size counts the digits of a number, the elements of a list, or nested records."""

    random: Random
    # The least and the greatest size of whatever is inside a list or a record.
    element_sizes: tuple[int, int] = (1, 1)
    # If given, a number is drawn from 0 up to this, whatever its size.
    largest_number: int | None = None
    # Where one of these symbols and numbers fits, it is drawn with a probability of `bias`.
    favourites: Sequence[Symbol] = ()
    bias: float = 0.5
    _fitting: dict[SymbolSet, list[Symbol]] = field(default_factory=dict, init=False)

    def values(self, types: Sequence[Type], size: int) -> list[Value]:
        return [self.value(type_, size) for type_ in types]

    def value(self, type_: Type, size: int) -> Value:
        value: Value = unwind(self._value(type_, size))
        return value

    def related(self, types: Sequence[Type], size: int) -> list[Value]:
        """Values whose symbols and numbers are all dealt from one small deck.

        So a number is often an element, a key or an index of a list. Half of the time no card
        repeats within a value, so two lists may be permutations of each other. A list may also be
        sorted, or a stretch of another.
        """
        random = self.random
        is_distinct = random.random() < 0.5
        count = random.choice((size, size, size + 1, size + 2) if is_distinct else (2, 2, 3, size))
        numbers = random.sample(range(random.choice((count, count, 2 * count))), count)
        if random.random() < 0.2:
            offset = self._natural(2) * random.choice((1, -1))
            numbers = [number + offset for number in numbers]
        deck = cache(partial(self._deck, numbers))
        # Only the shapes are kept. With many numbers to draw from, sets and dicts get their size.
        shapes = Sampler(random, self.element_sizes, largest_number=999)
        sizes = [random.choice((size, size, random.randint(1, size))) for _ in types]
        values = [
            self._dealt(shapes.value(t, n), t, deck, is_distinct)
            for t, n in zip(types, sizes, strict=True)
        ]
        for n, type_ in enumerate(types):
            if isinstance(type_, ListType):
                alike = [value for value, each in zip(values, types, strict=True) if each == type_]
                values[n] = self._sorted_or_stretch(values[n], type_, random.choice(alike))
        return values

    def _dealt(
        self, shape: Value, type_: Type, deck: Callable[[Type], list[Value]], is_distinct: bool
    ) -> Value:
        values, hands = [shape], dict[Type, list[Value]]()
        places = list(_copy_parts(values, [type_]))
        for holder, n, each, _ in places:
            if is_atom(each):
                if not hands.get(each):
                    cards = deck(each)
                    hands[each] = self.random.sample(cards, len(cards) if is_distinct else 1)
                holder[n] = hands[each].pop()
        _remove_repeats(places)
        return values[0]

    def _sorted_or_stretch(self, value: Value, type_: ListType, other: Value) -> Value:
        """The list as it is, or the other one sorted, or a stretch of the other one."""
        items, draw = cast(list[Value], other), self.random.random()
        if draw < 0.12:
            return sorted(items, key=partial(_sort_key, type_.element))
        if draw < 0.7 and other is not value:
            start, end = sorted(self.random.sample(range(len(items) + 2), 2))
            return items[start:end]
        return value

    def _deck(self, numbers: list[int], type_: Type) -> list[Value]:
        """The numbers, or other symbols in the place of those that the type does not have."""
        if not isinstance(type_, SymbolSet):
            return [number_value(number, type_) for number in numbers]
        drawn = (self.symbol(type_) for _ in range(3 * len(numbers)))
        cards = dict.fromkeys([*(number for number in numbers if number in type_), *drawn])
        return list(islice(cards, len(numbers)))

    def spliced(self, items: list[Value], type_: ListType, donors: Sequence[Value]) -> list[Value]:
        """With a short stretch replaced: by a new element, or by a piece of one of `donors`."""
        random = self.random
        if random.random() < 0.5:
            piece = cast(list[Value], self.value(type_, 1))
        else:
            donor = cast(list[Value], random.choice(donors))
            first = random.randint(0, len(donor))
            piece = donor[first : first + random.randint(0, LONGEST_PIECE)]
        start = random.randint(0, len(items))
        end = start + random.choice((0, 1, 1, 1, 2, 3))
        return [*items[:start], *piece, *items[end:]]

    def mutated(
        self, values: Sequence[Value], types: Sequence[Type], donors: Donors
    ) -> list[Value]:
        """A copy with one part changed. Each part may be the donor for another of its type."""
        copies = list(values)
        places = list(_copy_parts(copies, types))
        # Most parts are elements, so the type is drawn first: a list would seldom be picked.
        type_ = self.random.choice(list(dict.fromkeys(place.type for place in places)))
        alike = [place for place in places if place.type == type_]
        holder, n, _, original = self.random.choice(alike)
        others = [place.original for place in alike], donors.get(type_) or [original]
        holder[n] = self._changed(original, type_, self.random.choice(others))
        _remove_repeats(places)
        return copies

    def substitutions(
        self, values: Sequence[Value], types: Sequence[Type], donors: Donors
    ) -> Iterator[list[Value]]:
        """Copies with each of the first symbols and numbers replaced by each donor in turn."""
        places = enumerate(_copy_parts(list(values), types))
        atoms = ((n, place.type) for n, place in places if is_atom(place.type))
        for position, type_ in islice(atoms, LONGEST_PIECE):
            known = donors.get(type_, ())
            for donor in self.random.sample(known, min(len(known), LONGEST_PIECE)):
                copied = list(_copy_parts(copies := list(values), types))
                copied[position].holder[copied[position].position] = donor
                _remove_repeats(copied)
                yield copies

    def _changed(self, value: Value, type_: Type, donors: Sequence[Value]) -> Value:
        random = self.random
        if (draw := random.random()) < 0.2:
            return random.choice(donors)
        if draw < 0.35 or (isinstance(type_, Variant) and type_ not in NUMBER_TYPES):
            return self.value(type_, random.randint(0, 3))
        if isinstance(type_, SymbolSet):
            near = [each for each in neighbours(cast(Symbol, value)) if each in type_]
            return random.choice(near) if near and draw < 0.6 else self.symbol(type_)
        if isinstance(type_, ListType):
            return self._rearranged(cast(list[Value], value), type_, donors)
        number = number_of(random.choice(donors) if draw < 0.6 else value, type_)
        other = number_of(random.choice(donors), type_)
        changes = (
            number + 1,
            number - 1,
            -number,
            number * 10,
            number * 2,
            number // 2,
            number + other,
        )
        return number_value(random.choice(changes), type_)

    def _rearranged(
        self, items: list[Value], type_: ListType, donors: Sequence[Value]
    ) -> list[Value]:
        start = self.random.randint(0, len(items))
        end = min(start + self.random.choice((1, 1, 2, 3, len(items))), len(items))
        before, piece, after = items[:start], items[start:end], items[end:]
        match self.random.randrange(8):
            case 0:
                return before + after
            case 1:
                return (
                    before
                    + piece * self.random.choice((2, 2, 3, 13) if len(piece) < 4 else (2,))
                    + after
                )
            case 2:
                return before + after + piece[::-1]
            case 3:
                return sorted(items, key=partial(_sort_key, type_.element), reverse=bool(start % 2))
        return self.spliced(items, type_, donors)

    def _value(self, type_: Type, size: int) -> Recursion[Value]:
        if isinstance(type_, SymbolSet):
            return self.symbol(type_)
        if isinstance(type_, ListType):
            items: list[Value] = []
            for _ in range(size):
                items.append((yield from self._element(type_.element)))
            return without_repeats(items, type_)
        if type_ in NUMBER_TYPES:
            return self._number(type_, size)
        # Few claims about numbers are meant to hold of infinity.
        if is_extended(type_):
            return [FINITE, self._number(parts(type_)[0], size)]
        return cast(Value, (yield self._record(cast(Variant, type_), size)))

    def _element(self, type_: Type) -> Recursion[Value]:
        return self._value(type_, self.random.randint(*self.element_sizes))

    def _record(self, variant: Variant, size: int) -> Recursion[Value]:
        if size < -_DEEPEST_SURPLUS:
            raise LspError(f"cannot draw a {variant}: every one seems to hold another")
        member = self._member(variant, size)
        fields = variant.fields(member)
        recursive = [n for n, each in enumerate(fields) if _can_hold(each, variant)]
        shares = dict(zip(recursive, self._shares(size - 1, len(recursive)), strict=True))
        nests = any(_can_hold(f, variant) for m in variant.cases for f in variant.fields(m))
        record: list[Value] = [member]
        for n, type_ in enumerate(fields):
            if n in shares:
                record.append((yield self._records(type_, shares[n])))
            elif nests:
                record.append((yield self._element(type_)))
            else:
                record.append((yield self._value(type_, max(size, 0))))
        return record

    def _records(self, type_: Type, count: int) -> Recursion[Value]:
        """A field with this many records in it, which a list shares out among its elements."""
        if not isinstance(type_, ListType):
            return cast(Value, (yield self._value(type_, count)))
        length = self.random.randint(1, count) if count > 0 else 0
        items: list[Value] = []
        for share in self._shares(count - length, length):
            items.append((yield self._records(type_.element, 1 + share)))
        return items

    def _member(self, variant: Variant, size: int) -> Member:
        """One that holds more records while some are wanted, and then one that holds the fewest."""
        recursive = {
            member: [each for each in variant.fields(member) if _can_hold(each, variant)]
            for member in variant.cases
        }
        if size > 0 and (growing := [member for member in recursive if recursive[member]]):
            return self.random.choice(growing)
        needed = {m: sum(isinstance(f, Variant) for f in fields) for m, fields in recursive.items()}
        return self.random.choice([m for m in needed if needed[m] == min(needed.values())])

    def _shares(self, total: int, among: int) -> list[int]:
        if total <= 0 or not among:
            return [total] * among
        cuts = sorted(self.random.randint(0, total) for _ in range(among - 1))
        return [end - start for start, end in pairwise([0, *cuts, total])]

    def symbol(self, symbols: SymbolSet) -> Symbol:
        if self._takes_favourite():
            if symbols not in self._fitting:
                self._fitting[symbols] = [each for each in self.favourites if each in symbols]
            if fitting := self._fitting[symbols]:
                return self.random.choice(fitting)
        position = self.random.randrange(symbols.size)
        for first, last in symbols.numbers:
            if position <= last - first:
                return first + position
            position -= last - first + 1
        for first, last in symbols.characters:
            if position <= last - first:
                return chr(first + position)
            position -= last - first + 1
        return symbols.members[position]

    def _number(self, type_: Type, digits: int) -> Value:
        number = self._natural(digits)
        if type_ != NAT:
            number *= self.random.choice((1, -1))
        if type_ != RATIO:
            return number_value(number, type_)
        ratio = Fraction(number, self._natural(digits) or 1)
        return number_value(ratio, RATIO)

    def _natural(self, digits: int) -> int:
        if self._takes_favourite() and (numbers := [s for s in self.favourites if type(s) is int]):
            return abs(self.random.choice(numbers))
        if self.largest_number is not None:
            return self.random.randint(0, self.largest_number)
        return self.random.randrange(10**digits // 10, 10**digits)

    def _takes_favourite(self) -> bool:
        return bool(self.favourites) and self.random.random() < self.bias


def neighbours(symbol: Symbol) -> list[Symbol]:
    if isinstance(symbol, str):
        return [
            chr(code) for code in (ord(symbol) - 1, ord(symbol) + 1) if 0 <= code <= sys.maxunicode
        ]
    return [symbol - 1, symbol + 1] if isinstance(symbol, int) else []


def without_repeats(value: Value, type_: Type) -> Value:
    """A set holds each element once, and a dict each key."""
    if not isinstance(type_, ListType) or type_.kind not in ("Set", "Dict"):
        return value
    items = cast(list[Any], value)
    return list({repr(each[1] if type_.kind == "Dict" else each): each for each in items}.values())


def typed_parts(value: Value, type_: Type) -> list[tuple[Value, Type]]:
    """A list's elements, or a record's fields. A number has no parts."""
    if isinstance(type_, ListType):
        return [(item, type_.element) for item in cast(list[Value], value)]
    is_record = isinstance(type_, Variant) and type_ not in NUMBER_TYPES
    return record_fields(value, cast(Variant, type_)) if is_record else []


def is_atom(type_: Type) -> bool:
    return isinstance(type_, SymbolSet) or type_ in NUMBER_TYPES


class _Place(NamedTuple):
    holder: list[Value]
    position: int
    type: Type
    # Unlike its copy, this can go inside the copy without making a cycle.
    original: Value


def _copy_parts(values: list[Value], types: Sequence[Type]) -> Iterator[_Place]:
    """Puts a copy in the place of each list and record, and gives every place, outermost first."""
    places = [(values, n, type_) for n, type_ in enumerate(types)]
    for holder, n, type_ in places:
        yield _Place(holder, n, type_, holder[n])
        if inside := typed_parts(holder[n], type_):
            holder[n] = copy = list(cast(list[Value], holder[n]))
            first = len(copy) - len(inside)
            places += ((copy, index, each) for index, (_, each) in enumerate(inside, first))


def _remove_repeats(places: Sequence[_Place]) -> None:
    for holder, n, type_, _ in reversed(places):
        holder[n] = without_repeats(holder[n], type_)


def _sort_key(type_: Type, value: Value) -> tuple[Fraction | int, str]:
    if type_ in NUMBER_TYPES:
        return number_of(value, type_), ""
    return (value, "") if isinstance(value, int) else (0, repr(value))


def _can_hold(type_: Type, variant: Variant) -> bool:
    if isinstance(type_, SymbolSet | NatType) or type_ == variant:
        return type_ == variant
    pending: list[Type] = [type_]
    entered = set()
    for each in pending:
        pending += parts(each)
        if isinstance(each, Variant) and each.enum not in entered:
            entered.add(each.enum)
            pending += (part for fields in each.cases.values() for part in fields)
    return variant.enum in entered
