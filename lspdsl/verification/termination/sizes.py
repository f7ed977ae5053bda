"""The sizes of symbolic values on one path, as linear forms with the inequalities that tie them.

It takes the library's operators on `Nat` and `Int` to mean what they say.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Literal, NamedTuple

from lspdsl.core.symbols import FALSE, TRUE, Member, SymbolSet
from lspdsl.core.types import INT, MINUS, NAT, PLUS, RATIO, ListType, Type, Variant, is_cell
from lspdsl.language import typed_ast as tast
from lspdsl.verification.symbolic.formulas import Formula, Table, apply, fields
from lspdsl.verification.symbolic.solver import MOST_ROWS, Facts, Solver
from lspdsl.verification.termination.linear import (
    ZERO,
    Linear,
    is_satisfiable,
    lower_bound,
    variable,
)
from lspdsl.verification.termination.memory import outputs_of

# `cells` counts the elements of a value and of all its parts, except for what can be overwritten.
# `symbol` is a number symbol's value.
Kind = Literal["length", "cells", "natural", "integer", "symbol"]
# Adds to the sizes something that a path has learned, beyond its facts about symbols.
Hypothesis = Callable[["Sizes"], None]

_DEEPEST_FIELD = 2


class Norm(NamedTuple):
    """A way to measure a value: a kind of size, of a part that some fields lead to."""

    kind: Kind
    path: tuple[int, ...] = ()
    # Numbers the symbols of a type that has others than numbers, or the members of an enum.
    ranks: Table | None = None
    is_of_member: bool = False


def norms_of(type_: Type, path: tuple[int, ...] = ()) -> Iterator[Norm]:
    if isinstance(type_, SymbolSet) and type_.size <= MOST_ROWS:
        yield Norm("symbol", path, None if type_.is_numeric else _ranks(type_))
    elif type_ == NAT:
        yield from (Norm("natural", path), Norm("length", path))
    elif type_ == INT:
        yield from (Norm("integer", path), Norm("natural", (*path, 0)))
        yield Norm("symbol", path, _ranks(SymbolSet.of(INT.cases)), is_of_member=True)
    elif isinstance(type_, ListType):
        yield Norm("length", path)
        if not isinstance(type_.element, SymbolSet):
            yield Norm("cells", path)
    elif isinstance(type_, Variant) and type_ != RATIO and not is_cell(type_):
        yield Norm("cells", path)
        if len(type_.cases) > 1:
            yield Norm("symbol", path, _ranks(SymbolSet.of(type_.cases)), is_of_member=True)
        elif len(path) < _DEEPEST_FIELD:
            for index, field in enumerate(f for m in type_.cases for f in type_.fields(m)):
                yield from norms_of(field, (*path, index))


@cache
def _ranks(symbols: SymbolSet) -> Table:
    return Table({(symbol,): rank for rank, symbol in enumerate(symbols)})


class Knowledge(NamedTuple):
    """What is known of calls, whose results are formulas with a `(task, index)` as their detail."""

    # The operator that a library task stands for.
    operators: Mapping[tast.Task, str]
    # Inequalities between a result and its call's arguments.
    summary: Callable[["Sizes", Formula], Iterable[Linear]]


class Sizes:
    def __init__(
        self, solver: Solver, facts: Facts, hypotheses: Iterable[Hypothesis], calls: Knowledge
    ) -> None:
        self._solver, self._facts, self._calls = solver, facts, calls
        self._forms: dict[tuple[Kind, Formula], Linear] = {}
        self._inequalities: list[Linear] = []
        # Premises, and what follows once they can be shown.
        self._lemmas: list[tuple[list[Linear], list[Linear]]] = []
        self._has_news = False
        self._summarised: set[Formula] = set()
        for hypothesis in hypotheses:
            hypothesis(self)

    def assume(self, *inequalities: Linear) -> None:
        self._inequalities += inequalities
        self._has_news = True

    def least(self, form: Linear) -> float:
        if not form.terms:
            return form.constant
        self._apply_lemmas()
        self._solver.spend(1 + len(self._inequalities) / 4)
        return lower_bound(form, self._inequalities)

    @property
    def is_possible(self) -> bool:
        self._apply_lemmas()
        return is_satisfiable(self._inequalities)

    def _apply_lemmas(self) -> None:
        while self._has_news:
            self._has_news = False
            for lemma in list(self._lemmas):
                if all(lower_bound(each, self._inequalities) >= 0 for each in lemma[0]):
                    self._lemmas.remove(lemma)
                    self.assume(*lemma[1])

    def of(self, norm: Norm, value: Formula) -> Linear:
        for index in norm.path:
            if value.op == "result" and norm.kind == "natural" and self._is_int(value):
                self.size("integer", value)
            value = fields(value, index + 1)[-1]
        value = apply("head", value) if norm.is_of_member else value
        return self.size(
            norm.kind, apply("table", value, detail=norm.ranks) if norm.ranks else value
        )

    def _is_int(self, result: Formula) -> bool:
        task, index = result.detail
        return bool(outputs_of(task)[index] == INT)

    def size(self, kind: Kind, value: Formula) -> Linear:
        key = kind, value
        if key not in self._forms:
            self._forms[key] = form = self._defined(kind, value) or variable(key)
            if kind == "symbol":
                self._bound_symbol(form, value)
            elif kind == "integer":
                self._tie_to_sign(form, value)
            elif value.op not in ("cons", "constant"):
                self._tie_to_parts(kind, form, value)
            call = value
            while call.op in ("head", "tail"):
                call = call.operands[0]
            if call.op == "result" and call not in self._summarised:
                self._summarised.add(call)
                self._bound_result(call)
        return self._forms[key]

    def _defined(self, kind: Kind, value: Formula) -> Linear | None:
        """A size that is a linear form in others."""
        if value.op == "constant":
            return ZERO + value.detail if kind == "symbol" else ZERO
        if value.op == "widen" and kind in ("natural", "integer"):
            return self.size("symbol", value.operands[0])
        if value.op == "cons" and kind != "integer":
            total, weight = ZERO, 1
            while value.op == "cons":
                head, value = value.operands
                if kind == "natural":
                    total, weight = total + self.size("symbol", head) * weight, weight * 10
                else:
                    total += self.size(kind, head) + 1 if kind == "cells" else 1
            return total + self.size(kind, value) * weight
        return None

    def _bound_symbol(self, form: Linear, value: Formula) -> None:
        """By its own least and greatest value, and by how far it is from each of its leaves."""
        if not form.terms:
            return
        self._bound_by_values(form, value)
        for leaf in value.leaves - {value}:
            if all(type(each) is int for each in self._facts.get(leaf, [None])):
                self._bound_by_values(form - self.size("symbol", leaf), apply("-", value, leaf))

    def _bound_by_values(self, form: Linear, value: Formula) -> None:
        values = self._solver.values(value, self._facts)
        if values and all(type(each) is int for each in values):
            self.assume(form - min(values), -form + max(values))

    def _is(self, formula: Formula, member: Member) -> bool:
        return formula.detail == member or self._facts.get(formula) == frozenset([member])

    def _tie_to_sign(self, form: Linear, value: Formula) -> None:
        if value.op == "widen":
            return
        magnitude = self.size("natural", fields(value, 1)[0])
        self.assume(magnitude - form, magnitude + form)
        for sign, signed in (PLUS, form), (MINUS, -form):
            premises = [] if self._is(apply("head", value), sign) else [signed]
            self._lemmas.append((premises, [signed - magnitude]))

    def _tie_to_parts(self, kind: Kind, form: Linear, value: Formula) -> None:
        self.assume(form)
        if self._is(apply("isEmpty", value), TRUE):
            self.assume(-form)
        elif self._is(apply("isEmpty", value), FALSE) and kind != "natural":
            self.assume(form - 1)
        if value.op == "tail" and kind == "natural":
            lowest = self.size(kind, value.operands[0]) - form * 10
            self.assume(lowest, -lowest + 9)
        elif value.op == "tail" or (value.op == "head" and kind == "cells"):
            (whole,) = value.operands
            rest = self.size(kind, whole) - self.size(kind, apply("tail", whole)) - 1
            if kind == "cells":
                rest -= self.size(kind, apply("head", whole))
            self.assume(rest, -rest)

    def assume_one_form(self, number: Formula) -> None:
        """A `Nat` has no high zero, so it is above zero if it has a digit."""
        if self._is(apply("isEmpty", number), FALSE):
            self.assume(self.size("natural", number) - 1)

    def assume_order(self, order: Formula, outcomes: Mapping[str, SymbolSet]) -> None:
        """What the path has found of a comparison. `outcomes` has the orders of each operator."""
        possible = SymbolSet.of(self._facts.get(order, ()))
        holds = {name for name, orders in outcomes.items() if possible.size and possible <= orders}
        if holds:
            a, b = self._operands(order)
            gaps = {"<": b - a - 1, "<=": b - a, ">": a - b - 1, ">=": a - b}
            self.assume(*(gap for name, gap in gaps.items() if name in holds))
            if "!=" in holds:
                self._lemmas += ([gaps["<="]], [gaps["<"]]), ([gaps[">="]], [gaps[">"]])

    def _operands(self, call: Formula) -> list[Linear]:
        kind: Kind = "integer" if INT in call.detail[0].signature.parameter_types else "natural"
        return [self.size(kind, each) for each in call.operands]

    def _bound_result(self, call: Formula) -> None:
        operator = self._calls.operators.get(call.detail[0])
        if not operator:
            self.assume(*self._calls.summary(self, call))
        elif operator != "<":
            result = self.size("integer" if self._is_int(call) else "natural", call)
            self._bound_arithmetic(call, operator, result, *self._operands(call))

    def _bound_arithmetic(
        self, call: Formula, operator: str, result: Linear, a: Linear, b: Linear = ZERO + 1
    ) -> None:
        exact = {"+": a + b, "+ 1": a + b, "-": a - b, "- 1": a - b}.get(operator)
        if operator == "*" and not (a.terms and b.terms):
            exact = a * b.constant if a.terms else b * a.constant
        if exact:
            self.assume(result - exact, exact - result)
        elif operator == "*":
            for x, y in (a, b), (b, a):
                self._lemmas += ([x, y - 1], [result - x]), ([x, y - 2], [result - x * 2])
            self._lemmas.append(([a - b, b - a], [result - a]))
        elif operator == "//" and not b.terms and b.constant > 0:
            remainder = a - result * b.constant
            self.assume(remainder, b - remainder - 1)
        elif operator == "//":
            self._lemmas += ([a, b], [result, a - result]), ([a, b - 2], [a - result * 2])
        elif operator == "%":
            self._lemmas += ([b], [result, b - result - 1]), ([a, b], [a - result])
            if self._is_int(call):
                divisor, left = (
                    self.size("natural", fields(each, 1)[0]) for each in (call.operands[1], call)
                )
                self.assume(divisor - left - 1)
