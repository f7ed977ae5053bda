"""Calls of functions that are values: closures, bound methods and constructors."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import cast

from lspdsl.core.symbols import NOTHING, Member
from lspdsl.core.types import TypeVariable, Variant, is_tuple, parts
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker import calls, records, sharing
from lspdsl.language.checker.containers import element_type, view_of
from lspdsl.language.checker.context import Checked, Context, Typed, opaque
from lspdsl.language.checker.conversions import coerce, items_of, of_length, present
from lspdsl.language.checker.range_test import narrow
from lspdsl.language.checker.subtyping import pythonic
from lspdsl.language.checker.unions import CLOSURE
from lspdsl.language.desugar.nodes import Builtin, Default, Function, by_position, spreads
from lspdsl.language.syntax import ast

_BOXED = "_boxed"


def closure(context: Context, span: Span, function: Function, given: Sequence[Typed]) -> Typed:
    """The record of its captures, and of a method's `self`.

    Each function has a record type of its own, so calls are direct.
    """
    given, root = [narrow(context, each) for each in given], function.root
    number = list(root.with_inner()).index(function)
    name, is_bound = function.name.replace(".", "_"), len(given) > len(function.captures)
    owner = root.name.replace(".", "_") or root.span.start
    enum = f"{function.module.id}.{owner}_{name}{number}"
    if context.program.findings.closures_nest and function.role != "constructor":
        enum += _BOXED
        given = [
            sharing.boxed(context, (function.span, (number, n)), v) for n, v in enumerate(given)
        ]
    enum += "_bound" if is_bound else ""
    context.program.closures[enum] = function
    variables = tuple(TypeVariable(f"T{n}") for n in range(len(given)))
    types, member = tuple(pythonic(each.type) for each in given), Member(enum, name)
    type_ = Variant(enum, types, variables, {member: variables}, view=CLOSURE)
    fields = (coerce(context, *each).node for each in zip(given, types, strict=True))
    return opaque(tast.MakeRecord(span, type_, member, tuple(fields)))


def function_in(context: Context, held: Typed) -> Function | None:
    return context.program.closures.get(getattr(held.type, "enum", ""))


def held_by(context: Context, held: Typed) -> list[Typed]:
    (member,), uses = cast(Variant, held.type).cases, records.uses(context, held.node)
    fields = [opaque(records.field(next(uses), member, n)) for n in range(len(parts(held.type)))]
    is_boxed = member.enum.removesuffix("_bound").endswith(_BOXED)
    return list(map(sharing.read_variable, fields)) if is_boxed else fields


def call(
    context: Context,
    span: Span,
    function: Function,
    first: Sequence[Typed],
    arguments: Sequence[ast.Node] = (),
) -> list[Typed]:
    """`first` has its captures, and any arguments that it is bound to."""
    count = len(function.captures)
    written: list[ast.Node] = [*map(Checked.of, first[count:])]
    spent: list[tast.Expression] = []
    for each in arguments:
        if isinstance(each, ast.DoubleStarred):
            written += _keywords(
                context, function, each, [*written, *arguments[arguments.index(each) + 1 :]], spent
            )
        else:
            later = arguments[arguments.index(each) + 1 :]
            written += _spread(context, function, each, len(written), spent, later)
    placed = by_position(span, function.name, function.parameters, written)
    results = call_instance(context, span, function, [*first[:count], *values(context, placed)])
    return [opaque(records.in_sequence(spent, calls.as_one(results).node))] if spent else results


def values(context: Context, arguments: Sequence[ast.Node]) -> list[Typed | None]:
    return [None if isinstance(each, Default) else context.value(each) for each in arguments]


def _spread(
    context: Context,
    function: Function,
    node: ast.Node,
    taken: int,
    spent: list[tast.Expression],
    later: Sequence[ast.Node],
) -> Iterator[ast.Node]:
    """`spent` gets the test of a list's length, where taking its items does not make that."""
    if not isinstance(node, ast.Starred):
        yield node
        return
    items = present(context, context.value(node.value))
    slots = [
        each for each in function.parameters if each.stars != "**" and not each.is_keyword_only
    ]
    named = {each.name for each in later if isinstance(each, ast.Keyword)}
    unnamed = takewhile(
        lambda each: each.is_positional_only or ast.as_written(each.name.text) not in named, slots
    )
    free = [each for n, each in enumerate(unnamed) if n >= taken or each.stars]
    later = [each for each in later if not isinstance(each, ast.Keyword)]
    if not is_tuple(items.type) and free and free[0].stars:
        yield ast.Starred(node.span, Checked.of(items))
        return
    if is_tuple(items.type):
        count = len(parts(items.type))
    elif spreads(later) or any(each.default or each.stars for each in free):
        if later or any(each.stars or isinstance(each.default, ast.Name) for each in free):
            title = f"only a run can tell which parameters of `{function.name}` this is for"
            raise SpecError.at(node.span, title, "pass the arguments one by one")
        yield from _or_defaults(context, items, [each.default for each in free], spent)
        return
    else:
        count = max(len(free) - len(later), 0)
        items = context.value(ast.List(node.span, (ast.Starred(node.span, Checked.of(items)),)))
        spent += [] if count else [of_length(context, items.node, 0)]
    yield from (Checked.of(opaque(each)) for each in items_of(context, items.node, count))


def _or_defaults(
    context: Context,
    items: Typed,
    defaults: Sequence[ast.Node | None],
    spent: list[tast.Expression],
) -> Iterator[ast.Node]:
    """For each parameter: its item if the list is long enough, and else its default."""
    span = items.span
    listed = context.value(ast.List(span, (ast.Starred(span, Checked.of(items)),)))
    first, later = (Checked.of(opaque(each)) for each in records.shared(context, listed.node))
    counts = (ast.Literal(span, each) for each in (defaults.count(None), len(defaults)))
    spent.append(context.value(Builtin(span, "argument count", (first, *counts))).node)
    for position, default in enumerate(defaults):
        item = ast.Subscript(span, later, (index := ast.Literal(span, position),))
        is_given = ast.Comparison(span, ("<",), (index, Builtin(span, "len", (later,))))
        yield ast.Conditional(span, is_given, item, default) if default else item


def _keywords(
    context: Context,
    function: Function,
    node: ast.DoubleStarred,
    others: Sequence[ast.Node],
    spent: list[tast.Expression],
) -> Iterator[ast.Keyword]:
    """Each free parameter is looked up in the dict. `spent` gets the test that no key is left."""
    given, span = present(context, context.value(node.value)), node.span
    if view_of(given.type) == "dict" and not {*parts(element_type(given.type))} - {NOTHING}:
        return
    named = {each.name for each in others if isinstance(each, ast.Keyword)}
    taken = sum(not isinstance(each, ast.Keyword) for each in others)
    free = {
        name: each.default
        for position, each in enumerate(function.parameters)
        if (position >= taken or each.is_keyword_only)
        and not (each.stars or each.is_positional_only)
        and (name := ast.as_written(each.name.text)) not in named
    }
    has_rest = any(each.stars == "**" for each in function.parameters)
    if has_rest and not (free or named or spreads(others)):
        yield ast.Keyword(span, "**", Builtin(span, "dict", (Checked.of(given),)))
        return
    if has_rest or spreads(others) or any(isinstance(each, ast.Name) for each in free.values()):
        title = f"`**` cannot spread a dict that has keys into `{function.name}`"
        raise SpecError.at(span, title, "name each argument")
    first, later = (Checked.of(opaque(each)) for each in records.shared(context, given.node))
    names = ast.List(span, tuple(ast.Text(span, name) for name in free))
    spent.append(context.value(Builtin(span, "only keywords", (first, names))).node)
    for name, default in free.items():
        key = ast.Text(span, name)
        value = (
            Builtin(span, ".get", (later, key, default))
            if default
            else Builtin(span, "keyword", (later, key))
        )
        yield ast.Keyword(span, name, value)


def call_instance(
    context: Context, span: Span, function: Function, given: Sequence[Typed | None]
) -> list[Typed]:
    return calls.call_template(context, span, function, filled(context, span, function, given))


def filled(
    context: Context, span: Span, function: Function, given: Sequence[Typed | None]
) -> list[Typed]:
    """With its defaults, and in cells where the callee may share them."""
    arguments = context.program.with_defaults(function, given)
    for position, (name, each) in enumerate(zip(function.inputs, arguments, strict=True)):
        if position < len(function.captures):
            continue
        if given[position] is None and sharing.is_variable(each.type):
            each = arguments[position] = sharing.read_variable(each)
        if given[position] is None and not function.is_template:
            arguments[position] = sharing.share(context, each)
            if sharing.is_changed(context, each.type, arguments[position].type):
                title = (
                    f"the default of `{name}` may be changed, and Python keeps it for later calls"
                )
                raise SpecError.at(span, title, "pass the argument, or make this a `def`")
        elif name not in function.owned:
            # The callee would do so, but then be built once more for a new container.
            arguments[position] = sharing.share(context, each)
    return arguments
