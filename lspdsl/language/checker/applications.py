"""Checks a call as it is written: finds what it calls, and checks its arguments."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from lspdsl.core.actions import DMS_ARITY
from lspdsl.core.symbols import CHAR, NOTHING, TRUE
from lspdsl.core.task_id import TaskId
from lspdsl.core.types import (
    DIGITS,
    NAT,
    Signature,
    Type,
    TypeVariable,
    Variant,
    holds_cells,
    is_cell,
    is_tuple,
    parts,
    substitute,
)
from lspdsl.errors import Span, SpecError
from lspdsl.language import prelude
from lspdsl.language.analysis import terms
from lspdsl.language.checker import (
    calls,
    classes,
    conditions,
    intrinsics,
    invocation,
    objects,
    operators,
    sharing,
    type_tests,
)
from lspdsl.language.checker.annotations import declared_member
from lspdsl.language.checker.containers import (
    FLAVOURS,
    class_name,
    content_in,
    is_container,
    is_iterator,
    plain,
    view_of,
)
from lspdsl.language.checker.context import Checked, Context, Typed, opaque
from lspdsl.language.checker.conversions import coerce, items_of, present
from lspdsl.language.checker.descriptions import describe
from lspdsl.language.checker.dispatch import is_mixed, split
from lspdsl.language.checker.invocation import call_instance, filled, values
from lspdsl.language.checker.layout import ObjectType, gives_one_by_one, has_objects
from lspdsl.language.checker.range_test import narrow
from lspdsl.language.checker.subtyping import converts, expected_bindings, fits, join
from lspdsl.language.checker.unions import Tags, kind_of
from lspdsl.language.desugar.iteration import CHANGE_AS_THEY_DRAW
from lspdsl.language.desugar.nodes import (
    SERIAL,
    Apply,
    Builtin,
    Class,
    ClassName,
    Default,
    Function,
    Invoke,
    Shared,
    changed_names,
    spreads,
)
from lspdsl.language.names import Declared, find, unknown_name
from lspdsl.language.syntax import ast

_OPERANDS: dict[str, Type] = {"ord": CHAR, "chr": terms.ANY_NUMBER, "asNat": DIGITS}


def call(context: Context, node: ast.Call, expected: Sequence[Type | None]) -> list[Typed]:
    name = node.name.text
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
        operand = context.value(node.arguments[0], wanted)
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

    def argument(written: ast.Node, type_: Type) -> Typed:
        typed = context.value(written, substitute(type_, bound))
        # A `T` may be put into a list or a record.
        return sharing.share(context, typed) if isinstance(type_, TypeVariable) else typed

    return [
        None if isinstance(n, Default) else argument(n, type_) for n, type_ in arguments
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
    function, count, caller = node.function, len(node.function.captures), context.function
    own = replace(node, arguments=node.arguments[count:])
    if function.is_template:
        given = values(context, node.arguments)
        is_outside = caller and (caller.is_outside or _sees_no_change(caller, function, given))
        outer = function.entry_point if is_outside else None
        if outer and context.program.is_buildable(outer):
            task = context.program.callee(outer)
            if _takes(task.signature, given[count:]):
                return calls.call_task(context, node.span, task, given[count:], {})
        return call_instance(context, node.span, function, given)
    task = context.program.callee(function, bool(caller and caller.is_in_assertion))
    arguments, hinted = _arguments(context, own, task.signature, expected)
    if caller and caller.is_sharing and not caller.is_outside:
        captures = values(context, node.arguments[:count])
        shared = filled(context, node.span, function, [*captures, *arguments])
        types = [narrow(context, each).type for each in shared]
        if NOTHING not in types and _shares_with(context, function, types):
            return calls.call_template(context, node.span, function, shared)
    return calls.call_task(context, node.span, task, arguments, hinted)


def _sees_no_change(caller: Function, callee: Function, given: Sequence[Typed | None]) -> bool:
    """Whether the caller is a property that could not tell this call from one from outside."""
    if not caller.is_in_assertion or {*callee.captures} - {SERIAL}:
        return False
    types = (each.type for each in given[len(callee.captures) :] if each)
    return not holds_cells(*types) and not [*changed_names(ast.walk(*caller.root.body))]


def _takes(signature: Signature, arguments: Sequence[Typed | None]) -> bool:
    """Whether the arguments are of its types to Python, so that it would convert none."""
    required = len(signature.parameters) - len(signature.defaults)
    return not signature.variables and all(
        fits(join(plain(each.type), type_, ~Tags.NOTHING) or NOTHING, type_)
        and converts(each.type, type_)
        if each
        else position >= required
        for position, (each, type_) in enumerate(
            zip(arguments, signature.parameter_types, strict=True)
        )
    )


def _shares_with(context: Context, function: Function, types: Sequence[Type]) -> bool:
    """Whether a call of a task passes or returns what its signature cannot say."""
    signature = context.program.instance(context, function, types, None).signature
    return any(map(_is_more_than_declared, (*signature.parameter_types, *signature.results)))


def _is_more_than_declared(type_: Type) -> bool:
    is_a_subtype = class_name(type_) in ("Counter", *FLAVOURS)
    return is_a_subtype or is_cell(type_) or any(map(_is_more_than_declared, parts(type_)))


def apply(context: Context, node: Apply) -> Typed:
    """A call of a value, or of a method."""
    callee = node.callee
    if isinstance(callee, ast.Attribute):
        owner = context.value(callee.value)
        return objects.call_method(context, node.span, owner, callee.name, node.arguments)
    if isinstance(callee, ast.Name) and callee.text not in context.scope.names:
        title = f"{callee.span.quoted()} is a variable here, and is not bound yet"
        raise SpecError.at(callee.span, title, "give the variable another name")
    return objects.apply(context, node.span, context.value(callee), node.arguments)


def _types_tested(context: Context, written: Sequence[ast.Node]) -> list[ast.Text | Class]:
    def tested(node: ast.Node) -> Iterator[ast.Text | Class]:
        if isinstance(node, ast.Text | ClassName):
            return iter([node if isinstance(node, ast.Text) else node.cls])
        if isinstance(node, ast.Attribute) and node.name == "__class__":
            type_ = context.value(node.value).type
            if not has_objects(type_) and (kind := kind_of(type_)):
                return iter([ast.Text(node.span, kind)])
        return held_in(node.span, context.value(node).type)

    def held_in(span: Span, type_: Type) -> Iterator[ast.Text | Class]:
        """A class is a value as the closure of its constructor."""
        function = context.program.closures.get(getattr(type_, "enum", ""))
        if is_tuple(type_):
            yield from (each for part in parts(type_) for each in held_in(span, part))
        elif type_ == NOTHING:
            yield ast.Text(span, "bytes")
        elif function and function.stands_for:
            yield ast.Text(span, function.stands_for)
        elif function and function.owner and function.role == "constructor":
            yield function.owner
        else:
            raise SpecError.at(span, f"{span.quoted()} is not one class", "name the class")

    return [each for node in written for each in tested(node)]


def _type_test(context: Context, node: Builtin, subject: Typed, names: Sequence[ast.Node]) -> Typed:
    def test(value: Typed, written: Sequence[ast.Node]) -> Typed:
        types = _types_tested(context, written)
        return type_tests.is_instance(context, node.span, value, types, node.name == "type is")

    def against_its_class(value: Typed, other: Typed) -> Typed:
        each_kind = split(context, node.span, [value, other], against_its_class)
        class_of = ast.Attribute(names[0].span, Checked.of(other), "__class__")
        return each_kind or test(value, [class_of])

    match names:
        case [ast.Attribute(name="__class__", value=written)]:
            return against_its_class(subject, context.value(written))
    return test(subject, names)


def builtin(context: Context, node: Builtin) -> Typed:
    match node.name, node.arguments:
        case "bool", [operand]:
            return conditions.condition(context, operand)
        case "isinstance" | "type is", [subject, *names]:
            return _type_test(context, node, context.value(subject), names)
        case "issubclass", [subject, *names]:
            cls, *_ = _types_tested(context, [subject])
            return type_tests.is_subclass(node.span, cls, _types_tested(context, names))
        case "of kinds", [subject, Builtin() as test, ast.Literal(symbol=holds)]:
            value, types = context.value(subject), _types_tested(context, test.arguments[1:])
            return type_tests.of_its_kinds(
                context, value, types, test.name == "type is", holds == TRUE
            )
        case "spread items", [written]:
            # A tuple cannot change, and its type says how many arguments it gives.
            if is_tuple((items := present(context, context.value(written))).type):
                return items
            return context.value(ast.List(node.span, (ast.Starred(node.span, Checked.of(items)),)))
        case "new", [ClassName(cls=cls), *state]:
            return objects.new(context, node.span, cls, list(map(context.value, state)))
        case "new exception", [ast.Text(text=name), *arguments]:
            if not (error := context.program.desugarer.library_class(name)):
                raise SpecError.at(node.span, f"there is no exception `{name}`", "declare your own")
            return calls.as_one(
                invocation.call(context, node.span, error.constructor, [], arguments)
            )
        case "set attribute", [owner, ast.Text(text=name), written]:
            holder, value = context.value(owner), sharing.share(context, context.value(written))
            return objects.set_attribute(context, node.span, holder, name, value)
        case "del attribute", [owner, ast.Text(text=name)]:
            return objects.delete_attribute(context, node.span, context.value(owner), name)
        case "unbind", [Shared() as variable]:
            return sharing.unbind(context, sharing.cell_of(context, variable))
        case "hasattr", [owner, ast.Text(text=name) | ast.Literal(symbol=str(name))]:
            return objects.has_attribute(context, node.span, context.value(owner), name)
        case "fields" | "field names", [owner, ast.Text(text=purpose)]:
            return classes.fields(context, context.value(owner), purpose, node.name != "fields")
        case "variable", [Shared() as variable, *first]:
            initial = [sharing.share(context, context.value(each)) for each in first]
            return sharing.new_variable(context, variable, initial)
        case "store", [Shared() as variable, written]:
            value = sharing.share(context, context.value(written))
            return sharing.store(context, variable, sharing.cell_of(context, variable), value)
    if spreads(node.arguments):
        return builtin(context, _spread(context, node))
    pairs = list(zip(node.arguments, operands(context, node), strict=True))
    given = [typed for each, typed in pairs if not isinstance(each, ast.Keyword)]
    keywords = {each: typed for each, typed in pairs if isinstance(each, ast.Keyword)}
    if (
        node.name == "next of iterator"
        and given[0].type != NOTHING
        and not (
            is_iterator(given[0].type) or has_objects(given[0].type) or is_mixed(given[0].type)
        )
    ):
        raise SpecError.at(given[0].span, "`next` takes an iterator", "write `next(iter(xs))`")
    return intrinsics.call(context, node.span, node.name, given, keywords)


def _spread(context: Context, call: Builtin) -> Builtin:
    """A tuple gives an argument for each item. After any other `*`, `name/*` takes a list."""
    given: list[ast.Node] = []
    for each in call.arguments:
        if isinstance(each, ast.DoubleStarred):
            raise SpecError.at(each.span, "a built-in cannot take `**`", "name each argument")
        if not isinstance(each, ast.Starred):
            given.append(each)
        elif is_tuple((items := present(context, context.value(each.value))).type):
            given += (
                Checked.of(opaque(n)) for n in items_of(context, items.node, len(parts(items.type)))
            )
        else:
            given.append(replace(each, value=Checked.of(items)))
    if not spreads(given):
        return replace(call, arguments=tuple(given))
    if f"{call.name}/*" not in prelude.entries():
        title = f"`{call.name.lstrip('.')}` cannot take arguments that are spread"
        raise SpecError.at(call.span, title, "pass them one by one")
    listed = ast.List(call.span, tuple(each for each in given if not isinstance(each, ast.Keyword)))
    keywords = (each for each in given if isinstance(each, ast.Keyword))
    return Builtin(call.span, f"{call.name}/*", (listed, *keywords))


def operands(context: Context, node: Builtin) -> list[Typed]:
    written = [each.value if isinstance(each, ast.Keyword) else each for each in node.arguments]
    typed = [context.value(each) for each in written]
    may_draw = node.name in (*CHANGE_AS_THEY_DRAW, "+=", "|=") and not context.module.is_library
    if (
        may_draw
        and typed[1:]
        and not has_objects(typed[0].type)
        and gives_one_by_one(typed[1].type)
    ):
        # Each item has to be added before the next is drawn, which takes a loop.
        context.program.findings.live.add(written[1].span)
    if node.name == "+=" and kind_of(typed[0].type) == "list" and _adds_itself(typed[1].type):
        title = "Python calls `__radd__` here, and does not change the list"
        raise SpecError.at(node.span, title, "write `a = a + b`, or call `extend`")
    stores = node.changes and len(typed) > 1 and node.keeps(1)
    if stores and _has_stated_type(context, node.arguments[0]):
        typed[1:] = _held_to_the_container(context, content_in(typed[0].type), typed[1:])
    return [sharing.share(context, each) if node.keeps(n) else each for n, each in enumerate(typed)]


def _adds_itself(type_: Type) -> bool:
    method = type_.cls.methods.get("__radd__") if isinstance(type_, ObjectType) else None
    return bool(method and not method.module.is_library)


def _has_stated_type(context: Context, place: ast.Node) -> bool:
    bound = context.scope.names.get(place.text) if isinstance(place, ast.Name) else None
    return bool(getattr(bound, "stated", None))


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
