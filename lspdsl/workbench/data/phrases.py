"""Writes an expression of the source with the values of a run put in, one stage at a time.

With `j` = 1, `cost` = 0 and `row` = [4, 2], `min(row[j] + 1, row[j - 1] + cost)` goes through:

    NAMED    min(row[1] + 1, row[0] + cost)
    PLACED   min(row[1] + 1, row[0] + 0)
    VALUED   min(2 + 1, 4 + 0)
    REDUCED  min(3, 4)

The last stage works out the arguments of a call, or the sides of a comparison.

A container goes by its name at every stage, an object by its label, and all else by its value.
Size plays no part. An expression is turned into a format string once, so a step only fills in its
values.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from enum import IntEnum
from fractions import Fraction
from functools import cache
from itertools import repeat
from typing import Any

from lspdsl.core.symbols import show_symbol
from lspdsl.language.syntax import ast
from lspdsl.source.values import Record
from lspdsl.workbench.notation import ATOMS, CONTAINERS, Notation, has_literal, literal

Values = Mapping[ast.Node, Any]
Slot = Callable[[Values], str]
Pieces = list[str | Slot]

# How tightly each form binds.
_LOOSEST, _CONDITIONAL, _OR, _AND, _NOT, _COMPARISON, _UNION, _RANGE = range(8)
_XOR, _INTERSECTION, _SHIFT, _SUM, _PRODUCT, _UNARY, _POWER, _ATOM = range(8, 16)
_BINARY = {
    "|": _UNION,
    "^": _XOR,
    "&": _INTERSECTION,
    "<<": _SHIFT,
    ">>": _SHIFT,
    "**": _POWER,
    **dict.fromkeys(("+", "-"), _SUM),
    **dict.fromkeys(("*", "/", "//", "%", "@"), _PRODUCT),
}
_BRACKETS = {"list": "[]", "set": "{}", "dict": "{}", "generator": "()"}
_COMMENT_OR_BREAK = re.compile(r"""\s*(?:#[^"'\n]*|\\)?\n\s*""")
_MISSING = object()

CALLS = ast.Call, ast.MethodCall


class Stage(IntEnum):
    # As it is written, for what has not been evaluated.
    WRITTEN = 0
    NAMED = 1
    PLACED = 2
    VALUED = 3
    REDUCED = 4


class Unvalued(str):
    """What a slot gives in place of a literal, such as the name of a list."""


class Phrase:
    """An expression at one stage."""

    def __init__(self, pieces: Pieces) -> None:
        self.pieces = pieces
        self.slots = [piece for piece in pieces if not isinstance(piece, str)]
        self.template = "".join(
            p.replace("%", "%%") if isinstance(p, str) else "%s" for p in pieces
        )

    def __call__(self, values: Values) -> str:
        return self.template % (tuple([slot(values) for slot in self.slots]) if self.slots else ())


def written(node: ast.Node) -> str:
    """Its text, on one line."""
    return _COMMENT_OR_BREAK.sub(" ", node.span.text.strip())


def is_length(node: ast.Node) -> bool:
    return isinstance(node, ast.Call) and node.name.text == "len"


def is_place(node: ast.Node) -> bool:
    """Whether it names a variable, or a part of one."""
    is_element = isinstance(node, ast.Subscript) and not isinstance(node.arguments[0], ast.Slice)
    return is_element or isinstance(node, ast.Name | ast.Attribute)


class Phrases:
    """For one declaration. The expressions in `settled` have had steps of their own."""

    def __init__(self, settled: Collection[ast.Node], notation: Notation) -> None:
        self._settled, self._notation = settled, notation
        # For each container that a call may change: the key of its literal from before the call.
        self.earlier: dict[ast.Node, ast.Node] = {}
        # Equal pieces are one object, so stages that are alike can be told to be so.
        self._slot = cache(self._new_slot)
        self._if_evaluated = cache(self._new_if_evaluated)
        self._outline = cache(self._new_outline)
        self._receiver = cache(self._new_receiver)

    def of(self, node: ast.Node, stage: Stage) -> Phrase:
        """The outermost operation is left to be done."""
        is_variable = isinstance(node, ast.Name) and "." not in node.text
        if is_variable or isinstance(node, ast.Logic):
            return Phrase(self._part(node, stage))
        return Phrase(self._form(node, stage)[0])

    def operand(self, node: ast.Node, stage: Stage) -> Phrase:
        return Phrase(self._part(node, stage))

    def update(self, node: ast.Update, stage: Stage) -> Phrase:
        """`x += 1` is `x + 1`."""
        return self.of(ast.Binary(node.span, node.operator, node.target, node.value), stage)

    def items(self, node: ast.Tuple, stage: Stage) -> Phrase:
        """With no brackets around them."""
        return Phrase(self._list(node.items, min(stage, Stage.VALUED)))

    def target(self, node: ast.Node) -> Phrase:
        if isinstance(node, ast.Tuple):
            return self.items(node, Stage.NAMED)
        return self.of(node, Stage.NAMED)

    def with_variables(self, node: ast.Node) -> Callable[[Mapping[str, Any]], str]:
        """As it is written, but for the variables that hold numbers and texts."""
        clauses = (each for each in ast.walk(node) if isinstance(each, ast.Clause))
        bound = {name.text for each in clauses for name in ast.names_in(each.target)}
        pieces, _ = _Outlines((), self._notation)._form(node, Stage.WRITTEN)
        # A value that fills a pair of brackets needs no more of them.
        sides = zip(["(", *pieces], [*pieces[1:], ")"], strict=False)
        are_alone = [before in ("(", "[") and after in (")", "]") for before, after in sides]
        return lambda variables: "".join(
            map(_put_in, pieces, are_alone, repeat(variables), repeat(bound))
        )

    def _part(self, node: ast.Node, stage: Stage, needed: int = _LOOSEST) -> Pieces:
        """In brackets, if it binds less tightly than is needed."""
        if self._is_put_in(node, stage):
            return [self._slot(node, needed)]
        pieces, tightness = self._form(node, min(stage, Stage.VALUED))
        return ["(", *pieces, ")"] if tightness < needed else pieces

    def _is_put_in(self, node: ast.Node, stage: Stage) -> bool:
        if stage < Stage.PLACED:
            return False
        if node in self._settled or isinstance(node, ast.Logic):
            return True
        if isinstance(node, ast.Name) and "." not in node.text:
            return True
        if stage == Stage.REDUCED and isinstance(node, ast.Binary | ast.Unary | ast.Comparison):
            return True
        lookups = ast.Name, ast.Attribute, ast.Subscript, ast.Comprehension, ast.Interpolation
        return stage >= Stage.VALUED and isinstance(node, (*lookups, *CALLS))

    def _new_slot(self, node: ast.Node, needed: int) -> Slot:
        pieces, tightness = self._form(node, Stage.NAMED if is_place(node) else Stage.VALUED)
        spelled = Phrase(["(", *pieces, ")"] if tightness < needed else pieces)
        stays_named = is_place(node)
        generator = None
        if isinstance(node, ast.Comprehension) and node.kind == "generator":
            generator = node.clauses[0]
        is_tight, literal = needed >= _PRODUCT, self._notation.literal
        earlier = self.earlier.get(node)
        arms = {}
        if isinstance(node, ast.Conditional):
            arms = {
                arm: self._slot(arm, needed) for arm in (node.then, node.otherwise) if is_place(arm)
            }

        def slot(values: Values) -> str:
            value = values.get(node, _MISSING)
            if (kind := type(value)) is int and (value >= 0 or not is_tight):
                return str(value)
            if atom := ATOMS.get(kind):
                text = atom(value)
                if is_tight and (text[0] == "-" or (kind is Fraction and "/" in text)):
                    return f"({text})"
                return text
            if kind is tuple or kind is Record:
                return literal(value)
            if generator:
                return literal(values[generator].elements)
            if not isinstance(value, CONTAINERS):
                return literal(value) if has_literal(value) else Unvalued(spelled(values))
            if stays_named:
                return Unvalued(spelled(values))
            for arm, arm_slot in arms.items():
                if arm in values:
                    return arm_slot(values)
            return values[earlier] if earlier else literal(value)

        return slot

    def _new_if_evaluated(self, node: ast.Node, pieces: tuple[str | Slot, ...]) -> Slot:
        """A chain of comparisons stops at its first false link."""
        phrase, skipped = Phrase(list(pieces)), Unvalued(written(node))
        return lambda values: phrase(values) if node in values else skipped

    def _new_outline(self, node: ast.Comprehension) -> Slot:
        """With the values of the variables that it takes from outside."""
        outline = self.with_variables(node)
        return lambda values: Unvalued(outline(values[node.clauses[0]].variables))

    def _name(self, node: ast.Name) -> str:
        return node.text

    def _list(self, nodes: Iterable[ast.Node], stage: Stage, between: str = ", ") -> Pieces:
        return _joined((self._part(node, stage) for node in nodes), between)

    def _index(self, node: ast.Node | None, stage: Stage) -> Pieces:
        if node is None:
            return []
        if isinstance(node, ast.Slice):
            ends = (node.start, node.stop, node.step)[: 3 if node.step else 2]
            return _joined((self._index(each, stage) for each in ends), ":")
        if stage == Stage.WRITTEN or isinstance(node, ast.Literal | ast.Text):
            return self._part(node, stage)
        return [self._slot(node, _LOOSEST)]

    def _holder(self, node: ast.Node, stage: Stage) -> Pieces:
        """What is looked into keeps its name."""
        keeps_name = is_place(node) and stage > Stage.NAMED
        return self._part(node, Stage.NAMED if keeps_name else stage, _ATOM)

    def _form(self, node: ast.Node, stage: Stage) -> tuple[Pieces, int]:
        """Its outermost operation on its parts, and how tightly that binds."""
        inner = min(stage, Stage.VALUED)
        match node:
            case ast.Name():
                return [self._name(node)], _ATOM
            case ast.Literal(symbol=symbol):
                text = literal(symbol) if isinstance(symbol, str) else show_symbol(symbol)
                return [text], _SUM if text[0] == "-" else _ATOM
            case ast.Text(text=value) | ast.Decimal(value=value):
                return [text := literal(value)], _SUM if text[0] == "-" else _ATOM
            case ast.List():
                return ["[", *self._list(node.items, inner), "]"], _ATOM
            case ast.Set():
                return ["{", *self._list(node.items, inner), "}"], _ATOM
            case ast.Tuple():
                closing = ",)" if len(node.items) == 1 else ")"
                return ["(", *self._list(node.items, inner), closing], _ATOM
            case ast.Dict():
                pairs = (self._list(ast.items_of(pair), inner, ": ") for pair in node.items)
                return ["{", *_joined(pairs, ", "), "}"], _ATOM
            case ast.Starred():
                return ["*", *self._part(node.value, inner, _ATOM)], _ATOM
            case ast.Keyword():
                return [f"{node.name}=", *self._part(node.value, stage)], _ATOM
            case ast.Subscript():
                indices = _joined((self._index(each, stage) for each in node.arguments), ", ")
                return [*self._holder(node.value, inner), "[", *indices, "]"], _ATOM
            case ast.Attribute():
                dotted = "" if node.name == ast.CALL else f".{node.name}"
                return [*self._holder(node.value, inner), dotted], _ATOM
            case ast.Call() | ast.MethodCall():
                return self._call(node, stage), _ATOM
            case ast.Unary(operator="not"):
                return ["not ", *self._part(node.operand, inner, _NOT)], _NOT
            case ast.Unary():
                return [node.operator, *self._part(node.operand, inner, _UNARY)], _UNARY
            case ast.Binary():
                tightness = _BINARY[node.operator]
                sides = (_ATOM, _UNARY) if tightness == _POWER else (tightness, tightness + 1)
                left, right = map(self._part, (node.left, node.right), (inner, inner), sides)
                return [*left, f" {node.operator} ", *right], tightness
            case ast.Union():
                parts = (self._part(each, inner, _RANGE) for each in node.alternatives)
                return _joined(parts, " | "), _UNION
            case ast.Range():
                return self._list((node.first, node.last), inner, ".."), _RANGE
            case ast.Walrus() if stage > Stage.WRITTEN:
                return self._form(node.target, stage)
            case ast.Comparison():
                return self._comparison(node, stage), _COMPARISON
            case ast.Interpolation():
                parts = (self._field(each, inner) for each in node.parts)
                return ['f"', *_joined(parts, ""), '"'], _ATOM
            case ast.Comprehension() if stage > Stage.NAMED:
                return [self._outline(node)], _ATOM
            case ast.Comprehension():
                opening, closing = _BRACKETS[node.kind][0], _BRACKETS[node.kind][1]
                return [opening, *self._comprehension(node), closing], _ATOM
            case ast.Logic():
                tightness = _AND if node.operator == "and" else _OR
                parts = (self._part(each, Stage.WRITTEN, tightness + 1) for each in node.operands)
                return _joined(parts, f" {node.operator} "), tightness
            case ast.Conditional():
                arms = node.then, node.condition, node.otherwise
                then, condition, otherwise = (self._part(n, Stage.WRITTEN, _OR) for n in arms)
                return [*then, " if ", *condition, " else ", *otherwise], _CONDITIONAL
        return [written(node)], _LOOSEST

    def _call(self, node: ast.Call | ast.MethodCall, stage: Stage) -> Pieces:
        if isinstance(node, ast.MethodCall):
            method = node.method
            dotted = "" if method.name == ast.CALL else f".{method.name}"
            callee = [*self._part(method.value, min(stage, Stage.VALUED), _ATOM), dotted]
        elif "." in node.name.text and stage > Stage.NAMED:
            receiver, _, name = node.name.text.rpartition(".")
            callee = [self._receiver(node.name, receiver), f".{name}"]
        else:
            callee = [node.name.text]
        match node.arguments:
            case (ast.Comprehension(kind="generator") as only,) if stage < Stage.VALUED:
                return [*callee, *self._part(only, stage)]
            case (only,) if is_length(node):
                return [*callee, "(", *self._holder(only, stage), ")"]
        return [*callee, "(", *self._list(node.arguments, stage), ")"]

    def _new_receiver(self, name: ast.Name, text: str) -> Slot:
        unvalued = Unvalued(text)
        return lambda values: literal(v) if type(v := values.get(name, ...)) in ATOMS else unvalued

    def _field(self, part: ast.Text | ast.Field, stage: Stage) -> Pieces:
        if isinstance(part, ast.Text):
            return [literal(part.text)[1:-1].replace("{", "{{").replace("}", "}}")]
        conversion = f"!{part.conversion[0]}" if part.conversion else ""
        layout = f":{part.format}" if part.format else ""
        return ["{", *self._part(part.value, stage, _OR), f"{conversion}{layout}}}"]

    def _comparison(self, node: ast.Comparison, stage: Stage) -> Pieces:
        pieces = self._part(node.operands[0], stage, _UNION)
        for link, operator in enumerate(node.operators):
            operand = node.operands[link + 1]
            part = self._part(operand, stage, _UNION)
            if link and stage > Stage.WRITTEN:
                part = [self._if_evaluated(operand, tuple(part))]
            pieces = [*pieces, f" {operator} ", *part]
        return pieces

    def _comprehension(self, node: ast.Comprehension) -> Pieces:
        stage = Stage.WRITTEN
        if node.kind == "dict":
            pieces = self._list(ast.items_of(node.element), stage, ": ")
        else:
            pieces = self._part(node.element, stage)
        for clause in node.clauses:
            items = self._part(clause.items, stage, _OR)
            pieces = [*pieces, f" for {written(clause.target)} in ", *items]
            for condition in clause.conditions:
                pieces += [" if ", *self._part(condition, stage, _OR)]
        return pieces


class _Variable(str):
    pass


class _Outlines(Phrases):
    """Marks the variables of an expression that is written as it stands."""

    def _name(self, node: ast.Name) -> str:
        return _Variable(node.text)

    def _holder(self, node: ast.Node, stage: Stage) -> Pieces:
        return [node.text] if isinstance(node, ast.Name) else super()._holder(node, stage)


def _put_in(
    piece: str | Slot, is_alone: bool, variables: Mapping[str, Any], bound: Collection[str]
) -> str:
    assert isinstance(piece, str)
    is_outer = isinstance(piece, _Variable) and piece not in bound
    if not is_outer or type(value := variables.get(piece, _MISSING)) not in ATOMS:
        return piece
    text = literal(value)
    is_loose = text[0] == "-" or (type(value) is Fraction and "/" in text)
    return f"({text})" if is_loose and not is_alone else text


def _joined(parts: Iterable[Pieces], between: str) -> Pieces:
    return [piece for part in parts for piece in (between, *part)][1:]
