"""Python's own operations, for the library tasks that are the meanings of operators."""

import operator
from fractions import Fraction
from functools import partial

from lspdsl.core.symbols import SymbolSet
from lspdsl.core.types import INT, NAT, RATIO, TEXT, Type
from lspdsl.language.checker.comparisons import orders_for
from lspdsl.language.checker.program import Program
from lspdsl.learn.native_values import Exhausted, Function, Native, NoValue, TaskKey, key_of

_MOST_BITS = 4096
_LONGEST_LIST = 10_000


def _subtract_naturals(a: int, b: int) -> int:
    if a < b:
        raise NoValue
    return a - b


def multiply(a: Native, b: Native) -> Native:
    product = a * b
    if (abs(product.numerator) + product.denominator).bit_length() > _MOST_BITS:
        raise Exhausted
    return product


def _concatenate(xs: tuple[Native, ...], ys: tuple[Native, ...]) -> tuple[Native, ...]:
    if len(xs) + len(ys) > _LONGEST_LIST:
        raise Exhausted
    return xs + ys


_ON_NUMBERS: dict[str, Function] = {"+": operator.add, "-": operator.sub, "*": multiply}
_ON_WHOLE_NUMBERS: dict[str, Function] = {
    **_ON_NUMBERS,
    "//": operator.floordiv,
    "%": operator.mod,
    "+ 1": partial(operator.add, 1),
    "- 1": partial(operator.add, -1),
}
_MEANINGS: dict[Type, dict[str, Function]] = {
    NAT: _ON_WHOLE_NUMBERS | {"-": _subtract_naturals, "- 1": partial(_subtract_naturals, b=1)},
    INT: _ON_WHOLE_NUMBERS,
    RATIO: _ON_NUMBERS | {"/": Fraction},
    # Text stands for every list.
    TEXT: {
        "+": _concatenate,
        "==": operator.eq,
        "[n]": operator.getitem,
        "list in": lambda x, xs: x in xs,
    },
}


def shortcuts(program: Program) -> dict[TaskKey, Function]:
    found = {
        key_of(task.signature): function
        for type_, functions in _MEANINGS.items()
        for name, function in functions.items()
        if (task := program.operator(type_, name))
    }
    for type_ in NAT, INT, RATIO:
        compare = program.operator(type_, "<")
        assert compare is not None
        (order,) = compare.signature.results
        assert isinstance(order, SymbolSet)
        orders = [orders_for(name, order).members[0] for name in ("==", ">", "<")]
        found[key_of(compare.signature)] = partial(_compare, orders)
    return found


def _compare(orders: list[Native], a: Native, b: Native) -> Native:
    return orders[(a > b) - (a < b)]
