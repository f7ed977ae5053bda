"""Flattens expressions: calls become steps in their order, and formulas stay terms."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import assert_never, cast

from lspdsl.core.actions import CELL_CALLS, Operation, Verb
from lspdsl.core.symbols import BOOL, FALSE, TRUE, SymbolSet
from lspdsl.core.types import ListType, NatType, Type, Variant
from lspdsl.errors import Span
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.analysis.call_terms import call_terms, facts_after
from lspdsl.language.analysis.terms import Term
from lspdsl.lowering.builder import Builder, Point
from lspdsl.lowering.digits import Digits
from lspdsl.lowering.ssa import Block, Goto, Operand, Var

_CANNOT_FAIL = ("newList", "newStack", "isEmpty", "rightShift")

# From a call and its arguments to its results. None if it is not inlined.
Inline = Callable[[tast.Call, Sequence[Term]], Sequence[Term] | None]


class ExpressionFlattener:
    def __init__(
        self, builder: Builder, library: Callable[[Type, str], tast.Task], inline: Inline
    ) -> None:
        self._builder, self._inline = builder, inline
        self._digits = Digits(builder, library)
        self.computer = self._digits.computer

    @contextmanager
    def at(self, span: Span) -> Iterator[None]:
        """Steps and refusals within are put down to this place in the source."""
        builder = self._builder
        # The steps of an inlined call belong to the call.
        outer, builder.span = builder.span, builder.span if builder.is_inlining else span
        yield
        builder.span = outer

    def several(self, nodes: tuple[tast.Expression, ...]) -> Sequence[Term]:
        if len(nodes) == 1 and isinstance(nodes[0], tast.Call):
            return self._call(nodes[0])
        return [self.term(node) for node in nodes]

    def operands(self, nodes: tuple[tast.Expression, ...]) -> list[Operand]:
        return self.in_slots(nodes, [self.term(node) for node in nodes])

    def in_slots(self, nodes: Sequence[tast.Expression], values: Sequence[Term]) -> list[Operand]:
        made = []
        for node, term in zip(nodes, values, strict=True):
            with self.at(node.span):
                made.append(self.computer.operand(term, node.type))
        return made

    def term(self, expression: tast.Expression) -> Term:
        builder, node = self._builder, cast(tast.AnyExpression, expression)
        match node:
            case tast.Variable():
                return builder.at.names.get(node.name) or terms.unknown(node.type)
            case tast.Constant() if not isinstance(node.value, list):
                return terms.constant(node.value)
            case tast.Operator():
                return terms.apply(node.name, *map(self.term, node.operands))
            case tast.Membership():
                return terms.member_of(self.term(node.operand), node.symbols)
            case tast.Keep():
                builder.bind({node.name: self.term(node.value)})
                return builder.at.names[node.name]
            case tast.Field():
                return self._field(node)
            case tast.Logic() if tast.is_formula(node):
                return terms.apply(node.operator, *map(self.term, node.operands))
            case tast.Conditional() if tast.is_formula(node):
                return terms.apply(
                    "select", *map(self.term, (node.condition, node.then, node.otherwise))
                )
            case tast.Logic():
                return self.named(
                    self.computer.choose(self.branch(node), (TRUE, FALSE).__getitem__)
                )
            case tast.Conditional():
                sides = node.then, node.otherwise
                ways = self.branch(node.condition)
                return self.named(
                    self.computer.choose(ways, lambda n: self.operands((sides[n],))[0])
                )
            case tast.Call():
                return self._call(node)[0]
            case tast.Same() | tast.Emitted():
                raise AssertionError("examples and properties are not lowered")
        builder.visit(node)
        with self.at(node.span):
            if isinstance(node, tast.DmsCall):
                return self._dms(node)
            made = self._memory(node)
            return builder.term_of(made) if made in builder.at.records else self.named(made)

    def named(self, operand: Operand) -> Term:
        """A term for a value about which nothing more is known."""
        if not isinstance(operand, Var):
            return terms.constant(operand)
        term = terms.unknown(operand.type)
        self._builder.hold({term: operand})
        return term

    def branch(self, node: tast.Expression) -> tuple[list[Point], list[Point]]:
        if isinstance(node, tast.Operator) and node.name == "not":
            return self.branch(node.operands[0])[::-1]
        if isinstance(node, tast.Logic) and not tast.is_formula(node):
            return self.computer.short_circuit(node.operator, node.operands, self.branch)
        condition = self.term(node)
        with self.at(node.span):
            return self.computer.branch(condition)

    def _call(self, node: tast.Call) -> Sequence[Term]:
        builder = self._builder
        arguments = [self.term(argument) for argument in node.arguments]
        results = call_terms(node, arguments)
        builder.visit(node)
        if results and all(each in builder.at.held for each in results):
            return list(map(self._first_term, results))
        operands = self.in_slots(node.arguments, arguments)
        pairs = zip(arguments, operands, strict=True)
        given = [term if isinstance(each, Var) else terms.constant(each) for term, each in pairs]
        with self.at(node.span):
            if (inlined := self._inline(node, given)) is not None:
                return list(map(self._known_as, inlined, results))
            operation = Operation(Verb.CALL, node.task.signature.id)
            made = builder.step(operation, operands, node.results, table=node.task.table)
        if node.task.signature.holds_cells:
            builder.forget_loads()
        builder.hold(dict(zip(results, made, strict=True)))
        builder.at = replace(builder.at, facts=facts_after(node, results, builder.at.facts))
        return results

    def _known_as(self, value: Term, result: Term) -> Term:
        """Ties what an inlined call gives to the term that the checker has for its result."""
        if value not in self._builder.at.held:
            return value
        self._builder.hold({result: self._builder.at.held[value]})
        return self._first_term(result)

    def _first_term(self, term: Term) -> Term:
        """A list or a record goes by one term. A symbol keeps its own, and with that its facts."""
        var = self._builder.at.held[term]
        return term if isinstance(var.type, SymbolSet) else self._builder.term_of(var)

    def _field(self, node: tast.Field) -> Term:
        builder, record = self._builder, self.term(node.record)
        types = cast(Variant, builder.type_here(node.record.type)).fields(node.member)
        if known := builder.field_of(record, node.member, node.index):
            return known
        fields = [terms.answer((node.member, n), [record], type_) for n, type_ in enumerate(types)]
        if fields[node.index] not in builder.at.held:
            made = builder.unpack(self.computer.operand(record), types)
            builder.hold(dict(zip(fields, made, strict=True)))
        return fields[node.index]

    def _dms(self, node: tast.DmsCall) -> Term:
        builder, arguments = self._builder, [self.term(argument) for argument in node.arguments]
        if node.name == "load":
            term = builder.at.loaded.get(arguments[0]) or terms.unknown(
                builder.type_here(node.result)
            )
            builder.at = replace(builder.at, loaded={**builder.at.loaded, arguments[0]: term})
        elif node.name in CELL_CALLS:
            # Its answer depends on when it is made, so it is never the same as another's.
            term = terms.unknown(node.result)
        else:
            term = terms.answer(node.name, arguments, builder.type_here(node.result))
        if term not in builder.at.held:
            operands = self.in_slots(node.arguments, arguments)
            made = builder.dms(node.name, operands, node.result, node.name in _CANNOT_FAIL)
            builder.hold({term: made})
        if node.name == "overwrite":
            builder.forget_loads()
        return term

    def _memory(self, node: tast.Construction) -> Operand:
        builder = self._builder
        match node:
            case tast.Constant():
                return builder.literal(node.value, node.type)
            case _ if (value := tast.literal_value(node)) is not None:
                return builder.literal(value, node.type)
            case tast.Widen():
                term = self.term(node.operand)
                builder.assume(terms.member_of(term, cast(SymbolSet, node.operand.type)))
                return self._digits.number(term, node.type)
            case tast.MakeRecord():
                values = self.several(node.fields)
                if len(values) == len(node.fields):
                    return builder.pack(
                        [node.member, *self.in_slots(node.fields, values)], node.type
                    )
                return builder.pack([node.member, *map(self.computer.operand, values)], node.type)
            case tast.MakeList():
                items = self.operands((*node.items, node.rest) if node.rest else node.items)
                made = items.pop() if node.rest else builder.new_list(node.type)
                for item in reversed(items):
                    made = builder.dms("rightShift", [made, item], node.type)
                return made
            case tast.Comprehension():
                return self._comprehension(node)
            case _:
                assert_never(node)

    def _comprehension(self, node: tast.Comprehension) -> Var:
        builder = self._builder
        backwards = self._collect(node, 0, builder.new_list(node.type))
        return self._fold(
            node,
            backwards,
            builder.new_list(node.type),
            lambda item, made: builder.dms("rightShift", [made, item], node.type),
        )

    def _collect(self, node: tast.Comprehension, depth: int, made: Var) -> Var:
        """`made` with the elements from the clauses at `depth` and below put in front of it."""
        builder = self._builder
        if depth == len(node.clauses):
            return builder.dms("rightShift", [made, *self.operands((node.element,))], node.type)
        clause = node.clauses[depth]

        def add(item: Var, made: Var) -> Var:
            builder.bind({clause.name: self.named(item)})
            if not clause.conditions:
                return self._collect(node, depth + 1, made)
            ways = self.computer.short_circuit("and", clause.conditions, self.branch)
            chosen = self.computer.choose(
                ways, lambda n: made if n else self._collect(node, depth + 1, made)
            )
            return cast(Var, chosen)

        (items,) = self.operands((clause.items,))
        names = builder.at.names
        made = self._fold(clause, items, made, add, cast(ListType, clause.items.type).element)
        builder.at = replace(builder.at, names=names)
        return made

    def _fold(
        self,
        node: tast.Node,
        items: Operand,
        first: Var,
        add: Callable[[Var, Var], Var],
        element: Type | None = None,
    ) -> Var:
        builder = self._builder
        element = cast(ListType, first.type).element if element is None else element
        rest, made = Var(ListType(element)), Var(first.type)
        head = self.enter_loop(node, (rest, made), (items, first))
        done, item, following = self.take_next(rest)
        grown = add(item, made)
        builder.at.block.exit = Goto(head, (following, grown))
        builder.at = done
        return made

    def enter_loop(
        self, node: tast.Node, parameters: tuple[Var, ...], first: Sequence[Operand]
    ) -> Block:
        builder = self._builder
        head = Block(builder.span, parameters, cut_point=node)
        builder.at.block.exit, builder.at.block.enters_loop = Goto(head, tuple(first)), True
        builder.at = replace(builder.at, block=head)
        builder.forget_loads()
        return head

    def take_next(self, rest: Var) -> tuple[Point, Var, Var]:
        """Continues where `rest` has an element. Gives the other point, the head and the tail."""
        builder = self._builder
        is_empty = self.named(builder.dms("isEmpty", [rest], BOOL))
        (done,), (builder.at,) = self.computer.branch(is_empty)
        item = builder.dms("read", [rest], cast(ListType | NatType, rest.type).element)
        return done, item, builder.dms("leftShift", [rest], rest.type)
