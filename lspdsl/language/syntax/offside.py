"""Turns line breaks into blocks, and names into keywords where a keyword can stand.

Lark's own `Indenter` counts a tab as eight spaces and reports a bad dedent without its place.
"""

from collections.abc import Collection, Iterable, Iterator

from lark import Token

from lspdsl.errors import Source, Span, SpecError

DECLARATION_KEYWORDS = ("import", "const", "type", "enum", "task", "example", "property", "inputs")
ENDS_A_VALUE = ("NAME", "NUMBER", "DECIMAL", "TEXT", "TRUE", "FALSE", "RPAR", "RSQB", "RBRACE")
# The grammar's keywords that are names in Python.
_NOT_PYTHONS = ("EMIT", "TRUE", "FALSE")
# Those that are soft in a spec, and always keywords in Python.
_PYTHONS = {"as", "class", "def", "del", "except", "finally", "from", "global", "import", "is"}
_PYTHONS |= {"lambda", "nonlocal", "raise", "try", "yield"}
# In these, `lambda:` is a name before its type or before the block.
_HEADERS = "_TASK", "_DEF", "_PROPERTY", "_INPUTS", "_MATCH", "_CASE"
_CLOSING = {"(": ")", "[": "]", "{": "}"}


def span_of(token: Token, source: Source) -> Span:
    return Span(source, token.start_pos or 0, token.end_pos or 0)


def lay_out(
    tokens: Iterable[Token], source: Source, invalid: Collection[int] = ()
) -> Iterator[Token]:
    """A line that holds one of the `invalid` offsets becomes a single token."""
    indents = [""]
    is_set_aside = False
    for line in _logical_lines(tokens, source):
        first = line[0]
        start = first.start_pos or 0
        indent = source.text[source.text.rfind("\n", 0, start) + 1 : start].replace("\f", "")
        place = Span(source, start - len(indent), start)
        if len({*indent, *indents[-1]}) > 1 and indent:
            raise SpecError.at(
                place, "the indentation mixes tabs and spaces", "indent with one of the two"
            )
        if len(indent) > len(indents[-1]):
            indents.append(indent)
            yield Token.new_borrow_pos("_INDENT", "", first)
        while len(indent) < len(indents[-1]):
            indents.pop()
            yield Token.new_borrow_pos("_DEDENT", "", first)
        if indent != indents[-1]:
            raise SpecError.at(
                span_of(first, source),
                "this line's indentation matches no block above it",
                "line it up with the statement that it follows",
            )
        end = line[-1].start_pos or 0
        # A definition must not be read without its decorator.
        is_set_aside = is_set_aside or any(start <= offset <= end for offset in invalid)
        if is_set_aside:
            is_set_aside = first == "@"
            yield from (Token("INVALID", source.text[start:end], start, end_pos=end), line[-1])
        else:
            yield from _with_keywords(line, bool(indent), source.is_python)
    for _ in indents[1:]:
        yield Token.new_borrow_pos("_DEDENT", "", line[-1])


def _logical_lines(tokens: Iterable[Token], source: Source) -> Iterator[list[Token]]:
    """The tokens of each line up to its line break. Brackets hold a line open."""
    line: list[Token] = []
    brackets: list[Token] = []
    for token in tokens:
        if token.type != "_NEWLINE":
            line.append(token)
            if token in _CLOSING:
                brackets.append(token)
            elif brackets and token in _CLOSING.values():
                brackets.pop()
        elif line and not brackets:
            start = token.start_pos or 0
            yield [*line, Token("_NEWLINE", "\n", start, end_pos=start + 1)]
            line = []
    if brackets:
        raise SpecError.at(
            span_of(brackets[-1], source),
            f"this `{brackets[-1]}` is never closed",
            f"add the `{_CLOSING[brackets[-1]]}`",
        )
    if line:
        raise SpecError.at(span_of(line[-1], source), "the file ends in the middle of this line")


def _with_keywords(line: list[Token], is_indented: bool, is_python: bool) -> list[Token]:
    """Soft keywords: most stay usable as names, wherever no keyword could stand."""
    first, second = line[:2]
    if first.type == "NAME" and second not in ("=", ",", ":", ".") and second.type != "UPDATE":
        has_block = any(token == ":" for token in _outside_brackets(line))
        is_declaration = first in (("type",) if is_python else DECLARATION_KEYWORDS) and (
            second.type == "NAME" or not (is_indented or is_python)
        )
        if is_declaration or (first in ("match", "case") and has_block):
            first.type = f"_{first.upper()}"
        elif first == "assume" and not is_python:
            first.type = "ASSUME"
    colon = next((each for each in _outside_brackets(line) if each == ":"), None)
    for before, token, after in zip([None, *line], line, line[1:], strict=False):
        if before is colon and before and first.type not in ("_EXAMPLE", "ASSERT"):
            first = token  # A statement may follow its header on one line.
        if is_python and token.type in _NOT_PYTHONS:
            token.type = "NAME"
        elif token.type == "NAME" and (
            token in _PYTHONS if is_python else _is_keyword(first, before, token, after)
        ):
            token.type = "IS" if token == "is" else f"_{token.upper()}"
            if token == "as" and first.type == "_CASE":
                token.type = "_CAPTURED_AS"
    return line


def _is_keyword(first: Token, before: Token | None, word: Token, after: Token) -> bool:
    follows_value = before is not None and before.type in ENDS_A_VALUE
    starts_statement = before is None or before in (":", ";")
    match str(word):
        case "def" | "class" | "del" | "nonlocal" | "global":
            return starts_statement and after.type == "NAME" and after != "is"
        case "from" if starts_statement:
            return after.type == "NAME" or (after == "." and word.end_pos != after.start_pos)
        case "from":
            return before == "yield" or (follows_value and after.type == "NAME")
        case "raise":
            return starts_statement and after.type in ("NAME", "_NEWLINE")
        case "try" | "finally":
            return before is None and after == ":"
        case "except":
            return before is None and (after.type == "NAME" or after in (":", "("))
        case "yield":
            is_bound = after in ("=", ",", ".", ":") or after.type == "UPDATE"
            is_assigned = before in ("=", "(") and after.type not in ("_NEWLINE", "RPAR")
            return not is_bound and (starts_statement or is_assigned)
        case "fail":
            return starts_statement and (after.type in ("NAME", "TEXT") or after == "(")
        case "import":
            return first.type == "_FROM" or (starts_statement and after.type == "NAME")
        case "lambda":
            has_parameters = after.type == "NAME" or after in ("*", "**")
            is_bare = after == ":" and first.type not in _HEADERS
            return before is not None and (has_parameters or is_bare)
        case "fails" | "emits":
            return first.type in ("_EXAMPLE", "ASSERT") and before == ")"
        case "is" | "as":
            return follows_value
    return False


def _outside_brackets(line: list[Token]) -> Iterator[Token]:
    depth = 0
    for token in line:
        depth += (token in _CLOSING) - (token in _CLOSING.values())
        if not depth:
            yield token
