"""The alias analysis of expressions: what a value shares, and who sees a change to it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from lspdsl.errors import Diagnostic, Span
from lspdsl.language.desugar.idioms import is_lazy
from lspdsl.language.desugar.nodes import (
    RESULT,
    Builtin,
    Closure,
    Default,
    Function,
    Invoke,
    depth_of,
    root_of,
)
from lspdsl.language.desugar.sharing import Pair, Sharing
from lspdsl.language.names import find
from lspdsl.language.syntax import ast

# For each `gives` of the prelude: at which depth of the result lies which depth of an argument.
_FLOWS = {
    "": ((1, 1),),
    "elements": ((1, 1), (0, 1)),
    "element": ((0, 1),),
    "new": (),
    "choice": ((0, 0),),
    "pairs": ((2, 1),),
    "parts": ((1, 1), (1, 2), (0, 1)),
    "repeats": ((1, 1), (2, 1), (2, 2), (0, 1)),
    "fills": ((1, 0),),
    # Of a function that was passed in, nothing is known.
    "any": ((0, 0), (0, 1), (1, 0), (1, 1)),
}
_INTRINSICS = {"deepcopy": (), "iter": ((1, 1),)}
_DEEP = 9
# Holds what Python keeps between calls: constants, defaults and cached results.
KEPT = "$"
_HINT = "change it through one name only, or make a copy with `list(...)`"


@dataclass
class Summary:
    """What a call does to its inputs. `^x` is what the caller passed as `x`."""

    changes: set[tuple[str, int]] = field(default_factory=set)
    # The inputs whose changes are not all handed back.
    lost: set[str] = field(default_factory=set)
    # Among `^x`, the inputs that are handed back, and the result.
    pairs: set[Pair] = field(default_factory=set)

    @property
    def size(self) -> int:
        return len(self.changes) + len(self.lost) + len(self.pairs)


class ValueFlow:
    def __init__(
        self, function: Function, summaries: dict[Function, Summary], mutable: Collection[ast.Node]
    ) -> None:
        self._function = function
        self._summaries = summaries
        self._mutable = mutable
        self._state = Sharing()
        self._faults: dict[Span, Diagnostic] = {}
        self._numbers = count()

    def _elements(self, whole: str | None, number: int) -> list[str | None]:
        """Different elements of one container, which share only what it holds twice."""
        if not whole:
            return [None] * number
        items = [self._temporary() for _ in range(number)]
        for pair in [p for item in items for p in self._state.flows(item, 0, whole, 1)]:
            self._state.add(*pair)
        for one, at, other, other_at in list(self._state.pairs):
            if one == other == whole:
                for pair in ((a, at - 1, b, other_at - 1) for a in items for b in items if a != b):
                    self._state.add(*pair)
        return [*items]

    def _next_of(self, items: str | None) -> str | None:
        """Each round of a loop takes another element: those still to come are not this one."""
        (element,) = self._elements(items, 1)
        if items and element and not self._state.is_shared_within(items, _DEEP):
            self._state.part(items, element)
        return element

    def _bind(self, name: ast.Node | None, value: str | None) -> None:
        if isinstance(name, ast.Name):
            self._state.rename(value or "", name.text)

    def _kept(self, name: str) -> str:
        self._state.add(name, 0, KEPT, 1)
        return name

    def _is_tracked(self, name: str, function: Function | None = None) -> bool:
        """Whether what is handed back is always the object that was passed."""
        function = function or self._function
        return name in function.changed and name not in function.rebound

    # Changes

    def _changed(self, name: str, depth: int, span: Span) -> None:
        summary = self._summaries[self._function]
        for other, at in list(self._state.sharers(name, depth)):
            if other == KEPT:
                title = "this may change a constant, a default or a cached result"
                self._refuse(span, title, "change a copy, such as `list(...)` makes")
            elif other.startswith("^"):
                summary.changes.add((other[1:], at))
                if other[1:] != name or not self._is_tracked(name):
                    summary.lost.add(other[1:])
            elif not other.startswith("!") or at == 0:
                self._state.stale.setdefault(other, span)

    def _change(self, call: Builtin, place: ast.Node) -> str | None:
        root, depth = root_of(place), depth_of(place)
        assert root
        changed, *others = map(self._value, call.arguments)
        changes = call.changes or "merges"
        if not call.changes and not changed:
            # `+=` on a number or a text makes a new one.
            changes, depth = "only", depth - 1
        if depth < 0:
            self._state.forget({root.text})
            return None
        self._drop_temporaries(keep=others)
        self._changed(root.text, depth, call.span)
        if (given := others[-1] if others else None) and changes in ("stores", "merges"):
            self._state.flow(root.text, depth + 1, given, int(changes == "merges"))
        result = self._temporary()
        is_moved = changes == "removes" and not self._state.is_shared_within(root.text, depth + 1)
        for pair in self._state.flows(result, 0, root.text, depth + 1):
            if not (is_moved and pair[2] == root.text):
                self._state.add(*pair)
        for default in filter(None, others):
            self._state.flow(result, 0, default, 0)
        return result

    def _invoke(self, call: Invoke, places: Sequence[ast.Node] = ()) -> str | None:
        callee, state = call.function, self._state
        values = dict(zip(callee.inputs, map(self._value, call.arguments), strict=True))
        for each, given in zip(callee.parameters[::-1], call.arguments[::-1], strict=False):
            if isinstance(given, Default) and each.default and each.default.span.text != "None":
                values[each.name.text] = self._kept(self._temporary())
        summary = self._summaries.get(callee, Summary())
        # Where the callee's names are among ours: a name, and a depth in it.
        ours = {f"^{name}": (value, 0) for name, value in values.items() if value}
        ours |= {name: (self._temporary(), 0) for name in (RESULT, *call.changed)}
        ours[KEPT] = KEPT, 0
        if call.is_outside:
            ours |= {name: (value, 0) for name in callee.changed if (value := values[name])}
        for name, place in zip(call.changed, places, strict=True):
            if (root := root_of(place)) and self._is_tracked(name, callee):
                ours[name] = root.text, depth_of(place)
        for name, depth in sorted(summary.changes):
            is_handed_back = self._is_tracked(name, callee) and name not in summary.lost
            if value := values[name]:
                if any(other in values.values() for other, _ in state.sharers(value, depth)):
                    title = f"`{callee.name}` changes a list that it may be given twice"
                    self._refuse(call.span, title)
                holder, start = ours[name] if is_handed_back else (value, 0)
                self._changed(holder, start + depth, call.span)
        arising = []
        for one, at, other, other_at in summary.pairs:
            if one in ours and other in ours and not one.startswith(("^", KEPT)):
                (target, start), (source, other_start) = ours[one], ours[other]
                pair = target, start + at, source, other_start + other_at
                arising += [pair] if other in (one, KEPT) else state.flows(*pair)
        for pair in arising:
            state.add(*pair)
        for name, place in zip(call.changed, places, strict=True):
            if name in callee.rebound:
                self._bind(place, ours[name][0])
        return ours[RESULT][0]

    # Expressions. Each gives a temporary name for its value, or None if that cannot be changed.

    def _value(self, node: ast.Node) -> str | None:
        if isinstance(node, ast.Keyword | ast.Starred):
            return self._value(node.value)
        if isinstance(node, Builtin) and node.name == "unordered":
            return self._value(node.arguments[0])
        if isinstance(node, ast.Name) and node in self._mutable:
            # Each example starts with the constants as they are written.
            if not (self._function.is_variable(node.text) or self._function.is_in_example):
                return self._kept(self._temporary())
            name = ast.as_written(node.text)
            self._read(node.text, node.span, f"`{name}`" if name else "this")
        if isinstance(node, Invoke):
            result = self._invoke(node)
            return result if node in self._mutable else None
        if isinstance(node, Closure) and self._summaries.get(node.function, Summary()).changes:
            self._refuse(node.span, "a function that changes a list cannot be passed on")
        if node not in self._mutable:
            self._parts(node)
            return None
        result = self._temporary()
        for source, flows in self._sources(node, result):
            arising = [
                p for a, b in flows if source for p in self._state.flows(result, a, source, b)
            ]
            for pair in arising:
                self._state.add(*pair)
        return result

    def _sources(
        self, node: ast.Node, result: str
    ) -> Iterator[tuple[str | None, Sequence[tuple[int, int]]]]:
        match node:
            case ast.Name():
                yield node.text, [(0, 0)]
            case ast.Subscript(arguments=(index,)):
                self._value(index)
                yield self._value(node.value), [(int(isinstance(index, ast.Slice)), 1)]
            case ast.List() | ast.Tuple() | ast.Set():
                for item in node.items:
                    yield self._value(item), [(1, int(isinstance(item, ast.Starred)))]
            case ast.Dict():
                for item in node.items:
                    yield self._value(item), [(1, 1)]
            case Closure():
                yield from ((self._value(each), [(1, 0)]) for each in node.captured)
            case ast.Conditional() | ast.Logic():
                yield from ((part, [(0, 0)]) for part in self._parts(node))
            case ast.Binary(operator="*"):
                self._repeated(result, node.left, node.right)
                yield from ((part, [(1, 1)]) for part in self._parts(node))
            case ast.Binary() | ast.Union():
                yield from ((part, [(1, 1)]) for part in self._parts(node))
            case ast.Comprehension():
                # The second round finds what the elements have in common.
                first, *others = node.clauses
                items = self._value(first.items)
                for _ in range(2):
                    self._bind(first.target, self._next_of(items))
                    for clause in others:
                        self._bind(clause.target, *self._elements(self._value(clause.items), 1))
                    for condition in (c for clause in node.clauses for c in clause.conditions):
                        self._value(condition)
                    for _ in range(2 if others else 1):
                        yield self._value(node.element), [(1, 0)]
            case Builtin():
                yield from self._builtin(node, result)
            case ast.Call(name=name):
                # A record holds its fields. The DMS and the library's tasks work on values.
                is_variable = self._function.is_variable(name.text)
                flows = (
                    _FLOWS["any"]
                    if is_variable
                    else ((1, 0),)
                    if name.text[0].isupper() and _is_member(self._function, name)
                    else ()
                )
                yield from ((self._value(each), flows) for each in node.arguments)
                yield name.text if is_variable else None, flows

    def _builtin(
        self, node: Builtin, result: str
    ) -> Iterator[tuple[str | None, Sequence[tuple[int, int]]]]:
        gives = node.entry.gives if node.entry else ""
        for position, argument in enumerate(node.arguments):
            value = self._value(argument)
            if node.name == "deepcopy" and value:
                self._state.copy_shape(result, value)
            is_a_function = isinstance(getattr(argument, "value", argument), Closure)
            if gives == "repeats" or (gives == "fills" and position and value):
                self._state.add(result, 1 + is_lazy(node), result, 1 + is_lazy(node))
            if (is_a_function and gives != "repeats") or (gives == "fills" and not position):
                continue
            yield (
                value,
                _FLOWS["choice"]
                if gives == "element" and position
                else _INTRINSICS.get(node.name, _FLOWS[gives]),
            )

    def _repeated(self, result: str, *sides: ast.Node) -> None:
        for side in (each for each in sides if each in self._mutable):
            if not isinstance(side, ast.List) or any(item in self._mutable for item in side.items):
                self._state.add(result, 1, result, 1)

    def _parts(self, node: ast.Node) -> list[str | None]:
        parts = [(child, self._value(child)) for child in ast.children(node)]
        if isinstance(node, ast.Comparison | ast.Binary):
            # A later operand may have changed an earlier one.
            for child, value in parts[:-1]:
                self._read(value or "", child.span, child.span.quoted())
        return [value for _, value in parts]

    def _read(self, name: str, span: Span, written: str) -> None:
        if change := self._state.stale.get(name):
            title = (
                f"in Python, {change.quoted()} on line {change.line} may have changed {written} too"
            )
            is_own = self._state.is_shared_within(name, _DEEP)
            self._refuse(
                span, title, "its rows may be one list: make each anew" if is_own else _HINT
            )

    def _refuse(self, span: Span, title: str, hint: str = _HINT) -> None:
        self._faults.setdefault(span, Diagnostic(title, span, hint))

    def _temporary(self) -> str:
        return f"#{next(self._numbers)}"

    def _drop_temporaries(self, keep: Collection[str | None] = ()) -> None:
        names = {*self._state.stale, *(pair[0] for pair in self._state.pairs)}
        self._state.forget({name for name in names if name.startswith("#")}.difference(keep))


def _is_member(function: Function, name: ast.Name) -> bool:
    return find(function.module, name, ["task"]) is None
