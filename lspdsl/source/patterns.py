"""Matches a value against a pattern. A list pattern takes a text or a `Nat` apart too."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from lspdsl.core.symbols import TRUE, Member
from lspdsl.core.types import MINUS, OVER, PLUS, SCALED
from lspdsl.language.syntax import ast
from lspdsl.source.values import Record, Symbols, are_equal, digits_of, snapshot

# How the library's members of `Int` and `Ratio` make a number.
NUMBER_MAKERS: dict[Member, Callable[..., Any]] = {
    PLUS: lambda size: size,
    MINUS: lambda size: -size,
    OVER: Fraction,
    SCALED: lambda digits, places: Fraction(digits, 10**places),
}


class Match(dict[str, Any]):
    """The captures. It is true even if there are none."""

    def __init__(self, meaning: Callable[[str], Any], member: Callable[[str], Member]) -> None:
        self._meaning, self._member = meaning, member

    def __bool__(self) -> bool:
        return True

    def fits(self, pattern: ast.Node, value: Any) -> bool:
        match pattern:
            case ast.Name() if ast.captures(pattern):
                self[pattern.text] = value
                return True
            case ast.List() | ast.Tuple():
                return self._fits_list(pattern.items, value)
            case ast.Call():
                fields = _fields(value, self._member(pattern.name.text))
                return fields is not None and all(map(self.fits, pattern.arguments, fields))
            case ast.Union():
                return any(self.fits(each, value) for each in pattern.alternatives)
            case ast.Range():
                return value in Symbols(((self._fixed(pattern.first), self._fixed(pattern.last)),))
        fixed = self._fixed(pattern)
        if isinstance(fixed, Symbols):
            return value in fixed
        return (type(value) is bool) == (type(fixed) is bool) and are_equal(value, fixed)

    def _fixed(self, node: ast.Node) -> Any:
        if isinstance(node, ast.Literal):
            return node.symbol == TRUE if isinstance(node.symbol, Member) else node.symbol
        if isinstance(node, ast.Name):
            return self._meaning(node.text)
        return node.text if isinstance(node, ast.Text) else None

    def _fits_list(self, patterns: Sequence[ast.Node], value: Any) -> bool:
        items = digits_of(value) if type(value) is int else value
        if not isinstance(items, Sequence):
            return False
        if not patterns or not isinstance(star := patterns[-1], ast.Starred):
            return len(items) == len(patterns) and all(map(self.fits, patterns, items))
        count = len(patterns) - 1
        if len(items) < count or not all(map(self.fits, patterns[:count], items)):
            return False
        if type(value) is int:
            return self.fits(star.value, value // 10**count)
        return self.fits(star.value, items[count:] if type(items) is str else list(items[count:]))


def _fields(value: Any, member: Member) -> Sequence[Any] | None:
    if member == OVER and value is not None:
        return value.numerator, value.denominator
    if member in (PLUS, MINUS) and value is not None:
        return [abs(value)] if (value < 0) == (member == MINUS) else None
    is_member = isinstance(value, Record) and value.member == member
    return snapshot(value.fields) if is_member else None
