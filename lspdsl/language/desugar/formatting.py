"""Compiles f-strings, `str.format` and `%`. Each format is read here, and not in a run:

    f"{x:+8.2f}"      =>      aligned(with sign(fixed(x, 2), "+"), 8, " ", ">")

So a program is built with only the steps that it needs. They are in `specs/python/formats.lsp`.
All values here are resolved already.
"""

import re
import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count

from lspdsl.errors import Span, SpecError
from lspdsl.language.desugar.nodes import Builtin, spreads
from lspdsl.language.syntax import ast

# Gives a value a name, so that it is evaluated once, and in its turn.
Hold = Callable[[ast.Node], ast.Node]

# In a format, this stands for a field inside it, as in `{value:>{width}}`.
_INNER = "\0"
_FORMAT = re.compile(
    r"(?:(.)?([<>^=]))?([-+ ])?(#)?(0)?(\0|\d*)([,_])?(?:\.(\0|\d+))?([bcdeEfFgGnosxX%])?", re.S
)
_PERCENT = re.compile(r"%(?:\((\w+)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?(.?)", re.S)
_BASES = {"b": 2, "o": 8, "x": 16}
_DECIMALS = {"e": "scientific", "f": "fixed", "g": "general", "%": "fixed"}
_CONVERSIONS = {"r": "repr", "a": "repr", "s": "str"}


@dataclass(frozen=True)
class _Layout:
    kind: str
    fill: ast.Node
    # None if it depends on whether the value is a text.
    side: ast.Node | None
    sign: str
    has_prefix: bool
    width: ast.Node | None
    precision: ast.Node | None
    separator: str = ""
    # Whether zeros go between the sign and the digits.
    has_zeros: bool = False


def joined(span: Span, parts: Sequence[ast.Node]) -> ast.Node:
    parts = [each for each in parts if not isinstance(each, ast.Text) or each.text]
    return reduce(lambda a, b: ast.Binary(span, "+", a, b), parts or [ast.Text(span, "")])


def spelled(span: Span, name: str, value: ast.Node) -> ast.Node:
    """`str` or `repr`. A range forgets its ends once it is made, so it is spelled here."""
    match value:
        case Builtin(name="kept range", arguments=(Builtin(arguments=(*start, stop)),)):
            ends = (*start, stop) if start else (ast.Literal(span, 0), stop)
            return Builtin(span, "range text", ends)
        case ast.Attribute(name="__class__"):
            return Builtin(span, "type text", (value.value,))
    return Builtin(span, name, (value,))


def field(
    span: Span, value: ast.Node, conversion: str, parts: Sequence[str | ast.Node]
) -> ast.Node:
    """`parts` are the text of the format, and the values of the fields inside it."""
    value = spelled(span, conversion, value) if conversion else value
    text = "".join(each if isinstance(each, str) else _INNER for each in parts)
    if not text:
        return value if conversion else spelled(span, "str", value)
    if not (found := _FORMAT.fullmatch(text)):
        title = f"the format `{text.replace(_INNER, '{}')}` is not supported"
        raise SpecError.at(span, title, "only its fill, width and precision can be computed")
    inner = (each for each in parts if not isinstance(each, str))
    fill, side, sign, prefix, zero, width, separator, precision, kind = found.groups("")
    has_zeros = (fill or zero) == "0" and (side == "=" or bool(zero and not side))
    filler = next(inner) if fill == _INNER else ast.Literal(span, fill or zero or " ")
    size = _number(span, width, inner)
    size = Builtin(span, "natural", (size,)) if size and width == _INNER else size
    places, at = _number(span, precision, inner), ast.Literal(span, side) if side else None
    layout = _Layout(kind, filler, at, sign, bool(prefix), size, places, separator, has_zeros)
    return _laid_out(span, value, layout)


def _number(span: Span, written: str, inner: Iterator[ast.Node]) -> ast.Node | None:
    if written in (_INNER, "*"):
        return Builtin(span, "whole", (next(inner),))
    return ast.Literal(span, int(written)) if written else None


def _laid_out(span: Span, value: ast.Node, layout: _Layout) -> ast.Node:
    def step(name: str, *given: ast.Node | int | str | None) -> ast.Node:
        literals = (ast.Literal(span, n) if isinstance(n, int | str) else n for n in given)
        return Builtin(span, name, tuple(n or Builtin(span, "None") for n in literals))

    kind, width, precision = layout.kind.lower(), layout.width, layout.precision
    is_signed, side = layout.sign in ("+", " "), "=" if layout.has_zeros else ">"
    if (precision and kind in (*_BASES, "c", "d")) or (layout.has_prefix and kind not in _BASES):
        hint = "a whole number has no precision, and `#` goes with `b`, `o` and `x`"
        raise SpecError.at(span, "this format is not supported", hint)
    if width and not (kind or layout.side or layout.sign or layout.separator):
        return step("padded", value, precision, width, layout.fill, side)
    if kind in _BASES:
        prefix = ast.Text(span, f"0{kind}" if layout.has_prefix else "")
        text = step("in base", step("whole", value, layout.kind), _BASES[kind], prefix)
    elif kind in _DECIMALS:
        value = ast.Binary(span, "*", value, ast.Literal(span, 100)) if kind == "%" else value
        text = step(_DECIMALS[kind], value, precision or 6)
        text = ast.Binary(span, "+", text, ast.Text(span, "%")) if kind == "%" else text
    elif kind in ("d", "n"):
        text = step("str", step("whole", value, kind))
    elif kind == "c":
        text = step("character", value)
    else:
        value = ast.Binary(span, "+", value, ast.Text(span, "")) if kind == "s" else value
        text, side = step("plain", value, precision), "<" if kind == "s" else side
    text = step(".upper", text) if layout.kind.isupper() else text
    text = step("with sign", text, layout.sign) if is_signed else text
    if layout.separator:
        least = width if layout.has_zeros and width else 0
        text = step("grouped", text, layout.separator, 4 if kind in _BASES else 3, least)
        width = None if least else width
    return step("aligned", text, width, layout.fill, layout.side or side) if width else text


def is_an_f_string(percent: ast.Binary) -> bool:
    """CPython compiles `"%s %r" % (a, b)` to one, which spells `a` before it evaluates `b`."""
    if not (isinstance(percent.left, ast.Text) and isinstance(percent.right, ast.Tuple)):
        return False
    fields = (each[0] for each in _PERCENT.finditer(percent.left.text))
    are_plain = all(re.fullmatch(r"%%|%[-+ #0]*\d{0,2}(\.\d{0,2})?[ars]", each) for each in fields)
    return are_plain and not spreads(percent.right.items)


def percent(span: Span, template: str, operand: ast.Node, hold: Hold) -> ast.Node:
    """`template % operand`"""
    fields = [each for each in _PERCENT.finditer(template) if each[0] != "%%"]
    wanted = sum(1 + each[0].count("*") for each in fields)
    given: Sequence[ast.Node]
    if fields and all(each[1] for each in fields):
        mapping = hold(operand)
        given = [ast.Subscript(span, mapping, (ast.Text(span, each[1]),)) for each in fields]
    elif isinstance(operand, ast.Tuple) and not any(type(n) is ast.Starred for n in operand.items):
        given = list(map(hold, operand.items))
    elif wanted == 1:
        given = [Builtin(span, "only argument", (operand,))]
    else:
        items = hold(Builtin(span, "arguments", (operand, ast.Literal(span, wanted))))
        given = [ast.Subscript(span, items, (ast.Literal(span, n),)) for n in range(wanted)]
    if len(given) != wanted:
        raise SpecError.at(span, "this does not have one value for each field", "write an f-string")
    values, parts, position = iter(given), list[ast.Node](), 0
    for found in _PERCENT.finditer(template):
        made = ast.Text(span, "%") if found[0] == "%%" else _percent_field(span, found, values)
        parts += ast.Text(span, template[position : found.start()]), made
        position = found.end()
    return joined(span, [*parts, ast.Text(span, template[position:])])


def _percent_field(span: Span, found: re.Match[str], values: Iterator[ast.Node]) -> ast.Node:
    _, flags, written_width, written_precision, kind = found.groups()
    if not kind or kind not in "acdeEfFgGiorsuxX":
        raise SpecError.at(
            span, f"the format `{found[0]}` is not supported", "write `%%` for a `%`"
        )
    width = _number(span, written_width, values)
    precision = (
        None if written_precision is None else _number(span, written_precision or "0", values)
    )
    value, is_number = next(values), kind not in "acrs"
    if kind in _CONVERSIONS:
        value, kind = spelled(span, _CONVERSIONS[kind], value), ""
        if not (width or precision):
            return value
    elif kind in "diu":
        value, kind = Builtin(span, "math.trunc", (value,)), "d"
    has_zeros = is_number and "0" in flags and "-" not in flags
    fill: ast.Node = ast.Literal(span, "0" if has_zeros else " ")
    side: ast.Node = ast.Literal(span, "<" if "-" in flags else "=" if has_zeros else ">")
    if width and written_width == "*":
        is_left = ast.Comparison(span, ("<",), (width, ast.Literal(span, 0)))
        fill = ast.Conditional(span, is_left, ast.Literal(span, " "), fill)
        side = ast.Conditional(span, is_left, ast.Literal(span, "<"), side)
        width = Builtin(span, "abs", (width,))
    sign = next((each for each in "+ " if each in flags and is_number), "")
    return _laid_out(span, value, _Layout(kind, fill, side, sign, "#" in flags, width, precision))


def format_call(
    span: Span,
    template: str,
    arguments: Sequence[ast.Node],
    field: Callable[[Span, ast.Node, str, Sequence[str | ast.Node]], ast.Node],
    hold: Hold,
) -> ast.Node:
    """`template.format(*arguments)`"""
    wrappers = ast.Keyword, ast.Starred, ast.DoubleStarred
    held = [
        replace(n, value=hold(n.value)) if isinstance(n, wrappers) else hold(n) for n in arguments
    ]
    listed = [each for each in held if not isinstance(each, ast.Keyword | ast.DoubleStarred)]
    named = {each.name: each.value for each in held if isinstance(each, ast.Keyword)}
    mappings = [each.value for each in held if isinstance(each, ast.DoubleStarred)]
    if any(isinstance(each, ast.Starred) for each in listed[:-1]) or mappings[1:]:
        raise SpecError.at(span, "only the last arguments can be spread here", "write an f-string")
    automatic = count()

    def item(owner: ast.Node, key: str) -> ast.Node:
        index = ast.Literal(span, int(key)) if key.isdigit() else ast.Text(span, key)
        return ast.Subscript(span, owner, (index,))

    def argument(name: str) -> ast.Node:
        if not name.isdigit():
            return named.get(name) or item(mappings[0], name)
        if listed and isinstance(rest := listed[-1], ast.Starred) and int(name) >= len(listed) - 1:
            return item(rest.value, str(int(name) - len(listed) + 1))
        return listed[int(name)]

    def value_of(path: str) -> ast.Node:
        name, *steps = re.split(r"(?=[.\[])", path)
        value = argument(name or str(next(automatic)))
        for each in steps:
            value = (
                item(value, each[1:-1]) if each[0] == "[" else ast.Attribute(span, value, each[1:])
            )
        return value

    def pieces(text: str, is_inside: bool) -> Iterator[str | ast.Node]:
        for fixed, path, format_, conversion in string.Formatter().parse(text):
            yield fixed
            if path is not None:
                value, inner = value_of(path), list(pieces(format_ or "", True))
                converter = _CONVERSIONS[conversion] if conversion else ""
                is_bare = is_inside and not (converter or inner)
                yield value if is_bare else field(span, value, converter, inner)

    try:
        parts = list(pieces(template, False))
    except (LookupError, ValueError):
        title = "this does not have an argument for each field"
        raise SpecError.at(span, title, "write an f-string") from None
    return joined(span, [ast.Text(span, n) if isinstance(n, str) else n for n in parts])
