"""Rewrites a generator as a state machine, as regenerator and C# do.

Its body is cut into the blocks of a flow graph, wherever a `yield` needs to come back. A closure
runs blocks until one yields, and has the generator's variables in cells:

    def count(n):               def step():
        while True:                 while True:
            yield n     =>              if state is L0: state = L1
            n += 1                      elif state is L1: state = L2; return [n]
                                        elif state is L2: n += 1; state = L1
                                        else: return []
"""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lspdsl.core.symbols import TRUE
from lspdsl.errors import Span
from lspdsl.language.desugar import iteration, laziness
from lspdsl.language.desugar.exceptions import RAISED, Guarded, Leave, guarded, is_label, outlined
from lspdsl.language.desugar.nodes import Builtin, Let, assign, label, when
from lspdsl.language.desugar.python_names import CATCH_A_VALUE_ERROR, TELL_A_STOP
from lspdsl.language.desugar.scopes import INNER_SCOPES, Declarations, Scope
from lspdsl.language.syntax import ast

_OVER, _RUNNING = "Over", "Running"


def yields(*nodes: ast.Node) -> bool:
    inside = ast.walk(*nodes, skip=INNER_SCOPES)
    return any(isinstance(each, ast.Yield | ast.YieldFrom) for each in inside)


def rewritten(scope: Scope, body: ast.Block, program: Declarations) -> ast.Block:
    # A `StopIteration` from inside comes out as a `RuntimeError`, which only a handler can tell.
    can_tell = not program.caught.isdisjoint(TELL_A_STOP)
    maker = "strict generator" if can_tell and not scope.function.module.is_library else "generator"
    makers = [f"lazy {maker}"]
    if not (scope.function.module.is_library or program.caught.isdisjoint(CATCH_A_VALUE_ERROR)):
        makers.append("lazy closing")
    cannot_resume = not (program.catches or scope.function.module.is_library)
    return _Machine(scope, program.findings.live, cannot_resume).body(body, makers)


@dataclass(frozen=True)
class _Exits:
    """The labels at which jumps go on."""

    on_break: str = _OVER
    on_continue: str = _OVER
    # The innermost `try`, and the label after its body.
    region: tuple[Guarded, str] | None = None


class _Machine:
    def __init__(self, scope: Scope, live: set[Span], cannot_resume: bool) -> None:
        """`cannot_resume` is set if any exception ends the run."""
        self._meanwhile = _RUNNING if cannot_resume else _OVER
        self._scope, self._live, self._span = scope, live, scope.function.span
        self._state = scope.variable(self._span)
        self._result: ast.Name | None = None
        self._count = 0
        self._pending = deque[tuple[str, ast.Block, str, _Exits]]()

    def body(self, statements: ast.Block, makers: Sequence[str]) -> ast.Block:
        span, function, arms = self._span, self._scope.function, []
        start = self._go_to(self._label(statements, _OVER, _Exits()))
        while self._pending:
            name, block, then, exits = self._pending.popleft()
            # A generator that raises is over.
            steps = (
                self._go_to(self._meanwhile),
                *self._caught(self._block(block, then, exits), exits),
            )
            arms.append(ast.Arm(span, is_label(self._state, name), steps))
        # A temporary that two blocks use has to outlast a call.
        names = ({n.text for n in ast.walk(arm) if isinstance(n, ast.Name)} for arm in arms)
        uses = Counter(name for each in names for name in each if name.startswith("%t"))
        function.locals.update(name for name, blocks in uses.items() if blocks > 1)
        if self._meanwhile == _RUNNING:
            failure = ast.Fail(span, ast.Text(span, "generator already executing"))
            arms.append(ast.Arm(span, is_label(self._state, _RUNNING), (failure,)))
        dispatch = ast.If(span, tuple(arms), (ast.Return(span, ast.List(span, ())),))
        loop = ast.While(span, ast.Literal(span, TRUE), (dispatch,))
        step = outlined(function, function.name, ast.Node(span), (loop,))
        made: ast.Node = step
        for maker in makers:
            made = Builtin(span, maker, (made,))
        if not self._result:
            return start, ast.Return(span, made)
        result = outlined(function, "result", ast.Node(span), (ast.Return(span, self._result),))
        made = Builtin(span, "lazy returning", (made, result))
        return start, assign(self._result, Builtin(span, "None")), ast.Return(span, made)

    def _label(self, block: ast.Block, then: str, exits: _Exits) -> str:
        self._pending.append((name := self._new_label(), block, then, exits))
        return name

    def _new_label(self) -> str:
        self._count += 1
        return f"L{self._count}"

    def _go_to(self, name: str) -> ast.Node:
        return assign(self._state, label(self._span, name))

    def _caught(self, block: ast.Block, exits: _Exits) -> ast.Block:
        if not exits.region:
            return block
        (region, after), caught = exits.region, self._scope.temporary(self._span)
        raised = assign(region.how, label(region.span, RAISED)), assign(region.caught, caught)
        return guarded(self._scope, block, caught, (*raised, self._go_to(after)))

    def _block(self, block: ast.Block, then: str, exits: _Exits) -> ast.Block:
        """The statements up to the first cut, and what goes on from there."""
        cut = next((n for n, each in enumerate(block) if _needs_a_cut(each)), len(block))
        plain = tuple(map(self._ending, block[:cut]))
        if cut == len(block):
            return *plain, self._go_to(then)
        rest = block[cut + 1 :]
        after = self._new_label() if rest else then
        made = tuple(self._statement(block[cut], after, exits))
        if rest:
            self._pending.append((after, rest, then, exits))
        return *plain, *made

    def _ending(self, node: ast.Node) -> ast.Node:
        """A `return` gives no item. Its value is kept for a `yield from`."""
        if not isinstance(node, ast.Return):
            return ast.with_blocks(node, lambda _, part: tuple(map(self._ending, part)))
        span, kept = node.span, list[ast.Node]()
        if node.value and getattr(node.value, "name", "") != "None":
            self._result = self._result or self._scope.variable(span)
            kept.append(assign(self._result, node.value))
        return ast.Return(span, Let(span, tuple(kept), ast.List(span, ())))

    def _statement(self, node: ast.Node, after: str, exits: _Exits) -> Iterator[ast.Node]:
        match node:
            case ast.Yield(value=ast.Node() as value):
                # The value may raise, so it comes before the change of state.
                yield assign(
                    item := self._scope.temporary(node.span), ast.List(node.span, (value,))
                )
                yield from (self._go_to(after), ast.Return(node.span, item))
            case ast.Jump():
                yield self._go_to(exits.on_break if node.keyword == "break" else exits.on_continue)
            case Leave() if exits.region:
                yield from (assign(exits.region[0].how, node.how), self._go_to(exits.region[1]))
            case Guarded():
                yield self._go_to(
                    self._label(node.body, after, replace(exits, region=(node, after)))
                )
            case ast.For():
                yield from self._block(tuple(self._as_while(node)), after, exits)
            case ast.While():
                yield self._go_to(head := self._new_label())
                self._pending.append((head, (_Head(node.span, node, head),), after, exits))
            case _Head(loop=loop):
                inside = replace(exits, on_break=after, on_continue=node.label)
                body = self._block(loop.body, node.label, inside)
                yield when(
                    loop.condition, *body, otherwise=self._block(loop.otherwise, after, exits)
                )
            case ast.Match():
                yield self._go_to(after)
                yield ast.with_blocks(node, lambda _, part: self._block(part, after, exits))
            case _:
                yield ast.with_blocks(node, lambda _, part: self._block(part, after, exits))

    def _as_while(self, node: ast.For) -> Iterator[ast.Node]:
        if iteration.is_range(node.items):
            yield from iteration.loop(node, self._scope.temporary, self._live)
            return
        span, source = node.items.span, self._scope.temporary(node.items.span)
        yield assign(source, Builtin(span, "lazy iter", (laziness.of_call(node.items),)))
        first = assign(node.target, Builtin(span, "current", (source,)))
        yield ast.While(
            node.span, Builtin(span, "moves on", (source,)), (first, *node.body), node.otherwise
        )


class _Head(ast.Node):
    """The test of a loop, at the start of the block with this label."""

    loop: ast.While
    label: str


def _needs_a_cut(node: ast.Node, is_in_loop: bool = False) -> bool:
    """Whether it yields, or jumps out of itself other than by `return`."""
    match node:
        case ast.Yield() | Leave() | _Head():
            return True
        case ast.Jump():
            return node.keyword != "pass" and not is_in_loop
        case Guarded():
            return yields(node)
    is_loop = isinstance(node, ast.For | ast.While)
    return any(
        _needs_a_cut(each, is_in_loop or (is_loop and name == "body"))
        for name, block in ast.blocks_of(node)
        for each in block
    )
