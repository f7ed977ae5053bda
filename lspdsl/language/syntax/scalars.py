"""Reads the tokens of numbers and texts, by Python's rules."""

import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from lark import Token

from lspdsl.core.literals import unescape
from lspdsl.core.numbers import parse_natural
from lspdsl.errors import Span, SpecError
from lspdsl.language.syntax import ast
from lspdsl.language.syntax.offside import span_of

_LONGEST_DECIMAL = 4000
_QUOTED = re.compile(r"""([a-zA-Z]*)('''|\"\"\"|'|")(.*)\2""", re.DOTALL)
# In an f-string: a doubled brace, a field with its `=`, conversion and format, or a lone brace.
_FIELD = re.compile(
    r"""\{\{|\}\}
      | \{((?:[^{}()\[\]'":]|'[^']*'|"[^"]*"|[(\[][^{}]*[)\]])+?)(=\s*)?(?:!([rs]))?(?::([^{}]*))?\}
      | [{}]""",
    re.VERBOSE,
)


def number(span: Span, token: Token) -> ast.Node:
    try:
        value = parse_natural(token) if token.isascii() and token.isdigit() else int(token, 0)
    except ValueError:
        hint = "a name cannot start with a digit, and `*` cannot be left out"
        raise SpecError.at(span, f"{span.quoted()} is not a number", hint) from None
    return ast.Literal(span, value)


def decimal(span: Span, token: Token) -> ast.Node:
    exponent = token.lower().partition("e")[2]
    if len(token) > _LONGEST_DECIMAL or abs(int(exponent or 0)) > _LONGEST_DECIMAL:
        title = f"a decimal has at most {_LONGEST_DECIMAL:,} digits"
        raise SpecError.at(span, title, "write it as a ratio of whole numbers")
    try:
        return ast.Decimal(span, Fraction(token))
    except ValueError:
        hint = "an underscore stands between two digits"
        raise SpecError.at(span, f"{span.quoted()} is not a number", hint) from None


def text(span: Span, tokens: Sequence[Token], parse: Callable[[Span], ast.Node]) -> ast.Node:
    """Adjacent literals are one text. `parse` reads an expression inside an f-string."""
    parts = [part for token in tokens for part in _parts(span_of(token, span.source), parse)]
    if any(isinstance(part, ast.Field) for part in parts):
        return ast.Interpolation(span, tuple(parts))
    whole = "".join(part.text for part in parts if isinstance(part, ast.Text))
    is_character = len(whole) == len(tokens) == 1 and re.match("'(?!')", tokens[0])
    return ast.Literal(span, whole) if is_character else ast.Text(span, whole)


def _parts(span: Span, parse: Callable[[Span], ast.Node]) -> Iterator[ast.Text | ast.Field]:
    quoted = _QUOTED.fullmatch(span.text)
    assert quoted
    prefix, content, start = quoted[1].lower(), quoted[3], span.start + quoted.start(3)

    def fixed(written: str) -> ast.Text:
        return ast.Text(span, written if "r" in prefix else _unescaped(span, written))

    end = 0
    for found in _FIELD.finditer(content) if "f" in prefix else ():
        yield fixed(content[end : found.start()])
        end = found.end()
        value, equals, conversion, format_ = found.groups("")
        place = Span(span.source, start + found.start(), start + end)
        if found[0] in ("{{", "}}"):
            yield ast.Text(span, found[0][0])
        elif not value.strip():
            hint = "write a field as `{value}` or `{value:>5}`, and a brace twice"
            raise SpecError.at(place, "this brace is no part of a field", hint)
        else:
            if equals:
                yield ast.Text(span, value + equals)
            inside = Span(span.source, start + found.start(1), start + found.end(1))
            is_repr = conversion == "r" or bool(equals and not conversion and not format_)
            converter = "repr" if is_repr else "str" if conversion else ""
            yield ast.Field(place, parse(inside), converter, format_)
    yield fixed(content[end:])


def _unescaped(span: Span, written: str) -> str:
    joined = re.sub(r"(\\\\)|\\\n", r"\1", written)
    try:
        return unescape(f'"{joined}"')
    except ValueError:
        hint = r"write `\\` for a backslash, or four hex digits after `\u`"
        raise SpecError.at(span, "a backslash escape here is incomplete", hint) from None
