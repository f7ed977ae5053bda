"""Builds SSA form from structured code in one pass (Brandis and Mössenböck, 1994).

It numbers values on the way: a term that has a slot already is not computed again, and
a record that the task has made is not read back.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import cast

from lspdsl.core.actions import Operation, Verb, dms_operation
from lspdsl.core.symbols import NOTHING, Member, SymbolSet
from lspdsl.core.types import ListType, NatType, Type, TypeVariable, Variant, substitute
from lspdsl.core.values import Value, record_fields
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.analysis.ranges import reach
from lspdsl.language.analysis.terms import Facts, Table, Term
from lspdsl.language.checker.subtyping import join_all
from lspdsl.lowering.ssa import Block, End, Goto, HelperTable, Instruction, Operand, Var

MAX_STEPS = 5_000
# The most steps that an inlined call may become.
_INLINED_STEPS = 4
# A record that is used again stays live until then, so only the latest few are.
_REUSED_RECORDS = 8


class NotStraight(Exception):
    """A call that is inlined on trial is not a few steps in a row."""


@dataclass(frozen=True)
class Point:
    """The end of a block that is still being written."""

    block: Block
    names: Mapping[str, Term]
    held: Mapping[Term, Var]
    facts: Facts = ()
    # No run gets here. What is written goes into a block that nothing leads to.
    is_dead: bool = False
    # No complex node came before, so a call that ends here is simple.
    is_simple: bool = True
    # The member and fields of each record that has been made on the way here.
    records: Mapping[Var, tuple[Operand, ...]] = field(default_factory=dict)
    # What each cell was found to hold, until paths rejoin or any cell may have been overwritten.
    loaded: Mapping[Term, Term] = field(default_factory=dict)


class Builder:
    def __init__(self, span: Span, parameters: Sequence[tuple[str, Type]]) -> None:
        self.span = span
        self.entry = Block(span, tuple(Var(type_) for _, type_ in parameters))
        given = [terms.unknown(type_) for _, type_ in parameters]
        names = {name: term for (name, _), term in zip(parameters, given, strict=True)}
        self.at = Point(self.entry, names, dict(zip(given, self.entry.parameters, strict=True)))
        self.computes_on_digits = False
        self._steps = 0
        # Within an inlined call: the count of steps at which it is too long, and what the callee's
        # type variables stand for.
        self._trial_ends: int | None = None
        self._bound: Mapping[TypeVariable, Type] = {}

    @property
    def is_inlining(self) -> bool:
        return self._trial_ends is not None

    @contextmanager
    def trial(self, bound: Mapping[TypeVariable, Type]) -> Iterator[None]:
        """What is written within has to be straight-line code. If not, it is undone."""
        before, written, steps = self.at, len(self.at.block.steps), self._steps
        outer = self._trial_ends, self._bound
        self._trial_ends = self._trial_ends or steps + _INLINED_STEPS
        self._bound = {name: substitute(type_, self._bound) for name, type_ in bound.items()}
        try:
            yield
        except NotStraight:
            self.at, self._steps = before, steps
            del before.block.steps[written:]
        finally:
            self._trial_ends, self._bound = outer

    def type_here(self, type_: Type) -> Type:
        """Within an inlined call, the callee's type variables stand for the caller's types."""
        return substitute(type_, self._bound) if self._bound else type_

    def require_no_trial(self) -> None:
        if self.is_inlining:
            raise NotStraight

    def term_of(self, operand: Operand) -> Term:
        """The first term that has this value, or else a new one."""
        if not isinstance(operand, Var):
            return terms.constant(operand)
        term = next((term for term, var in self.at.held.items() if var is operand), None)
        self.hold({(term := term or terms.unknown(operand.type)): operand})
        return term

    def parts_of(self, record: Term) -> tuple[Operand, ...]:
        """The member and the fields of a record that the task has made. Of any other, nothing."""
        var = self.at.held.get(record)
        return self.at.records.get(var, ()) if var else ()

    def field_of(self, record: Term, member: Member, index: int) -> Term | None:
        """A symbol is left to be unpacked: the checker's facts are about that term for it."""
        parts = self.parts_of(record)
        if parts[:1] != (member,) or isinstance(type_of(parts[1 + index]), SymbolSet):
            return None
        return self.term_of(parts[1 + index])

    def symbols(self, term: Term) -> SymbolSet:
        """The symbols that a term can be here."""
        reached = reach(term, self.at.facts).symbols
        held = self.at.held.get(term)
        return reached & held.type if held and isinstance(held.type, SymbolSet) else reached

    def bind(self, names: Mapping[str, Term]) -> None:
        self.at = replace(self.at, names={**self.at.names, **names})

    def hold(self, values: Mapping[Term, Var]) -> None:
        self.at = replace(self.at, held={**self.at.held, **values})

    def forget_loads(self) -> None:
        self.at = replace(self.at, loaded={})

    def assume(self, condition: Term, holds: bool = True) -> None:
        self.at = replace(self.at, facts=terms.assuming(self.at.facts, condition, holds))

    def visit(self, node: tast.Node) -> None:
        if self.at.is_simple and tast.is_complex(node):
            self.at = replace(self.at, is_simple=False)

    def unreachable(self) -> Point:
        return replace(self.at, block=Block(self.span), is_dead=True)

    def step(
        self,
        operation: Operation | HelperTable,
        operands: Sequence[Operand],
        types: Sequence[Type],
        is_pure: bool = False,
        table: Table | None = None,
    ) -> tuple[Var, ...]:
        self._steps += 1
        if self._steps > MAX_STEPS:
            title = f"by this point the task takes more than {MAX_STEPS:,} steps to write down"
            raise SpecError.at(self.span, title, "pass long data as an argument, or split the task")
        if self._trial_ends is not None and self._steps > self._trial_ends:
            raise NotStraight
        if isinstance(operation, HelperTable) or operation.verb in (Verb.EMIT, Verb.NEW_CELL):
            self.require_no_trial()
        results = tuple(Var(self.type_here(each)) for each in types)
        self.at.block.steps.append(
            Instruction(operation, tuple(operands), results, self.span, is_pure, table)
        )
        return results

    def dms(self, name: str, operands: Sequence[Operand], type_: Type, is_pure: bool = True) -> Var:
        return self.step(dms_operation(name, type_), operands, [type_], is_pure)[0]

    def pack(self, operands: Sequence[Operand], type_: Type) -> Var:
        parts = tuple(operands)
        for record, held in [*self.at.records.items()][-_REUSED_RECORDS:]:
            if held == parts and record.type == type_:
                return record
        (record,) = self.step(Operation(Verb.PACK, len(parts)), parts, [type_], is_pure=True)
        self.at = replace(self.at, records={**self.at.records, record: parts})
        return record

    def unpack(self, record: Operand, types: Sequence[Type]) -> tuple[Var, ...]:
        return self.step(Operation(Verb.UNPACK, len(types)), [record], types, is_pure=True)

    def new_list(self, type_: Type) -> Var:
        is_stack = isinstance(type_, ListType) and type_.kind == "Stack"
        return self.dms("newStack" if is_stack else "newList", [], type_)

    def literal(self, value: Value, type_: Type) -> Operand:
        if not isinstance(value, list):
            return value
        if isinstance(type_, Variant):
            fields = [self.literal(*field) for field in record_fields(value, type_)]
            return self.pack([self.literal(value[0], NOTHING), *fields], type_)
        made = self.new_list(type_)
        for item in reversed(value):
            element = self.literal(item, cast(ListType | NatType, type_).element)
            made = self.dms("rightShift", [made, element], type_)
        return made

    def end(self, operation: Operation, operands: Sequence[Operand] = ()) -> None:
        self.require_no_trial()
        self.at.block.exit = End(operation, tuple(operands), self.span)
        self.at = self.unreachable()

    def join(
        self, arrivals: Sequence[Point], carry: Callable[[int], Sequence[Operand]]
    ) -> tuple[Var, ...]:
        """Go on where paths rejoin. `carry` is run on each path for the values that it brings."""
        self.require_no_trial()
        points, brought = [], []
        for index, point in enumerate(arrivals):
            self.at = point
            brought.append(tuple(carry(index)))
            points.append(self.at)
        parameters = tuple(
            Var(join_all(map(type_of, column)) or type_of(column[0]))
            for column in zip(*brought, strict=True)
        )
        block = Block(self.span, parameters)
        for point, arguments in zip(points, brought, strict=True):
            point.block.exit = Goto(block, arguments)
        first, *others = points
        self.at = Point(
            block,
            {n: t for n, t in first.names.items() if all(p.names.get(n) is t for p in others)},
            {t: v for t, v in first.held.items() if all(p.held.get(t) is v for p in others)},
            tuple(fact for fact in first.facts if all(fact in p.facts for p in others)),
            is_simple=all(point.is_simple for point in points),
            records={v: r for v, r in first.records.items() if all(v in p.records for p in others)},
        )
        return parameters


def type_of(operand: Operand) -> Type:
    return operand.type if isinstance(operand, Var) else SymbolSet.of([operand])


def alive(points: Sequence[Point]) -> list[Point]:
    return [point for point in points if not point.is_dead]
