"""Checks the statements of a body."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from lspdsl.core.actions import UNREACHABLE
from lspdsl.core.symbols import BOOL, NOTHING
from lspdsl.core.types import (
    Type,
    holds_cells,
    is_extended,
    is_optional,
    is_text,
    is_union,
    optional,
    parts,
    tuple_type,
    variables_in,
)
from lspdsl.errors import Span, SpecError, plural
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import decisions, terms
from lspdsl.language.analysis.terms import Facts, Term
from lspdsl.language.checker import bindings, conditions, cursors, expressions, loops, raising
from lspdsl.language.checker.annotations import ClosureTooLargeError, TooLargeError
from lspdsl.language.checker.branching import as_if, shown_by, tail_branches
from lspdsl.language.checker.calls import as_one
from lspdsl.language.checker.containers import is_iterator, plain
from lspdsl.language.checker.context import (
    Binding,
    Context,
    Scope,
    Typed,
    Unusable,
    is_spread,
    nodes_of,
    opaque,
    types_of,
)
from lspdsl.language.checker.conversions import coerce, not_none, unwrapped, wrong_type
from lspdsl.language.checker.expressions import bindable, several
from lspdsl.language.checker.joins import CLASH_HINT, Exit, convert_at, either, merge, unbound
from lspdsl.language.checker.lowest_terms import in_lowest_terms
from lspdsl.language.checker.misuse import MisuseError, raised_by, raised_for
from lspdsl.language.checker.patterns import (
    PatternChecker,
    captured_by,
    opened_for,
    tests_symbols_only,
)
from lspdsl.language.checker.records import alternatives
from lspdsl.language.checker.solver import TaskUnit
from lspdsl.language.checker.truth import known_truth
from lspdsl.language.desugar.nodes import Apply, Builtin, Change, Invoke, Rethrow, Throw, assign
from lspdsl.language.syntax import ast


@dataclass
class _Jumps:
    breaks: list[Exit] = field(default_factory=list)
    continues: list[Exit] = field(default_factory=list)


class BodyChecker:
    """A statement's method adds to a block, updates the scope, and says if the path goes on."""

    def __init__(
        self,
        context: Context,
        results: Sequence[Type | None],
    ) -> None:
        """A result that is None is to be inferred."""
        self._context = context
        self._results = results
        self._fixpoint: loops.Fixpoint | None = None
        self._loops: list[_Jumps] = []
        self._pulled: dict[ast.For, tuple[ast.Name, ast.While]] = {}
        # When each `return` is reached and what it gives, for a table's callers.
        self.returns: list[tuple[Facts, tuple[Term, ...]]] = []

    def block(self, statements: ast.Block, into: tast.Block) -> bool:
        for statement in statements:
            try:
                goes_on = self._statement(statement, into)
                self._check_seen(statement.span)
                if not goes_on:
                    return False
            except (SpecError, OverflowError) as error:
                self._report(error, statement.span)
                lost = dict.fromkeys(loops.names_bound_in([statement]), Unusable())
                self._context.scope = self._context.scope.bind(lost)
                # Once a `try` turns out to be above, this raises. What follows must widen nothing.
                may_raise = (
                    isinstance(error, MisuseError)
                    and self._context.program.desugarer.catches_misuse
                )
                if may_raise or any(
                    isinstance(n, ast.Return | ast.Fail) for n in ast.walk(statement)
                ):
                    return False
        return True

    def _check_seen(self, span: Span) -> None:
        context, heap = self._context, self._context.program.heap
        if not (context.function and context.function.is_sharing):
            return
        if heap.changed_sites is None:
            heap.seen.add(span)
        elif span not in heap.seen and not context.faults:
            title = "this uses a list in a way that cannot be followed where lists are shared"
            raise SpecError.at(span, title, "move it into a task of its own")

    def _report(self, error: Exception, span: Span) -> None:
        if not isinstance(error, SpecError):
            error = SpecError.at(span, str(error), "compute on `Nat` or `Int`, or in smaller steps")
        findings = self._context.program.findings
        if isinstance(error, ClosureTooLargeError) and not findings.closures_nest:
            findings.closures_nest = True
        elif isinstance(error, TooLargeError) and not self._context.module.is_library:
            findings.nests = True
        # A clash is one fault, however often its name is read.
        known = {each.title for each in self._context.faults if each.hint == CLASH_HINT}
        self._context.faults += (each for each in error.diagnostics if each.title not in known)

    def _statement(self, node: ast.Node, into: tast.Block) -> bool:
        match node:
            case ast.Assign(targets=(ast.Tuple(),), value=ast.Conditional() as choice):
                return self._if(as_if(choice, lambda side: replace(node, value=side)), into)
            case Change() if is_union(self._held_by(node.receiver)):
                return self._change_by_tag(node, into)
            case ast.Assign():
                bindings.assign(self._context, node, into)
            # The library lacks this for one kind of a tagged value, which a run may never have.
            case ast.Invalid() if self._context.module.is_runtime and any(
                map(is_union, self._context.parameters)
            ):
                into.append(tast.Fail(node.span, node.fault.title))
                return False
            case ast.Invalid():
                self._report(SpecError([replace(node.fault, is_refusal=True)]), node.span)
                known = self._context.scope.names
                self._context.scope = self._context.scope.bind(
                    {n: Unusable() for n in node.names if n not in known}
                )
                return not self._context.module.is_library
            case ast.Delete(targets=(ast.Name(text=name),)):
                deleted = Unusable(
                    f"`{ast.as_written(name)}` may have been deleted", "bind it again"
                )
                self._context.scope = self._context.scope.bind({name: deleted})
            case ast.Return():
                return self._return(node, into)
            case ast.If():
                return self._if(node, into)
            case ast.Match():
                return self._match(node, into)
            case ast.For() | ast.While():
                return self._loop(node, into)
            case ast.Jump():
                return self._jump(node, into)
            case Throw():
                into += raising.throw(self._context, node)
                return False
            case Rethrow():
                into.append(raising.rethrow(self._context, node))
                return False
            case ast.Fail():
                into.append(tast.Fail(node.span, self._message(node.message)))
                return False
            case ast.Yield():
                raise SpecError.at(node.span, "`yield` belongs in a `def`", "a task can `emit`")
            case ast.Hole():
                hint = "write it, or let `lspdsl learn` find it from the examples"
                self._report(SpecError.at(node.span, "this body is not filled in", hint), node.span)
                return False
            case ast.Evaluate():
                into.append(evaluated := self._evaluate(node))
                # As after `iter(5)` in a `try`. What follows may not be checkable.
                if self._context.unit.is_caught and tast.types_of(evaluated.values) == (NOTHING,):
                    into.append(tast.Fail(node.span, UNREACHABLE))
                    return False
            case ast.Emit():
                into.append(self._emit(node))
            case ast.Claim():
                into.append(self._claim(node))
            case _:
                raise AssertionError(f"desugaring has left a {type(node).__name__}")
        return True

    def _held_by(self, name: ast.Name) -> Type:
        type_ = getattr(self._context.scope.names.get(name.text), "type", NOTHING)
        return parts(type_)[0] if is_optional(type_) else type_

    def _change_by_tag(self, node: Change, into: tast.Block) -> bool:
        """As `dispatch.split`, for a statement: one kind may be in a cell, and another not."""
        context, name, before = self._context, node.receiver.text, self._context.scope.facts
        receiver = not_none(context, context.value(node.receiver), raised_by(node.call.name))
        bindings.bind(context, name, receiver, into)
        kinds = alternatives(context.value(node.receiver).node)
        arms: list[tast.Arm] = []
        exits: list[Exit] = []
        errors: list[SpecError] = []
        for test, value in kinds:
            body: tast.Block = []
            arms.append(tast.Arm(node.span, body, test if len(arms) + 1 < len(kinds) else None))
            with context.within(context.scope):
                try:
                    bindings.bind(context, name, opaque(value), body)
                    bindings.assign(context, node, body)
                    exits.append(Exit(context.scope, body))
                except SpecError as error:
                    errors.append(error)
                    failure = wrong_type(context, node.span, raised_for(error))
                    body[:] = (
                        tast.Assign(node.span, ("_",), (failure,)),
                        tast.Fail(node.span, UNREACHABLE),
                    )
        if not exits:
            raise errors[0]
        into.append(tast.If(node.span, tuple(arms)))
        return self._rejoin(node.span, before, exits, is_total=False)

    def _return(self, node: ast.Return, into: tast.Block) -> bool:
        context = self._context
        if context.in_assertion and node.value:
            raise SpecError.at(node.span, "a property has no result", "write `assert`")
        if branching := tail_branches(node, self._results):
            return self._if(branching, into)
        written = node.value or Builtin(node.span, "None")
        values = bindings.results(context, written, self._results, into)
        if isinstance(unit := context.unit, TaskUnit) and unit.declared:
            values = bindings.widening_the_results(context, unit, values, into)
        into.append(tast.Return(node.span, nodes_of(values)))
        self.returns.append((context.scope.facts, tuple(each.term for each in values)))
        return False

    def _evaluate(self, node: ast.Evaluate) -> tast.Assign:
        values = nodes_of(several(self._context, node.value, ()))
        types = tast.types_of(values)
        calls = (each for each in tast.walk(*values) if isinstance(each, tast.Call))
        has_effect = any(holds_cells(*call.task.signature.parameter_types) for call in calls)
        # Python lets any value be dropped, but one from a built-in is then a slip.
        is_of_use = (
            isinstance(node.value, Invoke | Apply)
            or self._context.module.is_python
            or (isinstance(node.value, ast.Name) and not ast.as_written(node.value.text))
            or has_effect
            or all(t in (NOTHING, optional(NOTHING)) for t in types)
        )
        if not values or not is_of_use:
            hint = "it makes a new value: bind that to a name, or to `_` to discard it"
            raise SpecError.at(node.span, "this value is not used", hint)
        return tast.Assign(node.span, ("_",) * len(types), values)

    def _emit(self, node: ast.Emit) -> tast.Emit:
        context = self._context
        if context.in_assertion:
            raise SpecError.at(node.span, "a property cannot emit", "write `assert`")
        values = [expressions.printable(context, context.value(each)) for each in node.values]
        for each in values:
            if any(not variable.comparable for variable in variables_in(each.type)):
                title = f"a `{each.type}` can be passed on, never emitted"
                raise SpecError.at(each.span, title, "give the task the type itself")
        cast(TaskUnit, context.unit).task.emits = True
        return tast.Emit(node.span, nodes_of(values))

    def _message(self, node: ast.Node) -> str:
        if isinstance(node, ast.Text):
            return node.text
        if isinstance(node, ast.Literal) and isinstance(node.symbol, str):
            return node.symbol
        message = expressions.value(self._context, node).node
        if not isinstance(message, tast.Constant) or not is_text(message.type):
            raise SpecError.at(node.span, "`fail` takes a fixed text", 'write `fail "message"`')
        return "".join(cast(list[str], message.value))

    def _claim(self, node: ast.Claim) -> tast.Claim:
        context = self._context
        if not context.in_assertion:
            hint = "in a task, write `assert`"
            raise SpecError.at(node.span, f"`{node.keyword}` belongs in a property", hint)
        condition = conditions.condition(context, node.condition)
        context.scope = context.scope.where(condition.term)
        return tast.Claim(node.span, node.keyword, condition.node)

    def _condition(self, node: ast.Node) -> Typed:
        """A faulty condition is reported, and the blocks under it are still checked."""
        try:
            return conditions.condition(self._context, node)
        except SpecError as error:
            self._report(error, node.span)
            return Typed(tast.Variable(node.span, BOOL, ""), terms.unknown(BOOL))

    def _branch(
        self,
        scope: Scope,
        body: ast.Block,
        into: tast.Block,
        exits: list[Exit],
        bound: Sequence[str] = (),
    ) -> bool:
        """Check one way through. True if it goes on having ruled nothing more out."""
        with self._context.within(scope):
            bindings.hold_for_use(self._context, bound, into)
            if self.block(body, into):
                exits.append(Exit(self._context.scope, into))
                return self._context.scope.facts == scope.facts
        return False

    def _rejoin(self, span: Span, before: Facts, exits: list[Exit], is_total: bool) -> bool:
        scope = merge(self._context, span, before, exits, is_total)
        self._context.scope = scope or self._context.scope
        return scope is not None

    def _if(self, node: ast.If, into: tast.Block) -> bool:
        context, before = self._context, self._context.scope.facts
        arms: list[tast.Arm] = []
        exits: list[Exit] = []
        is_total, otherwise = True, node.otherwise
        # What the conditions so far have shown of names.
        shown: list[Builtin] = []
        for written in node.arms:
            known = context.scope.facts
            condition = self._condition(written.condition)
            is_total &= context.scope.facts == known
            body = (
                *bindings.narrowed(context, [*shown, *shown_by(written.condition, True)]),
                *written.body,
            )
            if known_truth(condition):
                otherwise, shown = body, []
                break
            if known_truth(condition) is None:
                arms.append(tast.Arm(written.span, [], condition.node))
                taken = context.scope.where(condition.term)
                is_total &= self._branch(taken, body, arms[-1].body, exits)
                context.scope = context.scope.where(condition.term, holds=False)
                shown += shown_by(written.condition, False)
        if not arms:
            return self.block(otherwise, into)
        arms.append(tast.Arm((node.otherwise or (node,))[0].span, [], None))
        otherwise = (*bindings.narrowed(context, shown), *otherwise)
        is_total &= self._branch(context.scope, otherwise, arms[-1].body, exits)
        into.append(tast.If(node.span, tuple(arms)))
        return self._rejoin(node.span, before, exits, is_total)

    def _match(self, node: ast.Match, into: tast.Block) -> bool:
        context = self._context
        expected_types = [terms.ANY_NUMBER] * len(ast.items_of(node.subject))
        subjects = several(
            context, node.subject, expected_types if tests_symbols_only(node) else ()
        )
        subjects = self._as_matched(node, subjects)
        types = types_of(subjects)
        places = [decisions.Place(t, each.term) for t, each in zip(types, subjects, strict=False)]
        before = context.scope.facts
        cases: list[tast.Case] = []
        exits: list[Exit] = []
        is_total = True
        for written in node.cases:
            case, scope, matches = self._case(written, places)
            cases.append(case)
            captured = [name.text for name in ast.bound_by(written)]
            is_total &= self._branch(scope, written.body, case.body, exits, captured)
            context.scope = context.scope.where(matches, holds=False)
        decision = decisions.decide(node.subject.span, cases, places, before)
        gap = next(decisions.uncovered(decision), None)
        if (
            gap
            and context.function
            and context.function.is_python
            and not context.module.is_library
        ):
            cases.append(tast.Case(node.span, [], (tast.Capture(),) * len(places), None, None))
            exits.append(Exit(context.scope, cases[-1].body))
        elif gap:
            missing = ", ".join(decisions.pattern_for(place, gap.known) for place in places)
            title = f"this `match` does not cover `{missing}`"
            self._report(
                SpecError.at(node.subject.span, title, "add a `case`, or `case _:`"), node.span
            )
        match = tast.Match(node.span, nodes_of(subjects), tuple(cases))
        into.append(in_lowest_terms(context, match))
        return self._rejoin(node.span, before, exits, is_total)

    def _as_matched(self, node: ast.Match, subjects: list[Typed]) -> list[Typed]:
        """A list pattern takes a linked list apart, however the body holds it."""
        inside = ast.walk(*(case.pattern for case in node.cases))
        has_lists = any(isinstance(part, ast.List | ast.Text | ast.Literal) for part in inside)
        if not (self._context.module.is_runtime or is_spread(subjects)):
            subjects = [unwrapped(self._context, n) if is_extended(n.type) else n for n in subjects]
        types = types_of(subjects)
        if holds_cells(*types):
            subjects = [as_one(subjects)] if is_spread(subjects) else subjects
            patterns = [case.pattern for case in node.cases]
            whole = subjects[0].type if len(subjects) == 1 else tuple_type(*types_of(subjects))
            opened = opened_for(whole, patterns)
            wanted = (opened,) if len(subjects) == 1 else parts(opened)
            return [coerce(self._context, *each) for each in zip(subjects, wanted, strict=True)]
        if self._context.module.is_runtime or not has_lists or types == tuple(map(plain, types)):
            return subjects
        if is_spread(subjects):
            subjects = [as_one(subjects)]
        return [coerce(self._context, each, plain(each.type)) for each in subjects]

    def _case(self, node: ast.Case, places: list[decisions.Place]) -> tuple[tast.Case, Scope, Term]:
        """The case with its body still empty, the scope of that body, and when it is chosen."""
        context = self._context
        written = ast.items_of(node.pattern)
        if isinstance(node.pattern, ast.Name) and node.pattern.text == "_":
            written *= len(places)
        if len(places) == 1:
            written = (node.pattern,)
        if len(written) != len(places):
            title = (
                f"this has {plural(len(written), 'pattern')} for {plural(len(places), 'subject')}"
            )
            raise SpecError.at(node.pattern.span, title, "alternatives are joined by `|`")
        checker = PatternChecker(context)
        patterns = tuple(checker.check(w, p.type) for w, p in zip(written, places, strict=True))
        ways = list(decisions.ways(patterns, places))
        matches = terms.apply("or", *(way.condition for way in ways))
        captured = captured_by(context, node.pattern, ways)
        scope = context.scope.bind(captured).where(matches)

        def test(conditions: Sequence[ast.Node]) -> tast.Expression | None:
            nonlocal scope, matches
            if not conditions:
                return None
            with context.within(scope):
                holds = self._condition(ast.Logic(node.pattern.span, "and", tuple(conditions)))
            scope, matches = scope.where(holds.term), terms.apply("and", matches, holds.term)
            return holds.node

        number_test = test(checker.comparisons)
        if node.guard:
            before = context.scope.names
            context.scope = context.scope.bind(
                {n: either(n, matches, b, before.get(n, unbound(n))) for n, b in captured.items()}
            )
        guard = test([node.guard] if node.guard else [])
        return tast.Case(node.span, [], patterns, number_test, guard), scope, matches

    def _outermost_loop(self, node: ast.For | ast.While, into: tast.Block) -> bool:
        """Checks it until its types, and those of the loops inside it, have settled."""
        context, entry, returns = self._context, self._context.scope, len(self.returns)
        self._fixpoint = fixpoint = loops.Fixpoint(context)
        try:
            for block in fixpoint.passes():
                context.scope, self.returns[returns:] = entry, []
                goes_on = self.block((node,), block)
        finally:
            self._fixpoint = None
        into += block
        return goes_on

    def _loop(self, node: ast.For | ast.While, into: tast.Block) -> bool:
        context = self._context
        if not self._fixpoint:
            return self._outermost_loop(node, into)
        if len(self._loops) == loops.MAX_LOOP_DEPTH:
            title = f"loops nest at most {loops.MAX_LOOP_DEPTH} deep"
            raise SpecError.at(node.span, title, "move the inner loop into a task of its own")
        items = expressions.iterable(context, node.items) if isinstance(node, ast.For) else None
        if isinstance(node, ast.For) and items and is_iterator(items.type):
            return self._loop(self._pulling(node, items, into), into)
        before, body = len(into), tast.Block()
        loop = self._fixpoint.loop(node, len(self._loops))
        entry = context.scope = context.scope.bind(loop.clashes)
        carried = loop.carried(entry)
        head = loops.at_loop_head(entry, carried)
        outer, context.widened = context.widened, {}
        goes_on, jumps = self._round(node, items, head, body)
        widened, context.widened = context.widened, outer
        if loop.grows(entry, carried, jumps.continues, widened):
            # This pass is not the last, and what follows the loop can start from the wider types.
            head, jumps.continues = loops.at_loop_head(entry, carried := loop.carried(entry)), []
        for exit_ in Exit(entry, into), *jumps.continues:
            for name, type_ in carried.items():
                convert_at(context, exit_, name, type_, node.span)
        if isinstance(node, ast.While) and into[before:]:
            with context.within(head):
                into += cursors.started_again(context, node.condition, carried)
        snapshot = cast(tast.Expression, items and items.node)
        if items and into[before:]:
            # The list is of the names as they were before those conversions.
            name = context.hidden_name()
            into.insert(before, tast.Assign(items.span, (name,), (items.node,)))
            items = Typed(tast.Variable(items.span, items.type, name), items.term)
        ending: tast.Block = []
        exits: list[Exit] = []
        if isinstance(node, ast.For) or not known_truth(goes_on):
            self._branch(head.where(goes_on.term, holds=False), node.otherwise, ending, exits)
        exits += jumps.breaks
        if isinstance(node, ast.For) and items:
            expressions.note_snapshot(context, node.items, snapshot, body)
            into.append(
                tast.For(node.span, carried, body, ending, bindable(node.target), items.node)
            )
        else:
            into.append(tast.While(node.span, carried, body, ending, goes_on.node))
        if not self._rejoin(node.span, entry.facts, exits, is_total=False):
            return False
        for name in filter(str.islower, loop.bound - context.scope.names.keys()):
            title = (
                f"`{ast.as_written(name)}` is bound only inside the loop, which may not run at all"
            )
            context.scope = context.scope.bind({name: Unusable(title, "bind it before the loop")})
        return True

    def _pulling(self, node: ast.For, iterator: Typed, into: tast.Block) -> ast.While:
        """A loop through an iterator takes one element a round, and may leave the rest."""
        span = node.items.span
        if node not in self._pulled:
            name = ast.Name(span, self._context.hidden_name())
            first = assign(node.target, Builtin(span, "current", (name,)))
            moves_on = Builtin(span, "moves on", (name,))
            self._pulled[node] = (
                name,
                ast.While(node.span, moves_on, (first, *node.body), node.otherwise),
            )
        name, loop = self._pulled[node]
        bindings.bind(self._context, name.text, iterator, into)
        return loop

    def _round(
        self, node: ast.For | ast.While, items: Typed | None, head: Scope, into: tast.Block
    ) -> tuple[Typed, _Jumps]:
        """Check one round of a loop. Gives the condition for it, and the ways out of it."""
        context, jumps = self._context, _Jumps()
        with context.within(head):
            if isinstance(node, ast.While):
                goes_on = self._condition(node.condition)
                bound = []
                body = (
                    ()
                    if known_truth(goes_on) is False
                    else (*bindings.narrowed(context, shown_by(node.condition, True)), *node.body)
                )
            elif items:
                goes_on = Typed(items.node, terms.unknown(BOOL))
                element = expressions.element_of(items)
                bound, body = [bindable(node.target)], node.body
                context.scope = context.scope.bind(
                    {bound[0]: Binding(element, terms.unknown(element))}
                )
            self._loops.append(jumps)
            try:
                self._branch(context.scope.where(goes_on.term), body, into, jumps.continues, bound)
            finally:
                self._loops.pop()
        return goes_on, jumps

    def _jump(self, node: ast.Jump, into: tast.Block) -> bool:
        if node.keyword == "pass":
            return True
        if not self._loops:
            raise SpecError.at(node.span, f"`{node.keyword}` belongs in a loop", "write `return`")
        jump = tast.Jump(node.span, "break" if node.keyword == "break" else "continue", [])
        exits = self._loops[-1].breaks if node.keyword == "break" else self._loops[-1].continues
        exits.append(Exit(self._context.scope, jump.conversions))
        into.append(jump)
        return False
