"""Matches a value against a pattern. In a spec, a list pattern fits a text or a `Nat` too."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import repeat
from operator import call
from typing import Any

from lspdsl.core.symbols import TRUE, Member
from lspdsl.core.types import MINUS, OVER, PLUS, SCALED
from lspdsl.language.syntax import ast
from lspdsl.source.built_ins import BuiltIn, classes_of
from lspdsl.source.values import Record, Symbols, are_equal, digits_of, is_own, snapshot

# How the library's members of `Int` and `Ratio` make a number.
NUMBER_MAKERS: dict[Member, Callable[..., Any]] = {
    PLUS: lambda size: size,
    MINUS: lambda size: -size,
    OVER: Fraction,
    SCALED: lambda digits, places: Fraction(digits, 10**places),
}
_INDEXED = list, str, tuple
# The cases of a `match` take the same few numbers apart, and none changes the digits.
_digits_of = lru_cache(8)(digits_of)


class Match(dict[str, Any]):
    """The captures. It is true even if there are none."""

    __slots__ = ("meanings",)
    # Evaluates the pattern's names.
    meanings: Mapping[str, Callable[[], Any]]

    def __bool__(self) -> bool:
        return True


# Whether a value fits a pattern. It adds what it captures.
_Test = Callable[[Any, Match], bool]


class Matcher:
    """Turns each pattern into a function, once."""

    def __init__(
        self, member: Callable[[str], Member | None], attribute: Callable[[Any, str], Any]
    ) -> None:
        """`member` finds those of an `enum`."""
        self._member, self._attribute = member, attribute
        self._test = cache(self._new_test)

    def match(
        self, pattern: ast.Node, value: Any, meanings: Mapping[str, Callable[[], Any]]
    ) -> Match | None:
        found = Match()
        found.meanings = meanings
        return found if self._test(pattern)(value, found) else None

    def _new_test(self, pattern: ast.Node) -> _Test:
        match pattern:
            case ast.Name() if ast.captures(pattern):
                return partial(_capture, pattern.text)
            case ast.List() | ast.Tuple():
                return self._list_test(pattern.items, pattern.span.source.is_python)
            case ast.Dict():
                return partial(self._fits_dict, pattern.items)
            case ast.As():
                name, test = pattern.name.text, self._test(pattern.pattern)
                return lambda value, found: _capture(name, value, found) and test(value, found)
            case ast.Call() if member := self._member(pattern.name.text):
                return partial(_fits_record, member, list(map(self._test, pattern.arguments)))
            case ast.Call():
                return partial(self._fits_class, pattern)
            case ast.Union():
                tests = list(map(self._test, pattern.alternatives))
                return lambda value, found: any(test(value, found) for test in tests)
            case ast.Range():
                return partial(_is_in_range, pattern)
        return partial(_equals, pattern, pattern.span.source.is_python)

    def _list_test(self, patterns: Sequence[ast.Node], is_python: bool) -> _Test:
        stars = [(n, each) for n, each in enumerate(patterns) if isinstance(each, ast.Starred)]
        start, star = (
            (stars[0][0], self._test(stars[0][1].value)) if stars else (len(patterns), None)
        )
        before = list(map(self._test, patterns[:start]))
        after = list(map(self._test, patterns[start + 1 :]))

        def fits(value: Any, found: Match) -> bool:
            if is_python and isinstance(value, int | str):
                return False
            items: Any = _digits_of(value) if type(value) is int else value
            if is_own(items) or not isinstance(items, _INDEXED):
                if not isinstance(items, Sequence):
                    return False
                items = list(items) if star or is_own(items) else items
            end = len(items) - len(after)
            if (end < start if star else end != start) or not _all_fit(before, items, found):
                return False
            if not star:
                return True
            if type(value) is int:
                rest = value % 10**end // 10**start
            else:
                rest = list(items[start:end]) if isinstance(items, tuple) else items[start:end]
            return star(rest, found) and (not after or _all_fit(after, items[end:], found))

        return fits

    def _fits_dict(self, entries: Sequence[ast.Node], value: Any, found: Match) -> bool:
        if not isinstance(value, Mapping):
            return False
        rest = dict(value)
        for entry in entries:
            if isinstance(entry, ast.DoubleStarred):
                return self._test(entry.value)(rest, found)
            key, pattern = ast.items_of(entry)
            fixed = _fixed(key, found)
            if fixed not in rest or not self._test(pattern)(value.get(fixed), found):
                return False
            del rest[fixed]
        return True

    def _fits_class(self, node: ast.Call, value: Any, found: Match) -> bool:
        class_ = _fixed(node.name, found)
        if not isinstance(value, classes_of(class_)):
            return False
        for position, pattern in enumerate(node.arguments):
            if isinstance(pattern, ast.Keyword):
                name, pattern = pattern.name, pattern.value
            elif isinstance(class_, BuiltIn):
                return self._test(pattern)(value, found)
            elif position < len(names := getattr(class_, "__match_args__", ())):
                name = names[position]
            else:
                raise TypeError(f"{class_.__name__}() accepts fewer positional sub-patterns")
            try:
                part = self._attribute(value, name)
            except AttributeError:
                return False
            if not self._test(pattern)(part, found):
                return False
        return True


def _capture(name: str, value: Any, found: Match) -> bool:
    found[name] = value
    return True


def _all_fit(tests: Sequence[_Test], values: Iterable[Any], found: Match) -> bool:
    return all(map(call, tests, values, repeat(found)))


def _fits_record(member: Member, tests: Sequence[_Test], value: Any, found: Match) -> bool:
    fields = _fields(value, member)
    return fields is not None and _all_fit(tests, fields, found)


def _is_in_range(pattern: ast.Range, value: Any, found: Match) -> bool:
    return value in Symbols(((_fixed(pattern.first, found), _fixed(pattern.last, found)),))


def _equals(pattern: ast.Node, is_python: bool, value: Any, found: Match) -> bool:
    fixed = _fixed(pattern, found)
    if type(value) is type(fixed) is int:
        return value == fixed
    if isinstance(fixed, Symbols):
        return value in fixed
    if is_python:
        is_singleton = fixed is None or type(fixed) is bool
        return value is fixed if is_singleton else bool(value == fixed)
    return (type(value) is bool) == (type(fixed) is bool) and are_equal(value, fixed)


def _fixed(node: ast.Node, found: Match) -> Any:
    if isinstance(node, ast.Literal):
        return node.symbol == TRUE if isinstance(node.symbol, Member) else node.symbol
    if isinstance(node, ast.Name):
        return found.meanings[node.text]()
    if isinstance(node, ast.Decimal):
        return node.value
    return node.text if isinstance(node, ast.Text) else None


def _fields(value: Any, member: Member) -> Sequence[Any] | None:
    if member == OVER and value is not None:
        return value.numerator, value.denominator
    if member in (PLUS, MINUS) and value is not None:
        return [abs(value)] if (value < 0) == (member == MINUS) else None
    is_member = isinstance(value, Record) and value.member == member
    return snapshot(value.fields) if is_member else None
