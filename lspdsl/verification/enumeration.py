"""Lists inputs in order: all of a finite type's, or the smallest of any, as SmallCheck does.

(Runciman, Naylor and Lindblad, 2008.)
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice, product
from math import inf, prod

from lspdsl.core.numbers import number_value
from lspdsl.core.symbols import Symbol, SymbolSet
from lspdsl.core.types import (
    FINITE,
    NAT,
    NUMBER_TYPES,
    RATIO,
    ListType,
    Type,
    Variant,
    is_extended,
    parts,
)
from lspdsl.core.values import Value
from lspdsl.verification.sampling import without_repeats

Arguments = tuple[Value, ...]

_HEAVIEST = 12
_MOST_SYMBOLS = 256


def combinations_of(types: Sequence[Type], enclosing: tuple[Type, ...] = ()) -> float:
    """How many values the types have together, which is infinite if one has no bound."""

    def count(type_: Type) -> float:
        if isinstance(type_, SymbolSet):
            return min(type_.size, 1e100)
        if not isinstance(type_, Variant) or type_ in enclosing or len(enclosing) > _HEAVIEST:
            return inf
        return sum(combinations_of(type_.fields(m), (*enclosing, type_)) for m in type_.cases)

    return prod(map(count, types))


def all_inputs(types: Sequence[Type]) -> Iterator[Arguments]:
    """For types with finitely many combinations."""

    def values(type_: Type) -> Sequence[Value]:
        if isinstance(type_, Variant):
            return [[m, *fields] for m in type_.cases for fields in all_inputs(type_.fields(m))]
        assert isinstance(type_, SymbolSet)
        return sorted(type_.symbols, key=simplicity)

    return product(*map(values, types))


def simplicity(symbol: Symbol) -> tuple[int, int]:
    """Orders symbols as a reader would like them in a counterexample: 0, 1, -1 and `a`, `b`."""
    if isinstance(symbol, str):
        return (0 if symbol.islower() else 1 if symbol.isprintable() else 2), ord(symbol)
    return (abs(symbol), symbol < 0) if isinstance(symbol, int) else (0, 0)


@lru_cache(maxsize=256)
def simplest_symbols(symbols: SymbolSet) -> list[Symbol]:
    near_zero = symbols & SymbolSet.between(-_MOST_SYMBOLS, _MOST_SYMBOLS)
    return sorted(dict.fromkeys([*near_zero, *islice(symbols, _MOST_SYMBOLS)]), key=simplicity)


def small_inputs(types: Sequence[Type]) -> Iterator[Arguments]:
    """By weight: an element or a record weighs 1, and the nth symbol or number n's bits."""
    for weight in range(_HEAVIEST):
        yield from _sharing(types, weight)


def _sharing(types: Sequence[Type], weight: int) -> Iterator[Arguments]:
    if len(types) == 1:
        yield from ((value,) for value in _weighing(types[0], weight))
    elif types:
        for share in range(weight + 1):
            for first in _weighing(types[0], share):
                yield from ((first, *rest) for rest in _sharing(types[1:], weight - share))
    elif not weight:
        yield ()


def _weighing(type_: Type, weight: int) -> Iterator[Value]:
    ranks = range(2**weight // 2, 2**weight)
    if isinstance(type_, SymbolSet):
        yield from simplest_symbols(type_)[ranks.start : ranks.stop]
    elif type_ == RATIO:
        for bits in range(weight + 1):
            for rank, below in product(
                range(2**bits // 2, 2**bits), range(2 ** (weight - bits) // 2, 2 ** (weight - bits))
            ):
                if (ratio := Fraction(_signed(rank), below + 1)).denominator == below + 1:
                    yield number_value(ratio, RATIO)
    elif type_ in NUMBER_TYPES:
        yield from (number_value(rank if type_ == NAT else _signed(rank), type_) for rank in ranks)
    elif is_extended(type_):
        yield from ([FINITE, each] for each in _weighing(parts(type_)[0], weight))
    elif isinstance(type_, ListType):
        for length in range(weight + 1):
            lists: Iterator[Value] = map(list, _sharing([type_.element] * length, weight - length))
            yield from (items for items in lists if without_repeats(items, type_) == items)
    elif isinstance(type_, Variant):
        for member in type_.cases:
            fields = type_.fields(member)
            if weight or not fields:
                yield from ([member, *each] for each in _sharing(fields, weight - bool(fields)))


def _signed(rank: int) -> int:
    return (rank + 1) // 2 if rank % 2 else -rank // 2
