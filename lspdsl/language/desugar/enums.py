"""The members of an `Enum`. One that has the value of an earlier one is an alias of that."""

import re
from collections.abc import Hashable, Mapping

from lspdsl.core.symbols import Member
from lspdsl.errors import SpecError
from lspdsl.language.desugar.decorators import python_name
from lspdsl.language.desugar.nodes import Builtin, Class, ClassName, Function
from lspdsl.language.syntax import ast

_KEYWORDS = {"None": None, "False": False, "True": True}


class _Computed:
    """Stands for a value that takes a run. It equals no other."""


def make_members(cls: Class) -> dict[str, ast.Node]:
    """Turns its class attributes into members, and gives the attributes that list them."""
    span, values, owners = cls.node.name.span, dict[str, Hashable](), dict[Hashable, str]()
    is_unique = any(python_name(cls.module, each) == "unique" for each in cls.node.decorators)
    for index, (name, written) in enumerate(cls.members):
        if isinstance(written, Function | ClassName) or re.fullmatch(r"_.*_|_\w+__\w+", name):
            continue
        if isinstance(written, ast.Call) and python_name(cls.module, written) == "auto":
            written = _next_number(written, values)
        values[name] = value = _value_of(written, values)
        if owners.setdefault(value, name) == name:
            symbol = ast.Literal(span, Member(f"{cls.module.id}.{cls.name}", name))
            given = ClassName(span, cls), symbol, ast.Text(span, name), _raw(written, values)
            cls.members[index] = name, Builtin(span, "new member", given)
        elif is_unique or "_init_" in cls.methods:
            raise SpecError.at(written.span, "two members have this value", "give each its own")
        else:
            cls.members[index] = name, ast.Name(span, owners[value])
    cls.enum_members = list(owners.values())
    members: ast.Node = ast.List(span, tuple(ast.Name(span, each) for each in owners.values()))
    if any(isinstance(each, _Computed) for each in owners):
        members = Builtin(span, "distinct members", (members,))
    pairs = (ast.Tuple(span, (ast.Text(span, each), ast.Name(span, each))) for each in values)
    return {"%members": members, "__members__": ast.Dict(span, tuple(pairs))}


def _value_of(node: ast.Node, earlier: Mapping[str, Hashable]) -> Hashable:
    match node:
        case ast.Literal(symbol=value) | ast.Text(text=value) | ast.Decimal(value=value):
            return value
        case ast.Name(text=name) if name in earlier or name in _KEYWORDS:
            return earlier[name] if name in earlier else _KEYWORDS[name]
        case ast.Tuple():
            items = tuple(_value_of(each, earlier) for each in node.items)
            if not any(isinstance(each, _Computed) for each in items):
                return items
    return _Computed()


def _next_number(call: ast.Call, earlier: Mapping[str, Hashable]) -> ast.Literal:
    numbers = [each for each in earlier.values() if isinstance(each, int)]
    if len(numbers) < len(earlier):
        title = "`auto()` can follow only whole numbers that are written out"
        raise SpecError.at(call.span, title, "write the value")
    return ast.Literal(call.span, max(numbers, default=0) + 1)


def _raw(node: ast.Node, earlier: Mapping[str, Hashable]) -> ast.Node:
    """In the body of its class, the name of a member still stands for its value."""
    if isinstance(node, ast.Name) and node.text in earlier:
        return ast.Attribute(node.span, node, "value")
    return ast.with_children(node, lambda each: _raw(each, earlier))
