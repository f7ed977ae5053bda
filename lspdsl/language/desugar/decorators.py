"""Which decorators are called. A function that is given attributes gets one of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lspdsl.core.memo import memoised
from lspdsl.errors import Span
from lspdsl.language.desugar import caching
from lspdsl.language.desugar.nodes import Builtin, Role
from lspdsl.language.modules import Module
from lspdsl.language.names import find, unaliased
from lspdsl.language.syntax import ast

ROLES: dict[str, Role] = {"staticmethod": "static", "classmethod": "class", "property": "property"}
# These change nothing that a run can see.
IDLE_DECORATORS = ("abstractmethod", "wraps", "override", "final", "unique", "no_type_check")


def python_name(module: Module, node: ast.Node) -> str:
    """Of a decorator or a base: `Generic` for `typing.Generic[T]`. Nothing if it is the user's."""
    name = node.value if isinstance(node, ast.Subscript) else getattr(node, "name", node)
    if not isinstance(name, ast.Name) or find(
        module, name, ["task", "class", "variable", "constant"]
    ):
        return ""
    return unaliased(module, name.text).rpartition(".")[2]


def active_decorators(module: Module, node: ast.Node) -> list[ast.Node]:
    """Those that are called with the function, and give what its name stands for."""
    written = [
        each
        for each in getattr(node, "decorators", ())
        if python_name(module, each) not in (*IDLE_DECORATORS, *ROLES, "setter")
        and not (isinstance(node, ast.Task) and caching.cache_size(node, each) is not None)
    ]
    return [_with_attributes(node.span), *written] if node in _given_attributes(module) else written


@memoised
def _given_attributes(module: Module) -> set[ast.Node]:
    """The functions of the file that it stores an attribute in, as in `fib.calls = 0`."""
    statements = [each for each in module.declarations if not isinstance(each, ast.Named)]
    owners = _owners_in(statements)
    functions = (each for each in module.declarations if isinstance(each, ast.Def))
    return {each for each in functions if each.name.text in owners}


def with_attributes(block: ast.Block) -> Iterator[ast.Node]:
    """The same for the functions inside a function."""
    owners = _owners_in(block) if any(isinstance(each, ast.Def) for each in block) else ()
    for node in block:
        if isinstance(node, ast.Def) and node.name.text in owners:
            node = replace(node, decorators=(_with_attributes(node.span), *node.decorators))
        yield node


def _owners_in(block: Sequence[ast.Node]) -> set[str]:
    nodes = ast.walk(*block, skip=(ast.Task, ast.Class))
    return {name.text.rpartition(".")[0] for node in nodes for name in ast.attributes_set_by(node)}


def _with_attributes(span: Span) -> ast.Node:
    function = ast.Name(span, "%function")
    parameters = (ast.Parameter(span, function, None, None),)
    return ast.Lambda(span, parameters, Builtin(span, "with attributes", (function,)))
