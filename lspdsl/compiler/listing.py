"""`check --emit`: the user's modules as their core tree, or in the lowered form.

The core tree is written much like a spec, after the line that each statement comes from:

    4 | main.Last(xs: List[Digit]) -> Digit  # main.lsp
    5 |   return read(std/sequence.Reverse(xs))
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import assert_never, cast

from lspdsl.compiler.project import Project
from lspdsl.core.symbols import quote
from lspdsl.core.values import show
from lspdsl.errors import Span
from lspdsl.ir.interpreter import tasks_by_id
from lspdsl.ir.printer import show_task
from lspdsl.language import typed_ast as tast

_Lines = Iterator[tuple[Span, str]]


def core_listing(project: Project) -> str:
    return "\n\n".join(map(_task, _own_tasks(project)))


def lowered_listing(project: Project) -> str:
    tasks = tasks_by_id(project.modules)
    return "\n\n".join(show_task(tasks, task.signature.id) for task in _own_tasks(project))


def _own_tasks(project: Project) -> list[tast.Task]:
    return [task for module in project.program.own for task in module.tasks]


def _task(task: tast.Task) -> str:
    signature, file = task.signature, Path(task.span.source.name).name
    header = f"{signature.id}{str(signature).removeprefix(signature.name)}  # {file}"

    def place(span: Span) -> str:
        """A version of a library task is listed at its use, but its body has its own file."""
        is_own = span.source.name == task.span.source.name
        return str(span.line) if is_own else f"{Path(span.source.name).name}:{span.line}"

    lines = [(place(span), text) for span, text in _under(task.span, header, task.body)]
    width = max(len(where) for where, _ in lines)
    return "\n".join(f"{where:>{width}} | {text}" for where, text in lines)


def _under(span: Span, header: str, block: tast.Block) -> _Lines:
    yield span, header
    for place, text in _block(block) if block else [(span, "pass")]:
        yield place, f"  {text}"


def _block(block: tast.Block) -> _Lines:
    for node in cast("list[tast.AnyStatement]", block):
        yield from _statement(node)


def _statement(node: tast.AnyStatement) -> _Lines:
    span = node.span
    match node:
        case tast.Assign():
            names = f"{', '.join(node.names)} = " if node.names else ""
            yield span, names + _values(node.values)
        case tast.Return():
            yield span, f"return {_values(node.values)}".rstrip()
        case tast.Emit():
            yield span, f"emit({_values(node.values)})"
        case tast.Fail():
            yield span, "fail " + quote(node.message, '"')
        case tast.Jump():
            yield from _block(node.conversions)
            yield span, node.keyword
        case tast.If():
            for index, arm in enumerate(node.arms):
                if arm.condition:
                    keyword = "elif" if index else "if"
                    yield from _under(arm.span, f"{keyword} {_value(arm.condition)}:", arm.body)
                elif arm.body:
                    yield from _under(arm.span, "else:", arm.body)
        case tast.Match():
            yield span, f"match {_values(node.subjects)}:"
            for case in node.cases:
                tests = "".join(f" if {_value(t)}" for t in (case.number_test, case.guard) if t)
                lines = _under(case.span, f"case {_patterns(case.patterns)}{tests}:", case.body)
                yield from ((place, f"  {text}") for place, text in lines)
        case tast.For() | tast.While():
            if isinstance(node, tast.For):
                yield from _under(span, f"for {node.name} in {_value(node.items)}:", node.body)
            else:
                yield from _under(span, f"while {_value(node.condition)}:", node.body)
            if node.conversions:
                yield from _under(span, "else:", node.conversions)
        case tast.Claim():
            raise AssertionError("only a property has claims")
        case _:
            assert_never(node)


def _patterns(patterns: Iterable[tast.Pattern]) -> str:
    return ", ".join(map(_pattern, patterns))


def _pattern(pattern: tast.Pattern) -> str:
    match pattern:
        case tast.Capture():
            return pattern.name or "_"
        case tast.OneOf():
            return pattern.symbols.spelled()
        case tast.ListPattern():
            rest = [f"*{_pattern(pattern.rest)}"] if pattern.rest else []
            return f"[{', '.join([*map(_pattern, pattern.items), *rest])}]"
        case tast.RecordPattern():
            return f"{pattern.member.name}({_patterns(pattern.fields)})"
        case tast.Alternatives():
            return " | ".join(map(_pattern, pattern.patterns))
        case _:
            assert_never(pattern)


def _values(nodes: Iterable[tast.Expression]) -> str:
    return ", ".join(map(_value, nodes))


def _operand(node: tast.Expression) -> str:
    """In parentheses if it has an operator, so that no reader needs the rules of precedence."""
    has_operator = isinstance(node, tast.Membership | tast.Logic | tast.Conditional) or (
        isinstance(node, tast.Operator) and node.name not in ("ord", "chr")
    )
    return f"({_value(node)})" if has_operator else _value(node)


def _value(expression: tast.Expression) -> str:
    node = cast("tast.AnyExpression", expression)
    match node:
        case tast.Constant():
            return show(node.value, node.type)
        case tast.Variable():
            return node.name
        case tast.Operator(name="not"):
            return f"not {_operand(node.operands[0])}"
        case tast.Operator(name="ord" | "chr"):
            return f"{node.name}({_values(node.operands)})"
        case tast.Operator(name=sign) | tast.Logic(operator=sign):
            return f" {sign} ".join(map(_operand, node.operands))
        case tast.Membership():
            return f"{_operand(node.operand)} in {node.symbols.spelled()}"
        case tast.Conditional():
            parts = map(_operand, (node.then, node.condition, node.otherwise))
            return "{} if {} else {}".format(*parts)
        case tast.Keep():
            return f"({node.name} := {_value(node.value)})"
        case tast.Call():
            return f"{node.task.signature.id}({_values(node.arguments)})"
        case tast.DmsCall():
            return f"{node.name}({_values(node.arguments)})"
        case tast.MakeList():
            rest = [f"*{_operand(node.rest)}"] if node.rest else []
            return f"[{', '.join([*map(_value, node.items), *rest])}]"
        case tast.MakeRecord():
            return f"{node.member.name}({_values(node.fields)})"
        case tast.Field():
            return f"{_operand(node.record)}.{node.member.name}[{node.index}]"
        case tast.Widen():
            return f"{node.type}({_value(node.operand)})"
        case tast.Comprehension():
            return f"[{_value(node.element)}{''.join(map(_clause, node.clauses))}]"
        case tast.Same() | tast.Emitted():
            raise AssertionError("only examples and properties have these")
        case _:
            assert_never(node)


def _clause(clause: tast.Clause) -> str:
    conditions = "".join(f" if {_operand(each)}" for each in clause.conditions)
    return f" for {clause.name} in {_operand(clause.items)}{conditions}"
