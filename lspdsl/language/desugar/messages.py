"""The text with which a `raise` or an `assert` fails if nothing catches it."""

from dataclasses import replace

from lspdsl.language.syntax import ast


def message_of(exception: ast.Node) -> ast.Node:
    """What a `raise` fails with if nothing catches it."""
    if not isinstance(exception, ast.Call) or not exception.arguments:
        name = exception.name if isinstance(exception, ast.Call) else exception
        return ast.Text(exception.span, name.span.text)
    first, name = exception.arguments[0], ast.Text(exception.span, exception.name.text)
    if name.text == "KeyError" and isinstance(first, ast.Name):
        key = ast.Field(first.span, first, "repr", "")
        return ast.Interpolation(first.span, (replace(name, text="KeyError: "), key))
    return message_text(first, name)


def names_the_message(statement: ast.Node, following: ast.Node | None) -> bool:
    match statement, following:
        case (
            ast.Assign(targets=(ast.Name(text=name),), value=ast.Text() | ast.Interpolation()),
            ast.Raise(exception=ast.Call(arguments=(ast.Name(text=raised),))),
        ):
            return name == raised
    return False


def message_text(message: ast.Node | None, otherwise: ast.Text) -> ast.Node:
    if isinstance(message, ast.Literal) and isinstance(message.symbol, str):
        return ast.Text(message.span, message.symbol)
    return message if isinstance(message, ast.Text | ast.Interpolation) else otherwise
