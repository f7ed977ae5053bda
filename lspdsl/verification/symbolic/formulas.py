"""Symbolic values, hash-consed (Ershov, 1958): two formulas that read alike are one object.

A list is a chain of `cons`, and a record is the list of its member and its fields.
"""

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from lspdsl.core.symbols import FALSE, TRUE, Member
from lspdsl.core.types import INT, LIBRARY_PREFIX, MINUS, PLUS, Type
from lspdsl.core.values import Value

ARITHMETIC = frozenset(["+", "-", "*", "//", "%"])
COMPARISONS = frozenset(["<", "<=", ">", ">=", "==", "!=", "same"])
# The operators that give a `Bool`.
TESTS = COMPARISONS | {"in", "not", "and", "or", "isEmpty"}
# What `order` gives, by the sign of the difference of its operands.
ORDERS = {
    sign: Member(f"{LIBRARY_PREFIX}compare.Order", name)
    for sign, name in [(-1, "Less"), (0, "Equal"), (1, "Greater")]
}
_SELECTORS = ("head", "tail", "isEmpty")
_MOST_BITS = 20_000


class Formula:
    __slots__ = ("__weakref__", "detail", "is_leaf", "leaves", "op", "operands")

    def __init__(self, op: str, operands: tuple["Formula", ...] = (), detail: Any = None) -> None:
        self.op, self.operands = op, operands
        # A constant's symbol, the set of an `in`, a `Table`, or the type of a `widen` or `number`.
        self.detail = detail
        # Nothing computes a leaf: it is an unknown value, or a part of one.
        self.is_leaf: bool = op in ("unknown", "result") or (
            op in _SELECTORS and operands[0].is_leaf
        )
        self.leaves: frozenset[Formula] = (
            frozenset([self]) if self.is_leaf else frozenset().union(*(o.leaves for o in operands))
        )


@dataclass(frozen=True, eq=False)
class Table:
    rows: Mapping[tuple[Any, ...], Hashable]


_interned: WeakValueDictionary[Hashable, Formula] = WeakValueDictionary()


def _formula(op: str, operands: tuple[Formula, ...], detail: Hashable = None) -> Formula:
    key = op, operands, detail
    if (found := _interned.get(key)) is None:
        found = _interned[key] = Formula(op, operands, detail)
    return found


def unknown() -> Formula:
    return Formula("unknown")


def constant(symbol: Hashable) -> Formula:
    return _formula("constant", (), symbol)


NIL = constant(())


def apply(op: str, *operands: Formula, detail: Hashable = None) -> Formula:
    """The formula for an operator, simplified where that needs no facts."""
    match op, operands:
        case "head", (Formula(op="cons") as cons,):
            return cons.operands[0]
        case "tail", (Formula(op="cons") as cons,):
            return cons.operands[1]
        case "isEmpty", (Formula(op="cons"),):
            return constant(FALSE)
        case "not", (Formula(op="not") as negation,):
            return negation.operands[0]
        case (("and" | "or"), (only,)):
            return only
        case "select", (condition, then, otherwise):
            if condition.op == "constant" or then is otherwise:
                return then if condition.detail == TRUE else otherwise
    made = _formula(op, operands, detail)
    if op not in ("cons", "widen", "result") and all(each.op == "constant" for each in operands):
        value = meaning(made)(*(each.detail for each in operands))
        return made if value is None else constant(value)
    return made


def prefixed(items: Sequence[Formula], rest: Formula = NIL) -> Formula:
    for item in reversed(items):
        rest = _formula("cons", (item, rest))
    return rest


def literal(value: Value) -> Formula:
    return prefixed(list(map(literal, value))) if isinstance(value, list) else constant(value)


def parts(roots: Iterable[Formula]) -> list[Formula]:
    """The formulas and all that they are computed from, each once."""
    found = list(seen := dict.fromkeys(roots))
    for formula in found:
        for operand in () if formula.is_leaf else formula.operands:
            if operand not in seen:
                seen[operand] = None
                found.append(operand)
    return found


def fields(record: Formula, count: int) -> list[Formula]:
    found = []
    for _ in range(count):
        record = apply("tail", record)
        found.append(apply("head", record))
    return found


def meaning(formula: Formula) -> Callable[..., Any]:
    """What an operator makes of its operands' values. None stands for no value, as of `1 // 0`."""
    detail = formula.detail
    match formula.op:
        case "in":
            return lambda value: None if value is None else TRUE if value in detail else FALSE
        case "table":
            return lambda *arguments: detail.rows.get(arguments)
        case "widen":
            return lambda number: _widened(number, detail) if type(number) is int else None
        case "number":
            return lambda value: _number(value, detail)
    return _MEANINGS[formula.op]


def _widened(number: int, type_: Type) -> object:
    digits: object = ()
    for digit in str(abs(number)).lstrip("0"):
        digits = int(digit), digits
    if type_ == INT:
        return MINUS if number < 0 else PLUS, (digits, ())
    return digits if number >= 0 else None


def _number(value: Any, type_: Type) -> int | None:
    """The inverse of `_widened`. None for what that never gives, such as a high zero."""
    try:
        number, place, digits = 0, 1, value[1][0] if type_ == INT else value
        while digits:
            number, place, digits = number + digits[0] * place, place * 10, digits[1]
        number = -number if type_ == INT and value[0] == MINUS else number
    except (TypeError, IndexError):
        return None
    return number if value is not None and _widened(number, type_) == value else None


def _arithmetic(function: Callable[[int, int], object]) -> Callable[..., object]:
    return lambda a, b: function(a, b) if type(a) is int and type(b) is int else None


def _order(holds: Callable[[Any, Any], bool]) -> Callable[..., object]:
    return lambda a, b: (
        None if a is None or type(a) is not type(b) else TRUE if holds(a, b) else FALSE
    )


_MEANINGS: dict[str, Callable[..., Any]] = {
    "+": _arithmetic(operator.add),
    "-": _arithmetic(operator.sub),
    "*": _arithmetic(lambda a, b: a * b if a.bit_length() < _MOST_BITS else None),
    "//": _arithmetic(lambda a, b: a // b if b else None),
    "%": _arithmetic(lambda a, b: a % b if b else None),
    "order": _arithmetic(lambda a, b: ORDERS[(a > b) - (a < b)]),
    "<": _order(operator.lt),
    "<=": _order(operator.le),
    ">": _order(operator.gt),
    ">=": _order(operator.ge),
    "==": lambda a, b: None if a is None or b is None else TRUE if a == b else FALSE,
    "!=": lambda a, b: None if a is None or b is None else FALSE if a == b else TRUE,
    # Unlike `==`, it is false where a side has no value. The solver counts on tests to have one.
    "same": lambda a, b: TRUE if a is not None and a == b else FALSE,
    "ord": lambda c: ord(c) if type(c) is str else None,
    "chr": lambda n: chr(n) if type(n) is int and 0 <= n < 0x110000 else None,
    "not": {TRUE: FALSE, FALSE: TRUE}.get,
    "and": lambda *values: next((value for value in values if value != TRUE), TRUE),
    "or": lambda *values: next((value for value in values if value != FALSE), FALSE),
    "select": lambda test, then, otherwise: test and (then if test == TRUE else otherwise),
    "cons": lambda head, tail: None if head is None or tail is None else (head, tail),
    "head": lambda cells: cells[0] if cells and type(cells) is tuple else None,
    "tail": lambda cells: cells[1] if cells and type(cells) is tuple else None,
    "isEmpty": lambda cells: None if cells is None else FALSE if cells else TRUE,
}
