"""Checks conditions, and the expressions that choose by one. Each side may assume its outcome."""

from collections.abc import Callable

from lspdsl.core.symbols import BOOL, NOTHING, TRUE, SymbolSet
from lspdsl.core.types import NAT, SOME, Type, is_optional, parts
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.checker import comparisons, records
from lspdsl.language.checker.containers import is_container
from lspdsl.language.checker.containment import containment
from lspdsl.language.checker.context import Context, Typed, nodes_of, opaque
from lspdsl.language.checker.conversions import coerce
from lspdsl.language.checker.joins import common_element
from lspdsl.language.checker.numerals import note_one_of
from lspdsl.language.checker.range_test import narrow
from lspdsl.language.checker.records import shared
from lspdsl.language.checker.remainders import as_symbol
from lspdsl.language.checker.subtyping import changes_view, fits
from lspdsl.language.checker.symbol_sets import is_symbol_set
from lspdsl.language.checker.truth import as_condition, constant_truth, known_truth, negated
from lspdsl.language.syntax import ast


def condition(context: Context, node: ast.Node) -> Typed:
    if isinstance(node, ast.Logic):
        return logic(context, node, lambda operand: condition(context, operand))
    context.conditions.add(node.span)
    typed = as_condition(context, context.value(node))
    is_the_compilers = isinstance(node, ast.Name) and node.text.startswith("%")
    if is_the_compilers and typed.term.operator == "constant":
        return constant_truth(node.span, typed.term.detail == TRUE)
    return typed


def logic(context: Context, node: ast.Logic, check: Callable[[ast.Node], Typed]) -> Typed:
    """`and` and `or` give one of their operands, which need not be a `Bool`."""
    goes_on = node.operator == "and"
    operands: list[tuple[Typed, Typed, Typed]] = []
    with context.within(context.scope):
        for written in node.operands[:-1]:
            operand = narrow(context, check(written))
            first, later = (
                (operand.node,) * 2 if fits(operand.type, BOOL) else shared(context, operand.node)
            )
            test = as_condition(context, Typed(first, operand.term))
            if known_truth(test) is (not goes_on) or operand.type == NOTHING:
                last = operand
                break
            if known_truth(test) is None:
                operands.append((operand, test, Typed(later, operand.term)))
                context.scope = context.scope.where(test.term, goes_on)
        else:
            last = narrow(context, check(node.operands[-1]))
    if all(fits(each.type, BOOL) for each in (*(operand for operand, _, _ in operands), last)):
        return _combined(node.span, node.operator, [*(test for _, test, _ in operands), last])
    for _, test, again in reversed(operands):
        if is_optional(again.type) and not goes_on:
            again = opaque(records.field(again.node, SOME, 0))
        last = _chosen(context, node.span, test, *((last, again) if goes_on else (again, last)))
    return last


def _combined(span: Span, operator: str, operands: list[Typed]) -> Typed:
    if len(operands) == 1:
        return operands[0]
    node = tast.Logic(span, BOOL, operator, nodes_of(operands))
    return Typed(node, terms.apply(operator, *(operand.term for operand in operands)))


def conditional(context: Context, node: ast.Conditional, expected: Type | None) -> Typed:
    test = condition(context, node.condition)
    if (known := known_truth(test)) is not None:
        return context.value(node.then if known else node.otherwise, expected)
    sides = []
    for written, holds in (node.then, True), (node.otherwise, False):
        with context.within(context.scope.where(test.term, holds)):
            side = context.value(written, expected)
            if expected and changes_view(side.type, expected):
                side = coerce(context, side, expected)
            sides.append((side, context.scope))
    if not all(isinstance(side.type, SymbolSet) for side, _ in sides):
        for index, (side, scope) in enumerate(sides):
            with context.within(scope):
                sides[index] = narrow(context, side), scope
    return _chosen(context, node.span, test, *(side for side, _ in sides))


def _chosen(context: Context, span: Span, test: Typed, then: Typed, otherwise: Typed) -> Typed:
    type_ = common_element(context, [(side.span, side.type) for side in (then, otherwise)], None)
    if isinstance(type_, SymbolSet):
        term = terms.apply("select", test.term, then.term, otherwise.term)
    else:
        then, otherwise = coerce(context, then, type_), coerce(context, otherwise, type_)
        term = terms.unknown(type_)
        note_one_of(context, term, [then.term, otherwise.term])
    return Typed(tast.Conditional(span, type_, test.node, then.node, otherwise.node), term)


def chain(context: Context, node: ast.Comparison) -> Typed:
    left = context.value(node.operands[0])
    links: list[Typed] = []
    with context.within(context.scope):
        for index, name in enumerate(node.operators):
            written = node.operands[index + 1]
            span = Span(node.span.source, node.operands[index].span.start, written.span.end)
            span = node.span if len(node.operators) == 1 else span
            is_last = index == len(node.operators) - 1
            if name.endswith("in") and not is_last:
                raise SpecError.at(span, "`in` ends a chain of comparisons", "use `and`")
            if name.endswith("in"):
                found = _containment(context, span, left, written)
                links.append(found if name == "in" else negated(span, found))
                continue
            is_hinted = parts(left.type) and not changes_view(NAT, left.type) and left.type != NAT
            right = following = context.value(written, left.type if is_hinted else None)
            if not is_last:
                first, later = shared(context, right.node)
                right, following = Typed(first, right.term), Typed(later, right.term)
            if name.startswith("is"):
                same = comparisons.identity(context, span, left, right)
                links.append(same if name == "is" else negated(span, same))
            else:
                links.append(comparisons.comparison(context, span, name, left, right))
            context.scope, left = context.scope.where(links[-1].term), following
    return _combined(node.span, "and", links)


def _containment(context: Context, span: Span, item: Typed, written: ast.Node) -> Typed:
    if is_symbol_set(context, written) and not (
        isinstance(written, ast.Literal) and is_container(item.type)
    ):
        symbols = context.program.types.symbols(written, context.module, context.variables)
        return comparisons.membership(span, as_symbol(context, item), symbols)
    return containment(context, span, item, context.value(written))
