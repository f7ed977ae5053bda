"""The intrinsics with which the library works on the objects of any class."""

from dataclasses import replace
from functools import partial
from typing import cast

from lspdsl.core.symbols import NOTHING, SymbolSet
from lspdsl.core.types import NAT, Variant, is_cell, is_optional, parts, tuple_member
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker import objects, records, sharing
from lspdsl.language.checker.cells import class_of
from lspdsl.language.checker.context import Checked, Context, Typed, opaque
from lspdsl.language.checker.conversions import coerce, fields_of
from lspdsl.language.checker.descriptions import describe
from lspdsl.language.checker.dispatch import is_mixed, split
from lspdsl.language.checker.invocation import function_in
from lspdsl.language.checker.layout import ObjectType, part, record_enum
from lspdsl.language.checker.misuse import python_type
from lspdsl.language.checker.unions import is_closure, kind_of
from lspdsl.language.desugar.nodes import SERIAL, Shared
from lspdsl.language.syntax import ast


def fields(context: Context, value: Typed, purpose: str, as_names: bool) -> Typed:
    each_kind = partial(fields, context, purpose=purpose, as_names=as_names)
    if mixed := split(context, value.span, [value], each_kind):
        return mixed
    span, cls = value.span, cast(ObjectType, value.type).cls
    names = (each.name.text for each in cls.fields or () if purpose not in each.is_not_in)
    if as_names:
        return context.value(ast.Tuple(span, tuple(ast.Text(span, each) for each in names)))
    return opaque(records.make_tuple(span, fields_of(context, value.node, purpose)))


def type_name(context: Context, span: Span, value: Typed) -> Typed:
    if mixed := split(
        context, span, [value], lambda each: type_name(context, span, each), is_mixed
    ):
        return mixed
    if value.type == NOTHING:
        return value
    name = "NoneType" if is_optional(value.type) else kind_of(value.type)
    if isinstance(value.type, ObjectType):
        name = value.type.cls.own_name or value.type.cls.name
    if name in ("", "iterator") or is_closure(value.type):
        raise SpecError.at(span, f"Python has no name for {describe(value.type)}", "write it out")
    return opaque(records.after(value.node, context.value(ast.Text(span, name)).node))


def qualified_name(context: Context, span: Span, value: Typed) -> Typed:
    """What its `repr` starts with. That of a dataclass names the scopes around the class."""
    cls = cast(ObjectType, value.type).cls
    scopes = _scopes_around(cls.source, cls.module.declarations) if cls.is_dataclass else ""
    return context.value(ast.Text(span, scopes + (cls.own_name or cls.name)))


def _scopes_around(inner: ast.Node, block: ast.Block) -> str:
    for node in ast.walk(*block, skip=(ast.Task, ast.Class)):
        if isinstance(node, ast.Task | ast.Class) and any(
            each.span == inner.span for each in ast.walk(*node.body)
        ):
            locals_ = "<locals>." if isinstance(node, ast.Task) else ""
            return f"{node.name.text}.{locals_}{_scopes_around(inner, node.body)}"
    return ""


def type_text(context: Context, span: Span, value: Typed) -> Typed:
    """`str(type(value))`"""
    if mixed := split(context, span, [value], partial(type_text, context, span), is_mixed):
        return mixed
    if value.type == NOTHING:
        return value
    if not (found := type(None) if is_optional(value.type) else python_type(kind_of(value.type))):
        title = "Python prints this class with the name of its module, which depends on the run"
        raise SpecError.at(span, title, "write `type(x).__name__`")
    return opaque(records.after(value.node, context.value(ast.Text(span, str(found))).node))


def factory_name(context: Context, value: Typed) -> Typed:
    """Of a `defaultdict`, such as `list`."""
    function = context.program.closures.get(getattr(class_of(value.type).factory, "enum", ""))
    if not (function and function.stands_for):
        title = "this `defaultdict` prints the address of its factory"
        raise SpecError.at(value.span, title, "put `dict(...)` around it")
    return context.value(ast.Text(value.span, function.stands_for))


def twin_of(context: Context, span: Span, value: Typed) -> Typed:
    """A shallow copy of an object, or of a container in a cell."""

    def copy_of(cell: tast.Expression) -> tast.Expression:
        held = records.dms_call("load", class_of(cell.type).held, cell)
        return records.dms_call("newCell", cell.type, held)

    if mixed := split(context, span, [value], lambda each: twin_of(context, span, each), is_mixed):
        return mixed
    if is_cell(value.type):
        return opaque(copy_of(value.node))
    if not isinstance(value.type, ObjectType) or value.type.cls.kind == "enum":
        return value
    cls, uses, (member,) = value.type.cls, records.uses(context, value.node), value.type.cases
    made = []
    if cls.has_serial:
        counter, later = records.shared(context, part(next(uses), SERIAL))
        count = context.program.builtin(context, "+ 1", sharing.read_variable(opaque(later)))
        stored = sharing.store(context, Shared(span, SERIAL), opaque(counter), count)
        serial = replace(records.read_variable(later), type=NAT)
        made.append(records.in_sequence([stored.node], serial))
    made += [copy_of(part(next(uses), name)) for name in cls.attributes]
    made += [part(next(uses), name) for name in cls.constructor.captures]
    return opaque(tast.MakeRecord(span, value.type, member, tuple(made)))


def with_each_attribute(context: Context, span: Span, owner: Typed, function: Typed) -> Typed:
    """Puts what the function gives for each attribute in its place. Both are variables."""
    if tagged := split(
        context, span, [owner, function], partial(with_each_attribute, context, span), is_mixed
    ):
        return tagged
    steps: list[tast.Expression] = []
    for name in cast(ObjectType, owner.type).cls.attributes:
        cell = opaque(part(owner.node, name))
        if (old := sharing.read_variable(cell)).type != NOTHING:
            new = coerce(
                context, objects.apply(context, span, function, [Checked.of(old)]), old.type
            )
            stored = sharing.store(context, Shared(span, f".{name}"), cell, new).node
            steps.append(
                tast.Conditional(span, cell.type, objects.is_unset(cell), cell.node, stored)
            )
    return opaque(records.in_sequence(steps, owner.node))


def as_record(context: Context, value: Typed) -> Typed:
    """As the type `T` of the library's `def` in which this stands."""
    span, target = value.span, context.variables["T"]
    if isinstance(target, SymbolSet):
        return objects.attribute(context, span, value, "_symbol_")
    ((member, types),) = cast(Variant, target).cases.items()
    pairs = zip(map(opaque, fields_of(context, value.node)), types, strict=True)
    return opaque(
        tast.MakeRecord(span, target, member, tuple(coerce(context, *each).node for each in pairs))
    )


def of_record(context: Context, record: Typed, classes: Typed) -> Typed:
    """The class that a record stands for, and its fields. A symbol stands in for those."""
    span, type_, count = record.span, record.type, len(parts(classes.type))
    member = next(
        iter(type_.members if isinstance(type_, SymbolSet) else cast(Variant, type_).cases)
    )
    for each in (records.field(classes.node, tuple_member(count), n) for n in range(count)):
        constructor = function_in(context, opaque(each))
        if constructor and constructor.owner and record_enum(constructor.owner) == member.enum:
            break
    if isinstance(type_, Variant):
        values = [records.field(record.node, member, n) for n in range(len(type_.cases[member]))]
        record = opaque(records.make_tuple(span, values))
    return opaque(records.make_tuple(span, [each, record.node]))
