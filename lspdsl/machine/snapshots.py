"""Copies of values as they are now, for whoever prints or compares them after later overwrites."""

from lspdsl.core.cells import Cell, Reference
from lspdsl.core.symbols import Member
from lspdsl.core.types import Type, holds_cells
from lspdsl.core.values import Recursion, unwind

# Stands for a container within itself.
CYCLE = Member("", "...")


class Snapshots:
    """A snapshot has each cell's content in the cell's place, and keeps the value's type.

    Pairs are hash-consed, so two snapshots are one object unless an overwrite came between them.
    """

    def __init__(self) -> None:
        self._pairs: dict[tuple[int, int], Cell] = {}
        # These are by id. Each keeps its object, so that nothing else gets that id.
        self._unchanging: dict[int, Cell] = {}
        self._types: dict[int, tuple[bool, Type]] = {}

    def can_change(self, type_: Type) -> bool:
        if id(type_) not in self._types:
            self._types[id(type_)] = holds_cells(type_), type_
        return self._types[id(type_)][0]

    def take(self, cell: Cell, type_: Type) -> Cell:
        return unwind(self._copy(cell, {})) if self.can_change(type_) else cell

    def _copy(self, cell: Cell, copies: dict[int, Cell]) -> Recursion[Cell]:
        if id(cell) in copies:
            return copies[id(cell)]
        if type(cell) is Reference:
            copies[id(cell)] = CYCLE
            copy = yield self._copy(cell.content, copies)
        elif type(cell) is tuple and cell and id(cell) not in self._unchanging:
            first = yield self._copy(cell[0], copies)
            rest = yield self._copy(cell[1], copies)
            is_same = first is cell[0] and rest is cell[1]
            copy = cell if is_same else self._pairs.setdefault((id(first), id(rest)), (first, rest))
            self._unchanging[id(copy)] = copy
        else:
            return cell
        copies[id(cell)] = copy
        return copy
