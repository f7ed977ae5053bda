"""A `Fraction` stands for a float, so it has to print as one."""

from collections import OrderedDict, deque
from collections.abc import ItemsView, KeysView, ValuesView
from copy import copy
from fractions import Fraction
from typing import Any

from lspdsl.source.run import Run, Undecided
from lspdsl.source.values import is_own

# A float keeps any decimal with this many digits.
_DIGITS = 15


def as_float(run: Run, number: Fraction) -> float:
    """The run may fail where that is not the same number."""
    run.may_fail |= Fraction(f"{float(number):.{_DIGITS}g}") != number or 0 < abs(number) < 1e-307
    return float(number)


def with_floats(run: Run, value: Any, outer: tuple[int, ...] = ()) -> Any:
    """A copy to print. An object of the source's prints itself, and so stays as it is."""
    if isinstance(value, Fraction):
        return as_float(run, value)
    made_by_python = isinstance(value, tuple | BaseException) and not any(
        is_own(getattr(type(value), name)) for name in ("__repr__", "__str__")
    )
    if is_own(value) and any(isinstance(each, Fraction) for each in _held_by(value)):
        raise Undecided("the interpreter cannot print the floats in a subclass of a container")
    if id(value) in outer or (is_own(value) and not made_by_python):
        return value

    def each(items: Any) -> list[Any]:
        return [with_floats(run, item, (*outer, id(value))) for item in items]

    match value:
        case tuple():
            return tuple.__new__(type(value), each(value))
        case list() | set() | frozenset():
            return type(value)(each(value))
        case deque():
            return deque(each(value), value.maxlen)
        case BaseException():
            twin = BaseException.__new__(type(value), *each(value.args))
            vars(twin).update(vars(value))
            return twin
        case dict():
            made = copy(value)
            made.clear()
            for key, item in each(value.items()):
                made[key] = item
            return made
        case KeysView():
            return _owner_of(value).fromkeys(each(value)).keys()
        case ValuesView():
            return _owner_of(value)(enumerate(each(value))).values()
        case ItemsView():
            return _owner_of(value)(each(value)).items()
    return value


def _held_by(value: Any) -> list[Any]:
    """Without calling the methods of a subclass."""
    if isinstance(value, dict):
        return [*dict.keys(value), *dict.values(value)]
    return list.copy(value) if isinstance(value, list) else []


def _owner_of(view: object) -> type[dict[Any, Any]]:
    return OrderedDict if type(view).__name__.startswith("odict") else dict
