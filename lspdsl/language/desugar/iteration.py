"""Rewrites `for` loops and comprehensions, so that they cost and see what they do in Python."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from lspdsl.core.symbols import TRUE
from lspdsl.errors import Span
from lspdsl.language.desugar.idioms import VIEWS
from lspdsl.language.desugar.laziness import has_effects, is_effect, is_iterator, is_lazy
from lspdsl.language.desugar.nodes import Builtin, Closure, Invoke, assign, changed_names
from lspdsl.language.syntax import ast

Fresh = Callable[[Span], ast.Name]

# The methods that change their receiver with each item, before they draw the next.
CHANGE_AS_THEY_DRAW = ".extend", ".extendleft", ".update", ".subtract", ".difference_update"
_PLAIN = ast.Literal, ast.Text, ast.Name


class _Whole(ast.Name):
    """An operand that `one_by_one` has found to be no iterator."""


def loop(node: ast.For, fresh: Fresh, live: set[Span]) -> Iterator[ast.Node]:
    """The statements for a loop. A `For` among them goes through a snapshot, or an iterator.

    `live` has the containers and iterators that a loop's body may change. This adds to it.
    """
    match node.items:
        case Builtin(name="range", arguments=arguments) if is_range(node.items):
            yield from _counted(node, arguments, fresh, is_reversed=False)
        case Builtin(name="reversed", arguments=(Builtin() as inner,)) if is_range(inner):
            yield from _counted(node, inner.arguments, fresh, is_reversed=True)
        case Builtin(name="enumerate", arguments=(items, *start)) if len(start) < 2 and not any(
            map(is_effect, ast.walk(*start))
        ):
            yield from _numbered(node, items, start, fresh, live)
        case ast.Comprehension(kind="generator", clauses=(clause,), element=element):
            body = _guarded(clause, (assign(node.target, element), *node.body))
            fused = ast.For(node.items.span, clause.target, clause.items, body, node.otherwise)
            yield from loop(fused, fresh, live)
        case _:
            yield from _through(node, fresh, live)


def _guarded(clause: ast.Clause, body: ast.Block) -> ast.Block:
    test = ast.Logic(clause.span, "and", clause.conditions)
    return (
        (ast.If(clause.span, (ast.Arm(clause.span, test, body),), ()),) if test.operands else body
    )


def is_range(node: ast.Node) -> bool:
    if not isinstance(node, Builtin):
        return False
    are_plain = not any(isinstance(each, ast.Keyword | ast.Starred) for each in node.arguments)
    return node.name == "range" and 1 <= len(node.arguments) <= 3 and are_plain


def _counted(
    node: ast.For, arguments: Sequence[ast.Node], fresh: Fresh, is_reversed: bool
) -> Iterator[ast.Node]:
    """Counting the rounds down to zero takes constant time, and comparing with the end does not."""
    span = node.items.span
    number, left = fresh(span), fresh(span)
    start, stop = arguments[:2] if len(arguments) > 1 else (ast.Literal(span, 0), arguments[0])
    yield assign(number, Builtin(start.span, "whole", (start,)))
    stop = Builtin(stop.span, "whole", (stop,))
    step = arguments[2] if len(arguments) == 3 else ast.Literal(span, 1)
    distance = stop if len(arguments) == 1 else ast.Binary(span, "-", stop, number)
    if isinstance(step, ast.Literal) and step.symbol in (1, -1):
        distance = distance if step.symbol == 1 else ast.Binary(span, "-", number, stop)
        yield assign(left, Builtin(span, "at least zero", (distance,)))
    else:
        yield assign(left, distance)
        yield assign(kept := fresh(span), Builtin(step.span, "whole", (step,)))
        yield assign(left, Builtin(span, "range size", (left, step := kept)))
    head: list[ast.Node] = [assign(left, Builtin(span, "- 1", (left,)))]
    if is_reversed and len(arguments) == 1:
        head.append(assign(node.target, left))
    elif is_reversed:
        yield assign(number, ast.Binary(span, "+", number, ast.Binary(span, "*", left, step)))
        head += assign(number, ast.Binary(span, "-", number, step)), assign(node.target, number)
    elif getattr(node.target, "text", "") != "_":
        is_down = isinstance(step, ast.Literal) and step.symbol == -1
        sign, size = ("-", ast.Literal(step.span, 1)) if is_down else ("+", step)
        head += assign(node.target, number), assign(number, ast.Binary(span, sign, number, size))
    yield ast.While(node.span, left, (*head, *node.body), node.otherwise)


def _numbered(
    node: ast.For, items: ast.Node, start: Sequence[ast.Node], fresh: Fresh, live: set[Span]
) -> Iterator[ast.Node]:
    span = node.items.span
    number = fresh(span)
    item: ast.Node = fresh(span)
    first = start[0] if start else ast.Literal(span, 0)
    first = first.value if isinstance(first, ast.Keyword) else first
    yield assign(number, Builtin(span, "whole", (first,)))
    head = [assign(node.target, ast.Tuple(span, (number, item)))]
    if isinstance(node.target, ast.Tuple) and _binds_in_any_order(node.target):
        head, item = [assign(node.target.items[0], number)], node.target.items[1]
    head.append(assign(number, ast.Binary(span, "+", number, ast.Literal(span, 1))))
    inner = replace(node, span=span, target=item, items=items, body=(*head, *node.body))
    yield from loop(inner, fresh, live)


def _binds_in_any_order(pair: ast.Tuple) -> bool:
    names = [each.text for each in ast.names_in(pair) if each.text != "_"]
    is_plain = all(isinstance(each, ast.Name | ast.Tuple) for each in ast.walk(pair))
    return len(pair.items) == 2 and is_plain and len(names) == len({*names})


def _through(node: ast.For, fresh: Fresh, live: set[Span]) -> Iterator[ast.Node]:
    inside = list(ast.walk(*node.body))
    changed = {*changed_names([node, *inside])}
    rebound = {name.text for each in (node, *inside) for name in ast.bound_by(each)}
    updated = {
        n.text for each in inside if isinstance(each, ast.Update) for n in ast.bound_by(each)
    }
    view, container = "", node.items
    if isinstance(container, Builtin) and container.name in VIEWS:
        view, container = container.name, container.arguments[0]
    if is_lazy(container) or is_iterator(container):
        sees_changes = _read_late(container, is_inside=False) & (changed | updated)
        if (
            sees_changes
            or _read_late(container, is_inside=True) & rebound
            or has_effects(container)
        ):
            live.add(container.span)
        yield node
        return
    name = container.text if isinstance(container, ast.Name) else None
    is_live = node.items.span in live or not changed.isdisjoint(_choices(container))
    # The loop keeps the container that it began with, so that has two names now.
    if name in updated or (is_live and (not name or name in rebound)):
        yield assign(kept := fresh(container.span), container)
        container = kept
    if is_live:
        yield from _with_a_cursor(node, container, view, fresh)
    else:
        yield replace(
            node, items=Builtin(node.items.span, view, (container,)) if view else container
        )


def _choices(node: ast.Node) -> Iterator[str]:
    """The names that it may stand for, as in `xs or []`."""
    if isinstance(node, ast.Name):
        yield node.text
    elif isinstance(node, ast.Logic | ast.Conditional):
        yield from (name for each in ast.children(node) for name in _choices(each))


def _read_late(items: ast.Node, is_inside: bool) -> set[str]:
    """The names that an iterator reads: all, or only those inside its generators and functions."""
    kinds = (ast.Comprehension, Closure)
    parts = [each for each in ast.walk(items) if isinstance(each, kinds)] if is_inside else [items]
    nodes = list(ast.walk(*parts))
    captures = (each.function.captures for each in nodes if isinstance(each, Invoke | Closure))
    return {each.text for each in nodes if isinstance(each, ast.Name)}.union(*captures)


def _with_a_cursor(
    node: ast.For, container: ast.Node, view: str, fresh: Fresh
) -> Iterator[ast.Node]:
    """Python's loop sees what its body does to the container, so each round reads it anew."""
    span = node.items.span
    cursor, place = fresh(span), fresh(span)
    value = ast.Subscript(span, container, (place,))
    items = {".keys": place, ".values": value, ".items": ast.Tuple(span, (place, value))}
    head = [assign(node.target, items.get(view) or Builtin(span, "loop item", (container, place)))]
    if view == ".items" and isinstance(node.target, ast.Tuple) and len(node.target.items) == 2:
        head = list(map(assign, node.target.items, (place, value)))
    step = Builtin(span, "loop place", (container, cursor))
    head.insert(0, assign(ast.Tuple(span, (place, cursor)), step))
    yield assign(cursor, Builtin(span, "loop start", (container,)))
    goes_on = Builtin(span, "loop goes on", (container, cursor))
    yield ast.While(node.span, goes_on, (*head, *node.body), node.otherwise)


def one_by_one(
    receiver: ast.Node,
    items: ast.Node,
    fresh: Fresh,
    add: Callable[[ast.Node, ast.Node], ast.Node],
    is_seen: bool,
    live: set[Span],
) -> ast.Block:
    """`xs.extend(generator)` takes each element as it comes.

    That shows if it reads `xs`. With `is_seen`, a handler or a second name could tell too.
    `add` makes the statement that adds a list. If nothing could show, this gives no statements.
    """
    generators = [n for n in ast.walk(items) if isinstance(n, ast.Comprehension) and is_lazy(items)]
    read = _read_late(receiver, is_inside=False)
    reads_it = any(read & _read_late(each, is_inside=False) for each in generators)
    may_be_drawn = items.span in live and not isinstance(items, ast.List | _Whole)
    if not (reads_it or (is_seen and generators) or may_be_drawn):
        return ()
    span, steps = items.span, list[ast.Node]()
    if not isinstance(receiver, ast.Name):
        steps.append(assign(kept := fresh(receiver.span), receiver))
        receiver = kept
    item = fresh(span)
    body = (add(receiver, ast.List(span, (item,))),)
    if not may_be_drawn:
        return *steps, ast.For(span, item, items, body)
    # Another call of this function may pass a dict here, or a receiver with a method of its own.
    given = fresh(span)
    is_object = Builtin(span, "isinstance", (receiver, ast.Text(span, "%object")))
    is_drawn = Builtin(span, "isinstance", (given, ast.Text(span, "%drawn")))
    test = ast.Logic(span, "and", (ast.Unary(span, "not", is_object), is_drawn))
    arm = ast.Arm(span, test, (ast.For(span, item, given, body),))
    whole = add(receiver, _Whole(span, given.text))
    return *steps, assign(given, items), ast.If(span, (arm,), (whole,))


def comprehension(node: ast.Comprehension, made: ast.Name) -> tuple[ast.Block, ast.Node]:
    """Loops that put the elements in front of `made`, and the list that they stand for."""
    span, is_first = node.span, node.kind == "first"
    stop = ast.Jump(span, "break")
    body: ast.Block = (assign(made, ast.List(span, (node.element, ast.Starred(span, made)))),)
    for depth, clause in enumerate(reversed(node.clauses)):
        if is_first:
            body += (ast.If(span, (ast.Arm(span, made, (stop,)),), ()) if depth else stop,)
        body = (ast.For(clause.span, clause.target, clause.items, _guarded(clause, body)),)
    value = made if is_first else Builtin(span, "[::-1]", (made,))
    return (assign(made, ast.List(span, ())), *body), value


def first_only(call: Builtin, fresh: Fresh) -> ast.Node | None:
    """`next(iter(xs))` as a loop that stops at once, and so lists nothing."""
    match call:
        case Builtin(name="next", arguments=(Builtin(name="iter", arguments=(items,)), *default)):
            # The default is evaluated after the item is taken, which could show.
            if all(isinstance(n, _PLAIN) or getattr(n, "name", "") == "None" for n in default):
                clause = ast.Clause(items.span, item := fresh(items.span), items, ())
                first = ast.Comprehension(items.span, item, (clause,), "first")
                return replace(call, arguments=(first, *default))
    return None


def unpacked_around_a_star(
    target: ast.Tuple | ast.List, whole: ast.Name, value: ast.Node
) -> Iterator[ast.Node]:
    span, count = target.span, len(target.items)
    star = next(n for n, item in enumerate(target.items) if isinstance(item, ast.Starred))
    least = ast.Literal(span, count - 1), ast.Literal(span, TRUE)
    items = ast.List(value.span, (ast.Starred(value.span, value),))
    yield assign(whole, Builtin(span, "unpacked", (items, *least)))
    for position, item in enumerate(target.items):
        index: ast.Node = ast.Literal(span, position if position <= star else position - count)
        if isinstance(item, ast.Starred) and position == star:
            stop = ast.Literal(span, star + 1 - count) if star + 1 < count else None
            item, index = item.value, ast.Slice(span, index, stop, None)
        yield assign(item, ast.Subscript(item.span, whole, (index,)))
