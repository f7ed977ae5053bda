"""The task by which a function is called from outside, where calls inside need no signature.

That is so for the functions of a Python file, for a decorated task, and for one that takes or gives
objects. Outside, an object is a record of its fields.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from lspdsl.language.desugar.decorators import active_decorators, python_name
from lspdsl.language.desugar.nodes import Builtin, is_callable
from lspdsl.language.desugar.scopes import Declarations
from lspdsl.language.modules import Module
from lspdsl.language.names import Declared, Foreign, find
from lspdsl.language.syntax import ast
from lspdsl.language.syntax.parser import unquoted

_DICTS = "counter", "defaultdict", "ordereddict"


def is_dynamic(module: Module, node: ast.Task) -> bool:
    """Whether calls inside the program take their types from their arguments."""
    if isinstance(node, ast.Def) or module.is_library:
        return isinstance(node, ast.Def)
    annotations = (*(each.type for each in node.parameters), *node.results)
    return bool(active_decorators(module, node)) or any(
        _classes(module, *filter(None, annotations))
    )


def entry_point(program: Declarations, module: Module, node: ast.Task) -> ast.Task | None:
    is_annotated = node.results and all(each.type and not each.stars for each in node.parameters)
    is_public = is_annotated and module.is_python and not node.name.text.startswith("_")
    if isinstance(node, ast.Def) and not is_public:
        return None
    if any(is_callable(each.type) for each in node.parameters):
        return None

    def argument(parameter: ast.Parameter) -> ast.Node:
        value: ast.Node = parameter.name
        if classes := _reached(program, module, parameter.type):
            names = tuple(Foreign(value.span, each.name.text, each.module) for each in classes)
            value = Builtin(value.span, "imported", (value, ast.Tuple(value.span, names)))
        if (
            isinstance(type_ := parameter.type, ast.Subscript)
            and python_name(module, type_) == "deque"
        ):
            value = Builtin(value.span, "collections.deque", (value,))
        return (
            ast.Keyword(value.span, parameter.name.text, value)
            if parameter.is_keyword_only
            else value
        )

    span = node.name.span
    call = ast.Call(
        span,
        Foreign(span, f"{module.name}.{node.name.text}", module),
        tuple(map(argument, node.parameters)),
    )
    results = tuple(
        _with_plain_dicts(module, n) for n in node.results if getattr(n, "text", "") != "None"
    )
    body = (
        ast.Return(span, call) if results else ast.Assign(span, (ast.Name(span, "_"),), None, call)
    )
    variables = node.type_parameters
    if module.is_python:
        names = dict.fromkeys(
            (*(each.name.text for each in variables), *_type_variables(module, node))
        )
        bound = ast.Name(span, "Comparable")
        variables = tuple(ast.TypeParameter(span, ast.Name(span, name), bound) for name in names)
    return ast.Task(node.span, node.name, variables, _with_literal_defaults(node), results, (body,))


def _with_plain_dicts(module: Module, result: ast.Node) -> ast.Node:
    """Any kind of dict goes outside as a `dict`."""
    result = ast.with_children(result, lambda each: _with_plain_dicts(module, each))
    name = python_name(module, result).lower()
    if not (isinstance(result, ast.Subscript) and name in _DICTS):
        return result
    counts = (ast.Name(result.span, "int"),) if name == "counter" else ()
    return ast.Subscript(result.span, ast.Name(result.span, "dict"), (*result.arguments, *counts))


def _with_literal_defaults(node: ast.Task) -> tuple[ast.Parameter, ...]:
    """From outside, an argument has to be given if it, or a later one, has any other default."""
    parameters, may_be_left_out = list[ast.Parameter](), True
    for each in reversed(node.parameters):
        kinds = ast.Literal | ast.Text | ast.Decimal | ast.Tuple | ast.List | ast.Name | ast.Unary
        parts = list(ast.walk(each.default)) if each.default else []
        names = {n.text for n in parts if isinstance(n, ast.Name)} - {
            "None",
            "True",
            "False",
            "math.inf",
        }
        may_be_left_out &= bool(parts) and all(isinstance(n, kinds) for n in parts) and not names
        type_ = each.type
        if type_ and getattr(each.default, "text", "") == "None":
            type_ = ast.Subscript(type_.span, ast.Name(type_.span, "Optional"), (type_,))
        default = each.default if may_be_left_out else None
        parameters.append(replace(each, type=type_, default=default, is_keyword_only=False))
    return tuple(reversed(parameters))


def _names(*annotations: ast.Node) -> Iterator[ast.Name]:
    for node in ast.walk(*annotations):
        if isinstance(node, ast.Text) and (inside := unquoted(node)):
            yield from _names(inside)
        elif isinstance(node, ast.Name):
            yield node


def _classes(module: Module, *annotations: ast.Node) -> list[Declared]:
    return list(filter(None, (find(module, name, ["class"]) for name in _names(*annotations))))


def _reached(program: Declarations, module: Module, annotation: ast.Node | None) -> list[Declared]:
    found = list(dict.fromkeys(_classes(module, *ast.items_of(annotation))))
    for declared in found:
        fields = program.class_of(declared.module, declared.node).fields or ()
        inner = _classes(declared.module, *(each.type for each in fields if each.type))
        found += (each for each in dict.fromkeys(inner) if each not in found)
    return found


def _type_variables(module: Module, node: ast.Task) -> Iterator[str]:
    for name in _names(*filter(None, (each.type for each in node.parameters)), *node.results):
        declared = find(module, name, ["constant"])
        if (
            declared
            and python_name(declared.module, cast(ast.Constant, declared.node).value) == "TypeVar"
        ):
            yield name.text
