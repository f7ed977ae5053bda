"""Terms: what a value is, as a formula over the values that a task is given.

The range test and lowering both reason with terms. Equal formulas are one object, which is how a
repeated call comes to count as one value.
"""

import operator
import sys
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any
from weakref import WeakValueDictionary, ref

from lspdsl.core.symbols import FALSE, TRUE, Symbol, SymbolSet, truth
from lspdsl.core.types import Type

# Squaring a number a few dozen times over would fill any memory.
MAX_BITS = 10_000
# The type of arithmetic on symbols, until the range test is asked about it.
ANY_NUMBER = SymbolSet(((-(2 ** (MAX_BITS + 1000)), 2 ** (MAX_BITS + 1000)),), name="a number")

# None stands for no value: a division by zero on a path that is not taken, or a table that fails.
Column = list[Symbol | None]


@dataclass(frozen=True, eq=False)
class Term:
    # "unknown", "constant", or a key of `OPERATORS`.
    operator: str
    operands: tuple["Term", ...] = ()
    # An unknown's type, a constant's symbol, the set of an `in`, or the table of a lookup.
    detail: Any = None
    unknowns: frozenset["Term"] = field(default=frozenset(), repr=False)


# Terms that are true wherever a place in a task is reached.
Facts = tuple[Term, ...]

# Keys refer weakly to terms, types and tasks. Those lead to the value, which could never be freed.
_interned: WeakValueDictionary[Hashable, Term] = WeakValueDictionary()


def unknown(type_: Type) -> Term:
    """Any value of the type, tied to no other."""
    term = Term("unknown", detail=type_)
    object.__setattr__(term, "unknowns", frozenset([term]))
    return term


def answer(question: Hashable, operands: Sequence[Term], type_: Type) -> Term:
    """An unknown that is the same whenever the same question is asked of the same values."""
    return _interned.setdefault((question, ref(type_), *map(ref, operands)), unknown(type_))


def constant(symbol: Symbol) -> Term:
    return _interned.setdefault(("constant", symbol), Term("constant", detail=symbol))


def apply(name: str, *operands: Term, detail: Hashable = None) -> Term:
    if name == "select" and operands[0].operator == "constant":
        return operands[1 if operands[0].detail == TRUE else 2]
    if name == "select" and operands[1] is operands[2]:
        return operands[1]
    if name in ("and", "or") and len(operands) == 1:
        return operands[0]
    if name == "not" and operands[0].operator == "not":
        return operands[0].operands[0]
    unknowns = frozenset[Term]().union(*(operand.unknowns for operand in operands))
    term = Term(name, operands, detail, unknowns)
    # A table's answer is never folded: it has to come from its network.
    if name != "lookup" and all(operand.operator == "constant" for operand in operands):
        value = function_of(term)(*(operand.detail for operand in operands))
        if value is not None:
            return constant(value)
    return _interned.setdefault((name, detail, *map(ref, operands)), term)


def member_of(term: Term, symbols: SymbolSet) -> Term:
    return apply("in", term, detail=symbols)


def assuming(facts: Facts, condition: Term, holds: bool = True) -> Facts:
    """The facts once `condition` is known to hold, or not to. Each conjunct is its own fact."""
    if condition.operator == "not":
        return assuming(facts, condition.operands[0], not holds)
    if condition.operator == ("and" if holds else "or"):
        for operand in condition.operands:
            facts = assuming(facts, operand, holds)
        return facts
    return (*facts, condition if holds else apply("not", condition))


def _multiply(a: int, b: int) -> int:
    if a.bit_length() + b.bit_length() > MAX_BITS:
        raise OverflowError(f"a product of symbols has more than {MAX_BITS:,} bits")
    return a * b


def _on_numbers(function: Callable[[int, int], int]) -> Callable[..., Symbol | None]:
    divides = function in (operator.floordiv, operator.mod)
    return lambda a, b: (
        function(a, b) if type(a) is int and type(b) is int and (b or not divides) else None
    )


def _ordering(function: Callable[[Any, Any], bool]) -> Callable[..., Symbol | None]:
    return lambda a, b: (
        (TRUE if function(a, b) else FALSE) if type(a) is type(b) and a is not None else None
    )


OPERATORS: dict[str, Callable[..., Symbol | None]] = {
    "+": _on_numbers(operator.add),
    "-": _on_numbers(operator.sub),
    "*": _on_numbers(_multiply),
    "//": _on_numbers(operator.floordiv),
    "%": _on_numbers(operator.mod),
    "<": _ordering(operator.lt),
    "<=": _ordering(operator.le),
    ">": _ordering(operator.gt),
    ">=": _ordering(operator.ge),
    "==": lambda a, b: None if a is None or b is None else TRUE if a == b else FALSE,
    "!=": lambda a, b: None if a is None or b is None else TRUE if a != b else FALSE,
    "ord": lambda c: ord(c) if type(c) is str else None,
    "chr": lambda n: chr(n) if type(n) is int and 0 <= n <= sys.maxunicode else None,
    "not": lambda a: None if a is None else FALSE if a == TRUE else TRUE,
    "and": lambda *values: FALSE if FALSE in values else None if None in values else TRUE,
    "or": lambda *values: TRUE if TRUE in values else None if None in values else FALSE,
    "select": lambda c, a, b: None if c is None else a if c == TRUE else b,
    "defined": lambda value: truth(value is not None),
}


def function_of(term: Term) -> Callable[..., Symbol | None]:
    """What a term makes of the values of its operands."""
    if term.operator == "in":
        return lambda value: None if value is None else TRUE if value in term.detail else FALSE
    if term.operator == "lookup":
        table, index = term.detail
        return lambda *arguments: row[index] if (row := table.rows.get(arguments)) else None
    if term.operator == "case":
        return lambda value: next((n for n, arm in enumerate(term.detail) if value in arm), None)
    return OPERATORS[term.operator]


def column_of(term: Term, operands: Sequence[Column], rows: int) -> Column:
    function = function_of(term)
    return list(map(function, *operands)) if operands else [function()] * rows


def in_order(roots: Iterable[Term], leaves: Collection[Term] = ()) -> list[Term]:
    """The terms under `roots`, each after its operands, going no deeper than `leaves`."""
    ordered: dict[Term, None] = {}
    pending = [(root, False) for root in roots][::-1]
    while pending:
        term, expanded = pending.pop()
        if expanded or term in leaves:
            ordered[term] = None
        elif term not in ordered:
            pending.append((term, True))
            pending += [(operand, False) for operand in reversed(term.operands)]
    return list(ordered)


def tabulate(roots: Sequence[Term], inputs: Mapping[Term, SymbolSet]) -> dict[Term, Column]:
    """The value of every term under `roots`, for each combination of the inputs' symbols."""
    rows = list(product(*inputs.values()))
    columns: dict[Term, Column] = {
        term: [row[index] for row in rows] for index, term in enumerate(inputs)
    }
    for term in in_order(roots, inputs):
        if term.operator == "constant":
            columns[term] = [term.detail] * len(rows)
        elif term not in columns:
            columns[term] = column_of(term, [columns[o] for o in term.operands], len(rows))
    return columns


@dataclass(frozen=True, eq=False)
class Table:
    """What a table returns, so that a condition in it bears on its caller's values too."""

    parameters: tuple[Term, ...]
    results: tuple[SymbolSet, ...]
    # For each `return`, when it is reached and what it gives.
    returns: tuple[tuple[Facts, tuple[Term, ...]], ...]
    can_fail: bool

    @cached_property
    def rows(self) -> dict[tuple[Symbol | None, ...], tuple[Symbol | None, ...]]:
        reached = [apply("and", *facts) for facts, _ in self.returns]
        given = [term for _, terms in self.returns for term in terms]
        columns = tabulate(reached + given, {term: term.detail for term in self.parameters})
        return {
            arguments: tuple(columns[term][row] for term in terms)
            for condition, (_, terms) in zip(reached, self.returns, strict=True)
            for row, arguments in enumerate(product(*(term.detail for term in self.parameters)))
            if columns[condition][row] == TRUE
        }
