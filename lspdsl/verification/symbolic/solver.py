"""Finds the values that a formula can have on a path, by variable elimination (Dechter, 1999).

Each operator is applied to every row of a relation, and a column is dropped once nothing needs it.
So a sum of ten digits takes under a thousand rows a step, and not ten billion.

Where one operator alone has too many rows, its result is bounded, and taken to be tied to nothing.
The answer may then hold values that cannot occur, but it never lacks one that can.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from itertools import compress
from math import inf, prod
from random import Random
from typing import Any, NamedTuple

from lspdsl.core.symbols import FALSE, TRUE, SymbolSet
from lspdsl.core.types import INT, NAT, PLUS
from lspdsl.verification.symbolic import bounds
from lspdsl.verification.symbolic.bounds import Bounds
from lspdsl.verification.symbolic.formulas import (
    ARITHMETIC,
    COMPARISONS,
    TESTS,
    Formula,
    apply,
    constant,
    meaning,
    prefixed,
)

Values = frozenset[Any]
# The values that some formulas are known to be among. A leaf with no entry may be anything.
Facts = Mapping[Formula, Values]

MOST_ROWS = 50_000
_BOOL: Values = frozenset([FALSE, TRUE])
_TRUE: Values = frozenset([TRUE])
# Following one path for one node costs about as much as this many rows.
_ROWS_PER_STEP = 40
# The rows of each try at a witness. The long tries of one solver share an allowance of steps.
_SHORT_TRY, _LONG_TRY = 500, 100_000
_LONG_TRY_STEPS = 500_000


class OutOfSteps(Exception):
    """The task has too many paths, or too many cases, for the steps that it was allowed."""


class _Answer(NamedTuple):
    values: Values | None
    # False if it may hold values that cannot occur.
    is_exact: bool


class Solver:
    def __init__(self, steps: float, most_rows: int = MOST_ROWS) -> None:
        self.most_rows = most_rows
        # The unknowns whose types have too many symbols to be listed among the facts.
        self.unlisted: set[Formula] = set()
        self._steps, self._spent = steps, 0.0
        self._long_try_steps: float = _LONG_TRY_STEPS
        self._answers: dict[Hashable, _Answer] = {}
        self._witnesses: dict[Hashable, bool | None] = {}

    def spend(self, steps: float = 1) -> None:
        self._spent += steps
        if self._spent > self._steps:
            raise OutOfSteps

    def values(self, formula: Formula, facts: Facts) -> Values | None:
        """At least the values that it can have. None if they are too many to list."""
        return self.answer(formula, facts).values

    def answer(self, formula: Formula, facts: Facts) -> _Answer:
        if formula.op == "constant":
            return _Answer(frozenset([formula.detail]), True)
        bearing = _bearing_on(formula, facts)
        if formula.is_leaf and bearing.keys() <= {formula}:
            return _Answer(_domain(formula, facts), True)
        key = formula, frozenset(bearing.items())
        if key not in self._answers:
            self._answers[key] = _Elimination(self, formula, bearing).run()
        return self._answers[key]

    def restrict(
        self,
        facts: Facts,
        formula: Formula,
        values: Collection[Any] | SymbolSet,
        inside: bool = True,
    ) -> Facts | None:
        """The facts where `formula` is one of `values`, or is not. None if it cannot be."""
        possible, is_exact = self.answer(formula, facts)
        if possible is None:
            if is_exact:
                return facts
            listed = values if isinstance(values, SymbolSet) else frozenset(values)
            if inside and (listed.size if isinstance(listed, SymbolSet) else 0) <= self.most_rows:
                return {**facts, formula: frozenset(listed)}
            test = apply("in", formula, detail=listed)
            if inside:
                return self.restrict(facts, test, [TRUE])
            return self.restrict(facts, apply("same", test, constant(TRUE)), [FALSE])
        kept = frozenset(value for value in possible if (value in values) == inside)
        if len(kept) in (0, len(possible)):
            return facts if kept else None
        if len(formula.leaves) == 1 and not formula.is_leaf:
            (leaf,) = formula.leaves
            if (domain := _domain(leaf, facts)) and len(domain) <= self.most_rows:
                narrowed = self.values(leaf, {leaf: domain, formula: kept})
                return {**facts, leaf: narrowed or domain}
        if formula.op == "not" and kept < _BOOL:
            formula, kept = formula.operands[0], _BOOL - kept
        return {**facts, formula: kept}

    def differences(self, facts: Facts, one: Formula, other: Formula) -> Iterator[Facts]:
        """The facts under which two formulas may differ. None at all, if they are equal."""
        pairs = [(one, other)]
        for a, b in pairs:
            if a is b:
                continue
            if "widen" in (a.op, b.op) and a.op != b.op:
                a, b = self.unfolded(a, facts), self.unfolded(b, facts)
            if a.op == b.op and a.op in ("cons", "widen") and a.detail == b.detail:
                pairs += zip(a.operands, b.operands, strict=True)
            elif any(each.is_leaf and not _domain(each, facts) for each in (a, b)):
                yield facts
            elif (apart := self.restrict(facts, apply("same", a, b), [FALSE])) is not None:
                yield apart

    def equal(self, facts: Facts, one: Formula, other: Formula) -> bool:
        """Whether two formulas are sure to have one value."""
        return next(self.differences(facts, one, other), None) is None

    def covering(self, alternatives: list[Facts]) -> Facts:
        """As `either`, but it also keeps what each alternative only implies of an unknown."""
        joined = either(alternatives)
        for leaf, symbols in joined.items():
            if leaf.is_leaf and any(each[leaf] != symbols for each in alternatives):
                implied = (self.values(leaf, each) or each[leaf] for each in alternatives)
                joined[leaf] = frozenset().union(*implied)
        return joined

    def unfolded(self, formula: Formula, facts: Facts) -> Formula:
        """A widened `Int` as the record that it is, if it cannot be negative."""
        if formula.op == "widen" and formula.detail == INT:
            (number,) = formula.operands
            if self.values(apply(">=", number, constant(0)), facts) == _TRUE:
                return prefixed([constant(PLUS), apply("widen", number, detail=NAT)])
        return formula

    def has_witness(self, facts: Facts) -> bool | None:
        """Whether some values of the unknowns meet all the facts. None if that stays undecided."""
        found: list[bool | None] = []
        seen: set[Formula] = set()
        for formula in facts:
            if not formula.is_leaf and formula not in seen:
                seen.update(tied := _bearing_on(formula, facts))
                key = frozenset(tied.items())
                if key not in self._witnesses:
                    self._witnesses[key] = self._witness(formula, tied)
                found.append(self._witnesses[key])
        if any(formula.leaves & self.unlisted for formula in seen):
            found.append(None)
        return False if False in found else None if None in found else True

    def _witness(self, formula: Formula, facts: Facts) -> bool | None:
        """Where the cases are too many, tries the facts on some of the symbols of each unknown."""
        values, is_exact = self.answer(formula, facts)
        if is_exact or values == frozenset():
            return values != frozenset()
        for rows in _SHORT_TRY, _LONG_TRY:
            for sample in [*_samples(facts, rows), facts]:
                if rows == _LONG_TRY and self._long_try_steps < 0:
                    return None
                solver = Solver(inf, rows)
                values, is_exact = solver.answer(formula, sample)
                self._long_try_steps -= solver._spent
                if values and is_exact:
                    return True
                if values == frozenset() and sample == facts:
                    return False
        return None


def _samples(facts: Facts, rows: int) -> Iterator[Facts]:
    """The facts with so few symbols for each unknown that all of them together fit the rows.

    Each unknown in turn keeps as many as it can. The others keep their least two and their
    greatest, where slips tend to show, and some at random.
    """
    domains = {leaf: sorted(facts[leaf], key=_in_order) for leaf in facts if leaf.is_leaf}
    if prod(map(len, domains.values())) <= rows:
        return
    random = Random(0)
    for favoured in [None, *domains]:
        sample, room = dict(facts), rows
        in_turn = sorted(domains, key=lambda leaf: (leaf is not favoured, len(domains[leaf])))
        for left, leaf in zip(range(len(in_turn), 0, -1), in_turn, strict=True):
            symbols = domains[leaf]
            count = min(len(symbols), room // 4 if leaf is favoured else int(room ** (1 / left)))
            edges = [*symbols[:2], symbols[-1]] if count > 3 else []
            sample[leaf] = frozenset([*edges, *random.sample(symbols, count)][:count])
            room //= count
        yield sample


def _in_order(symbol: Any) -> tuple[str, Any]:
    return type(symbol).__name__, symbol


def either(alternatives: Iterable[Facts]) -> dict[Formula, Values]:
    """What is known where any one of these may hold."""
    first, *others = alternatives
    return {
        formula: values.union(*(each[formula] for each in others))
        for formula, values in first.items()
        if all(formula in each for each in others)
    }


def _domain(leaf: Formula, facts: Facts) -> Values | None:
    return facts.get(leaf, _BOOL if leaf.op in TESTS else None)


def _bearing_on(formula: Formula, facts: Facts) -> Facts:
    """The facts that share a leaf with the formula, directly or through each other."""
    leaves, ties = set(formula.leaves), [each for each in facts if not each.is_leaf]
    found: dict[Formula, Values] = {}
    while more := [
        each for each in ties if each not in found and not leaves.isdisjoint(each.leaves)
    ]:
        found.update((each, facts[each]) for each in more)
        leaves.update(*(each.leaves for each in more))
    return found | {leaf: facts[leaf] for leaf in leaves if leaf in facts}


class _Relation:
    """The combinations of values that some formulas can have together, a column for each."""

    def __init__(self, columns: dict[Formula, list[Any]], rows: int) -> None:
        self.columns, self.rows = columns, rows

    def times(self, other: "_Relation") -> "_Relation":
        repeats = range(other.rows)
        slow = {f: [v for v in column for _ in repeats] for f, column in self.columns.items()}
        fast = {f: column * self.rows for f, column in other.columns.items()}
        return _Relation(slow | fast, self.rows * other.rows)

    def keep_rows(self, formula: Formula, values: Values) -> None:
        kept = [value in values for value in self.columns[formula]]
        self.columns = {f: list(compress(column, kept)) for f, column in self.columns.items()}
        self.rows = sum(kept)

    def keep_columns(self, wanted: list[Formula]) -> None:
        if wanted and len(wanted) < len(self.columns):
            rows = set(zip(*(self.columns[each] for each in wanted), strict=True))
            self.columns = dict(zip(wanted, map(list, zip(*rows, strict=True)), strict=True))
            self.rows = len(rows)


class _Elimination:
    def __init__(self, solver: Solver, target: Formula, facts: Facts) -> None:
        self._solver, self._target, self._facts = solver, target, facts
        # Each formula's operands, but for constants, and the formulas that it is an operand of.
        self._inputs: dict[Formula, list[Formula]] = {}
        self._users: dict[Formula, list[Formula]] = {}
        pending = [target, *facts]
        for formula in pending:
            if formula not in self._inputs:
                operands = () if formula.is_leaf else dict.fromkeys(formula.operands)
                self._inputs[formula] = [each for each in operands if each.op != "constant"]
                for each in self._inputs[formula]:
                    self._users.setdefault(each, []).append(formula)
                pending += self._inputs[formula]
        self._uses = Counter({each: len(users) for each, users in self._users.items()})
        self._uses[target] += 1
        # None for a formula whose values are too many to list.
        self._relations: dict[Formula, _Relation | None] = {}
        # What is known of those, if they are numbers.
        self._bounds: dict[Formula, Bounds | None] = {}
        self._is_exact = True

    def run(self) -> _Answer:
        """Always takes the step with the fewest rows next."""
        waiting = {formula: len(inputs) for formula, inputs in self._inputs.items()}
        ready = [formula for formula, count in waiting.items() if not count]
        while ready:
            formula = min(ready, key=self._cost)
            ready.remove(formula)
            if not self._evaluate(formula):
                return _Answer(frozenset(), True)
            for user in self._users.get(formula, ()):
                waiting[user] -= 1
                if not waiting[user]:
                    ready.append(user)
        relation = self._relations[self._target]
        values = frozenset(relation.columns[self._target]) if relation else None
        return _Answer(values, self._is_exact)

    def _joined(self, formula: Formula) -> list[_Relation | None]:
        return list(dict.fromkeys(self._relations[each] for each in self._inputs[formula]))

    def _rows(self, formula: Formula) -> float:
        return prod(each.rows if each else inf for each in self._joined(formula))

    def _cost(self, formula: Formula) -> float:
        """Of those with too many rows, the tests come first, and of those the known ones.

        They tighten the bounds.
        """
        delay = 2 if formula.op not in TESTS else formula not in self._facts
        return min(self._rows(formula), self._solver.most_rows + 1 + delay)

    def _evaluate(self, formula: Formula) -> bool:
        """False if the facts leave no row."""
        rows = self._rows(formula)
        self._uses.subtract(self._inputs[formula])
        if formula.is_leaf:
            return self._start(formula, _domain(formula, self._facts))
        if rows > self._solver.most_rows:
            self._is_exact &= rows == inf
            return self._estimate(formula)
        relation = _Relation({}, 1)
        for each in filter(None, self._joined(formula)):
            relation = relation.times(each) if relation.columns else each
        self._solver.spend(1 + rows * len(relation.columns) / _ROWS_PER_STEP)
        columns = (
            [each.detail] * relation.rows if each.op == "constant" else relation.columns[each]
            for each in formula.operands
        )
        relation.columns[formula] = list(map(meaning(formula), *columns))
        if formula in self._facts:
            relation.keep_rows(formula, self._facts[formula])
        if relation.rows:
            relation.keep_columns([each for each in relation.columns if self._uses[each]])
        self._relations.update(dict.fromkeys(relation.columns, relation))
        return relation.rows > 0

    def _start(self, formula: Formula, values: Collection[Any] | None) -> bool:
        """Gives a formula a relation of its own."""
        relation = None if values is None else _Relation({formula: [*values]}, len(values))
        self._relations[formula] = relation
        return values is None or len(values) > 0

    def _estimate(self, formula: Formula) -> bool:
        """Evaluates an operator on the bounds of its operands."""
        values, operands = self._facts.get(formula), formula.operands
        given = [limits for each in operands if (limits := self._bounds_of(each))]
        estimate: Values | None = _BOOL if formula.op in TESTS else None
        self._start(formula, None)
        fits = True
        if formula.op == "table":
            estimate = frozenset([None, *formula.detail.rows.values()])
        elif len(given) < len(operands):
            pass
        elif formula.op in ARITHMETIC and (limits := bounds.of_arithmetic(formula, *given)):
            self._start(formula, values)
            fits = self._confine(formula, limits)
        elif formula.op in COMPARISONS or formula.op == "order":
            outcomes = {sign: meaning(formula)(sign, 0) for sign in bounds.signs(*given)}
            estimate = frozenset(outcomes.values())
            allowed = [sign for sign, each in outcomes.items() if not values or each in values]
            left, right = given
            fits = self._confine(operands[0], bounds.tightened(left, right, allowed))
            mirrored = [-sign for sign in allowed]
            fits &= self._confine(operands[1], bounds.tightened(right, left, mirrored))
        elif formula.op == "in" and values == _TRUE and isinstance(formula.detail, SymbolSet):
            (low, high), (least, greatest) = given[0], formula.detail.bounds
            fits = self._confine(operands[0], (max(low, least), min(high, greatest)))
        if not self._relations[formula]:
            fits &= self._start(
                formula, values & estimate if values and estimate else values or estimate
            )
        for relation in filter(None, self._joined(formula) if fits else ()):
            relation.keep_columns([each for each in relation.columns if self._uses[each]])
        return fits

    def _bounds_of(self, formula: Formula) -> Bounds | None:
        if formula.op == "constant":
            column = [formula.detail]
        elif relation := self._relations[formula]:
            column = relation.columns[formula]
        else:
            return self._bounds.get(formula)
        return (min(column), max(column)) if {*map(type, column)} == {int} else None

    def _confine(self, formula: Formula, limits: Bounds) -> bool:
        """Leaves a number only its values within the limits. False if it has none."""
        low, high = limits
        if formula.op == "constant" or low > high:
            return low <= high
        if relation := self._relations[formula]:
            numbers = (each for each in relation.columns[formula] if type(each) is int)
            relation.keep_rows(formula, frozenset(n for n in numbers if low <= n <= high))
            return relation.rows > 0
        self._bounds[formula] = limits
        return high - low >= self._solver.most_rows or self._start(formula, range(low, high + 1))
