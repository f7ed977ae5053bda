"""Columnar conversion of nested values.

A column is all the values that have one type at one level of nesting. Converting a column at a
time settles the type once, and leaves the work on each value to `map` and comprehensions.
"""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import accumulate, pairwise
from operator import iadd, itemgetter
from typing import Any

from lspdsl.core.symbols import Member
from lspdsl.core.types import Type, Variant
from lspdsl.core.values import Recursion, unwind

Column = list[Any]
# A column whose values have no parts to convert needs no recursion.
Converted = Column | Recursion[Column]
Converter = Callable[[Column, Type], Converted]


class CollectorPaused:
    """For code that makes millions of objects and no cycles: looking for some doubles its time."""

    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_enabled:
            gc.enable()


def convert_each(convert: Converter, values: Sequence[object], types: Sequence[Type]) -> Column:
    """If all have one type, they share a column."""
    if types and types.count(types[0]) == len(types) == len(values):
        column = convert([*values], types[0])
        return column if type(column) is list else _unwound(column)
    converted: Column = []
    for value, type_ in zip(values, types, strict=True):
        column = convert([value], type_)
        converted += column if type(column) is list else _unwound(column)
    return converted


def _unwound(column: Converted) -> Column:
    with CollectorPaused():
        converted: Column = unwind(column)
    return converted


def flatten(rows: Sequence[Iterable[Any]]) -> Column:
    return reduce(iadd, rows, [])


def unflatten(items: Column, rows: Sequence[Sequence[Any]]) -> Column:
    """Cut `items` into lists as long as `rows`."""
    return [items] if len(rows) == 1 else cut(items, list(accumulate(map(len, rows))))


def cut(items: Column | str, ends: Sequence[int]) -> Column:
    if len(ends) == 1:
        return [items]
    return [items[start:end] for start, end in pairwise([0, *ends])]


def field_columns(records: Column, variant: Variant) -> dict[Type, list[tuple[Column, int]]]:
    """For each type of field: the records that have one, and its index in them."""
    by_member = defaultdict[Member, Column](list)
    for record in records:
        by_member[record[0]].append(record)
    places: dict[Type, list[tuple[Column, int]]] = {}
    for member, group in by_member.items():
        for index, type_ in enumerate(variant.fields(member), 1):
            places.setdefault(type_, []).append((group, index))
    return places


def gather(places: list[tuple[Column, int]]) -> Column:
    return flatten([map(itemgetter(index), group) for group, index in places])


def open_records(column: Column, variant: Variant, opened: Callable[[Column], Column]) -> Column:
    """The records of a column, and after them all that they hold of the same type, breadth first.

    `opened` gives a new `[member, *fields]` for each value. A chain of a million records thus makes
    one column, and not a million.
    """
    recursive, level = variant.recursive_fields, opened(column)
    if not any(recursive.values()):
        return level
    records = level.copy()
    while places := [(record, index) for record in level for index in recursive[record[0]]]:
        level = opened([record[index] for record, index in places])
        for (record, index), child in zip(places, level, strict=True):
            record[index] = child
        records += level
    return records


def convert_fields(convert: Converter, records: Column, variant: Variant) -> Recursion[None]:
    """Convert the other fields of what `open_records` gave, in place."""
    for type_, places in field_columns(records, variant).items():
        if type_ != variant:
            converted = iter((yield convert(gather(places), type_)))
            for group, index in places:
                for record, field in zip(group, converted, strict=False):
                    record[index] = field


def copies(records: Column) -> Column:
    return list(map(list, records))
