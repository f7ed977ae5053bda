"""The dynamic memory support: cells in two arrays, and values into and out of them."""

from collections.abc import Sequence
from functools import partial
from itertools import repeat
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from lspdsl.core.columns import (
    Column,
    Converted,
    convert_each,
    convert_fields,
    copies,
    cut,
    flatten,
    open_records,
)
from lspdsl.core.symbols import DIGIT, FALSE, TRUE, Member, Symbol, SymbolSet
from lspdsl.core.types import NatType, Type, Variant, is_text, parts
from lspdsl.core.values import Recursion, Value
from lspdsl.machine.native import Kernel
from lspdsl.machine.walker import NO_LIST, NO_ROOM, divide, walk

Array = NDArray[np.int32]

DIVIDE = Kernel(divide, "int32 int32 int64")
WALK = Kernel(walk, "int32 int32 int32 int32 int64")
_FEW_CELLS = 200
# Interpreting a walk over this many lists takes as long as loading its machine code.
_LISTS_WORTH_LOADING = 50_000


class NetworkFault(Exception):
    """A network has chosen something that makes no sense, which a proved one never does."""


class TooManyCells(Exception):
    """More cells are in use, or in a value that is being read out, than are allowed."""


def grown(array: Array, size: int) -> Array:
    larger = np.zeros(size, np.int32)
    larger[: len(array)] = array
    return larger


class SymbolWords(dict[Symbol, int]):
    """Each symbol gets a word when it is first met. The word says nothing about its value."""

    def __init__(self) -> None:
        super().__init__({FALSE: -1, TRUE: -2})
        self.symbols: dict[int, Symbol] = {-1: FALSE, -2: TRUE}
        self._table = np.empty(0, object)

    def __missing__(self, symbol: Symbol) -> int:
        self[symbol] = word = -1 - len(self)
        self.symbols[word] = symbol
        return word

    def symbols_of(self, words: Array) -> list[Symbol]:
        """Raises `IndexError` for a word that is no symbol."""
        if len(self._table) != len(self):
            self._table = np.fromiter(reversed(self), object, len(self))
        return cast(list[Symbol], self._table.take(words + len(self)).tolist())

    def copy(self) -> "SymbolWords":
        other = SymbolWords()
        other.update(self)
        other.symbols.update(self.symbols)
        return other


class Dms:
    def __init__(self, words: SymbolWords, firsts: Array, rests: Array) -> None:
        self._words = words
        self.firsts, self.rests = firsts, rests
        # How many cells have been read out: shared cells can stand for a vast value.
        self.exported = 0
        self._digit_words = np.array([words[digit] for digit in DIGIT], np.int32)
        # Between the digits' words and their characters. A gap is a blank, any other word "?".
        self._numeral_words = np.concatenate([np.zeros(ord("0"), np.int32), self._digit_words])
        self._numeral_codes = np.full(2 - self._digit_words.min(), ord("?"), np.uint8)
        self._numeral_codes[[0, *-self._digit_words]] = list(b" 0123456789")
        self._packs = False
        # The next cell that loading fills, and how many cells reading may still visit.
        self._free, self._allowance = 1, 0

    def resize(self, cells: int) -> None:
        self.firsts, self.rests = grown(self.firsts, cells), grown(self.rests, cells)

    def load(self, values: Sequence[Value], types: Sequence[Type]) -> tuple[list[int], int]:
        """Start afresh with these values. Gives their words, and the first free cell."""
        self._free = 1
        return convert_each(self._store, values, types), self._free

    def _store(self, column: Column, type_: Type) -> Converted:
        """The word of each value. Parts come first: a cell refers only to older cells."""
        if not column or isinstance(type_, SymbolSet):
            return list(map(self._words.__getitem__, column))
        if isinstance(type_, Variant):
            return self._store_records(column, type_)
        is_packed = isinstance(column[0], str)
        if is_packed and isinstance(type_, NatType):
            column = list(map(str.lstrip, column, repeat("0")))
            codes = "".join(reversed(column)).encode()[::-1]
            words = self._numeral_words.take(np.frombuffer(codes, np.uint8))
        elif is_text(type_):
            words = self._character_words("".join(column if is_packed else flatten(column)))
        elif parts(type_)[0] == DIGIT:
            words = self._digit_words.take(np.frombuffer(bytearray(flatten(column)), np.uint8))
        else:
            return self._store_lists(column, parts(type_)[0])
        return self._filled(self._allocate(column), words)

    def _store_lists(self, column: Column, element: Type) -> Recursion[Column]:
        words = yield self._store(flatten(column), element)
        return self._filled(self._allocate(column), words)

    def _store_records(self, column: Column, variant: Variant) -> Recursion[Column]:
        records = open_records(column, variant, copies)
        yield from convert_fields(self._store, records, variant)
        heads = self._allocate(records)
        if len(records) > len(column):
            # Breadth first, the records that are fields come last, in the order of those fields.
            recursive = variant.recursive_fields
            places = [(record, index) for record in records for index in recursive[record[0]]]
            for (record, index), head in zip(places, heads[len(column) :], strict=True):
                record[index] = head
        for record in records:
            record[0] = self._words[record[0]]
        return self._filled(heads[: len(column)], flatten(records))

    def _character_words(self, text: str) -> Array:
        characters = set(text)
        table = np.zeros(ord(max(characters, default=" ")) + 1, np.int32)
        for character in sorted(characters):
            table[ord(character)] = self._words[character]
        return table.take(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4"))

    def _allocate(self, lists: Column) -> Column:
        """Link new cells for these lists, from the highest down. Gives the first cell of each."""
        heads: Any = list(map(len, lists))
        first, free = self._free, self._free + sum(heads)
        if 2 * free > len(self.firsts):
            self.resize(max(2 * free, len(self.firsts) * 3 // 2))
        self.rests[first:free] = np.arange(first - 1, free - 1, dtype=np.int32)
        self._free, sizes = free, (len(heads), free - 1)
        if len(heads) > _LISTS_WORTH_LOADING and DIVIDE.load():
            heads = np.array(heads, np.int32).data
            DIVIDE(self.rests, heads.obj, np.array(sizes, np.int64))
        else:
            divide(self.rests.data, heads, sizes)
        return cast(Column, heads)

    def _filled(self, heads: Column, words: Column | Array) -> Column:
        """Write the elements of the lists that were allocated last."""
        self.firsts[self._free - len(words) : self._free] = words[::-1]
        return heads

    def values(
        self, words: list[int], types: tuple[Type, ...], most_cells: int, packs: bool = False
    ) -> list[Value]:
        """Raises `TooManyCells` past `most_cells`. `packs` is as `Call.is_packed`."""
        self._allowance, self._packs = most_cells, packs
        try:
            values = convert_each(self._read, words, types)
        except (LookupError, TypeError, ValueError):
            raise NetworkFault from None
        self.exported += most_cells - self._allowance
        return values

    def _read(self, words: Column, type_: Type) -> Converted:
        if isinstance(type_, SymbolSet) or not words:
            return list(map(self._words.symbols.__getitem__, words))
        if isinstance(type_, Variant):
            return self._read_records(words, type_)
        if self._packs and isinstance(type_, NatType):
            return self._read_numerals(words)
        if not isinstance(element := parts(type_)[0], SymbolSet):
            return self._read_lists(words, element)
        items, ends = self._walk(words)
        symbols: Column = self._words.symbols_of(items)
        return cut("".join(symbols) if self._packs and is_text(type_) else symbols, ends)

    def _read_numerals(self, cells: Column) -> Column:
        """Each has a high zero, so that none is empty."""
        digits, _ = self._walk(cells, gap=1)
        text = self._numeral_codes.take(-digits, mode="clip").tobytes()[::-1].decode()
        if "?" in text or len(numerals := text.replace(" ", " 0").split()) != len(cells):
            raise NetworkFault
        return numerals[::-1]

    def _read_lists(self, cells: Column, element: Type) -> Recursion[Column]:
        items, ends = self._walk(cells)
        return cut((yield self._read(cast(Column, items.data), element)), ends)

    def _read_records(self, cells: Column, variant: Variant) -> Recursion[Column]:
        records = open_records(cells, variant, partial(self._records, variant=variant))
        yield from convert_fields(self._read, records, variant)
        return records[: len(cells)]

    def _records(self, cells: Column, variant: Variant) -> Column:
        """Each as its member, and the words of its fields."""
        items, ends = self._walk(cells)
        records, symbols = cut(items.tolist(), ends), self._words.symbols
        for record in records:
            record[0] = member = symbols[record[0]]
            if len(record) != 1 + len(variant.cases[cast(Member, member)]):
                raise NetworkFault
        return records

    def _walk(self, cells: Column, gap: int = 0) -> tuple[Array, Sequence[int]]:
        """The words of the lists that start at these cells, end to end, and where each ends.

        Each list is followed by `gap` zeros.
        """
        gaps, count = gap * len(cells), NO_ROOM
        most = self._allowance + gaps
        room = min(most, _FEW_CELLS)
        ends: Any
        if len(cells) <= _FEW_CELLS:
            # Few cells are interpreted on the spot: handing arrays to machine code takes longer.
            items, ends, few = np.zeros(room, np.int32), list(cells), (len(cells), room, gap)
            count = walk(self.firsts.data, self.rests.data, ends, items.data, few)
        while count == NO_ROOM:
            if len(cells) > _LISTS_WORTH_LOADING:
                WALK.load()
            WALK.is_native()  # Loads or compiles it, if interpreting has cost enough by now.
            # Only a value whose lists share cells can be larger than the memory.
            room = min(most, max(len(self.firsts) + gaps, 4 * room))
            items, ends = np.zeros(room, np.int32), np.array(cells, np.int32).data
            sizes = np.array([len(cells), room, gap], np.int64)
            count = WALK.bind([self.firsts, self.rests, ends.obj, items, sizes])()
            if count == NO_ROOM and room == most:
                raise TooManyCells
        if count == NO_LIST:
            raise NetworkFault
        self._allowance -= count - gaps
        return items[:count], ends
