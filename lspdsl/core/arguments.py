"""What a caller may give as a value: Python's own objects, NumPy's, and parsed literals."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import fields as dataclass_fields
from dataclasses import is_dataclass
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from itertools import starmap
from numbers import Integral
from typing import Any, cast

import numpy as np

from lspdsl.core.columns import Column
from lspdsl.core.literals import (
    Character,
    DictLiteral,
    Keyword,
    Numeral,
    Quoted,
    Record,
    SetLiteral,
)
from lspdsl.core.numbers import format_integer
from lspdsl.core.symbols import Member, SymbolSet, quote, truth
from lspdsl.core.types import (
    ABOVE,
    BELOW,
    FINITE,
    NONE,
    RATIO,
    SOME,
    ListType,
    Type,
    Variant,
    is_extended,
    is_optional,
    is_tuple,
    is_union,
    member_for,
)
from lspdsl.errors import CallError, plural, shorten

_INFINITIES = {"inf": [ABOVE], "-inf": [BELOW]}
_COMMON = {int, str, list, Numeral}
_LITERALS = (Record, Keyword, DictLiteral, SetLiteral)
_CONVERTED = (np.ndarray, np.generic, float, Decimal, range)


class MisfitError(Exception):
    """A value does not belong to the type that it is given for."""

    def __init__(self, given: object, type_: Type, hint: str = "") -> None:
        wanted = str(type_)
        if isinstance(type_, SymbolSet) and type_.name:
            wanted += f" ({type_.spelled()})"
        if type_ == RATIO and bare_name(given) in _INFINITIES:
            hint = "a `float` takes it if its file names infinity, as an example with `inf` does"
        super().__init__(f"{describe(given)} is not in {wanted}" + (hint and f": {hint}"))


def normalised(column: Column) -> tuple[Column, set[type]]:
    """The column with arrays as lists and floats as numerals, and the classes that it has."""
    classes: set[type] = {*map(type, column)}
    if not classes <= _COMMON and any(issubclass(each, _CONVERTED) for each in classes):
        column = list(map(_normalised, column))
        classes = {*map(type, column)}
    return column, classes


def _normalised(given: Any) -> object:
    if isinstance(given, np.ndarray):
        if given.ndim:
            # `tolist` would widen a float32's 0.1 to 0.10000000149.
            return list(given) if given.dtype.kind == "f" else given.tolist()
        given = given[()]
    if isinstance(given, float | np.floating | Decimal):
        text = str(given).lower()
        if "inf" in text:
            return Record(text.removesuffix("inity"))
        if not text[-1].isdigit() or "nan" in text:
            raise CallError(f"{text} is no number that a spec can take: numbers are exact")
        return Numeral(f"{text}.0" if text.lstrip("-").isdigit() else text)
    if isinstance(given, np.generic) and given.dtype.kind in "biuU":
        return given.item()
    return list(given) if isinstance(given, range) else given


def is_string(given: object) -> bool:
    """From Python, it may be a text, a character or a member's name."""
    return isinstance(given, str) and not isinstance(given, Character | Numeral | Quoted)


def is_text_class(class_: type) -> bool:
    return issubclass(class_, str) and class_ is not Numeral


def is_none(given: object) -> bool:
    """In a call's text `None` is a bare name, which an enum of the user's may have too."""
    return given is None or (isinstance(given, Record) and bare_name(given) == "None")


def bare_name(given: object) -> str:
    return given.member if isinstance(given, Record) and not given.fields else ""


def numeral_of(given: object) -> str:
    """The text of a number, or nothing."""
    if isinstance(given, Numeral):
        return given
    if isinstance(given, Fraction):
        denominator = format_integer(given.denominator)
        return f"{format_integer(given.numerator)}/{denominator}".removesuffix("/1")
    if isinstance(given, Integral) and not isinstance(given, bool):
        return format_integer(int(given))
    return ""


def member_named(written: str, members: Sequence[Member]) -> Member | None:
    """The member that is written as `Less`, `Order.Less` or `compare.Less`."""
    *qualifiers, name = written.split(".")
    found = [
        member
        for member in members
        if member.name == name and {*qualifiers} <= {*member.enum.replace("/", ".").split(".")}
    ]
    if len(found) > 1:
        options = " or ".join(f"{member.enum.rpartition('/')[2]}.{name}" for member in found)
        raise CallError(f"`{written}` is ambiguous: write {options}")
    return found[0] if found else None


def enum_name(given: object) -> str:
    """Of a member of one of Python's enums."""
    return f"{type(given).__name__}.{given.name}" if isinstance(given, Enum) else ""


def _attributes(given: Any) -> dict[str, object] | None:
    """Of an instance of a dataclass or a named tuple."""
    if is_dataclass(type(given)) and not isinstance(given, _LITERALS):
        return {each.name: getattr(given, each.name) for each in dataclass_fields(given)}
    return given._asdict() if isinstance(given, tuple) and hasattr(given, "_asdict") else None


def split_keywords(given: Sequence[object]) -> tuple[Sequence[object], dict[str, object]]:
    """The positional values, and the named ones."""
    named = {each.name: each.value for each in given if isinstance(each, Keyword)}
    count = len(given) - len(named)
    if any(isinstance(each, Keyword) for each in given[:count]):
        raise CallError("values with a name come last, and each name only once")
    return given[:count], named


def _in_order(record: Record, variant: Variant) -> tuple[object, ...]:
    fields, named = split_keywords(record.fields)
    rest = variant.names[len(fields) :]
    if len(record.fields) != len(variant.names) or named.keys() != {*rest}:
        listed = ", ".join(variant.names) or "given without names"
        raise MisfitError(record, variant, f"the fields of {variant} are {listed}")
    return (*fields, *(named[name] for name in rest))


def holds_itself(given: object) -> bool:
    """Objects can form a cycle, and records cannot. The search is depth first."""
    is_open: dict[int, bool] = {}
    pending = [(given, False)]
    while pending:
        value, is_done = pending.pop()
        if is_done:
            is_open[id(value)] = False
        elif is_open.get(id(value)):
            return True
        elif id(value) not in is_open:
            inside = _attributes(value) or value
            inside = [*inside, *inside.values()] if isinstance(inside, Mapping) else inside
            if isinstance(inside, list | tuple | Set):
                is_open[id(value)] = True
                pending += [(value, True), *((each, False) for each in inside)]
    return False


def as_records(column: Column, variant: Variant) -> Column:
    """Each value as a new `[member, *fields]`, with the fields still as they were given."""
    if is_optional(variant):
        return [[NONE] if is_none(given) else [SOME, given] for given in column]
    if is_extended(variant):
        return [_INFINITIES.get(bare_name(given), [FINITE, given])[:] for given in column]
    if is_union(variant):
        return [[_tag_of(given, variant), given] for given in column]
    if is_tuple(variant):
        (only,), length = variant.cases, len(variant.arguments)
        for given in column:
            if not isinstance(given, list | tuple) or len(given) != length:
                raise MisfitError(given, variant)
        return [[only, *given] for given in column]
    records: Column = []
    members: dict[tuple[str, int], Member] = {}
    for given in column:
        if not isinstance(given, Record) and (named := _attributes(given)) is not None:
            values = starmap(Keyword, named.items()) if variant.names else named.values()
            given = Record(type(given).__name__, *values)
        if isinstance(given, Record):
            name, fields = given.member, given.fields
            if variant.names or Keyword in map(type, fields):
                fields = _in_order(given, variant)
        else:
            name, fields = enum_name(given) or (given if is_string(given) else ""), ()
        if not (member := members.get((name, len(fields)))):
            member = member_named(name, tuple(variant.cases))
            if not member or len(variant.cases[member]) != len(fields):
                raise MisfitError(given, variant)
            members[name, len(fields)] = member
        records.append([member, *fields])
    return records


def _tag_of(given: object, union: Variant) -> Member:
    kinds = [container_kind(given).lower()]
    if isinstance(given, bool) or bare_name(given).lower() in ("true", "false"):
        kinds = ["bool"]
    elif numeral_of(given) or bare_name(given) in _INFINITIES:
        kinds = ["int", "float"]
    elif isinstance(given, str):
        kinds = ["str"]
    if not (member := member_for(union, *kinds)):
        raise MisfitError(given, union)
    return member


def container_kind(given: object) -> str:
    """The kind of `ListType` that a value is written as, or nothing."""
    if isinstance(given, list | tuple):
        return "List" if isinstance(given, list) else "Tuple"
    if isinstance(given, Mapping | DictLiteral):
        return "Dict"
    return "Set" if isinstance(given, Set | SetLiteral) else ""


def elements_of(given: Any, type_: ListType) -> Sequence[object]:
    """A container's elements. Those of a dict are pairs."""
    kind = container_kind(given)
    if type_.kind == "Dict":
        if kind == "Dict":
            return given.entries if isinstance(given, DictLiteral) else list(given.items())
    elif type_.kind == "Set":
        if kind == "Set":
            return given.elements if isinstance(given, SetLiteral) else list(given)
        if isinstance(given, DictLiteral) and not given.entries:
            return []
    elif kind in ("List", "Tuple"):
        return cast(Sequence[object], given)
    elif is_text_class(type(given)):
        return list(map(Character, given))
    raise MisfitError(given, type_)


def describe(given: object) -> str:
    if isinstance(given, tuple):
        return f"a tuple of {plural(len(given), 'value')}"
    if kind := container_kind(given):
        return f"a {kind.lower()}"
    if isinstance(given, Record):
        return shorten(given.member) + ("(...)" if given.fields else "")
    if isinstance(given, bool):
        return truth(given).name
    if isinstance(given, str) and not isinstance(given, Numeral):
        return quote(shorten(given), "'" if isinstance(given, Character) else '"')
    return shorten(numeral_of(given) or repr(given))
