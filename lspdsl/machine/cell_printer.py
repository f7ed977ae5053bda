"""Prints the cells of a run as the literals of the user's values."""

from functools import cache
from itertools import repeat
from typing import Any

from lspdsl.core.cells import Cell, Reference, elements
from lspdsl.core.numbers import decimal
from lspdsl.core.pretty import Printer
from lspdsl.core.symbols import SymbolSet, show_symbol
from lspdsl.core.types import ListType, NatType, Type, Variant, is_text
from lspdsl.machine.held_values import EXTENDED, ITERATOR, MINUS_INFINITY, as_linked, loaded
from lspdsl.machine.snapshots import CYCLE, Snapshots

_BRACKETED = ("", "List", "Stack")
# However little room is left, the printer looks at this many symbols of a text.
_FEWEST_ITEMS = 10
_show_symbol = cache(show_symbol)


class _Printer(Printer):
    """Knows the records that the library holds lists, dicts, sets and infinities in."""

    def __init__(self, room: int) -> None:
        super().__init__(room=room, items_of=elements)

    def _layout(self, value: Any, type_: Any) -> Any:
        value, type_ = loaded(value, type_)
        if not isinstance(type_, Variant):
            return super()._layout(value, type_)
        if type_.enum == ITERATOR:
            return "iterator"
        if type_.enum == EXTENDED:
            member, *number = elements(value)
            if not number:
                return "-inf" if member.name == MINUS_INFINITY else "inf"
            return self._layout(number[0], type_.arguments[0])
        return super()._layout(*as_linked(value, type_, max(self._room, _FEWEST_ITEMS) + 1))

    @property
    def is_full(self) -> bool:
        return self._room <= 0


class CellPrinter:
    """Prints each cell of one run once, abbreviated to about `room` symbols."""

    def __init__(self, room: int) -> None:
        self._room = room
        # By the ids of a cell and a type. Both are kept, so that nothing else gets those ids.
        self._known: dict[tuple[int, int], tuple[str, Cell, Type]] = {}
        self._snapshots = Snapshots()

    def show(self, cell: Cell, type_: Type) -> str:
        if type(cell) is not tuple:
            if type(cell) is not Reference and cell is not CYCLE:
                return _show_symbol(cell)
            content, held = loaded(cell, type_)
            is_nested = self._snapshots.can_change(held)
            return self._changing(cell, type_) if is_nested else self.show(content, held)
        known = self._known.get(key := (id(cell), id(type_)))
        if not known:
            if self._snapshots.can_change(type_):
                return self._changing(cell, type_)
            self._known[key] = known = self._literal(cell, type_), cell, type_
        return known[0]

    def _changing(self, cell: Cell, type_: Type) -> str:
        """For a value with cells in it, which may print otherwise the next time."""
        return self._literal(cell, type_)

    def _literal(self, cell: Cell, type_: Type) -> str:
        return _Printer(self._room).show(cell, type_)


class WholePrinter(CellPrinter):
    """Never abbreviates. Raises OverflowError past `room` characters in all."""

    def _changing(self, cell: Cell, type_: Type) -> str:
        """A snapshot has no cycle, and its text can be kept."""
        cell = self._snapshots.take(cell, type_)
        if (key := (id(cell), id(type_))) not in self._known:
            self._known[key] = self._literal(cell, type_), cell, type_
        return self._known[key][0]

    def _literal(self, cell: Cell, type_: Type) -> str:
        cell, type_ = as_linked(cell, type_)
        if isinstance(type_, NatType):
            text = decimal(list(elements(cell)))
        elif isinstance(type_, ListType) and type_.kind in _BRACKETED and not is_text(type_):
            # From one step to the next, a list mostly keeps its elements.
            if isinstance(type_.element, SymbolSet):
                items = list(map(_show_symbol, elements(cell)))
            else:
                items = list(map(self.show, elements(cell), repeat(type_.element)))
            if sum(map(len, items)) > self._room:
                raise OverflowError
            text = f"[{', '.join(items)}]"
        else:
            text = (printer := _Printer(self._room)).show(cell, type_)
            if printer.is_full:
                raise OverflowError
        self._room -= len(text)
        if self._room < 0:
            raise OverflowError
        return text


def show_if_short(cell: Cell, type_: Type, most_cells: int) -> str:
    text = (printer := _Printer(most_cells)).show(cell, type_)
    return "..." if printer.is_full else text
