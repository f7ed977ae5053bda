"""What the shape of a condition or a returned value says, before any type is known."""

from collections.abc import Callable, Sequence

from lspdsl.core.symbols import BOOL, truth
from lspdsl.core.types import Type
from lspdsl.language.desugar.nodes import Apply, Builtin, Invoke
from lspdsl.language.syntax import ast


def as_if(node: ast.Conditional, statement: Callable[[ast.Node], ast.Node]) -> ast.If:
    arm = ast.Arm(node.then.span, node.condition, (statement(node.then),))
    return ast.If(node.span, (arm,), (statement(node.otherwise),))


def shown_by(condition: ast.Node, holds: bool) -> list[Builtin]:
    """What is known of names if the condition comes out so. Each gives one in a narrower type."""
    match condition:
        case ast.Name() if holds:
            return [Builtin(condition.span, "not none", (condition,))]
        case ast.Unary(operator="not"):
            return shown_by(condition.operand, not holds)
        case ast.Logic() if holds == (condition.operator == "and"):
            return [each for operand in condition.operands for each in shown_by(operand, holds)]
        case ast.Comparison(operators=(test,), operands=(ast.Name() as name, Builtin(name="None"))):
            return shown_by(name, holds == (test in ("is not", "!=")))
        case Builtin(name="isinstance" | "type is", arguments=(ast.Name() as name, *_)):
            outcome = ast.Literal(name.span, truth(holds))
            return [
                *shown_by(name, holds),
                Builtin(name.span, "of kinds", (name, condition, outcome)),
            ]
    return []


def tail_branches(node: ast.Return, results: Sequence[Type | None]) -> ast.If | None:
    """A returned `and`, `or` or conditional that ends in a call, as an `if` around tail calls."""
    value = node.value
    if value is None or not (_ends_in_call(value) or len(results) > 1):
        return None
    if isinstance(value, ast.Logic) and (
        list(results) == [BOOL]
        or (list(results) == [None] and all(map(_is_a_test, value.operands[:-1])))
    ):
        *first, last = value.operands
        head = Builtin(
            value.span, "truth value", (ast.Logic(value.span, value.operator, tuple(first)),)
        )
        settled = ast.Literal(value.span, truth(value.operator == "or"))
        sides = (settled, last) if value.operator == "or" else (last, settled)
        value = ast.Conditional(value.span, head, *sides)
    if isinstance(value, ast.Conditional):
        return as_if(value, lambda side: ast.Return(side.span, side))
    return None


def _is_a_test(node: ast.Node) -> bool:
    return isinstance(node, ast.Comparison) or getattr(node, "operator", "") == "not"


def _ends_in_call(node: ast.Node) -> bool:
    match node:
        case ast.Logic():
            return _ends_in_call(node.operands[-1])
        case ast.Conditional():
            return _ends_in_call(node.then) or _ends_in_call(node.otherwise)
    return isinstance(node, Invoke | Apply) or (
        isinstance(node, ast.Call) and node.name.text not in ("ord", "chr")
    )
