"""From text to syntax trees, by an LALR parser that recovers from errors line by line."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput
from lark import __version__ as lark_version

from lspdsl.core import cache as user_cache
from lspdsl.core.symbols import truth
from lspdsl.errors import Diagnostic, Source, Span, SpecError
from lspdsl.language.syntax import ast, scalars
from lspdsl.language.syntax.ast import Node
from lspdsl.language.syntax.explanations import explain
from lspdsl.language.syntax.offside import DECLARATION_KEYWORDS, lay_out
from lspdsl.language.syntax.top_level import at_the_top, possibly_bound

MAX_NESTING = 200
_MOST_SYNTAX_ERRORS = 20
# A `.py` file may have many lines that are set aside. Each costs another parse.
_MOST_FOREIGN_LINES = 200
_OPTIONS: dict[str, Any] = {"parser": "lalr", "lexer": "basic", "propagate_positions": True}
_DECLARATION = re.compile(rf"^(?:{'|'.join(DECLARATION_KEYWORDS)}|def|class)\b", re.MULTILINE)
_CONTINUATIONS = ("INVALID", "ELSE", "ELIF", "_EXCEPT", "_FINALLY")


class Parsed(NamedTuple):
    declarations: tuple[Node, ...]
    faults: tuple[Diagnostic, ...]
    # Whether every declaration is there, though lines inside it may be `ast.Invalid`.
    is_whole: bool


@cache
def _lark() -> Lark:
    # Lark's own `cache` option would unpickle from the temporary folder, which all users share.
    grammar = Path(__file__).with_name("grammar.lark").read_bytes()
    entry = user_cache.name_for("parser", grammar, f"{lark_version} {_OPTIONS}".encode())
    if tables := user_cache.read(entry):
        return Lark.load(BytesIO(tables))
    lark, stream = Lark(grammar.decode(), **_OPTIONS), BytesIO()
    lark.save(stream)
    user_cache.write(entry, stream.getvalue())
    return lark


def _lex(text: str) -> Iterator[Token]:
    # `Lark.lex` would build a new lexer for each text.
    lexer: Any = _lark().parse_interactive(text).lexer_thread
    stream: Iterator[Token] = lexer.lex(None)
    return stream


def tokens(source: Source) -> Iterator[Token]:
    return lay_out(_lex(source.text), source)


def parse(name: str, text: str) -> tuple[Node, ...]:
    """The declarations of a spec. Raises `SpecError` with all its syntax errors."""
    parsed = parse_with_recovery(name, text)
    if parsed.faults:
        raise SpecError(parsed.faults)
    return parsed.declarations


@lru_cache(maxsize=128)
def parse_with_recovery(name: str, text: str) -> Parsed:
    nodes, faults, is_whole = parse_statements(name, text)
    lost = [each.span.text for each in nodes if isinstance(each, ast.Invalid)]
    is_whole &= not any(map(_DECLARATION.match, lost))
    return Parsed(at_the_top(n for n in nodes if not isinstance(n, ast.Invalid)), faults, is_whole)


def parse_statements(name: str, text: str) -> Parsed:
    """A line with a fault is set aside. If that does not help, so is its declaration."""
    source = Source(name, text + "\n")
    faults: list[Diagnostic] = []
    # By the offset at which parsing stopped.
    invalid: dict[int, Diagnostic] = {}
    trees: list[Any] = []
    start, is_whole = 0, True
    most_faults = _MOST_FOREIGN_LINES if source.is_python else _MOST_SYNTAX_ERRORS
    while start < len(source.text) and len(faults) < most_faults:
        try:
            trees = _parse_span(Span(source, start, len(source.text)), invalid).children
            break
        except UnexpectedInput as error:
            token, fault = getattr(error, "token", None), explain(error, source)
            kind, offset = token.type if token is not None else "", error.pos_in_stream or 0
            # The `else` of a line that was set aside is no second fault.
            if invalid and kind in _CONTINUATIONS:
                fault = faults[-1]
            else:
                faults.append(fault)
            if kind not in ("", "INVALID", "_INDENT", "_DEDENT", "$END"):
                invalid[offset] = fault
                continue
        except SpecError as error:
            faults += error.diagnostics
            offset = faults[-1].span.start
        following = _DECLARATION.search(source.text, max(start, offset) + 1)
        start, is_whole = following.start() if following else len(source.text), False
    declarations: list[Node] = []
    for tree in trees:
        try:
            declarations.append(_build(tree, source, invalid, 0))
        except SpecError as error:
            faults += error.diagnostics
            is_whole = False
    return Parsed(tuple(declarations), tuple(faults), is_whole and len(faults) < most_faults)


def _parse_span(span: Span, invalid: dict[int, Diagnostic]) -> Tree[Token]:
    # Line breaks in place of the skipped text keep every position right.
    return _fed(lay_out(_lex("\n" * span.start + span.text), span.source, invalid), span.end)


def _fed(stream: Iterator[Token], end: int) -> Tree[Token]:
    parser = _lark().parse_interactive()
    token = Token("$END", "", end - 1, end_pos=end)
    try:
        for token in stream:
            parser.feed_token(token)
        tree: Tree[Token] = parser.feed_token(Token.new_borrow_pos("$END", "", token))
    except UnexpectedInput as error:
        # With this, the error can tell which tokens would really have been accepted.
        error.interactive_parser = parser
        raise
    return tree


def unquoted(annotation: ast.Text) -> Node | None:
    """What an annotation in quotes stands for."""
    start = annotation.span.text.find(annotation.text) + annotation.span.start
    with suppress(SpecError):
        return _inner_expression(
            replace(annotation.span, start=start, end=start + len(annotation.text))
        )
    return None


def _inner_expression(span: Span) -> Node:
    """An expression inside an f-string, parsed as the subject of an example."""
    text = "\n" * (span.start - 1) + f"({span.text})\n"
    keyword = Token("_EXAMPLE", "", span.start, end_pos=span.start)
    try:
        line = lay_out(_lex(text), Source(span.source.name, text))
        tree = _fed(iter([keyword, *line]), span.end)
    except (UnexpectedInput, SpecError):
        hint = "name the value first, and put the name between the braces"
        raise SpecError.at(span, f"{span.quoted()} is not an expression", hint) from None
    example: ast.Example = _build(tree.children[0], span.source, {}, 0)
    return example.subject


def _build(tree: object, source: Source, invalid: dict[int, Diagnostic], depth: int) -> Any:
    if not isinstance(tree, Tree):
        return tree
    start, end = (0, 0) if tree.meta.empty else (tree.meta.start_pos, tree.meta.end_pos)
    span = Span(source, start, end)
    if depth > MAX_NESTING and not tree.meta.empty:
        raise SpecError.at(
            span,
            f"this is nested more than {MAX_NESTING} levels deep",
            "name some of the parts, or move them into tasks of their own",
        )
    if tree.data == "invalid":
        inside = [offset for offset in invalid if start <= offset <= end]
        fault = invalid[min(inside) if inside else max(o for o in invalid if o < start)]
        return ast.Invalid(span, fault, possibly_bound(span))
    children = [_build(child, source, invalid, depth + 1) for child in tree.children]
    try:
        return _NODES[tree.data](span, *children)
    except SpecError as error:
        if not source.is_python:
            raise
        return ast.Invalid(span, error.diagnostics[0])


def _refused(span: Span, title: str, hint: str) -> Node:
    return ast.Invalid(span, Diagnostic(title, span, hint))


def _attribute(span: Span, value: Node, name: Token) -> Node:
    if isinstance(value, ast.Name):
        return ast.Name(span, f"{value.text}.{name}")
    return ast.Attribute(span, value, str(name))


def _call(span: Span, callee: Node, arguments: tuple[Node, ...]) -> Node:
    if isinstance(callee, ast.Name):
        return ast.Call(span, callee, arguments)
    if isinstance(callee, ast.Attribute):
        return ast.MethodCall(span, callee, arguments)
    return ast.MethodCall(span, ast.Attribute(callee.span, callee, ast.CALL), arguments)


def _subscript(span: Span, value: Node, *indices: Node) -> Node:
    after = replace(span, start=indices[-1].span.end).text
    return ast.Subscript(span, value, indices, has_comma="," in re.sub("#.*", "", after))


def _keyword(span: Span, name: Node, value: Node) -> Node:
    if isinstance(name, ast.Name):
        return ast.Keyword(span, name.text, value)
    return _refused(span, "`=` gives an argument by its name", "compare with `==`")


def _several(span: Span, *items: Node) -> Node:
    """`a, b` and `a,` are tuples, and `a` is not."""
    is_tuple = items[1:] or span.text.endswith(",") or isinstance(items[0], ast.Starred)
    return ast.Tuple(span, items) if is_tuple else items[0]


def _match(span: Span, subject: Node, *cases: Any) -> Node:
    if broken := next((case for case in cases if isinstance(case, ast.Invalid)), None):
        return ast.Invalid(span, broken.fault, possibly_bound(span))
    return ast.Match(span, subject, cases)


def _imports(span: Span, *renamed: tuple[ast.Name, ast.Name | None]) -> ast.Import:
    names = tuple(name for name, _ in renamed)
    return ast.Import(span, names, tuple(alias or name for name, alias in renamed))


def _from_import(span: Span, module: ast.Name, *renamed: tuple[ast.Name, ast.Name | None]) -> Node:
    names = _imports(span, *renamed)
    return ast.FromImport(span, module, names.modules, names.aliases)


def _evaluate(span: Span, value: Node) -> Node:
    if not isinstance(value, ast.Hole):
        return ast.Evaluate(span, value)
    return ast.Jump(span, "pass") if span.source.is_python else value


def _try(span: Span, *parts: Any) -> Node:
    node = ast.Try(span, *parts)
    if node.handlers or (node.final and not node.otherwise):
        return node
    fault = Diagnostic("this `try` has no `except`", span, "add one, or a `finally`")
    return ast.Invalid(span, fault, possibly_bound(span))


def _parameters(_: Span, *written: ast.Parameter | str) -> tuple[ast.Parameter, ...]:
    parameters, follows_star = list[ast.Parameter](), False
    for each in written:
        if isinstance(each, ast.Parameter):
            parameters.append(replace(each, is_keyword_only=follows_star and not each.stars))
            follows_star |= bool(each.stars)
        elif each == "/":
            parameters = [replace(earlier, is_positional_only=True) for earlier in parameters]
        else:
            follows_star = True
    return tuple(parameters)


def _results(written: Node | None) -> tuple[Node, ...]:
    is_none = isinstance(written, ast.Name) and written.text == "None"
    return () if is_none else ast.items_of(written)


def _comprehension(kind: str, span: Span, element: Node, *clauses: ast.Clause) -> Node:
    return ast.Comprehension(span, element, clauses, kind)


def _unary(span: Span, operator: Token, operand: Node) -> Node:
    if operator == "-" and isinstance(operand, ast.Literal) and isinstance(operand.symbol, int):
        return ast.Literal(span, -operand.symbol)
    if operator == "-" and isinstance(operand, ast.Decimal):
        return ast.Decimal(span, -operand.value)
    if operator == "+" and type(getattr(operand, "symbol", None)) is int:
        return replace(operand, span=span)
    return ast.Unary(span, str(operator), operand)


def _enum(span: Span, name: ast.Name, variables: tuple[ast.TypeParameter, ...], body: Node) -> Node:
    members = []
    for member in body.alternatives if isinstance(body, ast.Union) else (body,):
        if isinstance(member, ast.Name):
            member = ast.Call(member.span, member, ())
        if not isinstance(member, ast.Call):
            hint = "a set of numbers or characters is a `type`: type Bit = 0 | 1"
            raise SpecError.at(member.span, "a member of an enum is a name", hint)
        members.append(member)
    return ast.Enum(span, name, variables, tuple(members))


# For each rule of the grammar: how its node is made from a span and the children.
_NODES: dict[str, Any] = {
    "several": lambda _, *items: items,
    "imports": _imports,
    "from_import": _from_import,
    "constant": ast.Constant,
    "class_": lambda span, decorators, name, _, bases, body: ast.Class(
        span, name, bases, body, decorators
    ),
    "alias": ast.Alias,
    "enum": _enum,
    "task": lambda span, decorators, name, variables, parameters, results, body: ast.Task(
        span, name, variables, parameters, _results(results), body, decorators
    ),
    "function": lambda span, decorators, name, variables, parameters, result, body: ast.Def(
        span, name, variables, parameters, (result,) if result else (), body, decorators
    ),
    "inputs": ast.Inputs,
    "example": ast.Example,
    "property": ast.Property,
    "fails": ast.Fails,
    "emits": ast.Emits,
    "type_parameter": ast.TypeParameter,
    "parameter": lambda span, stars, name, type_, default: ast.Parameter(
        span, name, type_, default, stars
    ),
    "lambda_parameter": lambda span, stars, name, default: ast.Parameter(
        span, name, None, default, stars
    ),
    "assign": lambda span, *parts: ast.Assign(span, parts[:-1], None, parts[-1]),
    "annotate": lambda span, name, type_, value: ast.Assign(span, (name,), type_, value),
    "update": lambda span, target, operator, value: ast.Update(span, target, operator[:-1], value),
    "evaluate": _evaluate,
    "raise_": ast.Raise,
    "delete": lambda span, targets: ast.Delete(span, ast.items_of(targets)),
    "nonlocal_": lambda span, *names: ast.Nonlocal(span, names),
    "global_": lambda span, *names: ast.Global(span, names),
    "try_": _try,
    "handler": ast.Handler,
    "yield_": ast.Yield,
    "yield_from": ast.YieldFrom,
    "double_starred": ast.DoubleStarred,
    "return_": ast.Return,
    "emit": ast.Emit,
    "fail": ast.Fail,
    "jump": lambda span, keyword: ast.Jump(span, str(keyword)),
    "hole": lambda span, _: ast.Hole(span),
    "claim": lambda span, keyword, *parts: ast.Claim(span, str(keyword), *parts),
    "if_": lambda span, *parts: ast.If(span, parts[:-1], parts[-1]),
    "otherwise": lambda _, block: block or (),
    "arm": ast.Arm,
    "match": _match,
    "case": ast.Case,
    "as_": ast.As,
    "parameters": _parameters,
    "for_": ast.For,
    "while_": ast.While,
    "expressions": _several,
    "walrus": ast.Walrus,
    "lambda_": ast.Lambda,
    "conditional": lambda span, then, condition, otherwise: ast.Conditional(
        span, condition, then, otherwise
    ),
    "disjunction": lambda span, *operands: ast.Logic(span, "or", operands),
    "conjunction": lambda span, *operands: ast.Logic(span, "and", operands),
    "comparison": lambda span, *parts: ast.Comparison(span, parts[1::2], parts[::2]),
    "comparator": lambda _, *words: " ".join(words),
    "union": lambda span, *alternatives: ast.Union(span, alternatives),
    "range": ast.Range,
    "binary": lambda span, left, operator, right: ast.Binary(span, str(operator), left, right),
    "unary": _unary,
    "call": _call,
    "keyword": _keyword,
    "attribute": _attribute,
    "subscript": _subscript,
    "slice": lambda span, start, stop, step: ast.Slice(span, start, stop, step),
    "number": scalars.number,
    "decimal": scalars.decimal,
    "truth": lambda span, word: ast.Literal(span, truth(word == "true")),
    "tuple": lambda span, *items: ast.Tuple(span, items),
    "list": lambda span, *items: ast.List(span, items),
    "set": lambda span, *items: ast.Set(span, items),
    "dict": lambda span, *items: ast.Dict(span, items),
    "pair": lambda span, *items: ast.Tuple(span, items),
    "generator": partial(_comprehension, "generator"),
    "list_comprehension": partial(_comprehension, "list"),
    "set_comprehension": partial(_comprehension, "set"),
    "dict_comprehension": partial(_comprehension, "dict"),
    "starred": ast.Starred,
    "clause": lambda span, target, items, *tests: ast.Clause(span, target, items, tests),
    "name": lambda span, *words: ast.Name(span, ".".join(words)),
    "text": lambda span, *parts: scalars.text(span, parts, _inner_expression),
}
