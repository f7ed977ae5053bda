"""A loop that may stop early takes the elements of an array or a dict one at a time.

    for x in linked(xs):      =>      left, cursor = len(xs), 0
        ...                           while left:
                                          x, cursor, left = xs[cursor], cursor + 1, left - 1
                                          ...

The container is a value, so either loop goes through it as it was at the start. Counting down lets
`verify` show that the second one ends.
"""

from collections.abc import Mapping
from dataclasses import replace

from lspdsl.core.symbols import NOTHING
from lspdsl.core.types import LIBRARY_PREFIX, NAT, Type, parts
from lspdsl.language import prelude
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.builtins import call_builtin
from lspdsl.language.checker.containers import is_array, is_table, view_of
from lspdsl.language.checker.context import Context, opaque
from lspdsl.language.checker.conversions import coerce, items_of
from lspdsl.language.checker.layout import holds_equality
from lspdsl.language.checker.records import make_tuple
from lspdsl.language.checker.truth import as_condition
from lspdsl.language.desugar.nodes import Builtin
from lspdsl.language.syntax import ast

# The built-ins that list a container.
_LISTINGS = "linked", ".values", ".items"


def with_cursors(context: Context, block: tast.Block) -> None:
    """Changes the loops of a checked block, and those inside them."""
    for node in list(block):
        for inner in getattr(node, "arms", None) or getattr(node, "cases", [node]):
            with_cursors(context, getattr(inner, "body", []))
            with_cursors(context, getattr(inner, "conversions", []))
        if isinstance(node, tast.For) and not context.in_assertion and _may_stop(node.body):
            _step_through(context, node, block)


def started_again(context: Context, goes_on: ast.Node, carried: Mapping[str, Type]) -> tast.Block:
    """A dict that is widened for a loop is a new table, in which the old cursor has no place."""
    match goes_on:
        case Builtin(name="loop goes on", arguments=(ast.Name() as table, ast.Name(text=name))) if (
            is_table(carried.get(table.text, NOTHING))
        ):
            start = context.value(Builtin(goes_on.span, "loop start", (table,)))
            return [tast.Assign(start.span, (name,), (coerce(context, start, carried[name]).node,))]
    return []


def _may_stop(body: tast.Block) -> bool:
    nodes = list(tast.walk(*body))
    inner = {*tast.walk(*(n for loop in nodes if isinstance(loop, tast.Loop) for n in loop.body))}
    return any(
        isinstance(node, tast.Return)
        or (isinstance(node, tast.Jump) and node.keyword == "break" and node not in inner)
        for node in nodes
    )


def _step_through(context: Context, loop: tast.For, block: tast.Block) -> None:
    # Where the loop's variables are converted first, the checker has named its items before that.
    name = loop.items.name if isinstance(loop.items, tast.Variable) else ""
    assigns = (n for n in block if isinstance(n, tast.Assign) and name.startswith("%%"))
    naming = next((each for each in assigns if each.names == (name,)), None)
    items = naming.values[0] if naming else loop.items
    if not (isinstance(items, tast.Call) and (listing := _listing(items))):
        return
    span, start, head = items.span, tast.Block(), tast.Block()

    def call(builtin: str, *operands: tast.Expression) -> tast.Expression:
        return call_builtin(context, span, builtin, list(map(opaque, operands))).node

    def named(value: tast.Expression, into: tast.Block) -> tast.Variable:
        into.append(tast.Assign(span, (hidden := context.hidden_name(),), (value,)))
        return tast.Variable(span, value.type, hidden)

    container = named(items.arguments[0], start)
    left = named(call("len", container), start)
    if is_array(container.type):
        cursor = named(tast.Constant(span, NAT, []), start)
        item, following = call("[]", container, cursor), call("+ 1", cursor)
    else:
        cursor = named(call("loop start", container), start)
        key, following = items_of(context, call("loop place", container, cursor), 2)
        item = key = named(key, head)
        if listing != "linked":
            item = call("[]", container, key)
            item = make_tuple(span, [key, item]) if listing == ".items" else item
    taken = replace(item, type=parts(loop.items.type)[0]), following, call("- 1", left)
    head.append(tast.Assign(span, (loop.name, cursor.name, left.name), taken))
    carried = loop.carried | {each.name: each.type for each in (left, cursor)}
    goes_on = as_condition(context, opaque(left)).node
    at, first = block.index(loop), block.index(naming or loop)
    block[at] = tast.While(loop.span, carried, head + loop.body, loop.conversions, goes_on)
    block[first : first + bool(naming)] = start


def _listing(call: tast.Call) -> str | None:
    """None too for a set, whose cursor sorts it, and where finding a key would call its methods."""
    callee = call.task.signature.id
    task = f"{callee.origin.removeprefix(LIBRARY_PREFIX)}.{callee.name}"
    names = (name for name in _LISTINGS if task in prelude.entries()[name].tasks.values())
    if not (callee.origin.startswith(LIBRARY_PREFIX) and (name := next(names, None))):
        return None
    type_ = call.arguments[0].type
    if NOTHING in parts(type_) or view_of(type_) == "set":
        return None
    return name if is_array(type_) or not holds_equality(parts(type_)[0]) else None
