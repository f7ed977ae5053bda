"""The dynamic memory support: cells in two arrays, and values into and out of them."""

from array import array
from collections.abc import Sequence
from functools import partial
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
from lspdsl.core.symbols import CHAR, DIGIT, Member
from lspdsl.core.types import ListType, NatType, Type, Variant, is_text
from lspdsl.core.values import Recursion, Value
from lspdsl.machine.native import Kernel
from lspdsl.machine.walker import NO_LIST, NO_ROOM, divide, walk
from lspdsl.machine.words import CHARACTERS, DIGITS, NUMERALS, SymbolWords

Array = NDArray[np.int32]

DIVIDE = Kernel(divide, "int32 int32 int64")
WALK = Kernel(walk, "int32 int32 int32 int32 int64")
_SEQUENCES = NatType, ListType
_FEW_CELLS = 200
# Interpreting a walk over this many lists takes as long as loading its machine code.
_LISTS_WORTH_LOADING = 50_000


class NetworkFault(Exception):
    """A network has chosen something that makes no sense, which a proved one never does."""


class TooManyCells(Exception):
    """More cells are in use, or in a value that is being read out, than are allowed."""


def grown(words: Array, size: int) -> Array:
    larger = np.zeros(size, np.int32)
    larger[: len(words)] = words
    return larger


def _backwards(words: Column) -> memoryview:
    return memoryview(words if isinstance(words, memoryview) else array("i", words))[::-1]


def view_of(words: Array) -> memoryview:
    """For a few words, it takes a fraction of the time that NumPy does."""
    return words.data.cast("B").cast("i")


class _Walker:
    """`walk`, bound to arrays for this many lists and items. Binding outlasts a short walk."""

    def __init__(self, firsts: Array, rests: Array, lists: int, room: int) -> None:
        ends, items = np.zeros(lists, np.int32), np.zeros(room, np.int32)
        sizes = np.zeros(3, np.int64)
        self.room, self.ends, self.items = room, view_of(ends), view_of(items)
        self._sizes, self._walk = sizes.data, WALK.bind([firsts, rests, ends, items, sizes])

    def run(self, cells: Column, most: int, gap: int) -> int:
        ends, sizes, lists = self.ends, self._sizes, len(cells)
        if lists > len(ends):
            return NO_ROOM
        ends[:lists] = array("i", cells)
        sizes[0], sizes[1], sizes[2] = lists, most if most < self.room else self.room, gap
        return self._walk()


class Dms:
    def __init__(self, words: SymbolWords, firsts: Array, rests: Array) -> None:
        self._words = words
        self._hold(firsts, rests)
        # For each cell that loading has reached, the one below it.
        self._below = view_of(np.array([-1], np.int32))
        # How many cells have been read out: shared cells can stand for a vast value.
        self.exported = 0
        self._packs = False
        # The next cell that loading fills, and how many cells reading may still visit.
        self._free, self._allowance = 1, 0

    def _hold(self, firsts: Array, rests: Array) -> None:
        self.firsts, self.rests = firsts, rests
        self._firsts, self._rests = view_of(firsts), view_of(rests)
        self.bind()

    def bind(self) -> None:
        """From now on, short walks use machine code if there is any."""
        self._walker = _Walker(self.firsts, self.rests, _FEW_CELLS, _FEW_CELLS)

    def resize(self, cells: int) -> None:
        self._hold(grown(self.firsts, cells), grown(self.rests, cells))

    def load(self, values: Sequence[Value], types: Sequence[Type]) -> tuple[list[int], int]:
        """Start afresh with these values. Gives their words, and the first free cell."""
        self._free = 1
        return convert_each(self._store, values, types), self._free

    def _store(self, column: Column, type_: Type) -> Converted:
        """The word of each value. Parts come first: a cell refers only to older cells."""
        if not (column and isinstance(type_, _SEQUENCES)):
            if column and isinstance(type_, Variant):
                return self._store_records(column, type_)
            return list(map(self._words.__getitem__, column))
        is_packed, element = isinstance(column[0], str), type_.element
        if is_packed and isinstance(type_, NatType):
            column = [numeral.lstrip("0") for numeral in column]
            words = NUMERALS.words("".join(column[::-1]).encode())
        elif element == DIGIT:
            words = DIGITS.words(bytearray(flatten(column))[::-1])
        elif element == CHAR:
            words = CHARACTERS.words(
                "".join(column if is_packed else flatten(column)).encode()[::-1]
            )
        else:
            return self._store_lists(column, element)
        return self._filled(self._allocate(column), words)

    def _store_lists(self, column: Column, element: Type) -> Recursion[Column]:
        words = yield self._store(flatten(column), element)
        return self._filled(self._allocate(column), _backwards(words))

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
        return self._filled(heads[: len(column)], _backwards(flatten(records)))

    def _allocate(self, lists: Column) -> Column:
        """Link new cells for these lists, from the highest down. Gives the first cell of each."""
        heads: Any = list(map(len, lists))
        first, free = self._free, self._free + sum(heads)
        if 2 * free > len(self._firsts):
            self.resize(max(2 * free, len(self._firsts) * 3 // 2))
        if free > len(self._below):
            self._below = view_of(np.arange(-1, free, dtype=np.int32))
        self._rests[first:free] = self._below[first:free]
        self._free, sizes = free, (len(heads), free - 1)
        if len(heads) > _LISTS_WORTH_LOADING and DIVIDE.load():
            heads = view_of(np.array(heads, np.int32))
            DIVIDE(self.rests, heads.obj, np.array(sizes, np.int64))
        else:
            divide(self._rests, heads, sizes)
        return heads  # type: ignore[no-any-return]

    def _filled(self, heads: Column, words: memoryview) -> Column:
        """Write the elements of the lists that were allocated last. They come last to first."""
        self._firsts[self._free - len(words) : self._free] = words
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
        if not (words and isinstance(type_, _SEQUENCES)):
            if words and isinstance(type_, Variant):
                return self._read_records(words, type_)
            return list(map(self._words.symbols.__getitem__, words))
        if self._packs and isinstance(type_, NatType):
            return self._read_numerals(words)
        element, (items, ends) = type_.element, self._walk(words)
        if element == DIGIT:
            return cut(list(DIGITS.codes(items)), ends)
        if element == CHAR:
            text = CHARACTERS.codes(items).decode()
            return cut(text if self._packs and is_text(type_) else list(text), ends)
        return self._read_lists(items.tolist(), ends.tolist(), element)

    def _read_numerals(self, cells: Column) -> Column:
        digits, _ = self._walk(cells, gap=1)
        return NUMERALS.codes(digits, len(cells))[::-1].decode().split(" ")[:0:-1]

    def _read_lists(self, items: Column, ends: Sequence[int], element: Type) -> Recursion[Column]:
        return cut((yield self._read(items, element)), ends)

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

    def _walk(self, cells: Column, gap: int = 0) -> tuple[memoryview, memoryview]:
        """The words of the lists that start at these cells, end to end, and where each ends.

        With a `gap` of 1, a 0 follows each list. The next walk may overwrite both.
        """
        walker, lists = self._walker, len(cells)
        most = self._allowance + gap * lists
        while (count := walker.run(cells, most, gap)) == NO_ROOM:
            if walker.room >= most and len(walker.ends) >= lists:
                raise TooManyCells
            if lists > _LISTS_WORTH_LOADING:
                WALK.load()
            WALK.is_native()  # Loads or compiles it, if interpreting has cost enough by now.
            # Only a value whose lists share cells can be larger than the memory.
            room = min(most, max(len(self.firsts) + gap * lists, 4 * walker.room))
            walker = _Walker(self.firsts, self.rests, lists, room)
        if count == NO_LIST:
            raise NetworkFault
        self._allowance = most - count
        return walker.items[:count], walker.ends[:lists]
