"""Reads the text of a call, such as `Sort([31, 5, 2])`, into Python values.

An argument may be a million digits or elements long, and `run` should start quickly, so this is a
small scanner of its own and not the spec grammar.
"""

import codecs
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lspdsl.errors import CallError, shorten

MAX_CALL_LENGTH = 30_000_000
MAX_LITERAL_DEPTH = 1000

_TOKEN = re.compile(
    r"""\s*(?:(?P<numeral>-?(?:[0-9][0-9_]*\s*/\s*[0-9]+
                            |(?:[0-9][0-9_]*(?:\.[0-9_]*)?|\.[0-9][0-9_]*)(?:[eE][-+]?[0-9]+)?))
            |(?P<name>-inf\b|[^\W\d]\w*(?:\.\w+)*)
            |(?P<text>"(?:[^"\\]++|\\.)*+")
            |(?P<character>'(?:[^'\\]++|\\.)*+')
            |(?P<end>(?:\#.*)?\Z)
            |(?P<mark>.))""",
    re.VERBOSE,
)
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_ESCAPE = re.compile(r"\\(?:[0-7]{1,3}|x\w{0,2}|u\w{0,4}|U\w{0,8}|N\{[^}]*\}|[\\'\"abfnrtv])")
_LOOKALIKES = {
    **dict.fromkeys("\u201c\u201d\u201e", 'a curly quote: write a straight one, "'),
    **dict.fromkeys("\u2018\u2019", "a curly quote: write a straight one, '"),
    **dict.fromkeys("\u00a0\u202f", "a no-break space: write a plain space"),
    **dict.fromkeys("\u2013\u2014\u2212", "a dash: write a plain minus, -"),
}
_set = object.__setattr__


class Numeral(str):
    """`-3`, `3/4`, `0.25` or `1e9`, kept as text: `int` is too slow for a million digits."""


class Character(str):
    """One character, written between single quotes."""


class Quoted(str):
    """Any other text between quotes."""


@dataclass(frozen=True)
class Keyword:
    """`name=value`, among the arguments of a call or the fields of a record."""

    name: str
    value: object


# Neither of these is hashed: whether `1` and `1.0` are one key depends on the type that is wanted.


@dataclass(frozen=True)
class DictLiteral:
    entries: list[tuple[object, object]]


@dataclass(frozen=True)
class SetLiteral:
    elements: list[object]


@dataclass(frozen=True, init=False, repr=False, eq=False, slots=True)
class Record:
    """A member of an enum and its fields, such as `Record("Node", "Leaf", 5, "Leaf")`."""

    member: str
    fields: tuple[object, ...]

    def __init__(self, member: str, *fields: object) -> None:
        _set(self, "member", member)
        _set(self, "fields", fields)

    # A record may nest a million deep, so none of these recurses.

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record):
            return NotImplemented
        return all(map(operator.eq, _preorder(self), _preorder(other)))

    def __hash__(self) -> int:
        return hash(tuple(_preorder(self)))

    def __reduce__(self) -> tuple[object, ...]:
        return _from_preorder, (list(_preorder(self)),)

    def __repr__(self) -> str:
        texts: list[str] = []
        # The text that will follow each part still to come, the next part's last.
        pending = [""]
        for part in _preorder(self):
            opening, closing = part.brackets if isinstance(part, _Branch) else (repr(part), "")
            texts.append(opening)
            if isinstance(part, _Branch) and part.size:
                pending += [closing, *[", "] * (part.size - 1)]
                continue
            texts.append(closing)
            # Closing a bracket completes the part around it, which has its own text to follow.
            while (text := pending.pop()) not in (", ", ""):
                texts.append(text)
            texts.append(text)
        return "".join(texts)


@dataclass(frozen=True)
class _Branch:
    """Stands for a record, list or tuple, ahead of its `size` parts."""

    kind: type
    size: int
    member: str = ""

    @property
    def brackets(self) -> tuple[str, str]:
        if self.kind is list:
            return "[", "]"
        closing = ",)" if self.size == 1 else ")"
        if self.kind is tuple:
            return "(", closing
        return f"Record(member={self.member!r}, fields=(", f"{closing})"


def _preorder(record: Record) -> Iterator[object]:
    pending: list[object] = [record]
    while pending:
        part = pending.pop()
        if isinstance(part, Record):
            yield _Branch(Record, len(part.fields), part.member)
            pending += reversed(part.fields)
        elif isinstance(part, list | tuple):
            yield _Branch(list if isinstance(part, list) else tuple, len(part))
            pending += reversed(part)
        else:
            yield part


def _from_preorder(parts: list[object]) -> object:
    values: list[object] = []
    for part in reversed(parts):
        if isinstance(part, _Branch):
            items = [values.pop() for _ in range(part.size)]
            values.append(Record(part.member, *items) if part.kind is Record else part.kind(items))
        else:
            values.append(part)
    return values.pop()


class _Token(NamedTuple):
    kind: str
    text: str
    column: int


def unescape(literal: str) -> str:
    """The text between a literal's quotes, by Python's rules. Raises ValueError on a bad escape."""
    text = _ESCAPE.sub(lambda escape: codecs.decode(escape[0], "unicode_escape"), literal[1:-1])
    text.encode()  # Half of a surrogate pair is no character.
    return text


def lookalike(character: str) -> str:
    """What a word processor has put in place of a plain character, or nothing."""
    return _LOOKALIKES.get(character, "")


@dataclass
class _Bracket:
    """An open bracket, with the name before it and the items so far."""

    closing: str
    name: str
    items: list[object] = field(default_factory=list)
    has_comma: bool = False
    is_dict: bool = False
    # The name before `=`, while its value is read.
    keyword: str = ""

    def marks_after_item(self) -> tuple[str, ...]:
        if self.closing == "}" and len(self.items) == 1:
            return ",", ":", "}"
        return (":",) if self.is_dict and len(self.items) % 2 else (",", self.closing)

    def value(self) -> object:
        items = self.items
        if self.name:
            if self.name == "float" and items in (["inf"], ["-inf"]):
                return Record(str(items[0]))
            return SetLiteral([]) if self.name == "set" and not items else Record(self.name, *items)
        if self.closing == "]":
            return items
        if self.closing == ")":
            return tuple(items) if self.has_comma or not items else items[0]
        if self.is_dict or not items:
            return DictLiteral(list(zip(items[::2], items[1::2], strict=True)))
        return SetLiteral(items)


def parse_call(text: str) -> tuple[str, tuple[object, ...]]:
    """The task's name and its arguments."""
    tokens = _tokens(text.strip())
    token = next(tokens)
    if token.kind != "name":
        raise _unexpected(token, "a call such as Add(738, 859)")
    brackets: list[_Bracket] = []
    while True:
        following = next(tokens)
        is_named = token.kind == "name" and following.text == "("
        if is_named or token.text in _CLOSING:
            if len(brackets) > MAX_LITERAL_DEPTH:
                raise CallError(f"the call nests more than {MAX_LITERAL_DEPTH:,} brackets deep")
            brackets.append(
                _Bracket(")", token.text) if is_named else _Bracket(_CLOSING[token.text], "")
            )
            token = next(tokens) if is_named else following
            continue
        if not brackets:
            raise _unexpected(following, "`(` after the task's name")
        inner = brackets[-1]
        if following.text == "=" and token.kind == "name" and inner.name and not inner.keyword:
            inner.keyword, token = token.text, next(tokens)
            continue
        if token.text != inner.closing or inner.keyword or (inner.is_dict and len(inner.items) % 2):
            value = _scalar(token)
        elif len(brackets) > 1:
            value, inner = brackets.pop().value(), brackets[-1]
        elif following.kind == "end":
            return inner.name, tuple(inner.items)
        else:
            raise _unexpected(following, "the end of the call")
        if inner.keyword:
            value, inner.keyword = Keyword(inner.keyword, value), ""
        inner.items.append(value)
        if following.text not in (marks := inner.marks_after_item()):
            raise _unexpected(following, " or ".join(f"`{mark}`" for mark in marks))
        inner.has_comma |= following.text == ","
        inner.is_dict |= following.text == ":"
        token = following if following.text == inner.closing else next(tokens)


def _tokens(text: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or ""
        yield _Token(kind, match[kind], match.start(kind) + 1)
    while True:
        yield _Token("end", "", len(text) + 1)


def _scalar(token: _Token) -> object:
    if token.kind == "numeral":
        return Numeral("".join(token.text.replace("_", "").lower().split()))
    if token.kind == "name":
        return token.text == "true" if token.text in ("true", "false") else Record(token.text)
    if token.kind not in ("text", "character"):
        raise _unexpected(token, "a literal")
    try:
        content = unescape(token.text)
    except UnicodeEncodeError:
        raise CallError(f"column {token.column}: this text is not UTF-8") from None
    except ValueError:
        raise CallError(f"column {token.column}: a backslash escape is incomplete") from None
    is_character = token.kind == "character" and len(content) == 1
    return Character(content) if is_character else Quoted(content)


def _unexpected(token: _Token, expected: str) -> CallError:
    if token.kind == "end":
        found = "the end"
    elif token.text in ("'", '"'):
        found = "a quote that is never closed"
    else:
        found = lookalike(token.text) or f"`{shorten(token.text)}`"
    return CallError(f"column {token.column}: expected {expected}, found {found}")
