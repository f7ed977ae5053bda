"""Checks assignments, and fits values to the names or results that take them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from lspdsl.core.symbols import NOTHING
from lspdsl.core.types import (
    NAT,
    Type,
    holds_cells,
    is_cell,
    is_optional,
    is_tuple,
    optional,
    parts,
)
from lspdsl.errors import Span, SpecError, plural
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker import applications, sharing, subscripts
from lspdsl.language.checker.containers import is_changeable, is_iterator
from lspdsl.language.checker.context import (
    Binding,
    Context,
    Typed,
    is_spread,
    nodes_of,
    opaque,
    types_of,
)
from lspdsl.language.checker.conversions import coerce, items_of, not_none, present, working
from lspdsl.language.checker.dispatch import split
from lspdsl.language.checker.expressions import bindable, several, value
from lspdsl.language.checker.layout import has_objects
from lspdsl.language.checker.misuse import raised_by
from lspdsl.language.checker.operators import number_literal
from lspdsl.language.checker.range_test import narrow
from lspdsl.language.checker.records import make_tuple
from lspdsl.language.checker.solver import TaskUnit
from lspdsl.language.checker.subtyping import fits, is_counter, join, pythonic, refined
from lspdsl.language.checker.unions import is_tagged
from lspdsl.language.desugar import nodes
from lspdsl.language.desugar.nodes import Builtin, Change
from lspdsl.language.syntax import ast


def assign(context: Context, node: ast.Assign, into: tast.Block) -> None:
    (target,) = node.targets
    assert node.value
    names = [bindable(each) for each in ast.items_of(target)]
    stated = [
        held_as(context, name, context.read_type(node.annotation))
        if node.annotation
        else getattr(context.scope.names.get(name), "stated", None)
        for name in names
    ]
    if isinstance(node, Change) and _changed_in_place(context, node, into):
        return
    if isinstance(target, ast.Tuple):
        values = unpacked(context, node.value, stated, into, keeps_cells=True)
    else:
        held = getattr(context.scope.names.get(names[0]), "type", None)
        # Reassigning a `Nat` variable keeps its type, as in `n = n - 1`.
        hint = NOTHING if held == NAT and not is_counter(held) else None
        typed = value(context, node.value, stated[0] or hint)
        values = [_fitted(context, typed, stated[0], keeps_cells=True)]
    stated = [each and refined(each, t) for each, t in zip(stated, types_of(values), strict=True)]
    into.append(tast.Assign(node.span, tuple(names), nodes_of(values)))
    bound = {
        name: Binding(wanted or type_, typed.term, wanted)
        for name, wanted, type_, typed in zip(names, stated, types_of(values), values, strict=True)
        if name != "_"
    }
    context.scope = context.scope.bind(bound)
    hold_for_use(context, list(bound), into, node.span)


def _changed_in_place(context: Context, node: Change, into: tast.Block) -> bool:
    """Carries the change out if the container is in a cell. Otherwise its name is bound again."""
    function, receiver = context.function, value(context, node.receiver)
    if node.call.changes and has_objects(receiver.type):
        results = ast.items_of(node.targets[0])[1:]
        bind(context, bindable(results[0]) if results else "_", value(context, node.call), into)
        return True
    raised = raised_by(node.call.name)
    cell = not_none(context, receiver, raised) if holds_cells(receiver.type) else receiver
    if not is_cell(cell.type):
        inner = parts(cell.type)[0] if is_optional(cell.type) else cell.type
        is_known = not function or function.module.is_library or function.is_sharing
        if (
            function
            and not is_known
            and is_changeable(inner)
            and node.receiver.text not in function.private
        ):
            context.program.findings.sharing.add(function.root.source)
        return False
    # The operands may change the container themselves, so it is read after them.
    names = [ast.Name(each.span, context.hidden_name()) for each in node.call.arguments]
    operands = [cell, *applications.operands(context, node.call)[1:]]
    for name, operand in zip(names, operands, strict=True):
        bind(context, name.text, operand, into)
    written = zip(node.call.arguments, names, strict=True)
    arguments = (replace(a, value=n) if isinstance(a, ast.Keyword) else n for a, n in written)
    new = value(context, replace(node.call, arguments=tuple(arguments)))
    if results := ast.items_of(node.targets[0])[1:]:
        bind(context, pair := context.hidden_name(), new, into)
        new, result = _taken_apart(context, value(context, ast.Name(node.span, pair)), 2, into)
        bind(context, bindable(results[0]), result, into)
    if new.type != NOTHING:
        into.append(sharing.overwrite(context, value(context, names[0]), new))
    else:
        bind(context, "_", new, into)
    return True


def bind(context: Context, name: str, typed: Typed, into: tast.Block) -> None:
    into.append(tast.Assign(typed.span, (name,), (typed.node,)))
    context.scope = context.scope.bind({name: Binding(typed.type, typed.term)})


def _fitted(context: Context, typed: Typed, wanted: Type | None, keeps_cells: bool) -> Typed:
    if wanted is None:
        return typed
    return coerce(context, typed, refined(wanted, typed.type) if keeps_cells else wanted)


def held_as(context: Context, name: str, type_: Type) -> Type:
    arrays = context.function.arrays if context.function else {}
    return working(context, type_, arrays.get(name, frozenset()))


def hold_for_use(
    context: Context, names: Sequence[str], into: tast.Block, span: Span | None = None
) -> None:
    """Puts shared containers in cells, lists that are used by position in arrays, and dicts and
    sets in tables."""
    if not (function := context.function):
        return
    for name in names:
        bound, place = context.scope.names.get(name), span or function.span
        if not isinstance(bound, Binding):
            continue
        held = sharing.shared_type(context, bound.type, (place, (name,)), name in function.owned)
        if (held := held_as(context, name, held)) != bound.type:
            typed = coerce(context, Typed(tast.Variable(place, bound.type, name), bound.term), held)
            into.append(tast.Assign(place, (name,), (typed.node,)))
            context.scope = context.scope.bind(
                {name: Binding(held, typed.term, bound.stated and held)}
            )


def narrowed(context: Context, facts: Sequence[Builtin]) -> Iterator[ast.Node]:
    """Binds the names again that a condition has shown not to be `None`, or to be of some kinds."""
    types: dict[str, Type] = {}
    for fact in facts:
        name = cast(ast.Name, fact.arguments[0])
        bound = context.scope.names.get(name.text)
        if not isinstance(bound, Binding) or bound.stated:
            continue
        type_ = types.get(name.text, bound.type)
        if fact.name == "not none" and is_optional(type_) and type_ != optional(NOTHING):
            types[name.text] = parts(type_)[0]
            yield nodes.assign(name, fact)
        elif fact.name == "of kinds" and is_tagged(type_):
            yield nodes.assign(name, fact)


def results(
    context: Context, node: ast.Node, wanted: Sequence[Type | None], into: tast.Block
) -> list[Typed]:
    """What `return` gives."""
    if len(wanted) > 1:
        return unpacked(context, node, wanted, into, context.is_instance)
    if wanted:
        typed = value(context, node, wanted[0])
        # The library may put the result of a function that it is given into a container.
        if context.function and context.function.is_passed:
            typed = sharing.share(context, typed)
        return [
            _fitted(context, typed, wanted[0], context.is_instance)
            if wanted[0]
            else narrow(context, typed)
        ]
    if isinstance(node, Builtin) and node.name == "None":
        return []
    values = several(context, node, ())
    if not types_of(values):
        return values
    if types_of(values) not in ((optional(NOTHING),), (NOTHING,)):
        title = f"{node.span.quoted()} is a value, but the task has no result"
        raise SpecError.at(node.span, title, "give its type after `->`")
    into.append(tast.Assign(node.span, ("_",), nodes_of(values)))
    return []


def widening_the_results(
    context: Context, unit: TaskUnit, values: list[Typed], into: tast.Block
) -> list[Typed]:
    """An instance's results are whatever its `return`s give."""
    known, types = unit.task.signature.results, types_of(values)
    results = tuple(map(partial(_joined, context), known, types, unit.declared or ()))
    if results != known:
        unit.task.signature = replace(unit.task.signature, results=results)
        # An earlier `return` may have been fitted to the narrower type.
        unit.is_stale |= any(each != NOTHING for each in known)
    if all(map(fits, types, results)):
        return values
    return list(map(partial(coerce, context), one_by_one(context, values, into), results))


def _joined(context: Context, known: Type, returned: Type, declared: Type | None) -> Type:
    """Where two do not join, converting the value will say so."""
    if declared is None:
        return join(known, pythonic(returned), context.tags) or known
    if known == declared or returned == declared:
        return refined(declared, returned if known == declared else known)
    return refined(declared, join(known, returned, context.tags) or known)


def unpacked(
    context: Context,
    node: ast.Node,
    wanted: Sequence[Type | None],
    into: tast.Block,
    keeps_cells: bool,
) -> list[Typed]:
    """A value for each wanted type: from `a, b`, a call's results, a tuple or a list."""
    values = several(context, node, wanted)
    is_written_out = isinstance(node, ast.Tuple) and len(values) == len(node.items)
    if not is_written_out and not is_spread(values):
        values = _taken_apart(context, values[0], len(wanted), into)
    types = types_of(values) if is_spread(values) else tuple(each.type for each in values)
    if len(types) != len(wanted):
        title = f"{node.span.quoted()} is {plural(len(types), 'value')}, but "
        verb = "is" if len(wanted) == 1 else "are"
        raise SpecError.at(
            node.span, f"{title}{len(wanted)} {verb} needed", "make the two numbers agree"
        )
    if is_spread(values) and all(
        w is None or fits(t, w) for t, w in zip(types, wanted, strict=True)
    ):
        return values
    pairs = zip(one_by_one(context, values, into), wanted, strict=True)
    return [_fitted(context, typed, type_, keeps_cells) for typed, type_ in pairs]


def one_by_one(context: Context, values: list[Typed], into: tast.Block) -> list[Typed]:
    """Names the results of a call, so that each can be used on its own."""
    if not is_spread(values):
        return values
    span, types = values[0].span, types_of(values)
    names = tuple(context.hidden_name() for _ in types)
    into.append(tast.Assign(span, names, nodes_of(values)))
    return [
        Typed(tast.Variable(span, type_, name), typed.term)
        for name, type_, typed in zip(names, types, values, strict=False)
    ]


def _taken_apart(context: Context, whole: Typed, count: int, into: tast.Block) -> list[Typed]:
    whole = present(context, whole)

    def as_a_tuple(kind: Typed) -> Typed:
        items = _taken_apart(context, kind, count, into)
        if len(items) != count:
            raise SpecError.at(kind.span, f"this is not {plural(count, 'value')}")
        return opaque(make_tuple(kind.span, [each.node for each in items]))

    whole = split(context, whole.span, [whole], as_a_tuple) or whole
    if whole.type == NOTHING:
        return [Typed(replace(whole.node), whole.term) for _ in range(count)]
    if is_tuple(whole.type):
        return list(map(opaque, items_of(context, whole.node, len(parts(whole.type)))))
    if is_iterator((whole := subscripts.iterator_of(context, whole)).type):
        # One more shows that there are too many, and the rest stay in the iterator.
        most = number_literal(whole.span, count + 1)
        whole = context.program.builtin(context, "itertools.islice", whole, most)
    items = subscripts.elements(context, whole)
    return list(map(opaque, items_of(context, items.node, count)))
