"""How the interpreters hold lists and records: as `(first, rest)` pairs that end in `()`."""

from collections.abc import Iterator, Sequence
from typing import Any

from lspdsl.core.values import Value

# A symbol, a chain of pairs or a `Reference`. The types say which, so no interpreter asks.
Cell = Any


class Reference:
    """What `newCell` gives: the one thing that can be overwritten. It equals only itself."""

    __slots__ = ("content",)

    def __init__(self, content: Cell) -> None:
        self.content = content

    def overwrite(self, content: Cell) -> "Reference":
        self.content = content
        return self


def chain(items: Sequence[Cell], rest: Cell = ()) -> Cell:
    for item in reversed(items):
        rest = item, rest
    return rest


def elements(cell: Cell) -> Iterator[Cell]:
    while cell:
        first, cell = cell
        yield first


def to_cells(value: Value) -> Cell:
    lists = [value] if isinstance(value, list) else []
    for outer in lists:
        lists += [item for item in outer if isinstance(item, list)]
    made: dict[int, Cell] = {}
    for each in reversed(lists):
        made[id(each)] = chain([made.get(id(item), item) for item in each])
    return made.get(id(value), value)


def to_value(cell: Cell, most_cells: int) -> Value:
    """Raises OverflowError past `most_cells`: shared cells can stand for a vast value."""
    root: list[Value] = [cell]
    pending = [root]
    while pending:
        items = pending.pop()
        for index, item in enumerate(items):
            if type(item) is tuple:
                items[index] = inner = list(elements(item))
                pending.append(inner)
                if (most_cells := most_cells - len(inner)) < 0:
                    raise OverflowError
    return root[0]
