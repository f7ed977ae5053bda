"""Flattens the statements of a task into blocks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import assert_never, cast

from lspdsl.core.actions import RETURN, Operation, Verb
from lspdsl.core.symbols import NOTHING, SymbolSet
from lspdsl.core.types import ListType, Type, Variant, holds_cells
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import decisions, terms
from lspdsl.language.analysis.terms import Term
from lspdsl.lowering.builder import Builder, NotStraight, Point, alive
from lspdsl.lowering.compute import MAX_SYMBOLS
from lspdsl.lowering.flatten_expressions import ExpressionFlattener
from lspdsl.lowering.inlining import Inlining, type_arguments
from lspdsl.lowering.ssa import RULED_OUT, Goto, Operand, Var

# A formula is computed at its assignment, and not at its use, if its table has at most this many
# cases, or if it would otherwise keep more than this many inputs live.
_CHEAP_CASES = 1_000
_MOST_LIVE_INPUTS = 12

# The names that may be read after a statement.
LiveNames = frozenset[str]


@dataclass
class _Loop:
    later: LiveNames
    breaks: list[Point] = field(default_factory=list)
    continues: list[Point] = field(default_factory=list)


def flatten(
    task: tast.Task,
    library: Callable[[Type, str], tast.Task],
    has_simple: bool,
    inlining: Inlining | None = None,
) -> Builder:
    """With `has_simple`, the calls that need no subtask are left to the DNN."""
    builder = Builder(task.span, task.signature.parameters)
    _Flattener(builder, library, has_simple, inlining).block(task.body, LiveNames())
    if inlining and inlining.has_conflict:
        inlining.start_again()
        return flatten(task, library, has_simple, inlining)
    return builder


class _Returned(Exception):
    """An inlined call has come to its `return`."""

    def __init__(self, results: Sequence[Term]) -> None:
        self.results = results


def _names_read(*nodes: tast.Node) -> LiveNames:
    return frozenset(node.name for node in tast.walk(*nodes) if isinstance(node, tast.Variable))


class _Flattener:
    def __init__(
        self,
        builder: Builder,
        library: Callable[[Type, str], tast.Task],
        has_simple: bool,
        inlining: Inlining | None,
    ) -> None:
        self._builder, self._inlining = builder, inlining
        self._expressions = ExpressionFlattener(builder, library, self._inline)
        self._computer = self._expressions.computer
        self._has_simple = has_simple
        self._loops: list[_Loop] = []

    def block(self, statements: tast.Block, later: LiveNames) -> None:
        afterwards = [later]
        for statement in reversed(statements):
            rebound = statement.names if isinstance(statement, tast.Assign) else ()
            jumps = self._live_after_jump()
            afterwards.append(afterwards[-1].difference(rebound) | _names_read(statement) | jumps)
        for statement, after in zip(statements, reversed(afterwards[:-1]), strict=True):
            if not self._builder.at.is_dead:
                with self._expressions.at(statement.span):
                    self._statement(cast(tast.AnyStatement, statement), after)

    def _inline(self, call: tast.Call, arguments: Sequence[Term]) -> Sequence[Term] | None:
        builder, inlining, results = self._builder, self._inlining, None
        if not inlining or builder.at.is_dead:
            return None
        if inlining.is_worth_a_trial(call, any(map(builder.parts_of, arguments))):
            names, parameters = builder.at.names, (name for name, _ in call.signature.parameters)
            with builder.trial(dict(type_arguments(call))), inlining.inside(call):
                builder.at = replace(
                    builder.at, names=dict(zip(parameters, arguments, strict=True))
                )
                try:
                    self.block(call.task.body, LiveNames())
                except _Returned as returned:
                    results, builder.at = returned.results, replace(builder.at, names=names)
                else:
                    raise NotStraight
        if results is None and inlining.would_show(call):
            raise NotStraight
        inlining.decide(call, results is not None)
        return results

    def _statement(self, node: tast.AnyStatement, later: LiveNames) -> None:
        builder = self._builder
        builder.visit(node)
        match node:
            case tast.Assign():
                self._assign(node, later)
            case tast.Return():
                self._return(node)
            case tast.Fail():
                is_simple = self._has_simple and builder.at.is_simple
                builder.end(RULED_OUT if is_simple else Operation(Verb.FAIL, node.message))
            case tast.Emit():
                operands = self._expressions.operands(node.values)
                # A symbol prints the same whatever its type, so one action serves them all.
                types = (NOTHING if isinstance(v.type, SymbolSet) else v.type for v in node.values)
                builder.step(Operation(Verb.EMIT, tuple(types)), operands, ())
            case tast.If():
                self._if(node, later)
            case tast.Match():
                self._match(node, later)
            case tast.For() | tast.While():
                self._loop(node, later)
            case tast.Jump():
                loop = self._loops[-1]
                self.block(node.conversions, loop.later)
                (loop.breaks if node.keyword == "break" else loop.continues).append(builder.at)
                builder.at = builder.unreachable()
            case tast.Claim():
                raise AssertionError("only a property has claims, and none is lowered")
            case _:
                assert_never(node)

    def _assign(self, node: tast.Assign, later: LiveNames) -> None:
        builder = self._builder
        if node.names and later.isdisjoint(node.names) and _is_conversion(node):
            # Nothing reads the name again, so whatever converts it can be left out.
            builder.bind({node.names[0]: terms.unknown(node.values[0].type)})
            builder.visit(node.values[0])
            return
        values = self._expressions.several(node.values)
        for name, term in zip(node.names, values, strict=True):
            if name in later and self._is_computed_eagerly(term):
                self._computer.operand(term)
        builder.bind(dict(zip(node.names, values, strict=True)))

    def _is_computed_eagerly(self, term: Term) -> bool:
        waiting = len(self._computer.inputs(term))
        if waiting > _MOST_LIVE_INPUTS:
            return self._builder.symbols(term).size <= MAX_SYMBOLS
        return waiting > 1 and self._computer.cases(term) <= _CHEAP_CASES

    def _live_after_jump(self) -> LiveNames:
        return self._loops[-1].later if self._loops else LiveNames()

    def _return(self, node: tast.Return) -> None:
        builder = self._builder
        values = self._expressions.several(node.values)
        if builder.is_inlining:
            raise _Returned(values)
        if self._has_simple and builder.at.is_simple:
            builder.end(RULED_OUT)
        elif node.tail_call:
            builder.end(RETURN, [self._computer.operand(term) for term in values])
        else:
            builder.end(RETURN, self._expressions.in_slots(node.values, values))

    def _rejoin(
        self, arrivals: Sequence[Point], later: LiveNames, after: tast.Node | None = None
    ) -> None:
        """Names that differ between the paths, and are read later, become parameters."""
        builder = self._builder
        points = alive(arrivals)
        if len(points) < 2:
            builder.at = points[0] if points else builder.unreachable()
            return
        common = {
            t for t, var in points[0].held.items() if all(p.held.get(t) is var for p in points)
        }
        carried = [
            name
            for name, term in points[0].names.items()
            if name in later
            and all(name in point.names for point in points)
            and (
                any(p.names[name] is not term for p in points)
                or not _is_computable_from(term, common)
            )
        ]
        parameters = builder.join(
            points, lambda index: [self._computer.operand(points[index].names[n]) for n in carried]
        )
        builder.at.block.cut_point = after
        builder.bind(dict(zip(carried, map(self._expressions.named, parameters), strict=True)))

    def _if(self, node: tast.If, later: LiveNames) -> None:
        builder = self._builder
        ends = []
        for arm in node.arms:
            otherwise: list[Point] = []
            if arm.condition:
                taken, otherwise = self._expressions.branch(arm.condition)
                builder.at = self._assuming(taken, arm.condition, holds=True)
            self.block(arm.body, later)
            ends.append(builder.at)
            if arm.condition:
                builder.at = self._assuming(otherwise, arm.condition, holds=False)
        self._rejoin(ends, later, after=node)

    def _assuming(self, points: list[Point], condition: tast.Expression, holds: bool) -> Point:
        """Joins the paths on which a condition has one value, and keeps that value as a fact."""
        builder = self._builder
        builder.at = self._computer.gather(points)
        if len(alive(points)) > 1 and tast.is_formula(condition):
            builder.assume(self._expressions.term(condition), holds)
        return builder.at

    def _match(self, node: tast.Match, later: LiveNames) -> None:
        builder = self._builder
        subjects = self._expressions.several(node.subjects)
        types = map(builder.type_here, tast.types_of(node.subjects))
        places = list(map(decisions.Place, types, subjects))
        arrivals: dict[int, list[Point]] = defaultdict(list)
        decision = decisions.decide(node.span, node.cases, places, builder.at.facts)
        with self._expressions.at(node.subjects[0].span if node.subjects else node.span):
            inside = later | _names_read(node) | self._live_after_jump()
            self._follow(decision, node, arrivals, inside)
        ends = []
        for index, points in sorted(arrivals.items()):
            body = node.cases[index].body
            self._rejoin(
                points,
                later | _names_read(*body) | self._live_after_jump(),
            )
            self.block(body, later)
            ends.append(builder.at)
        self._rejoin(ends, later, after=node)

    def _follow(
        self,
        decision: decisions.Decision,
        node: tast.Match,
        arrivals: dict[int, list[Point]],
        later: LiveNames,
    ) -> None:
        builder = self._builder
        if isinstance(decision, decisions.Test):
            term = self._fetch(decision.place)
            points = self._computer.switch(term, [symbols for symbols, _ in decision.arms])
            for point, (symbols, arm) in zip(points, decision.arms, strict=True):
                if not point.is_dead:
                    builder.at = point
                    builder.assume(terms.member_of(term, symbols))
                    self._follow(arm, node, arrivals, later)
        elif isinstance(decision, decisions.Chosen):
            names, case = builder.at.names, node.cases[decision.case]
            builder.bind({name: self._fetch(place) for name, place in decision.captures})
            refusals = []
            if case.number_test:
                taken, refused = self._expressions.branch(case.number_test)
                refusals.append(replace(self._computer.gather(refused), names=names))
                builder.at = self._computer.gather(taken)
            taken = [builder.at]
            if case.guard:
                taken, refused = self._expressions.branch(case.guard)
                refusals.append(self._assuming(refused, case.guard, holds=False))
            arrivals[decision.case] += taken
            if decision.otherwise:
                self._rejoin(refusals, later)
                self._follow(decision.otherwise, node, arrivals, later)
        elif not isinstance(decision, decisions.Uncovered):
            # No run reaches what no case covers, and its block is left as ruled out.
            assert_never(decision)

    def _fetch(self, place: decisions.Place) -> Term:
        """Get a part of a subject into a slot. The tests so far have shown that it exists."""
        builder, parent = self._builder, place.parent
        if parent and place.term not in builder.at.held:
            record = self._fetch(parent)
            if place.step == "read" and (parts := builder.parts_of(record)):
                return builder.term_of(parts[0])
            if isinstance(place.step, tuple) and (known := builder.field_of(record, *place.step)):
                return known
            whole = self._computer.operand(record)
            if isinstance(place.step, str):
                builder.hold({place.term: builder.dms(place.step, [whole], place.type)})
            else:
                member = place.step[0]
                types = cast(Variant, parent.type).fields(member)
                fields = [parent.part((member, index)).term for index in range(len(types))]
                builder.hold(dict(zip(fields, builder.unpack(whole, types), strict=True)))
        return place.term

    def _loop(self, node: tast.For | tast.While, later: LiveNames) -> None:
        builder, expressions = self._builder, self._expressions
        inside = later | _names_read(node) | self._live_after_jump()
        carried = {name: Var(t, name) for name, t in node.carried.items() if name in inside}
        items = expressions.operands((node.items,)) if isinstance(node, tast.For) else []
        rests = (
            [Var(ListType(cast(ListType, node.items.type).element), f"*{node.name}")]
            if isinstance(node, tast.For)
            else []
        )

        def loop_arguments() -> list[Operand]:
            return [self._computer.operand(builder.at.names[n], v.type) for n, v in carried.items()]

        head = expressions.enter_loop(
            node, (*carried.values(), *rests), [*loop_arguments(), *items]
        )
        builder.bind({name: expressions.named(var) for name, var in carried.items()})
        # Backwards, so that a value with two names goes by its first.
        for name, term in reversed([*builder.at.names.items()]):
            if name in inside and (var := builder.at.held.get(term)) and holds_cells(var.type):
                head.shared[var] = name
        if isinstance(node, tast.For):
            done, item, rests[0] = expressions.take_next(rests[0])
            builder.bind({node.name: expressions.named(item)})
        else:
            going_on, over = expressions.branch(node.condition)
            done = self._assuming(over, node.condition, holds=False)
            builder.at = self._assuming(going_on, node.condition, holds=True)
        self._loops.append(loop := _Loop(inside))
        self.block(node.body, inside)
        self._loops.pop()
        for point in alive([builder.at, *loop.continues]):
            builder.at = point
            arguments = (*loop_arguments(), *rests)
            builder.at.block.exit = Goto(head, arguments)
        builder.at = done
        self.block(node.conversions, later)
        self._rejoin([builder.at, *loop.breaks], later)


def _is_conversion(node: tast.Assign) -> bool:
    (value, *others) = node.values
    return not others and isinstance(value, tast.Widen) and isinstance(value.operand, tast.Variable)


def _is_computable_from(term: Term, held: set[Term]) -> bool:
    """Whether a term can be worked out from these values alone."""
    parts = terms.in_order([term], held)
    return all(part in held or part.operator not in ("unknown", "lookup") for part in parts)
