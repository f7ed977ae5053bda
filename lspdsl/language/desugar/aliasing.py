"""Refuses a change that Python would show through another name.

Here `xs.append(1)` binds `xs` again, and no other name. So after it each name that may share the
list is *stale*, and to read one is an error:

    ys = xs
    xs.append(1)
    return ys        # Python's `ys` has the 1

This is a forward analysis on `sharing.Sharing`, with a summary of each function for its callers.
"""

from collections.abc import Collection, Iterator, Sequence

from lspdsl.errors import Diagnostic
from lspdsl.language.desugar.alias_flow import KEPT, Summary, ValueFlow
from lspdsl.language.desugar.idioms import is_lazy
from lspdsl.language.desugar.nodes import (
    RESULT,
    Builtin,
    Effect,
    Function,
    Hold,
    Invoke,
    depth_of,
)
from lspdsl.language.desugar.sharing import Sharing
from lspdsl.language.syntax import ast


def alias_faults(functions: Sequence[Function], mutable: set[ast.Node]) -> list[Diagnostic]:
    """`mutable` has the expressions whose values Python could change."""
    effects = (n for f in functions for n in ast.walk(*f.body) if isinstance(n, Effect))
    if not any(depth_of(*e.places[:1]) or mutable.intersection(e.call.arguments) for e in effects):
        return []
    summaries = {function: Summary() for function in functions}
    while True:
        before = sum(summary.size for summary in summaries.values())
        faults = [f for each in functions for f in _Analysis(each, summaries, mutable).run()]
        if before == sum(summary.size for summary in summaries.values()):
            return faults


class _Analysis(ValueFlow):
    def __init__(
        self, function: Function, summaries: dict[Function, Summary], mutable: Collection[ast.Node]
    ) -> None:
        super().__init__(function, summaries, mutable)
        # For each loop under way: the states at its `break`s, and at its `continue`s.
        self._jumps: list[dict[str, list[Sharing]]] = []

    def run(self) -> Iterator[Diagnostic]:
        for name in self._function.inputs:
            self._state.add(name, 0, f"^{name}", 0)
        if self._block(self._function.body):
            self._return(None)
        return iter(self._faults.values())

    # Statements. Each says whether the path goes on.

    def _block(self, block: ast.Block) -> bool:
        return all(map(self._statement, block))

    def _statement(self, node: ast.Node) -> bool:
        match node:
            case ast.Assign(targets=(target,), value=ast.Node() as value):
                self._assign(target, value)
                constants = () if self._function.is_in_example else self._function.constants
                if isinstance(target, ast.Name) and target.text in constants:
                    self._kept(target.text)
            case Hold():
                self._hold(node)
            case Effect(call=Invoke() as call):
                self._bind(node.result, self._invoke(call, node.places))
            case Effect(call=Builtin() as call):
                self._bind(node.result, self._change(call, *node.places))
            case ast.Return():
                self._return(node.value)
                return False
            case ast.Jump(keyword="break" | "continue"):
                self._jumps[-1][node.keyword].append(self._state)
                return False
            case ast.Fail():
                return False
            case ast.If():
                return self._if(node)
            case ast.Match():
                return self._match(node)
            case ast.For() | ast.While():
                return self._loop(node)
            case _:
                self._parts(node)
        self._drop_temporaries()
        return True

    def _assign(self, target: ast.Node, value: ast.Node) -> None:
        if not isinstance(target, ast.Tuple):
            return self._bind(target, self._value(value))
        if isinstance(value, ast.Tuple) and len(value.items) == len(target.items):
            items = list(map(self._value, value.items))
        else:
            items = self._elements(self._value(value), len(target.items))
        for pair in zip(target.items, items, strict=True):
            self._bind(*pair)
        return None

    def _hold(self, node: Hold) -> None:
        for number, container in enumerate(node.containers):
            name = f"!{node.span.start} {number}"
            if not node.is_over:
                self._state.rename(self._value(container) or "", name)
                continue
            if change := self._state.stale.get(name):
                title = f"this may move {node.span.quoted()}, which Python has looked up already"
                self._refuse(change, title, "name this value first")
            self._state.forget({name})

    def _return(self, value: ast.Node | None) -> None:
        function, state = self._function, self._state
        state.rename((value and self._value(value)) or "", RESULT)
        if isinstance(function.source, ast.Task) and function.source.decorators:
            self._kept(RESULT)
        summary = self._summaries[function]
        summary.lost |= {name for name in function.changed if name in state.stale}
        kept = (name for name in function.inputs if not self._is_tracked(name))
        ends = {RESULT, KEPT, *function.changed, *(f"^{name}" for name in kept)}
        summary.pairs |= {pair for pair in state.pairs if ends.issuperset(pair[::2])}

    def _either(self, ends: Sequence[Sharing]) -> bool:
        self._state = Sharing()
        for end in ends:
            self._state.merge(end)
        return bool(ends)

    def _path(self, block: ast.Block, ends: list[Sharing]) -> None:
        before, self._state = self._state, self._state.copy()
        if self._block(block):
            ends.append(self._state)
        self._state = before

    def _if(self, node: ast.If) -> bool:
        ends: list[Sharing] = []
        for arm in node.arms:
            self._value(arm.condition)
            self._drop_temporaries()
            self._path(arm.body, ends)
        self._path(node.otherwise, ends)
        return self._either(ends)

    def _match(self, node: ast.Match) -> bool:
        subject, ends = f"@{node.span.start}", list[Sharing]()
        self._state.rename(self._value(node.subject) or "", subject)
        for case in node.cases:
            for name, depth, is_rest in _captures(case.pattern, 0):
                self._state.forget({name})
                self._state.flow(name, int(is_rest), subject, depth)
            if case.guard:
                self._value(case.guard)
            self._drop_temporaries()
            self._path(case.body, ends)
        return self._either(ends)

    def _loop(self, node: ast.For | ast.While) -> bool:
        items, watched = f"@{node.span.start}.{node.span.end}", list[str]()
        if isinstance(node, ast.For):
            # An iterator reads its containers as it goes, so these are stale if those change.
            for number, each in enumerate(_gone_through(node.items)):
                watched.append(f"!{items} {number}")
                self._state.rename(self._value(each) or "", watched[-1])
            self._state.rename(self._value(node.items) or "", items)
        self._drop_temporaries()
        head = None
        while head != self._state:
            head = self._state.copy()
            self._jumps.append({"break": [], "continue": []})
            for change in (
                self._state.stale[name] for name in (items, *watched) if name in self._state.stale
            ):
                title = f"this may change what the loop on line {node.span.line} goes through"
                self._refuse(change, title, "go through a copy, or through the positions")
            if isinstance(node, ast.For):
                self._bind(node.target, self._next_of(items))
            else:
                self._value(node.condition)
            self._drop_temporaries()
            self._path(node.body, self._jumps[-1]["continue"])
            jumps = self._jumps.pop()
            self._either([*jumps["continue"], head])
        ends = jumps["break"]
        is_endless = isinstance(node, ast.While) and isinstance(node.condition, ast.Literal)
        if not is_endless:
            self._path(node.otherwise, ends)
        goes_on = self._either(ends)
        self._state.forget({items, *watched})
        return goes_on


def _gone_through(items: ast.Node) -> Iterator[ast.Node]:
    if isinstance(items, Builtin) and (is_lazy(items) or items.name == "unordered"):
        for argument in items.arguments if is_lazy(items) else items.arguments[:1]:
            yield from _gone_through(argument)
    else:
        yield items


def _captures(pattern: ast.Node, depth: int) -> Iterator[tuple[str, int, bool]]:
    """Each name with its depth in the subject, and whether it is a `*rest`."""
    match pattern:
        case ast.Name() if ast.captures(pattern):
            yield pattern.text, depth, False
        case ast.Starred(value=ast.Name(text=name)):
            yield name, depth, True
        case ast.Union() | ast.List() | ast.Tuple() | ast.Call():
            for child in ast.children(pattern):
                yield from _captures(child, depth + (not isinstance(pattern, ast.Union)))
