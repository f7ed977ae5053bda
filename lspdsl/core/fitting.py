"""Checks given values against a type, and encodes them."""

from fractions import Fraction
from functools import partial
from typing import cast

from lspdsl.core.arguments import (
    MisfitError,
    as_records,
    bare_name,
    elements_of,
    enum_name,
    is_string,
    is_text_class,
    member_named,
    normalised,
    numeral_of,
)
from lspdsl.core.columns import (
    Column,
    Converted,
    convert_fields,
    copies,
    flatten,
    open_records,
    unflatten,
)
from lspdsl.core.literals import Character, Numeral, Quoted
from lspdsl.core.numbers import (
    format_integers,
    integer_values,
    natural_values,
    parse_ratio,
    ratio_values,
)
from lspdsl.core.symbols import FALSE, TRUE, Symbol, SymbolSet, truth
from lspdsl.core.types import INT, NAT, RATIO, ListType, NatType, Type, Variant, is_text, parts
from lspdsl.core.values import Recursion, Value, show
from lspdsl.errors import CallError, shorten

_LONGEST_SYMBOL = 20
_INTEGERS, _PLAIN_SEQUENCES = {int}, {list, tuple}
_PYTHON_TRUTHS = {"True": TRUE, "False": FALSE}


def fit(column: Column, type_: Type, packs: bool = False) -> Converted:
    """Raises `MisfitError`. `packs` is as `Call.is_packed`."""
    if not column:
        return []
    column, classes = normalised(column)
    if isinstance(type_, SymbolSet):
        return _symbols(column, classes, type_)
    if isinstance(type_, ListType):
        return _lists(column, classes, type_, packs)
    if isinstance(type_, NatType):
        numerals = _whole_numerals(column, classes, NAT)
        return numerals if packs else natural_values(numerals)
    if type_ == INT:
        return integer_values(_whole_numerals(column, classes, INT), packs)
    if type_ == RATIO:
        return ratio_values(list(map(_ratio, column)), type_)
    return _records(column, cast(Variant, type_), packs)


def _records(column: Column, type_: Variant, packs: bool) -> Recursion[Column]:
    records = open_records(column, type_, lambda level: as_records(normalised(level)[0], type_))
    yield from convert_fields(partial(fit, packs=packs), records, type_)
    return records[: len(column)]


def _lists(column: Column, classes: set[type], type_: ListType, packs: bool) -> Converted:
    element, is_keyed = type_.element, type_.kind in ("Dict", "Set")
    if is_keyed or not classes <= _PLAIN_SEQUENCES:
        if texts := set(filter(is_text_class, classes)):
            if is_keyed or not isinstance(element, SymbolSet) or not element.characters:
                raise MisfitError(next(given for given in column if type(given) in texts), type_)
            if texts == classes:
                for character in sorted(set("".join(column))):
                    _symbol(Character(character), element)
                is_packed = packs and is_text(type_)
                return list(map(str.__str__, column)) if is_packed else copies(column)
        column = [elements_of(given, type_) for given in column]
    if is_keyed or not isinstance(element, SymbolSet):
        return _nested_lists(column, type_, packs)
    symbols, classes = normalised(flatten(column))
    lists = unflatten(_symbols(symbols, classes, element), column)
    return list(map("".join, lists)) if element.characters and packs and is_text(type_) else lists


def _nested_lists(column: Column, type_: ListType, packs: bool) -> Recursion[Column]:
    lists = unflatten((yield fit(flatten(column), type_.element, packs)), column)
    is_keyed = type_.kind in ("Dict", "Set")
    return [_without_duplicates(each, type_) for each in lists] if is_keyed else lists


def _without_duplicates(items: Column, type_: ListType) -> list[Value]:
    """As in Python, a key keeps its first place and its last value."""
    keys, key_type = items, type_.element
    if type_.kind == "Dict" and items:
        keys, key_type = [entry[1] for entry in items], parts(key_type)[0]
    if keys and isinstance(keys[0], list):
        keys = [show(key, key_type, canonical=True) for key in keys]
    return list(dict(zip(keys, items, strict=True)).values())


def _symbols(column: Column, classes: set[type], type_: SymbolSet) -> Column:
    if classes == _INTEGERS:
        numbers = sorted({*column})
        for first, last in type_.numbers:
            if first <= numbers[0] and numbers[-1] <= last:
                return column
    # Each distinct value is checked once. Across classes equal values differ, as `True` and 1 do.
    if len(classes) > 1 or not classes <= {int, bool, str, Numeral, Character}:
        return [_symbol(given, type_) for given in column]
    symbols = {given: _symbol(given, type_) for given in dict.fromkeys(column)}
    return list(map(symbols.__getitem__, column))


def _symbol(given: object, type_: SymbolSet) -> Symbol:
    symbol: Symbol | None = None
    if type(given) is int:
        symbol = given
    elif isinstance(given, bool):
        symbol = truth(given)
    elif type_.members and (name := enum_name(given)):
        symbol = member_named(name, type_.members)
    elif numeral := numeral_of(given):
        is_small = numeral.lstrip("-").isdigit() and len(numeral) <= _LONGEST_SYMBOL
        symbol = int(numeral) if is_small else None
    elif name := bare_name(given):
        symbol = member_named(name, type_.members) or _PYTHON_TRUTHS.get(name)
    elif is_string(given) or isinstance(given, Character | Quoted):
        text = str(given)
        member = member_named(text, type_.members) if is_string(given) else None
        symbol = member or (text if len(text) == 1 else None)
    if symbol is None or symbol not in type_:
        raise MisfitError(given, type_)
    return symbol


def _whole_numerals(column: Column, classes: set[type], type_: Type) -> list[str]:
    if classes == _INTEGERS and (type_ is INT or min(column) >= 0):
        return format_integers(column)
    numerals = list(map(numeral_of, column))
    unsigned = numerals if type_ is NAT else [numeral.removeprefix("-") for numeral in numerals]
    if not all(map(str.isdigit, unsigned)):
        wrong = next(i for i, numeral in enumerate(unsigned) if not numeral.isdigit())
        is_decimal = "." in numerals[wrong] or "e" in numerals[wrong]
        is_whole = is_decimal and float(numerals[wrong]).is_integer()
        hint = "a decimal is a Ratio, even if it is whole" if is_whole else ""
        raise MisfitError(column[wrong], type_, hint)
    return numerals


def _ratio(given: object) -> Fraction | int:
    if type(given) in (int, Fraction):
        return cast(Fraction, given)
    if not (numeral := numeral_of(given)):
        raise MisfitError(given, RATIO)
    try:
        return parse_ratio(numeral)
    except ZeroDivisionError:
        raise MisfitError(given, RATIO) from None
    except OverflowError as error:
        raise CallError(f"{shorten(numeral)}: {error}") from None
