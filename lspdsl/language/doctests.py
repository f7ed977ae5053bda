"""Turns the doctests of a `.py` file into examples.

A lone call of a task with a literal answer is an example by itself. The rest of a docstring is a
session, which has to run on the networks too. So it becomes a task that emits what Python prints:

    >>> s = Stack()             task _doctest_Stack():
    >>> s.push(1)                   s = Stack()
    >>> s.pop()                     if s.push(1) is not None: emit("a value")
    1                               emit(f"{s.pop()!r}")
                                example _doctest_Stack() emits ["1"]
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import PurePath
from typing import TypeGuard

from lspdsl.errors import Diagnostic, Span
from lspdsl.language.syntax import ast
from lspdsl.language.syntax.docstrings import Step, doctests_in, is_literal

SESSION_PREFIX = "_doctest_"
# What a session emits for a value where no output is expected.
UNEXPECTED = "a value"

# A float with this many digits has been rounded, and numbers here are exact.
_ROUNDED_DIGITS = 12
_ROUNDED = re.compile(rf"\.\d{{{_ROUNDED_DIGITS}}}")
_TOLERANCE = Fraction(1, 10**9)
# A rounded float that is smaller may be all that rounding has left of a zero.
_NOISE = Fraction(1, 10**14)
_VAGUE_TYPES = "Any", "dict", "list", "object", "set", "tuple"
# A cache has state, but no answer shows it.
_STATELESS_DECORATORS = {"abstractmethod", "classmethod", "property", "setter", "staticmethod"}
_STATELESS_DECORATORS |= {"cache", "lru_cache"}


def examples_of(statements: ast.Block, declarations: ast.Block) -> Iterator[ast.Node]:
    """`statements` are the file's as written, and `declarations` the same once they are sorted."""
    taken = {name.text for node in declarations for name in ast.bound_by(node)}
    has_reprs = any(map(_is_repr, ast.walk(*declarations)))
    for owner, steps in doctests_in(statements):
        nodes = list(ast.walk(*(node for step in steps for node in step.statements)))
        rebound = {name.text for node in nodes for name in ast.bound_by(node)}
        session: list[Step] = []
        sessions = [session]
        for step in steps:
            call = _lone_call(step := _without_foreign_text(step))
            if call and call.name.text not in rebound and _stands_alone(call, declarations):
                if _needs_statements(step):
                    sessions.append([step])
                else:
                    yield _example(step, call)
            else:
                # What looks like a literal may be an object's `repr`. No text has a rounded float.
                is_text = has_reprs and not (step.literal and _has_rounded(step.literal))
                session.append(replace(step, literal=None) if is_text else step)
        for each in filter(None, sessions):
            name = SESSION_PREFIX + owner.replace(".", "_")
            while name in taken:
                name += "_"
            taken.add(name)
            yield from _session(name, each)


def _without_foreign_text(step: Step) -> Step:
    """A doctest is left out if a run would fail on a character that is no `Char`."""
    texts = (each for each in ast.walk(*step.statements) if isinstance(each, ast.Text))
    if not (foreign := next((each for each in texts if not each.text.isascii()), None)):
        return step
    title = "only printable ASCII, tab and newline are characters"
    fault = ast.Invalid(foreign.span, Diagnostic(title, foreign.span, "leave the others out"))
    return replace(step, statements=(fault,), literal=None)


# Lone calls


def _lone_call(step: Step) -> ast.Call | None:
    match step.statements:
        case (ast.Evaluate(value=ast.Call() as call),) if step.literal or step.exception:
            return call if all(map(is_literal, call.arguments)) else None
    return None


def _stands_alone(call: ast.Call, declarations: ast.Block) -> bool:
    """Whether no other call can change its answer, and no `__repr__` can print it as a literal."""
    binders = {name.text: node for node in declarations for name in ast.bound_by(node)}
    if not isinstance(function := binders.get(call.name.text), ast.Def):
        return False
    # Only a task's call is sure to reach the networks by itself: another may pass a cell.
    if not _is_of_the_task(call, function):
        return False
    reached: list[ast.Node] = [function]
    for declaration in reached:
        for node in ast.walk(declaration):
            if _keeps_state(node) or _is_repr(node):
                return False
            found = binders.get(node.text.partition(".")[0]) if isinstance(node, ast.Name) else None
            if found and not isinstance(found, ast.Def | ast.Class | ast.Constant):
                return False
            reached += [found] if found and found not in reached else []
    return True


def _is_of_the_task(call: ast.Call, function: ast.Def) -> bool:
    given = dict(
        zip((each.name.text for each in function.parameters), call.arguments, strict=False)
    )
    given = {name: each for name, each in given.items() if not isinstance(each, ast.Keyword)}
    given |= {each.name: each.value for each in call.arguments if isinstance(each, ast.Keyword)}
    types = {each.name.text: each.type for each in function.parameters}
    is_vague = any(
        not each or getattr(each, "text", "") in _VAGUE_TYPES
        for each in (*types.values(), *function.results[:1])
    )
    return (
        bool(function.results)
        and all(not n.stars and (n.default or n.name.text in given) for n in function.parameters)
        and len(given) == len(call.arguments)
        and not (is_vague or function.name.text.startswith("_"))
        and all(_is_written_as(value, types.get(name)) for name, value in given.items())
    )


def _is_written_as(literal: ast.Node, type_: ast.Node | None) -> bool:
    match literal, type_:
        case ast.List(), ast.Subscript(value=ast.Name(text="list" | "List"), arguments=(element,)):
            return all(_is_written_as(each, element) for each in literal.items)
        case ast.Literal(symbol=int()), ast.Name(text="int" | "float"):
            return True
        case ast.Decimal(), ast.Name(text="float"):
            return True
        case ast.Text() | ast.Literal(symbol=str()), ast.Name(text="str"):
            return True
        case ast.Name(text="True" | "False"), ast.Name(text="bool"):
            return True
    return False


def _needs_statements(step: Step) -> bool:
    return bool(step.literal and not _is_rounded(step.literal) and _has_rounded(step.literal))


def _is_repr(node: ast.Node) -> bool:
    return isinstance(node, ast.Def) and node.name.text == "__repr__"


def _keeps_state(node: ast.Node) -> bool:
    match node:
        case ast.Constant(value=ast.Call(name=ast.Name(text="TypeVar" | "typing.TypeVar"))):
            return False
        case ast.Constant(value=value) | ast.Parameter(default=ast.Node() as value):
            mutable = ast.List, ast.Set, ast.Dict, ast.Comprehension, ast.Call, ast.MethodCall
            return any(isinstance(each, mutable) for each in ast.walk(value))
        case ast.Class():
            return any(isinstance(each, ast.Assign) and each.value for each in node.body)
        case ast.Def():
            names = (each.name if isinstance(each, ast.Call) else each for each in node.decorators)
            words = {getattr(each, "text", "").rpartition(".")[2] for each in names}
            return not words <= _STATELESS_DECORATORS
    return isinstance(node, ast.Global)


def _example(step: Step, call: ast.Call) -> ast.Example:
    if step.literal:
        return ast.Example(step.span, _equality(step.span, call, step.literal), None)
    return ast.Example(step.span, call, ast.Fails(step.span, None))


def _equality(span: Span, value: ast.Node, literal: ast.Node) -> ast.Node:
    if isinstance(literal, ast.Decimal) and _is_rounded(literal):
        size = abs(literal.value)
        margin = size if size < _NOISE else size * _TOLERANCE
        low, high = (ast.Decimal(span, literal.value + each) for each in (-margin, margin))
        return ast.Comparison(span, ("<=", "<="), (low, value, high))
    if _has_rounded(literal):
        hint = "numbers are exact here: round them, or compare one at a time"
        return ast.Invalid(
            span, Diagnostic("this expects rounded floats in a set or a dict", span, hint)
        )
    return ast.Comparison(span, ("==",), (value, literal))


def _has_rounded(literal: ast.Node) -> bool:
    return any(map(_is_rounded, ast.walk(literal)))


def _is_rounded(node: ast.Node) -> bool:
    if not isinstance(node, ast.Decimal):
        return False
    digits = abs(node.value)
    while digits.denominator != 1:
        digits *= 10
    return len(str(digits).rstrip("0")) >= _ROUNDED_DIGITS


# Sessions


def _session(name: str, steps: Sequence[Step]) -> Iterator[ast.Node]:
    body: list[ast.Node] = []
    lines: list[ast.Node] = []
    for number, step in enumerate(steps):
        statements, line = _checked(step, f"{SESSION_PREFIX}{number}")
        body += (each for each in statements if not _imports_its_own_file(each))
        lines += [line] if line else []
    first = steps[0].span
    span = replace(first, end=steps[-1].span.end)
    task = ast.Name(replace(first, end=first.start + len(">>>")), name)
    yield ast.Task(span, task, (), (), (), tuple(body) or (ast.Jump(span, "pass"),))
    call = ast.Call(task.span, task, ())
    yield ast.Example(span, ast.Emits(span, call, ast.List(span, tuple(lines))), None)


def _imports_its_own_file(node: ast.Node) -> bool:
    return (
        isinstance(node, ast.FromImport)
        and node.module.text.rpartition(".")[2] == PurePath(node.span.source.name).stem
        and all(a.text == b.text for a, b in zip(node.names, node.aliases, strict=True))
    )


def _checked(step: Step, temporary: str) -> tuple[ast.Block, ast.Node | None]:
    """The statements for a step, and the line that they should emit, if any."""
    span = step.span
    if step.exception:
        return _caught(step, ast.Name(span, temporary))
    if not step.literal and (step.is_partial or _ROUNDED.search(step.output)):
        return _shown(
            step.statements, partial(ast.Evaluate, span), temporary, is_echoed=False
        ), None
    match step.statements:
        case (ast.Evaluate(value=value),) if not _is_print(value):
            if not step.output:
                is_value = ast.Comparison(span, ("is not",), (value, ast.Name(span, "None")))
                return (_if(is_value, ast.Emit(span, (ast.Text(span, UNEXPECTED),))),), None
            # Python prints a set in no fixed order, and a float as the nearest that it has.
            parts = ast.walk(step.literal) if step.literal else ()
            if step.literal and any(isinstance(each, ast.Set | ast.Decimal) for each in parts):
                unpacking, holds = _compared(span, value, step.literal, temporary)
                texts = ast.Text(span, step.output), ast.Text(span, "another value")
                return _emitted(step, unpacking, ast.Conditional(span, holds, *texts))
            return _emitted(step, (), _spelled(span, value, "repr"))
        case (ast.Evaluate(value=ast.Call() as call),) if not _keyword(call, "end"):
            return _emitted(step, (), _printed(call, ast.Text(span, "")))
    if not step.output and not any(map(_is_print, ast.walk(*step.statements))):
        return step.statements, None
    output = ast.Name(span, temporary)
    start = ast.Assign(span, (output,), None, ast.Text(span, ""))
    body = _shown(step.statements, partial(ast.Update, span, output, "+"), temporary)
    return _emitted(step, (start, *body), _method(output, "removesuffix", ast.Text(span, "\n")))


def _compared(
    span: Span, value: ast.Node, literal: ast.Node, temporary: str
) -> tuple[ast.Block, ast.Node]:
    """Statements, and then whether they are equal. They take apart what has rounded floats."""
    unpacking: list[ast.Node] = []
    tests = []
    pending = [(value, literal)]
    for number, (whole, wanted) in enumerate(pending):
        if isinstance(wanted, ast.List | ast.Tuple) and _has_rounded(wanted):
            names = [ast.Name(span, f"{temporary}_{number}_{n}") for n in range(len(wanted.items))]
            unpacking.append(ast.Assign(span, (ast.Tuple(span, tuple(names)),), None, whole))
            pending += zip(names, wanted.items, strict=True)
        else:
            tests.append(_equality(span, whole, wanted))
    holds = ast.Logic(span, "and", tuple(tests)) if tests[1:] else tests[0]
    return tuple(unpacking), holds


def _caught(step: Step, error: ast.Name) -> tuple[ast.Block, ast.Node]:
    span = step.span
    kind, _, message = step.exception.partition(": ")
    kind = kind.rpartition(".")[2]
    parts: list[ast.Text | ast.Field] = [ast.Text(span, f"{kind}: ")]
    # A use of the wrong type does not have Python's text.
    has_text = not step.is_partial and kind not in ("TypeError", "AttributeError")
    parts += [ast.Field(span, error, "str", "")] if has_text else []
    expected = replace(step, output=f"{kind}: {message if has_text else ''}")
    body, line = _emitted(expected, (), ast.Interpolation(span, tuple(parts)))
    handler = ast.Handler(span, ast.Name(span, kind), error, body)
    tried = _shown(step.statements, partial(ast.Evaluate, span), error.text, is_echoed=False)
    tried += (ast.Emit(span, (ast.Text(span, "no exception"),)),)
    return (ast.Try(span, tried, (handler,), (), ()),), line


def _emitted(step: Step, before: ast.Block, text: ast.Node) -> tuple[ast.Block, ast.Node]:
    span, expected = step.span, step.output
    if step.ignores_spacing:
        text = _method(ast.Text(span, " "), "join", _method(text, "split"))
        expected = " ".join(expected.split())
    return (*before, ast.Emit(span, (text,))), ast.Text(span, expected)


def _shown(
    block: ast.Block, show: Callable[[ast.Node], ast.Node], temporary: str, is_echoed: bool = True
) -> ast.Block:
    """With `show(text)` wherever the prompt would print. It echoes values inside loops too."""

    def statement(node: ast.Node) -> Iterator[ast.Node]:
        span, line_break = node.span, ast.Text(node.span, "\n")
        if isinstance(node, ast.Evaluate) and _is_print(call := node.value):
            yield show(_printed(call, _keyword(call, "end") or line_break))
        elif isinstance(node, ast.Evaluate) and is_echoed:
            value = ast.Name(span, f"{temporary}_{span.start}")
            yield ast.Assign(span, (value,), None, node.value)
            is_value = ast.Comparison(span, ("is not",), (value, ast.Name(span, "None")))
            yield _if(
                is_value, show(ast.Binary(span, "+", _spelled(span, value, "repr"), line_break))
            )
        elif isinstance(node, ast.Def | ast.Class):
            yield node
        else:
            yield ast.with_blocks(node, lambda _, inner: _shown(inner, show, temporary, is_echoed))

    return tuple(each for node in block for each in statement(node))


def _is_print(node: ast.Node) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and node.name.text == "print"


def _keyword(call: ast.Call, name: str) -> ast.Node | None:
    found = (each for each in call.arguments if isinstance(each, ast.Keyword))
    return next((each.value for each in found if each.name == name), None)


def _printed(call: ast.Call, end: ast.Node) -> ast.Node:
    span, item = call.span, ast.Name(call.span, "item")
    texts: list[ast.Node] = []
    for each in call.arguments:
        if isinstance(each, ast.Starred):
            clause = ast.Clause(span, item, each.value, ())
            spelled = ast.Comprehension(each.span, _spelled(span, item, "str"), (clause,))
            texts.append(replace(each, value=spelled))
        elif not isinstance(each, ast.Keyword):
            texts.append(_spelled(span, each, "str"))
    separator = _keyword(call, "sep") or ast.Text(span, " ")
    is_one = len(texts) == 1 and not isinstance(texts[0], ast.Starred)
    line = texts[0] if is_one else _method(separator, "join", ast.List(span, tuple(texts)))
    return line if isinstance(end, ast.Text) and not end.text else ast.Binary(span, "+", line, end)


def _spelled(span: Span, value: ast.Node, conversion: str) -> ast.Node:
    """An f-string, since the file may have a `str` or a `repr` of its own."""
    return ast.Interpolation(span, (ast.Field(span, value, conversion, ""),))


def _method(value: ast.Node, name: str, *arguments: ast.Node) -> ast.Node:
    return ast.MethodCall(value.span, ast.Attribute(value.span, value, name), arguments)


def _if(condition: ast.Node, statement: ast.Node) -> ast.Node:
    return ast.If(condition.span, (ast.Arm(condition.span, condition, (statement,)),), ())
