"""The value printer: literals, whole or abbreviated, and JSON.

It keeps its own stack, because a record may nest a million deep.
"""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, pairwise, repeat
from typing import Any, NamedTuple

from lspdsl.core.numbers import decimal, format_integers, parse_ratio
from lspdsl.core.symbols import FALSE, NOTHING, TRUE, SymbolSet, quote, show_symbol
from lspdsl.core.types import (
    INFINITIES,
    INT,
    MINUS,
    NONE,
    RATIO,
    SCALED,
    ListType,
    NatType,
    Type,
    Variant,
    is_extended,
    is_optional,
    is_text,
    is_transparent,
    is_tuple,
    parts,
)

_MORE = "\N{HORIZONTAL ELLIPSIS}"
# An abbreviated number or text shows this many symbols, however little room is left.
_FEWEST_SYMBOLS = 10


class _Entry(NamedTuple):
    """Stands in for the type of a dict's entry, which does not print as a tuple."""

    key: Type
    value: Type


class _Group(NamedTuple):
    opening: str
    children: Iterable[tuple[Any, Type | _Entry]]
    closing: str
    separator: str = ", "
    is_unordered: bool = False


class Printer:
    """`room` abbreviates: about that many symbols are shown, and no others are visited.

    `canonical` sorts dicts and sets. `items_of` iterates over a list or a record.
    """

    def __init__(
        self,
        *,
        room: int = sys.maxsize // 2,
        canonical: bool = False,
        items_of: Callable[[Any], Iterator[Any]] = iter,
    ) -> None:
        self._room, self._is_canonical, self._items_of = room, canonical, items_of

    def show(self, value: Any, type_: Type) -> str:
        layout = self._layout(value, type_)
        if isinstance(layout, str):
            return layout
        pieces = [layout.opening]
        # Each open group, its remaining children, and the piece at which each earlier one starts.
        stack: list[tuple[_Group, Iterator[Any], list[int]]] = [(layout, iter(layout.children), [])]
        while stack:
            group, children, starts = stack[-1]
            child = next(children, None)
            if child and starts:
                pieces.append(group.separator)
            if child and self._room > 0:
                starts.append(len(pieces))
                layout = self._layout(*child)
                if isinstance(layout, str):
                    pieces.append(layout)
                else:
                    pieces.append(layout.opening)
                    stack.append((layout, iter(layout.children), []))
                continue
            if child:
                pieces.append(_MORE)
            elif starts and group.is_unordered and self._is_canonical:
                bounds = pairwise([*starts, len(pieces) + 1])
                texts = sorted("".join(pieces[start : end - 1]) for start, end in bounds)
                pieces[starts[0] :] = [group.separator.join(texts)]
            pieces.append(group.closing)
            stack.pop()
        return "".join(pieces)

    def _layout(self, value: Any, type_: Type | _Entry) -> str | _Group:
        self._room -= 1
        if type(value) not in (list, tuple):
            return show_symbol(value)
        items = self._items_of(value)
        if isinstance(type_, NatType):
            return self._natural(value)
        if isinstance(type_, Variant):
            return self._record(items, type_)
        if isinstance(type_, _Entry):
            return _Group("", zip(islice(items, 1, None), type_, strict=True), "", ": ")
        if is_text(type_):
            characters, is_cut = self._symbols(value)
            return quote("".join(characters), '"') + (_MORE if is_cut else "")
        kind = type_.kind if isinstance(type_, ListType) else ""
        element = type_.element if isinstance(type_, ListType) else NOTHING
        if kind == "Dict":
            entry = _Entry(*parts(element)) if value else element
            return _Group("{", zip(items, repeat(entry)), "}", is_unordered=True)
        children = zip(items, repeat(element))
        if kind == "Set":
            return _Group("{", children, "}", is_unordered=True) if value else "set()"
        if kind == "Tuple":
            return _tuple(children)
        if isinstance(element, SymbolSet) and element != NOTHING:
            symbols, is_cut = self._symbols(value, fewest=0)
            return f"[{', '.join([*map(show_symbol, symbols), *([_MORE] if is_cut else [])])}]"
        return _Group("[", children, "]")

    def _record(self, items: Iterator[Any], variant: Variant) -> str | _Group:
        member = next(items)
        if variant == INT:
            return ("-" if member == MINUS else "") + self._natural(next(items))
        if variant == RATIO:
            return self._ratio(member, *items)
        if is_extended(variant) and member in INFINITIES:
            return str(INFINITIES[member])
        types = variant.fields(member)
        fields = zip(items, types, strict=True)
        if is_tuple(variant):
            return _tuple(fields)
        if not types:
            return str(member.name)
        return (
            _Group("", fields, "")
            if is_transparent(variant)
            else _Group(f"{member.name}(", fields, ")")
        )

    def _ratio(self, member: Any, above: Any, below: Any) -> str:
        """In lowest terms. A decimal that is abbreviated shows its power of ten instead."""
        numerator = str(self._record(self._items_of(above), INT))
        if member != SCALED:
            return f"{numerator}/{self._natural(below)}".removesuffix("/1")
        places = decimal(list(self._items_of(below)))
        if places == "0":
            return numerator
        zeros = max(int(places) - len(numerator), 0)
        if _MORE in numerator or zeros > max(self._room, _FEWEST_SYMBOLS):
            return f"{numerator}e-{places}"
        self._room -= zeros
        ratio = parse_ratio(numerator) / 10 ** int(places)
        return "/".join(format_integers([ratio.numerator, ratio.denominator]))

    def _natural(self, value: Any) -> str:
        if isinstance(value, str):  # Packed, as a key of a dict that Python has given.
            return value
        digits, is_cut = self._symbols(value)
        # A number's first cells are its last digits.
        return _MORE + decimal(digits).zfill(len(digits)) if is_cut else decimal(digits)

    def _symbols(self, value: Any, fewest: int = _FEWEST_SYMBOLS) -> tuple[list[Any], bool]:
        """As many as there is room for, and whether there are more."""
        room = max(self._room, fewest)
        symbols = list(islice(self._items_of(value), room + 1))
        self._room -= len(symbols)
        return (symbols[:room], True) if len(symbols) > room else (symbols, False)


def _tuple(children: Iterator[tuple[Any, Type]]) -> _Group:
    start = list(islice(children, 2))
    return _Group("(", chain(start, children), ",)" if len(start) == 1 else ")")


class JsonPrinter(Printer):
    def _layout(self, value: Any, type_: Type | _Entry) -> str | _Group:
        if isinstance(type_, _Entry):
            key = _json_key(value[1], type_.key)
            return _Group(f"{key}: ", [(value[2], type_.value)], "")
        if isinstance(value, str) or (isinstance(value, list) and is_text(type_)):
            return json.dumps("".join(value))
        if value == [NONE] and is_optional(type_):
            return "null"
        if isinstance(type_, ListType) and type_.kind != "Dict":
            return _Group("[", zip(value, repeat(type_.element)), "]")
        layout = super()._layout(value, type_)
        if isinstance(layout, str):
            is_json = value in (TRUE, FALSE) or layout.lstrip("-").isdigit()
            return layout if is_json else json.dumps(layout)
        if is_tuple(type_):
            return _Group("[", layout.children, "]")
        if isinstance(type_, Variant) and not is_transparent(type_):
            return _Group(f"{{{json.dumps(value[0].name)}: [", layout.children, "]}")
        return layout


def _json_key(key: Any, type_: Type) -> str:
    """JSON's keys are strings: a text stands for itself, and any other key for its literal."""
    is_textual = is_text(type_) or (isinstance(type_, SymbolSet) and type_.is_textual)
    return json.dumps("".join(key) if is_textual else Printer().show(key, type_))
