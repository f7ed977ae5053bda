"""Checks expressions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from lspdsl.core.symbols import BOOL, NOTHING, SymbolSet
from lspdsl.core.types import NAT, ListType, Type, holds_cells, is_cell, is_tuple, is_union, parts
from lspdsl.errors import SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.checker import (
    applications,
    calls,
    conditions,
    displays,
    invocation,
    objects,
    operators,
    sharing,
    subscripts,
)
from lspdsl.language.checker.annotations import check_size, declared_member, limit_passed
from lspdsl.language.checker.builtins import drained
from lspdsl.language.checker.containers import (
    element_type,
    is_container,
    is_iterator,
    is_view,
    is_wrapper,
    plain,
)
from lspdsl.language.checker.context import (
    Binding,
    Checked,
    Context,
    Typed,
    already_reported,
    nodes_of,
    opaque,
    types_of,
)
from lspdsl.language.checker.conversions import coerce, copied, not_none, wrong_type
from lspdsl.language.checker.equality import sameness
from lspdsl.language.checker.joins import common_element
from lspdsl.language.checker.layout import has_objects
from lspdsl.language.checker.misuse import MisuseError
from lspdsl.language.checker.range_test import narrow
from lspdsl.language.checker.records import in_sequence, make_tuple
from lspdsl.language.checker.remainders import as_symbol, note_remainder
from lspdsl.language.checker.solver import Snapshot
from lspdsl.language.checker.symbol_sets import is_symbol_set, listed
from lspdsl.language.checker.truth import negated
from lspdsl.language.desugar.laziness import is_lazy
from lspdsl.language.desugar.nodes import Apply, Builtin, Closure, Invoke, Shared
from lspdsl.language.names import find, unknown_name
from lspdsl.language.syntax import ast

# A longer tuple is held as a list if its type would be too large.
_LONGEST_RECORD = 4
# These evaluate all their operands first.
_STRICT = ast.Attribute, ast.Binary, ast.Starred, ast.Subscript, ast.Unary, Builtin


def value(context: Context, node: ast.Node, expected: Type | None = None) -> Typed:
    try:
        typed = _value(context, node, expected)
    except MisuseError as error:
        typed = _raising(context, node, error)
    check_size(typed.type, node.span)
    wants_a_symbol = isinstance(expected, SymbolSet) and expected.numbers
    return as_symbol(context, typed) if wants_a_symbol else typed


def _raising(context: Context, node: ast.Node, error: MisuseError) -> Typed:
    """The exception, after the operands, if a `try` above may expect it."""
    context.unit.raises = True
    is_expected = context.module.is_python or context.program.desugarer.catches_misuse
    is_strict = isinstance(node, _STRICT) or (
        isinstance(node, ast.Comparison) and not node.operators[1:]
    )
    if not (context.unit.is_caught and is_expected and is_strict):
        raise error
    try:
        written = (n.value if isinstance(n, ast.Keyword) else n for n in ast.children(node))
        operands = [value(context, each).node for each in written]
    except SpecError:
        raise error from None
    return opaque(in_sequence(operands, wrong_type(context, node.span, error.raised)))


def _value(context: Context, node: ast.Node, expected: Type | None) -> Typed:
    span = node.span
    match node:
        case ast.Literal(symbol=int(number)):
            return operators.number_literal(span, number)
        case ast.Literal():
            return opaque(tast.Constant(span, NOTHING, node.symbol))
        case ast.Decimal():
            return operators.ratio_literal(span, node.value)
        case ast.Text():
            return displays.text(node, expected)
        case ast.Name():
            return _name(context, node, expected)
        case ast.List() | ast.Set() | ast.Dict() | ast.Tuple():
            return _display(context, node, expected)
        case ast.Comprehension():
            return _comprehension(context, node, expected)
        case Checked():
            return node.typed
        case ast.Attribute():
            return objects.attribute(context, span, value(context, node.value), node.name)
        case Apply():
            return applications.apply(context, node)
        case ast.Call() | Invoke():
            return calls.as_one(several(context, node, [expected]))
        case Builtin():
            return applications.builtin(context, node)
        case Closure():
            return invocation.closure(context, span, node.function, _captured(context, node))
        case ast.Subscript(arguments=(ast.Slice() as bounds,)):
            items = value(context, node.value)
            written = bounds.start, bounds.stop, bounds.step
            given = (value(context, each) if each else None for each in written)
            return subscripts.sliced(context, span, items, *given)
        case ast.Subscript(arguments=(index,)):
            return subscripts.element_at(
                context, span, value(context, node.value), value(context, index)
            )
        case Shared():
            return sharing.read_variable(sharing.cell_of(context, node))
        case ast.Unary(operator="not"):
            return negated(span, conditions.condition(context, node.operand))
        case ast.Unary():
            return operators.unary(context, span, node.operator, value(context, node.operand))
        case ast.Binary():
            return _binary(context, node, expected)
        case ast.Union(alternatives=(*others, last)):
            left = replace(node, alternatives=tuple(others)) if others[1:] else others[0]
            return _binary(context, ast.Binary(span, "|", left, last), expected)
        case ast.Comparison(operators=("==" | "!=" as name,)) if context.in_assertion:
            one = several(context, node.operands[0], ())
            other = several(context, node.operands[1], types_of(one))
            return sameness(context, span, name, one, other)
        case ast.Comparison():
            return conditions.chain(context, node)
        case ast.Emits():
            return _emitted(context, node)
        case ast.Logic():
            return conditions.logic(context, node, lambda operand: value(context, operand))
        case ast.Conditional():
            return conditions.conditional(context, node, expected)
        case ast.Invalid():
            raise SpecError([replace(node.fault, is_refusal=True)])
    hint = "a set of symbols goes after `in` or `case`, or in a type"
    raise SpecError.at(span, f"{span.quoted()} is not a value", hint)


def _captured(context: Context, node: Closure) -> list[Typed]:
    """A function keeps the defaults that it was made with, though its `def` may run again."""
    function, given = node.function, list(map(context.value, node.captured))
    defaults = {getattr(each.default, "text", "") for each in function.parameters}
    return [
        sharing.read_variable(each)
        if function.parent and name in defaults and sharing.is_variable(each.type)
        else each
        for name, each in zip(function.captures, given, strict=True)
    ]


def several(context: Context, node: ast.Node, expected: Sequence[Type | None]) -> list[Typed]:
    """The values of `a, b`, or of a call. A call that has not just one result stays one node."""
    if isinstance(node, Invoke):
        return applications.invoke(context, node, expected)
    if isinstance(node, ast.Call):
        return applications.call(context, node, expected)
    has_star = any(isinstance(item, ast.Starred) for item in ast.items_of(node))
    items = (node,) if has_star else ast.items_of(node)
    padded = [*expected, *[None] * len(items)]
    return [value(context, item, type_) for item, type_ in zip(items, padded, strict=False)]


def _binary(context: Context, node: ast.Binary, expected: Type | None) -> Typed:
    # On the way to a Nat, a counter may go below zero.
    inner = NOTHING if expected == NAT else expected
    is_repeated = node.operator == "*" and isinstance(expected, ListType)
    left = value(context, node.left, inner)
    right = value(context, node.right, None if is_repeated or node.operator == "**" else inner)
    result = operators.binary(context, node.span, node.operator, left, right, expected)
    if node.operator == "%":
        note_remainder(context, result, right)
    return result


def _name(context: Context, node: ast.Name, expected: Type | None) -> Typed:
    if bound := context.scope.names.get(node.text):
        if not isinstance(bound, Binding):
            raise (
                SpecError.at(node.span, bound.title, bound.hint)
                if bound.title
                else already_reported()
            )
        context.term_of[node.span] = bound.term
        return Typed(tast.Variable(node.span, bound.type, node.text), bound.term)
    declared = find(context.module, node, ["constant", "member"])
    if type(node) is ast.Name and node.text in getattr(context.function, "locals", ()):
        title = f"`{ast.as_written(node.text)}` is a variable of this function, and not bound yet"
        hint = "bind it first, or declare it `global` or `nonlocal`"
        raise SpecError.at(node.span, title, hint)
    if not declared:
        names = [*filter(None, map(ast.as_written, context.scope.names))]
        written = replace(node, text=ast.as_written(node.text) or node.span.text)
        raise unknown_name(context.module, written, "value", ["constant", "member"], names)
    if declared.kind == "constant":
        constant = opaque(replace(context.program.constant(declared), span=node.span))
        shared = sharing.share(context, constant)
        if sharing.is_changed(context, constant.type, shared.type):
            sharing.note_changed(context, declared.node, node.span)
        return shared
    if isinstance(context.program.types.declared(declared), SymbolSet):
        return opaque(tast.Constant(node.span, NOTHING, declared_member(declared)))
    return applications.record(context, ast.Call(node.span, node, ()), declared, [expected])


def _display(
    context: Context, node: ast.List | ast.Set | ast.Dict | ast.Tuple, expected: Type | None
) -> Typed:
    while expected is not None and is_wrapper(expected):
        expected = parts(expected)[0]
    has_star = any(isinstance(item, ast.Starred) for item in node.items)
    if isinstance(node, ast.Tuple) and not has_star:
        hints = parts(expected) if expected and is_tuple(expected) else ()
        items = [sharing.share(context, narrow(context, n)) for n in several(context, node, hints)]
        made = opaque(make_tuple(node.span, [each.node for each in items]))
        if len(items) <= _LONGEST_RECORD or not limit_passed(made.type):
            return made
        pieces = [displays.Piece(each, False) for each in items]
        return displays.viewed(context, displays.list_of(context, node.span, pieces, None), "tuple")
    element = element_type(expected) if expected and is_container(expected) else None
    pieces = [
        displays.Piece(sequence(context, item.value, expected), True)
        if isinstance(item, ast.Starred)
        else displays.Piece(_element(context, item, element), False)
        for item in node.items
    ]
    made = displays.list_of(context, node.span, pieces, element)
    if isinstance(node, ast.List):
        return made
    return displays.viewed(context, made, type(node).__name__.lower())


def _element(context: Context, node: ast.Node, expected: Type | None) -> Typed:
    return sharing.share(context, narrow(context, value(context, node, expected)))


def sequence(context: Context, node: ast.Node, expected: Type | None = None) -> Typed:
    """A list to go through."""
    return _drawn(context, iterable(context, node, expected))


def _drawn(context: Context, source: Typed) -> Typed:
    items = drained(context, source)
    return items if isinstance(items.type, ListType) else subscripts.elements(context, items)


def iterable(context: Context, node: ast.Node, expected: Type | None = None) -> Typed:
    """A list or an iterator. A small set of symbols stands for the list of them."""
    if isinstance(node, ast.Range | ast.Name) and is_symbol_set(context, node):
        return listed(context, node)
    items = subscripts.iterator_of(context, not_none(context, value(context, node, expected)))
    if is_view(items.type):
        items = subscripts.lazy_iterator(context, items)
    if is_cell(items.type) or is_iterator(items.type) or is_union(items.type) or is_lazy(node):
        context.watched[node.span] = items.type if is_cell(items.type) else None
    try:
        return items if is_iterator(items.type) else subscripts.elements(context, items)
    except MisuseError as error:
        return subscripts.elements(context, _raising(context, ast.Starred(node.span, node), error))


def note_snapshot(
    context: Context, written: ast.Node, items: tast.Expression, body: Sequence[tast.Node]
) -> None:
    is_sharing = context.function and context.function.is_sharing
    if is_sharing and written.span in context.watched:
        read = context.watched[written.span] or [items]
        context.unit.snapshots[written.span] = Snapshot(written.span, read, body)


def element_of(items: Typed) -> Type:
    return cast(ListType, items.type).element


def bindable(name: ast.Node) -> str:
    if isinstance(name, ast.Invalid):
        raise SpecError([name.fault])
    if not isinstance(name, ast.Name) or "." in name.text:
        hint = "only a name, `xs[i]` or a tuple of those can stand here"
        raise SpecError.at(name.span, f"{name.span.quoted()} cannot be bound", hint)
    return name.text


def _comprehension(context: Context, node: ast.Comprehension, expected: Type | None) -> Typed:
    clauses = []
    hint = element_type(expected) if expected and is_container(expected) else None
    with context.within(context.scope):
        for clause in node.clauses:
            source, name = iterable(context, clause.items), bindable(clause.target)
            if is_iterator(source.type) and not context.module.is_library:
                # Each element has to be used before the next is drawn, which takes a loop.
                context.program.findings.live.add(node.span)
            items = _drawn(context, source)
            each = Binding(element_of(items), terms.unknown(element_of(items)))
            context.scope = context.scope.bind({name: each})
            tests = []
            for written in clause.conditions:
                tests.append(conditions.condition(context, written))
                context.scope = context.scope.where(tests[-1].term)
            clauses.append(tast.Clause(clause.span, name, items.node, nodes_of(tests)))
        element = _element(context, node.element, hint)
        type_ = common_element(context, [(element.span, element.type)], hint)
        element = coerce(context, element, type_)
    for depth, (clause, made) in enumerate(zip(node.clauses, clauses, strict=True), 1):
        body = [*made.conditions, *clauses[depth:], element.node]
        note_snapshot(context, clause.items, made.items, body)
    return opaque(tast.Comprehension(node.span, ListType(type_, ""), element.node, tuple(clauses)))


def _emitted(context: Context, node: ast.Emits) -> Typed:
    call = nodes_of(several(context, node.subject, ()))
    if not isinstance(node.lines, ast.List):
        hint = "write `emits [(a, b), (c, d)]`"
        raise SpecError.at(node.lines.span, "`emits` takes a list of lines", hint)
    lines = tuple(
        tuple(printable(context, value(context, each)).node for each in ast.items_of(line))
        for line in node.lines.items
    )
    return Typed(tast.Emitted(node.span, BOOL, call, lines), terms.unknown(BOOL))


def printable(context: Context, typed: Typed) -> Typed:
    typed = copied(context, narrow(context, typed))
    inside = [typed.type]
    for each in inside:
        inside += parts(each)
    if holds_cells(typed.type) or any(map(has_objects, inside)):
        title = f"{typed.span.quoted()} holds an object, which a line cannot"
        raise SpecError.at(typed.span, title, "make text of it with `str(...)`")
    if mixed := next(filter(is_union, inside), None):
        title = f"{typed.span.quoted()} holds {mixed}, and a line has values of one type each"
        raise SpecError.at(typed.span, title, "make text of it with `str(...)`")
    return coerce(context, typed, plain(typed.type))
