"""The operators that are not CPython's unchanged: they keep numbers exact, and values small."""

import operator
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from lspdsl.source.floats import with_floats
from lspdsl.source.run import MOST_BITS, PastLimit, Run
from lspdsl.source.values import (
    Instance,
    Irrational,
    Record,
    Symbols,
    are_equal,
    digits_of,
    is_characters,
    is_object,
)

_SEQUENCES = list, str, tuple, deque


class Operators:
    def __init__(self, run: Run) -> None:
        self._run = run

    def by_symbol(self) -> dict[str, Callable[..., Any]]:
        # With the name that `operator` has for each.
        exact: dict[str, tuple[Callable[[Any, Any], Any], str]] = {
            "+": (self.add, "add"),
            "-": (self.subtract, "sub"),
            "*": (self.multiply, "mul"),
            "/": (self.divide, "truediv"),
            "//": (self.floor_divide, "floordiv"),
            "%": (self.remainder, "mod"),
            "**": (self.power, "pow"),
            "<<": (self.shift_left, "lshift"),
            "==": (self.equals, "eq"),
            "!=": (lambda a, b: not self.equals(a, b), "ne"),
            "+=": (self.add_in_place, "iadd"),
            "-=": (self.subtract_in_place, "isub"),
            "*=": (self.multiply_in_place, "imul"),
            "/=": (self.divide, "itruediv"),
            "//=": (self.floor_divide, "ifloordiv"),
            "%=": (self.remainder, "imod"),
            "**=": (self.power, "ipow"),
            "<<=": (self.shift_left, "ilshift"),
        }
        return {symbol: _unless_on_objects(*each) for symbol, each in exact.items()} | {
            "@": operator.matmul,
            "@=": operator.imatmul,
            ">>": operator.rshift,
            "&": lambda a, b: self._run.made(a & b),
            "|": lambda a, b: self._run.made(a | b),
            "^": lambda a, b: self._run.made(a ^ b),
            "in": self.is_in,
            "compared": self.compared,
            ">>=": operator.irshift,
            "&=": operator.iand,
            "|=": operator.ior,
            "^=": operator.ixor,
        }

    def add(self, a: Any, b: Any) -> Any:
        if type(a) is not type(b) and str in (type(a), type(b)):
            a, b = _as_text(a), _as_text(b)
        return self._run.made(a + b)

    def add_in_place(self, a: Any, b: Any) -> Any:
        if isinstance(a, list | deque | Counter):
            more: Any = self._run.metered(b) if isinstance(b, Iterator) else self._run.made(b)
            a += more
            return a
        return self.add(a, b)

    def subtract(self, a: Any, b: Any) -> Any:
        difference = self._run.made(a - b)
        # Whether this has to be a `Nat` depends on inferred types, which are not known here.
        if self._run.has_naturals and type(difference) is int and difference < 0 <= a:
            self._run.may_fail = True
        return difference

    def subtract_in_place(self, a: Any, b: Any) -> Any:
        if isinstance(a, set | Counter):
            a -= b
            return a
        return self.subtract(a, b)

    def multiply(self, a: Any, b: Any, apply: Callable[[Any, Any], Any] = operator.mul) -> Any:
        for items, times in (a, b), (b, a):
            if isinstance(items, _SEQUENCES) and isinstance(times, int):
                self._run.reserve(self._run.weight(items) * times)
        return self._run.made(apply(a, b))

    def multiply_in_place(self, a: Any, b: Any) -> Any:
        return self.multiply(a, b, operator.imul)

    def divide(self, a: Any, b: Any) -> Any:
        _check_divisor(operator.truediv, a, b)
        if isinstance(a, int | Fraction) and isinstance(b, int | Fraction):
            a = Fraction(a)
        return self._run.made(a / b)

    def floor_divide(self, a: Any, b: Any) -> Any:
        _check_divisor(operator.floordiv, a, b)
        quotient = self._run.made(a // b)
        # A `Fraction` stands for a float, whose quotient is a float too.
        is_ratio = type(quotient) is int and Fraction in (type(a), type(b))
        return Fraction(quotient) if is_ratio else quotient

    def remainder(self, a: Any, b: Any) -> Any:
        if isinstance(a, str):
            widths = [
                int(n) for each in re.findall(r"%[^a-z%]*", a) for n in re.findall(r"\d+", each)
            ]
            if "*" in a and isinstance(b, tuple):
                widths += (abs(each) for each in b if type(each) is int)
            self._run.reserve(sum(widths) + self._run.weight(b))
            # `%f` takes any number, so it is only `%s` and `%r` that may fail.
            may_fail, b = self._run.may_fail, with_floats(self._run, b)
            self._run.may_fail = (
                self._run.may_fail if re.search(r"%[^a-z%]*[ars(]", a) else may_fail
            )
        else:
            _check_divisor(operator.mod, a, b)
        return self._run.made(a % b)

    def power(self, base: Any, exponent: Any) -> Any:
        if exponent == Fraction(1, 2):
            return Irrational.root(base)
        if isinstance(base, int | Fraction):
            bits = max(abs(base.numerator), base.denominator).bit_length() - 1
            if bits * abs(exponent) > MOST_BITS:
                raise PastLimit("cells")
        if base == 0 and exponent < 0:
            return 0**-1
        if isinstance(base, int) and exponent < 0:
            self._run.may_fail, base = True, Fraction(base)
        return self._run.made(base**exponent)

    def shift_left(self, number: Any, places: Any) -> Any:
        if number and places > MOST_BITS:
            raise PastLimit("cells")
        return self._run.made(number << places)

    def compared(self, value: Any) -> Any:
        """Pays beforehand: CPython cannot be stopped while it compares nested lists."""
        if isinstance(value, list | tuple | dict | deque):
            self._run.weight(value)
        return value

    def equals(self, a: Any, b: Any) -> bool:
        if type(a) is type(b) and type(a) in (int, str):
            return bool(a == b)
        return are_equal(self.compared(a), b, self._run.has_naturals)

    def is_in(self, item: Any, items: Any) -> bool:
        if isinstance(items, str):
            return _as_text(item) in self._run.made(items)
        if isinstance(items, Record):
            return bool(item == items)
        items = self.iterable(items)
        if type(items) in (list, tuple, deque):
            self._run.made(items)
            if not isinstance(item, int | Fraction | Instance):
                return any(are_equal(self.compared(item), each) for each in items)
        return item in items

    def iterable(self, items: Any) -> Any:
        """A `Nat` is the list of its digits."""
        return digits_of(items) if type(items) is int and self._run.has_naturals else items

    def alternatives(self, *parts: Any) -> Any:
        """`a | b` after `in`: Python's union, or a set of symbols."""
        if isinstance(first := parts[0], set | dict):
            for part in parts[1:]:
                first = first | part
            return first
        return Symbols.union(parts)


def _check_divisor(divide: Callable[[Any, Any], Any], a: Any, b: Any) -> None:
    """Raises with the message that CPython has for floats, which names no `Fraction`."""
    if isinstance(a, int | Fraction) and isinstance(b, int | Fraction) and not b:
        divide(0.0 if Fraction in (type(a), type(b)) else 0, 0)


def _as_text(value: Any) -> Any:
    return "".join(value) if is_characters(value) else value


def _unless_on_objects(exact: Callable[[Any, Any], Any], name: str) -> Callable[[Any, Any], Any]:
    """The special methods of the source's classes get their operands untouched."""
    plain = getattr(operator, name)

    def applied(a: Any, b: Any) -> Any:
        return plain(a, b) if is_object(a) or is_object(b) else exact(a, b)

    return applied
