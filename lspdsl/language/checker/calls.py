"""Checks calls of tasks, of `def`s and of the DMS, and the making of records."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce

from lspdsl.core.symbols import BOOL, NOTHING, Member, SymbolSet
from lspdsl.core.task_id import TaskId
from lspdsl.core.types import (
    NAT,
    ListType,
    Signature,
    Type,
    TypeVariable,
    Variant,
    parts,
    variables_in,
)
from lspdsl.errors import Span, SpecError, plural
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.language.analysis.call_terms import call_terms, facts_after
from lspdsl.language.checker.annotations import check_size
from lspdsl.language.checker.containers import (
    SEQUENCES,
    class_name,
    is_array,
    is_container,
    is_iterator,
    is_structure,
    is_table,
    linked,
    view_of,
    with_parts,
    with_view,
)
from lspdsl.language.checker.context import Context, Typed, is_spread, opaque
from lspdsl.language.checker.conversions import coerce, is_natural_literal, loaded, present
from lspdsl.language.checker.descriptions import VIEW_HINT, describe, mixes_views
from lspdsl.language.checker.numerals import note_dms_call
from lspdsl.language.checker.range_test import narrow, retyped
from lspdsl.language.checker.records import after, make_tuple, none_of
from lspdsl.language.checker.subtyping import (
    fits,
    general,
    is_counter,
    join,
    joined_binding,
    pythonic,
    solve,
)
from lspdsl.language.desugar.nodes import Builtin, Function
from lspdsl.language.syntax import ast

Bindings = Mapping[TypeVariable, Type]

_T = TypeVariable("T")


def dms_signature(name: str, kind: str = "List") -> Signature:
    xs, x = ("xs", ListType(_T, kind)), ("x", _T)
    shapes: dict[str, tuple[tuple[tuple[str, Type], ...], Type]] = {
        "newList": ((), ListType(NOTHING)),
        "newStack": ((), ListType(NOTHING, "Stack")),
        "isEmpty": ((xs,), BOOL),
        "read": ((xs,), _T),
        "write": ((xs, x), xs[1]),
        "leftShift": ((xs,), xs[1]),
        "rightShift": ((xs, x), xs[1]),
    }
    parameters, result = shapes[name]
    return Signature(TaskId.of("", name), parameters, (result,))


def record_signature(member: Member, variant: Variant) -> Signature:
    parameters = tuple(("_", field) for field in variant.cases[member])
    return Signature(TaskId.of("", member.name), parameters, (variant,))


def check_count(signature: Signature, given: int, span: Span) -> None:
    most = len(signature.parameters)
    least = most - len(signature.defaults)
    if not least <= given <= most:
        expected = f"{least} to " * (least < most) + plural(most, "argument")
        title = f"`{signature.name}` takes {expected}, not {given}"
        raise SpecError.at(span, title, f"it is {signature}".replace("_: ", ""))


def _fit_arguments(
    context: Context,
    signature: Signature,
    arguments: Sequence[Typed],
    hinted: Bindings,
    is_builtin: bool = False,
) -> tuple[list[Typed], dict[TypeVariable, Type]]:
    declared = signature.parameter_types
    arguments = [_as_asked(context, *each) for each in zip(arguments, declared, strict=True)]
    if signature.variables:
        arguments = [narrow(context, argument) for argument in arguments]
    types = [
        # A number where a list is expected is a `Nat`, so its elements are digits.
        NAT if isinstance(wanted, ListType) and _is_numeral(given) else given.type
        for wanted, given in zip(declared, arguments, strict=True)
    ]
    if is_builtin:
        bound = {v: joined_binding(v, declared, types, context.tags) for v in signature.variables}
        held = (variables_in(t) for t in declared if is_array(t) or is_table(t))
        bound |= {variable: pythonic(bound[variable]) for variable in set().union(*held)}
    else:
        bound = {v: solve(v, declared, types, hinted.get(v)) for v in signature.variables}
    targets = list(map(_with_view_of, signature.bind(bound).parameter_types, types))
    for variable, given, target in zip(declared, arguments, targets, strict=True):
        is_joined = isinstance(variable, TypeVariable) and (
            variable.comparable or not _is_element(variable, signature)
        )
        if is_joined and mixes_views(given.type, target) and not fits(given.type, target):
            title = f"this is {describe(given.type)}, but `{variable}` is {describe(target)} here"
            raise SpecError.at(given.span, title, VIEW_HINT)
    return [coerce(context, *each) for each in zip(arguments, targets, strict=True)], bound


def _is_numeral(typed: Typed) -> bool:
    return is_natural_literal(typed) or is_counter(typed.type)


def _as_asked(context: Context, typed: Typed, parameter: Type) -> Typed:
    """A tuple, a range or an iterator can be passed as a list."""
    if is_container(parameter):
        typed = loaded(context, typed)
        if is_iterator(typed.type):
            typed = context.program.builtin(context, "drained", typed)
    if view_of(parameter) != "list" or view_of(typed.type) != "tuple":
        return typed
    if (whole := join(typed.type, ListType(NOTHING, "Tuple"))) is None:
        return typed
    typed = coerce(context, typed, whole)
    return retyped(typed, with_view(typed.type, "list"))


def _with_view_of(type_: Type, other: Type) -> Type:
    """The library's arrays and tables have no view of their own, and keep their argument's."""
    if isinstance(type_, Variant) and is_container(type_) and not type_.view:
        is_alike = view_of(other) and is_array(type_) == (view_of(other) in SEQUENCES)
        return with_view(type_, class_name(other if is_alike else type_))
    return type_


def _is_element(variable: TypeVariable, signature: Signature) -> bool:
    """Whether a list or a record among the arguments settles what the variable is."""
    return any(variable in variables_in(t) for t in signature.parameter_types if t != variable)


def call_task(
    context: Context,
    span: Span,
    task: tast.Task,
    arguments: Sequence[Typed | None],
    hinted: Bindings,
    is_builtin: bool = False,
) -> list[Typed]:
    """A call, once for each of its results; a call without results, once. None is a default."""
    count = len(task.signature.parameters)
    given = [
        each or opaque(replace(task.defaults[position - count], span=span))
        for position, each in enumerate([*arguments, *[None] * (count - len(arguments))])
    ]
    is_python = is_builtin or context.module.is_runtime
    fitted, bound = _fit_arguments(context, task.signature, given, hinted, is_python)
    if _uses_built_ins(context.program.function_of(task)):
        bound = {v: _as_text(type_) if v.comparable else type_ for v, type_ in bound.items()}
    callee = context.program.use(context, task, bound, span)
    signature = replace(task.signature.bind(bound), id=callee.signature.id)
    first = fitted[0].type if fitted else NOTHING
    signature = replace(
        signature, results=tuple(_with_view_of(t, first) for t in signature.results)
    )
    answers = _call(context, span, callee, signature, fitted, is_named=not is_builtin)
    if task.wraps:
        name, positions = task.wraps
        note_dms_call(context, answers[0].term, name, [fitted[n].term for n in positions])
    return answers


def _uses_built_ins(function: Function | None) -> bool:
    """Whether it is a user's task with a comparable variable that may go through Python's forms."""
    if (
        not function
        or function.module.is_library
        or not getattr(function.source, "type_parameters", ())
    ):
        return False
    return any(isinstance(node, Builtin) for node in ast.walk(*function.body))


def _as_text(type_: Type) -> Type:
    """Python's forms make `Char`s of the characters of a literal, so its `T` has to hold those."""
    if isinstance(type_, SymbolSet):
        return general(type_) if type_.is_textual else type_
    return with_parts(type_, list(map(_as_text, parts(type_)))) if is_structure(type_) else type_


def call_template(
    context: Context,
    span: Span,
    function: Function,
    arguments: Sequence[Typed],
    variable: Type | None = None,
) -> list[Typed]:
    arguments = [narrow(context, each) for each in arguments]
    types = [each.type for each in arguments]
    if NOTHING in types:
        # No run gets past this argument, such as an element of an empty list.
        *earlier, last = arguments[: types.index(NOTHING) + 1]
        value = reduce(lambda rest, each: after(each.node, rest), reversed(earlier), last.node)
        return [Typed(value, last.term)]
    task = context.program.instance(context, function, types, span, variable)
    pairs = zip(arguments, task.signature.parameter_types, strict=True)
    fitted = [coerce(context, _as_asked(context, *each), each[1]) for each in pairs]
    return _call(context, span, task, task.signature, fitted)


def _call(
    context: Context,
    span: Span,
    task: tast.Task,
    signature: Signature,
    arguments: Sequence[Typed],
    is_named: bool = False,
) -> list[Typed]:
    for result in signature.results:
        check_size(result, span)
    nodes = tuple(argument.node for argument in arguments)
    call = tast.Call(span, next(iter(signature.results), NOTHING), task, nodes, signature, is_named)
    answers = call_terms(call, [argument.term for argument in arguments])
    context.scope = replace(context.scope, facts=facts_after(call, answers, context.scope.facts))
    if len(answers) == 1:
        context.term_of[span] = answers[0]
    return [Typed(call, term) for term in answers or [terms.unknown(NOTHING)]]


def as_one(results: Sequence[Typed]) -> Typed:
    """The value of a call: several results are a tuple, and none is `None`."""
    call = results[0].node
    if not is_spread(results):
        return results[0]
    return opaque(make_tuple(call.span, [call]) if results[1:] else none_of(call.span, [call]))


def call_dms(
    context: Context, span: Span, name: str, arguments: Sequence[Typed], hinted: Bindings
) -> Typed:
    kind = "List"
    if arguments:
        first = present(context, arguments[0])
        if first.type == NOTHING:
            return first
        first = coerce(context, first, linked(first.type))
        if view_of(first.type) in ("dict", "set", "Counter") or not (
            isinstance(first.type, ListType) or first.type == NAT or _is_numeral(first)
        ):
            title = f"`{name}` works on a List or a Stack, not on {describe(first.type)}"
            raise SpecError.at(first.span, title, "the list comes first")
        kind = first.type.kind if isinstance(first.type, ListType) else kind
        arguments = [first, *arguments[1:]]
    signature = dms_signature(name, kind)
    fitted, bound = _fit_arguments(context, signature, arguments, hinted)
    (result,) = signature.bind(bound).results
    node = tast.DmsCall(span, result, name, tuple(argument.node for argument in fitted), result)
    context.term_of[span] = terms.answer(name, [argument.term for argument in fitted], result)
    note_dms_call(context, context.term_of[span], name, [argument.term for argument in fitted])
    return Typed(node, context.term_of[span])


def make_record(
    context: Context,
    span: Span,
    member: Member,
    variant: Variant,
    arguments: Sequence[Typed],
    hinted: Bindings,
) -> Typed:
    signature = record_signature(member, variant)
    fitted, bound = _fit_arguments(context, signature, arguments, hinted)
    (type_,) = signature.bind(bound).results
    node = tast.MakeRecord(span, type_, member, tuple(field.node for field in fitted))
    return Typed(node, terms.unknown(type_))
