"""Checks a call as it is written: finds what it calls, and checks its arguments."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from lspdsl.core.actions import DMS_ARITY
from lspdsl.core.symbols import CHAR, NOTHING
from lspdsl.core.task_id import TaskId
from lspdsl.core.types import (
    DIGITS,
    NAT,
    Signature,
    Type,
    Variant,
    parts,
    substitute,
)
from lspdsl.errors import SpecError
from lspdsl.language import prelude
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.checker import (
    calls,
    conditions,
    expressions,
    intrinsics,
    operators,
    records,
)
from lspdsl.language.checker.annotations import declared_member
from lspdsl.language.checker.containers import (
    is_container,
    view_of,
)
from lspdsl.language.checker.context import (
    Context,
    Typed,
    opaque,
)
from lspdsl.language.checker.conversions import coerce
from lspdsl.language.checker.descriptions import describe
from lspdsl.language.checker.range_test import narrow
from lspdsl.language.checker.subtyping import expected_bindings, pythonic
from lspdsl.language.desugar.nodes import (
    Apply,
    Builtin,
    Closure,
    Default,
    Invoke,
    by_position,
    root_of,
)
from lspdsl.language.names import Declared, find, unknown_name
from lspdsl.language.syntax import ast

_OPERANDS: dict[str, Type] = {"ord": CHAR, "chr": terms.ANY_NUMBER, "asNat": DIGITS}


def call(context: Context, node: ast.Call, expected: Sequence[Type | None]) -> list[Typed]:
    name = node.name.text
    if isinstance(node, Apply):
        return _apply(context, node)
    if declared := find(context.module, node.name, ["task"]):
        task = context.program.task(declared)
        arguments, hinted = _arguments(context, node, task.signature, expected)
        return calls.call_task(context, node.span, task, arguments, hinted)
    if declared := find(context.module, node.name, ["member"]):
        return [record(context, node, declared, expected)]
    if name in DMS_ARITY:
        arguments, hinted = _arguments(context, node, calls.dms_signature(name), expected)
        return [calls.call_dms(context, node.span, name, list(filter(None, arguments)), hinted)]
    if wanted := _OPERANDS.get(name):
        calls.check_count(
            Signature(TaskId.of("", name), (("x", wanted),), ()), len(node.arguments), node.span
        )
        operand = expressions.value(context, node.arguments[0], wanted)
        if name == "asNat":
            return [_as_nat(context, operand)]
        return [operators.ord_or_chr(context, node.span, name, operand)]
    others = [
        *DMS_ARITY,
        "ord",
        "chr",
        *prelude.names(),
        *(n for n in context.scope.names if "." in name),
    ]
    raise unknown_name(context.module, node.name, "task", ["task", "member"], others)


def _as_nat(context: Context, digits: Typed) -> Typed:
    """The library keeps numbers in their form itself, so there the digits are not looked at."""
    digits = coerce(context, digits, DIGITS)
    if context.module.is_library:
        return Typed(replace(digits.node, type=NAT), terms.unknown(NAT))
    return coerce(context, digits, NAT)


def _arguments(
    context: Context, node: ast.Call | Invoke, signature: Signature, expected: Sequence[Type | None]
) -> tuple[list[Typed | None], calls.Bindings]:
    calls.check_count(signature, len(node.arguments), node.span)
    hinted = expected_bindings(signature.results, expected)
    bound = dict.fromkeys(signature.variables, cast(Type, NOTHING)) | hinted
    arguments = zip(node.arguments, signature.parameter_types, strict=False)
    return [
        None
        if isinstance(each, Default)
        else expressions.value(context, each, substitute(type_, bound))
        for each, type_ in arguments
    ], hinted


def record(
    context: Context, node: ast.Call, declared: Declared, expected: Sequence[Type | None]
) -> Typed:
    variant, member = context.program.types.declared(declared), declared_member(declared)
    if not isinstance(variant, Variant):
        raise SpecError.at(node.span, f"`{member.name}` has no fields", "leave the brackets out")
    fields, hinted = _arguments(context, node, calls.record_signature(member, variant), expected)
    made = calls.make_record(context, node.span, member, variant, [*filter(None, fields)], hinted)
    return made if context.module.is_library else operators.number_record(context, made)


def invoke(context: Context, node: Invoke, expected: Sequence[Type | None]) -> list[Typed]:
    function = node.function
    if not function.is_template:
        task = context.program.callee(function, node.is_outside)
        arguments, hinted = _arguments(context, node, task.signature, expected)
        return calls.call_task(context, node.span, task, arguments, hinted)
    given = [
        None if isinstance(each, Default) else expressions.value(context, each)
        for each in node.arguments
    ]
    filled = context.program.with_defaults(context, function, given)
    return calls.call_template(context, node.span, function, filled)


def closure(context: Context, node: Closure) -> Typed:
    captured = [narrow(context, expressions.value(context, each)) for each in node.captured]
    type_ = context.program.instances.closure_type(
        node.function, [pythonic(each.type) for each in captured]
    )
    fields = (coerce(context, *each).node for each in zip(captured, parts(type_), strict=True))
    (member,) = type_.cases
    return opaque(tast.MakeRecord(node.span, type_, member, tuple(fields)))


def _apply(context: Context, node: Apply) -> list[Typed]:
    """A call of a function that was passed in."""
    if node.name.text not in context.scope.names:
        title = f"{node.name.span.quoted()} is a variable here, and is not bound yet"
        raise SpecError.at(node.name.span, title, "give the variable another name")
    held = expressions.value(context, node.name)
    if not (function := context.program.instances.closure_function(held.type)):
        title = f"{node.name.span.quoted()} is {describe(held.type)}, and cannot be called"
        raise SpecError.at(node.name.span, title, "give the variable another name")
    (member,) = cast(Variant, held.type).cases
    captured = [opaque(records.field(held.node, member, n)) for n in range(len(function.captures))]
    placed = by_position(node.span, function.name, function.parameters, node.arguments)
    given = [
        None if isinstance(each, Default) else expressions.value(context, each) for each in placed
    ]
    filled = context.program.with_defaults(context, function, [*captured, *given])
    return calls.call_template(context, node.span, function, filled)


def builtin(context: Context, node: Builtin) -> Typed:
    if node.name == "bool" and len(node.arguments) == 1:
        return conditions.condition(context, node.arguments[0])
    if node.name == "unordered":
        return expressions.sequence(context, node)
    if node.name == "isinstance":
        subject, *names = node.arguments
        types = [name for name in names if isinstance(name, ast.Text)]
        return intrinsics.is_instance(
            context, node.span, expressions.value(context, subject), types
        )
    given = [
        expressions.value(context, each)
        for each in node.arguments
        if not isinstance(each, ast.Keyword)
    ]
    keywords = {
        k: expressions.value(context, k.value) for k in node.arguments if isinstance(k, ast.Keyword)
    }
    if node.changes == "stores" and len(given) > 1 and _has_stated_type(context, node.arguments[0]):
        given[1:] = _held_to_the_container(context, given[0].type, given[1:])
    return intrinsics.call(context, node.span, node.name, given, keywords)


def _has_stated_type(context: Context, place: ast.Node) -> bool:
    root = root_of(place)
    return bool(root and getattr(context.scope.names.get(root.text), "stated", None))


def _held_to_the_container(context: Context, container: Type, given: list[Typed]) -> list[Typed]:
    """A container whose type is stated does not widen, so what is put into it has to fit."""
    if not is_container(container):
        return given
    types = parts(container)[:1] if view_of(container) == "set" else parts(container)
    count = min(len(types), len(given))
    fitted = list(map(coerce, [context] * count, given[-count:], types))
    for written, held in zip(given[-count:], fitted, strict=True):
        if held.type == NOTHING != written.type:
            title = f"{written.span.quoted()} does not fit into {describe(container)}"
            raise SpecError.at(written.span, title, "widen its stated type, or change a copy")
    return [*given[:-count], *fitted]
