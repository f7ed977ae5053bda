"""Checks what a spec asserts: its examples and properties."""

from typing import Any, cast

from lspdsl.errors import SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker import conditions, expressions, tasks
from lspdsl.language.checker.context import Context, nodes_of
from lspdsl.language.checker.statements import BodyChecker
from lspdsl.language.desugar.nodes import ALWAYS_TRUE, Function
from lspdsl.language.syntax import ast


def check(context: Context, node: ast.Node) -> tast.Example | tast.Property:
    assert context.function
    if isinstance(node, ast.Example):
        return _example(context, node, context.function)
    return _property(context, context.function)


def _example(context: Context, node: ast.Example, function: Function) -> tast.Example:
    *steps, last = *function.entry, *function.body
    subject, outcome, setup = cast(Any, last).value, node.outcome, tast.Block()
    BodyChecker(context, ()).block(tuple(steps), setup)
    if outcome is None:
        if isinstance(subject, ast.Tuple) and subject.items:
            raise SpecError.at(subject.span, ALWAYS_TRUE, "compare it with `==`")
        return tast.Example(node.span, setup, (conditions.condition(context, subject).node,))
    call = nodes_of(expressions.several(context, subject, ()))
    message = ast.text_of(outcome.message) if outcome.message else None
    return tast.Example(node.span, setup, call, fails=True, message=message)


def _property(context: Context, function: Function) -> tast.Property:
    parameters = tasks.read_parameters(context, function.parameters)
    claims = [each for each in ast.walk(*function.body) if isinstance(each, ast.Claim)]
    if not any(claim.keyword == "assert" for claim in claims):
        title = f"property `{function.name}` asserts nothing"
        raise SpecError.at(function.span, title, "add an `assert`")
    body: tast.Block = []
    tasks.bind_parameters(context, parameters, body)
    BodyChecker(context, ()).block((*function.entry, *function.body), body)
    return tast.Property(function.span, function.name, parameters, body)
